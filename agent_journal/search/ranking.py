"""How well an entry answers a question, and the order of hits and of a handshake.

BM25F gives the order. It cannot say whether the best entry is any good, so an entry must also
cover enough of the question. docs/figures.md has the figures that the constants were chosen by.
"""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from agent_journal.model.kinds import KINDS
from agent_journal.model.records import Json, cited_items
from agent_journal.model.wording import one_line
from agent_journal.search import words
from agent_journal.search.words import STOP_WORDS
from agent_journal.store import vitality

# The columns of the index that make up each field. A generated id repeats the title.
# The index keeps no counts, which would be slow to read, but a column of the words that recur.
FIELDS = (("id", "title"), ("summary",), ("properties",), ("recurring",))

_FIELD_WEIGHTS = (4.0, 1.0, 0.7, 1.5)
_K1 = 1.2
_B = 0.6
# A few entries cannot show how rare a word is, so the journal counts as this much larger.
_IMAGINED_ENTRIES = 20
_GUESS = 0.7  # what a word counts for that only resembles the one that was asked for
# Outside the title, a word says less about an entry the more words stand around it.
_SHORT_TEXT = 30
_LONG_TEXT = 200
_RECURRING = 0.85
_IN_PASSING = 0.45
# The part of a question that an entry must cover, in the smallest and in the largest journal. The
# more entries there are, the likelier it is that one has a word by chance.
_ENOUGH = (0.27, 0.38)
_CLOSE = 0.6  # an entry with this part of the best answer's score is listed whatever it covers

EVERYDAY = 0.55  # the share of a word such as "limit"
VAGUE = 0.25  # and of one such as "use"

# For each of FIELDS, the entries that have a word there. An entry is known by a number.
Places = Sequence[set[int]]
NOWHERE: Places = [set() for _ in FIELDS]

# A model finds some entry nearest to any question, so the nearest must be near, and stand out.
_NEAR = 0.33
_STANDS_OUT = 0.15  # from the median entry
_FAINT = 0.15  # half of all unrelated questions have an entry this near
_WORDS = 0.2  # what the best match of words adds to a cosine

COLUMNS = ("id", "title", "summary", "properties")
PARTIAL = "partial"  # the match of an entry that has only some of the words
MEANING = "meaning"  # and of one that only a model finds
INEXACT = (PARTIAL, MEANING)
MATCHES = ("exact-id", *COLUMNS, *INEXACT)

_SUMMARY = ("chosen", "rationale", "evidence", "ifWrong", "origin", "waitingOn")
_SORTED_LENGTH = 100
_SNIPPET = 160
_LEAD = 5  # words before the match


class Topic(NamedTuple):
    """One thing that a question asks about, and where the journal has it."""

    sure: Places = NOWHERE
    guessed: Places = NOWHERE
    share: float = 1.0  # how much of a word it is
    vague: bool = False


def recurring(summary: str) -> str:
    """The words that an indexed text comes back to, and so is likely to be about."""
    counts = Counter(summary.split())
    often = 2 if counts.total() < _LONG_TEXT else 3
    return " ".join(word for word, n in counts.items() if n >= often and word not in STOP_WORDS)


class Scores(NamedTuple):
    good: dict[int, float]  # of each entry that covers enough of the question
    weak: dict[int, float]  # of every entry that has one of its topics


