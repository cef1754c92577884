"""The entry of an agent's hooks. It loads no click and always exits 0: 2 would block the agent."""

from __future__ import annotations

import contextlib
import json
import os
import sys
from typing import TYPE_CHECKING

from agent_journal.model.errors import JournalError, UsageError
from agent_journal.model.records import Json
from agent_journal.model.vitality import HANDSHAKE_BUDGET

if TYPE_CHECKING:
    from agent_journal.services.session import Session

_TOOL_EVENTS = ("PreToolUse", "PostToolUse")
_CONTEXT_LOST = ("clear", "compact")


def agent_hook(arguments: list[str]) -> int:
    try:
        options, payload = _options(arguments), _payload()
        if context := _context(payload, options.get("--repo"), options.get("--workspace")):
            reply = {"hookEventName": payload["hook_event_name"], "additionalContext": context}
            # A stream of its own, so that a closed pipe fails here and not on the way out.
            with open(sys.stdout.fileno(), "w", encoding="ascii", closefd=False) as out:
                print(json.dumps({"hookSpecificOutput": reply}), file=out)
    except (Exception, KeyboardInterrupt) as error:
        cause = str(error) if isinstance(error, JournalError) else repr(error)
        _warn(f"agent-journal has nothing for the agent: {cause}")
    return 0


def _options(arguments: list[str]) -> dict[str, str]:
    options, words = {}, iter(arguments)
    for word in words:
        flag, joined, value = word.partition("=")
        if flag in ("--repo", "--workspace") and (value := value if joined else next(words, "")):
            options[flag] = value
        else:
            _warn(f"agent hook ignores {word!r} (see git journal agent hook -h)")
    return options


def _payload() -> Json:
    try:
        payload = None if sys.stdin.isatty() else json.loads(_input())
    except (ValueError, RecursionError):
        payload = None
    if not isinstance(payload, dict):
        raise UsageError("agent hook takes a hook's JSON object on stdin")
    return payload


def _input() -> str:
    return sys.stdin.buffer.read().decode("utf-8-sig", "surrogateescape")


def _context(payload: Json, repo: str | None, workspace: str | None) -> str:
    from agent_journal.operations.agents.worktrees import journal_root

    event, here = payload.get("hook_event_name"), _text(payload, "cwd") or "."
    home = repo and os.path.expanduser(repo)
    if event == "SessionStart":
        file, place = None, os.path.realpath(home or here)
    elif event in _TOOL_EVENTS and (named := _file(payload)):
        # The file's own worktree answers, which need not be the one the agent stands in.
        file = place = os.path.realpath(os.path.join(here, named))
    else:
        return ""
    root = journal_root(place)
    if root is None or (file and os.path.isdir(file)):
        return ""
    if file and home and root != journal_root(os.path.realpath(home)):
        return ""
    from agent_journal.services.session import Session

    with Session(root, workspace) as session:
        return _notes(session, payload, file) if file else _briefing(session, payload)


def _briefing(session: Session, payload: Json) -> str:
    from agent_journal.operations.agents import notices
    from agent_journal.operations.memory.handshake import handshake
    from agent_journal.render import agent_context
    from agent_journal.render.briefing import compose

    if payload.get("source") in _CONTEXT_LOST and (listener := _listener(payload)):
        notices.forget(session.usage, listener)
    text = agent_context.briefing(handshake(session, compose, HANDSHAKE_BUDGET))
    if agent_context.too_long(text):
        text = agent_context.briefing(handshake(session, compose, HANDSHAKE_BUDGET // 2))
    return text


def _notes(session: Session, payload: Json, file: str) -> str:
    from agent_journal.operations.agents import notices
    from agent_journal.render import agent_context

    listener = _listener(payload)
    untold = notices.untold(session, file, listener)
    fitting = agent_context.fitting(untold.entries)
    news = notices.claim(session.usage, fitting, listener, session.now)
    return agent_context.notes(untold.path, news, untold.total - len(fitting), untold.damage)


def _file(payload: Json) -> str | None:
    given = payload.get("tool_input")
    if not isinstance(given, dict):
        return None
    return _text(given, "file_path") or _text(given, "notebook_path")


def _listener(payload: Json) -> str | None:
    """A subagent shares its parent's `session_id`, but not its context."""
    session = _text(payload, "session_id")
    return session and json.dumps([session, _text(payload, "agent_id")])


def _text(mapping: Json, key: str) -> str | None:
    value = mapping.get(key)
    return value if isinstance(value, str) and value else None


def _warn(message: str) -> None:
    from agent_journal.render.terminal import safe

    with contextlib.suppress(OSError):
        os.write(2, f"warning: {safe(message)}\n".encode())
