"""What the editor shows: diagnostics, hovers, lenses and code actions.

A record's text stays text: it is never markup, a link or an icon.
"""

from __future__ import annotations

import contextlib
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field

from lsprotocol import types

from agent_journal import results
from agent_journal.git.objects import Unavailable
from agent_journal.lsp import records
from agent_journal.lsp.checkout import Buffer, Checkout, Mark
from agent_journal.model import refs
from agent_journal.model.findings import DRIFTED, FAILING, NOT_CHECKABLE, PASSING, Finding, Reason
from agent_journal.model.kinds import in_journal
from agent_journal.model.records import Record
from agent_journal.model.wording import listing, one_line
from agent_journal.output import markdown, phrases
from agent_journal.output.markdown import plain
from agent_journal.rules.violations import masked
from agent_journal.session.verdicts import CITATION_TYPES
from agent_journal.session.view import describe_checked

WRITE, FINISH, OPEN = "journal.write", "journal.finish", "journal.open"
FINISH_TITLE = "Write the draft to the journal"

_MOST_ALARMS = 200  # in one file
_MOST_HOVERED = 5
_ERROR, _WARNING, _INFORMATION, _HINT = types.DiagnosticSeverity
_SEVERITIES = {FAILING: _ERROR, DRIFTED: _INFORMATION, NOT_CHECKABLE: _HINT}


def _headline(entry: Record, status: str = PASSING) -> str:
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
        wrong = phrases.statement(mark.finding.to_json())
    is_old = verdict.troubled and not mark.is_new
    lines = [f"Already at HEAD: {_headline(entry)}" if is_old else _headline(entry), wrong]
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


# Lenses and code actions. The server carries out their commands.


@dataclass
class Task:
    """The one argument of each command. With an `id` it reaffirms, and without one it records."""

    root: str
    path: str = ""  # of the entry's file, or of a draft
    id: str = ""
    workspace: str | None = None
    refs: list[str] = field(default_factory=list)  # to cite; or one to reaffirm, and where it moved
    typed: dict[str, str] = field(default_factory=dict)  # if the editor has asked the user


def _command(title: str, name: str, task: Task) -> types.Command:
    return types.Command(title=plain(title), command=name, arguments=[asdict(task)])


def _action(kind: str, title: str, name: str, task: Task) -> types.CodeAction:
    run = _command(title, name, task)
    return types.CodeAction(title=run.title, kind=kind, command=run)


def lenses(checkout: Checkout, buffer: Buffer) -> list[types.CodeLens]:
    """Above cited code, a line for each entry, which opens it."""
    found = {}
    for mark in checkout.marks:
        entry, citation, verdict = mark.finding
        if mark.path == buffer.path and not (citation.is_rule and verdict.violations):
            title = _headline(entry, verdict.status)
            opening = _command(title, OPEN, Task(checkout.root, entry.path))
            found[mark.line, title] = types.CodeLens(checkout.range(mark.path, mark.line), opening)
    return [found[key] for key in sorted(found)]


def finishing(root: str, draft: str) -> types.CodeAction:
    return _action("quickfix.journal", FINISH_TITLE, FINISH, Task(root, draft))


def actions(
    checkout: Checkout, buffer: Buffer, where: types.Range, is_asked: bool
) -> Iterator[types.CodeAction]:
    """Unless the user asks or selects, only alarms get actions: the light bulb is for those."""
    root, first = checkout.root, where.start.line + 1
    last = max(first, where.end.line + (where.end.character > 0))
    if in_journal(buffer.path):
        for finding in records.check(checkout, buffer).findings:
            if first <= records.line_of(buffer, finding) <= last:
                yield from _to_settle(root, finding)
        return
    entries = checkout.entries_at(buffer, first)
    for mark in checkout.marks:
        is_selected = first <= mark.line <= last or mark.finding.entry in entries
        if mark.path == buffer.path and is_selected:
            yield from _to_settle(root, mark.finding)
    for entry in entries if is_asked else ():
        yield _action("refactor.journal.open", f"Open {entry.id}", OPEN, Task(root, entry.path))
    if is_asked or where.start != where.end:
        task = Task(root, refs=_refs_to(checkout, buffer, first, last))
        title = f"Record a decision on {listing(task.refs, 2)}"
        yield _action("refactor.journal.record", title, WRITE, task)


def _to_settle(root: str, finding: Finding) -> Iterator[types.CodeAction]:
    """A broken rule gets no action: it is mended in the code, or accepted on the command line."""
    entry, citation, verdict = finding
    task = Task(root, entry.path, entry.id, entry.workspace, [citation.ref])
    if verdict.troubled and (to := CITATION_TYPES[citation.type].followed(citation, verdict)):
        task.refs.append(to)
        if phrases.is_unchanged_move(finding.to_json()):
            task.typed = {"note": "The code moved, unchanged."}
        title = f"Follow the move of {entry.id} to {to}"
        yield _action("quickfix.journal.follow", title, WRITE, task)
    elif verdict.reason is Reason.CHANGED:
        title = f"Reaffirm {entry.id} for {citation.ref}"
        yield _action("quickfix.journal.reaffirm", title, WRITE, task)


def _refs_to(checkout: Checkout, buffer: Buffer, first: int, last: int) -> list[str]:
    """The symbols that the lines lie in or, outside any, the lines themselves."""
    context, names = checkout.typing_context(), set[str]()
    with contextlib.suppress(Unavailable):
        file = context.reader.file(context.snapshot, buffer.path)
        lines = [buffer.checked_line(n) for n in range(first, last + 1) if buffer.line(n).strip()]
        names.update(filter(None, map(file.at_line, lines)))
    outermost = sorted(name for name in names if name.rpartition(".")[0] not in names)
    return [refs.join(buffer.path, part) for part in outermost or [f"{first}-{last}"]]
