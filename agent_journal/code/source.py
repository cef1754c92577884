"""A file's bytes as valid UTF-8 with LF line ends, whatever they were."""

from __future__ import annotations

import io
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import accumulate

from agent_journal.code.encodings import legacy_as_utf8, unicode_as_utf8
from agent_journal.code.revisions import NEWEST

_MAX_NULS = 100


class SourceText:
    """Normalised text, and the way from its offsets to line numbers."""

    def __init__(self, raw: bytes, revision: int = NEWEST, *, cr_ends_line: bool = True) -> None:
        """`cr_ends_line`: whether a lone CR does so even in a file whose other lines end in LF."""
        self.revision = revision  # of the rules by which it is to be read
        self._raw, self._cr_ends_line = raw, cr_ends_line
        text = unicode_as_utf8(raw)
        self.is_unicode = text is not None
        text = self._with_lf(self._decode_legacy() if text is None else text)
        self.text = text if text.endswith(b"\n") else text + b"\n"

    def _decode_legacy(self) -> bytes:
        return legacy_as_utf8(self._raw)

    def _with_lf(self, text: bytes) -> bytes:
        if b"\r" not in text:
            return text
        # A file that was converted twice has two CRs before each LF.
        text = text.replace(b"\r\n", b"\n").replace(b"\r\n", b"\n")
        return text.replace(b"\r", b"\n") if self._cr_ends_line or b"\n" not in text else text

    def bytes_at(self, spans: Iterable[Sequence[int]]) -> bytes:
        """Some ranges of lines. In a file that is not Unicode, they are not decoded."""
        lines = self._raw_lines
        return b"\n".join(line for first, last in spans for line in lines[first - 1 : last])

    @cached_property
    def _raw_lines(self) -> list[bytes]:
        return (self.text if self.is_unicode else self._with_lf(self._raw)).split(b"\n")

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
