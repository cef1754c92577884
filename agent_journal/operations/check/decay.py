"""`decay`: ask of every citation whether it still holds."""

from __future__ import annotations

from agent_journal.checks.run import check_entries
from agent_journal.git.snapshot import Snapshot
from agent_journal.git.trees import CommitSnapshot, StagedSnapshot
from agent_journal.model.errors import UsageError
from agent_journal.model.findings import tally
from agent_journal.model.records import Json
from agent_journal.services.session import Session, View


def decay(
    session: Session,
    *,
    staged: bool = False,
    rev: str | None = None,
    worktree: bool = False,
    codebase: bool = True,
    anchors: bool = False,
) -> Json:
    view, snapshot, pending = sides(session, staged, rev, worktree)
    context = session.context(view, snapshot, codebase=codebase, anchors=anchors, pending=pending)
    entries = view.entries()
    findings = check_entries(context, entries)
    result = {
        "findings": [finding.to_json() for finding in findings],
        **tally(findings),
        "entries": len(entries),
        "against": snapshot.describe(),
    }
    return session.report(view, result)


def sides(
    session: Session, staged: bool, rev: str | None, worktree: bool
) -> tuple[View, Snapshot, bool]:
    """The journal and the code to compare, and whether that journal may be ahead of the code."""
    if staged + worktree + (rev is not None) > 1:
        raise UsageError("give just one of --staged, --rev and --worktree")
    snapshot: Snapshot
    if staged:
        session.repo.worktree("--staged")
        snapshot = StagedSnapshot(session.head)
    elif rev is not None:
        snapshot = CommitSnapshot(session.repo, session.repo.commit(rev))
    else:
        return session.current_journal, session.worktree if worktree else session.head, not worktree
    return session.view_at(snapshot), snapshot, False
