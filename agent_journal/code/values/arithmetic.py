"""Working out an expression that is made of literals. Every result is bounded in size."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Sequence

from agent_journal.code.values.dialects import Dialect
from agent_journal.code.values.tokens import NotLiteral, Scalar, Token, number, string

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
