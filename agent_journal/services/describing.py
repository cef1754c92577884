"""Records in the shape that results give them."""

from __future__ import annotations

from typing import TYPE_CHECKING, cast

from agent_journal.model import validation
from agent_journal.model.findings import TITLE_LENGTH, Finding, worst
from agent_journal.model.lifecycle import Lifecycle
from agent_journal.model.records import Citation, Record
from agent_journal.model.wording import clip

if TYPE_CHECKING:
    from agent_journal import results

_NOT_SHOWN_AS_WRITTEN = (
    "schema",
    "influences",
    "anchors",
    "rules",
    "until",
    "accepted",
    validation.UNKNOWN,
)


def summary(record: Record) -> results.Summary:
    return {
        "id": record.id,
        "workspace": record.workspace,
        "kind": record.kind,
        "title": clip(record.title, TITLE_LENGTH),
    }


def receipt(record: Record) -> results.Receipt:
    return {
        "id": record.id,
        "kind": record.kind,
        "workspace": record.workspace,
        "path": record.path,
    }


def describe_state(lifecycle: Lifecycle, entry: Record) -> results.EntryState:
    state = lifecycle.state(entry)
    cause = lifecycle.invalidated_through(entry)
    unsoundness: results.Unsoundness = {"invalidatedThrough": cause.id} if cause else {}
    shown: results.EntryState = {
        **_fields(entry),
        "live": state == "live",
        "state": state,
        "outcome": lifecycle.outcome(entry),
        "supersededBy": [other.id for other in lifecycle.successors(entry)],
        "acts": _acts(lifecycle, entry),
        **unsoundness,
    }
    if entry.expired(lifecycle.now):
        shown["expired"] = True
    if "rules" in entry.data or "until" in entry.data:
        _add_rules(shown, [versions[-1] for versions in lifecycle.citations(entry)])
    return shown


def _add_rules(shown: results.Fields, citations: list[Citation]) -> None:
    """As reaffirmations left them."""
    shown["rules"] = [citation.ref for citation in citations if citation.type == "rule"]
    shown["until"] = [citation.ref for citation in citations if citation.type == "until"]
    shown["accepted"] = [
        {"rule": citation.ref, "violations": [each.to_json() for each in citation.accepted]}
        for citation in citations
        if citation.accepted
    ]


def describe_entry(lifecycle: Lifecycle, entry: Record) -> results.Entry:
    """With its citations as they now stand."""
    citations = [versions[-1] for versions in lifecycle.citations(entry)]
    return {
        **describe_state(lifecycle, entry),
        "influences": [citation.to_json() for citation in citations if citation.role],
        "anchors": [citation.to_json() for citation in citations if citation.is_anchor],
    }


def describe_checked(
    lifecycle: Lifecycle, entry: Record, findings: list[Finding]
) -> results.CheckedEntry:
    return {
        **describe_entry(lifecycle, entry),
        "status": worst(findings),
        "findings": [finding.to_json() for finding in findings],
    }


def describe_record(lifecycle: Lifecycle, record: Record) -> results.AnyRecord:
    is_entry = record.family == "entry"
    return cast(
        "results.AnyRecord", describe_entry(lifecycle, record) if is_entry else _fields(record)
    )


def _fields(record: Record) -> results.Record:
    written = {key: value for key, value in record.data.items() if key not in _NOT_SHOWN_AS_WRITTEN}
    return {**summary(record), "path": record.path, **cast("results.Fields", written)}


def _acts(lifecycle: Lifecycle, entry: Record) -> list[results.Act]:
    history = lifecycle.history(entry)
    counting = {act.path for act in lifecycle.acts(entry, *{act.kind for act in history})}
    return [_act(act, replaced=act.path not in counting) for act in history]


def _act(act: Record, *, replaced: bool) -> results.Act:
    shown: results.Act = {"id": act.id, "kind": act.kind, "replaced": replaced}
    for key in ("time", "author", "reason", "note"):
        if key in act.data:
            shown[key] = act.data[key]
    return shown
