"""The pieces that messages are built from: counts, lists, "did you mean" and progress."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator
from typing import TypeVar

Progress = Callable[[str, int, int], None]  # a label, the steps that are done, and all steps
Warn = Callable[[str], None]

T = TypeVar("T")

_LONGEST_WORD = 200  # difflib is quadratic, and nothing this long is a typo


def no_progress(label: str, done: int, total: int) -> None:
    return None


def with_progress(items: Collection[T], label: str, progress: Progress) -> Iterator[T]:
    for done, item in enumerate(items):
        progress(label, done, len(items))
        yield item


def near(word: str, known: Iterable[str], most: int = 3) -> list[str]:
    """The known words that `word` may be a typo for, likeliest first."""
    import difflib

    if len(word) > _LONGEST_WORD:
        return []
    by_fold = {other.casefold(): other for other in known}
    close = difflib.get_close_matches(word.casefold(), by_fold, n=most, cutoff=0.7)
    longer = sorted(f for f in by_fold if len(word) > 2 and f.startswith(word.casefold()))
    return [by_fold[fold] for fold in dict.fromkeys(longer + close)][:most]


def suggestion(matches: list[str]) -> str:
    """The tail of a message that offers `matches`; empty without any."""
    return f"; did you mean {' or '.join(matches)}?" if matches else ""


def count(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def clip(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: max(limit - 1, 0)].rstrip() + "…"


def one_line(text: str, limit: int) -> str:
    """A short form of `text`, in which line breaks and control characters count as spaces."""
    start = text.lstrip()[: limit * 8]
    if not start.isprintable():
        start = "".join(c if c.isprintable() or c in "\u200c\u200d" else " " for c in start)
    return clip(" ".join(start.split()), limit)


def listing(items: list[str], most: int = 5) -> str:
    """The first few items, and how many more there are."""
    more = f" and {len(items) - most:,} more" if len(items) > most else ""
    return ", ".join(items[:most]) + more
