"""A file's bytes to a record's data or the config, in a form that the cache can hold."""

from __future__ import annotations

from agent_journal.model import settings, validation
from agent_journal.model.records import Json
from agent_journal.store.yaml_reader import Document, Unreadable, decode, load

_MAX_REMARKS = 20


def parse_record(content: bytes) -> Json:
    """`{data, warnings}` or `{error}`, where a warning or an error is `[line, message]`."""
    try:
        document = load(decode(content))
    except Unreadable as error:
        return {"error": [error.line, error.message]}
    if document.tree is None:
        return {"error": [1, "the file is empty"]}
    data, errors, warnings = validation.read(document.tree)
    if errors:
        (line, message), *others = _located(document, errors)
        rest = "".join(f"; {m}" if n == line else f"; line {n}: {m}" for n, m in others[:4])
        return {"error": [line, message + rest]}
    parsed: Json = {"data": data, "idLine": document.line(("id",))}
    return parsed | {"warnings": _located(document, warnings)} if warnings else parsed


def parse_config(content: bytes) -> Json:
    """`{data, warnings}` or `{error}`, as for a record."""
    try:
        document = load(decode(content))
    except Unreadable as error:
        return {"error": [error.line, error.message]}
    if document.tree is not None and not isinstance(document.tree, dict):
        return {"error": [1, "not a config: expected keys and values"]}
    values, warnings = settings.read(document.tree)
    return {"data": values._asdict(), "warnings": _located(document, warnings)}


def _located(document: Document, remarks: list[validation.Remark]) -> list[tuple[int, str]]:
    return [(document.line(where), message) for where, message in remarks[:_MAX_REMARKS]]
