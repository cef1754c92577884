"""Prose in any of its formats as a `Document`: a flat list of blocks.

Each block knows its headings, code spans and links. A *label* is a heading, or the name before a
colon, in lower case and in English. A format's parser loads when a file needs it.
"""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from importlib import import_module
from itertools import takewhile
from typing import NamedTuple

from agent_journal.adopt import words
from agent_journal.code.source import SourceText
from agent_journal.model import path_kinds
from agent_journal.store import yaml_text

FORMATS = "Markdown, reStructuredText or AsciiDoc"

_INVISIBLE = re.compile(r"[\u200b\ufeff]|\x1b\[[\d;]*m")  # with a terminal's colours
_CONFLICT = re.compile(r"^<{7} (?:(?!^<{7} ).)*?^>{7} ", re.MULTILINE | re.DOTALL)
_NUMBERING = re.compile(
    r"^(?:(?:\d+(?:\.\d+)*|[ivx]+(?=[.)]))[.)]?\s+|[一二三四五六七八九十\d]+[、．]\s*)"
)
# As in "Decision (May 2024)". Some remarks change what the heading means.
_REMARK = re.compile(r"[(（](?!rejected|supers|old|orig|prev)[^()（）]*[)）]\W*$")
_FIELD = re.compile(
    r"(?:^|[|·] )[^\w\n`]{0,4}([^\W\d][\w '’()/-]{0,40}?) ?(?:[:：]\s*|\.?\Z)", re.MULTILINE
)
# A paragraph that opens with one of these ends the field before it.
_USUAL_FIELD = re.compile(rf"{words.any_of('field')}(?: \w+)?")
_NOTICE = re.compile(r"(?:\w+ )?(?:note|notice|warning)|withdrawn|deprecated|superseded|obsolete")
_SENTENCE_END = re.compile(r"(?<!\be\.g)(?<!\bi\.e)[.!?](?:\s+|$)|[。！？]")
_FRONT_MATTER = re.compile(
    r"\A\s*(?:---|\+\+\+)[ \t]*\n(.*?\n)??(?:---|\+\+\+)[ \t]*$", re.S | re.M
)
_SETTING = re.compile(r"^([^\W\d_][\w -]{0,40}?)[ \t]*[:=][ \t]*(.*)$", re.MULTILINE)
_OF_OPTIONS = re.compile(r"\b(?:option|alternative|rejected)s?\b")
_COLUMNS = ("status", "date")
_SECTIONS = (*_COLUMNS, "context", "context and problem statement", "decision", "summary")


class Unreadable(Exception):
    """The file is not the prose that its name promises."""


class Span(NamedTuple):
    start: int
    end: int
    value: str  # the code, or the link's target


class Block(NamedTuple):
    """A heading, a paragraph or a table's row."""

    text: str  # without markup, except for the backticks of code
    codes: tuple[Span, ...] = ()
    links: tuple[Span, ...] = ()
    under: tuple[str, ...] = ()  # the labels of the headings above it, without the title
    level: int = 0  # of a heading
    depth: int = 0  # in lists
    opens_item: bool = False
    quoted: bool = False
    struck: bool = False  # a heading that is crossed out
    bold: int = 0  # how many of its first characters are bold
    line: int = 0  # its first, in the file
    cells: tuple[tuple[str, Block], ...] = ()  # of a row, each with the label of its column

    @property
    def is_about_options(self) -> bool:
        return any(map(_OF_OPTIONS.search, self.under))

    def cut(self, start: int, end: int | None = None) -> Block:
        stop = len(self.text) if end is None else end

        def inside(spans: tuple[Span, ...]) -> tuple[Span, ...]:
            return tuple(
                Span(span.start - start, span.end - start, span.value)
                for span in spans
                if start <= span.start < stop
            )

        text = self.text[start:stop]
        codes, links = inside(self.codes), inside(self.links)
        return self._replace(text=text, codes=codes, links=links, bold=0)

    def sentence_around(self, span: Span) -> Block:
        ends = [found.end() for found in _SENTENCE_END.finditer(self.text)]
        start = max((end for end in ends if end <= span.start), default=0)
        return self.cut(start, min((end for end in ends if end >= span.end), default=None))

    def linked(self, target: str) -> Block:
        return self._replace(links=(Span(0, len(self.text), target),))


class Listing(NamedTuple):
    """A block of code."""

    language: str
    text: str
    line: int
    under: tuple[str, ...] = ()


