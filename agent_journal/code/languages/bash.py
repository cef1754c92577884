"""Bash, and the POSIX shell."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import tree_sitter_bash
from tree_sitter import Node

from agent_journal.code.syntax import literals
from agent_journal.code.syntax.lexer import Lexer
from agent_journal.code.syntax.reader import reader
from agent_journal.code.syntax.rules import dropping, each, keep_semicolons, unwrap, verbatim
from agent_journal.code.syntax.table import Define, Found, Item, Table, part, text, words

_LITERALS = (
    rb"<<-?[ \t]*[\"'\\]?(?P<tag>[A-Za-z_]\w*+)(?s:.*?)\n\t*(?P=tag)(?=\n)"
    rb"""|\\.|"(?:[^"\\]|\\(?s:.))*+"|'[^']*+'"""
)
_SUBSTITUTIONS = words("command_substitution arithmetic_expansion")


def _variable(node: Node) -> Iterator[Found]:
    name = part(node, "name")
    if name and name.type == "subscript":
        name = part(name, "name")
    yield Found("variable", node, name, value=part(node, "value"))


def _double_quoted(node: Node) -> Sequence[Item]:
    """Without expansions or escapes, it is the same as in single quotes."""
    parts = literals.joined(literals.pieces(node, _SUBSTITUTIONS, 1, 1))
    return [b"$", *parts] if any(mark in text(node) for mark in (b"$", b"`", b"\\")) else parts


def _substitution(node: Node) -> Sequence[Item]:
    return [b"$(", *node.children[1:-1], b")"]


def _parenthesized(node: Node) -> Sequence[Item]:
    """The grammar reads `-a + b` as `-(a + b)`, so its tree cannot tell the two apart."""
    misread = node.parent and node.parent.type in ("unary_expression", "ternary_expression")
    return node.children if misread else unwrap(node)


TABLE = Table(
    grammar=tree_sitter_bash.language,
    revision=1,
    lexer=Lexer(rb"(?<![^\s;(])#[^\n]*", _LITERALS),
    definitions={"function_definition": Define("function"), "variable_assignment": _variable},
    wrappers=words("declaration_command"),
    skip=words("command string test_command c_style_for_statement"),
    ignored=words("comment ;"),
    rules={
        "string": _double_quoted,
        "raw_string": lambda node: [b'"' + text(node)[1:-1]],
        **each("expansion heredoc_body concatenation number", verbatim),
        "command_substitution": _substitution,
        "function_definition": dropping("function", "(", ")"),
        "parenthesized_expression": _parenthesized,
        "c_style_for_statement": keep_semicolons,
    },
)
read = reader(TABLE)
