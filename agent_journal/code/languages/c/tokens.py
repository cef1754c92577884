"""A C or C++ text as tokens with paired brackets, and its directives apart."""

from __future__ import annotations

import re
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import chain
from typing import NamedTuple

from agent_journal.code.syntax.lexer import C_COMMENTS, QUOTED, Lexer
from agent_journal.code.syntax.repair import indentation

_COMMENT = C_COMMENTS + rb"|\\\n"
_STRING = rb'(?:u8|[uUL])?(?:R"(?P<fence>[^\s()]{0,16})\((?s:.*?)\)(?P=fence)"|%b)' % QUOTED
_CODE = (
    rb"(?P<comment>%b)|%b|\.?\d(?:[eEpP][-+]|'\w|[\w.])*+|[\w$\x80-\xff]+"
    rb"|<<=?|<=>|\.\.\.|->|::|\+\+|--|&&|\|\||##|[-+*/%%&|^!=<>]=|\S" % (_COMMENT, _STRING)
)
_PLAIN = re.compile(_CODE)
_TOKEN = re.compile(rb"(?P<directive>#(?:%b|%b|[^\n])*+)|%b" % (_COMMENT, QUOTED, _CODE))
_CLOSER_OF = {b"(": b")", b"[": b"]", b"{": b"}"}
_CLOSERS = frozenset(_CLOSER_OF.values())

LEXER = Lexer(_COMMENT, _STRING)


class Token(NamedTuple):
    """A token, or a whole directive."""

    text: bytes
    start: int
    end: int


class _OpenBracket(NamedTuple):
    at: int
    margin: int
    closed_by_indentation: bool  # a line at its margin ends it


@dataclass
class Tokens:
    """A file's tokens. `code` leaves out the directives, and all but one unbalanced branch."""

    everything: list[Token]
    code: list[Token]
    closers: dict[int, int] = field(default_factory=dict)  # opener to closer, indices in `code`
    unclosed: dict[int, int] = field(default_factory=dict)  # opener to the last token it holds
    stray: list[int] = field(default_factory=list)


def is_directive(token: Token) -> bool:
    """Whether the token is a whole preprocessor line."""
    return token.text[0] == ord("#")


def directive_tokens(directive: Token) -> list[Token]:
    """The tokens of a directive."""
    return [
        Token(match[0], directive.start + match.start(), directive.start + match.end())
        for match in _PLAIN.finditer(directive.text)
        if match.lastgroup != "comment"
    ]


def tokenize(text: bytes) -> Tokens:
    """Lex a text and pair its brackets."""
    everything = [
        Token(match[0], *match.span())
        for match in _TOKEN.finditer(text)
        if match.lastgroup != "comment"
    ]
    tokens = Tokens(everything, _balanced_branches(everything))
    if not _pair(tokens):
        _repair(tokens, text)
    return tokens


def _balanced_branches(everything: list[Token]) -> list[Token]:
    """Keep every branch of a conditional, unless several leave brackets unbalanced."""
    code: list[Token] = []
    groups: list[tuple[list[int], bool]] = []  # where each branch starts; whether it is `#if 0`
    for token in everything:
        if not is_directive(token):
            code.append(token)
            continue
        words = [word.text for word in directive_tokens(token)[1:4]]
        if words[:1] in ([b"if"], [b"ifdef"], [b"ifndef"]):
            groups.append(([len(code)], words == [b"if", b"0"]))
        elif groups and words[:1] in ([b"else"], [b"elif"], [b"elifdef"], [b"elifndef"]):
            groups[-1][0].append(len(code))
        elif groups and words[:1] == [b"endif"]:
            starts, disabled = groups.pop()
            if len(starts) > 1 or disabled:
                branches = [code[a:b] for a, b in zip(starts, [*starts[1:], None], strict=True)]
                branches = branches[disabled:]
                unbalanced = sum(_depth(branch) != 0 for branch in branches) > 1
                code[starts[0] :] = chain.from_iterable(branches[:1] if unbalanced else branches)
    return code


def _depth(tokens: list[Token]) -> int:
    return sum((token.text in _CLOSER_OF) - (token.text in _CLOSERS) for token in tokens)


