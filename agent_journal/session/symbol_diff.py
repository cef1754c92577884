"""What changed in cited code between two versions: as a unified diff, and as a one-line summary."""

from __future__ import annotations

import difflib
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import groupby, zip_longest
from typing import NamedTuple

from agent_journal.citations import covered, drift
from agent_journal.citations.context import Context
from agent_journal.citations.covered import CitedCode
from agent_journal.citations.parsed_files import Focus, ParsedFile
from agent_journal.code import edits, fingerprint
from agent_journal.code.edits import Edit, Line
from agent_journal.git.objects import Unavailable
from agent_journal.masking.tokens import MASK
from agent_journal.model import refs
from agent_journal.model.findings import DRIFTED, PASSING, Finding
from agent_journal.model.records import Pin
from agent_journal.model.wording import clip

_MAX_COMPARED = 5000  # lines; difflib is quadratic
_MAX_SHOWN = 300
_WIDEST = 400
_MARK = "  ← cited"
_CUT = "… the rest is left out"
_SHORTEST_DISTINCTIVE = 12  # characters; a shorter line, such as `return None`, may stand anywhere


def as_pinned(context: Context, finding: Finding) -> CitedCode | None:
    """The cited code before it changed.

    No commit has a file that was pinned half edited, but the one that brought the record may have
    the same code.
    """
    reader, (entry, citation, _), pin = context.reader, finding, finding.citation.pin
    old = covered.pinned(reader, citation)
    if old or not (pin and pin.has_content):
        return old
    for tree in context.move_finder.origins.commits_that_wrote(citation.source_record)[:3]:
        old = covered.cited_in(reader, tree, citation)
        with suppress(Unavailable):
            if old and drift.against_pin(context, entry, citation, old.file, pin).status == PASSING:
                return old
    return None


def _pairs(old: CitedCode, new: CitedCode | None) -> Iterator[tuple[CitedCode, CitedCode | None]]:
    """The code itself, and each constant that it reads and whose name or value differs."""
    yield old, new
    if new is None:
        return
    for constant in old.constants:
        name = dict(new.renamed).get(constant.name, constant.name)
        later = covered.at_focus(new.file, Focus(name))
        if (
            later is None
            or name != constant.name
            or fingerprint.changes(constant.fingerprint, later.symbol.fingerprint)
        ):
            yield CitedCode(old.file, constant), later


def _compared_lines(code: CitedCode) -> list[int]:
    """All of the symbol or file around the pieces, so that an edit beside them is seen too."""
    length = len(code.file.lines())
    spans = [*code.symbol.spans, *code.holder, *code.surroundings]
    if code.is_pieces and not code.holder and length <= _MAX_COMPARED:
        spans = [[1, length]]
    return sorted({n for first, last in spans for n in range(first, min(last, length) + 1)})


# The summary.


def summarised(context: Context, finding: Finding, old: CitedCode | None = None) -> Finding:
    """`finding` with a summary of the edits since `old`, or else since it was pinned."""
    pin, verdict = finding.citation.pin, finding.verdict
    new = covered.as_found(context.reader, context.snapshot, finding)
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


def _summary(context: Context, finding: Finding, old: CitedCode | None, new: CitedCode) -> str:
    """Raises Unavailable without the old code, so that nothing is cached before a fetch."""
    old = old or as_pinned(context, finding)
    if old is None:
        raise Unavailable("this clone lacks the pinned file")
    cited: list[Edit] = []
    beside: list[Edit] = []
    for then, now in _pairs(old, new):
        before, after = _code_lines(then, now), _code_lines(now, then)
        for edit in edits.between(before, after, partial(_moved_to, then, now or new)):
            if then.covers(edit.old) or (now and now.covers(edit.new)):
                cited.append(edit)
            elif then.holder:
                beside.append(edit)
    if not cited and finding.verdict.status == DRIFTED and not old.is_part:
        cited = edits.as_written(_code_lines(old, new), _code_lines(new, old))
    return edits.summary(cited, beside)


def _code_lines(code: CitedCode | None, other: CitedCode | None) -> list[Line]:
    if code is None:
        return []
    file = code.file
    lines = lines_of(file, _compared_lines(code)[:_MAX_COMPARED], other and other.file)
    # A comment may decide whether the code runs, as `//go:build` does.
    marks = {n: file.quotable_lines[n - 1] for n, last in code.surroundings if n == last}
    return [x if x.text.strip() else x._replace(text=marks.get(x.number, "")) for x in lines]


def lines_of(file: ParsedFile, numbers: Sequence[int], other: ParsedFile | None) -> list[Line]:
    """These lines, masked and without comments. `other` is the version to compare them with."""
    own, masked = file.lines(), file.quotable_beside(other)
    code = file.quotable_beside(other, as_code=True)
    lines = []
    for number in numbers:
        written, shown = own[number - 1], masked[number - 1]
        # The later lines of a long secret are masked as empty ones.
        text = MASK if written and not shown else code[number - 1]
        has_secret = MASK in text and written != shown
        lines.append(Line(number, text, written if has_secret else ""))
    return lines


def _moved_to(old: CitedCode, new: CitedCode, removed: Sequence[Line]) -> str:
    """Words for the symbol of the same file that has gained these lines, if one has."""
    texts = [text for line in removed if len(text := line.text.strip()) >= _SHORTEST_DISTINCTIVE]
    before, after = _outside(old), _outside(new)
    had, has = Counter(before.values()), Counter(after.values())
    moved = [text for text in texts if has[text] > had[text]]
    if not moved or 2 * len(moved) < len(texts):
        return ""
    rarest = min(moved, key=has.__getitem__)
    name = new.file.at_line(next(number for number, text in after.items() if text == rarest))
    return f"{'moved' if moved == texts else 'partly moved'} to {name}" if name else ""


