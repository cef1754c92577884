"""Judging a pin that an earlier revision of the reading rules made.

Such a pin is compared by its own revision, which `code/old_pins.py` keeps. Today's rules may spare
that work, or show that the old ones were wrong. For a pin of the newest revision, nothing here
changes the answer.
"""

from __future__ import annotations

from agent_journal import code
from agent_journal.citations import covered
from agent_journal.citations.parsed_files import CachedSymbol, FileReader, ParsedFile
from agent_journal.code import fingerprint
from agent_journal.code.fingerprint import NEWEST, revision_of
from agent_journal.model.records import Pin


def has_equal_hashes(file: ParsedFile, pin: Pin, newest: CachedSymbol) -> bool:
    """They prove equal code, which spares reading the file by the pin's revision too."""
    revision = revision_of(pin.fingerprint)
    is_equal = fingerprint.labelled(newest.fingerprint, revision) == pin.fingerprint
    return is_equal and not _is_misread(file, revision)


def renewed(reader: FileReader, file: ParsedFile, pin: Pin, now: CachedSymbol) -> Pin | None:
    """The pin as it would be made today, where its own revision cannot be trusted with the file.

    That takes the pinned blob. Without it, the pin's revision has the last word.
    """
    revision = revision_of(pin.fingerprint)
    if revision == NEWEST or not (pin.unparsed or _is_misread(file, revision)):
        return None
    old = covered.pinned_file(reader, pin)
    then, newest = old.symbol(pin.symbol) if old else None, file.symbol(now.name)
    if then is None or then.broken or newest is None or newest.broken:
        return None
    return pin._replace(fingerprint=then.fingerprint, unparsed=False)


def symbol_changes(pin: Pin, own: CachedSymbol, newest: CachedSymbol) -> tuple[str, ...] | None:
    """As `mildest_changes`. `own` is by a later revision where the pin's cannot find the symbol."""
    changes = mildest_changes(pin.fingerprint, own.fingerprint, newest.fingerprint)
    if changes and pin.unparsed and revision_of(pin.fingerprint) != revision_of(own.fingerprint):
        return None  # One revision's raw tokens never equal what another makes of them.
    return changes


def mildest_changes(pinned: str, own: str, newest: str) -> tuple[str, ...] | None:
    """The changes by the pin's `own` revision, unless the `newest` shows that there are fewer."""
    found = (fingerprint.changes(pinned, each) for each in (own, newest))
    known = [kinds for kinds in found if kinds is not None]
    return min(known, key=lambda k: (len(set(k) - {"annotations"}), bool(k)), default=None)


def _is_misread(file: ParsedFile, revision: int) -> bool:
    """Whether a revision decodes the file wrongly, or overlooks some of its line ends."""

    def look() -> bool:
        then = code.source_text(file.path, file.content(), revision)
        return then.text != file.source.text or not file.source.is_unicode

    return revision < NEWEST and file.recall(f"misread {revision}", look)
