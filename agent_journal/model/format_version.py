"""Which format a record needs. It gets the oldest that reads it rightly, so older readers can."""

from __future__ import annotations

from agent_journal.model.kinds import RULE_TYPES
from agent_journal.model.records import Json

OLDEST = 1
NEWEST = 2


def schema_for(data: Json) -> int:
    """2 for a record that a reader of format 1 would reject or misjudge."""
    has_rules = any(data.get(key) for key in RULE_TYPES)
    amends_rules = any(item["type"] in RULE_TYPES.values() for item in data.get("citations", ()))
    return NEWEST if has_rules or amends_rules else OLDEST
