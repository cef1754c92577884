"""Citations of files and symbols: `codebase` and `document` influences, `file` anchors."""

from __future__ import annotations

from typing import TYPE_CHECKING

from agent_journal.checks.citation_type import CitationType, Pinned, Pinning
from agent_journal.checks.context import Context
from agent_journal.checks.parsed_files import CachedSymbol, LfsPointer, ParsedFile
from agent_journal.checks.targets import pin_for, target_of
from agent_journal.code import REMNANTS, family, fingerprint
from agent_journal.git.objects import TooLarge, Unavailable
from agent_journal.model import refs
from agent_journal.model.findings import Location, Reason, Verdict
from agent_journal.model.records import Citation, Dependencies, Pin, Record
from agent_journal.model.refs import Target
from agent_journal.model.wording import listing

if TYPE_CHECKING:
    from agent_journal import results
    from agent_journal.checks.moves.finder import Move

_MAX_MEMBERS = 50
_BY_SYNTAX: results.Facts = {"method": "syntax"}
_BY_TEXT: results.Facts = {"method": "text"}


class CodeCitation(CitationType):
    def check(self, context: Context, entry: Record, citation: Citation) -> Verdict:
        if not context.profile.code:
            return Verdict(Reason.CODEBASE_SKIPPED, "code was left out of this run")
        try:
            target = target_of(citation, context.snapshot)
            pin = pin_for(citation, target)
            verdict = _compare(context, citation, target, pin)
        except Unavailable as error:
            return not_examined(error)
        if not verdict.troubled:
            return verdict
        unborn = context.snapshot.commit is None
        if (unborn or (pin and pin.dirty)) and context.is_uncommitted(citation.source_record):
            detail = "it will be checked once it and its record are committed"
            return Verdict(Reason.UNCOMMITTED, detail)
        if pin and context.profile.moves and verdict.reason is not Reason.CHANGED:
            move = context.move_finder.find(target.path, pin, citation.source_record)
            return _with_move(verdict, move)
        return verdict

    def pin(self, pinning: Pinning, ref: str, *, typed: bool) -> Pinned:
        return pinning.code(ref, typed=typed)

    def dependencies(self, ref: str, pin: Pin | None) -> Dependencies:
        return Dependencies(refs.cited_paths(ref, pin.path if pin else ""))


class DocumentCitation(CodeCitation):
    """A document may be a file of this repository, and may just as well be a book."""

    def check(self, context: Context, entry: Record, citation: Citation) -> Verdict:
        try:
            target = target_of(citation, context.snapshot)
            ours = citation.pin or context.snapshot.locate(target.path).kind in ("file", "folder")
        except Unavailable:
            ours = True  # It may be ours, and the check will say why that cannot be told.
        if ours:
            return super().check(context, entry, citation)
        return Verdict(Reason.NO_CHECKER, "only documents in this repository are checked")

    def pin(self, pinning: Pinning, ref: str, *, typed: bool) -> Pinned:
        return pinning.code(ref, typed=typed, may_be_foreign=True)


def not_examined(error: Unavailable) -> Verdict:
    reasons = {LfsPointer: Reason.LFS_POINTER, TooLarge: Reason.TOO_LARGE}
    return Verdict(reasons.get(type(error), Reason.UNAVAILABLE), f"not examined: {error}")


def _compare(context: Context, citation: Citation, target: Target, pin: Pin | None) -> Verdict:
    kind, path = context.snapshot.locate(target.path)
    if kind == "outside":
        return Verdict(Reason.OUTSIDE_REPOSITORY, "it lies outside this repository")
    if kind == "submodule":
        return Verdict(Reason.SUBMODULE, f"it lies in the submodule {path}")
    if kind == "absent":
        detail = "its file does not exist" if target.tail else "it does not exist"
        return Verdict(Reason.FILE_MISSING, detail, Location(path))
    if not target.tail or (not pin and target.line):
        return Verdict(Reason.PRESENT, f"the {kind} exists")
    if kind == "folder":
        detail = f"{path or '.'} is a folder, which has no symbols"
        return Verdict(Reason.SYMBOL_MISSING, detail, Location(path))
    if pin and pin.fingerprint and pin.blob == context.snapshot.oid(path) != "":
        return _UNCHANGED
    file = context.reader.file(context.snapshot, path)
    if pin and pin.fingerprint:
        return _against_pin(context, citation, file, pin)
    if pin and pin.blob == file.oid != "":
        return _NAME_IS_THERE
    return _presence(file, target.name)


_UNCHANGED = Verdict(Reason.UNCHANGED, "unchanged since it was pinned", facts=_BY_SYNTAX)
_NAME_IS_THERE = Verdict(Reason.PRESENT, "the name is in the file", facts=_BY_TEXT)


def _presence(file: ParsedFile, name: str) -> Verdict:
    if not file.has_syntax:
        if file.line_of(name):
            return _NAME_IS_THERE
        detail = f"{name} is not in {file.path}"
        return Verdict(Reason.SYMBOL_MISSING, detail, Location(file.path), _BY_TEXT)
    names = file.resolve(name)
    if not names:
        return _missing(file, name)
    if len(names) > 1:
        candidates = [refs.join(file.path, name) for name in names]
        facts: results.Facts = {"method": "syntax", "candidates": candidates}
        return Verdict(Reason.AMBIGUOUS, f"{name} may be {listing(names)}", facts=facts)
    detail = f"{names[0]} is defined; without a pin, changes to it go unseen"
    return Verdict(Reason.PRESENT, detail, facts=_BY_SYNTAX)


