"""The lines of terminal text that several commands show for a finding."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, cast

from agent_journal.model.wording import listing, one_line
from agent_journal.output import phrases
from agent_journal.output.terminal import MARGIN, Page, Span

if TYPE_CHECKING:
    from agent_journal import results

_WIDEST = 200
_TITLE_LENGTH = 100
_MAX_TITLES = 5
_MAX_NAMES = 50
_MAX_PLACES = 5


def quote(page: Page, lines: str, indent: str) -> None:
    for line in lines.splitlines():
        page.line(indent, ("| ", "faint"), one_line(line, _WIDEST))


def heading(page: Page, label: str, item: phrases.Named, style: str = "") -> None:
    """The first line about an entry: a word in the margin, its id, its title."""
    mark = (f"{label:<8} ", style or label)
    page.line(mark, (phrases.name(item), "strong"), "  ", one_line(item["title"], _TITLE_LENGTH))


def citation(page: Page, finding: results.Finding, indent: Span = MARGIN) -> None:
    ref = one_line(finding["ref"] or finding["type"], 200)
    page.line(indent, ref, "  ", (one_line(phrases.problem(finding), 400), "faint"))
    places(page, finding)


def calls(page: Page, changed: Sequence[results.Place]) -> None:
    for call in changed:
        where = f"{one_line(call['path'], 200)}:{call['line']}"
        page.line(
            MARGIN, "a call changed at ", (where, "strong"), "  ", one_line(call["text"], 300)
        )


def places(page: Page, finding: results.Finding, most: int = _MAX_PLACES) -> None:
    """Where a rule is broken, in the form that editors and terminals open."""
    shown, told = finding.get("places", [])[:most], set[str]()
    for place in shown:
        where = f"{one_line(place['path'], 200)}:{place['line']}"
        page.line(MARGIN, "  ", (where, "strong"), "  ", one_line(place["text"], 120))
        if (chain := phrases.chain(place)) and not told.issuperset(place["chain"][:2]):
            told.update(place["chain"])  # The imports on one cycle need it only once.
            page.line(MARGIN, (f"    {one_line(chain, 600)}", "faint"))
        if commit := place.get("commit"):
            commit_line(page, "    by ", commit)
    if shown and (more := finding.get("new", finding["count"]) - len(shown)) > 0:
        page.line(MARGIN, (f"  and {more:,} more", "faint"))


def commit_line(page: Page, lead: str, commit: results.Commit) -> None:
    facts = f"{commit['date'][:10]}  {commit['author']}  {commit['subject']}"
    page.line(MARGIN, lead, (commit["id"][:7], "strong"), "  ", facts)


def margin(finding: results.Finding, group: Sequence[results.Finding]) -> Span:
    """The heading gave the entry's worst status; a milder one is named on its own line."""
    status = finding["status"]
    return MARGIN if status == group[0]["status"] else (f"{status:<8} ", status)


def advice(page: Page, label: str, command: str) -> None:
    page.line(MARGIN, f"{label}: ", (command, "command"))


def alarms(page: Page, findings: Sequence[results.Finding], most: int | None = None) -> int:
    """Show no more than `most`, counting a shared alarm once. Gives how many are left out."""
    shared, groups = phrases.alarms_by_cause(findings)
    alone = [finding for group in groups for finding in group]
    most = len(findings) if most is None else most
    for each in shared[:most]:
        shared_alarm(page, each)
    shown = alone[: max(most - len(shared), 0)]
    for group in phrases.alarms_by_entry(shown):
        heading(page, group[0]["status"], group[0])
        for finding in group:
            citation(page, finding, margin(finding, group))
        for label, command in dict.fromkeys(map(phrases.next_step, group)):
            advice(page, label, command)
        page.gap()
    return len(alone) - len(shown) + sum(map(len, shared[most:]))


def shared_alarm(page: Page, findings: Sequence[results.Finding]) -> None:
    """One cause, with all the entries for which it raises an alarm."""
    first, entries = findings[0], phrases.one_per_entry(findings)
    mark = (f"{first['status']:<8} ", first["status"])
    cause, detail = phrases.shared_cause(findings)
    page.line(mark, (one_line(cause, 200), "strong"), "  ", (one_line(detail, 400), "faint"))
    places(page, first)
    page.diff(str(first.get("diff") or ""))
    calls(page, cast("list[results.Place]", first.get("calls", [])))
    page.line(MARGIN, f"{len(entries):,} entries rest on it:")
    for finding in entries[:_MAX_TITLES]:
        page.line(
            MARGIN, "  ", phrases.name(finding), "  ", one_line(finding["title"], _TITLE_LENGTH)
        )
    if others := [phrases.name(finding) for finding in entries[_MAX_TITLES:]]:
        page.line(MARGIN, "  ", listing(others, _MAX_NAMES))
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
