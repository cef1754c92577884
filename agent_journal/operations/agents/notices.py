"""`why` as presence: it adds no strength, and tells each listener of an entry once.

A listener is one context of an agent. Without a name it cannot be remembered, and is always told.
"""

from __future__ import annotations

from agent_journal.model.ids import fold
from agent_journal.model.records import Json, Record
from agent_journal.operations.read.why import why
from agent_journal.services.session import Session
from agent_journal.store import usage_queries

_MAX_CHECKED = 20  # about as many as fit in a reply


def untold(session: Session, path: str, listener: str | None) -> Json:
    """`why`, for the first entries that are news. `untold` counts all that are."""
    news: list[Record] = []

    def choose(entries: list[Record]) -> list[Record]:
        told = usage_queries.told(session.usage, listener) if listener and entries else set()
        news.extend(entry for entry in entries if entry.key not in told)
        return news[:_MAX_CHECKED]

    return why(session, path, track=False, choose=choose) | {"untold": len(news)}


def claim(session: Session, entries: list[Json], listener: str | None) -> list[Json]:
    """Mark entries as told. Gives those that no parallel hook has told in the meantime."""
    if listener is None:
        return entries
    keys = [(entry["workspace"], fold(entry["id"])) for entry in entries]
    new = usage_queries.tell(session.usage, listener, keys, session.now)
    return [entry for entry, key in zip(entries, keys, strict=True) if key in new]


def forget(session: Session, listener: str) -> None:
    usage_queries.untell(session.usage, listener)
