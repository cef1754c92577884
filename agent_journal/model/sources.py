"""Whether two citations name the same thing, however their refs are spelled."""

from __future__ import annotations

from agent_journal.model.records import Citation, Json, Pin, pin_of

Names = set[tuple[str, ...]]  # Two citations have one source if they share any of these.


def names_of(citation: Citation) -> Names:
    return _names(citation.type, citation.ref, citation.pin)


def names_of_item(item: Json) -> Names:
    return _names(item["type"], item.get("ref", ""), pin_of(item))


def distinct(items: list[Json]) -> list[Json]:
    """The first item for each source."""
    seen: Names = set()
    kept = []
    for item in items:
        names = names_of_item(item)
        kept += [item] if seen.isdisjoint(names) else []
        seen |= names
    return kept


def _names(citation_type: str, ref: str, pin: Pin | None) -> Names:
    if pin and pin.fingerprint:
        return {(citation_type, ref), (citation_type, pin.path, pin.symbol, pin.about)}
    return {(citation_type, ref)}
