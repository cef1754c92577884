"""The lists in words.txt, as patterns and as translations into English."""

from __future__ import annotations

import re
from functools import cache
from importlib.resources import files

from agent_journal.search.words import plain

_UNSPACED = re.compile("[\u1100-\u11ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]")


@cache
def any_of(*names: str) -> str:
    """A pattern for any item of these lists. It captures nothing."""
    items = "|".join(item for name in names for item in section("patterns")[name])
    return "(?:" + re.sub(r"(?<!\\)\((?!\?)", "(?:", items) + ")"


@cache
def pattern(*names: str) -> re.Pattern[str]:
    return re.compile(any_of(*names), re.IGNORECASE | re.DOTALL)


def is_a(name: str, text: str) -> bool:
    """Whether the whole text is an item of the list."""
    return pattern(name).fullmatch(text) is not None


def english_heading(heading: str) -> str:
    """The heading itself, unless it is a known one of another language."""
    if found := _headings().get(_folded(heading)):
        return found
    # As in "状态 (Status)", where each half says the same.
    first, _, rest = heading.partition(" ")
    halves = {_headings().get(_folded(half), half) for half in (first, rest)}
    return halves.pop() if len(halves) == 1 and first != rest else heading


def english_status(text: str) -> str:
    """The text in lower case, with the English name in place of each status."""
    text = _folded(text)
    for name in section("statuses"):
        text = re.sub(translations(name), f" {name} ", text)
    return " ".join(text.split())


@cache
def translations(status: str) -> str:
    """A pattern for the words that stand for an English status, with their accents or without."""
    items = section("statuses")[status]
    items = list(dict.fromkeys([*items, *map(_folded, items)]))
    spaced = "|".join(item.replace("*", r"\w{0,3}") for item in items if not _UNSPACED.match(item))
    # "Awaiting approval" holds "approval".
    unspaced = [f"(?<![待未不]){item}(?!待| 대기)" for item in items if _UNSPACED.match(item)]
    return "|".join([*unspaced, rf"\b(?:{spaced})\b"])


def _folded(text: str) -> str:
    return plain(text.lower())


@cache
def _headings() -> dict[str, str]:
    return {_folded(item): name for name, items in section("headings").items() for item in items}


@cache
def section(title: str) -> dict[str, list[str]]:
    text = files(__package__).joinpath("words.txt").read_text("utf-8")
    lists: dict[str, list[str]] = {}
    for line in text.partition(f"\n[{title}]\n")[2].partition("\n[")[0].split("\n"):
        if line and not line.startswith("#"):
            name, _, items = line.partition(": ")
            lists.setdefault(name, []).extend(items.split(", "))
    return lists
