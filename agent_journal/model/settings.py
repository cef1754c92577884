"""The team's settings, from the tree of text in `.journal/config.yaml`."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from agent_journal.model.kinds import CHANGES
from agent_journal.model.records import Json
from agent_journal.model.validation import Complaint, Where, as_bool
from agent_journal.model.wording import clip, near, suggestion


class Settings(NamedTuple):
    ignore_changes: tuple[str, ...] = ()
    anchors: bool = False
    allowed_secrets: tuple[str, ...] = ()
    idle_days: int = 180
    max_uses: int = 2
    keep_days: int = 180


KEYS = {
    "ignore_changes": f"Kinds of change that do not count as drift: any of {', '.join(CHANGES)}.",
    "anchors": "Check every anchor, as `decay --anchors` does.",
    "allowed_secrets": "Text that only looks like a secret, or the digest that `validate` prints.",
    "review.idle_days": "Days without use before `review` proposes an entry.",
    "review.max_uses": "An entry that was used more often is never proposed as idle.",
    "review.keep_days": "Days for which `keep` declines a proposal.",
}
_RETIRED = {"prune_threshold": "nothing is archived by itself; see git journal review"}


def default(key: str) -> object:
    return getattr(Settings(), key.rpartition(".")[2])


def read(raw: object) -> tuple[Settings, list[Complaint]]:
    """The settings, and a warning for each one that had to be passed over."""
    values: Json = {}
    warnings = []
    for where, value in _leaves(raw if isinstance(raw, dict) else {}):
        key = ".".join(map(str, where))
        name = key.rpartition(".")[2]
        if name in _RETIRED:
            warnings.append(Complaint(where, f"{key} is retired and ignored: {_RETIRED[name]}"))
        elif key not in KEYS:
            close = [known for known in KEYS if known.endswith("." + key)] or near(key, KEYS, 1)
            message = f"unknown setting {clip(key, 60)!r} is ignored{suggestion(close)}"
            warnings.append(Complaint(where, message))
        elif value not in ("", "~", "null"):
            try:
                values[name] = _convert(key, value)
            except ValueError as error:
                warnings.append(Complaint(where, f"{key} is ignored: it must be {error}"))
    return Settings(**values), warnings


def _leaves(raw: dict[str, object]) -> Iterator[tuple[Where, object]]:
    for key, value in raw.items():
        if key == "review" and isinstance(value, dict):
            yield from (((key, inner), item) for inner, item in value.items())
        elif key != "schema" and not (key == "review" and not value):
            yield (key,), value


def _convert(key: str, value: object) -> bool | int | tuple[str, ...]:
    usual = default(key)
    if isinstance(usual, bool):
        if (flag := as_bool(value)) is None:
            raise ValueError("true or false")
        return flag
    if isinstance(usual, int):
        if not (isinstance(value, str) and value.isdecimal() and len(value) < 9):
            raise ValueError("a whole number")
        return int(value)
    items = value if isinstance(value, list) else [value]
    if not all(isinstance(item, str) for item in items):
        raise ValueError("a list of text")
    if key == "ignore_changes" and not set(items) <= set(CHANGES):
        raise ValueError(f"a list out of {', '.join(CHANGES)}")
    return tuple(map(str, items))
