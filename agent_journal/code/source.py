"""A file's bytes as valid UTF-8 with LF line ends. This is the one place that decodes code.

A file is read in the encoding that it states, by its first bytes or by a declaration. None is
detected from the content, since an edit in one place would then change how the rest is read. So
the text of a file that is not Unicode may be wrong, and its pins also cover its bytes.
"""

from __future__ import annotations

import codecs
import io
import json
import re
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import accumulate

_MAX_NULS = 100
# A byte order mark, or ASCII between NULs. A NUL alone would also take in fonts and icons.
_UTF_16_OR_32 = rb"\xff\xfe|\xfe\xff|\0\0\xfe\xff|(?:[\t-~]\0){4}|(?:\0[\t-~]){4}"
# As Python, Ruby, Emacs, Vim and XML declare an encoding, on one of the first two lines.
_DECLARATION = rb"(?:[^\n]*\n)??[ \t]*[#/<;%-][^\n]*?coding[:=][ \t]*[\"']?([-\w.]+)"
_DECLARATION_REACH = 500  # bytes
_AS_LATIN_1 = {0xDC00 + byte: byte for byte in range(128, 256)}


class SourceText:
    """Normalised text, and the way from its offsets to line numbers."""

    def __init__(self, raw: bytes, *, cr_ends_line: bool = True) -> None:
        """`cr_ends_line`: whether a lone CR does so even in a file whose other lines end in LF."""
        self._raw, self._cr_ends_line = raw, cr_ends_line
        text = _from_unicode(raw)
        self.is_unicode = text is not None
        text = self._with_lf(self._from_legacy() if text is None else text)
        self.text = text if text.endswith(b"\n") else text + b"\n"

    @property
    def binary(self) -> bool:
        """Whether this is no text at all, on which a parser would only waste its time."""
        return self.text.count(b"\0") > _MAX_NULS

    @cached_property
    def lines(self) -> list[str]:
        return self.text.decode().split("\n")[:-1]

    @cached_property
    def line_starts(self) -> list[int]:
        """The offset of each line, and then the length of the text."""
        return list(accumulate(map(len, io.BytesIO(self.text)), initial=0))

    def line(self, offset: int) -> int:
        """The 1-based line that holds an offset."""
        return bisect_right(self.line_starts, offset)

    def line_start(self, offset: int) -> int:
        """The offset at which the line starts that holds an offset."""
        return self.line_starts[self.line(offset) - 1]

    def span(self, start: int, end: int) -> tuple[int, int]:
        """The first and last line of a byte range, without the blank space at its end."""
        while end > start + 1 and self.text[end - 1] in b" \t\n":
            end -= 1
        return self.line(start), self.line(max(start, end - 1))

    def unparsed(self, start: int, end: int) -> bytes:
        """What is compared of a range that does not parse. Without a parser, any blank counts."""
        return self.text[start:end].rstrip()

    def bytes_at(self, spans: Iterable[Sequence[int]]) -> bytes:
        """Some ranges of lines. In a file that is not Unicode, they are not decoded."""
        lines = self._raw_lines
        return b"\n".join(line for first, last in spans for line in lines[first - 1 : last])

    @cached_property
    def _raw_lines(self) -> list[bytes]:
        return (self.text if self.is_unicode else self._with_lf(self._raw)).split(b"\n")

    def _from_legacy(self) -> bytes:
        with suppress(LookupError, ValueError):  # It declares no encoding that text can have.
            return as_utf8(self._raw, _declared_encoding(self._raw))
        return as_utf8(re.sub(_MAY_SPLIT_A_CHARACTER, _whole_characters, self._raw))

    def _with_lf(self, text: bytes) -> bytes:
        if b"\r" not in text:
            return text
        # A file that was converted twice has two CRs before each LF.
        text = text.replace(b"\r\n", b"\n").replace(b"\r\n", b"\n")
        return text.replace(b"\r", b"\n") if self._cr_ends_line or b"\n" not in text else text


def unicode_encoding(raw: bytes) -> str:
    """UTF-8, UTF-16 or UTF-32, as the first bytes show."""
    return json.detect_encoding(raw) if re.match(_UTF_16_OR_32, raw) else "utf-8-sig"


def as_utf8(raw: bytes, encoding: str = "utf-8-sig") -> bytes:
    """A byte that is not valid becomes the Latin-1 character of its value, so none is lost."""
    return raw.decode(encoding, "surrogateescape").translate(_AS_LATIN_1).encode()


def _from_unicode(raw: bytes) -> bytes | None:
    """A Unicode file as UTF-8, without its byte order mark; None for any other file."""
    if b"\x1b" in raw and _declared_encoding(raw).startswith("iso2022"):
        return None  # Its bytes are all ASCII, and would pass for UTF-8.
    if raw.isascii() and b"\0" not in raw[:2]:
        return raw
    encoding = unicode_encoding(raw)
    try:
        errors = "strict" if encoding == "utf-8-sig" else "backslashreplace"
        return raw.decode(encoding, errors).encode()
    except UnicodeDecodeError:
        return None


def _declared_encoding(raw: bytes) -> str:
    """Python's name for it; empty if there is none, or if the declaration cannot be true."""
    if found := re.match(_DECLARATION, raw[:_DECLARATION_REACH]):
        with suppress(LookupError):
            name = codecs.lookup(found[1].decode().lower().replace("windows-31j", "cp932")).name
            return "" if name.startswith(("utf-16", "utf-32")) else name
    return ""


# In Shift JIS, GBK and Big5, a character's second byte can be that of a backslash. Java and C
# cannot declare an encoding, and a parser that took that byte for an escape would lose its way.


_MAY_SPLIT_A_CHARACTER = rb"(?m)^.*[\x80-\xff]\\.*"
_HALF_AND_BACKSLASH = rb"(?<![\x80-\xff])((?:[\x80-\xff]{2})*+[\x80-\xff])\\"
_ALL_STRINGS_CLOSED = rb"""(?:[^"']|"(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+')*+"""


def _whole_characters(line: re.Match[bytes]) -> bytes:
    """A line with another character for such a backslash, unless a string needs it, as `é\\"`."""
    joined = re.sub(_HALF_AND_BACKSLASH, "\\1\N{FULLWIDTH REVERSE SOLIDUS}".encode(), line[0])
    was_closed, is_closed = (re.fullmatch(_ALL_STRINGS_CLOSED, each) for each in (line[0], joined))
    return line[0] if was_closed and not is_closed else joined
