"""The server, on the official SDK over stdio, and the way of one call from request to reply."""

from __future__ import annotations

import asyncio
import contextlib
import gc
import os
import signal
import traceback
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from mcp import MCPError, stdio_server, types
from mcp.server import Server, ServerRequestContext

from agent_journal import results
from agent_journal._version import __version__
from agent_journal.agents import guidance
from agent_journal.git.repository import Repository, checkout_around
from agent_journal.journal import Journal
from agent_journal.mcp import replies
from agent_journal.mcp.refusals import check_write
from agent_journal.mcp.tools import TOOLS, Tool, cited_refs
from agent_journal.model.errors import NO_REPOSITORY, JournalError, UsageError
from agent_journal.model.records import Json
from agent_journal.model.wording import clip, listing, near, suggestion
from agent_journal.session import Session

T = TypeVar("T")


def serve(repo: str | None, workspace: str | None) -> None:
    """Serve until stdin closes. Meanwhile the SDK keeps stray output and children off the wire."""
    home = repo or os.getcwd()
    # The thread that reads stdin cannot be interrupted, and every write is atomic.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    # A call leaves its session behind in reference cycles, which hold few objects but much memory.
    # So they are collected after each call, which is quick once the loaded modules are left out.
    gc.freeze()
    # One worker: calls take effect in the order they came, and pings are answered meanwhile.
    with ThreadPoolExecutor(1) as worker:
        asyncio.run(_run(worker, home, workspace))


async def _run(worker: ThreadPoolExecutor, home: str, workspace: str | None) -> None:
    async def list_tools(
        context: ServerRequestContext[object], params: types.PaginatedRequestParams | None
    ) -> types.ListToolsResult:
        return types.ListToolsResult(tools=[_announced(tool) for tool in TOOLS.values()])

    async def call_tool(
        context: ServerRequestContext[object], params: types.CallToolRequestParams
    ) -> types.CallToolResult:
        tool = _named("tool", params.name, TOOLS)
        answer = worker.submit(_answer, home, workspace, tool, params.arguments or {})
        worker.submit(gc.collect)
        return await asyncio.wrap_future(answer)

    prompts = guidance.prompts(f"--workspace {workspace}" if workspace else "")

    async def list_prompts(
        context: ServerRequestContext[object], params: types.PaginatedRequestParams | None
    ) -> types.ListPromptsResult:
        listed = [types.Prompt(name=name, description=p.description) for name, p in prompts.items()]
        return types.ListPromptsResult(prompts=listed)

    async def get_prompt(
        context: ServerRequestContext[object], params: types.GetPromptRequestParams
    ) -> types.GetPromptResult:
        text = types.TextContent(type="text", text=_named("prompt", params.name, prompts).text)
        return types.GetPromptResult(messages=[types.PromptMessage(role="user", content=text)])

    server: Server[object] = Server(
        "agent-journal",
        version=__version__,
        instructions=guidance.INSTRUCTIONS,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
        on_list_prompts=list_prompts,
        on_get_prompt=get_prompt,
    )
    async with stdio_server() as (incoming, outgoing):
        await server.run(incoming, outgoing, server.create_initialization_options())


def _named(noun: str, name: str, known: Mapping[str, T]) -> T:
    """The protocol makes an unknown name an error of its own, and not a tool's result."""
    if name not in known:
        hint = suggestion(near(name, known, 1))
        raise MCPError(types.INVALID_PARAMS, f"there is no {noun} {clip(name, 60)!r}{hint}")
    return known[name]


def _announced(tool: Tool) -> types.Tool:
    return types.Tool(
        name=tool.name,
        description=tool.description,
        input_schema=tool.input_schema,
        output_schema=tool.output_schema,
        annotations=types.ToolAnnotations(
            read_only_hint=not tool.writes,
            destructive_hint=tool.effect == "overrules" if tool.writes else None,
            open_world_hint=False,
        ),
    )


def _answer(home: str, workspace: str | None, tool: Tool, given: Json) -> types.CallToolResult:
    """The one place where an error becomes a tool's result."""
    try:
        reply = _call(home, workspace, tool, given)
    except (JournalError, OSError) as error:
        message = str(error)
    except Exception as error:
        traceback.print_exception(error)
        message = f"a bug in agent-journal, not in your call: {error!r}"
    else:
        text = types.TextContent(type="text", text=replies.as_text(reply))
        return types.CallToolResult(content=[text], structured_content=reply)
    text = types.TextContent(type="text", text=replies.failure(message))
    return types.CallToolResult(content=[text], is_error=True)


def _call(home: str, workspace: str | None, tool: Tool, given: Json) -> Json:
    """`home` and `workspace` are the server's own. Errors say what to correct."""
    values = tool.read(given)
    asked, is_brief = values.pop("repo", None), values.pop("brief", False)
    paths = cited_refs(values, ("codebase", "document", "file"))
    paths += [values[name] for name in ("path", "ref", "key") if name in values]
    root = _worktree_of_paths(_served_worktree(home, asked), paths, may_move=asked is None)
    workspace = values.pop("workspace", workspace)
    # An agent cannot see where the server stands, so its paths start from the worktree's root.
    journal = Journal(root, workspace, cwd=root)
    try:
        if tool.writes:
            with Session(root, workspace) as session:
                check_write(session, tool, values)
        result: Json = dict(tool.call(journal, values))
    except JournalError as error:
        raise UsageError(tool.respelled(str(error))) from error
    result["warnings"] = list(map(tool.respelled, result["warnings"]))
    if tool.writes:
        return replies.bounded(result | {"file": os.path.join(root, *result["path"].split("/"))})
    reply = {"notice": replies.NOTICE, **(replies.brief(result) if is_brief else result)}
    return replies.bounded(reply, lambda: _newest_alarms(journal, result))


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


def _served_worktree(home: str, asked: str | None) -> str:
    """The root of the server's worktree, or of the `asked` one of the same repository."""
    try:
        ours = Repository(home)
    except UsageError as error:
        cause = f"{home} is not in a git repository" if error.code == NO_REPOSITORY else error
        raise UsageError(
            f"the server was started in {home}, where there is no repository to serve "
            f"({cause}): a person has to start it in one"
        ) from None
    start = ours.root or ours.git_dir
    if asked is None:
        return start
    try:
        theirs = Repository(os.path.join(start, os.path.expanduser(asked)))
    except (UsageError, ValueError):
        theirs = None
    if theirs and theirs.root and os.path.samefile(theirs.common_dir, ours.common_dir):
        return theirs.root
    raise UsageError(
        f"repo {clip(asked, 200)!r} is not a worktree of this repository; "
        f"it has {listing(ours.worktrees(), 10)}"
    )


def _worktree_of_paths(root: str, paths: list[str], *, may_move: bool) -> str:
    """The worktree that `paths` lie in. With `may_move`, an absolute one may lead elsewhere."""
    here = os.path.realpath(root)
    named: dict[str, str] = {}
    for path in (os.path.expanduser(path) for path in paths if "\0" not in path):
        top = checkout_around(os.path.realpath(os.path.join(here, path)))
        if top is None:
            continue
        if top != here and top not in map(os.path.realpath, Repository(root).worktrees()):
            continue
        if top != here and not (may_move and os.path.isabs(path)):
            raise UsageError(
                f"{clip(path, 200)} is in another worktree: pass {top} as repo, and give paths "
                "from its root"
            )
        if os.path.isabs(path):
            named[top] = clip(path, 200)
    if len(named) > 1:
        raise UsageError(f"{' and '.join(named.values())} are in different worktrees: pick one")
    return next((top for top in named if top != here), root)
