"""A rule to start from, for a constraint that nothing would ever find broken."""

from __future__ import annotations

import re

from agent_journal.model.records import Record
from agent_journal.model.rules.words import Word

# The first that fits the statement gives the form.
_FORMS = (
    (r"\bimport|\bknows? nothing|\bstands? alone|\bindependent|\blayer", "import NAME"),
    (r"\bdependenc|\bdepends?\b|\bpackages?\b|\blibrar", "dependency NAME"),
)
_QUOTED = re.compile(r"`([\w./@-]{1,60})(?:\(\))?`")
_FORBIDS = re.compile(r"\b(?:no|not|never|nothing|without|alone|independent)\b|n't\b", re.I)


def suggested_rule(entry: Record) -> str | None:
    """Words in capitals are left for the author to fill in."""
    citations = entry.citations()
    is_checked = any(c.type == "rule" or (c.pin and c.pin.has_content) for c in citations)
    if entry.kind != "constraint" or is_checked:
        return None
    statement = entry.title[:400]
    form = next((f for sign, f in _FORMS if re.search(sign, statement, re.I)), "text TEXT")
    if (quoted := _QUOTED.search(statement)) and _FORBIDS.search(statement):
        form = f"{form.split()[0]} {quoted[1]}"
    paths = [c.pin.path for c in citations if c.pin and c.pin.path not in ("", ".")]
    scope = " ".join(str(Word(path, quoted=" " in path)) for path in dict.fromkeys(paths[:3]))
    return f"no {form}" if form.startswith("dependency") else f"no {form} in {scope or 'FOLDER'}"
