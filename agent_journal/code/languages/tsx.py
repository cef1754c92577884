"""TSX: TypeScript's table with the grammar that knows JSX."""

from dataclasses import replace

import tree_sitter_typescript
from tree_sitter import Node

from agent_journal.code.languages import typescript
from agent_journal.code.languages.javascript_disguise import ampersands, typed_tags
from agent_journal.code.syntax.parsing import parse
from agent_journal.code.syntax.reader import reader

_GRAMMAR = tree_sitter_typescript.language_tsx


def _disguise(source: bytes, root: Node) -> bytes:
    plain = ampersands(source, _GRAMMAR)
    return typed_tags(plain, root if plain == source else parse(_GRAMMAR, plain))


TABLE = replace(typescript.TABLE, grammar=_GRAMMAR, disguise=_disguise)
read = reader(TABLE)
