"""Where missing code went, and how it changed on the way."""

from __future__ import annotations

import contextlib
from collections.abc import Collection, Sequence
from functools import cache, cached_property
from typing import TYPE_CHECKING, NamedTuple

from agent_journal import code
from agent_journal.citations.parsed_files import FileReader
from agent_journal.git import history
from agent_journal.git.objects import Unavailable, blob_id
from agent_journal.git.snapshot import CommitSnapshot, Differences, Snapshot
from agent_journal.model.kinds import JOURNAL_FOLDER, in_journal
from agent_journal.model.records import Pin, Record
from agent_journal.model.wording import Progress

if TYPE_CHECKING:
    from agent_journal.citations.moves.search_state import SearchStates

_MAX_UNCOMMITTED = 200  # files that are hashed to see whether an earlier answer still stands


class Move(NamedTuple):
    places: Sequence[str] = ()  # refs; more than one is no answer
    changes: Sequence[str] = ()
    edited: bool = False  # a whole file or folder that differs, and has no kinds of change
    namesakes: Sequence[str] = ()  # refs that share only the name: a hint, and no answer


class MoveFinder:
    """All the searches of one run go through one finder, which reads each candidate once."""

    def __init__(
        self,
        snapshot: Snapshot,
        reader: FileReader,
        progress: Progress,
        among: Collection[str] | None,
    ) -> None:
        self._snapshot = snapshot
        self._reader = reader
        self._progress = progress
        self._among = among
        self._differences = Differences(snapshot)
        self.origins = Origins(snapshot)
        self._has = cache(snapshot.repo.objects.has)

    def find(self, path: str, pin: Pin, source_record: Record, *, piece_only: bool = False) -> Move:
        """`source_record` is the record that has the pin. With `piece_only`, its symbol stayed."""
        try:
            key = self._key(path, pin, source_record)
            if key and (known := self._reader.cache.get(key)):
                return Move(*known)
            from agent_journal.citations.moves.following import follow, follow_piece

            state = self._states.for_pin(pin)
            search = follow_piece if piece_only else follow
            move = search(state, path, pin, self.origins.of(pin, source_record))
        except Unavailable:
            return Move()
        if key and not state.candidates.has_gaps:
            self._reader.cache.put(key, move)
        return move

    def _key(self, path: str, pin: Pin, source_record: Record) -> str | None:
        """Everything that the answer depends on, so that a repeated run reads no file."""
        if self._code_id is None:
            return None
        base = source_record.base
        facts = (self._code_id, path, pin, source_record.path, base, self._snapshot.repo.shallow)
        have = (self._has(base), self._has(pin.blob))
        return f"move:{code.stamp(path)}:{blob_id(ascii(facts + have).encode())}"

    @cached_property
    def _code_id(self) -> str | None:
        """A name for the code that is searched; None where answers are not worth keeping."""
        if self._among is not None:
            return None
        snapshot = self._snapshot
        paths = sorted(path for path in self._differences.uncommitted if not in_journal(path))
        if len(paths) > _MAX_UNCOMMITTED:
            return None
        try:
            files = [(path, snapshot.node(path), snapshot.oid(path)) for path in paths]
        except Unavailable:
            return None
        return blob_id(ascii((snapshot.commit, files)).encode())

    @cached_property
    def _states(self) -> SearchStates:
        from agent_journal.citations.moves.search_state import SearchStates

        return SearchStates(self._differences, self._reader, self._progress, self._among)


class Origins:
    """Finds the commit in which pinned code still stood where it was pinned."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._commits: dict[str, Snapshot | None] = {}

    def of(self, pin: Pin, source_record: Record) -> Snapshot | None:
        """None if this clone has no such commit.

        A record's base is too early for code that was committed with it, and is lost in a squash.
        Then the commit that brought the record may do.
        """
        base = self._commit(source_record.base)
        if pin.blob and (pin.dirty or base is None):
            for tree in self.commits_that_wrote(source_record):
                with contextlib.suppress(Unavailable):
                    if tree.oid(pin.path) == pin.blob:
                        return tree
        return base

    def commits_that_wrote(self, record: Record) -> list[Snapshot]:
        """The newest first."""
        return list(filter(None, map(self._commit, self._writers.get(record.path, ()))))

    def _commit(self, oid: str) -> Snapshot | None:
        if oid not in self._commits:
            repo = self._snapshot.repo
            self._commits[oid] = CommitSnapshot(repo, oid) if repo.objects.has(oid) else None
        return self._commits[oid]

    @cached_property
    def _writers(self) -> dict[str, list[str]]:
        repo, tip = self._snapshot.repo, self._snapshot.commit
        return history.writers_of(repo, tip, JOURNAL_FOLDER) if tip else {}
