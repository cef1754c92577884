"""YAML, with any number of documents."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import partial

import tree_sitter_yaml
from tree_sitter import Node

from agent_journal.code.data import syntax_errors, values
from agent_journal.code.data.values import Value
from agent_journal.code.data.yaml_scalars import scalar
from agent_journal.code.source import SourceText
from agent_journal.code.symbols import Outline
from agent_journal.code.syntax.lexer import Lexer
from agent_journal.code.syntax.parsing import grammar_tag, parse
from agent_journal.code.syntax.repair import blanked, find_unparsed_blocks
from agent_journal.code.syntax.table import LanguageTable, name_text, named_children, text

_GRAMMAR = tree_sitter_yaml.language
_LEXER = Lexer(rb"(?<!\S)#[^\n]*", rb'"[^"\n]*"')
_ENTRY = re.compile(rb"[ \t]*[-?#%\]}\n]|[^\n]*:\s")
_BLOCK_PREFIX = re.compile(rb"(?<![^\n\r])[-?: \t]+")
_MAX_COLUMNS = 120
_PAIRS = ("block_mapping_pair", "flow_pair")


def read(source: SourceText) -> Outline:
    """The key paths of a YAML text."""
    if source.binary or not _parsable(source.text):
        return Outline([], in_doubt=lambda name: True)
    root = parse(_GRAMMAR, source.text)
    errors: list[tuple[int, int]] = []
    for parses in (_parses, _parses_as_collection):
        if root.has_error:
            blocks = find_unparsed_blocks(source.text, _LEXER, partial(parses, source))
            errors = [(block.start, block.end) for block in blocks]
            # The grammar counts columns itself, so the blocks are blanked, not skipped.
            root = parse(_GRAMMAR, blanked(source.text, errors))
    errors += [(0, len(source.text))] if root.has_error else []
    documents = [
        _document(node, source) for node in named_children(root) if node.type == "document"
    ]
    for document in documents:
        syntax_errors.mark(document, errors, source)
    in_doubt = partial(values.mentioned, errors, source)
    return values.outline(documents, grammar_tag(_GRAMMAR), source, in_doubt)


def _parsable(source: bytes) -> bool:
    """The scanner crashes beyond 250 levels of blocks, and a column can start two of them."""
    columns: set[int] = set()
    for prefix in set(_BLOCK_PREFIX.findall(source)):
        columns.update(indicator.end() for indicator in re.finditer(rb"[ \t]+", prefix))
    return len(columns) < _MAX_COLUMNS


# What is needed to find the comments.
TABLE = LanguageTable(grammar=_GRAMMAR, lexer=_LEXER, parsable=_parsable, definitions={})


def _parses(source: SourceText, ranges: Sequence[tuple[int, int]]) -> bool:
    return not parse(_GRAMMAR, b"".join(source.text[a:b] for a, b in ranges)).has_error


def _parses_as_collection(source: SourceText, ranges: Sequence[tuple[int, int]]) -> bool:
    """A key without its colon parses as a scalar when it is tried alone."""
    entries = all(_ENTRY.match(source.text, start) for start, _ in ranges)
    return entries and _parses(source, ranges)


def _document(root: Node, source: SourceText) -> Value:
    document = Value([root.byte_range], "null")
    anchors: dict[str, Value] = {}
    tags: list[tuple[Value, str]] = []
    pending = [(document, node) for node in reversed(named_children(root))]
    while pending:
        value, node = pending.pop()
        kind = node.type
        if kind in ("block_node", "flow_node", "block_sequence_item"):
            pending += ((value, child) for child in reversed(named_children(node)))
        elif kind == "anchor":
            anchors[name_text(node)[1:]] = value
        elif kind == "alias":
            value.content, value.same_as = (
                f"alias:{name_text(node)}",
                anchors.get(name_text(node)[1:]),
            )
        elif kind == "tag":
            tags.append((value, name_text(node)))
        elif kind.endswith("_scalar"):
            value.content = scalar(node, source)
        elif kind.endswith(("_mapping", "_sequence")) or kind in _PAIRS:
            value.content = "list" if kind.endswith("_sequence") else "map"
            pending += reversed(
                _members(value, [node] if kind in _PAIRS else named_children(node), source)
            )
    for value, tag in tags:
        value.content = f"{tag} {value.content}"
    return document


def _members(container: Value, nodes: list[Node], source: SourceText) -> list[tuple[Value, Node]]:
    """Add a collection's members; return each with the node that holds its value."""
    found = []
    for position, node in enumerate(nodes):
        member = Value([(node.start_byte, _end(node))], "null")
        inner: Node | None = node
        if container.content == "list":
            key = str(position)
        elif node.type in _PAIRS:
            key = _key(node.child_by_field_name("key"), source)
            inner = node.child_by_field_name("value")
        else:
            key, inner = _key(node, source), None
        while key in container.members:  # repeated merge keys, mostly
            key += "'"
        container.members[key] = member
        found += [(member, inner)] if inner else []
    return found


def _key(node: Node | None, source: SourceText) -> str:
    last = named_children(node)[-1:] if node else []
    if last and last[0].type.endswith("quote_scalar"):
        return scalar(last[0], source).partition(":")[2]
    return " ".join(text(last[0] if last else node).decode(errors="replace").split())


def _end(node: Node) -> int:
    """Where a node ends, without the comments after it that the grammar counts as its own."""
    while node.type.startswith("block_") and node.type != "block_scalar" and named_children(node):
        node = [child for child in node.children if child.type != "comment"][-1]
    return node.end_byte
