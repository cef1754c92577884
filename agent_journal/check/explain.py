"""`explain`: for each failing or drifted citation, the commit that did it and the symbol's diff."""

from __future__ import annotations

import contextlib
from bisect import bisect_left
from collections.abc import Callable, Sequence
from functools import cache
from typing import TYPE_CHECKING

from agent_journal.citations import covered, profiles
from agent_journal.citations.context import Context
from agent_journal.citations.moves import Origins
from agent_journal.git import history, snapshot
from agent_journal.git.history import Commit
from agent_journal.git.objects import Unavailable
from agent_journal.git.snapshot import CommitSnapshot, Snapshot
from agent_journal.git.worktree import working_changes
from agent_journal.model.errors import JournalError
from agent_journal.model.findings import DRIFTED, NOT_CHECKABLE, PASSING, Finding, Reason
from agent_journal.model.lifecycle import Lifecycle
from agent_journal.model.records import Citation, Pin, Record, Violation
from agent_journal.model.wording import with_progress
from agent_journal.rules.violations import is_alike, unknown
from agent_journal.session import Session, symbol_diff
from agent_journal.session.calls import ChangedCalls
from agent_journal.session.checker import Checker
from agent_journal.session.verdicts import (
    CITATION_TYPES,
    check_citation,
    check_entries,
    dependencies,
    in_new_places,
)
from agent_journal.session.view import View, describe_briefly, describe_entry

if TYPE_CHECKING:
    from agent_journal import results

_MAX_VIOLATION_COMMITS = 200
_MAX_RENAMES = 10
_RECENT_COMMITS = 8
_MAX_COMMITS = 500
_MAX_LATER = 10
_NO_OLD_TREES = "this partial clone lacks the trees of earlier commits"


def explain(session: Session, entry_id: str, profile: profiles.Profile) -> results.ExplainResult:
    view, checker, tree = session.current_journal, session.checker, session.current_tree
    entry = view.entry(entry_id)
    if view.lifecycle.retired(entry):
        state = view.lifecycle.state(entry)
        session.warn(f"{entry.id} is {state}, so its citations are not checked")
    findings = session.check_at_head(profile, [entry])
    troubled = [finding for finding in findings if finding.verdict.troubled]
    known = {finding.key: finding for finding in troubled}
    working = checker.context(view, tree, profiles.CHANGE._replace(summaries=True))
    if session.repo.root and any(f.verdict.reason is Reason.NEEDS_BRANCH for f in findings):
        working.branch_start, working.changed = session.head, working_changes(session.worktree)
    uncommitted = []
    for finding in (f for f in check_entries(working, [entry]) if f.verdict.troubled):
        old = known.get(finding.key)
        if new := in_new_places(working, old, finding) if old else finding:
            uncommitted.append(new)
    return {
        **describe_briefly(entry),
        "uncommitted": [
            {**f.to_json(), **_in_working_files(checker, tree, f)} for f in uncommitted
        ],
        "entry": describe_entry(view.lifecycle, entry),
        "findings": [explained(checker, view, finding) for finding in troubled],
        "others": [f.to_json() for f in findings if not f.verdict.troubled],
        "calls": _changed_calls(session, working, [finding.citation for finding in findings]),
        "against": session.head.describe(),
        **session.problems(view),
    }


def _changed_calls(session: Session, now: Context, cited: list[Citation]) -> list[results.Place]:
    """Those of each cited symbol, from the commit that it was pinned on to the working files."""
    origins, by_origin = Origins(session.head), dict[Snapshot, list[Pin]]()
    for pin, record in ((each.pin, each.source_record) for each in cited):
        if pin and pin.fingerprint and (origin := origins.of(pin, record)):
            by_origin.setdefault(origin, []).append(pin)
    found: dict[tuple[str, int], results.Place] = {}
    for origin, pins in by_origin.items():
        with contextlib.suppress(Unavailable, JournalError):  # A partial clone may lack old trees.
            if session.repo.root:
                changes = working_changes(session.worktree, origin.commit)
            else:
                changes = snapshot.changes_between(session.repo, origin.commit, session.repo.head)
            calls = ChangedCalls(now, origin, changes, pins)
            found |= {(c["path"], c["line"]): c for pin in pins for c in calls.of(pin)}
    return list(found.values())


def _cause(
    commit: Commit | None = None,
    *,
    later: Sequence[Commit] = (),
    diff: str | None = None,
    note: str | None = None,
) -> results.Cause:
    return {
        "commit": commit.to_json() if commit else None,
        "laterCommits": [each.to_json() for each in later],
        "diff": diff,
        "note": note,
    }


def _in_working_files(checker: Checker, tree: Snapshot, finding: Finding) -> results.Cause:
    """For what a hook or `watch` has said, and no commit has done yet."""
    reader = checker.reader
    old = covered.pinned(reader, finding.citation)
    old = old or covered.cited_in(reader, checker.head, finding.citation)
    change = symbol_diff.between(old, covered.as_found(reader, tree, finding))
    return _cause(diff=change, note="in the working files, not committed yet")


