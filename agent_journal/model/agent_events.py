"""What passes between an agent's client and the hook, in terms that fit every client."""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal, NamedTuple

if TYPE_CHECKING:
    from agent_journal import results


class Listener(NamedTuple):
    """Who is told. Both names are None where the client gives no id."""

    session: str | None
    context: str | None  # A subagent shares its parent's session, but not its context.


class Note(NamedTuple):
    """An entry to tell of: for a new alarm, for a changed status, or for the first time."""

    entry: results.WhyEntry
    cause: Literal["alarm", "changed", "new"]


class News(NamedTuple):
    paths: list[str]
    notes: list[Note]
    left_out: int
    damage: list[results.Damage]
