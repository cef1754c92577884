"""The commands under "Prune": `review`, `keep`, `forget`, `restore`, `stats`, `sync`, `curate`."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING, Any

import click

from agent_journal.cli import options, printing
from agent_journal.cli.options import Command, open_journal
from agent_journal.cli.printing import act_for, answer, command_for, formats
from agent_journal.journal import Journal
from agent_journal.model.errors import UsageError
from agent_journal.model.kinds import Settings
from agent_journal.read import text as read_text
from agent_journal.record import text as record_text

if TYPE_CHECKING:
    from agent_journal import results


_note = click.option("--note", help="A word for the next reader.")
_reason = click.option(
    "--reason",
    required=True,
    type=click.Choice(["decayed", "forgotten"]),
    help="What it rested on is gone, or nobody needs it.",
)

keep = act_for(Journal.keep, record_text.acted("kept"), _note)
forget = act_for(Journal.forget, record_text.acted("archived"), _reason, _note)
restore = act_for(Journal.restore, record_text.acted("restored"), _note)
stats = command_for(Journal.stats, read_text.stats, options.as_of, formats())
sync = command_for(Journal.sync, read_text.sync, formats())
curate = command_for(Journal.curate, read_text.curate, formats())


@click.command(cls=Command)
@click.option(
    "--idle-days",
    type=int,
    help=f"Days without use. Default: the config's, or {Settings().idle_days}.",
)
@options.as_of
@click.option("--interactive", is_flag=True, help="Step through the proposals and decide.")
@options.stage
@formats()
def review(interactive: bool, stage: bool, form: str, **given: Any) -> int:
    """Propose entries to archive. By itself it changes nothing."""
    if interactive and not sys.stdin.isatty():
        raise UsageError("--interactive needs a terminal; use keep and forget in a script")
    result = open_journal().review(**given)
    if not interactive:
        return answer(result, form, read_text.review)
    status = answer(result, "text", lambda page, r: page.line(read_text.review_summary(r)))
    for proposal in result["proposals"]:
        if not _decide(open_journal(proposal["workspace"]), proposal, stage):
            break
    return status


def _decide(journal: Journal, proposal: results.Proposal, stage: bool) -> bool:
    """Ask about one proposal, and carry out the answer. False if that is to quit."""
    print()
    printing.print_rendered(read_text.proposal, proposal)
    choices = click.Choice(["k", "f", "v", "s", "q", "keep", "forget", "view", "skip", "quit"])
    question = "[k]eep, [f]orget, [v]iew, [s]kip or [q]uit"
    while (choice := click.prompt(question, "s", type=choices, show_choices=False)[0]) == "v":
        printing.print_rendered(read_text.shown, journal.show(proposal["id"], track=False))
    if choice == "k":
        printing.print_result(journal.keep(proposal["id"], stage=stage), record_text.acted("kept"))
    elif choice == "f":
        reason = "forgotten" if proposal["reasons"] == ["idle"] else "decayed"
        result = journal.forget(proposal["id"], reason, note=proposal["details"][0], stage=stage)
        printing.print_result(result, record_text.acted("archived"))
    return bool(choice != "q")
