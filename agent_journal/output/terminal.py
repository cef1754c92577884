"""A page of terminal text. Whatever is added is escaped, so a record cannot send a sequence."""

from __future__ import annotations

import json
import os
import re
import sys
import time
from collections.abc import Iterable, Mapping
from typing import TextIO

# Control characters, line separators, overrides of direction, and bytes that were not UTF-8.
_UNSAFE = re.compile(
    "[\x00-\x08\x0a-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]",
)
_STYLES = {
    "failing": "1;31",
    "drifted": "1;33",
    "passing": "32",
    "strong": "1",
    "faint": "2",
    "command": "36",
    "added": "32",
    "removed": "31",
}

Span = str | tuple[str, str]  # text, or text and a style
MARGIN = " " * 9

_DELAY_SECONDS = 0.7  # quick work shows nothing
_INTERVAL_SECONDS = 0.1


def safe(text: str) -> str:
    """One line, with whatever would not print as itself spelled out."""
    return _UNSAFE.sub(lambda found: ascii(found[0])[1:-1], text)


def wants_colour(stream: TextIO, *, is_paged: bool = False) -> bool:
    if os.environ.get("NO_COLOR"):
        return False
    if os.environ.get("FORCE_COLOR", "0") not in ("", "0"):
        return True
    return (is_paged or stream.isatty()) and os.environ.get("TERM") != "dumb"


def as_json(result: Mapping[str, object], indent: bool = False) -> str:
    """ASCII only, so that JSON is as harmless at a terminal as text is."""
    return json.dumps(result, indent=2 if indent else None, check_circular=False)


def complain(label: str, message: str) -> None:
    """A warning or an error on stderr."""
    page = Page(wants_colour(sys.stderr))
    for line in message.split("\n"):
        page.line((f"{label}:", "drifted" if label == "warning" else "failing"), " ", line)
    print(page, file=sys.stderr)


class Page:
    def __init__(self, colour: bool = False, width: int | None = None) -> None:
        """Without a `width`, no line is broken."""
        self._width = width
        self._colour = colour
        self._lines: list[str] = []

    def __str__(self) -> str:
        return "\n".join(self._lines).rstrip("\n")

    def line(self, *spans: Span) -> None:
        if self._width is None:
            self._add(spans)
            return
        from agent_journal.output.wrapping import wrapped

        styled = [(safe(s), "") if isinstance(s, str) else (safe(s[0]), s[1]) for s in spans]
        for part in wrapped(styled, self._width):
            self._add(part)

    def gap(self) -> None:
        if self._lines and self._lines[-1]:
            self._lines.append("")

    def field(self, label: str, text: str, indent: str = "  ", width: int = 14) -> None:
        """A labelled value. Its further lines are indented, so they cannot pass for ours."""
        for number, line in enumerate(text.strip().replace("\r\n", "\n").split("\n")):
            self.line(indent, (f"{'' if number else label:<{width - 1}} ", "faint"), line)

    def diff(self, text: str | None, indent: str = MARGIN) -> None:
        for line in text.split("\n")[2:] if text else ():
            style = {"+": "added", "-": "removed", "@": "faint"}.get(line[:1], "")
            self._add((indent, (line, style)))

    def _add(self, spans: Iterable[Span]) -> None:
        self._lines.append("".join(map(self._paint, spans)).rstrip())

    def _paint(self, span: Span) -> str:
        text, style = (span, "") if isinstance(span, str) else span
        if self._colour and style in _STYLES:
            return f"\x1b[{_STYLES[style]}m{safe(text)}\x1b[0m"
        return safe(text)


class ProgressLine:
    """A line on stderr that shows how far long work has come."""

    def __init__(self) -> None:
        self._due = time.monotonic() + _DELAY_SECONDS
        self._width = 0

    def __call__(self, label: str, done: int, total: int) -> None:
        if (now := time.monotonic()) >= self._due:
            self._due = now + _INTERVAL_SECONDS
            self._draw(f"{label}: {done:,} of {total:,}")

    def clear(self) -> None:
        if self._width:
            self._draw("")

    def _draw(self, text: str) -> None:
        print(f"\r{text:<{self._width}}\r", end="", file=sys.stderr, flush=True)
        self._width = len(text)
