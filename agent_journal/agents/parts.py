"""Our part of each file that agents read: how it goes into the text, and how it comes out.

These files get committed, so a command in them names no path, and does no harm where the program
is missing. Empty text stands for no file.
"""

from __future__ import annotations

import contextlib
import json
import re
import shlex
import tomllib
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import NamedTuple

import tomlkit
from tomlkit.exceptions import TOMLKitError

from agent_journal.agents import guidance, json_edits
from agent_journal.agents.json_edits import Where, line_end, value_at
from agent_journal.code.data import ParseError
from agent_journal.code.data.json import load_json
from agent_journal.model.errors import UsageError
from agent_journal.model.records import Json
from agent_journal.model.wording import Warn

PROGRAM = "agent-journal"
TIMEOUT_SECONDS = 30

_START, _END = f"<!-- {PROGRAM}:start -->", f"<!-- {PROGRAM}:end -->"
_MARKER = re.compile(rf"(?:^|(?<=\A\ufeff))({_START}|{_END})[ \t]*(?:\r?\n|\Z)", re.MULTILINE)

_WRITTEN_BY = f"Written by `{PROGRAM} agent install"

_PLAIN_HOOK = f"{PROGRAM} agent hook{{}}"
_HOOK = f"command -v {PROGRAM} >/dev/null 2>&1 && {_PLAIN_HOOK} || true"
_OUR_HOOK = re.compile(
    r"(?: --workspace \S+)?(?: --remind)?".join(map(re.escape, _HOOK.split("{}")))
)
_ANY_HOOK = re.compile(r"journal\b.*\bagent\s+hook\b")
_OLDER_MATCHERS = [f"Read|Edit|MultiEdit|Write|NotebookEdit{shell}" for shell in ("", "|Bash")]

_TOML_KEY = "mcp_servers"
_TOML_SERVER: Json = {"command": PROGRAM, "args": ["mcp"], "startup_timeout_sec": TIMEOUT_SECONDS}
_TOML_HEADER = re.compile(
    rf"""(?m)(?:^\r?\n)?^[ \t]*\[{_TOML_KEY}\.["']?{PROGRAM}["']?\][ \t]*(?:\r?\n|\Z)?"""
)


class Options(NamedTuple):
    """What `agent install` was given, and the installed commands get too."""

    workspace: str | None = None
    remind: bool = False

    @property
    def flags(self) -> list[str]:
        return ["--workspace", self.workspace] if self.workspace else []

    @property
    def hook_flags(self) -> list[str]:
        return [*self.flags, "--remind"] if self.remind else self.flags


class Part(NamedTuple):
    """`add` and `remove` take the text of the file at `path`, and give its new text."""

    path: str
    add: Callable[[str, Options, Warn], str]
    remove: Callable[[str, Warn], str]
    alternative: str = ""  # a path that is taken instead, if that file exists
    is_skill: bool = False  # Clients share it, and work without it.


def _shell_suffix(flags: list[str]) -> str:
    """For the end of a shell's command line."""
    return f" {shlex.join(flags)}" if flags else ""


def _appended(text: str, block: str) -> str:
    """`text`, a blank line, and `block` with the same line ends."""
    gap = "" if not text else "\n" if text.endswith("\n") else "\n\n"
    return text + (gap + block).replace("\n", line_end(text))


# A section of a page, and whole files


def section(path: str) -> Part:
    return Part(path, _add_section, _remove_section)


def _add_section(text: str, options: Options, warn: Warn) -> str:
    ours = f"{_START}\n{guidance.section(_shell_suffix(options.flags))}{_END}\n"
    if span := _section_span(text):
        return text[: span[0]] + ours.replace("\n", line_end(text)) + text[span[1] :]
    return _appended(text, ours)


def _remove_section(text: str, warn: Warn) -> str:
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
    part = _whole_file(path, lambda options: guidance.skill(_shell_suffix(options.flags)))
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


# Hooks and servers in JSON settings


