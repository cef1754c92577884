"""The commands under "Record": `record`, `amend`, `observe`, `invalidate` and `confirm`."""

from __future__ import annotations

import sys
from typing import Any, BinaryIO

import click

from agent_journal.cli import options, printing
from agent_journal.cli.options import Command, open_journal, open_session
from agent_journal.cli.printing import act_for
from agent_journal.journal import Journal
from agent_journal.model.errors import JournalError, UsageError
from agent_journal.model.kinds import (
    KINDS,
    TIERS,
    Family,
    Field,
    describe_fields,
    kinds_of,
    short_form,
    spelled,
)
from agent_journal.record import text as record_text


class _FieldsCommand(Command):
    """An unknown flag is likely a wrong field, so the error lists the fields of the kind."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        words = [word.removeprefix("--kind=") for word in args]
        try:
            return super().parse_args(ctx, args)
        except click.NoSuchOption as error:
            kind = next((KINDS[word] for word in words if word in KINDS), None)
            if kind is None:
                raise
            raise UsageError(f"{error.format_message()}\n{describe_fields(kind)}") from None


def _complete_kind(context: click.Context, _: click.Parameter, start: str) -> list[str]:
    if context.params.get("words") or context.params.get("kind"):
        return []
    return [kind.name for kind in kinds_of("entry") if kind.name.startswith(start)]


def _complete_ref(context: click.Context, parameter: click.Parameter, start: str) -> list[str]:
    from agent_journal.record.completion import completions

    try:
        with open_session(context) as session:
            code = completions(session, start)
    except JournalError:
        return []
    may_be_id = start and not {"/", ":"} & set(start)
    return code + (options.complete_id(context, parameter, start) if may_be_id else [])


def _field_options(family: Family) -> options.Decorator:
    """--kind, and a flag for each field of the family's kinds."""
    members = kinds_of(family)
    owners: dict[str, tuple[Field, list[str]]] = {}
    for kind in members:
        for field in kind.fields:
            owners.setdefault(field.name, (field, []))[1].append(kind.name)

    def option(field: Field, names: list[str]) -> options.Decorator:
        which = "any kind" if len(names) == len(members) else ", ".join(names)
        traits = [which]
        if field.required:
            traits.append("required")
        if field.repeats:
            traits.append("repeats")
        return click.option(
            f"--{spelled(field.name, '-')}",
            multiple=field.repeats,
            type=click.Choice(field.choices) if field.choices else None,
            help=f"{field.help} ({'; '.join(traits)})",
        )

    return options.all_of(
        click.option("--kind", type=click.Choice([kind.name for kind in members])),
        *(option(*owned) for owned in owners.values()),
        click.option("--subject", help="A topic, to trace and search by."),
    )


