"""C and C++ tokens without what is cosmetic: split literals, redundant commas and parentheses."""

from __future__ import annotations

import re
from collections.abc import Sequence

from agent_journal.code.c_family.declarations import is_word
from agent_journal.code.c_family.tokens import Token, directive_tokens, is_directive
from agent_journal.code.syntax.canonical import SEPARATOR
from agent_journal.code.syntax.literals import spell_number, unescape

_STRING = re.compile(rb'(u8|[uUL]|)"(.*)"', re.DOTALL)
_LEVELS = (
    b"( ) [ ] { } ; , return case throw co_return co_yield",
    b"= += -= *= /= %= &= |= ^= <<= ? :",
    b"|| or",
    b"&& and",
    b"|",
    b"^",
    b"&",
    b"== !=",
    b"< <= > >= <=>",
    b"<<",
    b"+ -",
    b"* / %",
)
_BINDING = {operator: level for level, line in enumerate(_LEVELS) for operator in line.split()}
_ASSIGNMENT, _SHIFT, _UNARY = _BINDING[b"="], _BINDING[b"<<"], len(_LEVELS)
_BEFORE_GROUP = frozenset(_BINDING) - {b")", b"]", b"}", b">"} | {b"!", b"~"}
_AFTER_GROUP = frozenset(_BINDING) - {b"(", b"[", b"{"}


def canonical(tokens: Sequence[Token], *, macro: bool = False) -> bytes:
    """Canonical text. In a macro's body every parenthesis counts."""
    out: list[bytes] = []
    for token in tokens:
        text = token.text
        if is_directive(token) and not macro:
            out.append(b"#" + _directive(token))
        elif string := _STRING.fullmatch(text):
            prefix, content = string[1], unescape(string[2])
            if out and out[-1][:1] == b'"':
                out[-1] += content
            else:
                out += [*filter(None, [prefix]), b'"' + content]
        elif text == b"}" and out[-1:] == [b","]:
            out[-1] = text
        elif text != b";" or out[-1:] != [b"}"] or macro:
            out.append(spell_number(text) if text[:1].isdigit() else text)
    return SEPARATOR.join(out if macro else _without_redundant_parentheses(out))


def takes_arguments(definition: Sequence[Token]) -> bool:
    """Given the tokens of a `#define`: `F(x)` does, and `F (x)` does not."""
    if len(definition) < 4:
        return False
    return definition[3].text == b"(" and definition[3].start == definition[2].end


def _directive(token: Token) -> bytes:
    words = directive_tokens(token)
    return canonical(words[1:], macro=True) + SEPARATOR + (b"#(" if _is_call_macro(words) else b"#")


def _is_call_macro(words: Sequence[Token]) -> bool:
    return takes_arguments(words) and words[1].text == b"define"


def _without_redundant_parentheses(tokens: list[bytes]) -> list[bytes]:
    """Drop parentheses whose contents bind more tightly than what stands on either side."""
    out = [b";", b";"]
    stack: list[tuple[int, int]] = []  # an opener in `out`, and the loosest binding before it
    loosest = _UNARY
    for token, following in zip(tokens, [*tokens[1:], b";"], strict=False):
        if token in (b"(", b"["):
            stack.append((len(out), loosest))
            loosest = _UNARY
        elif token in (b")", b"]") and stack:
            (start, outer), inner = stack.pop(), loosest
            loosest = outer
            if (
                token == b")"
                and start < len(out) - 1
                and _is_redundant(out, start, inner, following)
            ):
                del out[start]
                loosest = min(outer, inner)
                continue
        else:
            loosest = min(loosest, _BINDING.get(token, _UNARY))
        out.append(token)
    return out[2:]


def _is_redundant(out: list[bytes], start: int, inner: int, following: bytes) -> bool:
    earlier, before = out[start - 2 : start]
    if before not in _BEFORE_GROUP or following not in _AFTER_GROUP or earlier == b"operator":
        return False
    left = _BINDING.get(before, _UNARY)
    operand = earlier == b"]" or earlier[:1].isdigit() or is_word(earlier)
    if before in (b"+", b"-", b"*", b"&") and (
        not operand or earlier in _BINDING or earlier == b"sizeof"
    ):
        left = _UNARY
    right = _SHIFT if following == b">" else _BINDING[following]  # `>>` is two tokens
    return (inner > left or inner == _UNARY) and inner >= right + (inner == _ASSIGNMENT == right)
