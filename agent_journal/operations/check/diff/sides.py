"""One end of a change: its journal, its code, and what checking the two gives."""

from __future__ import annotations

from collections.abc import Collection
from typing import NamedTuple

from agent_journal.checks.context import Context
from agent_journal.checks.profiles import Profile
from agent_journal.checks.run import check_entries
from agent_journal.git.trees import CommitSnapshot
from agent_journal.model.findings import (
    Finding,
    FindingKey,
)
from agent_journal.model.records import Record, RecordKey
from agent_journal.model.settings import Settings
from agent_journal.services.checker import Checker
from agent_journal.services.view import View


class Side(NamedTuple):
    context: Context
    tree: CommitSnapshot
    view: View
    records: dict[RecordKey, Record]
    findings: dict[FindingKey, Finding]
    own_settings: Settings


def checked(
    checker: Checker, commit: str, profile: Profile, changed: Collection[str], judged_with: Settings
) -> Side:
    tree = CommitSnapshot(checker.repo, commit)
    view = checker.view_at(tree)
    own_settings, view.store.settings = view.store.settings, judged_with
    context = checker.context(view, tree, profile, moved_into=changed)
    findings = {finding.key: finding for finding in check_entries(context, view.entries())}
    return Side(context, tree, view, {r.key: r for r in view.records()}, findings, own_settings)
