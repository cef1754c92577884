"""What a list item is, whatever its position: `httpcore` for `"httpcore<0.17"`, or a step's id."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Mapping
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from agent_journal.code.data.values import Value

_NAMING_KEYS = ("id", "name", "uses", "repo", "key")
# A name, and then a version or a value: `httpcore[http2]<0.17`, `actions/cache@v4`, `DEBUG=1`.
_VERSIONED = re.compile(r"(@?\w[\w./-]*+)\s*+(?:\[[\w\s,.-]*+\]\s*+)?(?:\(?[<>=~!]=?|[;@]|$)")
_MAX_LENGTH = 100


def identities(items: Mapping[str, Value]) -> dict[str, list[str]]:
    """For each position in a list, the names that no other item shares, the best first."""
    names = {position: _names(item) for position, item in items.items()}
    count = Counter(name for own in names.values() for name in own)
    return {position: [n for n in own if count[n] == 1] for position, own in names.items()}


def by_identity(items: Mapping[str, Value], path: str) -> dict[str, Value]:
    """The items by each of their names, and under `path` if that respells a package's name."""
    known = {name: items[at] for at, names in identities(items).items() for name in names}
    alike = [item for name, item in known.items() if _as_package(name) == _as_package(path)]
    return {path: alike[0], **known} if len(alike) == 1 else known


def _names(item: Value) -> list[str]:
    item = item.same_as or item
    if item.content == "map":
        naming = [(key, item.members[key]) for key in _NAMING_KEYS if key in item.members]
        texts = [_text(value, versioned=key == "uses") for key, value in naming]
        texts = texts or [*item.members][: len(item.members) == 1]  # `- checkout: {...}`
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
