"""The merge conflicts that are still marked in a file."""

from __future__ import annotations

import re

from agent_journal.code import formats
from agent_journal.code.symbols import ByteRange, Span

_MARKER = re.compile(rb"(?m)^(?:<{7,}|>{7,})(?: [^\n]*)?$|^={7,}$")
_FENCED = re.compile(rb"(?ms)^(```+|~~~+).*?^\1")


def conflicts(path: str, content: bytes, *, is_unmerged: bool) -> list[Span]:
    """The lines of each. Unless git has the file as unmerged, a quoted one is only an example."""
    source = formats.source_text(path, content)
    found: list[ByteRange] = []
    start, is_divided = None, False
    for marker in _MARKER.finditer(source.text):
        if marker[0].startswith(b"<"):
            start, is_divided = marker.start(), False
        elif marker[0].startswith(b"="):
            is_divided = True
        elif start is not None and is_divided:
            found.append((start, marker.end()))
            start = None
    quoted = _quoted(path, source.text) if found and not is_unmerged else []
    return [
        source.span(start, end)
        for start, end in found
        if not any(first < start and end < last for first, last in quoted)
    ]


def _quoted(path: str, text: bytes) -> list[ByteRange]:
    if formats.family(path) == "markdown":
        return [match.span() for match in _FENCED.finditer(text)]
    if (language := formats.language(path, text)) is None:
        return []
    tokens = language.table.lexer.scan(text, 0, len(text))
    return [token.span() for token in tokens if token.lastgroup]
