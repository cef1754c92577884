"""A cited symbol's source at two times, as a unified diff."""

from __future__ import annotations

import difflib
from collections.abc import Iterator, Sequence
from itertools import groupby, zip_longest
from typing import NamedTuple

from agent_journal.citations import covered, targets
from agent_journal.citations.parsed_files import CachedSymbol, FileReader, Focus, ParsedFile
from agent_journal.code import fingerprint
from agent_journal.git.objects import Unavailable
from agent_journal.git.snapshot import Snapshot
from agent_journal.model import refs
from agent_journal.model.findings import DRIFTED, Finding, Reason
from agent_journal.model.records import Citation, Pin
from agent_journal.model.wording import clip

_MARK = "  ← cited"

_MAX_COMPARED = 5000  # lines; difflib is quadratic
_PIECES = "pieces"
_MAX_SHOWN = 300
_WIDEST = 400
_CUT = "… the rest is left out"


class SymbolVersion(NamedTuple):
    """Cited code in one file. For pieces, `symbol` has their spans and their fingerprint."""

    file: ParsedFile
    symbol: CachedSymbol  # its fingerprint also changes with the constants
    constants: Sequence[CachedSymbol] = ()
    around: Sequence[Sequence[int]] = ()  # the lines of the symbol that holds the pieces
    surroundings: Sequence[Sequence[int]] = ()  # the lines that decide whether and how it runs
    renamed: Sequence[tuple[str, str]] = ()  # the old and new names of constants

    @property
    def line(self) -> int:
        return [*self.symbol.spans, *self.around, [1]][0][0]

    @property
    def is_part(self) -> bool:
        """Whether the citation covers only some of the symbol, or of the file."""
        return self.symbol.kind == _PIECES and bool(self.around or self.symbol.name or self._is_run)

    @property
    def _is_run(self) -> bool:
        return self.symbol.spans != [[1, len(self.file.lines())]]

    def covers(self, numbers: Sequence[int]) -> bool:
        spans = [*self.symbol.spans, *self.surroundings]
        return any(first <= n <= last for first, last in spans for n in numbers)

    def shown_lines(self) -> list[int]:
        """All of the symbol or file around the pieces, so that an edit beside them is seen too."""
        length = len(self.file.lines())
        spans = [*self.symbol.spans, *self.around, *self.surroundings]
        if self.symbol.kind == _PIECES and not self.around and length <= _MAX_COMPARED:
            spans = [[1, length]]
        return sorted({n for first, last in spans for n in range(first, min(last, length) + 1)})


def pinned(reader: FileReader, citation: Citation) -> SymbolVersion | None:
    """The code as it was pinned, if this clone has that blob."""
    pin = citation.pin
    file = reader.blob(pin.path, pin.blob) if pin and pin.has_content else None
    return _version(file, covered.focus_of(pin), pin) if file and pin else None


def cited_in(reader: FileReader, snapshot: Snapshot, citation: Citation) -> SymbolVersion | None:
    try:
        target = targets.target_of(citation, snapshot)
        pin = targets.pin_for(citation, target)
        if (file := _file(reader, snapshot, target.path)) is None:
            return None
        if not (pin and pin.has_content):
            names = file.resolve(pin.symbol if pin else target.name) if target.name else []
            return _version(file, Focus(names[0], target.about), None) if len(names) == 1 else None
        return in_file(reader, file, pin)
    except Unavailable:
        return None


def in_file(reader: FileReader, file: ParsedFile, pin: Pin) -> SymbolVersion | None:
    """What a pin covers in a file. Raises Unavailable."""
    seen = covered.symbol_of(reader, file, pin) if pin.fingerprint else None
    if pin.fingerprint and seen is None:
        return None
    return _version(file, covered.focus_of(pin)._replace(symbol=seen.name if seen else ""), pin)


