"""Read a query as a question: what it asks about, and which entries speak of that."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from agent_journal.search import ranking, words
from agent_journal.search.index import Query, SearchIndex, all_of, any_of, starting, whole
from agent_journal.search.ranking import NOWHERE, Places, Topic
from agent_journal.search.words import (
    EVERYDAY_WORDS,
    IRREGULAR,
    STOP_WORDS,
    UNSPACED_STOP_WORDS,
    VAGUE_WORDS,
    stems,
)

# Spelled as a question is by then: `plain` takes the Thai vowel "am" apart.
_STOP = re.compile(words.plain("|".join(sorted(UNSPACED_STOP_WORDS, key=len, reverse=True))))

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
        self._topics: dict[str, Topic] = {}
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
    def scores(self) -> ranking.Scores:
        topics = list(self._topics.values())
        if not any(found for topic in topics for found in (*topic.sure, *topic.guessed)):
            return ranking.Scores({}, {})
        return ranking.scores(topics, self._index.lengths(self._entries))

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
                self._topics[self._stems[part]] = topic._replace(
                    share=topic.share / len(content_words)
                )

    def _read_run(self, run: str, *, alone: bool) -> None:
        def is_known(gram: str) -> bool:
            return not self._entries.isdisjoint(self._index.having(starting(gram)))

        for stretch in _stretches(run, is_known, alone=alone):
            self.words.append(stretch.piece)
            places = self._places([starting(stretch.text)]) if stretch.known else NOWHERE
            self.starts.add(stretch.text)
            self._topics[stretch.text] = Topic(places, share=stretch.share)

    def _topic(self, word: str) -> Topic:
        forms = self._forms(word)
        compounds = [f for pair in self._pairs if word in pair for f in self._forms("".join(pair))]
        if self._is_form(word, VAGUE_WORDS):
            if not (compounds and self._is_known(compounds)):
                return Topic(self._places(map(whole, forms)), share=ranking.VAGUE, vague=True)
            forms = []
        sure = self._places(map(whole, [*forms, *compounds]))
        self.starts.update(forms, compounds)
        if self._is_form(word, EVERYDAY_WORDS):  # a real word, so nothing is guessed
            return Topic(sure, share=ranking.EVERYDAY)
        if not (forms and _SHORTEST_START <= len(word) <= _LONGEST_WORD):
            return Topic(sure)
        guesses = self._relatives(word)
        if not any(sure) and not self._is_started(word):
            guesses += self._mistyped(word)
        return Topic(sure, self._places(guesses))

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

    def _places(self, queries: Iterable[Query]) -> Places:
        query = any_of(queries)
        return [self._index.having(query, field) & self._entries for field in ranking.FIELDS]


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
    run = _STOP.sub(" ", run)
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
