"""Our part of each file that agents read: how it goes into the text, and how it comes out."""

from __future__ import annotations

import contextlib
import json
import re
import shlex
import tomllib
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import tomlkit
from tomlkit.exceptions import TOMLKitError

from agent_journal.agents import guidance, json_edits
from agent_journal.agents.json_edits import line_end
from agent_journal.code.data.documents import ParseError
from agent_journal.model.errors import UsageError
from agent_journal.model.records import Json
from agent_journal.model.wording import Warn

# Our part of a file that agents read: how it goes into the file's text, and how it comes out.
# These files get committed, so a command in them names no path, and does no harm where the program
# is missing. Empty text stands for no file.

PROGRAM = "agent-journal"
TIMEOUT_SECONDS = 30
OWN_SERVER = f"its server {PROGRAM} is set up in a way of its own, which is kept"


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


def spelled(flags: list[str]) -> str:
    """For the end of a shell's command line."""
    return f" {shlex.join(flags)}" if flags else ""


def without_workspace(words: object) -> object:
    """A server's arguments as install would write them with no options."""
    match words:
        case [*rest, "--workspace", str()]:
            return rest
    return words


# Our section of AGENTS.md.

_START, _END = f"<!-- {PROGRAM}:start -->", f"<!-- {PROGRAM}:end -->"
_MARKER = re.compile(rf"(?:^|(?<=\A\ufeff))({_START}|{_END})[ \t]*(?:\r?\n|\Z)", re.MULTILINE)


def add_section(text: str, options: Options, warn: Warn) -> str:
    end = json_edits.line_end(text)
    section = f"{_START}\n{guidance.section(spelled(options.flags))}{_END}\n".replace("\n", end)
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


# Files that are ours as a whole, while they have the line that says so.

_WRITTEN_BY = f"Written by `{PROGRAM} agent install"


def plugin(path: str) -> Part:
    def content(options: Options) -> str:
        source = Path(__file__).with_name("opencode_plugin.js").read_text(encoding="utf-8")
        return source.replace("FLAGS = []", f"FLAGS = {json.dumps(options.hook_flags)}")

    return _whole_file(path, content)


def skill(folder: str) -> Part:
    path = f"{folder}/skills/{PROGRAM}/SKILL.md"
    part = _whole_file(path, lambda options: guidance.skill(spelled(options.flags)))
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


# Our server in Codex's config.toml.
# tomlkit would put a new table beside its siblings, between a comment and what that speaks of, and
# would delete the comments that follow a table along with it. So our table goes at the end, and
# comes out key by key. Each result is read back by tomllib, which is strict.

_KEY = "mcp_servers"
_SERVER: Json = {"command": PROGRAM, "args": ["mcp"], "startup_timeout_sec": TIMEOUT_SECONDS}
_HEADER = re.compile(
    rf"""(?m)(?:^\r?\n)?^[ \t]*\[{_KEY}\.["']?{PROGRAM}["']?\][ \t]*(?:\r?\n|\Z)?"""
)


def add_toml_server(text: str, options: Options, warn: Warn) -> str:
    servers, server = _servers(text), _SERVER | {"args": ["mcp", *options.flags]}
    if PROGRAM in servers and (not _is_our_server(servers, warn) or servers[PROGRAM] == server):
        return text
    wanted = servers | {PROGRAM: server}
    if PROGRAM not in servers:
        end = line_end(text)
        gap = end * (0 if not text else 1 if text.endswith("\n") else 2)
        appended = text + gap + tomlkit.dumps({_KEY: {PROGRAM: server}}).replace("\n", end)
        if _has_only_changed(text, appended, wanted):  # An inline table cannot be extended so.
            return appended
    with contextlib.suppress(TOMLKitError):
        document = tomlkit.parse(text)
        if PROGRAM in servers:
            document[_KEY][PROGRAM]["args"] = server["args"]
        else:
            document[_KEY][PROGRAM] = server
        if _has_only_changed(text, edited := document.as_string(), wanted):
            return edited
    raise UsageError(f"{_KEY} is laid out in a way that cannot be edited safely")


def remove_toml_server(text: str, warn: Warn) -> str:
    servers = _servers(text)
    if PROGRAM not in servers or not _is_our_server(servers, warn):
        return text
    del servers[PROGRAM]
    with contextlib.suppress(TOMLKitError):
        document = tomlkit.parse(text)
        if _HEADER.search(text):
            for key in _SERVER:
                del document[_KEY][PROGRAM][key]
        else:
            del document[_KEY][PROGRAM]
        if _has_only_changed(text, bare := _HEADER.sub("", document.as_string()), servers):
            return bare
    raise UsageError(f"{_KEY} is laid out in a way that cannot be edited safely")


def loaded(load: Callable[[str], Json], text: str) -> Json:
    """The settings that a JSON or TOML reader finds in a file's text."""
    try:
        text.encode()
        return load(text.removeprefix("\ufeff"))
    except UnicodeError:
        raise UsageError("it is not UTF-8") from None
    except ParseError as error:
        raise UsageError(str(error)) from None
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise UsageError(f"it is not valid TOML: {error}") from None


def _servers(text: str) -> Json:
    servers = loaded(tomllib.loads, text).get(_KEY, {})
    if not isinstance(servers, dict):
        raise UsageError(f"{_KEY} is not a table")
    return servers


def _is_our_server(servers: Json, warn: Warn) -> bool:
    found = servers[PROGRAM]
    if (
        isinstance(found, dict)
        and found | {"args": without_workspace(found.get("args"))} == _SERVER
    ):
        return True
    warn(OWN_SERVER)
    return False


def _has_only_changed(before: str, after: str, servers: Json) -> bool:
    try:
        return {_KEY: {}} | loaded(tomllib.loads, after) == loaded(tomllib.loads, before) | {
            _KEY: servers
        }
    except UsageError:
        return False
