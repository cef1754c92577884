"""The text that `record --edit` starts from."""

from __future__ import annotations

from collections.abc import Iterator

from agent_journal.model import kinds
from agent_journal.model.records import Json
from agent_journal.operations.write.fields import as_list
from agent_journal.store import yaml_writer

CITE = "cite"  # a key of the template, and of no record
MOST_OFFERED = 30

_OFFERED = (
    kinds.Field(CITE, "What it rests on: PATH:SYMBOL, an id, a URL or a ticket.", repeats=True),
    kinds.Field("rules", "What must stay true, as in: no import flask in src/core", repeats=True),
)
_INTRODUCTION = """\
# Fill this in, save it and close the editor. To give up, delete everything.
# Put text that holds ': ' or ' #' in quotes.
# For several lines, write '|' and indent them.
"""


def template(kind: kinds.Kind, fields: Json, changed: list[str]) -> str:
    """`fields` are filled in already. Each ref of `changed` is offered as a comment."""
    asked = {field.name: field for field in (*kind.fields, *_OFFERED)}
    blocks = [f"{_INTRODUCTION}kind: {kind.name}\n"]
    for name, field in asked.items():
        lines = [f"# {_help(field)}\n", *_filled_in(field, fields.get(name))]
        if name == CITE and changed:
            lines.append("  # Uncommitted work changed these. Uncomment those that matter:\n")
            lines += [f"  # {_item(ref)}" for ref in changed]
        blocks.append("".join(lines))
    rest = {key: value for key, value in fields.items() if key not in asked and key != "kind"}
    return "\n".join([*blocks, yaml_writer.emitted(rest)] if rest else blocks)


def _help(field: kinds.Field) -> str:
    choices = f" One of {', '.join(field.choices)}." if field.choices else ""
    return field.help + choices + " Required." * field.required


def _filled_in(field: kinds.Field, value: object) -> Iterator[str]:
    if not field.repeats:
        yield yaml_writer.emitted({field.name: value}) if value else f"{field.name}: \n"
        return
    yield f"{field.name}:\n"
    yield from (f"  {_item(item)}" for item in as_list(value))
    if not value:
        yield "  - \n"


def _item(value: object) -> str:
    """On one line, whatever it holds."""
    return yaml_writer.fragment([value], cautious=not str(value).isprintable())
