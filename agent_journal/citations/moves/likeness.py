"""How alike two texts, paths or symbols are, and how sure it is that one became the other."""

from __future__ import annotations

import posixpath
import re
import string
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from functools import cache, cached_property, lru_cache
from itertools import pairwise, takewhile
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from agent_journal import code
from agent_journal.citations.parsed_files import ParsedFile
from agent_journal.code import fingerprint, formats
from agent_journal.code.source import SourceText
from agent_journal.code.symbols import merged

if TYPE_CHECKING:
    from agent_journal.code.syntax.lexer import Lexer

T = TypeVar("T")

MARGIN = 0.08  # by which a winner is clear
MIN_WORDS = 10  # with fewer, two symbols are often alike by chance
CONSTRUCTOR = b"()"  # stands for the name of a member that is named after its class

_MAX_WORDS = 32
_SIZE_FACTOR = 3  # past which two symbols are not compared, unless they have one name
_MIN_MEMBERS = 10  # fewer are shared by any two classes with one interface
_SMALL = 200  # bytes; a docstring or a comment can make such a symbol any size

_TYPES = {"class", "interface", "enum", "struct", "union", "trait", "type", "impl"}
_HOLDS_MEMBERS = _TYPES | {"module", "namespace", "object"}


# The words of a text: its names, numbers and quoted words. They have no letter case and no
# underscores, so `new_queue` and `NewQueue` are one word.


_KEPT = (string.ascii_letters + string.digits).encode() + bytes(range(128, 256))
_FOLDED = bytes(byte if byte in _KEPT else 32 for byte in range(256)).lower()

# These come and go when a method becomes a function, and all code has them.
_KEYWORDS = frozenset(
    b"abstract and as async await class cls const crate def default do else end export extends"
    b" final fn for fun func function if impl implements import in interface is let mut new not or"
    b" override private protected pub public readonly return self static struct then this throws"
    b" val var void".split()
)


def all_words(text: bytes) -> list[bytes]:
    """In order, with keywords and the words of comments. It is many times faster than `words`."""
    return text.translate(_FOLDED, b"_").split()


def words(path: str, text: bytes) -> list[bytes]:
    """In order, without keywords or comments. `text` is a file, or a definition from one."""
    if language := formats.language(path):
        text = b" ".join(
            filter(None, _comments(language.table.lexer, language.docstrings).split(text))
        )
    return [word for word in all_words(text) if word not in _KEYWORDS]


@cache
def _comments(lexer: Lexer, docstrings: bytes) -> re.Pattern[bytes]:
    """Splitting by it drops the comments, and keeps the strings, which may look like comments."""
    return re.compile(b"%b|%b|(%b)" % (lexer.comments, docstrings, lexer.strings))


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
    """One symbol in one version of a file."""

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


@dataclass(frozen=True)
class Missing:
    """What is known of a symbol that is no longer where it was pinned."""

    path: str
    name: Name
    fingerprint: str
    revision: int
    then: Definition | None  # None if this clone lacks the pinned file
    successors: Sequence[str]  # what its file became
    here: Definitions | None  # its file, if that is still there
    has_common_name: Callable[[], bool]

    @cached_property
    def is_distinctive(self) -> bool:
        """Whether the same code anywhere else is no coincidence."""
        return fingerprint.distinctive(self.fingerprint)

    @cached_property
    def is_orphan(self) -> bool:
        """Whether its class has gone too."""
        owner = self.name.owner
        return bool(owner) and not (self.here and self.here.has_owner(owner))

    def rival(self, other: Definition) -> Missing:
        """Another symbol that has gone, to see whether it has the better claim."""
        rival = replace(self, name=other.name, fingerprint="", then=other, path=other.path)
        return rival if other.path == self.path else replace(rival, successors=(), here=None)


