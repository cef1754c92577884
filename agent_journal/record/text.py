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

_INDENT = "    "


def recorded(page: Page, result: results.NewEntryResult) -> None:
    page.line("recorded ", result["id"])
    for summary in result["pinned"]:
        _pin_summary(page, summary, result)


def _pin_summary(page: Page, pinned: results.PinSummary, entry: results.Receipt) -> None:
    page.line("  pinned ", one_line(pinned["ref"], 200), "  ", (_coverage(pinned), "faint"))
    findings.quote(page, pinned.get("quote", ""), _INDENT)
    if helpers := pinned.get("helpers"):
        page.line(_INDENT, f"not covered, though it calls them: {listing(helpers)}")
    if narrower := pinned.get("narrowTo"):
        command = phrases.command("reaffirm", entry, "--to", narrower)
        page.line(_INDENT, "any edit to it will be drift; for fewer alarms: ", (command, "command"))


def _coverage(pinned: results.PinSummary) -> str:
    if pinned["covers"] == "presence":
        return "only that it is there"
    if pinned["covers"] == "content":
        return "all of its content"
    spans = [f"{a}-{b}" if b > a else str(a) for a, b in pinned.get("lines", ())]
    is_one = len(spans) == 1 and "-" not in spans[0]
    lines = f"{'line' if is_one else 'lines'} {listing(spans)}" if spans else "its code"
    constants = pinned.get("constants")
    return f"{lines}, and the value of {listing(constants)}" if constants else lines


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


def reaffirmed(page: Page, result: results.ReaffirmResult) -> None:
    page.line("reaffirmed ", result["target"])
    for change in result["citations"]:
        to = f" to {change['to']}" if change["to"] else ""
        page.line(f"  {change['action']} {change['ref']}{to}  ", (change["detail"], "faint"))
        page.diff(change["diff"], "    ")
