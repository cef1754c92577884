"""What a pin covers, and where a version of its file has that.

A pin covers a symbol or some pieces of it, the constants that those read, and the surroundings that
decide whether they run. `CitedCode` is all of that in one version of the file.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from agent_journal.citations import targets
from agent_journal.citations.parsed_files import CachedSymbol, FileReader, Focus, ParsedFile
from agent_journal.code import family, fingerprint
from agent_journal.git.objects import Unavailable
from agent_journal.git.snapshot import Snapshot
from agent_journal.model import refs
from agent_journal.model.findings import DRIFTED, Finding, Reason
from agent_journal.model.records import Citation, Pin
from agent_journal.model.refs import Target

_DATA = ("json", "yaml", "toml")
_PIECES = "pieces"  # the kind of a `CitedCode.symbol` that is no whole symbol


class Constant(NamedTuple):
    """A constant that pinned code reads. A pin has it as `NAME HASH`."""

    name: str
    value_hash: str

    @classmethod
    def of(cls, file: ParsedFile, name: str, revision: int = fingerprint.NEWEST) -> Constant | None:
        seen = file.symbol(name, revision)
        return seen and cls(name, fingerprint.value_hash(seen.fingerprint, len(seen.spans)))

    def __str__(self) -> str:
        return f"{self.name} {self.value_hash}"


class CitedCode(NamedTuple):
    """What a citation covers in one version of its file. Spans are of lines."""

    file: ParsedFile
    # For pieces, it has their spans. Its fingerprint takes in the constants and the surroundings.
    symbol: CachedSymbol
    constants: Sequence[CachedSymbol] = ()
    holder: Sequence[Sequence[int]] = ()  # the spans of the symbol that holds the pieces
    surroundings: Sequence[Sequence[int]] = ()
    renamed: Sequence[tuple[str, str]] = ()  # the old and new names of constants

    @property
    def line(self) -> int:
        spans = self.symbol.spans or self.holder
        return spans[0][0] if spans else 1

    @property
    def is_pieces(self) -> bool:
        return self.symbol.kind == _PIECES

    @property
    def is_part(self) -> bool:
        """Whether the citation covers only some of the symbol, or of the file."""
        if not self.is_pieces:
            return False
        return bool(self.symbol.name) or self.symbol.spans != [[1, len(self.file.lines())]]

    def covers(self, numbers: Sequence[int]) -> bool:
        """Whether one of these lines is in the code itself or in its surroundings."""
        spans = [*self.symbol.spans, *self.surroundings]
        return any(first <= n <= last for first, last in spans for n in numbers)


# The parts of a pin.


def constants_of(pin: Pin) -> list[Constant]:
    parts = (each.rpartition(" ") for each in pin.reads)
    return [Constant(name, value_hash) for name, _, value_hash in parts]


def focus_of(pin: Pin, symbol: str | None = None) -> Focus:
    """`symbol` is the name of the pinned symbol in some other version of the file."""
    pinned, name = (pin.symbol, "") if pin.fingerprint else ("", pin.symbol)
    by_lines = fingerprint.is_of_lines(pin.pieces)
    return Focus(pinned if symbol is None else symbol, pin.about, name, pin.lines, by_lines)


def surroundings_differ(file: ParsedFile, pin: Pin, symbol: str, *, inside: bool = True) -> bool:
    """`symbol` is the pinned one's name in the file. An older pin covers fewer hashes, or none.

    Without `inside`, the hash of what lies within the symbol is left out.
    """
    if not pin.around:
        return False
    focus, pinned = focus_of(pin, symbol), pin.around.split(".")[: None if inside else 2]
    # To search for the constants takes time. It is needed only where the pin names just some.
    for constants in ([each.name for each in constants_of(pin)], None):
        now = file.surroundings(focus, constants)
        if now is None or now.fingerprint.split(".")[: len(pinned)] == pinned:
            return False
    return True


def covers_less(file: ParsedFile, pin: Pin, focus: Focus) -> bool:
    """Whether a pin has just the first of the hashes of its surroundings."""
    if "." in pin.around:
        return False
    now = file.surroundings(focus, [each.name for each in constants_of(pin)])
    return now is not None and "." in now.fingerprint


def renamed_constants(file: ParsedFile, pin: Pin, symbol: str) -> dict[str, str]:
    """For each pinned constant that is gone, the one that the code reads in its place."""
    pinned = [each.name for each in constants_of(pin)]
    gone = [name for name in pinned if not file.spans(name)]
    if not gone:
        return {}
    new = [name for name in file.constants(focus_of(pin, symbol)) if name not in pinned]
    return dict(zip(gone, new, strict=True)) if len(gone) == len(new) else {}


def as_meant(target: Target, file: ParsedFile) -> Target:
    """In `#All about retries`, the word is part of a heading if the file has that heading."""
    splits = target.splits()
    return next((each for each in splits[:-1] if file.resolve(each.name)), splits[-1])


def ref_to(file: ParsedFile, focus: Focus) -> str | None:
    """A ref to what a focus covers in a file; None if nothing there is covered."""
    if focus.symbol:
        return refs.narrowed(refs.join(file.path, focus.symbol), focus.about)
    if (found := file.excerpt(focus)) is None:
        return None
    first, last = found.spans[0][0], found.spans[-1][1]
    lines = (f"{first}-{last}" if last > first else str(first)) if focus.lines else ""
    tail = lines or focus.name or ("" if focus.about else refs.WHOLE_FILE)
    return refs.narrowed(refs.join(file.path, tail), focus.about)


def first_line(file: ParsedFile, focus: Focus) -> int:
    """Where a file has what a focus covers; 0 if nowhere."""
    if focus.symbol and not focus.about:
        return next((first for first, _ in file.spans(focus.symbol)), 0)
    found = file.excerpt(focus)
    if not (found and found.spans):
        return 0
    return found.hits[0] if found.hits else found.spans[0][0]


def spans_of(file: ParsedFile, pin: Pin) -> list[Sequence[int]]:
    """The lines that went into a pin that was made of this file."""
    found = [
        file.symbol(pin.symbol) if pin.fingerprint else None,
        *(file.symbol(constant.name) for constant in constants_of(pin)),
        file.excerpt(focus_of(pin)) if pin.pieces else None,
    ]
    return [span for each in found if each for span in each.spans]


# The cited code at some time. Each of these gives None if it is not there, or cannot be read.


def pinned(reader: FileReader, citation: Citation) -> CitedCode | None:
    """The code as it was pinned, if this clone has that blob."""
    pin = citation.pin
    file = reader.blob(pin.path, pin.blob) if pin and pin.has_content else None
    return at_focus(file, focus_of(pin), pin) if file and pin else None


def cited_in(reader: FileReader, snapshot: Snapshot, citation: Citation) -> CitedCode | None:
    """The code where the citation's ref leads in a snapshot."""
    try:
        target = targets.target_of(citation, snapshot)
        pin = targets.pin_for(citation, target)
        if (file := reader.find(snapshot, target.path)) is None:
            return None
        if pin and pin.has_content:
            return in_file(reader, file, pin)
        names = file.resolve(pin.symbol if pin else target.name) if target.name else []
        return at_focus(file, Focus(names[0], target.about)) if len(names) == 1 else None
    except Unavailable:
        return None


