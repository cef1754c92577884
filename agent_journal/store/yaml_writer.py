"""A tree of text as YAML that people can read and every parser reads back the same."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import overload

from ruamel.yaml import events

from agent_journal.model.errors import MachineError
from agent_journal.model.kinds import SCHEMA_FOLDER
from agent_journal.model.records import Json
from agent_journal.store import yaml_engines, yaml_reader

# Makes an editor check and complete a record. The path starts from a workspace's folder.
MODELINE = f"# yaml-language-server: $schema=../../{SCHEMA_FOLDER}/record.schema.json\n"

_ON_ONE_LINE = ("pin", "replaces")  # A reviewer has no need to read these.
# What other parsers would take for a number, a date, a boolean or nothing.
_TYPED = re.compile(
    r"[-+.]?[0-9][0-9_.:eE+-]*|0[xob]\w+|\d{4}-\d\d?-\d\d?[Tt ].*|[-+]?\.(?:inf|nan)"
    r"|[yn~=]|yes|no|on|off|true|false|null|<<|",
    re.IGNORECASE,
)
# A `|` block loses these, or breaks on them.
_NEEDS_ESCAPES = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")


def dump(tree: Json) -> bytes:
    """`tree` as the content of a new record's file. It has been read back and compared."""
    is_edited_by_people = "target" not in tree  # An act is not.
    return (MODELINE * is_edited_by_people + emitted(tree)).encode()


def emitted(tree: Json) -> str:
    for quote_all in (False, True):
        text = fragment(tree, quote_all)
        if reads_as(text, tree):
            return text
    raise MachineError("this text would not survive being written as YAML; nothing was written")


def fragment(value: object, quote_all: bool) -> str:
    """A list or a mapping in block style, unchecked. `quote_all` puts all text in quotes."""
    start = events.StreamStartEvent(), events.DocumentStartEvent(explicit=False)
    end = events.DocumentEndEvent(explicit=False), events.StreamEndEvent()
    return yaml_engines.emit([*start, *_events(value, quote_all), *end])


@overload
def as_text(value: Json) -> dict[str, yaml_reader.Tree]: ...
@overload
def as_text(value: object) -> yaml_reader.Tree: ...
def as_text(value: object) -> yaml_reader.Tree:
    """`value` with every scalar as the text that the reader gives for it."""
    if isinstance(value, str):
        return value
    if isinstance(value, dict):
        return {str(key): as_text(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [as_text(item) for item in value]
    return "" if value is None else str(value).lower() if isinstance(value, bool) else str(value)


def reads_as(text: str, tree: Json) -> bool:
    try:
        return yaml_reader.load(text).tree == as_text(tree)
    except yaml_reader.Unreadable:
        return False


def _events(value: object, quote_all: bool, in_line: bool = False) -> Iterator[events.Event]:
    if isinstance(value, dict):
        yield events.MappingStartEvent(None, None, True, flow_style=in_line)
        for key, item in value.items():
            yield from _events(key, quote_all, in_line)
            yield from _events(item, quote_all, in_line or key in _ON_ONE_LINE)
        yield events.MappingEndEvent()
    elif isinstance(value, list | tuple):
        yield events.SequenceStartEvent(None, None, True, flow_style=in_line)
        for item in value:
            yield from _events(item, quote_all, in_line)
        yield events.SequenceEndEvent()
    else:
        style = ('"' if quote_all else _style(value, in_line)) if isinstance(value, str) else None
        yield events.ScalarEvent(None, None, (True, True), as_text(value), style=style)


def _style(text: str, in_line: bool) -> str | None:
    if _NEEDS_ESCAPES.search(text):
        return '"'
    if "\n" in text:
        return '"' if in_line else "|"
    if in_line and ":" in text:  # Parsers disagree about a bare colon between braces.
        return "'"
    return "'" if _TYPED.fullmatch(text) else None
