"""How each language writes literals, and what its arithmetic does."""

from __future__ import annotations

from typing import Literal, NamedTuple


class Dialect(NamedTuple):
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
    reassigns: bool = True  # False where `a = 1` in another place is another `a`


_ALL = "+ - * <<"
_C = Dialect(overflowing=_ALL, joins_strings="", joins_neighbours=True, nulls="null nullptr")
_JAVASCRIPT = Dialect(
    "exact", has_power=True, overflowing="| ^ & << >>", interpolation=r"^`(?s:.*)\$\{"
)
DIALECTS = {
    "python": Dialect(
        "exact",
        floored_remainder=True,
        levels=("|", "^", "&", "<< >>", "+ -", "* / // %"),
        has_power=True,
        joins_neighbours=True,
        interpolation=r"(?i)^r?[ft]r?[\"'](?s:.*)[{}]",
        nulls="none",
    ),
    "javascript": _JAVASCRIPT,
    "typescript": _JAVASCRIPT,
    "tsx": _JAVASCRIPT,
    "go": Dialect(levels=("+ - | ^", "* / % << >> &"), raw_quotes="`", nulls="nil"),
    "rust": Dialect(leading_zero_is_octal=False, nulls="none"),
    "java": Dialect(overflowing=_ALL),
    "c": _C,
    "cpp": _C,
    "csharp": Dialect(leading_zero_is_octal=False, overflowing=_ALL, interpolation=r"^@?\$"),
    "ruby": Dialect(
        "floor",
        floored_remainder=True,
        levels=("| ^", "&", "<< >>", "+ -", "* / %"),
        has_power=True,
        joins_neighbours=True,
        raw_quotes="'",
        interpolation=r"#[{$@]",
        nulls="nil",
    ),
    "php": Dialect(
        "exact",
        levels=("|", "^", "&", ".", "<< >>", "+ -", "* / %"),
        has_power=True,
        joins_strings=".",
        raw_quotes="'",
        interpolation=r"(?<!\\)\$[\w{]",
    ),
    "kotlin": Dialect(
        levels=("shl shr and or xor", "+ -", "* / %"),
        overflowing=_ALL,
        interpolation=r"(?<!\\)\$[\w{]",
    ),
    "hcl": Dialect(
        "exact",
        levels=("+ -", "* / %"),
        leading_zero_is_octal=False,
        joins_strings="",
        interpolation=r"[$%]\{",
        reassigns=False,
    ),
    "swift": Dialect(
        levels=("+ - | ^", "* / % &", "<< >>"),
        leading_zero_is_octal=False,
        interpolation=r'\\#*\(|^#.*\\|^#*"""',
        nulls="nil",
    ),
    "scala": Dialect(
        leading_zero_is_octal=False, overflowing=_ALL, interpolation=r'(?s)^\w.*\$|""".*\\'
    ),
    "dart": Dialect(
        "exact",
        leading_zero_is_octal=False,
        joins_neighbours=True,
        interpolation=r"(?s)^[^r].*(?<!\\)\$",
    ),
    "lua": Dialect(
        "exact",
        floored_remainder=True,
        levels=("|", "&", "<< >>", "..", "+ -", "* / // %"),
        leading_zero_is_octal=False,
        joins_strings="..",
        interpolation=r"\\[\dz]",  # Lua's escapes are decimal
        nulls="nil",
    ),
    "elixir": Dialect(
        "exact",
        levels=("+ -", "* /"),
        has_power=True,
        leading_zero_is_octal=False,
        joins_strings="",
        interpolation=r'#\{|^"""',
        nulls="nil",
        reassigns=False,
    ),
    "component": _JAVASCRIPT,
    "bash": Dialect(has_power=True, raw_quotes="'", interpolation=r"(?<!\\)[$`]"),
}
