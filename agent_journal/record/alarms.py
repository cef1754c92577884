"""`reaffirm --interactive`: each alarm in the working files, and the ways to settle it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from agent_journal.citations import profiles
from agent_journal.citations.context import Context
from agent_journal.model.findings import DRIFTED, FAILING, Finding, Reason
from agent_journal.model.records import Record
from agent_journal.record.repinning import RepinRequest, destination
from agent_journal.session import Session, symbol_diff
from agent_journal.session.summaries import as_pinned

if TYPE_CHECKING:
    from agent_journal import results


class Alarm(NamedTuple):
    finding: Finding
    shown: results.WorsenedFinding
    stands: RepinRequest | None  # what "it still stands" comes to; None if that cannot settle it


def alarmed_entries(session: Session, entry_ids: Sequence[str]) -> list[tuple[Record, int]]:
    """Those with alarms, and how many each has; the failing come first. No ids mean all."""
    view = session.current_journal
    entries = list({e.path: e for e in map(view.entry, entry_ids)}.values()) or view.entries()
    findings = session.checker.check(view, session.worktree, profiles.STATUS, entries)
    found: dict[str, list[Record]] = {}
    for status in (FAILING, DRIFTED):
        for entry in (f.entry for f in findings if f.verdict.status == status):
            found.setdefault(entry.path, []).append(entry)
    return [(each[0], len(each)) for each in found.values()]


def alarms_of(context: Context, findings: list[Finding]) -> list[Alarm]:
    troubled = {finding.key: finding for finding in findings if finding.verdict.troubled}
    return [
        Alarm(
            f,
            {**f.to_json(), "was": None, "diff": _diff(context, f), "calls": []},
            _request_if_it_stands(f),
        )
        for f in troubled.values()
    ]


def _diff(context: Context, finding: Finding) -> str | None:
    old = as_pinned(context, finding)
    return symbol_diff.between(old, symbol_diff.as_found(context.reader, context.snapshot, finding))


def _request_if_it_stands(finding: Finding) -> RepinRequest | None:
    verdict = finding.verdict
    if destination(finding):
        return RepinRequest(follow=True)
    if verdict.reason is Reason.VIOLATED:
        return RepinRequest(accept=True)
    if verdict.reason is Reason.CHANGED or verdict.facts.get("current"):
        return RepinRequest(ref=finding.citation.ref)
    return None
