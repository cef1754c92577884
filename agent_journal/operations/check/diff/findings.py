"""What a change does to the findings."""

from __future__ import annotations

from typing import TYPE_CHECKING

from agent_journal.operations.check.diff.sides import Side
from agent_journal.services import effects, symbol_diff
from agent_journal.services.describing import describe_entry

if TYPE_CHECKING:
    from agent_journal import results

_MAX_DIFFS = 200


def changed_findings(before: Side, after: Side) -> results.ChangedFindings:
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
        shown: results.WorsenedFinding = {**finding.to_json(), "was": was, "diff": change}
        # An annotation belongs on the code, or where the code was.
        if now:
            shown["line"], shown["at"] = now.line, now.file.path
        elif then and "method" in shown:
            shown["line"] = then.line
        groups[kind].append(shown)
        endangered[finding.entry.path] = finding.entry
    groups["endangered"] = [describe_entry(after.view.lifecycle, e) for e in endangered.values()]
    return groups
