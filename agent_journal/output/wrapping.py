"""Break a line of styled text at a terminal's width. What is meant for copying stays whole."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import groupby

Styled = tuple[str, str]  # text and a style

_NARROWEST = 20  # columns left for the text; with fewer, wrapping does more harm than good
_WIDEST_MARGIN = 24
_WHOLE = ("command", "strong")  # commands, ids and `path:line`
_COMMAND = re.compile(r"(?<![\w/])(?:git(?: journal| [a-z]+ --)|agent-journal [a-z]).*")
_SPACES = re.compile("( +)")
_PATH = re.compile(r"[/\\]|\.\w+:")


def columns(text: str) -> int:
    return len(text) if text.isascii() else sum(map(_columns_of, text))


def wrapped(spans: Sequence[Styled], width: int) -> list[list[Styled]]:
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