def _missing(file: ParsedFile, name: str) -> Verdict:
    reason, detail = Reason.SYMBOL_MISSING, f"{name} is not defined in {file.path}"
    if file.in_doubt(name):
        reason, detail = Reason.UNPARSABLE, f"a syntax error in {file.path} may hide {name}"
    return Verdict(reason, detail, Location(file.path), _BY_SYNTAX)


def _against_pin(context: Context, citation: Citation, file: ParsedFile, pin: Pin) -> Verdict:
    file.require_syntax()
    now = file.symbol(pin.symbol) or _same_heading(file, pin)
    if now is None:
        return _missing(file, pin.symbol)
    if now.fingerprint == pin.fingerprint:
        return _UNCHANGED
    if now.kind in REMNANTS and fingerprint.has_body(pin.fingerprint):
        detail = f"{now.name} is no longer defined; just its name is left"
        return Verdict(Reason.SYMBOL_MISSING, detail, Location(file.path), _BY_SYNTAX)
    changes = fingerprint.changes(pin.fingerprint, now.fingerprint)
    if changes is None and (then := _as_pinned(context, pin)):
        changes = fingerprint.changes(then[1].fingerprint, now.fingerprint)
    if changes == ():
        return _UNCHANGED
    location = Location(file.path, now.spans[0][0], now.name)
    facts: results.Facts = {"method": "syntax"}
    if citation.living:
        return Verdict(
            Reason.LIVING, f"{now.name} is there, and is expected to change", location, facts
        )
    if changes is None:
        detail = "pinned by another version, and the pinned file is not in this clone"
        return Verdict(Reason.FINGERPRINT_VERSION, detail, location, facts)
    # What never parsed is likely valid code that the grammar lacks: its tokens are all we have.
    if now.broken and not pin.unparsed:
        return Verdict(
            Reason.UNPARSABLE, f"{now.name} changed, and does not parse", location, facts
        )
    counted = [kind for kind in changes if kind not in context.store.settings.ignore_changes]
    detail = f"the {' and '.join(counted or changes)} of {now.name} changed"
    if not counted:
        return Verdict(
            Reason.IGNORED_CHANGE, f"{detail}, which the config ignores", location, facts
        )
    facts["changes"] = counted
    if members := _changed_members(context, file, pin):
        facts["members"] = members[:_MAX_MEMBERS]
        detail += f": {listing([name.removeprefix(now.name + '.') for name in members])}"
    return Verdict(Reason.CHANGED, detail, location, facts)


def _same_heading(file: ParsedFile, pin: Pin) -> CachedSymbol | None:
    """A heading's name has its parent's in front only while another heading has the same text."""
    if family(file.path) != "markdown":
        return None
    kin = [
        seen
        for name in file.names()
        if name.endswith(f".{pin.symbol}") or pin.symbol.endswith(f".{name}")
        if (seen := file.symbol(name))
    ]
    for seen in kin:
        if fingerprint.changes(pin.fingerprint, seen.fingerprint) == ():
            return seen
    for seen in kin:
        parent = pin.symbol.removesuffix(f".{seen.name}")
        if parent == pin.symbol or seen.name in file.members(parent):
            return seen
    return None


def _as_pinned(context: Context, pin: Pin) -> tuple[ParsedFile, CachedSymbol] | None:
    """The symbol in the pinned blob, as today's parser sees it."""
    try:
        old = context.reader.blob(pin.path, pin.blob)
        found = old and old.symbol(pin.symbol)
    except Unavailable:
        return None
    return (old, found) if old and found else None


def _changed_members(context: Context, file: ParsedFile, pin: Pin) -> list[str]:
    """Those added, removed or changed. One line of fingerprint cannot say; the old blob can."""
    ours = file.members(pin.symbol)
    then = _as_pinned(context, pin) if ours else None
    if then is None:
        return []
    changed = []
    for name in dict.fromkeys(ours + then[0].members(pin.symbol)):
        old, new = then[0].symbol(name), file.symbol(name)
        if not old or not new or fingerprint.changes(old.fingerprint, new.fingerprint):
            changed.append(name)
    return changed


def _with_move(missing: Verdict, move: Move) -> Verdict:
    """The verdict on missing code, with what the search for it found."""
    facts = missing.facts.copy()
    if not move.places:
        if len(move.namesakes) != 1:
            return missing
        facts["namesake"] = move.namesakes[0]
        detail = f"{missing.detail}; {move.namesakes[0]} has the same name but other content"
        return missing._replace(detail=detail, facts=facts)
    if len(move.places) > 1:
        facts["candidates"] = list(move.places)[:_MAX_MEMBERS]
        detail = f"{missing.detail}; the same code is at {listing(list(move.places))}"
        return Verdict(Reason.MOVED, detail, missing.location, facts)
    facts["movedTo"] = move.places[0]
    if move.changes:
        facts["changes"] = list(move.changes)
    how = f"with its {' and '.join(move.changes)} changed" if move.changes else "unchanged"
    detail = f"moved to {move.places[0]}" + ("" if move.edited else f", {how}")
    return Verdict(Reason.MOVED, detail, missing.location, facts)
