"""An entry's file, and the one way to rewrite it.

Its YAML is edited in place: unchanged values keep their spelling, and no comment is lost.
"""

from __future__ import annotations

import difflib
import os
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from ruamel.yaml import events

from agent_journal.git import history
from agent_journal.git.objects import Unavailable
from agent_journal.git.snapshot import Snapshot
from agent_journal.model import kinds, validation
from agent_journal.model.errors import STALE, UsageError
from agent_journal.model.kinds import Field
from agent_journal.model.records import Json, Record
from agent_journal.store import files, yaml_text
from agent_journal.store.record_store import RecordStore

_COMMENT = re.compile("#[^\r\n\x85\u2028\u2029]*")
_REST_OF_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n|)")

_LINE_END = re.compile(r"\r\n|\n|\r")
_DASH = re.compile(r"^ *-(?=\s|$)", re.MULTILINE)


def was_committed(head: Snapshot, entry: Record) -> bool:
    # In a merge, or after `git checkout BRANCH -- FILE`, another history holds it.
    in_head = entry.path in head.files(kinds.JOURNAL_FOLDER)
    return in_head or history.is_in_any_history(head.repo, entry.path)


class EntryFile:
    """The file as it was read."""

    def __init__(self, root: str, store: RecordStore, entry: Record) -> None:
        self._root = root
        self._entry = entry
        if not os.path.lexists(os.path.join(root, entry.path)):
            raise UsageError(
                f"{entry.path} is outside the sparse checkout, so it cannot be changed"
            )
        try:
            self._content = store.files.read(entry.path, entry.blob)
        except Unavailable as error:
            raise UsageError(f"{entry.path}: {error}; nothing was written", code=STALE) from None
        self.text = yaml_text.decode(self._content)

    def holding(
        self, data: Json, text: str | None = None, redirects: Mapping[str, str] | None = None
    ) -> str:
        """Its text, or an edited `text`, changed to hold `data`.

        New pins and rules are in the newest format. Other changes leave the `schema` line alone.
        """
        data, old = {key: value for key, value in data.items() if value != []}, self._entry.data
        cites_the_same = all(
            data.get(key) == old.get(key) for key in (*kinds.CHECKED_KEYS, "accepted")
        )
        schema = old["schema"] if cites_the_same else validation.schema_to_rewrite(data)
        # What was masked on reading, and is not being changed, stays in the file as it is.
        own = yaml_text.parse_record(self._content).get("data", old)
        for key in (key for key in data if not text and own.get(key) != old.get(key)):
            data[key] = _unmasked(data[key], old[key], own[key])
        return _with_data(text or self.text, data | {"schema": schema}, redirects or {})

    def write(self, text: str) -> None:
        """Refuses if someone else has changed the file since it was read."""
        mark, encoding = yaml_text.encoding_of(self._content)
        content = mark + text.encode(encoding)
        if len(content) > kinds.MAX_BYTES:
            raise UsageError(f"{self._entry.id} would be too large; it is left as it is")
        if error := yaml_text.parse_record(content).get("error"):
            raise UsageError(
                f"{self._entry.id} would be unreadable: {error[1]}; it is left as it is"
            )
        if content != self._content:
            files.replace_if_unchanged(self._root, self._entry.path, self._content, content)


def _unmasked(value: object, masked: object, own: object) -> object:
    """`value`, with the file's `own` text wherever it still is the `masked` one that was read."""
    if isinstance(value, list) and isinstance(masked, list) and isinstance(own, list):
        return [own[masked.index(item)] if item in masked else item for item in value]
    return own if value == masked else value


# First the new tree is made, in which each value that stays is spelled as it was typed.


def _with_data(text: str, data: Json, redirects: Mapping[str, str]) -> str:
    """`text`, changed to hold `data`. `redirects` leads from old refs to new ones."""
    typed = yaml_text.load(text).tree
    assert isinstance(typed, dict)  # It has been read as a record.
    fields = {field.name: field for field in kinds.all_fields(kinds.KINDS[data["kind"]])}
    tree = {}
    for key, value in validation.as_written(data).items():
        if key in typed and key in fields and key in data:
            value = _respelled(fields[key], typed[key], value, redirects)
        tree[key] = value
    if str(typed.get("kind")).strip().lower() == data["kind"]:
        tree["kind"] = typed["kind"]
    if str(typed.get("schema")).strip().removesuffix(".0") == str(data["schema"]):
        tree["schema"] = typed["schema"]
    for key, raw in typed.items():
        if key not in tree and key in fields and validation.field_value(fields[key], raw) is None:
            tree[key] = raw  # It was left empty.
    return _edited(text, tree)


def _respelled(field: Field, raw: object, value: object, redirects: Mapping[str, str]) -> object:
    if validation.field_value(field, raw) == value:
        return raw
    if not field.repeats or not isinstance(value, list):
        return value
    single = field._replace(repeats=False)
    items = raw if isinstance(raw, list) else [raw]
    unused = [(validation.field_value(single, item), item) for item in items]
    kept = {}
    # Items that are unchanged find their text first, so that a changed twin cannot take it.
    for exactly in (True, False):
        for index, new in enumerate(value):
            fits = (
                pair
                for pair in unused
                if (pair[0] == new if exactly else _is_same_item(pair[0], new, redirects))
            )
            if index not in kept and (found := next(fits, None)):
                unused.remove(found)
                kept[index] = found[1] if exactly else _updated(field, found[1], found[0], new)
    return [kept.get(index, new) for index, new in enumerate(value)]


def _is_same_item(old: object, new: object, redirects: Mapping[str, str]) -> bool:
    if not (isinstance(old, dict) and isinstance(new, dict)):
        return False
    same_ref = new.get("ref") in (old.get("ref"), redirects.get(old.get("ref", ""), ""))
    return same_ref and all(old.get(key) == new.get(key) for key in ("type", "rule"))


