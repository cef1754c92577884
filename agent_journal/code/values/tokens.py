"""The tokens of an expression, and what a single one of them stands for."""

from __future__ import annotations

import re
from functools import cache
from typing import NamedTuple, TypeAlias

from agent_journal.code.syntax.lexer import WORD, Lexer
from agent_journal.code.syntax.literals import escaped_character
from agent_journal.code.values.dialects import Dialect

Scalar: TypeAlias = bool | int | float | str | None

OPENERS = frozenset("([{")
CLOSERS = frozenset(")]}")

_NUMBER = re.compile(
    r"(?P<digits>0x[0-9a-f]+|0o[0-7]+|0b[01]+|(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?)"
    r"(?P<suffix>[iu](?:8|16|32|64|128|size)|f32|f64|[ulz]{1,3}|[nfdm])?"
)
_STRING = re.compile(r"""(?s)(?P<prefix>[\w@$]*)(#*)(?P<quote>"{3}|'{3}|["'`])(.*)(?P=quote)\2""")
_ESCAPE = re.compile(
    rb"""\\(?:[\n\\'"`$abfnrtv]|[0-7]{1,3}|x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|u\{[0-9a-fA-F]+\})"""
)
_MAX_DIGITS = 200


class NotLiteral(Exception):
    """Only running the code could tell the value."""


class Token(NamedTuple):
    kind: str  # string, number, word or mark
    text: str
    start: int


@cache
def _pattern(lexer: Lexer) -> re.Pattern[bytes]:
    return re.compile(
        rb"(?P<comment>%b|\\\n)|(?P<string>(?:[A-Za-z]{1,2}|u8|\$)??(?:%b))"
        rb"|(?P<number>(?:\d|(?<![\w)\]\"'.])\.\d)(?:(?<=\d)[eE][-+]\d|'\w|\w|\.(?![.A-Za-z_]))*+)"
        rb"|(?P<word>%b)|(?P<mark>\.\.\.?|=>|->|::|\+\+|--|(?:\*\*|//|<<|>>|[-+*/%%&|^!=<>:])=?|\S)"
        % (lexer.comments, lexer.strings, WORD)
    )


def tokenize(lexer: Lexer, text: bytes, start: int, end: int) -> list[Token]:
    """The tokens of a range, without comments."""
    return [
        Token(match.lastgroup or "", match[0].decode(errors="replace"), match.start())
        for match in _pattern(lexer).finditer(text, start, end)
        if match.lastgroup != "comment"
    ]


def number(spelled: str, dialect: Dialect) -> int | float:
    """The value of a number, whatever its base, separators and suffix."""
    match = _NUMBER.fullmatch(spelled.lower().replace("_", "").replace("'", ""))
    if match is None or len(spelled) > _MAX_DIGITS:
        raise NotLiteral
    digits, suffix = match["digits"], match["suffix"] or " "
    if digits[:2] in ("0x", "0o", "0b"):
        return int(digits, 0)
    if not digits.isdigit() or suffix[0] in "fdm":
        return float(digits)
    octal = dialect.leading_zero_is_octal and re.fullmatch(r"0[0-7]+", digits)
    return int(digits, 8 if octal else 10)


def string(spelled: str, dialect: Dialect) -> str:
    """The text of a string that has no code in it."""
    match = _STRING.fullmatch(spelled)
    if match is None:
        raise NotLiteral
    prefix, quote, content = match["prefix"], match["quote"], match[4]
    if quote in dialect.raw_quotes:
        return re.sub(r"\\([\\'])", r"\1", content) if quote == "'" else content
    if re.search(dialect.interpolation, spelled):
        raise NotLiteral
    if "@" in prefix:
        return content.replace('""', '"')
    if "r" in prefix.lower():
        return content
    return _ESCAPE.sub(escaped_character, content.encode()).decode(errors="replace")
