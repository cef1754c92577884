"""Ask about many pages and tickets at once, with one request for each."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Collection, Sequence
from concurrent.futures import ThreadPoolExecutor

from agent_journal.model.wording import Progress
from agent_journal.remote import pages, trackers
from agent_journal.remote.answers import Answer, Unanswered
from agent_journal.remote.client import Client
from agent_journal.remote.settings import RemoteSettings
from agent_journal.remote.tickets import Ticket

Source = Ticket | str  # a ticket, or the URL of a page
Outcomes = dict[Source, Answer | Unanswered]


def fetch_all(
    sources: Collection[Source], settings: RemoteSettings, progress: Progress
) -> Outcomes:
    def in_own_loop() -> Outcomes:
        return asyncio.run(_ask_all(sources, settings, progress))

    try:
        asyncio.get_running_loop()
    except RuntimeError:
        pass
    else:
        # The caller is an asynchronous program, and a thread has one loop only.
        with ThreadPoolExecutor(1) as thread:
            return thread.submit(in_own_loop).result()
    return in_own_loop()


async def _ask_all(
    sources: Collection[Source], settings: RemoteSettings, progress: Progress
) -> Outcomes:
    client, outcomes = Client(settings.allowed_hosts), Outcomes()

    async def note(
        asked: Sequence[Source], request: Awaitable[Sequence[Answer | Unanswered]]
    ) -> None:
        try:
            outcomes.update(zip(asked, await request, strict=True))
        except Unanswered as error:
            outcomes.update(dict.fromkeys(asked, error))

    async def ask_tracker(ticket: Ticket) -> list[Answer]:
        return [await trackers.ask(client, ticket)]

    by_page: dict[str, list[str]] = {}
    jobs = []
    for source in sources:
        if isinstance(source, Ticket):
            jobs.append(note([source], ask_tracker(source)))
        else:
            by_page.setdefault(source.partition("#")[0], []).append(source)
    for page, urls in by_page.items():
        fragments = [url.partition("#")[2] for url in urls]
        jobs.append(note(urls, pages.ask(client, page, fragments, settings)))
    everything = asyncio.gather(*jobs)
    try:
        while not everything.done():
            progress("asking URLs and trackers", len(outcomes), len(sources))
            await asyncio.wait([everything], timeout=0.1)
        await everything
    finally:
        everything.cancel()
        await asyncio.gather(everything, return_exceptions=True)  # or Ctrl-C prints a traceback
        await client.close()
    return outcomes