class Document(NamedTuple):
    title: str
    settings: dict[str, str]  # the front matter, by label
    blocks: list[Block]
    listings: Sequence[Listing] = ()
    pictures: Sequence[Block] = ()  # blocks with links and no text
    remarks: Sequence[str] = ()  # what its reader passed over
    parts: Sequence[Block | Listing] = ()  # all of it in order, with the title

    def section(self, name: re.Pattern[str]) -> list[Block]:
        """What stands under the outermost heading with such a label; of equals, the first."""
        headings = [
            (len(block.under), index)
            for index, block in enumerate(self.blocks)
            if block.level and name.fullmatch(label(block.text))
        ]
        return below(self.blocks, min(headings)[1]) if headings else []

    def has(self, name: re.Pattern[str]) -> bool:
        """Whether a setting, a heading or a field has such a label."""
        labels = [*self.settings, *(label(block.text) for block in self.blocks if block.level)]
        return any(map(name.fullmatch, labels)) or any(self.labelled(name))

    def labelled(self, name: re.Pattern[str]) -> Iterator[Block]:
        """What follows `Name:` at the start of a line, up to the next such label."""
        return (value for _, value in self._values(name))

    def field(self, name: re.Pattern[str]) -> list[Block]:
        """The first `Name:` outside a list's depths, with the paragraphs that belong to it."""
        for index, value in self._values(name):
            block = self.blocks[index]
            if block.depth > 1:
                continue
            rest = takewhile(
                lambda other: _belongs_to(block, other),  # noqa: B023
                self.blocks[index + 1 :] if block.text.endswith(value.text) else [],
            )
            first = value._replace(depth=0, opens_item=False)
            nested = (other._replace(depth=other.depth - block.depth) for other in rest)
            return [each for each in (first, *nested) if each.text]
        return []

    def _values(self, name: re.Pattern[str]) -> Iterator[tuple[int, Block]]:
        for index, block in enumerate(self.blocks):
            labels = _labels(block.text)
            for n, (said, _, end) in enumerate(labels):
                is_linked = any(link.start < end < link.end for link in block.links)
                if name.fullmatch(said) and not (
                    is_linked or (block.level and end == len(block.text))
                ):
                    rest = block.cut(end)._replace(level=0)
                    ends = [at - end for o, at, _ in labels[n + 1 :] if _USUAL_FIELD.fullmatch(o)]
                    if other := re.search(r"\n(?=[A-Z][\w ()-]{0,24} ?:(?:\s|$))", rest.text):
                        ends.append(other.start())
                    yield index, rest.cut(0, min(ends, default=None))
                    break


def read(path: str, text: str) -> Document:
    """A file of no known format is read as Markdown. Raises Unreadable."""
    if "\0" in text:
        raise Unreadable("binary data, not text")
    if text.startswith("version https://git-lfs"):
        raise Unreadable("its content lies in Git LFS")
    reader = import_module(f"{__name__}.{path_kinds.markup(path) or 'markdown'}")
    document: Document = reader.read(text)
    shown = sum(len(_CONFLICT.findall(listing.text)) for listing in document.listings)
    if len(_CONFLICT.findall(text)) > shown:
        raise Unreadable("it holds an unresolved merge conflict")
    return document


def text_of(content: bytes) -> str:
    text = SourceText(content).text.decode()
    if text.isascii() and "\x1b" not in text:
        return text
    # Keyboards and word processors put in spaces that no markup takes for one.
    return re.sub("[\u00a0\u2007\u202f\u3000]", " ", _INVISIBLE.sub("", text))


def below(blocks: list[Block], index: int) -> list[Block]:
    """What stands under the heading at `index`."""
    level, rest = blocks[index].level, blocks[index + 1 :]
    return rest[: next((n for n, b in enumerate(rest) if 0 < b.level <= level), len(rest))]


@lru_cache(maxsize=4096)
def label(heading: str) -> str:
    """`2. Decision Outcome:` as `decision outcome`, and `Décision` as `decision`."""
    plain = _NUMBERING.sub("", unicodedata.normalize("NFC", heading).strip().lower())
    whole, short = (
        words.english_heading(" ".join(re.findall(r"[^\W_]+", text)))
        for text in (plain, _REMARK.sub("", plain))
    )
    return short if short in words.section("headings") else whole


def opening_label(block: Block) -> str:
    """The label of a paragraph that opens as `Why:` does; else empty."""
    return next((said for said, start, _ in _labels(block.text) if not start), "")


@lru_cache(maxsize=4096)
def _labels(text: str) -> list[tuple[str, int, int]]:
    """Each label with its start and end. One without a colon has to be all of the paragraph."""
    found = (f for f in _FIELD.finditer(text) if not f.start() or re.search("[:：]", f[0]))
    return [(label(each[1]), *each.span()) for each in found]


