"""The verdict on pinned code, in a file that is no longer the one that was pinned.

The code is unchanged, changed in a way that is proved harmless, or drifted.
"""

from __future__ import annotations

import re
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, NamedTuple

from agent_journal.citations import covered, narrowing, old_pins
from agent_journal.citations.context import Context
from agent_journal.citations.parsed_files import CachedSymbol, FileReader, Focus, ParsedFile
from agent_journal.code import REMNANTS, fingerprint
from agent_journal.code.fingerprint import short_hash
from agent_journal.code.symbols import Excerpt
from agent_journal.model.findings import Location, Reason, Verdict
from agent_journal.model.kinds import KINDS
from agent_journal.model.records import Citation, Json, Pin, Record
from agent_journal.model.wording import clip, listing

if TYPE_CHECKING:
    from agent_journal import results

MAX_LISTED = 50
BY_SYNTAX: results.Facts = {"method": "syntax"}
BY_TEXT: results.Facts = {"method": "text"}
AS_PINNED = "unchanged since it was pinned"

_UNCHANGED = Verdict(Reason.UNCHANGED, AS_PINNED, facts=BY_SYNTAX)
_Changes = tuple[str, ...] | None  # None if the fingerprints cannot be compared

# The stems by which an entry speaks of logging.
_LOGGING = re.compile(
    r"log(?:g\w*|fil)?|warn\w*|debug\w*|trac|print\w*|consol|std(?:out|err)"
    r"|messag|output|verbos\w*|audit\w*|redact\w*"
)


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
            changes = self._piece_changes(excerpt)
        if changes is None and (changes := self._changes_by_bytes()) == ():
            return unchanged(pin)
        constants = self._changed_constants()
        # A formatter's braces can alter what the pieces of an unchanged symbol are.
        is_surrounded_otherwise = self._surroundings_changed(inside=whole != ())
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
        reader, respelled = self._context.reader, "annotations" in changes
        if edits := harmless_edits(reader, self._file, pin, focus, entry.data, respelled=respelled):
            return self._verdict_for(Reason.EQUIVALENT, "; ".join(edits))
        return self._drift(changes, constants, is_surrounded_otherwise)

    @cached_property
    def _old(self) -> ParsedFile | None:
        """The pinned file. After an upgrade of the grammar, its hashes have to be made again."""
        return covered.pinned_file(self._context.reader, self._pin)

    def _piece_changes(self, own: Excerpt) -> _Changes:
        pin, excerpt = self._pin, self._file.excerpt(self._focus)
        newest = excerpt.fingerprint if excerpt else ""
        changes = old_pins.mildest_changes(pin.pieces, own.fingerprint, newest)
        if changes is None and self._old and (then := self._old.excerpt(covered.focus_of(pin))):
            return fingerprint.changes(then.fingerprint, newest)
        return changes

    def _symbol_changes(self, own: CachedSymbol) -> _Changes:
        pin = self._pin
        if own.fingerprint == pin.fingerprint:
            return ()
        newest = self._file.symbol(own.name) or own
        changes = old_pins.symbol_changes(pin, own, newest)
        if changes is None and self._old and (then := self._old.symbol(pin.symbol)):
            return fingerprint.changes(then.fingerprint, newest.fingerprint)
        return changes

    def _changes_by_bytes(self) -> _Changes:
        """Where just one of the two files is Unicode, only their bytes can be compared."""
        pin, old, new = self._pin, self._old, self._file
        if old is None or old.source.is_unicode == new.source.is_unicode:
            return None
        then, now = (each.source.bytes_at(covered.spans_of(each, pin)) for each in (old, new))
        if then == now:
            return ()
        return ("body",) if fingerprint.has_body(pin.pieces or pin.fingerprint) else ("value",)

    def _surroundings_changed(self, *, inside: bool) -> bool:
        pin, file = self._pin, self._file
        if not covered.surroundings_differ(file, pin, self._focus.symbol, inside=inside):
            return False
        then = self._old and self._old.surroundings(covered.focus_of(pin))
        renewed = pin._replace(around=then.fingerprint) if then else pin
        return covered.surroundings_differ(file, renewed, self._focus.symbol, inside=inside)

    def _changed_constants(self) -> dict[str, bool]:
        """Those whose value differs, each with whether it is still defined."""
        own, changed = fingerprint.revision_of(self._pin.pieces or self._pin.fingerprint), {}
        for pinned in covered.constants_of(self._pin):
            now = covered.Constant.of(self._file, pinned.name, own)
            if now == pinned or (newest := covered.Constant.of(self._file, pinned.name)) == pinned:
                continue
            if not (newest and self._old and covered.Constant.of(self._old, pinned.name) == newest):
                changed[pinned.name] = now is not None
        return changed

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
        if self._old and _tokens(self._old, self._pin.symbol) == _tokens(self._file, now.name):
            return self._verdict_for(Reason.UNPARSABLE, f"a syntax error reaches into {now.name}")
        has_body = fingerprint.has_body(self._pin.fingerprint)
        self._facts |= {"changes": ["body" if has_body else "value"], "unparsed": True}
        return self._verdict_for(Reason.CHANGED, f"{now.name} changed, and does not parse")

    def _members(self, now: CachedSymbol) -> list[str]:
        """Those added, removed or changed. One line of fingerprint cannot say; the old blob can."""
        file, pin = self._file, self._pin
        ours = file.members(pin.symbol) if now.name == pin.symbol else []
        then = self._old if ours else None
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
            is_kept = covered.Constant.of(self._file, new) == (new, values[old])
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


