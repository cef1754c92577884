"""What the editor shows. A record's text stays text: it is never markup, a link or an icon."""

from __future__ import annotations

import re

from agent_journal import results
from agent_journal.lsp.checkout import Mark
from agent_journal.model.findings import PASSING
from agent_journal.model.records import Record
from agent_journal.model.wording import one_line
from agent_journal.output import markdown, phrases
from agent_journal.output.terminal import safe
from agent_journal.rules.violations import masked


def plain(text: str, limit: int = 600) -> str:
    """One line. VS Code finds `[links](command:…)` and `$(icons)` even in plain text."""
    return re.sub(r"(?<=[\]$])\(", "\N{ZERO WIDTH SPACE}(", safe(one_line(text, limit)))


def headline(entry: Record, status: str = PASSING) -> str:
    """A decision's title is only its question, so the answer comes with it."""
    said = f"{one_line(entry.title, 150)} {one_line(entry.data.get('chosen', ''), 100)}"
    return plain(said if status == PASSING else f"{status}: {said}")


def alarm(mark: Mark) -> str:
    """The entry, what is wrong, and the entry's reason. Some editors show only the first line."""
    entry, citation, verdict = mark.finding
    if mark.violation:
        wrong = f"{masked(mark.violation).text} breaks the rule: {citation.ref}"
    else:
        wrong = f"{citation.ref}, {verdict.status}: {phrases.problem(mark.finding.to_json())}"
    lines = ["Already at HEAD: " * (verdict.troubled and not mark.is_new) + headline(entry), wrong]
    if reason := entry.data.get("rationale") or entry.data.get("origin"):
        lines.append(f"Why: {reason}")
    return "\n".join(map(plain, lines))


def hover(entry: results.CheckedEntry, uri: str) -> str:
    """Markdown, whose one link leads to the entry's file at `uri`."""
    name = f"[{markdown.code(phrases.name(entry))}]({uri})"
    state = phrases.overall(entry["findings"]) or "not checked"
    lines = [f"**{markdown.text(entry['title'])}** ({entry['kind']} {name}, {state})", ""]
    lines += [
        f"- {label}: {markdown.text(value)}" for label, value in phrases.labelled_fields(entry)
    ]
    lines += [f"- rule: {markdown.code(rule)}" for rule in entry.get("rules", ())]
    return "\n".join(lines[:30]).strip()
