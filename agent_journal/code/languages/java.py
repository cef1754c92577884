"""Java."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

import tree_sitter_java
from tree_sitter import Node

from agent_journal.code.syntax import literals
from agent_journal.code.syntax.lexer import QUOTED, TRIPLE_QUOTED, Lexer
from agent_journal.code.syntax.reader import reader
from agent_journal.code.syntax.rules import dropping, each, holder, lone_parameter, unwrap
from agent_journal.code.syntax.table import Define, Found, Item, Table, operands, part, text, words

_QUALIFIED_PATTERN = re.compile(rb"\b(?:instanceof|case)\s+\w+(?:\.\w+)+\s*\(")


def _disguise(source: bytes, root: Node) -> bytes:
    """The grammar fails on a record pattern whose type has a dot in it."""
    return _QUALIFIED_PATTERN.sub(lambda match: match[0].replace(b".", b"_"), source)


def _components(parameters: Node) -> Iterator[Found]:
    if holder(parameters) == "record_declaration":
        for component in operands(parameters):
            yield Found("property", component, part(component, "name"))


def _string(node: Node) -> Sequence[Item]:
    return literals.text_block(node) if text(node).startswith(b'"""') else literals.quoted(node)


TABLE = Table(
    grammar=tree_sitter_java.language,
    revision=1,
    lexer=Lexer(strings=TRIPLE_QUOTED + b"|" + QUOTED),
    disguise=_disguise,
    definitions={
        "class_declaration": Define("class"),
        "record_declaration": Define("class"),
        "formal_parameters": _components,
        "interface_declaration": Define("interface"),
        "annotation_type_declaration": Define("interface"),
        "annotation_type_element_declaration": Define("method", value="value"),
        "enum_declaration": Define("enum"),
        "enum_constant": Define("member", value="arguments"),
        "method_declaration": Define("method"),
        "constructor_declaration": Define("constructor"),
        "compact_constructor_declaration": Define("constructor"),
        "variable_declarator": Define("field", value="value"),
    },
    wrappers=words("field_declaration constant_declaration"),
    closures=words("block"),
    namespaces=words("package_declaration"),
    skip=words("modifiers import_declaration"),
    ordered=False,
    fields_apart=True,
    ignored=words("line_comment block_comment"),
    rules={
        "string_literal": _string,
        **each("decimal_integer_literal hex_integer_literal", literals.number),
        **each("binary_integer_literal decimal_floating_point_literal", literals.number),
        **each("class_body interface_body enum_body_declarations block", dropping(";")),
        "enum_body": dropping(","),
        "parenthesized_expression": unwrap,
        "inferred_parameters": lone_parameter,
        "binary_expression": literals.concatenation("+", words("string_literal"), _string),
    },
)
read = reader(TABLE)
