"""What passes between an agent's client and the hook, and each client's JSON for it."""

from __future__ import annotations

import contextlib
import json
import re
from typing import Literal, NamedTuple

from agent_journal.model.records import Json

Moment = Literal["start", "before-tool", "after-tool", "compact", "stop"]

_MOMENTS: dict[str, Moment] = {
    "sessionstart": "start",
    "subagentstart": "start",
    "pretooluse": "before-tool",
    "posttooluse": "after-tool",
    "posttoolusefailure": "after-tool",
    "aftertool": "after-tool",
    "precompact": "compact",
    "stop": "stop",
    "agentstop": "stop",
    "subagentstop": "stop",
    "afteragent": "stop",
}
# Copilot CLI names no event where a hook is set up in camelCase. These keys give it away.
_UNNAMED = {
    "toolResult": "postToolUse",
    "stopReason": "agentStop",
    "source": "sessionStart",
    "agentName": "subagentStart",  # however it is set up
}
_READERS = {"read", "read_file", "view"}
_SHELLS = {"bash", "powershell", "shell", "run_shell_command", "run_in_terminal"}
_PATH_KEYS = ("file_path", "notebook_path", "filePath", "path")
_PATH_LISTS = ("files", "replacements")
_PATCH_KEYS = ("command", "input", "patch", "patchText")
_PATCHED = re.compile(r"^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+?)\s*$", re.MULTILINE)
_COMMITS = re.compile(r"\bgit\b[^\n;&|]{0,200} commit\b")
_MAX_FILES = 50


class Listener(NamedTuple):
    """Who is told. Both names are None where the client gives no id."""

    session: str | None
    context: str | None  # A subagent shares its parent's session, but not its context.
    is_subagent: bool = False


class Event(NamedTuple):
    moment: Moment | None
    name: str
    folder: str
    listener: Listener
    source: str  # of a start
    files: list[str]  # as the tool was given them
    may_write: bool
    commits: int  # how many times its shell command says `git commit`
    may_continue: bool  # at a stop, whether the agent may be sent back to work

    @property
    def is_about_tool(self) -> bool:
        return self.moment in ("before-tool", "after-tool")

    @property
    def needs_answer(self) -> bool:
        if self.is_about_tool:
            return bool(self.files) or self.may_write
        return self.may_continue if self.moment == "stop" else self.moment is not None


def read(payload: Json) -> Event:
    name = _text(payload, "hook_event_name", "hookEventName")
    if name is None and "sessionId" in payload:
        name = next((event for key, event in _UNNAMED.items() if key in payload), None)
    moment = _MOMENTS.get((name or "").lower())
    session = _text(payload, "session_id", "sessionId", "conversation_id")
    subagent = _text(payload, "agent_id", "agentId", "subagent_type")  # Cursor gives no id.
    if subagent and subagent == session:  # Copilot CLI gives a subagent a session of its own.
        session = _text(payload, "parent_agent_id") or session
        if moment == "stop":  # It drops that session's answer, and then sends SubagentStop.
            moment = None
    tool = (_text(payload, "tool_name", "toolName") or "").lower()
    given = payload.get("tool_input", payload.get("toolArgs"))
    files = _files(given)
    writes = tool in _SHELLS or (bool(files) and tool not in _READERS)
    was_sent_back = payload.get("stop_hook_active") or payload.get("loop_count")
    return Event(
        moment,
        name or "",
        _text(payload, "cwd") or next(iter(_texts(payload.get("workspace_roots"))), "."),
        Listener(session, session and json.dumps([session, subagent]), bool(subagent)),
        _text(payload, "source") or "startup",
        files,
        may_write=writes and moment == "after-tool",
        commits=len(_COMMITS.findall(str(given))) if tool in _SHELLS else 0,
        # Without a session nothing is remembered, and so nothing would end a loop.
        may_continue=bool(session)
        and not was_sent_back
        and payload.get("modified_files") != []
        and payload.get("status") not in ("aborted", "error"),
    )


def reply(payload: Json, event: Event, text: str) -> Json:
    """The payload says which client asks: a client may be running another's hooks."""
    is_stop = event.moment == "stop"
    if "cursor_version" in payload or "conversation_id" in payload:
        return {"followup_message" if is_stop else "additional_context": text}
    flat = {"decision": "block", "reason": text} if is_stop else {"additionalContext": text}
    nested = {"hookSpecificOutput": {"hookEventName": event.name, **flat}}
    # Copilot CLI reads the flat form and VS Code the nested one, and their payloads are alike.
    # Codex refuses a key that it does not know, and like Claude Code it sends no timestamp.
    if "timestamp" in payload or "sessionId" in payload:
        return flat | nested
    return flat if is_stop else nested


def _files(given: object) -> list[str]:
    if isinstance(given, str):
        with contextlib.suppress(ValueError, RecursionError):
            given = json.loads(given)
    if not isinstance(given, dict):
        given = {"patch": given}
    found = _texts([given])
    for key in _PATH_LISTS:
        found += _texts(given.get(key))
    for key in _PATCH_KEYS:
        patch = given.get(key)
        for text in _texts(patch if isinstance(patch, list) else [patch]):
            found += _PATCHED.findall(text) if "*** Begin Patch" in text else []
    return list(dict.fromkeys(found))[:_MAX_FILES]


def _texts(items: object) -> list[str]:
    """Of a list, each text, and the path in each object."""
    listed = items if isinstance(items, list) else []
    found = (_text(item, *_PATH_KEYS) if isinstance(item, dict) else item for item in listed)
    return [text for text in found if text and isinstance(text, str)]


def _text(mapping: Json, *keys: str) -> str | None:
    return next((v for v in map(mapping.get, keys) if v and isinstance(v, str)), None)
