"""The commit that brought a violation of a rule."""

from __future__ import annotations

import contextlib
from collections.abc import Callable
from functools import cache

from agent_journal.checks import profiles
from agent_journal.checks.rules import known
from agent_journal.checks.table import CITATION_TYPES
from agent_journal.git import history, trees
from agent_journal.git.history import Commit
from agent_journal.git.objects import Unavailable
from agent_journal.git.trees import CommitSnapshot
from agent_journal.model.findings import Finding
from agent_journal.model.records import Violation
from agent_journal.services.checker import Checker
from agent_journal.services.view import View

_MAX_COMMITS = 200
_MAX_RENAMES = 10


class ViolationHistory:
    """Judges just the violation's file at each commit that touched it, and follows renames."""

    def __init__(self, checker: Checker, view: View, finding: Finding) -> None:
        self._checker = checker
        self._citation = finding.citation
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

    def _first_with(self, violation: Violation, needed: int, tip: str, path: str) -> Commit | None:
        def has_it(commit: str) -> bool:
            return len(self._alike(commit, path, violation)) >= needed

        commits = history.touching(self._checker.repo, tip, [path], _MAX_COMMITS)
        for done, commit in enumerate(commits):
            self._checker.progress("reading history", done, len(commits))
            if has_it(commit.id) and not any(map(has_it, commit.parents)):
                return commit
        return None

    def _renamed_from(self, commit: Commit, path: str, violation: Violation) -> str | None:
        if not commit.parents or self._context(commit.parents[0]).snapshot.node(path):
            return None
        parent, here = commit.parents[0], self._alike(commit.id, path, violation)[:1]
        for old, (_, after) in trees.changes(self._checker.repo, parent, commit.id).items():
            there = self._alike(parent, old, violation) if after is None else []
            if there and not known.unknown(here, there, self._context(commit.id).snapshot):
                return old
        return None

    def _alike(self, commit: str, path: str, violation: Violation) -> list[Violation]:
        return [each for each in self._violations(commit, path) if known.is_alike(each, violation)]

    def _violations_at(self, commit: str, path: str) -> list[Violation]:
        citation_type = CITATION_TYPES[self._citation.type]
        with contextlib.suppress(Unavailable):
            return citation_type.violations_in(self._context(commit), self._citation, path)
        return []
