"""A syntax tree as canonical text: its tokens and their nesting, without what is cosmetic.

Sources are valid UTF-8, so the marks here are bytes that no token can hold.
"""

from __future__ import annotations

import re
from bisect import bisect_left, insort
from collections.abc import Iterator, Mapping, Sequence
from copy import copy
from itertools import pairwise
from typing import NamedTuple

from tree_sitter import Node

from agent_journal.code.fingerprint import compose
from agent_journal.code.symbols import ByteRange
from agent_journal.code.syntax.lexer import WORD
from agent_journal.code.syntax.rewrites import Annotation, Item
from agent_journal.code.syntax.table import LanguageTable
from agent_journal.code.syntax.tree import text
from agent_journal.model.lazy_pattern import lazy_pattern

SEPARATOR = b"\xff"  # before each token
OWN_NAME = b"\xf9"  # the symbol's own name
PLACEHOLDER = b"\xf8"  # in a signature, where the body or value was
_OPEN, _CLOSE = b"\xfe", b"\xfd"
_ANNOTATION_START, _ANNOTATION_END = b"\xfc", b"\xfb"

_ANNOTATION = re.compile(
    b"%b%b[^%b]*%b" % (SEPARATOR, _ANNOTATION_START, _ANNOTATION_END, _ANNOTATION_END)
)
_CLOSERS = frozenset([b")", b"]", b"}", b">", b"|"])
_ACCESS = tuple(SEPARATOR + mark for mark in (b".", b"?.", b"->", b"?->", b"&."))
_OWN_ACCESS = tuple(
    SEPARATOR + owner + access for owner in (b"self", b"cls", b"this") for access in _ACCESS
) + tuple(SEPARATOR + b"this" + SEPARATOR + _CLOSE + access for access in _ACCESS)  # PHP's `$this`
_PATH = (SEPARATOR + b"::", SEPARATOR + b"\\")
_OWN_SCOPES = frozenset([b"self", b"Self", b"static", b"this"])
_CALL = (b"(", _OPEN + SEPARATOR + b"(")
_MAX_QUALIFIER = 200
_WEIGHTLESS = frozenset([b"", _OPEN, _CLOSE, *(bytes([mark]) for mark in b"()[]{}.,;:$")])
_CHARACTERS_PER_WEIGHT = 8


class CanonicalParts(NamedTuple):
    """The canonical text of one definition; None for a part that it does not have."""

    signature: bytes
    body: bytes | None = None
    value: bytes | None = None
    receiver: bytes = b""


def render(items: Sequence[Item], table: LanguageTable, known: Mapping[int, bytes]) -> bytes:
    """Canonical text. `known` has the text of some nodes already, by node id.

    A group with one member is that member, which is how redundant parentheses vanish while
    those that regroup do not.
    """
    ignored, rewrites = table.ignored, table.all_rewrites
    out: list[bytes] = []
    stack: list[tuple[Iterator[Item], int, int, bool]] = []
    pending, start, count, annotating = iter(items), 0, 0, False
    while True:
        for item in pending:
            group: Sequence[Item]
            if isinstance(item, Node):
                kind = item.type
                if kind in ignored:
                    continue
                if item.id in known:
                    if done := known[item.id]:
                        out.append(done)
                        count += 1
                    continue
                if kind in rewrites and item.is_named:
                    group = rewrites[kind](item)
                elif not (group := item.children):
                    if token := item.text:
                        if token in _CLOSERS and count > 2 and out[-1] == b",":
                            out[-1] = token
                        else:
                            out.append(b"`," if token == b"," and item.is_named else token)
                            count += 1
                    continue
            elif isinstance(item, bytes):
                out.append(item)
                count += 1
                continue
            else:
                group = item
            stack.append((pending, start, count, annotating))
            pending, start, count = iter(group), len(out), 0
            annotating = type(group) is Annotation
            out.append(b"")
            break
        else:
            if not stack:
                return SEPARATOR.join(filter(None, out))
            if count > 1 and out[-1] == b",":
                out.pop()
                count -= 1
            if annotating:
                inner = SEPARATOR.join(filter(None, out[start:])).translate(
                    None, _ANNOTATION_START + _ANNOTATION_END
                )
                out[start:] = [_ANNOTATION_START + SEPARATOR + inner + SEPARATOR + _ANNOTATION_END]
                count = 0
            elif count > 1:
                out[start] = _OPEN
                out.append(_CLOSE)
            filled = count > 0
            pending, start, count, annotating = stack.pop()
            count += filled


