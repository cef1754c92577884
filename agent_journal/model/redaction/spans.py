"""What the finders of secrets have in common."""

from __future__ import annotations

from typing import NamedTuple

MASK = "[REDACTED]"


class Span(NamedTuple):
    start: int
    end: int
    kind: str  # for a message, as in "a private key"
