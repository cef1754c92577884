"""The result of `scan` as text, and the words that its other formats share."""

from __future__ import annotations

from typing import TYPE_CHECKING

from agent_journal.model.wording import count, listing, one_line
from agent_journal.output.terminal import MARGIN, Page

if TYPE_CHECKING:
    from agent_journal import results


def report(page: Page, result: results.ScanResult) -> None:
    for finding in result["findings"]:
        place = f"{finding['path']}:{finding['line']}"
        label = "stale    " if finding["status"] == "failing" else "comment  "
        page.line((label, finding["status"]), (place, "strong"), "  ", finding["mention"])
        page.line(MARGIN, one_line(finding["detail"], 400))
        page.line(MARGIN, (cause(finding), "faint"))
        page.gap()
    by_reason: dict[str, list[str]] = {}
    for item in result["skipped"]:
        by_reason.setdefault(item["reason"], []).append(item["path"])
    for reason, paths in by_reason.items():
        page.line(("skipped  ", "faint"), listing(paths, 2), "  ", (reason, "faint"))
    page.gap()
    page.line(scan_summary(result))
    if result["pages"]:
        next_step(page, "next: ", "pages")


def next_step(page: Page, label: str, what: str) -> None:
    """The tool checks only names. What the sentences say takes an agent, or a person."""
    page.line((label, "faint"), ("git journal agent install", "command"))
    page.line(
        " " * len(label), (f"its adopt skill has your agent turn these {what} into rules", "faint")
    )


def cause(finding: results.StaleMention) -> str:
    commit = finding["commit"]
    verb = "written in" if finding["reason"] == "dead-link" else "by"
    return f"{verb} {commit['id'][:7]}  {commit['date'][:10]}  {one_line(commit['subject'], 100)}"


def scan_summary(result: results.ScanResult) -> str:
    found, pages = len(result["findings"]), count(len(result["pages"]), "page")
    if any(finding["status"] == "drifted" for finding in result["findings"]):
        pages += " and in comments"
    if result["complete"]:
        return f"{count(found, 'stale mention') if found else 'No stale mention'} in {pages}"
    lack = "this clone lacks some of the history"
    if found:
        return f"At least {count(found, 'stale mention')} in {pages}: {lack}"
    return f"Cannot tell what is stale in {pages}: {lack}"
