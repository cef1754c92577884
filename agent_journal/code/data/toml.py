"""TOML."""

from __future__ import annotations

import tomllib
from collections.abc import Iterator, Sequence
from functools import partial

import tree_sitter_toml
from tree_sitter import Node

from agent_journal.code.data import damage, values
from agent_journal.code.data.values import Value
from agent_journal.code.source import Source
from agent_journal.code.symbols import Outline
from agent_journal.code.syntax.lexer import HASH_COMMENTS, QUOTED, TRIPLE_QUOTED, Lexer
from agent_journal.code.syntax.parsing import grammar_tag, parse, parse_only
from agent_journal.code.syntax.repair import find_holes, without
from agent_journal.code.syntax.table import operands, text

_GRAMMAR = tree_sitter_toml.language
_REVISION = 1
_LEXER = Lexer(HASH_COMMENTS, TRIPLE_QUOTED + rb"|'''(?s:.*?)'''|'[^'\n]*'|" + QUOTED)


def read(source: Source) -> Outline:
    """The key paths of a TOML text."""
    root = parse(_GRAMMAR, source.text)
    faults: list[tuple[int, int]] = []
    doubtful = faults
    if root.has_error:
        holes = find_holes(source.text, _LEXER, partial(_sound, source))
        root = parse_only(_GRAMMAR, source.text, source, without(holes, len(source.text)))
        faults += [(hole.start, hole.end) for hole in holes]
        if any(source.text.startswith(b"[", start) for start, _ in faults) or root.has_error:
            doubtful = [(0, len(source.text))]  # a broken header misplaces the keys under it
    document = Value([])
    _fill(document, root)
    damage.mark(document, faults, source)
    in_doubt = partial(values.mentioned, doubtful, source)
    return values.outline([document], grammar_tag(_GRAMMAR, _REVISION), source, in_doubt)


def _sound(source: Source, stretches: Sequence[tuple[int, int]]) -> bool:
    return not parse(_GRAMMAR, b"".join(source.text[a:b] for a, b in stretches)).has_error


def _fill(document: Value, root: Node) -> None:
    pending = [(document, node) for node in reversed(operands(root))]
    while pending:
        holder, node = pending.pop()
        parts = operands(node)
        if node.type in ("table", "table_array_element") and parts:
            extent = (node.start_byte, max(parts[-1].end_byte, node.start_byte + 1))
            table = _descend(holder, parts[0], extent)
            if node.type == "table_array_element":
                table.content = "list"
                table = table.members.setdefault(str(len(table.members)), Value([extent]))
            pending += ((table, pair) for pair in reversed(parts[1:]))
        elif node.type == "pair" and len(parts) == 2:
            extent = (node.start_byte, parts[1].end_byte)
            pending.append((_descend(holder, parts[0], extent), parts[1]))
        elif node.type == "inline_table":
            pending += ((holder, pair) for pair in reversed(parts))
        elif node.type == "array":
            holder.content = "list"
            holder.members = {str(i): Value([item.byte_range]) for i, item in enumerate(parts)}
            pending += zip(holder.members.values(), parts, strict=True)
        elif holder is not document:
            holder.content = _scalar(node)


def _descend(holder: Value, key: Node, extent: tuple[int, int]) -> Value:
    """The value at a dotted key, made if need be. Through an array of tables, its last one."""
    for name in _keys(key):
        if holder.content == "list" and holder.members:
            holder = next(reversed(holder.members.values()))
            holder.ranges.append(extent)
        holder = holder.members.setdefault(name, Value([]))
        holder.ranges.append(extent)
    return holder


def _keys(key: Node) -> Iterator[str]:
    pending = [key]
    while pending:
        node = pending.pop()
        if node.type == "dotted_key":
            pending += reversed(operands(node))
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
