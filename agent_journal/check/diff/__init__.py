"""`diff`: finds the two ends of a change, and puts the result together."""

from __future__ import annotations

from collections.abc import Collection
from typing import TYPE_CHECKING

from agent_journal.check.diff import records, sides
from agent_journal.check.diff.nearby import nearby
from agent_journal.check.diff.records import weakened
from agent_journal.check.diff.sides import changed_findings
from agent_journal.citations import profiles
from agent_journal.git import history, snapshot
from agent_journal.git.snapshot import CommitSnapshot
from agent_journal.model.errors import UsageError
from agent_journal.model.kinds import JOURNAL_FOLDER
from agent_journal.session import Session
from agent_journal.session.calls import ChangedCalls
from agent_journal.session.checker import Checker
from agent_journal.session.describing import new_rivalries
from agent_journal.session.view import View

if TYPE_CHECKING:
    from agent_journal import results


def diff(
    session: Session, base: str, head: str | None = None, all_places: bool = False
) -> results.DiffResult:
    repo, checker = session.repo, session.checker
    if head is None and ".." in base and repo.resolve(base) is None:
        base, _, head = base.replace("...", "..").partition("..")
    tip, other = repo.commit(head or "HEAD"), repo.commit(base)
    fork = history.merge_base(repo, other, tip)
    if fork is None:
        hint = "; the clone is shallow: git fetch --unshallow" if repo.shallow else ""
        raise UsageError(f"{base} and {head or 'HEAD'} have no commit in common{hint}")
    changes = snapshot.changes_between(repo, fork, tip)
    if repo.objects.is_partial:
        _require_records(checker, fork, tip, changes.keys())
    # A branch must not be able to switch off its own check.
    target = checker.view_at(CommitSnapshot(repo, other))
    of_base = target.store.settings
    before = sides.check_side(checker, fork, profiles.BASELINE, changes.keys(), of_base)
    profile = profiles.CHANGE._replace(all_places=all_places)
    after = sides.check_side(checker, tip, profile, changes.keys(), of_base, before.tree)
    pins = [f.citation.pin for f in after.findings.values() if f.citation.pin]
    calls = ChangedCalls(after.context, before.tree, changes, pins)
    return {
        "base": fork,
        "head": tip,
        "weakened": weakened(before, after),
        "rivals": _rivals_once_merged(checker, before.view, after.view, target),
        "entries": records.entries(before, after),
        "reaffirmed": records.reaffirmed(checker.reader, before, after),
        **changed_findings(before, after, calls),
        "nearby": nearby(before, after, changes, calls),
        "uncommitted": 0 if head else len(session.uncommitted_alarms()),
        **session.problems(after.view),
    }


def _rivals_once_merged(
    checker: Checker, fork: View, tip: View, target: View
) -> list[results.Rivalry]:
    """Those that the branch brings, also against what its target has gained since they parted."""
    old, own, theirs = (view.store.files.records for view in (fork, tip, target))
    if own == old:
        return []
    kept = {path: oid for path, oid in theirs.items() if path in own or path not in old}
    merged = kept | {path: oid for path, oid in own.items() if old.get(path) != oid}
    return new_rivalries(checker.view(tip.store.files._replace(records=merged)), [target])


def _require_records(checker: Checker, fork: str, tip: str, changed: Collection[str]) -> None:
    """A record that a partial clone lacks on one side would seem added or removed."""
    for commit in (tip, fork):
        for problem in checker.view_at(CommitSnapshot(checker.repo, commit)).damage:
            if problem.code == "not-fetched":
                fetch = f"git sparse-checkout add {JOURNAL_FOLDER}"
                fetch = snapshot.command_to_fetch(fork, tip) if problem.path in changed else fetch
                lacks = f"this partial clone lacks {problem.path} as of {commit[:7]}"
                raise UsageError(f"{lacks}: {fetch} fetches it")
