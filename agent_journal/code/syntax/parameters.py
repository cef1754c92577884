"""The parameters of a function, in any grammar. They all keep them in one list, between commas."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise

from tree_sitter import Node

from agent_journal.code.syntax.table import (
    DefinitionNodes,
    Parameter,
    children,
    name_text,
    word_set,
)

_LISTS = word_set("function_value_parameters class_parameters parameter_list")
_NAMES = word_set("identifier variable_name shorthand_property_identifier_pattern")
_DESTRUCTURING = word_set("object_pattern")
_NAME_FIELDS = ("name", "pattern", "left", "key")
_VALUE_FIELDS = ("value", "default_value", "right")
_PUNCTUATION = word_set("( ) { } , |")
_MAX_DEPTH = 8


def parameters(found: DefinitionNodes) -> Iterator[Parameter]:
    """The parameters of a definition, and the keys of one that is taken apart."""
    # In `const f = (a) => {}`, the function is the parent of the definition's body.
    for owner in filter(None, [found.node, found.body and found.body.parent]):
        if lone := owner.child_by_field_name("parameter"):
            yield Parameter(name_text(lone), [lone], lone, None)
            return
        if listed := parameter_list(owner):
            yield from _in_list(listed, 0)
            return


def with_default_beside(parameter: Node, name: Node) -> Parameter:
    """For a grammar that puts the `=` and the default after the parameter's node."""
    nodes = with_its_default(parameter)
    return Parameter(name_text(name), nodes, name, nodes[2] if nodes[2:] else None)


def with_its_default(parameter: Node) -> list[Node]:
    nodes, node = [parameter], parameter.next_sibling
    while node and node.type not in (",", ")", "]", "}"):
        nodes += [] if node.type.endswith("comment") else [node]
        node = node.next_sibling
    return nodes


def parameter_list(function: Node) -> Node | None:
    """The node that holds a function's parameters, or those of a class's primary constructor."""
    if listed := function.child_by_field_name("parameters"):
        return listed
    for child in function.named_children:
        if child.type in _LISTS:
            return child
        if child.type == "primary_constructor":
            return parameter_list(child)
    return None


def _in_list(listed: Node, depth: int) -> Iterator[Parameter]:
    for punctuation, run in groupby(children(listed), lambda node: node.type in _PUNCTUATION):
        if punctuation:
            continue
        nodes = list(run)
        default = _after_equals(nodes)
        own = [node for node in nodes if node != default and node.is_named]
        names, default = _declared(own[-1], default) if own else ([], None)
        for name in names:
            if name.type not in _DESTRUCTURING:
                yield Parameter(name_text(name).lstrip("&$"), nodes, name, default)
            elif depth < _MAX_DEPTH:
                yield from _in_list(name, depth + 1)


def _declared(node: Node, default: Node | None) -> tuple[list[Node], Node | None]:
    """The names in one parameter, which are two in Go's `a, b int`, and its default."""
    for _ in range(_MAX_DEPTH):
        if node.type in _NAMES or node.type in _DESTRUCTURING or not node.child_count:
            return [node], default
        values = (node.child_by_field_name(field) for field in _VALUE_FIELDS)
        default = default or _after_equals(children(node)) or next(filter(None, values), None)
        if node.type == "pair_pattern":  # `{ timeout: wait = 5 }`
            default = default and default.child_by_field_name("right")
        named = [n for f in _NAME_FIELDS for n in node.children_by_field_name(f) if n.is_named]
        if len(named) > 1:
            return named, default
        typed = node.child_by_field_name("type")
        named = named or [n for n in node.named_children if n != typed and _holds_a_name(n)]
        if not named:
            break
        node = named[0]
    return [], default


def _holds_a_name(node: Node) -> bool:
    return node.type in _NAMES or node.type.endswith(("_pattern", "_declarator"))


def _after_equals(nodes: Sequence[Node]) -> Node | None:
    return next((after for before, after in pairwise(nodes) if before.type == "="), None)
