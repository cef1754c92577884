"""Read a query as a question: what it asks about, and how well each entry answers it."""

from __future__ import annotations

import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from agent_journal.search import words
from agent_journal.search.index import FIELDS, Query, SearchIndex, all_of, any_of, starting, whole
from agent_journal.search.words import (
    EVERYDAY_WORDS,
    IRREGULAR,
    STOP_WORDS,
    UNSPACED_STOP_WORDS,
    VAGUE_WORDS,
    stems,
)

# Spelled as a question is by then: `plain` takes the Thai vowel "am" apart.
_STOP = words.plain("|".join(sorted(UNSPACED_STOP_WORDS, key=len, reverse=True)))

_SHORTEST_START = 4  # `auth` may mean `authentication`, but `cat` does not mean `catalog`
_SHORTEST_PART = 3  # of a word that the journal writes as two
_LONGEST_WORD = 40  # nothing longer is guessed at
_LONGEST_RUN = 200  # of a script without spaces
_INFLECTED = re.compile(r"(ed|ing|(?<!er)(?<!ion)(?<!ing)(?<!ment)s)$")
_COMMON = STOP_WORDS | VAGUE_WORDS | EVERYDAY_WORDS  # `pass` is not short for `passport`


class _Script(NamedTuple):
    characters: str
    gram: int  # the length of the stretches that are looked up
    word: float  # about how many characters a word has


_CONTENT = (
    _Script(words.HAN, 2, 2),
    _Script(words.HANGUL, 2, 3),
    _Script(words.KATAKANA, 3, 5),
    _Script(words.THAI, 3, 4),
)
_HIRAGANA = _Script(words.HIRAGANA, 2, 4)


class Question:
    """`entries` are the numbers of those that are searched. The index may hold others."""

    def __init__(self, query: str, index: SearchIndex, entries: set[int]) -> None:
        self._index = index
        self._entries = entries
        self._topics: dict[str, _Topic] = {}
        self.words: list[str] = []  # what was looked for
        self.corrected: dict[str, str] = {}  # what each typo was taken for
        self.starts: set[str] = set()  # of the words that count as a match

        chunks = list(dict.fromkeys(words.chunks(query)))[: words.MAX_TERMS]
        spaced = [words.parts(chunk) for chunk in chunks if not words.is_unspaced(chunk)]
        joined = ["".join(parts) for parts in spaced]
        # The journal may write `time out` as one word.
        self._pairs = [(a, b) for a, b in pairwise(joined) if not {a, b} <= STOP_WORDS]
        every = [*joined, *(part for parts in spaced for part in parts), *map("".join, self._pairs)]
        self._stems = stems([*every, *VAGUE_WORDS, *EVERYDAY_WORDS])
        for chunk in chunks:
            if words.is_unspaced(chunk):
                self._read_run(chunk[:_LONGEST_RUN], alone=len(chunks) == 1)
            else:
                self._read_identifier(words.parts(chunk))
        self.words = list(dict.fromkeys(self.words))

    @cached_property
    def scores(self) -> Scores:
        topics = list(self._topics.values())
        if not any(found for topic in topics for found in (*topic.sure, *topic.guessed)):
            return Scores({}, {})
        return _scores(topics, list(_fields(self._index, self._entries)), len(self._entries))

    def _read_identifier(self, parts: tuple[str, ...]) -> None:
        """As one word if the journal has that, and else by its parts."""
        joined = "".join(parts)
        if len(parts) == 1 or self._is_known(self._forms(joined)):
            parts = (joined,)
        content_words = [part for part in parts if part not in STOP_WORDS and len(part) > 1]
        for part in content_words[: words.MAX_TERMS - len(self._topics)]:
            self.words.append(part)
            if self._stems[part] not in self._topics:
                topic = self._topic(part)
                share = topic.share / len(content_words)
                self._topics[self._stems[part]] = topic._replace(share=share)

    def _read_run(self, run: str, *, alone: bool) -> None:
        for stretch in _stretches(run, self._is_started, alone=alone):
            self.words.append(stretch.piece)
            places = self._places([starting(stretch.text)]) if stretch.known else _NOWHERE
            self.starts.add(stretch.text)
            self._topics[stretch.text] = _Topic(places, share=stretch.share)

    def _topic(self, word: str) -> _Topic:
        forms = self._forms(word)
        compounds = [f for pair in self._pairs if word in pair for f in self._forms("".join(pair))]
        if self._is_form(word, VAGUE_WORDS):
            if not (compounds and self._is_known(compounds)):
                return _Topic(self._places(map(whole, forms)), share=_VAGUE, vague=True)
            forms = []
        sure = self._places(map(whole, [*forms, *compounds]))
        self.starts.update(forms, compounds)
        if self._is_form(word, EVERYDAY_WORDS):  # a real word, so nothing is guessed
            return _Topic(sure, share=_EVERYDAY)
        if not (forms and _SHORTEST_START <= len(word) <= _LONGEST_WORD):
            return _Topic(sure)
        guesses = self._relatives(word)
        if not any(sure) and not self._is_started(word):
            guesses += self._mistyped(word)
        return _Topic(sure, self._places(guesses))

    def _relatives(self, word: str) -> list[Query]:
        """Longer and shorter words for what may be the same: `postgres` and `postgresql`."""
        stem = self._stems[word]
        start = stem if len(stem) > _SHORTEST_START and word.startswith(stem) else word
        shorter = [word[:end] for end in range(_SHORTEST_START, len(word) - 1)]
        self.starts.add(start)
        return [starting(start), *(whole(w) for w in shorter if w not in _COMMON)]

    def _mistyped(self, word: str) -> list[Query]:
        """What a word that no entry has may be: one with a typo, or two run together."""
        stem = self._stems[word]
        meant = {
            other: other_stem
            for other, other_stem in self._index.resembling(word, stem)
            if words.is_typo(word, other) or words.is_typo_of_stem(stem, other_stem)
        }
        meant = {w: s for w, s in meant.items() if w not in STOP_WORDS and self._is_known([w])}
        if meant:
            self.corrected[word] = min(meant, key=lambda w: (not words.is_typo(word, w), w))
        forms = {form for other_stem in meant.values() for form in self._index.forms(other_stem)}
        self.starts.update(forms)
        cuts = range(_SHORTEST_PART, len(word) - _SHORTEST_PART + 1)
        halves = [(word[:cut], word[cut:]) for cut in cuts]
        halves = [pair for pair in halves if STOP_WORDS.isdisjoint(pair)]
        self._stems |= stems(second for _, second in halves)
        return [
            *map(whole, forms),
            *(all_of([whole(a), any_of(map(whole, self._forms(b)))]) for a, b in halves),
        ]

    def _is_form(self, word: str, listed: frozenset[str]) -> bool:
        """`provided` is a form of `provide`. `provider` has that stem too, but is a new word."""
        if word in listed:
            return True
        is_inflected = word in IRREGULAR or _INFLECTED.search(word) is not None
        return is_inflected and any(self._stems[word] == self._stems[other] for other in listed)

    def _forms(self, word: str) -> list[str]:
        return list({word, *self._index.forms(self._stems[word])})

    def _is_known(self, forms: list[str]) -> bool:
        return not self._entries.isdisjoint(self._index.having(any_of(map(whole, forms))))

    def _is_started(self, word: str) -> bool:
        return not self._entries.isdisjoint(self._index.having(starting(word)))

    def _places(self, queries: Iterable[Query]) -> _Places:
        query = any_of(queries)
        return [self._index.having(query, field) & self._entries for field in FIELDS]


