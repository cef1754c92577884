"""How alike two texts, paths or symbols are, and how to choose among those that were found."""

from __future__ import annotations

import posixpath
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from functools import cached_property, lru_cache
from itertools import pairwise, takewhile
from typing import NamedTuple, TypeVar

from agent_journal import code
from agent_journal.citations.parsed_files import ParsedFile
from agent_journal.code.source import SourceText
from agent_journal.code.symbols import merged
from agent_journal.code.words import all_words, words

SAME_FILE = 0.5  # a file that is this like a missing one can be what that became

T = TypeVar("T")

MARGIN = 0.08  # by which a winner is clear

_MAX_WORDS = 32

CONSTRUCTOR = b"()"  # stands for the name of a member that is named after its class

_TYPES = {"class", "interface", "enum", "struct", "union", "trait", "type", "impl"}
_HOLDS_MEMBERS = _TYPES | {"module", "namespace", "object"}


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


def distinctive_words(wording: Wording) -> list[bytes]:
    """The words to look for. Long ones are rare, whichever files have been read so far."""
    return sorted(wording.words, key=lambda word: (-len(word), word))[:_MAX_WORDS]


def winners(scores: Mapping[T, float]) -> list[T]:
    """The best, and all that come too close to it to tell."""
    best = max(scores.values(), default=0)
    return [each for each, score in scores.items() if score > best - MARGIN]


class Name(NamedTuple):
    """A qualified name, and the spellings by which it is compared."""

    full: str
    owner: str
    own: bytes
    of_owner: bytes

    @classmethod
    def of(cls, full: str) -> Name:
        owner, _, own = full.rpartition(".")
        last = owner.rpartition(".")[2]
        return cls(full, owner, CONSTRUCTOR if own == last else folded(own), folded(last))


class Definition:
    def __init__(
        self, source: Definitions, name: str, kind: str, spans: Sequence[Sequence[int]]
    ) -> None:
        self.source = source
        self.path = source.file.path
        self.name = Name.of(name)
        self.kind = kind
        self.spans = spans
        self.is_type = kind in _HOLDS_MEMBERS

    @property
    def is_member(self) -> bool:
        """Whether it belongs to a type, and not to a function or to nothing."""
        owner = self.source.by_name.get(self.name.owner)
        return owner.is_type if owner else bool(self.name.owner)

    @cached_property
    def size(self) -> int:
        starts = self.source.text.line_starts
        return sum(starts[last] - starts[first - 1] for first, last in self.spans)

    @property
    def text(self) -> bytes:
        return self.source.text_at(self.spans)

    @cached_property
    def wording(self) -> Wording | None:
        """Without its own name or its owner's. None if it shares its line with another symbol."""
        if not self.source.has_own_lines(self):
            return None
        return Wording.of(self.source.words_at(self.spans), (self.name.own, self.name.of_owner))

    def fingerprint(self, revision: int) -> str:
        seen = self.source.file.symbol(self.name.full, revision)
        return seen.fingerprint if seen else ""


class Definitions:
    """The symbols of one version of a file, each with its wording. Methods raise Unavailable."""

    def __init__(self, file: ParsedFile) -> None:
        self.file = file
        self._families: dict[str, Wording] = {}

    @cached_property
    def by_name(self) -> dict[str, Definition]:
        return {listed[0]: Definition(self, *listed) for listed in self.file.listing()}

    def called(self, own: bytes) -> list[Definition]:
        return self._by_own_name.get(own, [])

    def has_owner(self, owner: str) -> bool:
        """In Go and Rust, a file may have a type's methods and not the type."""
        return owner in self.by_name or owner in self._by_owner

    def member_names(self, owner: str) -> set[bytes]:
        return {each.name.own for each in self._by_owner.get(owner, ())}

    def family(self, owner: str) -> Wording:
        """The wording of a type with its members, wherever in the file those stand."""
        if owner not in self._families:
            family = [*filter(None, [self.by_name.get(owner)]), *self._by_owner.get(owner, ())]
            spans = merged(span for each in family for span in each.spans)
            self._families[owner] = Wording.of(self.words_at(spans), [Name.of(owner).own])
        return self._families[owner]

    def words_at(self, spans: Sequence[Sequence[int]]) -> list[bytes]:
        return words(self.file.path, self.text_at(spans))

    def text_at(self, spans: Sequence[Sequence[int]]) -> bytes:
        text, starts = self.text.text, self.text.line_starts
        return b"".join(text[starts[first - 1] : starts[last]] for first, last in spans)

    def has_own_lines(self, definition: Definition) -> bool:
        """On a line with several symbols, only one that holds all the others has it to itself."""
        first, name = definition.spans[0][0], definition.name.full
        if self._starts[first] == 1:
            return True
        inside = sum(each.spans[0][0] == first for each in self._by_owner.get(name, ()))
        return self._starts[first] == inside + 1

    @cached_property
    def text(self) -> SourceText:
        return code.source_text(self.file.path, self.file.content())

    @cached_property
    def _starts(self) -> Counter[int]:
        return Counter(each.spans[0][0] for each in self.by_name.values())

    @cached_property
    def _by_own_name(self) -> dict[bytes, list[Definition]]:
        found = defaultdict(list)
        for each in self.by_name.values():
            found[each.name.own].append(each)
        return found

    @cached_property
    def _by_owner(self) -> dict[str, list[Definition]]:
        found = defaultdict(list)
        for each in self.by_name.values():
            found[each.name.owner].append(each)
        return found
