"""Findings as text: `decay`, `explain`, `reaffirm` and `watch`."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING

from agent_journal.model.findings import NOT_CHECKABLE, TROUBLED
from agent_journal.model.wording import listing, one_line
from agent_journal.output import phrases
from agent_journal.output.terminal import MARGIN, Page, Span

if TYPE_CHECKING:
    from agent_journal import results


# What a pin covers, as text.

_INDENT = "    "
_WIDEST = 200


def summary(page: Page, pinned: results.PinSummary, entry: results.Receipt) -> None:
    page.line("  pinned ", one_line(pinned["ref"], _WIDEST), "  ", (_coverage(pinned), "faint"))
    quote(page, pinned.get("quote", ""), _INDENT)
    if helpers := pinned.get("helpers"):
        page.line(_INDENT, f"not covered, though it calls them: {listing(helpers)}")
    if narrower := pinned.get("narrowTo"):
        command = phrases.command("reaffirm", entry, "--to", narrower)
        page.line(_INDENT, "any edit to it will be drift; for fewer alarms: ", (command, "command"))


def quote(page: Page, lines: str, indent: str) -> None:
    for line in lines.splitlines():
        page.line(indent, ("| ", "faint"), one_line(line, _WIDEST))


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


_TITLE = 100
_CROWD_TITLES = 5
_CROWD_NAMES = 50
_PLACES = 5


def heading(page: Page, label: str, item: phrases.Named, style: str = "") -> None:
    """The first line about an entry: a word in the margin, its id, its title."""
    mark = (f"{label:<8} ", style or label)
    page.line(mark, (phrases.name(item), "strong"), "  ", one_line(item["title"], _TITLE))


def citation(page: Page, finding: results.Finding, indent: Span = MARGIN) -> None:
    ref = one_line(finding["ref"] or finding["type"], 200)
    page.line(indent, ref, "  ", (one_line(phrases.what(finding), 400), "faint"))
    places(page, finding)


def calls(page: Page, changed: Sequence[results.Place]) -> None:
    for call in changed:
        where = f"{one_line(call['path'], 200)}:{call['line']}"
        page.line(
            MARGIN, "a call changed at ", (where, "strong"), "  ", one_line(call["text"], 300)
        )


def places(page: Page, finding: results.Finding, most: int = _PLACES) -> None:
    """Where a rule is broken, in the form that editors and terminals open."""
    shown, told = finding.get("places", [])[:most], set[str]()
    for place in shown:
        where = f"{one_line(place['path'], 200)}:{place['line']}"
        page.line(MARGIN, "  ", (where, "strong"), "  ", one_line(place["text"], 120))
        if (chain := phrases.chain(place)) and not told.issuperset(place["chain"][:2]):
            told.update(place["chain"])  # The imports on one cycle need it only once.
            page.line(MARGIN, (f"    {one_line(chain, 600)}", "faint"))
        if commit := place.get("commit"):
            _commit(page, "    by ", commit)
    if shown and (more := finding.get("new", finding["count"]) - len(shown)) > 0:
        page.line(MARGIN, (f"  and {more:,} more", "faint"))


def _commit(page: Page, lead: str, commit: results.Commit) -> None:
    facts = f"{commit['date'][:10]}  {commit['author']}  {commit['subject']}"
    page.line(MARGIN, lead, (commit["id"][:7], "strong"), "  ", facts)


def rule(page: Page, result: results.RuleResult) -> None:
    for finding in result["findings"]:
        status = finding["status"]
        mark = (f"{status.replace('-', ' '):<8} ", status)
        page.line(mark, one_line(finding["ref"] or "", 400), "  ", (finding["detail"], "faint"))
        places(page, finding, len(finding.get("places", ())))


def margin(finding: results.Finding, group: Sequence[results.Finding]) -> Span:
    """The heading gave the entry's worst status; a milder one is named on its own line."""
    status = finding["status"]
    return MARGIN if status == group[0]["status"] else (f"{status:<8} ", status)


def advice(page: Page, label: str, command: str) -> None:
    page.line(MARGIN, f"{label}: ", (command, "command"))


def alarms(page: Page, findings: Sequence[results.Finding], most: int | None = None) -> int:
    """Shows at `most` so many, where a crowd counts as one. Gives the number of those left out."""
    crowds, groups = phrases.grouped(findings)
    for each in crowds[:most]:
        crowd(page, each)
    alone = [finding for group in groups for finding in group]
    shown = alone if most is None else alone[: max(most - len(crowds), 0)]
    for group in phrases.troubled(shown):
        heading(page, group[0]["status"], group[0])
        for finding in group:
            citation(page, finding, margin(finding, group))
        for label, command in dict.fromkeys(map(phrases.next_step, group)):
            advice(page, label, command)
        page.gap()
    return len(alone) - len(shown) + sum(map(len, crowds[len(crowds[:most]) :]))


