"""`value` and `version` rules."""

from __future__ import annotations

import contextlib
import operator
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

from agent_journal import code
from agent_journal.citations import targets
from agent_journal.citations.context import Context
from agent_journal.citations.parsed_files import ParsedFile
from agent_journal.code.values import Value
from agent_journal.git.objects import Unavailable
from agent_journal.git.snapshot import CommitSnapshot
from agent_journal.model import refs
from agent_journal.model.findings import Location, Reason, Verdict
from agent_journal.model.records import Citation, Pin, Violation
from agent_journal.model.refs import Target
from agent_journal.model.sentences import Comparison, Written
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


class _Found(NamedTuple):
    written: Written
    file: ParsedFile
    value: Value

    def __str__(self) -> str:
        return f"{self.value.name} is {clip(self.written.text, 80)}"


def check(context: Context, citation: Citation, rule: Comparison) -> Verdict:
    """Raises Unavailable."""
    found = []
    for ref in rule.refs:
        side = _read(context, citation, ref)
        if isinstance(side, Verdict):
            return side
        found.append(side)
    ours = found[0]
    other = rule.other if isinstance(rule.other, Written) else found[1].written
    compare = _versions if rule.subject == "version" else _values
    holds = compare(ours.written, rule.operator, other)
    location = Location(ours.file.path, ours.value.line, ours.value.name)
    state = Violation(ours.file.path, " and ".join(map(str, found)), ours.file.oid, location.line)
    detail = violations.masked(state).text
    facts: results.Facts = {"examined": len({side.file.path for side in found})}
    if holds is None:
        what = "versions" if rule.subject == "version" else "numbers"
        return Verdict(Reason.NOT_A_VALUE, f"{detail}: only {what} compare so", location)
    if holds:
        return Verdict(Reason.HOLDS, f"holds: {detail}", location, facts)
    if not violations.unknown([state], citation.accepted, context.snapshot):
        facts["known"] = 1
        return Verdict(Reason.KNOWN_VIOLATIONS, f"{detail}, which was accepted", location, facts)
    return violations.violated([state], facts)._replace(detail=detail, location=location)


def _values(ours: Written, sign: str, other: Written) -> bool | None:
    one, another = _number(ours), _number(other)
    if sign not in ("==", "!="):
        return None if one is None or another is None else _OPERATORS[sign](one, another)
    if isinstance(ours.value, str) or isinstance(other.value, str):
        # Config files quote numbers and flags at will.
        equal = _spelling(ours) == _spelling(other)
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


def _versions(ours: Written, sign: str, other: Written) -> bool | None:
    from agent_journal.model.versions import lowest

    one, another = lowest(_spelling(ours)), lowest(_spelling(other))
    return None if one is None or another is None else _OPERATORS[sign](one, another)


def _read(context: Context, citation: Citation, ref: str) -> _Found | Verdict:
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
    value, name = _value_in(file, target.name, context.reader.cache), target.name
    if value.outcome == "found":
        return _Found(Written(value.value, value.text), file, value)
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


def _value_in(file: ParsedFile, name: str, cache: Cache) -> Value:
    from agent_journal.code import values

    key = f"value:{code.stamp(file.path)}:{file.oid}:{(file.path, name)!a}"
    if cached := cache.get(key):
        return Value(*cached)
    cache.put(key, value := values.read(file.path, file.content(), name))
    return value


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
