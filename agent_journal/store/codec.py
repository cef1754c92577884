"""A file's bytes to a record's data or the config, in a form that the cache can hold."""

from __future__ import annotations

from typing import TypedDict

from agent_journal.model import settings, validation
from agent_journal.model.records import Json
from agent_journal.model.validation import ProblemCode
from agent_journal.store.yaml_reader import Document, Unreadable, decode, load

_MAX_REMARKS = 20


class ParsedYaml(TypedDict, total=False):
    """Has `data` or `error`. Errors and warnings are a line, a message and a code."""

    data: Json
    idLine: int
    error: tuple[int, str, ProblemCode]
    warnings: list[tuple[int, str, ProblemCode]]


def parse_record(content: bytes) -> ParsedYaml:
    try:
        document = load(decode(content))
    except Unreadable as error:
        return {"error": (error.line, error.message, "invalid")}
    if document.tree is None:
        return {"error": (1, "the file is empty", "invalid")}
    data, errors, warnings = validation.read(document.tree)
    if errors:
        (line, message, code), *others = _located(document, errors)
        rest = "".join(f"; {m}" if n == line else f"; line {n}: {m}" for n, m, _ in others[:4])
        return {"error": (line, message + rest, code)}
    parsed: ParsedYaml = {"data": data, "idLine": document.line(("id",))}
    if warnings:
        parsed["warnings"] = _located(document, warnings)
    return parsed


def parse_config(content: bytes) -> ParsedYaml:
    try:
        document = load(decode(content))
    except Unreadable as error:
        return {"error": (error.line, error.message, "invalid")}
    if document.tree is not None and not isinstance(document.tree, dict):
        return {"error": (1, "not a config: expected keys and values", "invalid")}
    values, warnings = settings.read(document.tree)
    return {"data": values._asdict(), "warnings": _located(document, warnings)}


def _located(
    document: Document, remarks: list[validation.Remark]
) -> list[tuple[int, str, ProblemCode]]:
    return [(document.line(r.where), r.message, r.code) for r in remarks[:_MAX_REMARKS]]
