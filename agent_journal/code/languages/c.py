"""C. The grammar only sees one declaration at a time, without macros, bodies or values."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

import tree_sitter_c
from tree_sitter import Node

from agent_journal.code.c_family.naming import declarators
from agent_journal.code.c_family.reader import reader
from agent_journal.code.c_family.tokens import LEXER
from agent_journal.code.syntax.table import DefinitionNodes, LanguageTable, Precedence


def _declaration(node: Node) -> Iterator[DefinitionNodes]:
    """A prototype stands for its function only where the definition is in another file."""
    for found in declarators(node):
        yield replace(found, precedence=Precedence.MENTIONS) if found.kind == "function" else found


TABLE = LanguageTable(
    grammar=tree_sitter_c.language,
    lexer=LEXER,
    definitions={
        "function_definition": declarators,
        "type_definition": declarators,
        "declaration": _declaration,
    },
    searched=frozenset(),
)
read = reader(TABLE)
