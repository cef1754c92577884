"""The topics of a question in a script without spaces.

There is no dictionary to find its words by. The stretches of it that the journal has stand in for
them, and each is worth the characters that it covers.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterator
from typing import NamedTuple

from agent_journal.model import words
from agent_journal.model.common_words import UNSPACED_STOP_WORDS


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
# Spelled as a question is by then: `plain` takes the Thai vowel "am" apart.
_STOP = re.compile(words.plain("|".join(sorted(UNSPACED_STOP_WORDS, key=len, reverse=True))))


class Stretch(NamedTuple):
    text: str
    share: float  # how much of a word it is
    piece: str  # the part of the question that it lies in
    known: bool


def stretches(run: str, is_known: Callable[[str], bool], *, alone: bool) -> Iterator[Stretch]:
    """Hiragana mostly spells grammar, so it counts only in a question that has nothing else."""
    run = _STOP.sub(" ", run)
    only_hiragana = alone and re.fullmatch(f"[{words.HIRAGANA}]+", run)
    for script in [_HIRAGANA] if only_hiragana else _CONTENT:
        for piece in re.findall(f"[{script.characters}]+", run):
            yield from _of_piece(piece, script, is_known)


def _of_piece(piece: str, script: _Script, is_known: Callable[[str], bool]) -> Iterator[Stretch]:
    size = min(script.gram, len(piece))
    word = min(script.word, max(len(piece), 2))  # a lone character is half a word
    grams = enumerate(words.grams(piece, size))
    spans = [range(at, at + size) for at, gram in grams if is_known(gram)]
    covering = Counter(at for span in spans for at in span)
    for span in spans:
        characters = sum(1 / covering[at] for at in span)
        yield Stretch(piece[span.start : span.stop], characters / word, piece, known=True)
    if rest := "".join(character for at, character in enumerate(piece) if at not in covering):
        yield Stretch(rest, len(rest) / word, piece, known=False)
