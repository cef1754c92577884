"""TSX: TypeScript's table with the grammar that knows JSX."""

from __future__ import annotations

from dataclasses import replace

from agent_journal.code.languages import javascript, typescript
from agent_journal.code.syntax.parsing import Node, lazy_grammar, parse

_GRAMMAR = lazy_grammar("tree_sitter_typescript", "language_tsx")


def _grammar_workaround(source: bytes, root: Node) -> bytes:
    plain = javascript.hide_jsx_ampersands(source, _GRAMMAR)
    return typescript.hide_tag_type_arguments(
        plain, root if plain == source else parse(_GRAMMAR, plain)
    )


TABLE = replace(typescript.TABLE, grammar=_GRAMMAR, grammar_workaround=_grammar_workaround)


LANGUAGE = typescript.LANGUAGE._replace(table=TABLE)
