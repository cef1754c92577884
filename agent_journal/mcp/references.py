"""The paths and the ids that a call names, whichever of its arguments holds them."""

from __future__ import annotations

from collections.abc import Iterator

from agent_journal.model import ids, kinds, validation
from agent_journal.model.records import Json

_CODE = ("", "codebase", "document", "file")  # A ref with no type may be either.
_RECORDS = ("", "journal", "tool_result", "environment")


def paths(values: Json) -> list[str]:
    """Each may go on with a symbol or a line."""
    cited = [ref for citation_type, ref in _citations(values) if citation_type in _CODE]
    return cited + [values[name] for name in ("path", "ref", "key") if name in values]


def record_ids(values: Json, *, with_id: bool) -> list[str]:
    """`with_id` where the argument `id` names a record that should be there."""
    cited = [ref for citation_type, ref in _citations(values) if citation_type in _RECORDS]
    named = [*cited, *values.get("supersedes", ()), *([values["id"]] if with_id else ())]
    return [name for name in map(str.strip, named) if not ids.invalid_reason(name)]


def _citations(values: Json) -> Iterator[tuple[str, str]]:
    """The type of each, where it is given, and the ref."""
    for name in ("influence", "anchor"):
        for item in values.get(name, ()):
            parts = validation.split_citation(item, f"{name}s") if isinstance(item, str) else item
            yield parts["type"].strip(), parts.get("ref", "").strip()
    for ref in [*values.get("cite", ()), *([values["to"]] if "to" in values else ())]:
        first, _, rest = ref.strip().partition(":")
        role, _, last = rest.partition(":")
        is_typed = first in kinds.INFLUENCE_TYPES and rest
        yield (first, last if role in kinds.ROLES else rest) if is_typed else ("", ref.strip())
