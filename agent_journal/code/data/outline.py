"""A data file as a tree of values: its key paths, their fingerprints, and the keys with a text.

A path goes by keys, aliases, positions and identities. An identity is what a list item is, whatever
its position: `httpcore` for `"httpcore<0.17"`, or a step's id.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from hashlib import sha256
from itertools import islice
from typing import NamedTuple

from agent_journal.code.data import ParseError, Setting, fold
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

_MAX_DEPTH = 100
_MAX_NAMED_DEPTH = 64
_NAMING_KEYS = ("id", "name", "uses", "repo", "key")
# Two items of one list seldom have the same value under these.
_TELLING_KEYS = (*_NAMING_KEYS, "run", "script", "command", "entry", "url")
# A name, and then a version or a value: `httpcore[http2]<0.17`, `actions/cache@v4`, `DEBUG=1`.
_VERSIONED = re.compile(r"(@?\w[\w./-]*+)\s*+(?:\[[\w\s,.-]*+\]\s*+)?(?:\(?[<>=~!]=?|[;@]|$)")
_MAX_LENGTH = 100
_CHARACTERS_PER_WEIGHT = 8
_MAX_ERRORS = 100
_GUARDS = ("if", "when", "condition")  # the keys under which CI and Ansible keep conditions
_MAX_SHIFTED = 2000
Ranges = Sequence[tuple[int, int]]  # in bytes


@dataclass(eq=False, slots=True)
class Value:
    """A scalar, a list or a mapping. List items are members named by their position."""

    ranges: list[tuple[int, int]]  # in bytes, with the key; a TOML table may have several
    content: str = "map"  # "map", "list", or a scalar's type and canonical text
    members: dict[str, Value] = field(default_factory=dict)
    scalar: str | float | None = None  # as a program would load it
    same_as: Value | None = None  # for a YAML alias
    broken: bool = False
    digest: bytes = b""
    weight: int = 0

    @property
    def text(self) -> str:
        """A scalar's canonical text."""
        return self.content.partition(":")[2]


def number(spelled: str) -> str:
    """The content of a decimal number: `1e3` is `1000`, and `3.10` is not `3.1`.

    Where a version is written as a number, its last zero is the whole point.
    """
    from decimal import Decimal, InvalidOperation

    try:
        value = Decimal(spelled)
        exponent = value.as_tuple().exponent
        plain = isinstance(exponent, int) and abs(exponent) < 100
        return f"number:{value:f}" if plain else f"number:{value}"
    except InvalidOperation:
        return f"number:{spelled}"


def as_setting(value: Value, source: SourceText, depth: int = 0) -> Setting:
    """A value with its lines, for those who read it and do not cite it. Raises ParseError."""
    first, last = source.span(*value.ranges[0]) if value.ranges else (1, 1)
    if depth > _MAX_DEPTH:
        raise ParseError("it is nested too deeply", first)
    if value.content not in ("map", "list"):
        scalar = (value.same_as or value).scalar
        return Setting(first, _printable(scalar) if isinstance(scalar, str) else scalar, last)
    members = {_printable(k): as_setting(v, source, depth + 1) for k, v in value.members.items()}
    last = max([last, *(each.last for each in members.values())])
    return Setting(first, members if value.content == "map" else [*members.values()], last)


def _printable(text: str) -> str:
    """An escape can spell half of a surrogate pair, which could be neither printed nor stored."""
    return text.encode(errors="replace").decode()


# How a key path leads through a document.


class _Step(NamedTuple):
    key: str  # as the path has it
    value: Value
    items: Mapping[str, Value] | None  # the list that it is in, by position


def _follow(value: Value, path: str) -> list[_Step]:
    """The steps to the value at a path; none if it is not there."""
    steps = []
    for _ in range(_MAX_NAMED_DEPTH):
        members = _merged(value)
        items = members if _is_list(value) else None
        members = _by_identity(members, path) | members if items else members
        key = _first_key(members, path)
        if key is None:
            break
        steps.append(_Step(key, members[key], items))
        if key == path:
            return steps
        value, path = members[key], path[len(key) + 1 :]
    return []


def _values_at(documents: Sequence[Value], path: str) -> list[Value]:
    return [steps[-1].value for document in documents if (steps := _follow(document, path))]


