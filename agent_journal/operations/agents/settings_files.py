"""Our part of each file that agents read: how it goes into the file's text, and how it comes out.

These files get committed, so a command in them names no path, and does no harm where the program
is missing. Empty text stands for no file.
"""

from __future__ import annotations

import re
import shlex
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from agent_journal.model.callbacks import Warn
from agent_journal.model.errors import UsageError
from agent_journal.operations.agents import guidance, json_edits
from agent_journal.operations.agents.json_edits import Where

PROGRAM = "agent-journal"

_MATCHERS = {"SessionStart": None, "PostToolUse": "Read|Edit|MultiEdit|Write|NotebookEdit"}
_TIMEOUT_SECONDS = 30
_HOOK = f"command -v {PROGRAM} >/dev/null 2>&1 && {PROGRAM} agent hook{{}} || true"
_OUR_HOOK = re.compile(r"(?: --workspace \S+)?".join(map(re.escape, _HOOK.split("{}"))))
_ANY_HOOK = re.compile(r"journal\b.*\bagent\s+hook\b")
_SERVER: Where = ("mcpServers", PROGRAM)
_START, _END = f"<!-- {PROGRAM}:start -->", f"<!-- {PROGRAM}:end -->"
_MARKER = re.compile(rf"(?:^|(?<=\A\ufeff))({_START}|{_END})[ \t]*(?:\r?\n|\Z)", re.MULTILINE)


class Part(NamedTuple):
    path: str
    add: Callable[[str, list[str], Warn], str]  # the list holds flags for the commands
    remove: Callable[[str, Warn], str]


def _add_hooks(text: str, flags: list[str], warn: Warn) -> str:
    text, command = _document(text), _HOOK.format(_words(flags))
    for event, matcher in _MATCHERS.items():
        present = list(_handlers(text, event))
        for where, found in present:
            if not _OUR_HOOK.fullmatch(found):
                warn(f"its {event} hook runs {PROGRAM} in a way of its own, which is kept")
            elif found != command:
                text = json_edits.replace(text, (*where, "command"), command)
        if not present:
            handler = {"type": "command", "command": command, "timeout": _TIMEOUT_SECONDS}
            group = ({"matcher": matcher} if matcher else {}) | {"hooks": [handler]}
            text = _ensured(_ensured(text, ("hooks",), {}), ("hooks", event), [])
            text = json_edits.add(text, ("hooks", event), None, group)
    return text


def _remove_hooks(text: str, warn: Warn) -> str:
    if not text.strip():
        return text
    for event in _MATCHERS:
        for where, found in reversed(list(_handlers(text, event))):
            if not _OUR_HOOK.fullmatch(found):
                warn(f"its {event} hook runs {PROGRAM} in a way of its own, which is kept")
                continue
            alone = len(_value(text, where[:-1])) == 1
            text = _pruned(text, where[:-2] if alone else where)
            if not text:
                return text
    return text


def _handlers(text: str, event: str) -> Iterator[tuple[Where, str]]:
    """The commands of an event that run our hook, whoever wrote them."""
    _require(text, ("hooks",), dict)
    for number, group in enumerate(_require(text, ("hooks", event), list)):
        handlers = group.get("hooks") if isinstance(group, dict) else None
        for place, handler in enumerate(handlers if isinstance(handlers, list) else ()):
            if isinstance(handler, dict):
                arguments = handler.get("args")
                words = [handler.get("command"), *(arguments if type(arguments) is list else ())]
                if _ANY_HOOK.search(command := " ".join(map(str, words))):
                    yield ("hooks", event, number, "hooks", place), command


def _add_server(text: str, flags: list[str], warn: Warn) -> str:
    text, arguments = _document(text), ["mcp", *flags]
    if PROGRAM not in _require(text, _SERVER[:1], dict):
        server = {"type": "stdio", "command": PROGRAM, "args": arguments}
        return json_edits.add(_ensured(text, _SERVER[:1], {}), _SERVER[:1], PROGRAM, server)
    if _has_our_server(text, warn) and _value(text, (*_SERVER, "args")) != arguments:
        return json_edits.replace(text, (*_SERVER, "args"), arguments)
    return text


def _remove_server(text: str, warn: Warn) -> str:
    present = text.strip() and PROGRAM in _require(text, _SERVER[:1], dict)
    return _pruned(text, _SERVER) if present and _has_our_server(text, warn) else text


def _has_our_server(text: str, warn: Warn) -> bool:
    match _value(text, _SERVER):
        case {"type": "stdio", "args": ["mcp"] | ["mcp", "--workspace", _], **rest} if rest == {
            "command": PROGRAM
        }:
            return True
    warn(f"its server {PROGRAM} is set up in a way of its own, which is kept")
    return False


def _add_section(text: str, flags: list[str], warn: Warn) -> str:
    end = json_edits.line_end(text)
    section = f"{_START}\n{guidance.section(_words(flags))}{_END}\n".replace("\n", end)
    if span := _section_span(text):
        return text[: span[0]] + section + text[span[1] :]
    return text + end * (0 if not text else 1 if text.endswith("\n") else 2) + section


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


def _words(flags: list[str]) -> str:
    return f" {shlex.join(flags)}" if flags else ""


def _document(text: str) -> str:
    return text if text.strip() else "{}\n"


def _value(text: str, where: Where) -> Any:
    value: Any = json_edits.load(text)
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
    """Without that member, nor the parents that had nothing else."""
    while where and len(_value(text, where[:-1])) == 1:
        where = where[:-1]
    return json_edits.remove(text, where) if where else ""


TARGETS = {
    "claude": (
        Part(".claude/settings.json", _add_hooks, _remove_hooks),
        Part(".mcp.json", _add_server, _remove_server),
    ),
    "agents-md": (Part("AGENTS.md", _add_section, _remove_section),),
}
