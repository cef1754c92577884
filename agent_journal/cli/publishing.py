"""`site`."""

from __future__ import annotations

import click

from agent_journal.cli import common
from agent_journal.journal import Journal


@click.command()
@click.option(
    "--out",
    metavar="FOLDER",
    type=click.Path(readable=False),
    help="A new or empty folder, or an earlier site. Default: .git/journal/site.",
)
@click.option("--open", "in_browser", is_flag=True, help="Then show it in your browser.")
@common.formats()
@common.with_journal
def site(journal: Journal, out: str | None, in_browser: bool, form: str) -> int:
    """Write the journal as static web pages.

    They open from disk or from any host, and load nothing from elsewhere. Only files of an
    earlier run are ever replaced. The pages quote the cited code, as it is at HEAD.
    """
    from agent_journal.render.site.receipt import written

    return common.answer(journal.site(out, open=in_browser), form, written)
