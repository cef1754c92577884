"""Asking a language's parser which keywords stand in code, where no pattern can tell."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import cached_property
from importlib import import_module

from tree_sitter import Node

from agent_journal.code.imports.readers.scanning import InCode, Keyword
from agent_journal.code.source import SourceText
from agent_journal.code.syntax.parsing import has_syntax_error, is_safe, parse
from agent_journal.code.syntax.table import LanguageTable

_TEXT_TYPES = re.compile("string|comment|content|text|regex|heredoc|nowdoc|symbol|uninterpreted")
_OPENS_TEXT = re.compile(r"""["'`]|string_start|heredoc|<<<""")


class ParsedText:
    """A text with its syntax tree."""

    def __init__(self, text: bytes, language: str) -> None:
        table: LanguageTable = import_module(f"agent_journal.code.languages.{language}").TABLE
        self._root: Node | None = None
        if table.parsable(text) and not SourceText(text).binary and is_safe(table.grammar, text):
            root = parse(table.grammar, text)
            if has_syntax_error(root) and (other := table.grammar_workaround(text, root)) != text:
                root = parse(table.grammar, text, other)
            self._root = root

    def token(self, keyword: Keyword) -> Node | None:
        """The smallest node at the start of a keyword."""
        start = keyword.start()
        return self._root.descendant_for_byte_range(start, start + 1) if self._root else None

    def in_code(self, keywords: Sequence[Keyword]) -> InCode:
        found, hidden = [], False
        for keyword in keywords:
            token = self.token(keyword)
            if token is None or token.is_error:
                hidden = True
            elif not token.child_count and not (token.is_named and _TEXT_TYPES.search(token.type)):
                found.append(keyword)
            elif "comment" not in token.type:
                hidden = hidden or self._has_unclosed_string
        return InCode(found, hidden)

    def in_error(self, keyword: Keyword) -> bool:
        """Whether a syntax error touches the line of a keyword."""
        token = self.token(keyword)
        return token is None or token.start_point.row in self._error_rows

    @cached_property
    def _error_rows(self) -> set[int]:
        spans = {(error.start_point.row, error.end_point.row) for error in self._errors}
        return {row for first, last in spans for row in range(first, last + 1)}

    @cached_property
    def _errors(self) -> list[Node]:
        errors, pending = [], [self._root] if self._root else []
        while pending:
            node = pending.pop()
            if node.is_error or node.is_missing:
                errors.append(node)
            pending += (child for child in node.children if child.has_error)
        return errors

    @cached_property
    def _has_unclosed_string(self) -> bool:
        """Whether a quote has no partner, so that code may have been read as a string."""
        tokens = (token for error in self._errors for token in error.children or [error])
        return any(_OPENS_TEXT.match(token.type) for token in tokens)
