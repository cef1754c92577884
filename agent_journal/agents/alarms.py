"""The alarms that an agent's work raises: told once when they come, and once before it stops."""

from __future__ import annotations

import hashlib
import json
from collections import Counter
from collections.abc import Iterable
from functools import cached_property
from itertools import pairwise

from agent_journal.agents.events import Listener, Note
from agent_journal.agents.told import Notices
from agent_journal.model.findings import STATUSES, Finding, by_entry
from agent_journal.model.records import RecordKey, Violation
from agent_journal.session import Session
from agent_journal.session.describing import describe_checked

_MAX_BASES = 5


class AlarmWatch:
    """The alarms of one worktree. An alarm is remembered by its marks: see `_marks_by_line`."""

    def __init__(self, session: Session, listener: Listener) -> None:
        def notices(name: str | None, topic: str) -> Notices:
            return Notices(session.usage, name, f"{topic} {session.worktree_name}", session.now)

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
        """The command that just ran may have edited, and then made that many commits."""
        self._base = self._before_own(commits) if commits else None
        told, current = self._told.states(), _all_marks(self._uncommitted)
        # What was fixed is news if it breaks again.
        self._told.forget(told.keys() - current.keys())
        for inherited in self._inherited:
            inherited.forget(inherited.states().keys() - current.keys())
        return self._without_inherited(self._uncommitted, told)

    def claim(self, alarms: list[Finding]) -> set[RecordKey]:
        """Note these as told. Gives the entries of those that no other hook has told meanwhile."""
        news = self._told.claim(_all_marks(alarms))
        for raised in self._raised:
            raised.claim(dict.fromkeys(news, self._base or self._session.repo.head or ""))
        return {alarm.entry.key for alarm in alarms if news & _marks(alarm)}

    def left_open(self, *, only_raised: bool) -> list[Finding]:
        """The alarms that remain and were not yet told at a stop. They now count as told."""
        repo, raised = self._session.repo, self._raised[-1].states()
        found = {} if only_raised else {alarm.key: alarm for alarm in self._uncommitted}
        bases = [base for base in dict.fromkeys(raised.values()) if base != (repo.head or "")]
        for base in [None] * only_raised + list(filter(repo.resolve, bases[-_MAX_BASES:])):
            # Other people's commits may lie in between, so only what the agent raised counts.
            for alarm in self._session.uncommitted_alarms(base):
                if not _marks(alarm).isdisjoint(raised):
                    found.setdefault(alarm.key, alarm)
        alarms = self._without_inherited(found.values(), {})
        news = self._told_at_stop.claim(_all_marks(alarms))
        return [alarm for alarm in alarms if news & _marks(alarm)]

    def _before_own(self, commits: int) -> str | None:
        """HEAD before them, by the reflog: the command may have failed, or pulled others' work."""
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


def notes_for(session: Session, alarms: list[Finding]) -> list[Note]:
    """One note for each entry, with its alarms as its only findings. The failing come first."""
    worst_first = sorted(alarms, key=lambda alarm: STATUSES.index(alarm.verdict.status))
    notes = []
    for group in by_entry(worst_first).values():
        entry = describe_checked(session.current_journal.lifecycle, group[0].entry, group)
        notes.append(Note({**entry, "matched": []}, "alarm"))
    return notes


def _marks(alarm: Finding) -> set[str]:
    return set(_marks_by_line(alarm))


def _marks_by_line(alarm: Finding) -> dict[str, tuple[str, int]]:
    """One mark for each place where a rule is broken, or else one for the alarm.

    A mark goes by the file and the text, so that it stays when lines move.
    """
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
