"""C. The grammar only sees one declaration at a time, without macros, bodies or values."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

import tree_sitter_c
from tree_sitter import Node

from agent_journal.code.preprocessed.naming import declarators
from agent_journal.code.preprocessed.reader import reader
from agent_journal.code.preprocessed.tokens import LEXER
from agent_journal.code.syntax.table import Claim, Found, Table


def _declaration(node: Node) -> Iterator[Found]:
    """A prototype stands for its function only where the definition is in another file."""
    for found in declarators(node):
        yield replace(found, claim=Claim.MENTIONS) if found.kind == "function" else found


TABLE = Table(
    grammar=tree_sitter_c.language,
    revision=1,
    lexer=LEXER,
    definitions={
        "function_definition": declarators,
        "type_definition": declarators,
        "declaration": _declaration,
    },
    search=frozenset(),
)
read = reader(TABLE)
