"""What each agent has been told, kept in the usage log.

An alarm that its work raises is told once when it comes, and once more before the agent stops.
"""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Iterable, Mapping
from functools import cached_property
from itertools import pairwise

from agent_journal.agents.events import Listener
from agent_journal.model.findings import Finding
from agent_journal.model.records import RecordKey, Violation
from agent_journal.model.times import DAY
from agent_journal.session import Session
from agent_journal.store.usage import Database

_MAX_BASES = 5
_KEPT_DAYS = 30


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

    def claim(self, alarms: list[Finding]) -> set[RecordKey]:
        """Note these as told. Gives the entries of those that no other hook has told meanwhile."""
        news = self._told.claim(_all_marks(alarms))
        for raised in self._raised:
            raised.claim(dict.fromkeys(news, self._base or self._session.repo.head or ""))
        return {alarm.entry.key for alarm in alarms if news & _marks(alarm)}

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