def scores(topics: list[Topic], lengths: Sequence[Mapping[int, int]]) -> Scores:
    """`lengths` are those of each field, in words."""
    entries = len(lengths[0])
    frequencies = [
        _normalised(weight, of) for weight, of in zip(_FIELD_WEIGHTS, lengths, strict=True)
    ]
    heading, *texts, _ = lengths
    credits = [
        dict.fromkeys(heading, 1.0),
        *map(_credits, texts),
        dict.fromkeys(heading, _RECURRING),
    ]
    score: dict[int, float] = defaultdict(float)
    covered: dict[int, float] = defaultdict(float)
    asked = 0.0
    having: list[set[int]] = []
    for topic in topics:
        frequency, credit = _presence(topic, frequencies, credits)
        rarity = _rarity(len(set().union(*topic.sure) or frequency), entries)
        # A word that many entries have does little for the order, but was still asked for.
        weight, part = topic.share * rarity, topic.share * math.sqrt(rarity)
        asked += part
        for entry, value in frequency.items():
            score[entry] += weight * value / (value + _K1)
            covered[entry] += part * credit[entry]
        if not topic.vague:
            having.append(set(frequency))
    if not having:  # a vague question is answered only by a title that repeats it
        return Scores({n: score[n] for n in score if all(n in t.sure[0] for t in topics)}, {})
    least, most = _ENOUGH
    enough = asked * (most - (most - least) * _IMAGINED_ENTRIES / (entries + _IMAGINED_ENTRIES))
    on_topic = set.union(*having)
    answers = set.intersection(*having) | {entry for entry in on_topic if covered[entry] >= enough}
    close = _CLOSE * max((score[entry] for entry in answers), default=math.inf)
    weak = {entry: score[entry] for entry in on_topic}
    return Scores({n: value for n, value in weak.items() if n in answers or value >= close}, weak)


def with_meaning(by_words: Scores, nearness: Mapping[int, float]) -> Scores:
    """`nearness` is each entry's cosine with the question."""
    good, best = by_words.good, max(nearness.values())
    # Two imagined unrelated entries let the only entry of a journal stand out.
    median = sorted([0.0, 0.0, *nearness.values()])[(len(nearness) + 1) // 2]
    if best >= max(_NEAR, median + _STANDS_OUT):
        least = _CLOSE * best
    else:  # What is nearer than every match of words is as worth reading as they are.
        least = max(_FAINT, max((nearness.get(n, 0.0) for n in good), default=math.inf))
    weight = _WORDS / max(good.values(), default=1.0)
    found = good.keys() | {n for n, value in nearness.items() if value >= least}
    faint = by_words.weak.keys() | {n for n, value in nearness.items() if value >= _FAINT}
    return Scores(
        {n: nearness.get(n, 0.0) + weight * good.get(n, 0.0) for n in found},
        {n: nearness.get(n, 0.0) for n in faint},
    )


def _presence(
    topic: Topic, frequencies: list[dict[int, float]], credits: list[dict[int, float]]
) -> tuple[dict[int, float], dict[int, float]]:
    """For each entry with the topic: its weighted frequency, and how fully it covers the topic."""
    frequency: dict[int, float] = {}
    credit: dict[int, float] = {}
    for field, (sure, guessed) in enumerate(zip(topic.sure, topic.guessed, strict=True)):
        frequency_here, credit_here = frequencies[field], credits[field]
        for entries, trust in ((sure, 1.0), (guessed - sure, _GUESS)):
            for entry in entries:
                frequency[entry] = frequency.get(entry, 0.0) + trust * frequency_here[entry]
                if (value := trust * credit_here[entry]) > credit.get(entry, 0.0):
                    credit[entry] = value
    return frequency, credit


def _rarity(having: int, entries: int) -> float:
    """BM25's inverse document frequency. A word that none has is as rare as one that one has."""
    having = max(having, 1)
    return math.log(1 + (entries + _IMAGINED_ENTRIES - having + 0.5) / (having + 0.5))


def _normalised(weight: float, lengths: Mapping[int, int]) -> dict[int, float]:
    slope = _B * len(lengths) / (sum(lengths.values()) or 1)
    return {entry: weight / (1 - _B + slope * length) for entry, length in lengths.items()}


def _credits(lengths: Mapping[int, int]) -> dict[int, float]:
    by_length = {
        length: _IN_PASSING + (1 - _IN_PASSING) * _SHORT_TEXT / (_SHORT_TEXT + length)
        for length in set(lengths.values())
    }
    return {entry: by_length[length] for entry, length in lengths.items()}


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
