"""A document as a tree of values, and the outline of its key paths."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from decimal import Decimal, InvalidOperation
from functools import partial
from hashlib import sha256

from agent_journal.code.data.paths import MAX_NAMED_DEPTH, follow
from agent_journal.code.fingerprint import compose
from agent_journal.code.interior import Interior
from agent_journal.code.revisions import SECOND
from agent_journal.code.source import SourceText
from agent_journal.code.symbols import LazySymbol, Outline, Written

_CHARACTERS_PER_WEIGHT = 8


@dataclass(eq=False, slots=True)
class Value:
    """A scalar, a list or a mapping. List items are members named by their position."""

    ranges: list[tuple[int, int]]  # in bytes, with the key; a TOML table may have several
    content: str = "map"  # "map", "list", or a scalar's type and canonical text
    members: dict[str, Value] = field(default_factory=dict)
    same_as: Value | None = None  # for a YAML alias
    broken: bool = False
    digest: bytes = b""
    weight: int = 0


def number(spelled: str) -> str:
    """The content of a decimal number: `1e3` is `1000`, and `3.10` is not `3.1`.

    Where a version is written as a number, its last zero is the whole point.
    """
    try:
        value = Decimal(spelled)
        exponent = value.as_tuple().exponent
        plain = isinstance(exponent, int) and abs(exponent) < 100
        return f"number:{value:f}" if plain else f"number:{value}"
    except InvalidOperation:
        return f"number:{spelled}"


def outline(
    documents: Sequence[Value], tag: str, source: SourceText, in_doubt: Callable[[str], bool]
) -> Outline:
    """The key paths of the documents. A path that several of them have is one symbol."""
    found: dict[str, tuple[str | None, list[Value]]] = {}
    for document in documents:
        for name, parent, value in _paths(document):
            found.setdefault(name, (parent, []))[1].append(value)

    def lazy_symbol(name: str, parent: str | None, values: list[Value]) -> LazySymbol:
        return LazySymbol(
            name,
            "key",
            parent,
            tuple(source.span(*extent) for value in values for extent in value.ranges),
            partial(fingerprint_of, tag, values),
            broken=any(value.broken for value in values),
            written=tuple(Written(content=(value.same_as or value).content) for value in values),
        )

    def unlisted(name: str) -> LazySymbol | None:
        ways = [steps for document in documents if (steps := follow(document, name))]
        if not ways:
            return None
        symbol = lazy_symbol(name, None, [steps[-1].value for steps in ways])
        by_identity = any(step.is_by_identity for steps in ways for step in steps)
        return symbol._replace(since=SECOND) if by_identity else symbol

    def interior(_: Outline) -> Interior:
        from agent_journal.code.data.interior import DataInterior

        return DataInterior(documents, tag, source)

    symbols = (lazy_symbol(name, parent, values) for name, (parent, values) in found.items())
    return Outline(symbols, in_doubt, _normalise, unlisted, interior=interior)


def mentioned(ranges: Sequence[tuple[int, int]], source: SourceText, name: str) -> bool:
    """Whether any key of a path stands as a word in one of the ranges, outside comments."""
    keys = [key for key in name.split(".") if not key.isdigit()][-1:]
    for start, end in ranges:
        text = re.sub(rb"(?m)(?:^|\s)(?:#|//).*", b"", source.text[start:end]).decode()
        if all(re.search(rf"(?<![\w-]){re.escape(key)}(?![\w-])", text) for key in keys):
            return True
    return False


def _paths(document: Value) -> Iterator[tuple[str, str | None, Value]]:
    stack: list[tuple[str | None, str | None, Value, int]] = [(None, None, document, 0)]
    while stack:
        name, parent, value, depth = stack.pop()
        if name:
            yield name, parent, value
        if depth < MAX_NAMED_DEPTH:
            for key, member in reversed(value.members.items()):
                spelled = key if key.isprintable() and key else ascii(key)
                stack.append((f"{name}.{spelled}" if name else spelled, name, member, depth + 1))


def _normalise(typed: str) -> str:
    """`a[0]."b.c"`, `$.a['b']` and `/a/0` as plain dotted paths."""
    if typed.startswith("/"):
        return typed[1:].replace("/", ".").replace("~1", "/").replace("~0", "~")
    typed = re.sub(r"""\[["']?(.*?)["']?\]""", r".\1", typed.removeprefix("$."))
    return re.sub(r"""(?<![^.])(["'])(.*?)\1(?![^.])""", r"\2", typed).lstrip(".")


def fingerprint_of(tag: str, values: Sequence[Value]) -> str:
    for value in values:
        _fill_digests(value)
    digest = b"".join(value.digest for value in values)
    return compose(tag, whole=digest, weight=sum(value.weight for value in values), value=digest)


def _fill_digests(root: Value) -> None:
    """Fill in digests and weights from the leaves up, once for each value."""
    stack = [(root, False)]
    while stack:
        value, ready = stack.pop()
        inner = {"*": value.same_as} if value.same_as else value.members
        if not ready and not value.digest:
            value.digest = b"cycle"  # what an alias sees from inside its own anchor
            stack.append((value, True))
            stack += ((member, False) for member in inner.values())
        elif ready and value.same_as:
            value.digest, value.weight = value.same_as.digest, value.same_as.weight
        elif ready:
            members = sorted((key, member.digest) for key, member in inner.items())
            value.digest = sha256(ascii((value.content, members)).encode()).digest()
            own = len(value.content.partition(":")[2]) // _CHARACTERS_PER_WEIGHT
            value.weight = min(9, 1 + own + sum(member.weight for member in inner.values()))
