"""The options that `record`, `amend` and `observe` share, and their completion."""

from __future__ import annotations

from collections.abc import Sequence

import click

from agent_journal.cli import common
from agent_journal.model.errors import JournalError, UsageError
from agent_journal.model.kinds import KINDS, TIERS, Family, Field, kinds_of, spelled
from agent_journal.model.usage_hints import fields_of as fields_hint


class FieldsCommand(click.Command):
    """An unknown flag is likely a wrong field, so the error lists the fields of the kind."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        words = [word.removeprefix("--kind=") for word in args]
        try:
            return super().parse_args(ctx, args)
        except click.NoSuchOption as error:
            kind = next((KINDS[word] for word in words if word in KINDS), None)
            if kind is None:
                raise
            raise UsageError(f"{error.format_message()}\n{fields_hint(kind)}") from None


def complete_kind(context: click.Context, _: click.Parameter, start: str) -> list[str]:
    if context.params.get("words") or context.params.get("kind"):
        return []
    return [kind.name for kind in kinds_of("entry") if kind.name.startswith(start)]


def complete_ref(context: click.Context, parameter: click.Parameter, start: str) -> list[str]:
    from agent_journal.operations.write.ref_completion import completions

    try:
        with common.open_session(context) as session:
            code = completions(session, start)
    except JournalError:
        return []
    may_be_id = start and not {"/", ":"} & set(start)
    return code + (common.complete_id(context, parameter, start) if may_be_id else [])


def _all_of(options: Sequence[common.Decorator]) -> common.Decorator:
    def decorate(function: common.Function) -> common.Function:
        for option in reversed(options):
            function = option(function)
        return function

    return decorate


def fields_of(family: Family) -> common.Decorator:
    """--kind, and a flag for each field of the family's kinds."""
    members = kinds_of(family)
    owners: dict[str, tuple[Field, list[str]]] = {}
    for kind in members:
        for field in kind.fields:
            owners.setdefault(field.name, (field, []))[1].append(kind.name)

    def option(field: Field, names: list[str]) -> common.Decorator:
        which = "any kind" if len(names) == len(members) else ", ".join(names)
        return click.option(
            f"--{spelled(field.name, '-')}",
            multiple=field.repeats,
            type=click.Choice(field.choices) if field.choices else None,
            help=f"{field.help} ({which}{'; required' * field.required}"
            f"{'; repeats' * field.repeats})",
        )

    return _all_of(
        [
            click.option("--kind", type=click.Choice([kind.name for kind in members])),
            *(option(*owned) for owned in owners.values()),
            click.option("--subject", help="A topic, to trace and search by."),
        ]
    )


citations_and_rules = _all_of(
    [
        click.option(
            "--cite",
            metavar="REF",
            multiple=True,
            shell_complete=complete_ref,
            help="What it rests on: PATH:SYMBOL, an entry's id, a URL or a ticket. Repeats.",
        ),
        click.option(
            "--cite-changed",
            is_flag=True,
            help="Cite the symbols that uncommitted work changed, ten at most.",
        ),
        click.option(
            "--influence",
            "influences",
            metavar="TYPE:ROLE[:REF]",
            multiple=True,
            help="A citation of any type and role, such as person:supporting:Ada. Repeats.",
        ),
        click.option(
            "--anchor",
            "anchors",
            metavar="TYPE:REF",
            multiple=True,
            help="A circumstance. Repeats.",
        ),
        click.option(
            "--living",
            metavar="REF",
            multiple=True,
            shell_complete=complete_ref,
            help="An influence that may change without drift.",
        ),
        click.option(
            "--rule",
            "rules",
            metavar="SENTENCE",
            multiple=True,
            help="What must stay true, such as 'no import flask in src/core'. Repeats.",
        ),
        click.option(
            "--until",
            metavar="SENTENCE",
            multiple=True,
            help="A condition that makes it due for another look. Repeats.",
        ),
        common.accept,
        click.option(
            "--supersedes",
            metavar="ID",
            multiple=True,
            shell_complete=common.complete_id,
            help="An entry that this one retires. Repeats.",
        ),
        click.option(
            "--inherit", is_flag=True, help="Take over the citations and rules of what it retires."
        ),
        click.option("--tier", type=click.Choice(TIERS), help="How slowly its relevance fades."),
        click.option("--edit", "-e", is_flag=True, help="Write it in git's editor."),
    ]
)

# Scripts read `recorded ID`, so a pipe gets text too.
receipt_format = click.option(
    "--format", "form", type=click.Choice(["text", "json"]), default="text", help="Default: text."
)
