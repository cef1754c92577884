"""What the checkers of one run may see."""

from __future__ import annotations

from collections.abc import Collection
from typing import NamedTuple

from agent_journal.checks.moves.finder import MoveFinder
from agent_journal.checks.parsed_files import FileReader
from agent_journal.checks.toolchain import Toolchain
from agent_journal.git.snapshot import Snapshot
from agent_journal.model.kinds import JOURNAL_FOLDER
from agent_journal.model.lifecycle import Lifecycle
from agent_journal.model.records import Record
from agent_journal.store.record_store import Progress, RecordStore


class Options(NamedTuple):
    codebase: bool = True
    anchors: bool = False  # the config can turn them on too
    environments: bool = True
    pending: bool = False  # the journal is the checkout's, and may be ahead of the snapshot
    moves: bool = True  # the search for moved code never changes a status
    moved_into: Collection[str] | None = None  # the only files to search, where a change is known


class Context:
    def __init__(
        self,
        snapshot: Snapshot,
        store: RecordStore,
        lifecycle: Lifecycle,
        reader: FileReader,
        progress: Progress,
        options: Options,
    ) -> None:
        self.snapshot = snapshot
        self.store = store
        self.lifecycle = lifecycle
        self.reader = reader
        self.progress = progress
        self.options = options
        self.toolchain = Toolchain(snapshot.repo.root)
        self.finder = MoveFinder(snapshot, reader, progress, options.moved_into)

    def is_pending(self, record: Record) -> bool:
        """Whether the record waits to be committed, as the code that it cites may."""
        return self.options.pending and record.path not in self.snapshot.files(JOURNAL_FOLDER)
