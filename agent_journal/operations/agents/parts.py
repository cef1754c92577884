"""Our part of a file that agents read: how it goes into the file's text, and how it comes out.

These files get committed, so a command in them names no path, and does no harm where the program
is missing. Empty text stands for no file.
"""

from __future__ import annotations

import shlex
from collections.abc import Callable
from typing import NamedTuple

from agent_journal.model.callbacks import Warn

PROGRAM = "agent-journal"
TIMEOUT_SECONDS = 30
OWN_SERVER = f"its server {PROGRAM} is set up in a way of its own, which is kept"


class Options(NamedTuple):
    workspace: str | None = None
    remind: bool = False

    @property
    def flags(self) -> list[str]:
        return ["--workspace", self.workspace] if self.workspace else []

    @property
    def hook_flags(self) -> list[str]:
        return self.flags + ["--remind"] * self.remind


class Part(NamedTuple):
    path: str
    add: Callable[[str, Options, Warn], str]
    remove: Callable[[str, Warn], str]
    alternative: str = ""  # a path that is taken instead, if that file exists


def spelled(flags: list[str]) -> str:
    """For the end of a shell's command line."""
    return f" {shlex.join(flags)}" if flags else ""


def without_workspace(words: object) -> object:
    """A server's arguments as install would write them with no options."""
    match words:
        case [*rest, "--workspace", str()]:
            return rest
    return words
