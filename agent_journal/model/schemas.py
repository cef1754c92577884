"""JSON Schemas for records and the config, generated from the model's tables."""

from __future__ import annotations

import json

from agent_journal.model import ids, settings
from agent_journal.model.kinds import CHANGES, KINDS, MAX_CITATIONS, Field, all_fields
from agent_journal.model.records import Json
from agent_journal.model.validation import FORMATS

SCHEMA_FOLDER = ".journal-schema"

_DIALECT = "https://json-schema.org/draft/2020-12/schema"
_RULE = r"^\s*((no\s+)?(import|text|match|(runtime-)?dependency|path)|value|version)\s+\S"
_FORMS: dict[str, Json] = {
    "text": {"type": "string", "minLength": 1},
    "rule": {"type": "string", "pattern": _RULE},
    "condition": {"type": "string", "pattern": rf"{_RULE}|^\s*(date|closed)\s+\S"},
    "flag": {"type": "boolean"},
    "date": {"type": "string", "pattern": r"^\d{4}-\d{2}-\d{2}"},
    "time": {"type": "string", "pattern": r"^\d{4}-\d{2}-\d{2}"},
    "id": {
        "type": "string",
        "maxLength": ids.MAX_BYTES,
        "pattern": r"^[A-Za-z0-9_\u0080-\uffff][A-Za-z0-9_.\u0080-\uffff-]*$",
    },
}


def files() -> dict[str, str]:
    """Each schema's text, by its path from the repository's root."""
    schemas = {"record.schema.json": _record(), "config.schema.json": _config()}
    return {
        f"{SCHEMA_FOLDER}/{name}": json.dumps(s, indent=2) + "\n" for name, s in schemas.items()
    }


def _record() -> Json:
    return {
        "$schema": _DIALECT,
        "title": "agent-journal record",
        "type": "object",
        "required": ["schema", "id", "kind"],
        "properties": {"schema": {"enum": FORMATS}, "kind": {"enum": list(KINDS)}},
        "allOf": [
            {
                "if": {"properties": {"kind": {"const": name}}, "required": ["kind"]},
                "then": _object(all_fields(kind)),
            }
            for name, kind in KINDS.items()
        ],
        "$defs": {
            field.name: _mapping(field)
            for kind in KINDS.values()
            for outer in all_fields(kind)
            for field in (outer, *outer.parts)
            if field.parts
        },
    }


def _object(fields: tuple[Field, ...]) -> Json:
    return {
        "type": "object",
        "required": [field.name for field in fields if field.required],
        "properties": {field.name: _property(field) for field in fields},
    }


def _mapping(field: Field) -> Json:
    schema = _object(field.parts)
    if field.name == "influences":
        schema["if"] = {"properties": {"type": {"const": "model_knowledge"}}}
        schema["else"] = {"required": ["ref"]}
    return schema


def _property(field: Field) -> Json:
    one: Json = _FORMS[field.form]
    if field.parts:
        one = {"$ref": f"#/$defs/{field.name}"}
    elif field.choices:
        one = {"enum": list(field.choices)}
    if field.repeats:
        cap = {"maxItems": MAX_CITATIONS} if field.name in ("influences", "anchors") else {}
        one = {"anyOf": [{"type": "array", "items": one, **cap}, one]}
    return {"description": field.help, **one}


def _config() -> Json:
    root: Json = {"schema": {"enum": FORMATS}}
    for key, meaning in settings.KEYS.items():
        group, _, name = key.rpartition(".")
        properties = root
        if group:
            properties = root.setdefault(group, {"type": "object", "properties": {}})["properties"]
        properties[name] = {"description": meaning, **_setting(key, settings.default(key))}
    title = "agent-journal config"
    return {"$schema": _DIALECT, "title": title, "type": "object", "properties": root}


def _setting(key: str, default: object) -> Json:
    if isinstance(default, bool):
        return {"type": "boolean", "default": default}
    if isinstance(default, int):
        return {"type": "integer", "minimum": 0, "default": default}
    items = {"enum": list(CHANGES)} if key == "ignore_changes" else {"type": "string"}
    return {"type": "array", "items": items, "default": []}
