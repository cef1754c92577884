"""JSON Schemas for records and the config, generated from the model's tables."""

from __future__ import annotations

import json
from collections.abc import Iterable, Sequence

from agent_journal.model import ids, kinds, sentences
from agent_journal.model.kinds import (
    CHANGES,
    CITATION_KEYS,
    KINDS,
    MAX_CITATIONS,
    SCHEMA_FOLDER,
    Field,
    all_fields,
)
from agent_journal.model.records import Json
from agent_journal.model.validation import FORMATS

_DIALECT = "https://json-schema.org/draft/2020-12/schema"


def _sentence(subjects: Iterable[str]) -> Json:
    """A schema checks only how a sentence starts: with its subject, and `no` where that may be."""
    starts = []
    for subject in subjects:
        before = sentences.FORMS[subject].partition(subject)[0].strip()
        starts.append({"": "", "no": r"no\s+", "[no]": r"(no\s+)?"}[before] + subject)
    return {"type": "string", "pattern": rf"^\s*({'|'.join(starts)})(\s|$)"}


_FORMS: dict[str, Json] = {
    "text": {"type": "string", "minLength": 1},
    "rule": _sentence(name for name in sentences.FORMS if name not in ("date", "closed")),
    "condition": _sentence(name for name in sentences.FORMS if name != "change"),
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
    """Each file's text, by its path from the repository's root."""
    return {
        f"{SCHEMA_FOLDER}/record.schema.json": _laid_out(_record()) + "\n",
        f"{SCHEMA_FOLDER}/config.schema.json": _laid_out(_config()) + "\n",
        # GitHub and GitLab then fold these files in a pull request.
        f"{SCHEMA_FOLDER}/.gitattributes": "*.json linguist-generated gitlab-generated\n",
    }


def _laid_out(value: object, indent: str = "") -> str:
    """JSON with a line for each field, so that a team's first pull request stays short."""
    flat, inner = json.dumps(value), indent + "  "
    if isinstance(value, dict) and '"description"' in flat and "description" not in value:
        items = (f"{inner}{json.dumps(k)}: {_laid_out(v, inner)}" for k, v in value.items())
        return "{\n" + ",\n".join(items) + f"\n{indent}}}"
    if isinstance(value, list) and '"description"' in flat:
        return "[" + ", ".join(_laid_out(item, indent) for item in value) + "]"
    return flat


def _record() -> Json:
    """A field that several kinds have is said once, for all of them."""
    owners: dict[Field, list[str]] = {}
    for kind in KINDS.values():
        for field in all_fields(kind):
            owners.setdefault(field, []).append(kind.name)
    groups: dict[tuple[str, ...], list[Field]] = {}
    for field, names in owners.items():
        groups.setdefault(tuple(names), []).append(field)
    return {
        "$schema": _DIALECT,
        "title": "agent-journal record",
        "type": "object",
        "required": ["schema", "id", "kind"],
        "properties": {"schema": {"enum": FORMATS}, "kind": {"enum": list(KINDS)}},
        "allOf": [
            {
                "if": {"properties": {"kind": {"enum": names}}, "required": ["kind"]},
                "then": _object(fields),
            }
            for names, fields in groups.items()
        ],
        "$defs": {
            field.name: _mapping(field)
            for outer in owners
            for field in (outer, *outer.parts)
            if field.parts
        },
    }


def _object(fields: Sequence[Field]) -> Json:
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
        one = {"type": "string", "examples" if field.name == "author" else "enum": field.choices}
    if field.repeats:
        cap = {"maxItems": MAX_CITATIONS} if field.name in CITATION_KEYS else {}
        one = {"anyOf": [{"type": "array", "items": one, **cap}, one]}
    return {"description": field.help, **one}


def _config() -> Json:
    root: Json = {"schema": {"enum": FORMATS}}
    for key, meaning in kinds.SETTINGS.items():
        group, _, name = key.rpartition(".")
        properties = root
        if group:
            properties = root.setdefault(group, {"type": "object", "properties": {}})["properties"]
        properties[name] = {"description": meaning, **_setting(key, kinds.default_setting(key))}
    title = "agent-journal config"
    return {"$schema": _DIALECT, "title": title, "type": "object", "properties": root}


def _setting(key: str, default: object) -> Json:
    if isinstance(default, bool):
        return {"type": "boolean", "default": default}
    if isinstance(default, int):
        return {"type": "integer", "minimum": 0, "default": default}
    items = {"enum": list(CHANGES)} if key == "ignore_changes" else {"type": "string"}
    return {"type": "array", "items": items, "default": []}
