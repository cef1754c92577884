"""Check entries: one finding for each citation, from the object for its type."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from agent_journal.citations.citation_type import CitationType, Unchecked
from agent_journal.citations.codebase import CodeCitation, DocumentCitation
from agent_journal.citations.context import Context
from agent_journal.citations.online import OnlineCitation
from agent_journal.citations.records import (
    CommitAnchor,
    EntryCitation,
    EnvironmentAnchor,
    ObservationCitation,
)
from agent_journal.model.findings import PASSING, STATUSES, Finding, Reason
from agent_journal.model.lifecycle import Versions
from agent_journal.model.records import Citation, Dependencies, Record
from agent_journal.rules.citations import RuleCitation, UntilCitation

# The object for each type of citation. Code above this floor knows no type by name.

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


# Check entries: one finding for each citation that counts.

_MAX_SUMMARIES = 500  # Each takes a look at the old file, and nobody reads more alarms than this.


def check_entries(
    context: Context,
    entries: Iterable[Record],
    only: Callable[[Record, Citation], bool] | None = None,
) -> list[Finding]:
    """Findings in the order of `entries`, skipping those that are themselves retired."""
    tasks = [
        (entry, versions)
        for entry in entries
        if not context.lifecycle.retired(entry)
        for versions in context.lifecycle.citations(entry)
        if _is_wanted(context, versions[0])
        if only is None or any(only(entry, citation) for citation in versions)
    ]
    context.snapshot.expect({pin.path for _, versions in tasks if (pin := versions[-1].pin)})
    if context.profile.network in ("online", "refresh"):
        _go_online(context, (citation for _, versions in tasks for citation in versions))
    findings: dict[int, Finding] = {}
    edited: list[int] = []
    refs = [versions[0].ref for _, versions in tasks]
    # In order of ref, each file is parsed once and only a few trees are alive at a time.
    for done, index in enumerate(sorted(range(len(tasks)), key=refs.__getitem__)):
        context.progress("checking citations", done, len(tasks))
        findings[index] = check_citation(context, *tasks[index])
        if (
            context.profile.summaries
            and len(edited) < _MAX_SUMMARIES
            and is_edited(findings[index])
        ):
            from agent_journal.session.summaries import summarised

            edited.append(index)
            findings[index] = summarised(context, findings[index])
    return [findings[index] for index in range(len(tasks))]


def is_edited(finding: Finding) -> bool:
    """Whether the alarm is about pinned code that reads otherwise now."""
    reason, pin = finding.verdict.reason, finding.citation.pin
    if reason is Reason.MOVED:
        return "changes" in finding.verdict.facts
    return reason is Reason.CHANGED or bool(reason is Reason.SYMBOL_MISSING and pin and pin.pieces)


def check_citation(context: Context, entry: Record, versions: Versions) -> Finding:
    """Where two branches both reaffirmed, the citation is as good as its best version."""
    findings = []
    for citation in reversed(versions):
        finding = Finding(
            entry, citation, CITATION_TYPES[citation.type].check(context, entry, citation)
        )
        if finding.verdict.reason.status == PASSING:
            return finding
        findings.append(finding)
    return max(findings, key=lambda finding: STATUSES.index(finding.verdict.status))


def _go_online(context: Context, citations: Iterable[Citation]) -> None:
    """All questions are put at once, so that each check finds its answer waiting."""
    questions = [each for c in citations if (each := CITATION_TYPES[c.type].question(c))]
    if questions:
        context.remote_answers.fetch(questions, refresh=context.profile.network == "refresh")


def _is_wanted(context: Context, citation: Citation) -> bool:
    """Influences are always checked. For the rest, the profile and the config decide."""
    if citation.role:
        return True
    profile, citation_type = context.profile, CITATION_TYPES[citation.type]
    if citation_type.needs_machine and not profile.machine:
        return False
    if not profile.history and dependencies(citation).history:
        return False
    opted_in = profile.all_anchors or context.store.settings.anchors
    return opted_in or not citation_type.is_opt_in
