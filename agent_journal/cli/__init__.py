"""The programs `git-journal` and `agent-journal`."""

from __future__ import annotations

import gc
import io
import os
import sys


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            _set_encoding(stream)
    # Records are many small objects without cycles; at its default rate the collector takes a
    # third of the time of a large run.
    gc.set_threshold(1_000_000, 10, 10)
    try:
        status = _dispatch(sys.argv[1:])
    except KeyboardInterrupt:
        status = 130
    gc.freeze()
    sys.exit(status)


def _set_encoding(stream: io.TextIOWrapper) -> None:
    """Files and pipes get UTF-8, where Python would use the locale or Windows's code page."""
    is_chosen = stream.isatty() or os.environ.get("PYTHONIOENCODING")
    stream.reconfigure(encoding=None if is_chosen else "utf-8", errors="backslashreplace")


def _dispatch(arguments: list[str]) -> int:
    """Hooks go around click, which is slow to load and exits 2, to which their callers react."""
    match arguments:
        case ["hooks", "run", name, *rest] if not any(word.startswith("-") for word in rest):
            # The script of an earlier release passes its file's name, such as `pre-commit-user`.
            for hook in ("pre-commit", "post-merge", "post-rewrite"):
                if hook in name:
                    from agent_journal.check.git_hook import git_hook

                    return git_hook(hook, rest)
    at = _command_at(arguments)
    if arguments[at : at + 2] == ["agent", "hook"]:
        if {"-h", "--help"}.isdisjoint(arguments):
            from agent_journal.agents.hook import agent_hook

            return agent_hook(arguments[:at] + arguments[at + 2 :])
        arguments = ["agent", "hook", "-h"]
    from agent_journal.cli.program import run_command

    return run_command(arguments)


def _command_at(arguments: list[str]) -> int:
    """Where the command's name stands, after any options."""
    at = 0
    while at < len(arguments) and arguments[at].startswith("-"):
        at += 2 if arguments[at] in ("--repo", "--workspace") else 1
    return at