def explained(checker: Checker, view: View, finding: Finding) -> results.ExplainedFinding:
    """A failing or drifted finding at HEAD, with its commits and its diff."""
    head, shown = checker.repo.head, finding.to_json()
    violations = [each for each in finding.verdict.violations if each.path]
    if not (head and violations and dependencies(finding.citation).roots):
        cause = _in_history(checker, view, finding)
        if "places" in shown:
            shown["places"] = [{**place, "commit": cause["commit"]} for place in shown["places"]]
        return {**shown, **cause}
    past = _ViolationHistory(checker, view, finding)
    culprits = [past.culprit(each, head) for each in violations[: len(shown["places"])]]
    shown["places"] = [
        {**place, "commit": culprit.to_json() if culprit else None}
        for place, culprit in zip(shown["places"], culprits, strict=True)
    ]
    commits = sorted(dict.fromkeys(filter(None, culprits)), key=lambda commit: commit.date)
    note = None
    if None in culprits:
        note = "not every violation could be traced to a commit"
        if checker.repo.shallow:
            note += "; the clone is shallow: git fetch --unshallow"
        elif history.lacks_trees(checker.repo, head):
            note += f"; {_NO_OLD_TREES}"
    return {**shown, **_cause(commits[0] if commits else None, later=commits[1:], note=note)}


def _in_history(checker: Checker, view: View, finding: Finding) -> results.Cause:
    repo, head = checker.repo, checker.repo.head
    needs = dependencies(finding.citation)
    if (needs.paths or needs.roots) and head:
        return _HistoryWalk(checker, view, finding, head).cause()
    record = _retiring_record(view.lifecycle, finding)
    if record is None:
        return _cause(note="no commit did this")
    added = history.touching(repo, head, [record.path], _MAX_COMMITS) if head else []
    note = f"{record.id}: {record.data.get('reason') or record.title}"
    if not added and head and checker.head.node(record.path):
        return _cause(note=f"{note} (its commit is not known: {_NO_OLD_TREES})")
    if not added or (repo.shallow and not added[-1].parents):
        where = "lies beyond this shallow clone" if added else "is not committed yet"
        return _cause(note=f"{note} (its commit {where})")
    return _cause(added[-1], note=note)


def _retiring_record(lifecycle: Lifecycle, finding: Finding) -> Record | None:
    cited = lifecycle.get(finding.entry.workspace, finding.citation.ref)
    if cited and finding.verdict.reason is Reason.SUPERSEDED:
        return lifecycle.successors(cited)[0]
    if cited and finding.verdict.reason is Reason.INVALIDATED:
        return lifecycle.acts(lifecycle.invalidated_through(cited) or cited, "invalidation")[0]
    return None


class _HistoryWalk:
    """Runs the check at each commit that touched the file, back to where the citation held."""

    def __init__(self, checker: Checker, view: View, finding: Finding, head: str) -> None:
        self._checker = checker
        self._view = view
        self._finding = finding
        self._head = head
        self._statuses: dict[str, str] = {}
        # Where two branches reaffirmed it, a commit is sound if it fits either pin.
        standing = view.lifecycle.citations(finding.entry)
        own = (each for each in standing if each[0].key == finding.citation.key)
        self._versions = next(own, (finding.citation,))

    def cause(self) -> results.Cause:
        checker, reader, (_, citation, verdict) = self._checker, self._checker.reader, self._finding
        needs = dependencies(citation)
        paths = sorted(path or "." for path in needs.paths | needs.roots if self._nameable(path))
        commits = checker.commits_touching(self._head, (*paths,), _MAX_COMMITS) if paths else []
        is_treeless = not commits and history.lacks_trees(checker.repo, self._head)
        if is_treeless:
            commits = history.with_trees(checker.repo, self._head, _MAX_COMMITS)
        culprit, held = self._culprit(commits)
        old = covered.pinned(reader, citation)
        if held and (old is None or len(self._versions) > 1):
            old = self._code_at(held)
        change = symbol_diff.between(old, covered.as_found(reader, checker.head, self._finding))
        if culprit is None and is_treeless:
            return _cause(diff=change, note=f"the commit is not known: {_NO_OLD_TREES}")
        if citation.is_rule:
            note = "it has been so in all the history that was read"
            return _cause(culprit, note=None if culprit else note)
        if culprit is None:
            return _cause(diff=change, note=self._why_not(commits))
        later = commits[: commits.index(culprit)] if verdict.status == DRIFTED else []
        again = [commit for commit in reversed(later) if self._changes_it(commit)]
        return _cause(culprit, later=again[:_MAX_LATER], diff=change)

    def _nameable(self, path: str) -> bool:
        return "\0" not in path and self._checker.head.locate(path).kind != "outside"

    def _culprit(self, commits: list[Commit]) -> tuple[Commit | None, str | None]:
        """The newest commit that brought about today's status, and its parent that was better."""
        status = self._finding.verdict.status
        better = (PASSING,) if status == DRIFTED else (PASSING, DRIFTED)
        for commit in with_progress(commits, "reading history", self._checker.progress):
            if self._status(commit.id) not in (status, NOT_CHECKABLE):
                continue
            before = [self._status(parent) for parent in commit.parents]
            good = [p for p, was in zip(commit.parents, before, strict=True) if was in better]
            if good and status not in before and self._status(commit.id) == status:
                return commit, good[0]
        return None, None

    def _why_not(self, commits: list[Commit]) -> str:
        if self._checker.repo.shallow:
            return "the clone is shallow, and the change lies beyond it: git fetch --unshallow"
        if NOT_CHECKABLE in self._statuses.values():
            return "some earlier versions of the file are missing from this clone or do not parse"
        if len(commits) == _MAX_COMMITS:
            return f"the change is not among the last {_MAX_COMMITS} commits to the file"
        return (
            "no commit in this history has the code as it was cited: it was never committed, "
            "or its commit was squashed or lies on another branch"
        )

    def _changes_it(self, commit: Commit) -> bool:
        versions = map(self._code_at, (commit.id, *commit.parents))
        own, *earlier = (code and code.symbol.fingerprint for code in versions)
        return own not in earlier

    def _code_at(self, commit: str) -> covered.CitedCode | None:
        tree = CommitSnapshot(self._checker.repo, commit)
        return covered.cited_in(self._checker.reader, tree, self._finding.citation)

    def _status(self, commit: str) -> str:
        if commit not in self._statuses:
            tree, entry = CommitSnapshot(self._checker.repo, commit), self._finding.entry
            context = self._checker.context(self._view, tree, profiles.STATUS)
            self._statuses[commit] = check_citation(context, entry, self._versions).verdict.status
        return self._statuses[commit]


