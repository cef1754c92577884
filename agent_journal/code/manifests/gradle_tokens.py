"""A Gradle script, in Groovy or Kotlin, as tokens that nest as its brackets do."""

from __future__ import annotations

import re
from typing import NamedTuple

from agent_journal.code.manifests.dependencies import MalformedManifest
from agent_journal.code.source import SourceText
from agent_journal.code.syntax.lexer import NESTING_COMMENTS, SLASH_COMMENTS

_MAX_DEPTH = 100
_CLOSERS = {"(": ")", "[": "]", "{": "}"}
_INTERPOLATION = rb'\$\{(?:[^{}"\n]|"[^"\n]*+"|\{[^{}\n]*+\})*+\}'
_STRING = (
    rb'"""(?s:.*?)"{3,}'
    rb"|'''(?s:.*?)'''"
    rb'|"(?!"")(?:%b|[^"\\\n]|\\(?s:.))*+"' % _INTERPOLATION
) + rb"|'(?!'')(?:[^'\\\n]|\\(?s:.))*+'|`[^`\n]*+`"
# Groovy's /text/ is told from a division by what stands before it.
_SLASHY = rb"(?:(?<=[~(,=:\[])|(?<=[~(,=:\[] ))/(?:[^/\\\n]|\\.)++/|\$/(?s:.*?)(?:/\$|\Z)"


class Token(NamedTuple):
    kind: str  # "word", "string", an opening bracket, or the mark itself; ";" ends a statement
    text: str
    line: int
    inner: list[Token]


def tokens(source: SourceText, *, is_kotlin: bool) -> list[Token]:
    pattern = re.compile(
        rb"(?P<comment>\A#![^\n]*|\\\n|%b)|(?P<string>%b)|(?P<word>[\w$\x80-\xff]++(?:\.\w++)*+)|\S|\n"
        % ((NESTING_COMMENTS, _STRING) if is_kotlin else (SLASH_COMMENTS, _STRING + b"|" + _SLASHY))
    )
    open_brackets = [Token("{", "", 0, [])]
    for match in pattern.finditer(source.text):
        text, parent = match[0].decode(), open_brackets[-1]
        kind = match.lastgroup or text.replace("\n", ";")
        is_unclosed = text.startswith("/*") and not text.endswith("*/")
        if is_unclosed or kind in ('"', "'") or len(open_brackets) > _MAX_DEPTH:
            raise MalformedManifest
        if kind in _CLOSERS.values():
            if kind != _CLOSERS[open_brackets.pop().kind] or not open_brackets:
                raise MalformedManifest
        elif kind != "comment" and (text != "\n" or _ends_statement(parent)):
            text = text.strip("\"'`") if kind == "string" else text
            parent.inner.append(Token(kind, text, source.line(match.start()), []))
            if kind in _CLOSERS:
                open_brackets.append(parent.inner[-1])
    if len(open_brackets) > 1:
        raise MalformedManifest
    return open_brackets[0].inner


def split(tokens: list[Token], separator: str) -> list[list[Token]]:
    """The runs of tokens between separators."""
    runs: list[list[Token]] = [[]]
    for token in tokens:
        if token.kind == separator:
            runs.append([])
        else:
            runs[-1].append(token)
    return list(filter(None, runs))


def _ends_statement(bracket: Token) -> bool:
    """Whether a line break at this place in a bracket does."""
    return bracket.kind == "{" and bool(bracket.inner) and bracket.inner[-1].kind not in ",:=+."
