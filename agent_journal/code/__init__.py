"""Bytes in, symbols and fingerprints out. Parsers load when a file first needs them."""

from agent_journal.code.formats import family, in_force, outline, revisions_of, source_text, stamp
from agent_journal.code.symbols import REMNANTS, Outline, Symbol

__all__ = [
    "REMNANTS",
    "Outline",
    "Symbol",
    "family",
    "in_force",
    "outline",
    "revisions_of",
    "source_text",
    "stamp",
]
