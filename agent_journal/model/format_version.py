"""Which format a record needs. It gets the oldest that reads it rightly, so older readers can."""

from __future__ import annotations

from agent_journal.model import refs
from agent_journal.model.kinds import RULE_TYPES
from agent_journal.model.records import Json, cited_items

OLDEST = 1
NEWEST = 2


def schema_for(data: Json) -> int:
    """2 for a record that a reader of format 1 would reject or misjudge."""
    has_rules = any(data.get(key) for key in RULE_TYPES)
    amends_rules = any(item["type"] in RULE_TYPES.values() for item in data.get("citations", ()))
    has_new_pins = any(_is_new(item, ref) for item, ref in cited_items(data))
    return NEWEST if has_rules or amends_rules or has_new_pins else OLDEST


def _is_new(item: Json, ref: str) -> bool:
    """A reader of format 1 knows a symbol's fingerprint of the first revision, and no more."""
    pin = item.get("pin")
    if pin is None:
        target = refs.readings(ref)[0] if item["type"] in ("codebase", "file") else None
        return target is not None and bool(target.about or target.name == refs.WHOLE_FILE)
    return "pieces" in pin or "reads" in pin or not pin.get("fingerprint", "v1:").startswith("v1:")
