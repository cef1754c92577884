"""The walk that finds a tree's definitions and gives them qualified names."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from tree_sitter import Node

from agent_journal.code.syntax.parsing import faulty, parse_inside
from agent_journal.code.syntax.table import CALLABLE, Found, Table, label, operands, part

VARIABLE = frozenset(["constant", "variable", "field"])
_MAX_NESTING = 32
_MAX_TREE_DEPTH = 300  # deeper code is compared, but not searched for names


@dataclass(slots=True, eq=False)
class Definition:
    """One definition in its place. `lead` is what precedes its node: decorators, `export`."""

    path: tuple[str, ...]
    kind: str
    found: Found
    lead: tuple[Node, ...]
    namespace: str
    start: int
    end: int
    broken: bool
    inner: list[Definition] = field(default_factory=list)


class _Scope(NamedTuple):
    path: tuple[str, ...] = ()
    owner: Definition | None = None
    in_class: tuple[str, ...] | None = None  # the path of the nearest class
    local: bool = False


def find(root: Node, table: Table, text: bytes) -> list[Definition]:
    """Every citable definition in the tree of a text, in source order."""
    definitions: list[Definition] = []
    namespace = ""
    stack: list[tuple[Node, _Scope, tuple[Node, ...], int]] = [(root, _Scope(), (), 0)]
    while stack:
        node, scope, lead, depth = stack.pop()
        kind = node.type
        if kind in table.namespaces:
            named = part(node, "name") or next(iter(operands(node)), None)
            namespace = label(named).replace("\\", ".")
        if kind in table.closures:
            scope = scope._replace(local=True)
        if kind in table.quoting and (brackets := table.quoting[kind](node)):
            quoted = parse_inside(table.grammar, text, brackets)
            if depth < _MAX_NESTING and not faulty(quoted):
                stack.append((quoted, scope, (), depth + 1))
                continue
        inside: dict[int, _Scope] = {}
        if kind in table.definitions and len(scope.path) < _MAX_NESTING:
            for found in table.definitions[kind](node):
                if definition := _place(found, scope, lead, namespace):
                    if found.citable:
                        definitions.append(definition)
                    if scope.owner:
                        scope.owner.inner.append(definition)
                    if found.encloses:
                        inside[found.node.id] = _enter(definition, scope)
        scope = inside.get(node.id, scope)
        below = [
            (child, inside.get(child.id, scope) if inside else scope, child_lead, depth + 1)
            for child, child_lead in _descend(node, lead, table)
        ]
        stack += reversed(below) if depth < _MAX_TREE_DEPTH else ()
    return definitions


def _place(
    found: Found, scope: _Scope, lead: tuple[Node, ...], namespace: str
) -> Definition | None:
    own, kind, outer = found.path or (label(found.name),), found.kind, scope.path
    if not all(own):
        return None
    lead = lead if found.lead is None else found.lead
    if found.on_instance:
        if scope.in_class is None:
            return None
        outer = scope.in_class
    elif scope.local and kind in VARIABLE:
        return None
    if outer == scope.in_class and (found.on_instance or not scope.local):
        kind = {"function": "method", "variable": "field"}.get(kind, kind)
    # In `const a = 1, b = 2`, the keyword is part of both, but lies within only the first.
    follows = lead and (before := found.node.prev_sibling) and before.type == ","
    nodes = [*(() if follows else lead), found.node, *found.trailing]
    start, end = min(n.start_byte for n in nodes), max(n.end_byte for n in nodes)
    broken = any(map(faulty, nodes))
    return Definition(outer + own, kind, found, lead, namespace, start, end, broken)


def _enter(definition: Definition, scope: _Scope) -> _Scope:
    if definition.kind in CALLABLE:
        return _Scope(definition.path, definition, scope.in_class, local=True)
    if definition.kind in VARIABLE or definition.kind == "namespace":
        return _Scope(definition.path, definition, None, scope.local)
    return _Scope(definition.path, definition, definition.path, local=False)


def _descend(
    node: Node, lead: tuple[Node, ...], table: Table
) -> Iterator[tuple[Node, tuple[Node, ...]]]:
    """The children that may hold definitions, each with the nodes that lead up to it."""
    wraps = node.type in table.wrappers
    lead = lead if wraps else ()
    for child in node.children if wraps else node.named_children:
        kind = child.type
        if kind in table.ignored:
            continue
        wrapped = kind in table.definitions or kind in table.wrappers
        if kind in table.attributes:
            lead += (child,)
            continue
        searched = table.search is None or kind in table.search or kind == "ERROR"
        if wrapped or (searched and child.named_child_count and kind not in table.skip):
            yield child, lead
        if not wraps:
            lead = ()
        elif not wrapped and kind != ",":
            lead += (child,)
