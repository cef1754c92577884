"""The commands under "Set up": `init`, `import`, `hooks`, `agent`, the servers and `completion`."""

from __future__ import annotations

import shlex
import sys

import click

from agent_journal.cli import options, printing
from agent_journal.cli.options import Command, open_journal, open_session
from agent_journal.cli.printing import answer, command_for, formats
from agent_journal.journal import Journal
from agent_journal.model.errors import UsageError
from agent_journal.setup import HOOKS, hooks_text, init_text

_TARGET = click.Choice(["claude", "codex", "cursor", "gemini", "copilot", "opencode", "agents-md"])
_remind = click.option(
    "--remind",
    is_flag=True,
    help="Before an agent stops, ask once whether a large change held a decision.",
)


# These hand `git journal` and `git-journal` over to the completion of `agent-journal`. That is
# click's own, except in bash.
_COMPLETION_SCRIPTS = {
    "bash": """
# bash cuts words at colons, so PATH:SYMBOL is put together again, and the reply cut likewise.
_agent_journal_completion() {
    local words=() word previous= IFS=$'\\n' kind value
    for word in "${COMP_WORDS[@]:0:COMP_CWORD+1}"; do
        if [[ $word == [:=] || $word == :: || $previous == [:=] || $previous == :: ]]; then
            words[${#words[@]} - 1]+=$word
        else
            words+=("$word")
        fi
        previous=$word
    done
    local last=${words[${#words[@]} - 1]#--*=} typed=
    [[ $last == *:* && $COMP_WORDBREAKS == *:* ]] && typed=${last%:*}:
    COMPREPLY=()
    while IFS=, read -r kind value; do
        case $kind in
            dir) compopt -o dirnames ;;
            file) compopt -o default ;;
            plain) printf -v value %q "${value#"$typed"}" && COMPREPLY+=("$value") ;;
        esac
    done < <(env COMP_WORDS="${words[*]}" COMP_CWORD=$((${#words[@]} - 1)) \\
        _AGENT_JOURNAL_COMPLETE=bash_complete "$1")
}
complete -o nosort -F _agent_journal_completion agent-journal

_git_journal() {
    local at=1
    while [[ ${COMP_WORDS[at]} != journal ]] && ((at < COMP_CWORD)); do ((at++)); done
    local rest=("${COMP_WORDS[@]:at+1}")
    local COMP_CWORD=$((COMP_CWORD - at)) COMP_WORDS=(agent-journal "${rest[@]}")
    _agent_journal_completion agent-journal
}
complete -o nosort -F _agent_journal_completion git-journal
""",
    "zsh": """
_git-journal() { _agent_journal_completion; }
compdef _agent_journal_completion git-journal
""",
    "fish": """
complete --command git-journal --wraps agent-journal
""",
}


_no_hooks = options.switch_off("hooks", "Leave the git hooks alone.")
init = command_for(Journal.init, init_text, _no_hooks, options.stage)


@click.command("import", cls=Command)
@click.argument(
    "paths", metavar="PATH...", nargs=-1, required=True, type=click.Path(readable=False)
)
@click.option("--dry-run", is_flag=True, help="Show what would be imported, and write nothing.")
@options.stage
@formats()
def import_(paths: tuple[str, ...], form: str, **given: bool) -> int:
    """Turn decision records into entries.

    A PATH is a folder of records or a file of one or many, in Markdown, reStructuredText or
    AsciiDoc. The code that they mention is pinned as it was when they were carried out, so that
    decay shows what has changed since. A second run adds only what is new.
    """
    from agent_journal.adopt import text as adopt_text

    return answer(open_journal().import_records(paths, **given), form, adopt_text.report)


hooks = click.Group("hooks", help="Install or remove the git hooks.")
hooks.add_command(command_for(Journal.install_hooks, hooks_text, name="install"))
hooks.add_command(command_for(Journal.uninstall_hooks, hooks_text, name="uninstall"))
hooks.add_command(command_for(Journal.hooks_status, hooks_text, formats(), name="status"))


@hooks.command()
@click.argument("hook", type=click.Choice(HOOKS))
@click.argument("arguments", nargs=-1)
def run(hook: str, arguments: tuple[str, ...]) -> int:
    """Run one hook with git's arguments, as a hook manager does. Exit 3 means: block."""
    from agent_journal.check.git_hook import git_hook

    return git_hook(hook, list(arguments))


agent = click.Group("agent", help="Set up coding agents to read and write the journal.")


@agent.command(cls=Command)
@click.argument("target", type=_TARGET)
@_remind
@options.stage
def install(target: str, remind: bool, stage: bool) -> None:
    """Add the journal to an agent's files, and keep all else in them.

    A client gets the MCP server and the hooks, in its settings for this repository. agents-md
    keeps a marked section in AGENTS.md.
    """
    from agent_journal.agents.install import changes, install

    with open_session() as session:
        result = install(session, target, stage, remind)
    printing.print_result(result, changes)


@agent.command(cls=Command)
@click.argument("target", type=_TARGET, required=False)
@options.stage
def uninstall(target: str | None, stage: bool) -> None:
    """Take out what install added; by default, for every target."""
    from agent_journal.agents.install import changes, uninstall

    with open_session() as session:
        result = uninstall(session, target, stage)
    printing.print_result(result, changes)


@agent.command()
@_remind
@options.repo
@options.workspace
def hook(remind: bool) -> int:
    """Answer a client's hook, whose JSON is on stdin. Always exits 0.

    It gives the handshake at the start, a file's entries when that is read, the alarms that an
    edit raised, and those still open when the agent stops.
    """
    from agent_journal.agents.hook import agent_hook

    place = zip(("--repo", "--workspace"), options.repo_and_workspace(), strict=True)
    flags = [f"{flag}={value}" for flag, value in place if value]
    return agent_hook([*flags, "--remind"] if remind else flags)


@click.command(cls=Command)
def mcp() -> None:
    """Serve the journal to a coding agent, as MCP tools over stdio."""
    try:
        from agent_journal.mcp.server import serve
    except ImportError as error:
        raise _missing_extra("mcp", "version 2 of the MCP SDK", error) from None
    serve(*options.repo_and_workspace())


@click.command(cls=Command)
@click.option("--stdio", is_flag=True, hidden=True, expose_value=False)  # Some editors add it.
def lsp() -> None:
    """Show the journal in an editor, as a language server over stdio."""
    try:
        from agent_journal.lsp.server import serve
    except ImportError as error:
        raise _missing_extra("lsp", "version 3 of pygls", error) from None
    serve(*options.repo_and_workspace())


def _missing_extra(extra: str, library: str, error: ImportError) -> UsageError:
    pip = f"{shlex.quote(sys.executable)} -m pip install"
    return UsageError(
        f"the server needs the extra [{extra}], {library} ({error})\n"
        f'in a clone of agent-journal, run: {pip} ".[{extra}]"'
    )


@click.command()
@click.argument("shell", type=click.Choice(list(_COMPLETION_SCRIPTS)))
def completion(shell: str) -> None:
    """Print the script that completes commands, flags, ids and refs in a shell."""
    from click.shell_completion import FishComplete, ZshComplete

    completer = {"zsh": ZshComplete, "fish": FishComplete}.get(shell)
    program = click.get_current_context().find_root().command
    own = completer and completer(program, {}, "agent-journal", "_AGENT_JOURNAL_COMPLETE")
    printing.print_plain((own.source() if own else "") + _COMPLETION_SCRIPTS[shell])
