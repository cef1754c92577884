"""The SDK's own client, over stdio, against the installed program."""

import contextlib
import json
import os

from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters

from agent_journal.mcp.replies import LIMIT


class Agent:
    """The SDK checks each reply against its tool's output schema."""

    def __init__(self, portal, client):
        self._portal, self._client = portal, client

    def tools(self):
        return {tool.name: tool for tool in self._portal.call(self._client.list_tools).tools}

    def prompts(self):
        return [prompt.name for prompt in self._portal.call(self._client.list_prompts).prompts]

    def prompt(self, name):
        (message,) = self._portal.call(self._client.get_prompt, name).messages
        return message.content.text

    def ask(self, tool, /, **arguments):
        result = self._portal.call(self._client.call_tool, f"journal_{tool}", arguments)
        (content,) = result.content
        assert not result.is_error, content.text
        assert len(content.text) <= LIMIT
        assert json.loads(content.text) == result.structured_content
        return result.structured_content

    def refusal(self, tool, /, **arguments):
        result = self._portal.call(self._client.call_tool, f"journal_{tool}", arguments)
        assert result.is_error, result
        assert "a bug" not in result.content[0].text
        return result.content[0].text


@contextlib.contextmanager
def connected(folder, *flags, **options):
    arguments = ["journal", "mcp", *map(str, flags)]
    server = StdioServerParameters(command="git", args=arguments, cwd=folder, env=dict(os.environ))
    with (
        start_blocking_portal() as portal,
        portal.wrap_async_context_manager(Client(server, **options)) as client,
    ):
        yield Agent(portal, client)
