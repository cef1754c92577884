"""`review`: entries that a person might archive, and why. It changes nothing."""

from __future__ import annotations

from agent_journal.checks.run import check_entries
from agent_journal.model import times
from agent_journal.model.errors import UsageError
from agent_journal.model.findings import FAILING, PASSING, Finding, Reason
from agent_journal.model.records import Json, Record
from agent_journal.model.times import DAY
from agent_journal.model.wording import count, listing
from agent_journal.services.describing import brief, by_entry
from agent_journal.services.session import Session
from agent_journal.services.strength import Strengths
from agent_journal.store import tombstones, usage_queries

REASONS = ("citations-gone", "expired", "idle")  # in the order of proposals


def review(session: Session, idle_days: int | None, as_of: str | None) -> Json:
    if idle_days is not None and idle_days < 0:
        raise UsageError("the idle days cannot be negative")
    view, now = session.current_journal, times.moment(as_of, session.now)
    idleness = _Idleness(session, now, idle_days)
    entries = [entry for entry in view.live(view.entries()) if not _is_kept(session, entry, now)]
    decisive = check_entries(session.at_head(), entries, lambda _, c: c.role == "decisive")
    findings = by_entry(decisive)
    proposals = []
    for entry in entries:
        told = (_gone(findings.get(entry.path, [])), _expired(entry, now), idleness.of(entry))
        reasons = {code: detail for code, detail in zip(REASONS, told, strict=True) if detail}
        if reasons:
            proposals.append(brief(entry) | {"reasons": [*reasons], "details": [*reasons.values()]})
    result = {
        "proposals": sorted(proposals, key=lambda proposal: REASONS.index(proposal["reasons"][0])),
        "idleDays": idleness.days,
        "coveredDays": int(max(now - idleness.started, 0) / DAY),
    }
    return session.report(view, result)


def _is_kept(session: Session, entry: Record, now: float) -> bool:
    view = session.current_journal
    return any(
        not act.time or now < times.seconds(act.time) + view.store.settings.keep_days * DAY
        for act in view.lifecycle.acts(entry, "keep")
    )


def _gone(findings: list[Finding]) -> str | None:
    """Code that moved is not gone: its entry wants `reaffirm --follow`."""
    checked = [f for f in findings if f.verdict.troubled or f.verdict.status == PASSING]
    gone = [f for f in checked if f.verdict.status == FAILING and f.verdict.reason != Reason.MOVED]
    if gone and len(gone) == len(checked):
        return f"all that decided it is gone: {listing([f.citation.ref for f in gone])}"
    return None


def _expired(entry: Record, now: float) -> str | None:
    return f"it expired on {entry.data['expiry']}" if entry.expired(now) else None


class _Idleness:
    def __init__(self, session: Session, now: float, days: int | None) -> None:
        self._view = session.current_journal
        self._now = now
        self._strengths = Strengths(session, now)
        self._arrivals = tombstones.first_seen(session.usage)
        self.days = self._view.store.settings.idle_days if days is None else days
        self.started = usage_queries.started(session.usage)

    def of(self, entry: Record) -> str | None:
        view, lifecycle = self._view, self._view.lifecycle
        if entry.kind == "constraint" or entry.tier == "permanent":
            return None
        if lifecycle.acts(entry, "confirmation") or view.live(lifecycle.dependents(entry)):
            return None
        uses = self._strengths.uses(entry.workspace, entry.id)
        written = [record.time for record in (entry, *lifecycle.acts(entry, "restoration"))]
        since = max(
            self.started,
            self._arrivals.get(entry.key, 0.0),
            *(use.time for use in uses),
            *(times.seconds(time) for time in written if time),
        )
        idle = int(max(self._now - since, 0) / DAY)
        if idle < self.days or len(uses) > view.store.settings.max_uses:
            return None
        return f"unused for {count(idle, 'day')}, with {count(len(uses), 'use')} in all"
