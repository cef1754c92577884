"""The regular expressions of rules, on RE2, whose time is linear in the text."""

from __future__ import annotations

import re
from functools import lru_cache
from itertools import pairwise
from typing import Any, Protocol, cast

from agent_journal.model.errors import MachineError

# RE2's time for each byte can grow with the size of its program.
MAX_PROGRAM_SIZE = 5000


class Match(Protocol):
    def start(self) -> int: ...
    def end(self) -> int: ...


class Pattern(Protocol):
    programsize: int

    def search(self, text: bytes, pos: int = 0) -> Match | None: ...


@lru_cache(maxsize=256)
def compiled(pattern: str) -> Pattern:
    """`^` and `$` are the ends of a line. Raises ValueError, with the cause."""
    try:
        import re2  # type: ignore[import-untyped]
    except ImportError as error:
        raise MachineError(f"rules on text need the package google-re2: {error}") from error

    options = re2.Options()
    options.log_errors, options.never_capture = False, True
    try:
        found = cast("Pattern", re2.compile(b"(?m)" + pattern.encode(), options))
    except re2.error as error:
        cause = error.args[0]
        raise ValueError(
            cause.decode(errors="replace") if type(cause) is bytes else cause
        ) from None
    if found.programsize > MAX_PROGRAM_SIZE:
        raise ValueError("it is too large to run quickly")
    return found


def may_match(pattern: str, text: bytes) -> bool:
    """False if `text` lacks some literal that every match must hold."""
    return bool(_literals(pattern).Match(text, potential=True))


@lru_cache(maxsize=256)
def _literals(pattern: str) -> Any:
    import re2

    literals = re2.Filter()
    literals.Add(pattern.encode())
    literals.Compile()
    return literals


def tokens(text: str) -> list[str]:
    """The words and the signs of a literal text."""
    return re.findall(r"\w+|\S", text)


def of_text(text: str) -> str:
    """The pattern for a literal text, whatever its white space. Only two words need some."""
    parts = tokens(text)
    gaps = [r"\s+" if re.fullmatch(r"\w\w", a[-1] + b[0]) else r"\s*" for a, b in pairwise(parts)]
    return "".join(_escaped(part) + gap for part, gap in zip(parts, [*gaps, ""], strict=True))


def _escaped(token: str) -> str:
    return token if re.match(r"\w", token) else rf"\x{{{ord(token):x}}}"
