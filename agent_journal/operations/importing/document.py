"""Markdown as a flat list of blocks, each knowing its headings, code spans and links."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from markdown_it import MarkdownIt
from markdown_it.token import Token

from agent_journal.store import yaml_reader

_FRONT_MATTER = re.compile(
    r"\A\s*(?:---|\+\+\+)[ \t]*\n(.*?\n)??(?:---|\+\+\+)[ \t]*$", re.S | re.M
)
_SETTING = re.compile(r"^([A-Za-z][\w -]{0,40}?)[ \t]*[:=][ \t]*(.*)$", re.MULTILINE)
_NUMBERING = re.compile(r"^(?:\d+(?:\.\d+)*|[ivx]+(?=[.)]))[.)]?\s+")
_COLUMNS = ("status", "date")
_SECTIONS = (*_COLUMNS, "context", "context and problem statement", "decision", "summary")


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


class Document(NamedTuple):
    title: str
    settings: dict[str, str]  # the front matter, by label
    blocks: list[Block]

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


def parse(text: str) -> Document:
    settings: dict[str, str] = {}
    front = _FRONT_MATTER.match(text)
    # A page may open with a rule, and have another further down.
    if front and _SETTING.search(front[1] or "") and not re.search(r"\n\n#+ ", front[1]):
        settings, text = _settings(front[1]), text[front.end() :]
    blocks = list(_blocks(_parser().parse(text)))
    first = next((block for block in blocks if block.level), None)
    title = settings.get("title", "")
    if first and label(first.text) not in _SECTIONS and (first.level == 1 or not title):
        title = first.text
    else:
        first = None
    above: list[Block] = []
    placed = []
    for block in blocks:
        if block is first:
            continue
        while block.level and above and above[-1].level >= block.level:
            above.pop()
        placed.append(block._replace(under=tuple(label(heading.text) for heading in above)))
        if block.level:
            above.append(block)
    return Document(" ".join(title.split()), settings, placed)


def inline(text: str) -> Block:
    """A line of Markdown, such as a value of the front matter."""
    return _block(_parser().parseInline(text)[0].children or ())


@cache
def _parser() -> MarkdownIt:
    return MarkdownIt("commonmark").enable(["table", "strikethrough"])


def _settings(text: str) -> dict[str, str]:
    try:
        tree = yaml_reader.load(text).tree
    except yaml_reader.Unreadable:
        tree = None
    if not isinstance(tree, dict):  # one bad line, or TOML, still leaves the others readable
        tree = {key: value.strip().strip("\"'") for key, value in _SETTING.findall(text)}
    return {
        label(key): value if isinstance(value, str) else ", ".join(map(str, value))
        for key, value in tree.items()
    }


def _blocks(tokens: Sequence[Token]) -> Iterator[Block]:
    depth = quotes = 0
    rows: list[list[Sequence[Token]]] = []
    for before, token in pairwise(tokens):
        if before.type.startswith("list_item"):
            depth += before.nesting
        elif before.type.startswith("blockquote"):
            quotes += before.nesting
        if token.type == "tr_open":
            rows.append([])
        elif token.type == "table_close":
            yield from _table(rows)
            rows = []
        elif token.type == "inline" and rows:
            rows[-1].append(token.children or ())
        elif token.type == "paragraph_open":
            token.meta["opens_item"] = before.type == "list_item_open"
        elif token.type == "inline" and (block := _block(token.children or ())).text.strip():
            level = int(before.tag[1]) if before.type == "heading_open" and not quotes else 0
            opens = before.meta.get("opens_item", False)
            yield block._replace(level=level, depth=depth, opens_item=opens, quoted=quotes > 0)


def _table(rows: list[list[Sequence[Token]]]) -> Iterator[Block]:
    """Rows as `name: value`, whether the names run down the side or along the top."""
    names = [label(_block(cell).text) for cell in rows[0]]
    if len(rows) == 2 and any(name in _COLUMNS for name in names[1:]) | (len(names) > 2):
        rows = [list(pair) for pair in zip(*rows, strict=False)]
    for first, *others in rows:
        tokens = list(first)
        for index, cell in enumerate(others):
            joint = "; " if index else " " if _block(first).text.endswith(":") else ": "
            tokens += [Token("text", "", 0, content=joint), *cell]
        if re.search(r"\w", (block := _block(tokens)).text):
            yield block


def _block(tokens: Sequence[Token]) -> Block:
    text, struck = "", 0
    codes: list[Span] = []
    links: list[Span] = []
    for token in tokens:
        if token.tag == "s":
            struck += token.nesting
        elif struck:
            continue
        elif token.type == "text":
            text += token.content
        elif token.type == "code_inline":
            codes.append(Span(len(text), len(text) + len(token.content) + 2, token.content))
            text += f"`{token.content}`"
        elif token.type in ("softbreak", "hardbreak") or token.content.lower().startswith("<br"):
            text += "\n"
        elif token.type == "link_open":
            links.append(Span(len(text), len(text), str(token.attrs["href"])))
        elif token.type == "link_close" and links:
            links[-1] = links[-1]._replace(end=len(text))
    return Block(text, tuple(codes), tuple(links))
