"""Findings as text: `decay`, `explain`, `reaffirm`, `diff`, the hooks and `watch`."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING

from agent_journal.model.findings import NOT_CHECKABLE, TROUBLED
from agent_journal.model.wording import count, listing, one_line
from agent_journal.render import phrases, pins
from agent_journal.render.terminal import MARGIN, Page, Span

if TYPE_CHECKING:
    from agent_journal import results

HOOK_FINDINGS = 10
_TITLE = 100
_NARROW = "if the change is beside the point"
_PLACES = 5


def heading(page: Page, label: str, item: phrases.Named, style: str = "") -> None:
    """The first line about an entry: a word in the margin, its id, its title."""
    mark = (f"{label:<8} ", style or label)
    page.line(mark, (phrases.name(item), "strong"), "  ", one_line(item["title"], _TITLE))


def citation(page: Page, finding: results.Finding, indent: Span = MARGIN) -> None:
    ref = one_line(finding["ref"] or finding["type"], 200)
    page.line(indent, ref, "  ", (one_line(finding["detail"], 400), "faint"))
    places(page, finding)


def places(page: Page, finding: results.Finding, most: int = _PLACES) -> None:
    """Where a rule is broken, in the form that editors and terminals open."""
    shown = finding.get("places", [])[:most]
    for place in shown:
        where = f"{one_line(place['path'], 200)}:{place['line']}"
        page.line(MARGIN, "  ", (where, "strong"), "  ", one_line(place["text"], 120))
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


def _margin(finding: results.Finding, group: Sequence[results.Finding]) -> Span:
    """The heading gave the entry's worst status; a milder one is named on its own line."""
    status = finding["status"]
    return MARGIN if status == group[0]["status"] else (f"{status:<8} ", status)


def advice(page: Page, label: str, command: str) -> None:
    page.line(MARGIN, f"{label}: ", (command, "command"))


def alarms(page: Page, findings: Sequence[results.Finding]) -> None:
    for group in phrases.troubled(findings):
        heading(page, group[0]["status"], group[0])
        for finding in group:
            citation(page, finding, _margin(finding, group))
        for label, command in dict.fromkeys(map(phrases.next_step, group)):
            advice(page, label, command)
        for command in phrases.narrowing(group):
            advice(page, _NARROW, command)
        page.gap()


def decay(page: Page, report: results.DecayResult, everything: bool = False) -> None:
    findings = report["findings"]
    alarms(page, findings)
    quiet = [finding for finding in findings if finding["status"] not in TROUBLED]
    for finding in quiet if everything else ():
        page.line((f"{finding['status']:<16}", finding["status"]), phrases.name(finding))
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
            (f"{status:<8} ", status), finding["ref"] or "", "  ", (finding["detail"], "faint")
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
            pins.quote(page, finding["quote"], MARGIN)
    page.gap()
    if not troubled:
        others = phrases.counts(result["others"]) or "no citations"
        page.line(f"Nothing is failing or drifted {phrases.where(result['against'])}: {others}")
        return
    for when, command in dict.fromkeys(
        (phrases.when_to_use(f), phrases.remedy(f)) for f in troubled
    ):
        page.line(f"{when}: ", (command, "command"))
    for command in phrases.narrowing(troubled):
        page.line(f"{_NARROW}: ", (command, "command"))
    successor = f"git journal record --kind {result['kind']} --supersedes {result['id']} …"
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


def diff(page: Page, result: results.DiffResult) -> None:
    changed = result["entries"]
    for added in changed["added"]:
        heading(page, "added", added, "strong")
        _reasoning(page, added)
        for sentence in added.get("rules", ()):
            page.field("rule", sentence, MARGIN, 11)
        for sentence in added.get("until", ()):
            page.field("until", sentence, MARGIN, 11)
        page.gap()
    notes: list[tuple[str, results.Summary, str]] = [
        *(("withdrawn", e, one_line(phrases.fate(e), 400)) for e in changed["withdrawn"]),
        *(("restored", e, "") for e in changed["restored"]),
        *(
            ("edited", e, f"changed after it was committed: {listing(e['fields'])}")
            for e in changed["edited"]
        ),
        *(("removed", e, "") for e in changed["removed"]),
    ]
    for label, record, note in notes:
        heading(page, label, record, "strong")
        page.line(MARGIN, note)
        page.gap()
    for entry in result["reaffirmed"]:
        heading(page, "reaffirmed", entry, "passing")
        page.line(MARGIN, one_line(entry["note"] or "", 400))
        for cited in entry["citations"]:
            page.diff(cited["diff"])
        page.gap()
    entries = {(entry["workspace"], entry["id"]): entry for entry in result["endangered"]}
    for group in phrases.troubled(result["broken"] + result["touched"]):
        heading(page, group[0]["status"], group[0])
        _reasoning(page, entries[group[0]["workspace"], group[0]["entryId"]])
        for finding in group:
            citation(page, finding, _margin(finding, group))
            page.diff(finding["diff"])
        for when, command in dict.fromkeys(
            (phrases.when_to_use(f), phrases.remedy(f)) for f in group
        ):
            advice(page, when, command)
        page.gap()
    for repaired in result["repaired"]:
        heading(page, "repaired", repaired, "passing")
        citation(page, repaired)
    page.gap()
    page.line(phrases.diff_summary(result))


def _reasoning(page: Page, entry: results.Entry) -> None:
    for label, text in phrases.content(entry):
        page.field(label, one_line(text, 600), MARGIN, 11)


def hook(page: Page, result: results.HookReport, committing: bool) -> None:
    findings = [finding for group in phrases.troubled(result["findings"]) for finding in group]
    if findings:
        what = "this commit" if committing else "what just came in"
        rules = sum(finding["type"] == "rule" for finding in findings)
        effects = [f"breaks {count(rules, 'rule')}"] * bool(rules)
        effects += [f"affects {count(len(findings) - rules, 'citation')}"] * (rules < len(findings))
        page.line((f"agent-journal: {what} {' and '.join(effects)}", "strong"))
        alarms(page, findings[:HOOK_FINDINGS])
    if len(findings) > HOOK_FINDINGS:
        more = len(findings) - HOOK_FINDINGS
        page.line(
            f"and {more:,} more: ", (f"git journal decay{' --staged' * committing}", "command")
        )
    if left := result["leftOut"]:
        page.line(f"agent-journal: left out of this commit: {listing(left, 3)}")
    for problem in result["refused"][:HOOK_FINDINGS]:
        page.line(f"{problem['path']}:{problem['line']}: {problem['message']}")
    if result["refused"] or result["gate"]:
        cause = f"journal.failOn is {result['gate']}"
        cause = "it damages the journal or adds a secret" if result["refused"] else cause
        blocked = ("agent-journal: the commit is blocked", "failing")
        page.line(blocked, f": {cause}. To go on anyway: git commit --no-verify")


def since(page: Page, after: results.DecayResult, before: results.DecayResult) -> None:
    """For `watch`: what differs between two reports."""

    def key(finding: results.Finding) -> tuple[str, ...]:
        ref = finding.get("citedAs") or finding["ref"] or ""
        return finding["workspace"], finding["entryId"], finding["type"], ref

    def state(finding: results.Finding | None) -> tuple[str, ...]:
        return (
            (
                finding["status"],
                finding["detail"],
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
            heading(page, finding["status"].replace("-", " "), finding)
            citation(page, finding)
            page.gap()
    if before["damage"] and not after["damage"]:
        page.line("the journal reads cleanly again")
    if str(page) or phrases.summary(before) != phrases.summary(after):
        page.line(phrases.summary(after))
