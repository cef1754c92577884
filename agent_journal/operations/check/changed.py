"""`decay --changed`: only what uncommitted work newly broke or drifted."""

from __future__ import annotations

from typing import TYPE_CHECKING

from agent_journal.checks.profiles import REPORT, Profile
from agent_journal.git import working_changes
from agent_journal.git.snapshot import Snapshot
from agent_journal.git.trees import StagedSnapshot
from agent_journal.model.errors import UsageError
from agent_journal.model.findings import tally
from agent_journal.services.impact import newly_troubled
from agent_journal.services.session import Session
from agent_journal.services.view import View
from agent_journal.store.journal_files import workspace_of

if TYPE_CHECKING:
    from agent_journal import results


def decay_changed(
    session: Session, profile: Profile, *, staged: bool, rev: str | None, worktree: bool
) -> results.DecayResult:
    """Compares the working files with HEAD or, with `staged`, the index."""
    if rev is not None:
        raise UsageError("--changed is about uncommitted work, so it takes no --rev: see diff")
    if profile != REPORT:
        raise UsageError("--changed checks what the hooks check: give it alone, or with --staged")
    if staged and worktree:
        raise UsageError("give just one of --staged and --worktree")
    session.repo.worktree("--changed")
    after: Snapshot
    if staged:
        after = index = StagedSnapshot(session.head)
        view, changes = session.checker.view_at(index), index.changes
    else:
        after = session.worktree
        view, changes = session.current_journal, working_changes.changes(session.worktree)
    findings = newly_troubled(session.checker, view, after, [session.head], changes)
    return {
        "findings": [finding.to_json() for finding in findings],
        **tally(findings),
        "entries": _count_entries(view),
        "changedFiles": len(changes),
        "against": after.describe(),
        **session.problems(view),
    }


def _count_entries(view: View) -> int:
    """From the index, so that the cost follows the change and not the journal."""
    paths = (path for _, path in view.store.entry_files_newest_first())
    return sum(view.workspace in (None, workspace_of(path)) for path in paths)
