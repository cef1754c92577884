"""How hard one host is asked: a few requests at once, and none while it asks for a rest."""

from __future__ import annotations

import asyncio
import contextlib
import time
from collections.abc import AsyncIterator, Mapping
from email.utils import parsedate_to_datetime

from agent_journal.model.findings import Reason
from agent_journal.remote.answers import Unanswered

AT_ONCE = 4
MAX_WAIT_SECONDS = 10
_MAX_LIMITS = 3  # in a row, as one alone may be meant for its path only
_MAX_SILENCES = 2 * AT_ONCE


class Pace:
    def __init__(self, host: str) -> None:
        self._host = host
        self._slots = asyncio.Semaphore(AT_ONCE)
        self._resume_at = 0.0
        self._limits = 0
        self._silences = 0
        self._has_answered = False

    @contextlib.asynccontextmanager
    async def turn(self) -> AsyncIterator[None]:
        """Raises Unanswered, without a request, once more requests are of no use."""
        async with self._slots:
            while (rest := self._resume_at - time.monotonic()) > 0:
                await asyncio.sleep(rest)
            if self._limits >= _MAX_LIMITS:
                raise self.limited()
            if self._silences >= _MAX_SILENCES and not self._has_answered:
                raise Unanswered(Reason.NO_ANSWER, f"{self._host} answered no request in time")
            yield

    def note_answer(self) -> None:
        self._has_answered, self._limits = True, 0

    def note_silence(self) -> None:
        self._silences += 1

    def note_limit(self) -> None:
        self._limits += 1

    def rest(self, seconds: float) -> None:
        self._resume_at = max(self._resume_at, time.monotonic() + seconds)

    def limited(self) -> Unanswered:
        return Unanswered(Reason.RATE_LIMITED, f"{self._host} limits our requests; try again later")


def wait_asked(status: int, headers: Mapping[str, str]) -> float | None:
    """The seconds that a rate limit asks for, endless if it does not say. None for no limit."""
    retry_after = headers.get("retry-after", "").strip()
    is_used_up = headers.get("x-ratelimit-remaining") == "0"  # GitHub says so with a 403
    if not (status == 429 or (status in (403, 503) and (retry_after or is_used_up))):
        return None
    try:
        if retry_after.isdecimal():
            return float(retry_after)
        return max(parsedate_to_datetime(retry_after).timestamp() - time.time(), 0)
    except (ValueError, OverflowError):
        return float("inf")