def _updated(field: Field, raw: object, old: object, new: object) -> object:
    """A mapping that changed keeps its unknown keys, and the spelling of the others."""
    if not (isinstance(raw, dict) and isinstance(old, dict) and isinstance(new, dict)):
        return new
    known = {part.name for part in field.parts}
    updated = {key: raw[key] if old.get(key) == value else value for key, value in new.items()}
    rest = {key: raw[key] for key in raw if key not in known or key not in old | new}
    return updated | rest


# Then only the lines that differ from that tree are replaced.


def _edited(text: str, tree: Json) -> str:
    """`text`, changed to read as `tree`. New keys take their place from the order of `tree`."""
    layout = _Layout(text)
    if layout.root.value == yaml_text.as_text(tree):
        return text
    found = _LINE_END.search(text)
    line_end = found[0] if found else "\n"
    comments = [comment.text for comment in layout.comments]
    for quote_all in (False, True):
        splices = _Editor(layout, quote_all).within(layout.root, tree)
        result = _applied(text, splices, line_end) if splices else ""
        if yaml_text.reads_as(result, tree):
            kept = (comment.text for comment in _Layout(result).comments)
            if Counter(kept) == Counter(comments):
                return result
    # A layout with no lines to keep, such as JSON, is written again below its comments.
    rewritten = "".join(f"{comment}\n" for comment in comments) + yaml_text.emitted(tree)
    return rewritten.replace("\n", line_end)


def _applied(text: str, splices: list[_Splice], line_end: str) -> str:
    parts, at = [], 0
    for start, end, new in sorted(splices, key=lambda splice: splice[:2]):
        parts.append(text[at:start])
        if at < start == len(text) and text[-1] not in "\r\n":
            parts.append(line_end)
        parts.append(new.replace("\n", line_end))
        at = end
    return "".join(parts) + text[at:]


class _Node(NamedTuple):
    start: int
    end: int  # of its last character of content; comments after that are not its own
    value: yaml_text.Tree
    children: tuple[_Node, ...] = ()  # of a mapping: a key, its value, the next key, ...
    is_block: bool = False  # a list or a mapping with one line, or more, for each item


class _Comment(NamedTuple):
    start: int
    text: str


class _Layout:
    """Where each value and each comment stands in a text that the reader accepts."""

    def __init__(self, text: str) -> None:
        self.text = text
        self._scalars: list[tuple[int, int]] = []
        # Only the parser in Python counts its marks in characters, whatever its version.
        stream = yaml_text.parse_in_python(text)
        self.root = self._node(
            next(e for e in stream if isinstance(e, events.CollectionStartEvent)), stream
        )
        self.comments = list(self._comments())

    def comments_in(self, start: int, end: int) -> list[_Comment]:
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

    def _node(self, event: events.Event, stream: Iterator[events.Event]) -> _Node:
        if isinstance(event, events.ScalarEvent):
            return self._scalar(event)
        assert isinstance(event, events.CollectionStartEvent)  # The reader refuses aliases.
        start = event.start_mark.index
        children = []
        while not isinstance(inner := next(stream), events.CollectionEndEvent):
            children.append(self._node(inner, stream))
        values = [child.value for child in children]
        is_mapping = isinstance(event, events.MappingStartEvent)
        pairs = zip(values[::2], values[1::2], strict=False)
        value = {str(key): item for key, item in pairs} if is_mapping else values
        end = inner.end_mark.index if event.flow_style else max(child.end for child in children)
        return _Node(start, end, value, tuple(children), not event.flow_style)

    def _scalar(self, event: events.ScalarEvent) -> _Node:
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
            return _Node(start, end, event.value)
        self._scalars.append((start, end))
        return _Node(start, end, event.value)

    def _comments(self) -> Iterator[_Comment]:
        at = 0
        for start, end in [*self._scalars, (len(self.text), 0)]:
            for found in _COMMENT.finditer(self.text, at, start):
                yield _Comment(found.start(), found[0])
            at = max(at, end)


class _Splice(NamedTuple):
    start: int
    end: int
    text: str


class _Slot(NamedTuple):
    """The whole lines of one key with its value, or of one item of a list."""

    start: int
    end: int
    value: _Node
    own_lines: bool = True  # not so for the first key after a list's dash


class _Editor:
    def __init__(self, layout: _Layout, quote_all: bool) -> None:
        """`quote_all` is for where a `|` block would swallow the lines after it."""
        self._layout = layout
        self._quote_all = quote_all

    def within(self, node: _Node, new: object) -> list[_Splice] | None:
        """The changes inside a list or a mapping; None if it has to be replaced as a whole."""
        if node.value == yaml_text.as_text(new):
            return []
        if not (node.is_block and new):
            return None
        if isinstance(node.value, dict) and isinstance(new, dict):
            return self._in_mapping(node, new)
        if isinstance(node.value, list) and isinstance(new, list):
            return self._in_list(node, new)
        return None

    def _in_mapping(self, node: _Node, new: Json) -> list[_Splice] | None:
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

    def _in_list(self, node: _Node, new: list[object]) -> list[_Splice] | None:
        slots = list(self._items(node))
        if len(slots) != len(node.children):
            return None
        indent = self._layout.text.index("-", slots[0].start) - slots[0].start
        before = [repr(child.value) for child in node.children]
        after = [repr(yaml_text.as_text(item)) for item in new]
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

    def _items(self, node: _Node) -> Iterator[_Slot]:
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
        lines = yaml_text.fragment(value, self._quote_all).split("\n")[:-1]
        return "".join(f"{' ' * indent}{line}\n" if line else "\n" for line in lines)
