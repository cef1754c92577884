"""Whether code sets a name again, in a place that does not define it."""

from __future__ import annotations

import re
from collections.abc import Sequence

from agent_journal.code.values.tokens import CLOSERS, OPENERS, Token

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


def is_declared_global(tokens: Sequence[Token], text: bytes, name: str) -> bool:
    """Python can only set a module's variable from a function that says `global`."""
    starts = (token.start for token in tokens if token.text == "global")
    lines = (text[start : text.index(b"\n", start)].decode() for start in starts)
    return any(name in re.findall(r"\w+", line.partition("#")[0]) for line in lines)


def _is_target(tokens: Sequence[Token], index: int, text: bytes, owner: list[str]) -> bool:
    if not _ASSIGNING.fullmatch(tokens[index + 1].text):
        return False
    before = tokens[index - 1] if index else Token("mark", ";", 0)
    if before.text in _ACCESS:
        return bool(owner) and tokens[index - 2].text in (*_OWNERS, *owner)
    starts_line = b"\n" in text[before.start : tokens[index].start]
    return before.text in (";", "{", "}", ")", "else") or (starts_line and before.text != ",")
