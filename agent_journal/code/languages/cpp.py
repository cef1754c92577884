"""C++. The grammar only sees one declaration at a time, without macros, bodies or values."""

import tree_sitter_cpp

from agent_journal.code.c_family.naming import declarators
from agent_journal.code.c_family.reader import reader
from agent_journal.code.c_family.tokens import LEXER
from agent_journal.code.syntax.table import LanguageTable

TABLE = LanguageTable(
    grammar=tree_sitter_cpp.language,
    lexer=LEXER,
    # A prototype that says more than the definition, such as default arguments, is part of it.
    definitions=dict.fromkeys(
        ["function_definition", "type_definition", "declaration"], declarators
    ),
    overloads_ordered=False,
    searched=frozenset(),
)
read = reader(TABLE)
