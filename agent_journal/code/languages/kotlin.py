"""Kotlin."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

import tree_sitter_kotlin
from tree_sitter import Node

from agent_journal.code.languages import rejected_syntax
from agent_journal.code.languages.kotlin_annotations import top_level_annotations
from agent_journal.code.syntax import literals
from agent_journal.code.syntax.lexer import NESTING_COMMENTS, QUOTED, Lexer
from agent_journal.code.syntax.reader import reader
from agent_journal.code.syntax.rewrites import (
    for_types,
    next_sibling_type,
    parent_type,
    parentheses,
    verbatim,
)
from agent_journal.code.syntax.table import (
    DefinitionNodes,
    Item,
    LanguageTable,
    SimpleFinder,
    children,
    find_child,
    name_text,
    text,
    word_set,
)

_LEXER = Lexer(NESTING_COMMENTS, rb'"""(?s:.*?)"""+|`[^`\n]+`|' + QUOTED)
# Names that the grammar takes for keywords at the start of a statement.
_KEYWORD_LIKE = re.compile(
    rb"(?<![\w\\])(?:[ia](?=(?:(?<=i)[ns]|(?<=a)s)[_\d])|(?=(?:abstract|actual|annotation|const"
    rb"|crossinline|data|enum|expect|external|final|infix|inline|inner|internal|lateinit|noinline"
    rb"|open|operator|override|private|protected|public|sealed|suspend|tailrec|value|vararg)"
    rb"(?:\s*(?:[.\[]|\?\.|!!|[-+*/]?=)|(?<!suspend)\(|\+\+|--))\w)"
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


def _class(node: Node) -> Iterator[DefinitionNodes]:
    yield DefinitionNodes(
        "class", node, find_child(node, "name"), find_child(node, "class_body", "enum_class_body")
    )


def _companion(node: Node) -> Iterator[DefinitionNodes]:
    """Its members are named after the class, as they are in a call."""
    name = find_child(node, "name")
    path = (name_text(name) or "Companion",)
    yield DefinitionNodes(
        "class", node, name, find_child(node, "class_body"), path=path, encloses=False
    )


def _property(node: Node) -> Iterator[DefinitionNodes]:
    if variable := find_child(node, "variable_declaration"):
        value = _after_equals(node) or find_child(node, "property_delegate")
        yield DefinitionNodes(
            "variable", node, find_child(variable, "identifier"), find_child(node, "getter"), value
        )


def _parameter_property(node: Node) -> Iterator[DefinitionNodes]:
    if any(child.type in ("val", "var") for child in node.children):
        yield DefinitionNodes(
            "field", node, find_child(node, "identifier"), value=_after_equals(node)
        )


def _constructor(node: Node) -> Iterator[DefinitionNodes]:
    yield DefinitionNodes(
        "constructor", node, None, find_child(node, "block"), path=("constructor",)
    )


def _type_alias(node: Node) -> Iterator[DefinitionNodes]:
    yield DefinitionNodes("type", node, find_child(node, "type"), value=_after_equals(node))


_interpolated = literals.interpolated("interpolation")


def _string(node: Node) -> Sequence[Item]:
    """The grammar reads `$name` as text, so such a string is never joined to the next."""
    items = _interpolated(node)
    return [b"$", *items] if b"$" in text(node) else items


def _raw_string(node: Node) -> Sequence[Item]:
    trimmed = text(node.next_named_sibling) in (b"trimIndent", b"trimMargin")
    return (
        literals.text_block(node) if trimmed and next_sibling_type(node) == "." else verbatim(node)
    )


def _parentheses_matter(node: Node, inner: Node) -> bool:
    """`(f()) { }` calls a result and `({ })` is no block. The grammar reads `-a.b` as `(-a).b`."""
    if inner.type == "lambda_literal":
        return parent_type(node) in ("if_expression", "when_entry")
    followers = {
        "unary_expression": (".", "?.", "[", "!!", "value_arguments", "annotated_lambda"),
        "navigation_expression": ("value_arguments", "annotated_lambda"),
        "call_expression": ("annotated_lambda",),
    }
    return inner.type in followers and next_sibling_type(node) in followers[inner.type]


_sum = literals.concatenation("+", word_set("string_literal"), _string)


def _continued(node: Node) -> Sequence[Item]:
    """A line that starts with a sign or `[` is a new statement, though the grammar reads on."""
    first, *rest = children(node)
    starts_line = rest and rest[0].start_point.row > first.end_point.row
    if starts_line and rest[0].type in ("+", "-", "[", "::") and not _bracketed(node):
        return [first, b";", *rest]
    return _sum(node) if node.type == "binary_expression" else node.children


def _bracketed(node: Node) -> bool:
    """Whether the nearest bracket around a node is one in which line breaks mean nothing."""
    while parent := node.parent:
        before = (child.type for child in parent.children if child.end_byte <= node.start_byte)
        brackets = [kind for kind in before if kind in ("(", "[", "{", "${", ")")]
        if brackets and brackets[-1] != ")":
            return brackets[-1] != "{"
        node = parent
    return False


TABLE = LanguageTable(
    grammar=tree_sitter_kotlin.language,
    lexer=_LEXER,
    detached_prefixes=lambda source: top_level_annotations(source, _LEXER),
    grammar_workaround=lambda source, root: _KEYWORD_LIKE.sub(b"z", source),
    prepare=_join_headers,
    respellings=rejected_syntax.KOTLIN,
    definitions={
        "class_declaration": _class,
        "object_declaration": _class,
        "companion_object": _companion,
        "function_declaration": SimpleFinder("function", body="function_body"),
        "secondary_constructor": _constructor,
        "property_declaration": _property,
        "class_parameter": _parameter_property,
        "enum_entry": SimpleFinder("member", "identifier", "class_body", "value_arguments"),
        "type_alias": _type_alias,
    },
    closures=word_set("block lambda_literal"),
    namespaces=word_set("package_header"),
    skipped=word_set("modifiers import string_literal"),
    marks_names_in_strings=b"$",
    overloads_ordered=False,
    ignored=word_set("line_comment block_comment ;"),
    rewrites={
        "string_literal": _string,
        "multiline_string_literal": _raw_string,
        "character_literal": verbatim,
        **for_types("number_literal float_literal", literals.number),
        "parenthesized_expression": parentheses(_parentheses_matter),
        **for_types("binary_expression index_expression navigation_expression", _continued),
    },
)
read = reader(TABLE)
