"""What to tell an agent at each moment of its session, and what it has been told already.

An alarm that its work raises is told once when it comes, and once more before the agent stops.
Being told adds no strength to an entry.
"""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from itertools import pairwise

from agent_journal.agents import text
from agent_journal.agents.events import Event, Listener
from agent_journal.agents.text import Note
from agent_journal.git.worktree import changed_lines, working_changes
from agent_journal.model import kinds
from agent_journal.model.findings import STATUSES, Finding, by_entry
from agent_journal.model.records import Record, Violation
from agent_journal.model.times import DAY
from agent_journal.session import Session
from agent_journal.session.view import describe_checked
from agent_journal.store.usage import Database

_MAX_NEW = 20  # about as many as fit in a reply
_CONTEXT_LOST = ("clear", "compact")
_SAME_START_SECONDS = 30  # the longest that a client waits for one of our hooks
_MAX_BASES = 5
_KEPT_DAYS = 30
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
        _look_for_changes(session)
        AlarmWatch(session, listener).start()
    if remind:
        _note_start(session, listener)
    briefing = text.briefing(handshake(session, kinds.HANDSHAKE_BUDGET))
    if text.too_long(briefing):
        briefing = text.briefing(handshake(session, kinds.HANDSHAKE_BUDGET // 2))
    return briefing


def _before_stop(session: Session, others: list[str], listener: Listener, remind: bool) -> str:
    _look_for_changes(session)
    notes = _alarm_notes(session, AlarmWatch(session, listener).left_open(only_raised=False))
    for root in others:  # Where the agent does not stand, someone else may be at work.
        with Session(root, session.workspace) as other:
            notes += _alarm_notes(other, AlarmWatch(other, listener).left_open(only_raised=True))
    return text.before_stop(notes, _unrecorded_lines(session, listener) if remind else None)


def _after_tool(session: Session, event: Event, files: Sequence[str]) -> str:
    """New alarms first; then the entries on `files` that are new, or whose status is.

    Those that a reply has no room for stay untold.
    """
    if event.may_write and files:  # Most shell commands change nothing, and need no journal.
        _look_for_changes(session)
    watch = AlarmWatch(session, event.listener)
    alarms = watch.untold(event.commits) if event.may_write else []
    if not alarms and not files:
        return ""
    told = _told_entries(session, event.listener)
    paths, notes, unchecked = _on_files(session, files, told.states())
    alarmed = _alarm_notes(session, alarms)
    covered = {note.subject for note in alarmed}
    notes = alarmed + [note for note in notes if note.subject not in covered]
    shown = text.fitting(notes, paths)

    # Another hook may run for the same call. Entries are claimed before alarms, so that a hook
    # which finds an alarm taken does not tell its entry instead.
    news = told.claim({note.subject: note.entry["status"] or "" for note in shown})
    subjects = {note.subject for note in shown}
    raised = watch.claim([alarm for alarm in alarms if _subject(alarm.entry) in subjects])
    ours = [note for note in shown if note.subject in (raised if note.cause == "alarm" else news)]
    if not ours:
        return ""
    damage = session.problems(session.current_journal)["damage"]
    return text.after_tool(paths, ours, len(notes) - len(shown) + unchecked, damage)


def _forget(session: Session, listener: Listener) -> None:
    """The agent has lost its context, and with it all that it was told."""
    _told_entries(session, listener).forget()
    AlarmWatch(session, listener).forget()


def _look_for_changes(session: Session) -> None:
    """Start `git status`, and open the journal meanwhile: each has to look at many files."""
    session.worktree.start_status()
    _ = session.current_journal


def _told_entries(session: Session, listener: Listener) -> Notices:
    """Each subject's state is the status that was told."""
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
    related = {_subject(each.entry): each for at in places for each in search.find(at)}
    known = [each for subject, each in related.items() if subject in told]
    new = [each for subject, each in related.items() if subject not in told]
    notes = []
    for entry in search.checked(known + new[:_MAX_NEW]):
        note = Note(entry, "new")
        if told.get(note.subject) != (entry["status"] or ""):
            notes.append(note._replace(cause="changed") if note.subject in told else note)
    return [place.path for place in places], notes, len(new[_MAX_NEW:])


def _subject(entry: Record) -> str:
    """As `Note.subject`."""
    return "/".join(entry.key)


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


# What each agent has been told, kept in the usage log


class Notices:
    """The state in which one listener last heard of each subject of a topic.

    A listener without a name cannot be remembered, so all is news to it.
    """

    def __init__(self, session: Session, listener: str | None, topic: str) -> None:
        self._log = session.usage
        self._key = (listener, topic)
        self._is_named = listener is not None
        self._now = session.now

    def states(self) -> dict[str, str]:
        return self._log.read(self._states) if self._is_named else {}

    def claim(self, states: Mapping[str, str], *, lasting: float | None = None) -> set[str]:
        """Note these states, and give the subjects for which they are news.

        Of hooks that run side by side only one gets a subject. With `lasting`, a state is news
        again after that many seconds.
        """

        def work(db: Database) -> set[str]:
            db.change("DELETE FROM notice WHERE time < ?", [(self._now - _KEPT_DAYS * DAY,)])
            before = self._states(db, self._now - lasting if lasting else 0)
            news = {subject for subject, state in states.items() if before.get(subject) != state}
            rows = [(*self._key, subject, states[subject], self._now) for subject in news]
            db.change("REPLACE INTO notice VALUES (?, ?, ?, ?, ?)", rows)
            return news

        return self._log.write(work) if states and self._is_named else set(states)

    def forget(self, subjects: Iterable[str] | None = None) -> None:
        """By default, the whole topic."""
        rows = [(*self._key, each) for each in (self.states() if subjects is None else subjects)]
        statement = "DELETE FROM notice WHERE (listener, topic, subject) = (?, ?, ?)"
        if rows and self._is_named:
            self._log.write(lambda db: db.change(statement, rows))

    def _states(self, db: Database, since: float = 0) -> dict[str, str]:
        query = "SELECT subject, state FROM notice WHERE (listener, topic) = (?, ?) AND time >= ?"
        return dict(db.rows(query, *self._key, since))


class AlarmWatch:
    """The alarms of one worktree. An alarm is remembered by its marks: see `_marks_by_line`."""

    def __init__(self, session: Session, listener: Listener) -> None:
        def notices(name: str | None, topic: str) -> Notices:
            return Notices(session, name, f"{topic} {session.worktree_name}")

        self._session = session
        # A subagent answers only for what broke while it ran. Its parent answers for that too.
        names = [listener.session, listener.context] if listener.is_subagent else [listener.session]
        self._inherited = [notices(name, "inherited") for name in names]
        self._told = notices(listener.context, "alarm")
        self._told_at_stop = notices(names[-1], "stop")
        # With the commit that was HEAD then, so that committing an alarm does not hide it.
        self._raised = [notices(name, "raised") for name in names]
        self._seen_commits = notices(listener.session, "commit")
        self._base: str | None = None  # what new work is compared with, if not HEAD

    def start(self) -> None:
        """What uncommitted work has broken before the agent began is not its doing."""
        self._inherited[-1].claim(_all_marks(self._uncommitted))
        self._seen_commits.claim({self._session.repo.head or "": ""})

    def forget(self) -> None:
        self._told.forget()

    def untold(self, commits: int) -> list[Finding]:
        """The new alarms after a command, which may have edited and then made `commits`."""
        self._base = self._before_own(commits) if commits else None
        told, current = self._told.states(), _all_marks(self._uncommitted)
        # What was fixed is news if it breaks again.
        self._told.forget(told.keys() - current.keys())
        for inherited in self._inherited:
            inherited.forget(inherited.states().keys() - current.keys())
        return self._without_inherited(self._uncommitted, told)

    def claim(self, alarms: list[Finding]) -> set[str]:
        """Note these as told. Gives the entries of those that no other hook has told meanwhile."""
        news = self._told.claim(_all_marks(alarms))
        for raised in self._raised:
            raised.claim(dict.fromkeys(news, self._base or self._session.repo.head or ""))
        return {_subject(alarm.entry) for alarm in alarms if news & _marks(alarm)}

    def left_open(self, *, only_raised: bool) -> list[Finding]:
        """The alarms that remain and were not yet told at a stop. They now count as told.

        With `only_raised`, just those that an earlier hook told this agent of.
        """
        repo, raised = self._session.repo, self._raised[-1].states()
        found = {} if only_raised else {alarm.key: alarm for alarm in self._uncommitted}
        older = [base for base in dict.fromkeys(raised.values()) if base != (repo.head or "")]
        bases: list[str | None] = [base for base in older[-_MAX_BASES:] if repo.resolve(base)]
        for base in [None, *bases] if only_raised else bases:
            # Other people's commits may lie in between, so only what the agent raised counts.
            for alarm in self._session.uncommitted_alarms(base):
                if not _marks(alarm).isdisjoint(raised):
                    found.setdefault(alarm.key, alarm)
        alarms = self._without_inherited(found.values(), {})
        news = self._told_at_stop.claim(_all_marks(alarms))
        return [alarm for alarm in alarms if news & _marks(alarm)]

    def _before_own(self, commits: int) -> str | None:
        """HEAD before a command's commits, by the reflog: it may have failed, or pulled."""
        from agent_journal.git import history

        base = None
        for move, before in pairwise(history.reflog(self._session.repo, commits + 1)):
            is_commit = move.message.startswith(("commit:", "commit (amend):"))
            if not is_commit or not self._seen_commits.claim({move.id: ""}):
                break
            base = before.id
        return base

    def _without_inherited(self, alarms: Iterable[Finding], told: dict[str, str]) -> list[Finding]:
        known = {mark: "" for inherited in self._inherited for mark in inherited.states()}
        return _with_other_marks(alarms, known | told)

    @cached_property
    def _uncommitted(self) -> list[Finding]:
        return self._session.uncommitted_alarms(self._base)


def _marks(alarm: Finding) -> set[str]:
    return set(_marks_by_line(alarm))


def _marks_by_line(alarm: Finding) -> dict[str, tuple[str, int]]:
    """One mark for each place where a rule is broken, or else one for the alarm.

    A mark goes by the file and the text, so that it stays when lines move.
    """
    import hashlib  # It loads OpenSSL, and most hooks have no alarm.

    marks, copies = {}, Counter[tuple[str, str]]()
    for place in [each for each in alarm.verdict.violations if each.path] or [Violation("", "")]:
        copies[place.path, place.text] += 1
        copy = copies[place.path, place.text]
        name = json.dumps([alarm.key, alarm.verdict.status, place.path, place.text, copy])
        marks[hashlib.blake2s(name.encode(), digest_size=12).hexdigest()] = place.path, place.line
    return marks


def _all_marks(alarms: Iterable[Finding]) -> dict[str, str]:
    return {mark: "" for alarm in alarms for mark in _marks(alarm)}


def _with_other_marks(alarms: Iterable[Finding], known: dict[str, str]) -> list[Finding]:
    """The alarms that are not wholly known, without the places that are."""
    found = []
    for alarm in alarms:
        lines = {line for mark, line in _marks_by_line(alarm).items() if mark not in known}
        facts = alarm.verdict.facts.copy()
        if "places" in facts:
            facts["places"] = [at for at in facts["places"] if (at["path"], at["line"]) in lines]
        if lines:
            found.append(alarm._replace(verdict=alarm.verdict._replace(facts=facts)))
    return found
