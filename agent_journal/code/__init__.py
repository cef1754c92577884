"""Bytes in, symbols and fingerprints out. Parsers load when a file first needs them."""

from agent_journal.code.formats import (
    absent_grammar,
    family,
    in_force,
    outline,
    revisions_of,
    source_text,
    stamp,
    was_text,
)
from agent_journal.code.symbols import REMNANTS, Outline, Symbol

__all__ = [
    "REMNANTS",
    "Outline",
    "Symbol",
    "absent_grammar",
    "family",
    "in_force",
    "outline",
    "revisions_of",
    "source_text",
    "stamp",
    "was_text",
]