class Evidence:
    """How sure it is that a candidate is what a missing symbol became.

    Wording, name and surroundings each make up for another. docs/figures.md has the table.
    """

    def __init__(self, missing: Missing, candidate: Definition) -> None:
        self._missing = missing
        self._candidate = candidate
        self._keeps_name = candidate.name.own == missing.name.own
        self._keeps_full_name = candidate.name.full == missing.name.full
        self._is_in_same_file = (
            candidate.path == missing.path or candidate.path in missing.successors
        )

    def suffices(self) -> bool:
        if not self._keeps_name and not self._is_comparable():
            return False
        if self.likeness is None:
            return self._is_same_code() or self._has_same_parts()
        # Fingerprints take a parse, so they are asked only where the wording leaves room.
        may_be_same = self.likeness >= 0.6 or (self._words < 3 and max(self._lengths) < 6)
        return self._is_alike(self.likeness) or (may_be_same and self._is_same_code())

    def strength(self) -> float:
        """For choosing between candidates. The likeness of the wording is worth up to 1."""
        missing, candidate = self._missing, self._candidate
        ours, theirs, alike = missing.name, candidate.name, self.likeness
        if alike is None:
            alike = 1 if self._is_identical else 0.5 + 0.3 * self._keeps_body
        elif alike < 0.3 and not self._keeps_name:
            return alike
        name = 0.4 if self._keeps_name else 0.25 * _spelling(ours.own, theirs.own)
        owner = 0.1 * (ours.of_owner == theirs.of_owner) + 0.1 * (ours.owner == theirs.owner)
        place = 0.15 if self._is_in_same_file else 0.1 * self._keeps_file_name
        return alike + 0.1 * (alike == 1) + name + owner + place + 0.4 * self._class_likeness

    @cached_property
    def likeness(self) -> float | None:
        """None if either has no wording of its own."""
        ours = self._missing.then and self._missing.then.wording
        theirs = ours and self._candidate.wording
        if not (ours and theirs):
            return None
        return ours.likeness(theirs) if ours.length or theirs.length else 1.0

    def _is_comparable(self) -> bool:
        then, candidate = self._missing.then, self._candidate
        if then is None:
            return True
        smaller, larger = sorted([then.size, candidate.size])
        return then.is_type == candidate.is_type and larger < _SIZE_FACTOR * max(smaller, _SMALL)

    def _is_alike(self, likeness: float) -> bool:
        missing, words = self._missing, self._words
        if self._candidate.kind == "key":
            return likeness >= 0.7 and words >= MIN_WORDS
        if not self._keeps_name:
            least = 0.75 if self._is_in_same_file else 0.85
            spelling = (
                _spelling(missing.name.own, self._candidate.name.own) if likeness > 0.5 else 0
            )
            is_long = (
                words >= (MIN_WORDS if self._is_in_same_file else 2 * MIN_WORDS) - 8 * spelling**2
            )
            return is_long and likeness >= least - 0.2 * spelling
        if missing.is_orphan and self._goes_with_its_class():
            return True
        if self._keeps_full_name and missing.name.owner:
            return likeness >= 0.3
        if self._is_in_same_file and not (missing.name.owner and self._candidate.name.owner):
            return likeness >= 0.4 and words >= 2
        if missing.has_common_name() and not (self._keeps_full_name and self._keeps_file_name):
            return likeness >= (0.5 if self._keeps_full_name else 0.6) and words >= 15
        return (likeness >= 0.4 and words >= 5) or (likeness >= 0.5 and words >= 3)

    def _goes_with_its_class(self) -> bool:
        ours, theirs = self._missing.name, self._candidate.name
        if self._keeps_full_name:
            return self._class_likeness >= 0.3
        spelling = _spelling(ours.of_owner, theirs.of_owner)
        if self._class_likeness >= (0.65 if self._is_in_same_file else 0.75) - 0.3 * spelling:
            return True
        return self._class_likeness >= 0.35 and self._class_keeps_its_members()

    def _class_keeps_its_members(self) -> bool:
        """A large class is known by the names of its members, though their code was reworked."""
        then, candidate = self._missing.then, self._candidate
        if then is None:
            return False
        ours, theirs = (each.source.member_names(each.name.owner) for each in (then, candidate))
        return len(ours & theirs) >= max(_MIN_MEMBERS, 0.6 * len(ours))

    def _is_same_code(self) -> bool:
        missing, candidate = self._missing, self._candidate
        is_here = candidate.path == missing.path
        if self._keeps_full_name:
            # Settings repeat: the same key and value in another file is no sign of a move.
            is_enough = missing.is_distinctive or not missing.here or candidate.kind != "key"
        elif self._keeps_name:
            is_enough = missing.is_distinctive or (is_here and missing.is_orphan)
            if is_enough and missing.then and self._words < MIN_WORDS:
                # Every class that implements an interface may have this one line.
                return not missing.has_common_name() and self._is_identical
        else:
            # So do values: two constants may both be a day in seconds.
            is_enough = missing.is_distinctive and fingerprint.has_body(missing.fingerprint)
        is_enough |= is_here and fingerprint.distinctive(missing.fingerprint, nearby=True)
        return is_enough and self._is_identical

    def _has_same_parts(self) -> bool:
        """With no wording to compare, there are the name and the hashes of the pin."""
        missing = self._missing
        if not self._keeps_name:
            return False
        if missing.is_distinctive and self._keeps_body:
            return True
        if self._candidate.kind == "key":
            return False
        if not self._keeps_full_name:
            is_in_place = self._is_in_same_file and self._keeps_signature
            return missing.is_orphan and (is_in_place or self._goes_with_its_class())
        if missing.is_orphan or (self._keeps_file_name and not missing.here):
            return True
        # Without the old file, nothing tells this `main()` from one that was always there.
        is_function = fingerprint.has_body(missing.fingerprint)
        return missing.then is not None and is_function and self._keeps_signature

    @property
    def _words(self) -> int:
        return min(self._lengths)

    @property
    def _lengths(self) -> list[int]:
        wordings = (each and each.wording for each in (self._missing.then, self._candidate))
        return [each.length if each else 0 for each in wordings]

    @cached_property
    def _class_likeness(self) -> float:
        """From 0 to 1: how like its class is to the one that the missing symbol had."""
        then, candidate = self._missing.then, self._candidate
        if not (then and then.is_member and candidate.is_member):
            return 0
        ours, theirs = (each.source.family(each.name.owner) for each in (then, candidate))
        # A class that took in another is little like it, but has all of it.
        likeness = ours.likeness(theirs)
        return max(likeness, (likeness + ours.share_in(theirs)) / 2)

    @property
    def _keeps_file_name(self) -> bool:
        return stem_of(self._candidate.path) == stem_of(self._missing.path)

    @property
    def _is_identical(self) -> bool:
        return fingerprint.differences(self._missing.fingerprint, self._fingerprint) == ()

    @property
    def _keeps_body(self) -> bool:
        return fingerprint.same_body(self._missing.fingerprint, self._fingerprint)

    @property
    def _keeps_signature(self) -> bool:
        changes = fingerprint.differences(self._missing.fingerprint, self._fingerprint)
        return changes is not None and "signature" not in changes

    @cached_property
    def _fingerprint(self) -> str:
        return self._candidate.fingerprint(self._missing.revision)


@lru_cache(maxsize=4096)
def _spelling(one: bytes, other: bytes) -> float:
    """From 0 to 1: how alike two names are."""
    return SequenceMatcher(None, one[:100], other[:100]).ratio()
