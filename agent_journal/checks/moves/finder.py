"""Where missing code went. Content finds the candidates; history only ever rules some out."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from functools import cache, cached_property, partial
from typing import NamedTuple

from agent_journal import code
from agent_journal.checks import covered
from agent_journal.checks.moves import renames
from agent_journal.checks.moves.candidates import MoveCandidates
from agent_journal.checks.parsed_files import CachedSymbol, FileReader, ParsedFile
from agent_journal.code import fingerprint
from agent_journal.git import history
from agent_journal.git.objects import Unavailable, blob_id
from agent_journal.git.snapshot import Snapshot
from agent_journal.model import refs
from agent_journal.model.callbacks import Progress
from agent_journal.model.records import Pin, Record

_MAX_FINGERPRINTED = 12 * 2**20  # bytes searched for code under any name

_Found = tuple[str, CachedSymbol]


class Move(NamedTuple):
    places: Sequence[str] = ()  # refs; more than one is no answer
    changes: Sequence[str] = ()
    edited: bool = False  # a whole file or folder that may differ, and has no kinds of change
    namesakes: Sequence[str] = ()  # refs that share only the name: a hint, and no answer


class MoveFinder:
    """Holds what the searches of one run share."""

    def __init__(
        self,
        snapshot: Snapshot,
        reader: FileReader,
        progress: Progress,
        among: Collection[str] | None,
    ) -> None:
        self.snapshot = snapshot
        self.reader = reader
        self.candidates = MoveCandidates(snapshot, among)
        self._progress = progress
        self._remembers = snapshot.kind == "commit" and among is None
        self.rename = cache(partial(renames.find, self.candidates))  # many pins share a file
        self._likenesses: dict[tuple[str, int], dict[str | None, list[CachedSymbol]]] = {}

    def find(self, path: str, pin: Pin, source_record: Record) -> Move:
        """`source_record` is the record that has the pin."""
        key = self._key(path, pin, source_record) if self._remembers else None
        if key and (known := self.reader.cache.get(key)):
            return Move(*known)
        try:
            move = _Search(self, path, pin, source_record).move()
        except Unavailable:
            return Move()
        if key and not self.candidates.has_gaps:
            self.reader.cache.put(key, move)
        return move

    def _key(self, path: str, pin: Pin, source_record: Record) -> str:
        """Everything that the answer depends on, so that a repeated run reads no file."""
        repo, base = self.snapshot.repo, source_record.base
        facts = (self.snapshot.commit, path, pin, source_record.path, base, repo.shallow)
        have = (repo.objects.has(base), repo.objects.has(pin.blob))
        return f"move:{code.stamp(path)}:{blob_id(ascii(facts + have).encode())}"

    def symbol(self, path: str, name: str, revision: int) -> CachedSymbol | None:
        try:
            file = self.reader.file(self.snapshot, path)
            # The names are remembered; asking for each absent one would parse the file anew.
            names = file.names()
            may_be_unlisted = any(owner in names for owner in _owners(name))
            return file.symbol(name, revision) if name in names or may_be_unlisted else None
        except Unavailable:
            return None

    def alike(self, paths: list[str], wanted: str | None, revision: int) -> list[_Found]:
        for done, path in enumerate(paths):
            if (path, revision) not in self._likenesses:
                self._progress("looking for moved code", done, len(paths))
                table = self._likenesses[path, revision] = {}
                for seen in self._symbols(path, revision):
                    table.setdefault(fingerprint.likeness(seen.fingerprint), []).append(seen)
        return [(p, seen) for p in paths for seen in self._likenesses[p, revision].get(wanted, ())]

    def _symbols(self, path: str, revision: int) -> list[CachedSymbol]:
        try:
            return self.reader.file(self.snapshot, path).symbols(revision)
        except Unavailable:
            return []


class _Search:
    def __init__(self, finder: MoveFinder, path: str, pin: Pin, source_record: Record) -> None:
        self._finder = finder
        self._path = path
        self._pin = pin
        self._holder = source_record
        self._revision = fingerprint.revision_of(pin.fingerprint)
        self._base = finder.candidates.commit(source_record.base)
        self._gone = finder.snapshot.locate(path).kind == "absent"

    def move(self) -> Move:
        pin = self._pin
        if not pin.fingerprint:
            return self._of_file() if self._gone else Move()
        found = self.found()
        if not found:
            return Move(namesakes=self._refs(self._only_new(self._namesakes)))
        path, seen = found[0]
        same = fingerprint.likeness(seen.fingerprint) == fingerprint.likeness(self._fingerprint)
        changes = () if same else fingerprint.changes(self._fingerprint, seen.fingerprint) or ()
        if pin.pieces and not same:
            changes = self._piece_changes(path, seen.name)
        return Move(self._refs(found), self._with_constants(changes, path))

    def _of_file(self) -> Move:
        paths, edited, namesakes = self._rename
        pin, name = self._pin, self._pin.symbol
        if pin.pieces:
            focus = covered.focus_of(pin)
            places = {p: ref for p in paths if (ref := covered.ref_to(self._file(p), focus))}
            hints = [ref for p in namesakes if (ref := covered.ref_to(self._file(p), focus))]
            changes = [self._with_constants(self._piece_changes(p, ""), p) for p in places]
            return Move(list(places.values()), changes[0] if changes else (), False, hints)
        paths = [path for path in paths if not name or self._file(path).line_of(name)]
        found, hints = ([refs.join(path, name) for path in some] for some in (paths, namesakes))
        return Move(found, (), edited, hints)

    def _piece_changes(self, path: str, symbol: str) -> tuple[str, ...]:
        pieces, focus = self._pin.pieces, covered.focus_of(self._pin)._replace(symbol=symbol)
        excerpt = self._file(path).excerpt(focus, fingerprint.revision_of(pieces))
        changes = fingerprint.changes(pieces, excerpt.fingerprint) if excerpt else None
        return ("body",) if changes is None else changes

    def _with_constants(self, changes: tuple[str, ...], path: str) -> tuple[str, ...]:
        """The constants that it reads may have come along, and changed on the way."""
        revision = fingerprint.revision_of(self._pin.pieces or self._pin.fingerprint)
        differs = any(
            covered.Constant.of(self._file(path), pinned.name, revision) not in (pinned, None)
            for pinned in covered.constants_of(self._pin)
        )
        return (*changes, "value") if differs and "value" not in changes else changes

    def _file(self, path: str) -> ParsedFile:
        return self._finder.reader.file(self._finder.snapshot, path)

    def _refs(self, found: list[_Found]) -> list[str]:
        names = (refs.join(path, seen.name) for path, seen in found)
        return sorted(refs.narrowed(ref, self._pin.about) for ref in names)

    def found(self) -> list[_Found]:
        return next(filter(None, map(self._only_new, self._rounds())), [])

    def _rounds(self) -> Iterator[list[_Found]]:
        """Candidates by falling evidence and rising cost. The first round with any decides."""
        finder, wanted = self._finder, fingerprint.likeness(self._fingerprint)
        telling, revision = fingerprint.distinctive(self._fingerprint), self._revision
        owner, _, short = self._pin.symbol.rpartition(".")
        here = [] if self._gone else [self._path]
        orphaned = bool(owner) and (self._gone or not finder.symbol(self._path, owner, revision))

        def keeps_name(found: _Found) -> bool:
            return found[1].name.rpartition(".")[2] == short

        # Settings repeat: the same key and value in another file is no sign of a move.
        yield [
            (path, seen)
            for path, seen in self._namesakes
            if fingerprint.likeness(seen.fingerprint) == wanted
            and (telling or self._gone or seen.kind != "key")
        ]
        if self._pin.pieces:
            yield [f for f in self._namesakes if not self._piece_changes(f[0], f[1].name)]
        if self._gone:
            yield self._named(self._rename.paths, self._pin.symbol)
        elif orphaned:
            yield list(filter(keeps_name, finder.alike(here, wanted, revision)))
        if telling:
            alike = finder.alike(self._worth_parsing(short) + here, wanted, revision)
            yield list(filter(keeps_name, alike))
            # So do values: two constants may both be a day in seconds.
            yield [f for f in alike if fingerprint.has_body(self._fingerprint) or f[0] in here]
            yield [
                f
                for f in self._namesakes
                if fingerprint.same_body(self._fingerprint, f[1].fingerprint)
            ]
        elif fingerprint.distinctive(self._fingerprint, nearby=True):
            yield finder.alike(here, wanted, revision)
        if orphaned and self._old and (then := self._old.symbol(owner, revision)):
            pin = self._pin._replace(symbol=owner, fingerprint=then.fingerprint, pieces="")
            owners = _Search(finder, self._path, pin, self._holder).found()
            yield [f for path, seen in owners for f in self._named([path], f"{seen.name}.{short}")]

    def _worth_parsing(self, name: str) -> list[str]:
        if sum(map(len, self._files.values())) <= _MAX_FINGERPRINTED:
            return list(self._files)
        return self._holding(name)[: renames.MAX_COMPARED]

    def _holding(self, name: str) -> list[str]:
        parts = [part.encode(errors="replace") for part in reversed(name.split("."))]
        return [p for p, content in self._files.items() if all(part in content for part in parts)]

    def _named(self, paths: list[str], name: str) -> list[_Found]:
        return [
            (path, seen)
            for path in paths
            if (seen := self._finder.symbol(path, name, self._revision))
        ]

    def _only_new(self, candidates: list[_Found]) -> list[_Found]:
        """A look-alike that stood beside the original is not where the original went."""
        return [found for found in candidates if not self._stood_beside(*found)]

    def _stood_beside(self, path: str, seen: CachedSymbol) -> bool:
        old = self._old if path == self._path else None
        if (
            path != self._path
            and self._origin_commit
            and self._origin_commit.locate(path).kind == "file"
        ):
            old = self._finder.reader.blob(path, self._origin_commit.oid(path))
        before = old and old.symbol(seen.name, self._revision)
        return bool(before and fingerprint.same_body(before.fingerprint, seen.fingerprint))

    @cached_property
    def _origin_commit(self) -> Snapshot | None:
        """A commit that has the original. A dirty pin's base is too early; its record's may do."""
        snapshot, pin = self._finder.snapshot, self._pin
        if pin.dirty and snapshot.commit:
            for commit in history.touching(snapshot.repo, snapshot.commit, [self._holder.path], 1):
                tree = self._finder.candidates.commit(commit.id)
                if tree and tree.oid(pin.path) == pin.blob:
                    return tree
        return self._base

    @cached_property
    def _old(self) -> ParsedFile | None:
        return self._finder.reader.blob(self._pin.path, self._pin.blob)

    @cached_property
    def _fingerprint(self) -> str:
        """By today's grammar if possible, which may not be the one that made the pin."""
        then = self._old and self._old.symbol(self._pin.symbol, self._revision)
        return then.fingerprint if then else self._pin.fingerprint

    @cached_property
    def _files(self) -> dict[str, bytes]:
        changed = self._finder.candidates.changed_since(code.family(self._path), self._base)
        return {path: content for path, content in changed.items() if path != self._path}

    @cached_property
    def _namesakes(self) -> list[_Found]:
        return self._named(self._holding(self._pin.symbol), self._pin.symbol)

    @property
    def _rename(self) -> renames.Rename:
        return self._finder.rename(self._path, self._pin.blob, self._base)


def _owners(name: str) -> list[str]:
    return [name[:at] for at, character in enumerate(name) if character == "."]
