"""`sync`, `stats` and `curate`: the state of the local memory. None of them adds strength."""

from __future__ import annotations

from collections import Counter

from agent_journal.model import times, vitality
from agent_journal.model.records import Json
from agent_journal.services.describing import brief
from agent_journal.services.session import Session
from agent_journal.services.strength import Strengths
from agent_journal.store import tombstones, usage_queries
from agent_journal.store.search_index import SearchIndex


def sync(session: Session) -> Json:
    view = session.current_journal
    SearchIndex(view.store, session.cache, session.progress).close()
    usage_queries.audit(session.usage, "sync", session.now)
    parts = {
        what: {event: session.synced[event, what] for event in tombstones.EVENTS}
        for what in ("entries", "citations")
    }
    totals = {event: sum(part[event] for part in parts.values()) for event in tombstones.EVENTS}
    return session.report(view, totals | parts)


def stats(session: Session, as_of: str | None) -> Json:
    view, now = session.current_journal, times.moment(as_of, session.now)
    entries = view.entries()
    live = view.live(entries)
    families = Counter(record.family for record in view.records())
    states = Counter(view.lifecycle.state(entry) for entry in entries)
    logged = usage_queries.uses(session.usage)
    result = {
        "entries": len(entries),
        "live": len(live),
        **{state: states[state] for state in ("superseded", "invalidated", "archived")},
        "tombstoned": len(view.narrow(tombstones.tombstones(session.usage, session.worktree_name))),
        "kinds": dict(sorted(Counter(entry.kind for entry in entries).items())),
        "citations": sum(len(view.lifecycle.citations(entry)) for entry in entries),
        "observations": families["observation"],
        "acts": families["act"],
        "voids": families["void"],
        "workspaces": sorted({record.workspace for record in view.records()}),
        "vitality": Strengths(session, now).census(live),
        "uses": sum(len(u) for key, u in logged.items() if view.workspace in (None, key[0])),
        "audit": usage_queries.audits(session.usage),
    }
    return session.report(view, result)


def curate(session: Session) -> Json:
    view, now = session.current_journal, session.now
    kept, pruned = usage_queries.decay_links(session.usage, view.workspace, now)
    strengths = Strengths(session, now)
    newest_first = view.live(view.entries())[::-1]
    top = sorted(newest_first, key=strengths.of, reverse=True)[: vitality.CURATED]
    usage_queries.refresh(session.usage, [entry.key for entry in top], now)
    usage_queries.audit(session.usage, "curate", now)
    result = {"links": {"kept": kept, "pruned": pruned}, "refreshed": [brief(e) for e in top]}
    return session.report(view, result)
