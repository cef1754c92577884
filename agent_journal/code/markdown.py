"""Markdown: each heading is a symbol that covers its section."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial
from urllib.parse import unquote

from markdown_it import MarkdownIt
from markdown_it.token import Token

from agent_journal.code.fingerprint import compose, make_tag
from agent_journal.code.source import SourceText
from agent_journal.code.symbols import Excerpt, Interior, LazySymbol, Outline, Wanted, merged
from agent_journal.code.syntax.lexer import XML_COMMENT

_TAG = make_tag("markdown", 1)
_FRONT_MATTER = re.compile(r"\A(---|\+\+\+)[ \t]*\n(?=[\w#\"'\[]).*?\n\1[ \t]*\n", re.DOTALL)
_COMMENT = re.compile(XML_COMMENT.decode())
_EXPLICIT_ID = re.compile(r" ?\{:? ?#([^\s{}]+)[^{}]*\}$")
_WORDS_PER_WEIGHT = 2
_HOLDERS = ("list_item_open", "tr_open")


@dataclass(eq=False)
class _Section:
    title: str
    level: int
    parent: _Section | None
    first: int  # token indices: the heading, and what follows the section
    stop: int
    anchors: tuple[str, ...]  # for `Title {#id}`: the id, and the slug where it is shown as text
    name: str = ""


@cache
def _parser() -> MarkdownIt:
    return MarkdownIt("commonmark").enable(["table", "strikethrough"])


def read(source: SourceText) -> Outline:
    """The headings of a Markdown text."""
    text = source.text.decode().replace("\r", " ")
    tokens = _parser().parse(_FRONT_MATTER.sub(lambda match: "\n" * match[0].count("\n"), text))
    sections = _sections(tokens)
    _name(sections)
    by_name: dict[str, list[_Section]] = {}
    slugs: dict[str, list[str]] = {}
    seen: Counter[str] = Counter()
    for section in sections:
        slug = _slug(section.title)
        by_name.setdefault(section.name, []).append(section)
        slugs.setdefault(section.name, []).append(f"{slug}-{seen[slug]}" if seen[slug] else slug)
        slugs[section.name] += section.anchors
        seen[slug] += 1

    def span(section: _Section) -> tuple[int, int]:
        first = (tokens[section.first].map or [0])[0]
        after = tokens[section.stop].map if section.stop < len(tokens) else None
        return source.span(source.line_starts[first], source.line_starts[after[0] if after else -1])

    symbols = (
        LazySymbol(
            name,
            "heading",
            found[0].parent.name if found[0].parent else None,
            tuple(map(span, found)),
            partial(_fingerprint, tokens, found),
            aliases=tuple(slugs[name]),
        )
        for name, found in by_name.items()
    )
    return Outline(
        symbols,
        normalise=lambda typed: _slug(unquote(typed).lstrip("# ")),
        interior=lambda _: _MarkdownInterior(tokens, by_name, source),
    )


class _MarkdownInterior(Interior):
    """A piece is a paragraph, a list item, a table's row, a line of code, or a whole section."""

    def __init__(
        self, tokens: Sequence[Token], sections: dict[str, list[_Section]], source: SourceText
    ) -> None:
        self._tokens = tokens
        self._sections = sections
        self._source = source
        self._section_ends = {s.first: s.stop for found in sections.values() for s in found}

    def excerpt(self, symbol: str, wanted: Wanted) -> Excerpt | None:
        if wanted.is_name:
            return None
        ranges = [(s.first + 3, s.stop) for s in self._sections.get(symbol, ())]
        pieces = [
            piece
            for first, stop in (ranges if symbol else [(0, len(self._tokens))])
            for piece in self._pieces(first, stop, wanted.pattern())
        ]
        if not pieces:
            return None
        spans = [span for _, span in pieces]
        words = [word for own, _ in pieces for word in [*own, "\1piece"]]
        return Excerpt(_composed(words), merged(spans), sorted({first for first, _ in spans}))

    def whole(self) -> str:
        front = _FRONT_MATTER.match(self._source.text.decode())
        words = [word for token in self._tokens for word in _block(token, 0)]
        return _composed([*(front[0].split() if front else ()), *words])

    def _pieces(
        self, index: int, stop: int, pattern: re.Pattern[str]
    ) -> Iterator[tuple[list[str], tuple[int, int]]]:
        tokens, opened = self._tokens, list[int]()
        while index < stop:
            token, after = tokens[index], index + 1
            if token.nesting > 0:
                opened.append(index)
            elif token.nesting < 0:
                del opened[-1:]
            elif token.type != "inline":
                top = (token.map or [0])[0] + 1 + (token.type == "fence")
                shown = _uncommented(token.content) if token.type == "html_block" else token.content
                for number, line in enumerate(shown.split("\n"), top):
                    if pattern.search(line):
                        yield line.split(), (number, number)
            elif opened and pattern.search(_searchable(token)):
                around = (i for i in reversed(opened) if tokens[i].type in _HOLDERS)
                first = next(around, opened[-1])
                after = self._end_of(first)
                level = int(tokens[first].tag[1]) if first in self._section_ends else 0
                words = [word for each in tokens[first:after] for word in _block(each, level)]
                lines = [each.map for each in tokens[first:after] if each.map]
                starts = self._source.line_starts
                end = starts[min(max(last for _, last in lines), len(starts) - 1)]
                yield words, self._source.span(starts[lines[0][0]], end)
                del opened[opened.index(first) :]
            index = after

    def _end_of(self, opener: int) -> int:
        if opener in self._section_ends:
            return self._section_ends[opener]
        level = self._tokens[opener].level
        later = range(opener + 1, len(self._tokens))
        return next(index for index in later if self._tokens[index].level == level) + 1


