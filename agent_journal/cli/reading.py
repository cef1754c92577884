"""`status`, `show`, `trace`, `why`, `coverage` and `validate`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import click

from agent_journal.cli import common
from agent_journal.journal import Journal
from agent_journal.model.errors import UsageError
from agent_journal.model.findings import STATUSES
from agent_journal.model.kinds import kinds_of
from agent_journal.model.lifecycle import STATES
from agent_journal.read import text as read_text


def _filter(name: str, choices: Sequence[str], what: str) -> common.Decorator:
    """The use case checks the values, so that Python and MCP get the same advice."""
    return click.option(
        f"--{name}",
        multiple=True,
        metavar=name.upper(),
        shell_complete=lambda _, __, start: [c for c in choices if c.startswith(start)],
        help=f"{what}: {', '.join(choices)}. Repeats.",
    )


@click.command()
@common.entry_id(required=False)
@click.option("--id", "flagged", metavar="ID", shell_complete=common.complete_id, help="As ID.")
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
@common.no_track
@common.formats()
@common.with_journal
def show(
    journal: Journal,
    entry: str | None,
    flagged: str | None,
    no_track: bool,
    form: str,
    **filters: Any,
) -> int:
    """List the entries, or show one record in full."""
    if entry and flagged and entry != flagged:
        raise UsageError("give one id, as an argument or with --id")
    wanted = flagged if entry is None else entry
    result = journal.show(wanted, track=not no_track, **filters)
    listed = read_text.filtered if any(filters.values()) else read_text.listed
    return common.answer(result, form, listed if wanted is None else read_text.shown)


@click.command()
@common.formats()
@common.with_journal
def status(journal: Journal, form: str) -> int:
    """Show all that waits for a person, with the command for each."""
    from agent_journal.status import text

    return common.answer(journal.status(), form, text)


@click.command()
@click.argument("key", shell_complete=common.complete_id)
@common.formats()
@common.with_journal
def trace(journal: Journal, key: str, form: str) -> int:
    """From an id, a subject or a ref, go back through all that it rests on."""
    return common.answer(journal.trace(key), form, read_text.trace)


@click.command()
@click.argument("place", metavar="PATH[:LINE|:SYMBOL]", type=click.Path(readable=False))
@common.no_track
@common.formats()
@common.with_journal
def why(journal: Journal, place: str, no_track: bool, form: str) -> int:
    """Show the live entries that apply to some code.

    Lines and statuses are those of the working files.
    """
    return common.answer(journal.why(place, track=not no_track), form, read_text.why)


@click.command()
@click.option("--check", is_flag=True, help="Check the citations too, and list stale entries.")
@common.formats()
@common.with_journal
def coverage(journal: Journal, check: bool, form: str) -> int:
    """Show what the journal lacks."""
    return common.answer(journal.coverage(check=check), form, read_text.coverage)


@click.command()
@common.formats()
@common.with_journal
def validate(journal: Journal, form: str) -> int:
    """Check every file's format, and look for duplicate ids and secrets."""
    return common.answer(journal.validate(), form, read_text.validate, lists_damage=True)
