"""Java."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

import tree_sitter_java
from tree_sitter import Node

from agent_journal.code.languages import rejected_syntax
from agent_journal.code.syntax import literals
from agent_journal.code.syntax.lexer import QUOTED, TRIPLE_QUOTED, Lexer
from agent_journal.code.syntax.reader import reader
from agent_journal.code.syntax.rewrites import (
    dropping,
    for_types,
    lone_parameter,
    parent_type,
    unwrap,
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

_QUALIFIED_PATTERN = re.compile(rb"\b(?:instanceof|case)\s+\w+(?:\.\w+)+\s*\(")


def _grammar_workaround(source: bytes, root: Node) -> bytes:
    """The grammar fails on a record pattern whose type has a dot in it."""
    return _QUALIFIED_PATTERN.sub(lambda match: match[0].replace(b".", b"_"), source)


def _components(parameters: Node) -> Iterator[DefinitionNodes]:
    if parent_type(parameters) == "record_declaration":
        for component in named_children(parameters):
            yield DefinitionNodes("property", component, find_child(component, "name"))


def _string(node: Node) -> Sequence[Item]:
    return literals.text_block(node) if text(node).startswith(b'"""') else literals.quoted(node)


def _may_define(node: Node, source: bytes) -> bool:
    return source.find(b"{", *node.byte_range) >= 0 or node.type in TABLE.definitions


TABLE = LanguageTable(
    grammar=tree_sitter_java.language,
    lexer=Lexer(strings=TRIPLE_QUOTED + b"|" + QUOTED),
    grammar_workaround=_grammar_workaround,
    respellings=rejected_syntax.JAVA,
    definitions={
        "class_declaration": SimpleFinder("class"),
        "record_declaration": SimpleFinder("class"),
        "formal_parameters": _components,
        "interface_declaration": SimpleFinder("interface"),
        "annotation_type_declaration": SimpleFinder("interface"),
        "annotation_type_element_declaration": SimpleFinder("method", value="value"),
        "enum_declaration": SimpleFinder("enum"),
        "enum_constant": SimpleFinder("member", value="arguments"),
        "method_declaration": SimpleFinder("method"),
        "constructor_declaration": SimpleFinder("constructor"),
        "compact_constructor_declaration": SimpleFinder("constructor"),
        "variable_declarator": SimpleFinder("field", value="value"),
    },
    wrappers=word_set("field_declaration constant_declaration"),
    closures=word_set("block"),
    may_define=_may_define,
    namespaces=word_set("package_declaration"),
    skipped=word_set("modifiers import_declaration"),
    overloads_ordered=False,
    fields_differ_from_methods=True,
    ignored=word_set("line_comment block_comment"),
    rewrites={
        "string_literal": _string,
        **for_types("decimal_integer_literal hex_integer_literal", literals.number),
        **for_types("binary_integer_literal decimal_floating_point_literal", literals.number),
        **for_types("class_body interface_body enum_body_declarations block", dropping(";")),
        "enum_body": dropping(","),
        "parenthesized_expression": unwrap,
        "inferred_parameters": lone_parameter,
        "binary_expression": literals.concatenation("+", word_set("string_literal"), _string),
    },
)
read = reader(TABLE)
