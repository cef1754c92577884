"""`mcp`, `lsp` and `agent`."""

from __future__ import annotations

import shlex
import sys

import click

from agent_journal.cli import common
from agent_journal.model.errors import UsageError

_TARGET = click.Choice(["claude", "codex", "cursor", "gemini", "copilot", "opencode", "agents-md"])
_remind = click.option(
    "--remind",
    is_flag=True,
    help="Before an agent stops, ask once whether a large change held a decision.",
)


@click.command()
@common.in_repository
def mcp() -> None:
    """Serve the journal to a coding agent, as MCP tools over stdio."""
    try:
        from agent_journal.mcp.server import serve
    except ImportError as error:
        raise _missing_extra("mcp", "version 2 of the MCP SDK", error) from None
    serve(*common.repo_and_workspace(click.get_current_context()))


@click.command()
@click.option("--stdio", is_flag=True, hidden=True, expose_value=False)  # Some editors add it.
@common.in_repository
def lsp() -> None:
    """Show the journal in an editor, as a language server over stdio."""
    try:
        from agent_journal.lsp.server import serve
    except ImportError as error:
        raise _missing_extra("lsp", "version 3 of pygls", error) from None
    serve(*common.repo_and_workspace(click.get_current_context()))


def _missing_extra(extra: str, library: str, error: ImportError) -> UsageError:
    pip = f"{shlex.quote(sys.executable)} -m pip install"
    return UsageError(
        f"the server needs the extra [{extra}], {library} ({error})\n"
        f'in a clone of agent-journal, run: {pip} ".[{extra}]"'
    )


@click.group()
def agent() -> None:
    """Set up coding agents to read and write the journal."""


@agent.command()
@click.argument("target", type=_TARGET)
@_remind
@common.stage
@common.in_repository
def install(target: str, remind: bool, stage: bool) -> None:
    """Add the journal to an agent's files, and keep all else in them.

    A client gets the MCP server and the hooks, in its settings for this repository. agents-md
    keeps a marked section in AGENTS.md.
    """
    from agent_journal.agents.install import changes, install

    with common.open_session() as session:
        result = install(session, target, stage, remind)
    common.print_result(result, changes)


@agent.command()
@click.argument("target", type=_TARGET, required=False)
@common.stage
@common.in_repository
def uninstall(target: str | None, stage: bool) -> None:
    """Take out what install added; by default, for every target."""
    from agent_journal.agents.install import changes, uninstall

    with common.open_session() as session:
        result = uninstall(session, target, stage)
    common.print_result(result, changes)


@agent.command()
@_remind
@common.repo
@common.workspace
def hook(remind: bool, **place: str | None) -> int:
    """Answer a client's hook, whose JSON is on stdin. Always exits 0.

    It gives the handshake at the start, a file's entries when that is read, the alarms that an
    edit raised, and those still open when the agent stops.
    """
    from agent_journal.agents.hook import agent_hook

    flags = [f"--{name}={value}" for name, value in place.items() if value]
    return agent_hook(flags + ["--remind"] * remind)
