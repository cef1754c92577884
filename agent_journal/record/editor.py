"""`--edit`: a template in git's editor, which opens again after each mistake. No text is lost."""

from __future__ import annotations

import os
import re
import shlex
import tempfile
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from agent_journal.git import process
from agent_journal.git.repository import Repository
from agent_journal.model import kinds
from agent_journal.model.errors import STALE, JournalError, UsageError
from agent_journal.model.records import Json
from agent_journal.record.request import Request, as_list, as_texts
from agent_journal.store import files, yaml_text

CITE = "cite"  # a key of the template, and of no record
MOST_OFFERED = 30

_EXTRA_FIELDS = (
    kinds.Field(CITE, "What it rests on: PATH:SYMBOL, an id, a URL or a ticket.", repeats=True),
    kinds.Field("rules", "What must stay true, as in: no import flask in src/core", repeats=True),
)
_HOW_TO_FINISH = "Fill this in, save it and close the editor. To give up, delete everything."
_INTRODUCTION = """\
# Put text that holds ': ' or ' #' in quotes.
# For several lines, write '|' and indent them.
"""

T = TypeVar("T")

NOTE = "#! "  # starts a line that is for the one who edits, and is left out of the record

_NOTES = re.compile(rf"^{NOTE.strip()}(?: .*)?(?:\n|\Z)", re.MULTILINE)
_MAX_ROUNDS = 20  # An editor that is a script may never get it right.
_RETRY_NOTE = "Nothing is written yet. Fix this, or close without a change to give up:"


def template(
    kind: kinds.Kind, fields: Json, changed: list[str], how_to_finish: str = _HOW_TO_FINISH
) -> str:
    """`fields` are filled in already. Each ref of `changed` is offered as a comment."""
    asked = {field.name: field for field in (*kind.fields, *_EXTRA_FIELDS)}
    blocks = [f"# {how_to_finish}\n{_INTRODUCTION}kind: {kind.name}\n"]
    for name, field in asked.items():
        lines = [f"# {_help(field)}\n", *_filled_in(field, fields.get(name))]
        if name == CITE and changed:
            lines.append("  # Uncommitted work changed these. Uncomment those that matter:\n")
            lines += [f"  # {_item(ref)}" for ref in changed]
        blocks.append("".join(lines))
    rest = {key: value for key, value in fields.items() if key not in asked and key != "kind"}
    return "\n".join([*blocks, yaml_text.emitted(rest)] if rest else blocks)


def _help(field: kinds.Field) -> str:
    choices = f" One of {', '.join(field.choices)}." if field.choices else ""
    return field.help + choices + (" Required." if field.required else "")


def _filled_in(field: kinds.Field, value: object) -> Iterator[str]:
    if not field.repeats:
        yield yaml_text.emitted({field.name: value}) if value else f"{field.name}: \n"
        return
    yield f"{field.name}:\n"
    yield from (f"  {_item(item)}" for item in as_list(value))
    if not value:
        yield "  - \n"


def _item(value: object) -> str:
    """On one line, whatever it holds."""
    return yaml_text.fragment([value], quote_all=not str(value).isprintable())


def edit_until_valid(
    repo: Repository,
    start: str,
    take: Callable[[str, Json, Request], T],
    *,
    notes: Sequence[str] = (),
    original: str = "",
    resume: Sequence[str] = (),
) -> T:
    """`take` gets the text, its fields and its `cite`, and raises UsageError for another edit.

    `original` is the file being changed. The command `resume`, given a kept text, goes on with it.
    """
    command = repo.editor()
    path = new_draft(repo)
    kept = f"the text is kept in {path}"
    kept += f"\nto go on: {shlex.join([*resume, path])}" if resume else ""
    try:
        result = _edit_loop(command, path, _without_notes(start, original), take, notes, original)
    except JournalError as error:
        raise type(error)(f"{error}\n{kept}", code=error.code) from error
    except KeyboardInterrupt:
        raise UsageError(f"interrupted\n{kept}") from None
    os.unlink(path)
    return result


def new_draft(repo: Repository) -> str:
    """The path of an empty file in git's folder, where no commit takes it along."""
    folder = repo.state_folder
    with files.failures(folder):
        os.makedirs(folder, exist_ok=True)
        handle, path = tempfile.mkstemp(".yaml", "draft-", folder)
        os.close(handle)
    return path


def _edit_loop(
    command: str,
    path: str,
    start: str,
    take: Callable[[str, Json, Request], T],
    notes: Sequence[str],
    original: str,
) -> T:
    text, mistake = start, ""
    for _ in range(_MAX_ROUNDS):
        shown = "".join(f"{NOTE}{note}\n" for note in notes) + text
        files.replace(path, shown.encode())
        if status := process.edit(command, path):
            raise UsageError(f"the editor failed with exit code {status}; nothing was written")
        before, text = text, _without_notes(_saved(path), original)
        if all(line.lstrip()[:1] in ("", "#") for line in text.splitlines()):
            # What an earlier round held is put back; comments that were just typed stay too.
            files.replace(path, (before + text).encode())
            raise UsageError("the text was left empty; nothing was written")
        try:
            keys = _keys(text, original)
            cited = [ref for ref in as_texts(keys.pop(CITE, None)) if ref]
            return take(text, keys, Request({}, cited))
        except yaml_text.Unreadable as error:
            mistake = str(error)
            notes = [_RETRY_NOTE, f"line {error.line + 2}: {error.message}"]
        except UsageError as error:
            if error.code == STALE:
                raise
            mistake = str(error)
            notes = [_RETRY_NOTE, *mistake.splitlines()]
        if text == before:
            break
    raise UsageError(f"{mistake}\nnothing was written")


def _without_notes(text: str, original: str) -> str:
    own = set(original.splitlines())
    return _NOTES.sub(lambda note: note[0] if note[0].rstrip("\r\n") in own else "", text)


def _saved(path: str) -> str:
    try:
        with open(path, "rb") as file:
            return yaml_text.decode(file.read())
    except FileNotFoundError:
        return ""
    except yaml_text.Unreadable as error:
        raise UsageError(f"{error}; nothing was written") from None


def keys_in(draft: str) -> Json:
    try:
        return _keys(_saved(draft), "")
    except yaml_text.Unreadable as error:
        raise UsageError(f"line {error.line} of the draft: {error.message}") from None


def _keys(text: str, original: str) -> Json:
    tree = yaml_text.load(text).tree
    if not isinstance(tree, dict):
        raise UsageError("write each field as 'name: text'")
    lines = text.split("\n")
    for line in yaml_text.cut_lines(text):
        if lines[line - 1].partition(" #")[2].rstrip() not in original:
            raise yaml_text.Unreadable(line, yaml_text.CUT)
    return tree
