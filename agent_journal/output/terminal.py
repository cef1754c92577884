"""A page of terminal text. Whatever is added is escaped, so a record cannot send a sequence."""

from __future__ import annotations

import json
import os
import re
import sys
import time
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from typing import TextIO

from agent_journal.model.lazy_pattern import lazy_pattern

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

Styled = tuple[str, str]  # text and a style
Span = str | Styled
MARGIN = " " * 9

_NARROWEST = 20  # columns left for the text; with fewer, wrapping does more harm than good
_WIDEST_MARGIN = 24
_WHOLE = ("command", "strong")  # commands, ids and `path:line`
_COMMAND = lazy_pattern(r"(?<![\w/])(?:git(?: journal| [a-z]+ --)|agent-journal [a-z]).*")
_SPACES = lazy_pattern("( +)")
_PATH = lazy_pattern(r"[/\\]|\.\w+:")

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
        styled = [(safe(s), "") if isinstance(s, str) else (safe(s[0]), s[1]) for s in spans]
        for part in _wrapped(styled, self._width):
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


# Breaking a line at the terminal's width. What is meant for copying stays whole.


def columns(text: str) -> int:
    return len(text) if text.isascii() else sum(map(_columns_of, text))


def _wrapped(spans: Sequence[Styled], width: int) -> list[list[Styled]]:
    """Further lines start below the text, past any label. Too long a word is left as it is."""
    indent = _indent(spans)
    if sum(columns(text) for text, _ in spans) <= width or width - indent < _NARROWEST:
        return [list(spans)]
    lines: list[list[Styled]] = [[]]
    used = 0
    for gap, word in _words(spans):
        before, size = (sum(columns(text) for text, _ in part) for part in (gap, word))
        if used + before + size > width and used + before > indent and used:
            lines.append([(" " * indent, ""), *word])
            used = indent + size
        else:
            lines[-1] += gap + word
            used += before + size
    return [_joined(line) for line in lines]


def _indent(spans: Sequence[Styled]) -> int:
    """The columns of the labels and margins at the start, which end in a space."""
    used = 0
    for text, _ in spans[:-1]:
        if text[-1:].strip() or used + columns(text) > _WIDEST_MARGIN:
            break
        used += columns(text)
    first = spans[0][0] if spans else ""
    return used or len(first) - len(first.lstrip(" ")) + 2


def _joined(line: list[Styled]) -> list[Styled]:
    runs = groupby(line, key=lambda span: span[1])
    return [("".join(text for text, _ in run), style) for style, run in runs]


def _words(spans: Sequence[Styled]) -> Iterator[tuple[list[Styled], list[Styled]]]:
    """Each run that may not be broken, with the spaces before it."""
    gap: list[Styled] = []
    word: list[Styled] = []
    for text, style in spans:
        for piece in _pieces(text, style):
            if piece.strip(" "):
                word.append((piece, style))
                continue
            if word:
                yield gap, word
                gap, word = [], []
            gap.append((piece, style))
    if word:
        yield gap, word


def _pieces(text: str, style: str) -> Iterator[str]:
    """Text, and between it the places to break at: spaces, or nothing."""
    command = _COMMAND.search(text)
    start = 0 if style in _WHOLE else command.start() if command else len(text)
    for piece in filter(None, _SPACES.split(text[:start])):
        if piece.isascii() or _PATH.search(piece):
            yield piece
            continue
        for character in piece:
            # Chinese and Japanese have no spaces, and break before any letter.
            if _columns_of(character) == 2 and character.isalpha():
                yield ""
            yield character
    if text[start:]:
        yield text[start:]


def _columns_of(character: str) -> int:
    if unicodedata.category(character) in ("Mn", "Me", "Cf"):
        return 0
    return 2 if unicodedata.east_asian_width(character) in ("W", "F") else 1
