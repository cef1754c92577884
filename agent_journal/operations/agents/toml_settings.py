"""Our server in Codex's config.toml.

tomlkit would put a new table beside its siblings, between a comment and what that speaks of, and
would delete the comments that follow a table along with it. So our table goes at the end, and
comes out key by key. Each result is read back by another parser.
"""

from __future__ import annotations

import contextlib
import re
import tomllib

import tomlkit
from tomlkit.exceptions import TOMLKitError

from agent_journal.model.callbacks import Warn
from agent_journal.model.errors import UsageError
from agent_journal.model.records import Json
from agent_journal.operations.agents.json_edits import line_end
from agent_journal.operations.agents.parts import (
    OWN_SERVER,
    PROGRAM,
    TIMEOUT_SECONDS,
    Options,
    without_workspace,
)

_KEY = "mcp_servers"
_SERVER: Json = {"command": PROGRAM, "args": ["mcp"], "startup_timeout_sec": TIMEOUT_SECONDS}
_HEADER = re.compile(
    rf"""(?m)(?:^\r?\n)?^[ \t]*\[{_KEY}\.["']?{PROGRAM}["']?\][ \t]*(?:\r?\n|\Z)?"""
)


def add(text: str, options: Options, warn: Warn) -> str:
    servers, server = _servers(text), _SERVER | {"args": ["mcp", *options.flags]}
    if PROGRAM in servers and (not _is_ours(servers, warn) or servers[PROGRAM] == server):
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


def remove(text: str, warn: Warn) -> str:
    servers = _servers(text)
    if PROGRAM not in servers or not _is_ours(servers, warn):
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


def _load(text: str) -> Json:
    try:
        text.encode()
        return tomllib.loads(text.removeprefix("\ufeff"))
    except UnicodeError:
        raise UsageError("it is not UTF-8") from None
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise UsageError(f"it is not valid TOML: {error}") from None


def _servers(text: str) -> Json:
    servers = _load(text).get(_KEY, {})
    if not isinstance(servers, dict):
        raise UsageError(f"{_KEY} is not a table")
    return servers


def _is_ours(servers: Json, warn: Warn) -> bool:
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
        return {_KEY: {}} | _load(after) == _load(before) | {_KEY: servers}
    except UsageError:
        return False
