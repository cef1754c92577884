"""AsciiDoc as a document, line by line. Python's converters give HTML, and run `include::`."""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Callable, Iterator
from itertools import pairwise

from agent_journal.adopt import documents
from agent_journal.adopt.documents import Block, Document, Listing

_HEADING = re.compile(r"(={1,6}|#{1,6})[ \t]+(\S.*?)(?: +=+)?")
_UNDERLINES = "=-~^+"  # the older style of heading, by level
_ATTRIBUTE = re.compile(r":!?(\w[\w -]*)!?:(?:\s+(.*))?")
_STYLE = re.compile(r"\[([^\]]*\]?)\]")
_FENCE = re.compile(r"-{4,}|\.{4,}|\+{4,}|/{4,}|```.*")
_ASIDE = re.compile(r"={4,}|_{4,}|\*{4,}")
_ADMONITIONS = ("NOTE: ", "TIP: ", "IMPORTANT: ", "CAUTION: ", "WARNING: ")
_TABLE = re.compile(r"\|={3,}")
_NO_TEXT = re.compile(r"//.*|--|\+|'{3,}|<{3,}|(?:ifn?def|ifeval|endif|toc)::.*\]")
_MACRO = re.compile(r"(include|image)::([^\[]+)\[.*\]")
_ITEM = re.compile(r"\s*(\*{1,5}|-|\.{1,5}|\d{1,3}\.)\s+(\S.*)")
_TERM = re.compile(r"(\S.{0,100}?)::(?:\s+(.*))?")
_CELL = re.compile(r"(?:(?<!\S)[\d.+*<>^]*[adehlms]?)?(?<!\\)\|")
_AUTHORS = re.compile(r"(?:[^\s<;]+(?: [^\s<;]+){0,2} ?<[^<>]+>;? ?)+|[^\W\d]+(?: [^\W\d]+){1,2}")
_REVISION = re.compile(r"v?\d[\d.]*(?:, *([^:]+).*)?")
_ANCHORED = re.compile(r"^\[(?:\[|#)([\w-]+)\]{1,2}\s*\n=+ +(.+)", re.MULTILINE)
_TAG = re.compile(r"</?\w[^<>]*>")
_INLINE = re.compile(
    r"\[\.?line-through\]#+[^#]*#+|\[\[[^\]]*\]\]|footnote:\w*\[[^\]]*\]"
    r"|`{1,2}\+?(?P<code>[^`]+?)\+?`{1,2}"
    r"|(?:\b(?:link|xref|image):|(?=https?://))(?P<target>[^\s\[]{1,500})\[(?P<text>[^\]]{0,500})\]"
    r"|\bpass:[a-z,]*\[(?P<raw>[^\]]{1,500})\]"
    r"|<<(?P<anchor>[^,<>]+)(?:,\s*(?P<words>[^<>]*))?>>"
    r"|(?:\[\.?[\w-]+\])?(?:(?<!\w)(?P<mark>[*_#])|(?P<marks>\*\*|__|##))"
    r"(?P<stressed>[^\s*_#][^\n]{0,500}?)(?<!\s)(?:(?P=mark)(?!\w)|(?P=marks))"
)


def read(text: str) -> Document:
    front, text = documents.split_front_matter(text)
    reader = _Reader(text)
    parts = list(reader.parts())
    given = documents.settings_in(front)
    given |= {documents.label(name): value for name, value in reader.attributes.items()}
    return documents.assemble(parts, given, reader.remarks)


