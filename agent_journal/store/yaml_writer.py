"""A tree of text as YAML that people can read and every parser reads back the same."""

from __future__ import annotations

import io
import re
from collections.abc import Iterator
from typing import Any

from ruamel.yaml import YAML, events
from ruamel.yaml.cyaml import CEmitter  # type: ignore[attr-defined]

from agent_journal.model.errors import MachineError
from agent_journal.model.records import Json
from agent_journal.store import yaml_reader

# Folding at a width corrupts double spaces and backslashes.
_NEVER_FOLD = 2**30
# What other parsers would take for a number, a date, a boolean or nothing.
_TYPED = re.compile(
    r"[-+.]?[0-9][0-9_.:eE+-]*|0[xob]\w+|\d{4}-\d\d?-\d\d?[Tt ].*|[-+]?\.(?:inf|nan)"
    r"|[yn~=]|yes|no|on|off|true|false|null|<<|",
    re.IGNORECASE,
)
# A `|` block loses these, or breaks on them.
_NEEDS_ESCAPES = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")


def dump(tree: Json) -> bytes:
    """`tree` as a file's content. It has been read back and compared."""
    for cautious in (False, True):
        out = io.StringIO()
        emitter = CEmitter(out, width=_NEVER_FOLD, allow_unicode=True)
        emitter.emit(events.StreamStartEvent())
        emitter.emit(events.DocumentStartEvent(explicit=False))
        for event in _events(tree, cautious):
            emitter.emit(event)
        emitter.emit(events.DocumentEndEvent(explicit=False))
        emitter.emit(events.StreamEndEvent())
        if _reads_as(out.getvalue(), tree):
            return out.getvalue().encode()
    raise MachineError("this text would not survive being written as YAML; nothing was written")


def replace(text: str, original: Json, values: Json) -> bytes:
    """`text`, whose record is `original`, with top-level keys set, or removed where None.

    Comments are kept if a round trip leaves the meaning intact.
    """
    wanted = {key: value for key, value in (original | values).items() if value is not None}
    if "#" in text:
        editor, out = YAML(), io.StringIO()
        editor.width, editor.preserve_quotes = _NEVER_FOLD, True
        try:
            editor.dump(_merged(editor.load(text), original, wanted), out)
        except Exception:  # The round-trip loader gives values types, and trips on odd ones.
            return dump(wanted)
        if _reads_as(out.getvalue(), wanted):
            return out.getvalue().encode()
    return dump(wanted)


def _merged(node: Any, old: Any, new: Any) -> Any:
    """`node`, which reads as `old`, changed in place as little as it takes: comments hang on it."""
    if as_text(new) == old:
        return node
    if isinstance(old, dict) and isinstance(new, dict):
        for key in old.keys() - new.keys():
            del node[key]
        for key, value in new.items():
            node[key] = _merged(node[key], old[key], value) if key in old else value
        return node
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        for index, value in enumerate(new):
            node[index] = _merged(node[index], old[index], value)
        return node
    return new


def as_text(value: object) -> Any:
    """`value` with every scalar as the text that the reader gives for it."""
    if isinstance(value, str):
        return value
    if isinstance(value, dict):
        return {str(key): as_text(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [as_text(item) for item in value]
    return "" if value is None else str(value).lower() if isinstance(value, bool) else str(value)


def _reads_as(text: str, tree: Json) -> bool:
    try:
        return bool(yaml_reader.load(text).tree == as_text(tree))
    except yaml_reader.Unreadable:
        return False


def _events(value: object, cautious: bool) -> Iterator[events.Event]:
    if isinstance(value, dict):
        yield events.MappingStartEvent(None, None, True, flow_style=False)
        for key, item in value.items():
            yield from _events(key, cautious)
            yield from _events(item, cautious)
        yield events.MappingEndEvent()
    elif isinstance(value, list):
        yield events.SequenceStartEvent(None, None, True, flow_style=False)
        for item in value:
            yield from _events(item, cautious)
        yield events.SequenceEndEvent()
    else:
        style = ('"' if cautious else _style(value)) if isinstance(value, str) else None
        yield events.ScalarEvent(None, None, (True, True), as_text(value), style=style)


def _style(text: str) -> str | None:
    if _NEEDS_ESCAPES.search(text):
        return '"'
    if "\n" in text:
        return "|"
    return "'" if _TYPED.fullmatch(text) else None
