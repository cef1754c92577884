"""Kotlin."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

import tree_sitter_kotlin
from tree_sitter import Node

from agent_journal.code.syntax import literals
from agent_journal.code.syntax.lexer import NESTING_COMMENTS, QUOTED, Lexer
from agent_journal.code.syntax.reader import reader
from agent_journal.code.syntax.rules import each, inside_parentheses, unwrap, verbatim
from agent_journal.code.syntax.table import (
    Define,
    Found,
    Item,
    Table,
    children,
    label,
    part,
    text,
    words,
)

_WRAPPED_HEADER = re.compile(
    rb"\bclass [\w<>,:?@ ]+\n(?:[ \t]*@[\w.:]+(?:\([^\n/]*\))?\n)*[ \t]*(?:[@\w]+ )*constructor\("
)


def _join_headers(source: bytes) -> bytes:
    """The grammar fails on a primary constructor that starts a line."""
    return _WRAPPED_HEADER.sub(lambda header: header[0].replace(b"\n", b" "), source)


def _after_equals(node: Node) -> Node | None:
    parts = children(node)
    return next((b for a, b in pairwise(parts) if a.type == "="), None)


def _class(node: Node) -> Iterator[Found]:
    yield Found("class", node, part(node, "name"), part(node, "class_body", "enum_class_body"))


def _companion(node: Node) -> Iterator[Found]:
    """Its members are named after the class, as they are in a call."""
    name = part(node, "name")
    path = (label(name) or "Companion",)
    yield Found("class", node, name, part(node, "class_body"), path=path, encloses=False)


def _property(node: Node) -> Iterator[Found]:
    if variable := part(node, "variable_declaration"):
        value = _after_equals(node) or part(node, "property_delegate")
        yield Found("variable", node, part(variable, "identifier"), part(node, "getter"), value)


def _parameter_property(node: Node) -> Iterator[Found]:
    if any(child.type in ("val", "var") for child in node.children):
        yield Found("field", node, part(node, "identifier"), value=_after_equals(node))


def _constructor(node: Node) -> Iterator[Found]:
    yield Found("constructor", node, None, part(node, "block"), path=("constructor",))


def _type_alias(node: Node) -> Iterator[Found]:
    yield Found("type", node, part(node, "type"), value=_after_equals(node))


_interpolated = literals.interpolated("interpolation")


def _string(node: Node) -> Sequence[Item]:
    """The grammar reads `$name` as text, so such a string is never joined to the next."""
    items = _interpolated(node)
    return [b"$", *items] if b"$" in text(node) else items


def _parenthesized(node: Node) -> Sequence[Item]:
    """The grammar reads `-a.b` as `(-a).b`, so its tree cannot tell the two apart."""
    prefixed = inside_parentheses(node).type == "unary_expression"
    after = node.next_sibling if prefixed else None
    return node.children if after and after.type in (".", "?.", "[") else unwrap(node)


TABLE = Table(
    grammar=tree_sitter_kotlin.language,
    revision=1,
    lexer=Lexer(NESTING_COMMENTS, rb'"""(?s:.*?)"""+|`[^`\n]+`|' + QUOTED),
    prepare=_join_headers,
    definitions={
        "class_declaration": _class,
        "object_declaration": _class,
        "companion_object": _companion,
        "function_declaration": Define("function", body="function_body"),
        "secondary_constructor": _constructor,
        "property_declaration": _property,
        "class_parameter": _parameter_property,
        "enum_entry": Define("member", "identifier", "class_body", "value_arguments"),
        "type_alias": _type_alias,
    },
    closures=words("block lambda_literal"),
    namespaces=words("package_header"),
    skip=words("modifiers import string_literal"),
    ignored=words("line_comment block_comment ;"),
    rules={
        "string_literal": _string,
        **each("multiline_string_literal character_literal", verbatim),
        **each("number_literal float_literal", literals.number),
        "parenthesized_expression": _parenthesized,
        "binary_expression": literals.concatenation("+", words("string_literal"), _string),
    },
)
read = reader(TABLE)
