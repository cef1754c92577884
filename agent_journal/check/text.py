"""Text for `decay`, `rule`, `explain`, `watch`, `diff` and the git hooks."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING

from agent_journal.model.findings import NOT_CHECKABLE, TROUBLED
from agent_journal.model.wording import count, listing, one_line
from agent_journal.output import findings, phrases
from agent_journal.output.terminal import MARGIN, Page

if TYPE_CHECKING:
    from agent_journal import results

_NEARBY = 10
_EDITED_LINES = 40
MAX_SHOWN = 10


def decay(page: Page, report: results.DecayResult, everything: bool = False) -> None:
    findings.alarms(page, report["findings"])
    findings.rivals(page, report["rivals"])
    quiet = [finding for finding in report["findings"] if finding["status"] not in TROUBLED]
    for finding in quiet if everything else ():
        page.line((f"{phrases.verdict(finding):<15} ", finding["status"]), phrases.name(finding))
        findings.citation(page, finding, " " * 16)
    page.gap()
    page.line(phrases.decay_summary(report))
    # What this run could not check is worth a word; what nothing can ever check is not.
    lacks = Counter(f["reason"] for f in quiet if f["status"] == NOT_CHECKABLE)
    del lacks["unverifiable"]
    if lacks and not everything:
        reasons = ", ".join(f"{number} {reason}" for reason, number in lacks.most_common())
        page.line((f"not checked: {reasons}; --verbose lists them", "faint"))


def rule(page: Page, result: results.RuleResult) -> None:
    for finding in result["findings"]:
        status = finding["status"]
        mark = (f"{status.replace('-', ' '):<8} ", status)
        page.line(mark, one_line(finding["ref"] or "", 400), "  ", (finding["detail"], "faint"))
        findings.places(page, finding, len(finding.get("places", ())))


def explain(page: Page, result: results.ExplainResult) -> None:
    page.line((phrases.name(result), "strong"), "  ", one_line(result["title"], 300))
    for label, text in phrases.labelled_fields(result["entry"]):
        page.field(label, text)
    troubled = result["findings"] + result["uncommitted"]
    for finding in troubled:
        page.gap()
        problem = (phrases.problem(finding), "faint")
        page.line(findings.mark(finding["status"]), phrases.cited(finding), "  ", problem)
        findings.places(page, finding, len(finding.get("places", ())))
        if finding["commit"] and not finding.get("places"):
            findings.commit_line(page, "by ", finding["commit"])
            for commit in finding["laterCommits"]:
                findings.commit_line(page, "then ", commit)
        if finding["note"]:
            page.line(MARGIN, one_line(finding["note"], 400))
        page.diff(finding["diff"])
        if not finding["diff"] and "quote" in finding:
            page.line(MARGIN, "it was pinned as:")
            findings.quote(page, finding["quote"], MARGIN)
    findings.calls(page, result["calls"])
    page.gap()
    if not troubled:
        others = phrases.counts(result["others"]) or "no citations"
        page.line(
            f"Nothing is failing or drifted {phrases.checked_at(result['against'])}: {others}"
        )
        return
    for when, command in dict.fromkeys(each for f in troubled for each in phrases.fixes(f)):
        page.line(f"{when}: ", (command, "command"))
    successor = f"git journal record {result['kind']} … --supersedes {result['id']} --inherit"
    only_rules = all(finding["reason"] == "violated" for finding in troubled)
    when = "if the rule no longer applies: " if only_rules else "if it does not:     "
    page.line(when, (successor, "command"))


def watch_update(page: Page, after: results.DecayResult, before: results.DecayResult) -> None:
    """For `watch`: what differs between two reports."""

    def key(finding: results.Finding) -> tuple[str, ...]:
        ref = finding.get("citedAs") or finding["ref"] or ""
        return finding["workspace"], finding["entryId"], finding["type"], ref

    def state(finding: results.Finding | None) -> tuple[str, ...]:
        if finding is None:
            return ()
        places = (place["path"] + place["text"] for place in finding.get("places", ()))
        return finding["status"], phrases.problem(finding), *places

    old = {key(finding): finding for finding in before["findings"]}
    changed = [f for f in after["findings"] if state(f) != state(old.get(key(f)))]
    findings.alarms(page, changed)
    for finding in changed:
        was = old.get(key(finding))
        if was and was["status"] != finding["status"] and finding["status"] not in TROUBLED:
            findings.heading(
                page, phrases.verdict(finding).replace("-", " "), finding, finding["status"]
            )
            findings.citation(page, finding)
            page.gap()
    if before["damage"] and not after["damage"]:
        page.line("the journal reads cleanly again")
    if str(page) or phrases.decay_summary(before) != phrases.decay_summary(after):
        page.line(phrases.decay_summary(after))


def diff(page: Page, result: results.DiffResult) -> None:
    for item in result["weakened"]:
        page.line(
            ("weakened ", "drifted"),
            (phrases.weakened_name(item), "strong"),
            "  ",
            one_line(item["title"] or "", 100),
        )
        page.line(
            MARGIN, one_line(item["ref"], 200), "  ", (one_line(item["detail"], 400), "faint")
        )
        page.gap()
    findings.rivals(page, result["rivals"])
    _entries(page, result["entries"])
    for entry in result["reaffirmed"]:
        findings.heading(page, "reaffirmed", entry, "passing")
        page.line(MARGIN, one_line(entry["note"] or "", 400))
        for cited in entry["citations"]:
            page.diff(cited["diff"])
        page.gap()
    findings.alarms(page, result["broken"] + result["touched"], endangered=result["endangered"])
    for finding in result["unchecked"]:
        findings.heading(page, "unchecked", finding, "drifted")
        findings.citation(page, finding)
        page.gap()
    for finding in result["repaired"]:
        findings.heading(page, "repaired", finding, "passing")
        findings.citation(page, finding)
    page.gap()
    for near in result["nearby"][:_NEARBY]:
        findings.heading(page, "nearby", near, "faint")
        page.line(MARGIN, (one_line(f"{near['ref']}  {near['detail']}", 400), "faint"))
    if (more := len(result["nearby"]) - _NEARBY) > 0:
        page.line(MARGIN, (f"and {more:,} more: --format markdown lists them", "faint"))
    page.gap()
    page.line(phrases.diff_summary(result))
    if number := result["uncommitted"]:
        alarms = f"Uncommitted work, which is not part of this, raises {count(number, 'alarm')}: "
        page.line((alarms, "drifted"), ("git journal decay --changed", "command"))


def _entries(page: Page, changed: results.ChangedEntries) -> None:
    for added in changed["added"]:
        findings.heading(page, "added", added, "strong")
        findings.reasoning(page, added)
        for sentence in added.get("rules", ()):
            page.field("rule", sentence, MARGIN, 11)
        for sentence in added.get("until", ()):
            page.field("until", sentence, MARGIN, 11)
        page.gap()
    for edited in changed["edited"]:
        findings.heading(page, "edited", edited, "strong")
        page.line(MARGIN, f"changed after it was committed: {listing(edited['fields'])}")
        for line in phrases.edits(edited, _EDITED_LINES):
            page.line(MARGIN, (line, {"-": "removed", "+": "added"}.get(line[0], "faint")))
        page.gap()
    notes: list[tuple[str, results.Summary, str]] = [
        *(("withdrawn", e, one_line(phrases.why_withdrawn(e), 400)) for e in changed["withdrawn"]),
        *(("restored", e, "") for e in changed["restored"]),
        *(("removed", e, "") for e in changed["removed"]),
    ]
    for label, record, note in notes:
        findings.heading(page, label, record, "strong")
        page.line(MARGIN, note)
        page.gap()


def hook(page: Page, result: results.HookReport, committing: bool) -> None:
    broken, touched, unchecked = result["findings"], result["touched"], result["unchecked"]
    what = "this commit" if committing else "what just came in"
    left_out = 0
    if broken or touched:
        page.line((f"agent-journal: {what} {_effects(broken, touched)}", "strong"))
        left_out = findings.alarms(page, broken + touched, MAX_SHOWN)
    if unchecked:
        some = count(len(unchecked), "citation")
        page.line((f"agent-journal: after {what}, {some} cannot be checked", "strong"))
        for finding in unchecked[:MAX_SHOWN]:
            findings.heading(page, "unchecked", finding, "drifted")
            findings.citation(page, finding)
        left_out += len(unchecked[MAX_SHOWN:])
    if left_out:
        command = "git journal decay --staged" if committing else "git journal decay"
        page.line(f"and {left_out:,} more: ", (command, "command"))
    if rivals := result["rivals"]:
        page.line((f"agent-journal: {what} leaves rivals to choose between", "strong"))
        findings.rivals(page, rivals[:MAX_SHOWN])
    if left := result["leftOut"]:
        page.line(f"agent-journal: left out of this commit: {listing(left, 3)}")
    for problem in result["refused"][:MAX_SHOWN]:
        page.line(f"{problem['path']}:{problem['line']}: {problem['message']}")
    if result["refused"] or result["gate"]:
        cause = f"journal.failOn is {result['gate']}"
        cause = "it damages the journal or adds a secret" if result["refused"] else cause
        blocked = ("agent-journal: the commit is blocked", "failing")
        page.line(blocked, f": {cause}. To go on anyway: git commit --no-verify")


def _effects(broken: Sequence[results.Finding], touched: Sequence[results.Finding]) -> str:
    rules = sum(finding["type"] == "rule" for finding in broken)
    effects = {
        f"breaks {count(rules, 'rule')}": rules,
        f"affects {count(len(broken) - rules, 'citation')}": len(broken) - rules,
        f"touches {count(len(touched), 'citation')} that had drifted already": len(touched),
    }
    return " and ".join(effect for effect, number in effects.items() if number)
