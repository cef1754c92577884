"""How the relevance of an entry fades without use. docs/reading.md explains the constants."""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import NamedTuple

from agent_journal.model.times import DAY

HALF_LIFE_DAYS = {"ephemeral": 3.0, "standard": 14.0, "durable": 140.0, "permanent": math.inf}

READ_WEIGHT = 1.0
COMMITTED_WEIGHT = 2.0

HOT = 3.0
WARM = 0.5
PRECISION = 4  # decimals: three uses a moment ago make 3, not 2.999999

LINK_HALF_LIFE_DAYS = 30.0
LINK_FLOOR = 0.1
LINKED_HITS = 5
CURATED = 5

HANDSHAKE_BUDGET = 6000
SEARCH_LIMIT = 10


class Use(NamedTuple):
    time: float
    weight: float


def faded(weight: float, since: float, now: float, half_life_days: float) -> float:
    return weight * math.exp2(-max(now - since, 0.0) / DAY / half_life_days)


def strength(uses: Iterable[Use], of_tier: str, now: float) -> float:
    half_life = HALF_LIFE_DAYS[of_tier]
    return round(math.fsum(faded(u.weight, u.time, now, half_life) for u in uses), PRECISION)


def band(value: float) -> str:
    # Coarser than strength, so that what was just used three times stays hot for the hour.
    value = round(value, 2)
    return "hot" if value >= HOT else "warm" if value >= WARM else "cold"
