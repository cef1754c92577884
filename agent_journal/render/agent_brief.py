"""`brief`: a read's result without passing findings, pins and an entry's bookkeeping."""

from __future__ import annotations

from agent_journal.model.findings import PASSING, assurance
from agent_journal.model.kinds import DEFAULT_WORKSPACE, KINDS
from agent_journal.model.records import Json

_BOOKKEEPING = ("path", "time", "author", "base", "tier", "live", "accepted")
_USUAL = {"workspace": DEFAULT_WORKSPACE, "state": "live", "outcome": "unknown"}
_SAID_BY_ENTRY = ("entryId", "workspace", "title", "record")


def brief(result: Json) -> Json:
    """Every key of the result itself stays, and every count."""
    return {key: _shortened(key, value) for key, value in result.items()}


def _shortened(key: str, value: object) -> object:
    if isinstance(value, list):
        return [_shortened(key, item) for item in value if not _passes(item)]
    if not isinstance(value, dict):
        return value
    kept = {name: item for name, item in value.items() if name != "pin"}
    return brief(_entry(kept) if key in ("entries", "entry") and "kind" in kept else kept)


def _passes(item: object) -> bool:
    return isinstance(item, dict) and "entryId" in item and item.get("status") == PASSING


def _entry(entry: Json) -> Json:
    unsaid = {*_BOOKKEEPING, *(key for key, usual in _USUAL.items() if entry.get(key) == usual)}
    unsaid |= {key for key, value in entry.items() if value == [] and key != "findings"}
    if entry.get("live"):  # Of any other, the acts say why it was withdrawn.
        unsaid.add("acts")
    if "matched" in entry:  # `why` names the citations that bear on the place.
        unsaid |= {"influences", "anchors"}
    kind = KINDS.get(entry["kind"])
    if kind and entry.get(kind.fields[0].name) == entry["title"]:
        unsaid.add(kind.fields[0].name)
    kept = {key: value for key, value in entry.items() if key not in unsaid}
    if "findings" in kept:
        if kept.get("status") == PASSING:  # Without its findings, a pass would not say its worth.
            kept["assurance"] = assurance(finding["reason"] for finding in kept["findings"])
        kept["findings"] = [
            {key: value for key, value in finding.items() if key not in _SAID_BY_ENTRY}
            for finding in kept["findings"]
            if not _passes(finding)
        ]
    return kept
