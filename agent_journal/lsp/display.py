"""What the editor shows: diagnostics and hovers.

A record's text stays text: it is never markup, a link or an icon.
"""

from __future__ import annotations

import re
from collections import defaultdict

from lsprotocol import types

from agent_journal import results
from agent_journal.lsp import records
from agent_journal.lsp.checkout import Buffer, Checkout, Mark
from agent_journal.model.findings import DRIFTED, FAILING, NOT_CHECKABLE, PASSING
from agent_journal.model.kinds import in_journal
from agent_journal.model.records import Record
from agent_journal.model.wording import one_line
from agent_journal.output import markdown, phrases
from agent_journal.output.terminal import safe
from agent_journal.rules.violations import masked
from agent_journal.session.view import describe_checked

_MOST_ALARMS = 200  # in one file
_MOST_HOVERED = 5
_ERROR, _WARNING, _INFORMATION, _HINT = types.DiagnosticSeverity
_SEVERITIES = {FAILING: _ERROR, DRIFTED: _INFORMATION, NOT_CHECKABLE: _HINT}


def plain(text: str, limit: int = 600) -> str:
    """One line. VS Code finds `[links](command:…)` and `$(icons)` even in plain text."""
    return re.sub(r"(?<=[\]$])\(", "\N{ZERO WIDTH SPACE}(", safe(one_line(text, limit)))


def headline(entry: Record, status: str = PASSING) -> str:
    """A decision's title is only its question, so the answer comes with it."""
    said = f"{one_line(entry.title, 150)} {one_line(entry.data.get('chosen', ''), 100)}"
    return plain(said if status == PASSING else f"{status}: {said}")


def diagnostics(checkout: Checkout) -> dict[str, list[types.Diagnostic]]:
    """By URI. What is new since HEAD comes first, and in any file; old alarms only in open ones."""
    found: dict[str, list[types.Diagnostic]] = defaultdict(list)
    opened = {path: buffer for path, buffer in checkout.buffers.items() if in_journal(path)}
    marks = [mark for mark in checkout.marks if mark.path not in opened]
    for path, buffer in opened.items():
        damage, warnings, findings = records.check(checkout, buffer)
        marks += [Mark(each, path, records.line_of(buffer, each), is_new=True) for each in findings]
        for problem in (*damage, *warnings):
            where, level = buffer.range(problem.line), _ERROR if problem in damage else _WARNING
            shown = types.Diagnostic(where, plain(problem.message), level, source="journal")
            found[buffer.uri].append(shown)
    alarms: dict[str, list[Mark]] = defaultdict(list)
    for mark in sorted(marks, key=lambda mark: not mark.is_new):
        verdict = mark.finding.verdict
        is_doubt = verdict.status == NOT_CHECKABLE and verdict.location
        if (verdict.troubled or is_doubt) and (mark.is_new or mark.path in checkout.buffers):
            alarms[mark.path].append(mark)
    for path, in_file in alarms.items():
        found[checkout.uri(path)] += [_alarm(checkout, mark) for mark in in_file[:_MOST_ALARMS]]
    return found


def _alarm(checkout: Checkout, mark: Mark) -> types.Diagnostic:
    """The entry, what is wrong, and the entry's reason. Some editors show only the first line."""
    entry, citation, verdict = mark.finding
    if mark.violation:
        wrong = f"{masked(mark.violation).text} breaks the rule: {citation.ref}"
    else:
        wrong = f"{citation.ref}, {verdict.status}: {phrases.problem(mark.finding.to_json())}"
    is_old = verdict.troubled and not mark.is_new
    lines = [f"Already at HEAD: {headline(entry)}" if is_old else headline(entry), wrong]
    if reason := entry.data.get("rationale") or entry.data.get("origin"):
        lines.append(f"Why: {reason}")
    return types.Diagnostic(
        checkout.range(mark.path, mark.line),
        "\n".join(map(plain, lines)),
        _SEVERITIES[verdict.status],
        code=entry.id,
        code_description=types.CodeDescription(checkout.uri(entry.path)),
        source="journal",
    )


def hover(checkout: Checkout, buffer: Buffer, line: int) -> types.Hover | None:
    entries, blocks = checkout.entries_at(buffer, line), []
    for entry in entries[:_MOST_HOVERED]:
        checked = describe_checked(checkout.view.lifecycle, entry, checkout.now.findings([entry]))
        blocks.append(_entry(checked, checkout.uri(entry.path)))
    if len(entries) > _MOST_HOVERED:
        blocks.append("There are more: see `git journal why`.")
    content = types.MarkupContent(types.MarkupKind.Markdown, "\n\n".join(blocks))
    return types.Hover(content) if entries else None


def _entry(entry: results.CheckedEntry, uri: str) -> str:
    """Markdown, whose one link leads to the entry's file at `uri`."""
    name = f"[{markdown.code(phrases.name(entry))}]({uri})"
    state = phrases.overall(entry["findings"]) or "not checked"
    lines = [f"**{markdown.text(entry['title'])}** ({entry['kind']} {name}, {state})", ""]
    lines += [
        f"- {label}: {markdown.text(value)}" for label, value in phrases.labelled_fields(entry)
    ]
    lines += [f"- rule: {markdown.code(rule)}" for rule in entry.get("rules", ())]
    return "\n".join(lines[:30]).strip()
