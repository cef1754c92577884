"""Isolating syntax errors, so that one cannot swallow the definitions around it.

A parser's own recovery may run an unclosed bracket to the end of the file. Indentation still
shows what the author meant: the text is cut into blocks by it, each block is tried inside the
lines that enclose it, and the smallest ones that fail are left out.
"""

from __future__ import annotations

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from itertools import islice, pairwise
from typing import NamedTuple

from agent_journal.code.symbols import ByteRange
from agent_journal.code.syntax.lexer import Lexer
from agent_journal.model.lazy_pattern import lazy_pattern

_CONTINUES = lazy_pattern(
    rb"[)\]}{>.:?|&=]|(?:end|else|elif|elsif|except|finally|catch|rescue|ensure|when|then|do"
    rb"|done|fi|esac|where|throws|extends|implements)\b(?![ \t]*[(=][^\n]*[^:\n]\n)"
    rb"|(?<![ \t])(?:(?!class)[@\w]+ )*constructor\(|(?:private|protected|public)\n"
)
_DECORATES = lazy_pattern(rb"@[\w.:]+[ \t]*[(\n]|#\[|\[[A-Z]")
_CONFLICT = lazy_pattern(rb"(?:<{7}|={7}|>{7}|\|{7})\s")
_KEYWORDS = {
    **dict.fromkeys(b"def fn fun func function macro".split(), "function"),
    **dict.fromkeys(b"class enum interface object struct trait".split(), "class"),
}
_MAX_HEAD = 40  # tokens
_MAX_JOINED = 4  # blocks that may only parse together, like a return type on its own line
_MAX_DEPTH = 12
_MAX_RETRIED = 12
_MAX_PARSED_PER_BYTE = 60  # the bytes that may be parsed, as a multiple of the file's size


class UnparsedBlock(NamedTuple):
    """Lines that do not parse, and the lines before and after them that enclose them."""

    start: int
    end: int
    before: tuple[ByteRange, ...]
    after: tuple[ByteRange, ...]


class _Line(NamedTuple):
    start: int
    indent: int
    continues: bool
    decorates: bool


def find_unparsed_blocks(
    text: bytes, lexer: Lexer, parses: Callable[[Sequence[ByteRange]], bool]
) -> list[UnparsedBlock]:
    """What to leave out of a text so that the rest `parses`."""
    search = _BlockSearch(text, lexer, parses)
    if search.lines:
        search.search_siblings(0, len(search.lines), (), ())
    return search.necessary_blocks()


def named_by_keyword(
    text: bytes, block: UnparsedBlock, lexer: Lexer
) -> tuple[str, str, int] | None:
    """The name, kind and offset of what a block defines, by words such as `class A` at its head."""
    scanned = lexer.scan(text, block.start, block.end)
    tokens = list(islice((t for t in scanned if t.lastgroup != "comment"), _MAX_HEAD))
    for keyword, name, after in zip(tokens, tokens[1:], tokens[2:], strict=False):
        if keyword[0] in (b"{", b"=", b";"):
            break
        if lexer.blanks_count and keyword is tokens[0] and name[0] + after[0] == b"()":
            return keyword[0].decode(), "function", keyword.start()  # as the shell has it
        is_name = name.lastgroup == "word" and name[0] not in _KEYWORDS and after[0] != b"."
        if keyword[0] in _KEYWORDS and is_name and b"\n" not in text[keyword.end() : name.start()]:
            return name[0].decode(), _KEYWORDS[keyword[0]], name.start()
    return None


def indentation(line: bytes) -> int:
    """The width of the blank space at the start of a line."""
    return len(line[: len(line) - len(line.lstrip())].expandtabs())


def ranges_between(blocks: Sequence[UnparsedBlock], length: int) -> list[ByteRange]:
    """The ranges of a text that lie outside the blocks."""
    ranges = ranges_outside((0, length), [(block.start, block.end) for block in blocks])
    return [(start, end) for start, end in ranges if start < end]


