"""A drift's `summary`: the edit itself, in one line."""

from __future__ import annotations

import difflib
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from functools import partial

from agent_journal.citations import drift
from agent_journal.citations.context import Context
from agent_journal.citations.parsed_files import ParsedFile
from agent_journal.code import edits
from agent_journal.code.edits import Edit, Line
from agent_journal.git.objects import Unavailable
from agent_journal.masking.tokens import MASK
from agent_journal.model.findings import DRIFTED, PASSING, Finding
from agent_journal.model.records import Pin
from agent_journal.session import symbol_diff
from agent_journal.session.symbol_diff import SymbolVersion

_MAX_LINES = 5000
_SHORTEST_DISTINCTIVE = 12  # characters; a shorter line, such as `return None`, may stand anywhere


def summarised(context: Context, finding: Finding, old: SymbolVersion | None = None) -> Finding:
    """`finding` with the edits since `old`, or else since it was pinned."""
    pin, verdict = finding.citation.pin, finding.verdict
    new = symbol_diff.as_found(context.reader, context.snapshot, finding)
    if pin is None or new is None:
        return finding
    text = ""
    with suppress(Unavailable):
        key = f"summary {(old.file.oid if old else pin.blob, pin.symbol, pin.lines, *pin.reads)}"
        work = partial(_summary, context, finding, old, new)
        text = new.file.recall(f"{key} {pin.around} {new.symbol.name}", work)
    if not text and not (old or context.reader.has(pin.blob)):
        with suppress(Unavailable):
            text = edits.summary(_from_quote(pin, new))
        if not text and verdict.status == DRIFTED and "changes" in verdict.facts:
            text = f"{verdict.detail}; this clone lacks the pinned file"
    facts = verdict.facts | {"summary": text} if text else verdict.facts
    return finding._replace(verdict=verdict._replace(facts=facts))


def as_pinned(context: Context, finding: Finding) -> SymbolVersion | None:
    """The cited code before it changed.

    No commit has a file that was pinned half edited, but the one that brought the record may have
    the same code.
    """
    reader, citation, pin = context.reader, finding.citation, finding.citation.pin
    if (version := symbol_diff.pinned(reader, citation)) or not (pin and pin.has_content):
        return version
    for tree in context.move_finder.origins.commits_that_wrote(citation.source_record)[:3]:
        version = symbol_diff.cited_in(reader, tree, citation)
        with suppress(Unavailable):
            then = version and drift.against_pin(
                context, finding.entry, citation, version.file, pin
            )
            if then and then.status == PASSING:
                return version
    return None


def _summary(
    context: Context, finding: Finding, old: SymbolVersion | None, new: SymbolVersion
) -> str:
    """Raises Unavailable without the old code, so that nothing is cached before a fetch."""
    if (old := old or as_pinned(context, finding)) is None:
        raise Unavailable("this clone lacks the pinned file")
    found: list[Edit] = []
    rest: list[Edit] = []
    for then, now in symbol_diff.pairs(old, new):
        before, after = _lines(then, now), _lines(now, then)
        for edit in edits.between(before, after, partial(_moved_to, then, now or new)):
            if then.covers(edit.old) or (now and now.covers(edit.new)):
                found.append(edit)
            elif then.around:
                rest.append(edit)
    if not found and finding.verdict.status == DRIFTED and not old.is_part:
        found = edits.as_written(_lines(old, new), _lines(new, old))
    return edits.summary(found, rest)


def _lines(version: SymbolVersion | None, other: SymbolVersion | None) -> list[Line]:
    if version is None:
        return []
    file = version.file
    lines = lines_of(file, version.shown_lines()[:_MAX_LINES], other and other.file)
    # A comment may decide whether the code runs, as `//go:build` does.
    marks = {n: file.quotable_lines[n - 1] for n, last in version.surroundings if n == last}
    return [x if x.text.strip() else x._replace(text=marks.get(x.number, "")) for x in lines]


def lines_of(file: ParsedFile, numbers: Sequence[int], other: ParsedFile | None) -> list[Line]:
    own, masked = file.lines(), file.quotable_beside(other)
    code = file.quotable_beside(other, as_code=True)
    # The later lines of a long secret are masked as empty ones.
    texts = ((n, code[n - 1] if masked[n - 1] or not own[n - 1] else MASK) for n in numbers)
    return [Line(n, x, own[n - 1] * (MASK in x and own[n - 1] != masked[n - 1])) for n, x in texts]


def _moved_to(old: SymbolVersion, new: SymbolVersion, removed: Sequence[Line]) -> str:
    """Words for the symbol of the same file that has gained these lines, if one has."""
    texts = [text for line in removed if len(text := line.text.strip()) >= _SHORTEST_DISTINCTIVE]
    before, after = (_outside(version) for version in (old, new))
    had, has = Counter(before.values()), Counter(after.values())
    moved = [text for text in texts if has[text] > had[text]]
    if not moved or 2 * len(moved) < len(texts):
        return ""
    rarest = min(moved, key=has.__getitem__)
    name = new.file.at_line(next(number for number, text in after.items() if text == rarest))
    return f"{'moved' if moved == texts else 'partly moved'} to {name}" if name else ""


def _outside(version: SymbolVersion) -> dict[int, str]:
    inside = set(version.shown_lines())
    lines = enumerate(version.file.quotable_code, 1)
    return {number: text.strip() for number, text in lines if number not in inside}


def _from_quote(pin: Pin, new: SymbolVersion) -> list[Edit]:
    """What became of each quoted line that is no longer there."""
    now = {new.file.quotable_lines[n - 1].strip() for n in new.shown_lines()[:_MAX_LINES]}
    quoted, found = pin.quote.split("\n"), []
    for text in (text for text in quoted if text not in now):
        successors = difflib.get_close_matches(text, now.difference(quoted), 1)
        found += edits.between([Line(0, text)], [Line(0, s) for s in successors], lambda _: "")
    return found
