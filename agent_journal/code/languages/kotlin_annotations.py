"""The annotations of Kotlin's top-level declarations.

Where a statement may stand, the grammar often reads an annotation and what follows it as an
expression, and reports no error. So it is shown the declaration alone, and the annotations in a
class, where they are not ambiguous.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import accumulate

import tree_sitter_kotlin

from agent_journal.code.syntax.lexer import Lexer
from agent_journal.code.syntax.parsing import has_syntax_error, parse
from agent_journal.code.syntax.table import DetachedPrefix, find_child

_DECLARES = frozenset(
    b"class interface object fun val var typealias public private internal protected expect actual "
    b"abstract final open sealed enum annotation data value inline inner const lateinit external "
    b"suspend tailrec operator infix".split()
)
_NESTING = {b"(": 1, b"[": 1, b"{": 1, b")": -1, b"]": -1, b"}": -1}


def top_level_annotations(source: bytes, lexer: Lexer) -> Iterator[DetachedPrefix]:
    """Each run of annotations that starts a declaration."""
    if b"@" not in source:
        return
    tokens = [m for m in lexer.scan(source, 0, len(source)) if m.lastgroup != "comment"]
    depths = list(accumulate(_NESTING.get(token[0], 0) for token in tokens))
    balanced = not any(depths[-1:]) and min(depths, default=0) >= 0
    index = 0
    while index < len(tokens):
        first, start = index, tokens[index].start()
        outermost = depths[index] == 0 if balanced else source[start - 1 : start] in b"\n"
        while outermost and (after := _annotation_end(tokens, depths, index)):
            index = after
        if index == first:
            index += 1
        elif index < len(tokens) and tokens[index][0] in _DECLARES:
            leads = first == 0 or not _continues(tokens[first - 1], start)
            if leads and (prefix := _read(source, start, tokens[index].start())):
                yield prefix


def _continues(before: re.Match[bytes], start: int) -> bool:
    """Whether an annotation stands within a declaration. A line may end in the name `data`."""
    same_line = b"\n" not in before.string[before.end() : start]
    return before[0] == b"=" or (same_line and before[0] in _DECLARES)


def _annotation_end(tokens: Sequence[re.Match[bytes]], depths: Sequence[int], at: int) -> int:
    """The token after the annotation that starts at a token; 0 if none does."""

    def word(index: int) -> bytes:
        return tokens[index][0] if index < len(tokens) else b""

    if word(at) != b"@" or word(at + 1) == b"file":
        return 0
    end = at + 1
    while word(end) != b"[" and word(end + 1) in (b".", b":"):
        end += 2
    end += word(end) != b"["
    if word(end) in (b"(", b"["):
        closers = (index for index in range(end, len(tokens)) if depths[index] == depths[at])
        end = next(closers, len(tokens)) + 1
    return end


def _read(source: bytes, start: int, end: int) -> DetachedPrefix | None:
    root = parse(tree_sitter_kotlin.language, b"class A {\n%b\nfun f()\n}\n" % source[start:end])
    node = None if has_syntax_error(root) else root
    for kind in ("class_declaration", "class_body", "function_declaration", "modifiers"):
        node = node and find_child(node, kind)
    return DetachedPrefix(start, end, node.children) if node else None
