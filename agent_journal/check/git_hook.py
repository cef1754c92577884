"""The git hooks. They load no click, and no failure of their own blocks a commit."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING

from agent_journal.git import history, snapshot
from agent_journal.git.repository import Repository
from agent_journal.git.snapshot import Changes, CommitSnapshot, StagedSnapshot
from agent_journal.model import kinds
from agent_journal.model.errors import EXIT_GATE, JournalError, Problem
from agent_journal.model.findings import CHANGE_GATES, meets_gate
from agent_journal.model.kinds import JOURNAL_FOLDER, in_journal
from agent_journal.model.wording import Warn
from agent_journal.output import terminal
from agent_journal.session import Session
from agent_journal.session.checker import Impact
from agent_journal.session.view import View, new_rivalries

if TYPE_CHECKING:
    from agent_journal import results


def git_hook(hook: str, arguments: list[str]) -> int:
    """0, or EXIT_GATE to block."""
    try:
        with Session(None, in_hook=True) as session:
            result = _report(session, hook, arguments)
        if any(result.values()):
            from agent_journal.check import text as render

            page = terminal.Page(terminal.wants_colour(sys.stderr))
            render.hook(page, result, committing=hook == "pre-commit")
            for warning in result["warnings"][: render.MAX_SHOWN]:
                page.line(f"agent-journal: warning: {warning}")
            print(page, file=sys.stderr)
    except Exception as error:
        cause = str(error) if isinstance(error, JournalError) else repr(error)
        terminal.complain("warning", f"agent-journal did not check this change: {cause}")
        return 0
    return EXIT_GATE if result["refused"] or result["gate"] else 0


def _report(session: Session, hook: str, arguments: list[str]) -> results.HookReport:
    if hook == "pre-commit":
        report = _before_commit(session)
    else:
        report = _after_update(session, _commits_before(session.repo, hook, arguments))
    report["warnings"] = session.warnings()
    return report


def _before_commit(session: Session) -> results.HookReport:
    checker, repo = session.checker, session.repo
    unstaged = repo.start_unstaged(JOURNAL_FOLDER)  # git has to look at every record for this.
    staged = StagedSnapshot(checker.head)
    view = checker.view_at(staged)
    merged = [CommitSnapshot(repo, commit) for commit in repo.merge_heads()]
    parents = [checker.head, *merged]
    impact = checker.impact(view, staged, parents, staged.changes)
    refused = _blocking_problems(view, _added_records(staged.changes, merged), session.warn)
    rivals = new_rivalries(view, map(checker.view_at, parents)) if merged and repo.head else []
    report = _describe(impact, rivals)
    report["refused"] = [problem.to_json() for problem in refused]
    report["leftOut"] = list(filter(kinds.is_record, unstaged()))
    report["gate"] = _gate(repo, report, session.warn) if impact.alarms else None
    return report


def _after_update(session: Session, commits: list[str]) -> results.HookReport:
    """What a merge or a rebase brought in, against the `commits` that were there before it."""
    checker, repo = session.checker, session.repo
    if not commits or commits[0] == repo.head:
        return _describe(Impact(), [])
    changes = snapshot.changes_between(repo, commits[0], repo.head)
    view = checker.view_at(checker.head)
    parents = [CommitSnapshot(repo, commit) for commit in commits]
    for problem in _new_damage(view, _added_records(changes, parents[1:])):
        session.warn(str(problem))
    impact = checker.impact(view, checker.head, parents, changes)
    return _describe(impact, new_rivalries(view, map(checker.view_at, parents)))


def _commits_before(repo: Repository, hook: str, arguments: list[str]) -> list[str]:
    """The commits to compare with. None for a squash or an amend, which pre-commit sees."""
    if hook == "post-rewrite":
        before = repo.tip_before_rebase() if arguments[:1] == ["rebase"] else None
        return [before] if before else []
    before, is_squash = repo.resolve("ORIG_HEAD"), arguments[:1] == ["1"]
    if is_squash or not before or not repo.head:
        return []
    parents = list(history.parents(repo, repo.head))
    return parents if parents[:1] == [before] else [before]


def _describe(impact: Impact, rivals: list[results.Rivalry]) -> results.HookReport:
    return {
        "findings": [finding.to_json() for finding in impact.broken],
        "touched": [finding.to_json() for finding in impact.touched],
        "unchecked": [finding.to_json() for finding in impact.unchecked],
        "rivals": rivals,
        "refused": [],
        "leftOut": [],
        "gate": None,
        "warnings": [],
    }


def _gate(repo: Repository, report: results.HookReport, warn: Warn) -> str | None:
    gate = (repo.config("journal.failOn") or "").lower()
    if gate not in (*CHANGE_GATES, "", "none", "never", "false"):
        warn(f"git config journal.failOn must be failing, drifted or touched, not {gate}")
    is_met = gate in CHANGE_GATES and meets_gate(gate, report["findings"], report["touched"])
    return gate if is_met else None


def _added_records(changes: Changes, other_parents: Sequence[CommitSnapshot]) -> set[str]:
    """The journal's files that this commit itself brings, and no other side of a merge."""
    added = {
        path: new for path, (old, new) in changes.items() if new and new != old and in_journal(path)
    }
    for parent in other_parents if added else ():
        theirs = parent.files(JOURNAL_FOLDER)
        added = {path: node for path, node in added.items() if theirs.get(path) != node}
    return set(added)


def _new_damage(view: View, added: set[str]) -> list[Problem]:
    """A duplicate id is blamed on one of its two files, and either may be the new one."""
    if not added:
        return []
    return [p for p in view.damage if p.path in added or p.other_path in added]


def _blocking_problems(view: View, added: set[str], warn: Warn) -> list[Problem]:
    if not added:
        return []
    from agent_journal.session.writer import secrets_in

    refused = []
    for problem in _new_damage(view, added):
        if problem.code == "newer-schema":  # The file is sound, and this program is old.
            warn(str(problem))
        else:
            refused.append(problem)
    for problem in view.store.warnings:
        if problem.path in added:
            warn(str(problem))
    for path in sorted(added & view.store.files.records.keys()):
        refused += secrets_in(view.store, path)
    return refused
