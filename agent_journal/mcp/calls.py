"""One call of a tool, from what the agent sent to the reply."""

from __future__ import annotations

import os

from agent_journal.journal import Journal
from agent_journal.mcp import arguments
from agent_journal.mcp.tools import TOOLS
from agent_journal.model.errors import JournalError, UsageError
from agent_journal.model.records import Json
from agent_journal.model.wording import clip, near, suggestion
from agent_journal.operations.agents.worktrees import worktree
from agent_journal.render import agent_reply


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
    root = worktree(home, values.pop("repo", None))
    # An agent cannot see where the server stands, so its paths start from the worktree's root.
    journal = Journal(root, values.pop("workspace", workspace), cwd=root)
    try:
        result: Json = dict(tool.call(journal, arguments.Values(values)))
    except JournalError as error:
        raise type(error)(
            arguments.respelled(str(error), tool.arguments), code=error.code
        ) from error
    result["warnings"] = [arguments.respelled(text, tool.arguments) for text in result["warnings"]]
    if tool.writes:
        result["file"] = os.path.join(root, *result["path"].split("/"))
    return agent_reply.bounded(result if tool.writes else agent_reply.labelled(result))
