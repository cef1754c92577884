"""What to tell an agent at each moment of its session. Being told adds no strength to an entry."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from agent_journal.agents import text
from agent_journal.agents.events import Event, Listener, Note
from agent_journal.agents.told import AlarmWatch, Notices
from agent_journal.git.worktree import changed_lines, working_changes
from agent_journal.model import kinds
from agent_journal.model.findings import STATUSES, Finding, by_entry
from agent_journal.model.ids import fold
from agent_journal.model.kinds import HANDSHAKE_BUDGET
from agent_journal.model.records import RecordKey
from agent_journal.session import Session
from agent_journal.session.view import describe_checked

if TYPE_CHECKING:
    from agent_journal import results

_MAX_NEW = 20  # about as many as fit in a reply
_CONTEXT_LOST = ("clear", "compact")
_SAME_START_SECONDS = 30  # the longest that a client waits for one of our hooks

_LARGE_CHANGE = 100  # lines, from which `--remind` asks whether the change held a decision


def answer(
    event: Event, roots: list[str], files: list[str], workspace: str | None, remind: bool
) -> str:
    """What to tell the agent. `roots` are worktrees, the nearest first, and `files` lie in that."""
    listener, remind = event.listener, remind and not event.listener.is_subagent
    with Session(roots[0], workspace) as session:
        if event.moment == "start":
            return _briefing(session, listener, event.source, remind)
        if event.moment == "stop":
            return _before_stop(session, roots[1:], listener, remind)
        if event.moment == "compact":
            _forget(session, listener)
            return ""
        return _after_tool(session, event, files)


def _briefing(session: Session, listener: Listener, source: str, remind: bool) -> str:
    """Once for each start, which a client with two sets of our hooks reports twice."""
    from agent_journal.read.handshake import handshake

    starts = Notices(session, listener.context, "start")
    is_first = not starts.states()
    if source in _CONTEXT_LOST:
        _forget(session, listener)
    if not starts.claim({"source": source}, lasting=_SAME_START_SECONDS):
        return ""
    if is_first and source != "compact" and listener.session:
        _look_for_changes(session, needs_journal=True)
        AlarmWatch(session, listener).start()
    if remind:
        _note_start(session, listener)
    briefing = text.briefing(handshake(session, HANDSHAKE_BUDGET))
    if text.too_long(briefing):
        briefing = text.briefing(handshake(session, HANDSHAKE_BUDGET // 2))
    return briefing


def _before_stop(session: Session, others: list[str], listener: Listener, remind: bool) -> str:
    _look_for_changes(session, needs_journal=False)
    notes = _alarm_notes(session, AlarmWatch(session, listener).left_open(only_raised=False))
    for root in others:  # Where the agent does not stand, someone else may be at work.
        with Session(root, session.workspace) as other:
            notes += _alarm_notes(other, AlarmWatch(other, listener).left_open(only_raised=True))
    return text.before_stop(notes, _unrecorded_lines(session, listener) if remind else None)


def _after_tool(session: Session, event: Event, files: Sequence[str]) -> str:
    """New alarms first; then the entries on `files` that are new, or whose status is.

    Those that a reply has no room for stay untold.
    """
    if event.may_write:
        _look_for_changes(session, needs_journal=bool(files))
    watch = AlarmWatch(session, event.listener)
    alarms = watch.untold(event.commits) if event.may_write else []
    if not alarms and not files:
        return ""
    told = _told_entries(session, event.listener)
    paths, notes, unchecked = _on_files(session, files, told.states())
    alarmed = _alarm_notes(session, alarms)
    covered = {_subject(note.entry) for note in alarmed}
    notes = alarmed + [note for note in notes if _subject(note.entry) not in covered]
    shown = text.fitting(notes, paths)

    # Another hook may run for the same call. Entries are claimed before alarms, so that a hook
    # which finds an alarm taken does not tell its entry instead.
    news = told.claim({_subject(note.entry): note.entry["status"] or "" for note in shown})
    keys = {_key(note.entry) for note in shown}
    raised = watch.claim([alarm for alarm in alarms if alarm.entry.key in keys])
    ours = [
        note
        for note in shown
        if (_key(note.entry) in raised if note.cause == "alarm" else _subject(note.entry) in news)
    ]
    if not ours:
        return ""
    damage = session.problems(session.current_journal)["damage"]
    return text.after_tool(paths, ours, len(notes) - len(shown) + unchecked, damage)


def _forget(session: Session, listener: Listener) -> None:
    """The agent has lost its context, and with it all that it was told."""
    _told_entries(session, listener).forget()
    AlarmWatch(session, listener).forget()


def _look_for_changes(session: Session, *, needs_journal: bool) -> None:
    """Start `git status`, and open the journal meanwhile: each has to look at many files."""
    session.worktree.start_status()
    if needs_journal:
        _ = session.current_journal


def _told_entries(session: Session, listener: Listener) -> Notices:
    """Its subjects are WORKSPACE/ID, each with the status that was told."""
    return Notices(session, listener.context, "entry")


def _alarm_notes(session: Session, alarms: list[Finding]) -> list[Note]:
    """One note for each entry, with its alarms as its only findings. The failing come first."""
    worst_first = sorted(alarms, key=lambda alarm: STATUSES.index(alarm.verdict.status))
    notes = []
    for group in by_entry(worst_first).values():
        entry = describe_checked(session.current_journal.lifecycle, group[0].entry, group)
        notes.append(Note({**entry, "matched": []}, "alarm"))
    return notes


def _on_files(
    session: Session, files: Sequence[str], told: dict[str, str]
) -> tuple[list[str], list[Note], int]:
    """Their paths, the notes on them, and the number of new entries that were not checked."""
    if not files:
        return [], [], 0
    from agent_journal.session.entries_for_path import EntriesForPath

    search = EntriesForPath(session.checker, session.current_journal, session.current_tree)
    places = [search.place(file, session.typed_paths, session.warn) for file in files]
    related = {"/".join(each.entry.key): each for at in places for each in search.find(at)}
    known = [each for subject, each in related.items() if subject in told]
    new = [each for subject, each in related.items() if subject not in told]
    notes = []
    for entry in search.checked(known + new[:_MAX_NEW]):
        before = told.get(_subject(entry))
        if before != (entry["status"] or ""):
            notes.append(Note(entry, "new" if before is None else "changed"))
    return [place.path for place in places], notes, len(new[_MAX_NEW:])


def _key(entry: results.WhyEntry) -> RecordKey:
    return entry["workspace"], fold(entry["id"])


def _subject(entry: results.WhyEntry) -> str:
    return "/".join(_key(entry))


def _note_start(session: Session, listener: Listener) -> None:
    """Note where the session begins, so that earlier work does not count as the agent's."""
    notices, head = _reminder_notices(session, listener), session.repo.head
    if not notices.states():
        lines, records = _work_since(session, head)
        notices.claim({"commit": head or "", "lines": str(lines), "records": str(records)})


def _unrecorded_lines(session: Session, listener: Listener) -> int | None:
    """The size of the session's change, if it is large and brings no record. Given once."""
    notices = _reminder_notices(session, listener)
    began = notices.states()
    if "asked" in began:
        return None
    base = session.repo.resolve(began.get("commit", "")) or session.repo.head
    lines, records = _work_since(session, base)
    lines -= int(began.get("lines", 0))
    if lines < _LARGE_CHANGE or records > int(began.get("records", 0)):
        return None
    return lines if notices.claim({"asked": ""}) else None


def _work_since(session: Session, commit: str | None) -> tuple[int, int]:
    """The lines that changed, and the records that were added."""
    changes = working_changes(session.worktree, commit)
    added = [path for path, (before, _) in changes.items() if before is None]
    lines = changed_lines(session.worktree, changes, commit)
    return lines, sum(map(kinds.is_record, added))


def _reminder_notices(session: Session, listener: Listener) -> Notices:
    return Notices(session, listener.session, f"reminder {session.worktree_name}")
