"""A file's bytes as valid UTF-8 with LF line ends, whatever they were."""

from __future__ import annotations

import io
from bisect import bisect_right
from functools import cached_property
from itertools import accumulate

from agent_journal.code.encodings import as_utf8
from agent_journal.code.revisions import NEWEST, SECOND

_MAX_NULS = 100


class SourceText:
    """Normalised text, and the way from its offsets to line numbers."""

    def __init__(self, raw: bytes, revision: int = NEWEST, *, cr_ends_line: bool = True) -> None:
        """`cr_ends_line`: whether a lone CR does so even in a file whose other lines end in LF."""
        self.revision = revision  # of the rules by which it is to be read
        text = as_utf8(raw, revision)
        if b"\n" not in text:
            text = text.replace(b"\r", b"\n")
        elif revision < SECOND:
            text = text.replace(b"\r\n", b"\n")
        elif b"\r" in text:
            # A file that was converted twice has two CRs before each LF.
            text = text.replace(b"\r\n", b"\n").replace(b"\r\n", b"\n")
            text = text.replace(b"\r", b"\n") if cr_ends_line else text
        self.text = text if text.endswith(b"\n") else text + b"\n"

    @property
    def binary(self) -> bool:
        """Whether this is no text at all, on which a parser would only waste its time."""
        return self.text.count(b"\0") > _MAX_NULS

    @cached_property
    def line_starts(self) -> list[int]:
        """The offset of each line, and then the length of the text."""
        return list(accumulate(map(len, io.BytesIO(self.text)), initial=0))

    def line(self, offset: int) -> int:
        """The 1-based line that holds an offset."""
        return bisect_right(self.line_starts, offset)

    def span(self, start: int, end: int) -> tuple[int, int]:
        """The first and last line of a byte range, without the blank space at its end."""
        while end > start + 1 and self.text[end - 1] in b" \t\n":
            end -= 1
        return self.line(start), self.line(max(start, end - 1))
