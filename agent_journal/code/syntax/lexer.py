"""Rough tokens by regular expression, and the comments and strings that many languages share.

They serve where no grammar is loaded, and for text that a grammar cannot parse.
"""

from __future__ import annotations

import re
import sys
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from typing import NamedTuple

from agent_journal.code.symbols import ByteRange

NEVER = rb"(?!)"
WORD = rb"[\w$\x80-\xff]++"
QUOTED = rb'"(?:[^"\\\n]++|\\(?s:.))*+"' + rb"|'(?:[^'\\\n]++|\\(?s:.))*+'"
# A string without its closing quote ends with its line.
QUOTED_OR_OPEN = rb'"(?:[^"\\\n]++|\\(?s:.))*+"?' + rb"|'(?:[^'\\\n]++|\\(?s:.))*+'?"
TRIPLE_QUOTED = rb'"""(?s:[^\\]|\\.)*?"""'


def between(opener: bytes, closer: bytes) -> bytes:
    """A pattern for a delimited text. One that is never closed takes the rest of the file."""
    return rb"%b(?s:.*?)(?:%b|\Z)" % (re.escape(opener), re.escape(closer))


def nesting(opener: bytes, closer: bytes) -> bytes:
    """The same for a comment that may hold others, up to four deep."""
    start, end = re.escape(opener), re.escape(closer)
    template = rb"%b(?:%b|(?!%b)(?s:.))*+(?:%b|\Z)"
    return reduce(lambda inner, _: template % (start, inner, end, end), range(4), NEVER)


def long_brackets(group: bytes) -> bytes:
    """The same for `[==[ … ]==]`, as in Lua and CMake. Each use in a pattern needs a group name."""
    return rb"\[(?P<%b>=*+)\[(?s:.*?)(?:\](?P=%b)\]|\Z)" % (group, group)


HASH_COMMENTS = rb"#[^\n]*+"
LINE_COMMENT = rb"//[^\n]*+"
BLOCK_COMMENT = rb"/\*(?:[^*]++|\*(?!/))*+(?:\*/)?"  # If it is never closed, it takes the rest.
SLASH_COMMENTS = LINE_COMMENT + b"|" + BLOCK_COMMENT
NESTING_COMMENTS = LINE_COMMENT + b"|" + nesting(b"/*", b"*/")
C_COMMENTS = rb"//(?:\\\n(?!\Z)|[^\n])*+|" + BLOCK_COMMENT  # A backslash continues a line.
LUA_COMMENTS = rb"--(?:%b|[^\n]*)" % long_brackets(b"comment_level")
XML_COMMENT = between(b"<!--", b"-->")
GAP = rb"(?:\s++|%b)*+" % SLASH_COMMENTS  # white space and comments between two tokens

_OPERATOR = rb"->|::|\+\+|--|&&|\|\||[-+*/%&|^!=<>]=|\S"


def word_set(text: str) -> frozenset[str]:
    """The set of the space-separated words."""
    return frozenset(text.split())


@dataclass(frozen=True)
class Lexer:
    """Patterns for a language's comments and strings."""

    comments: bytes = SLASH_COMMENTS
    strings: bytes = QUOTED
    directives: bytes = NEVER  # lines whose indentation means nothing
    continues: bytes = NEVER  # starts of lines that carry on a block, beyond the usual ones
    indented: bool = False  # whether indentation is syntax
    blanks_count: bool = False  # whether `a /b` differs from `a/b`

    @cached_property
    def _pattern(self) -> re.Pattern[bytes]:
        return re.compile(
            b"(?P<comment>%b)|(?P<directive>%b)|(?P<string>%b)|(?P<word>%b)|%b"
            % (self.comments, self.directives, self.strings, WORD, _OPERATOR)
        )

    def scan(
        self, text: bytes, start: int = 0, end: int = sys.maxsize
    ) -> Iterator[re.Match[bytes]]:
        """Each token of a range; `lastgroup` is comment, directive, string, word or None."""
        return self._pattern.finditer(text, start, end)

    def tokens(self, text: bytes, start: int = 0, end: int = sys.maxsize) -> list[bytes]:
        """The tokens of a range without comments; with indentation, where that is syntax."""
        found = []
        margin = start - text.rfind(b"\n", 0, start)
        previous = start
        for match in self.scan(text, start, end):
            if match.lastgroup == "comment":
                continue
            newline = text.rfind(b"\n", previous, match.start()) if self.indented else -1
            if newline >= 0:
                found.append(b"\n%d" % (match.start() - newline - margin))
            found.append(match[0])
            previous = match.end()
        return found


# Respellings show a grammar what it knows, in the place of valid code that it rejects.
#
# Only the grammar sees a respelling. Offsets stay as they are, nodes keep the real text, and what
# was hidden is compared all the same. Patterns apply whether or not the file has an error, so that
# a symbol's fingerprint never depends on the code around it. `tests/code/modern.toml` has samples.


NAME = b"x"  # To show this is to show an identifier of the group's length.
PARENTHESES = rb"\((?:[^()]|\((?:[^()]|\([^()]*\))*+\))*+\)"  # up to three deep


class Respelling(NamedTuple):
    """Each nameless group of `pattern` becomes `shown`, padded with blanks.

    A pattern that starts with a literal is searched for much faster.
    """

    pattern: bytes
    shown: bytes = b""
    after: bytes = b""  # a pattern for the token before the match


class Respelled(NamedTuple):
    text: bytes
    hidden: list[ByteRange]  # where the grammar sees blanks, and the text has none


def respelled(text: bytes, respellings: Sequence[Respelling], lexer: Lexer) -> Respelled:
    """The text that a grammar is shown. Comments and strings are left alone."""
    matches = [(each, match) for each in respellings for match in re.finditer(each.pattern, text)]
    tokens = list(lexer.scan(text)) if matches else []
    result, hidden = bytearray(text), []
    for each, match in matches:
        if not _is_code(tokens, match.start(), each.after):
            continue
        for group in set(range(1, match.re.groups + 1)) - set(match.re.groupindex.values()):
            start, end = match.span(group)
            if each.shown == NAME:
                result[start:end] = NAME * (end - start)
            elif len(each.shown) <= end - start:
                rest = text[start + len(each.shown) : end]
                result[start:end] = each.shown + re.sub(rb"[^\n]", b" ", rest)
                if rest.strip():
                    hidden.append((start, end))
    return Respelled(bytes(result), sorted(hidden))


def _is_code(tokens: Sequence[re.Match[bytes]], offset: int, after: bytes) -> bool:
    """Whether an offset is inside no token, and the token before it matches `after`."""
    at = bisect_right(tokens, offset, key=lambda token: token.end())
    if at < len(tokens) and tokens[at].start() < offset:
        return False
    while at and tokens[at - 1].lastgroup == "comment":
        at -= 1
    return not after or bool(re.fullmatch(after, tokens[at - 1][0] if at else b""))
