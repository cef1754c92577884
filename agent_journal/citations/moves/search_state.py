"""What the searches of one run share: the candidates, and the files that have been read."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import cache, lru_cache
from itertools import islice

from agent_journal.citations.moves.candidates import MoveCandidates, Renames
from agent_journal.citations.moves.likeness import (
    Definition,
    Definitions,
    Wording,
    kind_of,
    nearness,
    stem_of,
)
from agent_journal.citations.moves.vendored import VendoredFiles
from agent_journal.citations.parsed_files import MAX_PARSED, FileReader, ParsedFile
from agent_journal.git.objects import FILE, Unavailable
from agent_journal.git.snapshot import Differences, Snapshot
from agent_journal.model.records import Pin
from agent_journal.model.wording import Progress

_FILES_KEPT = 48
_MAX_PREDECESSORS = 2
_MAX_NEIGHBOURS = 60


class SearchStates:
    """Code stays out of vendored and generated files, unless it was pinned in one."""

    def __init__(
        self,
        differences: Differences,
        reader: FileReader,
        progress: Progress,
        among: Collection[str] | None,
    ) -> None:
        self._objects = differences.snapshot.repo.objects
        self._vendored = VendoredFiles(differences.snapshot)
        self._own, self._all = (
            SearchState(MoveCandidates(differences, among, progress, left_out), reader)
            for left_out in (self._vendored, None)
        )
        self._is_vendored = cache(self._was_vendored)

    def for_pin(self, pin: Pin) -> SearchState:
        return self._all if self._is_vendored(pin.path, pin.blob) else self._own

    def _was_vendored(self, path: str, oid: str) -> bool:
        if self._vendored.by_path(f"{path}/_" if self._objects.is_tree(oid) else path):
            return True
        try:
            return self._vendored.by_content(path, self._objects.blob(oid, MAX_PARSED))
        except Unavailable:
            return False


class SearchState:
    def __init__(self, candidates: MoveCandidates, reader: FileReader) -> None:
        self.candidates = candidates
        self.snapshot = candidates.snapshot
        self.renames = Renames(candidates)
        self.reader = reader
        self._definitions = lru_cache(_FILES_KEPT)(self._read)
        self._old_wording = lru_cache(_MAX_NEIGHBOURS)(self._read_wording)
        self._deleted = cache(self._deleted_by_stem)

    def file(self, path: str) -> ParsedFile:
        return self.reader.file(self.snapshot, path)

    def now(self, path: str) -> Definitions | None:
        """None if the file cannot be read."""
        try:
            is_file = self.snapshot.locate(path) == ("file", path)
            return self._definitions(self.file(path)) if is_file else None
        except Unavailable:
            return None

    def then(self, path: str, oid: str) -> Definitions | None:
        """None if this clone lacks the blob."""
        try:
            file = self.reader.blob(path, oid)
            return self._definitions(file) if file else None
        except Unavailable:
            return None

    def predecessors(self, path: str, origin: Snapshot) -> Iterator[Definitions]:
        """The deleted files that a new one may have been, by its name."""
        if origin.commit and not origin.node(path):
            named = self._deleted(origin.commit).get((kind_of(path), stem_of(path)), [])
            for old in sorted(named, key=lambda old: -nearness(old, path))[:_MAX_PREDECESSORS]:
                if source := self.then(old, origin.oid(old)):
                    yield source

    def neighbours(self, path: str, origin: Snapshot, like: Definition) -> Iterator[Definitions]:
        """The changed files of its old folder that had the most of a symbol's wording."""
        folder, shares = path.rpartition("/")[0], {}
        objects, wording = self.snapshot.repo.objects, like.wording
        tree = origin.oid(folder)
        for name, node in islice(objects.tree(tree).items() if tree else (), _MAX_NEIGHBOURS):
            other = f"{folder}/{name}" if folder else name
            is_same_kind = node.kind == FILE and other != path and kind_of(other) == kind_of(path)
            if wording and is_same_kind and self.snapshot.oid(other) != node.oid:
                shares[other] = wording.share_in(self._old_wording(other, node.oid))
        for other in sorted(shares, key=lambda other: -shares[other])[:_MAX_PREDECESSORS]:
            if shares[other] >= 0.5 and (source := self.then(other, origin.oid(other))):
                yield source

    def _read_wording(self, path: str, oid: str) -> Wording:
        try:
            return Wording.of_file(path, self.snapshot.repo.objects.blob(oid, MAX_PARSED))
        except Unavailable:
            return Wording.of([])

    def _read(self, file: ParsedFile) -> Definitions:
        file.listing()
        return Definitions(file)

    def _deleted_by_stem(self, commit: str) -> dict[tuple[str, bytes], list[str]]:
        found = defaultdict(list)
        for path in self.candidates.differences.deleted_since(commit):
            found[kind_of(path), stem_of(path)].append(path)
        return found
