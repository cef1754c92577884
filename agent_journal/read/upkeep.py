"""The upkeep of the journal: `sync`, `stats`, `curate`, `review`, `coverage` and `validate`."""

from __future__ import annotations

from collections import Counter
from datetime import date
from typing import TYPE_CHECKING, TypeVar

from agent_journal.citations import profiles
from agent_journal.model import times
from agent_journal.model.errors import Problem, UsageError
from agent_journal.model.findings import FAILING, PASSING, Finding, Reason, by_entry
from agent_journal.model.records import Record
from agent_journal.model.times import DAY
from agent_journal.model.wording import count, listing, with_progress
from agent_journal.session import Session
from agent_journal.session.view import View, describe_briefly, rivalries
from agent_journal.store import usage
from agent_journal.store.usage import Strengths, UsageLog

if TYPE_CHECKING:
    from agent_journal import results

REASONS = ("citations-gone", "expired", "idle")  # in the order of proposals


def sync(session: Session) -> results.SyncResult:
    from agent_journal.search.index import SearchIndex

    view = session.current_journal
    SearchIndex(view.store, session.cache, session.progress).close()
    usage.audit(session.usage, "sync", session.now)
    entries, citations = (_counts(session.synced, what) for what in ("entries", "citations"))
    return {
        **_counts(session.synced, "entries", "citations"),
        "entries": entries,
        "citations": citations,
        **session.problems(view),
    }


def _counts(synced: usage.SyncCounts, *things: str) -> results.SyncCounts:
    def total(event: str) -> int:
        return sum(synced[event, what] for what in things)

    return {
        "added": total("added"),
        "tombstoned": total("tombstoned"),
        "recovered": total("recovered"),
    }


def stats(session: Session, as_of: str | date | None) -> results.StatsResult:
    view, now = session.current_journal, times.moment(as_of, session.now)
    entries = view.entries()
    live = view.live(entries)
    families = Counter(record.family for record in view.records())
    states = Counter(view.lifecycle.state(entry) for entry in entries)
    logged = usage.logged_uses(session.usage)
    return {
        "entries": len(entries),
        "live": len(live),
        "superseded": states["superseded"],
        "invalidated": states["invalidated"],
        "archived": states["archived"],
        "tombstoned": len(session.tombstoned_entries()),
        "kinds": dict(sorted(Counter(entry.kind for entry in entries).items())),
        "citations": sum(len(view.lifecycle.citations(entry)) for entry in entries),
        "observations": families["observation"],
        "acts": families["act"],
        "voids": families["void"],
        "workspaces": sorted({record.workspace for record in view.records()}),
        "vitality": session.strengths(now).count_by_band(live),
        "uses": sum(len(u) for key, u in logged.items() if view.workspace in (None, key[0])),
        "audit": usage.audits(session.usage),
        **session.problems(view),
    }


def curate(session: Session) -> results.CurateResult:
    view, now = session.current_journal, session.now
    kept, pruned = usage.decay_links(session.usage, view.workspace, now)
    strengths = session.strengths(now)
    newest_first = view.live(view.entries())[::-1]
    top = sorted(newest_first, key=strengths.of, reverse=True)[: usage.CURATED]
    usage.refresh(session.usage, [entry.key for entry in top], now)
    usage.audit(session.usage, "curate", now)
    return {
        "links": {"kept": kept, "pruned": pruned},
        "refreshed": [describe_briefly(entry) for entry in top],
        **session.problems(view),
    }


def review(
    session: Session,
    idle_days: int | None,
    as_of: str | date | None,
    checked: list[Finding] | None = None,
) -> results.ReviewResult:
    """`checked` are the findings at HEAD, if the caller has them already."""
    if idle_days is not None and idle_days < 0:
        raise UsageError("the idle days cannot be negative")
    view, now = session.current_journal, times.moment(as_of, session.now)
    idleness = _Idleness(view, session.usage, session.strengths(now), now, idle_days)
    entries = [entry for entry in view.live(view.entries()) if not _is_kept(view, entry, now)]
    if checked is None:
        checked = session.check_at_head(profiles.REPORT, entries, lambda _, c: c.role == "decisive")
    findings = by_entry(finding for finding in checked if finding.citation.role == "decisive")
    proposals: list[results.Proposal] = []
    for entry in entries:
        details = (
            _citations_gone(findings.get(entry.path, [])),
            _expired(entry, now),
            idleness.of(entry),
        )
        reasons = {code: detail for code, detail in zip(REASONS, details, strict=True) if detail}
        if reasons:
            proposals.append(
                {**describe_briefly(entry), "reasons": [*reasons], "details": [*reasons.values()]}
            )
    return {
        "proposals": sorted(proposals, key=lambda proposal: REASONS.index(proposal["reasons"][0])),
        "idleDays": idleness.days,
        "coveredDays": int(max(now - idleness.started, 0) / DAY),
        **session.problems(view),
    }