def _belongs_to(field: Block, block: Block) -> bool:
    if block.level or (field.depth and block.depth <= field.depth):
        return False
    is_value = block.text.strip(". ").lower() == "rejected"  # as a label, it has a colon
    return is_value or block.depth > field.depth or not _USUAL_FIELD.fullmatch(opening_label(block))


# What the readers of the formats share.


def code_span(code: str) -> Block:
    return Block(f"`{code}`", codes=(Span(0, len(code) + 2, code),))


def joined(pieces: Iterable[Block], joint: str = "") -> Block:
    text, codes, links, bold = "", [], [], 0
    for index, piece in enumerate(pieces):
        text += joint if index else ""
        bold = bold if text else piece.bold
        codes += [Span(start + len(text), end + len(text), v) for start, end, v in piece.codes]
        links += [Span(start + len(text), end + len(text), v) for start, end, v in piece.links]
        text += piece.text
    return Block(text, tuple(codes), tuple(links), bold=bold)


def table(rows: list[list[Block]]) -> Iterator[Block]:
    """Rows as `name: value`, whether the names run down the side or along the top."""
    names = [label(cell.text) for cell in rows[0]] if rows else []
    is_plain = len(rows) != 2 or not (len(names) > 2 or set(names[1:]) & set(_COLUMNS))
    if not is_plain:
        rows = [[a._replace(line=b.line), b] for a, b in zip(*rows, strict=False)]
    for first, *others in filter(None, rows):
        joint = "" if not others else " " if first.text.endswith(":") else ": "
        row = joined([first, joined(others, "; ")], joint)
        if re.search(r"\w", row.text):
            cells = tuple(zip(names, [first, *others], strict=False)) if is_plain else ()
            yield row._replace(line=first.line, cells=cells)


def assemble(
    parts: Iterable[Block | Listing],
    settings: dict[str, str],
    remarks: Sequence[str] = (),
    heading: Block | None = None,
) -> Document:
    """Takes out the title, or the `heading` given, and tells each part what it stands under."""
    found = [p for p in parts if p.text.strip() or (isinstance(p, Block) and p.links)]
    title = settings.get("title", "")
    headings = [p for p in found if isinstance(p, Block) and p.level and p.text]
    heading = heading or _title(headings, title)
    above: list[Block] = []
    under: tuple[str, ...] = ()
    blocks, listings, pictures = [], [], []
    for part in found:
        if isinstance(part, Listing):
            listings.append(part._replace(under=under))
        elif not part.text.strip():
            pictures.append(part._replace(under=under))
        elif part is heading:
            above, under = [], ()
        elif part.level:
            above = [*(outer for outer in above if outer.level < part.level), part]
            under = tuple(label(outer.text) for outer in above)
            blocks.append(part._replace(under=under[:-1]))
        else:
            blocks.append(part._replace(under=under))
    title = " ".join((heading.text if heading else title).split())
    return Document(title, settings, blocks, listings, pictures, remarks, found)


def _title(headings: list[Block], given: str) -> Block | None:
    """The heading that is the title. `given` is the title in the front matter."""
    if not headings:
        return None
    first, outermost = headings[0], [heading for heading in headings if heading.level == 1]
    # A notice may stand above the title, under a heading of its own.
    if given and (same := [each for each in outermost if label(given) in label(each.text)]):
        return same[0]
    if len(outermost) > 1 and _NOTICE.fullmatch(label(first.text)):
        first = outermost[outermost[0] is first]
    is_title = label(first.text) not in _SECTIONS and (first.level == 1 or not given)
    return first if is_title else None


def split_front_matter(text: str) -> tuple[str, str]:
    """The front matter, and the text with empty lines in its place."""
    front = _FRONT_MATTER.match(text)
    # A page may open with a rule, and have another further down.
    if front and _SETTING.search(front[1] or "") and not re.search(r"\n\n#+ ", front[1]):
        return front[1], "\n" * front[0].count("\n") + text[front.end() :]
    return "", text


def settings_in(text: str) -> dict[str, str]:
    """The values in some YAML, JSON or TOML, by the label of their key."""
    if not text:
        return {}
    try:
        tree = yaml_text.load(text).tree
    except yaml_text.Unreadable:
        tree = None
    if not isinstance(tree, dict):  # one bad line, or TOML, still leaves the others readable
        tree = {key: value.strip().strip("\"'") for key, value in _SETTING.findall(text)}
    return {
        label(key): value if isinstance(value, str) else ", ".join(map(str, value))
        for key, value in tree.items()
    }
