"""`mcp` and `agent`."""

from __future__ import annotations

import shlex
import sys

import click

from agent_journal.cli import common
from agent_journal.model.errors import UsageError
from agent_journal.render import agent_setup

_TARGET = click.Choice(["claude", "agents-md"])


@click.command()
@common.in_repository
def mcp() -> None:
    """Serve the journal to a coding agent, as MCP tools over stdio."""
    try:
        from agent_journal.mcp.server import serve
    except ImportError as error:
        pip = f"{shlex.quote(sys.executable)} -m pip install"
        raise UsageError(
            f"the server needs the extra [mcp], version 2 of the MCP SDK ({error})\n"
            f'in a clone of agent-journal, run: {pip} ".[mcp]"'
        ) from None
    serve(*common.repo_and_workspace(click.get_current_context()))


@click.group()
def agent() -> None:
    """Set up coding agents to read and write the journal."""


@agent.command()
@click.argument("target", type=_TARGET)
@common.stage
@common.in_repository
def install(target: str, stage: bool) -> None:
    """Add the journal to an agent's files, and keep all else in them.

    claude adds hooks to .claude/settings.json and the server to .mcp.json. agents-md keeps a
    marked section in AGENTS.md.
    """
    from agent_journal.operations.agents.install import install

    with common.open_session() as session:
        result = install(session, target, stage)
    common.done(result, agent_setup.changes)


@agent.command()
@click.argument("target", type=_TARGET, required=False)
@common.stage
@common.in_repository
def uninstall(target: str | None, stage: bool) -> None:
    """Take out what install added; by default, for both targets."""
    from agent_journal.operations.agents.install import uninstall

    with common.open_session() as session:
        result = uninstall(session, target, stage)
    common.done(result, agent_setup.changes)


@agent.command()
@common.repo
@common.workspace
def hook(**place: str | None) -> int:
    """Answer a Claude Code hook, whose JSON is on stdin. Always exits 0.

    It gives the handshake at SessionStart, and the entries on a file when that is read or edited,
    each once a session.
    """
    from agent_journal.entrypoints.agent_hook import agent_hook

    return agent_hook([f"--{name}={value}" for name, value in place.items() if value])