def _lasting_path(document: Value, path: str) -> str | None:
    """The path with identities in place of positions; None if it is not there."""
    steps, keys = _follow(document, path), []
    for index, step in enumerate(steps):
        # An item cannot be known by the very key that is cited.
        own = [each.key for each in steps[index + 1 :]]
        cites_its_name = len(own) == 1 and own[0] in _NAMING_KEYS and own[0] != "uses"
        if step.items is None or step.key not in step.items or cites_its_name:
            keys.append(step.key)
        else:
            keys.append(_item_name(step.items, step.key) or step.key)
    return ".".join(keys) if steps else None


def _shifted_paths(value: Value, path: str, depth: int = 0) -> Iterator[str]:
    """Every path by position that `path` may be now, after items came and went."""
    members = _merged(value)
    ways: list[tuple[str, str]] = []  # a member's key, and the start of the path that means it
    if not _is_list(value):
        ways = [(key, key)] if (key := _first_key(members, path)) is not None else []
    elif (position := path.partition(".")[0]).isdigit():
        ways = [(key, position) for key in members]
    else:
        named = ((key, _first_key(dict.fromkeys(_names_of(members[key])), path)) for key in members)
        ways = [(key, name) for key, name in named if name]
    for key, start in ways if depth < _MAX_NAMED_DEPTH else ():
        if start == path:
            yield key
        else:
            below = _shifted_paths(members[key], path[len(start) + 1 :], depth + 1)
            yield from (f"{key}.{rest}" for rest in below)


def _is_list(value: Value) -> bool:
    return (value.same_as or value).content == "list"


def _first_key(members: Mapping[str, object], path: str) -> str | None:
    """Keys may hold dots, so it is the longest that the path starts with."""
    if path in members:
        return path
    return max((key for key in members if path.startswith(f"{key}.")), key=len, default=None)


def _merged(mapping: Value) -> dict[str, Value]:
    """A mapping's own members, and then those that it merges, of which the first wins."""
    members: dict[str, Value] = {}
    pending, seen = [(mapping, False)], set()
    while pending:
        value, merged = pending.pop()
        value = value.same_as or value
        if value in seen:
            continue
        seen.add(value)
        if merged and value.content == "list":
            sources = list(value.members.values())
        else:
            members = value.members | members
            sources = [member for key, member in value.members.items() if key.rstrip("'") == "<<"]
        pending += ((source, True) for source in reversed(sources))
    return members


def _by_identity(items: Mapping[str, Value], path: str) -> dict[str, Value]:
    """The items by each name that no other has, and under `path` if that respells a package's."""
    named = [(name, item) for item in items.values() for name in _names_of(item)]
    count = Counter(name for name, _ in named)
    known = {name: item for name, item in named if count[name] == 1}
    alike = [item for name, item in named if fold(name) == fold(path)]
    return {path: alike[0], **known} if len(alike) == 1 else known


def _item_name(items: Mapping[str, Value], position: str) -> str | None:
    """What an item is best cited as. Free text makes no name: any edit to it would lose it."""
    item = items[position].same_as or items[position]
    whole = item.text.strip()
    if item.content != "map" and not (_VERSIONED.match(whole) and re.match(r"@?[^\W\d]", whole)):
        return None
    unique = _by_identity(items, "")
    return next((name for name in _names_of(item) if name in unique), None)


def _names_of(item: Value) -> list[str]:
    """The names that an item answers to, the best first."""
    item = item.same_as or item
    if item.content == "map":
        naming = [(key, item.members[key]) for key in _NAMING_KEYS if key in item.members]
        texts = [_text(value, versioned=key == "uses") for key, value in naming]
    else:
        texts = [_text(item, versioned=True)]
    # A whole number would be taken for a position.
    usable = (t for t in texts if 0 < len(t) <= _MAX_LENGTH and t.isprintable() and not t.isdigit())
    return list(dict.fromkeys(usable))


def _text(value: Value, *, versioned: bool) -> str:
    text = (value.same_as or value).text.strip()
    return match[1] if versioned and (match := _VERSIONED.match(text)) else text


# The outline of documents.


