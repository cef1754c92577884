"""`show`: a list of entries, or one record in full."""

from __future__ import annotations

from typing import TYPE_CHECKING, cast

from agent_journal.checks import profiles
from agent_journal.model import times, vitality
from agent_journal.model.errors import UsageError
from agent_journal.model.findings import by_entry, worst
from agent_journal.model.ids import fold
from agent_journal.model.lifecycle import TOMBSTONED
from agent_journal.model.records import Record
from agent_journal.operations.read.filters import Filters
from agent_journal.services.describing import describe_record
from agent_journal.services.session import Session
from agent_journal.services.view import View
from agent_journal.store import tombstones, usage_queries

if TYPE_CHECKING:
    from agent_journal import results

_MAX_RELATED = 5


def show(
    session: Session, record_id: str | None, filters: Filters, track: bool = True
) -> results.ShowResult:
    if record_id is not None and filters.are_set:
        raise UsageError("filters narrow the list: give them without an id")
    shown = _listed(session, filters) if record_id is None else [_one(session, record_id, track)]
    return {"entries": shown, **session.problems(session.current_journal)}


def _listed(session: Session, filters: Filters) -> list[results.ShownRecord]:
    view = session.current_journal
    entries = view.entries()
    if TOMBSTONED in filters.states:
        entries = sorted(entries + _tombstones(session), key=lambda entry: entry.order)
    if filters.kinds:
        entries = [entry for entry in entries if entry.kind in filters.kinds]
    if filters.states:
        entries = [entry for entry in entries if _state(view, entry) in filters.states]
    if filters.since is not None:
        entries = [e for e in entries if e.time and times.seconds(e.time) >= filters.since]
    if filters.path is not None:
        entries = _bearing_on(session, filters.path, entries)
    if not filters.statuses:
        return [_described(view, entry) for entry in entries]
    findings = by_entry(session.check_at_head(profiles.STATUS, [e for e in entries if e.path]))
    shown = []
    for entry in entries:
        if (status := worst(findings.get(entry.path, []))) in filters.statuses:
            shown.append(_described(view, entry))
            shown[-1]["status"] = status
    return shown


def _bearing_on(session: Session, ref: str, entries: list[Record]) -> list[Record]:
    """Those that `why` gives, and the withdrawn ones that it would give if they were live."""
    from agent_journal.services.bearing import BearingSearch

    view = session.current_journal
    search = BearingSearch(session.checker, view, session.current_tree)
    place = search.place(ref, session.typed_paths, session.warn, suggest=True)
    live = {bearing.entry.path for bearing in search.find(place)}
    return [
        entry
        for entry in entries
        if entry.path in live or (_state(view, entry) != "live" and search.bears(entry, place))
    ]


def _one(session: Session, record_id: str, track: bool) -> results.ShownRecord:
    record = _record(session, record_id)
    if record.family != "entry":
        return _described(session.current_journal, record)
    shown = _in_full(session, record)
    if track:
        usage_queries.add_uses(session.usage, [record.key], "show", session.now)
    return shown


def _record(session: Session, record_id: str) -> Record:
    view = session.current_journal
    if found := view.lookup(record_id):
        return found
    # A file that is damaged has a tombstone too, which must not hide the damage.
    gone = [
        entry
        for entry in _tombstones(session)
        if fold(entry.id) == fold(record_id.strip())
        and not view.store.damaged_file(entry.workspace, entry.id)
    ]
    return view.one_of(record_id, gone) or view.record(record_id)


def _tombstones(session: Session) -> list[Record]:
    view = session.current_journal
    return view.narrow(tombstones.tombstones(session.usage, session.worktree_name))


def _state(view: View, entry: Record) -> str:
    return view.lifecycle.state(entry) if entry.path else TOMBSTONED


def _described(view: View, record: Record) -> results.ShownRecord:
    shown = cast("results.ShownRecord", describe_record(view.lifecycle, record))
    if not record.path:
        shown["state"], shown["live"] = TOMBSTONED, False
    return shown


def _in_full(session: Session, entry: Record) -> results.ShownRecord:
    lifecycle = session.current_journal.lifecycle
    strength = session.strengths(session.now).of(entry)
    linked = usage_queries.related(session.usage, entry.key, session.now)
    others = [lifecycle.get(entry.workspace, other) for other in linked]
    findings = session.check_at_head(profiles.REPORT, [entry]) if entry.path else []
    shown = _described(session.current_journal, entry)
    shown["status"], shown["findings"] = worst(findings), [each.to_json() for each in findings]
    shown["strength"], shown["vitality"] = strength, vitality.band(strength)
    shown["related"] = [other.id for other in others if other][:_MAX_RELATED]
    return shown
