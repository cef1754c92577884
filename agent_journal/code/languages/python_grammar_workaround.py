"""Rewrites valid Python that the grammar rejects into a text that it accepts."""

from __future__ import annotations

from itertools import groupby
from typing import NamedTuple

from agent_journal.code.syntax.lexer import Lexer
from agent_journal.code.syntax.repair import ByteRange, blanked, indentation

_WALL = 1000  # comments in a row
_CLOSER_OF = {b"(": b")", b"[": b"]", b"{": b"}"}


class _OpenBracket(NamedTuple):
    closer: bytes
    margin: int  # of the statement that it is in
    type_parameters: bool
    edits: list[tuple[int, bytes]]  # made only if it is closed


def grammar_workaround(source: bytes, lexer: Lexer) -> bytes:
    """Join bracketed lines that are indented less than their statement, and hide `[T = int]`.

    The scanner ends a block at such a line, even if it holds only a comment.
    """
    result = bytearray(source)
    stack: list[_OpenBracket] = []
    margin, end, recent = 0, 0, (b"", b"")
    for match in lexer.scan(source, 0, len(source)):
        if match.lastgroup == "comment":
            continue
        token, gap = match[0], source[end : match.start()]
        if b"\n" in gap and recent[1] != b"\\":
            lines = [line for line in gap.split(b"\n")[1:-1] if line.strip()]
            indents = [*map(indentation, lines), len(gap.rpartition(b"\n")[2].expandtabs())]
            if not stack or token in (b"def", b"class"):  # an unclosed bracket ends here
                margin, stack = indents[-1], []
            elif min(indents) < stack[-1].margin:
                stack[-1].edits.append((end, b" " * len(gap)))
        if token in _CLOSER_OF:
            generic = token == b"[" and recent[0] in (b"def", b"class", b"type")
            stack.append(_OpenBracket(_CLOSER_OF[token], margin, generic, []))
        elif stack and token == stack[-1].closer:
            for start, text in stack.pop().edits:
                result[start : start + len(text)] = text
        elif stack and token == b"=" and stack[-1].type_parameters:
            stack[-1].edits.append((match.start(), b"@"))
        end, recent = match.end(), (recent[1], token)
    return bytes(result)


def unpacking_as_signs(source: bytes, lexer: Lexer) -> bytes:
    """In a tuple without parentheses, the grammar only lets a name be unpacked."""
    result, depth, before = bytearray(source), 0, b""
    for match in lexer.scan(source, 0, len(source)):
        token, end = match[0], match.end()
        depth += (token in _CLOSER_OF) - (token in _CLOSER_OF.values())
        is_unpacking = token == b"*" and not depth and before in (b"=", b",", b"return", b"yield")
        if is_unpacking and source[end : end + 1] in b"([{\"'":
            result[match.start()] = ord("-")
        before = token
    return bytes(result)


def without_walls_of_comments(source: bytes, lexer: Lexer) -> bytes:
    """At each line of comments the scanner reads on to their end, so its time grows as a square."""
    if source.count(b"#") < _WALL:
        return source
    walls: list[ByteRange] = []
    for is_comment, tokens in groupby(
        lexer.scan(source, 0, len(source)), lambda token: token.lastgroup == "comment"
    ):
        if is_comment and len(run := [token.span() for token in tokens]) >= _WALL:
            walls += run
    return blanked(source, walls)
