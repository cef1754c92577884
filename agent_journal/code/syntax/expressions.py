"""The value of an expression that is made of literals, read from its tokens. Nothing is run."""

from __future__ import annotations

import math
import operator
import re
from collections.abc import Callable, Sequence
from functools import cache
from typing import Literal, NamedTuple, TypeAlias

from agent_journal.code.syntax.lexer import WORD, Lexer
from agent_journal.code.syntax.literals import escaped_character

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


# Whether code sets a name again, in a place that does not define it.


_ASSIGNING = re.compile(r"\+\+|--|(?:[-+*/%&|^]|\*\*|//|<<|>>)?=")
_IMMUTABLE = frozenset(["const", "constexpr", "final", "val", "define"])
_OWNERS = frozenset(["this", "$this", "self", "static"])
_ACCESS = frozenset([".", "->", "::"])


def is_set_again(tokens: Sequence[Token], text: bytes, name: str, value_start: int) -> bool:
    """Given a file's tokens, and where the value that defines a name starts."""
    own = name.rpartition(".")[2]
    at = next((i for i, token in enumerate(tokens) if token.start >= value_start), 0)
    line_start = text.rfind(b"\n", 0, tokens[max(at - 1, 0)].start)
    declaration = [token.text for token in tokens[max(at - 20, 0) : at] if token.start > line_start]
    if declaration and declaration[-1] != "=" and _ASSIGNING.fullmatch(declaration[-1]):
        return True  # `LIMIT += 1` changes what came from elsewhere.
    if _IMMUTABLE.intersection(declaration):
        return False
    brackets: list[str] = []
    for index, token in enumerate(tokens[:-1]):
        if token.text in OPENERS:
            brackets.append(token.text)
        elif token.text in CLOSERS:
            del brackets[-1:]
        elif token.text.lstrip("$") == own and brackets[-1:] != ["("]:
            is_definition = line_start < token.start < value_start
            if not is_definition and _is_target(tokens, index, text, name.split(".")[-2:-1]):
                return True
    return False


def _is_target(tokens: Sequence[Token], index: int, text: bytes, owner: list[str]) -> bool:
    if not _ASSIGNING.fullmatch(tokens[index + 1].text):
        return False
    before = tokens[index - 1] if index else Token("mark", ";", 0)
    if before.text in _ACCESS:
        return bool(owner) and tokens[index - 2].text in (*_OWNERS, *owner)
    starts_line = b"\n" in text[before.start : tokens[index].start]
    return before.text in (";", "{", "}", ")", "else") or (starts_line and before.text != ",")


OVERFLOWING = "+ - * <<"  # where an integer has 32 bits


class Dialect(NamedTuple):
    """How a language writes literals, and what its arithmetic does."""

    division: Literal["exact", "floor", "truncate"] = "truncate"  # of two integers, by `/`
    floored_remainder: bool = False
    levels: tuple[str, ...] = ("|", "^", "&", "<< >>", "+ -", "* / %")  # the loosest first
    has_power: bool = False
    leading_zero_is_octal: bool = True
    overflowing: str = ""  # operators whose result has 32 bits, unless a suffix asks for more
    joins_strings: str = "+"
    joins_neighbours: bool = False  # `"a" "b"`
    raw_quotes: str = ""  # between these, a backslash is itself
    interpolation: str = "(?!)"  # a pattern, for strings that are not raw
    nulls: str = "null"
    # Whether code sets a name outside its definition. None where that would make another variable.
    is_set_again: Callable[[Sequence[Token], bytes, str, int], bool] | None = is_set_again
    # Takes away what stands around an expression and leaves its value alone, as in `int a{5}`.
    unwrap: Callable[[Sequence[Token]], Sequence[Token]] = lambda tokens: tokens
    # Where a value needs no quotes: its text, given its source. None if it is an expression.
    bare_text: Callable[[str], str | None] = lambda source: None
    # In markup, where all is text: the value in a range of a file.
    markup_text: Callable[[bytes, int, int], str] | None = None


# Working out an expression that is made of literals. Every result is bounded in size.


_MAX_TOKENS = 400
_MAX_NESTING = 30
_MAX_BITS = 512
_SPELLED_OUT = {"shl": "<<", "shr": ">>", "and": "&", "or": "|", "xor": "^"}
_ON_INTEGERS: dict[str, Callable[[int, int], int]] = {
    "|": operator.or_,
    "^": operator.xor,
    "&": operator.and_,
    "<<": operator.lshift,
    ">>": operator.rshift,
}
_ON_NUMBERS: dict[str, Callable[[float, float], float]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "//": operator.floordiv,
    "%": operator.mod,
    "**": operator.pow,
}
_END = Token("mark", "", 0)


