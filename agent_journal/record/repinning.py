"""What a reaffirmation does to each of an entry's citations."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from agent_journal.citations import covered, targets
from agent_journal.citations.context import Context
from agent_journal.git.snapshot import Snapshot
from agent_journal.model import refs
from agent_journal.model.errors import UsageError
from agent_journal.model.findings import CLOSED_SINCE, FAILING, Finding, Reason
from agent_journal.model.records import Citation, CitationKey, Pin, Record
from agent_journal.model.sentences import invalid_reason
from agent_journal.model.wording import Warn, listing, one_line, path_hint
from agent_journal.output import phrases
from agent_journal.record.request import spellings
from agent_journal.session import Session, symbol_diff
from agent_journal.session.describing import receipt
from agent_journal.session.new_rules import violations_today
from agent_journal.session.pinning import Pinner
from agent_journal.session.verdicts import CITATION_TYPES, check_citation, dependencies

if TYPE_CHECKING:
    from agent_journal import results


class RepinRequest(NamedTuple):
    """The flags of `reaffirm`."""

    ref: str | None = None
    to: str | None = None
    follow: bool = False
    drop: bool = False
    accept: bool = False


class Change(NamedTuple):
    finding: Finding
    action: str  # "repinned", "redirected", "accepted", "dropped", or "pinned" without an alarm
    now: Citation | None  # None if it is dropped


def chosen_findings(
    session: Session, entry: Record, findings: list[Finding], request: RepinRequest
) -> list[Finding]:
    """Those of the entry's findings that the request is about."""
    if request.ref is not None:
        meant = spellings(session, request.ref)
        chosen = [f for f in findings if meant & {f.citation.ref, f.citation.cited_as}]
        if not chosen:
            typed = str(session.typed_paths.resolve(request.ref, session.worktree))
            cited = [f.citation.ref for f in findings if f.citation.ref]
            known = f"it cites {listing(cited) or 'nothing'}{path_hint(typed, cited)}"
            raise UsageError(f"{entry.id} does not cite {request.ref}; {known}")
        # One of two rivals may have the entry's own sentence, by which both are cited.
        return [f for f in chosen if f.citation.rivals and f.citation.ref in meant] or chosen
    if request.to is None and not request.drop:
        return findings
    # `--to "REF about WORD"` narrows the citation of REF.
    if narrowed := [f for f in findings if refs.narrows(request.to or "", f.citation.ref)]:
        findings = narrowed
    troubled = [f for f in findings if f.verdict.troubled]
    chosen = [f for f in troubled if f.verdict.status == FAILING] or troubled or findings
    if len({finding.key for finding in chosen}) != 1 or (request.drop and not troubled):
        known = listing([finding.citation.ref for finding in chosen]) or "none"
        raise UsageError(f"say which citation with --ref: {known}")
    return chosen


def plan(
    context: Context, pinner: Pinner, findings: list[Finding], request: RepinRequest, warn: Warn
) -> dict[CitationKey, Change]:
    """Raises UsageError if there are alarms, and the request settles none of them."""
    changes, stuck = {}, []
    for finding in findings:
        _, citation, verdict = finding
        if change := _change(context, pinner, finding, request):
            changes[citation.key] = change
        elif verdict.troubled or verdict.reason is Reason.UNPARSABLE:
            stuck.append(f"{citation.ref}: {verdict.detail}; it needs {_remedies(finding)}")
    if stuck and not any(change.action != "pinned" for change in changes.values()):
        raise UsageError("\n".join(stuck))
    for message in stuck:
        warn(message)
    return changes


def _remedies(finding: Finding) -> str:
    verdict = finding.verdict
    if "unparsed" in verdict.facts or verdict.reason is Reason.UNPARSABLE:
        return "a fix, or --ref if it is valid"
    if verdict.reason is Reason.VIOLATED:
        return "a fix, --accept, --to SENTENCE or --drop"
    return "--follow, --to REF or --drop" if _destination(finding) else "--to REF or --drop"


def request_if_it_stands(finding: Finding) -> RepinRequest | None:
    """What the answer "it still stands" comes to; None if that cannot settle the alarm."""
    verdict = finding.verdict
    if _destination(finding):
        return RepinRequest(follow=True)
    if verdict.reason is Reason.VIOLATED:
        return RepinRequest(accept=True)
    if verdict.reason is Reason.CHANGED or verdict.facts.get("current"):
        return RepinRequest(ref=finding.citation.ref)
    return None


