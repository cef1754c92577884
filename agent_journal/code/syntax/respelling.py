"""Showing a grammar what it knows, in the place of valid code that it rejects.

Only the grammar sees a respelling. Offsets stay as they are, nodes keep the real text, and what was
hidden is compared all the same. Patterns apply whether or not the file has an error, so that a
symbol's fingerprint never depends on the code around it.
"""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from agent_journal.code.symbols import ByteRange
from agent_journal.code.syntax.lexer import Lexer

NAME = b"x"  # as a replacement, a name of the group's length


class Respelling(NamedTuple):
    """Each nameless group of `pattern` becomes `shown`, padded with blanks.

    A pattern that starts with a literal is searched for much faster.
    """

    pattern: bytes
    shown: bytes = b""
    after: bytes = b""  # a pattern for the token before the match


class Respelled(NamedTuple):
    text: bytes
    hidden: list[ByteRange]  # where the grammar sees blanks, and the text has none


def respelled(text: bytes, respellings: Sequence[Respelling], lexer: Lexer) -> Respelled:
    result, hidden, tokens = bytearray(text), [], _Tokens(text, lexer)
    for each in respellings:
        for match in re.finditer(each.pattern, text):
            if not tokens.is_code(match.start(), each.after):
                continue
            for group in set(range(1, match.re.groups + 1)) - set(match.re.groupindex.values()):
                start, end = match.span(group)
                written = text[start:end]
                if each.shown == NAME:
                    result[start:end] = NAME * len(written)
                elif len(each.shown) <= len(written):
                    rest = written[len(each.shown) :]
                    result[start:end] = each.shown + re.sub(rb"[^\n]", b" ", rest)
                    hidden += [(start, end)] if rest.strip() else []
    return Respelled(bytes(result), sorted(hidden))


class _Tokens:
    def __init__(self, text: bytes, lexer: Lexer) -> None:
        self._text = text
        self._lexer = lexer

    def is_code(self, offset: int, after: bytes) -> bool:
        """Whether an offset is in no comment or string, and follows such a token."""
        at = bisect_right(self._all, offset, key=lambda token: token.end())
        if at < len(self._all) and self._all[at].start() < offset:
            return False
        while at and self._all[at - 1].lastgroup == "comment":
            at -= 1
        return not after or bool(re.fullmatch(after, self._all[at - 1][0] if at else b""))

    @cached_property
    def _all(self) -> list[re.Match[bytes]]:
        return list(self._lexer.scan(self._text, 0, len(self._text)))
