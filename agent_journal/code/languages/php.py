"""PHP."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

import tree_sitter_php
from tree_sitter import Node

from agent_journal.code.languages import rejected_syntax
from agent_journal.code.syntax import literals
from agent_journal.code.syntax.lexer import SLASH_COMMENTS, Lexer
from agent_journal.code.syntax.reader import reader
from agent_journal.code.syntax.rewrites import for_types, next_sibling_type, parentheses, verbatim
from agent_journal.code.syntax.table import (
    DefinitionNodes,
    Item,
    LanguageTable,
    SimpleFinder,
    children,
    find_child,
    name_text,
    named_children,
    text,
    word_set,
)

_STRINGS = word_set("string encapsed_string")
_NO_ESCAPE = re.compile(rb"\\(?:['`]|u(?!\{))")  # escapes elsewhere, but plain text in PHP
_CHAINS = word_set(
    "member_access_expression member_call_expression subscript_expression "
    "nullsafe_member_access_expression nullsafe_member_call_expression"
)
_LITERALS = (
    rb"<<<[ \t]*[\"']?(?P<tag>\w+)(?s:.*?)\n[ \t]*(?P=tag)\b"
    rb"""|"(?:[^"\\]|\\(?s:.))*+"|'(?:[^'\\]|\\(?s:.))*+'"""
)


def _constant(node: Node) -> Iterator[DefinitionNodes]:
    parts = named_children(node)
    if len(parts) == 2:
        yield DefinitionNodes("constant", node, parts[0], value=parts[1])


def _define(node: Node) -> Iterator[DefinitionNodes]:
    if text(find_child(node, "function")).lstrip(b"\\") == b"define":
        arguments = named_children(find_child(node, "arguments") or node)
        if len(arguments) > 1 and name_text(arguments[0]).isidentifier():
            yield DefinitionNodes("constant", node, arguments[0], value=arguments[1])


def _property(node: Node) -> Iterator[DefinitionNodes]:
    name, promoted = find_child(node, "name"), node.type == "property_promotion_parameter"
    path, value = (name_text(name).lstrip("&$"),), find_child(node, "default_value")
    hooks = node.next_named_sibling
    trailing = [hooks] if hooks and hooks.type == "property_hook_list" else []
    yield DefinitionNodes(
        "field", node, name, value=value, path=path, trailing=trailing, on_instance=promoted
    )


def _string(node: Node) -> Sequence[Item]:
    source = text(node)
    if source.startswith(b"'"):
        return literals.single_quoted(node)
    constant = all(c.type in ("string_content", "escape_sequence") for c in named_children(node))
    plain = constant and source.startswith(b'"') and not _NO_ESCAPE.search(source)
    return literals.quoted(node) if plain else verbatim(node)


def _parentheses_matter(node: Node, inner: Node) -> bool:
    """`(A)()` calls the value of a constant, and `($a?->b)->c` does not skip `c`."""
    if inner.type in ("name", "qualified_name"):
        before = node.prev_sibling
        names_class = before is not None and before.type in ("new", "instanceof")
        return names_class or next_sibling_type(node) in ("arguments", "::")
    while inner.type in _CHAINS and not inner.type.startswith("nullsafe"):
        inner = inner.children[0]
    return inner.type.startswith("nullsafe") and next_sibling_type(node) in ("->", "[")


def _array(node: Node) -> Sequence[Item]:
    """`array(...)` is `[...]`."""
    parts = children(node)
    return [b"[", *parts[2:-1], b"]"] if parts[0].type == "array" else parts


def _new(node: Node) -> Sequence[Item]:
    return [child for child in node.children if child.type != "arguments" or named_children(child)]


TABLE = LanguageTable(
    grammar=tree_sitter_php.language_php,
    lexer=Lexer(SLASH_COMMENTS + rb"|#(?!\[)[^\n]*", _LITERALS),
    preamble=b"<?php\n",
    methods_need_receiver=True,
    respellings=rejected_syntax.PHP,
    definitions={
        "function_definition": SimpleFinder("function"),
        "method_declaration": SimpleFinder("method"),
        "class_declaration": SimpleFinder("class"),
        "interface_declaration": SimpleFinder("interface"),
        "trait_declaration": SimpleFinder("trait"),
        "enum_declaration": SimpleFinder("enum"),
        "enum_case": SimpleFinder("member", value="value"),
        "const_element": _constant,
        "function_call_expression": _define,
        "property_element": _property,
        "property_promotion_parameter": _property,
    },
    wrappers=word_set("const_declaration property_declaration"),
    namespaces=word_set("namespace_definition"),
    skipped=_STRINGS | word_set("attribute_list"),
    fields_differ_from_methods=True,
    rewrites={
        **dict.fromkeys(_STRINGS, _string),
        **for_types("heredoc nowdoc", literals.text_block),
        "integer": literals.number_or_octal,
        "float": literals.number,
        "shell_command_expression": verbatim,
        "parenthesized_expression": parentheses(_parentheses_matter),
        **for_types("null boolean", lambda node: [text(node).lower()]),
        "array_creation_expression": _array,
        "object_creation_expression": _new,
        "binary_expression": literals.concatenation(".", _STRINGS, _string),
    },
    earlier=[(2, lambda table: table.with_rewrites(integer=literals.number))],
)
read = reader(TABLE)