# Changed code that is sure to behave as it did, logs aside.


class _Core(NamedTuple):
    """A pin's `core`. Its first hash is the proof, and the others say what differs."""

    code: str
    local_names: str
    log_calls: str
    entry: str  # of the entry's words, by which the log calls were judged

    @classmethod
    def parse(cls, text: str) -> _Core | None:
        return cls(*parts) if len(parts := text.split(".")) == len(cls._fields) else None


def core_of(file: ParsedFile, focus: Focus, entry: Json) -> str:
    """Empty where nothing can be proved."""
    fields = (f.name for f in KINDS[entry["kind"]].fields if not f.choices)
    words, said, with_logs = _wording(tuple(str(entry.get(f) or "") for f in fields))
    with_logs = with_logs or _wording((focus.symbol,))[2]

    def work() -> str:
        if (core := file.core(focus, with_logs=with_logs)) is None:
            return ""
        # What the entry speaks of counts as code.
        spoken = (sorted(words & narrowing.content_stems([c.text])) for c in core.log_calls)
        code = short_hash([core.code, *filter(None, spoken)], 12)
        names, logs = core.local_names, [call.tokens for call in core.log_calls]
        return ".".join(_Core(code, short_hash(names, 3), short_hash(logs, 3), said[:3]))

    return file.recall(f"core {focus[:]!a} {said}", work)


@lru_cache(maxsize=256)  # An entry may be long, and have many citations.
def _wording(texts: tuple[str, ...]) -> tuple[set[str], str, bool]:
    """Their stems, a hash of those, and whether they speak of logging."""
    words = narrowing.content_stems(texts)
    return words, short_hash(sorted(words)), any(map(_LOGGING.fullmatch, words))


def harmless_edits(
    reader: FileReader, file: ParsedFile, pin: Pin, focus: Focus, entry: Json, *, respelled: bool
) -> list[str]:
    """Words for each kind of edit since the pin; none unless all of them keep the behaviour.

    `respelled` says that annotations differ.
    """
    if (now := _Core.parse(core_of(file, focus, entry))) is None:
        return []
    then, read = _Core.parse(pin.core), [each.name for each in covered.constants_of(pin)]
    is_narrower = then and then.code != now.code and covered.covers_less(file, pin, focus)
    if then is None or then.entry != now.entry or is_narrower:
        old, pinned = covered.pinned_file(reader, pin), covered.focus_of(pin)
        then = _Core.parse(core_of(old, pinned, entry)) if old else None
        read = old.constants(pinned) if old and then else []
    if then is None or then.code != now.code or len(read) != len(names := file.constants(focus)):
        return []
    renamed = [(was, name) for was, name in zip(read, names, strict=True) if was != name]
    if any(was.rpartition(".")[0] != name.rpartition(".")[0] for was, name in renamed):
        return []  # It went into a class or left one, where the code may no longer reach it.
    left = (file.spans(n) or file.excerpt(Focus(name=n.rpartition(".")[2])) for n, _ in renamed)
    if any(left):
        return []  # The old name lives on, so this is another constant that happens to be equal.
    edits = {
        "a local variable was renamed": then.local_names != now.local_names,
        **{f"{was} was renamed to {name}, with its value": True for was, name in renamed},
        "an annotation was respelled": respelled,
        "log calls changed": then.log_calls != now.log_calls,
    }
    return [words for words, was_made in edits.items() if was_made]
