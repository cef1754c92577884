"""What `reaffirm --interactive` shows and asks."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING

from agent_journal.model.kinds import RULE_TYPES
from agent_journal.model.wording import count, one_line
from agent_journal.render import findings, phrases
from agent_journal.render.terminal import MARGIN, Page

if TYPE_CHECKING:
    from agent_journal import results


def entry(page: Page, described: results.Entry) -> None:
    page.line((phrases.name(described), "strong"), "  ", one_line(described["title"], 300))
    for label, text in phrases.content(described):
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
