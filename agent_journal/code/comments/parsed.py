"""The comments and docstrings of any language that has a table."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from tree_sitter import Node

from agent_journal.code.comments.ranges import Comments
from agent_journal.code.syntax.lexer import Lexer
from agent_journal.code.syntax.parsing import has_syntax_error, parse
from agent_journal.code.syntax.repair import ByteRange
from agent_journal.code.syntax.table import LanguageTable

_SHEBANGS = ("hash_bang_line", "shebang", "shebang_line")


def find(table: LanguageTable, text: bytes) -> Comments:
    if not table.parsable(text):
        return Comments([], unsure=True)
    seen = prepared = table.prepare(text)
    root = parse(table.grammar, prepared)
    if has_syntax_error(root) and (seen := table.grammar_workaround(prepared, root)) != prepared:
        root = parse(table.grammar, prepared, seen)
    nodes = list(_comment_nodes(root, table))
    unsure = has_syntax_error(root) or _stops_early(root, seen)
    ranges = _confirmed(nodes, table.lexer, text) if unsure else [n.byte_range for n in nodes]
    if seen != text:  # a workaround may have blanked some comments already
        hidden = _scanned(table.lexer, text, 0, len(text))
        ranges += ((start, end) for start, end in hidden if seen[start:end].isspace())
    if table.skipped_branches:
        lexer = replace(table.lexer, directives=Lexer.directives)
        for start, end in table.skipped_branches(text)[1]:
            ranges += _scanned(lexer, text, start, end)
    return Comments(_apart(ranges), unsure)


def _stops_early(root: Node, text: bytes) -> bool:
    """Kotlin's grammar can skip the rest of a script without reporting an error."""
    end = max((child.end_byte for child in root.children), default=0)
    return bool(text[end:].strip(b" \t\r\n\f;"))


def _comment_nodes(root: Node, table: LanguageTable) -> Iterator[Node]:
    pending = [root]
    while pending:
        parent = pending.pop()
        for node in parent.named_children:
            if (
                node.type.endswith("comment")
                or node.type in _SHEBANGS
                or (table.is_docstring(node) and not (parent.is_error or node.has_error))
            ):
                yield node
            else:
                pending.append(node)


def _confirmed(nodes: list[Node], lexer: Lexer, text: bytes) -> list[ByteRange]:
    """A parser that recovers from an error can take code for a comment, so the lexer must agree."""
    comment_starts, docstring_ends = set(), set()
    doubtful_until = 0
    for token in lexer.scan(text, 0, len(text)):
        if token.start() < doubtful_until:
            continue
        if token.lastgroup == "comment":
            comment_starts.add(token.start())
        elif token.lastgroup == "string":
            # After an unclosed string, one seems to end where the next one's text begins.
            if text[token.end() : token.end() + 1].isspace():
                docstring_ends.add(token.end())
        elif token[0] in b"\"'`":
            doubtful_until = text.index(b"\n", token.start())
    return [
        node.byte_range
        for node in nodes
        if node.start_byte in comment_starts
        or node.end_byte in docstring_ends
        or node.type in _SHEBANGS
    ]


def _scanned(lexer: Lexer, text: bytes, start: int, end: int) -> Iterator[ByteRange]:
    return (token.span() for token in lexer.scan(text, start, end) if token.lastgroup == "comment")


def _apart(ranges: list[ByteRange]) -> list[ByteRange]:
    """The ranges in order, without those that begin inside another."""
    result: list[ByteRange] = []
    for start, end in sorted(ranges):
        if not result or start >= result[-1][1]:
            result.append((start, end))
    return result
