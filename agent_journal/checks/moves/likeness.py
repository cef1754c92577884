"""How alike two texts are, and two paths. Symbols and whole files are measured in the same way."""

from __future__ import annotations

import posixpath
from collections.abc import Collection, Sequence
from functools import lru_cache
from itertools import pairwise, takewhile
from typing import NamedTuple

from agent_journal import code
from agent_journal.code.source import SourceText
from agent_journal.code.words import all_words, words

SAME_FILE = 0.5  # a file that is this like a missing one can be what that became


class Wording(NamedTuple):
    """The words of a text, and the pairs of them that stand side by side."""

    words: frozenset[bytes]
    pairs: frozenset[tuple[bytes, bytes]]
    length: int

    @classmethod
    def of(cls, said: Sequence[bytes], without: Collection[bytes] = ()) -> Wording:
        kept = [word for word in said if word not in without] if without else said
        return cls(frozenset(kept), frozenset(pairwise(kept)), len(kept))

    @classmethod
    def of_file(cls, path: str, content: bytes) -> Wording:
        source = SourceText(content)
        return cls.of([] if source.binary else words(path, source.text))

    def likeness(self, other: Wording) -> float:
        """From 0 to 1: the share of their words and pairs that both have."""
        total = len(self.words) + len(self.pairs) + len(other.words) + len(other.pairs)
        return 2 * self._shared(other) / total if total else 0.0

    def share_in(self, other: Wording) -> float:
        """From 0 to 1: how much of this the other has, whatever else it has."""
        return self._shared(other) / max(len(self.words) + len(self.pairs), 1)

    def _shared(self, other: Wording) -> int:
        return len(self.words & other.words) + len(self.pairs & other.pairs)


def folded(name: str) -> bytes:
    """One spelling for `_new_queue` and `NewQueue`."""
    spelled = name.encode(errors="replace")
    return b" ".join(all_words(spelled)) or spelled


def kind_of(path: str) -> str:
    """What the files have in common between which code can move: a language, or an ending."""
    return code.family(path) or posixpath.splitext(path)[1].lower()


@lru_cache(maxsize=8192)
def stem_of(path: str) -> bytes:
    """What `retry_queue.js` and `RetryQueue.ts` have in common."""
    name = path.rpartition("/")[2]
    return folded(name.rpartition(".")[0] or name).replace(b" ", b"")


def nearness(one: str, other: str) -> float:
    """From 0 to 1: how much of two paths is the same, from their start and from their end."""
    ours, theirs = one.split("/"), other.split("/")
    pairs = (
        zip(ours[:-1], theirs[:-1], strict=False),
        zip(ours[-2::-1], theirs[-2::-1], strict=False),
    )
    start, end = (sum(1 for _ in takewhile(lambda p: p[0] == p[1], each)) for each in pairs)
    folders = min(start + end, len(ours) - 1, len(theirs) - 1)
    return (folders + (stem_of(one) == stem_of(other))) / max(len(ours), len(theirs))
