"""`show`: every entry, or one record in full."""

from __future__ import annotations

from agent_journal.model.records import Json
from agent_journal.operations.describing import describe, with_findings
from agent_journal.operations.session import Session
from agent_journal.operations.strength import Strengths
from agent_journal.store import memory


def show(session: Session, record_id: str | None, track: bool = True) -> Json:
    view = session.checkout
    if record_id is None:
        return session.report(view, {"entries": [describe(view.life, e) for e in view.entries()]})
    record = view.record(record_id)
    shown = describe(view.life, record)
    if record.family == "entry":
        from agent_journal.checks.run import check_entries

        shown = with_findings(shown, check_entries(session.at_head(), [record]))
        shown |= Strengths(session, session.now).describe(record)
        linked = memory.related(session.usage, record.key, session.now)
        others = [view.life.get(record.workspace, other) for other in linked]
        shown["related"] = [other.id for other in others if other][:5]
        if track:
            memory.add_uses(session.usage, [record.key], "show", session.now)
    return session.report(view, {"entries": [shown]})
