"""TSX: TypeScript's table with the grammar that knows JSX."""

from dataclasses import replace

import tree_sitter_typescript
from tree_sitter import Node

from agent_journal.code.languages import typescript
from agent_journal.code.languages.javascript_grammar_workarounds import (
    hide_jsx_ampersands,
    hide_tag_type_arguments,
)
from agent_journal.code.syntax.parsing import parse
from agent_journal.code.syntax.reader import reader

_GRAMMAR = tree_sitter_typescript.language_tsx


def _grammar_workaround(source: bytes, root: Node) -> bytes:
    plain = hide_jsx_ampersands(source, _GRAMMAR)
    return hide_tag_type_arguments(plain, root if plain == source else parse(_GRAMMAR, plain))


TABLE = replace(typescript.TABLE, grammar=_GRAMMAR, grammar_workaround=_grammar_workaround)
read = reader(TABLE)
