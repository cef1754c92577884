"""The walk that finds a tree's definitions and names them, and the parameters of each."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby, takewhile
from typing import NamedTuple

from agent_journal.code.syntax import tree
from agent_journal.code.syntax.lexer import word_set
from agent_journal.code.syntax.rewrites import Item, implied_enum_values
from agent_journal.code.syntax.table import (
    CALLABLE_KINDS,
    DefinitionNodes,
    LanguageTable,
    Parameter,
)
from agent_journal.code.syntax.tree import Node, children, find_child, name_text, named_children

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


@dataclass(frozen=True)
class SimpleFinder:
    """The finder for a node with one name.

    Each part is a child's field or type, or several to try in turn. The value `=` is what follows
    that sign.
    """

    kind: str
    name: str = "name"
    body: str = "body"
    value: str = ""
    path: Callable[[str], Iterable[str]] | None = None  # given the name's text, if it has one
    default_name: str = ""  # for a node that has no name of its own
    only_with: str = ""  # if given, a node defines nothing without a child of one of these types
    outer_signature: Callable[[Node], Sequence[Item]] = lambda node: ()
    encloses: bool = True
    on_instance: bool = False

    def __call__(self, node: Node) -> Iterator[DefinitionNodes]:
        if self.only_with and not tree.has_child(node, *self.only_with.split()):
            return
        name, body = find_child(node, *self.name.split()), find_child(node, *self.body.split())
        value = (
            tree.after_equals(children(node)) if self.value == "=" else find_child(node, self.value)
        )
        spelled = name_text(name) or self.default_name
        yield DefinitionNodes(
            self.kind,
            node,
            name,
            body,
            value if value != body else None,
            tuple(self.path(spelled)) if self.path else (spelled,),
            outer_signature=self.outer_signature(node),
            encloses=self.encloses,
            on_instance=self.on_instance,
        )


def enum_members(members: Sequence[Node]) -> Iterator[DefinitionNodes]:
    """Where a member without a value has its position as its value."""
    values = [member.child_by_field_name("value") for member in members]
    for member, value, implied in zip(members, values, implied_enum_values(values), strict=True):
        name = member.child_by_field_name("name") or member
        yield DefinitionNodes("member", member, name, value=value, implied=implied)


def record_components(parameters: Node) -> Iterator[DefinitionNodes]:
    """The finder for a list of parameters, which are properties if it is a record's."""
    if tree.parent_type(parameters) == "record_declaration":
        for component in named_children(parameters):
            yield DefinitionNodes("property", component, find_child(component, "name"))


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
            quoted = tree.parse_inside(table.grammar, text, brackets)
            if depth < _MAX_NESTING and not tree.has_syntax_error(quoted):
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
    broken = any(map(tree.has_syntax_error, nodes))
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


# Parameters. Most grammars keep them in one list, between commas.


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
    rest = takewhile(lambda node: node.type not in (",", ")", "]", "}"), tree.following(parameter))
    return [parameter, *rest]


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
        default = tree.after_equals(nodes)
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
        default = default or tree.after_equals(children(node)) or next(filter(None, values), None)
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