class NameUse(NamedTuple):
    """What tells a symbol's references to itself from those to a namesake."""

    owner: bytes = b""  # the class or namespace that it is in
    needs_receiver: bool = False  # a bare call cannot reach it, as with a method in Python


def name_use(path: Sequence[str], kind: str, table: LanguageTable) -> NameUse:
    owner = path[-2].encode() if len(path) > 1 else b"\0"
    return NameUse(owner, table.methods_need_receiver and kind == "method")


def fingerprint(
    tag: str, name: str, overloads: Sequence[CanonicalParts], use: NameUse | None = None
) -> str:
    """The fingerprint of a symbol, given the last part of its name and its definitions.

    Without `use`, only what follows a dot or an arrow can be a namesake.
    """
    own, receiver = name.encode(), overloads[0].receiver
    signature, body, value = (
        b"".join(
            _without_own_name(SEPARATOR + text + SEPARATOR, own, receiver, use, is_head=not part)
            for text in texts
            if text is not None
        )
        for part, texts in enumerate(zip(*(parts[:3] for parts in overloads), strict=True))
    )
    whole = PLACEHOLDER.join([signature, body, value])
    annotations = b"".join(_ANNOTATION.findall(whole))
    weight = _weight(body + value)
    if annotations:
        signature, body, value = (_ANNOTATION.sub(b"", text) for text in (signature, body, value))
    return compose(
        tag,
        whole=whole,
        weight=weight,
        signature=signature,
        annotations=annotations,
        body=body,
        value=value,
    )


def _without_own_name(
    text: bytes, name: bytes, receiver: bytes, use: NameUse | None, *, is_head: bool
) -> bytes:
    """Hide a symbol's references to itself, but not `other.name`, which a rename leaves alone."""
    pieces = text.split(SEPARATOR + name + SEPARATOR)
    own_access = (*_OWN_ACCESS, SEPARATOR + receiver + SEPARATOR + b".")
    out = []
    for piece, after in pairwise(pieces):
        before = SEPARATOR + piece[-_MAX_QUALIFIER:]
        if before.endswith(_ACCESS):
            foreign = not before.endswith(own_access)
        elif use and before.endswith(_PATH):
            qualifier = before.replace(SEPARATOR + _CLOSE, b"").split(SEPARATOR)[-2]
            # A template's member is defined as `A<T>::f`.
            is_definition = is_head and qualifier == b">"
            foreign = not (qualifier in _OWN_SCOPES or qualifier == use.owner or is_definition)
        else:
            foreign = bool(use and use.needs_receiver and not is_head and after.startswith(_CALL))
        out += [piece, name if foreign else OWN_NAME]
    return SEPARATOR.join([*out, pieces[-1]])


