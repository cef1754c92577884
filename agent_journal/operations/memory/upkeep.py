"""`sync`, `stats` and `curate`: the state of the local memory. None of them adds strength."""

from __future__ import annotations

from collections import Counter
from datetime import date
from typing import TYPE_CHECKING

from agent_journal.model import times, vitality
from agent_journal.services.describing import summary
from agent_journal.services.session import Session
from agent_journal.store import tombstones, usage_queries
from agent_journal.store.search_index import SearchIndex

if TYPE_CHECKING:
    from agent_journal import results


def sync(session: Session) -> results.SyncResult:
    view = session.current_journal
    SearchIndex(view.store, session.cache, session.progress).close()
    usage_queries.audit(session.usage, "sync", session.now)
    entries, citations = (_counts(session.synced, what) for what in ("entries", "citations"))
    return {
        **_counts(session.synced, "entries", "citations"),
        "entries": entries,
        "citations": citations,
        **session.problems(view),
    }


def _counts(synced: tombstones.Counts, *things: str) -> results.SyncCounts:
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
    logged = usage_queries.uses(session.usage)
    return {
        "entries": len(entries),
        "live": len(live),
        "superseded": states["superseded"],
        "invalidated": states["invalidated"],
        "archived": states["archived"],
        "tombstoned": len(view.narrow(tombstones.tombstones(session.usage, session.worktree_name))),
        "kinds": dict(sorted(Counter(entry.kind for entry in entries).items())),
        "citations": sum(len(view.lifecycle.citations(entry)) for entry in entries),
        "observations": families["observation"],
        "acts": families["act"],
        "voids": families["void"],
        "workspaces": sorted({record.workspace for record in view.records()}),
        "vitality": session.strengths(now).census(live),
        "uses": sum(len(u) for key, u in logged.items() if view.workspace in (None, key[0])),
        "audit": usage_queries.audits(session.usage),
        **session.problems(view),
    }


def curate(session: Session) -> results.CurateResult:
    view, now = session.current_journal, session.now
    kept, pruned = usage_queries.decay_links(session.usage, view.workspace, now)
    strengths = session.strengths(now)
    newest_first = view.live(view.entries())[::-1]
    top = sorted(newest_first, key=strengths.of, reverse=True)[: vitality.CURATED]
    usage_queries.refresh(session.usage, [entry.key for entry in top], now)
    usage_queries.audit(session.usage, "curate", now)
    return {
        "links": {"kept": kept, "pruned": pruned},
        "refreshed": [summary(entry) for entry in top],
        **session.problems(view),
    }