class _ViolationHistory:
    """Finds the commit that brought a violation, by checking its file at each change or rename."""

    def __init__(self, checker: Checker, view: View, finding: Finding) -> None:
        self._checker = checker
        self._citation = finding.citation
        # A chain may have been closed in any of its files.
        chains = (place.get("chain", ()) for place in finding.verdict.facts.get("places", ()))
        self._chained = sorted({path for chain in chains for path in chain if self._is_path(path)})
        self._context = cache(
            lambda commit: checker.context(
                view, CommitSnapshot(checker.repo, commit), profiles.BASELINE
            )
        )
        self._violations: Callable[[str, str], list[Violation]] = cache(self._violations_at)

    def culprit(self, violation: Violation, tip: str) -> Commit | None:
        """None where the history is cut or too long, or one file alone cannot tell."""
        repo, path = self._checker.repo, violation.path
        # Of several violations with one text in a file, the last is taken to be the newest.
        needed = sum(each.line <= violation.line for each in self._alike(tip, path, violation))
        for _ in range(_MAX_RENAMES if needed else 0):
            commit = self._first_with(violation, needed, tip, path)
            if commit is None or (repo.shallow and not commit.parents):
                return None
            old = self._renamed_from(commit, path, violation)
            if old is None:
                return commit
            tip, path = commit.parents[0], old
        return None

    def _is_path(self, name: str) -> bool:
        return self._checker.head.locate(name).kind in ("file", "folder")

    def _first_with(self, violation: Violation, needed: int, tip: str, path: str) -> Commit | None:
        def has_it(commit: str) -> bool:
            return len(self._alike(commit, path, violation)) >= needed

        paths = tuple(sorted({path, *self._chained}))
        commits = self._checker.commits_touching(tip, paths, _MAX_VIOLATION_COMMITS)
        if self._chained and all(has_it(each.id) for each in commits[:_RECENT_COMMITS]):
            # Each look takes a whole graph, so an old violation is found by bisection.
            first_without = bisect_left(commits, True, key=lambda each: not has_it(each.id))
            commits = commits[max(first_without - 1, 0) :][:_RECENT_COMMITS]
        for commit in with_progress(commits, "reading history", self._checker.progress):
            if has_it(commit.id) and not any(map(has_it, commit.parents)):
                return commit
        return None

    def _renamed_from(self, commit: Commit, path: str, violation: Violation) -> str | None:
        if not commit.parents or self._context(commit.parents[0]).snapshot.node(path):
            return None
        parent, here = commit.parents[0], self._alike(commit.id, path, violation)[:1]
        changes = snapshot.changes_between(self._checker.repo, parent, commit.id)
        for old, (_, after) in changes.items():
            there = self._alike(parent, old, violation) if after is None else []
            if there and not unknown(here, there, self._context(commit.id).snapshot):
                return old
        return None

    def _alike(self, commit: str, path: str, violation: Violation) -> list[Violation]:
        return [each for each in self._violations(commit, path) if is_alike(each, violation)]

    def _violations_at(self, commit: str, path: str) -> list[Violation]:
        citation_type = CITATION_TYPES[self._citation.type]
        with contextlib.suppress(Unavailable):
            return citation_type.violations_in(self._context(commit), self._citation, path)
        return []
