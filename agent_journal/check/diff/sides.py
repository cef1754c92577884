"""The two ends of a change, and what it does to the findings."""

from __future__ import annotations

from collections.abc import Collection
from typing import TYPE_CHECKING, NamedTuple

from agent_journal.citations.context import Context
from agent_journal.citations.profiles import Profile
from agent_journal.git.snapshot import CommitSnapshot
from agent_journal.model.findings import Finding, FindingKey
from agent_journal.model.records import Record, RecordKey
from agent_journal.model.settings import Settings
from agent_journal.session import effects, symbol_diff
from agent_journal.session.calls import ChangedCalls
from agent_journal.session.checker import Checker
from agent_journal.session.describing import describe_entry
from agent_journal.session.verdicts import check_entries
from agent_journal.session.view import View

if TYPE_CHECKING:
    from agent_journal import results

_MAX_DIFFS = 200


class Side(NamedTuple):
    """One end of a change: its journal, its code, and what checking the two gives."""

    context: Context
    tree: CommitSnapshot
    view: View
    records: dict[RecordKey, Record]
    findings: dict[FindingKey, Finding]
    own_settings: Settings


def check_side(
    checker: Checker,
    commit: str,
    profile: Profile,
    changed: Collection[str],
    judged_with: Settings,
    start: CommitSnapshot | None = None,
) -> Side:
    tree = CommitSnapshot(checker.repo, commit)
    view = checker.view_at(tree)
    own_settings, view.store.settings = view.store.settings, judged_with
    context = checker.context(view, tree, profile, moved_into=changed)
    context.branch_start = start
    findings = {finding.key: finding for finding in check_entries(context, view.entries())}
    return Side(context, tree, view, {r.key: r for r in view.records()}, findings, own_settings)


def changed_findings(before: Side, after: Side, calls: ChangedCalls) -> results.ChangedFindings:
    groups: results.ChangedFindings = {
        "broken": [],
        "repaired": [],
        "touched": [],
        "unchecked": [],
        "alreadyStale": 0,
        "endangered": [],
    }
    endangered = {}
    for key, found in after.findings.items():
        old = before.findings.get(key)
        was = old.verdict.status if old else None
        effect = effects.of_change(after.context, before.tree, old, found)
        if effect is None:
            groups["alreadyStale"] += found.verdict.troubled
            continue
        kind, finding = effect
        if kind in ("repaired", "unchecked"):
            groups[kind].append({**finding.to_json(), "record": finding.entry.path, "was": was})
            continue
        then, now = effects.versions(after.context, before.tree, old, finding)
        few = len(groups["broken"]) + len(groups["touched"]) < _MAX_DIFFS
        change = symbol_diff.between(then, now) if few else None
        edited = calls.of(finding.citation.pin) if few else []
        shown: results.WorsenedFinding = {
            **finding.to_json(),
            "was": was,
            "diff": change,
            "calls": edited,
        }
        # An annotation belongs on the code, or where the code was.
        if now:
            shown["line"], shown["at"] = now.line, now.file.path
        elif then and "method" in shown:
            shown["line"] = then.line
        groups[kind].append(shown)
        endangered[finding.entry.path] = finding.entry
    groups["endangered"] = [describe_entry(after.view.lifecycle, e) for e in endangered.values()]
    return groups
