"""YAML, with any number of documents."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import partial

from tree_sitter import Node

from agent_journal.code.data import MISSING, ParseError, Setting, outline
from agent_journal.code.data.outline import Value
from agent_journal.code.source import SourceText
from agent_journal.code.symbols import ByteRange, Outline
from agent_journal.code.syntax import tree
from agent_journal.code.syntax.lexer import Lexer
from agent_journal.code.syntax.repair import blanked, find_unparsed_blocks
from agent_journal.code.syntax.table import LanguageTable
from agent_journal.code.syntax.tree import enclosing, name_text, named_children, text

_GRAMMAR = "tree_sitter_yaml"
_LEXER = Lexer(rb"(?<!\S)#[^\n]*", rb'"[^"\n]*"')
_ENTRY = re.compile(rb"[ \t]*[-?#%\]}\n]|[^\n]*:\s")
_BLOCK_PREFIX = re.compile(rb"(?<![^\n\r])[-?: \t]+")
_MAX_COLUMNS = 120
_PAIRS = ("block_mapping_pair", "flow_pair")
_ESCAPE = re.compile(r"\\(x\w\w|u\w{4}|U\w{8}|\n[ \t\n]*|.)|[ \t]*\n[ \t\n]*")
_ESCAPES = dict(zip("0abtnvfreN_LP", "\0\a\b\t\n\v\f\r\x1b\x85\xa0\u2028\u2029", strict=True))
_LINE = re.compile(rb".*\n")
_BLANK_LINES = re.compile(rb"(?: *+\n)++")
_FIRST_INDENT = re.compile(rb"(?: *+\n)*+( *+).")
_DOCUMENT_MARK = re.compile(rb"(?:---|\.\.\.)\s")
_FOLDED_LINE = re.compile(r"(?m)^([^ \t\n].*+)\n(\n*+)(?=[^ \t\n])")


def read(source: SourceText) -> Outline:
    """The key paths of a YAML text."""
    if source.binary or not _parsable(source.text):
        return Outline([], in_doubt=lambda name: True)
    documents, errors = _documents(source)
    return outline.of_documents(documents, tree.grammar_tag(_GRAMMAR), source, errors, errors)


def parse(text: str, *, skip_errors: bool = False) -> Setting:
    """The first document, as texts with their lines. Raises ParseError."""
    source = SourceText(text.encode())
    if not _parsable(source.text):
        raise ParseError("it is nested too deeply")
    documents, errors = _documents(source)
    if errors and not skip_errors:
        raise ParseError("it is not valid YAML", source.line(errors[0][0]))
    return outline.as_setting(documents[0], source) if documents else MISSING


def _documents(source: SourceText) -> tuple[list[Value], list[ByteRange]]:
    """The documents without what does not parse, and where that is."""
    root = tree.parse(_GRAMMAR, source.text)
    errors: list[tuple[int, int]] = []
    for parses in (_parses, _parses_as_collection):
        if root.has_error:
            blocks = find_unparsed_blocks(source.text, _LEXER, partial(parses, source))
            errors = [(block.start, block.end) for block in blocks]
            # The grammar counts columns itself, so the blocks are blanked, not skipped.
            root = tree.parse(_GRAMMAR, blanked(source.text, errors))
    errors += [(0, len(source.text))] if root.has_error else []
    nodes = (node for node in named_children(root) if node.type == "document")
    return [_document(node, source) for node in nodes], errors


def _parsable(source: bytes) -> bool:
    """The scanner crashes beyond 250 levels of blocks, and a column can start two of them."""
    columns: set[int] = set()
    for prefix in set(_BLOCK_PREFIX.findall(source)):
        columns.update(indicator.end() for indicator in re.finditer(rb"[ \t]+", prefix))
    return len(columns) < _MAX_COLUMNS


# What is needed to find the comments.
TABLE = LanguageTable(grammar=_GRAMMAR, lexer=_LEXER, parsable=_parsable, definitions={})


def _parses(source: SourceText, ranges: Sequence[tuple[int, int]]) -> bool:
    return not tree.parse(_GRAMMAR, b"".join(source.text[a:b] for a, b in ranges)).has_error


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
            value.content = f"alias:{name_text(node)}"
            value.same_as = anchors.get(name_text(node)[1:])
        elif kind == "tag":
            tags.append((value, name_text(node)))
        elif kind.endswith("_scalar"):
            value.content = _scalar(node, source)
            value.scalar = value.text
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
        return _scalar(last[0], source).partition(":")[2]
    return " ".join(text(last[0] if last else node).decode(errors="replace").split())


def _end(node: Node) -> int:
    """Where a node ends, without the comments after it that the grammar counts as its own."""
    while node.type.startswith("block_") and node.type != "block_scalar" and named_children(node):
        node = [child for child in node.children if child.type != "comment"][-1]
    return node.end_byte


def _scalar(node: Node, source: SourceText) -> str:
    """The scalar's type and canonical text, by YAML 1.2's core schema."""
    spelled = text(node).decode(errors="replace")
    if node.type == "block_scalar":
        return "text:" + _block(node, source)
    if node.type == "single_quote_scalar":
        return "text:" + _folded(spelled[1:-1]).replace("''", "'")
    if node.type == "double_quote_scalar":
        return "text:" + _ESCAPE.sub(_unescape, spelled[1:-1])
    kind = next((inner.type for inner in named_children(node)), "")
    if kind == "null_scalar":
        return "null"
    # Many readers still follow YAML 1.1, where these are booleans unless quoted.
    if kind == "boolean_scalar" or spelled.lower() in ("yes", "no", "on", "off"):
        return f"word:{spelled.lower()}"
    # A leading zero may mean octal.
    if kind in ("integer_scalar", "float_scalar") and not re.match(r"0\w", spelled):
        return outline.number(spelled)
    return f"number:{spelled}" if kind == "integer_scalar" else "text:" + _folded(spelled)


def _fold(match: re.Match[str]) -> str:
    return "\n" * (match[0].count("\n") - 1) or " "


def _folded(spelled: str) -> str:
    return re.sub(r"(?<![ \t])[ \t]*\n[ \t\n]*", _fold, spelled)


def _unescape(match: re.Match[str]) -> str:
    escape = match[1]
    if escape is None:
        return _fold(match)
    if escape[0] == "\n":
        return "\n" * (escape.count("\n") - 1)
    if len(escape) == 1:
        return _ESCAPES.get(escape, escape)
    try:
        return chr(int(escape[1:], 16))
    except (ValueError, OverflowError):
        return match[0]


def _block(node: Node, source: SourceText) -> str:
    """The text of a `|` or `>` scalar. It is read from the source, as the node may end early."""
    header = text(node).split()[0].decode()
    start = source.text.index(b"\n", node.start_byte) + 1
    parent = _parent_column(node)
    if indicator := re.search("[1-9]", header):
        margin = max(parent, 0) + int(indicator[0])
    elif (first := _FIRST_INDENT.match(source.text, start)) and len(first[1]) > parent:
        margin = len(first[1])
    else:
        blank = _BLANK_LINES.match(source.text, start)
        return "\n" * blank[0].count(b"\n") if blank and "+" in header else ""
    whole = ""
    for found in _LINE.finditer(source.text, start):
        line = found[0]
        if line[:margin].strip(b" \n") or _DOCUMENT_MARK.match(line):
            break
        whole += line[margin:].decode() or "\n"
    body = whole.rstrip("\n")
    ending = whole[len(body) :] if "+" in header else "\n" * bool(body and "-" not in header)
    if header.startswith(">"):
        body = _FOLDED_LINE.sub(lambda line: line[1] + (line[2] or " "), body)
    return body + ending


def _parent_column(node: Node) -> int:
    """The column of the key or dash from which an indentation indicator counts."""
    parent = enclosing(node, "block_mapping_pair", "block_sequence_item")
    return parent.start_point[1] if parent else -1