class _Stretch(NamedTuple):
    text: str
    share: float  # how much of a word it is
    piece: str  # the part of the question that it lies in
    known: bool


def _stretches(run: str, is_known: Callable[[str], bool], *, alone: bool) -> Iterator[_Stretch]:
    """The topics of a question in a script without spaces.

    There is no dictionary to find its words by. The stretches of it that the journal has stand in
    for them. Hiragana mostly spells grammar, so it counts only in a question that has nothing else.
    """
    run = re.sub(_STOP, " ", run)
    only_hiragana = alone and re.fullmatch(f"[{words.HIRAGANA}]+", run)
    for script in [_HIRAGANA] if only_hiragana else _CONTENT:
        for piece in re.findall(f"[{script.characters}]+", run):
            yield from _of_piece(piece, script, is_known)


def _of_piece(piece: str, script: _Script, is_known: Callable[[str], bool]) -> Iterator[_Stretch]:
    size = min(script.gram, len(piece))
    word = min(script.word, max(len(piece), 2))  # a lone character is half a word
    grams = enumerate(words.grams(piece, size))
    spans = [range(at, at + size) for at, gram in grams if is_known(gram)]
    covering = Counter(at for span in spans for at in span)
    for span in spans:
        characters = sum(1 / covering[at] for at in span)
        yield _Stretch(piece[span.start : span.stop], characters / word, piece, known=True)
    if rest := "".join(character for at, character in enumerate(piece) if at not in covering):
        yield _Stretch(rest, len(rest) / word, piece, known=False)


# The ranking. BM25F gives the order. It cannot say whether the best entry is any good, so an entry
# must also cover enough of the question. docs/figures.md has the figures behind the constants.

