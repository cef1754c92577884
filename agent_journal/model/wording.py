"""The pieces that messages are built from: counts, lists, "did you mean" and progress."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator
from typing import TypeVar

Progress = Callable[[str, int, int], None]  # a label, the steps that are done, and all steps
Warn = Callable[[str], None]

T = TypeVar("T")

_LONGEST_WORD = 200  # difflib is quadratic, and nothing this long is a typo

_MAX_SUGGESTED = 3
_MAX_NAMES = 10  # similar names whose paths are compared
_MAX_COMPARED = 200  # comparing whole paths is slow, and thousands may have one name
_LONGEST_PATH = 1000
_TIE = 0.05  # a path that is this much less alike than the best is offered too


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


def path_hint(typed: str, known: Iterable[str]) -> str:
    """The tail of a message that offers the likeliest of the `known` paths or refs, if any."""
    typed = typed.casefold()
    return (
        suggestion(_closest(typed, _named_alike(typed, known)))
        if len(typed) < _LONGEST_PATH
        else ""
    )


def name_hint(typed: str, names: Collection[str]) -> str:
    """The same for a symbol, which may have been typed without the names around it."""
    short = near(typed.rpartition(".")[2], {name.rpartition(".")[2] for name in names})
    by_last_part = [name for name in names if name.rpartition(".")[2] in short]
    return suggestion(near(typed, names) or by_last_part[:_MAX_SUGGESTED])


def _named_alike(typed: str, known: Iterable[str]) -> set[str]:
    """Only names are compared: a shared folder or extension makes any two paths look alike."""
    by_name: dict[str, list[str]] = {}
    for path in known:
        by_name.setdefault(_stem(path), []).append(path)
    name = _stem(typed)
    alike = [*near(name, by_name, _MAX_NAMES), *(n for n in by_name if _is_typo(name, n))]
    return {path for other in alike for path in by_name[other]}


def _is_typo(typed: str, name: str) -> bool:
    """Swapped letters, or a wrong one, leave a short name too little in common with the right."""
    if len(typed) != len(name):
        return False
    wrong = sum(a != b for a, b in zip(typed, name, strict=True))
    return sorted(typed) == sorted(name) or (wrong == 1 and len(name) > 2)


def _stem(path: str) -> str:
    """Without its folders, and without its extension or symbol."""
    last = path.rpartition("/")[2].casefold()
    return last[:1] + last[1:].partition(":")[0].partition(".")[0]


def _closest(typed: str, paths: set[str]) -> list[str]:
    from difflib import SequenceMatcher

    parts = set(typed.split("/"))

    def roughly(path: str) -> tuple[int, int, str]:
        return -len(parts.intersection(path.casefold().split("/"))), len(path), path

    def distance(path: str) -> float:
        folded = path.casefold()
        lacks_only_folders = f"/{folded}".endswith(f"/{typed}")
        return 0 if lacks_only_folders else 1 - SequenceMatcher(a=folded, b=typed).ratio()

    ranked = sorted((distance(p), len(p), p) for p in sorted(paths, key=roughly)[:_MAX_COMPARED])
    return [path for far, _, path in ranked[:_MAX_SUGGESTED] if far <= ranked[0][0] + _TIE]
