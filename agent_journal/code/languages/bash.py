"""Bash, and the POSIX shell."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

import tree_sitter_bash
from tree_sitter import Node

from agent_journal.code.languages import rejected_syntax
from agent_journal.code.syntax import literals
from agent_journal.code.syntax.lexer import Lexer
from agent_journal.code.syntax.reader import reader
from agent_journal.code.syntax.rewrites import (
    dropping,
    for_types,
    keep_semicolons,
    parent_type,
    unwrap,
    verbatim,
)
from agent_journal.code.syntax.table import (
    DefinitionNodes,
    Item,
    LanguageTable,
    SimpleFinder,
    find_child,
    named_children,
    text,
    word_set,
)

_LITERALS = (
    rb"<<-?[ \t]*[\"'\\]?(?P<tag>[A-Za-z_]\w*+)(?s:.*?)\n\t*(?P=tag)(?=\n)"
    rb"""|\\.|"(?:[^"\\]|\\(?s:.))*+"|'[^']*+'"""
)
_CODE = word_set("command_substitution arithmetic_expansion expansion simple_expansion string")
_BASE = re.compile(rb"(?<=\d)#(?=\$\w)")  # the grammar fails on `$((10#$n))`
_REDUNDANT_BRACES = re.compile(rb"\$\{([A-Za-z_]\w*|[\d@*#?])\}")


def _variable(node: Node) -> Iterator[DefinitionNodes]:
    name = find_child(node, "name")
    if name and name.type == "subscript":
        name = find_child(name, "name")
    if parent_type(node) != "command":  # there it only lasts for that command
        yield DefinitionNodes("variable", node, name, value=find_child(node, "value"))


def _defaults(command: Node) -> Iterator[DefinitionNodes]:
    """`: "${X:=1}"`."""
    if text(find_child(command, "name")) != b":":
        return
    for argument in command.children_by_field_name("argument"):
        for node in named_children(argument) if argument.type == "string" else [argument]:
            if node.type == "expansion" and any(c.type in (":=", "=") for c in node.children):
                yield DefinitionNodes(
                    "variable", node, find_child(node, "variable_name"), value=node
                )


def _expansion(node: Node) -> Sequence[Item]:
    """`${a}` is `$a`."""
    plain = _REDUNDANT_BRACES.fullmatch(text(node))
    return [b"`$" + plain[1]] if plain else verbatim(node)


def _word(node: Node) -> Sequence[Item]:
    """A word made of several parts, with no white space between them."""
    parts = literals.pieces(node, _CODE)
    return [b"`" + piece if isinstance(piece, bytes) else piece for piece in parts]


def _heredoc(node: Node) -> Sequence[Item]:
    """`<<-` strips tabs. The grammar leaves out the first line's indentation in any case."""
    if node.parent and any(child.type == "<<-" for child in node.parent.children):
        return [b"`" + re.sub(rb"(?m)^\t+", b"", text(node))]
    return [b"`" + b" " * node.start_point.column + text(node)]


def _double_quoted(node: Node) -> Sequence[Item]:
    """Without expansions or escapes, it is the same as in single quotes."""
    parts = literals.joined(literals.pieces(node, _CODE, 1, 1))
    return [b"$", *parts] if any(mark in text(node) for mark in (b"$", b"`", b"\\")) else parts


def _substitution(node: Node) -> Sequence[Item]:
    return [b"$(", *node.children[1:-1], b")"]


def _parenthesized(node: Node) -> Sequence[Item]:
    """The grammar reads `-a + b` as `-(a + b)`, so its tree cannot tell the two apart."""
    misread = parent_type(node) in ("unary_expression", "ternary_expression")
    return node.children if misread else unwrap(node)


TABLE = LanguageTable(
    grammar=tree_sitter_bash.language,
    lexer=Lexer(rb"(?<![^\s;(])#[^\n]*", _LITERALS, blanks_count=True),
    grammar_workaround=lambda source, root: _BASE.sub(b"+", source),
    respellings=rejected_syntax.BASH,
    definitions={
        "function_definition": SimpleFinder("function"),
        "variable_assignment": _variable,
        "command": _defaults,
    },
    wrappers=word_set("declaration_command"),
    skipped=word_set(
        "command_substitution process_substitution string test_command c_style_for_statement"
    ),
    ignored=word_set("comment ;"),
    rewrites={
        "string": _double_quoted,
        "raw_string": lambda node: [b'"' + text(node)[1:-1]],
        **for_types("expansion simple_expansion", _expansion),
        "concatenation": _word,
        "heredoc_body": _heredoc,
        "number": verbatim,
        "case_item": dropping("(", ";;"),
        "command_substitution": _substitution,
        "function_definition": dropping("function", "(", ")"),
        "parenthesized_expression": _parenthesized,
        "c_style_for_statement": keep_semicolons,
    },
)
read = reader(TABLE)