def _outside(code: CitedCode) -> dict[int, str]:
    inside = set(_compared_lines(code))
    lines = enumerate(code.file.quotable_code, 1)
    return {number: text.strip() for number, text in lines if number not in inside}


def _from_quote(pin: Pin, new: CitedCode) -> list[Edit]:
    """What became of each quoted line that is no longer there."""
    now = {new.file.quotable_lines[n - 1].strip() for n in _compared_lines(new)[:_MAX_COMPARED]}
    quoted, found = pin.quote.split("\n"), []
    for text in (text for text in quoted if text not in now):
        successors = difflib.get_close_matches(text, now.difference(quoted), 1)
        found += edits.between([Line(0, text)], [Line(0, s) for s in successors], lambda _: "")
    return found


# The unified diff.


class _Row(NamedTuple):
    number: int
    text: str  # is compared, so that a changed secret is a changed line
    shown: str  # masked


def between(old: CitedCode | None, new: CitedCode | None) -> str | None:
    """None without the old version; without the new one, all of the old is shown removed."""
    if old is None:
        return None
    try:
        lines = [line for then, now in _pairs(old, new) for line in _unified(then, now)]
    except Unavailable:
        return None
    return "\n".join([*lines[:_MAX_SHOWN], _CUT] if len(lines) > _MAX_SHOWN else lines)


def _unified(old: CitedCode, new: CitedCode | None) -> list[str]:
    before, after = _rows(old, new), _rows(new, old)
    if new is None and old.is_part:
        before = [row for row in before if old.covers([row.number])]
    is_of_file = old.is_part and not old.holder
    lines = list(_hunks(before[:_MAX_COMPARED], after[:_MAX_COMPARED], only_marked=is_of_file))
    shown = [f"--- {_label(old)}", f"+++ {_label(new)}", *lines] if lines else []
    return [*shown, _CUT] if max(len(before), len(after)) > _MAX_COMPARED else shown


def _rows(code: CitedCode | None, other: CitedCode | None) -> list[_Row]:
    if code is None:
        return []
    lines, masked = code.file.lines(), code.file.quotable_beside(other and other.file)
    mark = _MARK if code.is_part else ""
    return [
        _Row(n, lines[n - 1], clip(masked[n - 1], _WIDEST) + (mark if code.covers([n]) else ""))
        for n in _compared_lines(code)
    ]


def _label(code: CitedCode | None) -> str:
    if code is None:
        return "/dev/null"
    path, name = code.file.path, code.symbol.name
    return f"{path} {name}" if name.startswith("about ") else refs.join(path, name)


class _HunkSide:
    """The lines that one file has in a hunk."""

    def __init__(self, rows: Sequence[_Row], start: int) -> None:
        self.count = 0
        # The last line that was shown or, before any is, the line in front of the first.
        self.end = rows[start].number - 1 if start < len(rows) else rows[-1].number if rows else 0

    def would_skip(self, run: Sequence[_Row]) -> bool:
        return bool(self.count and run) and run[0].number != self.end + 1

    def add(self, run: Sequence[_Row]) -> None:
        self.count += len(run)
        self.end = run[-1].number if run else self.end

    def close(self) -> str:
        """Its range for the header, after which it starts anew. An empty one is the line before."""
        count, self.count = self.count, 0
        return str(self.end) if count == 1 else f"{self.end - max(count - 1, 0)},{count}"


def _hunks(before: Sequence[_Row], after: Sequence[_Row], *, only_marked: bool) -> Iterator[str]:
    """A hunk ends where the rows skip lines, so distant code never reads as adjacent."""
    matcher = difflib.SequenceMatcher(None, [x.text for x in before], [x.text for x in after])
    for group in matcher.get_grouped_opcodes():
        blocks = [(tag == "equal", before[a:b], after[c:d]) for tag, a, b, c, d in group]
        changed = (row for is_equal, old, new in blocks if not is_equal for row in (*old, *new))
        if only_marked and not any(row.shown.endswith(_MARK) for row in changed):
            continue
        left, right = _HunkSide(before, group[0][1]), _HunkSide(after, group[0][3])
        lines: list[str] = []
        for is_equal, old_rows, new_rows in blocks:
            runs = (_runs(rows, singly=is_equal) for rows in (old_rows, new_rows))
            for old, new in zip_longest(*runs, fillvalue=list[_Row]()):
                if left.would_skip(old) or right.would_skip(new):
                    yield from (f"@@ -{left.close()} +{right.close()} @@", *lines)
                    lines = []
                lines += [(" " if is_equal else "-") + row.shown for row in old]
                lines += ["+" + row.shown for row in new if not is_equal]
                left.add(old)
                right.add(new)
        yield from (f"@@ -{left.close()} +{right.close()} @@", *lines)


def _runs(rows: Sequence[_Row], *, singly: bool) -> list[list[_Row]]:
    """The rows in groups of lines that follow each other in their file, or else one by one."""
    if singly:
        return [[row] for row in rows]
    grouped = groupby(enumerate(rows), lambda each: each[1].number - each[0])
    return [[row for _, row in run] for _, run in grouped]
