"""The git hooks. They load no click, and no failure of their own blocks a commit."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING

from agent_journal.git import history, snapshot
from agent_journal.git.repository import Repository
from agent_journal.git.snapshot import Changes, CommitSnapshot, Snapshot, StagedSnapshot
from agent_journal.model.errors import EXIT_GATE, JournalError
from agent_journal.model.findings import CHANGE_GATES, meets_gate
from agent_journal.model.kinds import JOURNAL_FOLDER, in_journal
from agent_journal.model.validation import Problem
from agent_journal.model.wording import Warn
from agent_journal.output import terminal
from agent_journal.session import Session
from agent_journal.session.checker import Checker
from agent_journal.session.describing import new_rivalries
from agent_journal.session.impact import Impact, impact_of
from agent_journal.session.view import View
from agent_journal.store import journal_files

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
    checker, repo = session.checker, session.repo
    report: results.HookReport = {
        "findings": [],
        "touched": [],
        "unchecked": [],
        "rivals": [],
        "refused": [],
        "leftOut": [],
        "gate": None,
        "warnings": [],
    }
    if hook == "pre-commit":
        with repo.unstaged(JOURNAL_FOLDER) as unstaged:
            impact, refused = _before_commit(checker, session.warn)
        report["refused"] = [problem.to_json() for problem in refused]
        if repo.head and (others := repo.merge_heads()):
            report["rivals"] = _new_rivals(
                checker, StagedSnapshot(checker.head), [repo.head, *others]
            )
        report["leftOut"] = list(filter(journal_files.is_record, unstaged))
    else:
        parents = (
            _commits_before_merge(repo, arguments)
            if hook == "post-merge"
            else _commits_before_rebase(repo, arguments)
        )
        impact = _after_update(checker, parents, session.warn)
        report["rivals"] = _new_rivals(checker, checker.head, parents)
    report["findings"] = [finding.to_json() for finding in impact.broken]
    report["touched"] = [finding.to_json() for finding in impact.touched]
    report["unchecked"] = [finding.to_json() for finding in impact.unchecked]
    if impact.alarms and hook == "pre-commit":
        report["gate"] = _gate(repo, report, session.warn)
    report["warnings"] = session.warnings()
    return report


def _before_commit(checker: Checker, warn: Warn) -> tuple[Impact, list[Problem]]:
    repo = checker.repo
    staged = StagedSnapshot(checker.head)
    view = checker.view_at(staged)
    others = repo.merge_heads()
    parents: list[Snapshot] = [checker.head, *(CommitSnapshot(repo, other) for other in others)]
    impact = impact_of(checker, view, staged, parents, staged.changes)
    return impact, _blocking_problems(view, _added_records(repo, staged.changes, others), warn)


def _after_update(checker: Checker, parents: list[str], warn: Warn) -> Impact:
    repo = checker.repo
    if not parents or parents[0] == repo.head:
        return Impact([], [], [])
    changes = snapshot.changes_between(repo, parents[0], repo.head)
    view = checker.view_at(checker.head)
    before: list[Snapshot] = [CommitSnapshot(repo, parent) for parent in parents]
    for problem in _new_damage(view, _added_records(repo, changes, parents[1:])):
        warn(str(problem))
    return impact_of(checker, view, checker.head, before, changes)


def _new_rivals(checker: Checker, merged: Snapshot, parents: list[str]) -> list[results.Rivalry]:
    """Those that only the two sides together have."""
    earlier = (checker.view_at(CommitSnapshot(checker.repo, parent)) for parent in parents)
    return new_rivalries(checker.view_at(merged), earlier) if parents else []


def _gate(repo: Repository, report: results.HookReport, warn: Warn) -> str | None:
    gate = (repo.config("journal.failOn") or "").lower()
    if gate not in (*CHANGE_GATES, "", "none", "never", "false"):
        warn(f"git config journal.failOn must be failing, drifted or touched, not {gate}")
    is_met = gate in CHANGE_GATES and meets_gate(gate, report["findings"], report["touched"])
    return gate if is_met else None


def _added_records(repo: Repository, changes: Changes, other_parents: list[str]) -> set[str]:
    """The journal's files that this commit itself brings, and no other side of a merge."""
    added = {
        path: new for path, (old, new) in changes.items() if new and new != old and in_journal(path)
    }
    for parent in other_parents if added else ():
        theirs = CommitSnapshot(repo, parent).files(JOURNAL_FOLDER)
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
    from agent_journal.session.secrets import secrets_in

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


def _commits_before_merge(repo: Repository, arguments: list[str]) -> list[str]:
    """The commits to compare with. A squash has moved nothing yet, and is left to pre-commit."""
    before, head = repo.resolve("ORIG_HEAD"), repo.head
    is_squash = arguments[:1] == ["1"]
    if is_squash or not before or not head:
        return []
    parents = list(history.parents(repo, head))
    return parents if parents[:1] == [before] else [before]


def _commits_before_rebase(repo: Repository, arguments: list[str]) -> list[str]:
    """The commits to compare with. An amend has been through pre-commit already."""
    before = repo.tip_before_rebase() if arguments[:1] == ["rebase"] else None
    return [before] if before else []
