"""Looking around in a syntax tree: a node's text, its children and its neighbours."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby, pairwise

from agent_journal.code.syntax.lexer import word_set
from agent_journal.code.syntax.parsing import Node

_QUOTES = "\"'`"
_COMMENTS = word_set(
    "comment line_comment block_comment documentation_comment multiline_comment line_continuation"
)


def find_child(node: Node, *names: str) -> Node | None:
    """The first child that has one of the names as its field or as its type."""
    for name in filter(None, names):
        if child := node.child_by_field_name(name):
            return child
        for child in node.named_children:
            if child.type == name:
                return child
    return None


def text(node: Node | None) -> bytes:
    """A node's source."""
    return (node.text or b"") if node else b""


def name_text(node: Node | None) -> str:
    """A node's source as a name: without quotes, and without blank space unless it is quoted."""
    source = text(node).decode(errors="replace")
    if source.isidentifier():
        return source
    return (" " if source.startswith(tuple(_QUOTES)) else "").join(source.split()).strip(_QUOTES)


def children(node: Node) -> list[Node]:
    """A node's children without comments."""
    return [child for child in node.children if child.type not in _COMMENTS]


def named_children(node: Node) -> list[Node]:
    """A node's named children without comments."""
    return [child for child in node.named_children if child.type not in _COMMENTS]


def children_of_type(node: Node, *types: str) -> list[Node]:
    return [child for child in node.children if child.type in types]


def has_child(node: Node, *types: str) -> bool:
    """Whether a node has a child of one of these types. A keyword or a sign is its own type."""
    return any(child.type in types for child in node.children)


def operator(node: Node) -> bytes:
    """The sign of an operation; empty for any other node."""
    return text(node.child_by_field_name("operator"))


def spliced(nodes: Sequence[Node], opens: Callable[[Node], bool]) -> list[Node]:
    """The nodes, with the children in the place of each one that `opens`, however deep."""
    result, pending = [], list(reversed(nodes))
    while pending:
        node = pending.pop()
        if opens(node):
            pending += reversed(children(node))
        else:
            result.append(node)
    return result


def between_commas(nodes: Iterable[Node]) -> list[list[Node]]:
    runs = groupby(nodes, lambda each: each.type == ",")
    return [list(run) for is_comma, run in runs if not is_comma]


def after_equals(nodes: Sequence[Node]) -> Node | None:
    """The node that follows the first `=`."""
    return next((after for before, after in pairwise(nodes) if before.type == "="), None)


def ancestors(node: Node) -> Iterator[Node]:
    """The nodes around a node, the nearest first."""
    while parent := node.parent:
        yield (node := parent)


def file_text(node: Node) -> bytes:
    """The source of the whole tree that a node is in."""
    return text([node, *ancestors(node)][-1])


def enclosing(node: Node, *types: str) -> Node | None:
    """The nearest node of one of these types around a node."""
    return next((each for each in ancestors(node) if each.type in types), None)


def preceding(node: Node) -> Iterator[Node]:
    """The siblings before a node, the nearest first."""
    while sibling := node.prev_sibling:
        yield (node := sibling)


def following(node: Node) -> Iterator[Node]:
    """The siblings after a node, without comments."""
    while sibling := node.next_sibling:
        node = sibling
        if not node.type.endswith("comment"):
            yield node


def next_sibling_type(node: Node) -> str:
    """The type of the next sibling that is no comment; empty if there is none."""
    return next((each.type for each in following(node)), "")


def parent_type(node: Node) -> str:
    return node.parent.type if node.parent else ""
