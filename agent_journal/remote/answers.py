"""The answers of one run: from the cache while they are fresh, or else from the network."""

from __future__ import annotations

import json
import time
from collections.abc import Iterable
from contextlib import suppress

from agent_journal.git.repository import Repository
from agent_journal.masking.tokens import MASK
from agent_journal.model.findings import Reason
from agent_journal.model.times import DAY
from agent_journal.model.wording import Progress
from agent_journal.remote import Answer, Question, State, Unanswered, trackers
from agent_journal.remote.trackers import Ticket
from agent_journal.store.cache import Cache

_Source = Ticket | str  # a ticket, or the URL of a page


class RemoteAnswers:
    def __init__(self, repo: Repository, cache: Cache, progress: Progress) -> None:
        self._settings = trackers.read_settings(repo)
        self._cache = cache
        self._progress = progress
        self._fetched: dict[_Source, Answer | Unanswered] = {}

    def fetch(self, questions: Iterable[Question], *, refresh: bool) -> None:
        """The one call that opens connections. What went unanswered is not kept."""
        wanted = [
            source
            for source in dict.fromkeys(map(self._source, questions))
            if not isinstance(source, Unanswered) and (refresh or not self._cached(source))
        ]
        if not wanted:
            return
        import asyncio
        from concurrent.futures import ThreadPoolExecutor

        now, asking, is_in_a_loop = time.time(), self._ask_all(wanted), False
        with suppress(RuntimeError):
            is_in_a_loop = asyncio.get_running_loop().is_running()
        if is_in_a_loop:  # The caller is an asynchronous program, and a thread has one loop only.
            with ThreadPoolExecutor(1) as thread:
                outcomes = thread.submit(asyncio.run, asking).result()
        else:
            outcomes = asyncio.run(asking)
        for source, outcome in outcomes.items():
            if isinstance(outcome, Answer):
                outcome = outcome._replace(fetched_at=now)
                self._cache.put(self._key(source), outcome)
            self._fetched[source] = outcome

    async def _ask_all(self, sources: list[_Source]) -> dict[_Source, Answer | Unanswered]:
        """Asks about all at once, with one request for the URLs that differ in their fragments."""
        import asyncio

        from agent_journal.remote import pages
        from agent_journal.remote.client import Client

        client = Client(self._settings.allowed_hosts)
        outcomes: dict[_Source, Answer | Unanswered] = {}

        async def ask(asked: _Source, sharing: list[_Source]) -> None:
            try:
                if isinstance(asked, Ticket):
                    outcomes[asked] = await trackers.ask(client, asked)
                else:
                    fragments = [str(url).partition("#")[2] for url in sharing]
                    answers = await pages.ask(client, asked, fragments, self._settings)
                    outcomes.update(zip(sharing, answers, strict=True))
            except Unanswered as error:
                outcomes.update(dict.fromkeys(sharing, error))

        requests: dict[_Source, list[_Source]] = {}
        for source in sources:
            asked = source if isinstance(source, Ticket) else source.partition("#")[0]
            requests.setdefault(asked, []).append(source)
        everything = asyncio.gather(*map(ask, requests, requests.values()))
        try:
            while not everything.done():
                self._progress("asking URLs and trackers", len(outcomes), len(sources))
                await asyncio.wait([everything], timeout=0.1)
            await everything
        finally:
            everything.cancel()
            await asyncio.gather(everything, return_exceptions=True)  # or Ctrl-C prints a traceback
            await client.close()
        return outcomes

    def answer(self, question: Question) -> Answer | Unanswered | None:
        """None if it was not fetched, in this run or in the last day."""
        source = self._source(question)
        if isinstance(source, Unanswered):
            return source
        return self._fetched.get(source) or self._cached(source)

    def _source(self, question: Question) -> _Source | Unanswered:
        if MASK in question.ref:
            return Unanswered(Reason.UNVERIFIABLE, "a part of it was masked as a secret")
        try:
            return trackers.ticket_of(question, self._settings) or question.ref.strip()
        except Unanswered as error:
            return error

    def _key(self, source: _Source) -> str:
        name = [source.tracker.kind, source.api_url] if isinstance(source, Ticket) else source
        return f"remote {json.dumps([name, self._settings.allowed_hosts])}"

    def _cached(self, source: _Source) -> Answer | None:
        stored = self._cache.get(self._key(source))
        answer = Answer(State(stored[0]), *stored[1:]) if stored else None
        return answer if answer and 0 <= time.time() - answer.fetched_at < DAY else None
