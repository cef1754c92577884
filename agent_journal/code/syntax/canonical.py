"""A syntax tree as canonical text: its tokens and their nesting, without what is cosmetic.

Sources are valid UTF-8, so the marks here are bytes that no token can hold.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from tree_sitter import Node

from agent_journal.code.fingerprint import compose
from agent_journal.code.syntax.table import Annotation, Item, LanguageTable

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
    ignored, rewrites = table.ignored, table.rewrites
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
