"""Opens any version of the journal, and checks it against a version of the code or a change."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Sequence
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, NamedTuple

from agent_journal.citations.profiles import BASELINE, CHANGE, Profile
from agent_journal.git.objects import FILE
from agent_journal.git.repository import Repository
from agent_journal.git.snapshot import Changes, CommitSnapshot, Snapshot
from agent_journal.model import refs
from agent_journal.model.findings import PASSING, Finding
from agent_journal.model.ids import fold
from agent_journal.model.kinds import MAX_BYTES, in_journal, is_config, is_record
from agent_journal.model.records import Citation, Dependencies, Pin, Record
from agent_journal.model.wording import Progress, Warn
from agent_journal.session.view import View
from agent_journal.store import record_store
from agent_journal.store.cache import Cache
from agent_journal.store.record_store import JournalFiles, RecordStore

if TYPE_CHECKING:
    from agent_journal.citations.context import Context
    from agent_journal.citations.parsed_files import FileReader
    from agent_journal.git.history import Commit


class Impact(NamedTuple):
    """The citations that a change made worse."""

    broken: Sequence[Finding] = ()
    touched: Sequence[Finding] = ()  # they had drifted, and their code changed again
    unchecked: Sequence[Finding] = ()

    @property
    def alarms(self) -> list[Finding]:
        return [*self.broken, *self.touched]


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
        self._views: dict[Snapshot, View] = {}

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
        if snapshot not in self._views:
            self._views[snapshot] = self.view(record_store.from_tree(snapshot))
        return self._views[snapshot]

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
    ) -> list[Finding]:
        from agent_journal.session.verdicts import check_entries

        return check_entries(self.context(view, snapshot, profile), entries, only)

    def impact(
        self,
        view: View,
        after: Snapshot,
        parents: Sequence[Snapshot],
        changes: Changes,
        profile: Profile = CHANGE,
        *,
        as_branch: bool = False,
    ) -> Impact:
        """What is worse in `after` than in every parent. `changes` is from the first parent.

        The store's indexes say which entries to check, so the cost follows the change and not the
        journal. `as_branch`: the change is a whole piece of work, so `change` rules apply to it.
        """
        paths, whole = _touched_paths(changes), self._wholly_at_risk(view, after, changes)
        entries = view.entries_of(whole + _records_citing(view.store, paths, changes))
        if not entries:
            return Impact()

        from agent_journal.session.verdicts import check_entries, may_be_affected, worse_than_in_all

        end = self.context(view, after, profile, moved_into=changes.keys())
        end.branch_start = parents[0] if as_branch else None
        start = self.context(view, parents[0], BASELINE)
        rechecked = {entry.path for entry in whole}

        def is_at_risk(entry: Record, citation: Citation) -> bool:
            return entry.path in rechecked or may_be_affected(citation, paths, changes, start, end)

        def with_own_journal(parent: Snapshot) -> Context:
            if parent is parents[0] and not any(map(in_journal, changes)):
                return start
            return self.context(self.view_at(parent), parent, BASELINE)

        found = [f for f in check_entries(end, entries, is_at_risk) if f.verdict.status != PASSING]
        news = worse_than_in_all(end, map(with_own_journal, parents), found)
        return Impact(*([f for kind, f in news if kind == wanted] for wanted in Impact._fields))

    def save(self) -> None:
        """Hand what was learned about files to the cache."""
        if "reader" in self.__dict__:
            self.reader.save()

    def _wholly_at_risk(self, view: View, after: Snapshot, changes: Changes) -> list[Record]:
        """The entries of which any citation may be affected, whatever paths it cites."""
        if _may_touch_anything(changes):
            return view.entries()
        entries = _entries_affected_by(view, self._changed_records(view, changes))
        if view.store.settings.anchors and after.kind == "commit":
            entries += view.lifecycle.entries_of(view.store.citing_history())
        return entries

    def _changed_records(self, view: View, changes: Changes) -> list[Record]:
        """The changed records as they were, and as `view` has them: git may not have those yet."""
        paths = list(filter(is_record, changes))
        old = {path: node.oid for path in paths if (node := changes[path][0]) and node.oid}
        files = JournalFiles(old, None, [], lambda _, oid: self.repo.objects.blob(oid, MAX_BYTES))
        now = view.store.files.records
        new = view.store.with_blobs({now[path] for path in paths if path in now})
        return self.view(files).store.all() + [record for record in new if record.path in changes]


def _dependencies_of(citation_type: str, ref: str, pin: Pin | None) -> Dependencies:
    from agent_journal.session.verdicts import CITATION_TYPES

    return CITATION_TYPES[citation_type].dependencies(ref, pin)


def _records_citing(store: RecordStore, paths: set[str], changes: Changes) -> list[Record]:
    """Those that name one of the paths, or have a rule that the change may reach."""
    records = store.citing_paths(paths) + store.reaching(changes)
    if store.cites_layout:
        from agent_journal.rules import layout

        if layout.may_reach_unchanged_files(changes):
            records += store.citing_layout()
    return records


def _touched_paths(changes: Changes) -> set[str]:
    paths = set()
    for path, (_, after) in changes.items():
        paths.add(refs.composed(path))
        if after is None:  # it may have been the last file of a cited folder
            paths.update(refs.folders_of(refs.composed(path)))
    return paths


def _may_touch_anything(changes: Changes) -> bool:
    """The config, a symlink, a submodule, a filter or a site changes what other paths mean."""
    for path, (before, after) in changes.items():
        kinds = {node.kind for node in (before, after) if node}
        bumped = before and after and kinds == {"submodule"}
        if is_config(path) or (kinds != {FILE} and not bumped):
            return True
        if path.endswith(".gitattributes") or (path.endswith(".journal-site") and not after):
            return True
    return False


def _entries_affected_by(view: View, changed: Iterable[Record]) -> list[Record]:
    """The entries that changed records are about, and all that cite those, however indirectly."""
    keys = {
        (record.workspace, fold(name))
        for record in changed
        for name in (record.id, record.target, *record.supersedes)
        if name
    }
    queue = list(keys)
    for key in queue:  # grows as it goes
        for citer in view.lifecycle.entries_of(view.lifecycle.citers(*key)):
            if citer.key not in keys:
                keys.add(citer.key)
                queue.append(citer.key)
    found = view.store.with_ids(name for _, name in keys)
    return [record for record in found if record.key in keys and record.family == "entry"]
