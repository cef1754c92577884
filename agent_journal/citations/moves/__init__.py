"""Where missing code went, and how it changed on the way.

This module caches the answers, and the search loads only for a new one. `following.py` follows a
pin, among the files of `candidates.py` and by the measures of `likeness.py`.
"""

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
    from agent_journal.citations.moves.candidates import SearchState
    from agent_journal.citations.moves.vendored import VendoredFiles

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
        self._state = cache(self._new_state)

    def find(self, path: str, pin: Pin, source_record: Record, *, piece_only: bool = False) -> Move:
        """`source_record` is the record that has the pin. With `piece_only`, its symbol stayed."""
        try:
            key = self._key(path, pin, source_record)
            if key and (known := self._reader.cache.get(key)):
                return Move(*known)
            from agent_journal.citations.moves.following import follow, follow_piece

            state = self._state(self._vendored.was_pinned_in_one(pin.path, pin.blob))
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
    def _vendored(self) -> VendoredFiles:
        from agent_journal.citations.moves.vendored import VendoredFiles

        return VendoredFiles(self._snapshot)

    def _new_state(self, with_vendored: bool) -> SearchState:
        """Code stays out of vendored and generated files, unless it was pinned in one."""
        from agent_journal.citations.moves.candidates import MoveCandidates, SearchState

        left_out = None if with_vendored else self._vendored
        candidates = MoveCandidates(self._differences, self._among, self._progress, left_out)
        return SearchState(candidates, self._reader)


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
