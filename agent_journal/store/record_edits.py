"""A record's file with other data in it. What keeps its meaning keeps its spelling."""

from __future__ import annotations

import codecs
from collections.abc import Mapping
from typing import Any

from agent_journal.model import validation
from agent_journal.model.kinds import KINDS, Field, all_fields
from agent_journal.model.records import Json
from agent_journal.store import yaml_edits, yaml_reader

_ENCODINGS = (
    ("utf-8", codecs.BOM_UTF8),
    ("utf-32-le", codecs.BOM_UTF32_LE),
    ("utf-32-be", codecs.BOM_UTF32_BE),
    ("utf-16-le", codecs.BOM_UTF16_LE),
    ("utf-16-be", codecs.BOM_UTF16_BE),
)


def with_data(text: str, data: Json, redirects: Mapping[str, str] | None = None) -> str:
    """`text`, changed to hold `data`. `redirects` leads from old refs to new ones."""
    typed = yaml_reader.load(text).tree
    fields = {field.name: field for field in all_fields(KINDS[data["kind"]])}
    tree = {}
    for key, value in validation.as_written(data).items():
        if key in typed and key in fields and key in data:
            value = _respelled(fields[key], typed[key], value, redirects or {})
        tree[key] = value
    if typed.get("kind", "").strip().lower() == data["kind"]:
        tree["kind"] = typed["kind"]
    if typed.get("schema", "").strip().removesuffix(".0") == str(data["schema"]):
        tree["schema"] = typed["schema"]
    for key, raw in typed.items():
        if key not in tree and key in fields and _is_left_empty(fields[key], raw):
            tree[key] = raw
    return yaml_edits.edited(text, tree)


def encoded_like(original: bytes, text: str) -> bytes:
    """`text` in the encoding of `original`, with its byte order mark if it has one."""
    decoded = yaml_reader.decode(original)
    for encoding, mark in _ENCODINGS:
        for start in (b"", mark):
            if start + decoded.encode(encoding) == original:
                return start + text.encode(encoding)
    return text.encode()


def _is_left_empty(field: Field, raw: object) -> bool:
    return validation.meaning(field, raw) is None


def _respelled(field: Field, raw: Any, value: Any, redirects: Mapping[str, str]) -> Any:
    if validation.meaning(field, raw) == value:
        return raw
    if not field.repeats:
        return value
    single = field._replace(repeats=False)
    items = raw if isinstance(raw, list) else [raw]
    unused = [(validation.meaning(single, item), item) for item in items]
    kept = {}
    # Items that are unchanged find their text first, so that a changed twin cannot take it.
    for exactly in (True, False):
        for index, new in enumerate(value):
            fits = (
                pair
                for pair in unused
                if (pair[0] == new if exactly else _is_same_item(pair[0], new, redirects))
            )
            if index not in kept and (found := next(fits, None)):
                unused.remove(found)
                kept[index] = found[1] if exactly else _updated(field, found[1], found[0], new)
    return [kept.get(index, new) for index, new in enumerate(value)]


def _is_same_item(old: object, new: object, redirects: Mapping[str, str]) -> bool:
    if not (isinstance(old, dict) and isinstance(new, dict)):
        return False
    same_ref = new.get("ref") in (old.get("ref"), redirects.get(old.get("ref", ""), ""))
    return same_ref and all(old.get(key) == new.get(key) for key in ("type", "rule"))


def _updated(field: Field, raw: object, old: Json, new: Json) -> Json:
    """A mapping that changed keeps its unknown keys, and the spelling of the others."""
    if not isinstance(raw, dict):
        return new
    known = {part.name for part in field.parts}
    updated = {key: raw[key] if old.get(key) == value else value for key, value in new.items()}
    rest = {key: raw[key] for key in raw if key not in known or key not in old | new}
    return updated | rest
