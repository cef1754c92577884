"""How the first revision read code. It serves only the pins that were made with it.

Nothing here may change what it gives: `golden.json` in the tests holds samples.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from importlib import import_module

from agent_journal.code.languages.c.declarations import COMPUTED_TYPES, Declaration, Splitter
from agent_journal.code.languages.c.reader import CReader
from agent_journal.code.source import SourceText, as_utf8
from agent_journal.code.symbols import ByteRange, Outline
from agent_journal.code.syntax import rewrites
from agent_journal.code.syntax.canonical import SEPARATOR, CanonicalParts
from agent_journal.code.syntax.definitions import Definition
from agent_journal.code.syntax.reader import MAX_BLOCKS_SEARCHED, Occurrence, Reader, TreeReader
from agent_journal.code.syntax.repair import UnparsedBlock
from agent_journal.code.syntax.rewrites import Rewrite
from agent_journal.code.syntax.table import LanguageTable


class FirstSourceText(SourceText):
    """Ignores a declared encoding, and a lone CR in a file that has any LF."""

    def unparsed(self, start: int, end: int) -> bytes:
        return b" ".join(self.text[start:end].split())

    def _from_legacy(self) -> bytes:
        return as_utf8(self._raw)

    def _with_lf(self, text: bytes) -> bytes:
        return text.replace(b"\r\n" if b"\n" in text else b"\r", b"\n")


def first_data_outline(reader: str, raw: bytes) -> Outline:
    """The symbols of a data file, given the reader in its row of `formats.py`."""
    source = FirstSourceText(raw)
    if reader == "data.toml":  # TOML 1.1 was a syntax error.
        from agent_journal.code.data import toml

        return toml.read(source, is_1_0=True)
    found: Outline = import_module(f"{__package__}.{reader}").read(source)
    return found


def first_outline(name: str, table: LanguageTable, raw: bytes) -> Outline:
    """The symbols of a file of code, given its language's name and today's table."""
    reader = _FirstCReader if name in ("c", "cpp") else _FirstTreeReader
    return reader(replace(_table(name, table), respellings=()), FirstSourceText(raw)).outline()


def _table(name: str, table: LanguageTable) -> LanguageTable:
    """A language's table without what later revisions changed in it."""
    if name == "python":
        from agent_journal.code.languages import python

        return _with_rewrites(
            replace(
                table,
                grammar_workaround=lambda code, root: python.join_outdented_lines(code),
            ),
            call=python.plain_call,
            block=lambda node: rewrites.statements(python.without_docstring(node)),
            except_clause=None,
        )
    if name == "csharp":
        from agent_journal.code.languages import csharp

        return _with_rewrites(table, preproc_else=csharp.skipped_branch(csharp.PLAIN_LEXER))
    if name in ("typescript", "tsx"):  # Casts were not annotations.
        casts = ("as_expression", "satisfies_expression", "type_assertion")
        return _with_rewrites(table, **dict.fromkeys(casts))
    if name == "go":  # Here and below, `0750` was not `0o750`.
        return _with_rewrites(table, int_literal=rewrites.number)
    if name in ("php", "ruby"):
        return _with_rewrites(table, integer=rewrites.number)
    return table


def _with_rewrites(table: LanguageTable, **changed: Rewrite | None) -> LanguageTable:
    """The table with other rewrites for some node types. None takes one away."""
    merged = {**table.rewrites, **changed}
    return replace(table, rewrites={kind: each for kind, each in merged.items() if each})


class _FirstReader(Reader):
    """Takes `fs::f()` in the body of `f` for a call of that very function."""

    def _name_use(self, symbol: Occurrence) -> None:
        return None


class _FirstTreeReader(_FirstReader, TreeReader):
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


class _FirstSplitter(Splitter):
    """Knows no `export {}`, no function that is a `try` block, no constraints and no C23."""

    computed_types = COMPUTED_TYPES

    def _is_export_block(self, skeleton: list[bytes]) -> bool:
        return False

    def _with_handlers(self, found: Declaration, end: int, stop: int) -> int:
        return end

    def _starts_constraint(self, index: int, named: bool) -> bool:
        return False


class _FirstCReader(_FirstReader, CReader):
    """Compares a declaration with unbalanced brackets by its tokens, like any other."""

    splitter = _FirstSplitter

    def _unbalanced_parts(self, found: Declaration) -> CanonicalParts:
        return self._written(found)