def _change(
    context: Context, pinner: Pinner, finding: Finding, request: RepinRequest
) -> Change | None:
    entry, citation, verdict = finding
    if request.drop:
        return Change(finding, "dropped", None)
    to = request.to or (_destination(finding) if request.follow else None)
    if citation.is_rule:
        return _rule_change(context, finding, to, request.accept)
    if request.to and citation.type == "codebase":
        _refuse_a_rule(context.snapshot, finding, request.to.strip())
    if to:
        pin = None
        if dependencies(citation).paths:
            to, pin = (pinner.typed if request.to else pinner.stored)(citation.type, to, entry.data)
        now = citation._replace(ref=to, pin=pin)
        there = check_citation(context, entry, (now,)).verdict
        if there.status == FAILING:
            raise UsageError(f"{to} would fail too: {there.detail}{pinner.hint(to)}")
        return Change(finding, "redirected", now)
    if verdict.reason in CLOSED_SINCE:
        return Change(finding, "accepted", citation)
    if current := verdict.facts.get("current"):
        return Change(finding, "accepted", citation._replace(pin=Pin(**current)))
    return _repin(pinner, finding, is_named=request.ref is not None)


def _refuse_a_rule(tree: Snapshot, finding: Finding, to: str) -> None:
    """A file may have a name that reads as a rule, and then the file is meant."""
    if invalid_reason(to, under_until=False):
        return
    if tree.locate(targets.split(to, tree).path).kind in ("file", "folder"):
        return
    entry, citation, _ = finding
    add = phrases.command("amend", receipt(entry), "--rule", to)
    drop = phrases.command("reaffirm", receipt(entry), "--ref", citation.ref, "--drop")
    raise UsageError(
        f"'{to}' is a rule, and --to replaces cited code only with a ref\n"
        f"to add the rule: {add}\n"
        f'to drop the citation: {drop} --note "…"'
    )


def _repin(pinner: Pinner, finding: Finding, *, is_named: bool) -> Change | None:
    entry, citation, verdict = finding
    is_in_place = verdict.location is not None and bool(verdict.location.symbol)
    # What does not parse may be half typed, so it is pinned only when it is asked for by name.
    if "unparsed" in verdict.facts or verdict.reason is Reason.UNPARSABLE:
        is_stale = is_named and is_in_place
    else:
        is_stale = verdict.reason in (Reason.CHANGED, Reason.EQUIVALENT)
    old = citation.pin or Pin()
    is_unpinned = verdict.reason is Reason.PRESENT and "method" in verdict.facts
    # An older version may have pinned it, which knew nothing of surroundings or list items.
    may_cover_more = verdict.reason in (Reason.UNCHANGED, Reason.ELSEWHERE) and not old.around
    if not (is_stale or is_unpinned or may_cover_more):
        return None
    ref, pin = pinner.again(citation, entry.data)
    now = citation._replace(ref=ref, pin=pin)
    if is_stale:
        return Change(finding, "repinned", now)
    is_wider = pin and (pin.around or len(pin.reads) > len(old.reads) or pin.symbol != old.symbol)
    is_better = pin and pin.has_content and (is_unpinned or is_wider)
    return Change(finding, "pinned", now) if is_better else None


def _rule_change(context: Context, finding: Finding, to: str | None, accept: bool) -> Change | None:
    entry, now, _ = finding
    if to:
        if why := invalid_reason(to.strip(), under_until=now.type == "until"):
            raise UsageError(why)
        now = now._replace(ref=to.strip())
    today = violations_today(context, entry, now) if accept and now.type == "rule" else None
    if today is not None:
        now = now._replace(accepted=today)
    if to:
        there = check_citation(context, entry, (now,)).verdict
        if there.status == FAILING:
            is_violated = there.reason is Reason.VIOLATED
            advice = "; add --accept to let only new ones fail" if is_violated else ""
            raise UsageError(f"{to} would fail too: {there.detail}{advice}")
        return Change(finding, "redirected", now)
    return None if now == finding.citation else Change(finding, "accepted", now)


def _destination(finding: Finding) -> str | None:
    return CITATION_TYPES[finding.citation.type].followed(finding.citation, finding.verdict)


def change_in_words(change: Change) -> str:
    """What a reviewer is told was accepted."""
    if change.action == "pinned":
        return "none; it is only pinned again"
    return one_line(phrases.problem(change.finding.to_json()), 400)


def describe_change(context: Context, change: Change) -> results.Repinned:
    _, citation, verdict = change.finding
    cited = None if citation.is_rule else change.now
    new = covered.cited_in(context.reader, context.snapshot, cited) if cited else None
    old = covered.pinned(context.reader, citation) if change.now else None
    return {
        "type": citation.type,
        "ref": citation.ref,
        "action": change.action,
        "to": change.now.ref if change.now and change.action == "redirected" else None,
        "was": verdict.status,
        "detail": verdict.detail,
        "summary": verdict.facts.get("summary"),
        "diff": symbol_diff.between(old, new) if new else None,
    }
