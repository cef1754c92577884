"""The group of all commands, and where an error becomes a message and an exit code."""

from __future__ import annotations

import os
import sys
from collections import UserDict
from importlib import import_module
from typing import Any

import click

from agent_journal._version import __version__
from agent_journal.cli import options
from agent_journal.model.errors import EXIT_FAULT, EXIT_USAGE, JournalError, UsageError
from agent_journal.model.kinds import JOURNAL_FOLDER
from agent_journal.output.terminal import complain

DEBUG = "AGENT_JOURNAL_DEBUG"
_INTERRUPTED = 130
_PIPE_CLOSED = 141

# The sections of help, each with its module and its commands. A run loads only the one it needs.
_SECTIONS = {
    "Record": ("writing", "record amend observe invalidate confirm"),
    "Check": ("checking", "status scan decay rule explain reaffirm diff watch"),
    "Read": ("reading", "why search show trace handshake digest site coverage validate"),
    "Prune": ("pruning", "review keep forget restore stats sync curate"),
    "Set up": ("setup", "init import hooks agent mcp lsp completion"),
}
_EVERYDAY = "init record rule status decay explain reaffirm diff why search show scan"
# What people try first, by the command that does it.
_GUESSES = {
    "show": "list ls log",
    "decay": "check lint verify test",
    "record": "add new create",
    "amend": "edit",
    "forget": "archive delete remove rm",
    "search": "find grep",
    "why": "blame",
    "hooks install": "install",
    "reaffirm --accept": "accept",
    "record … --supersedes ID": "supersede",
    "-h": "help",
}


class _Commands(UserDict[str, Any]):
    """It holds the module of each command, and loads the command when that is asked for."""

    def __getitem__(self, name: str) -> click.Command:
        module = import_module(f"{__package__}.{self.data[name]}")
        command: click.Command = getattr(module, "import_" if name == "import" else name)
        return command


_COMMANDS = _Commands(
    {name: module for module, names in _SECTIONS.values() for name in names.split()}
)


def sections() -> dict[str, list[click.Command]]:
    return {
        title: [_COMMANDS[name] for name in names.split()]
        for title, (_, names) in _SECTIONS.items()
    }


class _Program(click.Group):
    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        everyday = _EVERYDAY.split()
        with formatter.section("Everyday commands"):
            rows = [(f"{name:<10}", _COMMANDS[name].get_short_help_str(80)) for name in everyday]
            formatter.write_dl(rows)
        with formatter.section("More commands (COMMAND -h says what each does)"):
            rows = [
                (f"{title:<10}", ", ".join(name for name in names.split() if name not in everyday))
                for title, (_, names) in _SECTIONS.items()
            ]
            formatter.write_dl(rows)

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        for meant, guesses in _GUESSES.items():
            if args[0] in guesses.split() and not ctx.resilient_parsing:
                raise UsageError(f"there is no command {args[0]}: use {ctx.command_path} {meant}")
        return super().resolve_command(ctx, args)


@click.group(
    cls=_Program,
    commands=_COMMANDS,
    invoke_without_command=True,
    subcommand_metavar="[COMMAND [ARGS]...]",
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@options.repo
@options.workspace
@options.no_pager
@click.version_option(__version__, message="agent-journal %(version)s")
def program() -> int:
    """Record why code is as it is, and find out when those reasons go stale."""
    context = click.get_current_context()
    if context.invoked_subcommand is not None:
        return 0
    if not _has_journal():
        raise click.exceptions.NoArgsIsHelpError(context)
    status = _COMMANDS["status"]
    with status.make_context("status", [], parent=context) as inner:
        return int(status.invoke(inner))


def _has_journal() -> bool:
    try:
        with options.open_session() as session:
            return session.current_tree.locate(JOURNAL_FOLDER).kind == "folder"
    except JournalError:
        return False


def run_command(arguments: list[str]) -> int:
    as_git = os.path.basename(sys.argv[0]).startswith("git-journal")
    name = "git-journal" if as_git else "agent-journal"
    try:
        if f"_{name.upper().replace('-', '_')}_COMPLETE" in os.environ:
            program.main(arguments, name)
        # Not `program.main`: it turns a closed pipe into exit 1, which here means damage.
        with program.make_context("git journal" if as_git else name, arguments) as context:
            status = program.invoke(context)
        sys.stdout.flush()
    except click.exceptions.Exit as done:
        return done.exit_code
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        return EXIT_USAGE
    except click.ClickException as error:
        path = getattr(getattr(error, "ctx", None), "command_path", None)
        complain("error", error.format_message() + (f" (see {path} -h)" if path else ""))
        return EXIT_USAGE
    except (click.Abort, KeyboardInterrupt):
        print(file=sys.stderr)
        return _INTERRUPTED
    except BrokenPipeError:
        _close_stdout()
        return _PIPE_CLOSED
    except Exception as error:
        return _failure(error)
    return int(status or 0)


def _failure(error: Exception) -> int:
    if os.environ.get(DEBUG):
        import traceback

        traceback.print_exception(error)
    if isinstance(error, JournalError):
        complain("error", str(error))
        return error.exit_code
    if isinstance(error, OSError | MemoryError):
        complain("error", str(error) or "out of memory")
        _close_stdout()
    else:
        complain("error", f"a bug in agent-journal: {error!r}; {DEBUG}=1 shows where")
    return EXIT_FAULT


def _close_stdout() -> None:
    """Python would flush it once more on the way out, and fail aloud."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
