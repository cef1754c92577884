"""The value of an expression that is made of literals, read from its tokens. Nothing is run."""

from __future__ import annotations

import math
import operator
import re
from collections.abc import Callable, Sequence
from functools import cache, partial, reduce
from typing import TYPE_CHECKING, Literal, NamedTuple, TypeAlias

from agent_journal.code.syntax.lexer import WORD, Lexer
from agent_journal.code.syntax.rewrites import escaped_character
from agent_journal.model.lazy_pattern import lazy_pattern

if TYPE_CHECKING:
    from fractions import Fraction

Scalar: TypeAlias = bool | int | float | str | None

OPENERS = frozenset("([{")
CLOSERS = frozenset(")]}")

_NUMBER = lazy_pattern(
    r"(?P<digits>0x[0-9a-f]+|0o[0-7]+|0b[01]+|(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?)"
    r"(?P<suffix>[iu](?:8|16|32|64|128|size)|f32|f64|[ulz]{1,3}|[nfdm])?"
)
_STRING = lazy_pattern(r"""(?s)(?P<prefix>[\w@$]*)(#*)(?P<quote>"{3}|'{3}|["'`])(.*)(?P=quote)\2""")
_ESCAPE = lazy_pattern(
    rb"""\\(?:[\n\\'"`$abfnrtv]|[0-7]{1,3}|x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|u\{[0-9a-fA-F]+\})"""
)
_MAX_DIGITS = 200


class NotLiteral(Exception):
    """Only running the code could tell the value."""


class Duration(NamedTuple):
    seconds: Fraction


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


_ASSIGNING = lazy_pattern(r"\+\+|--|(?:[-+*/%&|^]|\*\*|//|<<|>>)?=")
_IMMUTABLE = frozenset(["const", "constexpr", "final", "val", "define"])
_OWNERS = frozenset(["this", "$this", "self", "static"])
# With `@` for the name: its address is passed, as to Go's `flag.IntVar`; a loop sets it; or it is
# counted up or down, even in brackets.
_CHANGED = lazy_pattern(
    r"[(,] & @|\bfor (?:\( )?@ (?:in|of|=|,)|\bas @ (?:\)|=>)"
    r"|(?:\+\+|--) @|(?<![.>] )@ (?:\+\+|--|[-+*/]=)"
)
_AMONG_TARGETS = lazy_pattern(r"(?:,\w+)+=(?!=)")  # `a, b = …`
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
        elif token.text.lstrip("$") == own and not line_start < token.start < value_start:
            around = tokens[max(index - 2, 0) : index + 3]
            if _CHANGED.search(" ".join("@" if t is token else t.text for t in around)):
                return True
            if brackets[-1:] != ["("] and _is_target(tokens, index, text, name.split(".")[-2:-1]):
                return True
    return False


def _is_target(tokens: Sequence[Token], index: int, text: bytes, owner: list[str]) -> bool:
    following = "".join(token.text for token in tokens[index + 1 : index + 9])
    if not (_ASSIGNING.fullmatch(tokens[index + 1].text) or _AMONG_TARGETS.match(following)):
        return False
    before = tokens[index - 1] if index else Token("mark", ";", 0)
    if before.text in _ACCESS:
        return bool(owner) and tokens[index - 2].text in (*_OWNERS, *owner)
    starts_line = b"\n" in text[before.start : tokens[index].start]
    return before.text in (";", "{", "}", ")", "else") or (starts_line and before.text != ",")


_CHANGING = lazy_pattern(
    r"(?i)(?:update|set|put|pop|clear|insert|remove|delete|store|merge|replace|assign|extend).*"
)


