"""Change values in a YAML text, and leave every other line as it is. No comment is ever lost."""

from __future__ import annotations

import difflib
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

from agent_journal.model.records import Json
from agent_journal.store import yaml_writer
from agent_journal.store.yaml_layout import Layout, Node

_LINE_END = re.compile(r"\r\n|\n|\r")
_DASH = re.compile(r"^ *-(?=\s|$)", re.MULTILINE)


class _Splice(NamedTuple):
    start: int
    end: int
    text: str


class _Slot(NamedTuple):
    """The whole lines of one key with its value, or of one item of a list."""

    start: int
    end: int
    value: Node
    own_lines: bool = True  # not so for the first key after a list's dash


def edited(text: str, tree: Json) -> str:
    """`text`, changed to read as `tree`. New keys take their place from the order of `tree`."""
    layout = Layout(text)
    if layout.root.value == yaml_writer.as_text(tree):
        return text
    found = _LINE_END.search(text)
    line_end = found[0] if found else "\n"
    comments = [comment.text for comment in layout.comments]
    for cautious in (False, True):
        splices = _Editor(layout, cautious).within(layout.root, tree)
        result = _applied(text, splices, line_end) if splices else ""
        if yaml_writer.reads_as(result, tree):
            kept = (comment.text for comment in Layout(result).comments)
            if Counter(kept) == Counter(comments):
                return result
    # A layout with no lines to keep, such as JSON, is written anew below its comments.
    anew = "".join(f"{comment}\n" for comment in comments) + yaml_writer.emitted(tree)
    return anew.replace("\n", line_end)


def _applied(text: str, splices: list[_Splice], line_end: str) -> str:
    parts, at = [], 0
    for start, end, new in sorted(splices, key=lambda splice: splice[:2]):
        parts.append(text[at:start])
        if at < start == len(text) and text[-1] not in "\r\n":
            parts.append(line_end)
        parts.append(new.replace("\n", line_end))
        at = end
    return "".join(parts) + text[at:]


class _Editor:
    def __init__(self, layout: Layout, cautious: bool) -> None:
        """`cautious` quotes all text, where a `|` block would swallow the lines after it."""
        self._layout = layout
        self._cautious = cautious

    def within(self, node: Node, new: object) -> list[_Splice] | None:
        """The changes inside a list or a mapping; None if it has to be replaced as a whole."""
        if node.value == yaml_writer.as_text(new):
            return []
        if not (node.is_block and new):
            return None
        if isinstance(node.value, dict) and isinstance(new, dict):
            return self._in_mapping(node, new)
        if isinstance(node.value, list) and isinstance(new, list):
            return self._in_list(node, new)
        return None

    def _in_mapping(self, node: Node, new: Json) -> list[_Splice] | None:
        layout = self._layout
        indent = node.children[0].start - layout.line_start(node.children[0].start)
        slots = {
            key.value: _Slot(
                layout.line_start(key.start),
                layout.next_line(max(key.end, value.end)),
                value,
                layout.stands_alone(key.start),
            )
            for key, value in zip(node.children[::2], node.children[1::2], strict=True)
        }
        gone = [slot for name, slot in slots.items() if name not in new]
        if not all(slot.own_lines for slot in gone):
            return None
        splices = [self._replaced(slot, None, indent) for slot in gone]
        at = next(iter(slots.values())).end
        for name, value in new.items():
            if (slot := slots.get(name)) is None:
                splices.append(_Splice(at, at, self._lines({name: value}, indent)))
                continue
            inner = self.within(slot.value, value)
            if inner is None and not slot.own_lines:
                return None
            splices += [self._replaced(slot, {name: value}, indent)] if inner is None else inner
            at = slot.end
        return splices

    def _in_list(self, node: Node, new: list[Any]) -> list[_Splice] | None:
        slots = list(self._items(node))
        if len(slots) != len(node.children):
            return None
        indent = self._layout.text.index("-", slots[0].start) - slots[0].start
        before, after = ([repr(x) for x in yaml_writer.as_text(xs)] for xs in (node.value, new))
        splices = []
        matcher = difflib.SequenceMatcher(None, before, after, autojunk=False)
        for _, first, last, start, end in matcher.get_opcodes():
            old, items = slots[first:last], new[start:end]
            for slot, item in zip(old, items, strict=False):
                inner = self.within(slot.value, item)
                splices += [self._replaced(slot, [item], indent)] if inner is None else inner
            splices += [self._replaced(slot, None, indent) for slot in old[len(items) :]]
            if more := items[len(old) :]:
                at = slots[last - 1].end if last else slots[0].start
                splices.append(_Splice(at, at, self._lines(more, indent)))
        return splices

    def _items(self, node: Node) -> Iterator[_Slot]:
        layout, at = self._layout, self._layout.line_start(node.start)
        for item in node.children:
            if dash := _DASH.search(layout.text, at):
                at = layout.next_line(max(dash.end(), item.end))
                yield _Slot(dash.start(), at, item)

    def _replaced(self, slot: _Slot, new: object, indent: int) -> _Splice:
        """A comment on the first line stays there; the others move to lines of their own."""
        layout = self._layout
        comments = layout.comments_in(slot.start, slot.end)
        lines = self._lines(new, indent) if new else ""
        if lines and comments and comments[0].start < layout.next_line(slot.start):
            lines = lines.replace("\n", f"  {comments.pop(0).text}\n", 1)
        above = "".join(f"{' ' * indent}{comment.text}\n" for comment in comments)
        return _Splice(slot.start, slot.end, above + lines)

    def _lines(self, value: object, indent: int) -> str:
        lines = yaml_writer.fragment(value, self._cautious).split("\n")[:-1]
        return "".join(f"{' ' * indent}{line}\n" if line else "\n" for line in lines)
