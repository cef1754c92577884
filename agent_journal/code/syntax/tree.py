"""Syntax trees: parsing a text or chosen ranges of it, and looking around in the result.

Tree-sitter is imported at the first parse, so that a language's file can be loaded without it.
Grammars have scanners in C, which some texts crash or send into an endless loop. That cannot be
caught, so each text is first parsed in a worker.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, lru_cache
from importlib import import_module
from itertools import groupby, pairwise
from typing import TYPE_CHECKING

from agent_journal import workers
from agent_journal.code.fingerprint import make_tag
from agent_journal.code.source import SourceText
from agent_journal.code.syntax.lexer import word_set

if TYPE_CHECKING:
    from tree_sitter import Language, Query
    from tree_sitter import Node as Node
else:
    Node = object  # Other files take it from here for their annotations.


Grammar = str  # its package, or `PACKAGE.FUNCTION` unless `language` is the function that gives it
_Point = tuple[int, int]  # a row and a column

# The known crashes overflow a scanner's kilobyte of state, which so short a text cannot do.
_HARMLESS_SIZE = 120
# These grammars are tables alone, with no scanner in C that could crash.
_WITHOUT_SCANNER = ("tree_sitter_c", "tree_sitter_go", "tree_sitter_java")
_SECONDS, _SECONDS_PER_BYTE = 5.0, 1e-4  # Sound code takes a hundredth of these, and junk a tenth.
_JUNK = (b"]})(", b"<?php ]})(")  # one of them is a syntax error in any language


@cache
def _language(grammar: Grammar) -> Language:
    from tree_sitter import Language

    package, _, function = grammar.partition(".")
    return Language(getattr(import_module(package), function or "language")())


def grammar_tag(grammar: Grammar, salt: int = 1) -> str:
    """The fingerprint tag for a grammar as installed. Stored pins fix the numbers in it."""
    language = _language(grammar)
    counts = (language.node_kind_count, language.parse_state_count, language.field_count)
    return make_tag(1, salt, *counts)


def node_types(grammar: Grammar) -> set[str]:
    """The types of a grammar's named nodes."""
    language = _language(grammar)
    named = filter(language.node_kind_is_named, range(language.node_kind_count))
    return {language.node_kind_for_id(each) or "" for each in named}


def captured(grammar: Grammar, query: str, root: Node, name: str) -> list[Node]:
    """The nodes that a query captures under a name, in source order and the outer ones first."""
    from tree_sitter import QueryCursor

    nodes = set(QueryCursor(_query(grammar, query)).captures(root).get(name, ()))
    return sorted(nodes, key=lambda node: (node.start_byte, -node.end_byte))


@cache
def _query(grammar: Grammar, source: str) -> Query:
    from tree_sitter import Query

    return Query(_language(grammar), source)


def parse(grammar: Grammar, text: bytes, grammar_workaround: bytes | None = None) -> Node:
    """The root of a text's tree. A `grammar_workaround` is parsed in the place of the text."""
    return _recent_root(grammar, text, None if grammar_workaround == text else grammar_workaround)


def is_safe(grammar: Grammar, text: bytes) -> bool:
    """False for a text that the grammar cannot be given. Its tree is then one syntax error."""
    if len(text) < _HARMLESS_SIZE or grammar in _WITHOUT_SCANNER:
        return True
    # A worker takes the risk. If it dies, its caller comes here with the same text.
    return workers.is_worker or _survives(grammar, text)


def _try(request: tuple[Grammar, bytes]) -> None:
    _root(*request)


_guard = workers.Guard(_try)
_survives = lru_cache(maxsize=4)(lambda *request: _guard.survives(request))


def _root(
    grammar: Grammar,
    text: bytes,
    grammar_workaround: bytes | None = None,
    ranges: Sequence[tuple[_Point, _Point, int, int]] = (),
) -> Node:
    from tree_sitter import Parser, Range

    parser, seen = Parser(_language(grammar)), grammar_workaround or text
    read = b"".join(seen[start:end] for _, _, start, end in ranges) if ranges else seen
    if not is_safe(grammar, read):
        roots = [parser.parse(junk).root_node for junk in _JUNK]
        return next((root for root in roots if has_syntax_error(root)), roots[0])
    if ranges:
        parser.included_ranges = [Range(*each) for each in ranges]
    with workers.time_limit(_SECONDS + _SECONDS_PER_BYTE * len(read)):
        if seen == text:
            return parser.parse(text).root_node
        # A tree keeps its buffer, and reads a node's text from there when asked.
        buffer = bytearray(seen)
        root = parser.parse(buffer).root_node
    buffer[:] = text
    return root


# A file's old and new text are each read for symbols, then for comments.
_recent_root = lru_cache(maxsize=4)(_root)