def _is_kept(view: View, entry: Record, now: float) -> bool:
    return any(
        not act.time or now < times.seconds(act.time) + view.store.settings.keep_days * DAY
        for act in view.lifecycle.acts(entry, "keep")
    )


def _citations_gone(findings: list[Finding]) -> str | None:
    """Code that moved is not gone: its entry wants `reaffirm --follow`."""
    checked = [f for f in findings if f.verdict.troubled or f.verdict.status == PASSING]
    gone = [f for f in checked if f.verdict.status == FAILING and f.verdict.reason != Reason.MOVED]
    if gone and len(gone) == len(checked):
        return f"all that decided it is gone: {listing([f.citation.ref for f in gone])}"
    return None


def _expired(entry: Record, now: float) -> str | None:
    return f"it expired on {entry.data['expiry']}" if entry.expired(now) else None


class _Idleness:
    def __init__(
        self, view: View, log: UsageLog, strengths: Strengths, now: float, days: int | None
    ) -> None:
        self._view = view
        self._now = now
        self._strengths = strengths
        self._arrivals = usage.first_seen(log)
        self.days = self._view.store.settings.idle_days if days is None else days
        self.started = usage.started(log)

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


# `coverage` and `validate`: what the journal lacks, and what is wrong with its files.

T = TypeVar("T")


def coverage(session: Session, check: bool = False) -> results.CoverageResult:
    view = session.current_journal
    found = gaps(view)
    if check and found["entries"]:
        # As in `decay`, this includes an entry that rests on an invalidated one.
        findings = session.check_at_head(profiles.STATUS, view.entries())
        stale = {f.entry.path: f.entry for f in findings if f.verdict.troubled}
        found["stale"] = [describe_briefly(entry) for entry in stale.values()]
    return {**found, **session.problems(view)}


def gaps(view: View) -> results.Coverage:
    entries = view.entries()
    live = view.live(entries)
    sources = {entry.path: {c.type for c in view.lifecycle.standing(entry)} for entry in live}

    def assessed(found: list[T]) -> list[T] | None:
        return found if entries else None

    return {
        "entries": len(entries),
        "live": len(live),
        "uncited": assessed([describe_briefly(e) for e in live if not sources[e.path]]),
        "presenceOnly": assessed([describe_briefly(e) for e in live if _is_presence_only(view, e)]),
        "modelKnowledgeOnly": assessed(
            [
                describe_briefly(entry)
                for entry in live
                if {c.type for c in view.lifecycle.standing(entry) if c.role} == {"model_knowledge"}
            ]
        ),
        "rivalSuccessors": assessed([each for each in rivalries(view) if each["successors"]]),
        "voids": [describe_briefly(record) for record in view.records() if record.family == "void"],
        "stale": None,
    }


def _is_presence_only(view: View, entry: Record) -> bool:
    """Whether it cites something in the repository, and no change short of deletion would show."""
    from agent_journal.session.verdicts import dependencies

    citations = view.lifecycle.standing(entry)
    if any(citation.notices_edits for citation in citations):
        return False
    return any(dependencies(citation).paths for citation in citations)


def validate(session: Session) -> results.ValidateResult:
    from agent_journal.session.writer import secrets_in

    view = session.current_journal
    files = view.store.files.records
    secrets: list[Problem] = []
    for path in with_progress(files, "looking for secrets", session.progress):
        secrets += secrets_in(view.store, path)
    session.look_for_stray_journals()
    _warn_of_rule_typos(session)
    damage = view.within(sorted(view.damage + secrets))
    return {
        "valid": not damage,
        "files": len(view.within([Problem(path, 1, "") for path in files])),
        "damage": [problem.to_json() for problem in damage],
        "warnings": session.warnings(map(str, view.within(view.store.warnings))),
    }


def _warn_of_rule_typos(session: Session) -> None:
    from agent_journal.rules.citations import slips

    view = session.current_journal
    context = session.checker.context(view, session.current_tree, profiles.STATUS)
    for entry in (each for each in view.entries() if not view.lifecycle.retired(each)):
        rules = (each.ref for each in view.lifecycle.standing(entry) if each.is_rule)
        for slip in (slip for rule in rules for slip in slips(context, rule)):
            session.warn(f"{entry.id}: {slip}")
