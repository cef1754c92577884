"""`decay`: ask of every citation whether it still holds."""

from __future__ import annotations

from typing import TYPE_CHECKING

from agent_journal.checks.profiles import Profile
from agent_journal.git.snapshot import Snapshot
from agent_journal.git.trees import CommitSnapshot, StagedSnapshot
from agent_journal.model.errors import UsageError
from agent_journal.model.findings import tally
from agent_journal.services.session import Session
from agent_journal.services.view import View

if TYPE_CHECKING:
    from agent_journal import results


def decay(
    session: Session,
    profile: Profile,
    *,
    staged: bool = False,
    rev: str | None = None,
    worktree: bool = False,
) -> results.DecayResult:
    view, snapshot = _sides(session, staged, rev, worktree)
    entries = view.entries()
    findings = session.checker.check(view, snapshot, profile, entries)
    return {
        "findings": [finding.to_json() for finding in findings],
        **tally(findings),
        "entries": len(entries),
        "against": snapshot.describe(),
        **session.problems(view),
    }


def _sides(
    session: Session, staged: bool, rev: str | None, worktree: bool
) -> tuple[View, Snapshot]:
    """The journal and the code to compare."""
    if staged + worktree + (rev is not None) > 1:
        raise UsageError("give just one of --staged, --rev and --worktree")
    snapshot: Snapshot
    if staged:
        session.repo.worktree("--staged")
        snapshot = StagedSnapshot(session.head)
    elif rev is not None:
        snapshot = CommitSnapshot(session.repo, session.repo.commit(rev))
    else:
        return session.current_journal, session.worktree if worktree else session.head
    return session.checker.view_at(snapshot), snapshot
