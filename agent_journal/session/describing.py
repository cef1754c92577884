"""Records, and the rivalries between them, in the shapes that results give them."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, cast

from agent_journal.model import ids, validation
from agent_journal.model.findings import TITLE_LENGTH, Finding, worst
from agent_journal.model.kinds import CHECKED_KEYS
from agent_journal.model.lifecycle import Lifecycle, reachable
from agent_journal.model.records import Citation, Json, Record
from agent_journal.model.wording import clip
from agent_journal.session.view import View

if TYPE_CHECKING:
    from agent_journal import results

_NOT_SHOWN_AS_WRITTEN = ("schema", *CHECKED_KEYS, "accepted", validation.UNKNOWN)


def describe_briefly(record: Record) -> results.Summary:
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
        _add_rules(shown, lifecycle.latest_citations(entry))
    return shown


def describe_entry(lifecycle: Lifecycle, entry: Record) -> results.Entry:
    """With its citations as they now stand."""
    citations = lifecycle.latest_citations(entry)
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


def rivalries(view: View) -> list[results.Rivalry]:
    """Where two branches each answered one entry, and nobody has chosen between them."""
    lifecycle = view.lifecycle
    found: list[results.Rivalry] = []
    index = view.store.derived_index("answers", _superseded_or_reaffirmed)
    contested = view.store.with_ids(name for name, blobs in index.items() if name and " " in blobs)
    for entry in view.entries_of([record for record in contested if record.family == "entry"]):
        brief = describe_briefly(entry)
        if len(lifecycle.successors(entry)) > 1:
            successors = view.live(reachable(entry, lifecycle.successors))
            is_settled = all(lifecycle.acts(each, "confirmation") for each in successors)
            if len(successors) > 1 and not is_settled:
                names = [successor.id for successor in successors]
                found.append({**brief, "successors": names, "rule": None, "versions": []})
        if not lifecycle.retired(entry):
            for rule, versions in lifecycle.rival_rules(entry).items():
                found.append({**brief, "successors": [], "rule": rule, "versions": versions})
    return found


def new_rivalries(view: View, earlier: Iterable[View]) -> list[results.Rivalry]:
    """Those that none of the `earlier` versions had. Those are opened only if there are any."""
    found = rivalries(view)
    for each in earlier if found else ():
        known = rivalries(each)
        found = [rivalry for rivalry in found if rivalry not in known]
    return found


def _superseded_or_reaffirmed(data: Json) -> list[str]:
    """The ids of the entries that a record supersedes or reaffirms."""
    names = [data["target"]] if data["kind"] == "reaffirmation" else data.get("supersedes", [])
    return list(set(map(ids.fold, names)))


def _add_rules(shown: results.Fields, citations: list[Citation]) -> None:
    """As reaffirmations left them."""
    shown["rules"] = [citation.ref for citation in citations if citation.type == "rule"]
    shown["until"] = [citation.ref for citation in citations if citation.type == "until"]
    shown["accepted"] = [
        {"rule": citation.ref, "violations": [each.to_json() for each in citation.accepted]}
        for citation in citations
        if citation.accepted
    ]


def _fields(record: Record) -> results.Record:
    written = {key: value for key, value in record.data.items() if key not in _NOT_SHOWN_AS_WRITTEN}
    return {**describe_briefly(record), "path": record.path, **cast("results.Fields", written)}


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
