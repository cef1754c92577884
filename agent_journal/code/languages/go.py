"""Go."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import tree_sitter_go
from tree_sitter import Node

from agent_journal.code.syntax import literals
from agent_journal.code.syntax.lexer import QUOTED, Lexer
from agent_journal.code.syntax.reader import reader
from agent_journal.code.syntax.rules import (
    each,
    keep_semicolons,
    lone_parameter,
    statements,
    unwrap,
)
from agent_journal.code.syntax.table import (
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

_STRINGS = words("interpreted_string_literal raw_string_literal")


def _type_name(node: Node | None) -> Node | None:
    """`T` in `*pkg.T[K]`."""
    while node and node.named_child_count:
        inner = node.child_by_field_name("type") or node.child_by_field_name("name")
        node = inner or node.named_child(0)
    return node


def _method(node: Node) -> Iterator[Found]:
    name, receivers = part(node, "name"), part(node, "receiver")
    if receivers and (receiver := part(receivers, "parameter_declaration")):
        path = (label(_type_name(receiver)), label(name))
        own = text(receiver.child_by_field_name("name"))
        yield Found("method", node, name, part(node, "body"), path=path, receiver=own)


def _names(node: Node) -> list[Node]:
    return [n for n in node.children_by_field_name("name") if n.is_named and text(n) != b"_"]


def _variables(node: Node) -> Iterator[Found]:
    for name in _names(node):
        yield Found("variable", node, name, value=part(node, "value"), shared=[b"var"])


def _constants(node: Node) -> Iterator[Found]:
    """A constant without a value repeats the last one, and `iota` is its position."""
    written: Node | None = None
    for position, spec in enumerate(operands(node)):
        value = part(spec, "value")
        written = spec if value else written
        repeated = [n for f in ("type", "value") if written and (n := part(written, f))]
        implied: list[Item] = [] if value else [*repeated]
        if repeated and b"iota" in text(repeated[-1]):
            implied.append(b"%d" % position)
        for name in _names(spec):
            yield Found("constant", spec, name, value=value, shared=[b"const"], implied=implied)


def _fields(node: Node) -> Iterator[Found]:
    embedded = not node.child_by_field_name("name")
    for name in [_type_name(part(node, "type"))] if embedded else _names(node):
        yield Found("field", node, name)


def _string(node: Node) -> Sequence[Item]:
    raw = node.type == "raw_string_literal"
    return [b'"' + text(node)[1:-1]] if raw else literals.quoted(node)


def _signature(node: Node) -> Sequence[Item]:
    """A single result needs no parentheses."""
    result = node.child_by_field_name("result")
    if result is None or result.type != "parameter_list":
        return node.children
    return [lone_parameter(child) if child == result else child for child in node.children]


TABLE = Table(
    grammar=tree_sitter_go.language,
    revision=1,
    lexer=Lexer(strings=QUOTED + rb"|`[^`]*+`"),
    definitions={
        "function_declaration": Define("function"),
        "method_declaration": _method,
        "method_elem": Define("method"),
        "type_spec": Define("type", body="type"),
        "type_alias": Define("type", value="type"),
        "const_declaration": _constants,
        "var_spec": _variables,
        "field_declaration": _fields,
    },
    skip=words("block parameter_list expression_list import_declaration"),
    ignored=words("comment ;"),
    rules={
        **dict.fromkeys(_STRINGS, _string),
        **each("int_literal float_literal imaginary_literal", literals.number),
        **each("parenthesized_expression parenthesized_type", unwrap),
        **each("const_declaration var_spec_list type_declaration", unwrap),
        **each("function_declaration method_declaration method_elem", _signature),
        **each("func_literal function_type", _signature),
        "binary_expression": literals.concatenation("+", _STRINGS, _string),
        "statement_list": lambda node: statements(operands(node)),
        "for_clause": keep_semicolons,
    },
)
read = reader(TABLE)