def as_found(reader: FileReader, snapshot: Snapshot, finding: Finding) -> SymbolVersion | None:
    """The code where a finding has it: in its place, where it moved to, or nowhere."""
    verdict, pin = finding.verdict, finding.citation.pin
    if not (pin and pin.has_content):
        return None
    try:
        if verdict.location and (verdict.status == DRIFTED or _lost_its_pieces(finding, pin)):
            path, name = verdict.location.path, verdict.location.symbol
        elif "movedTo" in verdict.facts:
            moved = finding.citation._replace(ref=verdict.facts["movedTo"], pin=None)
            splits = targets.target_of(moved, snapshot).splits()
            target = next((each for each in splits if each.about == pin.about), splits[0])
            path, name = target.path, target.name if pin.fingerprint else ""
        else:
            return None
        file = _file(reader, snapshot, path)
    except Unavailable:
        return None
    focus = covered.focus_of(pin)._replace(symbol=name)
    return _version(file, focus, pin, may_be_empty=True) if file else None


def _lost_its_pieces(finding: Finding, pin: Pin) -> bool:
    """Whether the symbol or file is still there, and nothing in it holds the cited text."""
    location = finding.verdict.location
    is_there = location is not None and bool(location.symbol or not pin.fingerprint)
    return finding.verdict.reason is Reason.SYMBOL_MISSING and bool(pin.pieces) and is_there


def pairs(
    old: SymbolVersion, new: SymbolVersion | None
) -> Iterator[tuple[SymbolVersion, SymbolVersion | None]]:
    """The code itself, and each constant that it reads and whose value differs."""
    yield old, new
    if new is None:
        return
    for constant in old.constants:
        name = dict(new.renamed).get(constant.name, constant.name)
        later = _version(new.file, Focus(name), None)
        is_renamed = name != constant.name
        if (
            not later
            or is_renamed
            or fingerprint.changes(constant.fingerprint, later.symbol.fingerprint)
        ):
            yield SymbolVersion(old.file, constant), later


def between(old: SymbolVersion | None, new: SymbolVersion | None) -> str | None:
    """None without the old version; without the new one, all of the old is shown removed."""
    if old is None:
        return None
    try:
        lines = [line for pair in pairs(old, new) for line in _unified(*pair)]
    except Unavailable:
        return None
    shown = [*lines[:_MAX_SHOWN], _CUT] if len(lines) > _MAX_SHOWN else lines
    return "\n".join(shown)


def _unified(old: SymbolVersion, new: SymbolVersion | None) -> list[str]:
    if new is None and old.is_part:
        before, after = [line for line in _source(old, new) if old.covers([line.number])], []
    else:
        before, after = _source(old, new), _source(new, old)
    is_of_file = old.is_part and not old.around
    lines = list(_hunks(before[:_MAX_COMPARED], after[:_MAX_COMPARED], unmarked=not is_of_file))
    shown = [f"--- {_label(old)}", f"+++ {_label(new)}", *lines] if lines else []
    return [*shown, _CUT] if max(len(before), len(after)) > _MAX_COMPARED else shown


def _file(reader: FileReader, snapshot: Snapshot, path: str) -> ParsedFile | None:
    place = snapshot.locate(path)
    return reader.file(snapshot, place.path) if place.kind == "file" else None


def _version(
    file: ParsedFile, focus: Focus, pin: Pin | None, *, may_be_empty: bool = False
) -> SymbolVersion | None:
    try:
        around = file.spans(focus.symbol) if focus.symbol and focus.about else []
        if focus.symbol and not focus.about:
            seen = file.symbol(focus.symbol)
        elif (excerpt := file.excerpt(focus)) or may_be_empty:
            name = refs.narrowed(focus.symbol or focus.name, focus.about).strip()
            spans, hashes = (excerpt.spans, excerpt.fingerprint) if excerpt else ([], "")
            seen = CachedSymbol(name, _PIECES, [list(span) for span in spans], hashes, False)
        else:
            return None
        read = [file.symbol(each.name) for each in covered.constants_of(pin)] if pin else []
        outer = file.surroundings(focus) if seen and pin and pin.around else None
        renamed = covered.renamed_constants(file, pin, focus.symbol) if seen and pin else {}
    except Unavailable:
        return None
    if seen is None:
        return None
    values = [fingerprint.value_hash(c.fingerprint, len(c.spans)) if c else "" for c in read]
    values += [outer.fingerprint] if outer else []
    seen = seen._replace(fingerprint=fingerprint.with_values(seen.fingerprint, values))
    return SymbolVersion(
        file,
        seen,
        [constant for constant in read if constant],
        around,
        outer.spans if outer else (),
        [*renamed.items()],
    )


