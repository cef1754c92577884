"""Our hooks and our server in a client's JSON settings."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any, NamedTuple

from agent_journal.agents import json_edits
from agent_journal.agents.json_edits import Where
from agent_journal.agents.parts import (
    OWN_SERVER,
    PROGRAM,
    Options,
    Part,
    loaded,
    spelled,
    without_workspace,
)
from agent_journal.code.data.documents import load_json
from agent_journal.model.errors import UsageError
from agent_journal.model.records import Json
from agent_journal.model.wording import Warn

_PLAIN_HOOK = f"{PROGRAM} agent hook{{}}"
_HOOK = f"command -v {PROGRAM} >/dev/null 2>&1 && {_PLAIN_HOOK} || true"
_OUR_HOOK = re.compile(
    r"(?: --workspace \S+)?(?: --remind)?".join(map(re.escape, _HOOK.split("{}")))
)
_ANY_HOOK = re.compile(r"journal\b.*\bagent\s+hook\b")
_OLDER_MATCHERS = [f"Read|Edit|MultiEdit|Write|NotebookEdit{shell}" for shell in ("", "|Bash")]


class Hooks(NamedTuple):
    matchers: Mapping[str, str | None]  # by event
    handler: Json  # what a handler has besides its command
    grouped: bool = True  # whether handlers lie in groups, which carry the matcher
    windows_key: str = ""  # for a command that needs no POSIX shell

    def add(self, text: str, options: Options, warn: Warn) -> str:
        flags = spelled(options.hook_flags)
        commands = {"command": _HOOK.format(flags)}
        if self.windows_key:
            commands[self.windows_key] = _PLAIN_HOOK.format(flags)
        for event, matcher in self.matchers.items():
            present = list(self._handlers(text, event))
            for where, found in present:
                if _is_ours(found, event, warn):
                    text = self._updated(text, where, commands, matcher)
            if not present:
                item: Json = {"matcher": matcher} if matcher else {}
                handler = {"type": "command", **commands, **self.handler}
                item |= {"hooks": [handler]} if self.grouped else handler
                text = _ensured(_ensured(text, ("hooks",), {}), ("hooks", event), [])
                text = json_edits.add(text, ("hooks", event), None, item)
        return text

    def remove(self, text: str, warn: Warn) -> str:
        for event in self.matchers:
            for where, found in reversed(list(self._handlers(text, event))):
                if _is_ours(found, event, warn):
                    text = _pruned(text, where[:-2] if self._has_own_group(text, where) else where)
        return text

    def _updated(
        self, text: str, where: Where, commands: dict[str, str], matcher: str | None
    ) -> str:
        handler = _value(text, where)
        for key, command in commands.items():
            is_as_written = str(handler.get(key)).startswith((PROGRAM, "command -v"))
            if is_as_written and handler.get(key) != command:
                text = json_edits.replace(text, (*where, key), command)
        # A matcher that the user chose, or that their own handlers share, stays.
        if matcher and self._has_own_group(text, where):
            group = where[:-2]
            if _value(text, group).get("matcher") in _OLDER_MATCHERS:
                text = json_edits.replace(text, (*group, "matcher"), matcher)
        return text

    def _has_own_group(self, text: str, where: Where) -> bool:
        return self.grouped and len(_value(text, where[:-1])) == 1

    def _handlers(self, text: str, event: str) -> Iterator[tuple[Where, str]]:
        """The commands of an event that run our hook, whoever wrote them."""
        _require(text, ("hooks",), dict)
        top: Where = ("hooks", event)
        items = _require(text, top, list)
        lists = {top: items}
        if self.grouped:
            groups = ((n, group) for n, group in enumerate(items) if isinstance(group, dict))
            lists = {(*top, number, "hooks"): group.get("hooks") for number, group in groups}
        for where, handlers in lists.items():
            for place, handler in enumerate(handlers if isinstance(handlers, list) else ()):
                if isinstance(handler, dict) and _ANY_HOOK.search(command := _command(handler)):
                    yield (*where, place), command


class Server(NamedTuple):
    key: str  # of the object that holds the servers
    value: Json
    arguments_key: str = "args"

    def add(self, text: str, options: Options, warn: Warn) -> str:
        arguments = [*self.value[self.arguments_key], *options.flags]
        if PROGRAM not in _require(text, (self.key,), dict):
            server = self.value | {self.arguments_key: arguments}
            return json_edits.add(_ensured(text, (self.key,), {}), (self.key,), PROGRAM, server)
        where = (self.key, PROGRAM, self.arguments_key)
        if self._is_ours(text, warn) and _value(text, where) != arguments:
            return json_edits.replace(text, where, arguments)
        return text

    def remove(self, text: str, warn: Warn) -> str:
        is_there = PROGRAM in _require(text, (self.key,), dict) and self._is_ours(text, warn)
        return _pruned(text, (self.key, PROGRAM)) if is_there else text

    def _is_ours(self, text: str, warn: Warn) -> bool:
        found, key = _value(text, (self.key, PROGRAM)), self.arguments_key
        if (
            isinstance(found, dict)
            and found | {key: without_workspace(found.get(key))} == self.value
        ):
            return True
        warn(OWN_SERVER)
        return False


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
        if not loaded(load, text):
            for key, value in (preamble or {}).items():
                text = json_edits.add(text, (), key, value)
        for member in members:
            text = member.add(text, options, warn)
        return text

    def remove(text: str, warn: Warn) -> str:
        if not text.strip():
            return text
        loaded(load, text)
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


def _is_ours(command: str, event: str, warn: Warn) -> bool:
    if not (is_ours := bool(_OUR_HOOK.fullmatch(command))):
        warn(f"its {event} hook runs {PROGRAM} in a way of its own, which is kept")
    return is_ours


def _value(text: str, where: Where) -> Any:
    value: Any = load_json(text)
    for key in where:
        value = value[key]
    return value


def _require(text: str, where: Where, kind: type) -> Any:
    """The object or array at `where`; an empty one if it is missing."""
    try:
        value = _value(text, where)
    except KeyError:
        return kind()
    if not isinstance(value, kind):
        wanted = "an object" if kind is dict else "an array"
        raise UsageError(f"{'.'.join(map(str, where))} is not {wanted}")
    return value


def _ensured(text: str, where: Where, empty: object) -> str:
    if where[-1] in _value(text, where[:-1]):
        return text
    return json_edits.add(text, where[:-1], str(where[-1]), empty)


def _pruned(text: str, where: Where) -> str:
    """Without that member, nor the parents that had nothing else, not even a comment."""
    text = json_edits.remove(text, where)
    parent = where[:-1]
    if parent and not _value(text, parent) and not json_edits.has_comments(text, parent):
        return _pruned(text, parent)
    return text
