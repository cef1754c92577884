"""`show`: every entry, or one record in full."""

from __future__ import annotations

from agent_journal.model.records import Json
from agent_journal.services.describing import describe, with_findings
from agent_journal.services.session import Session
from agent_journal.services.strength import Strengths
from agent_journal.store import usage_queries


def show(session: Session, record_id: str | None, track: bool = True) -> Json:
    view = session.current_journal
    if record_id is None:
        return session.report(
            view, {"entries": [describe(view.lifecycle, e) for e in view.entries()]}
        )
    record = view.record(record_id)
    shown = describe(view.lifecycle, record)
    if record.family == "entry":
        from agent_journal.checks.run import check_entries

        shown = with_findings(shown, check_entries(session.at_head(), [record]))
        shown |= Strengths(session, session.now).describe(record)
        linked = usage_queries.related(session.usage, record.key, session.now)
        others = [view.lifecycle.get(record.workspace, other) for other in linked]
        shown["related"] = [other.id for other in others if other][:5]
        if track:
            usage_queries.add_uses(session.usage, [record.key], "show", session.now)
    return session.report(view, {"entries": [shown]})