def crowd(page: Page, findings: Sequence[results.Finding]) -> None:
    """Many entries that are troubled by one piece of code."""
    first, entries = findings[0], phrases.one_per_entry(findings)
    mark = (f"{first['status']:<8} ", first["status"])
    cause, detail = phrases.crowd_cause(findings)
    page.line(mark, (one_line(cause, 200), "strong"), "  ", (one_line(detail, 400), "faint"))
    places(page, first)
    page.diff(str(first.get("diff") or ""))
    page.line(MARGIN, f"{len(entries):,} entries rest on it:")
    for finding in entries[:_CROWD_TITLES]:
        page.line(MARGIN, "  ", phrases.name(finding), "  ", one_line(finding["title"], _TITLE))
    if others := [phrases.name(finding) for finding in entries[_CROWD_TITLES:]]:
        page.line(MARGIN, "  ", listing(others, _CROWD_NAMES))
    if all(map(phrases.is_unchanged_move, findings)):
        advice(page, "fix", "git journal reaffirm --follow")
    else:
        label, command = phrases.next_step(first)
        advice(page, f"{label}, for each", command)
    page.gap()


def rivals(page: Page, rivalries: Sequence[results.Rivalry]) -> None:
    for each in rivalries:
        said, commands = phrases.rivalry(each)
        heading(page, "rivals", each, "drifted")
        page.line(MARGIN, (one_line(said, 600), "faint"))
        for when, command in commands:
            advice(page, when, command)
        page.gap()


def decay(page: Page, report: results.DecayResult, everything: bool = False) -> None:
    findings = report["findings"]
    alarms(page, findings)
    rivals(page, report["rivals"])
    quiet = [finding for finding in findings if finding["status"] not in TROUBLED]
    for finding in quiet if everything else ():
        page.line((f"{phrases.verdict(finding):<15} ", finding["status"]), phrases.name(finding))
        citation(page, finding, " " * 16)
    page.gap()
    page.line(phrases.summary(report))
    # What this run could not check is worth a word; what nothing can ever check is not.
    lacks = Counter(f["reason"] for f in quiet if f["status"] == NOT_CHECKABLE)
    del lacks["unverifiable"]
    if lacks and not everything:
        reasons = ", ".join(f"{number} {reason}" for reason, number in lacks.most_common())
        page.line((f"not checked: {reasons}; --verbose lists them", "faint"))


def explain(page: Page, result: results.ExplainResult) -> None:
    page.line((phrases.name(result), "strong"), "  ", one_line(result["title"], 300))
    for label, text in phrases.content(result["entry"]):
        page.field(label, text)
    troubled = result["findings"] + result["uncommitted"]
    for finding in troubled:
        page.gap()
        status = finding["status"]
        page.line(
            (f"{status:<8} ", status), finding["ref"] or "", "  ", (phrases.what(finding), "faint")
        )
        places(page, finding, len(finding.get("places", ())))
        commits = [finding["commit"]] if finding["commit"] and not finding.get("places") else []
        for number, commit in enumerate(commits and commits + finding["laterCommits"]):
            _commit(page, "then " if number else "by ", commit)
        if finding["note"]:
            page.line(MARGIN, one_line(finding["note"], 400))
        page.diff(finding["diff"])
        if not finding["diff"] and "quote" in finding:
            page.line(MARGIN, "it was pinned as:")
            quote(page, finding["quote"], MARGIN)
    calls(page, result["calls"])
    page.gap()
    if not troubled:
        others = phrases.counts(result["others"]) or "no citations"
        page.line(f"Nothing is failing or drifted {phrases.where(result['against'])}: {others}")
        return
    for when, command in dict.fromkeys(each for f in troubled for each in phrases.remedies(f)):
        page.line(f"{when}: ", (command, "command"))
    successor = f"git journal record {result['kind']} … --supersedes {result['id']} --inherit"
    page.line(
        "if the rule no longer applies: "
        if all(f["reason"] == "violated" for f in troubled)
        else "if it does not:     ",
        (successor, "command"),
    )


def reaffirmed(page: Page, result: results.ReaffirmResult) -> None:
    page.line("reaffirmed ", result["target"])
    for change in result["citations"]:
        to = f" to {change['to']}" if change["to"] else ""
        page.line(f"  {change['action']} {change['ref']}{to}  ", (change["detail"], "faint"))
        page.diff(change["diff"], "    ")


def since(page: Page, after: results.DecayResult, before: results.DecayResult) -> None:
    """For `watch`: what differs between two reports."""

    def key(finding: results.Finding) -> tuple[str, ...]:
        ref = finding.get("citedAs") or finding["ref"] or ""
        return finding["workspace"], finding["entryId"], finding["type"], ref

    def state(finding: results.Finding | None) -> tuple[str, ...]:
        return (
            (
                finding["status"],
                phrases.what(finding),
                *(p["path"] + p["text"] for p in finding.get("places", ())),
            )
            if finding
            else ()
        )

    old = {key(finding): finding for finding in before["findings"]}
    changed = [f for f in after["findings"] if state(f) != state(old.get(key(f)))]
    alarms(page, changed)
    for finding in changed:
        was = old.get(key(finding))
        if was and was["status"] != finding["status"] and finding["status"] not in TROUBLED:
            heading(page, phrases.verdict(finding).replace("-", " "), finding, finding["status"])
            citation(page, finding)
            page.gap()
    if before["damage"] and not after["damage"]:
        page.line("the journal reads cleanly again")
    if str(page) or phrases.summary(before) != phrases.summary(after):
        page.line(phrases.summary(after))
