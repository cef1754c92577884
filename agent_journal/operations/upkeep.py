"""`sync`, `stats` and `curate`: the state of the local memory. None of them adds strength."""

from __future__ import annotations

from collections import Counter

from agent_journal.model import times, vitality
from agent_journal.model.records import Json
from agent_journal.operations.describing import brief
from agent_journal.operations.session import Session
from agent_journal.operations.strength import Strengths
from agent_journal.store import memory, roster
from agent_journal.store.search_index import SearchIndex


def sync(session: Session) -> Json:
    view = session.checkout
    SearchIndex(view.ledger, session.cache, session.progress).close()
    memory.audit(session.usage, "sync", session.now)
    parts = {
        what: {event: session.synced[event, what] for event in roster.EVENTS}
        for what in ("entries", "citations")
    }
    totals = {event: sum(part[event] for part in parts.values()) for event in roster.EVENTS}
    return session.report(view, totals | parts)


def stats(session: Session, as_of: str | None) -> Json:
    view, now = session.checkout, times.moment(as_of, session.now)
    entries = view.entries()
    live = view.live(entries)
    families = Counter(record.family for record in view.records())
    states = Counter(view.life.state(entry) for entry in entries)
    logged = memory.uses(session.usage)
    result = {
        "entries": len(entries),
        "live": len(live),
        **{state: states[state] for state in ("superseded", "invalidated", "archived")},
        "tombstoned": len(view.narrow(roster.tombstones(session.usage, session.worktree_name))),
        "kinds": dict(sorted(Counter(entry.kind for entry in entries).items())),
        "citations": sum(len(view.life.citations(entry)) for entry in entries),
        "observations": families["observation"],
        "acts": families["act"],
        "voids": families["void"],
        "workspaces": sorted({record.workspace for record in view.records()}),
        "vitality": Strengths(session, now).census(live),
        "uses": sum(len(u) for key, u in logged.items() if view.workspace in (None, key[0])),
        "audit": memory.audits(session.usage),
    }
    return session.report(view, result)


def curate(session: Session) -> Json:
    view, now = session.checkout, session.now
    kept, pruned = memory.decay_links(session.usage, view.workspace, now)
    strengths = Strengths(session, now)
    newest_first = view.live(view.entries())[::-1]
    top = sorted(newest_first, key=strengths.of, reverse=True)[: vitality.CURATED]
    memory.refresh(session.usage, [entry.key for entry in top], now)
    memory.audit(session.usage, "curate", now)
    result = {"links": {"kept": kept, "pruned": pruned}, "refreshed": [brief(e) for e in top]}
    return session.report(view, result)
