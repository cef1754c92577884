"""The two ways in which work tells of itself while it runs."""

from __future__ import annotations

from collections.abc import Callable

Progress = Callable[[str, int, int], None]  # a label, the steps that are done, and all steps
Warn = Callable[[str], None]


def no_progress(label: str, done: int, total: int) -> None:
    return None
