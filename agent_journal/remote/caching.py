"""The answers of one run: from the cache while they are fresh, or else from the network."""

from __future__ import annotations

import json
import time
from collections.abc import Iterable

from agent_journal.git.repository import Repository
from agent_journal.masking.tokens import MASK
from agent_journal.model.findings import Reason
from agent_journal.model.times import DAY
from agent_journal.model.wording import Progress
from agent_journal.remote import settings, tickets
from agent_journal.remote.answers import Answer, Question, State, Unanswered
from agent_journal.remote.tickets import Ticket
from agent_journal.store.cache import Cache

_CACHED_SECONDS = DAY


class RemoteAnswers:
    def __init__(self, repo: Repository, cache: Cache, progress: Progress) -> None:
        self._settings = settings.read(repo)
        self._cache = cache
        self._progress = progress
        self._fetched: dict[Ticket | str, Answer | Unanswered] = {}

    def fetch(self, questions: Iterable[Question], *, refresh: bool) -> None:
        """The one call that opens connections. What went unanswered is not kept."""
        sources = dict.fromkeys(map(self._source, questions))
        wanted = [
            source
            for source in sources
            if not isinstance(source, Unanswered) and (refresh or not self._cached(source))
        ]
        if not wanted:
            return
        from agent_journal.remote import fetching

        now = time.time()
        outcomes = fetching.fetch_all(wanted, self._settings, self._progress)
        for source, outcome in outcomes.items():
            if isinstance(outcome, Answer):
                outcome = outcome._replace(fetched_at=now)
                self._cache.put(self._key(source), outcome)
            self._fetched[source] = outcome

    def answer(self, question: Question) -> Answer | Unanswered | None:
        """None if it was not fetched, in this run or in the last day."""
        source = self._source(question)
        if isinstance(source, Unanswered):
            return source
        return self._fetched.get(source) or self._cached(source)

    def _source(self, question: Question) -> Ticket | str | Unanswered:
        if MASK in question.ref:
            return Unanswered(Reason.UNVERIFIABLE, "a part of it was masked as a secret")
        try:
            return tickets.named_by(question, self._settings) or question.ref.strip()
        except Unanswered as error:
            return error

    def _key(self, source: Ticket | str) -> str:
        name = [source.tracker.kind, source.api_url] if isinstance(source, Ticket) else source
        return f"remote {json.dumps([name, self._settings.allowed_hosts])}"

    def _cached(self, source: Ticket | str) -> Answer | None:
        stored = self._cache.get(self._key(source))
        answer = Answer(State(stored[0]), *stored[1:]) if stored else None
        return answer if answer and 0 <= time.time() - answer.fetched_at < _CACHED_SECONDS else None
