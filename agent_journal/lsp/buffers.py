"""A file that is open in the editor, and the ways from the protocol's positions to its text."""

from __future__ import annotations

import re
from functools import lru_cache
from itertools import zip_longest

from lsprotocol import types

_CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}


class Buffer:
    """Line numbers start at 1, as in findings. Only the protocol's positions start at 0."""

    def __init__(self, uri: str, path: str, text: str, encoding: str) -> None:
        """`encoding` is the one in whose units the editor counts columns."""
        self.uri = uri
        self.path = path
        self.text = text
        self.checked = text  # what the findings are of: while `text` does not parse, an older one
        self.unsaved: bytes | None = None  # `checked`, unless the saved file has the same
        self._codec, self._unit = _CODECS[encoding]

    @property
    def lines(self) -> list[str]:
        return _lines(self.text)

    def line(self, number: int) -> str:
        return "".join(self.lines[number - 1 : number])

    def checked_line(self, shown: int) -> int:
        return _same_line(shown, self.text, self.checked)

    def shown_line(self, checked: int) -> int:
        return _same_line(checked, self.checked, self.text)

    def before(self, position: types.Position) -> str:
        """The text of a position's line, up to that position."""
        encoded = self.line(position.line + 1).encode(self._codec, "replace")
        return encoded[: position.character * self._unit].decode(self._codec, "ignore")

    def range(self, number: int, start: int | None = None, end: int | None = None) -> types.Range:
        """Characters of one line; by default, all after its indentation."""
        number = min(number, len(self.lines))
        line = self.line(number)
        start = len(line) - len(line.lstrip()) if start is None else start
        sizes = (len(line[:at].encode(self._codec, "replace")) for at in (start, end))
        return types.Range(*(types.Position(number - 1, size // self._unit) for size in sizes))


@lru_cache(maxsize=4)
def _lines(text: str) -> list[str]:
    """`str.splitlines` also splits at form feeds and the like, and the protocol does not."""
    return re.split(r"\r\n|\r|\n", text)


def _same_line(number: int, old: str, new: str) -> int:
    """Where a line of `old` is in `new`, which is taken to differ in one place."""
    if old == new:
        return number
    before, after = _lines(old), _lines(new)
    first_edit = next((n for n, (a, b) in enumerate(zip_longest(before, after), 1) if a != b), 1)
    shifted = max(number + len(after) - len(before), first_edit)
    return number if number < first_edit else shifted
