"""The group of all commands, in the order that help lists them."""

from __future__ import annotations

import click

from agent_journal._version import __version__
from agent_journal.cli import (
    adoption,
    agents,
    checking,
    common,
    memory,
    publishing,
    reading,
    reaffirming,
    setup,
    writing,
)

SECTIONS: dict[str, list[click.Command]] = {
    "Record": [writing.record, writing.amend, writing.observe, writing.invalidate, writing.confirm],
    "Check": [
        adoption.scan,
        checking.decay,
        checking.rule,
        checking.explain,
        reaffirming.reaffirm,
        checking.diff,
        checking.watch,
    ],
    "Read": [
        reading.why,
        memory.search,
        reading.show,
        reading.trace,
        memory.handshake,
        adoption.digest,
        publishing.site,
        reading.coverage,
        reading.validate,
    ],
    "Prune": [
        memory.review,
        memory.keep,
        memory.forget,
        memory.restore,
        memory.stats,
        memory.sync,
        memory.curate,
    ],
    "Set up": [
        setup.init,
        adoption.import_,
        setup.hooks,
        agents.agent,
        agents.mcp,
        setup.completion,
    ],
}


class _Program(click.Group):
    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, commands in SECTIONS.items():
            with formatter.section(title):
                formatter.write_dl([(f"{c.name:<10}", c.get_short_help_str(80)) for c in commands])


@click.group(
    cls=_Program,
    commands=[command for commands in SECTIONS.values() for command in commands],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@common.repo
@common.workspace
@common.no_pager
@click.version_option(__version__, message="agent-journal %(version)s")
def program(**place: str | None) -> None:
    """Record why code is as it is, and find out when those reasons go stale."""
