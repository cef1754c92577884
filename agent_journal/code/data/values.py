"""The outline of a data file: its key paths, their fingerprints, and the keys that hold a text."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from decimal import Decimal, InvalidOperation
from functools import partial
from hashlib import sha256
from itertools import islice
from typing import NamedTuple

from agent_journal.code.data import paths
from agent_journal.code.data.paths import MAX_NAMED_DEPTH, NAMING_KEYS, TELLING_KEYS, Value, follow
from agent_journal.code.fingerprint import compose
from agent_journal.code.source import SourceText
from agent_journal.code.symbols import (
    Excerpt,
    Interior,
    LazySymbol,
    Outline,
    Wanted,
    Written,
    merged,
)

_CHARACTERS_PER_WEIGHT = 8
_MAX_ERRORS = 100
_GUARDS = ("if", "when", "condition")  # the keys under which CI and Ansible keep conditions
_MAX_SHIFTED = 2000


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
        return lazy_symbol(name, None, [steps[-1].value for steps in ways])

    def interior(_: Outline) -> Interior:
        return _DataInterior(documents, tag, source)

    symbols = (lazy_symbol(name, parent, values) for name, (parent, values) in found.items())
    return Outline(symbols, in_doubt, _normalise, unlisted, interior=interior)


def mark_errors(document: Value, errors: Sequence[tuple[int, int]], source: SourceText) -> None:
    """Mark the values that overlap an error as broken, and make its text part of them."""
    for start, end in errors if len(errors) < _MAX_ERRORS else [(0, len(source.text))]:
        digest = sha256(source.unparsed(start, end)).hexdigest()
        pending = [(value, 0) for value in document.members.values()]
        while pending:
            value, depth = pending.pop()
            if any(first < end and start < last for first, last in value.ranges):
                value.broken = True
                value.content += digest
                if depth < MAX_NAMED_DEPTH:
                    pending += ((member, depth + 1) for member in value.members.values())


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


class _Piece(NamedTuple):
    keys: tuple[str, ...]  # the way to it, with `[]` for any position in a list
    value: Value
    guards: tuple[Value, ...]


class _DataInterior(Interior):
    def __init__(self, documents: Sequence[Value], tag: str, source: SourceText) -> None:
        self._documents = documents
        self._tag = tag
        self._source = source

    def excerpt(self, symbol: str, wanted: Wanted) -> Excerpt | None:
        if wanted.is_name:
            return None
        search = _Search(wanted.pattern())
        pieces = [piece for root in self._roots(symbol) for piece in search.pieces(root)]
        if not pieces:
            return None
        # The order of keys means nothing, and an item that only shifted is the same item.
        covered = [(each.keys, [each.value, *each.guards]) for each in pieces]
        texts = sorted(ascii((keys, fingerprint_of("", values))) for keys, values in covered)
        fingerprint = fingerprint_of(self._tag, [Value([], f"text:{texts}")])
        span = self._source.span
        spans = (span(*extent) for _, values in covered for v in values for extent in v.ranges)
        hits = {span(*extent)[0] for each in pieces for extent in each.value.ranges[:1]}
        return Excerpt(fingerprint, merged(spans), sorted(hits))

    def whole(self) -> str:
        return fingerprint_of(self._tag, self._documents)

    def lasting_name(self, symbol: str) -> str:
        names = {paths.lasting_path(document, symbol) for document in self._documents} - {None}
        name = (names.pop() if len(names) == 1 else None) or symbol
        return name if self._roots(name) == self._roots(symbol) else symbol

    def shifted_names(self, symbol: str) -> list[str]:
        found = (name for each in self._documents for name in paths.shifted_paths(each, symbol))
        return [name for name in dict.fromkeys(islice(found, _MAX_SHIFTED)) if name != symbol]

    def tells_item_apart(self, symbol: str) -> bool:
        ways = (follow(document, symbol) for document in self._documents)
        return any(
            steps[-1].items is not None or steps[-1].key in TELLING_KEYS for steps in ways if steps
        )

    def _roots(self, symbol: str) -> list[Value]:
        if not symbol:
            return list(self._documents)
        return [steps[-1].value for each in self._documents if (steps := follow(each, symbol))]


class _Search:
    def __init__(self, pattern: re.Pattern[str]) -> None:
        self._pattern = pattern
        self._aliased: dict[Value, bool] = {}

    def pieces(self, root: Value) -> Iterator[_Piece]:
        pending = [_Piece((), root.same_as or root, ())]
        while pending:
            piece = keys, value, guards = pending.pop()
            if self._is_piece(keys, value):
                yield piece
                continue
            guards += tuple(value.members[key] for key in _GUARDS if key in value.members)
            is_list = value.content == "list"
            for key, member in value.members.items():
                pending.append(_Piece((*keys, "[]" if is_list else key), member, guards))

    def _is_piece(self, keys: tuple[str, ...], value: Value) -> bool:
        key = keys[-1] if keys else ""
        if self._holds(key, value) or len(keys) > MAX_NAMED_DEPTH:
            return True
        if value.same_as:
            return self._is_anywhere_in(value.same_as)
        # A list item that is named after the text is covered whole, and so is what it guards.
        telling = (*NAMING_KEYS, *_GUARDS) if key == "[]" else _GUARDS
        return any(self._holds("", value.members[k]) for k in telling if k in value.members)

    def _holds(self, key: str, value: Value) -> bool:
        scalar = value.content.partition(":")[2]
        spellings = (f"{key}: {scalar}", f"{key} = {scalar}") if key not in ("", "[]") else [scalar]
        return any(map(self._pattern.search, spellings))

    def _is_anywhere_in(self, anchor: Value) -> bool:
        if anchor not in self._aliased:
            pending, seen, found = [("", anchor)], set(), False
            while pending and not found:
                key, value = pending.pop()
                found = self._holds(key, value)
                if (value := value.same_as or value) not in seen:
                    seen.add(value)
                    pending += value.members.items()
            self._aliased[anchor] = found
        return self._aliased[anchor]
