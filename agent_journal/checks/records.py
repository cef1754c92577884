"""Citations of other records: `journal` and `tool_result` influences, `tool_use` anchors."""

from __future__ import annotations

from agent_journal.checks.citation_type import CitationType
from agent_journal.checks.context import Context
from agent_journal.model.findings import Reason, Verdict
from agent_journal.model.ids import fold
from agent_journal.model.records import Citation, Dependencies, Pin, Record
from agent_journal.model.wording import listing

_WRONG_FAMILY = {
    "entry": (Reason.ENTRY, "an entry"),
    "observation": (Reason.OBSERVATION, "an observation"),
    "void": (Reason.VOID, "the trace of a refused write"),
    "act": (Reason.ACT, "an act"),
}


def cited(context: Context, entry: Record, ref: str, family: str) -> Record | Verdict:
    """The record of that family, or the verdict that there is none."""
    record = context.lifecycle.get(entry.workspace, ref)
    if record is None:
        if path := context.store.damaged_file(entry.workspace, ref):
            return Verdict(Reason.DAMAGED, f"{path} is damaged")
        return Verdict(Reason.ABSENT, f"no record in this workspace has the id {ref}")
    if record.family != family:
        reason, what = _WRONG_FAMILY[record.family]
        return Verdict(reason, f"{record.id} is {what}, not {_WRONG_FAMILY[family][1]}")
    return record


class RecordCitation(CitationType):
    """A citation whose ref is the id of another record."""

    def dependencies(self, ref: str, pin: Pin | None) -> Dependencies:
        return Dependencies(record=ref)


class EntryCitation(RecordCitation):
    def check(self, context: Context, entry: Record, citation: Citation) -> Verdict:
        other = cited(context, entry, citation.ref, "entry")
        if isinstance(other, Verdict):
            return other
        lifecycle = context.lifecycle
        own = fold(other.id) in map(fold, entry.supersedes)
        cause = lifecycle.invalidated_through(other)
        # Resting on what was never sound makes even its successor unsound, so that has to show.
        if cause and (citation.bears_load or not own):
            how = "" if cause.key == other.key else f" rests on {cause.id}, which"
            return Verdict(Reason.INVALIDATED, f"{other.id}{how} was invalidated")
        if own:
            return Verdict(Reason.PRESENT, f"this entry supersedes {other.id}")
        if successors := [successor.id for successor in lifecycle.successors(other)]:
            detail = f"{other.id} was superseded by {listing(successors)}"
            return Verdict(Reason.SUPERSEDED, detail, facts={"supersededBy": successors})
        return Verdict(Reason.PRESENT, f"{other.id} is {lifecycle.state(other)}")


class ObservationCitation(RecordCitation):
    def check(self, context: Context, entry: Record, citation: Citation) -> Verdict:
        found = cited(context, entry, citation.ref, "observation")
        if isinstance(found, Verdict):
            return found
        return Verdict(Reason.PRESENT, "the observation is there, which says nothing of its truth")
