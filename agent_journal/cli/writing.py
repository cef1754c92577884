"""`record`, `observe`, `invalidate` and `confirm`."""

from __future__ import annotations

import sys
from typing import BinaryIO

import click

from agent_journal.cli import common
from agent_journal.journal import Journal
from agent_journal.model.errors import UsageError
from agent_journal.model.kinds import KINDS, TIERS, Family, Field, kinds_of, spelled
from agent_journal.render import receipts


def _fields_of(family: Family) -> common.Decorator:
    """--kind, and a flag for each field of the family's kinds."""
    owners: dict[str, tuple[Field, list[str]]] = {}
    for kind in kinds_of(family):
        for field in kind.fields:
            owners.setdefault(field.name, (field, []))[1].append(kind.name)
    options = [
        click.option("--kind", type=click.Choice([kind.name for kind in kinds_of(family)])),
        click.option("--id", metavar="ID", help="Default: made from the title."),
        *(
            click.option(
                f"--{spelled(name, '-')}",
                multiple=field.repeats,
                type=click.Choice(field.choices) if field.choices else None,
                help=f"{field.help} ({', '.join(names)}{'; required' * field.required}"
                f"{'; repeats' * field.repeats})",
            )
            for name, (field, names) in owners.items()
        ),
        click.option("--subject", help="A topic, to trace and search by."),
        common.author,
    ]

    def decorate(function: common.Function) -> common.Function:
        for option in reversed(options):
            function = option(function)
        return function

    return decorate


@click.command()
@_fields_of("entry")
@click.option(
    "--influence",
    "influences",
    metavar="TYPE:ROLE[:REF]",
    multiple=True,
    help="What it rests on, such as codebase:decisive:src/queue.py:push. Repeats.",
)
@click.option(
    "--anchor", "anchors", metavar="TYPE:REF", multiple=True, help="A circumstance. Repeats."
)
@click.option(
    "--living", metavar="REF", multiple=True, help="An influence that may change without drift."
)
@click.option(
    "--supersedes",
    metavar="ID",
    multiple=True,
    shell_complete=common.complete_id,
    help="An entry that this one retires. Repeats.",
)
@click.option(
    "--rule",
    "rules",
    metavar="SENTENCE",
    multiple=True,
    help="What must stay true, such as 'no import flask in src/core'. Repeats.",
)
@click.option(
    "--until",
    metavar="SENTENCE",
    multiple=True,
    help="A condition that makes it due for another look. Repeats.",
)
@common.accept
@click.option("--tier", type=click.Choice(TIERS), help="How slowly its relevance fades.")
@click.option(
    "--from", "source", type=click.File("rb"), help="Take records as JSON Lines; - is stdin."
)
@common.stage
@common.with_journal
def record(
    journal: Journal,
    kind: str | None,
    source: BinaryIO | None,
    stage: bool,
    accept: bool,
    living: tuple[str, ...],
    **fields: object,
) -> None:
    """Write an entry: a decision, a finding, an assumption and so on.

    At a terminal, missing fields are asked for.
    """
    if source:
        if kind or fields.pop("author") != "human" or living or any(fields.values()):
            raise UsageError("--from takes whole records: put the other fields in its lines")
        common.done(
            journal.record_many(source.read(), stage=stage, accept=accept), receipts.recorded_many
        )
        return
    kind = _kind(kind, "entry")
    if sys.stdin.isatty():
        _ask_for_fields(kind, fields)
    result = journal.record(kind, living=living, stage=stage, accept=accept, **fields)
    common.done(result, receipts.recorded)


def _kind(given: str | None, family: Family) -> str:
    names = [kind.name for kind in kinds_of(family)]
    if given is None and not sys.stdin.isatty():
        raise UsageError(f"give a --kind: {', '.join(names)}")
    return given or str(click.prompt("Kind", type=click.Choice(names), default=names[0], err=True))


def _ask_for_fields(kind: str, fields: dict[str, object]) -> None:
    """Someone who left out what is required is asked for the reasons and the code too."""
    lacking = [field for field in KINDS[kind].fields if not fields[spelled(field.name, "_")]]
    if not any(field.required for field in lacking):
        return
    for field in lacking:
        label, key = spelled(field.name, " ").capitalize(), spelled(field.name, "_")
        if field.required:
            fields[key] = click.prompt(label, err=True)
        elif field.name in ("rationale", "rejected", "evidence", "ifWrong"):
            fields[key] = _ask_many(label) if field.repeats else _ask(f"{label} (optional)")
    if not fields["influences"]:
        cited = _ask_many("Code that it rests on, as PATH:SYMBOL")
        fields["influences"] = [f"codebase:decisive:{ref}" for ref in cited]


def _ask(label: str) -> str:
    return str(click.prompt(label, default="", show_default=False, err=True)).strip()


def _ask_many(label: str) -> list[str]:
    return list(iter(lambda: _ask(f"{label} (empty to go on)"), ""))


@click.command()
@_fields_of("observation")
@common.stage
@common.with_journal
def observe(journal: Journal, kind: str | None, stage: bool, **fields: object) -> None:
    """Write an observation: an environment, or what a tool did.

    An environment fills itself in for --tool NAME, by default python.
    """
    result = journal.observe(_kind(kind, "observation"), stage=stage, **fields)
    common.done(result, receipts.observed)


@click.command()
@common.entry_id()
@click.option("--reason", required=True, help="Why it was never sound.")
@common.author
@common.stage
@common.with_journal
def invalidate(journal: Journal, entry: str, reason: str, author: str, stage: bool) -> None:
    """Say that an entry was never sound, nor anything that rests on it."""
    result = journal.invalidate(entry, reason, author=author, stage=stage)
    common.done(result, receipts.invalidated)


@click.command()
@common.entry_id()
@click.option("--note", required=True, help="What showed it.")
@common.author
@common.stage
@common.with_journal
def confirm(journal: Journal, entry: str, note: str, author: str, stage: bool) -> None:
    """Say that an entry proved right."""
    result = journal.confirm(entry, note, author=author, stage=stage)
    common.done(result, receipts.acted("confirmed"))
