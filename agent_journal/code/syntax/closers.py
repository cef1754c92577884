"""Where a definition that does not parse ends, though some of its lines are not indented."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections import defaultdict
from functools import cached_property

from agent_journal.code.symbols import ByteRange
from agent_journal.code.syntax.lexer import Lexer
from agent_journal.code.syntax.repair import indentation

_OPENER_OF = {b")": b"(", b"]": b"[", b"}": b"{"}
_ENDS_WITH_KEYWORD = re.compile(rb"(?:local +)?(?:defp?|defmodule|function|class|module)\b")


class Closers:
    def __init__(self, text: bytes, lexer: Lexer) -> None:
        self._text = text
        self._lexer = lexer

    def end_of(self, start: int, end: int) -> int:
        """The end of the line that closes what a range leaves open; `end` if there is none."""
        if self._lexer.indented:
            return end
        first, stop = (bisect_left(self._pairs, (edge,)) for edge in (start, end))
        closer = max((closer for _, closer in self._pairs[first:stop]), default=0)
        closer = closer if closer >= end else self._keyword(start)
        # One that is indented less belongs to what is around a half-typed definition.
        if closer < end or indentation(self._line(closer)) < indentation(self._line(start)):
            return end
        return self._text.index(b"\n", closer)

    def _keyword(self, start: int) -> int:
        """The offset of the `end` under a `def`, unless another definition comes first; else 0."""
        head = self._line(start)
        if not _ENDS_WITH_KEYWORD.match(head.lstrip()) or re.search(rb"\bend\s*$", head):
            return 0
        margin = head[: len(head) - len(head.lstrip())]
        below = re.compile(rb"\n%b(?:(end)\b|%b)" % (margin, _ENDS_WITH_KEYWORD.pattern))
        found = below.search(self._text, start)
        return max(found.start(1), 0) if found else 0

    def _line(self, offset: int) -> bytes:
        text = self._text
        return text[text.rfind(b"\n", 0, offset) + 1 : text.index(b"\n", offset)]

    @cached_property
    def _pairs(self) -> list[ByteRange]:
        """The offsets of each opening bracket and of its closing one."""
        pairs, unclosed = [], defaultdict[bytes, list[int]](list)
        for token in self._lexer.scan(self._text, 0, len(self._text)):
            if token[0] in _OPENER_OF.values():
                unclosed[token[0]].append(token.start())
            elif token[0] in _OPENER_OF and (openers := unclosed[_OPENER_OF[token[0]]]):
                pairs.append((openers.pop(), token.start()))
        return sorted(pairs)
