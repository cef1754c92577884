"""A file's bytes as UTF-8.

Nothing is guessed from the file as a whole: an edit in one place would then change how all the
rest is read, and drift it.
"""

from __future__ import annotations

import codecs
import re
from contextlib import suppress

from agent_journal.code.revisions import SECOND

_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),  # starts like the UTF-16 mark, so it comes first
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_UNMARKED = ((rb"(?:[\t-~]\0){4}", "utf-16-le"), (rb"(?:\0[\t-~]){4}", "utf-16-be"))
# As Python, Ruby, Emacs, Vim and XML declare an encoding, on one of the first two lines.
_DECLARATION = rb"(?:[^\n]*\n)??[ \t]*[#/<;%-][^\n]*?coding[:=][ \t]*[\"']?([-\w.]+)"
_HEAD_SIZE = 500
_ESCAPE = b"\x1b"  # ISO-2022 switches character sets with it, and so is valid UTF-8 too
# In these, a character's second byte can be a backslash, a backtick or a bracket.
_DOUBLE_BYTE = ("cp932", "gb18030", "cp950")
_BEFORE_PUNCTUATION = rb"[\x81-\xfe][\[\\\]`{|}]"
_LATIN_1_PAIR = rb"(?<![\x80-\xff])[\xa0-\xff](?:[\[\]`{|}]|\\[a-z]|\\[\"'][^,;)\]}\s])"
_AS_LATIN_1 = {0xDC00 + byte: byte for byte in range(128, 256)}


def as_utf8(raw: bytes, revision: int) -> bytes:
    for mark, encoding in _BYTE_ORDER_MARKS:
        if raw.startswith(mark):
            return raw.decode(encoding, "replace").encode()
    raw = raw.removeprefix(codecs.BOM_UTF8)
    if revision < SECOND:
        return raw if is_utf8(raw) else _with_stray_bytes(raw, "utf-8")
    if b"\0" in raw[:2]:
        for start, encoding in _UNMARKED:
            if re.match(start, raw):
                return raw.decode(encoding, "replace").encode()
    is_valid = raw.isascii() or is_utf8(raw)
    if (not is_valid or _ESCAPE in raw) and (found := re.match(_DECLARATION, raw[:_HEAD_SIZE])):
        name = found[1].decode().lower().replace("windows-31j", "cp932")
        with suppress(LookupError, ValueError):
            if name.startswith("iso") or not is_valid:
                return _with_stray_bytes(raw, name)
    if is_valid:
        return raw
    if b"\0" in raw or not re.search(_BEFORE_PUNCTUATION, raw):
        return _with_stray_bytes(raw, "utf-8")
    return b"".join(map(_line_as_utf8, raw.splitlines(keepends=True)))


def is_utf8(raw: bytes) -> bool:
    try:
        raw.decode()
    except UnicodeDecodeError:
        return False
    return True


def _with_stray_bytes(raw: bytes, encoding: str) -> bytes:
    """Only the stray bytes are Latin-1, so one in a comment leaves the other strings alone."""
    return raw.decode(encoding, "surrogateescape").translate(_AS_LATIN_1).encode()


def _line_as_utf8(line: bytes) -> bytes:
    """A line is only taken for double-byte text where half a character would count as syntax."""
    plain, readings = _with_stray_bytes(line, "utf-8"), []
    if is_utf8(line) or not re.search(_BEFORE_PUNCTUATION, line):
        return plain
    for encoding in _DOUBLE_BYTE:
        with suppress(UnicodeDecodeError):
            readings.append(line.decode(encoding).encode())
    may_be_latin = not re.search(_BEFORE_PUNCTUATION, re.sub(_LATIN_1_PAIR, b"", line))
    return min([plain, *readings] if may_be_latin else [*readings, plain], key=_runs_on)


def _runs_on(line: bytes) -> bool:
    """Whether a backslash takes the line's end, or a string's closing quote."""
    bare = re.sub(rb"\\.", b"", line.rstrip(b"\r\n"))
    return bare.endswith(b"\\") or any(bare.count(quote) % 2 for quote in b"\"'")
