"""The verdict on pinned code, in a file that is no longer the one that was pinned."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from agent_journal.citations import covered, old_pins
from agent_journal.citations.context import Context
from agent_journal.citations.parsed_files import CachedSymbol, ParsedFile
from agent_journal.code import REMNANTS, fingerprint
from agent_journal.code.fingerprint import NEWEST
from agent_journal.model.findings import Location, Reason, Verdict
from agent_journal.model.records import Citation, Pin, Record
from agent_journal.model.wording import clip, listing

if TYPE_CHECKING:
    from agent_journal import results

MAX_LISTED = 50
BY_SYNTAX: results.Facts = {"method": "syntax"}
BY_TEXT: results.Facts = {"method": "text"}
AS_PINNED = "unchanged since it was pinned"

_UNCHANGED = Verdict(Reason.UNCHANGED, AS_PINNED, facts=BY_SYNTAX)
_Changes = tuple[str, ...] | None  # None if the fingerprints cannot be compared


def unchanged(pin: Pin) -> Verdict:
    by_lines = pin.pieces and fingerprint.is_of_lines(pin.pieces)
    return _UNCHANGED._replace(facts=BY_TEXT) if by_lines else _UNCHANGED


def missing(file: ParsedFile, name: str) -> Verdict:
    reason, detail = Reason.SYMBOL_MISSING, f"{name} is not defined in {file.path}"
    if file.in_doubt(name):
        reason, detail = Reason.UNPARSABLE, f"a syntax error in {file.path} may hide {name}"
    return Verdict(reason, detail, Location(file.path), BY_SYNTAX)


def against_pin(
    context: Context, entry: Record, citation: Citation, file: ParsedFile, pin: Pin
) -> Verdict:
    if not fingerprint.is_of_lines(pin.pieces):
        file.require_syntax()
    if _is_intact(file, pin) and not covered.surroundings_differ(file, pin, pin.symbol):
        return _UNCHANGED
    now = covered.symbol_of(context.reader, file, pin) if pin.fingerprint else None
    if pin.fingerprint and now is None:
        return missing(file, pin.symbol)
    if now and (renewed := old_pins.renewed(context.reader, file, pin, now)):
        pin, now = renewed, file.symbol(now.name)
    if now and now.fingerprint == pin.fingerprint and not (pin.reads or pin.around):
        return _UNCHANGED
    if now and now.kind in REMNANTS and fingerprint.has_body(pin.fingerprint):
        detail = f"{now.name} is no longer defined; just its name is left"
        return Verdict(Reason.SYMBOL_MISSING, detail, Location(file.path), BY_SYNTAX)
    return _Comparison(context, file, pin, now).verdict(entry, citation)


def _is_intact(file: ParsedFile, pin: Pin) -> bool:
    """The short way for most pins: they are of one whole symbol, which is as it was."""
    is_plain = pin.fingerprint and not (pin.pieces or pin.reads or pin.unparsed)
    newest = file.symbol(pin.symbol) if is_plain else None
    return bool(newest and not newest.broken and old_pins.has_equal_hashes(file, pin, newest))


class _Comparison:
    """A pin against one file. `now` is its symbol there, or None for a pin without one."""

    def __init__(
        self, context: Context, file: ParsedFile, pin: Pin, now: CachedSymbol | None
    ) -> None:
        self._context = context
        self._file = file
        self._pin = pin
        self._now = now
        self._focus = covered.focus_of(pin, now.name if now else "")
        self._facts = unchanged(pin).facts.copy()
        self._location = (
            Location(file.path, now.spans[0][0], now.name) if now else Location(file.path)
        )

    def verdict(self, entry: Record, citation: Citation) -> Verdict:
        pin, now, focus = self._pin, self._now, self._focus
        changes = whole = self._symbol_changes(now) if now else None
        if pin.pieces and whole != ():
            excerpt = self._file.excerpt(focus, fingerprint.revision_of(pin.pieces))
            if excerpt is None:
                return self._verdict_for(Reason.SYMBOL_MISSING, self._nothing_left())
            self._location = self._location._replace(line=excerpt.hits[0] if excerpt.hits else 1)
            changes = self._piece_changes()
        if changes is None and (changes := self._changes_by_bytes()) == ():
            return unchanged(pin)
        constants = self._changed_constants()
        is_surrounded_otherwise = self._surroundings_changed()
        if changes == () and not constants and not is_surrounded_otherwise:
            if whole == () or not (focus.wanted or focus.lines):
                return unchanged(pin)
            detail = f"{now.name if now else 'the file'} changed, but not {self._pieces()}"
            return self._verdict_for(Reason.ELSEWHERE, detail)
        if citation.living:
            there = now.name if now else "it"
            return self._verdict_for(Reason.LIVING, f"{there} is there, and is expected to change")
        if changes is None:
            detail = (
                f"{now.name if now else 'the cited text'} differs from its pin, and the change may "
                "be cosmetic: another grammar made the pin, and this clone lacks the pinned file"
            )
            return self._verdict_for(Reason.CHANGED, detail)
        # What never parsed is likely valid code that the grammar lacks: its tokens are all we have.
        if now and changes and now.broken and not pin.unparsed:
            return self._no_longer_parses(now)
        from agent_journal.citations.equivalence import harmless_edits

        reader, respelled = self._context.reader, "annotations" in changes
        if edits := harmless_edits(reader, self._file, pin, focus, entry.data, respelled=respelled):
            return self._verdict_for(Reason.EQUIVALENT, "; ".join(edits))
        return self._drift(changes, constants, is_surrounded_otherwise)

    def _piece_changes(self) -> _Changes:
        pin = self._pin

        def at(revision: int) -> str:
            excerpt = self._file.excerpt(self._focus, revision)
            return excerpt.fingerprint if excerpt else ""

        own = at(fingerprint.revision_of(pin.pieces))
        changes = old_pins.mildest_changes(pin.pieces, own, at(NEWEST))
        old = covered.pinned_file(self._context.reader, pin) if changes is None else None
        if old and (then := old.excerpt(covered.focus_of(pin))):
            return fingerprint.changes(then.fingerprint, at(NEWEST))
        return changes

    def _symbol_changes(self, now: CachedSymbol) -> _Changes:
        pin = self._pin
        if now.fingerprint == pin.fingerprint:
            return ()
        newest = self._file.symbol(now.name) or now
        changes = old_pins.symbol_changes(pin, now, newest)
        old = covered.pinned_file(self._context.reader, pin) if changes is None else None
        if old and (then := old.symbol(pin.symbol)):
            return fingerprint.changes(then.fingerprint, newest.fingerprint)
        return changes

    def _changes_by_bytes(self) -> _Changes:
        """Where just one of the two files is Unicode, only their bytes can be compared."""
        pin, new = self._pin, self._file
        old = covered.pinned_file(self._context.reader, pin)
        if old is None or old.source.is_unicode == new.source.is_unicode:
            return None
        then, now = (each.source.bytes_at(covered.spans_of(each, pin)) for each in (old, new))
        if then == now:
            return ()
        return ("body",) if fingerprint.has_body(pin.pieces or pin.fingerprint) else ("value",)

    def _surroundings_changed(self) -> bool:
        pin, file = self._pin, self._file
        if not covered.surroundings_differ(file, pin, self._focus.symbol):
            return False
        # After an upgrade of the grammar, the pinned file has to be read again.
        old = covered.pinned_file(self._context.reader, pin)
        then = old and old.surroundings(covered.focus_of(pin))
        renewed = pin._replace(around=then.fingerprint) if then else pin
        return covered.surroundings_differ(file, renewed, self._focus.symbol)

    def _changed_constants(self) -> dict[str, bool]:
        """Those whose value differs, each with whether it is still defined."""
        own, changed = fingerprint.revision_of(self._pin.pieces or self._pin.fingerprint), {}
        for pinned in covered.constants_of(self._pin):
            if (now := covered.Constant.of(self._file, pinned.name, own)) == pinned:
                continue
            newest = covered.Constant.of(self._file, pinned.name, NEWEST)
            if newest != pinned and not self._is_same_with_this_grammar(newest):
                changed[pinned.name] = now is not None
        return changed

    def _is_same_with_this_grammar(self, now: covered.Constant | None) -> bool:
        """After an upgrade of the grammar, the pinned file has to be read again."""
        old = covered.pinned_file(self._context.reader, self._pin) if now else None
        return bool(now and old and covered.Constant.of(old, now.name, NEWEST) == now)

    def _drift(
        self, changes: tuple[str, ...], constants: dict[str, bool], is_surrounded_otherwise: bool
    ) -> Verdict:
        ignored, now, facts = self._context.store.settings.ignore_changes, self._now, self._facts
        around = "body" if self._focus.wanted else "signature"  # as a decorator would be
        more = {around: is_surrounded_otherwise, "value": bool(constants)}
        kinds = [kind for kind in fingerprint.KINDS if kind in changes or more.get(kind)]
        counted = [kind for kind in kinds if kind not in ignored]
        own = [kind for kind in changes if kind in counted or not counted]
        details = [self._what_changed(own)] if own else []
        if counted and own and now and not self._pin.pieces and (members := self._members(now)):
            facts["members"] = members[:MAX_LISTED]
            details[0] += f": {listing([name.removeprefix(now.name + '.') for name in members])}"
        if is_surrounded_otherwise and (not counted or around in counted):
            details.append(self._about_surroundings())
        if constants and (not counted or "value" in counted):
            facts["constants"] = list(constants)[:MAX_LISTED]
            details += self._about_constants(constants)
        if not counted:
            detail = f"{'; '.join(details)}, which the config ignores"
            return self._verdict_for(Reason.IGNORED_CHANGE, detail)
        facts["changes"] = counted
        if not own and constants and (first := self._file.symbol(next(iter(constants)))):
            self._location = self._location._replace(line=first.spans[0][0])
        return self._verdict_for(Reason.CHANGED, "; ".join(details))

    def _no_longer_parses(self, now: CachedSymbol) -> Verdict:
        old = covered.pinned_file(self._context.reader, self._pin)
        if old and _tokens(old, self._pin.symbol) == _tokens(self._file, now.name):
            return self._verdict_for(Reason.UNPARSABLE, f"a syntax error reaches into {now.name}")
        has_body = fingerprint.has_body(self._pin.fingerprint)
        self._facts |= {"changes": ["body" if has_body else "value"], "unparsed": True}
        return self._verdict_for(Reason.CHANGED, f"{now.name} changed, and does not parse")

    def _members(self, now: CachedSymbol) -> list[str]:
        """Those added, removed or changed. One line of fingerprint cannot say; the old blob can."""
        file, pin = self._file, self._pin
        ours = file.members(pin.symbol) if now.name == pin.symbol else []
        then = covered.pinned_file(self._context.reader, pin) if ours else None
        if then is None or then.symbol(pin.symbol) is None:
            return []
        changed = []
        for name in dict.fromkeys(ours + then.members(pin.symbol)):
            old, new = then.symbol(name), file.symbol(name)
            if not old or not new or fingerprint.changes(old.fingerprint, new.fingerprint):
                changed.append(name)
        return changed

    def _what_changed(self, kinds: list[str]) -> str:
        now, focus = self._now, self._focus
        if now and not focus.about:
            return f"the {' and '.join(kinds)} of {now.name} changed"
        what = self._pieces() if focus.wanted or focus.lines else "the file's content"
        where = f"in {now.name}, " if now else ""
        how = " in its annotations" if kinds == ["annotations"] else ""
        return f"{where}{what} changed{how}"

    def _about_surroundings(self) -> str:
        if self._focus.wanted:
            return f"what leads to {self._pieces()} changed: a condition, exit or assignment"
        constants = ", or how its constants are set," if self._pin.reads else ""
        return f"what decides whether {self._focus.symbol} runs{constants} changed"

    def _about_constants(self, constants: dict[str, bool]) -> list[str]:
        user = self._now.name if self._now else "it"
        changed = [name for name, is_there in constants.items() if is_there]
        renamed = covered.renamed_constants(self._file, self._pin, self._focus.symbol)
        gone = [name for name in constants if name not in changed and name not in renamed]
        details = (
            [f"the value of {listing(changed)} changed, which {user} reads"] if changed else []
        )
        values = dict(covered.constants_of(self._pin))
        for old, new in renamed.items():
            is_kept = covered.Constant.of(self._file, new, NEWEST) == (new, values[old])
            details.append(f"{old} was renamed to {new}" + ("" if is_kept else " and changed"))
        if gone:
            details.append(f"the file no longer defines {listing(gone)}, which {user} read")
        return details

    def _pieces(self) -> str:
        wanted = self._focus.wanted
        return f"the code with {clip(wanted.text, 80)}" if wanted else "the cited text"

    def _nothing_left(self) -> str:
        if (wanted := self._focus.wanted) is None:
            return f"the cited text is no longer in {self._file.path}"
        where = self._now.name if self._now else self._file.path
        return f"nothing in {where} holds {clip(wanted.text, 80)} any more"

    def _verdict_for(self, reason: Reason, detail: str) -> Verdict:
        if self._pin.quote and reason in (Reason.CHANGED, Reason.SYMBOL_MISSING):
            self._facts["quote"] = self._pin.quote
        return Verdict(reason, detail, self._location, self._facts)


def _tokens(file: ParsedFile, name: str) -> list[str]:
    return re.findall(r"\w+|\S", "\n".join(file.source_of(name)))
