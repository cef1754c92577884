"""The words of a rule's sentence: split at spaces, grouped by quotes; a backslash is itself."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import NamedTuple

_CLOSERS = {'"': '"', "'": "'", "“": "”", "‘": "’"}
_WORD = re.compile(r"\S+")


class Word(NamedTuple):
    text: str
    quoted: bool = False  # then it is never a keyword

    def is_any(self, *keywords: str) -> bool:
        return not self.quoted and self.text in keywords

    def __str__(self) -> str:
        quote = "'" if re.search(r'"(?:\s|$)', self.text) else '"'
        return f"{quote}{self.text}{quote}" if self.quoted else self.text


class UnclosedQuote(ValueError):
    def __init__(self, words: list[Word]) -> None:
        """`words` are those of the sentence, had the quote closed after its first word."""
        super().__init__("a quote is not closed")
        self.words = words


def split(sentence: str) -> list[Word]:
    """A quote counts only at the edge of a word, so `log("x")` and `don't` stay as they are."""
    words, at, closed = [], 0, True
    while found := _WORD.search(sentence, at):
        closer = _CLOSERS.get(found[0][0])
        end = closer and re.compile(closer + r"(?!\S)").search(sentence, found.start() + 1)
        if end:
            words.append(Word(sentence[found.start() + 1 : end.start()], quoted=True))
        else:
            words.append(Word(found[0], quoted=bool(closer)))
            closed = closed and not closer
        at = (end or found).end()
    if not closed:
        raise UnclosedQuote(words)
    return words


def joined(words: Iterable[Word]) -> str:
    return " ".join(map(str, words))
