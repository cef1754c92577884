"""The keys under which a record is found without reading the others."""

from __future__ import annotations

from collections.abc import Callable

from agent_journal.model.ids import fold
from agent_journal.model.records import Dependencies, Json, Pin, cited_items, pin_of

# Takes a citation's type, ref and pin. The answer comes from `checks`, which lies above.
DependenciesOf = Callable[[str, str, Pin | None], Dependencies]

# Each of these prefixes is followed by a folded id, a kind or a path.
ID = "id:"
ACTS_ON = "on:"
CITES = "cites:"
KIND = "kind:"
PATH = "path:"
UNDER = "under:"
SCOPE = "scope:"

LAYOUT = "layout"
HISTORY = "history"
TROUBLE = "trouble"  # the file has an error or a warning


def of_record(data: Json, dependencies_of: DependenciesOf) -> set[str]:
    keys = {ID + fold(data["id"])}
    if data["kind"] in ("constraint", "invalidation"):
        keys.add(KIND + data["kind"])
    keys.update(ACTS_ON + fold(old) for old in data.get("supersedes", ()))
    if "target" in data:
        keys.add(ACTS_ON + fold(data["target"]))
    for item, ref in cited_items(data):
        needs = dependencies_of(item["type"], ref, pin_of(item))
        keys.update(PATH + path for path in needs.paths)
        keys.update(UNDER + root for root in needs.roots)
        if needs.layout:
            keys.add(LAYOUT)
        if needs.record:
            keys.add(CITES + fold(needs.record))
        if needs.history:
            keys.add(HISTORY)
    if "scope" in data:
        from agent_journal.model.rules.globs import scope_in

        scope = scope_in(data["scope"])
        keys.update(SCOPE + root for root in (scope.roots if scope else ()))
    return keys
