"""The result of `scan` as text, and the words that its other formats share."""

from __future__ import annotations

from typing import TYPE_CHECKING

from agent_journal.model.wording import count, one_line
from agent_journal.output.terminal import MARGIN, Page

if TYPE_CHECKING:
    from agent_journal import results


def report(page: Page, result: results.ScanResult) -> None:
    for finding in result["findings"]:
        place = f"{finding['path']}:{finding['line']}"
        page.line(("stale    ", "failing"), (place, "strong"), "  ", finding["mention"])
        page.line(MARGIN, one_line(finding["detail"], 400))
        page.line(MARGIN, (cause(finding), "faint"))
        page.gap()
    page.line(summary(result))


def cause(finding: results.StaleMention) -> str:
    commit = finding["commit"]
    return f"by {commit['id'][:7]}  {commit['date'][:10]}  {one_line(commit['subject'], 100)}"


def summary(result: results.ScanResult) -> str:
    found, pages = len(result["findings"]), count(len(result["pages"]), "page")
    if result["complete"]:
        return f"{count(found, 'stale mention') if found else 'No stale mention'} in {pages}"
    lack = "this clone lacks some of the history"
    if found:
        return f"At least {count(found, 'stale mention')} in {pages}: {lack}"
    return f"Cannot tell what is stale in {pages}: {lack}"
