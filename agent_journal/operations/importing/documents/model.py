"""A document as a flat list of blocks, each knowing its headings, code spans and links."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

_NUMBERING = re.compile(r"^(?:\d+(?:\.\d+)*|[ivx]+(?=[.)]))[.)]?\s+")
_NOTICE = re.compile(r"(?:\w+ )?(?:note|notice|warning)|withdrawn|deprecated|superseded|obsolete")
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
    line: int = 0  # its first, in the file

    def cut(self, start: int, end: int | None = None) -> Block:
        stop = len(self.text) if end is None else end

        def inside(spans: tuple[Span, ...]) -> tuple[Span, ...]:
            return tuple(
                Span(span.start - start, span.end - start, span.value)
                for span in spans
                if start <= span.start < stop
            )

        text = self.text[start:stop]
        return self._replace(text=text, codes=inside(self.codes), links=inside(self.links))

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

    def section(self, name: re.Pattern[str]) -> list[Block]:
        """What stands under the outermost heading with such a label; of equals, the first."""
        headings = [
            (len(block.under), index)
            for index, block in enumerate(self.blocks)
            if block.level and name.fullmatch(label(block.text))
        ]
        return self.below(min(headings)[1]) if headings else []

    def below(self, index: int) -> list[Block]:
        level, rest = self.blocks[index].level, self.blocks[index + 1 :]
        return rest[: next((n for n, b in enumerate(rest) if 0 < b.level <= level), len(rest))]

    def labelled(self, name: str) -> Iterator[Block]:
        """What follows `Name:` at the start of a line, up to the next such label."""
        start = re.compile(rf"(?:^|[|·] )[^\w\n`]{{0,4}}(?:{name}) ?[:：]\s*", re.I | re.M)
        for block in self.blocks:
            if found := start.search(block.text):
                rest = block.cut(found.end())
                end = re.search(r"\n(?=[A-Z][\w ()-]{0,24}:(?:\s|$))", rest.text)
                yield rest.cut(0, end.start() if end else None)


def label(heading: str) -> str:
    """`2. Decision Outcome:` as `decision outcome`."""
    return " ".join(re.findall(r"[^\W_]+", _NUMBERING.sub("", heading.strip().lower())))


def code_span(code: str) -> Block:
    return Block(f"`{code}`", codes=(Span(0, len(code) + 2, code),))


def joined(pieces: Iterable[Block], joint: str = "") -> Block:
    text, codes, links = "", [], []
    for index, piece in enumerate(pieces):
        text += joint if index else ""
        codes += [Span(start + len(text), end + len(text), v) for start, end, v in piece.codes]
        links += [Span(start + len(text), end + len(text), v) for start, end, v in piece.links]
        text += piece.text
    return Block(text, tuple(codes), tuple(links))


def table(rows: list[list[Block]]) -> Iterator[Block]:
    """Rows as `name: value`, whether the names run down the side or along the top."""
    names = [label(cell.text) for cell in rows[0]] if rows else []
    if len(rows) == 2 and any(name in _COLUMNS for name in names[1:]) | (len(names) > 2):
        rows = [[a._replace(line=b.line), b] for a, b in zip(*rows, strict=False)]
    for first, *others in filter(None, rows):
        joint = "" if not others else " " if first.text.endswith(":") else ": "
        row = joined([first, joined(others, "; ")], joint)
        if re.search(r"\w", row.text):
            yield row._replace(line=first.line)


def assemble(
    parts: Iterable[Block | Listing], settings: dict[str, str], remarks: Sequence[str] = ()
) -> Document:
    """Takes out the title, and tells each part which headings it stands under."""
    found = [p for p in parts if p.text.strip() or (isinstance(p, Block) and p.links)]
    title = settings.get("title", "")
    heading = _title([p for p in found if isinstance(p, Block) and p.level and p.text], title)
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
    return Document(title, settings, blocks, listings, pictures, remarks)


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
