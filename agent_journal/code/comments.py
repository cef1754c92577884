"""A file's text without its comments. Parsers load when a file first needs them."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from agent_journal.code import formats
from agent_journal.code.comment_patterns import BY_FAMILY, BY_NAME, TEMPLATES, Syntax
from agent_journal.code.fingerprint import FIRST, NEWEST
from agent_journal.code.source import SourceText
from agent_journal.code.symbols import ByteRange
from agent_journal.code.syntax.lexer import XML_COMMENT, Lexer
from agent_journal.code.syntax.parsing import Node, has_syntax_error, parse
from agent_journal.code.syntax.table import LanguageTable


class Comments(NamedTuple):
    ranges: list[tuple[int, int]]  # in bytes, in order, and apart from each other
    unsure: bool = False  # the text is malformed, so it may hold more


_HEAD_SIZE = 8000  # as much as git looks at
_CHARACTERS_PER_STRAY_NUL = 100
_CONTROL = re.compile(rb"[\x01-\x08\x0e-\x1a\x1c-\x1f]")


class CodeText(NamedTuple):
    text: str  # as `decoded` gives it, with a space for each character of a comment
    unsure: bool  # the file is malformed, so some of what is left may be a comment
    comments: list[ByteRange]  # where they were


def decoded(content: bytes) -> str | None:
    """A file's text with LF line ends, and one after its last line; None for a binary file."""
    head = SourceText(content[:_HEAD_SIZE]).text
    nuls = head.count(b"\0")
    # A stray NUL in a string must not hide a source file from the rules.
    if nuls and (nuls * _CHARACTERS_PER_STRAY_NUL > len(head) or _CONTROL.search(head)):
        return None
    source = SourceText(content)
    return None if source.binary else source.text.decode()


def without_comments(path: str, content: bytes, *, for_pins: bool = False) -> CodeText:
    """A file's text with comments and docstrings blanked. An unknown kind of file has none.

    Pins of lines must not change when a language gains a parser, so `for_pins` does without that.
    """
    source = formats.source_text(path, content)
    comments = Comments([], unsure=True) if source.binary else _find(path, source.text, for_pins)
    pieces, position = [], 0
    for start, end in comments.ranges:
        lines = source.text[start:end].decode().split("\n")
        pieces += [source.text[position:start].decode(), "\n".join(" " * len(x) for x in lines)]
        position = end
    text = "".join([*pieces, source.text[position:].decode()])
    return CodeText(text, comments.unsure, comments.ranges)


def _find(path: str, text: bytes, for_pins: bool = False) -> Comments:
    family = formats.family(path)
    has_parser = formats.in_force(path, text, FIRST if for_pins else NEWEST) is not None
    language = formats.language(path, text) if has_parser else None
    if language and language.parser_finds_comments:
        return _by_parser(language.table, text)
    if family == "yaml":
        from agent_journal.code.data import yaml

        return _by_parser(yaml.TABLE, text)
    return _in_markdown(text) if family == "markdown" else _by_patterns(path, text)


# Comments and docstrings that a parser finds.


_SHEBANGS = ("hash_bang_line", "shebang", "shebang_line")


def _by_parser(table: LanguageTable, text: bytes) -> Comments:
    if not table.parsable(text):
        return Comments([], unsure=True)
    seen = prepared = table.prepare(text)
    root = parse(table.grammar, prepared)
    if has_syntax_error(root) and (seen := table.grammar_workaround(prepared, root)) != prepared:
        root = parse(table.grammar, prepared, seen)
    nodes = list(_comment_nodes(root, table))
    unsure = has_syntax_error(root) or _stops_early(root, seen)
    ranges = _confirmed(nodes, table.lexer, text) if unsure else [n.byte_range for n in nodes]
    if seen != text:  # a workaround may have blanked some comments already
        hidden = _scanned(table.lexer, text, 0, len(text))
        ranges += ((start, end) for start, end in hidden if seen[start:end].isspace())
    if table.skipped_branches:
        lexer = replace(table.lexer, directives=Lexer.directives)
        for start, end in table.skipped_branches(text)[1]:
            ranges += _scanned(lexer, text, start, end)
    return Comments(_apart(ranges), unsure)


def _stops_early(root: Node, text: bytes) -> bool:
    """Kotlin's grammar can skip the rest of a script without reporting an error."""
    end = max((child.end_byte for child in root.children), default=0)
    return bool(text[end:].strip(b" \t\r\n\f;"))


def _comment_nodes(root: Node, table: LanguageTable) -> Iterator[Node]:
    pending = [root]
    while pending:
        parent = pending.pop()
        for node in parent.named_children:
            if (
                node.type.endswith("comment")
                or node.type in _SHEBANGS
                or (table.is_docstring(node) and not (parent.is_error or node.has_error))
            ):
                yield node
            else:
                pending.append(node)


def _confirmed(nodes: list[Node], lexer: Lexer, text: bytes) -> list[ByteRange]:
    """A parser that recovers from an error can take code for a comment, so the lexer must agree."""
    comment_starts, docstring_ends = set(), set()
    doubtful_until = 0
    for token in lexer.scan(text, 0, len(text)):
        if token.start() < doubtful_until:
            continue
        if token.lastgroup == "comment":
            comment_starts.add(token.start())
        elif token.lastgroup == "string":
            # After an unclosed string, one seems to end where the next one's text begins.
            if text[token.end() : token.end() + 1].isspace():
                docstring_ends.add(token.end())
        elif token[0] in b"\"'`":
            doubtful_until = text.index(b"\n", token.start())
    return [
        node.byte_range
        for node in nodes
        if node.start_byte in comment_starts
        or node.end_byte in docstring_ends
        or node.type in _SHEBANGS
    ]


