"""Following a key path through a document: by keys, aliases, positions and items' identities."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, NamedTuple

from agent_journal.code.data.identities import NAMING_KEYS, by_identity, lasting_name, names_of

if TYPE_CHECKING:
    from agent_journal.code.data.values import Value

MAX_NAMED_DEPTH = 64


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
