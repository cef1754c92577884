"""How the first revision read code. It serves only the pins that were made with it.

Nothing here may change what it gives: `golden.json` in the tests holds samples.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from agent_journal.code.languages import Language, read_tree
from agent_journal.code.source import SourceText
from agent_journal.code.symbols import ByteRange, Outline
from agent_journal.code.syntax import literals
from agent_journal.code.syntax.canonical import SEPARATOR
from agent_journal.code.syntax.definitions import Definition
from agent_journal.code.syntax.reader import MAX_BLOCKS_SEARCHED, OutlineBuilder
from agent_journal.code.syntax.repair import UnparsedBlock
from agent_journal.code.syntax.rewrites import statements
from agent_journal.code.syntax.table import LanguageTable, Rewrite


def outline(name: str, language: Language, source: SourceText) -> Outline:
    if language.read_outline is not read_tree:  # The C reader looks at the revision by itself.
        return language.read_outline(language.table, source)
    table = replace(_table(name, language.table), respellings=())
    return _FirstOutlineBuilder(table, source).outline()


def _table(name: str, table: LanguageTable) -> LanguageTable:
    """A language's table without what later revisions changed in it."""
    if name == "python":
        from agent_journal.code.languages import python

        return _with_rewrites(
            replace(
                table,
                grammar_workaround=lambda code, root: python.grammar_workaround(code, table.lexer),
            ),
            call=python.plain_call,
            block=lambda node: statements(python.without_docstring(node)),
            except_clause=None,
        )
    if name == "csharp":
        from agent_journal.code.languages import csharp

        return _with_rewrites(table, preproc_else=csharp.skipped_branch(csharp.PLAIN_LEXER))
    if name in ("typescript", "tsx"):  # Casts were not annotations.
        casts = ("as_expression", "satisfies_expression", "type_assertion")
        return _with_rewrites(table, **dict.fromkeys(casts))
    if name == "go":  # Here and below, `0750` was not `0o750`.
        return _with_rewrites(table, int_literal=literals.number)
    if name in ("php", "ruby"):
        return _with_rewrites(table, integer=literals.number)
    return table


def _with_rewrites(table: LanguageTable, **rewrites: Rewrite | None) -> LanguageTable:
    """The table with other rewrites for some node types. None takes one away."""
    merged = {**table.rewrites, **rewrites}
    return replace(table, rewrites={kind: each for kind, each in merged.items() if each})


class _FirstOutlineBuilder(OutlineBuilder):
    """Compares what does not parse by rough tokens, and trusts the parser's own recovery."""

    def _recover_blocks(
        self, blocks: Sequence[UnparsedBlock], found: list[Definition]
    ) -> list[ByteRange]:
        for block in blocks[:MAX_BLOCKS_SEARCHED]:
            found += self._recovered_definitions(block)
        return []

    def _unparsed_text(self, definition: Definition, start: int) -> bytes | None:
        if not definition.broken:
            return None
        return SEPARATOR.join(self._table.lexer.tokens(self._source.text, start, definition.end))
