"""From what breaks a rule to the verdict on it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from agent_journal.checks.rules import known
from agent_journal.checks.rules.file_rules import Outcome
from agent_journal.git.snapshot import Snapshot
from agent_journal.model.findings import Location, Reason, Verdict
from agent_journal.model.records import Violation
from agent_journal.model.rules.forms import FileRule
from agent_journal.model.wording import count, listing

if TYPE_CHECKING:
    from agent_journal import results

MAX_PLACES = 20


def of_outcome(
    rule: FileRule, outcome: Outcome, accepted: Sequence[Violation], snapshot: Snapshot
) -> Verdict:
    new = known.unknown(outcome.violations, accepted, snapshot)
    facts: results.Facts = {"examined": outcome.examined}
    if excused := len(outcome.violations) - len(new):
        facts["known"] = excused
    if outcome.empty_globs:
        empty = [Violation("", f"{glob} matches no file") for glob in outcome.empty_globs]
        detail = f"{listing(outcome.empty_globs)} matches no file, so the rule checks nothing there"
        verdict = Verdict(Reason.EMPTY_SCOPE, detail, facts=facts, violations=(*empty, *new))
        return with_places(verdict, new) if any(each.path for each in new) else verdict
    if new:
        return violated(new, facts)
    if outcome.doubts:
        path, why = next(iter(outcome.doubts.items()))
        others = len(outcome.doubts) - 1
        more = f", nor could {count(others, 'other file')}" if others else ""
        detail = f"no violation was found, but {path} could not be judged ({why}){more}"
        return Verdict(Reason.UNJUDGED, detail, Location(path), facts)
    if excused:
        return Verdict(Reason.KNOWN_VIOLATIONS, known_detail(excused), facts=facts)
    if rule.subject == "path":
        return Verdict(Reason.HOLDS, "holds", facts=facts)
    if not outcome.examined:
        kinds = {"import": "source file", "text": "text file", "match": "text file"}
        detail = f"there is no {kinds.get(rule.subject, 'manifest')} in its scope"
        return Verdict(Reason.NOTHING_EXAMINED, detail, facts=facts)
    return Verdict(Reason.HOLDS, f"holds; {count(outcome.examined, 'file')} examined", facts=facts)


def known_detail(number: int) -> str:
    return f"holds but for {count(number, 'accepted violation')}"


def violated(violations: Sequence[Violation], facts: results.Facts) -> Verdict:
    if violations[0].path:
        detail = f"broken in {count(len(violations), 'place')}"
    else:
        detail = listing([each.text for each in violations])
    verdict = Verdict(Reason.VIOLATED, detail, facts=facts, violations=tuple(violations))
    return with_places(verdict, violations)


def with_places(verdict: Verdict, violations: Sequence[Violation]) -> Verdict:
    shown = [known.masked(each) for each in violations[:MAX_PLACES] if each.path]
    facts = verdict.facts.copy()
    facts.setdefault("count", len(violations))
    facts["places"] = [{"path": each.path, "line": each.line, "text": each.text} for each in shown]
    location = Location(shown[0].path, shown[0].line) if shown else None
    return verdict._replace(facts=facts, location=location)


def newly_broken(before: Verdict, after: Verdict, snapshot: Snapshot) -> Verdict | None:
    """`after` with only the places that `before` lacks; None if there are none."""
    new = known.unknown(after.violations, before.violations, snapshot)
    if not new:
        return None
    if not any(each.path for each in new) or len(after.violations) == 1:
        return after
    verdict = with_places(after, new)
    verdict.facts["new"] = len(new)
    return verdict._replace(detail=f"{after.detail}, {len(new):,} of them new")
