"""A text with only its code left, for readers that then match whole statements in it."""

from __future__ import annotations

import re
from typing import NamedTuple

BLANK = b"\x01"  # in place of each byte of a string


class Code(NamedTuple):
    text: bytes  # comments are spaces and strings are `BLANK`, so offsets are as they were
    unclosed_at: int | None  # where a comment or string starts that never ends

    def may_hide(self, source: bytes, keywords: bytes) -> bool:
        """Whether one of the keywords follows what is never closed."""
        at = self.unclosed_at
        return at is not None and re.compile(keywords).search(source, at) is not None


class Blanker:
    """`unclosed` is the opener of what may span lines, and is tried where the others fail."""

    def __init__(self, comments: bytes, strings: bytes, unclosed: bytes) -> None:
        self._pattern = re.compile(
            rb"(?P<comment>%b)|(?P<string>%b)|(?P<unclosed>(?:%b)(?s:.*))"
            % (comments, strings, unclosed)
        )

    def code(self, text: bytes) -> Code:
        result, unclosed_at = bytearray(text), None
        for token in self._pattern.finditer(text):
            is_string = token["string"] is not None
            blank = BLANK * len(token[0]) if is_string else re.sub(rb"[^\n]", b" ", token[0])
            result[token.start() : token.end()] = blank
            if token["unclosed"] is not None:
                unclosed_at = token.start()
        return Code(bytes(result), unclosed_at)


def string_at(source: bytes, match: re.Match[bytes], group: str | int) -> str:
    """The text of the string that a group matched as `BLANK`, without its quotes."""
    written = source[slice(*match.span(group))].decode(errors="replace")
    return re.sub(r"""^r?["']+|["']+$|^\[=*\[|\]=*\]$""", "", written)
