"""The walk that finds a tree's definitions and gives them qualified names."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from tree_sitter import Node

from agent_journal.code.syntax.parsing import has_syntax_error, parse_inside
from agent_journal.code.syntax.table import (
    CALLABLE_KINDS,
    DefinitionNodes,
    LanguageTable,
    find_child,
    name_text,
    named_children,
)

VARIABLE_KINDS = frozenset(["constant", "variable", "field"])
_MAX_NESTING = 32
_MAX_TREE_DEPTH = 300  # deeper code is compared, but not searched for names


@dataclass(slots=True, eq=False)
class Definition:
    """A definition with its qualified name. `leading` holds its decorators or `export`."""

    path: tuple[str, ...]
    kind: str
    found: DefinitionNodes
    leading: tuple[Node, ...]
    namespace: str
    start: int
    end: int
    broken: bool
    inner: list[Definition] = field(default_factory=list)
    has_whole_tree: bool = False  # it is broken, but parses without the lines that were left out


class _Scope(NamedTuple):
    path: tuple[str, ...] = ()
    owner: Definition | None = None
    in_class: tuple[str, ...] | None = None  # the path of the nearest class
    local: bool = False


def find(root: Node, table: LanguageTable, text: bytes) -> list[Definition]:
    """Every citable definition in the tree of a text, in source order."""
    definitions: list[Definition] = []
    namespace, may_define = "", table.may_define
    stack: list[tuple[Node, _Scope, tuple[Node, ...], int]] = [(root, _Scope(), (), 0)]
    while stack:
        node, scope, leading, depth = stack.pop()
        # Most of a tree is plain statements, so passing them by saves most of the walk.
        if scope.local and may_define and not (may_define(node, text) or node.has_error):
            continue
        kind = node.type
        if kind in table.namespaces:
            named = find_child(node, "name") or next(iter(named_children(node)), None)
            namespace = name_text(named).replace("\\", ".")
        if kind in table.closures:
            scope = scope._replace(local=True)
        if kind in table.macro_bodies and (brackets := table.macro_bodies[kind](node)):
            quoted = parse_inside(table.grammar, text, brackets)
            if depth < _MAX_NESTING and not has_syntax_error(quoted):
                stack.append((quoted, scope, (), depth + 1))
                continue
        inside: dict[int, _Scope] = {}
        if kind in table.definitions and len(scope.path) < _MAX_NESTING:
            for found in table.definitions[kind](node):
                if definition := _place(found, scope, leading, namespace):
                    if found.citable:
                        definitions.append(definition)
                    if scope.owner:
                        scope.owner.inner.append(definition)
                    if found.encloses:
                        inside[found.node.id] = _enter(definition, scope)
        scope = inside.get(node.id, scope)
        below = [
            (child, inside.get(child.id, scope) if inside else scope, child_leading, depth + 1)
            for child, child_leading in _descend(node, leading, table)
        ]
        stack += reversed(below) if depth < _MAX_TREE_DEPTH else ()
    return definitions


def _place(
    found: DefinitionNodes, scope: _Scope, leading: tuple[Node, ...], namespace: str
) -> Definition | None:
    own, kind, outer = found.path or (name_text(found.name),), found.kind, scope.path
    if not all(own):
        return None
    leading = leading if found.leading is None else found.leading
    if found.on_instance:
        if scope.in_class is None:
            return None
        outer = scope.in_class
    elif scope.local and kind in VARIABLE_KINDS:
        return None
    if outer == scope.in_class and (found.on_instance or not scope.local):
        kind = {"function": "method", "variable": "field"}.get(kind, kind)
    # In `const a = 1, b = 2`, the keyword is part of both, but lies within only the first.
    follows = leading and (before := found.node.prev_sibling) and before.type == ","
    nodes = [*(() if follows else leading), found.node, *found.trailing]
    start, end = min(n.start_byte for n in nodes), max(n.end_byte for n in nodes)
    broken = any(map(has_syntax_error, nodes))
    return Definition(outer + own, kind, found, leading, namespace, start, end, broken)


def _enter(definition: Definition, scope: _Scope) -> _Scope:
    if definition.kind in CALLABLE_KINDS:
        return _Scope(definition.path, definition, scope.in_class, local=True)
    if definition.kind in VARIABLE_KINDS or definition.kind == "namespace":
        return _Scope(definition.path, definition, None, scope.local)
    return _Scope(definition.path, definition, definition.path, local=False)


def _descend(
    node: Node, leading: tuple[Node, ...], table: LanguageTable
) -> Iterator[tuple[Node, tuple[Node, ...]]]:
    """The children that may hold definitions, each with the attributes that precede it."""
    wraps = node.type in table.wrappers
    leading = leading if wraps else ()
    for child in node.children if wraps else node.named_children:
        kind = child.type
        if kind in table.ignored:
            continue
        wrapped = kind in table.definitions or kind in table.wrappers
        if kind in table.attributes:
            leading += (child,)
            continue
        searched = table.searched is None or kind in table.searched or kind == "ERROR"
        if wrapped or (searched and child.named_child_count and kind not in table.skipped):
            yield child, leading
        if not wraps:
            leading = ()
        elif not wrapped and kind != ",":
            leading += (child,)
