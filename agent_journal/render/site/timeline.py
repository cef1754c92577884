"""How many entries were recorded in each day, month or year."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

from agent_journal.render.site.catalogue import Card

_MAX_BARS = 60
_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")


class Period(NamedTuple):
    start: str  # of the dates in it: 2026, 2026-03 or 2026-03-14
    cards: Sequence[Card]  # the newest first

    @property
    def alarms(self) -> int:
        return sum(card.grade.is_alarm for card in self.cards)


def spoken(start: str) -> str:
    """`2026-03-14` as `14 Mar 2026`, in every locale; a month or a year likewise."""
    year, month, day = [*start[:10].split("-"), "", ""][:3]
    return " ".join(filter(None, [day.lstrip("0"), month and _MONTHS[int(month) - 1], year]))


def periods(cards: Sequence[Card]) -> list[Period]:
    """The shortest periods of which few enough reach from the first entry to the last."""
    dated = [card for card in cards if card.day]
    if not dated:
        return []
    first, last = (date.fromisoformat(card.day) for card in (dated[-1], dated[0]))
    days = range(first.toordinal(), last.toordinal() + 1)
    months = range(first.year * 12 + first.month - 1, last.year * 12 + last.month)
    if len(days) <= _MAX_BARS:
        starts = [date.fromordinal(day).isoformat() for day in days]
    elif len(months) <= _MAX_BARS:
        starts = [f"{month // 12:04}-{month % 12 + 1:02}" for month in months]
    else:
        starts = [f"{year:04}" for year in range(first.year, last.year + 1)]
    found: dict[str, list[Card]] = {start: [] for start in starts}
    for card in dated:
        found[card.day[: len(starts[0])]].append(card)
    # A mistyped year must not make a thousand empty bars.
    return [Period(*each) for each in found.items() if each[1] or len(found) <= _MAX_BARS]