def _scanned(lexer: Lexer, text: bytes, start: int, end: int) -> Iterator[ByteRange]:
    return (token.span() for token in lexer.scan(text, start, end) if token.lastgroup == "comment")


def _apart(ranges: list[ByteRange]) -> list[ByteRange]:
    """The ranges in order, without those that begin inside another."""
    result: list[ByteRange] = []
    for start, end in sorted(ranges):
        if not result or start >= result[-1][1]:
            result.append((start, end))
    return result


# Comments that are found by the patterns for a kind of file.


# Endings that say nothing of the syntax, as in `.env.example` and `config.h.in`.
_COPIES = (".in", ".example", ".sample", ".dist", ".template", ".default", ".local")
_INTERPRETER = re.compile(rb"#![ \t]*(?:\S*/)?(?:env[ \t]+(?:-\S+[ \t]+)*)?([a-z]+)")


def _by_patterns(path: str, text: bytes) -> Comments:
    """A page's scripts and styles are read as if they were files."""
    syntax = _syntax(path, text)
    if syntax is None:
        return Comments([])
    ranges: list[tuple[int, int]] = []
    unsure = False
    pattern = f"(?P<comment>{syntax.comments})|{syntax.literals}"
    for token in re.finditer(pattern.encode(), text, re.MULTILINE):
        if token.end() == len(text):  # only what is never closed takes in the last line break
            unsure = True
        elif token["comment"]:
            ranges.append(token.span())
        elif token.lastgroup == "embedded":
            inner = _find(_embedded_name(token), token["embedded"] + b"\n")
            offset = token.start("embedded")
            ranges += ((offset + start, offset + end) for start, end in inner.ranges)
            unsure |= inner.unsure
    return Comments(ranges, unsure)


def _syntax(path: str, text: bytes) -> Syntax | None:
    from agent_journal.code.manifests import is_manifest

    name = path.rpartition("/")[2].lower()
    if name.endswith((".txt", ".in", ".pip")) and is_manifest(path):
        return BY_NAME["requirements.txt"]
    stem, dot, ending = name.rpartition(".")
    if template := TEMPLATES.get(dot + ending):
        inner = _by_name(stem) or Syntax("(?!)")
        return Syntax(f"{template}|{inner.comments}", inner.literals)
    if found := _by_name(name) or (_by_name(stem) if name.endswith(_COPIES) else None):
        return found
    interpreter = _INTERPRETER.match(text[:200])
    return BY_NAME.get(f"#!{interpreter[1].decode()}") if interpreter else None


def _by_name(name: str) -> Syntax | None:
    """By the whole name, by its ending, or by its start, as in `Dockerfile.dev`."""
    ending, start = name[name.rfind(".") :], name[: name.find(".", 1)] + ".*"
    return (
        BY_NAME.get(name)
        or BY_FAMILY.get(formats.family(name) or "")
        or BY_NAME.get(ending if "." in name else "")
        or BY_NAME.get(start if "." in name[1:] else f"{name}.*")
    )


def _embedded_name(element: re.Match[bytes]) -> str:
    """The name of a file that holds what a `<script>` or `<style>` element holds."""
    attributes = element["attributes"].decode().lower()
    if language := re.search(r"""\blang=["']?(tsx?|jsx?|s[ac]ss|less)\b""", attributes):
        return f".{language[1]}"
    if element["tag"].lower() == b"style":
        return ".css"
    is_script = not re.search(
        r"""\btype=(?!["']?(?:module|\w+/(?:javascript|babel)))""", attributes
    )
    return ".js" if is_script else ".txt"


# The HTML comments of a Markdown text. In a code block or span they are text.


_MARKDOWN_TOKEN = (
    # At the start of a line, a comment may run over several paragraphs.
    rb"(?m:^ {0,3})(?P<block>" + XML_COMMENT + rb")"
    rb"|(?P<inline><!--(?:(?!-->|<!--|\n\n)(?s:.))*+-->)"
    rb"|\\[<`\\]|(?P<ticks>`++)(?:(?:[^`\n]|\n(?!\n)|(?!(?P=ticks)(?!`))`++)*+(?P=ticks))?"
)


def _in_markdown(text: bytes) -> Comments:
    if b"<!--" not in text:
        return Comments([])
    from markdown_it import MarkdownIt

    lines = text.split(b"\n")
    parser = MarkdownIt("commonmark").disable("inline")
    for token in parser.parse(text.decode().replace("\r", " ")):
        if token.type in ("fence", "code_block") and token.map:
            first, stop = token.map
            lines[first:stop] = [b" " * len(line) for line in lines[first:stop]]
    tokens = re.finditer(_MARKDOWN_TOKEN, b"\n".join(lines))
    ranges = [found.span(kind) for found in tokens for kind in ("block", "inline") if found[kind]]
    if ranges and ranges[-1][1] == len(text):
        return Comments(ranges[:-1], unsure=True)
    return Comments(ranges)
