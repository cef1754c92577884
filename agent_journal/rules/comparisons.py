"""`value` and `version` rules."""

from __future__ import annotations

import contextlib
import operator
import re
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from agent_journal import code, masking
from agent_journal.citations import targets
from agent_journal.citations.codebase import working_form
from agent_journal.citations.context import Context
from agent_journal.citations.parsed_files import ParsedFile
from agent_journal.code.symbols import Lookup
from agent_journal.git.objects import Unavailable
from agent_journal.git.snapshot import CommitSnapshot
from agent_journal.masking.tokens import MASK
from agent_journal.model import refs
from agent_journal.model.findings import Location, Reason, Verdict
from agent_journal.model.records import Citation, Pin, Violation
from agent_journal.model.refs import Target
from agent_journal.model.sentences import Comparison, Written, nanoseconds
from agent_journal.model.wording import clip, listing
from agent_journal.rules import violations
from agent_journal.store.cache import Cache

if TYPE_CHECKING:
    from agent_journal import results

_OPERATORS: dict[str, Callable[[Any, Any], bool]] = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


# These say which version is the oldest that works. Any other range says what may be installed.
_FLOOR = re.compile(
    r"(?i:requires.python|python.requires|engines\.|required_(?:\w+_)?version|environment\.sdk)"
    r"|(?i:(?<![a-z])min(?:imum)?)(?![a-z])|(?:dependencies\.python|require\.php|kubeVersion)$"
)


class _Undecided(Exception):
    """Its message says why the two sides cannot be compared."""


class _Found(NamedTuple):
    written: Written
    file: ParsedFile
    value: Lookup
    is_filtered: bool
    secrets: Sequence[str]  # those that the value holds

    def __str__(self) -> str:
        name = self.file.path if self.value.name == refs.WHOLE_FILE else self.value.name
        return f"{name} is {clip(self.written.text, 80)}"

    @property
    def shown(self) -> str:
        """Masked before it is cut."""
        text = self.written.text
        for secret in self.secrets:
            text = text.replace(secret, MASK)
        if self.is_filtered:
            text = "not shown, since git stores the file through a filter"
        return str(self._replace(written=Written(None, text)))


def check(context: Context, citation: Citation, rule: Comparison) -> Verdict:
    """Raises Unavailable."""
    found = []
    for ref in rule.refs:
        side = _read(context, citation, ref, as_version=rule.subject == "version")
        if isinstance(side, Verdict):
            return side
        found.append(side)
    ours = found[0]
    other = rule.other if isinstance(rule.other, Written) else found[1].written
    location = Location(ours.file.path, ours.value.line, ours.value.name)
    detail = violations.masked_text(" and ".join(side.shown for side in found))
    plain = " and ".join(map(str, found))
    keys = violations.fingerprint_of(plain), violations.text_key(plain)
    state = Violation(ours.file.path, detail, ours.file.oid, location.line, *keys)
    facts: results.Facts = {"examined": len({side.file.path for side in found})}
    try:
        if rule.subject == "version":
            holds = _versions(rule, ours, other, found[1:])
        else:
            holds = _values(ours.written, rule.operator, other)
    except _Undecided as error:
        why = "it cannot be compared so" if any(side.is_filtered for side in found) else error
        return Verdict(Reason.NOT_A_VALUE, f"{detail}: {why}", location)
    if holds:
        return Verdict(Reason.HOLDS, f"holds: {detail}", location, facts)
    if not violations.unknown([state], citation.accepted, context.snapshot):
        facts["known"] = 1
        return Verdict(Reason.KNOWN_VIOLATIONS, f"{detail}, which was accepted", location, facts)
    return violations.violated([state], facts)._replace(detail=detail, location=location)


def _values(ours: Written, sign: str, other: Written) -> bool:
    one, another = _number(ours), _number(other)
    texts = (_spelling(side) for side in (ours, other))  # ISO 8601 writes 30s as PT30S.
    spans = [nanoseconds(text[2:].lower() if text[:2] == "PT" else text) for text in texts]
    if None not in spans:
        return _OPERATORS[sign](*spans)
    if spans != [None, None] and (one, another) != (None, None):
        raise _Undecided("a duration compares only with another, such as 30s or 1h30m")
    if sign not in ("==", "!="):
        if one is None or another is None:
            raise _Undecided("only numbers compare so")
        return _OPERATORS[sign](one, another)
    if re.search(r"\$\{|\{\{", _spelling(ours)) and _spelling(ours) != _spelling(other):
        raise _Undecided("that is filled in later")
    if isinstance(ours.value, str) or isinstance(other.value, str):
        # Config files quote numbers and flags at will.
        is_flag = isinstance(ours.value, bool) or isinstance(other.value, bool)
        equal = len({_spelling(x).lower() if is_flag else _spelling(x) for x in (ours, other)}) == 1
    elif one is None or another is None:
        equal = ours.value is other.value
    else:
        equal = one == another
    return equal == (sign == "==")


def _spelling(written: Written) -> str:
    return written.value if isinstance(written.value, str) else written.text


def _number(written: Written) -> float | None:
    if isinstance(written.value, str):
        with contextlib.suppress(ValueError):
            return float(written.value) if written.value[-1:].isdigit() else None
    value = written.value
    return value if isinstance(value, int | float) and not isinstance(value, bool) else None


