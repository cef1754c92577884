"""What the languages' readers of imports share.

A reader looks for its keywords, learns here which of them stand in code, and reads the statement
at each. So a syntax error elsewhere in the file, or valid code that a grammar rejects, hides
nothing.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from agent_journal.code.source import SourceText
from agent_journal.code.syntax.lexer import CLOSED_COMMENTS, NEVER
from agent_journal.code.syntax.parsing import has_syntax_error, is_safe, parse
from agent_journal.code.syntax.table import LanguageTable

if TYPE_CHECKING:
    from tree_sitter import Node


CachedImports = tuple[list[tuple[int, str, str, str, str]], bool]


class Import(NamedTuple):
    """One imported name."""

    line: int  # where its statement starts; in a Go import block, its own line
    text: str  # the same for any layout, quoting and alias: `from django.db import models`
    kind: str  # the language whose layout resolves it
    module: str  # what is imported, as that layout expects it: `django.db.models`, `../web`
    scope: str = ""  # the package, namespace or inline module in which it stands, if that matters


class FileImports(NamedTuple):
    """`unreadable` means that a syntax error may hide further imports."""

    imports: list[Import]
    unreadable: bool

    def to_cached(self) -> CachedImports:
        """A value that `json.dumps` takes."""
        return [*self.imports], self.unreadable

    @classmethod
    def from_cached(cls, cached: CachedImports) -> FileImports:
        """The reverse of `to_cached`, also after JSON has turned its tuples into lists."""
        rows, unreadable = cached
        return cls([*map(Import._make, rows)], unreadable)


Keyword = re.Match[bytes]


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
        self._pattern = rb"[^%b]*+(?:(?P<skipped>%b)|(?P<unclosed>%b)|(?P<unsure>%b)|(?s:.))" % (
            re.escape(starts),
            skipped,
            unclosed,
            unsure,
        )

    def in_code(self, text: bytes, keywords: Sequence[Keyword], table: LanguageTable) -> InCode:
        """Scan no further than the last keyword, which is mostly near the top of the file."""
        found: list[Keyword] = []
        next_token = re.compile(self._pattern).match
        index = position = 0
        # With one closer missing, code is read as a string, and only the last string is unclosed.
        swallowed = False
        while (index < len(keywords) or swallowed) and (token := next_token(text, position)):
            kind, position = token.lastgroup, token.end()
            start = token.start(kind) if kind else position
            while index < len(keywords) and keywords[index].start() < start:
                found.append(keywords[index])
                index += 1
            if kind == "unclosed":
                return InCode(found, swallowed or index < len(keywords))
            if kind == "unsure" and (swallowed or index < len(keywords)):
                return ParsedText(text, table).in_code(keywords)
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
    return "".join(re.sub(CLOSED_COMMENTS, b"", source).decode(errors="replace").split())


# A text with only its code left, for readers that then match whole statements in it.


BLANK = b"\x01"  # in place of each byte of a string


class Code(NamedTuple):
    text: bytes  # comments are spaces and strings are `BLANK`, so offsets are as they were
    unclosed_at: int | None  # where a comment or string starts that never ends

    def may_hide(self, source: bytes, keywords: bytes) -> bool:
        """Whether one of the keywords follows what is never closed."""
        at = self.unclosed_at
        return at is not None and re.compile(keywords).search(source, at) is not None


class Blanker:
    """`unclosed` is the opener of what may span lines, and is tried where the others fail."""

    def __init__(self, comments: bytes, strings: bytes, unclosed: bytes) -> None:
        self._pattern = rb"(?P<comment>%b)|(?P<string>%b)|(?P<unclosed>(?:%b)(?s:.*))" % (
            comments,
            strings,
            unclosed,
        )

    def code(self, text: bytes) -> Code:
        result, unclosed_at = bytearray(text), None
        for token in re.finditer(self._pattern, text):
            is_string = token["string"] is not None
            blank = BLANK * len(token[0]) if is_string else re.sub(rb"[^\n]", b" ", token[0])
            result[token.start() : token.end()] = blank
            if token["unclosed"] is not None:
                unclosed_at = token.start()
        return Code(bytes(result), unclosed_at)


def string_at(source: bytes, match: re.Match[bytes], group: str | int) -> str:
    """The text of the string that a group matched as `BLANK`, without its quotes."""
    written = source[slice(*match.span(group))].decode(errors="replace")
    return re.sub(r"""^r?["']+|["']+$|^\[=*\[|\]=*\]$""", "", written)


_TEXT_TYPES = re.compile("string|comment|content|text|regex|heredoc|nowdoc|symbol|uninterpreted")
_OPENS_TEXT = re.compile(r"""["'`]|string_start|heredoc|<<<""")


class ParsedText:
    """Asks a language's parser which keywords stand in code, where no pattern can tell."""

    def __init__(self, text: bytes, table: LanguageTable) -> None:
        self._root: Node | None = None
        if table.parsable(text) and not SourceText(text).binary and is_safe(table.grammar, text):
            root = parse(table.grammar, text)
            if has_syntax_error(root) and (other := table.grammar_workaround(text, root)) != text:
                root = parse(table.grammar, text, other)
            self._root = root

    def token(self, keyword: Keyword) -> Node | None:
        """The smallest node at the start of a keyword."""
        start = keyword.start()
        return self._root.descendant_for_byte_range(start, start + 1) if self._root else None

    def in_code(self, keywords: Sequence[Keyword]) -> InCode:
        found, hidden = [], False
        for keyword in keywords:
            token = self.token(keyword)
            if token is None or token.is_error:
                hidden = True
            elif not token.child_count and not (token.is_named and _TEXT_TYPES.search(token.type)):
                found.append(keyword)
            elif "comment" not in token.type:
                hidden = hidden or self._has_unclosed_string
        return InCode(found, hidden)

    def in_error(self, keyword: Keyword) -> bool:
        """Whether a syntax error touches the line of a keyword."""
        token = self.token(keyword)
        return token is None or token.start_point.row in self._error_rows

    @cached_property
    def _error_rows(self) -> set[int]:
        spans = {(error.start_point.row, error.end_point.row) for error in self._errors}
        return {row for first, last in spans for row in range(first, last + 1)}

    @cached_property
    def _errors(self) -> list[Node]:
        errors, pending = [], [self._root] if self._root else []
        while pending:
            node = pending.pop()
            if node.is_error or node.is_missing:
                errors.append(node)
            pending += (child for child in node.children if child.has_error)
        return errors

    @cached_property
    def _has_unclosed_string(self) -> bool:
        """Whether a quote has no partner, so that code may have been read as a string."""
        tokens = (token for error in self._errors for token in error.children or [error])
        return any(_OPENS_TEXT.match(token.type) for token in tokens)
