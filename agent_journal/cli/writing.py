"""`record`, `amend`, `observe`, `invalidate` and `confirm`."""

from __future__ import annotations

import sys
from collections.abc import Callable
from typing import BinaryIO

import click

from agent_journal.cli import common, entry_options, prompts
from agent_journal.journal import Journal
from agent_journal.model.errors import UsageError
from agent_journal.render import receipts, terminal


@click.command(cls=entry_options.FieldsCommand)
@click.argument(
    "words", metavar="[KIND [TEXT]...]", nargs=-1, shell_complete=entry_options.complete_kind
)
@entry_options.fields_of("entry")
@click.option("--id", metavar="ID", help="Default: made from the title.")
@common.author
@entry_options.citations_and_rules
@click.option(
    "--from",
    "source",
    type=click.File("rb"),
    help="Take records as JSON Lines; - is stdin. With --edit, go on with a kept text.",
)
@common.stage
@entry_options.receipt_format
@common.with_journal
def record(
    journal: Journal,
    words: tuple[str, ...],
    kind: str | None,
    source: BinaryIO | None,
    cite: tuple[str, ...],
    cite_changed: bool,
    living: tuple[str, ...],
    inherit: bool,
    accept: bool,
    edit: bool,
    stage: bool,
    form: str,
    **fields: object,
) -> None:
    """Write an entry: a decision, a finding, an assumption and so on.

    For example: git journal record decision "QUESTION" "CHOSEN" --cite src/queue.py:push

    The kind and its required fields may be given by position. At a terminal, missing fields are
    asked for.
    """
    if source:
        others = (words, kind, cite, cite_changed, living, inherit, fields.pop("author") != "human")
        if any(others) or any(fields.values()):
            raise UsageError("--from takes whole records: put the other fields in its lines")
    if source and not edit:
        many = journal.record_many(source.read(), stage=stage, accept=accept)
        _finish(many, form, receipts.recorded_many)
        return
    if words and (kind is None or words[0] == kind):
        kind, words = words[0], words[1:]
    kind = kind or ("decision" if edit else prompts.kind("entry"))
    if sys.stdin.isatty() and not edit:
        is_cited = bool(cite or cite_changed or inherit or fields["influences"])
        cite += prompts.missing_fields(kind, fields, len(words), is_cited=is_cited)
    result = journal.record(
        kind,
        *words,
        cite=cite,
        cite_changed=cite_changed,
        living=living,
        inherit=inherit,
        accept=accept,
        edit=_kept_text(source) if source else edit,
        stage=stage,
        **fields,
    )
    _finish(result, form, receipts.recorded)
    if form == "text":
        common.hint(receipts.advice, result)


def _kept_text(source: BinaryIO) -> str:
    from agent_journal.store import yaml_reader

    try:
        text = yaml_reader.decode(source.read())
    except yaml_reader.Unreadable as error:
        raise UsageError(f"{source.name}, line {error.line}: {error.message}") from None
    if not text.strip():
        raise UsageError(f"{source.name} is empty; leave out --from to start from the template")
    return text


@click.command(cls=entry_options.FieldsCommand)
@common.entry_id()
@entry_options.fields_of("entry")
@click.option("--id", hidden=True)
@click.option("--author", type=click.Choice(["human", "agent"]), help="Who recorded it.")
@entry_options.citations_and_rules
@click.option(
    "--remove",
    metavar="ITEM",
    multiple=True,
    help="Take an item off its list: a ref, a rule, a rejected option and so on. Repeats.",
)
@click.option("--unset", metavar="FIELD", multiple=True, help="Remove a whole field. Repeats.")
@common.stage
@entry_options.receipt_format
@common.with_journal
def amend(
    journal: Journal,
    entry: str,
    cite: tuple[str, ...],
    cite_changed: bool,
    living: tuple[str, ...],
    inherit: bool,
    accept: bool,
    edit: bool,
    remove: tuple[str, ...],
    unset: tuple[str, ...],
    stage: bool,
    form: str,
    **fields: object,
) -> None:
    """Correct an entry in its own file. Comments, unknown keys and existing pins stay.

    A flag that repeats adds to its list, and any other replaces its field. --remove and --unset
    come first, so --unset rejected --rejected TEXT replaces that list.

    If the decision itself has changed, record a new entry with --supersedes instead.
    """
    if fields.pop("id") not in (None, entry):
        raise UsageError("amend does not change an entry's id: other records may name it")
    result = journal.amend(
        entry,
        cite=cite,
        cite_changed=cite_changed,
        living=living,
        inherit=inherit,
        accept=accept,
        edit=edit,
        only_uncommitted=False,
        remove=remove,
        unset=unset,
        stage=stage,
        **fields,
    )
    _finish(result, form, receipts.amended)


def _finish(result: common.R, form: str, text: Callable[[terminal.Page, common.R], None]) -> None:
    if form == "json":
        common.write(terminal.as_json(result, indent=sys.stdout.isatty()))
        common.warn(result)
    else:
        common.done(result, text)


@click.command(cls=entry_options.FieldsCommand)
@entry_options.fields_of("observation")
@click.option("--id", metavar="ID", help="Default: made from the title.")
@common.author
@common.stage
@common.with_journal
def observe(journal: Journal, kind: str | None, stage: bool, **fields: object) -> None:
    """Write an observation: an environment, or what a tool did.

    An environment fills itself in for --tool NAME, by default python.
    """
    result = journal.observe(kind or prompts.kind("observation"), stage=stage, **fields)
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
