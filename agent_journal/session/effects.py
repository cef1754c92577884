"""What a change did to one citation. `diff` and the hooks ask here, so that they agree.

Throughout, `context` and `after` are of the change's end, and `start` and `before` of its start.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import Literal, NamedTuple

from agent_journal.citations import covered
from agent_journal.citations.context import Context
from agent_journal.citations.covered import CitedCode
from agent_journal.code import fingerprint
from agent_journal.git.snapshot import Snapshot
from agent_journal.model.findings import (
    DRIFTED,
    FAILING,
    NOT_CHECKABLE,
    PASSING,
    TROUBLED,
    Finding,
    FindingKey,
)
from agent_journal.model.records import Citation, Record
from agent_journal.session.verdicts import CITATION_TYPES, check_entries, dependencies, is_edited

Kind = Literal["broken", "touched", "unchecked", "repaired"]

_ANNOTATIONS = ("annotations",)


class Effect(NamedTuple):
    kind: Kind
    finding: Finding  # of a rule that failed before, with only the new places


def worse_than_in_all(
    context: Context, parents: Iterable[Context], findings: list[Finding]
) -> list[Effect]:
    """The findings that are worse than in every parent, and worth interrupting someone for."""
    news = [Effect("broken", finding) for finding in findings]
    for parent in parents:
        earlier = _findings_in(parent, {finding.key for _, finding in news})
        remaining = []
        for kind, finding in news:
            before = earlier.get(finding.key)
            effect = of_change(context, parent.snapshot, before, finding)
            if effect and _is_worth_interrupting(context, parent.snapshot, before, effect):
                # What had drifted on one side of a merge is only touched, whatever the others had.
                remaining.append(effect._replace(kind=kind) if kind == "touched" else effect)
        news = remaining
        if not news:
            break  # before the next parent's journal is opened
    return news


def _findings_in(context: Context, keys: set[FindingKey]) -> dict[FindingKey, Finding]:
    def wanted(entry: Record, citation: Citation) -> bool:
        return FindingKey(entry.key, *citation.key) in keys

    entries = context.lifecycle.entries_of(context.store.with_ids(key.entry[1] for key in keys))
    return {finding.key: finding for finding in check_entries(context, entries, wanted)}


def of_change(
    context: Context, start: Snapshot, before: Finding | None, after: Finding
) -> Effect | None:
    """None if the change left the citation as good, or as bad, as it was."""
    was, status = before.verdict.status if before else None, after.verdict.status
    if status == PASSING:
        return Effect("repaired", after) if was in TROUBLED else None
    if status == NOT_CHECKABLE:
        return Effect("unchecked", after) if was in (PASSING, *TROUBLED) else None
    if status not in TROUBLED:
        return None
    if before is None or _severity(after) > _severity(before):
        return Effect("broken", _with_edit(context, start, before, after))
    if new := in_new_places(context, before, after):
        return Effect("broken", new)
    if status == DRIFTED and _changes_made(context, start, before, after):
        return Effect("touched", _with_edit(context, start, before, after))
    return None


def _with_edit(
    context: Context, start: Snapshot, before: Finding | None, after: Finding
) -> Finding:
    """The summary is of this change's own edit, whatever happened since the pin."""
    if not is_edited(after):
        return after
    from agent_journal.session.symbol_diff import summarised

    return summarised(context, after, versions(context, start, before, after)[0])


def in_new_places(context: Context, before: Finding, after: Finding) -> Finding | None:
    """`after` with only what `before` lacks, where both fail and a failure has places."""
    if not before.verdict.status == after.verdict.status == FAILING:
        return None
    new = CITATION_TYPES[after.citation.type].newly_broken(context, before.verdict, after.verdict)
    return after._replace(verdict=new) if new else None


def _is_worth_interrupting(
    context: Context, start: Snapshot, before: Finding | None, effect: Effect
) -> bool:
    """A change of annotations alone is shown to a reviewer, and not on every commit."""
    kind, finding = effect
    if kind in ("repaired", "unchecked"):
        return kind == "unchecked"
    if _in_annotations_alone(finding):
        return False
    return kind == "broken" or _changes_made(context, start, before, finding) != _ANNOTATIONS


def versions(
    context: Context, start: Snapshot, before: Finding | None, after: Finding
) -> tuple[CitedCode | None, CitedCode | None]:
    """The cited code on both sides of the change."""
    citation, reader = after.citation, context.reader
    if citation.is_rule or not dependencies(citation).paths:
        return None, None
    # An entry that is new here was pinned somewhere along the branch.
    then = None if before else covered.pinned(reader, citation)
    then = then or covered.cited_in(reader, start, before.citation if before else citation)
    return then, covered.as_found(reader, context.snapshot, after)


def _changes_made(
    context: Context, start: Snapshot, before: Finding | None, after: Finding
) -> tuple[str, ...]:
    """The kinds of change that this change itself made to the cited code."""
    then, now = versions(context, start, before, after)
    if then and now:
        return fingerprint.changes(then.symbol.fingerprint, now.symbol.fingerprint) or ()
    return () if then is now else ("body",)


def _severity(finding: Finding) -> int:
    """Drift in annotations counts for less, so that it hides no real change that follows it."""
    if finding.verdict.status == DRIFTED:
        return 1 if _in_annotations_alone(finding) else 2
    return 3 if finding.verdict.status == FAILING else 0


def _in_annotations_alone(finding: Finding) -> bool:
    verdict = finding.verdict
    return verdict.status == DRIFTED and verdict.facts.get("changes") == [*_ANNOTATIONS]
