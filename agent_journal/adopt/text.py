"""The results of `scan` and `import` as text."""

from __future__ import annotations

from typing import TYPE_CHECKING

from agent_journal.adopt.register import Key
from agent_journal.model.wording import count, listing, one_line
from agent_journal.output import phrases
from agent_journal.output.terminal import MARGIN, Page

if TYPE_CHECKING:
    from agent_journal import results

_MAX_MENTIONS = 6
_MAX_ALIKE = 3  # files skipped for one reason; more are folded into a count


def scan(page: Page, result: results.ScanResult) -> None:
    for finding in result["findings"]:
        place = f"{finding['path']}:{finding['line']}"
        label = "stale    " if finding["status"] == "failing" else "comment  "
        page.line((label, finding["status"]), (place, "strong"), "  ", finding["mention"])
        page.line(MARGIN, one_line(finding["detail"], 400))
        page.line(MARGIN, (phrases.stale_cause(finding), "faint"))
        page.gap()
    by_reason: dict[str, list[str]] = {}
    for item in result["skipped"]:
        by_reason.setdefault(item["reason"], []).append(item["path"])
    for reason, paths in by_reason.items():
        page.line(("skipped  ", "faint"), listing(paths, 2), "  ", (reason, "faint"))
    page.gap()
    page.line(phrases.scan_summary(result))
    if result["pages"]:
        _suggest_skill(page, "next: ", "pages")


def _suggest_skill(page: Page, label: str, what: str) -> None:
    """The tool checks only names. What the sentences say takes an agent, or a person."""
    page.line((label, "faint"), ("git journal agent install", "command"))
    page.line(
        " " * len(label), (f"its adopt skill has your agent turn these {what} into rules", "faint")
    )


def report(page: Page, result: results.ImportResult) -> None:
    for item in result["imported"]:
        _imported(page, item)
    page.gap()
    _skipped(page, result["skipped"])
    page.gap()
    page.line(_summary(result))
    if any(item.get("unresolved") for item in result["imported"]):
        page.line(("--format json says why each mention was not cited", "faint"))
    if result["dryRun"]:
        page.line("Nothing was written: this was a dry run")
    elif result["imported"]:
        page.line(("next: ", "faint"), ("git journal decay", "command"))
        _suggest_skill(page, "then: ", "records")


def _imported(page: Page, item: results.ImportedRecord) -> None:
    fate = "linked" if "supersededBy" in item and item["change"] != "added" else item["change"]
    title = one_line(item["title"], 100)
    page.line((f"{fate:<9}", "passing"), (item["id"], "strong"), "  ", title)
    if "supersededBy" in item:
        page.line(MARGIN, f"superseded by {listing(item['supersededBy'])}")
    elif not item["live"]:
        page.line(MARGIN, f"{item['status']}, so it is archived")
    if item.get("supersedes"):
        page.line(MARGIN, f"supersedes {listing(item['supersedes'])}")
    if item.get("citations"):
        page.line(MARGIN, ("cites ", "faint"), listing(item["citations"], _MAX_MENTIONS))
    for label, gone in (("gone, with no alarm", True), ("not cited", False)):
        alike = (each for each in item.get("unresolved", ()) if each.get("gone", False) == gone)
        if missed := [one_line(each["mention"], 80) for each in alike]:
            page.line(MARGIN, (f"{label}: {listing(missed, _MAX_MENTIONS)}", "faint"))


def _skipped(page: Page, skipped: list[results.SkippedFile]) -> None:
    groups: dict[str, list[results.SkippedFile]] = {}
    for item in skipped:
        repeat = item["code"] == "already-imported"
        groups.setdefault("already imported" if repeat else item["reason"], []).append(item)
    for reason, items in groups.items():
        rows = [(str(Key(i["path"], i.get("section", ""))), i["reason"]) for i in items]
        for what, why in [(_counted(items), reason)] if len(rows) > _MAX_ALIKE else rows:
            page.line(("skipped  ", "faint"), what, "  ", (why, "faint"))


def _summary(result: results.ImportResult) -> str:
    added = [item for item in result["imported"] if item["change"] == "added"]
    parts = [f"{count(len(added), 'record')} {'to import' if result['dryRun'] else 'imported'}"]
    if added:
        parts[0] += f" with {count(sum(len(i['citations']) for i in added), 'citation')} of code"
    if archived := len(result["imported"]) - len(added):
        parts.append(f"{archived:,} {'to retire' if result['dryRun'] else 'retired'}")
    if missed := sum(len(item["unresolved"]) for item in added):
        parts.append(f"{count(missed, 'mention')} not cited")
    return ", ".join([*parts, f"{_counted(result['skipped'])} skipped"])


def _counted(items: list[results.SkippedFile]) -> str:
    sections = sum("section" in item for item in items)
    files = len(items) - sections
    if files and sections:
        return f"{count(files, 'file')} and {count(sections, 'section')}"
    return count(sections, "section") if sections else count(files, "file")
