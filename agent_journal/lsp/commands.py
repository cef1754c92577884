"""The lenses and code actions, and what they write. Nothing else here writes to the journal."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field

from lsprotocol import types

from agent_journal.git.objects import Unavailable
from agent_journal.lsp import display, records
from agent_journal.lsp.checkout import Buffer, Checkout
from agent_journal.model import kinds, refs
from agent_journal.model.errors import UsageError
from agent_journal.model.findings import Finding, Reason
from agent_journal.model.records import Json
from agent_journal.model.wording import listing
from agent_journal.output.phrases import is_unchanged_move
from agent_journal.record import editor, new_records, reaffirm
from agent_journal.record.request import Request, as_texts
from agent_journal.session import Session
from agent_journal.session.verdicts import CITATION_TYPES
from agent_journal.store import files, yaml_text

WRITE, FINISH, OPEN = "journal.write", "journal.finish", "journal.open"
_FINISH_TITLE = "Write the draft to the journal"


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
    return types.Command(title=display.plain(title), command=name, arguments=[asdict(task)])


def _action(kind: str, title: str, name: str, task: Task) -> types.CodeAction:
    run = _command(title, name, task)
    return types.CodeAction(title=run.title, kind=kind, command=run)


def lenses(checkout: Checkout, buffer: Buffer) -> list[types.CodeLens]:
    """Above cited code, a line for each entry, which opens it."""
    found = {}
    for mark in checkout.marks:
        entry, citation, verdict = mark.finding
        if mark.path == buffer.path and not (citation.is_rule and verdict.violations):
            title = display.headline(entry, verdict.status)
            opening = _command(title, OPEN, Task(checkout.root, entry.path))
            found[mark.line, title] = types.CodeLens(checkout.range(mark.path, mark.line), opening)
    return [found[key] for key in sorted(found)]


def finishing(root: str, draft: str) -> types.CodeAction:
    return _action("quickfix.journal", _FINISH_TITLE, FINISH, Task(root, draft))


def actions(
    checkout: Checkout, buffer: Buffer, where: types.Range, is_asked: bool
) -> Iterator[types.CodeAction]:
    """Unless the user asks or selects, only alarms get actions: the light bulb is for those."""
    root, first = checkout.root, where.start.line + 1
    last = max(first, where.end.line + (where.end.character > 0))
    if kinds.in_journal(buffer.path):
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
        if is_unchanged_move(finding.to_json()):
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


def new_draft(checkout: Checkout, task: Task) -> str:
    """A file in which to type what the task needs, since the protocol has no prompt."""
    how = f'Fill this in, save it, and run the code action "{_FINISH_TITLE}".'
    if task.id:
        note = yaml_text.emitted(task.typed) if task.typed else "note: \n"
        content = f"# {how}\n# What did you look at, and why does {task.id} still stand?\n{note}"
    else:
        fields = {**task.typed, editor.CITE: task.refs}
        content = editor.template(kinds.KINDS["decision"], fields, [], how)
    path = editor.new_draft(checkout.session.repo)
    files.replace(path, content.encode())
    return path


def write(checkout: Checkout, task: Task, typed: Json) -> tuple[str, list[str]]:
    """Do what `record` or `reaffirm` does. Gives the path that was written, and what to say."""
    cited = task.refs if task.id else [r for r in as_texts(typed.pop(editor.CITE, task.refs)) if r]
    for path in {task.path, *(path for ref in cited for path in refs.cited_paths(ref, ""))}:
        buffer = checkout.buffers.get(path)
        if buffer and checkout.unsaved(path, buffer.text) is not None:
            raise UsageError(f"save {path} first: only saved code is pinned")
    with Session(task.root, task.workspace or checkout.workspace, cwd=task.root) as session:
        if task.id:
            request = reaffirm.RepinRequest(ref=cited[0], follow=len(cited) > 1)
            note = str(typed.get("note") or "")
            (act,) = reaffirm.reaffirm(session, [task.id], note, request, None, stage=False)
            return act["path"], [f"reaffirmed {task.id}", *act["warnings"]]
        kind = str(typed.pop("kind", "decision"))
        filled = {key: value for key, value in typed.items() if any(as_texts(value))}
        entry = new_records.record(session, kind, (), Request(filled, cited), stage=False)
        return entry["path"], [f"recorded {entry['id']}", *entry["warnings"]]
