"""One call of a tool, from what the agent sent to the reply."""

from __future__ import annotations

import contextlib
import os

from agent_journal import results
from agent_journal.journal import Journal
from agent_journal.mcp import arguments, references
from agent_journal.mcp.tools import TOOLS, Tool
from agent_journal.model.errors import JournalError, UsageError
from agent_journal.model.records import Json
from agent_journal.model.wording import clip, near, suggestion
from agent_journal.operations.agents.near_misses import refuse_near_misses
from agent_journal.operations.agents.worktrees import holder, worktree
from agent_journal.render import agent_brief, agent_reply
from agent_journal.services.session import Session


def call(home: str, workspace: str | None, name: str, given: Json) -> Json:
    """`home` and `workspace` are the server's own. Errors say what to correct."""
    tool = TOOLS.get(name)
    if tool is None:
        raise UsageError(f"there is no tool {clip(name, 60)!r}{suggestion(near(name, TOOLS, 1))}")
    if tool.writes and "author" in given:
        given = dict(given)
        if given.pop("author") not in ("agent", None):
            raise UsageError("leave out author: what this server writes is always by 'agent'")
    values = arguments.read(tool.arguments, given)
    asked, is_brief = values.pop("repo", None), values.pop("brief", False)
    root = holder(worktree(home, asked), references.paths(values), may_move=asked is None)
    workspace = values.pop("workspace", workspace)
    # An agent cannot see where the server stands, so its paths start from the worktree's root.
    journal = Journal(root, workspace, cwd=root)
    try:
        if tool.writes:
            _check_ids(root, workspace, tool, values)
        result: Json = dict(tool.call(journal, arguments.Values(values)))
    except JournalError as error:
        raise type(error)(_respelled(str(error), tool), code=error.code) from error
    result["warnings"] = [_respelled(text, tool) for text in result["warnings"]]
    if tool.writes:
        return agent_reply.bounded(
            result | {"file": os.path.join(root, *result["path"].split("/"))}
        )
    reply = agent_reply.labelled(agent_brief.brief(result) if is_brief else result)
    return agent_reply.bounded(reply, lambda: _newest_alarms(journal, result))


def _check_ids(root: str, workspace: str | None, tool: Tool, values: Json) -> None:
    names_target = any(argument.name == "id" and argument.required for argument in tool.own)
    if named := references.record_ids(values, with_id=names_target):
        with Session(root, workspace) as session:
            refuse_near_misses(session, named)


def _newest_alarms(journal: Journal, result: Json) -> list[results.Finding]:
    """What the agent's own work is likely to have raised: uncommitted, or in the last commit."""
    against = result.get("against", {"kind": "worktree"})
    found: list[results.Finding] = []
    if against["kind"] != "commit":
        with contextlib.suppress(JournalError):
            found += journal.decay(changed=True, staged=against["kind"] == "staged")["findings"]
    with contextlib.suppress(JournalError):  # It may have no parent.
        last = against.get("commit") or "HEAD"
        found += journal.diff(f"{last}~", last)["broken"]
    return found


def _respelled(message: str, tool: Tool) -> str:
    return arguments.respelled(message, tool.arguments)
