"""The lines of terminal text that several commands show for a finding."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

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


def mark(label: str, style: str = "") -> Span:
    """A word in the margin. A status is its own style."""
    return f"{label:<8} ", style or label


def heading(page: Page, label: str, item: phrases.Named, style: str = "") -> None:
    """The first line about an entry: a word in the margin, its id, its title."""
    page.line(mark(label, style), (phrases.name(item), "strong"), "  ", _title(item))


def _title(item: phrases.Named) -> str:
    return one_line(item["title"], _TITLE_LENGTH)


def citation(page: Page, finding: results.Finding, indent: Span = MARGIN) -> None:
    problem = one_line(phrases.problem(finding), 400)
    page.line(indent, one_line(phrases.cited(finding), 200), "  ", (problem, "faint"))
    places(page, finding)


def calls(page: Page, changed: Sequence[results.Place]) -> None:
    for call in changed:
        _place(page, "a call changed at ", call, 300)


def places(page: Page, finding: results.Finding, most: int = _MAX_PLACES) -> None:
    """Where a rule is broken."""
    (shown, more), told = phrases.places(finding, most), set[str]()
    for place in shown:
        _place(page, "  ", place, 120)
        if (chain := phrases.chain(place)) and not told.issuperset(place["chain"][:2]):
            told.update(place["chain"])  # The imports on one cycle need it only once.
            page.line(MARGIN, (f"    {one_line(chain, 600)}", "faint"))
        if commit := place.get("commit"):
            commit_line(page, "    by ", commit)
    if more > 0:
        page.line(MARGIN, (f"  and {more:,} more", "faint"))


def _place(page: Page, lead: str, place: results.Place, widest: int) -> None:
    page.line(MARGIN, lead, (phrases.where(place), "strong"), "  ", one_line(place["text"], widest))


def commit_line(page: Page, lead: str, commit: results.Commit) -> None:
    facts = f"{commit['date'][:10]}  {commit['author']}  {commit['subject']}"
    page.line(MARGIN, lead, (commit["id"][:7], "strong"), "  ", facts)


def reasoning(page: Page, entry: results.Entry) -> None:
    for label, text in phrases.labelled_fields(entry):
        page.field(label, one_line(text, 600), MARGIN, 11)


def advice(page: Page, label: str, command: str) -> None:
    page.line(MARGIN, f"{label}: ", (command, "command"))


def alarms(
    page: Page,
    findings: Sequence[results.Finding],
    most: int | None = None,
    endangered: Sequence[results.Entry] = (),
) -> int:
    """Show no more than `most`, counting a shared alarm once. Gives how many are left out.

    An entry among `endangered` is shown with its reasoning, and with all that can settle it.
    """
    entries = {phrases.name(entry): entry for entry in endangered}
    shared, groups = phrases.alarms_by_cause(findings)
    alone = [finding for group in groups for finding in group]
    most = len(findings) if most is None else most
    for each in shared[:most]:
        _shared_alarm(page, each)
    shown = alone[: max(most - len(shared), 0)]
    for group in phrases.alarms_by_entry(shown):
        _alarm(page, group, entries.get(phrases.name(group[0])))
    return len(alone) - len(shown) + sum(map(len, shared[most:]))


def _alarm(page: Page, group: Sequence[results.Finding], entry: results.Entry | None) -> None:
    """The heading gives the entry's worst status; a milder one is named on its own line."""
    heading(page, worst := group[0]["status"], group[0])
    if entry:
        reasoning(page, entry)
    for finding in group:
        citation(page, finding, MARGIN if finding["status"] == worst else mark(finding["status"]))
        _edit(page, finding)
    fixes = (fix for finding in group for fix in phrases.fixes(finding))
    for label, command in dict.fromkeys(fixes if entry else map(phrases.next_step, group)):
        advice(page, label, command)
    page.gap()


def _edit(page: Page, finding: results.Finding) -> None:
    page.diff(str(finding.get("diff") or ""))
    calls(page, phrases.changed_calls(finding))


def _shared_alarm(page: Page, findings: Sequence[results.Finding]) -> None:
    """One cause, with all the entries for which it raises an alarm."""
    first, entries = findings[0], phrases.one_per_entry(findings)
    cause, detail = phrases.shared_cause(findings)
    said = (one_line(cause, 200), "strong"), "  ", (one_line(detail, 400), "faint")
    page.line(mark(first["status"]), *said)
    places(page, first)
    _edit(page, first)
    page.line(MARGIN, f"{len(entries):,} entries rest on it:")
    for finding in entries[:_MAX_TITLES]:
        page.line(MARGIN, "  ", phrases.name(finding), "  ", _title(finding))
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
