"""`record --from`: many records at once, in the shape of their files."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING

from agent_journal.model.errors import UsageError
from agent_journal.model.records import Json
from agent_journal.model.wording import clip
from agent_journal.services.describing import receipt
from agent_journal.services.session import Session
from agent_journal.services.writer import Draft
from agent_journal.store import yaml_reader

if TYPE_CHECKING:
    from agent_journal import results

_SPACE = re.compile(r"\s*")


def record_many(
    session: Session,
    records: bytes | Iterable[Mapping[str, object]],
    stage: bool = False,
    accept: bool = False,
) -> results.RecordManyResult:
    """`records` are mappings in the shape of a record's file, or those as JSON Lines."""
    numbered: Iterable[tuple[str, object]]
    if isinstance(records, bytes):
        numbered = _json_lines(records)
    else:
        numbered = ((f"record {number}", item) for number, item in enumerate(records, 1))
    drafts = []
    for origin, item in numbered:
        if not isinstance(item, Mapping):
            raise UsageError(f"{origin}: a record is a JSON object")
        drafts.append(Draft(dict(item), origin, accept=accept and bool(item.get("rules"))))
    if not drafts:
        session.warn("the input holds no records")
    written = session.writer.write(drafts, stage=stage)
    return {"records": [receipt(record) for record in written], "warnings": session.warnings()}


def _json_lines(content: bytes) -> Iterator[tuple[str, object]]:
    """Objects that span lines, and one array of them, are read too."""
    try:
        text = yaml_reader.decode(content)
    except yaml_reader.Unreadable as error:
        raise UsageError(f"line {error.line}: {error.message}") from None
    decoder = json.JSONDecoder(parse_int=str, parse_float=str, object_pairs_hook=_unique)
    at, line = 0, 1
    while (start := _SPACE.match(text, at).end()) < len(text):  # type: ignore[union-attr]
        line += text.count("\n", at, start)
        try:
            value, at = decoder.raw_decode(text, start)
        except json.JSONDecodeError as error:
            raise UsageError(f"line {line}: not valid JSON: {error.msg}") from None
        except UsageError as error:
            raise UsageError(f"line {line}: {error}") from None
        except RecursionError:
            # Too deep even to parse. Any tree past the limit gets the same refusal and void.
            value, at = json.loads('{"":' * 99 + "0" + "}" * 99), len(text)
        for item in value if isinstance(value, list) else [value]:
            yield f"line {line}", item
        line += text.count("\n", start, at)


def _unique(pairs: list[tuple[str, object]]) -> Json:
    found: Json = {}
    for key, value in pairs:
        if key in found:
            raise UsageError(f"the key {clip(key, 60)!r} appears twice")
        found[key] = value
    return found
