"""Opens any version of the journal, and checks it against any version of the code."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING

from agent_journal.citations.profiles import Profile
from agent_journal.git.repository import Repository
from agent_journal.git.snapshot import CommitSnapshot, Snapshot
from agent_journal.model.findings import Finding
from agent_journal.model.records import Citation, Dependencies, Pin, Record
from agent_journal.model.wording import Progress, Warn
from agent_journal.session.view import View
from agent_journal.store import journal_files
from agent_journal.store.cache import Cache
from agent_journal.store.journal_files import JournalFiles
from agent_journal.store.record_store import RecordStore

if TYPE_CHECKING:
    from agent_journal.citations.context import Context
    from agent_journal.citations.parsed_files import FileReader
    from agent_journal.git.history import Commit


class Checker:
    """The checks load on first use, so that a hook with nothing to check does not pay for them."""

    def __init__(
        self,
        repo: Repository,
        cache: Cache,
        workspace: str | None,
        now: float,
        warn: Warn,
        progress: Progress,
    ) -> None:
        self.repo = repo
        self.progress = progress
        self.now = now
        self._warn = warn
        self._cache = cache
        self._workspace = workspace

    @cached_property
    def head(self) -> CommitSnapshot:
        return CommitSnapshot(self.repo, self.repo.head)

    @cached_property
    def reader(self) -> FileReader:
        from agent_journal.citations.parsed_files import FileReader

        return FileReader(self.repo, self._cache)

    @cached_property
    def commits_touching(self) -> Callable[[str, tuple[str, ...], int], list[Commit]]:
        """git walks all of history for this, and the alarms of one file come in a row."""
        from agent_journal.git.history import touching

        return lru_cache(4)(lambda tip, paths, most: touching(self.repo, tip, list(paths), most))

    def view(self, files: JournalFiles, *, in_checkout: bool = False) -> View:
        store = RecordStore(files, self._cache, self.progress, _dependencies_of)
        return View(store, self._workspace, self.now, in_checkout=in_checkout)

    def view_at(self, snapshot: Snapshot) -> View:
        return self.view(journal_files.from_tree(snapshot))

    def context(
        self,
        view: View,
        snapshot: Snapshot,
        profile: Profile,
        *,
        moved_into: Collection[str] | None = None,
    ) -> Context:
        from agent_journal.citations.context import Context

        return Context(
            snapshot,
            view.store,
            view.lifecycle,
            self.reader,
            self.progress,
            profile,
            now=self.now,
            warn=self._warn,
            journal_is_ahead=view.in_checkout and snapshot is self.head,
            moved_into=moved_into,
        )

    def check(
        self,
        view: View,
        snapshot: Snapshot,
        profile: Profile,
        entries: Iterable[Record],
        *,
        only: Callable[[Record, Citation], bool] | None = None,
        moved_into: Collection[str] | None = None,
    ) -> list[Finding]:
        from agent_journal.session.verdicts import check_entries

        context = self.context(view, snapshot, profile, moved_into=moved_into)
        return check_entries(context, entries, only)

    def save(self) -> None:
        """Hand what was learned about files to the cache."""
        if "reader" in self.__dict__:
            self.reader.save()


def _dependencies_of(citation_type: str, ref: str, pin: Pin | None) -> Dependencies:
    from agent_journal.session.verdicts import CITATION_TYPES

    return CITATION_TYPES[citation_type].dependencies(ref, pin)
