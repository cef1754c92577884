"""The lines with which an error shows how an entry is written."""

from __future__ import annotations

from agent_journal.model.kinds import ANCHOR_TYPES, INFLUENCE_TYPES, ROLES, Kind, spelled

CITATION_FORMS = {
    "influences": (
        "an influence is TYPE:ROLE:REF, as in codebase:decisive:src/queue.py:push; "
        "--cite REF needs no type and no role\n"
        f"types: {', '.join(INFLUENCE_TYPES)}; roles: {', '.join(ROLES)}"
    ),
    "anchors": f"an anchor is TYPE:REF, as in commit:HEAD; types: {', '.join(ANCHOR_TYPES)}",
}


def fields_of(kind: Kind) -> str:
    names = (spelled(f.name, "-") + " (required)" * f.required for f in kind.fields)
    return f"the fields of {kind.name}: {', '.join(names)}"


def short_form(kind: Kind) -> str:
    texts = (f'"{spelled(field.name, " ").upper()}"' for field in kind.fields if field.required)
    return f"git journal record {kind.name} {' '.join(texts)}"
