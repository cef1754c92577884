"""Where one missing symbol went. Content finds the candidates; history only rules some out."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from functools import cache, cached_property, lru_cache
from itertools import groupby, islice

from agent_journal import code
from agent_journal.citations import covered
from agent_journal.citations.moves.candidates import MoveCandidates
from agent_journal.citations.moves.likeness import (
    CONSTRUCTOR,
    MARGIN,
    Definition,
    Definitions,
    Name,
    Wording,
    distinctive_words,
    kind_of,
    nearness,
    stem_of,
    winners,
)
from agent_journal.citations.moves.search_state import SearchState
from agent_journal.citations.parsed_files import ParsedFile
from agent_journal.code import REMNANTS, fingerprint
from agent_journal.code.fingerprint import NEWEST
from agent_journal.git.snapshot import Snapshot
from agent_journal.model.records import Pin

_PARSED = 4  # files for each way of looking
_READ = 12  # files that are looked at, to choose those
_COMMON = 8
_READ_FOR_A_NAME = 40
_WITH_NAME, _WITHOUT_NAME = 0.3, 0.6  # how much of a symbol's wording a file has to hold
_LONG, _WITHOUT_NAME_IF_LONG = 300, 0.4  # words; so many are not shared by chance
_ALL_PARSED = 2 * 2**20  # bytes that are searched in full when there are no words to go by
_DEFINES = re.compile(
    rb"\b(?:class|def|func|fun|fn|function|type|struct|interface|enum|trait|module|record|object"
    rb"|const|static|let|var|val|define|union)\s+(?:\([^()]*\)\s*|[\w:]+(?:\.|::)|\*\s*)?$"
)
_USES = re.compile(
    rb"^\s*(?://|/?\*|# |(?:import|from|use)\b)"
    rb"|(?:\b(?:new|return|await|extends|implements|if|in) |(?<!exports)(?<!prototype)(?<!self)"
    rb"(?<!this)\.|[=:,] |[(<\[!&@])$"
)

MIN_WORDS = 10  # with fewer, two symbols are often alike by chance

_SIZE_FACTOR = 3  # past which two symbols are not compared, unless they have one name
_MIN_MEMBERS = 10  # fewer are shared by any two classes with one interface
_SMALL = 200  # bytes; a docstring or a comment can make such a symbol any size

_UNRELATED, _COPY = 0.5, 0.8  # likenesses
_MAX_RIVALS = 400
_MAX_NAMESAKE_FILES = 4
_MAX_EXAMINED = 20


class SymbolSearch:
    """Gathers and weighs the candidates for one missing symbol. Methods raise Unavailable."""

    def __init__(self, state: SearchState, path: str, pin: Pin, origin: Snapshot | None) -> None:
        self._state = state
        self._path = path
        self._pin = pin
        self._origin = origin
        self._name = Name.of(pin.symbol)
        self._files = LikelyFiles(state.candidates, path, origin)
        self._is_gone = state.snapshot.locate(path).kind != "file"

    def intact_in_successor(self) -> ParsedFile | None:
        """What its file became, if that has it as it was pinned. The old file is not parsed."""
        pin = self._pin
        file = self._state.file(self.successors[0]) if len(self.successors) == 1 else None
        now = file and file.symbol(pin.symbol, fingerprint.revision_of(pin.fingerprint))
        return file if now and now.fingerprint == pin.fingerprint else None

    def found(self) -> list[Definition]:
        """The clear winner, or all that come close to being it."""
        if same := self._in_successor():
            return [same, *self._copies_beside(same)]
        weighed = ((each, Evidence(self.missing, each)) for each in self._candidates())
        scores = {each: evidence.strength() for each, evidence in weighed if evidence.suffices()}
        kept: dict[Definition, float] = {}
        for candidate in sorted(scores, key=lambda each: -scores[each])[:_MAX_EXAMINED]:
            if scores[candidate] <= max(kept.values(), default=0) - MARGIN:
                break
            if not self._is_taken(candidate):
                kept[candidate] = scores[candidate]
        return winners(kept)

    def namesakes(self) -> list[Definition]:
        """The new symbols that have just its name."""
        paths = self._files.by_name(self._name, with_owner=True)
        named = (source.by_name.get(self._name.full) for source in self._definitions(paths))
        return [each for each in named if each and not self._stood_beside(each)]

    def changes(self, file: ParsedFile, name: str) -> tuple[str, ...]:
        """The kinds of change between the missing symbol and one that it became."""
        missing = self.missing
        now = file.symbol(name, missing.revision)
        changes = fingerprint.differences(missing.fingerprint, now.fingerprint) if now else None
        old = covered.pinned_file(self._state.reader, self._pin) if changes else None
        # Two grammars may read one text in two ways, as those of JavaScript and TypeScript do.
        if old and code.stamp(old.path) != code.stamp(file.path):
            then = old.source_of(self._pin.symbol)
            if then and [*map(str.strip, then)] == [*map(str.strip, file.source_of(name))]:
                return ()
        return changes or ()

    @property
    def is_unlisted(self) -> bool:
        """Whether it is known to be what can be cited but is not listed, as a parameter is."""
        old, name = self.old, self._pin.symbol
        return bool(old and name not in old.by_name and old.file.symbol(name))

    @cached_property
    def old(self) -> Definitions | None:
        """The pinned file or, failing that, the file as its origin had it."""
        pin, origin = self._pin, self._origin
        for oid in (pin.blob, origin.oid(pin.path) if origin else ""):
            if old := self._state.then(pin.path, oid):
                return old
        return None

    @cached_property
    def missing(self) -> Missing:
        pin = self._pin
        then = self.old.by_name.get(pin.symbol) if self.old else None
        # By today's grammar and rules if possible, which spares parsing each file by the pin's too.
        renewed = then.fingerprint(NEWEST) if then and then.source.file.oid == pin.blob else ""
        here = next(self._definitions([] if self._is_gone else [self._path]), None)
        return Missing(
            self._path,
            self._name,
            renewed or pin.fingerprint,
            NEWEST if renewed else fingerprint.revision_of(pin.fingerprint),
            then,
            self.successors,
            here,
            cache(lambda: self._files.is_common(self._name)),
        )

    def _candidates(self) -> Iterator[Definition]:
        missing, name, files = self.missing, self._name, self._files
        near = [self._path] if missing.here else list(self.successors)
        wording = missing.then and missing.then.wording
        if self._is_gone and not near:
            namesakes = self._state.renames.namesakes(self._path, self._origin)
            near = list(islice(namesakes, _MAX_NAMESAKE_FILES))
        if wording and wording.length >= MIN_WORDS:
            far = files.by_wording(wording, name, under_any_name=True)
        else:
            far = files.by_name(name, with_owner=not missing.is_distinctive)
            if wording and wording.length:
                far += files.by_wording(wording, name, under_any_name=missing.is_distinctive)
            elif missing.is_distinctive:
                far += files.all_if_few()
        if missing.then and missing.is_orphan:
            family = missing.then.source.family(name.owner)
            far += files.by_wording(family, Name.of(name.owner), under_any_name=True)
        for source in self._definitions(dict.fromkeys(near + far)):
            may_be_renamed = missing.is_distinctive or source.file.path in near or wording
            for each in source.by_name.values() if may_be_renamed else source.called(name.own):
                if not self._is_remnant(each) and not self._is_untouched_sibling(each):
                    yield each

    def _is_untouched_sibling(self, candidate: Definition) -> bool:
        """The cheap half of `_stood_beside`, which spares weighing most symbols of its own file."""
        old = self.old if candidate.path == self._path else None
        earlier = old.by_name.get(candidate.name.full) if old else None
        return earlier is not None and earlier.text == candidate.text

    def _definitions(self, paths: Iterable[str]) -> Iterator[Definitions]:
        return filter(None, map(self._state.now, paths))

    def _in_successor(self) -> Definition | None:
        """Had its file kept its name, this would be the symbol, however much it has changed."""
        for source in self._definitions(self.successors if len(self.successors) == 1 else []):
            same = source.by_name.get(self._name.full)
            if same and not self._is_remnant(same):
                return same
        return None

    def _copies_beside(self, same: Definition) -> list[Definition]:
        """Where the code is, if what has its name now is quite other, as a deprecated alias is."""
        if self._is_identical(same) or (Evidence(self.missing, same).likeness or 0) >= _UNRELATED:
            return []
        alike = ((each, Evidence(self.missing, each)) for each in same.source.by_name.values())
        return [
            each
            for each, evidence in alike
            if each is not same and (evidence.likeness or 0) >= _COPY and evidence.suffices()
            if not self._is_taken(each)
        ]

    def _is_identical(self, candidate: Definition) -> bool:
        now = candidate.fingerprint(self.missing.revision)
        return fingerprint.differences(self.missing.fingerprint, now) == ()

    def _is_remnant(self, candidate: Definition) -> bool:
        return candidate.kind in REMNANTS and fingerprint.has_body(self._pin.fingerprint)

    def _is_taken(self, candidate: Definition) -> bool:
        """Whether it was there before, or is what some other symbol became."""
        missing = self.missing
        if self._stood_beside(candidate):
            return True
        if not (missing.then and missing.then.wording and candidate.wording):
            return False
        ours = Evidence(missing, candidate).strength()
        return any(
            Evidence(missing.rival(rival), candidate).strength() > ours + MARGIN / 2
            for rival in islice(self._rivals(candidate), _MAX_RIVALS)
            if rival.wording and self._has_gone(rival)
        )

    def _rivals(self, candidate: Definition) -> Iterator[Definition]:
        """Symbols of its old file, of that file's neighbours, and of files named as the new one."""
        origin, state, own = self._origin, self._state, candidate.name.own
        keeps_full_name = candidate.name.full == self._name.full
        if self.old and not keeps_full_name:
            yield from self.old.called(own) or self.old.by_name.values()
        if origin and candidate.path != self._path and candidate.path not in self.successors:
            if stem_of(candidate.path) != stem_of(self._path):
                for source in state.predecessors(candidate.path, origin):
                    yield from source.called(own)
            if not keeps_full_name:
                for source in state.neighbours(self._path, origin, candidate):
                    yield from source.called(own)

    def _has_gone(self, other: Definition) -> bool:
        if (other.path, other.name.full) == (self._pin.path, self._name.full):
            return False
        now = self._state.now(other.path)
        return not (now and other.name.full in now.by_name)

    def _stood_beside(self, candidate: Definition) -> bool:
        """A look-alike that stood beside the original is not where the original went."""
        path, origin = candidate.path, self._origin
        before = self.old if path == self._path else None
        if path != self._path and origin:
            before = self._state.then(path, origin.oid(path))
        earlier = before.by_name.get(candidate.name.full) if before else None
        if earlier is None:
            return False
        # A stub or a re-export may have been filled with the code that moved.
        then, now = earlier.wording, candidate.wording
        ours = self.missing.then and self.missing.then.wording
        if then and now and ours:
            return now.likeness(ours) < now.likeness(then) + 0.4
        revision = self.missing.revision
        return fingerprint.same_body(earlier.fingerprint(revision), candidate.fingerprint(revision))

    @cached_property
    def successors(self) -> list[str]:
        """What its file became."""
        renames = self._state.renames
        return renames.find(self._path, self._pin.blob, self._origin).paths if self._is_gone else []


