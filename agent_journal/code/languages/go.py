"""Go."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

import tree_sitter_go
from tree_sitter import Node

from agent_journal.code.languages import rejected_syntax
from agent_journal.code.syntax import literals
from agent_journal.code.syntax.lexer import QUOTED, Lexer
from agent_journal.code.syntax.reader import reader
from agent_journal.code.syntax.rewrites import (
    for_types,
    keep_semicolons,
    lone_parameter,
    next_sibling_type,
    parent_type,
    parentheses,
    statements,
    unwrap,
)
from agent_journal.code.syntax.table import (
    DefinitionNodes,
    Item,
    LanguageTable,
    SimpleFinder,
    find_child,
    name_text,
    named_children,
    text,
    word_set,
)

_DIRECTIVE = re.compile(rb"//(?:go:(?!generate|build)|export )")
_STRINGS = word_set("interpreted_string_literal raw_string_literal")
_PLACES = word_set("index_expression selector_expression parenthesized_expression unary_expression")


def _type_name(node: Node | None) -> Node | None:
    """`T` in `*pkg.T[K]`."""
    while node and node.named_child_count:
        inner = node.child_by_field_name("type") or node.child_by_field_name("name")
        node = inner or node.named_child(0)
    return node


def _method(node: Node) -> Iterator[DefinitionNodes]:
    name, receivers = find_child(node, "name"), find_child(node, "receiver")
    if receivers and (receiver := find_child(receivers, "parameter_declaration")):
        path = (name_text(_type_name(receiver)), name_text(name))
        own = text(receiver.child_by_field_name("name"))
        yield DefinitionNodes(
            "method",
            node,
            name,
            find_child(node, "body"),
            path=path,
            receiver=own,
            outer_signature=_directives(node),
        )


def _function(node: Node) -> Iterator[DefinitionNodes]:
    name, body = find_child(node, "name"), find_child(node, "body")
    yield DefinitionNodes("function", node, name, body, outer_signature=_directives(node))


def _directives(node: Node) -> list[Item]:
    """The comments before a declaration that are its attributes, such as `//go:embed`."""
    found: list[Item] = []
    before = node.prev_sibling
    if before and before.type == "var" and node.parent:
        before = node.parent.prev_sibling
    while before and before.type == "comment":
        if _DIRECTIVE.match(text(before)):
            found.append(text(before).split())
        before = before.prev_sibling
    return found


def _declared(kind: str, spec: Node, name: Node) -> DefinitionNodes:
    """One name of `a, b T = 1, 2`, without the others."""
    names = [each for each in spec.children_by_field_name("name") if each.is_named]
    value = find_child(spec, "value")
    values = named_children(value) if value else []
    if len(names) < 2 or len(values) not in (0, len(names)):
        return DefinitionNodes(kind, spec, name, value=value)
    value = values[names.index(name)] if values else None
    rest = [child for child in spec.children if child.start_byte >= names[-1].end_byte]
    own_declaration = [name, *rest[:-1], value] if value else [name, *rest]
    return DefinitionNodes(kind, spec, name, value=value, own_declaration=own_declaration)


def _names(node: Node) -> list[Node]:
    return [n for n in node.children_by_field_name("name") if n.is_named and text(n) != b"_"]


def _variables(node: Node) -> Iterator[DefinitionNodes]:
    for name in _names(node):
        yield replace(
            _declared("variable", node, name), outer_signature=[*_directives(node), b"var"]
        )


def _constants(node: Node) -> Iterator[DefinitionNodes]:
    """A constant without a value repeats the last one, and `iota` is its position."""
    written: Node | None = None
    for position, spec in enumerate(named_children(node)):
        value = find_child(spec, "value")
        written = spec if value else written
        repeated = [n for f in ("type", "value") if written and (n := find_child(written, f))]
        implied: list[Item] = [] if value else [*repeated]
        if repeated and b"iota" in text(repeated[-1]):
            implied.append(b"%d" % position)
        for name in _names(spec):
            found = _declared("constant", spec, name)
            # Names that repeat several values differ only in their place among them.
            found.own_declaration = found.own_declaration if value else ()
            yield replace(found, outer_signature=[b"const"], implied=implied)


def _fields(node: Node) -> Iterator[DefinitionNodes]:
    embedded = not node.child_by_field_name("name")
    for name in [_type_name(find_child(node, "type"))] if embedded else _names(node):
        yield (
            DefinitionNodes("field", node, name)
            if embedded or not name
            else _declared("field", node, name)
        )


def _is_assigned(path: Sequence[Node]) -> bool:
    """Whether `x` is written to, as in `x = 1`, `x[k] += 1`, `x.n++` or `*x = y`."""
    if path[-1].type != "identifier":
        return False
    for node, parent in pairwise(reversed(path)):
        if parent.type in ("inc_statement", "dec_statement"):
            return True
        if node.type == "expression_list":
            declares = any(child.type == ":=" for child in parent.children)
            return node == parent.child_by_field_name("left") and not declares
        is_operand = parent.type in _PLACES and node != parent.child_by_field_name("index")
        if not is_operand and parent.type != "expression_list":
            break
    return False


def _string(node: Node) -> Sequence[Item]:
    raw = node.type == "raw_string_literal"
    return [b'"' + text(node)[1:-1]] if raw else literals.quoted(node)


def _parentheses_matter(node: Node, inner: Node) -> bool:
    """Without them, the arrow of `(<-chan T)(x)` or `chan (<-chan T)` binds to something else."""
    arrow = inner.type == "channel_type" and text(inner).startswith(b"<-")
    return arrow and (
        parent_type(node) == "channel_type" or next_sibling_type(node) in ("(", "argument_list")
    )


def _signature(node: Node) -> Sequence[Item]:
    """A single result needs no parentheses."""
    result = node.child_by_field_name("result")
    if result is None or result.type != "parameter_list":
        return node.children
    return [lone_parameter(child) if child == result else child for child in node.children]


TABLE = LanguageTable(
    grammar=tree_sitter_go.language,
    lexer=Lexer(strings=QUOTED + rb"|`[^`]*+`"),
    methods_need_receiver=True,
    is_assigned=_is_assigned,
    respellings=rejected_syntax.GO,
    definitions={
        "function_declaration": _function,
        "method_declaration": _method,
        "method_elem": SimpleFinder("method"),
        "type_spec": SimpleFinder("type", body="type"),
        "type_alias": SimpleFinder("type", value="type"),
        "const_declaration": _constants,
        "var_spec": _variables,
        "field_declaration": _fields,
    },
    skipped=word_set("block parameter_list expression_list import_declaration"),
    ignored=word_set("comment ;"),
    rewrites={
        **dict.fromkeys(_STRINGS, _string),
        "int_literal": literals.number_or_octal,
        **for_types("float_literal imaginary_literal", literals.number),
        **for_types(
            "parenthesized_expression parenthesized_type", parentheses(_parentheses_matter)
        ),
        **for_types("const_declaration var_spec_list type_declaration", unwrap),
        **for_types("function_declaration method_declaration method_elem", _signature),
        **for_types("func_literal function_type", _signature),
        "binary_expression": literals.concatenation("+", _STRINGS, _string),
        "statement_list": lambda node: statements(named_children(node)),
        **for_types("for_clause expression_switch_statement", keep_semicolons),
    },
    earlier=[(2, lambda table: table.with_rewrites(int_literal=literals.number))],
)
read = reader(TABLE)