class Hooks(NamedTuple):
    """Our handler for each of a client's events."""

    matchers: Mapping[str, str | None]  # by event
    handler: Json  # what a handler has besides its command
    grouped: bool = True  # whether handlers lie in groups, which carry the matcher
    windows_key: str = ""  # for a command that needs no POSIX shell

    def add(self, text: str, options: Options, warn: Warn) -> str:
        flags = _shell_suffix(options.hook_flags)
        commands = {"command": _HOOK.format(flags)}
        if self.windows_key:
            commands[self.windows_key] = _PLAIN_HOOK.format(flags)
        for event, matcher in self.matchers.items():
            present = list(self._handlers(text, event))
            for where, found in present:
                if _is_our_hook(found, event, warn):
                    text = self._updated(text, where, commands, matcher)
            if not present:
                item: Json = {"matcher": matcher} if matcher else {}
                handler = {"type": "command", **commands, **self.handler}
                item |= {"hooks": [handler]} if self.grouped else handler
                text = json_edits.add(text, ("hooks", event), None, item)
        return text

    def remove(self, text: str, warn: Warn) -> str:
        for event in self.matchers:
            for where, found in reversed(list(self._handlers(text, event))):
                if _is_our_hook(found, event, warn):
                    text = json_edits.prune(
                        text, where[:-2] if self._has_own_group(text, where) else where
                    )
        return text

    def _updated(
        self, text: str, where: Where, commands: dict[str, str], matcher: str | None
    ) -> str:
        handler = value_at(text, where)
        for key, command in commands.items():
            is_as_written = str(handler.get(key)).startswith((PROGRAM, "command -v"))
            if is_as_written and handler.get(key) != command:
                text = json_edits.replace(text, (*where, key), command)
        # A matcher that the user chose, or that their own handlers share, stays.
        if matcher and self._has_own_group(text, where):
            group = where[:-2]
            if value_at(text, group).get("matcher") in _OLDER_MATCHERS:
                text = json_edits.replace(text, (*group, "matcher"), matcher)
        return text

    def _has_own_group(self, text: str, where: Where) -> bool:
        return self.grouped and len(value_at(text, where[:-1])) == 1

    def _handlers(self, text: str, event: str) -> Iterator[tuple[Where, str]]:
        """The commands of an event that run our hook, whoever wrote them."""
        value_at(text, ("hooks",), dict)
        top: Where = ("hooks", event)
        items = value_at(text, top, list)
        lists = {top: items}
        if self.grouped:
            groups = ((n, group) for n, group in enumerate(items) if isinstance(group, dict))
            lists = {(*top, number, "hooks"): group.get("hooks") for number, group in groups}
        for where, handlers in lists.items():
            for place, handler in enumerate(handlers if isinstance(handlers, list) else ()):
                if isinstance(handler, dict) and _ANY_HOOK.search(command := _command(handler)):
                    yield (*where, place), command


class Server(NamedTuple):
    """Our MCP server among a client's servers."""

    key: str  # of the object that holds the servers
    value: Json
    arguments_key: str = "args"

    def add(self, text: str, options: Options, warn: Warn) -> str:
        arguments = [*self.value[self.arguments_key], *options.flags]
        if PROGRAM not in value_at(text, (self.key,), dict):
            server = self.value | {self.arguments_key: arguments}
            return json_edits.add(text, (self.key,), PROGRAM, server)
        where = (self.key, PROGRAM, self.arguments_key)
        if self._is_ours(text, warn) and value_at(text, where) != arguments:
            return json_edits.replace(text, where, arguments)
        return text

    def remove(self, text: str, warn: Warn) -> str:
        is_there = PROGRAM in value_at(text, (self.key,), dict) and self._is_ours(text, warn)
        return json_edits.prune(text, (self.key, PROGRAM)) if is_there else text

    def _is_ours(self, text: str, warn: Warn) -> bool:
        found = value_at(text, (self.key, PROGRAM))
        return _is_our_server(found, self.value, self.arguments_key, warn)


