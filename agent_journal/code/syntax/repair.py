"""Fencing off syntax errors, so that one cannot swallow the definitions around it.

A parser's own recovery may run an unclosed bracket to the end of the file. Indentation still
shows what the author meant: the text is cut into blocks by it, each block is tried inside the
lines that enclose it, and the smallest ones that fail are left out.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sequence
from itertools import islice, pairwise
from typing import NamedTuple

from agent_journal.code.syntax.lexer import Lexer

Stretch = tuple[int, int]  # a range of bytes that covers whole lines

_CONTINUES = re.compile(
    rb"[)\]}{>.:?|&=]|(?:end|else|elif|elsif|except|finally|catch|rescue|ensure|when|then|do"
    rb"|done|fi|esac|where|throws|extends|implements)\b(?![ \t]*[(=][^\n]*[^:\n]\n)"
    rb"|(?<![ \t])(?:(?!class)[@\w]+ )*constructor\(|(?:private|protected|public)\n"
)
_DECORATES = re.compile(rb"@[\w.:]+[ \t]*[(\n]|#\[|\[[A-Z]")
_CONFLICT = re.compile(rb"(?:<{7}|={7}|>{7}|\|{7})\s")
_MAX_JOINED = 4  # blocks that may only parse together, like a return type on its own line
_MAX_DEPTH = 12
_MAX_RETRIED = 12
_EFFORT = 60  # the bytes that may be parsed, as a multiple of the file's size


class Hole(NamedTuple):
    """Lines that do not parse, and the lines before and after them that enclose them."""

    start: int
    end: int
    before: tuple[Stretch, ...]
    after: tuple[Stretch, ...]


class _Line(NamedTuple):
    start: int
    indent: int
    continues: bool
    decorates: bool


def find_holes(text: bytes, lexer: Lexer, sound: Callable[[Sequence[Stretch]], bool]) -> list[Hole]:
    """What to leave out of a text so that the rest is `sound`."""
    search = _Search(text, lexer, sound)
    if search.lines:
        search.among(0, len(search.lines), (), ())
    return search.necessary()


def indentation(line: bytes) -> int:
    """The width of the blank space at the start of a line."""
    return len(line[: len(line) - len(line.lstrip())].expandtabs())


def without(holes: Sequence[Hole], length: int) -> list[Stretch]:
    """The stretches between the holes."""
    edges = [0, *(edge for hole in holes for edge in (hole.start, hole.end)), length]
    return [(a, b) for a, b in zip(edges[::2], edges[1::2], strict=True) if a < b]


def blanked(text: bytes, stretches: Iterable[Stretch]) -> bytes:
    """A text with spaces for some stretches, so that offsets and lines stay as they are."""
    result = bytearray(text)
    for start, end in stretches:
        result[start:end] = re.sub(rb"[^\n]", b" ", text[start:end])
    return bytes(result)


class _Search:
    def __init__(
        self, text: bytes, lexer: Lexer, sound: Callable[[Sequence[Stretch]], bool]
    ) -> None:
        self.lines = _code_lines(text, lexer)
        self.holes: list[Hole] = []
        self._offsets = [*(line.start for line in self.lines), len(text)]
        self._sound = sound
        self._budget = _EFFORT * len(text) + 100_000

    def among(
        self, first: int, last: int, before: tuple[Stretch, ...], after: tuple[Stretch, ...]
    ) -> None:
        """Find the holes in a run of sibling blocks."""
        cuts = self._cuts(first, last)
        index = 0
        while index < len(cuts) - 1:
            for end in range(index + 1, min(index + 1 + _MAX_JOINED, len(cuts))):
                if self._try([*before, self._stretch(cuts[index], cuts[end]), *after]):
                    index = end
                    break
            else:
                self._inside(cuts[index], cuts[index + 1], before, after)
                index += 1

    def necessary(self) -> list[Hole]:
        """The holes, less those that only failed for being tried out of context."""
        holes, length = self.holes, self._offsets[-1]
        if len(holes) < 2:
            return holes
        for hole in holes[:_MAX_RETRIED]:
            if self._try(without([hole], length)):
                return [hole]
        for hole in holes[:_MAX_RETRIED]:
            others = [other for other in holes if other is not hole]
            holes = others if self._try(without(others, length)) else holes
        return holes

    def _inside(
        self, first: int, last: int, before: tuple[Stretch, ...], after: tuple[Stretch, ...]
    ) -> None:
        """Narrow a failing block down to an indented part without which it is sound."""
        runs = self._indented(first, last) if len(before) < 2 * _MAX_DEPTH else []
        for start, end in islice(runs, _MAX_RETRIED):
            # The first indented lines may still be the header: `class A\n    extends B {`.
            for body in self._cuts(start, end)[:-1][:_MAX_JOINED]:
                head = (*before, self._stretch(first, start - 1), self._stretch(start - 1, body))
                tail = (self._stretch(end, last), *after)
                if self._try([*head, *tail]):
                    known = len(self.holes)
                    self.among(body, end, head, tail)
                    if len(self.holes) > known:
                        return
                    break
            runs += self._indented(start, end)
        self.holes.append(Hole(*self._stretch(first, last), before, after))

    def _indented(self, first: int, last: int) -> list[tuple[int, int]]:
        """A block's runs of indented lines, last first: `if` and `else` have one each."""
        margin = self.lines[first].indent
        flush = [index for index in range(first, last) if self.lines[index].indent <= margin]
        return [(a + 1, b) for a, b in pairwise([*flush, last]) if a + 1 < b][::-1]

    def _cuts(self, first: int, last: int) -> list[int]:
        """The lines at which sibling blocks start, and then `last`."""
        cuts = [first]
        margin, decorated = self.lines[first].indent, self.lines[first].decorates
        for index in range(first + 1, last):
            line = self.lines[index]
            if line.indent <= margin and not line.continues:
                if not decorated:
                    cuts.append(index)
                margin, decorated = line.indent, line.decorates
        return [*cuts, last]

    def _stretch(self, first: int, last: int) -> Stretch:
        return self._offsets[first], self._offsets[last]

    def _try(self, stretches: Sequence[Stretch]) -> bool:
        self._budget -= sum(end - start for start, end in stretches)
        return self._budget > 0 and self._sound([(a, b) for a, b in stretches if a < b])


def _code_lines(text: bytes, lexer: Lexer) -> list[_Line]:
    """The lines on which a token starts, other than within a string or a comment."""
    lines, line_end = [], 0
    for match in lexer.scan(text, 0, len(text)):
        if match.lastgroup in ("comment", "directive"):
            continue
        at = match.start()
        heredoc = match.lastgroup == "string" and text.startswith(b"<<", at)  # often outdented
        if at >= line_end and not heredoc:
            start = text.rfind(b"\n", 0, at) + 1
            continues, decorates = _CONTINUES.match(text, at), _DECORATES.match(text, at)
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
