"""Rewrites that several languages share, for what is cosmetic in punctuation."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence

from tree_sitter import Node

from agent_journal.code.syntax.table import (
    Annotation,
    Item,
    Rewrite,
    children,
    named_children,
    text,
)

KEPT_COMMA = b",!"  # a trailing comma that makes a tuple


def for_types(types: str, rewrite: Rewrite) -> dict[str, Rewrite]:
    """The same rewrite for several space-separated node types."""
    return dict.fromkeys(types.split(), rewrite)


def dropping(*tokens: str) -> Rewrite:
    """Leave out the children of these types."""
    return lambda node: [child for child in node.children if child.type not in tokens]


unwrap = dropping("(", ")")


def parentheses(matter: Callable[[Node, Node], bool]) -> Rewrite:
    """Drop parentheses, unless `matter(parentheses, contents)` is true.

    Parentheses that regroup an expression already show in the nesting. `matter` is for those that
    change the meaning without changing the tree, and for where the grammar groups wrongly.
    It should look at the contents first: tree-sitter finds a parent or a sibling from the root
    down, which makes a long chain of `else if` quadratic.
    """

    def rewrite(node: Node) -> Sequence[Item]:
        inner = inside_parentheses(node, node.type)
        return [b"(", inner, b")"] if inner != node and matter(node, inner) else unwrap(node)

    return rewrite


def next_sibling_type(node: Node) -> str:
    """The type of the next sibling that is no comment; empty if there is none."""
    after = node.next_sibling
    while after and after.type.endswith("comment"):
        after = after.next_sibling
    return after.type if after else ""


def parent_type(node: Node) -> str:
    """The type of a node's parent."""
    return node.parent.type if node.parent else ""


def implied_enum_values(values: Iterable[Item | None]) -> Iterator[Sequence[Item]]:
    """For each member of an enum, the value that it gets if it has none: the last one, plus n."""
    last: Item = ()
    distance = 0
    for value in values:
        if value is not None:
            last, distance = value, 0
        yield () if value is not None else [last, b"+%d" % distance]
        distance += 1


def keep_commas(node: Node) -> Sequence[Item]:
    """Keep a trailing comma, for nodes in which it changes the meaning."""
    return [KEPT_COMMA if child.type == "," else child for child in node.children]


def verbatim(node: Node) -> Sequence[Item]:
    """The node's text as one token."""
    return [b"`" + text(node)]


def with_hidden_tokens(node: Node) -> Sequence[Item]:
    """The node's children, and the text between them that the grammar gives no node."""
    source, start = text(node), node.start_byte
    items: list[Item] = []
    done = 0
    for child in node.children:
        items += [*source[done : child.start_byte - start].split(), child]
        done = child.end_byte - start
    return [*items, *source[done:].split()]


def statements(nodes: Sequence[Node]) -> Sequence[Item]:
    """Mark several statements as such, so that `return` and then `x` is not `return x`."""
    return [b";", *nodes] if len(nodes) > 1 else nodes


def lone_parameter(node: Node) -> Sequence[Item]:
    """`(x) => ...` is `x => ...`."""
    return only if len(only := named_children(node)) == 1 else node.children


def annotation(node: Node) -> Sequence[Item]:
    """The whole node is a type annotation."""
    return Annotation(node.children)


def keep_semicolons(node: Node) -> Sequence[Item]:
    """Keep semicolons, which in a loop header say which clause is which."""
    return [b";" if child.type == ";" else child for child in node.children]


def keep_lone_comma(node: Node) -> list[Item]:
    """Keep the comma of `(x,)`, which is not `(x)`."""
    items: list[Item] = [*children(node)]
    commas = [index for index, child in enumerate(children(node)) if child.type == ","]
    if len(commas) == 1 and all(c.type in (")", "]") for c in children(node)[commas[0] + 1 :]):
        items[commas[0]] = KEPT_COMMA
    return items


def inside_parentheses(node: Node, kind: str = "parenthesized_expression") -> Node:
    """The expression within any number of parentheses."""
    while node.type == kind and len(inner := children(node)) == 3:
        node = inner[1]
    return node
