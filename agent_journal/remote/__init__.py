"""The only place that opens a connection. Here is what can be asked, and what can be answered.

`answers.py` is the way in. Only `client.py` and `pages.py` load an HTTP library.
"""

from __future__ import annotations

from enum import StrEnum
from typing import NamedTuple

from agent_journal.model.findings import Reason


class Question(NamedTuple):
    ref: str
    is_ticket: bool = False  # it was cited as one, so it is never taken for a page


class State(StrEnum):
    THERE = "there"
    FRAGMENT_MISSING = "fragment-missing"
    GONE = "gone"
    OPEN = "open"
    COMPLETED = "completed"
    CLOSED = "closed"  # neither done nor turned down, as a duplicate is
    NOT_PLANNED = "not-planned"
    MOVED = "moved"  # and what became of it there is not known


class Answer(NamedTuple):
    state: State
    detail: str
    moved_to: str = ""
    closed_at: float | None = None
    fetched_at: float = 0.0

    @property
    def is_closed(self) -> bool:
        return self.state in (State.COMPLETED, State.CLOSED, State.NOT_PLANNED)


class Unanswered(Exception):
    """Nothing was learned about the source. The message never quotes what a server sent."""

    def __init__(self, reason: Reason, detail: str) -> None:
        super().__init__(detail)
        self.reason = reason


class Credential(NamedTuple):
    header: str
    value: str
    secrets: tuple[str, ...]  # the parts of `value` that nothing may repeat
    api: str  # the URL below which it may be sent
