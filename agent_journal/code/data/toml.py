"""TOML."""

from __future__ import annotations

import re
import tomllib
from collections.abc import Iterator, Sequence
from functools import partial

import tree_sitter_toml
from tree_sitter import Node

from agent_journal.code.data import values
from agent_journal.code.data.paths import Value
from agent_journal.code.source import SourceText
from agent_journal.code.symbols import Outline
from agent_journal.code.syntax.lexer import HASH_COMMENTS, QUOTED, TRIPLE_QUOTED, Lexer
from agent_journal.code.syntax.parsing import grammar_tag, parse, parse_only
from agent_journal.code.syntax.repair import find_unparsed_blocks, ranges_between
from agent_journal.code.syntax.tree import named_children, text

_GRAMMAR = tree_sitter_toml.language
_LEXER = Lexer(HASH_COMMENTS, TRIPLE_QUOTED + rb"|'''(?s:.*?)'''|'[^'\n]*'|" + QUOTED)
_SHORT_TIME = re.compile(
    rb"(?<![-+:])(?<!\d )(?:\d{4}-\d\d-\d\d[Tt ])?\d\d:\d\d(?![:\d])(?:[Zz]|[-+]\d\d:\d\d)?"
)


def read(source: SourceText) -> Outline:
    """The key paths of a TOML text."""
    has_error = parse(_GRAMMAR, source.text).has_error
    return read_as(source, _as_version_1_0(source.text) if has_error else source.text)


def read_as(source: SourceText, seen: bytes) -> Outline:
    """The same, given the text that the grammar is shown."""
    root = parse(_GRAMMAR, source.text, seen)
    errors: list[tuple[int, int]] = []
    doubtful = errors
    if root.has_error:
        blocks = find_unparsed_blocks(seen, _LEXER, partial(_parses, seen))
        root = parse_only(_GRAMMAR, source.text, source, ranges_between(blocks, len(seen)), seen)
        errors += [(block.start, block.end) for block in blocks]
        if any(source.text.startswith(b"[", start) for start, _ in errors) or root.has_error:
            doubtful = [(0, len(source.text))]  # a broken header misplaces the keys under it
    document = Value([])
    _fill(document, root)
    values.mark_errors(document, errors, source)
    in_doubt = partial(values.mentioned, doubtful, source)
    return values.outline([document], grammar_tag(_GRAMMAR), source, in_doubt)


def _as_version_1_0(source: bytes) -> bytes:
    """What the grammar is shown for TOML 1.1's escapes, short times and tables on several lines."""
    result, end = bytearray(source), 0
    tables: list[list[tuple[int, int]]] = []  # for each open one, what to blank once it is closed
    before = b""
    for token in _LEXER.scan(source, 0, len(source)):
        if token.lastgroup == "comment":
            continue
        start = token.start()
        if tables:
            tables[-1].append((end - (before == b"," and token[0] == b"}"), start))
        if token[0] == b"{":
            tables.append([])
        elif token[0] == b"}" and tables:
            for first, stop in tables.pop():
                result[first:stop] = b" " * (stop - first)
        elif token[0].startswith(b'"'):
            result[start : token.end()] = re.sub(rb"(\\\\)|\\[ex]", _known_escape, token[0])
        elif token.lastgroup == "word" and (time := _SHORT_TIME.match(source, start)):
            result[start : time.end()] = b"1" * len(time[0])
        before, end = token[0], token.end()
    return bytes(result)


def _known_escape(match: re.Match[bytes]) -> bytes:
    return match[1] or rb"\n"


def _parses(source: bytes, ranges: Sequence[tuple[int, int]]) -> bool:
    return not parse(_GRAMMAR, b"".join(source[a:b] for a, b in ranges)).has_error


def _fill(document: Value, root: Node) -> None:
    pending = [(document, node) for node in reversed(named_children(root))]
    while pending:
        container, node = pending.pop()
        parts = named_children(node)
        if node.type in ("table", "table_array_element") and parts:
            extent = (node.start_byte, max(parts[-1].end_byte, node.start_byte + 1))
            table = _descend(container, parts[0], extent)
            if node.type == "table_array_element":
                table.content = "list"
                table = table.members.setdefault(str(len(table.members)), Value([extent]))
            pending += ((table, pair) for pair in reversed(parts[1:]))
        elif node.type == "pair" and len(parts) == 2:
            extent = (node.start_byte, parts[1].end_byte)
            pending.append((_descend(container, parts[0], extent), parts[1]))
        elif node.type == "inline_table":
            pending += ((container, pair) for pair in reversed(parts))
        elif node.type == "array":
            container.content = "list"
            container.members = {str(i): Value([item.byte_range]) for i, item in enumerate(parts)}
            pending += zip(container.members.values(), parts, strict=True)
        elif container is not document:
            container.content = _scalar(node)


def _descend(container: Value, key: Node, extent: tuple[int, int]) -> Value:
    """The value at a dotted key, made if need be. Through an array of tables, its last one."""
    for name in _keys(key):
        if container.content == "list" and container.members:
            container = next(reversed(container.members.values()))
            container.ranges.append(extent)
        container = container.members.setdefault(name, Value([]))
        container.ranges.append(extent)
    return container


def _keys(key: Node) -> Iterator[str]:
    pending = [key]
    while pending:
        node = pending.pop()
        if node.type == "dotted_key":
            pending += reversed(named_children(node))
        elif node.type == "quoted_key":
            yield _scalar(node).partition(":")[2]
        else:
            yield text(node).decode(errors="replace")


def _scalar(node: Node) -> str:
    spelled = text(node).decode(errors="replace")
    if node.type == "float":
        return values.number(spelled)
    try:
        value = tomllib.loads(f"value = {spelled}")["value"]
        return f"text:{value}" if isinstance(value, str) else f"{node.type}:{value}"
    except (ValueError, RecursionError):
        return f"malformed:{spelled}"
