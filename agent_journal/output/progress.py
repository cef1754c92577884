"""A line on a terminal's stderr that shows how far long work has come."""

from __future__ import annotations

import sys
import time

_DELAY_SECONDS = 0.7  # quick work shows nothing
_INTERVAL_SECONDS = 0.1


class ProgressLine:
    def __init__(self) -> None:
        self._due = time.monotonic() + _DELAY_SECONDS
        self._width = 0

    def __call__(self, label: str, done: int, total: int) -> None:
        if (now := time.monotonic()) >= self._due:
            self._due = now + _INTERVAL_SECONDS
            self._draw(f"{label}: {done:,} of {total:,}")

    def clear(self) -> None:
        if self._width:
            self._draw("")

    def _draw(self, text: str) -> None:
        print(f"\r{text:<{self._width}}\r", end="", file=sys.stderr, flush=True)
        self._width = len(text)
