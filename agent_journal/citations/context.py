"""What the checks of one run may see: one version of the code, and one of the journal."""

from __future__ import annotations

from collections.abc import Callable, Collection
from contextlib import suppress
from functools import cached_property
from types import SimpleNamespace
from typing import TYPE_CHECKING, TypeVar, cast

from agent_journal.citations.parsed_files import FileReader, ParsedFile
from agent_journal.citations.profiles import BASELINE, Profile
from agent_journal.git.objects import Unavailable
from agent_journal.git.snapshot import Snapshot
from agent_journal.git.worktree import WorktreeSnapshot
from agent_journal.model import refs
from agent_journal.model.kinds import JOURNAL_FOLDER, MAX_BYTES
from agent_journal.model.lifecycle import Lifecycle
from agent_journal.model.records import Citation
from agent_journal.model.wording import Progress, Warn, no_progress
from agent_journal.store.record_store import RecordStore

if TYPE_CHECKING:
    from agent_journal.citations.moves import MoveFinder
    from agent_journal.citations.toolchain import Toolchain
    from agent_journal.remote.answers import RemoteAnswers

_Shared = TypeVar("_Shared")


class Context:
    def __init__(
        self,
        snapshot: Snapshot,
        store: RecordStore,
        lifecycle: Lifecycle,
        reader: FileReader,
        progress: Progress,
        profile: Profile,
        *,
        now: float,
        warn: Warn,
        journal_is_ahead: bool,
        moved_into: Collection[str] | None,
    ) -> None:
        """`journal_is_ahead`: it is the checkout's, and may have records that `snapshot` lacks.

        `moved_into`: the only files in which to look for moved code; None for all.
        """
        self.snapshot = snapshot
        self.store = store
        self.lifecycle = lifecycle
        self.reader = reader
        self.progress = progress
        self.profile = profile
        self.now = now
        self.warn = warn
        self._journal_is_ahead = journal_is_ahead
        self._moved_into = moved_into
        self.changed = moved_into or ()  # in a hook or a `diff`, the files that differ
        # Set if those files are all that a branch, or a piece of work, has changed.
        self.branch_start: Snapshot | None = None
        self._files: dict[str, ParsedFile | None] = {}
        self._shared: dict[object, object] = {}

    def __getstate__(self) -> dict[str, object]:
        """For a spawned worker. It checks only code, which takes no record but the one at hand."""
        kept = ("snapshot", "reader", "profile", "now", "_journal_is_ahead")
        return {name: getattr(self, name) for name in kept} | {
            "store": SimpleNamespace(settings=self.store.settings),
            "progress": no_progress,
            "_moved_into": None if self._moved_into is None else set(self._moved_into),
            "_files": {},
            "_shared": {},
        }

    def file_at(self, path: str) -> ParsedFile | None:
        """The file that a pin's path leads to; None if there is none, or that is not known."""
        if path not in self._files:
            self._files[path] = None
            with suppress(Unavailable):
                self._files[path] = self.reader.find(self.snapshot, refs.clean(path))
        return self._files[path]

    def is_uncommitted(self, citation: Citation) -> bool:
        """Whether it waits to be committed, as the code that it cites may."""
        if not self._journal_is_ahead:
            return False
        record = citation.source_record
        committed = self.snapshot.files(JOURNAL_FOLDER).get(record.path)
        if committed is None or committed.oid == record.blob or record.family != "entry":
            return committed is None
        # An amendment may have added it to an entry that is committed.
        from agent_journal.store.yaml_text import parse_record

        try:
            data = parse_record(self.snapshot.read(record.path, MAX_BYTES)).get("data")
        except Unavailable:
            return False
        known = record._replace(data=data).citations() if data else [citation]
        return all(other.key != citation.key for other in known)

    @cached_property
    def in_working_files(self) -> Context | None:
        """The same journal against the working files, for statuses alone; None without any."""
        if self.snapshot.repo.root is None:
            return None
        return Context(
            WorktreeSnapshot(self.snapshot.repo),
            self.store,
            self.lifecycle,
            self.reader,
            self.progress,
            BASELINE,
            now=self.now,
            warn=self.warn,
            journal_is_ahead=False,
            moved_into=None,
        )

    def once(self, make: Callable[[Context], _Shared]) -> _Shared:
        """What `make` gives for this run. Its checks share it, and with it what was read."""
        if make not in self._shared:
            self._shared[make] = make(self)
        return cast("_Shared", self._shared[make])

    @cached_property
    def remote_answers(self) -> RemoteAnswers:
        from agent_journal.remote.answers import RemoteAnswers

        return RemoteAnswers(self.snapshot.repo, self.reader.cache, self.progress)

    @cached_property
    def toolchain(self) -> Toolchain:
        from agent_journal.citations.toolchain import Toolchain

        return Toolchain(self.snapshot.repo.root)

    @cached_property
    def move_finder(self) -> MoveFinder:
        from agent_journal.citations.moves import MoveFinder

        return MoveFinder(self.snapshot, self.reader, self.progress, self._moved_into)
