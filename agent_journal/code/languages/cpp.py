"""C++. The grammar only sees one declaration at a time, without macros, bodies or values."""

from __future__ import annotations

from collections.abc import Sequence

from agent_journal.code.c_family.declarations import declarators
from agent_journal.code.c_family.tokens import LEXER
from agent_journal.code.languages import Language, c
from agent_journal.code.layouts import DottedLayout
from agent_journal.code.syntax.expressions import Token
from agent_journal.code.syntax.parsing import lazy_grammar
from agent_journal.code.syntax.table import LanguageTable

TABLE = LanguageTable(
    grammar=lazy_grammar("tree_sitter_cpp"),
    lexer=LEXER,
    has_directives=True,
    scoping=c.TABLE.scoping,
    # A prototype that says more than the definition, such as default arguments, is part of it.
    definitions={"function_definition type_definition declaration": declarators},
    overloads_ordered=False,
    searched=frozenset(),
)


def _without_braces(tokens: Sequence[Token]) -> Sequence[Token]:
    """`int limit{5}` is `int limit = 5`."""
    is_braced = len(tokens) == 3 and (tokens[0].text, tokens[2].text) == ("{", "}")
    return tokens[1:2] if is_braced else tokens


LANGUAGE = Language(
    TABLE,
    c.DIALECT._replace(unwrap=_without_braces),
    c.read_imports,
    # An `#include` has C's layout. The name of a C++20 module says nothing about its file.
    DottedLayout,
    read_outline=c.read_outline,
    parser_finds_comments=False,
)
