"""Markdown as a document."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import pairwise

from markdown_it import MarkdownIt
from markdown_it.token import Token

from agent_journal.adopt import documents
from agent_journal.adopt.documents import Block, Document, Listing, Span

_HTML_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_HTML_TARGET = re.compile(r"""\b(?:href|src)=["']([^"'<>]+)["']""")


def read(text: str) -> Document:
    front, text = documents.split_front_matter(text)
    return documents.assemble(_parts(parser().parse(text)), documents.settings_in(front))


def inline(text: str) -> Block:
    """A line of Markdown, such as a value of the front matter."""
    return _block(parser().parseInline(text)[0].children or ())


@cache
def parser() -> MarkdownIt:
    return MarkdownIt("commonmark", {"maxNesting": 100}).enable(["table", "strikethrough"])


def _parts(tokens: Sequence[Token]) -> Iterator[Block | Listing]:
    depth = quotes = line = 0
    rows: list[list[Block]] = []
    for before, token in pairwise([Token("", "", 0), *tokens]):
        line = token.map[0] + 1 if token.map else line
        if before.type.startswith("list_item"):
            depth += before.nesting
        elif before.type.startswith("blockquote"):
            quotes += before.nesting
        if token.type == "tr_open":
            rows.append([])
        elif token.type == "table_close":
            yield from documents.table(rows)
            rows = []
        elif token.type == "inline" and rows:
            rows[-1].append(_block(token.children or ())._replace(line=line))
        elif token.type == "paragraph_open":
            token.meta["opens_item"] = before.type == "list_item_open"
        elif token.type == "inline":
            level = int(before.tag[1]) if before.type == "heading_open" and not quotes else 0
            opens = before.meta.get("opens_item", False)
            block = _block(token.children or ())
            # A status that was crossed out is gone, but a title still heads its text.
            if level and re.fullmatch(r"(?:\S+ ){0,2}~~.+~~(?:\W*|\s*[(\[—–-].*)", token.content):
                unstruck = [each for each in token.children or () if each.tag != "s"]
                block = _block(unstruck)._replace(struck=True)
            yield block._replace(
                level=level, depth=depth, opens_item=opens, quoted=quotes > 0, line=line
            )
        elif token.type in ("fence", "code_block"):
            language = "".join(token.info.lower().split()[:1])
            yield Listing(language, token.content, line + (token.type == "fence"))
        elif token.type == "html_block":
            yield Block("", links=tuple(_targets(token.content, 0)), line=line)


def _block(tokens: Sequence[Token]) -> Block:
    text, struck, opened, bold = "", 0, 0, 0
    opens_bold = False
    codes: list[Span] = []
    links: list[Span] = []
    for token in tokens:
        if token.tag == "s":
            struck += token.nesting
        elif struck:
            continue
        elif token.type == "strong_open":
            opens_bold = not text
        elif token.type == "strong_close" and opens_bold:
            bold = len(text)
        elif token.type == "text":
            text += token.content
        elif token.type == "code_inline":
            codes.append(Span(len(text), len(text) + len(token.content) + 2, token.content))
            text += f"`{token.content}`"
        elif token.type in ("softbreak", "hardbreak") or token.content.lower().startswith("<br"):
            text += "\n"
        elif token.type == "link_open":
            opened = len(links)
            links.append(Span(len(text), len(text), str(token.attrs["href"])))
        elif token.type == "link_close" and links:
            links[opened] = links[opened]._replace(end=len(text))
        elif token.type == "image":
            links.append(Span(len(text), len(text), str(token.attrs["src"])))
        elif token.type == "html_inline":
            links += _targets(token.content, len(text))
    return Block(text, tuple(codes), tuple(links), bold=bold)


def _targets(html: str, at: int) -> list[Span]:
    return [Span(at, at, target) for target in _HTML_TARGET.findall(_HTML_COMMENT.sub("", html))]
