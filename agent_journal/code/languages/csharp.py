"""C#."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

import tree_sitter_c_sharp
from tree_sitter import Node

from agent_journal.code.languages import rejected_syntax
from agent_journal.code.syntax import literals
from agent_journal.code.syntax.lexer import QUOTED, Lexer
from agent_journal.code.syntax.reader import reader
from agent_journal.code.syntax.repair import blanked
from agent_journal.code.syntax.rewrites import (
    for_types,
    implied_enum_values,
    keep_commas,
    lone_parameter,
    next_sibling_type,
    parent_type,
    parentheses,
    verbatim,
)
from agent_journal.code.syntax.table import (
    DefinitionFinder,
    DefinitionNodes,
    Item,
    LanguageTable,
    Rewrite,
    SimpleFinder,
    children,
    find_child,
    name_text,
    named_children,
    text,
    word_set,
)

_STRINGS = word_set("string_literal verbatim_string_literal")
_CONDITIONAL = re.compile(rb"(?m)^[ \t]*#[ \t]*(if|elif|else|endif)\b.*")
_PLAIN = Lexer(strings=rb'(?P<fence>"{3,}+)(?s:.*?)(?P=fence)|@\$?"(?:[^"]|"")*+"|' + QUOTED)
# A string in another's braces would seem to end that one, so the rest of the line counts with it.
_INTERPOLATING = Lexer(strings=rb'\$@?"(?!"")[^"\n]*\{[^}"\n]*"[^\n]*|' + _PLAIN.strings)


def _type(kind: str) -> DefinitionFinder:
    def find(node: Node) -> Iterator[DefinitionNodes]:
        body = find_child(node, "body", "declaration_list", "enum_member_declaration_list")
        yield DefinitionNodes(kind, node, find_child(node, "name"), body)

    return find


def _enum_members(body: Node) -> Iterator[DefinitionNodes]:
    members = [child for child in body.children if child.type == "enum_member_declaration"]
    values = [find_child(member, "value") for member in members]
    for member, value, implied in zip(members, values, implied_enum_values(values), strict=True):
        yield DefinitionNodes(
            "member", member, find_child(member, "name"), value=value, implied=implied
        )


def _variable(node: Node) -> Iterator[DefinitionNodes]:
    parts = children(node)
    value = parts[-1] if len(parts) > 2 and parts[-2].type == "=" else None
    yield DefinitionNodes("field", node, find_child(node, "name"), value=value)


def _property(node: Node) -> Iterator[DefinitionNodes]:
    name, body, value = (
        find_child(node, "name"),
        find_child(node, "accessors"),
        find_child(node, "value"),
    )
    if body is None:
        body, value = value, None
    yield DefinitionNodes("property", node, name, body, value, path=(name_text(name) or "this",))


def _operator(node: Node) -> Iterator[DefinitionNodes]:
    symbol = name_text(node.child_by_field_name("operator") or find_child(node, "type"))
    yield DefinitionNodes(
        "method", node, None, find_child(node, "body"), path=(f"operator{symbol}",)
    )


def _destructor(node: Node) -> Iterator[DefinitionNodes]:
    name = find_child(node, "name")
    yield DefinitionNodes(
        "method", node, name, find_child(node, "body"), path=(f"~{name_text(name)}",)
    )


def _record_properties(parameters: Node) -> Iterator[DefinitionNodes]:
    if parent_type(parameters) == "record_declaration":
        for parameter in named_children(parameters):
            yield DefinitionNodes("property", parameter, find_child(parameter, "name"))


def _string(node: Node) -> Sequence[Item]:
    source = text(node)
    if not source.endswith(b'"'):
        return verbatim(node)
    if source.startswith(b"@"):
        return [b'"' + source[2:-1].replace(b'""', b'"')]
    return literals.quoted(node)


def _parentheses_matter(node: Node, inner: Node) -> bool:
    """The grammar reads `not a or b` as `not (a or b)`, and `new A[1][2]` as an index."""
    if inner.type == "array_creation_expression":
        return next_sibling_type(node) == "bracketed_argument_list"
    tighter = {
        "or_pattern": ("negated_pattern", "and_pattern"),
        "and_pattern": ("negated_pattern",),
    }
    return inner.type in tighter and parent_type(node) in tighter[inner.type]


def _lambda(node: Node) -> Sequence[Item]:
    return [lone_parameter(c) if c.type == "parameter_list" else c for c in node.children]


def _keep_last_branches(source: bytes) -> tuple[bytes, list[tuple[int, int]]]:
    """The grammar reads only the first branch of an `#if`. This leaves only the last."""
    skipped, dead = [], []
    groups: list[list[re.Match[bytes]]] = []
    for line in _CONDITIONAL.finditer(source):
        if line[1] == b"if":
            groups.append([line])
        elif groups and line[1] != b"endif":
            groups[-1].append(line)
        elif groups and len(group := groups.pop()) > 1:
            skipped.append((group[1].start(), line.start()))
            dead += [(group[0].start(), group[-1].end()), line.span()]
    return blanked(source, dead), skipped


def _skipped_branch(lexer: Lexer) -> Rewrite:
    return lambda node: lexer.tokens(text(node), 0, len(text(node)))


TABLE = LanguageTable(
    grammar=tree_sitter_c_sharp.language,
    lexer=Lexer(
        strings=_PLAIN.strings,
        directives=rb"#[ \t]*el(?:se|if)\b(?s:.*?)#[ \t]*endif|#[^\n]*",
    ),
    skipped_branches=_keep_last_branches,
    respellings=rejected_syntax.CSHARP,
    definitions={
        "class_declaration": _type("class"),
        "record_declaration": _type("class"),
        "struct_declaration": _type("struct"),
        "interface_declaration": _type("interface"),
        "enum_declaration": _type("enum"),
        "enum_member_declaration_list": _enum_members,
        "delegate_declaration": SimpleFinder("type"),
        "method_declaration": SimpleFinder("method"),
        "local_function_statement": SimpleFinder("function"),
        "constructor_declaration": SimpleFinder("constructor"),
        "destructor_declaration": _destructor,
        "operator_declaration": _operator,
        "conversion_operator_declaration": _operator,
        "property_declaration": _property,
        "indexer_declaration": _property,
        "event_declaration": _property,
        "variable_declarator": _variable,
        "parameter_list": _record_properties,
    },
    wrappers=word_set("field_declaration event_field_declaration variable_declaration"),
    closures=word_set("block"),
    namespaces=word_set("namespace_declaration file_scoped_namespace_declaration"),
    skipped=word_set("attribute_list using_directive"),
    overloads_ordered=False,
    ignored=word_set("comment documentation_comment # preproc_region preproc_endregion"),
    rewrites={
        **dict.fromkeys(_STRINGS, _string),
        "preproc_else": _skipped_branch(_INTERPOLATING),
        "raw_string_literal": literals.text_block,
        "interpolated_string_expression": lambda node: literals.joined(
            literals.pieces(node, word_set("interpolation"))
        ),
        "interpolation_format_clause": verbatim,
        "character_literal": verbatim,
        **for_types("integer_literal real_literal", literals.number),
        **for_types(
            "parenthesized_expression parenthesized_pattern", parentheses(_parentheses_matter)
        ),
        **for_types("array_rank_specifier type_argument_list", keep_commas),
        "lambda_expression": _lambda,
        "binary_expression": literals.concatenation("+", _STRINGS, _string),
    },
    earlier=[(2, lambda table: table.with_rewrites(preproc_else=_skipped_branch(_PLAIN)))],
)
read = reader(TABLE)