class LikelyFiles:
    """Picks, by their words, the few files that are worth parsing for one missing symbol.

    Each method gives changed files of the kind of `path`, the likeliest first.
    """

    def __init__(self, candidates: MoveCandidates, path: str, origin: Snapshot | None) -> None:
        self._candidates = candidates
        self._path = path
        self._kind = kind_of(path)
        self._origin = origin

    def by_wording(self, wording: Wording, name: Name, *, under_any_name: bool) -> list[str]:
        words = distinctive_words(wording)
        counts = self._candidates.counts(self._kind, words)
        named, owned = self._holding(_sought(name)), self._holding(name.of_owner)
        gained = self._candidates.wording_of_arrivals

        def best(paths: Iterable[str], least: float) -> list[str]:
            needed = least * len(words)
            enough = (path for path in paths if counts[path] >= needed)
            rough = sorted((-counts[path] - 2 * (path in owned), path) for path in enough)
            read = self._changed(self._nearest_first(rough))
            shares = {p: wording.share_in(gained(p, self._origin)) for p in islice(read, _READ)}
            top = max(shares.values(), default=0)
            likely = [p for p, share in shares.items() if share >= max(least, top - 0.25)]
            return sorted(likely, key=lambda p: -shares[p] - 0.2 * (p in owned))[:_PARSED]

        least = _WITHOUT_NAME if wording.length < _LONG else _WITHOUT_NAME_IF_LONG
        return best(named, _WITH_NAME) + (best(counts, least) if under_any_name else [])

    def by_name(self, name: Name, *, with_owner: bool) -> list[str]:
        """Those that seem to define the name, and do not merely use it."""
        paths = self._holding(_sought(name))
        owned = self._holding(name.of_owner) if name.owner else paths
        stems = _sought(name), name.of_owner
        rough = sorted(
            (-(path in owned) - (stem_of(path) in stems), path)
            for path in (paths & owned if with_owner else paths)
        )
        own = name.full.rpartition(".")[2]
        read = islice(self._changed(self._nearest_first(rough)), _READ_FOR_A_NAME)
        arrivals = self._candidates.arrivals
        signs = {path: _definition_score(arrivals(path, self._origin), own) for path in read}
        top = max([*signs.values(), 1])
        return [path for path, sign in signs.items() if sign == top][: 2 * _PARSED]

    def is_common(self, name: Name) -> bool:
        """Whether so many files hold the name that it says little, as `close` or `run`."""
        holders = self._changed(self._holding(name.own)) if name.own != CONSTRUCTOR else None
        return holders is None or len(list(islice(holders, _COMMON))) == _COMMON

    def all_if_few(self) -> list[str]:
        sizes, found, total = self._candidates.sizes(self._kind), [], 0
        for path in self._changed(sizes):
            found.append(path)
            if (total := total + sizes[path]) > _ALL_PARSED:
                return []
        return found

    def _holding(self, name: bytes) -> set[str]:
        holders = [set(self._candidates.holding(self._kind, word)) for word in name.split()]
        return set.intersection(*holders) if holders else set()

    def _nearest_first(self, ranked: list[tuple[int, str]]) -> Iterator[str]:
        """Among those of one rank. It is lazy, since few ranks are ever reached."""
        for _, tied in groupby(ranked, key=lambda pair: pair[0]):
            yield from sorted((path for _, path in tied), key=lambda p: -nearness(self._path, p))

    def _changed(self, paths: Iterable[str]) -> Iterator[str]:
        has_changed = self._candidates.has_changed
        return (path for path in paths if path != self._path and has_changed(path, self._origin))


def _sought(name: Name) -> bytes:
    return name.of_owner if name.own == CONSTRUCTOR else name.own


def _definition_score(content: bytes, name: str) -> int:
    """2 if a keyword defines the name, 1 if something else may, and 0 if it is only used."""
    spelled, sign = name.encode(errors="replace"), 0
    for found in islice(re.finditer(re.escape(spelled) + rb"(?!\w)", content), 200):
        before = content[max(found.start() - 200, 0) : found.start()].rpartition(b"\n")[2]
        if not (before[-1:].isalnum() or before.endswith(b"_") or _USES.search(before)):
            sign = 1
            if _DEFINES.search(before):
                return 2
    return sign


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
