"""What an amendment did, in words that its author knows."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

from agent_journal.model import kinds, validation
from agent_journal.model.records import Citation, CitationKey, Record
from agent_journal.model.wording import count

if TYPE_CHECKING:
    from agent_journal import results


def field_changes(
    old: Record, new: Record, standing: list[Citation]
) -> Iterator[results.FieldChange]:
    """One for each text that differs, and for each item that came to a list or left it."""
    redirected = {citation.key: citation.ref for citation in standing}
    before, after = (validation.as_written(record.data) for record in (old, new))
    for key in dict.fromkeys([*after, *before]):
        was, now = before.get(key, []), after.get(key, [])
        if key == "schema" or was == now:
            continue
        if isinstance(was, str) and isinstance(now, str):
            yield {"field": key, "was": was, "now": now}
            continue
        was, now = (value if isinstance(value, list) else [value] for value in (was, now))
        for item in (item for item in was if item not in now):
            yield {"field": key, "was": _text(key, item, redirected), "now": None}
        for item in (item for item in now if item not in was):
            yield {"field": key, "was": None, "now": _text(key, item, redirected)}


def _text(key: str, item: Any, redirected: Mapping[CitationKey, str]) -> str:
    if isinstance(item, str):
        return redirected.get(CitationKey(kinds.RULE_TYPES.get(key, ""), item), item)
    if key in ("influences", "anchors"):
        ref = item.get("ref", "")
        parts = item["type"], item.get("role"), redirected.get(CitationKey(item["type"], ref), ref)
        return ":".join(filter(None, parts)) + " (living)" * ("living" in item)
    if key == "accepted" and isinstance(item, dict) and "rule" in item:
        return f"{count(len(item.get('violations', ())), 'violation')} of {item['rule']}"
    return json.dumps(item, ensure_ascii=False)
