"""Rough tokens by regular expression, for text that the grammar cannot parse."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, reduce

SLASH_COMMENTS = rb"//[^\n]*|/\*(?s:.*?)(?:\*/|\Z)"
NESTING_COMMENTS = rb"//[^\n]*|" + reduce(
    lambda inner, _: rb"/\*(?:%b|(?!\*/)(?s:.))*+(?:\*/|\Z)" % inner, range(4), b"(?!)"
)
HASH_COMMENTS = rb"#[^\n]*"
QUOTED = rb'"(?:[^"\\\n]|\\(?s:.))*+"' + rb"|'(?:[^'\\\n]|\\(?s:.))*+'"
TRIPLE_QUOTED = rb'"""(?s:[^\\]|\\.)*?"""'
WORD = rb"[\w$\x80-\xff]+"

_OPERATOR = rb"->|::|\+\+|--|&&|\|\||[-+*/%&|^!=<>]=|\S"


@dataclass(frozen=True)
class Lexer:
    """Patterns for a language's comments and strings."""

    comments: bytes = SLASH_COMMENTS
    strings: bytes = QUOTED
    directives: bytes = b"(?!)"  # lines whose indentation means nothing
    continues: bytes = b"(?!)"  # starts of lines that carry on a block, beyond the usual ones
    indented: bool = False  # whether indentation is syntax
    blanks_count: bool = False  # whether `a /b` differs from `a/b`

    @cached_property
    def _pattern(self) -> re.Pattern[bytes]:
        return re.compile(
            b"(?P<comment>%b)|(?P<directive>%b)|(?P<string>%b)|(?P<word>%b)|%b"
            % (self.comments, self.directives, self.strings, WORD, _OPERATOR)
        )

    def scan(self, text: bytes, start: int, end: int) -> Iterator[re.Match[bytes]]:
        """Each token of a range; `lastgroup` is comment, directive, string, word or None."""
        return self._pattern.finditer(text, start, end)

    def tokens(self, text: bytes, start: int, end: int) -> list[bytes]:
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
