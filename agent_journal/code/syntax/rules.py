"""Rules that several languages share, for what is cosmetic in punctuation."""

from __future__ import annotations

from collections.abc import Sequence

from tree_sitter import Node

from agent_journal.code.syntax.table import Annotation, Item, Rule, children, operands, text

KEPT_COMMA = b",!"  # a trailing comma that makes a tuple


def each(types: str, rule: Rule) -> dict[str, Rule]:
    """The same rule for several space-separated node types."""
    return dict.fromkeys(types.split(), rule)


def dropping(*tokens: str) -> Rule:
    """Leave out the children of these types."""
    return lambda node: [child for child in node.children if child.type not in tokens]


unwrap = dropping("(", ")")


def verbatim(node: Node) -> Sequence[Item]:
    """The node's text as one token."""
    return [b"`" + text(node)]


def with_hidden_tokens(node: Node) -> Sequence[Item]:
    """For a node whose children do not cover its text."""
    source, start = text(node), node.start_byte
    items: list[Item] = []
    done = 0
    for child in node.children:
        items += [*source[done : child.start_byte - start].split(), child]
        done = child.end_byte - start
    return [*items, *source[done:].split()]


def statements(nodes: Sequence[Node]) -> Sequence[Item]:
    """Marked as several, so that `return` and then `x` is not `return x`."""
    return [b";", *nodes] if len(nodes) > 1 else nodes


def lone_parameter(node: Node) -> Sequence[Item]:
    """`(x) => ...` is `x => ...`."""
    return only if len(only := operands(node)) == 1 else node.children


def annotation(node: Node) -> Sequence[Item]:
    """The whole node is a type annotation."""
    return Annotation(node.children)


def keep_semicolons(node: Node) -> Sequence[Item]:
    """For a loop header, where they say which clause is which."""
    return [b";" if child.type == ";" else child for child in node.children]


def keep_lone_comma(node: Node) -> list[Item]:
    """For `(x,)`, which is not `(x)`."""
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
