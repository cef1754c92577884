"""Our section of AGENTS.md."""

from __future__ import annotations

import re

from agent_journal.model.callbacks import Warn
from agent_journal.model.errors import UsageError
from agent_journal.operations.agents import guidance, json_edits
from agent_journal.operations.agents.parts import PROGRAM, Options, spelled

_START, _END = f"<!-- {PROGRAM}:start -->", f"<!-- {PROGRAM}:end -->"
_MARKER = re.compile(rf"(?:^|(?<=\A\ufeff))({_START}|{_END})[ \t]*(?:\r?\n|\Z)", re.MULTILINE)


def add(text: str, options: Options, warn: Warn) -> str:
    end = json_edits.line_end(text)
    section = f"{_START}\n{guidance.section(spelled(options.flags))}{_END}\n".replace("\n", end)
    if span := _section_span(text):
        return text[: span[0]] + section + text[span[1] :]
    return text + end * (0 if not text else 1 if text.endswith("\n") else 2) + section


def remove(text: str, warn: Warn) -> str:
    span = _section_span(text)
    if span is None:
        return text
    before, after = text[: span[0]], text[span[1] :]
    # The blank line in front is ours, unless it now parts the user's paragraphs.
    if not after or after[0] in "\r\n":
        before = re.sub(r"(?<=\n)\r?\n\Z", "", before)
    return before + after


def _section_span(text: str) -> tuple[int, int] | None:
    if "\0" in text:
        raise UsageError("it is not UTF-8")
    markers = list(_MARKER.finditer(text))
    if markers and [marker[1] for marker in markers] != [_START, _END]:
        raise UsageError(f"it must have {_START} once, and after it {_END} once")
    return (markers[0].start(), markers[1].end()) if markers else None
