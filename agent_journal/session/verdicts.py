"""Checks entries, with one finding for each citation, and compares the findings of two versions."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable
from typing import Literal, NamedTuple

from agent_journal import workers
from agent_journal.citations import covered
from agent_journal.citations.citation_type import (
    CitationType,
    CommitAnchor,
    EntryCitation,
    EnvironmentAnchor,
    ObservationCitation,
    OnlineCitation,
    Unchecked,
)
from agent_journal.citations.codebase import CodeCitation, DocumentCitation, quick_verdict
from agent_journal.citations.context import Context
from agent_journal.citations.covered import CitedCode
from agent_journal.code import fingerprint
from agent_journal.git.snapshot import Changes, Snapshot
from agent_journal.model.findings import (
    DRIFTED,
    FAILING,
    NOT_CHECKABLE,
    PASSING,
    STATUSES,
    TROUBLED,
    Finding,
    FindingKey,
    Reason,
    Verdict,
)
from agent_journal.model.lifecycle import Versions
from agent_journal.model.records import Citation, Dependencies, Record
from agent_journal.rules.citations import RuleCitation, UntilCitation

# The object for each type of citation. Other code asks it, and need not know the type.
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
CODE_TYPES = {name for name, each in CITATION_TYPES.items() if isinstance(each, CodeCitation)}

_MAX_SUMMARIES = 500  # Each takes a look at the old file, and nobody reads more alarms than this.
_ANNOTATIONS = ("annotations",)


def dependencies(citation: Citation) -> Dependencies:
    return CITATION_TYPES[citation.type].dependencies(citation.ref, citation.pin)


def may_be_affected(
    citation: Citation, paths: Collection[str], changes: Changes, before: Context, after: Context
) -> bool:
    """Whether a change, which touches `paths`, can have made the citation worse."""
    if any(path in paths for path in dependencies(citation).paths):
        return True
    return CITATION_TYPES[citation.type].is_affected(citation, changes, before, after)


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
        if versions[0].role or _is_wanted(context, versions[0])
        if only is None or any(only(entry, citation) for citation in versions)
    ]
    context.snapshot.expect({pin.path for _, versions in tasks if (pin := versions[-1].pin)})
    if context.profile.network in ("online", "refresh"):
        _fetch_remote_answers(context, (citation for _, versions in tasks for citation in versions))
    findings: dict[int, Finding] = {}
    by_file: dict[str, list[int]] = {}  # the checks that may have to parse their file
    for index, (entry, versions) in enumerate(tasks):
        latest = versions[-1]
        if latest.type in CODE_TYPES and (verdict := quick_verdict(context, latest)):
            findings[index] = Finding(entry, latest, verdict)
        elif path := _file_to_read(context, versions):
            by_file.setdefault(path, []).append(index)
        else:
            context.progress("checking citations", len(findings), len(tasks))
            findings[index] = check_citation(context, entry, versions)
    groups = [by_file[path] for path in sorted(by_file)]
    files = [[tasks[index] for index in group] for group in groups]
    edited = 0
    for done, verdicts in enumerate(workers.each(_FileCheck(context), files, context.reader)):
        context.progress("checking citations", len(findings), len(tasks))
        for index, (version, verdict) in zip(groups[done], verdicts, strict=True):
            entry, versions = tasks[index]
            findings[index] = Finding(entry, versions[version], verdict)
            edited += is_edited(findings[index])
            if edited > _MAX_SUMMARIES:  # Each worker has counted only its own.
                verdict.facts.pop("summary", None)
    return [findings[index] for index in range(len(tasks))]


def _file_to_read(context: Context, versions: Versions) -> str:
    """Empty for what is no code, and for code whose file is as it was pinned."""
    citation = versions[-1]
    if citation.type not in CODE_TYPES:
        return ""
    if (pin := citation.pin) is None:
        return citation.ref.partition(":")[0]
    file = context.file_at(pin.path)
    return "" if len(versions) == 1 and (file.oid if file else "") == pin.blob else pin.path


class _FileCheck:
    """Checks the citations of one file, perhaps in a worker. Each file is parsed once."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._summaries_left = _MAX_SUMMARIES if context.profile.summaries else 0

    def __call__(self, tasks: list[tuple[Record, Versions]]) -> list[tuple[int, Verdict]]:
        """For each citation, the number of the version that counts, and its verdict."""
        verdicts = []
        for entry, versions in tasks:
            finding = check_citation(self._context, entry, versions)
            if self._summaries_left and is_edited(finding):
                from agent_journal.session.symbol_diff import summarised

                self._summaries_left -= 1
                finding = summarised(self._context, finding)
            verdicts.append((versions.index(finding.citation), finding.verdict))
        return verdicts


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
        verdict = CITATION_TYPES[citation.type].check(context, entry, citation)
        if verdict.status == PASSING:
            return Finding(entry, citation, verdict)
        findings.append(Finding(entry, citation, verdict))
    return max(findings, key=lambda finding: STATUSES.index(finding.verdict.status))


def _fetch_remote_answers(context: Context, citations: Iterable[Citation]) -> None:
    """All questions are put at once, so that each check finds its answer waiting."""
    questions = [each for c in citations if (each := CITATION_TYPES[c.type].question(c))]
    if questions:
        context.remote_answers.fetch(questions, refresh=context.profile.network == "refresh")


