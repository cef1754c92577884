"""`decay` asks of every citation whether it still holds, or only of what uncommitted work broke.

`rule` asks the same of sentences that no entry has yet.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from agent_journal.citations.profiles import CHANGE, REPORT, Profile
from agent_journal.git.snapshot import CommitSnapshot, Snapshot, StagedSnapshot
from agent_journal.git.worktree import working_changes
from agent_journal.model.errors import UsageError
from agent_journal.model.findings import tally
from agent_journal.model.kinds import workspace_of
from agent_journal.model.records import Record
from agent_journal.session import Session
from agent_journal.session.view import View, rivalries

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
        "rivals": rivalries(view),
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


def decay_changed(
    session: Session, profile: Profile, *, staged: bool, rev: str | None, worktree: bool
) -> results.DecayResult:
    """Compares the working files with HEAD or, with `staged`, the index."""
    if rev is not None:
        raise UsageError("--changed is about uncommitted work, so it takes no --rev: see diff")
    if profile._replace(all_places=False) != REPORT:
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
        view, changes = session.current_journal, working_changes(session.worktree)
    profile = CHANGE._replace(all_places=profile.all_places)
    impact = session.checker.impact(view, after, [session.head], changes, profile, as_branch=True)
    findings = impact.alarms
    return {
        "findings": [finding.to_json() for finding in findings],
        **tally(findings),
        "entries": _count_entries(view),
        "rivals": [],
        "changedFiles": len(changes),
        "against": after.describe(),
        **session.problems(view),
    }


def _count_entries(view: View) -> int:
    """From the index, so that the cost follows the change and not the journal."""
    paths = (path for _, path in view.store.entry_files_newest_first())
    return sum(view.workspace in (None, workspace_of(path)) for path in paths)


def try_rule(session: Session, *given: str) -> results.RuleResult:
    """One finding for each sentence, in their order. If one is no rule, none is checked."""
    from agent_journal.model.sentences import Closed, Day, invalid_reason, parse
    from agent_journal.rules.citations import slips
    from agent_journal.session.verdicts import check_entries

    stripped = [sentence.strip() for sentence in given]
    reasons = [why for each in stripped if (why := invalid_reason(each, under_until=None))]
    if reasons or not stripped:
        raise UsageError("\n".join(reasons) or "give a sentence to try")
    view, tree = session.current_journal, session.current_tree
    context, findings = session.checker.context(view, tree, REPORT), []
    for sentence in stripped:
        key = "until" if isinstance(parse(sentence), Day | Closed) else "rules"
        data = {"statement": sentence, key: [sentence]}
        unwritten = Record(view.workspace_for_writes, "", "constraint", "", "", data)
        findings += check_entries(context, [unwritten])
        for slip in slips(context, sentence):
            session.warn(slip)
    return {
        "findings": [finding.to_json() for finding in findings],
        "against": tree.describe(),
        "warnings": session.warnings(),
    }
