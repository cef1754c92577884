"""Where missing code went, and how it changed on the way."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from functools import cache, cached_property
from typing import TYPE_CHECKING, NamedTuple

from agent_journal import code
from agent_journal.checks.moves.origins import Origins
from agent_journal.checks.parsed_files import FileReader
from agent_journal.git.differences import Differences
from agent_journal.git.objects import Unavailable, blob_id
from agent_journal.git.snapshot import Snapshot
from agent_journal.model.callbacks import Progress
from agent_journal.model.kinds import in_journal
from agent_journal.model.records import Pin, Record

if TYPE_CHECKING:
    from agent_journal.checks.moves.territory import Territories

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
        self._origins = Origins(snapshot)
        self._has = cache(snapshot.repo.objects.has)

    def find(self, path: str, pin: Pin, source_record: Record) -> Move:
        """`source_record` is the record that has the pin."""
        try:
            key = self._key(path, pin, source_record)
            if key and (known := self._reader.cache.get(key)):
                return Move(*known)
            from agent_journal.checks.moves.following import follow

            territory = self._territories.around(pin)
            move = follow(territory, path, pin, self._origins.of(pin, source_record))
        except Unavailable:
            return Move()
        if key and not territory.candidates.has_gaps:
            self._reader.cache.put(key, move)
        return move

    def _key(self, path: str, pin: Pin, source_record: Record) -> str | None:
        """Everything that the answer depends on, so that a repeated run reads no file."""
        if self._state is None:
            return None
        base = source_record.base
        facts = (self._state, path, pin, source_record.path, base, self._snapshot.repo.shallow)
        have = (self._has(base), self._has(pin.blob))
        return f"move:{code.stamp(path)}:{blob_id(ascii(facts + have).encode())}"

    @cached_property
    def _state(self) -> str | None:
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
    def _territories(self) -> Territories:
        from agent_journal.checks.moves.territory import Territories

        return Territories(self._differences, self._reader, self._progress, self._among)