def ranges_outside(extent: ByteRange, parts: Sequence[ByteRange]) -> list[ByteRange]:
    edges = [extent[0], *(edge for part in sorted(parts) for edge in part), extent[1]]
    return list(zip(edges[::2], edges[1::2], strict=True))


def is_within(offset: int, ranges: Iterable[ByteRange]) -> bool:
    return any(start <= offset < end for start, end in ranges)


def blanked(text: bytes, ranges: Iterable[ByteRange]) -> bytes:
    """A text with spaces for some ranges, so that offsets and lines stay as they are."""
    result = bytearray(text)
    for start, end in ranges:
        result[start:end] = re.sub(rb"[^\n]", b" ", text[start:end])
    return bytes(result)


class _BlockSearch:
    def __init__(
        self, text: bytes, lexer: Lexer, parses: Callable[[Sequence[ByteRange]], bool]
    ) -> None:
        self.lines = _code_lines(text, lexer)
        self.blocks: list[UnparsedBlock] = []
        self._offsets = [*(line.start for line in self.lines), len(text)]
        self._parses = parses
        self._budget = _MAX_PARSED_PER_BYTE * len(text) + 100_000

    def search_siblings(
        self, first: int, last: int, before: tuple[ByteRange, ...], after: tuple[ByteRange, ...]
    ) -> None:
        """Find the unparsed blocks in a run of siblings."""
        starts = self._block_starts(first, last)
        index = 0
        while index < len(starts) - 1:
            for end in range(index + 1, min(index + 1 + _MAX_JOINED, len(starts))):
                if self._try_parse([*before, self._byte_range(starts[index], starts[end]), *after]):
                    index = end
                    break
            else:
                self._narrow(starts[index], starts[index + 1], before, after)
                index += 1

    def necessary_blocks(self) -> list[UnparsedBlock]:
        """The unparsed blocks, less those that only failed for being tried out of context."""
        blocks, length = self.blocks, self._offsets[-1]
        if len(blocks) < 2:
            return blocks
        for block in blocks[:_MAX_RETRIED]:
            if self._try_parse(ranges_between([block], length)):
                return [block]
        for block in blocks[:_MAX_RETRIED]:
            others = [other for other in blocks if other is not block]
            blocks = others if self._try_parse(ranges_between(others, length)) else blocks
        return blocks

    def _narrow(
        self, first: int, last: int, before: tuple[ByteRange, ...], after: tuple[ByteRange, ...]
    ) -> None:
        """Narrow a failing block down to an indented part without which it parses."""
        runs = self._indented(first, last) if len(before) < 2 * _MAX_DEPTH else []
        for start, end in islice(runs, _MAX_RETRIED):
            # The first indented lines may still be the header: `class A\n    extends B {`.
            for body in self._block_starts(start, end)[:-1][:_MAX_JOINED]:
                head = (
                    *before,
                    self._byte_range(first, start - 1),
                    self._byte_range(start - 1, body),
                )
                tail = (self._byte_range(end, last), *after)
                if self._try_parse([*head, *tail]):
                    known = len(self.blocks)
                    self.search_siblings(body, end, head, tail)
                    if len(self.blocks) > known:
                        return
                    break
            runs += self._indented(start, end)
        self.blocks.append(UnparsedBlock(*self._byte_range(first, last), before, after))

    def _indented(self, first: int, last: int) -> list[tuple[int, int]]:
        """A block's runs of indented lines, last first: `if` and `else` have one each."""
        margin = self.lines[first].indent
        unindented = [index for index in range(first, last) if self.lines[index].indent <= margin]
        return [(a + 1, b) for a, b in pairwise([*unindented, last]) if a + 1 < b][::-1]

    def _block_starts(self, first: int, last: int) -> list[int]:
        """The lines at which sibling blocks start, and then `last`."""
        starts = [first]
        margin, decorated = self.lines[first].indent, self.lines[first].decorates
        for index in range(first + 1, last):
            line = self.lines[index]
            if line.indent <= margin and not line.continues:
                if not decorated:
                    starts.append(index)
                margin, decorated = line.indent, line.decorates
        return [*starts, last]

    def _byte_range(self, first: int, last: int) -> ByteRange:
        return self._offsets[first], self._offsets[last]

    def _try_parse(self, ranges: Sequence[ByteRange]) -> bool:
        self._budget -= sum(end - start for start, end in ranges)
        return self._budget > 0 and self._parses([(a, b) for a, b in ranges if a < b])