def of_documents(
    documents: Sequence[Value], tag: str, source: SourceText, errors: Ranges, doubtful: Ranges
) -> Outline:
    """The key paths of the documents. A path that several of them have is one symbol.

    A key that is missing is in doubt if the `doubtful` ranges mention it.
    """
    found: dict[str, tuple[str | None, list[Value]]] = {}
    for document in documents:
        _mark_errors(document, errors, source)
        for name, parent, value in _paths(document):
            found.setdefault(name, (parent, []))[1].append(value)

    def lazy_symbol(name: str, parent: str | None, values: list[Value]) -> LazySymbol:
        return LazySymbol(
            name,
            "key",
            parent,
            tuple(source.span(*extent) for value in values for extent in value.ranges),
            partial(_fingerprint_of, tag, values),
            broken=any(value.broken for value in values),
            written=tuple(Written(content=(value.same_as or value).content) for value in values),
        )

    def unlisted(name: str) -> LazySymbol | None:
        values = _values_at(documents, name)
        return lazy_symbol(name, None, values) if values else None

    def interior(_: Outline) -> Interior:
        return _DataInterior(documents, tag, source)

    symbols = (lazy_symbol(name, parent, values) for name, (parent, values) in found.items())
    in_doubt = partial(_mentioned, doubtful, source)
    return Outline(symbols, in_doubt, _normalise, unlisted, interior=interior)


def _mark_errors(document: Value, errors: Ranges, source: SourceText) -> None:
    """Mark the values that overlap an error as broken, and make its text part of them."""
    for start, end in errors if len(errors) < _MAX_ERRORS else [(0, len(source.text))]:
        digest = sha256(source.unparsed(start, end)).hexdigest()
        pending = [(value, 0) for value in document.members.values()]
        while pending:
            value, depth = pending.pop()
            if any(first < end and start < last for first, last in value.ranges):
                value.broken = True
                value.content += digest
                if depth < _MAX_NAMED_DEPTH:
                    pending += ((member, depth + 1) for member in value.members.values())


def _mentioned(ranges: Ranges, source: SourceText, name: str) -> bool:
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
        if depth < _MAX_NAMED_DEPTH:
            for key, member in reversed(value.members.items()):
                spelled = key if key.isprintable() and key else ascii(key)
                stack.append((f"{name}.{spelled}" if name else spelled, name, member, depth + 1))


def _normalise(typed: str) -> str:
    """`a[0]."b.c"`, `$.a['b']` and `/a/0` as plain dotted paths."""
    if typed.startswith("/"):
        return typed[1:].replace("/", ".").replace("~1", "/").replace("~0", "~")
    typed = re.sub(r"""\[["']?(.*?)["']?\]""", r".\1", typed.removeprefix("$."))
    return re.sub(r"""(?<![^.])(["'])(.*?)\1(?![^.])""", r"\2", typed).lstrip(".")


def _fingerprint_of(tag: str, values: Sequence[Value]) -> str:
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
            own = len(value.text) // _CHARACTERS_PER_WEIGHT
            value.weight = min(9, 1 + own + sum(member.weight for member in inner.values()))


# The parts of a value that hold a text, which are what a citation with `about` covers.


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
        texts = sorted(ascii((keys, _fingerprint_of("", values))) for keys, values in covered)
        fingerprint = _fingerprint_of(self._tag, [Value([], f"text:{texts}")])
        span = self._source.span
        spans = (span(*extent) for _, values in covered for v in values for extent in v.ranges)
        hits = {span(*extent)[0] for each in pieces for extent in each.value.ranges[:1]}
        return Excerpt(fingerprint, merged(spans), sorted(hits))

    def whole(self) -> str:
        return _fingerprint_of(self._tag, self._documents)

    def lasting_name(self, symbol: str) -> str:
        names = {_lasting_path(document, symbol) for document in self._documents} - {None}
        name = (names.pop() if len(names) == 1 else None) or symbol
        return name if self._roots(name) == self._roots(symbol) else symbol

    def shifted_names(self, symbol: str) -> list[str]:
        found = (name for each in self._documents for name in _shifted_paths(each, symbol))
        return [name for name in dict.fromkeys(islice(found, _MAX_SHIFTED)) if name != symbol]

    def tells_item_apart(self, symbol: str) -> bool:
        ways = (_follow(document, symbol) for document in self._documents)
        return any(
            steps[-1].items is not None or steps[-1].key in _TELLING_KEYS for steps in ways if steps
        )

    def _roots(self, symbol: str) -> list[Value]:
        return _values_at(self._documents, symbol) if symbol else list(self._documents)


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
        if self._holds(key, value) or len(keys) > _MAX_NAMED_DEPTH:
            return True
        if value.same_as:
            return self._is_anywhere_in(value.same_as)
        # A list item that is named after the text is covered whole, and so is what it guards.
        telling = (*_NAMING_KEYS, *_GUARDS) if key == "[]" else _GUARDS
        return any(self._holds("", value.members[k]) for k in telling if k in value.members)

    def _holds(self, key: str, value: Value) -> bool:
        scalar = value.text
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