_citation_options = options.all_of(
    click.option(
        "--cite",
        metavar="REF",
        multiple=True,
        shell_complete=_complete_ref,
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
        shell_complete=_complete_ref,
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
    options.accept,
    click.option(
        "--supersedes",
        metavar="ID",
        multiple=True,
        shell_complete=options.complete_id,
        help="An entry that this one retires. Repeats.",
    ),
    click.option(
        "--inherit", is_flag=True, help="Take over the citations and rules of what it retires."
    ),
    click.option("--tier", type=click.Choice(TIERS), help="How slowly its relevance fades."),
    click.option("--edit", "-e", is_flag=True, help="Write it in git's editor."),
)

_new_id = click.option("--id", metavar="ID", help="Default: made from the title.")
# Scripts read `recorded ID`, so a pipe gets text too.
_receipt_format = click.option(
    "--format", "form", type=click.Choice(["text", "json"]), default="text", help="Default: text."
)

_WORTH_ASKING = ("rationale", "rejected", "evidence", "ifWrong")


@click.command(cls=_FieldsCommand)
@click.argument("words", metavar="[KIND [TEXT]...]", nargs=-1, shell_complete=_complete_kind)
@_field_options("entry")
@_new_id
@options.author
@_citation_options
@click.option(
    "--from",
    "source",
    type=click.File("rb"),
    help="Take records as JSON Lines; - is stdin. With --edit, go on with a kept text.",
)
@options.stage
@_receipt_format
def record(
    words: tuple[str, ...],
    kind: str | None,
    source: BinaryIO | None,
    edit: bool,
    form: str,
    **given: Any,
) -> None:
    """Write an entry: a decision, a finding, an assumption and so on.

    For example: git journal record decision "QUESTION" "CHOSEN" --cite src/queue.py:push

    The kind and its required fields may be given by position. At a terminal, missing fields are
    asked for.
    """
    journal = open_journal()
    if source:
        from agent_journal.session.writer import default_author

        is_signed = given.pop("author") not in (None, default_author())
        fields = (value for name, value in given.items() if name not in ("stage", "accept"))
        if words or kind or is_signed or any(fields):
            raise UsageError("--from takes whole records: put the other fields in its lines")
    if source and not edit:
        many = journal.record_many(source.read(), stage=given["stage"], accept=given["accept"])
        printing.print_result(many, record_text.recorded_many, form)
        return
    if words and (kind is None or words[0] == kind):
        kind, words = words[0], words[1:]
    kind = kind or ("decision" if edit else _ask_kind("entry"))
    if sys.stdin.isatty() and not edit:
        is_cited = any(given[name] for name in ("cite", "cite_changed", "inherit", "influences"))
        given["cite"] += _ask_missing_fields(kind, given, len(words), is_cited=is_cited)
    result = journal.record(kind, *words, edit=_kept_text(source) if source else edit, **given)
    printing.print_result(result, record_text.recorded, form)
    if form == "text":
        printing.print_advice(record_text.advice, result)


@click.command(cls=_FieldsCommand)
@click.argument("entry", metavar="ID", shell_complete=options.complete_id)
@_field_options("entry")
@click.option("--id", hidden=True)
@click.option("--author", type=click.Choice(["human", "agent"]), help="Who recorded it.")
@_citation_options
@click.option(
    "--remove",
    metavar="ITEM",
    multiple=True,
    help="Take an item off its list: a ref, a rule, a rejected option and so on. Repeats.",
)
@click.option("--unset", metavar="FIELD", multiple=True, help="Remove a whole field. Repeats.")
@options.stage
@_receipt_format
def amend(entry: str, form: str, **given: Any) -> None:
    """Correct an entry in its own file. Comments, unknown keys and existing pins stay.

    A flag that repeats adds to its list, and any other replaces its field. --remove and --unset
    come first, so --unset rejected --rejected TEXT replaces that list.

    If the decision itself has changed, record a new entry with --supersedes instead.
    """
    if given.pop("id") not in (None, entry):
        raise UsageError("amend does not change an entry's id: other records may name it")
    printing.print_result(open_journal().amend(entry, **given), record_text.amended, form)


@click.command(cls=_FieldsCommand)
@_field_options("observation")
@_new_id
@options.author
@options.stage
def observe(kind: str | None, **given: Any) -> None:
    """Write an observation: an environment, or what a tool did.

    An environment fills itself in for --tool NAME, by default python.
    """
    result = open_journal().observe(kind or _ask_kind("observation"), **given)
    printing.print_result(result, record_text.observed)


_reason = click.option("--reason", required=True, help="Why it was never sound.")
_note = click.option("--note", required=True, help="What showed it.")

invalidate = act_for(Journal.invalidate, record_text.invalidated, _reason)
confirm = act_for(Journal.confirm, record_text.acted("confirmed"), _note)


def _ask_kind(family: Family) -> str:
    known = kinds_of(family)
    names = [each.name for each in known]
    if not sys.stdin.isatty():
        example = f"\nor name it first, as in {short_form(known[0])}" if family == "entry" else ""
        raise UsageError(f"give a --kind: {', '.join(names)}{example}")
    return str(click.prompt("Kind", type=click.Choice(names), default=names[0], err=True))


def _ask_missing_fields(
    kind: str, fields: dict[str, object], by_position: int, *, is_cited: bool
) -> tuple[str, ...]:
    """Someone who left out what is required is asked for the reasons too. Gives refs to cite."""
    own = KINDS[kind].fields if kind in KINDS and KINDS[kind].family == "entry" else ()
    lacking = [field for field in own if not fields[spelled(field.name, "_")]]
    required = [field for field in lacking if field.required][by_position:]
    if not required:
        return ()
    for field in lacking:
        label, key = spelled(field.name, " ").capitalize(), spelled(field.name, "_")
        if field in required:
            fields[key] = click.prompt(label, err=True)
        elif field.name in _WORTH_ASKING:
            fields[key] = _ask_many(label) if field.repeats else _ask(f"{label} (optional)")
    return () if is_cited else _ask_many("What it rests on, as PATH:SYMBOL, an id or a URL")


def _ask(label: str) -> str:
    return str(click.prompt(label, default="", show_default=False, err=True)).strip()


def _ask_many(label: str) -> tuple[str, ...]:
    return tuple(iter(lambda: _ask(f"{label} (empty to go on)"), ""))


def _kept_text(source: BinaryIO) -> str:
    from agent_journal.store import yaml_text

    try:
        text = yaml_text.decode(source.read())
    except yaml_text.Unreadable as error:
        raise UsageError(f"{source.name}, {error}") from None
    if not text.strip():
        raise UsageError(f"{source.name} is empty; leave out --from to start from the template")
    return text
