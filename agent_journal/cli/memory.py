"""`search`, `handshake`, `review`, `keep`, `forget`, `restore`, `stats`, `sync` and `curate`."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING, Any

import click

from agent_journal.cli import common
from agent_journal.journal import Journal
from agent_journal.model.errors import UsageError
from agent_journal.model.settings import Settings
from agent_journal.read import text as read_text
from agent_journal.record import text as record_text
from agent_journal.search import text as search_text
from agent_journal.store import vitality

if TYPE_CHECKING:
    from agent_journal import results

_note = click.option("--note", help="A word for the next reader.")


@click.command()
@click.argument("words", nargs=-1)
@click.option("--limit", default=vitality.SEARCH_LIMIT, show_default=True, help="The most hits.")
@click.option("--all", is_flag=True, help="Withdrawn, archived and tombstoned entries too.")
@click.option("--fetch-model", is_flag=True, help="Download the model for search by meaning.")
@common.no_track
@common.as_of
@common.formats()
@common.with_journal
def search(
    journal: Journal, words: tuple[str, ...], no_track: bool, form: str, **options: Any
) -> int:
    """Find entries, by relevance and then by use."""
    if not words and not options["fetch_model"]:
        raise click.UsageError("give a question or a few words")
    result = journal.search(" ".join(words), track=not no_track, **options)
    return common.answer(result, form, search_text.search)


@click.command()
@click.option(
    "--budget",
    metavar="CHARS",
    default=vitality.HANDSHAKE_BUDGET,
    show_default=True,
    help="The longest that the briefing may be.",
)
@common.as_of
@common.formats()
@common.with_journal
def handshake(journal: Journal, budget: int, as_of: str | None, form: str) -> int:
    """Brief a newcomer or an agent."""
    return common.answer(journal.handshake(budget=budget, as_of=as_of), form, search_text.handshake)


@click.command()
@click.option(
    "--idle-days",
    type=int,
    help=f"Days without use. Default: the config's, or {Settings().idle_days}.",
)
@common.as_of
@click.option("--interactive", is_flag=True, help="Step through the proposals and decide.")
@common.stage
@common.formats()
@common.with_journal
def review(journal: Journal, interactive: bool, stage: bool, form: str, **options: Any) -> int:
    """Propose entries to archive. By itself it changes nothing."""
    if interactive and not sys.stdin.isatty():
        raise UsageError("--interactive needs a terminal; use keep and forget in a script")
    result = journal.review(**options)
    if not interactive:
        return common.answer(result, form, search_text.review)
    status = common.answer(result, "text", lambda page, r: page.line(search_text.review_summary(r)))
    for proposal in result["proposals"]:
        if not _decide(common.open_journal(proposal["workspace"]), proposal, stage):
            break
    return status


def _decide(journal: Journal, proposal: results.Proposal, stage: bool) -> bool:
    """False to stop."""
    print()
    common.print_rendered(search_text.proposal, proposal)
    choices = click.Choice(["k", "f", "v", "s", "q", "keep", "forget", "view", "skip", "quit"])
    question = "[k]eep, [f]orget, [v]iew, [s]kip or [q]uit"
    while (choice := click.prompt(question, "s", type=choices, show_choices=False)[0]) == "v":
        common.print_rendered(read_text.shown, journal.show(proposal["id"], track=False))
    if choice == "k":
        common.print_result(journal.keep(proposal["id"], stage=stage), record_text.acted("kept"))
    elif choice == "f":
        reason = "forgotten" if proposal["reasons"] == ["idle"] else "decayed"
        result = journal.forget(proposal["id"], reason, note=proposal["details"][0], stage=stage)
        common.print_result(result, record_text.acted("archived"))
    return bool(choice != "q")


@click.command()
@common.entry_id()
@_note
@common.author
@common.stage
@common.with_journal
def keep(journal: Journal, entry: str, **options: Any) -> None:
    """Decline a proposal of review, for half a year."""
    common.print_result(journal.keep(entry, **options), record_text.acted("kept"))


@click.command()
@common.entry_id()
@click.option(
    "--reason",
    required=True,
    type=click.Choice(["decayed", "forgotten"]),
    help="What it rested on is gone, or nobody needs it.",
)
@_note
@common.author
@common.stage
@common.with_journal
def forget(journal: Journal, entry: str, **options: Any) -> None:
    """Archive an entry. Its file stays, and restore undoes it."""
    common.print_result(journal.forget(entry, **options), record_text.acted("archived"))


@click.command()
@common.entry_id()
@_note
@common.author
@common.stage
@common.with_journal
def restore(journal: Journal, entry: str, **options: Any) -> None:
    """Undo an archival or an invalidation."""
    common.print_result(journal.restore(entry, **options), record_text.acted("restored"))


@click.command()
@common.as_of
@common.formats()
@common.with_journal
def stats(journal: Journal, as_of: str | None, form: str) -> int:
    """Count the entries by state, kind and vitality."""
    return common.answer(journal.stats(as_of=as_of), form, search_text.stats)


@click.command()
@common.formats()
@common.with_journal
def sync(journal: Journal, form: str) -> int:
    """Bring the index up to date, as every command does by itself."""
    return common.answer(journal.sync(), form, search_text.sync)


@click.command()
@common.formats()
@common.with_journal
def curate(journal: Journal, form: str) -> int:
    """Fade the links between entries, and refresh the strongest five."""
    return common.answer(journal.curate(), form, search_text.curate)
