"""What a pin covers, and where a version of its file has that."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from agent_journal.citations.parsed_files import CachedSymbol, FileReader, Focus, ParsedFile
from agent_journal.code import family, fingerprint
from agent_journal.code.fingerprint import NEWEST
from agent_journal.git.objects import Unavailable
from agent_journal.model import refs
from agent_journal.model.records import Pin
from agent_journal.model.refs import Target

_DATA = ("json", "yaml", "toml")


class Constant(NamedTuple):
    """One that pinned code reads. A pin has it as `NAME HASH`."""

    name: str
    value_hash: str

    @classmethod
    def of(cls, file: ParsedFile, name: str, revision: int) -> Constant | None:
        seen = file.symbol(name, revision)
        return seen and cls(name, fingerprint.value_hash(seen.fingerprint, len(seen.spans)))

    def __str__(self) -> str:
        return f"{self.name} {self.value_hash}"


def constants_of(pin: Pin) -> list[Constant]:
    return [Constant(*each.rpartition(" ")[::2]) for each in pin.reads]


def focus_of(pin: Pin) -> Focus:
    symbol, name = (pin.symbol, "") if pin.fingerprint else ("", pin.symbol)
    return Focus(symbol, pin.about, name, pin.lines, fingerprint.is_of_lines(pin.pieces))


def surroundings_differ(file: ParsedFile, pin: Pin, symbol: str) -> bool:
    """Given the pinned symbol's name in the file. An older pin does not cover its surroundings."""
    now = file.surroundings(focus_of(pin)._replace(symbol=symbol)) if pin.around else None
    return now is not None and now.fingerprint != pin.around


def renamed_constants(file: ParsedFile, pin: Pin, symbol: str) -> dict[str, str]:
    """For each pinned constant that is gone, the one that the code reads in its place."""
    pinned = [each.name for each in constants_of(pin)]
    if not (gone := [name for name in pinned if not file.spans(name)]):
        return {}
    new = [n for n in file.constants(focus_of(pin)._replace(symbol=symbol)) if n not in pinned]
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
    return [*found.hits, found.spans[0][0]][0] if found and found.spans else 0


def spans_of(file: ParsedFile, pin: Pin) -> list[Sequence[int]]:
    """The lines that went into a pin that was made of this file."""
    names = [*([pin.symbol] if pin.fingerprint else []), *(c.name for c in constants_of(pin))]
    found = [*map(file.symbol, names), file.excerpt(focus_of(pin)) if pin.pieces else None]
    return [span for each in found if each for span in each.spans]


def joined_spans(spans: Iterable[Sequence[int]]) -> list[list[int]]:
    """In order, with those that overlap or touch made one."""
    joined: list[list[int]] = []
    for first, last in sorted(map(tuple, spans)):
        if joined and first <= joined[-1][1] + 1:
            joined[-1][1] = max(joined[-1][1], last)
        else:
            joined.append([first, last])
    return joined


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


def renewed(reader: FileReader, file: ParsedFile, pin: Pin, now: CachedSymbol) -> Pin | None:
    """The pin as it would be made today, where its own revision cannot be trusted with the file.

    That takes the pinned blob. Without it, the pin's revision has the last word.
    """
    revision = fingerprint.revision_of(pin.fingerprint)
    if revision == NEWEST or not (pin.unparsed or file.is_misread_by(revision)):
        return None
    old = pinned_file(reader, pin)
    then, newest = old.symbol(pin.symbol) if old else None, file.symbol(now.name)
    if then is None or then.broken or newest is None or newest.broken:
        return None
    return pin._replace(fingerprint=then.fingerprint, unparsed=False)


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
