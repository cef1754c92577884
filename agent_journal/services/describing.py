"""Records in the shape that results give them."""

from __future__ import annotations

from collections.abc import Iterable

from agent_journal.model import validation
from agent_journal.model.findings import TITLE_LENGTH, Finding, worst
from agent_journal.model.lifecycle import Lifecycle
from agent_journal.model.records import Json, Record
from agent_journal.model.wording import clip

_APART = ("schema", "influences", "anchors", validation.UNKNOWN)


def brief(record: Record) -> Json:
    return {
        "id": record.id,
        "workspace": record.workspace,
        "kind": record.kind,
        "title": clip(record.title, TITLE_LENGTH),
    }


def describe(lifecycle: Lifecycle, record: Record) -> Json:
    """The record's fields; for an entry, also its state and its citations as they now stand."""
    fields = {key: value for key, value in record.data.items() if key not in _APART}
    shown = brief(record) | {"path": record.path} | fields
    if record.family != "entry":
        return shown
    state = lifecycle.state(record)
    citations = [versions[-1] for versions in lifecycle.citations(record)]
    shown |= {
        "live": state == "live",
        "state": state,
        "outcome": lifecycle.outcome(record),
        "supersededBy": [other.id for other in lifecycle.successors(record)],
        "influences": [citation.to_json() for citation in citations if citation.role],
        "anchors": [citation.to_json() for citation in citations if not citation.role],
        "acts": [_act(lifecycle, record, act) for act in lifecycle.history(record)],
    }
    if cause := lifecycle.invalidated_through(record):
        shown["invalidatedThrough"] = cause.id
    return shown


def with_findings(shown: Json, findings: list[Finding]) -> Json:
    return shown | {"status": worst(findings), "findings": [f.to_json() for f in findings]}


def by_entry(findings: Iterable[Finding]) -> dict[str, list[Finding]]:
    """Findings by the path of their entry."""
    grouped: dict[str, list[Finding]] = {}
    for finding in findings:
        grouped.setdefault(finding.entry.path, []).append(finding)
    return grouped


def _act(lifecycle: Lifecycle, entry: Record, act: Record) -> Json:
    told = {k: v for k, v in act.data.items() if k in ("time", "author", "reason", "note")}
    replaced = act not in lifecycle.acts(entry, act.kind)
    return {"id": act.id, "kind": act.kind, **told, "replaced": replaced}
