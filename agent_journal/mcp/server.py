"""The server: the tools on the official SDK, over stdio, behind one error boundary."""

from __future__ import annotations

import asyncio
import gc
import os
import signal
import traceback
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from types import NoneType, UnionType
from typing import Literal, TypeVar, Union, get_args, get_origin, get_type_hints, is_typeddict

from mcp import MCPError, stdio_server, types
from mcp.server import Server, ServerRequestContext

from agent_journal import results
from agent_journal._version import __version__
from agent_journal.agents import guidance
from agent_journal.mcp import arguments, replies
from agent_journal.mcp.calls import call
from agent_journal.mcp.tools import TOOLS, Tool
from agent_journal.model.errors import JournalError
from agent_journal.model.records import Json
from agent_journal.model.wording import clip, near, suggestion

T = TypeVar("T")

_JSON_TYPES: dict[object, str] = {
    str: "string",
    int: "integer",
    float: "number",
    bool: "boolean",
    list: "array",
    dict: "object",
    NoneType: "null",
}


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
        input_schema=arguments.schema(tool.arguments),
        output_schema=_output_schema(tool.result),
        annotations=types.ToolAnnotations(
            read_only_hint=not tool.writes,
            destructive_hint=tool.effect == "overrules" if tool.writes else None,
            open_world_hint=False,
        ),
    )


def _answer(home: str, workspace: str | None, tool: Tool, given: Json) -> types.CallToolResult:
    try:
        reply = call(home, workspace, tool, given)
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


def _output_schema(result: type) -> Json:
    """The keys that are the result's own, one level deep.

    In full depth the schemas would be ten times the size of all else in the list of tools.
    """
    shared = get_type_hints(results.ReadResult)
    own = {key: hint for key, hint in get_type_hints(result).items() if key not in shared}
    return {
        "type": "object",
        "properties": {key: {"type": _json_type(h)} for key, h in own.items()},
    }


def _json_type(hint: object) -> str | list[str]:
    origin = get_origin(hint)
    if origin in (Union, UnionType):
        names = list(dict.fromkeys(str(_json_type(each)) for each in get_args(hint)))
        return names if len(names) > 1 else names[0]
    if origin is Literal:
        return _JSON_TYPES[type(get_args(hint)[0])]
    return "object" if is_typeddict(hint) else _JSON_TYPES[origin or hint]
