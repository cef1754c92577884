"""Follows one pin, whatever it covers: a file, a folder, a symbol, or pieces of one.

Content finds the candidates, and history only rules some out.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, cached_property
from itertools import groupby, islice
from typing import NamedTuple

from agent_journal import code
from agent_journal.citations import covered
from agent_journal.citations.moves import Move
from agent_journal.citations.moves.candidates import MoveCandidates, SearchState
from agent_journal.citations.moves.likeness import (
    CONSTRUCTOR,
    MARGIN,
    MIN_WORDS,
    Definition,
    Definitions,
    Evidence,
    Missing,
    Name,
    Wording,
    distinctive_words,
    kind_of,
    nearness,
    stem_of,
    winners,
)
from agent_journal.citations.parsed_files import Focus, ParsedFile
from agent_journal.code import REMNANTS, fingerprint
from agent_journal.code.fingerprint import NEWEST
from agent_journal.git.snapshot import Snapshot
from agent_journal.model import refs
from agent_journal.model.records import Pin

_MAX_FILES_FOR_A_PIECE = 20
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

_UNRELATED, _COPY = 0.5, 0.8  # likenesses
_MAX_RIVALS = 400
_MAX_NAMESAKE_FILES = 4
_MAX_EXAMINED = 20


class _Place(NamedTuple):
    file: ParsedFile
    symbol: str


def follow(state: SearchState, path: str, pin: Pin, origin: Snapshot | None) -> Move:
    """`origin` is a commit in which the code stood at `path`. Raises Unavailable."""
    if pin.fingerprint:
        state.candidates.cover(origin)
        return _SymbolSearch(state, path, pin, origin).move()
    if state.snapshot.locate(path).kind == "absent":
        return _of_file(state, path, pin, origin)
    return Move()


def follow_piece(state: SearchState, path: str, pin: Pin, origin: Snapshot | None) -> Move:
    """For cited text that left its symbol: another symbol that has gained it, as a helper may."""
    state.candidates.cover(origin)
    longest = max(re.findall(r"\w+", pin.about), key=len, default="").encode()
    others = state.candidates.index(kind_of(path)).holding(longest)[:_MAX_FILES_FOR_A_PIECE]
    places = []
    for other in dict.fromkeys([path, *others]):
        old_oid = pin.blob if other == path else origin.oid(other) if origin else ""
        had = _holders(state.reader.blob(other, old_oid), pin) if old_oid else []
        file = state.file(other)
        places += [_Place(file, name) for name in _holders(file, pin) if name not in had]
    intact = [place for place in places if not _piece_changes(pin, *place)]
    # Beyond its own file, or with no old version to compare with, only the same code is evidence.
    edited = [p for p in places if p.file.path == path and state.reader.has(pin.blob)]
    if not (places := intact or edited):
        return Move()
    changes = _with_outer_changes(pin, _piece_changes(pin, *places[0]), *places[0])
    return Move(_refs(pin, places), changes)


def _holders(file: ParsedFile | None, pin: Pin) -> list[str]:
    found = file.excerpt(Focus(about=pin.about)) if file else None
    names = (file.at_line(line) for line in found.hits) if file and found else ()
    return list(dict.fromkeys(filter(None, names)))


def _of_file(state: SearchState, path: str, pin: Pin, origin: Snapshot | None) -> Move:
    """For a pin without a symbol of its own: what it covers has to be in what the file became."""
    renamed = state.renames.find(path, pin.blob, origin)
    if not pin.pieces:
        name = pin.symbol
        paths = sorted(
            each for each in renamed.places if not name or state.file(each).line_of(name)
        )
        return renamed._replace(
            places=[refs.join(each, name) for each in paths],
            namesakes=[refs.join(each, name) for each in renamed.namesakes],
        )

    def with_pieces(paths: Sequence[str]) -> dict[str, ParsedFile]:
        files, focus = map(state.file, paths), covered.focus_of(pin)
        return {ref: file for file in files if (ref := covered.ref_to(file, focus))}

    found = with_pieces(renamed.places)
    changes: tuple[str, ...] = ()
    if first := next(iter(found.values()), None):
        changes = _with_outer_changes(pin, _piece_changes(pin, first, ""), first, "")
    return Move(sorted(found), changes, namesakes=list(with_pieces(renamed.namesakes)))


def _piece_changes(pin: Pin, file: ParsedFile, symbol: str) -> tuple[str, ...]:
    focus = covered.focus_of(pin, symbol)
    excerpt = file.excerpt(focus, fingerprint.revision_of(pin.pieces))
    changes = fingerprint.differences(pin.pieces, excerpt.fingerprint) if excerpt else None
    return ("body",) if changes is None else changes


def _with_outer_changes(
    pin: Pin, changes: tuple[str, ...], file: ParsedFile, symbol: str
) -> tuple[str, ...]:
    """Its surroundings may differ there. Its constants may have come along, and changed."""
    if not changes and covered.surroundings_differ(file, pin, symbol):
        changes = ("body",) if pin.pieces else ("signature",)
    revision = fingerprint.revision_of(pin.pieces or pin.fingerprint)
    differs = any(
        covered.Constant.of(file, pinned.name, revision) not in (pinned, None)
        for pinned in covered.constants_of(pin)
    )
    return (*changes, "value") if differs and "value" not in changes else changes


def _refs(pin: Pin, places: list[_Place]) -> list[str]:
    return sorted(refs.narrowed(refs.join(file.path, name), pin.about) for file, name in places)


def _places(definitions: Iterable[Definition]) -> list[_Place]:
    return [_Place(each.source.file, each.name.full) for each in definitions]


class _SymbolSearch:
    """Gathers and weighs the candidates for one missing symbol. Methods raise Unavailable."""

    def __init__(self, state: SearchState, path: str, pin: Pin, origin: Snapshot | None) -> None:
        self._state = state
        self._path = path
        self._pin = pin
        self._origin = origin
        self._name = Name.of(pin.symbol)
        self._files = _LikelyFiles(state.candidates, path, origin)
        self._is_gone = state.snapshot.locate(path).kind != "file"

    def move(self) -> Move:
        pin = self._pin
        if file := self._intact_in_successor():
            changes = _with_outer_changes(pin, (), file, pin.symbol)
            return Move(_refs(pin, [_Place(file, pin.symbol)]), changes)
        places = [] if self._is_unlisted else _places(self.found())
        places = places or self._inside_owner()
        if not places:
            namesakes = _places(self._namesakes())
            # With the same pieces, it is what was cited, however the rest of it has changed.
            places = [each for each in namesakes if pin.pieces and not _piece_changes(pin, *each)]
            if not places:
                return Move(namesakes=_refs(pin, namesakes))
        file, name = places[0]
        changes = self._changes(file, name)
        if pin.pieces and changes:
            changes = _piece_changes(pin, file, name)
        return Move(_refs(pin, places), _with_outer_changes(pin, changes, file, name))

    def _intact_in_successor(self) -> ParsedFile | None:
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

    def _inside_owner(self) -> list[_Place]:
        """A parameter or a list item is not among a file's symbols. It goes with its owner."""
        state, pin, old, here = self._state, self._pin, self.old, self.missing.here
        if old and not self._is_unlisted:
            return []
        revision = fingerprint.revision_of(pin.fingerprint)
        places = [_Place(state.file(each), pin.symbol) for each in self.successors]
        owners = (
            name for name in (old.by_name if old else ()) if pin.symbol.startswith(f"{name}.")
        )
        owner = max(owners, key=len, default="")
        if old and owner and not (here and owner in here.by_name):
            theirs = pin._replace(
                symbol=owner, fingerprint=old.by_name[owner].fingerprint(revision)
            )
            moved = _places(_SymbolSearch(state, self._path, theirs, self._origin).found())
            places = [_Place(file, name + pin.symbol[len(owner) :]) for file, name in moved]
        return [
            _Place(file, name)
            for file, name in places
            if name not in file.names() and file.symbol(name, revision)
        ]

    def _namesakes(self) -> list[Definition]:
        """The new symbols that have just its name."""
        paths = self._files.by_name(self._name, with_owner=True)
        named = (source.by_name.get(self._name.full) for source in self._definitions(paths))
        return [each for each in named if each and not self._stood_beside(each)]

    def _changes(self, file: ParsedFile, name: str) -> tuple[str, ...]:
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
    def _is_unlisted(self) -> bool:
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
    def successors(self) -> Sequence[str]:
        """What its file became."""
        renames = self._state.renames
        return (
            renames.find(self._path, self._pin.blob, self._origin).places if self._is_gone else []
        )


class _LikelyFiles:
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
        counts = self._candidates.index(self._kind).counts(words)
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
        sizes, found, total = self._candidates.index(self._kind).sizes, [], 0
        for path in self._changed(sizes):
            found.append(path)
            if (total := total + sizes[path]) > _ALL_PARSED:
                return []
        return found

    def _holding(self, name: bytes) -> set[str]:
        holders = [set(self._candidates.index(self._kind).holding(word)) for word in name.split()]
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
