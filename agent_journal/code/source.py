"""A file's bytes as valid UTF-8 with LF line ends, whatever they were."""

from __future__ import annotations

import codecs
import re
from bisect import bisect_right
from functools import cached_property

from agent_journal.code.revisions import NEWEST

_MAX_NULS = 100
_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),  # starts like the UTF-16 mark, so it comes first
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


class SourceText:
    """Normalised text, and the way from its offsets to line numbers."""

    def __init__(self, raw: bytes, revision: int = NEWEST) -> None:
        self.revision = revision  # of the rules by which it is to be read
        text = _as_utf8(raw)
        text = text.replace(b"\r\n", b"\n") if b"\n" in text else text.replace(b"\r", b"\n")
        self.text = text if text.endswith(b"\n") else text + b"\n"

    @property
    def binary(self) -> bool:
        """Whether this is no text at all, on which a parser would only waste its time."""
        return self.text.count(b"\0") > _MAX_NULS

    @cached_property
    def line_starts(self) -> list[int]:
        """The offset of each line, and then the length of the text."""
        return [0, *(match.end() for match in re.finditer(b"\n", self.text))]

    def line(self, offset: int) -> int:
        """The 1-based line that holds an offset."""
        return bisect_right(self.line_starts, offset)

    def span(self, start: int, end: int) -> tuple[int, int]:
        """The first and last line of a byte range, without the blank space at its end."""
        while end > start + 1 and self.text[end - 1] in b" \t\n":
            end -= 1
        return self.line(start), self.line(max(start, end - 1))


def _as_utf8(raw: bytes) -> bytes:
    for mark, encoding in _BYTE_ORDER_MARKS:
        if raw.startswith(mark):
            return raw.decode(encoding, "replace").encode()
    raw = raw.removeprefix(codecs.BOM_UTF8)
    try:
        raw.decode()
    except UnicodeDecodeError:
        # Only the stray bytes are Latin-1, so one in a comment leaves the other strings alone.
        escaped = raw.decode(errors="surrogateescape")
        return escaped.translate({0xDC00 + byte: byte for byte in range(128, 256)}).encode()
    return raw