def _versions(rule: Comparison, ours: _Found, other: Written, others: list[_Found]) -> bool:
    """Whether the comparison is true of each of our versions, or of the end that it names."""
    from agent_journal.model import versions

    style, compare = versions.style_of(ours.file.path, ours.value.name), _OPERATORS[rule.operator]

    def ranges_of(side: Written, texts: Sequence[str]) -> list[versions.Range | None]:
        return [versions.range_of(text, style) for text in texts or [_spelling(side)]]

    ranges = ranges_of(ours.written, ours.value.versions)
    limit = versions.spanning(ranges_of(other, others[0].value.versions if others else ()))
    ranges = [versions.spanning(ranges)] if rule.end else ranges
    known = list(filter(None, ranges))
    ends = [each.highest if rule.end == "highest" else each.lowest for each in known]
    if limit and not all(compare(end, limit.lowest) for end in ends):
        return False
    if limit is None or None in ranges:
        raise _Undecided("only versions compare so")
    is_open = not rule.end and not _FLOOR.search(ours.value.name)
    passed = {"<": operator.ge, "<=": operator.gt, "!=": operator.ge}.get(rule.operator)
    highest = (each.highest for each in known if each.lowest <= limit.lowest)
    if is_open and passed and any(passed(each, limit.lowest) for each in highest):
        rest = f"{rule.ref} {rule.operator} {rule.refs[1] if others else other.text}"
        raise _Undecided(
            f"that allows higher ones; say version lowest {rest}, or version highest {rest}"
        )
    return True


def _read(context: Context, citation: Citation, ref: str, *, as_version: bool) -> _Found | Verdict:
    target = targets.split(ref, context.snapshot)
    kind, path = context.snapshot.locate(target.path)
    if kind == "outside":
        return Verdict(Reason.OUTSIDE_REPOSITORY, f"{target.path} lies outside this repository")
    if kind == "submodule":
        return Verdict(Reason.SUBMODULE, f"{target.path} lies in the submodule {path}")
    if kind != "file":
        missing = Verdict(Reason.FILE_MISSING, f"{target.path} is no file")
        return _gone(context, citation, target, missing)
    file = context.reader.file(context.snapshot, path)
    driver = context.snapshot.repo.attributes.of(path).filter
    if is_filtered := driver not in ("", "lfs"):
        if (working := working_form(context, file)) is None:
            raise Unavailable(f"git stores {path} through the filter {driver}")
        file = working
    cache = Cache(None) if is_filtered else context.reader.cache
    (value, secrets), name = _value_in(file, target.name, cache), target.name
    if value.outcome == "found":
        return _Found(Written(value.value, value.text), file, value, is_filtered, secrets)
    if as_version and value.versions:
        return _Found(Written(None, ", ".join(value.versions)), file, value, is_filtered, secrets)
    if value.outcome == "missing":
        missing = Verdict(Reason.SYMBOL_MISSING, f"{name} is not defined in {path}")
        return _gone(context, citation, target, missing)
    reason, detail = {
        "ambiguous": (Reason.AMBIGUOUS, f"{name} may be {listing(list(value.candidates))}"),
        "unparsable": (Reason.UNPARSABLE, f"a syntax error in {path} may hide {name}"),
        "no-parser": (
            Reason.NOT_A_VALUE,
            f"values are not read in {path}; a text rule works there",
        ),
        "not-literal": (Reason.NOT_A_VALUE, f"{name} is not made of literals alone"),
    }[value.outcome]
    return Verdict(reason, detail, Location(path, value.line))


def _value_in(file: ParsedFile, name: str, cache: Cache) -> tuple[Lookup, list[str]]:
    """With the secrets in it, which its own name or its place in the file may show to be such."""
    key = f"value:{code.stamp(file.path)}:{file.oid}:{(file.path, name)!a}"
    if cached := cache.get(key):
        return Lookup(*cached), []
    from agent_journal.code import values

    value = values.read(file.path, file.content(), name)
    text = ", ".join([value.text, *value.versions]).strip(", ")
    around = file.source.text.decode() if isinstance(value.value, str | None) else ""
    around += f'\n{value.name.removesuffix(".default")} = "{text}"'
    found = (around[each.start : each.end] for each in masking.find_secrets(around))
    if not (secrets := sorted({each for each in found if each in text}, key=len, reverse=True)):
        cache.put(key, value)
    return value, secrets


def _gone(context: Context, citation: Citation, target: Target, missing: Verdict) -> Verdict:
    missing = missing._replace(
        location=Location(target.path, 0, target.name),
        violations=(Violation("", f"{target} is gone"),),
    )
    if not context.profile.moves:
        return missing
    pin = _pin_at_base(context, citation, target)
    move = context.move_finder.find(target.path, pin, citation.source_record)
    # The sentence says what the value must be, so its name alone is enough to know it by.
    places = move.places or move.namesakes
    if not places:
        return missing
    if len(places) > 1:
        detail = f"{missing.detail}; it may be {listing(list(places))}"
        return missing._replace(detail=detail, facts={"candidates": list(places)})
    detail = f"{target} moved to {places[0]}"
    return missing._replace(reason=Reason.MOVED, detail=detail, facts={"movedTo": places[0]})


def _pin_at_base(context: Context, citation: Citation, target: Target) -> Pin:
    """A rule stores no pin, so the search for its ref starts from the commit of its record.

    Where that lacks the symbol, a fingerprint that is like no other leaves the name to go by.
    """
    repo, base = context.snapshot.repo, citation.source_record.base
    with contextlib.suppress(Unavailable):
        then = CommitSnapshot(repo, base) if repo.objects.has(base) else None
        if then and then.locate(target.path) == ("file", target.path):
            file = context.reader.file(then, target.path)
            for seen in filter(None, map(file.symbol, file.resolve(target.name)[:1])):
                return Pin(target.path, seen.name, file.oid, seen.fingerprint)
    return Pin(refs.clean(target.path), target.name, fingerprint="unknown")