def _code_lines(text: bytes, lexer: Lexer) -> list[_Line]:
    """The lines on which a token starts, other than within a string or a comment."""
    lines, line_end, carries_on = [], 0, re.compile(lexer.continues)
    for match in lexer.scan(text, 0, len(text)):
        if match.lastgroup in ("comment", "directive"):
            continue
        at = match.start()
        heredoc = match.lastgroup == "string" and text.startswith(b"<<", at)  # often outdented
        if at >= line_end and not heredoc:
            start = text.rfind(b"\n", 0, at) + 1
            continues = _CONTINUES.match(text, at) or carries_on.match(text, at)
            decorates = _DECORATES.match(text, at)
            indent = indentation(text[start:at])
            lines.append(_Line(start, indent, bool(continues), bool(decorates)))
        if match.end() > line_end:
            line_end = text.find(b"\n", match.end() - 1) + 1
    return _with_markers_indented(lines, text)


def _with_markers_indented(lines: list[_Line], text: bytes) -> list[_Line]:
    """The markers of a merge conflict belong to the block that its first line of code is in."""
    markers = [index for index, line in enumerate(lines) if _CONFLICT.match(text, line.start)]
    taken, indent = set(markers), 0
    for index in markers:
        start = lines[index].start
        if text.startswith(b"<", start):
            nearby = range(index + 1, min(index + 4, len(lines)))
            indent = next((lines[at].indent for at in nearby if at not in taken), 0)
        lines[index] = _Line(start, indent, continues=False, decorates=False)
    return lines


_OPENER_OF = {b")": b"(", b"]": b"[", b"}": b"{"}
_ENDS_WITH_KEYWORD = lazy_pattern(rb"(?:local +)?(?:defp?|defmodule|function|class|module)\b")


class Closers:
    """Finds where a definition that does not parse ends, though some lines are not indented."""

    def __init__(self, text: bytes, lexer: Lexer) -> None:
        self._text = text
        self._lexer = lexer

    def end_of(self, start: int, end: int) -> int:
        """The end of the line that closes what a range leaves open; `end` if there is none."""
        if self._lexer.indented:
            return end
        first, stop = (bisect_left(self._pairs, (edge,)) for edge in (start, end))
        closer = max((closer for _, closer in self._pairs[first:stop]), default=0)
        closer = closer if closer >= end else self._keyword(start)
        # One that is indented less belongs to what is around a half-typed definition.
        if closer < end or indentation(self._line(closer)) < indentation(self._line(start)):
            return end
        return self._text.index(b"\n", closer)

    def _keyword(self, start: int) -> int:
        """The offset of the `end` under a `def`, unless another definition comes first; else 0."""
        head = self._line(start)
        if not _ENDS_WITH_KEYWORD.match(head.lstrip()) or re.search(rb"\bend\s*$", head):
            return 0
        margin = head[: len(head) - len(head.lstrip())]
        below = re.compile(rb"\n%b(?:(end)\b|%b)" % (margin, _ENDS_WITH_KEYWORD.pattern))
        found = below.search(self._text, start)
        return max(found.start(1), 0) if found else 0

    def _line(self, offset: int) -> bytes:
        text = self._text
        return text[text.rfind(b"\n", 0, offset) + 1 : text.index(b"\n", offset)]

    @cached_property
    def _pairs(self) -> list[ByteRange]:
        """The offsets of each opening bracket and of its closing one."""
        pairs, unclosed = [], defaultdict[bytes, list[int]](list)
        for token in self._lexer.scan(self._text, 0, len(self._text)):
            if token[0] in _OPENER_OF.values():
                unclosed[token[0]].append(token.start())
            elif token[0] in _OPENER_OF and (openers := unclosed[_OPENER_OF[token[0]]]):
                pairs.append((openers.pop(), token.start()))
        return sorted(pairs)
