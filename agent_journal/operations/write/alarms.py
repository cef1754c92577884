"""For `reaffirm --interactive`: each alarm in the working files, and the ways to settle it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from agent_journal.checks import profiles
from agent_journal.checks.context import Context
from agent_journal.model.findings import DRIFTED, FAILING, Finding, Reason
from agent_journal.model.records import Record
from agent_journal.operations.write.repinning import Request, destination
from agent_journal.services import symbol_diff
from agent_journal.services.session import Session

if TYPE_CHECKING:
    from agent_journal import results


class Alarm(NamedTuple):
    finding: Finding
    shown: results.WorsenedFinding
    stands: Request | None  # what "it still stands" comes to; None if that cannot settle it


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
        Alarm(f, {**f.to_json(), "was": None, "diff": _diff(context, f)}, _stands(f))
        for f in troubled.values()
    ]


def _diff(context: Context, finding: Finding) -> str | None:
    old = symbol_diff.pinned(context.reader, finding.citation)
    return symbol_diff.between(old, symbol_diff.as_found(context.reader, context.snapshot, finding))


def _stands(finding: Finding) -> Request | None:
    verdict = finding.verdict
    if destination(finding):
        return Request(follow=True)
    if verdict.reason is Reason.VIOLATED:
        return Request(accept=True)
    if verdict.reason is Reason.CHANGED or verdict.facts.get("current"):
        return Request(ref=finding.citation.ref)
    return None
