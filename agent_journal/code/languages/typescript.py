"""TypeScript: JavaScript's table, and types."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

import tree_sitter_typescript
from tree_sitter import Node

from agent_journal.code.languages import javascript
from agent_journal.code.languages.javascript_disguise import typed_tags
from agent_journal.code.syntax.reader import reader
from agent_journal.code.syntax.rules import (
    annotation,
    dropping,
    each,
    following,
    holder,
    numbered,
    parentheses,
)
from agent_journal.code.syntax.table import (
    Annotation,
    Define,
    Found,
    Item,
    Table,
    label,
    operands,
    part,
    text,
    words,
)


def _namespace(node: Node) -> Iterator[Found]:
    name = part(node, "name")
    yield Found("namespace", node, name, part(node, "body"), path=tuple(label(name).split(".")))


def _enum_members(body: Node) -> Iterator[Found]:
    members = operands(body)
    values = [member.child_by_field_name("value") for member in members]
    for member, value, implied in zip(members, values, numbered(values), strict=True):
        name = member.child_by_field_name("name") or member
        yield Found("member", member, name, value=value, implied=implied)


def _parameter_property(node: Node) -> Iterator[Found]:
    if any(child.type in ("accessibility_modifier", "readonly") for child in node.children):
        name, value = part(node, "pattern"), part(node, "value")
        yield Found("field", node, name, value=value, on_instance=True)


def _type_member(node: Node) -> Sequence[Item]:
    """In an interface the types are the substance, so they do not count as annotations."""
    return [
        item.children if isinstance(item, Node) and item.type == "type_annotation" else item
        for item in javascript.keyed(node)
    ]


def _member(node: Node) -> Sequence[Item]:
    """The property may be the type arguments of a template's tag, in disguise."""
    parts = node.children
    if not (name := text(parts[-1])).endswith(b">"):
        return parts
    tokens = javascript.TABLE.lexer.tokens(name, 0, len(name))
    types = [token.replace(b"'", b'"') for token in tokens if token not in (b",", b";")]
    return [*parts[:-1], Annotation(types)]


def _alternatives(node: Node) -> Sequence[Item]:
    """A leading `|` or `&` is layout."""
    return only if len(only := operands(node)) == 1 else node.children


def _parentheses_matter(node: Node, inner: Node) -> bool:
    """The grammar reads `new () => A | B` as `(new () => A) | B`."""
    joined = holder(node) in ("union_type", "intersection_type") and following(node) != ""
    return joined and inner.type == "constructor_type"


TABLE: Table = replace(
    javascript.TABLE,
    grammar=tree_sitter_typescript.language_typescript,
    revision=100 * javascript.TABLE.revision + 1,
    disguise=typed_tags,
    definitions={
        **javascript.TABLE.definitions,
        "abstract_class_declaration": Define("class"),
        "interface_declaration": Define("interface"),
        "type_alias_declaration": Define("type", value="value"),
        "enum_declaration": Define("enum"),
        "enum_body": _enum_members,
        "function_signature": Define("function"),
        "method_signature": Define("method"),
        "abstract_method_signature": Define("method"),
        "property_signature": Define("field"),
        "public_field_definition": javascript.field,
        "required_parameter": _parameter_property,
        "optional_parameter": _parameter_property,
        "internal_module": _namespace,
        "module": _namespace,
    },
    wrappers=javascript.TABLE.wrappers | words("ambient_declaration"),
    skip=javascript.TABLE.skip | words("type_annotation type_arguments type_parameters"),
    rules={
        **javascript.TABLE.rules,
        **each("type_annotation type_predicate_annotation asserts_annotation", annotation),
        **each("interface_body object_type", dropping(",")),
        **each("union_type intersection_type", _alternatives),
        **each("public_field_definition enum_assignment method_signature", javascript.keyed),
        **each("property_signature index_signature", _type_member),
        "member_expression": _member,
        "parenthesized_type": parentheses(_parentheses_matter),
    },
)
read = reader(TABLE)
