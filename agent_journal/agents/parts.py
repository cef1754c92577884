"""Our part of each file that agents read: how it goes into the text, and how it comes out.

These files get committed, so a command in them names no path, and does no harm where the program
is missing. Empty text stands for no file.
"""

from __future__ import annotations

import json
import re
import shlex
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from agent_journal.agents import guidance, json_edits
from agent_journal.agents.json_edits import line_end
from agent_journal.model.errors import UsageError
from agent_journal.model.wording import Warn

PROGRAM = "agent-journal"
TIMEOUT_SECONDS = 30

_START, _END = f"<!-- {PROGRAM}:start -->", f"<!-- {PROGRAM}:end -->"
_MARKER = re.compile(rf"(?:^|(?<=\A\ufeff))({_START}|{_END})[ \t]*(?:\r?\n|\Z)", re.MULTILINE)

_WRITTEN_BY = f"Written by `{PROGRAM} agent install"


class Options(NamedTuple):
    workspace: str | None = None
    remind: bool = False

    @property
    def flags(self) -> list[str]:
        return ["--workspace", self.workspace] if self.workspace else []

    @property
    def hook_flags(self) -> list[str]:
        return self.flags + ["--remind"] * self.remind


class Part(NamedTuple):
    path: str
    add: Callable[[str, Options, Warn], str]
    remove: Callable[[str, Warn], str]
    alternative: str = ""  # a path that is taken instead, if that file exists
    is_skill: bool = False  # Clients share it, and work without it.


def shell_suffix(flags: list[str]) -> str:
    """For the end of a shell's command line."""
    return f" {shlex.join(flags)}" if flags else ""


def add_section(text: str, options: Options, warn: Warn) -> str:
    end = json_edits.line_end(text)
    section = f"{_START}\n{guidance.section(shell_suffix(options.flags))}{_END}\n".replace(
        "\n", end
    )
    if span := _section_span(text):
        return text[: span[0]] + section + text[span[1] :]
    return text + end * (0 if not text else 1 if text.endswith("\n") else 2) + section


def remove_section(text: str, warn: Warn) -> str:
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


def plugin(path: str) -> Part:
    def content(options: Options) -> str:
        source = Path(__file__).with_name("opencode_plugin.js").read_text(encoding="utf-8")
        return source.replace("FLAGS = []", f"FLAGS = {json.dumps(options.hook_flags)}")

    return _whole_file(path, content)


def skill(folder: str) -> Part:
    path = f"{folder}/skills/{PROGRAM}/SKILL.md"
    part = _whole_file(path, lambda options: guidance.skill(shell_suffix(options.flags)))
    return part._replace(is_skill=True)


def _whole_file(path: str, content: Callable[[Options], str]) -> Part:
    def remove(text: str, warn: Warn) -> str:
        if not text or _WRITTEN_BY in text:
            return ""
        warn("it is not the file that install writes, and is kept")
        return text

    def add(text: str, options: Options, warn: Warn) -> str:
        return remove(text, warn) or content(options).replace("\n", line_end(text))

    return Part(path, add, remove)
