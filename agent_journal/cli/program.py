"""The group of all commands, in the order that help lists them."""

from __future__ import annotations

from collections import UserDict
from importlib import import_module
from typing import Any

import click

from agent_journal._version import __version__
from agent_journal.cli import common
from agent_journal.model.errors import JournalError, UsageError
from agent_journal.model.kinds import JOURNAL_FOLDER

# Each command as `module.function`. A run loads the module of its own command only.
_SECTIONS = {
    "Record": "writing.record writing.amend writing.observe writing.invalidate writing.confirm",
    "Check": (
        "reading.status adoption.scan checking.decay checking.rule checking.explain "
        "reaffirming.reaffirm checking.diff checking.watch"
    ),
    "Read": (
        "reading.why memory.search reading.show reading.trace memory.handshake adoption.digest "
        "adoption.site reading.coverage reading.validate"
    ),
    "Prune": (
        "memory.review memory.keep memory.forget memory.restore memory.stats memory.sync "
        "memory.curate"
    ),
    "Set up": (
        "setup.init adoption.import_ setup.hooks agents.agent agents.mcp agents.lsp "
        "setup.completion"
    ),
}
_PLACES = {
    place.partition(".")[2].rstrip("_"): place
    for places in _SECTIONS.values()
    for place in places.split()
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


def _load(place: str) -> click.Command:
    module, _, function = place.partition(".")
    command: click.Command = getattr(import_module(f"{__package__}.{module}"), function)
    return command


def sections() -> dict[str, list[click.Command]]:
    return {title: list(map(_load, places.split())) for title, places in _SECTIONS.items()}


class _Commands(UserDict[str, Any]):
    def __getitem__(self, name: str) -> click.Command:
        return _load(self.data[name])


class _Program(click.Group):
    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        everyday = [_load(_PLACES[name]) for name in _EVERYDAY.split()]
        with formatter.section("Everyday commands"):
            formatter.write_dl([(f"{c.name:<10}", c.get_short_help_str(80)) for c in everyday])
        with formatter.section("More commands (COMMAND -h says what each does)"):
            names = {
                title: [c.name or "" for c in group if c not in everyday]
                for title, group in sections().items()
            }
            formatter.write_dl([(f"{title:<10}", ", ".join(names[title])) for title in names])

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        for meant, guesses in _GUESSES.items():
            if args[0] in guesses.split() and not ctx.resilient_parsing:
                raise UsageError(f"there is no command {args[0]}: use {ctx.command_path} {meant}")
        return super().resolve_command(ctx, args)


@click.group(
    cls=_Program,
    commands=_Commands(_PLACES),
    invoke_without_command=True,
    subcommand_metavar="[COMMAND [ARGS]...]",
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@common.repo
@common.workspace
@common.no_pager
@click.version_option(__version__, message="agent-journal %(version)s")
def program(**place: str | None) -> int:
    """Record why code is as it is, and find out when those reasons go stale."""
    context = click.get_current_context()
    if context.invoked_subcommand is not None:
        return 0
    if not _has_journal():
        raise click.exceptions.NoArgsIsHelpError(context)
    status = _load(_PLACES["status"])
    with status.make_context("status", [], parent=context) as inner:
        return int(status.invoke(inner))


def _has_journal() -> bool:
    try:
        with common.open_session() as session:
            return session.current_tree.locate(JOURNAL_FOLDER).kind == "folder"
    except JournalError:
        return False
