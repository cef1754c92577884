"""The server: the tools on the official SDK, over stdio, behind one error boundary."""

from __future__ import annotations

import asyncio
import os
import signal
import traceback
from concurrent.futures import ThreadPoolExecutor
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints, is_typeddict

from mcp import stdio_server, types
from mcp.server import Server, ServerRequestContext

from agent_journal import results
from agent_journal._version import __version__
from agent_journal.agents.guidance import INSTRUCTIONS
from agent_journal.mcp import arguments, replies
from agent_journal.mcp.calls import call
from agent_journal.mcp.tools import TOOLS, Tool
from agent_journal.model.errors import JournalError
from agent_journal.model.records import Json

# The schema of a tool's reply, from the type of its result.

_JSON_TYPES: dict[object, str] = {
    str: "string",
    int: "integer",
    float: "number",
    bool: "boolean",
    list: "array",
    dict: "object",
    NoneType: "null",
}


def of_result(result: type) -> Json:
    """The keys that are the result's own, one level deep.

    In full depth the schemas would be ten times the size of all else in the list of tools.
    """
    shared = get_type_hints(results.ReadResult)
    own = {key: hint for key, hint in get_type_hints(result).items() if key not in shared}
    return {"type": "object", "properties": {key: {"type": _type(h)} for key, h in own.items()}}


def _type(hint: object) -> str | list[str]:
    origin = get_origin(hint)
    if origin in (Union, UnionType):
        names = list(dict.fromkeys(str(_type(each)) for each in get_args(hint)))
        return names if len(names) > 1 else names[0]
    if origin is Literal:
        return _JSON_TYPES[type(get_args(hint)[0])]
    return "object" if is_typeddict(hint) else _JSON_TYPES[origin or hint]


def serve(repo: str | None, workspace: str | None) -> None:
    """Serve until stdin closes. Meanwhile the SDK keeps stray output and children off the wire."""
    home = repo or os.getcwd()
    # The thread that reads stdin cannot be interrupted, and every write is atomic.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    # One worker: calls take effect in the order they came, and pings are answered meanwhile.
    with ThreadPoolExecutor(1) as worker:
        asyncio.run(_run(worker, home, workspace))


async def _run(worker: ThreadPoolExecutor, home: str, workspace: str | None) -> None:
    async def list_tools(
        context: ServerRequestContext[Any], params: types.PaginatedRequestParams | None
    ) -> types.ListToolsResult:
        return types.ListToolsResult(tools=[_announced(tool) for tool in TOOLS.values()])

    async def call_tool(
        context: ServerRequestContext[Any], params: types.CallToolRequestParams
    ) -> types.CallToolResult:
        request = home, workspace, params.name, params.arguments or {}
        return await asyncio.wrap_future(worker.submit(_answer, *request))

    server: Server[Any] = Server(
        "agent-journal",
        version=__version__,
        instructions=INSTRUCTIONS,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )
    async with stdio_server() as (incoming, outgoing):
        await server.run(incoming, outgoing, server.create_initialization_options())


def _announced(tool: Tool) -> types.Tool:
    return types.Tool(
        name=tool.name,
        description=tool.description,
        input_schema=arguments.schema(tool.arguments),
        output_schema=of_result(tool.result),
        annotations=types.ToolAnnotations(
            read_only_hint=not tool.writes,
            destructive_hint=tool.effect == "overrules" if tool.writes else None,
            open_world_hint=False,
        ),
    )


def _answer(home: str, workspace: str | None, name: str, given: Json) -> types.CallToolResult:
    try:
        reply = call(home, workspace, name, given)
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
