"""`explain`: for each troubled citation, the commit that did it and the symbol's diff."""

from __future__ import annotations

from agent_journal.checks.run import check_citation, check_entries
from agent_journal.git import history
from agent_journal.git.history import Commit
from agent_journal.git.trees import CommitSnapshot
from agent_journal.model.findings import DRIFTED, NOT_CHECKABLE, PASSING, Finding, Reason
from agent_journal.model.records import Json, Record
from agent_journal.services import symbol_diff
from agent_journal.services.describing import brief, describe
from agent_journal.services.session import Session

_MAX_COMMITS = 500
_MAX_LATER = 10
_NO_STORY: Json = {"commit": None, "laterCommits": [], "diff": None, "note": None}


def explain(session: Session, entry_id: str) -> Json:
    view = session.current_journal
    entry = view.entry(entry_id)
    if view.lifecycle.retired(entry):
        session.warn(
            f"{entry.id} is {view.lifecycle.state(entry)}, so its citations are not checked"
        )
    findings = check_entries(session.at_head(), [entry])
    told = {finding.key for finding in findings if finding.verdict.troubled}
    working = session.context(view, session.current_tree, environments=False)
    uncommitted = [f for f in check_entries(working, [entry]) if f.key not in told]
    result = brief(entry) | {
        "uncommitted": [_pending(session, f) for f in uncommitted if f.verdict.troubled],
        "entry": describe(view.lifecycle, entry),
        "findings": [f.to_json() | _story(session, f) for f in findings if f.verdict.troubled],
        "others": [f.to_json() for f in findings if not f.verdict.troubled],
        "against": session.head.describe(),
    }
    return session.report(view, result)


def _pending(session: Session, finding: Finding) -> Json:
    """What a hook or `watch` has said, and no commit has done yet."""
    old = symbol_diff.pinned(session, finding.citation)
    old = old or symbol_diff.cited_in(session, session.head, finding.citation)
    change = symbol_diff.between(old, symbol_diff.as_found(session, session.current_tree, finding))
    note = "in the working files, not committed yet"
    return finding.to_json() | _NO_STORY | {"diff": change, "note": note}


def _story(session: Session, finding: Finding) -> Json:
    if finding.citation.paths and session.repo.head:
        return _NO_STORY | _Walk(session, finding, session.repo.head).story()
    cause = _retiring_record(session, finding)
    if cause is None:
        return _NO_STORY | {"note": "no commit did this"}
    head = session.repo.head
    added = history.touching(session.repo, head, [cause.path], _MAX_COMMITS) if head else []
    told = cause.data.get("reason") or cause.title
    if not added or (session.repo.shallow and not added[-1].parents):
        where = "lies beyond this shallow clone" if added else "is not committed yet"
        return _NO_STORY | {"note": f"{cause.id}: {told} (its commit {where})"}
    return _NO_STORY | {"commit": added[-1].to_json(), "note": f"{cause.id}: {told}"}


def _retiring_record(session: Session, finding: Finding) -> Record | None:
    lifecycle = session.current_journal.lifecycle
    cited = lifecycle.get(finding.entry.workspace, finding.citation.ref)
    if cited and finding.verdict.reason is Reason.SUPERSEDED:
        return lifecycle.successors(cited)[0]
    if cited and finding.verdict.reason is Reason.INVALIDATED:
        return lifecycle.acts(lifecycle.invalidated_through(cited) or cited, "invalidation")[0]
    return None


class _Walk:
    """Runs the checker at each commit that touched the file, back to where the citation held."""

    def __init__(self, session: Session, finding: Finding, head: str) -> None:
        self._session = session
        self._finding = finding
        self._head = head
        self._statuses: dict[str, str] = {}

    def story(self) -> Json:
        session, (_, citation, verdict) = self._session, self._finding
        paths = sorted(path or "." for path in citation.paths if self._nameable(path))
        commits = history.touching(session.repo, self._head, paths, _MAX_COMMITS) if paths else []
        culprit, held = self._culprit(commits)
        old = symbol_diff.pinned(session, citation)
        if old is None and held:
            old = symbol_diff.cited_in(session, self._tree(held), citation)
        new = symbol_diff.as_found(session, session.head, self._finding)
        story: Json = {"diff": symbol_diff.between(old, new)}
        if culprit is None:
            return story | {"note": self._why_not(commits)}
        later = commits[: commits.index(culprit)] if verdict.status == DRIFTED else []
        again = [commit.to_json() for commit in reversed(later) if self._changes_it(commit)]
        return story | {"commit": culprit.to_json(), "laterCommits": again[:_MAX_LATER]}

    def _nameable(self, path: str) -> bool:
        return "\0" not in path and self._session.head.locate(path).kind != "outside"

    def _culprit(self, commits: list[Commit]) -> tuple[Commit | None, str | None]:
        """The newest commit that brought about today's status, and its parent that was better."""
        status = self._finding.verdict.status
        better = (PASSING,) if status == DRIFTED else (PASSING, DRIFTED)
        for done, commit in enumerate(commits):
            self._session.progress("reading history", done, len(commits))
            if self._status(commit.id) not in (status, NOT_CHECKABLE):
                continue
            before = [self._status(parent) for parent in commit.parents]
            good = [p for p, was in zip(commit.parents, before, strict=True) if was in better]
            if good and status not in before and self._status(commit.id) == status:
                return commit, good[0]
        return None, None

    def _why_not(self, commits: list[Commit]) -> str:
        if self._session.repo.shallow:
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
        def mark(oid: str) -> str | None:
            seen = symbol_diff.cited_in(self._session, self._tree(oid), self._finding.citation)
            return seen.symbol.fingerprint if seen else None

        return mark(commit.id) not in map(mark, commit.parents)

    def _status(self, commit: str) -> str:
        if commit not in self._statuses:
            session, (entry, citation, _) = self._session, self._finding
            context = session.context(session.current_journal, self._tree(commit), moves=False)
            self._statuses[commit] = check_citation(context, entry, (citation,)).verdict.status
        return self._statuses[commit]

    def _tree(self, commit: str) -> CommitSnapshot:
        return CommitSnapshot(self._session.repo, commit)
