"""What a list item is, whatever its position: `httpcore` for `"httpcore<0.17"`, or a step's id."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Mapping
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from agent_journal.code.data.values import Value

NAMING_KEYS = ("id", "name", "uses", "repo", "key")
# Two items of one list seldom have the same value under these.
TELLING_KEYS = (*NAMING_KEYS, "run", "script", "command", "entry", "url")
# A name, and then a version or a value: `httpcore[http2]<0.17`, `actions/cache@v4`, `DEBUG=1`.
_VERSIONED = re.compile(r"(@?\w[\w./-]*+)\s*+(?:\[[\w\s,.-]*+\]\s*+)?(?:\(?[<>=~!]=?|[;@]|$)")
_MAX_LENGTH = 100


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