def _weight(text: bytes) -> int:
    """Roughly how many words and operators there are; a long string counts as several."""
    weight = 0
    for token in text.split(SEPARATOR, 400)[:400]:
        if token not in _WEIGHTLESS:
            weight += 1 + (len(token) // _CHARACTERS_PER_WEIGHT if token[:1] == b'"' else 0)
            if weight > 9:
                break
    return weight


_MARK = b"\xf7" + SEPARATOR  # before text that a tree does not show
_WORD = lazy_pattern(WORD)
_WRITTEN = lazy_pattern(rb"%b|\s+|." % WORD)


def as_written(source: bytes) -> bytes:
    """Canonical text that leaves nothing out: without a parser, no blank or `//` is sure."""
    return SEPARATOR.join(_WRITTEN.findall(source.rstrip()))


class _Unseen(NamedTuple):
    offset: int
    canonical: bytes
    is_beside: bool  # whether it was put beside a token


class Renderer:
    """Makes the canonical text of one file's nodes, with the text that its tree does not show.

    That is what was hidden from the grammar, and what does not parse.
    """

    def __init__(self, source: bytes, table: LanguageTable) -> None:
        self._source = source
        self.table = table
        self.bodies: dict[int, bytes] = {}  # the canonical text of bodies and values, by node id
        self._beside: dict[int, bytes] = {}  # that of tokens with hidden text beside them
        self._placed: list[_Unseen] = []  # in order

    def under(self, table: LanguageTable) -> Renderer:
        """One for the same file, by another table."""
        other = copy(self)
        other.table, other.bodies = table, {}
        return other

    def add_lines(self, start: int, canonical: bytes) -> None:
        """For lines that do not parse."""
        insort(self._placed, _Unseen(start, _MARK + canonical, is_beside=False))

    def add_tokens(self, root: Node, extent: ByteRange) -> None:
        """For hidden text. It is put beside a token, and so counts wherever that one does."""
        lexer = self.table.lexer
        if lexer.blanks_count:
            canonical = as_written(self._source[slice(*extent)])
        else:
            canonical = SEPARATOR.join(lexer.tokens(self._source, *extent)).replace(b"'", b'"')
        marked, at = _MARK + canonical, extent[0]
        following = _leaf_beside(root, extent, forward=True)
        ends_line = b"\n" in self._source[extent[1] : following.start_byte] if following else True
        leads = following and not ends_line and _WORD.match(text(following))
        if leaf := following if leads else _leaf_beside(root, extent):
            own = render([leaf], self.table, self._beside)
            self._beside[leaf.id] = SEPARATOR.join([marked, own] if leads else [own, marked])
            at = leaf.start_byte
        insort(self._placed, _Unseen(at, marked, is_beside=True))

    def render(
        self, items: Sequence[Item], known: Mapping[int, bytes], extents: Sequence[ByteRange]
    ) -> bytes:
        """As the function `render`, with all the unseen text that lies in `extents`."""
        if not self._placed:
            return render(items, self.table, known)
        result = render(items, self.table, {**self._beside, **known})
        for start, end in extents:
            first, stop = (bisect_left(self._placed, (edge,)) for edge in (start, end))
            texts = [each.canonical for each in self._placed[first:stop]]
            # A rewrite may have dropped the token that a text was put beside.
            shown = {marked for marked in texts if result.count(marked) >= texts.count(marked)}
            for at, marked, is_beside in self._placed[first:stop]:
                if not (is_beside and marked in shown):
                    place = b"%d" % self._count(start, at)
                    result = SEPARATOR.join([result, place, marked])
        return result

    def _count(self, start: int, end: int) -> int:
        """How many words and braces a range has. No formatter changes that."""
        tokens = self.table.lexer.scan(self._source, start, end)
        return sum(token.lastgroup == "word" or token[0] in b"{}" for token in tokens)


def _leaf_beside(root: Node, extent: ByteRange, *, forward: bool = False) -> Node | None:
    node: Node | None = root.descendant_for_byte_range(*extent)
    while node and not _children_beside(node, extent, forward):
        node = node.parent
    while node and (beside := _children_beside(node, extent, forward)):
        node = beside[0 if forward else -1]
    return node


def _children_beside(node: Node, extent: ByteRange, forward: bool) -> list[Node]:
    return [
        child
        for child in node.children
        if not child.is_extra and child.end_byte > child.start_byte
        if (child.end_byte > extent[1] if forward else child.start_byte < extent[0])
    ]
