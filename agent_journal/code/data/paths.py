"""A document as a tree of values, and how a key path leads through it.

A path goes by keys, aliases, positions and identities. An identity is what a list item is, whatever
its position: `httpcore` for `"httpcore<0.17"`, or a step's id.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

MAX_NAMED_DEPTH = 64
NAMING_KEYS = ("id", "name", "uses", "repo", "key")
# Two items of one list seldom have the same value under these.
TELLING_KEYS = (*NAMING_KEYS, "run", "script", "command", "entry", "url")
# A name, and then a version or a value: `httpcore[http2]<0.17`, `actions/cache@v4`, `DEBUG=1`.
_VERSIONED = re.compile(r"(@?\w[\w./-]*+)\s*+(?:\[[\w\s,.-]*+\]\s*+)?(?:\(?[<>=~!]=?|[;@]|$)")
_MAX_LENGTH = 100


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


class Step(NamedTuple):
    key: str  # as the path has it
    value: Value
    items: Mapping[str, Value] | None  # the list that it is in, by position

    @property
    def is_by_identity(self) -> bool:
        return self.items is not None and self.key not in self.items


def follow(value: Value, path: str) -> list[Step]:
    """The steps to the value at a path; none if it is not there."""
    steps = []
    for _ in range(MAX_NAMED_DEPTH):
        members = _merged(value)
        items = members if _is_list(value) else None
        members = by_identity(members, path) | members if items else members
        key = _first_key(members, path)
        if key is None:
            break
        steps.append(Step(key, members[key], items))
        if key == path:
            return steps
        value, path = members[key], path[len(key) + 1 :]
    return []


def lasting_path(document: Value, path: str) -> str | None:
    """The path with identities in place of positions; None if it is not there."""
    steps, keys = follow(document, path), []
    for index, step in enumerate(steps):
        # An item cannot be known by the very key that is cited.
        own = [each.key for each in steps[index + 1 :]]
        cites_its_name = len(own) == 1 and own[0] in NAMING_KEYS and own[0] != "uses"
        if step.items is None or step.is_by_identity or cites_its_name:
            keys.append(step.key)
        else:
            keys.append(lasting_name(step.items, step.key) or step.key)
    return ".".join(keys) if steps else None


def shifted_paths(value: Value, path: str, depth: int = 0) -> Iterator[str]:
    """Every path by position that `path` may be now, after items came and went."""
    members = _merged(value)
    ways: list[tuple[str, str]] = []  # a member's key, and the start of the path that means it
    if not _is_list(value):
        ways = [(key, key)] if (key := _first_key(members, path)) is not None else []
    elif (position := path.partition(".")[0]).isdigit():
        ways = [(key, position) for key in members]
    else:
        named = ((key, _first_key(dict.fromkeys(names_of(members[key])), path)) for key in members)
        ways = [(key, name) for key, name in named if name]
    for key, start in ways if depth < MAX_NAMED_DEPTH else ():
        if start == path:
            yield key
        else:
            below = shifted_paths(members[key], path[len(start) + 1 :], depth + 1)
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


def by_identity(items: Mapping[str, Value], path: str) -> dict[str, Value]:
    """The items by each name that no other has, and under `path` if that respells a package's."""
    named = [(name, item) for item in items.values() for name in names_of(item)]
    count = Counter(name for name, _ in named)
    known = {name: item for name, item in named if count[name] == 1}
    alike = [item for name, item in named if _as_package(name) == _as_package(path)]
    return {path: alike[0], **known} if len(alike) == 1 else known


def lasting_name(items: Mapping[str, Value], position: str) -> str | None:
    """What an item is best cited as. Free text makes no name: any edit to it would lose it."""
    item = items[position].same_as or items[position]
    whole = item.content.partition(":")[2].strip()
    if item.content != "map" and not (_VERSIONED.match(whole) and re.match(r"@?[^\W\d]", whole)):
        return None
    unique = by_identity(items, "")
    return next((name for name in names_of(item) if name in unique), None)


def names_of(item: Value) -> list[str]:
    """The names that an item answers to, the best first."""
    item = item.same_as or item
    if item.content == "map":
        naming = [(key, item.members[key]) for key in NAMING_KEYS if key in item.members]
        texts = [_text(value, versioned=key == "uses") for key, value in naming]
    else:
        texts = [_text(item, versioned=True)]
    # A whole number would be taken for a position.
    usable = (t for t in texts if 0 < len(t) <= _MAX_LENGTH and t.isprintable() and not t.isdigit())
    return list(dict.fromkeys(usable))


def _text(value: Value, *, versioned: bool) -> str:
    text = (value.same_as or value).content.partition(":")[2].strip()
    return match[1] if versioned and (match := _VERSIONED.match(text)) else text


def _as_package(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()