def is_member_changed(tokens: Sequence[Token], name: str, inner: str, value_start: int) -> bool:
    """Whether a file has `NAME.inner = …` or `NAME.update(…)`, or `Owner.NAME = …`."""
    members = inner.split(".") if inner else []
    parts = [*name.split("."), *members]
    # Each name at which code may start, with the parts that lead from there to the value.
    ways = {"cls": parts[-1 - len(members) :]} if "." in name else {}
    ways |= {part: parts[at:] for at, part in enumerate(parts[: name.count(".") + bool(inner)], 1)}
    # The padding spares checks at both ends, and puts `tokens[i]` at `texts[i + 2]`.
    texts = ["", "", *(token.text.lstrip("$") for token in tokens), *[""] * 5]
    for start in (at for at, text in enumerate(texts) if text in ways):
        at, ahead, other = _follow(texts, start + 1, ways[texts[start]])
        if other:
            is_call = texts[at + 1] in ("(", "!") and _CHANGING.fullmatch(other)
            if is_call and len(ahead) <= len(members):
                return True
            continue
        # `Object.assign(NAME, …)`, `setattr(NAME, …)`
        if texts[start - 1] + texts[at] == "(," and _CHANGING.match(texts[start - 2]):
            return True
        sign = "".join(texts[at : at + 3])
        is_assigned = re.match(r"(?:\|\||&&|\?\?)=", sign) or _ASSIGNING.fullmatch(texts[at])
        given_at = tokens[min(at - 1, len(tokens) - 1)].start
        # What holds it must be set before it is: `M.a = {}`, and then `M.a.b = 1`.
        is_definition = given_at == value_start or (ahead and given_at < value_start)
        is_deleted = texts[start - 1] in ("del", "delete")
        if at > start + 1 and ((is_assigned and not is_definition) or is_deleted):
            return True
    return False


def _follow(texts: list[str], at: int, parts: list[str]) -> tuple[int, list[str], str]:
    """Go along `.a["b"]` while it leads to `parts`, which a computed key always may.

    Gives where that ends, the parts that are left, and the other member that it led to, if any.
    """
    while parts and texts[at] in (*_ACCESS, "["):
        is_key = texts[at] == "["
        at += 2 if texts[at + 1] == ":" else 1  # Ruby's `[:a]`
        is_computed = is_key and texts[at - 1] == "[" and texts[at][:1] not in "\"'`"
        if not is_computed and texts[at].strip("\"'`") != parts[0]:
            return at, parts, texts[at]
        parts = parts[1:]
        at = texts.index("]", at) + 1 if is_key and "]" in texts[at : at + 20] else at + 1
    return at, parts, ""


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
_MAX_TEXT = 100_000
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
_CAST = lazy_pattern(
    r"(?i)(?P<real>(?:float|f)(?:32|64)?|double)|(?:u?int|[iu])(?P<bits>8|16|32|64)(?:_t)?"
    r"|u?int|u?long|[iu]?size(?:_t)?|(?P<same>number|duration)"
)
_UNIT = lazy_pattern(
    r"(?i)(?:of|from_?)?(nano|micro|milli|sec|min|hour|day|week)(?:sec|second|ond|ute)?s?(?:_f64)?"
)
_SECONDS = {"nano": 1e-9, "micro": 1e-6, "milli": 1e-3, "sec": 1, "min": 60, "hour": 3600}
_SECONDS |= {"day": 86400, "week": 604800}
_HAS_UNITS = ("time", "Duration", "TimeSpan", "chrono")
Result: TypeAlias = Scalar | Duration


def evaluate(tokens: Sequence[Token], dialect: Dialect, named: Callable[[str], Result]) -> Result:
    """The value of an expression, given that of each constant in it. Raises NotLiteral."""
    if len(tokens) > _MAX_TOKENS:
        raise NotLiteral
    try:
        return _Evaluator(tokens, dialect, named).whole()
    except (ArithmeticError, ValueError) as error:
        raise NotLiteral from error