_FIELD_WEIGHTS = (4.0, 1.0, 0.7, 1.5)
_K1 = 1.2
_B = 0.6
# A few entries cannot show how rare a word is, so the journal counts as this much larger.
_IMAGINED_ENTRIES = 20
_GUESS = 0.7  # what a word counts for that only resembles the one that was asked for
# Outside the title, a word says less about an entry the more words stand around it.
_SHORT_TEXT = 30
_IN_PASSING = 0.45
_FIXED_CREDITS = (1.0, None, None, 0.85)  # for those of FIELDS whose length does not count
# The part of a question that an entry must cover, in the smallest and in the largest journal. The
# more entries there are, the likelier it is that one has a word by chance.
_ENOUGH = (0.27, 0.38)
_CLOSE = 0.6  # an entry with this part of the best answer's score is listed whatever it covers

_EVERYDAY = 0.55  # the share of a word such as "limit"
_VAGUE = 0.25  # and of one such as "use"

# For each of FIELDS, the entries that have a word there. An entry is known by a number.
_Places = Sequence[set[int]]
_NOWHERE: _Places = [set() for _ in FIELDS]

# A model finds some entry nearest to any question, so the nearest must be near, and stand out.
_NEAR = 0.33
_STANDS_OUT = 0.15  # from the median entry
_FAINT = 0.15  # half of all unrelated questions have an entry this near
_WORDS = 0.2  # what the best match of words adds to a cosine


class _Topic(NamedTuple):
    """One thing that a question asks about, and where the journal has it."""

    sure: _Places = _NOWHERE
    guessed: _Places = _NOWHERE
    share: float = 1.0  # how much of a word it is
    vague: bool = False


class Scores(NamedTuple):
    good: dict[int, float]  # of each entry that covers enough of the question
    weak: dict[int, float]  # of every entry that has one of its topics

    def with_meaning(self, nearness: Mapping[int, float]) -> Scores:
        """`nearness` is each entry's cosine with the question."""
        good, best = self.good, max(nearness.values())
        # Two imagined unrelated entries let the only entry of a journal stand out.
        median = sorted([0.0, 0.0, *nearness.values()])[(len(nearness) + 1) // 2]
        if best >= max(_NEAR, median + _STANDS_OUT):
            least = _CLOSE * best
        else:  # What is nearer than every match of words is as worth reading as they are.
            least = max(_FAINT, max((nearness.get(n, 0.0) for n in good), default=math.inf))
        weight = _WORDS / max(good.values(), default=1.0)
        found = good.keys() | {n for n, value in nearness.items() if value >= least}
        faint = self.weak.keys() | {n for n, value in nearness.items() if value >= _FAINT}
        return Scores(
            {n: nearness.get(n, 0.0) + weight * good.get(n, 0.0) for n in found},
            {n: nearness.get(n, 0.0) for n in faint},
        )


class _Field(NamedTuple):
    """What a word in one of FIELDS is worth, which depends on how long the field is."""

    lengths: Sequence[int]  # by entry
    frequency: dict[int, float]  # by length: what it adds to BM25F's weighted frequency
    credit: dict[int, float]  # by length: how fully it covers its topic


def _fields(index: SearchIndex, entries: set[int]) -> Iterator[_Field]:
    for lengths, weight, fixed in zip(index.lengths(), _FIELD_WEIGHTS, _FIXED_CREDITS, strict=True):
        own = list(map(lengths.__getitem__, entries))
        slope, distinct = _B * len(own) / (sum(own) or 1), set(own)
        frequency = {n: weight / (1 - _B + slope * n) for n in distinct}
        credit = {
            n: fixed or _IN_PASSING + (1 - _IN_PASSING) * _SHORT_TEXT / (_SHORT_TEXT + n)
            for n in distinct
        }
        yield _Field(lengths, frequency, credit)


def _scores(topics: list[_Topic], fields: list[_Field], entries: int) -> Scores:
    score: dict[int, float] = defaultdict(float)
    covered: dict[int, float] = defaultdict(float)
    asked = 0.0
    having: list[set[int]] = []
    for topic in topics:
        frequency, credit = _presence(topic, fields)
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


def _presence(topic: _Topic, fields: list[_Field]) -> tuple[dict[int, float], dict[int, float]]:
    """For each entry with the topic: its weighted frequency, and how fully it covers the topic."""
    frequency: dict[int, float] = {}
    credit: dict[int, float] = {}
    for field, sure, guessed in zip(fields, topic.sure, topic.guessed, strict=True):
        lengths, frequencies, credits = field
        for entries, trust in ((sure, 1.0), (guessed - sure, _GUESS)):
            for entry in entries:
                length = lengths[entry]
                frequency[entry] = frequency.get(entry, 0.0) + trust * frequencies[length]
                if (value := trust * credits[length]) > credit.get(entry, 0.0):
                    credit[entry] = value
    return frequency, credit


def _rarity(having: int, entries: int) -> float:
    """BM25's inverse document frequency. A word that none has is as rare as one that one has."""
    having = max(having, 1)
    return math.log(1 + (entries + _IMAGINED_ENTRIES - having + 0.5) / (having + 0.5))
