"""A file's bytes to a record's data or the config, in a form that the cache can hold."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from typing import TypedDict

from agent_journal.masking import Redactor, find_secrets, secret_in_rules
from agent_journal.model import settings, validation
from agent_journal.model.records import Json
from agent_journal.model.validation import ProblemCode
from agent_journal.store.cache import encoded
from agent_journal.store.yaml_text import CUT, Document, Unreadable, cut_lines, decode, load

_MAX_REMARKS = 20
_MADE_BY_TOOL = {"blob", "fingerprint", "pieces", "base", "time", "path", "violations", "packed"}


class ParsedYaml(TypedDict, total=False):
    """Has `data` or `error`. Errors and warnings are a line, a message and a code."""

    data: Json
    idLine: int
    error: tuple[int, str, ProblemCode]
    warnings: list[tuple[int, str, ProblemCode]]


def parse_record(content: bytes, allowed: Collection[str] | None = None) -> ParsedYaml:
    """Given the `allowed` secrets, it masks all others, so that no reader has to."""
    try:
        text = decode(content)
        document = load(text)
    except Unreadable as error:
        return {"error": (error.line, Redactor().text(error.message), "invalid")}
    if document.tree is None:
        return {"error": (1, "the file is empty", "invalid")}
    data, errors, warnings = validation.read(document.tree)
    if allowed is not None and any(find_secrets("\n".join(_texts(document.tree)), allowed)):
        redactor = Redactor(None, allowed)
        # Messages quote cut values, so they are made again from masked ones.
        _, masked_errors, warnings = validation.read(redactor.tree(document.tree))
        errors = errors and (masked_errors or [validation.Complaint((), "it holds a secret")])
        if not errors and (message := secret_in_rules(data, allowed)):
            errors = [validation.Complaint(("rules",), message, "secret")]
        data = data if errors else redactor.record(data, {})
    cuts: list[tuple[int, str, ProblemCode]] = [(n, CUT, "invalid") for n in cut_lines(text)]
    if errors:  # A cut may be their cause, as in `ref: #12`.
        (line, message, code), *others = _located(document, errors)[:5] + cuts[:2]
        rest = "".join(f"; {m}" if n == line else f"; line {n}: {m}" for n, m, _ in others)
        return {"error": (line, message + rest, code)}
    parsed: ParsedYaml = {"data": data, "idLine": document.line(("id",))}
    if remarks := _located(document, warnings) + cuts:
        parsed["warnings"] = remarks
    return parsed


def parse_for_cache(
    contents: list[tuple[str, bytes]], allowed: Collection[str]
) -> list[tuple[str, bytes]]:
    return [(blob, encoded(parse_record(content, allowed))) for blob, content in contents]


def _texts(tree: object, key: str = "") -> Iterator[str]:
    """Each value that a person may have typed, after its key. Most of a record is hashes."""
    if isinstance(tree, dict):
        for name, value in tree.items():
            yield from () if name in _MADE_BY_TOOL else _texts(value, name)
    elif isinstance(tree, list):
        for item in tree:
            yield from _texts(item, key)
    else:
        yield f"{key}: {tree}"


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
    document: Document, remarks: list[validation.Complaint]
) -> list[tuple[int, str, ProblemCode]]:
    return [(document.line(r.where), r.message, r.code) for r in remarks[:_MAX_REMARKS]]
