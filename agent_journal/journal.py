"""The public `Journal` class. Operations load on first use, so a hook pays for none of them."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Any

from agent_journal.model.vitality import HANDSHAKE_BUDGET, SEARCH_LIMIT

if TYPE_CHECKING:
    from datetime import date

    from agent_journal.services.session import Session

Result = dict[str, Any]


class Journal:
    """The journal of one repository.

    Each method does what the command of its name does, and returns what that prints as JSON.
    Nothing is held between calls, so a long-lived instance sees new commits and records.
    Methods raise `JournalError`; a damaged file is no error but an item of `result["damage"]`.

    `progress` is called with a label, the steps done and the total during long work.
    """

    def __init__(
        self,
        repo: str | os.PathLike[str] | None = None,
        workspace: str | None = None,
        *,
        progress: Callable[[str, int, int], None] | None = None,
    ) -> None:
        self._repo = None if repo is None else os.path.abspath(os.path.expanduser(repo))
        self._workspace = workspace
        self._progress = progress

    def _session(self) -> Session:
        from agent_journal.services.session import Session

        return Session(self._repo, self._workspace, self._progress)

    def _in(self, workspace: str) -> Journal:
        return Journal(self._repo, workspace, progress=self._progress)

    def _run(self, operation: Callable[..., Result], *args: Any, **options: Any) -> Result:
        with self._session() as session:
            return operation(session, *args, **options)

    def init(self, *, hooks: bool = True, stage: bool = False) -> Result:
        """Write the config and the schemas, and install the hooks."""
        from agent_journal.operations.setup.init import init

        return self._run(init, hooks, stage)

    def record(
        self, kind: str, *, living: Iterable[str] = (), stage: bool = False, **fields: Any
    ) -> Result:
        """Write an entry. `fields` are the format's, as in `question=` or `if_wrong=`.

        Items of `influences` and `anchors` are mappings, or text as on the command line.
        """
        from agent_journal.operations.write.record import record

        return self._run(record, kind, fields, living, stage)

    def record_many(
        self, records: Iterable[Mapping[str, Any]] | bytes, *, stage: bool = False
    ) -> Result:
        """Write all of the records, given as mappings or as JSON Lines, or none."""
        from agent_journal.operations.write.record import record_many

        return self._run(record_many, records, stage)

    def observe(self, kind: str, *, stage: bool = False, **fields: Any) -> Result:
        """Write an observation. An `environment` fills itself in for `tool=`."""
        from agent_journal.operations.write.record import observe

        return self._run(observe, kind, fields, stage)

    def invalidate(
        self, id: str, reason: str, *, author: str = "human", stage: bool = False
    ) -> Result:
        """Say that an entry was never sound."""
        from agent_journal.operations.write.acts import invalidate

        return self._run(invalidate, id, reason, author, stage)

    def confirm(self, id: str, note: str, *, author: str = "human", stage: bool = False) -> Result:
        """Say that an entry proved right."""
        from agent_journal.operations.write.acts import confirm

        return self._run(confirm, id, note, author, stage)

    def reaffirm(
        self,
        id: str,
        note: str | None = None,
        *,
        ref: str | None = None,
        to: str | None = None,
        follow: bool = False,
        drop: bool = False,
        author: str = "human",
        stage: bool = False,
    ) -> Result:
        """Say that an entry stands, and pin its citations to the working files."""
        from agent_journal.operations.write.reaffirm import Request, reaffirm

        return self._run(reaffirm, id, note, Request(ref, to, follow, drop), author, stage)

    def forget(
        self,
        id: str,
        reason: str,
        *,
        note: str | None = None,
        author: str = "human",
        stage: bool = False,
    ) -> Result:
        """Archive an entry as `decayed` or `forgotten`."""
        from agent_journal.operations.write.acts import forget

        return self._run(forget, id, reason, note, author, stage)

    def restore(
        self, id: str, *, note: str | None = None, author: str = "human", stage: bool = False
    ) -> Result:
        """Undo an archival or an invalidation."""
        from agent_journal.operations.write.acts import restore

        return self._run(restore, id, note, author, stage)

    def keep(
        self, id: str, *, note: str | None = None, author: str = "human", stage: bool = False
    ) -> Result:
        """Decline a proposal of `review`."""
        from agent_journal.operations.write.acts import keep

        return self._run(keep, id, note, author, stage)

    def show(self, id: str | None = None, *, track: bool = True) -> Result:
        """Every entry, or one record in full."""
        from agent_journal.operations.read.show import show

        return self._run(show, id, track)

    def trace(self, key: str) -> Result:
        """From an id, a subject or a ref, back through all that it rests on."""
        from agent_journal.operations.read.trace import trace

        return self._run(trace, key)

    def coverage(self, *, check: bool = False) -> Result:
        """What the journal lacks."""
        from agent_journal.operations.read.coverage import coverage

        return self._run(coverage, check)

    def validate(self) -> Result:
        """Every file against the format, duplicate ids, and secrets."""
        from agent_journal.operations.read.validate import validate

        return self._run(validate)

    def decay(
        self,
        *,
        staged: bool = False,
        rev: str | None = None,
        worktree: bool = False,
        codebase: bool = True,
        anchors: bool = False,
    ) -> Result:
        """Check every citation, by default against the code at HEAD."""
        from agent_journal.operations.check.decay import decay

        return self._run(
            decay, staged=staged, rev=rev, worktree=worktree, codebase=codebase, anchors=anchors
        )

    def explain(self, id: str) -> Result:
        """For each troubled citation of an entry, the commit that did it and the diff."""
        from agent_journal.operations.check.explain import explain

        return self._run(explain, id)

    def why(self, path: str | os.PathLike[str], *, track: bool = True) -> Result:
        """The live entries that bear on `PATH`, `PATH:LINE` or `PATH:SYMBOL`."""
        from agent_journal.operations.read.why import why

        return self._run(why, os.fspath(path), track)

    def diff(self, base: str, head: str | None = None) -> Result:
        """What `head` does to the journal and the cited code, since its merge base with `base`."""
        from agent_journal.operations.check.diff import diff

        return self._run(diff, base, head)

    def search(
        self,
        query: str,
        *,
        limit: int = SEARCH_LIMIT,
        all: bool = False,
        track: bool = True,
        as_of: str | date | None = None,
    ) -> Result:
        """Entries by relevance, then by use."""
        from agent_journal.operations.memory.search import search

        return self._run(search, query, limit, all, track, as_of)

    def sync(self) -> Result:
        """Bring the index up to date, as every method does by itself."""
        from agent_journal.operations.memory.upkeep import sync

        return self._run(sync)

    def stats(self, *, as_of: str | date | None = None) -> Result:
        """Counts of records, states and vitality."""
        from agent_journal.operations.memory.upkeep import stats

        return self._run(stats, as_of)

    def curate(self) -> Result:
        """Fade the links between entries, and refresh the strongest for the handshake."""
        from agent_journal.operations.memory.upkeep import curate

        return self._run(curate)

    def handshake(
        self, *, budget: int = HANDSHAKE_BUDGET, as_of: str | date | None = None
    ) -> Result:
        """A briefing whose `text` has at most `budget` characters."""
        from agent_journal.operations.memory.handshake import handshake

        return self._run(handshake, budget, as_of)

    def review(self, *, idle_days: int | None = None, as_of: str | date | None = None) -> Result:
        """Entries that a person might archive. Changes nothing."""
        from agent_journal.operations.memory.review import review

        return self._run(review, idle_days, as_of)

    def import_records(
        self, folder: str | os.PathLike[str], *, dry_run: bool = False, stage: bool = False
    ) -> Result:
        """Turn a folder of Markdown decision records into entries."""
        from agent_journal.operations.importing import import_records

        return self._run(import_records, os.fspath(folder), dry_run, stage)

    def digest(self) -> Result:
        """What the digest page shows, as data. Raises `DamageError` on a damaged journal."""
        from agent_journal.operations.read.digest import digest

        return self._run(digest)

    def install_hooks(self) -> Result:
        """Install the git hooks, in front of any that are there."""
        from agent_journal.operations.setup.hooks import install

        return self._run(install)

    def uninstall_hooks(self) -> Result:
        """Remove the git hooks, and put back those that they replaced."""
        from agent_journal.operations.setup.hooks import uninstall

        return self._run(uninstall)

    def hooks_status(self) -> Result:
        """Which git hooks are installed."""
        from agent_journal.operations.setup.hooks import status

        return self._run(status)
