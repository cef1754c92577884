"""The public `Journal` class. Operations load on first use, so a hook pays for none of them.

A command that only calls a method shows that method's docstring as its help.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Concatenate, ParamSpec, TypeVar, overload

from agent_journal.model.kinds import HANDSHAKE_BUDGET, SEARCH_LIMIT

if TYPE_CHECKING:
    from datetime import date

    from agent_journal import results
    from agent_journal.session import Session

P = ParamSpec("P")
R = TypeVar("R")


class Journal:
    """The journal of one repository.

    Each method does what the command of its name does, and returns what that prints as JSON.
    Nothing is held between calls, so a long-lived instance sees new commits and records.
    Methods raise `JournalError`; a damaged file is no error but an item of `result["damage"]`.

    `progress` is called with a label, the steps done and the total during long work.
    `cwd` is the folder that relative paths in refs start from; by default, that of the process.
    """

    def __init__(
        self,
        repo: str | os.PathLike[str] | None = None,
        workspace: str | None = None,
        *,
        progress: Callable[[str, int, int], None] | None = None,
        cwd: str | os.PathLike[str] | None = None,
    ) -> None:
        self._repo = None if repo is None else os.path.abspath(os.path.expanduser(repo))
        self._workspace = workspace
        self._progress = progress
        self._cwd = None if cwd is None else os.path.abspath(os.path.expanduser(cwd))

    def _session(self, *, cached: bool = True) -> Session:
        from agent_journal.session import Session

        return Session(self._repo, self._workspace, self._progress, cwd=self._cwd, cached=cached)

    def _run(
        self, use_case: Callable[Concatenate[Session, P], R], *args: P.args, **kwargs: P.kwargs
    ) -> R:
        with self._session() as session:
            return use_case(session, *args, **kwargs)

    def init(self, *, hooks: bool = True, stage: bool = False) -> results.InitResult:
        """Write the config and the schemas, and install the hooks."""
        from agent_journal.setup import init

        return self._run(init, hooks, stage)

    def record(
        self,
        kind: str,
        *texts: str,
        cite: Iterable[str] = (),
        cite_changed: bool = False,
        inherit: bool = False,
        living: Iterable[str] = (),
        edit: bool | str = False,
        stage: bool = False,
        accept: bool = False,
        **fields: object,
    ) -> results.NewEntryResult:
        """Write an entry. `fields` are the format's, as in `question=` or `if_wrong=`.

        `texts` are the kind's required fields, in their order.
        Items of `influences` and `anchors` are mappings, or text as on the command line.
        `rules` and `until` are sentences, and `accept` stores what breaks the rules today.
        `edit` opens git's editor: on a template, or on the text that it is.
        """
        from agent_journal.record.new_records import record, record_in_editor
        from agent_journal.record.request import Request

        request = Request(fields, cite, cite_changed, inherit, living, accept)
        if edit:
            start = edit if isinstance(edit, str) else None
            return record_in_editor(self._session, kind, texts, request, stage, start)
        return self._run(record, kind, texts, request, stage)

    def amend(
        self,
        id: str,
        *,
        cite: Iterable[str] = (),
        cite_changed: bool = False,
        inherit: bool = False,
        living: Iterable[str] = (),
        remove: Iterable[str] = (),
        unset: Iterable[str] = (),
        edit: bool = False,
        only_uncommitted: bool = False,
        stage: bool = False,
        accept: bool = False,
        **fields: object,
    ) -> results.AmendResult:
        """Correct an entry in its own file. `fields` are as in `record`; lists are added to.

        `remove` names items of any list, and `unset` whole fields. Both come first.
        With `only_uncommitted`, a committed entry raises `UsageError` with the code `committed`.
        """
        from agent_journal.record.amend import Options, amend, amend_in_editor
        from agent_journal.record.request import Request

        request = Request(fields, cite, cite_changed, inherit, living, accept)
        options = Options(remove, unset, only_uncommitted, stage)
        if edit:
            return amend_in_editor(self._session, id, request, options)
        return self._run(amend, id, request, options)

    def record_many(
        self,
        records: Iterable[Mapping[str, object]] | bytes,
        *,
        stage: bool = False,
        accept: bool = False,
    ) -> results.RecordManyResult:
        """Write all of the records, given as mappings or as JSON Lines, or none."""
        from agent_journal.record.new_records import record_many

        return self._run(record_many, records, stage, accept)

    def observe(self, kind: str, *, stage: bool = False, **fields: object) -> results.RecordResult:
        """Write an observation. An `environment` fills itself in for `tool=`."""
        from agent_journal.record.new_records import observe

        return self._run(observe, kind, fields, stage)

    def invalidate(
        self, id: str, reason: str, *, author: str | None = None, stage: bool = False
    ) -> results.InvalidateResult:
        """Say that an entry was never sound, nor anything that rests on it."""
        from agent_journal.record.new_records import invalidate

        return self._run(invalidate, id, reason, author, stage)

    def confirm(
        self, id: str, note: str, *, author: str | None = None, stage: bool = False
    ) -> results.ActResult:
        """Say that an entry proved right."""
        from agent_journal.record.new_records import confirm

        return self._run(confirm, id, note, author, stage)

    @overload
    def reaffirm(
        self,
        id: str,
        note: str | None = None,
        *,
        ref: str | None = None,
        to: str | None = None,
        follow: bool = False,
        drop: bool = False,
        author: str | None = None,
        stage: bool = False,
        accept: bool = False,
    ) -> results.ReaffirmResult: ...

    @overload
    def reaffirm(
        self,
        id: list[str] | tuple[str, ...],
        note: str | None = None,
        *,
        ref: str | None = None,
        to: str | None = None,
        follow: bool = False,
        drop: bool = False,
        author: str | None = None,
        stage: bool = False,
        accept: bool = False,
    ) -> results.ReaffirmManyResult: ...

    def reaffirm(
        self,
        id: str | Iterable[str],
        note: str | None = None,
        *,
        ref: str | None = None,
        to: str | None = None,
        follow: bool = False,
        drop: bool = False,
        author: str | None = None,
        stage: bool = False,
        accept: bool = False,
    ) -> results.ReaffirmResult | results.ReaffirmManyResult:
        """Say that an entry stands, and pin its citations to the working files.

        For a list of ids, all or none are reaffirmed, and `reaffirmed` has each one's result.
        """
        from agent_journal.record.reaffirm import RepinRequest, reaffirm

        ids = [id] if isinstance(id, str) else list(id)
        with self._session() as session:
            request = RepinRequest(ref, to, follow, drop, accept)
            each = reaffirm(session, ids, note, request, author, stage)
            if isinstance(id, str):
                return each[0]
            return {"reaffirmed": each, "warnings": session.warnings()}

    def forget(
        self,
        id: str,
        reason: str,
        *,
        note: str | None = None,
        author: str | None = None,
        stage: bool = False,
    ) -> results.ActResult:
        """Archive an entry as decayed or forgotten. Its file stays, and restore undoes it."""
        from agent_journal.record.new_records import forget

        return self._run(forget, id, reason, note, author, stage)

    def restore(
        self, id: str, *, note: str | None = None, author: str | None = None, stage: bool = False
    ) -> results.ActResult:
        """Undo an archival or an invalidation."""
        from agent_journal.record.new_records import restore

        return self._run(restore, id, note, author, stage)

    def keep(
        self, id: str, *, note: str | None = None, author: str | None = None, stage: bool = False
    ) -> results.ActResult:
        """Decline a proposal of review, for half a year."""
        from agent_journal.record.new_records import keep

        return self._run(keep, id, note, author, stage)

    def show(
        self,
        id: str | None = None,
        *,
        kind: str | Iterable[str] | None = None,
        state: str | Iterable[str] | None = None,
        status: str | Iterable[str] | None = None,
        path: str | os.PathLike[str] | None = None,
        since: str | date | None = None,
        track: bool = True,
    ) -> results.ShowResult:
        """The entries that pass every filter, or one record or tombstone in full."""
        from agent_journal.read.show import read_filters, show

        place = None if path is None else os.fspath(path)
        with self._session() as session:
            filters = read_filters(kind, state, status, place, since, session.now)
            return show(session, id, filters, track)

    def status(self) -> results.StatusResult:
        """Alarms, what uncommitted work broke, rivals, and what else waits for a person."""
        from agent_journal.status import status

        return self._run(status)

    def trace(self, key: str) -> results.TraceResult:
        """From an id, a subject or a ref, go back through all that it rests on."""
        from agent_journal.read.show import trace

        return self._run(trace, key)

    def coverage(self, *, check: bool = False) -> results.CoverageResult:
        """Show what the journal lacks."""
        from agent_journal.read.upkeep import coverage

        return self._run(coverage, check)

    def validate(self) -> results.ValidateResult:
        """Every file against the format, duplicate ids, and secrets."""
        from agent_journal.read.upkeep import validate

        return self._run(validate)

    def decay(
        self,
        *,
        staged: bool = False,
        rev: str | None = None,
        worktree: bool = False,
        changed: bool = False,
        codebase: bool = True,
        anchors: bool = False,
        online: bool = False,
        refresh: bool = False,
        all_places: bool = False,
    ) -> results.DecayResult:
        """Check every citation, by default against the code at HEAD.

        `changed` gives only what uncommitted work newly broke or drifted. `online` checks URLs
        and tickets too, with answers that are kept for a day, unless `refresh`. `all_places`
        lists every place that breaks a rule, and not only the first 20.
        """
        from agent_journal.check.decay import decay, decay_changed
        from agent_journal.citations import profiles

        profile = profiles.report(
            code=codebase, all_anchors=anchors, online=online, refresh=refresh
        )._replace(all_places=all_places)
        check = decay_changed if changed else decay
        return self._run(check, profile, staged=staged, rev=rev, worktree=worktree)

    def rule(self, sentence: str, *more: str) -> results.RuleResult:
        """Try rules on the working files, with one finding for each. Writes nothing."""
        from agent_journal.check.decay import try_rule

        return self._run(try_rule, sentence, *more)

    def explain(
        self, id: str, *, online: bool = False, refresh: bool = False
    ) -> results.ExplainResult:
        """Show the commit and the diff behind each of an entry's alarms."""
        from agent_journal.check.explain import explain
        from agent_journal.citations import profiles

        profile = profiles.report(online=online, refresh=refresh)
        return self._run(explain, id, profile)

    def why(self, path: str | os.PathLike[str], *, track: bool = True) -> results.WhyResult:
        """Show the live entries that apply to some code.

        The path may end in :LINE or :SYMBOL. Lines and statuses are those of the working files.
        """
        from agent_journal.read.show import why

        return self._run(why, os.fspath(path), track)

    def diff(
        self, base: str, head: str | None = None, *, all_places: bool = False
    ) -> results.DiffResult:
        """What `head` does to the journal and the cited code, since its merge base with `base`."""
        from agent_journal.check.diff import diff

        return self._run(diff, base, head, all_places)

    def search(
        self,
        query: str = "",
        *,
        limit: int = SEARCH_LIMIT,
        all: bool = False,
        track: bool = True,
        as_of: str | date | None = None,
        fetch_model: bool = False,
    ) -> results.SearchResult:
        """Entries by relevance, then by use. `query` is a question, a few words or an id.

        `fetch_model` first downloads the model with which all later searches also go by meaning.
        """
        from agent_journal.search.hits import search

        return self._run(search, query, limit, all, track, as_of, fetch_model)

    def sync(self) -> results.SyncResult:
        """Bring the index up to date, as every command does by itself."""
        from agent_journal.read.upkeep import sync

        return self._run(sync)

    def stats(self, *, as_of: str | date | None = None) -> results.StatsResult:
        """Count the entries by state, kind and vitality."""
        from agent_journal.read.upkeep import stats

        return self._run(stats, as_of)

    def curate(self) -> results.CurateResult:
        """Fade the links between entries, and refresh the strongest five."""
        from agent_journal.read.upkeep import curate

        return self._run(curate)

    def handshake(
        self, *, budget: int = HANDSHAKE_BUDGET, as_of: str | date | None = None
    ) -> results.HandshakeResult:
        """Brief a newcomer or an agent, within a budget of characters."""
        from agent_journal.read.handshake import handshake

        return self._run(handshake, budget, as_of)

    def review(
        self, *, idle_days: int | None = None, as_of: str | date | None = None
    ) -> results.ReviewResult:
        """Entries that a person might archive. Changes nothing."""
        from agent_journal.read.upkeep import review

        return self._run(review, idle_days, as_of)

    def import_records(
        self,
        folder: str | os.PathLike[str] | Sequence[str | os.PathLike[str]],
        *,
        dry_run: bool = False,
        stage: bool = False,
    ) -> results.ImportResult:
        """Turn decision records into entries. `folder` may also be a file, or a list of either."""
        from agent_journal.adopt.importing import import_records

        typed = [folder] if isinstance(folder, str | os.PathLike) else folder
        return self._run(import_records, [os.fspath(each) for each in typed], dry_run, stage)

    def scan(self, *paths: str | os.PathLike[str]) -> results.ScanResult:
        """Find the code that the repository's prose mentions and that is gone. Writes nothing."""
        from agent_journal.adopt.scan import scan

        with self._session(cached=False) as session:
            return scan(session, [os.fspath(path) for path in paths])

    def digest(self) -> results.DigestResult:
        """What the digest page shows, as data. Raises `DamageError` on a damaged journal."""
        from agent_journal.read.digest import digest

        return self._run(digest)

    def site(
        self, out: str | os.PathLike[str] | None = None, *, open: bool = False
    ) -> results.SiteResult:
        """Write the journal as static pages: into the folder `out`, or else into git's own."""
        from agent_journal.site.publish import publish

        return self._run(publish, None if out is None else os.fspath(out), open)

    def install_hooks(self) -> results.HooksResult:
        """Install pre-commit, post-merge and post-rewrite. Existing hooks keep running."""
        from agent_journal.setup import install_hooks

        return self._run(install_hooks)

    def uninstall_hooks(self) -> results.HooksResult:
        """Remove the git hooks, and put back those that they replaced."""
        from agent_journal.setup import uninstall_hooks

        return self._run(uninstall_hooks)

    def hooks_status(self) -> results.HooksResult:
        """Show which git hooks are installed."""
        from agent_journal.setup import hooks_status

        return self._run(hooks_status)
