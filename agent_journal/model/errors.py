"""The errors that the tool raises on purpose, with their exit codes, and problems in files."""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal, NamedTuple

if TYPE_CHECKING:
    from agent_journal import results

EXIT_DAMAGED = 1
EXIT_USAGE = 2
EXIT_GATE = 3
EXIT_FAULT = 4

NO_REPOSITORY = "no-repository"
COMMITTED = "committed"  # the caller may amend only what was never committed
STALE = "stale"  # someone else changed the file first


class JournalError(Exception):
    """Base of every error raised on purpose. Its message names the cause, for people.

    `code` is for programs, and is set where a caller has to tell one cause from another.
    """

    exit_code = EXIT_FAULT

    def __init__(self, *args: object, code: str = "") -> None:
        super().__init__(*args)
        self.code = code


class UsageError(JournalError):
    """The request cannot be served as it stands: bad input, no repository, a refused write."""

    exit_code = EXIT_USAGE


class DamageError(JournalError):
    """The journal holds unreadable files, and this request needs all of it."""

    exit_code = EXIT_DAMAGED


class MachineError(JournalError):
    """The machine failed: a full disk, no git, a broken repository."""


ProblemCode = Literal[
    "invalid", "newer-schema", "too-many-citations", "duplicate-id", "secret", "not-fetched"
]


class Problem(NamedTuple):
    """What is wrong with a file of the journal, and on which line."""

    path: str
    line: int
    message: str
    code: ProblemCode = "invalid"
    other_path: str = ""  # for a duplicate id, the other file that has it

    def to_json(self) -> results.Damage:
        return {"path": self.path, "line": self.line, "message": self.message}

    def __str__(self) -> str:
        return f"{self.path}:{self.line}: {self.message}"
