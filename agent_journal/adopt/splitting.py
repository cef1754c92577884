"""A file of many decisions, cut into one record for each."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby

from agent_journal.adopt import status, words
from agent_journal.adopt.documents import model
from agent_journal.adopt.documents.model import Block, Document, Listing, label, opening_label
from agent_journal.adopt.record import Key, SourceRecord, is_index, name_of, slug
from agent_journal.model import times
from agent_journal.model.path_kinds import markup

_DECIDING = re.compile(r"status|decision(?: outcome)?|decided|chosen?|choice")
_ID = re.compile(r"\W*(?:[A-Z]{1,4}|(?i:adr|decision|décision))[ _#-]{0,2}\d+(?![\d.]*\.\d)\b")
_NUMBERED = re.compile(rf"{_ID.pattern}|\W*\d")
_TEMPLATE = re.compile(r"(?i)\b(?:[XN]{3,}|YYYY)\b|[\[<{][\w ]*title\b|^template\b|template\W*$")
_FIRST_SENTENCE = re.compile(r"(?<=\w\w)[.:;](?:\s|$)|[。：]| [—–] ")
_DECISION_COLUMNS = ("decision", "choice", "chosen", "what", "title")
_TITLE_COLUMNS = ("title", "topic", "question", "subject")
_ID_COLUMNS = ("", "id", "no", "n", "adr")
_FEW_ROWS = 10  # one decision may well have a table of its points


@dataclass
class _Section:
    heading: Block
    parts: list[Block | Listing] = field(default_factory=list)  # up to the next heading
    children: list[_Section] = field(default_factory=list)

    @property
    def blocks(self) -> list[Block]:
        return [part for part in self.parts if isinstance(part, Block) and part.text]

    @property
    def labels(self) -> list[str]:
        """Of its paragraphs and its children."""
        return [*map(opening_label, self.blocks), *(label(c.heading.text) for c in self.children)]

    @property
    def decides(self) -> bool:
        """Whether it has a decision or a status of its own."""
        return any(map(_DECIDING.fullmatch, self.labels))

    @property
    def is_marked(self) -> bool:
        return self.decides or _ID.match(self.heading.text) is not None

    def is_a(self, name: str) -> bool:
        return words.is_a(name, label(self.heading.text))

    def descendants(self) -> Iterator[_Section]:
        for child in self.children:
            yield child
            yield from child.descendants()


class Split:
    """`has_many` says whether the file holds many. Of one asked for `by_name`, a chapter may."""

    def __init__(self, path: str, document: Document, by_name: bool) -> None:
        self._path = path
        self._slugs = Counter[str]()
        self.records: list[SourceRecord] = []
        self.left_out: dict[Key, str] = {}  # sections, with the reason that each is no decision
        root = _outline(document)
        is_one = Key(path).number or name_of(path)[:1].isdigit() or "decision" in root.labels
        is_one = is_one or sum(each.is_a("part of a record") for each in root.children) > 1
        # An index has such a title too, above its conventions and its list of files.
        names = [re.sub("(?i)^adr$", "adrs", name_of(path)), document.title] * (not is_index(path))
        is_log = any(words.is_a("many decisions", label(name)) for name in names)
        records = [each for each in root.descendants() if each.decides and _has_id(each.heading)]
        chapters = [s for s in root.descendants() if by_name and s.is_a("many decisions")]
        self.has_many = not is_one and bool(is_log or len(records) > 1 or chapters)
        if self.has_many and (is_log or len(records) < 2):
            self._walk(root if is_log else chapters[0], "")
        elif self.has_many:
            self._walk(root, "", only_marked=True)

    def _walk(self, section: _Section, group: str, only_marked: bool = False) -> None:
        children = section.children
        rows = sum("decision" in dict(b.cells) for s in (section, *children) for b in s.blocks)
        is_a_table = rows > _FEW_ROWS and not any(s.is_marked for s in section.descendants())
        if is_a_table or all(each.is_a("about decisions") for each in children):
            self._items(section, group)
        numbers = [bool(_NUMBERED.match(each.heading.text)) for each in children]
        only_marked = only_marked or is_a_table or sum(numbers) > len(children) / 2
        for child, number in zip(children, numbers, strict=True):
            text, key = child.heading.text, Key(self._path, slug(child.heading.text) or "section")
            has_marked = any(each.is_marked for each in child.descendants())
            is_usual = number or child.decides or has_marked or status.is_a_status(text)
            if _TEMPLATE.search(text):
                self.left_out[key] = "a template"
            elif is_a_table and any("decision" in dict(block.cells) for block in child.blocks):
                self._items(child, group)
            elif not is_usual and (only_marked or child.is_a("about decisions")):
                self.left_out[key] = "a section with no number, decision or status"
            elif _is_group(child, has_marked):
                self._walk(child, text)
            elif not (is_usual or child.parts):
                self.left_out[key] = "it has no text"
            else:
                parts = [p for s in (child, *child.descendants()) for p in (s.heading, *s.parts)]
                self._add(child.heading, parts[1:], group)

    def _items(self, section: _Section, group: str) -> None:
        """Without headings, each row of a table or item of a list is a decision."""
        blocks = section.blocks
        rows = [block for block in blocks if block.cells]
        for _, table in groupby(rows, lambda row: list(dict(row.cells))):
            for row in list(table)[1:]:
                self._row(row, group)
        starts = [n for n, b in enumerate(blocks) if b.opens_item and b.depth == 1 and not rows]
        for start, end in zip(starts, [*starts[1:], len(blocks)], strict=False):
            first, *rest = (b._replace(depth=b.depth - 1) for b in blocks[start:end] if b.depth)
            if not _is_a_pointer(first):
                self._add(_title_from(first), [first._replace(opens_item=False), *rest], group)

    def _row(self, row: Block, group: str) -> None:
        cells = dict(row.cells)
        column = next((name for name in _DECISION_COLUMNS if name in cells), None)
        if column is None or not cells[column].text or any(map(_is_a_pointer, cells.values())):
            return
        title = _title_from(next((cells[n] for n in _TITLE_COLUMNS if n in cells), cells[column]))
        number = next((cells[name].text for name in _ID_COLUMNS if name in cells), "")
        fields: list[Block | Listing] = [
            model.joined([Block("Decision" if name == column else name.capitalize()), cell], ": ")
            for name, cell in row.cells
            if name and cell.text
        ]
        self._add(title._replace(text=f"{number}. " * bool(number) + title.text), fields, group)

    def _add(self, heading: Block, parts: list[Block | Listing], group: str) -> None:
        name = slug(status.unmarked(heading.text)[0]) or "decision"
        self._slugs[name] += 1
        name += f"-{self._slugs[name]}" * (self._slugs[name] > 1)
        document = model.assemble([heading, *parts], {}, heading=heading)
        self.records.append(SourceRecord(self._path, document, name, group))


def _outline(document: Document) -> _Section:
    """The section under the title."""
    above = [_Section(Block(""))]
    for part in document.parts:
        if isinstance(part, Block) and part.level:
            above = [*(s for s in above if s.heading.level < part.level), _Section(part)]
            above[-2].children.append(above[-1])
        else:
            above[-1].parts.append(part)
    root = above[0]
    while len(root.children) == 1 and root.children[0].heading.text == document.title:
        root = root.children[0]
    return root


def _has_id(heading: Block) -> bool:
    return bool(_ID.match(heading.text) or times.days_meant(heading.text[:12]))


def _is_group(section: _Section, has_marked: bool) -> bool:
    text, children = section.heading.text, section.children
    if section.decides or any(child.is_a("part of a record") for child in children):
        return False
    if _ID.match(text):
        return any(_ID.match(child.heading.text) for child in children)
    is_day = times.days_meant(text) and not re.search(r"\w{4}", re.sub(r"\(.*|\d", "", text))
    if is_day or section.is_a("many decisions"):
        return bool(children) or any(b.opens_item or b.cells for b in section.blocks)
    return has_marked or (bool(children) and not section.blocks)


def _title_from(block: Block) -> Block:
    end = _FIRST_SENTENCE.search(block.text, 12)
    return Block(block.text[: end.start() if end else None], level=1, line=block.line)


def _is_a_pointer(block: Block) -> bool:
    """Whether it is a line of an index: mostly a link to another page."""
    pages = [s for s in block.links if s.value[:1] == "#" or markup(s.value.split("#")[0])]
    linked = sum(span.end - span.start for span in pages)
    return bool(pages) and (pages[0].start < 12 or linked > len(block.text) / 2)