def _pair(tokens: Tokens) -> bool:
    """Pair brackets by counting. Braces bound the others. True if all of them pair up."""
    stack: list[int] = []
    code, balanced = tokens.code, True
    for index, token in enumerate(code):
        if token.text in _CLOSER_OF:
            stack.append(index)
        elif token.text in _CLOSERS:
            while token.text == b"}" and stack and code[stack[-1]].text != b"{":
                stack.pop()
                balanced = False
            if stack and _CLOSER_OF[code[stack[-1]].text] == token.text:
                tokens.closers[stack.pop()] = index
            else:
                balanced = False
    return balanced and not stack


def _repair(tokens: Tokens, text: bytes) -> None:
    """For unbalanced text: a bracket that counting leaves in doubt ends where indentation says."""
    code, counted = tokens.code, tokens.closers
    indents = _indents(code, text)
    surplus = sum((token.text == b"{") - (token.text == b"}") for token in code)

    def doubtful(opener: int, margin: int) -> bool:
        if code[opener].text != b"{":
            return opener not in counted
        return surplus > 0 and not _opens_namespace(code, opener)

    def suspect(opener: int, margin: int) -> bool:
        if not doubtful(opener, margin) or opener not in counted:
            return doubtful(opener, margin)
        closer = counted[opener]
        # Inside a namespace that is not indented, it may have taken the namespace's closer.
        empty = closer > opener + 1 and indents.get(opener + 1) == margin == 0
        empty = empty and not _is_label(code, opener + 1)
        return empty or indents.get(closer, margin) != margin

    # Valid code has odd indentation too, so at first only braces that look wrong are closed.
    for closes_by_indentation in (suspect, doubtful):
        tokens.closers, tokens.unclosed, tokens.stray = {}, {}, []
        if _pair_by_indentation(tokens, indents, closes_by_indentation, -surplus):
            break


def _indents(code: list[Token], text: bytes) -> dict[int, int]:
    """The indentation of each token that starts a line."""
    indents, end = {}, 0
    for index, token in enumerate(code):
        newline = text.rfind(b"\n", end, token.start)
        if newline >= 0:
            indents[index] = indentation(text[newline + 1 : token.start])
        end = token.end
    return indents


def _pair_by_indentation(
    tokens: Tokens,
    indents: dict[int, int],
    closes_by_indentation: Callable[[int, int], bool],
    extra: int,
) -> bool:
    """`extra` closing braces are to be found stray. True if nothing is open at the end."""
    code = tokens.code
    stack: list[_OpenBracket] = []
    margin = 0  # of the line on which the current statement began
    for index, token in enumerate(code):
        if (indent := indents.get(index)) is not None:
            level = indent + (token.text in _CLOSERS or token.text == b"{")
            level = sys.maxsize if _is_label(code, index) else level
            while stack and stack[-1].closed_by_indentation and stack[-1].margin >= level:
                tokens.unclosed[stack.pop().at] = index - 1
            margin = indent if code[index - 1].text in b";{}:" else min(margin, indent)
        if token.text in _CLOSER_OF:
            stack.append(_OpenBracket(index, margin, closes_by_indentation(index, margin)))
        elif token.text in _CLOSERS:
            while token.text == b"}" and stack and code[stack[-1].at].text != b"{":
                tokens.unclosed[stack.pop().at] = index - 1
            opener, level, _ = stack[-1] if stack else (index, 0, False)
            early = extra > 0 and token.text == b"}" and (indent or 0) > level
            if _CLOSER_OF.get(code[opener].text) == token.text and not early:
                tokens.closers[stack.pop().at], margin = index, level
            else:
                tokens.stray.append(index)
                extra -= token.text == b"}"
    tokens.unclosed.update((each.at, len(code) - 1) for each in stack)
    return not stack


def _is_label(code: list[Token], index: int) -> bool:
    """`case 1:`, `done:` and `public slots:` are often indented less than their block."""
    first, *next_two = (token.text for token in code[index : index + 3])
    return first == b"case" or (b":" in next_two and first not in (b"class", b"struct", b"enum"))


def _opens_namespace(code: list[Token], brace: int) -> bool:
    """Whether a brace opens a namespace or `extern "C"`, whose contents are often not indented."""
    before = [token.text for token in code[max(brace - 8, 0) : brace]]
    while before and (before[-1].isalnum() or before[-1] == b"::" or b"_" in before[-1]):
        if before.pop() == b"namespace":
            return True
    return before[-2:-1] == [b"extern"]