def as_found(reader: FileReader, snapshot: Snapshot, finding: Finding) -> CitedCode | None:
    """The code where an alarm has it: in its place, or where it moved to."""
    verdict, pin = finding.verdict, finding.citation.pin
    if not (pin and pin.has_content):
        return None
    try:
        if verdict.location and (verdict.status == DRIFTED or _lost_its_pieces(finding, pin)):
            path, name = verdict.location.path, verdict.location.symbol
        elif "movedTo" in verdict.facts:
            splits = targets.split(verdict.facts["movedTo"], snapshot).splits()
            target = next((each for each in splits if each.about == pin.about), splits[0])
            path, name = target.path, target.name if pin.fingerprint else ""
        else:
            return None
        file = reader.find(snapshot, path)
    except Unavailable:
        return None
    return at_focus(file, focus_of(pin, name), pin, may_be_empty=True) if file else None


def _lost_its_pieces(finding: Finding, pin: Pin) -> bool:
    """Whether the symbol or file is still there, and nothing in it holds the cited text."""
    location = finding.verdict.location
    is_there = location is not None and bool(location.symbol or not pin.fingerprint)
    return finding.verdict.reason is Reason.SYMBOL_MISSING and bool(pin.pieces) and is_there


def in_file(reader: FileReader, file: ParsedFile, pin: Pin) -> CitedCode | None:
    """What a pin covers in a file, where its symbol may go by another name. Raises Unavailable."""
    if not pin.fingerprint:
        return at_focus(file, focus_of(pin), pin)
    seen = symbol_of(reader, file, pin)
    return at_focus(file, focus_of(pin, seen.name), pin) if seen else None


