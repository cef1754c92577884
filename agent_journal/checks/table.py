"""The object for each type of citation. Code above this floor knows no type by name."""

from __future__ import annotations

from agent_journal.checks.citation_type import CitationType, Unchecked
from agent_journal.checks.codebase import CodeCitation, DocumentCitation
from agent_journal.checks.commits import CommitAnchor
from agent_journal.checks.environment import EnvironmentAnchor
from agent_journal.checks.online import OnlineCitation
from agent_journal.checks.records import EntryCitation, ObservationCitation
from agent_journal.checks.rules.citations import RuleCitation, UntilCitation
from agent_journal.model.findings import Reason
from agent_journal.model.records import Citation, Dependencies

CITATION_TYPES: dict[str, CitationType] = {
    "journal": EntryCitation(),
    "tool_result": ObservationCitation(),
    "codebase": CodeCitation(),
    "document": DocumentCitation(),
    "url": OnlineCitation(is_ticket=False),
    "ticket": OnlineCitation(is_ticket=True),
    "person": Unchecked(Reason.UNVERIFIABLE, "what a person said cannot be checked"),
    "model_knowledge": Unchecked(Reason.UNVERIFIABLE, "no source was consulted"),
    "conversation": Unchecked(Reason.UNVERIFIABLE, "a conversation cannot be checked"),
    "rule": RuleCitation(),
    "until": UntilCitation(),
    "environment": EnvironmentAnchor(),
    "commit": CommitAnchor(),
    "file": CodeCitation(),
    "tool_use": ObservationCitation(),
    "external": Unchecked(Reason.NO_CHECKER, "outside systems are never asked"),
    "runtime": Unchecked(Reason.UNVERIFIABLE, "a past run cannot be checked"),
    "visual": Unchecked(Reason.UNVERIFIABLE, "what was on a screen cannot be checked"),
    "message": Unchecked(Reason.UNVERIFIABLE, "a message cannot be checked"),
}


def dependencies(citation: Citation) -> Dependencies:
    return CITATION_TYPES[citation.type].dependencies(citation.ref, citation.pin)
