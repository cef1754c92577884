"""The one place where an error becomes a message and an exit code."""

from __future__ import annotations

import os
import sys

import click

from agent_journal.cli.program import program
from agent_journal.model.errors import EXIT_FAULT, EXIT_USAGE, JournalError
from agent_journal.output.terminal import complain

DEBUG = "AGENT_JOURNAL_DEBUG"

_INTERRUPTED = 130
_PIPE_CLOSED = 141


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
