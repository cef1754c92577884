"""What to look for, and how to choose among what was found."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TypeVar

from agent_journal.checks.moves.likeness import Wording

T = TypeVar("T")

MARGIN = 0.08  # by which a winner is clear

_MAX_WORDS = 32


def telling_words(wording: Wording) -> list[bytes]:
    """The words to look for. Long ones are rare, whichever files have been read so far."""
    return sorted(wording.words, key=lambda word: (-len(word), word))[:_MAX_WORDS]


def winners(scores: Mapping[T, float]) -> list[T]:
    """The best, and all that come too close to it to tell."""
    best = max(scores.values(), default=0)
    return [each for each, score in scores.items() if score > best - MARGIN]
