"""The commands under "Read": `why`, `search`, `show`, `digest`, `site` and the like."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import click

from agent_journal.cli import options, printing
from agent_journal.cli.options import Command, open_journal, open_session
from agent_journal.cli.printing import answer, command_for, formats
from agent_journal.journal import Journal
from agent_journal.model import kinds
from agent_journal.model.errors import UsageError
from agent_journal.model.findings import STATUSES
from agent_journal.model.kinds import kinds_of
from agent_journal.model.lifecycle import STATES
from agent_journal.read import text as read_text

_place = click.argument("path", metavar="PATH[:LINE|:SYMBOL]", type=click.Path(readable=False))
_key = click.argument("key", shell_complete=options.complete_id)
_budget = click.option(
    "--budget",
    metavar="CHARS",
    default=kinds.HANDSHAKE_BUDGET,
    show_default=True,
    help="The longest that the briefing may be.",
)
_check = click.option("--check", is_flag=True, help="Check citations too, and list stale entries.")

why = command_for(Journal.why, read_text.why, _place, options.no_track, formats())
trace = command_for(Journal.trace, read_text.trace, _key, formats())
handshake = command_for(Journal.handshake, read_text.handshake, _budget, options.as_of, formats())
coverage = command_for(Journal.coverage, read_text.coverage, _check, formats())


@click.command(cls=Command)
@click.argument("words", nargs=-1)
@click.option("--limit", default=kinds.SEARCH_LIMIT, show_default=True, help="The most hits.")
@click.option("--all", is_flag=True, help="Withdrawn, archived and tombstoned entries too.")
@click.option("--fetch-model", is_flag=True, help="Download the model for search by meaning.")
@options.no_track
@options.as_of
@formats()
def search(words: tuple[str, ...], form: str, **given: Any) -> int:
    """Find entries, by relevance and then by use."""
    from agent_journal.search import hits

    if not words and not given["fetch_model"]:
        raise click.UsageError("give a question or a few words")
    result = open_journal().search(" ".join(words), **given)
    return answer(result, form, hits.text)


def _filter(name: str, choices: Sequence[str], what: str) -> options.Decorator:
    """The use case checks the values, so that Python and MCP get the same advice."""
    return click.option(
        f"--{name}",
        multiple=True,
        metavar=name.upper(),
        shell_complete=lambda _, __, start: [c for c in choices if c.startswith(start)],
        help=f"{what}: {', '.join(choices)}. Repeats.",
    )


@click.command(cls=Command)
@click.argument("entry", metavar="[ID]", required=False, shell_complete=options.complete_id)
@click.option("--id", "flagged", metavar="ID", shell_complete=options.complete_id, help="As ID.")
@_filter("kind", [kind.name for kind in kinds_of("entry")], "List only entries of this kind")
@_filter("state", STATES, "Only those in this state")
@_filter("status", STATUSES, "Only those whose worst finding at HEAD is this")
@click.option(
    "--path",
    metavar="PATH[:LINE|:SYMBOL]",
    type=click.Path(readable=False),
    help="Only those that apply to this code.",
)
@click.option("--since", metavar="DATE", help="Only those recorded since a day, or '2 weeks ago'.")
@options.no_track
@formats()
def show(entry: str | None, flagged: str | None, track: bool, form: str, **filters: Any) -> int:
    """List the entries, or show one record in full."""
    if entry and flagged and entry != flagged:
        raise UsageError("give one id, as an argument or with --id")
    wanted = flagged if entry is None else entry
    result = open_journal().show(wanted, track=track, **filters)
    listed = read_text.filtered if any(filters.values()) else read_text.listed
    return answer(result, form, listed if wanted is None else read_text.shown)


@click.command(cls=Command)
@click.option(
    "--out",
    metavar="FILE",
    type=click.Path(dir_okay=False, readable=False, allow_dash=True),
    help="Write the page there. Only an earlier digest is replaced.",
)
def digest(out: str | None) -> None:
    """Print the whole journal as one Markdown page.

    Every clone gives the same bytes. A damaged journal is refused.
    """
    from agent_journal.read.digest import destination, page, save

    result = open_journal().digest()
    if out is None or out == "-":
        printing.print_paged(page(result).removesuffix("\n"))
    else:
        with open_session() as session:
            session.current_journal.require_workspace()
            path, to_root = destination(session.repo.root, out)
        save(path, page(result, to_root))
        printing.print_plain(f"wrote {click.format_filename(out)}")
    printing.print_warnings(result, result["damage"])


@click.command(cls=Command)
@click.option(
    "--out",
    metavar="FOLDER",
    type=click.Path(readable=False),
    help="A new or empty folder, or an earlier site. Default: .git/journal/site.",
)
@click.option("--open", "in_browser", is_flag=True, help="Then show it in your browser.")
@formats()
def site(out: str | None, in_browser: bool, form: str) -> int:
    """Write the journal as static web pages.

    They open from disk or from any host, and load nothing from elsewhere. Only files of an
    earlier run are ever replaced. The pages quote the cited code, as it is at HEAD.
    """
    from agent_journal.site.publish import written

    return answer(open_journal().site(out, open=in_browser), form, written)


@click.command(cls=Command)
@formats()
def validate(form: str) -> int:
    """Check every file's format, and look for duplicate ids and secrets."""
    return answer(open_journal().validate(), form, read_text.validate, lists_damage=True)
