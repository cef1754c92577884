"""A fingerprint for the statement at a place in a file, which outlasts a formatter and not an edit.

Accepted violations are stored by these, so what is hashed here can never change. A grammar only
says where a statement starts and ends, which its releases do not alter.
"""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise

from agent_journal.code import formats
from agent_journal.code.fingerprint import NEWEST, digest
from agent_journal.code.symbols import ByteRange
from agent_journal.code.syntax.pieces import ARMS, BLOCKS, path_to
from agent_journal.code.syntax.tree import Node, parse

# In a longer statement, such as a table of settings, an edit far from the place must not count.
_LONGEST = 600  # bytes, without layout
_MOST_LINES = 50


def _without_layout(text: bytes) -> bytes:
    """Without what formatters change: spaces, parentheses, the style of quotes and last commas."""
    text = re.sub(rb"[\s();\\]+", b"", re.sub(rb",(?=\s*+(?:[)\]}]|\Z))", b"", text))
    text = text.replace(b"'", b'"').replace(b'""', b"")
    return re.sub(rb'"(\w++)":', rb"\1:", text)


class Statements:
    """`comments` are the ranges of the comments in `text`, in order."""

    def __init__(self, path: str, text: bytes, comments: Sequence[ByteRange]) -> None:
        self._path, self._text, self._comments = path, text, comments
        self._own_text: dict[int, bytes] = {}

    def fingerprint(self, start: int, end: int) -> str:
        if comment := [each for each in self._comments_in(start, end) if each[0] <= start]:
            return digest(_without_layout(self._text[comment[0][0] : max(end, comment[0][1])]))
        found = self._statement(start, end) or self._code(*self._lines(start, end))
        return digest(found)

    def _statement(self, start: int, end: int) -> bytes:
        """Empty where there is no sound tree to go by."""
        path = path_to(self._root, start, end) if self._root else []
        starts = (
            depth
            for depth in range(len(path) - 1, 0, -1)
            if path[depth].is_named
            and (depth == 1 or path[depth - 1].type in BLOCKS or _is_statement(path[depth]))
        )
        nodes = path[next(starts, len(path)) :]
        # What holds a node that is too long is so too. Spelling out each would take quadratic time.
        for inner, outer in pairwise(reversed(nodes)):
            if self._own(inner)[_LONGEST:] and not (inner.type in BLOCKS or outer.has_error):
                self._own_text[outer.id] = self._own(inner)
        for own in map(self._own, nodes):
            if len(own) <= _LONGEST:
                # What was found may reach into a body.
                return own and own + self._code(start, end)
        return b""

    def _own(self, node: Node) -> bytes:
        if node.id not in self._own_text:
            self._own_text[node.id] = b"" if node.has_error else self._without_bodies(node)
        return self._own_text[node.id]

    def _without_bodies(self, statement: Node) -> bytes:
        """An `if` or a call is the same statement whatever happens in its block or its callback."""
        parts, at, pending = [], statement.start_byte, statement.children[::-1]
        while pending:
            node = pending.pop()
            if node.is_named and (node.type in BLOCKS or _is_statement(node)):
                parts.append(self._code(at, node.start_byte))
                at = node.end_byte
            else:
                pending += node.children[::-1]
        return b"".join([*parts, self._code(at, statement.end_byte)])

    def _lines(self, start: int, end: int) -> ByteRange:
        """The lines of a range, and those after them up to where their brackets close."""
        text = self._text
        first, last = text.rfind(b"\n", 0, start) + 1, text.index(b"\n", max(start, end - 1))
        depth, at = 0, first
        for line in text[first : last + _MOST_LINES * 200].split(b"\n")[:_MOST_LINES]:
            depth += sum(map(line.count, b"([")) - sum(map(line.count, b")]"))
            at += len(line) + 1
            if at > last and depth <= 0:
                return first, at - 1
        return first, last

    def _code(self, start: int, end: int) -> bytes:
        parts = []
        for comment_start, comment_end in self._comments_in(start, end):
            parts.append(self._text[start:comment_start])
            start = comment_end
        return _without_layout(b"".join([*parts, self._text[start:end]]))

    def _comments_in(self, start: int, end: int) -> Sequence[ByteRange]:
        first = bisect_left(self._comments, start + 1, key=lambda each: each[1])
        return self._comments[first : bisect_left(self._comments, (end, 0))]

    @cached_property
    def _root(self) -> Node | None:
        path, text = self._path, self._text
        language = formats.language(path, text) if formats.in_force(path, text, NEWEST) else None
        if language is None or not language.table.parsable(text):
            return None
        return parse(language.table.grammar, language.table.prepare(language.code_of(text)))


def _is_statement(node: Node) -> bool:
    return node.type in ARMS or node.type.endswith("_statement")
