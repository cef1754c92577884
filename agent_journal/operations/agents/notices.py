"""`why` as presence: it adds no strength, and tells each listener of an entry once.

A listener is one context of an agent. Without a name it cannot be remembered, and is always told.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from agent_journal.model.ids import fold
from agent_journal.services.bearing import BearingSearch
from agent_journal.services.session import Session
from agent_journal.store import usage_queries
from agent_journal.store.usage import UsageLog

if TYPE_CHECKING:
    from agent_journal import results

_MAX_CHECKED = 20  # about as many as fit in a reply


class Notices(NamedTuple):
    """What a listener has not been told about a file."""

    path: str
    entries: list[results.WhyEntry]  # the first of them, checked
    total: int
    damage: list[results.Damage]


def untold(session: Session, file: str, listener: str | None) -> Notices:
    view = session.current_journal
    search = BearingSearch(session.checker, view, session.current_tree)
    place = search.place(file, session.typed_paths, session.warn)
    bearings = search.find(place)
    told = usage_queries.told(session.usage, listener) if listener and bearings else set()
    news = [bearing for bearing in bearings if bearing.entry.key not in told]
    entries = search.checked(news[:_MAX_CHECKED])
    return Notices(place.path or ".", entries, len(news), session.problems(view)["damage"])


def claim(
    usage: UsageLog, entries: list[results.WhyEntry], listener: str | None, now: float
) -> list[results.WhyEntry]:
    """Mark entries as told. Gives those that no parallel hook has told in the meantime."""
    if listener is None:
        return entries
    keys = [(entry["workspace"], fold(entry["id"])) for entry in entries]
    new = usage_queries.tell(usage, listener, keys, now)
    return [entry for entry, key in zip(entries, keys, strict=True) if key in new]


def forget(usage: UsageLog, listener: str) -> None:
    usage_queries.untell(usage, listener)
