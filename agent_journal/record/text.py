"""What the writing commands say, and what `reaffirm --interactive` asks."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING

from agent_journal.model.kinds import RULE_TYPES, spelled
from agent_journal.model.wording import count, listing, one_line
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
        command = phrases.command("reaffirm", entry, "--to", narrower) + ' --note "…"'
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
        reasons = ["nearly the same title"] if other["sameTitle"] else []
        if other["sameCode"]:
            reasons.append(f"it cites {listing(other['sameCode'], 3)}")
        page.line(MARGIN, (one_line("; ".join(reasons), 400), "faint"))
    if own := [other for other in result["similar"] if other["workspace"] == result["workspace"]]:
        command = phrases.command("amend", result, "--supersedes", own[0]["id"])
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


def entry_to_settle(page: Page, described: results.Entry) -> None:
    page.line((phrases.name(described), "strong"), "  ", one_line(described["title"], 300))
    for label, text in phrases.labelled_fields(described):
        page.field(label, one_line(text, 600))


def alarm_to_settle(page: Page, finding: results.WorsenedFinding) -> None:
    status = finding["status"]
    findings.citation(page, finding, (f"{status:<8} ", status))
    page.diff(finding["diff"])
    if finding["diff"] is None and finding["reason"] == "changed":
        page.line(MARGIN, ("no diff: the file as it was pinned is not in this clone", "faint"))


def alarm_choices(finding: results.Finding, *, can_stand: bool) -> dict[str, str]:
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


def alarm_question(finding: results.Finding, offered: Mapping[str, str]) -> str:
    if "y" not in offered:
        return "Replace it, or drop it"
    if finding["reason"] == "violated":
        return "Accept these violations"
    return "Follow it" if _is_elsewhere(finding) else "Does the entry still stand"


def alarm_help(page: Page, offered: Mapping[str, str]) -> None:
    for letter, meaning in offered.items():
        page.line((letter, "strong"), " - ", meaning)


def alarms_settled(settled: int, total: int) -> str:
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