def _uncommented(html: str) -> str:
    return _COMMENT.sub(lambda comment: "\n" * comment[0].count("\n"), html)


def _searchable(inline: Token) -> str:
    """The text as it is shown, and then where its links lead."""
    links = (str(url) for child in inline.children or () for url in child.attrs.values())
    return " ".join([_title(inline), *links])


def _sections(tokens: Sequence[Token]) -> list[_Section]:
    sections: list[_Section] = []
    around: list[_Section] = []
    for index, token in enumerate(tokens):
        if token.type != "heading_open" or token.level:
            continue
        level = int(token.tag[1])
        while around and around[-1].level >= level:
            around.pop().stop = index
        if title := _title(tokens[index + 1]):
            anchors: tuple[str, ...] = ()
            if (explicit := _EXPLICIT_ID.search(title)) and explicit.start():
                title, anchors = title[: explicit.start()], (explicit[1], _slug(title))
            parent = around[-1] if around else None
            around.append(_Section(title, level, parent, index, len(tokens), anchors))
            sections.append(around[-1])
    return sections


def _title(inline: Token) -> str:
    shown = (
        " " if child.type == "softbreak" else child.content
        for child in inline.children or ()
        if child.type in ("text", "code_inline", "softbreak")
    )
    return " ".join("".join(shown).split())


def _name(sections: Sequence[_Section]) -> None:
    """A heading is known by its text; one that is repeated, by its parent's name too."""
    count = Counter(section.title for section in sections)
    for section in sections:
        repeated = count[section.title] > 1 and section.parent
        section.name = f"{repeated.name}.{section.title}" if repeated else section.title


def _slug(title: str) -> str:
    """The anchor that GitHub gives a heading."""
    return re.sub(r"[^\w\- ]", "", title.lower()).replace(" ", "-")


def _fingerprint(tokens: Sequence[Token], sections: Sequence[_Section]) -> str:
    words = [
        word
        for section in sections
        for token in tokens[section.first + 3 : section.stop]
        for word in _block(token, section.level)
    ]
    return _composed(words)


def _composed(words: Sequence[str]) -> str:
    body = "\0".join(words).encode(errors="surrogatepass")
    weight = sum(not word.startswith("\1") for word in words) // _WORDS_PER_WEIGHT
    return compose(_TAG, whole=body, weight=weight, body=body)


def _block(token: Token, level: int) -> Iterator[str]:
    """What a token shows, word by word. Markup starts with a control character."""
    if token.type == "inline":
        yield from "".join(map(_inline, token.children or ())).split()
    elif token.type in ("fence", "code_block"):
        yield f"\1code {token.info.strip()}"
        yield from (line.rstrip() for line in token.content.splitlines())
    elif token.type == "html_block":
        yield from _COMMENT.sub("", token.content).split()
    elif token.type == "heading_open":
        yield f"\1heading {int(token.tag[1]) - level}"
    else:
        yield f"\1{token.type} {token.attrs.get('start', '')}"


def _inline(token: Token) -> str:
    if token.type == "text":
        return token.content
    if token.type == "softbreak":
        return " "
    if token.type == "html_inline":
        return _COMMENT.sub("", token.content)
    return f"\2{token.type}{sorted(token.attrs.items()) or ''}{token.content}\2"
