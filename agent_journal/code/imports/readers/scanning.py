"""Telling the keywords that stand in code from those in comments and strings."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

from agent_journal.code.imports.model import FileImports, Import

Keyword = re.Match[bytes]

WORD = rb"[\w$\x80-\xff]++"
SLASH_COMMENTS = rb"//[^\n]*+|/\*(?:[^*]++|\*(?!/))*+\*/"
QUOTED = rb'"(?:[^"\\\n]++|\\(?s:.))*+"' + rb"|'(?:[^'\\\n]++|\\(?s:.))*+'"
# A string without its closing quote ends with its line.
QUOTED_OR_OPEN = rb'"(?:[^"\\\n]++|\\(?s:.))*+"?' + rb"|'(?:[^'\\\n]++|\\(?s:.))*+'?"
# White space and comments between two tokens.
GAP = rb"(?:\s++|%b)*+" % SLASH_COMMENTS
NEVER = rb"(?!)"


def nesting_comments() -> bytes:
    """The comments of Rust and Kotlin, in which `/*` nests."""
    block = NEVER
    for _ in range(5):
        block = rb"/\*(?:[^*/]++|\*(?!/)|/(?!\*)|%b)*+\*/" % block
    return rb"//[^\n]*+|" + block


def keyword(word: bytes, after: bytes = rb"(?![\w$\x80-\xff])") -> bytes:
    """A pattern for a whole word. The literal comes first, so that a search can skip ahead."""
    return rb"%b(?<![\w$\x80-\xff]%b)%b" % (word, word, after)


class InCode(NamedTuple):
    """The keywords that stand in code, and whether an unclosed string or comment may hide more."""

    keywords: list[Keyword]
    hidden: bool


class Scanner:
    """Skips a language's comments and strings by regular expression.

    Each pattern must begin with one of the characters `starts`. `unclosed` is the opener of a
    comment or string that can span lines, and is tried where `skipped` fails. `unsure` is text
    after which only the language's parser can tell code from strings.
    """

    def __init__(
        self, starts: bytes, skipped: bytes, unclosed: bytes = NEVER, unsure: bytes = NEVER
    ) -> None:
        self._next = re.compile(
            rb"[^%b]*+(?:(?P<skipped>%b)|(?P<unclosed>%b)|(?P<unsure>%b)|(?s:.))"
            % (re.escape(starts), skipped, unclosed, unsure)
        ).match

    def in_code(self, text: bytes, keywords: Sequence[Keyword], language: str) -> InCode:
        """Scan no further than the last keyword, which is mostly near the top of the file."""
        found: list[Keyword] = []
        index = position = 0
        # With one closer missing, code is read as a string, and only the last string is unclosed.
        swallowed = False
        while (index < len(keywords) or swallowed) and (token := self._next(text, position)):
            kind, position = token.lastgroup, token.end()
            start = token.start(kind) if kind else position
            while index < len(keywords) and keywords[index].start() < start:
                found.append(keywords[index])
                index += 1
            if kind == "unclosed":
                return InCode(found, swallowed or index < len(keywords))
            if kind == "unsure" and (swallowed or index < len(keywords)):
                from agent_journal.code.imports.readers.parsing import ParsedText

                return ParsedText(text, language).in_code(keywords)
            while index < len(keywords) and keywords[index].start() < position:
                swallowed = swallowed or text.find(b"\n", start, keywords[index].start()) >= 0
                index += 1
        return InCode([*found, *keywords[index:]], False)


class Collector:
    """Gathers the imports of a text, and counts lines on the way."""

    def __init__(self, text: bytes, kind: str, unreadable: bool) -> None:
        self.unreadable = unreadable
        self._text, self._kind = text, kind
        self._imports: list[Import] = []
        self._offset, self._line = 0, 1

    def add(self, offset: int, text: str, module: str, scope: str = "", kind: str = "") -> None:
        if offset >= self._offset:
            self._line += self._text.count(b"\n", self._offset, offset)
        else:
            self._line -= self._text.count(b"\n", offset, self._offset)
        self._offset = offset
        self._imports.append(Import(self._line, text, kind or self._kind, module, scope))

    def result(self) -> FileImports:
        """The imports by line. One that a line repeats, as under two aliases, is given once."""
        imports = sorted(dict.fromkeys(self._imports), key=lambda imp: imp.line)
        return FileImports(imports, self.unreadable)


def line_before(text: bytes, offset: int, limit: int = 200) -> bytes:
    """What precedes an offset on its line; at most `limit` bytes, since a line can be huge."""
    return text[max(offset - limit, 0) : offset].rpartition(b"\n")[2]


def compact(source: bytes) -> str:
    """A qualified name without the white space and comments between its parts."""
    return "".join(re.sub(SLASH_COMMENTS, b"", source).decode(errors="replace").split())