def json_part(
    path: str,
    *members: Hooks | Server,
    comments: bool = False,
    preamble: Json | None = None,
    alternative: str = "",
) -> Part:
    """`comments` says whether the client allows them. `preamble` is what a new file starts with."""
    load = partial(load_json, comments=comments)

    def add(text: str, options: Options, warn: Warn) -> str:
        text = text if text.strip() else "{}\n"
        if not _parsed(load, text):
            for key, value in (preamble or {}).items():
                text = json_edits.add(text, (), key, value)
        for member in members:
            text = member.add(text, options, warn)
        return text

    def remove(text: str, warn: Warn) -> str:
        if not text.strip():
            return text
        _parsed(load, text)
        bare = text
        for member in members:
            bare = member.remove(bare, warn)
        is_empty = load_json(bare) in ({}, preamble) and not json_edits.has_comments(bare, ())
        return "" if is_empty and bare != text else bare

    return Part(path, add, remove, alternative)


def _command(handler: Json) -> str:
    arguments = handler.get("args")
    program = handler.get("command") or handler.get("bash") or handler.get("exec")
    return " ".join(map(str, [program, *(arguments if type(arguments) is list else ())]))


def _is_our_hook(command: str, event: str, warn: Warn) -> bool:
    if _OUR_HOOK.fullmatch(command):
        return True
    warn(f"its {event} hook runs {PROGRAM} in a way of its own, which is kept")
    return False


# Codex's TOML


def toml_server(path: str) -> Part:
    return Part(path, _add_toml_server, _remove_toml_server)


def _add_toml_server(text: str, options: Options, warn: Warn) -> str:
    """Append our table to Codex's config.toml. tomllib, which is strict, checks the result.

    tomlkit would put a new table beside its siblings, between a comment and what that speaks of.
    """
    servers, server = _toml_servers(text), _TOML_SERVER | {"args": ["mcp", *options.flags]}
    found = servers.get(PROGRAM)
    if found == server or not (found is None or _is_our_server(found, _TOML_SERVER, "args", warn)):
        return text
    wanted = servers | {PROGRAM: server}
    if PROGRAM not in servers:
        appended = _appended(text, tomlkit.dumps({_TOML_KEY: {PROGRAM: server}}))
        if _has_only_changed(text, appended, wanted):  # An inline table cannot be extended so.
            return appended
    with contextlib.suppress(TOMLKitError):
        document = tomlkit.parse(text)
        if PROGRAM in servers:
            document[_TOML_KEY][PROGRAM]["args"] = server["args"]
        else:
            document[_TOML_KEY][PROGRAM] = server
        if _has_only_changed(text, edited := document.as_string(), wanted):
            return edited
    raise UsageError(f"{_TOML_KEY} is laid out in a way that cannot be edited safely")


def _remove_toml_server(text: str, warn: Warn) -> str:
    """Key by key, since tomlkit would delete the comments that follow a table along with it."""
    servers = _toml_servers(text)
    if PROGRAM not in servers or not _is_our_server(servers[PROGRAM], _TOML_SERVER, "args", warn):
        return text
    del servers[PROGRAM]
    with contextlib.suppress(TOMLKitError):
        document = tomlkit.parse(text)
        if _TOML_HEADER.search(text):
            for key in _TOML_SERVER:
                del document[_TOML_KEY][PROGRAM][key]
        else:
            del document[_TOML_KEY][PROGRAM]
        if _has_only_changed(text, bare := _TOML_HEADER.sub("", document.as_string()), servers):
            return bare
    raise UsageError(f"{_TOML_KEY} is laid out in a way that cannot be edited safely")


def _parsed(load: Callable[[str], Json], text: str) -> Json:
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


def _toml_servers(text: str) -> Json:
    servers = _parsed(tomllib.loads, text).get(_TOML_KEY, {})
    if not isinstance(servers, dict):
        raise UsageError(f"{_TOML_KEY} is not a table")
    return servers


def _is_our_server(found: object, ours: Json, arguments_key: str, warn: Warn) -> bool:
    """Whether it is what install writes, with or without a workspace."""
    if isinstance(found, dict):
        match found.get(arguments_key):
            case [*arguments, "--workspace", str()] | arguments:
                if found | {arguments_key: arguments} == ours:
                    return True
    warn(f"its server {PROGRAM} is set up in a way of its own, which is kept")
    return False


def _has_only_changed(before: str, after: str, servers: Json) -> bool:
    try:
        old, new = (_parsed(tomllib.loads, text) for text in (before, after))
    except UsageError:
        return False
    return {_TOML_KEY: {}} | new == old | {_TOML_KEY: servers}
