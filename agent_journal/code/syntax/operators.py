"""Expressions as rows of operands and operators, for a grammar that does not group them rightly.

Nesting cannot show which parentheses matter there, so the precedence of the operators has to.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from tree_sitter import Node

from agent_journal.code.syntax.table import Item, children, text

_LOOSEST = -1
_MAX_NESTING = 40


@dataclass(frozen=True)
class OperatorRows:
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
        flat, pending = [], list(nodes)[::-1]
        while pending:
            node = pending.pop()
            if node.child_count and self.is_spliced(node) and self.in_parentheses(node) is None:
                pending += children(node)[::-1]
            else:
                flat.append(node)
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
