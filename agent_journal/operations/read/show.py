"""`show`: every entry, or one record in full."""

from __future__ import annotations

from typing import TYPE_CHECKING, cast

from agent_journal.checks import profiles
from agent_journal.model import vitality
from agent_journal.model.records import Record
from agent_journal.services.describing import describe_checked, describe_record
from agent_journal.services.session import Session
from agent_journal.store import usage_queries

if TYPE_CHECKING:
    from agent_journal import results

_MAX_RELATED = 5


def show(session: Session, record_id: str | None, track: bool = True) -> results.ShowResult:
    view = session.current_journal
    records = view.entries() if record_id is None else [view.record(record_id)]
    shown: list[results.ShownRecord]
    if record_id is not None and records[0].family == "entry":
        shown = [_in_full(session, records[0])]
        if track:
            usage_queries.add_uses(session.usage, [records[0].key], "show", session.now)
    else:
        shown = [
            cast("results.ShownRecord", describe_record(view.lifecycle, record))
            for record in records
        ]
    return {"entries": shown, **session.problems(view)}


def _in_full(session: Session, entry: Record) -> results.ShownRecord:
    lifecycle = session.current_journal.lifecycle
    strength = session.strengths(session.now).of(entry)
    linked = usage_queries.related(session.usage, entry.key, session.now)
    others = [lifecycle.get(entry.workspace, other) for other in linked]
    findings = session.check_at_head(profiles.REPORT, [entry])
    shown = cast("results.ShownRecord", describe_checked(lifecycle, entry, findings))
    shown["strength"], shown["vitality"] = strength, vitality.band(strength)
    shown["related"] = [other.id for other in others if other][:_MAX_RELATED]
    return shown
