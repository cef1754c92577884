"""Reaffirmed citations as they are stored: in an act, or in an entry that is still a draft."""

from __future__ import annotations

from collections.abc import Callable

from agent_journal.checks.table import CITATION_TYPES
from agent_journal.git.snapshot import Snapshot
from agent_journal.model import kinds
from agent_journal.model.findings import Finding
from agent_journal.model.lifecycle import Lifecycle
from agent_journal.model.records import Citation, CitationKey, Json, Record, with_text_masked
from agent_journal.operations.write.repinning import Change


def act_items(
    lifecycle: Lifecycle,
    head: Snapshot,
    entry: Record,
    findings: list[Finding],
    changes: dict[CitationKey, Change],
) -> list[Json]:
    """This act replaces the earlier ones, so it repeats what they said that still applies."""
    standing = {v[0].key: v for v in lifecycle.citations(entry)}
    holding = {f.citation.key: f.citation for f in findings if f.verdict.status == "passing"}
    committed = head.files(kinds.JOURNAL_FOLDER)
    items = []
    for key in dict.fromkeys(citation.key for citation in entry.citations()):
        named: Json = {"type": key.type, "ref": key.cited_as}
        change = changes.get(key)
        if key not in standing or (change and change.now is None):
            items.append(named | {"drop": True})
            continue
        # Each machine may have its own accepted version, so none of those is left behind.
        per_machine = CITATION_TYPES[key.type].needs_machine
        versions = [holding[key]] if key in holding and not per_machine else standing[key]
        kept = [
            # `dirty` spoke of the moment before the earlier act was committed.
            c._replace(pin=c.pin._replace(dirty=False))
            if c.pin and c.source_record.path in committed
            else c
            for c in versions
            if c.source_record.family == "act" or (c.pin and per_machine and change)
        ]
        if change and change.now:
            kept = (
                [*kept, change.now] if per_machine and change.action == "accepted" else [change.now]
            )
        for citation in kept:
            to = {"to": citation.ref} if citation.ref != key.cited_as else {}
            pin = {"pin": citation.pin.to_json()} if citation.pin else {}
            items.append(named | to | pin | _violations(citation))
    return items


def _violations(rule: Citation) -> Json:
    return {"violations": [each.to_json() for each in rule.accepted]} if rule.accepted else {}


def entry_data(
    entry: Record, changes: dict[CitationKey, Change], mask: Callable[[str], str]
) -> Json:
    """The entry's own data, with the changes made in it."""
    data = dict(entry.data)
    for group in ("influences", "anchors"):
        data[group] = []
        for item in entry.data.get(group, ()):
            change = changes.get(CitationKey(item["type"], item.get("ref", "")))
            if change is None:
                data[group].append(item)
            elif change.now:
                rest = {key: value for key, value in item.items() if key != "pin"}
                pin = {"pin": change.now.pin.to_json()} if change.now.pin else {}
                data[group].append(with_text_masked(rest | {"ref": change.now.ref} | pin, mask))
    rules = [changes[c.key].now if c.key in changes else c for c in entry.citations() if c.is_rule]
    for key, rule_type in kinds.RULE_TYPES.items():
        data[key] = [rule.ref for rule in rules if rule and rule.type == rule_type]
    data["accepted"] = [{"rule": r.ref} | _violations(r) for r in rules if r and r.accepted]
    return data
