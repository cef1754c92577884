"""A file of many decisions, cut into one record for each."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import NamedTuple

from agent_journal.adopt import status
from agent_journal.adopt.documents import is_prose
from agent_journal.adopt.documents.model import (
    Block,
    Document,
    Listing,
    assemble,
    joined,
    label,
    opening_label,
)
from agent_journal.adopt.record import Key, SourceRecord, is_index, name_of, slug
from agent_journal.model import spelled_dates

_COLLECTION = re.compile(
    r"(?:\w+ ){0,4}(?:decisions|adrs|decision (?:log|records|register|journal)|adr log)"
    r"(?: (?:log|record|made|archive|history|register|ledger|\w+ \w+))?"
)
_OF_A_RECORD = re.compile(
    r"status|context(?: and problem statement)?|decision(?: outcome)?|decided|consequences"
    r"|rationale|why|alternatives(?: considered)?|(?:considered )?options"
)
_DECIDING = re.compile(r"status|decision(?: outcome)?|decided|chosen?|choice")
_ID = re.compile(r"\W*(?:[A-Z]{1,4}|(?i:adr|decision|décision))[ _#-]{0,2}\d+(?![\d.]*\.\d)\b")
_NUMBER = re.compile(r"\W*\d")
_NO_DECISION = re.compile(
    r"(?:(?:adr|entry|decision|record) )?(?:template|format|index|legend|conventions?|summary)"
    r"|(?:table of )?contents|intro(?:duction)?|overview|purpose|about(?: this \w+)?|links|notes"
    r"|references|see also|glossary|change ?log|(?:revision )?history|todo|next steps"
    r"|how to (?:add|use|read|write|record)\b.*|(?:open|pending) (?:questions|decisions|items)"
    r"|(?:future|upcoming) (?:work|decisions)|template for .*"
)
_PLACEHOLDER = re.compile(r"\b(?:[XN]{3,}|YYYY)\b|[\[<{](?:short |decision )?title\b", re.I)
_DECISION_COLUMNS = ("decision", "choice", "chosen", "what", "title")
_TITLE_COLUMNS = ("title", "topic", "question", "subject")
_ID_COLUMNS = ("", "id", "no", "n", "adr")
_FEW_ROWS = 10  # one decision may well have a table of its points
_FIRST_SENTENCE = re.compile(r"(?<=\w\w)[.:;](?:\s|$)|[。：]| [—–] ")


class Split(NamedTuple):
    records: list[SourceRecord]
    left_out: dict[Key, str]  # sections, with the reason that each is no decision


@dataclass
class _Section:
    heading: Block
    parts: list[Block | Listing] = field(default_factory=list)  # up to the next heading
    children: list[_Section] = field(default_factory=list)

    @property
    def blocks(self) -> list[Block]:
        return [part for part in self.parts if isinstance(part, Block) and part.text]

    @property
    def everything(self) -> list[Block | Listing]:
        return [self.heading, *self.parts, *(p for each in self.children for p in each.everything)]

    @property
    def is_part_of_a_record(self) -> bool:
        return _OF_A_RECORD.fullmatch(label(self.heading.text)) is not None

    @property
    def decides(self) -> bool:
        """Whether it has a decision or a status of its own."""
        labels = [*map(opening_label, self.blocks), *(label(c.heading.text) for c in self.children)]
        return any(map(_DECIDING.fullmatch, labels))

    @property
    def is_marked(self) -> bool:
        return self.decides or _ID.match(self.heading.text) is not None

    @property
    def is_numbered(self) -> bool:
        return bool(_ID.match(self.heading.text) or _NUMBER.match(self.heading.text))

    @property
    def has_a_table_of_decisions(self) -> bool:
        """One that only points at them is an index."""
        rows = [dict(block.cells) for block in self.blocks if block.cells]
        rows = [
            row for row in rows if "decision" in row and not any(map(_is_a_pointer, row.values()))
        ]
        return len(rows) > _FEW_ROWS

    @property
    def has_marked_child(self) -> bool:
        return any(each.is_marked or each.has_marked_child for each in self.children)


def split(path: str, document: Document, by_name: bool) -> Split | None:
    """None unless the file holds many. Of one asked for `by_name`, a chapter may hold them."""
    root = _outline(document.parts)
    while len(root.children) == 1 and root.children[0].heading.text == document.title:
        root = root.children[0]
    key = Key(path)
    if key.number or sum(each.is_part_of_a_record for each in root.children) > 1:
        return None
    stem = label(re.sub(r"(?i)^adr$", "adrs", path.rpartition("/")[2].partition(".")[0]))
    # An index has such a title too, above its conventions and its list of files.
    names = () if is_index(path) else (stem, label(document.title))
    is_collection = any(map(_COLLECTION.fullmatch, names))
    splitter = _Splitter(path, document)
    if not is_collection and len(_identified(root)) < 2:
        chapters = (s for s in _all(root) if _COLLECTION.fullmatch(label(s.heading.text)))
        if not by_name or root.decides or (chapter := next(chapters, None)) is None:
            return None
        root = chapter
    elif _holds_one_decision(root) or name_of(path)[:1].isdigit():
        return None
    elif not is_collection:
        root = splitter.chapter_of_records(root)
    splitter.walk(root, "")
    return splitter.result


def _holds_one_decision(root: _Section) -> bool:
    labels = [*map(opening_label, root.blocks), *(label(c.heading.text) for c in root.children)]
    return labels.count("decision") + labels.count("decision outcome") == 1


def _identified(root: _Section) -> list[_Section]:
    """The sections below it that decide something, and have a number or a day."""
    return [
        each
        for each in _all(root)
        if each.decides
        and (_ID.match(each.heading.text) or spelled_dates.days(each.heading.text[:12]))
    ]


def _outline(parts: Sequence[Block | Listing]) -> _Section:
    above = [_Section(Block(""))]
    for part in parts:
        if isinstance(part, Block) and part.level:
            above = [*(s for s in above if s.heading.level < part.level), _Section(part)]
            above[-2].children.append(above[-1])
        else:
            above[-1].parts.append(part)
    return above[0]


def _all(section: _Section) -> Iterator[_Section]:
    for child in section.children:
        yield child
        yield from _all(child)


class _Splitter:
    def __init__(self, path: str, document: Document) -> None:
        self._path = path
        self._title = document.title
        self._slugs: Counter[str] = Counter()
        self.result = Split([], {})

    def chapter_of_records(self, page: _Section) -> _Section:
        """Where a page is mostly about other things, the one chapter that has its records."""
        count = len(_identified(page))
        chapter = next((each for each in page.children if len(_identified(each)) == count), None)
        if chapter is None or len(chapter.everything) * 2 > len(page.everything):
            return page
        for each in page.children:
            if each is not chapter:
                self._leave_out(each, "it lies outside the chapter that has the decisions")
        return chapter

    def walk(self, section: _Section, group: str) -> None:
        children = section.children
        if not any(each.is_marked or each.has_marked_child for each in children) and (
            tabled := [each for each in (section, *children) if each.has_a_table_of_decisions]
        ):
            for each in tabled:
                self._items(each, group)
            for each in children:
                if each not in tabled:
                    self._leave_out(each, "a section about the decisions, not one of them")
            return
        if not any(self._may_decide(child) for child in children):
            self._items(section, group)
        odd_ones_out = sum(each.is_numbered for each in children) > len(children) / 2
        for child in children:
            text = child.heading.text
            is_usual = child.is_numbered or child.decides or child.has_marked_child
            if _PLACEHOLDER.search(text) or label(text).endswith("template"):
                self._leave_out(child, "a template")
            elif not self._may_decide(child) and not child.has_marked_child:
                self._leave_out(child, "a section about the decisions, not one of them")
            elif odd_ones_out and not is_usual and not status.is_a_status(text):
                self._leave_out(child, "unlike the others, it has no number, decision or status")
            elif self._is_group(child):
                self.walk(child, text if text != self._title else group)
            elif len(child.everything) == 1 and not is_usual:
                self._leave_out(child, "it has no text")
            else:
                self._add(child.everything, child.heading, group)

    def _may_decide(self, section: _Section) -> bool:
        return section.is_marked or not _NO_DECISION.fullmatch(label(section.heading.text))

    def _is_group(self, section: _Section) -> bool:
        text, children = section.heading.text, section.children
        if section.decides or any(child.is_part_of_a_record for child in children):
            return False
        if _ID.match(text):
            return any(_ID.match(child.heading.text) for child in children)
        is_day = spelled_dates.days(text) and not re.search(r"\w{4}", re.sub(r"\(.*|\d", "", text))
        if is_day or text == self._title or _COLLECTION.fullmatch(label(text)):
            return bool(children) or any(b.opens_item or b.cells for b in section.blocks)
        return section.has_marked_child or (bool(children) and not section.blocks)

    def _items(self, section: _Section, group: str) -> None:
        """Without headings, each row of a table or item of a list is a decision."""
        blocks = section.blocks
        if rows := [block for block in blocks if block.cells]:
            for _, table in groupby(rows, lambda row: list(dict(row.cells))):
                for row in list(table)[1:]:
                    self._row(row, group)
            return
        starts = [n for n, block in enumerate(blocks) if block.opens_item and block.depth == 1]
        for start, end in zip(starts, [*starts[1:], len(blocks)], strict=False):
            first, *rest = (block for block in blocks[start:end] if block.depth)
            if not _is_a_pointer(first):
                body = [b._replace(depth=b.depth - 1) for b in rest]
                heading = _opening(first)
                self._add(
                    [heading, first._replace(depth=0, opens_item=False), *body], heading, group
                )

    def _row(self, row: Block, group: str) -> None:
        cells = dict(row.cells)
        column = next((name for name in _DECISION_COLUMNS if name in cells), None)
        if column is None or not cells[column].text or any(map(_is_a_pointer, cells.values())):
            return
        title = next((cells[name] for name in _TITLE_COLUMNS if name in cells), cells[column])
        number = next((cells[name].text for name in _ID_COLUMNS if name in cells), "")
        heading = _opening(title)._replace(line=row.line)
        heading = heading._replace(text=f"{number}. {heading.text}" if number else heading.text)
        fields = [
            joined([Block("Decision" if name == column else name.capitalize()), cell], ": ")
            for name, cell in row.cells
            if name and cell.text
        ]
        self._add([heading, *(each._replace(line=row.line) for each in fields)], heading, group)

    def _add(self, parts: list[Block | Listing], heading: Block, group: str) -> None:
        name = slug(status.unmarked(heading.text)[0]) or "decision"
        self._slugs[name] += 1
        name += f"-{self._slugs[name]}" * (self._slugs[name] > 1)
        document = assemble(parts, {}, heading=heading)
        self.result.records.append(SourceRecord(self._path, document, name, group))

    def _leave_out(self, section: _Section, reason: str) -> None:
        self.result.left_out[Key(self._path, slug(section.heading.text) or "section")] = reason


def _opening(block: Block) -> Block:
    """A title for a decision that has none."""
    end = _FIRST_SENTENCE.search(block.text, 12)
    return Block(block.text[: end.start() if end else None], level=1, line=block.line)


def _is_a_pointer(block: Block) -> bool:
    """Whether it is a line of an index: mostly a link to another page."""
    pages = [s for s in block.links if s.value[:1] == "#" or is_prose(s.value.partition("#")[0])]
    linked = sum(span.end - span.start for span in pages)
    return bool(pages) and (pages[0].start < 12 or linked > len(block.text) / 2)