def evaluate(tokens: Sequence[Token], dialect: Dialect) -> Scalar:
    """The value of an expression. Raises NotLiteral."""
    if len(tokens) > _MAX_TOKENS:
        raise NotLiteral
    try:
        return _Evaluator(tokens, dialect).whole()
    except (ArithmeticError, ValueError) as error:
        raise NotLiteral from error


class _Evaluator:
    def __init__(self, tokens: Sequence[Token], dialect: Dialect) -> None:
        self._pending = [_END, *reversed(tokens)]
        self._dialect = dialect
        self._levels = [level.split() for level in dialect.levels]
        self._nesting = 0
        self._is_wide = any(t.kind == "number" and t.text[-1] in "lLuUn" for t in tokens)

    def whole(self) -> Scalar:
        value = self._binary(0)
        if len(self._pending) > 1:
            raise NotLiteral
        return value

    def _take(self, *texts: str) -> str:
        return self._pending.pop().text if self._pending[-1].text in texts else ""

    def _binary(self, level: int) -> Scalar:
        if level == len(self._levels):
            return self._unary()
        value = self._binary(level + 1)
        while sign := self._take(*self._levels[level]):
            value = self._apply(_SPELLED_OUT.get(sign, sign), value, self._binary(level + 1))
        return value

    def _unary(self) -> Scalar:
        self._nesting += 1
        if self._nesting > _MAX_NESTING:
            raise NotLiteral
        if sign := self._take("-", "+"):
            value = self._apply(sign, 0, self._unary())
        else:
            value = self._with_suffixes(self._operand())
            if self._dialect.has_power and self._take("**"):
                value = self._apply("**", value, self._unary())
        self._nesting -= 1
        return value

    def _operand(self) -> Scalar:
        if self._take("("):
            value = self._binary(0)
            if not self._take(")"):
                raise NotLiteral
            return value
        kind, text, _ = self._pending.pop()
        if kind == "number":
            return number(text, self._dialect)
        if kind == "string":
            text = string(text, self._dialect)
            while self._dialect.joins_neighbours and self._pending[-1].kind == "string":
                text += string(self._pending.pop().text, self._dialect)
            return text
        if text == ":" and self._pending[-1].kind == "word":  # Ruby's symbol
            return self._pending.pop().text
        if text.lower() in ("true", "false"):
            return text.lower() == "true"
        if text.lower() in self._dialect.nulls.split():
            return None
        raise NotLiteral

    def _with_suffixes(self, value: Scalar) -> Scalar:
        """`as const`, `as u64` and `.freeze` leave a value as it is."""
        while True:
            first, second = self._pending[-1], self._pending[max(len(self._pending) - 2, 0)]
            is_cast = first.text in ("as", "satisfies") and second.kind == "word"
            if not is_cast and (first.text, second.text) != (".", "freeze"):
                return value
            if second.text in ("f32", "f64") and isinstance(value, int):
                value = float(value)
            elif second.text[0] in "iu" and not (isinstance(value, int) and value < 128):
                bits = second.text[1:].replace("size", "64")
                if not (
                    bits.isdigit() and isinstance(value, int) and value.bit_length() < int(bits)
                ):
                    raise NotLiteral  # The cast may cut it short.
            del self._pending[-2:]

    def _apply(self, sign: str, left: Scalar, right: Scalar) -> Scalar:
        if isinstance(left, str) and isinstance(right, str) and sign == self._dialect.joins_strings:
            return left + right
        if isinstance(left, bool | str | None) or isinstance(right, bool | str | None):
            raise NotLiteral
        if sign in (".", "..") or (sign in ("**", "<<") and right > _MAX_BITS):
            raise NotLiteral
        if isinstance(left, int) and isinstance(right, int):
            value = self._on_integers(sign, left, right)
        elif sign in _ON_INTEGERS or (sign == "%" and min(left, right) < 0):
            raise NotLiteral
        else:
            value = _ON_NUMBERS[sign](left, right)
        if isinstance(value, complex) or not abs(value) < 2**_MAX_BITS:
            raise NotLiteral
        return value

    def _on_integers(self, sign: str, left: int, right: int) -> int | float:
        dialect = self._dialect
        truncates = dialect.division == "truncate" if sign == "/" else not dialect.floored_remainder
        value: int | float
        if sign in ("/", "%") and truncates:
            quotient = abs(left) // abs(right) * int(math.copysign(1, left * right))
            value = quotient if sign == "/" else left - quotient * right
        elif sign == "/" and dialect.division == "floor":
            value = left // right
        else:
            value = (_ON_INTEGERS.get(sign) or _ON_NUMBERS[sign])(left, right)
        narrow = sign in dialect.overflowing.split() and not self._is_wide
        if narrow and not all(-(2**31) <= each < 2**31 for each in (left, value)):
            raise NotLiteral
        return value