def parse_only(
    grammar: Grammar,
    text: bytes,
    source: SourceText,
    ranges: Sequence[tuple[int, int]],
    grammar_workaround: bytes | None = None,
) -> Node:
    """The tree for some ranges of a source's text, with their offsets unchanged."""

    def point(offset: int) -> _Point:
        return source.line(offset) - 1, offset - source.line_start(offset)

    included = [(point(start), point(end), start, end) for start, end in ranges]
    return _root(grammar, text, grammar_workaround, included) if ranges else parse(grammar, b"")


def parse_inside(grammar: Grammar, text: bytes, brackets: Node) -> Node:
    """The tree for what lies between a node's first and last byte, with offsets unchanged."""
    (top, left), (bottom, right) = brackets.start_point, brackets.end_point
    inner = ((top, left + 1), (bottom, right - 1), brackets.start_byte + 1, brackets.end_byte - 1)
    return _root(grammar, text, ranges=[inner])


def has_syntax_error(node: Node) -> bool:
    """Whether a node holds an error, other than a line break that the grammar wanted to see."""
    pending = [node] if node.has_error else []
    while pending:
        node = pending.pop()
        if node.is_error or node.is_missing:
            return True
        pending += (child for child in node.children if child.has_error or child.is_error)
    return False


# Looking around: a node's text, its children and its neighbours.


_QUOTES = "\"'`"
_COMMENTS = word_set(
    "comment line_comment block_comment documentation_comment multiline_comment line_continuation"
)


def find_child(node: Node, *names: str) -> Node | None:
    """The first child that has one of the names as its field or as its type."""
    for name in filter(None, names):
        if child := node.child_by_field_name(name):
            return child
        for child in node.named_children:
            if child.type == name:
                return child
    return None


def text(node: Node | None) -> bytes:
    """A node's source."""
    return (node.text or b"") if node else b""


def name_text(node: Node | None) -> str:
    """A node's source as a name: without quotes, and without blank space unless it is quoted."""
    source = text(node).decode(errors="replace")
    if source.isidentifier():
        return source
    return (" " if source.startswith(tuple(_QUOTES)) else "").join(source.split()).strip(_QUOTES)


def children(node: Node) -> list[Node]:
    """A node's children without comments."""
    return [child for child in node.children if child.type not in _COMMENTS]


def named_children(node: Node) -> list[Node]:
    """A node's named children without comments."""
    return [child for child in node.named_children if child.type not in _COMMENTS]


def children_of_type(node: Node, *types: str) -> list[Node]:
    return [child for child in node.children if child.type in types]


def has_child(node: Node, *types: str) -> bool:
    """Whether a node has a child of one of these types. A keyword or a sign is its own type."""
    return any(child.type in types for child in node.children)


def operator(node: Node) -> bytes:
    """The sign of an operation; empty for any other node."""
    return text(node.child_by_field_name("operator"))


def spliced(nodes: Sequence[Node], opens: Callable[[Node], bool]) -> list[Node]:
    """The nodes, with the children in the place of each one that `opens`, however deep."""
    result, pending = [], list(reversed(nodes))
    while pending:
        node = pending.pop()
        if opens(node):
            pending += reversed(children(node))
        else:
            result.append(node)
    return result


def between_commas(nodes: Iterable[Node]) -> list[list[Node]]:
    runs = groupby(nodes, lambda each: each.type == ",")
    return [list(run) for is_comma, run in runs if not is_comma]


def after_equals(nodes: Sequence[Node]) -> Node | None:
    """The node that follows the first `=`."""
    return next((after for before, after in pairwise(nodes) if before.type == "="), None)


def ancestors(node: Node) -> Iterator[Node]:
    """The nodes around a node, the nearest first."""
    while parent := node.parent:
        yield (node := parent)


def file_text(node: Node) -> bytes:
    """The source of the whole tree that a node is in."""
    return text([node, *ancestors(node)][-1])


def enclosing(node: Node, *types: str) -> Node | None:
    """The nearest node of one of these types around a node."""
    return next((each for each in ancestors(node) if each.type in types), None)


def preceding(node: Node) -> Iterator[Node]:
    """The siblings before a node, the nearest first."""
    while sibling := node.prev_sibling:
        yield (node := sibling)


def following(node: Node) -> Iterator[Node]:
    """The siblings after a node, without comments."""
    while sibling := node.next_sibling:
        node = sibling
        if not node.type.endswith("comment"):
            yield node


def next_sibling_type(node: Node) -> str:
    """The type of the next sibling that is no comment; empty if there is none."""
    return next((each.type for each in following(node)), "")


def parent_type(node: Node) -> str:
    return node.parent.type if node.parent else ""
