"""Rules that several languages share, for what is cosmetic in punctuation."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence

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


def parentheses(matter: Callable[[Node, Node], bool]) -> Rule:
    """Parentheses are dropped, unless they `matter`, given them and what they hold.

    Nesting shows those that regroup. This is for those that make another construct of the same
    shape, and for where the grammar groups wrongly without them.
    """

    def rule(node: Node) -> Sequence[Item]:
        inner = inside_parentheses(node, node.type)
        return [b"(", inner, b")"] if inner != node and matter(node, inner) else unwrap(node)

    return rule


def following(node: Node) -> str:
    """The type of the next sibling that is no comment; empty if there is none."""
    after = node.next_sibling
    while after and after.type.endswith("comment"):
        after = after.next_sibling
    return after.type if after else ""


def holder(node: Node) -> str:
    """The type of a node's parent."""
    return node.parent.type if node.parent else ""


def numbered(values: Iterable[Item | None]) -> Iterator[Sequence[Item]]:
    """For each member of an enum, the value that it gets if it has none: the last one, plus n."""
    last: Item = ()
    distance = 0
    for value in values:
        if value is not None:
            last, distance = value, 0
        yield () if value is not None else [last, b"+%d" % distance]
        distance += 1


def keep_commas(node: Node) -> Sequence[Item]:
    """For where a last comma counts."""
    return [KEPT_COMMA if child.type == "," else child for child in node.children]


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
