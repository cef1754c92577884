"""What one request holds open: the repository, the cache, the usage log and its warnings."""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Iterable
from functools import cached_property
from typing import TYPE_CHECKING, Self

from agent_journal import workers
from agent_journal.citations.profiles import Profile
from agent_journal.citations.targets import TypedPaths
from agent_journal.git.repository import STATE_FOLDER, Repository
from agent_journal.git.snapshot import CommitSnapshot, Snapshot
from agent_journal.git.worktree import WorktreeSnapshot, working_changes
from agent_journal.model import ids, refs
from agent_journal.model.errors import UsageError
from agent_journal.model.findings import Finding
from agent_journal.model.kinds import JOURNAL_FOLDER
from agent_journal.model.records import Citation, Record
from agent_journal.model.wording import Progress, Warn, clip, count, listing, no_progress
from agent_journal.session.checker import Checker
from agent_journal.session.view import View
from agent_journal.store import record_store, usage
from agent_journal.store.cache import Cache
from agent_journal.store.usage import Strengths, UsageLog

if TYPE_CHECKING:
    from agent_journal import results
    from agent_journal.session.pinning import Pinner
    from agent_journal.session.writer import Writer

_MAX_WARNINGS = 20


class Session:
    def __init__(
        self,
        repo: str | None,
        workspace: str | None = None,
        progress: Progress | None = None,
        *,
        cwd: str | None = None,
        in_hook: bool = False,
        cached: bool = True,
    ) -> None:
        """`cwd` is the folder that typed paths start from; by default, that of the process."""
        if workspace is not None and (why := ids.invalid_reason(workspace)):
            raise UsageError(f"{clip(workspace, 60)!r} is not a valid workspace: {why}")
        self.repo = Repository(repo, in_hook=in_hook)
        self.workspace = workspace
        self.progress = workers.only_here(progress) if progress else no_progress
        self.now = time.time()
        self.synced: usage.SyncCounts = usage.SyncCounts()
        self.cache = Cache(self.repo.state_folder if cached else None)
        self.usage = UsageLog(os.path.join(self.repo.common_dir, STATE_FOLDER), self.warn)
        self.checker = Checker(self.repo, self.cache, workspace, self.now, self.warn, self.progress)
        self.typed_paths = TypedPaths(self.repo.root, cwd or ".")
        self._warnings: list[str] = []
        root = self.repo.root
        self._stray_journals = _journals_around(root, repo or cwd or ".") if root else []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.checker.save()
        self.cache.close()
        self.usage.close()
        self.repo.attributes.close()
        self.repo.objects.close()

    def warn(self, message: str) -> None:
        self._warnings.append(message)

    @property
    def worktree_name(self) -> str:
        """Stays the same when the repository is moved."""
        return os.path.relpath(self.repo.git_dir, self.repo.common_dir)

    @property
    def head(self) -> CommitSnapshot:
        return self.checker.head

    @cached_property
    def worktree(self) -> WorktreeSnapshot:
        return WorktreeSnapshot(self.repo)

    @property
    def current_tree(self) -> Snapshot:
        """The code as the user sees it: the working files or, in a bare repository, HEAD."""
        return self.worktree if self.repo.root else self.head

    @cached_property
    def current_journal(self) -> View:
        """The journal as it lies in the checkout; in a bare repository, as HEAD has it."""
        if self.repo.root:
            files = record_store.from_checkout(self.worktree, self.cache)
        else:
            files = record_store.from_tree(self.head)
        view = self.checker.view(files, in_checkout=True)
        self.synced = usage.sync_seen(self.usage, self.worktree_name, view.store, self.now)
        return view

    def check_at_head(
        self,
        profile: Profile,
        entries: Iterable[Record],
        only: Callable[[Record, Citation], bool] | None = None,
    ) -> list[Finding]:
        """The usual check: the checkout's journal against the code at HEAD."""
        return self.checker.check(self.current_journal, self.head, profile, entries, only=only)

    def uncommitted_alarms(self, since: str | None = None) -> list[Finding]:
        """What the working files newly break or drift, against HEAD or the commit `since`."""
        if not (self.repo.root and (changes := working_changes(self.worktree, since))):
            return []
        view = self.current_journal
        before = CommitSnapshot(self.repo, since) if since else self.head
        return self.checker.impact(view, self.worktree, [before], changes).alarms

    def tombstoned_entries(self) -> list[Record]:
        """Those that this worktree once had, as they last were."""
        return self.current_journal.narrow(usage.tombstones(self.usage, self.worktree_name))

    def pinner(self, snapshot: Snapshot | None = None, warn: Warn | None = None) -> Pinner:
        """Pins against `snapshot`, or else the working files, which are what the author saw."""
        from agent_journal.session.pinning import Pinner

        tree = snapshot or self.worktree
        return Pinner(tree, self.head, self.checker.reader, self.typed_paths, warn or self.warn)

    @cached_property
    def writer(self) -> Writer:
        from agent_journal.session.writer import Writer

        return Writer(self)

    def strengths(self, now: float) -> Strengths:
        return Strengths(self.current_journal.store, self.usage, self.head, now)

    def problems(self, view: View) -> results.ReadResult:
        """The end of a read's result: the warnings, and what is wrong with the journal."""
        remarks = [str(problem) for problem in view.within(view.store.warnings)]
        if len(remarks) > _MAX_WARNINGS:
            remarks[_MAX_WARNINGS:] = ["there are more warnings: see git journal validate"]
        if unknown := view.unknown_workspace:
            remarks.append(unknown)
        damage = view.damage
        if damaged := {problem.path for problem in damage if problem.code != "not-fetched"}:
            files = count(len(damaged), "damaged file")
            remarks.append(f"the journal has {files}, so the counts may be too low")
        if any(problem.code == "not-fetched" for problem in damage):
            fetch = "git fetches them when their commit is checked out"
            if self.repo.root and JOURNAL_FOLDER in self.worktree.skipped:
                fetch = f"run git sparse-checkout add {JOURNAL_FOLDER}"
            remarks.append(f"this clone lacks records, so the counts may be too low: {fetch}")
        if not view.store.files.records:
            self.look_for_stray_journals()
        return {"damage": [p.to_json() for p in damage], "warnings": self.warnings(remarks)}

    def look_for_stray_journals(self) -> None:
        """Have `warnings` name the journals in any subfolder. git must search them all for this."""
        if self.repo.root:
            inner = f"/{JOURNAL_FOLDER}/"
            paths = self.worktree.matching(f"*/**{inner}**/*.y*ml")
            self._stray_journals += [path.partition(inner)[0] + inner[:-1] for path in paths]

    def warnings(self, more: Iterable[str] = ()) -> list[str]:
        warnings = [*self._warnings, *more]
        if stray := sorted(set(self._stray_journals)):
            warnings.insert(
                0,
                f"only the journal at the repository's root is read, and not {listing(stray, 3)}: "
                f"move such records to {JOURNAL_FOLDER}/NAME/, which makes them a workspace, and "
                "write their paths from the root",
            )
        return list(dict.fromkeys(warnings))


def _journals_around(root: str, folder: str) -> list[str]:
    """The journals in `folder` or between it and the root, by their paths from the root."""
    here = os.path.realpath(folder)
    if not here.startswith(root + os.sep):
        return []
    path = refs.clean(f"{os.path.relpath(here, root)}/{JOURNAL_FOLDER}")
    journals = (f"{each}/{JOURNAL_FOLDER}" for each in refs.folders_of(path))
    return [each for each in journals if os.path.isdir(os.path.join(root, each))]
