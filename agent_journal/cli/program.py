"""The group of all commands, in the order that help lists them."""

from __future__ import annotations

from collections import UserDict
from importlib import import_module
from typing import Any

import click

from agent_journal._version import __version__
from agent_journal.cli import common

# Each command as `module.function`. A run loads the module of its own command only.
_SECTIONS = {
    "Record": "writing.record writing.amend writing.observe writing.invalidate writing.confirm",
    "Check": (
        "adoption.scan checking.decay checking.rule checking.explain reaffirming.reaffirm "
        "checking.diff checking.watch"
    ),
    "Read": (
        "reading.why memory.search reading.show reading.trace memory.handshake adoption.digest "
        "adoption.site reading.coverage reading.validate"
    ),
    "Prune": (
        "memory.review memory.keep memory.forget memory.restore memory.stats memory.sync "
        "memory.curate"
    ),
    "Set up": "setup.init adoption.import_ setup.hooks agents.agent agents.mcp setup.completion",
}
_PLACES = {
    place.partition(".")[2].rstrip("_"): place
    for places in _SECTIONS.values()
    for place in places.split()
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
        for title, commands in sections().items():
            with formatter.section(title):
                formatter.write_dl([(f"{c.name:<10}", c.get_short_help_str(80)) for c in commands])


@click.group(
    cls=_Program,
    commands=_Commands(_PLACES),
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@common.repo
@common.workspace
@common.no_pager
@click.version_option(__version__, message="agent-journal %(version)s")
def program(**place: str | None) -> None:
    """Record why code is as it is, and find out when those reasons go stale."""
