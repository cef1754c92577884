"""Text that the tree does not show, because it was hidden from the grammar or does not parse."""

from __future__ import annotations

import re
from bisect import bisect_left, insort
from collections.abc import Mapping, Sequence

from tree_sitter import Node

from agent_journal.code.symbols import ByteRange
from agent_journal.code.syntax.canonical import SEPARATOR, render
from agent_journal.code.syntax.lexer import WORD
from agent_journal.code.syntax.table import Item, LanguageTable, text

_MARK = b"\xf7" + SEPARATOR  # before each such text; no token can hold this byte
_WORD = re.compile(WORD)
_WRITTEN = re.compile(rb"%b|\s+|." % WORD)


def as_written(source: bytes) -> bytes:
    """Canonical text that leaves nothing out: without a parser, no blank or `//` is sure."""
    return SEPARATOR.join(_WRITTEN.findall(source.rstrip()))


class UnseenText:
    def __init__(self, source: bytes, table: LanguageTable) -> None:
        self._source = source
        self._table = table
        self._beside: dict[int, bytes] = {}  # the canonical text of tokens, by node id
        self._placed: list[tuple[int, bytes, bool]] = []

    def add_lines(self, start: int, canonical: bytes) -> None:
        insort(self._placed, (start, _MARK + canonical, False))

    def add_tokens(self, root: Node, extent: ByteRange) -> None:
        """They are put beside the next token or the last, and so count wherever that one does."""
        lexer = self._table.lexer
        if lexer.blanks_count:
            canonical = as_written(self._source[slice(*extent)])
        else:
            canonical = SEPARATOR.join(lexer.tokens(self._source, *extent)).replace(b"'", b'"')
        marked, at = _MARK + canonical, extent[0]
        following = _leaf_beside(root, extent, forward=True)
        ends_line = b"\n" in self._source[extent[1] : following.start_byte] if following else True
        leads = following and not ends_line and _WORD.match(text(following))
        if leaf := following if leads else _leaf_beside(root, extent):
            own = render([leaf], self._table, self._beside)
            self._beside[leaf.id] = SEPARATOR.join([marked, own] if leads else [own, marked])
            at = leaf.start_byte
        insort(self._placed, (at, marked, True))

    def render(
        self, items: Sequence[Item], known: Mapping[int, bytes], extents: Sequence[ByteRange]
    ) -> bytes:
        """As `canonical.render`, with all the unseen text that lies in `extents`."""
        if not self._placed:
            return render(items, self._table, known)
        result = render(items, self._table, {**self._beside, **known})
        for start, end in extents:
            first, stop = (bisect_left(self._placed, (edge,)) for edge in (start, end))
            texts = [marked for _, marked, _ in self._placed[first:stop]]
            # A rewrite may have dropped the token that a text was put beside.
            shown = {marked for marked in texts if result.count(marked) >= texts.count(marked)}
            for at, marked, is_beside in self._placed[first:stop]:
                if not (is_beside and marked in shown):
                    place = b"%d" % self._count(start, at)
                    result = SEPARATOR.join([result, place, marked])
        return result

    def _count(self, start: int, end: int) -> int:
        """How many words and braces a range has. No formatter changes that."""
        tokens = self._table.lexer.scan(self._source, start, end)
        return sum(token.lastgroup == "word" or token[0] in b"{}" for token in tokens)


def _leaf_beside(root: Node, extent: ByteRange, *, forward: bool = False) -> Node | None:
    node: Node | None = root.descendant_for_byte_range(*extent)
    while node and not _children_beside(node, extent, forward):
        node = node.parent
    while node and (beside := _children_beside(node, extent, forward)):
        node = beside[0 if forward else -1]
    return node


def _children_beside(node: Node, extent: ByteRange, forward: bool) -> list[Node]:
    return [
        child
        for child in node.children
        if not child.is_extra and child.end_byte > child.start_byte
        if (child.end_byte > extent[1] if forward else child.start_byte < extent[0])
    ]