def _source(version: SymbolVersion | None, other: SymbolVersion | None) -> list[_Line]:
    if version is None:
        return []
    lines, mark = version.file.lines(), _MARK * version.is_part
    shown = version.file.quotable_beside(other and other.file)
    return [
        _Line(n, lines[n - 1], clip(shown[n - 1], _WIDEST) + mark * version.covers([n]))
        for n in version.shown_lines()
    ]


def _label(version: SymbolVersion | None) -> str:
    if version is None:
        return "/dev/null"
    path, name = version.file.path, version.symbol.name
    return f"{path} {name}" if name.startswith("about ") else refs.join(path, name)


class _Line(NamedTuple):
    number: int
    text: str  # is compared, so that a changed secret is a changed line
    shown: str  # masked


class _Block(NamedTuple):
    """Lines that follow each other in the old file, and those that stand for them in the new."""

    old: Sequence[_Line]
    new: Sequence[_Line]
    is_equal: bool


def _hunks(
    before: Sequence[_Line], after: Sequence[_Line], *, unmarked: bool = True
) -> Iterator[str]:
    """A hunk ends where a selection skips lines, so distant code never reads as adjacent.

    Without `unmarked`, only the hunks that change a marked line.
    """
    matcher = difflib.SequenceMatcher(None, [x.text for x in before], [x.text for x in after])
    for group in matcher.get_grouped_opcodes():
        changed = (
            x for op, a, b, c, d in group if op != "equal" for x in (*before[a:b], *after[c:d])
        )
        if not (unmarked or any(line.shown.endswith(_MARK) for line in changed)):
            continue
        # The last line shown of each side, or the one before the first.
        old_end, new_end = _line_before(before, group[0][1]), _line_before(after, group[0][3])
        old_count = new_count = 0
        rows: list[str] = []
        for tag, old_from, old_to, new_from, new_to in group:
            for old, new, is_equal in _blocks(
                before[old_from:old_to], after[new_from:new_to], is_equal=tag == "equal"
            ):
                skips_old = old_count and old and old[0].number != old_end + 1
                if skips_old or (new_count and new and new[0].number != new_end + 1):
                    yield from (_header(old_end, old_count, new_end, new_count), *rows)
                    rows, old_count, new_count = [], 0, 0
                rows += [(" " if is_equal else "-") + line.shown for line in old]
                rows += [] if is_equal else ["+" + line.shown for line in new]
                old_end, old_count = old[-1].number if old else old_end, old_count + len(old)
                new_end, new_count = new[-1].number if new else new_end, new_count + len(new)
        yield from (_header(old_end, old_count, new_end, new_count), *rows)


def _line_before(lines: Sequence[_Line], index: int) -> int:
    return lines[index].number - 1 if index < len(lines) else lines[-1].number if lines else 0


def _blocks(old: Sequence[_Line], new: Sequence[_Line], *, is_equal: bool) -> list[_Block]:
    if is_equal:
        return [_Block([a], [b], is_equal) for a, b in zip(old, new, strict=True)]
    return [_Block(a or [], b or [], is_equal) for a, b in zip_longest(_runs(old), _runs(new))]


def _runs(lines: Sequence[_Line]) -> list[list[_Line]]:
    grouped = groupby(enumerate(lines), lambda each: each[1].number - each[0])
    return [[line for _, line in run] for _, run in grouped]


def _header(old_end: int, old_count: int, new_end: int, new_count: int) -> str:
    return f"@@ -{_range(old_end, old_count)} +{_range(new_end, new_count)} @@"


def _range(end: int, count: int) -> str:
    """An empty range is named by the line before it."""
    return str(end) if count == 1 else f"{end - max(count - 1, 0)},{count}"
