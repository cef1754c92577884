"""What the writing commands say when they are done."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from agent_journal.model.kinds import spelled
from agent_journal.model.wording import listing, one_line
from agent_journal.output import findings, phrases
from agent_journal.output.terminal import MARGIN, Page

if TYPE_CHECKING:
    from agent_journal import results


def recorded(page: Page, result: results.NewEntryResult) -> None:
    page.line("recorded ", result["id"])
    for summary in result["pinned"]:
        findings.summary(page, summary, result)


def advice(page: Page, result: results.NewEntryResult) -> None:
    for other in result["similar"]:
        findings.heading(page, "similar", other, "drifted")
        reasons = ["nearly the same title"] * other["sameTitle"]
        reasons += [f"it cites {listing(other['sameCode'], 3)}"] * bool(other["sameCode"])
        page.line(MARGIN, (one_line("; ".join(reasons), 400), "faint"))
    if closest := next(
        (e for e in result["similar"] if e["workspace"] == result["workspace"]), None
    ):
        command = phrases.command("amend", result, "--supersedes", closest["id"])
        findings.advice(page, "if the new entry replaces it", command)
    if rule := result["suggestedRule"]:
        page.line(("hint:", "drifted"), " ", "nothing will notice if this constraint is broken")
        command = phrases.command("amend", result, "--rule", rule)
        page.line("      ", "give it a rule, such as: ", (command, "command"))


def amended(page: Page, result: results.AmendResult) -> None:
    if not result["changed"]:
        page.line(f"{result['id']} is unchanged")
        return
    page.line("amended ", result["id"])
    for change in result["changes"]:
        label = spelled(change["field"], " ")
        for sign, style, text in (("-", "removed", change["was"]), ("+", "added", change["now"])):
            if text is not None:
                page.line("  ", (one_line(f"{sign} {label}: {text}", 300), style))


def recorded_many(page: Page, result: results.RecordManyResult) -> None:
    for receipt in result["records"]:
        page.line("recorded ", receipt["id"])


def observed(page: Page, result: results.RecordResult) -> None:
    page.line("observed ", result["id"])


def acted(verb: str) -> Callable[[Page, results.ActResult], None]:
    return lambda page, result: page.line(f"{verb} {result['target']}")


def invalidated(page: Page, result: results.InvalidateResult) -> None:
    page.line("invalidated ", result["target"])
    if result["dependents"]:
        page.line(f"and with it what rests on it: {listing(result['dependents'], 10)}")
