"""A C or C++ text as tokens with paired brackets, and its directives apart."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from agent_journal.code.syntax.lexer import QUOTED, Lexer

_COMMENT = rb"//(?:\\\n|[^\n])*+|/\*(?s:.*?)(?:\*/|\Z)|\\\n"
_STRING = rb'(?:u8|[uUL])?(?:R"(?P<fence>[^\s()]{0,16})\((?s:.*?)\)(?P=fence)"|%b)' % QUOTED
_CODE = (
    rb"(?P<comment>%b)|%b|\.?\d(?:[eEpP][-+]|'\w|[\w.])*+|[\w$\x80-\xff]+"
    rb"|<<=?|<=>|\.\.\.|->|::|\+\+|--|&&|\|\||##|[-+*/%%&|^!=<>]=|\S" % (_COMMENT, _STRING)
)
_PLAIN = re.compile(_CODE)
_TOKEN = re.compile(rb"(?P<directive>#(?:%b|%b|[^\n])*+)|%b" % (_COMMENT, QUOTED, _CODE))
_CLOSER_OF = {b"(": b")", b"[": b"]", b"{": b"}"}
_CLOSERS = frozenset(_CLOSER_OF.values())
_LABEL = re.compile(rb"(?:\w+[ \t]+)?\w+[ \t]*:(?!:)|case\b")

LEXER = Lexer(_COMMENT, _STRING)


class Token(NamedTuple):
    """A token, or a whole directive."""

    text: bytes
    start: int
    end: int


@dataclass
class Tokens:
    """`code` is what shapes declarations: no directives, and one of rival unbalanced branches."""

    everything: list[Token]
    code: list[Token]
    partner: dict[int, int] = field(default_factory=dict)  # opener to closer, indices in `code`
    unclosed: dict[int, int] = field(default_factory=dict)  # opener to the last token it holds
    stray: list[int] = field(default_factory=list)


def is_directive(token: Token) -> bool:
    """Whether the token is a whole preprocessor line."""
    return token.text[0] == ord("#")


def inside(directive: Token) -> list[Token]:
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
    tokens = Tokens(everything, _one_reading(everything))
    if not _pair(tokens):
        _pair_by_indentation(tokens, text)
    return tokens


def _one_reading(everything: list[Token]) -> list[Token]:
    """Keep every branch of a conditional, unless they are rival halves of one construct."""
    code: list[Token] = []
    groups: list[tuple[list[int], bool]] = []  # where each branch starts; whether it is `#if 0`
    for token in everything:
        if not is_directive(token):
            code.append(token)
            continue
        words = [word.text for word in inside(token)[1:4]]
        if words[:1] in ([b"if"], [b"ifdef"], [b"ifndef"]):
            groups.append(([len(code)], words == [b"if", b"0"]))
        elif groups and words[:1] in ([b"else"], [b"elif"], [b"elifdef"], [b"elifndef"]):
            groups[-1][0].append(len(code))
        elif groups and words[:1] == [b"endif"]:
            starts, disabled = groups.pop()
            if len(starts) > 1 or disabled:
                branches = [code[a:b] for a, b in zip(starts, [*starts[1:], None], strict=True)]
                branches = branches[disabled:]
                kept = branches if all(map(_complete, branches)) else branches[:1]
                code[starts[0] :] = [token for branch in kept for token in branch]
    return code


def _complete(branch: list[Token]) -> bool:
    depth = 0
    for token in branch:
        depth += (token.text in _CLOSER_OF) - (token.text in _CLOSERS)
        if depth < 0:
            return False
    return depth == 0


def _pair(tokens: Tokens) -> bool:
    stack: list[int] = []
    for index, token in enumerate(tokens.code):
        if token.text in _CLOSER_OF:
            stack.append(index)
        elif token.text in _CLOSERS:
            if not stack or _CLOSER_OF[tokens.code[stack[-1]].text] != token.text:
                return False
            tokens.partner[stack.pop()] = index
    return not stack


def _pair_by_indentation(tokens: Tokens, text: bytes) -> None:
    """For unbalanced text: a bracket ends where the indentation says that it should have."""
    tokens.partner.clear()
    code = tokens.code
    stack: list[tuple[int, int]] = []  # an opener, and the indentation of its statement
    margin = 0
    for index, token in enumerate(code):
        newline = text.rfind(b"\n", code[index - 1].end if index else 0, token.start)
        if newline >= 0 and not _LABEL.match(text, token.start):
            margin = len(text[newline + 1 : token.start].expandtabs())
            level = margin + (token.text in _CLOSERS or token.text == b"{")
            while stack and stack[-1][1] >= level:
                tokens.unclosed[stack.pop()[0]] = index - 1
        if token.text in _CLOSER_OF:
            flat = token.text == b"{" and _opens_namespace(code, index)
            stack.append((index, -1 if flat else margin))
        elif token.text in _CLOSERS:
            while token.text == b"}" and stack and code[stack[-1][0]].text != b"{":
                tokens.unclosed[stack.pop()[0]] = index - 1
            fits = stack and _CLOSER_OF[code[stack[-1][0]].text] == token.text
            if fits and not (newline >= 0 and 0 <= stack[-1][1] < margin and token.text == b"}"):
                opener, level = stack.pop()
                tokens.partner[opener], margin = index, max(level, 0)
            else:
                tokens.stray.append(index)
    tokens.unclosed.update((opener, len(code) - 1) for opener, _ in stack)


def _opens_namespace(code: list[Token], brace: int) -> bool:
    """Its contents are often not indented."""
    before = [token.text for token in code[max(brace - 8, 0) : brace]]
    while before and (before[-1].isalnum() or before[-1] == b"::" or b"_" in before[-1]):
        if before.pop() == b"namespace":
            return True
    return before[-2:-1] == [b"extern"]
