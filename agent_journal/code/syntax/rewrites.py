"""Rewrites that several languages share, for what is cosmetic in punctuation."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

from agent_journal.code.syntax.parsing import Node
from agent_journal.code.syntax.table import Annotation, Item, Rewrite
from agent_journal.code.syntax.tree import children, named_children, spliced, text

KEPT_COMMA = b",!"  # a trailing comma that makes a tuple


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


def lone_child(node: Node) -> Sequence[Item]:
    """Punctuation around one child means nothing: `(x) =>` is `x =>`, and `| A` is `A`."""
    return only if len(only := named_children(node)) == 1 else node.children


def without_empty(arguments: str) -> Rewrite:
    """Leave out an empty list of this type: `new A()` is `new A`."""
    return lambda node: [c for c in node.children if c.type != arguments or named_children(c)]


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


_LOOSEST = -1
_MAX_NESTING = 40


@dataclass(frozen=True)
class OperatorRows:
    """Expressions as rows of operands and operators, for a grammar that groups them wrongly.

    Nesting cannot show which parentheses matter there, so the precedence of the operators has to.
    """

    levels: Sequence[str]  # the left-associative operators, the loosest first
    is_spliced: Callable[[Node], bool]  # whether a node's children take its place in a row
    in_parentheses: Callable[[Node], Sequence[Node] | None]  # None for any other node
    is_operand: Callable[[Node], bool]  # also true for a call's arguments, and for `.name`
    is_boundary: Callable[[Node], bool] = lambda node: False  # such as `return` and `,`

    def row(self, nodes: Sequence[Node]) -> list[Node]:
        """The nodes, spliced, and without their redundant parentheses."""
        return self._row(nodes, 0)

    def rewrite(self, node: Node) -> Sequence[Item]:
        row = self.row([node])
        return node.children or [text(node)] if row == [node] else row

    def _row(self, nodes: Sequence[Node], depth: int) -> list[Node]:
        flat = spliced(nodes, self._opens)
        row: list[Node] = []
        for index, node in enumerate(flat):
            inside = self.in_parentheses(node) if depth < _MAX_NESTING else None
            if inside is None:
                row.append(node)
                continue
            inner = self._row(inside, depth + 1)
            if self._are_redundant(row[-2:], inner, flat[index + 1 : index + 2]):
                row += inner
            else:
                row += [node.children[0], *inner, node.children[-1]]
        return row

    def _opens(self, node: Node) -> bool:
        return node.child_count > 0 and self.is_spliced(node) and self.in_parentheses(node) is None

    def _are_redundant(self, before: list[Node], inner: list[Node], after: list[Node]) -> bool:
        operators, depth = [], 0
        for node in inner:
            if depth == 0 and node.type != "(" and not self.is_operand(node):
                operators.append(self._level(node))
            depth += (node.type == "(") - (node.type == ")")
        if not operators:
            return True
        level = min(operators)
        # A `-` that follows no operand is a sign, which binds more tightly than any of these.
        follows_operand = len(before) == 2 and (before[0].type == ")" or self.is_operand(before[0]))
        is_free_left = (
            not before
            or self.is_boundary(before[-1])
            or (follows_operand and _LOOSEST < self._level(before[-1]) < level)
        )
        is_free_right = (
            not after or self.is_boundary(after[0]) or _LOOSEST < self._level(after[0]) <= level
        )
        return is_free_left and is_free_right

    def _level(self, node: Node) -> int:
        if node.end_byte - node.start_byte > 3:
            return _LOOSEST
        sign = text(node).decode(errors="replace")
        return next((at for at, level in enumerate(self.levels) if sign in level.split()), _LOOSEST)
