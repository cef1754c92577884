"""C++. The grammar only sees one declaration at a time, without macros, bodies or values."""

import tree_sitter_cpp

from agent_journal.code.preprocessed.naming import declarators
from agent_journal.code.preprocessed.reader import reader
from agent_journal.code.preprocessed.tokens import LEXER
from agent_journal.code.syntax.table import Table

TABLE = Table(
    grammar=tree_sitter_cpp.language,
    revision=1,
    lexer=LEXER,
    # A prototype that says more than the definition, such as default arguments, is part of it.
    definitions=dict.fromkeys(
        ["function_definition", "type_definition", "declaration"], declarators
    ),
    ordered=False,
    search=frozenset(),
)
read = reader(TABLE)
