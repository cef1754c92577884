"""Lua."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import zip_longest

import tree_sitter_lua
from tree_sitter import Node

from agent_journal.code.symbols import dotted
from agent_journal.code.syntax import literals
from agent_journal.code.syntax.lexer import QUOTED, Lexer
from agent_journal.code.syntax.reader import reader
from agent_journal.code.syntax.rewrites import parent_type, parentheses, statements
from agent_journal.code.syntax.table import (
    DefinitionNodes,
    Item,
    LanguageTable,
    Precedence,
    children,
    find_child,
    named_children,
    text,
    word_set,
)

_LONG = rb"\[(?P<%b>=*+)\[(?s:.*?)(?:\](?P=%b)\]|\Z)"
_LEXER = Lexer(
    rb"--(?:%b|[^\n]*)" % (_LONG % (b"a", b"a")),
    QUOTED + b"|" + _LONG % (b"b", b"b"),
    continues=rb"(?:elseif|until)\b",
)
_HOLD_ONE_VALUE = word_set(
    "binary_expression unary_expression if_statement elseif_statement while_statement "
    "repeat_statement dot_index_expression bracket_index_expression method_index_expression "
    "function_call for_numeric_clause"
)


def _names(target: Node) -> list[Node]:
    """The parts of `a.b:c` or `a["b"]`; none if one of them is computed."""
    parts: list[Node] = []
    while (table := target.child_by_field_name("table")) and (
        key := find_child(target, "field", "method")
    ):
        if target.type == "bracket_index_expression" and key.type != "string":
            return []
        parts.append(key)
        target = table
    return [target, *parts[::-1]] if target.type == "identifier" else []


def _path(names: Sequence[Node]) -> tuple[str, ...]:
    return tuple(text(each).decode().strip("\"'") for each in names)


def _function(node: Node) -> Iterator[DefinitionNodes]:
    if (target := node.child_by_field_name("name")) and (names := _names(target)):
        path = _path(names)
        yield DefinitionNodes(
            "function",
            node,
            names[-1],
            node.child_by_field_name("body"),
            path=path,
            receiver=path[-2].encode() if path[1:] else b"",
        )


def _set_to(node: Node, names: Sequence[Node], value: Node | None) -> DefinitionNodes:
    if value and value.type == "function_definition":
        body = value.child_by_field_name("body")
        return DefinitionNodes("function", node, names[-1], body, path=_path(names))
    return DefinitionNodes("variable", node, names[-1], value=value, path=_path(names))


def _variables(node: Node) -> Iterator[DefinitionNodes]:
    if parent_type(node) == "variable_declaration":
        return
    assignment = find_child(node, "assignment_statement") or node
    listed, given = (find_child(assignment, each) for each in ("variable_list", "expression_list"))
    targets = listed.children_by_field_name("name") if listed else []
    values = named_children(given) if given else []
    for target, value in zip_longest(targets, values[: len(targets)]):
        if not (names := _names(target)):
            continue
        found = _set_to(node, names, value)
        if len(targets) == len(values) > 1:
            found.own_declaration = [node.type.encode(), target, b"=", value]
            found.encloses = False
        elif len(targets) > 1 and given:  # They share out the results of a call.
            found.value, found.body = None, given
        if not values:
            found.precedence = Precedence.MENTIONS
        yield found


def _fields(table: Node) -> Iterator[DefinitionNodes]:
    """The keys of a table, unless it is an item of a list."""
    if parent_type(table) == "field" and table.parent and table.parent.child_count == 1:
        return
    for field in named_children(table):
        key = field.child_by_field_name("name")
        if key and (key.type == "string" or key == field.child(0)):
            yield _set_to(field, [key], field.child_by_field_name("value"))


def _string(node: Node) -> Sequence[Item]:
    if not text(node).startswith(b"["):
        return literals.quoted(node)
    return [b'"' + text(node.child_by_field_name("content")).removeprefix(b"\n")]


def _parentheses_matter(node: Node, inner: Node) -> bool:
    """`(f())` is only the first of the results."""
    is_several = inner.type in ("function_call", "vararg_expression")
    return is_several and parent_type(node) not in _HOLD_ONE_VALUE


def _listed(opener: bytes, node: Node) -> Sequence[Item]:
    return [opener, *named_children(node), b")"]


TABLE = LanguageTable(
    grammar=tree_sitter_lua.language,
    lexer=_LEXER,
    definitions={
        "function_declaration": _function,
        "variable_declaration": _variables,
        "assignment_statement": _variables,
        "table_constructor": _fields,
    },
    closures=word_set("function_definition for_statement while_statement repeat_statement"),
    respell=lambda typed: dotted(re.sub(r"(?<!:):(?!:)", ".", typed)),
    is_statement=lambda node: node.type == "field" and node.child_count > 1,
    ignored=word_set("comment empty_statement hash_bang_line ;"),
    rewrites={
        "string": _string,
        "number": literals.number,
        "parenthesized_expression": parentheses(_parentheses_matter),
        "arguments": lambda node: _listed(b"(", node),  # `f "a"` is `f("a")`
        "table_constructor": lambda node: _listed(b"{", node),
        "block": lambda node: statements(
            [n for n in children(node) if n.type != "empty_statement"]
        ),
    },
)
read = reader(TABLE)