class _Evaluator:
    def __init__(
        self, tokens: Sequence[Token], dialect: Dialect, named: Callable[[str], Result]
    ) -> None:
        self._named = named
        self._has_names = False
        self._pending = [_END, *reversed(tokens)]  # The next token is the last.
        self._dialect = dialect
        self._levels = [level.split() for level in dialect.levels]
        self._nesting = 0
        self._is_wide = any(t.kind == "number" and t.text[-1] in "lLuUn" for t in tokens)

    def whole(self) -> Result:
        value = self._binary(0)
        if len(self._pending) > 1:
            raise NotLiteral
        return value

    def _take(self, *texts: str) -> str:
        return self._pending.pop().text if self._pending[-1].text in texts else ""

    def _binary(self, level: int) -> Result:
        if level == len(self._levels):
            return self._unary()
        value = self._binary(level + 1)
        while sign := self._take(*self._levels[level]):
            value = self._apply(_SPELLED_OUT.get(sign, sign), value, self._binary(level + 1))
        return value

    def _unary(self) -> Result:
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

    def _operand(self) -> Result:
        if self._take("("):
            if (
                len(self._pending) > 3
                and self._pending[-2].text == ")"
                and self._pending[-1].text.islower()
                and _CAST.fullmatch(self._pending[-1].text)
            ):
                cast, _ = self._pending.pop(), self._pending.pop()  # `(long) 5`
                return _cast(self._unary(), cast.text)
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
        if kind != "word":
            raise NotLiteral
        if text == "const":  # Dart's
            return self._unary()
        parts = [text]
        while self._pending[-1].text in _ACCESS and self._pending[-2].kind == "word":
            self._take(*_ACCESS)
            parts.append(self._pending.pop().text)
        *_, owner, last = "", *parts
        if self._take("("):
            return self._call(owner, last)
        if owner == "time" and _UNIT.fullmatch(last):
            return _duration(1, last)
        self._has_names = True
        return self._named(".".join(parts))

    def _call(self, owner: str, function: str) -> Result:
        """Only a cast and the making of a duration are known."""
        arguments: dict[str, Result] = {}
        while not self._take(")"):
            is_named = len(self._pending) > 2 and self._pending[-2].text in ("=", ":")
            key = self._pending.pop().text if is_named else ""
            if key in arguments or (is_named and not self._take("=", ":")):
                raise NotLiteral
            arguments[key] = self._binary(0)
            self._take(",")
        if function in ("timedelta", "Duration") and "" not in arguments:
            parts = (_duration(value, unit) for unit, value in arguments.items())
            return reduce(partial(_on_durations, "+"), parts, _duration(0, "sec"))
        if list(arguments) != [""]:
            raise NotLiteral
        is_unit = owner in _HAS_UNITS and function != "Duration"
        return _duration(arguments[""], function) if is_unit else _cast(arguments[""], function)

    def _with_suffixes(self, value: Result) -> Result:
        """`as const`, `as u64` and `.freeze` leave a value as it is."""
        while True:
            first, second = self._pending[-1], self._pending[max(len(self._pending) - 2, 0)]
            is_cast = first.text in ("as", "satisfies") and second.kind == "word"
            if first.text == "." and _UNIT.fullmatch(second.text):  # `30.seconds`
                value = _duration(value, second.text)
            elif not is_cast and (first.text, second.text) != (".", "freeze"):
                return value
            elif second.text[0] in "iu" or second.text in ("f32", "f64"):
                value = _cast(value, second.text)
            del self._pending[-2:]

    def _apply(self, sign: str, left: Result, right: Result) -> Result:
        if isinstance(left, str) and isinstance(right, str) and sign == self._dialect.joins_strings:
            if len(left + right) > _MAX_TEXT:
                raise NotLiteral
            return left + right
        if isinstance(left, Duration) or isinstance(right, Duration):
            return _on_durations(sign, left, right)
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
        if sign == "/" and self._has_names and dialect.division != "exact" and left % right:
            raise NotLiteral  # A constant that is written as 1 may be declared as a float.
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


def _cast(value: Result, type_name: str) -> int | float:
    """A number as another type, unless that may cut it short."""
    cast = _CAST.fullmatch(type_name)
    if cast is None or not isinstance(value, int | float) or isinstance(value, bool):
        raise NotLiteral
    if cast["real"] or cast["same"]:
        return float(value) if cast["real"] else value
    is_unsigned = type_name.lower().startswith(("u", "size"))
    width = int(cast["bits"] or (64 if re.search("long|size", type_name) else 32))
    bits = width if is_unsigned else width - 1
    if not isinstance(value, int) or value.bit_length() > bits or (is_unsigned and value < 0):
        raise NotLiteral
    return value


def _duration(count: Result, unit: str) -> Duration:
    from fractions import Fraction  # Every language loads this file, and few need fractions.

    found = _UNIT.fullmatch(unit)
    if found is None or type(count) not in (int, float):
        raise NotLiteral
    return Duration(Fraction(str(count)) * Fraction(str(_SECONDS[found[1].lower()])))


def _on_durations(sign: str, left: Result, right: Result) -> Duration:
    if isinstance(left, Duration) and isinstance(right, Duration) and sign in ("+", "-"):
        return Duration(left.seconds + right.seconds * (1 if sign == "+" else -1))
    if sign == "*" and isinstance(right, Duration):
        left, right = right, left
    if not isinstance(left, Duration) or sign not in ("*", "/"):
        raise NotLiteral
    factor = _duration(right, "sec").seconds
    return Duration(left.seconds * factor if sign == "*" else left.seconds / factor)
