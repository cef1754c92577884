"""The questions that `record` and `observe` ask at a terminal."""

from __future__ import annotations

import sys

import click

from agent_journal.model.errors import UsageError
from agent_journal.model.kinds import KINDS, Family, kinds_of, spelled
from agent_journal.model.usage_hints import short_form

_WORTH_ASKING = ("rationale", "rejected", "evidence", "ifWrong")


def kind(family: Family) -> str:
    known = kinds_of(family)
    names = [each.name for each in known]
    if not sys.stdin.isatty():
        example = f"\nor name it first, as in {short_form(known[0])}" * (family == "entry")
        raise UsageError(f"give a --kind: {', '.join(names)}{example}")
    return str(click.prompt("Kind", type=click.Choice(names), default=names[0], err=True))


def missing_fields(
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
