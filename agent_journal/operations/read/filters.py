"""Which entries a listing shows."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from datetime import date
from typing import NamedTuple

from agent_journal.model import times
from agent_journal.model.errors import UsageError
from agent_journal.model.findings import STATUSES
from agent_journal.model.kinds import kinds_of
from agent_journal.model.lifecycle import STATES
from agent_journal.model.wording import clip, near, suggestion

_DAYS = {"hour": 1 / 24, "day": 1, "week": 7, "month": 30, "year": 365}
_AGO = re.compile(rf"([0-9]{{1,4}})[ .]*({'|'.join(_DAYS)})s?(?:[ .]+ago)?")

Choices = str | Iterable[str] | None


class Filters(NamedTuple):
    """An entry must pass each one that is set, with any of its values."""

    kinds: frozenset[str]
    states: frozenset[str]
    statuses: frozenset[str]
    path: str | None
    since: float | None

    @property
    def are_set(self) -> bool:
        chosen = self.kinds or self.states or self.statuses
        return bool(chosen) or self.path is not None or self.since is not None


def read_filters(
    kind: Choices,
    state: Choices,
    status: Choices,
    path: str | None,
    since: str | date | None,
    now: float,
) -> Filters:
    return Filters(
        _chosen("kind", kind, [each.name for each in kinds_of("entry")]),
        _chosen("state", state, STATES),
        _chosen("status", status, STATUSES),
        path,
        None if since is None else _start(since, now),
    )


def _chosen(noun: str, given: Choices, known: Sequence[str]) -> frozenset[str]:
    texts = [given] if isinstance(given, str) else given or ()
    chosen = [name.strip() for text in texts for name in text.split(",")]
    for name in chosen:
        if name not in known:
            hint = suggestion(near(name, known, 1)) or f": there are {', '.join(known)}"
            raise UsageError(f"no entry can have the {noun} {clip(name, 60)!r}{hint}")
    return frozenset(chosen)


def _start(since: str | date, now: float) -> float:
    """A date, or an age as git's own `--since` takes it."""
    text = str(since).strip().lower()
    if ago := _AGO.fullmatch("1 day" if text == "yesterday" else text):
        return now - int(ago[1]) * _DAYS[ago[2]] * times.DAY
    return now - now % times.DAY if text == "today" else times.moment(since, now)
