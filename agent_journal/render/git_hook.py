"""What a git hook says."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from agent_journal.model.wording import count, listing
from agent_journal.render import findings
from agent_journal.render.terminal import Page

if TYPE_CHECKING:
    from agent_journal import results

MAX_SHOWN = 10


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
        command = f"git journal decay{' --staged' * committing}"
        page.line(f"and {left_out:,} more: ", (command, "command"))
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
