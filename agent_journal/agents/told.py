"""What each agent has been told, in the usage log."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from agent_journal.model.times import DAY
from agent_journal.store.usage import Database, UsageLog

ENTRIES = "entry"  # the topic whose subjects are WORKSPACE/ID, each with the status that was told

_KEPT_DAYS = 30


class Notices:
    """The state in which one listener last heard of each subject of a topic.

    A listener without a name cannot be remembered, so all is news to it.
    """

    def __init__(self, log: UsageLog, listener: str | None, topic: str, now: float) -> None:
        self._log = log
        self._key = (listener, topic)
        self._is_named = listener is not None
        self._now = now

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
