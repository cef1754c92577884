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
from agent_journal.code.symbols import LazySymbol, Outline

_TAG = make_tag("markdown", 1)
_FRONT_MATTER = re.compile(r"\A(---|\+\+\+)[ \t]*\n(?=[\w#\"'\[]).*?\n\1[ \t]*\n", re.DOTALL)
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_EXPLICIT_ID = re.compile(r" ?\{:? ?#([^\s{}]+)[^{}]*\}$")
_WORDS_PER_WEIGHT = 2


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
    return Outline(symbols, normalise=lambda typed: _slug(unquote(typed).lstrip("# ")))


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
