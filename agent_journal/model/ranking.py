"""The order of search hits and of a handshake."""

from __future__ import annotations

import math
from collections.abc import Iterable

from agent_journal.model import vitality, words
from agent_journal.model.kinds import KINDS
from agent_journal.model.records import Json, cited_items
from agent_journal.model.wording import one_line

COLUMNS = ("id", "title", "summary", "properties")
PARTIAL = "partial"  # the match of an entry that has only some of the words
MATCHES = ("exact-id", *COLUMNS, PARTIAL)

_SUMMARY = ("chosen", "rationale", "evidence", "ifWrong", "origin", "waitingOn")
_SORTED_LENGTH = 100
_SNIPPET = 160
_LEAD = 5  # words before the match


def columns(data: Json) -> tuple[str, str, str, str]:
    """An entry's text for each of COLUMNS."""
    title, *rest = (field.name for field in KINDS[data["kind"]].fields)
    others = [name for name in rest if name not in _SUMMARY]
    properties = [*_texts(data, [*others, "subject", "kind"]), *(r for _, r in cited_items(data))]
    return data["id"], data[title], "\n".join(_texts(data, _SUMMARY)), "\n".join(properties)


def sort_title(title: str) -> str:
    return words.plain(title[:_SORTED_LENGTH]).casefold()


def order(
    match: str, strength: float, sorted_as: str, score: float = 0.0
) -> tuple[int, float, float, str]:
    """Relevance first: no amount of use lifts a hit out of its tier."""
    return MATCHES.index(match), -strength, -score, sorted_as


def snippet(data: Json, match: str, starts: Iterable[str]) -> str:
    """The passage with a word that has one of these starts, or else how the entry goes on."""
    _, title, summary, properties = columns(data)
    prefixes = [f" {start}" for start in starts]
    places = [(summary, prefixes)]
    if match == "properties":
        places.insert(0, (properties, prefixes))
    elif match == PARTIAL:
        # A cited path often repeats the title, which the reader has seen already.
        in_title = f" {words.indexed(title)}"
        places.append((properties, [prefix for prefix in prefixes if prefix not in in_title]))
    passages = (_passage(line, wanted) for text, wanted in places for line in text.splitlines())
    return next(filter(None, passages), one_line(summary or title, _SNIPPET))


def prominence(touched: float, strength: float, dependents: int, now: float) -> float:
    """For the handshake: recency, use and load, none of which can drown the others."""
    recency = vitality.faded(2.0, touched, now, vitality.HALF_LIFE_DAYS["standard"])
    return recency + math.log1p(strength) + math.log1p(dependents)


def _texts(data: Json, names: list[str] | tuple[str, ...]) -> list[str]:
    values = [data[name] for name in names if name in data]
    return [text for value in values for text in (value if isinstance(value, list) else [value])]


def _passage(line: str, prefixes: list[str]) -> str:
    pieces = line.split()
    for at, piece in enumerate(pieces):
        forms = f" {words.indexed(piece)}"
        if any(prefix in forms for prefix in prefixes):
            start = max(at - _LEAD, 0) if len(line) > _SNIPPET else 0
            return "…" * bool(start) + one_line(" ".join(pieces[start:]), _SNIPPET)
    return ""
