"""The errors that the tool raises on purpose, each with the exit code it stands for."""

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
