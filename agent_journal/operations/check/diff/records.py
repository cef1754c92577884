"""What a change does to the records: those added, edited, withdrawn and reaffirmed."""

from __future__ import annotations

from typing import TYPE_CHECKING

from agent_journal.checks.parsed_files import FileReader
from agent_journal.model.findings import (
    FindingKey,
)
from agent_journal.model.records import Citation
from agent_journal.operations.check.diff.sides import Side
from agent_journal.services import symbol_diff
from agent_journal.services.describing import describe_entry, summary

if TYPE_CHECKING:
    from agent_journal import results


def entries(before: Side, after: Side) -> results.ChangedEntries:
    """Edits and removals count for every record: deleting an invalidation matters too."""
    groups: results.ChangedEntries = {
        "added": [],
        "withdrawn": [],
        "restored": [],
        "edited": [],
        "removed": [],
    }
    lifecycle = after.view.lifecycle
    for key, record in after.records.items():
        old = before.records.get(key)
        if old and old.data != record.data:
            fields = [k for k in old.data | record.data if old.data.get(k) != record.data.get(k)]
            changes: list[results.EditedField] = [
                {
                    "field": key,
                    "before": _lines(old.data.get(key)),
                    "after": _lines(record.data.get(key)),
                }
                for key in fields
            ]
            groups["edited"].append(
                {**summary(record), "path": record.path, "fields": fields, "changes": changes}
            )
        if record.family != "entry":
            continue
        if old is None:
            groups["added"].append(describe_entry(lifecycle, record))
            continue
        live = lifecycle.state(record) == "live"
        if live != (before.view.lifecycle.state(old) == "live"):
            groups["restored" if live else "withdrawn"].append(describe_entry(lifecycle, record))
    # A file that became unreadable is damage, not a removal.
    damaged = {problem.path for problem in after.view.damage}
    groups["removed"] = [
        {**summary(record), "path": record.path}
        for key, record in before.records.items()
        if key not in after.records and record.path not in damaged
    ]
    return groups


def _lines(value: object) -> list[str]:
    """A field's value as text, a line for each item."""
    if isinstance(value, list):
        return [_flat(item) for item in value]
    return [] if value is None else _flat(value).splitlines()


def _flat(value: object) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key}: {_flat(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return f"[{', '.join(map(_flat, value))}]"
    return str(value).lower() if isinstance(value, bool) else str(value)


def reaffirmed(reader: FileReader, before: Side, after: Side) -> list[results.Reaffirmation]:
    shown: list[results.Reaffirmation] = []
    for key, act in after.records.items():
        is_new = act.kind == "reaffirmation" and key not in before.records
        entry = after.view.lifecycle.entry_of(act) if is_new else None
        if entry is None:
            continue
        citations: list[results.ReaffirmedCitation] = []
        for item in act.data.get("citations", ()):
            cited = FindingKey(entry.key, item["type"], item.get("ref", ""))
            old, new = before.findings.get(cited), after.findings.get(cited)
            if not (old or new) or (old and new and _is_carried_over(old.citation, new.citation)):
                continue
            then = symbol_diff.cited_in(reader, before.tree, old.citation) if old else None
            now = symbol_diff.cited_in(reader, after.tree, new.citation) if new else None
            citations.append(
                {
                    "type": item["type"],
                    "ref": item.get("ref"),
                    "to": item.get("to"),
                    "drop": "drop" in item,
                    "diff": symbol_diff.between(then, now) if now else None,
                }
            )
        shown.append(
            {
                **summary(entry),
                "act": act.id,
                "author": act.data.get("author"),
                "note": act.data.get("note"),
                "citations": citations,
            }
        )
    return shown


def _is_carried_over(old: Citation, new: Citation) -> bool:
    """A reaffirmation repeats what the one that it replaces said."""
    return (old.ref, old.pin, old.accepted) == (new.ref, new.pin, new.accepted)