def at_focus(
    file: ParsedFile, focus: Focus, pin: Pin | None = None, *, may_be_empty: bool = False
) -> CitedCode | None:
    """Only a `pin` brings constants and surroundings. `may_be_empty`: no piece need be left."""
    try:
        holder = file.spans(focus.symbol) if focus.symbol and focus.about else []
        seen = None
        if focus.symbol and not focus.about:
            seen = file.symbol(focus.symbol)
        elif (excerpt := file.excerpt(focus)) or may_be_empty:
            name = refs.narrowed(focus.symbol or focus.name, focus.about).strip()
            spans, hashes = (excerpt.spans, excerpt.fingerprint) if excerpt else ([], "")
            seen = CachedSymbol(name, _PIECES, [list(span) for span in spans], hashes, False)
        if seen is None:
            return None
        if pin is None:
            return CitedCode(file, seen, holder=holder)
        read = [file.symbol(each.name) for each in constants_of(pin)]
        outer = file.surroundings(focus) if pin.around else None
        renamed = renamed_constants(file, pin, focus.symbol)
    except Unavailable:
        return None
    values = [fingerprint.value_hash(c.fingerprint, len(c.spans)) if c else "" for c in read]
    if outer:
        values.append(outer.fingerprint)
    return CitedCode(
        file,
        seen._replace(fingerprint=fingerprint.with_values(seen.fingerprint, values)),
        [constant for constant in read if constant],
        holder,
        outer.spans if outer else (),
        list(renamed.items()),
    )


# The pinned symbol in another version of its file.


def pinned_file(reader: FileReader, pin: Pin) -> ParsedFile | None:
    """The file as it was pinned, if this clone has it and can read it."""
    try:
        old = reader.blob(pin.path, pin.blob)
        return old if old and (old.has_syntax or not pin.fingerprint) else None
    except Unavailable:
        return None


def symbol_of(reader: FileReader, file: ParsedFile, pin: Pin) -> CachedSymbol | None:
    """The pinned symbol, as the pin's revision sees it. It may go by another name now."""
    now = file.symbol(pin.symbol, fingerprint.revision_of(pin.fingerprint))
    if now and now.fingerprint == pin.fingerprint:
        return now
    if family(file.path) in _DATA:
        return _same_item(reader, file, pin, now) or now
    if now is None and family(file.path) == "markdown":
        return _same_heading(file, pin)
    # A later revision may parse what this one cannot.
    is_lost = now is None or (now.broken and not pin.unparsed)
    return file.symbol(pin.symbol) or now if is_lost else now


def _is_equal(pin: Pin, seen: CachedSymbol | None) -> bool:
    return seen is not None and fingerprint.changes(pin.fingerprint, seen.fingerprint) == ()


def _same_heading(file: ParsedFile, pin: Pin) -> CachedSymbol | None:
    """A heading's name has its parent's in front only while another heading has the same text."""
    kin = [
        seen
        for name in file.names()
        if name.endswith(f".{pin.symbol}") or pin.symbol.endswith(f".{name}")
        if (seen := file.symbol(name, fingerprint.revision_of(pin.fingerprint)))
    ]
    for seen in kin:
        if _is_equal(pin, seen):
            return seen
    for seen in kin:
        parent = pin.symbol.removesuffix(f".{seen.name}")
        if parent == pin.symbol or seen.name in file.members(parent):
            return seen
    return None


def _same_item(
    reader: FileReader, file: ParsedFile, pin: Pin, now: CachedSymbol | None
) -> CachedSymbol | None:
    """The key of a list item that has shifted, or whose identity another item now shares."""
    revision = fingerprint.revision_of(pin.fingerprint)
    others = [s for name in file.shifted_names(pin.symbol) if (s := file.symbol(name, revision))]
    if not others:
        return None
    equal = [seen for seen in others if _is_equal(pin, seen)]
    if not any(part.isdigit() for part in pin.symbol.split(".")):
        return None if now else (equal or others)[0]
    if old := pinned_file(reader, pin):
        lasting = old.lasting_name(pin.symbol)
        if lasting != pin.symbol and (seen := file.symbol(lasting, revision)):
            return seen
        twins = sum(_is_equal(pin, old.symbol(n, revision)) for n in old.shifted_names(pin.symbol))
        return equal[0] if len(equal) > twins else None
    # Without the old file, an equal `privileged: false` may always have been in another item.
    telling = now is None and fingerprint.distinctive(pin.fingerprint)
    return next((seen for seen in equal if telling or file.tells_item_apart(seen.name)), None)
