"""What one request holds open, and the versions of the journal that it looks at."""

from __future__ import annotations

import os
import time
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

from agent_journal.git.repository import Repository
from agent_journal.git.snapshot import Snapshot
from agent_journal.git.trees import CommitSnapshot
from agent_journal.git.worktree import WorktreeSnapshot
from agent_journal.model import ids
from agent_journal.model.errors import DamageError, UsageError
from agent_journal.model.lifecycle import Lifecycle
from agent_journal.model.records import Json, Problem, Record
from agent_journal.model.wording import clip, count, listing, near, suggestion
from agent_journal.store import journal_files, tombstones
from agent_journal.store.cache import Cache
from agent_journal.store.record_store import Progress, RecordStore
from agent_journal.store.usage import UsageLog

if TYPE_CHECKING:
    from agent_journal.checks.context import Context
    from agent_journal.checks.parsed_files import FileReader

STATE = "journal"  # the folder inside the git directory

_MAX_WARNINGS = 20


def _no_progress(label: str, done: int, total: int) -> None:
    return None


class View:
    """One version of the journal, narrowed to a workspace if the request names one."""

    def __init__(self, store: RecordStore, workspace: str | None) -> None:
        self.store = store
        self.lifecycle = Lifecycle(store.find)
        self.workspace = workspace and next(
            (name for name in store.workspaces if name == workspace),
            next((n for n in store.workspaces if ids.fold(n) == ids.fold(workspace)), workspace),
        )

    def narrow(self, records: list[Record]) -> list[Record]:
        return [r for r in records if r.workspace == self.workspace] if self.workspace else records

    def records(self) -> list[Record]:
        return self.narrow(self.store.all())

    def entries(self) -> list[Record]:
        return [record for record in self.records() if record.family == "entry"]

    def live(self, entries: list[Record]) -> list[Record]:
        return [entry for entry in entries if self.lifecycle.state(entry) == "live"]

    def lookup(self, record_id: str) -> Record | None:
        found = self.narrow(self.store.find(f"id:{ids.fold(record_id.strip())}"))
        workspaces = sorted({record.workspace for record in found})
        if len(workspaces) > 1:
            raise UsageError(
                f"{record_id} is in the workspaces {listing(workspaces)}: pick one with --workspace"
            )
        return min(found, key=lambda record: record.path, default=None)

    def record(self, record_id: str) -> Record:
        if found := self.lookup(record_id):
            return found
        for workspace in self.store.workspaces:
            if path := self.store.damaged_file(workspace, record_id):
                problem = next(p for p in self.store.damage if p.path == path)
                raise DamageError(str(problem))
        raise UsageError(f"no record has the id {clip(record_id, 200)}{self.hint(record_id)}")

    def entry(self, record_id: str) -> Record:
        record = self.record(record_id)
        if record.family != "entry":
            raise UsageError(f"{record.id} is not an entry: its kind is {record.kind}")
        return record

    def hint(self, record_id: str) -> str:
        close = near(ids.fold(record_id), self.store.keys("id"))
        return suggestion(
            [r.id for key in close for r in self.narrow(self.store.find(f"id:{key}"))]
        )

    def within(self, problems: list[Problem]) -> list[Problem]:
        """Those of this workspace, and those that concern every workspace."""
        return [
            problem
            for problem in problems
            if not self.workspace
            or problem.path.count("/") < 2
            or journal_files.workspace_of(problem.path) == self.workspace
        ]

    @property
    def damage(self) -> list[Problem]:
        return self.within(self.store.damage)


class Session:
    def __init__(
        self,
        repo: str | None,
        workspace: str | None = None,
        progress: Progress | None = None,
        *,
        in_hook: bool = False,
    ) -> None:
        if workspace is not None and (why := ids.invalid_reason(workspace)):
            raise UsageError(f"{clip(workspace, 60)!r} is not a valid workspace: {why}")
        self.repo = Repository(repo, in_hook=in_hook)
        self.workspace = workspace
        self.progress = progress or _no_progress
        self.now = time.time()
        self.warnings: list[str] = []
        self.synced: tombstones.Counts = tombstones.Counts()
        self.cache = Cache(os.path.join(self.repo.git_dir, STATE))
        self.usage = UsageLog(os.path.join(self.repo.common_dir, STATE), self.warn)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        if "reader" in self.__dict__:
            self.reader.save()
        self.cache.close()
        self.usage.close()

    def warn(self, message: str) -> None:
        self.warnings.append(message)

    @property
    def worktree_name(self) -> str:
        """Stays the same when the repository is moved."""
        return os.path.relpath(self.repo.git_dir, self.repo.common_dir)

    @cached_property
    def head(self) -> CommitSnapshot:
        return CommitSnapshot(self.repo, self.repo.head)

    @cached_property
    def worktree(self) -> WorktreeSnapshot:
        return WorktreeSnapshot(self.repo)

    @property
    def current_tree(self) -> Snapshot:
        """The code as the user sees it."""
        return self.worktree if self.repo.root else self.head

    @cached_property
    def current_journal(self) -> View:
        """The journal as it lies in the checkout; in a bare repository, as HEAD has it."""
        if self.repo.root:
            view = self._view(journal_files.from_checkout(self.worktree, self.cache))
        else:
            view = self.view_at(self.head)
        self.synced = tombstones.sync(self.usage, self.worktree_name, view.store, self.now)
        return view

    def view_at(self, snapshot: Snapshot) -> View:
        return self._view(journal_files.from_tree(snapshot))

    @cached_property
    def reader(self) -> FileReader:
        from agent_journal.checks.parsed_files import FileReader

        return FileReader(self.cache)

    def context(self, view: View, snapshot: Snapshot, **options: Any) -> Context:
        """`options` are those of `checks.context.Options`."""
        from agent_journal.checks.context import Context, Options

        chosen = Options(**options)
        return Context(snapshot, view.store, view.lifecycle, self.reader, self.progress, chosen)

    def at_head(self, **options: Any) -> Context:
        """The usual check: the checkout's journal against the code at HEAD."""
        return self.context(self.current_journal, self.head, pending=True, **options)

    def report(self, view: View, result: Json) -> Json:
        """A reading command's result, with what is wrong with the journal that it read."""
        remarks = [str(problem) for problem in view.within(view.store.warnings)]
        if len(remarks) > _MAX_WARNINGS:
            remarks[_MAX_WARNINGS:] = ["there are more warnings: see git journal validate"]
        if view.workspace and view.workspace not in view.store.workspaces:
            close = suggestion(near(view.workspace, view.store.workspaces))
            remarks.append(f"the workspace {view.workspace} has no records{close}")
        if damage := view.damage:
            files = count(len({problem.path for problem in damage}), "damaged file")
            remarks.append(f"the journal has {files}, so the counts are a floor")
        return self.outcome(result | {"damage": [p.to_json() for p in damage]}, remarks)

    def outcome(self, result: Json, remarks: list[str] | None = None) -> Json:
        return result | {"warnings": list(dict.fromkeys(self.warnings + (remarks or [])))}

    def _view(self, source: journal_files.JournalFiles) -> View:
        return View(RecordStore(source, self.cache, self.progress), self.workspace)
