"""What each git hook has to say about the change that fired it."""

from __future__ import annotations

from agent_journal.git import history, trees
from agent_journal.git.snapshot import Snapshot
from agent_journal.git.trees import Changes, CommitSnapshot, StagedSnapshot
from agent_journal.model import validation
from agent_journal.model.findings import GATES, trips
from agent_journal.model.kinds import JOURNAL_FOLDER
from agent_journal.model.records import Json, Problem
from agent_journal.services.impact import newly_troubled
from agent_journal.services.session import Session, View
from agent_journal.store import journal_files

HOOKS = ("pre-commit", "post-merge", "post-rewrite")

_SILENT: Json = {"findings": [], "refused": [], "leftOut": [], "gate": None}


def run(session: Session, hook: str, arguments: list[str]) -> Json:
    """`refused` and `gate` are the two reasons to block a commit."""
    if hook == "pre-commit":
        with session.repo.unstaged(JOURNAL_FOLDER) as unstaged:
            result = _SILENT | _pre_commit(session)
        return session.outcome(
            result | {"leftOut": list(filter(journal_files.is_record, unstaged))}
        )
    parents = _merged(session, arguments) if hook == "post-merge" else _rebased(session, arguments)
    if not parents or parents[0] == session.repo.head:
        return session.outcome(_SILENT)
    changes = trees.changes(session.repo, parents[0], session.repo.head)
    view = session.view_at(session.head)
    before: list[Snapshot] = [CommitSnapshot(session.repo, parent) for parent in parents]
    for problem in _new_damage(view, _added(session, changes, parents[1:])):
        session.warn(str(problem))
    found = newly_troubled(session, view, session.head, before, changes)
    return session.outcome(_SILENT | {"findings": [finding.to_json() for finding in found]})


def _pre_commit(session: Session) -> Json:
    repo = session.repo
    staged = StagedSnapshot(session.head)
    view = session.view_at(staged)
    others = (repo.state_file("MERGE_HEAD") or "").split()
    parents: list[Snapshot] = [session.head, *(CommitSnapshot(repo, other) for other in others)]
    found = newly_troubled(session, view, staged, parents, staged.changes)
    findings = [finding.to_json() for finding in found]
    refused = _refused(session, view, _added(session, staged.changes, others))
    return {
        "findings": findings,
        "refused": [problem.to_json() for problem in refused],
        "gate": _gate(session, findings) if findings else None,
    }


def _gate(session: Session, findings: list[Json]) -> str | None:
    gate = (session.repo.config("journal.failOn") or "").lower()
    if gate not in (*GATES, "", "none", "never", "false"):
        session.warn(f"git config journal.failOn must be failing or drifted, not {gate}")
    return gate if gate in GATES and trips(gate, findings) else None


def _added(session: Session, changes: Changes, other_parents: list[str]) -> set[str]:
    """The journal's files that this commit itself brings: a merge's other side had its chance."""
    added = {
        path: new
        for path, (old, new) in changes.items()
        if new and new != old and path.partition("/")[0] == JOURNAL_FOLDER
    }
    for parent in other_parents if added else ():
        theirs = CommitSnapshot(session.repo, parent).files(JOURNAL_FOLDER)
        added = {path: node for path, node in added.items() if theirs.get(path) != node}
    return set(added)


def _new_damage(view: View, added: set[str]) -> list[Problem]:
    """A duplicate id is blamed on one of its two files, and either may be the new one."""
    if not added:
        return []
    return [
        problem
        for problem in view.damage
        if problem.path in added or (_is_duplicate(problem) and problem.message.split()[3] in added)
    ]


def _is_duplicate(problem: Problem) -> bool:
    return problem.message.startswith("duplicate id ")


def _refused(session: Session, view: View, added: set[str]) -> list[Problem]:
    if not added:
        return []
    from agent_journal.operations.read.validate import secrets_in

    refused = []
    for problem in _new_damage(view, added):
        readable = _is_duplicate(problem) or validation.UPGRADE in problem.message
        if readable or not journal_files.is_record(problem.path):
            session.warn(str(problem))
        else:
            refused.append(problem)
    for problem in view.store.warnings:
        if problem.path in added:
            session.warn(str(problem))
    for path in sorted(added & view.store.files.records.keys()):
        refused += secrets_in(view, path)
    return refused


def _merged(session: Session, arguments: list[str]) -> list[str]:
    """A squash has moved nothing yet: pre-commit speaks when it is committed."""
    before, head = session.repo.resolve("ORIG_HEAD"), session.repo.head
    if arguments[:1] == ["1"] or not before or not head:
        return []
    parents = list(history.parents(session.repo, head))
    return parents if parents[:1] == [before] else [before]


def _rebased(session: Session, arguments: list[str]) -> list[str]:
    """An amend has been through pre-commit already."""
    if arguments[:1] != ["rebase"]:
        return []
    repo = session.repo
    # A reset during the rebase overwrites ORIG_HEAD; the rebase's own note stays true.
    notes = (repo.state_file(f"rebase-{kind}/orig-head") for kind in ("merge", "apply"))
    before = next(filter(None, notes), None) or repo.resolve("ORIG_HEAD")
    return [before] if before else []
