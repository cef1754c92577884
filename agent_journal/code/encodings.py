"""A file's bytes as UTF-8, in the encoding that the file itself states. Nothing is guessed."""

from __future__ import annotations

import json
import re
from contextlib import suppress

from agent_journal.code.revisions import SECOND

# As Python, Ruby, Emacs, Vim and XML declare an encoding, on one of the first two lines.
_DECLARATION = rb"(?:[^\n]*\n)??[ \t]*[#/<;%-][^\n]*?coding[:=][ \t]*[\"']?([-\w.]+)"
_HEAD_SIZE = 500
_ESCAPE = b"\x1b"  # ISO-2022 switches character sets with it, and so is valid UTF-8 too
_AS_LATIN_1 = {0xDC00 + byte: byte for byte in range(128, 256)}
# In Shift JIS, GBK and Big5, a character's second byte can be that of a backslash.
_HALF_AND_BACKSLASH = re.compile(r"(?<![\udc80-\udcff])((?:[\udc80-\udcff]{2})*+[\udc80-\udcff])\\")


def unicode_encoding(raw: bytes) -> str:
    """UTF-8, UTF-16 or UTF-32, as the first bytes show."""
    return json.detect_encoding(raw)


def as_utf8(raw: bytes, revision: int) -> bytes:
    """A byte that is not valid becomes the Latin-1 character of its value, so none is lost."""
    encoding = unicode_encoding(raw)
    if not encoding.startswith("utf-8"):
        return raw.decode(encoding, "backslashreplace").encode()
    with suppress(UnicodeDecodeError):
        if _ESCAPE not in raw:
            return raw if raw.isascii() else raw.decode(encoding).encode()
    text = raw.decode(encoding, "surrogateescape")
    if revision >= SECOND:
        if declared := re.match(_DECLARATION, raw[:_HEAD_SIZE]):
            name = declared[1].decode().lower().replace("windows-31j", "cp932")
            with suppress(LookupError, ValueError):
                text = raw.decode(name, "surrogateescape")
        text = _HALF_AND_BACKSLASH.sub("\\1\N{FULLWIDTH REVERSE SOLIDUS}", text)
    return text.translate(_AS_LATIN_1).encode()
