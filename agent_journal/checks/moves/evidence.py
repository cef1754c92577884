"""How sure it is that one symbol is what a missing one became.

Wording, name and surroundings each make up for another. docs/moves.md has the table.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from functools import cached_property, lru_cache

from agent_journal.checks.moves.definitions import Definition, Definitions, Name
from agent_journal.checks.moves.likeness import stem_of
from agent_journal.code import fingerprint

MIN_WORDS = 10  # with fewer, two symbols are often alike by chance

_SIZE_FACTOR = 3  # past which two symbols are not compared, unless they have one name
_MIN_MEMBERS = 10  # fewer are shared by any two classes with one interface
_SMALL = 200  # bytes; a docstring or a comment can make such a symbol any size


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
    def is_telling(self) -> bool:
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
    def __init__(self, missing: Missing, candidate: Definition) -> None:
        self._missing = missing
        self._candidate = candidate
        self._keeps_name = candidate.name.own == missing.name.own
        self._keeps_full_name = candidate.name.full == missing.name.full
        self._is_at_home = candidate.path == missing.path or candidate.path in missing.successors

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
        place = 0.15 if self._is_at_home else 0.1 * self._keeps_file_name
        return alike + 0.1 * (alike == 1) + name + owner + place + 0.4 * self._kinship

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
            least = 0.75 if self._is_at_home else 0.85
            spelling = (
                _spelling(missing.name.own, self._candidate.name.own) if likeness > 0.5 else 0
            )
            is_long = words >= (MIN_WORDS if self._is_at_home else 2 * MIN_WORDS) - 8 * spelling**2
            return is_long and likeness >= least - 0.2 * spelling
        if missing.is_orphan and self._goes_with_its_class():
            return True
        if self._keeps_full_name and missing.name.owner:
            return likeness >= 0.3
        if self._is_at_home and not (missing.name.owner and self._candidate.name.owner):
            return likeness >= 0.4 and words >= 2
        if missing.has_common_name() and not (self._keeps_full_name and self._keeps_file_name):
            return likeness >= (0.5 if self._keeps_full_name else 0.6) and words >= 15
        return (likeness >= 0.4 and words >= 5) or (likeness >= 0.5 and words >= 3)

    def _goes_with_its_class(self) -> bool:
        ours, theirs = self._missing.name, self._candidate.name
        if self._keeps_full_name:
            return self._kinship >= 0.3
        spelling = _spelling(ours.of_owner, theirs.of_owner)
        if self._kinship >= (0.65 if self._is_at_home else 0.75) - 0.3 * spelling:
            return True
        return self._kinship >= 0.35 and self._class_keeps_its_members()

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
            is_enough = missing.is_telling or not missing.here or candidate.kind != "key"
        elif self._keeps_name:
            is_enough = missing.is_telling or (is_here and missing.is_orphan)
            if is_enough and missing.then and self._words < MIN_WORDS:
                # Every class that implements an interface may have this one line.
                return not missing.has_common_name() and self._is_identical
        else:
            # So do values: two constants may both be a day in seconds.
            is_enough = missing.is_telling and fingerprint.has_body(missing.fingerprint)
        is_enough |= is_here and fingerprint.distinctive(missing.fingerprint, nearby=True)
        return is_enough and self._is_identical

    def _has_same_parts(self) -> bool:
        """With no wording to compare, there are the name and the hashes of the pin."""
        missing = self._missing
        if not self._keeps_name:
            return False
        if missing.is_telling and self._keeps_body:
            return True
        if self._candidate.kind == "key":
            return False
        if not self._keeps_full_name:
            is_in_place = self._is_at_home and self._keeps_signature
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
    def _kinship(self) -> float:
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
