"""A file's bytes as UTF-8, in the encoding that the file itself states. Nothing is guessed.

The text of a file that is not Unicode may be wrong, so its pins also cover its bytes.
"""

from __future__ import annotations

import codecs
import json
import re
from contextlib import suppress

# A byte order mark, or ASCII between NULs. A NUL alone would also take in fonts and icons.
_UTF_16_OR_32 = rb"\xff\xfe|\xfe\xff|\0\0\xfe\xff|(?:[\t-~]\0){4}|(?:\0[\t-~]){4}"
# As Python, Ruby, Emacs, Vim and XML declare an encoding, on one of the first two lines.
_DECLARATION = rb"(?:[^\n]*\n)??[ \t]*[#/<;%-][^\n]*?coding[:=][ \t]*[\"']?([-\w.]+)"
_HEAD_SIZE = 500
_AS_LATIN_1 = {0xDC00 + byte: byte for byte in range(128, 256)}
# In Shift JIS, GBK and Big5, a character's second byte can be that of a backslash.
_HALF_AND_BACKSLASH = rb"(?<![\x80-\xff])((?:[\x80-\xff]{2})*+[\x80-\xff])\\"
_STRING = rb""""(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'"""


def unicode_encoding(raw: bytes) -> str:
    """UTF-8, UTF-16 or UTF-32, as the first bytes show."""
    encoding = json.detect_encoding(raw)
    return encoding if encoding.startswith("utf-8") or re.match(_UTF_16_OR_32, raw) else "utf-8"


def unicode_as_utf8(raw: bytes) -> bytes | None:
    """A Unicode file without its byte order mark; None for any other file."""
    if not (encoding := unicode_encoding(raw)).startswith("utf-8"):
        return raw.decode(encoding, "backslashreplace").encode()
    if b"\x1b" in raw and _declared_encoding(raw).startswith("iso2022"):
        return None  # Its bytes are all ASCII, and would pass for UTF-8.
    try:
        return raw if raw.isascii() else raw.decode(encoding).encode()
    except UnicodeDecodeError:
        return None


def legacy_as_utf8(raw: bytes) -> bytes:
    """A file that is not Unicode, in the encoding that it declares, if any."""
    if declared := _declared_encoding(raw):
        with suppress(LookupError, ValueError):  # Some codecs are not for text.
            return decode_leniently(raw, declared)
    return decode_leniently(re.sub(rb"(?m)^.*[\x80-\xff]\\.*", _whole_characters, raw), "utf-8-sig")


def _whole_characters(line: re.Match[bytes]) -> bytes:
    """The backslash stays one where only that closes the line's strings, as in Latin-1's `é\\"`."""
    joined = re.sub(_HALF_AND_BACKSLASH, "\\1\N{FULLWIDTH REVERSE SOLIDUS}".encode(), line[0])
    is_open = [bool(re.search(rb"[\"']", re.sub(_STRING, b"", each))) for each in (line[0], joined)]
    return line[0] if is_open == [False, True] else joined


def decode_leniently(raw: bytes, encoding: str) -> bytes:
    """A byte that is not valid becomes the Latin-1 character of its value, so none is lost."""
    return raw.decode(encoding, "surrogateescape").translate(_AS_LATIN_1).encode()


def _declared_encoding(raw: bytes) -> str:
    """Python's name for it; empty if there is none, or if the declaration cannot be true."""
    if found := re.match(_DECLARATION, raw[:_HEAD_SIZE]):
        with suppress(LookupError):
            name = codecs.lookup(found[1].decode().lower().replace("windows-31j", "cp932")).name
            return "" if name.startswith(("utf-16", "utf-32")) else name
    return ""
