"""`reaffirm`, and its walk through the alarms."""

from __future__ import annotations

import sys

import click

from agent_journal.cli import common
from agent_journal.journal import Journal
from agent_journal.model.errors import UsageError
from agent_journal.render import findings


@click.command()
@click.argument("entry", metavar="[ID]...", nargs=-1, shell_complete=common.complete_id)
@click.option("--note", help="What you looked at. Required once the entry is committed.")
@click.option("--ref", metavar="REF", help="Only this citation or rule.")
@click.option("--to", metavar="REF", help="Cite this, or have this rule, in its place.")
@click.option("--follow", is_flag=True, help="Cite moved code, or a successor, where it is now.")
@click.option("--drop", is_flag=True, help="The entry no longer rests on it.")
@common.accept
@click.option(
    "--interactive", "-i", is_flag=True, help="Show each alarm with its diff, and ask what to do."
)
@common.author
@common.stage
@common.with_journal
def reaffirm(
    journal: Journal,
    entry: tuple[str, ...],
    note: str | None,
    ref: str | None,
    to: str | None,
    follow: bool,
    drop: bool,
    accept: bool,
    interactive: bool,
    author: str,
    stage: bool,
) -> int:
    """Say that entries still stand, and pin them to the working files.

    If one of several cannot be reaffirmed, none is. With --interactive and no id, it goes through
    all the alarms.
    """
    if interactive:
        if ref or to or follow or drop or accept:
            raise UsageError("--interactive asks what to do: give it only ids and --note")
        if not sys.stdin.isatty():
            raise UsageError("--interactive needs a terminal; give ids and --note in a script")
        from agent_journal.cli.alarm_walk import AlarmWalk

        return AlarmWalk(note, author, stage).run(entry)
    result = journal.reaffirm(
        list(entry),
        note,
        ref=ref,
        to=to,
        follow=follow,
        drop=drop,
        accept=accept,
        author=author,
        stage=stage,
    )
    for each in result["reaffirmed"]:
        common.say(findings.reaffirmed, each)
    common.warn(result)
    return 0