class _Reader:
    def __init__(self, text: str) -> None:
        self._lines = deque(enumerate(map(str.rstrip, text.split("\n")), 1))
        self._markers: list[str] = []  # of the lists around
        self._asides: list[str] = []  # the lines that opened the examples and quotations around
        self._style = ""  # what stands in brackets above the block
        self._anchors = dict(_ANCHORED.findall(text))  # with the heading of each
        self.attributes: dict[str, str] = {}
        self.remarks: list[str] = []

    def parts(self) -> Iterator[Block | Listing]:
        while self._lines:
            number, line = self._lines.popleft()
            if style := _STYLE.fullmatch(line):
                self._style = style[1]
            elif attribute := _ATTRIBUTE.fullmatch(line):
                self.attributes[attribute[1]] = attribute[2] or ""
            elif _FENCE.fullmatch(line) or (line and not _NO_TEXT.fullmatch(line)):
                yield from self._part(number, line)
                self._style = self._style if re.match(r"\.\w", line) else ""

    def _part(self, number: int, line: str) -> Iterator[Block | Listing]:
        if _FENCE.fullmatch(line):
            text = "\n".join(each for _, each in self._until("```" if line[0] == "`" else line))
            language = line[3:] if line[0] == "`" else "".join(self._style.split(",")[1:2])
            if line[0] not in "/+":
                yield Listing(language.strip().lower(), text, number + 1)
        elif _ASIDE.fullmatch(line):
            closes = self._asides[-1:] == [line]
            self._asides = self._asides[:-1] if closes else [*self._asides, line]
        elif _TABLE.fullmatch(line):
            yield from documents.table(self._rows(self._until(line)))
        elif macro := _MACRO.fullmatch(line):
            if macro[1] == "include":
                self.remarks.append(f"line {number} includes {macro[2]}, which is not read")
            yield Block("", line=number).linked(macro[2])
        elif heading := self._heading(line):
            self._markers = []
            if heading.level == 1:
                self._header()
            yield heading._replace(line=number)
        else:
            quoted = bool(self._asides) or line.startswith(_ADMONITIONS)
            yield self._paragraph(line)._replace(quoted=quoted, line=number)

    def _header(self) -> None:
        """Takes the lines of the authors and of the revision, which may follow the title."""
        if self._lines and _AUTHORS.fullmatch(self._lines[0][1]):
            self._lines.popleft()
            if self._lines and (revision := _REVISION.fullmatch(self._lines[0][1])):
                self._lines.popleft()
                self.attributes["revdate"] = revision[1] or ""

    def _heading(self, line: str) -> Block | None:
        if found := _HEADING.fullmatch(line):
            return self._inline(found[2])._replace(level=len(found[1]))
        below = self._lines[0][1] if self._lines else ""
        is_rule = len(set(below)) == 1 and below[0] in _UNDERLINES and len(below) > 2
        if is_rule and line[0].isalnum() and abs(len(below) - len(line)) < 2:
            self._lines.popleft()
            return self._inline(line)._replace(level=_UNDERLINES.index(below[0]) + 1)
        return None

    def _paragraph(self, line: str) -> Block:
        item, term = _ITEM.fullmatch(line), _TERM.fullmatch(line)
        if item:
            marker = re.sub(r"\d+", "", item[1])
            outer = self._markers.index(marker) if marker in self._markers else None
            self._markers, line = [*self._markers[:outer], marker], item[2]
        else:
            self._markers = []
            line = f"{term[1]}: {term[2] or ''}" if term else re.sub(r"^\.(?=\w)", "", line)
        lines = [line, *(each for _, each in self._while(_goes_on))]
        text = "\n".join(each.strip().removesuffix(" +") for each in lines)
        return self._inline(text)._replace(depth=len(self._markers), opens_item=bool(item))

    def _rows(self, lines: list[tuple[int, str]]) -> list[list[Block]]:
        cells: list[tuple[int, str]] = []
        for number, line in lines:
            rest, *opened = _CELL.split(line)
            if cells:
                cells[-1] = cells[-1][0], f"{cells[-1][1]} {rest}"
            cells += [(number, text) for text in opened]
        blocks = [self._inline(text.strip())._replace(line=number) for number, text in cells]
        width = self._width([number for number, _ in cells])
        return [blocks[start : start + width] for start in range(0, len(blocks), width)]

    def _width(self, numbers: list[int]) -> int:
        """The number of columns. `numbers` has the line of each cell."""
        if given := re.search(r'cols=(?:"([^"]+)"|(\d+))', self._style):
            counts = [re.match(r"\s*(\d+)\*", each) for each in re.split("[,;]", given[1] or "")]
            return int(given[2] or sum(int(count[1]) if count else 1 for count in counts)) or 1
        if numbers and (on_first := numbers.count(numbers[0])) > 1:
            return on_first
        return next((n for n, (a, b) in enumerate(pairwise(numbers), 1) if b > a + 1), 1)

    def _while(self, holds: Callable[[str], bool]) -> list[tuple[int, str]]:
        taken = []
        while self._lines and holds(self._lines[0][1]):
            taken.append(self._lines.popleft())
        return taken

    def _until(self, closing: str) -> list[tuple[int, str]]:
        inside = self._while(lambda line: line != closing)
        if self._lines:
            self._lines.popleft()
        elif inside:
            self.remarks.append(f"the block that opens at line {inside[0][0] - 1} is never closed")
        return inside

    def _inline(self, text: str) -> Block:
        text = re.sub(r"<<([\w-]+)>>", lambda f: self._anchors.get(f[1], f[0]), text)
        return _inline(re.sub(r"\{([\w-]+)\}", lambda f: self.attributes.get(f[1], f[0]), text))


def _goes_on(line: str) -> bool:
    openers = (_ITEM, _TERM, _FENCE, _ASIDE, _TABLE, _NO_TEXT, _MACRO, _STYLE, _ATTRIBUTE, _HEADING)
    return bool(line) and not any(opener.fullmatch(line) for opener in openers)


def _inline(text: str) -> Block:
    pieces, at = [], 0
    for found in _INLINE.finditer(text):
        pieces.append(Block(text[at : found.start()]))
        at = found.end()
        if found["code"]:
            pieces.append(documents.code_span(" ".join(found["code"].split())))
        elif found["target"]:
            words = found["text"].removesuffix("^") or found["target"]
            shown = Block("") if found[0].startswith("image:") else _inline(words)
            pieces.append(shown.linked(found["target"]))
        elif anchor := found["anchor"]:
            shown = _inline(found["words"] or anchor)
            pieces.append(shown.linked(anchor) if re.search(r"#|\.adoc", anchor) else shown)
        elif found["stressed"]:
            inner = _inline(found["stressed"])
            is_bold = found[0].startswith("*")
            pieces.append(inner._replace(bold=len(inner.text) if is_bold else 0))
        elif found["raw"]:
            pieces.append(Block(_TAG.sub("", found["raw"])))
    return documents.joined([*pieces, Block(text[at:])])
