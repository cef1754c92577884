"""`reaffirm --interactive`: each alarm in the working files, and the ways to settle it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from agent_journal.citations import profiles
from agent_journal.citations.context import Context
from agent_journal.model.findings import DRIFTED, FAILING, Finding, Reason
from agent_journal.model.kinds import RULE_TYPES
from agent_journal.model.records import Record
from agent_journal.model.wording import count, one_line
from agent_journal.output import findings, phrases
from agent_journal.output.terminal import MARGIN, Page
from agent_journal.record.repinning import Request, destination
from agent_journal.session import Session, symbol_diff
from agent_journal.session.summaries import as_pinned

if TYPE_CHECKING:
    from agent_journal import results


# For `reaffirm --interactive`: each alarm in the working files, and the ways to settle it.


class Alarm(NamedTuple):
    finding: Finding
    shown: results.WorsenedFinding
    stands: Request | None  # what "it still stands" comes to; None if that cannot settle it


def alarmed_entries(session: Session, entry_ids: Sequence[str]) -> list[tuple[Record, int]]:
    """Those with alarms, and how many each has; the failing come first. No ids mean all."""
    view = session.current_journal
    entries = list({e.path: e for e in map(view.entry, entry_ids)}.values()) or view.entries()
    findings = session.checker.check(view, session.worktree, profiles.STATUS, entries)
    found: dict[str, list[Record]] = {}
    for status in (FAILING, DRIFTED):
        for entry in (f.entry for f in findings if f.verdict.status == status):
            found.setdefault(entry.path, []).append(entry)
    return [(each[0], len(each)) for each in found.values()]


def alarms_of(context: Context, findings: list[Finding]) -> list[Alarm]:
    troubled = {finding.key: finding for finding in findings if finding.verdict.troubled}
    return [
        Alarm(f, {**f.to_json(), "was": None, "diff": _diff(context, f), "calls": []}, _stands(f))
        for f in troubled.values()
    ]


def _diff(context: Context, finding: Finding) -> str | None:
    old = as_pinned(context, finding)
    return symbol_diff.between(old, symbol_diff.as_found(context.reader, context.snapshot, finding))


def _stands(finding: Finding) -> Request | None:
    verdict = finding.verdict
    if destination(finding):
        return Request(follow=True)
    if verdict.reason is Reason.VIOLATED:
        return Request(accept=True)
    if verdict.reason is Reason.CHANGED or verdict.facts.get("current"):
        return Request(ref=finding.citation.ref)
    return None


# What `reaffirm --interactive` shows and asks.


def entry(page: Page, described: results.Entry) -> None:
    page.line((phrases.name(described), "strong"), "  ", one_line(described["title"], 300))
    for label, text in phrases.labelled_fields(described):
        page.field(label, one_line(text, 600))


def alarm(page: Page, finding: results.WorsenedFinding) -> None:
    status = finding["status"]
    findings.citation(page, finding, (f"{status:<8} ", status))
    page.diff(finding["diff"])
    if finding["diff"] is None and finding["reason"] == "changed":
        page.line(MARGIN, ("no diff: the file as it was pinned is not in this clone", "faint"))


def choices(finding: results.Finding, *, can_stand: bool) -> dict[str, str]:
    """What each answer does, by its letter."""
    is_rule = finding["type"] in RULE_TYPES.values()
    stands = {"y": _what_yes_does(finding)} if can_stand else {}
    return stands | {
        "n": "leave this alarm as it is",
        "t": "type another sentence in its place" if is_rule else "type another ref in its place",
        "d": "drop the rule" if is_rule else "drop the citation: the entry no longer rests on it",
        "e": "explain the entry's alarms, with the commits behind them",
        "s": "skip the rest of this entry",
        "q": "quit; what you have answered is written",
        "?": "show this help",
    }


def question(finding: results.Finding, offered: Mapping[str, str]) -> str:
    if "y" not in offered:
        return "Replace it, or drop it"
    if finding["reason"] == "violated":
        return "Accept these violations"
    return "Follow it" if _is_elsewhere(finding) else "Does the entry still stand"


def help(page: Page, offered: Mapping[str, str]) -> None:
    for letter, meaning in offered.items():
        page.line((letter, "strong"), " - ", meaning)


def summary(settled: int, total: int) -> str:
    if not total:
        return "Nothing is failing or drifted in the working files"
    return f"{settled:,} of {count(total, 'alarm')} settled"


def _what_yes_does(finding: results.Finding) -> str:
    if finding["reason"] == "violated":
        return "accept today's violations, so that only new ones fail"
    if _is_elsewhere(finding):
        return "the entry still stands: cite it where it is now"
    return "the entry still stands: pin it as it is now"


def _is_elsewhere(finding: results.Finding) -> bool:
    return "movedTo" in finding or "supersededBy" in finding
