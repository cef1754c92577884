"""The order of search hits and of a handshake."""

from __future__ import annotations

import math

from agent_journal.model import vitality, words
from agent_journal.model.kinds import KINDS
from agent_journal.model.records import Json, cited_items
from agent_journal.model.wording import one_line

MATCHES = ("exact-id", "id", "title", "summary", "properties")
COLUMNS = MATCHES[1:]

_SUMMARY = ("chosen", "rationale", "evidence", "ifWrong", "origin", "waitingOn")
_SNIPPET = 160
_LEAD = 5  # words before the match


def columns(data: Json) -> tuple[str, str, str, str]:
    """An entry's text for each of COLUMNS."""
    title, *rest = (field.name for field in KINDS[data["kind"]].fields)
    others = [name for name in rest if name not in _SUMMARY]
    properties = [*_texts(data, [*others, "subject", "kind"]), *(r for _, r in cited_items(data))]
    return data["id"], data[title], "\n".join(_texts(data, _SUMMARY)), "\n".join(properties)


def order(match: str, strength: float, title: str) -> tuple[int, float, str]:
    """Relevance first: no amount of use lifts a hit out of its tier."""
    return MATCHES.index(match), -strength, words.plain(title).casefold()


def snippet(data: Json, match: str, terms: list[words.Term]) -> str:
    """The passage that matched; for a match on id or title, how the entry goes on."""
    _, title, summary, properties = columns(data)
    texts = (properties, summary) if match == "properties" else (summary,)
    prefixes = tuple(f" {word}" for term in terms for spelling in term for word in spelling)
    for line in "\n".join(texts).splitlines():
        pieces = line.split()
        for at, piece in enumerate(pieces):
            forms = f" {words.indexed(piece)}"
            if any(prefix in forms for prefix in prefixes):
                start = max(at - _LEAD, 0) if len(line) > _SNIPPET else 0
                return "…" * bool(start) + one_line(" ".join(pieces[start:]), _SNIPPET)
    return one_line(summary or title, _SNIPPET)


def prominence(touched: float, strength: float, dependents: int, now: float) -> float:
    """For the handshake: recency, use and load, none of which can drown the others."""
    recency = vitality.faded(2.0, touched, now, vitality.HALF_LIFE_DAYS["standard"])
    return recency + math.log1p(strength) + math.log1p(dependents)


def _texts(data: Json, names: list[str] | tuple[str, ...]) -> list[str]:
    values = [data[name] for name in names if name in data]
    return [text for value in values for text in (value if isinstance(value, list) else [value])]
