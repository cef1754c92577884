"""Where each value and each comment stands in a YAML text."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from ruamel.yaml import events

from agent_journal.store import yaml_engines

_COMMENT = re.compile("#[^\r\n\x85\u2028\u2029]*")
_REST_OF_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n|)")


class Node(NamedTuple):
    start: int
    end: int  # of its last character of content; comments after that are not its own
    value: Any  # text, a list or a dict, as the reader gives it
    children: tuple[Node, ...] = ()  # of a mapping: a key, its value, the next key, ...
    is_block: bool = False  # a list or a mapping with one line, or more, for each item


class Comment(NamedTuple):
    start: int
    text: str


class Layout:
    """Of a text that the reader accepts."""

    def __init__(self, text: str) -> None:
        self.text = text
        self._scalars: list[tuple[int, int]] = []
        # Only the parser in Python counts its marks in characters, whatever its version.
        stream = yaml_engines.parse_in_python(text)
        self.root = self._node(
            next(e for e in stream if isinstance(e, events.CollectionStartEvent)), stream
        )
        self.comments = list(self._comments())

    def comments_in(self, start: int, end: int) -> list[Comment]:
        return [comment for comment in self.comments if start <= comment.start < end]

    def line_start(self, at: int) -> int:
        start = self.text.rfind("\n", 0, at) + 1
        return max(start, self.text.rfind("\r", start, at) + 1)

    def next_line(self, at: int) -> int:
        """The start of the line after the one that holds `at`."""
        rest = _REST_OF_LINE.match(self.text, at)
        return rest.end() if rest else at

    def stands_alone(self, at: int) -> bool:
        """Whether only indentation precedes `at` on its line."""
        return not self.text[self.line_start(at) : at].strip()

    def _node(self, event: Any, stream: Iterator[Any]) -> Node:
        start = event.start_mark.index
        if isinstance(event, events.ScalarEvent):
            return self._scalar(event)
        children = []
        while not isinstance(inner := next(stream), events.CollectionEndEvent):
            children.append(self._node(inner, stream))
        values = [child.value for child in children]
        is_mapping = isinstance(event, events.MappingStartEvent)
        value = dict(zip(values[::2], values[1::2], strict=True)) if is_mapping else values
        end = inner.end_mark.index if event.flow_style else max(child.end for child in children)
        return Node(start, end, value, tuple(children), not event.flow_style)

    def _scalar(self, event: Any) -> Node:
        start, end = event.start_mark.index, event.end_mark.index
        if start == end:
            # A value that is left out is marked at the next token, past any comments.
            start = end = self._scalars[-1][1] if self._scalars else 0
        elif event.style in ("|", ">"):
            # The line of the `|` may hold a comment, and the mark lies past the last line end.
            body = min(self.next_line(start), end)
            self._scalars.append((body, end))
            if "+" not in self.text[start:body].partition("#")[0]:
                end = start + len(self.text[start:end].rstrip("\r\n"))
            elif self.text[end - 1] in "\r\n":
                end -= 1
            return Node(start, end, event.value)
        self._scalars.append((start, end))
        return Node(start, end, event.value)

    def _comments(self) -> Iterator[Comment]:
        at = 0
        for start, end in [*self._scalars, (len(self.text), 0)]:
            for found in _COMMENT.finditer(self.text, at, start):
                yield Comment(found.start(), found[0])
            at = max(at, end)