def _is_wanted(context: Context, citation: Citation) -> bool:
    """For what is no influence, the profile and the config decide whether it is checked."""
    profile, citation_type = context.profile, CITATION_TYPES[citation.type]
    if citation_type.needs_machine and not profile.machine:
        return False
    if not profile.history and dependencies(citation).history:
        return False
    opted_in = profile.all_anchors or context.store.settings.anchors
    return opted_in or not citation_type.is_opt_in


# What a change did to a finding. `diff`, the hooks and the editor ask here, so that they agree.
# `context` and `after` are of the change's end, and `start` and `before` of its start.


class Effect(NamedTuple):
    kind: Literal["broken", "touched", "unchecked", "repaired"]
    finding: Finding  # of a rule that failed before, with only the new places


def worse_than_in_all(
    context: Context, parents: Iterable[Context], findings: list[Finding]
) -> list[Effect]:
    """The findings that are worse than in every parent, and worth interrupting someone for."""
    news = [Effect("broken", finding) for finding in findings]
    for parent in parents if news else ():
        earlier = _findings_in(parent, {finding.key for _, finding in news})
        remaining = []
        for kind, finding in news:
            before = earlier.get(finding.key)
            effect = effect_of_change(context, parent.snapshot, before, finding)
            if effect and _is_worth_interrupting(context, parent.snapshot, before, effect):
                # What had drifted on one side of a merge is only touched, whatever the others had.
                remaining.append(effect._replace(kind=kind) if kind == "touched" else effect)
        news = remaining
        if not news:
            break  # before the next parent's journal is opened
    return news


def _findings_in(context: Context, keys: set[FindingKey]) -> dict[FindingKey, Finding]:
    def wanted(entry: Record, citation: Citation) -> bool:
        return FindingKey(entry.key, *citation.key) in keys

    entries = context.lifecycle.entries_of(context.store.with_ids(key.entry[1] for key in keys))
    return {finding.key: finding for finding in check_entries(context, entries, wanted)}


def effect_of_change(
    context: Context, start: Snapshot, before: Finding | None, after: Finding
) -> Effect | None:
    """None if the change left the citation as good, or as bad, as it was."""
    was, status = before.verdict.status if before else None, after.verdict.status
    if status == PASSING:
        return Effect("repaired", after) if was in TROUBLED else None
    if status == NOT_CHECKABLE:
        return Effect("unchecked", after) if was in (PASSING, *TROUBLED) else None
    if status not in TROUBLED:
        return None
    if before is None or _severity(after) > _severity(before):
        return Effect("broken", _with_edit(context, start, before, after))
    if new := in_new_places(context, before, after):
        return Effect("broken", new)
    if status == DRIFTED and _changes_made(context, start, before, after):
        return Effect("touched", _with_edit(context, start, before, after))
    return None


def _with_edit(
    context: Context, start: Snapshot, before: Finding | None, after: Finding
) -> Finding:
    """The summary is of this change's own edit, whatever happened since the pin."""
    if not is_edited(after):
        return after
    from agent_journal.session.symbol_diff import summarised

    return summarised(context, after, cited_code(context, start, before, after)[0])


def in_new_places(context: Context, before: Finding, after: Finding) -> Finding | None:
    """`after` with only what `before` lacks, where both fail and a failure has places."""
    if not before.verdict.status == after.verdict.status == FAILING:
        return None
    new = CITATION_TYPES[after.citation.type].newly_broken(context, before.verdict, after.verdict)
    return after._replace(verdict=new) if new else None


def _is_worth_interrupting(
    context: Context, start: Snapshot, before: Finding | None, effect: Effect
) -> bool:
    """A change of annotations alone is shown to a reviewer, and not on every commit."""
    kind, finding = effect
    if kind in ("repaired", "unchecked"):
        return kind == "unchecked"
    if _in_annotations_alone(finding):
        return False
    return kind == "broken" or _changes_made(context, start, before, finding) != _ANNOTATIONS


def cited_code(
    context: Context, start: Snapshot, before: Finding | None, after: Finding
) -> tuple[CitedCode | None, CitedCode | None]:
    """The cited code on both sides of the change."""
    citation, reader = after.citation, context.reader
    if citation.is_rule or not dependencies(citation).paths:
        return None, None
    # An entry that is new here was pinned somewhere along the branch.
    then = None if before else covered.pinned(reader, citation)
    then = then or covered.cited_in(reader, start, before.citation if before else citation)
    return then, covered.as_found(reader, context.snapshot, after)


def _changes_made(
    context: Context, start: Snapshot, before: Finding | None, after: Finding
) -> tuple[str, ...]:
    """The kinds of change that this change itself made to the cited code."""
    then, now = cited_code(context, start, before, after)
    if then and now:
        return fingerprint.changes(then.symbol.fingerprint, now.symbol.fingerprint) or ()
    return () if then is now else ("body",)


def _severity(finding: Finding) -> int:
    """Drift in annotations counts for less, so that it hides no real change that follows it."""
    if finding.verdict.status == DRIFTED:
        return 1 if _in_annotations_alone(finding) else 2
    return 3 if finding.verdict.status == FAILING else 0


def _in_annotations_alone(finding: Finding) -> bool:
    verdict = finding.verdict
    return verdict.status == DRIFTED and verdict.facts.get("changes") == [*_ANNOTATIONS]
