"""Edit a JSON document as text, so that all but the edited member stays byte for byte.

Every function but `load` takes text that `load` accepts.
"""

from __future__ import annotations

import json
import re
from typing import NamedTuple, NoReturn

from agent_journal.model.errors import UsageError
from agent_journal.model.records import Json

Where = tuple[str | int, ...]  # keys and indexes, from the root

_BETWEEN = re.compile(r"[\ufeff \t\r\n,:]*")
_INDENT = re.compile(r"\n([ \t]+)\S")
_decode = json.JSONDecoder().raw_decode


class _Member(NamedTuple):
    key: str | int
    start: int  # of its key, if it has one
    value: int
    end: int


def load(text: str) -> Json:
    def refuse(word: str) -> NoReturn:
        raise ValueError(f"{word} is not JSON")

    try:
        text.encode()
        document = json.loads(text.removeprefix("\ufeff"), parse_constant=refuse)
    except UnicodeError:
        raise UsageError("it is not UTF-8") from None
    except json.JSONDecodeError as error:
        raise UsageError(f"line {error.lineno} is not valid JSON: {error.msg}") from None
    except (ValueError, RecursionError) as error:
        raise UsageError(f"it is not valid JSON: {error}") from None
    if not isinstance(document, dict):
        raise UsageError("it is not a JSON object")
    return document


def add(text: str, where: Where, key: str | None, value: object) -> str:
    """Append to an object, or without a `key` to an array, in the style of its neighbours."""
    parent = _locate(text, where)
    members = _members(text, parent.value)
    if members:
        last = members[-1]
        gap = text[len(text[: last.start].rstrip()) : last.start]
        gap = gap or _colon(text)[1:] * (len(members) == 1)
        return f"{text[: last.end]},{gap}{_spelled(text, gap, key, value)}{text[last.end :]}"
    closing = _line_start(text, parent.value) if not where or "\n" in text.strip() else ""
    gap = closing and closing + _step(text)
    inside = gap + _spelled(text, gap, key, value) + closing
    return text[: parent.value + 1] + inside + text[parent.end - 1 :]


def replace(text: str, where: Where, value: object) -> str:
    member = _locate(text, where)
    return text[: member.value] + json.dumps(value, ensure_ascii=False) + text[member.end :]


def remove(text: str, where: Where) -> str:
    """Undoes `add`."""
    parent, member = _locate(text, where[:-1]), _locate(text, where)
    members = _members(text, parent.value)
    place = members.index(member)
    if place:
        return text[: members[place - 1].end] + text[member.end :]
    if len(members) > 1:
        return text[: member.start] + text[members[1].start :]
    return text[: parent.value + 1] + text[parent.end - 1 :]


def line_end(text: str) -> str:
    return "\r\n" if "\r\n" in text else "\n"


def _skip(text: str, at: int) -> int:
    return _BETWEEN.match(text, at).end()  # type: ignore[union-attr]


def _members(text: str, opening: int) -> list[_Member]:
    members: list[_Member] = []
    at = _skip(text, opening + 1)
    while text[at] not in "]}":
        key, after = _decode(text, at) if text[opening] == "{" else (len(members), at)
        value = _skip(text, after)
        members.append(_Member(key, at, value, _decode(text, value)[1]))
        at = _skip(text, members[-1].end)
    return members


def _locate(text: str, where: Where) -> _Member:
    start = _skip(text, 0)
    member = _Member("", start, start, len(text.rstrip()))
    for key in where:  # of two equal keys, readers take the last
        member = [inner for inner in _members(text, member.value) if inner.key == key][-1]
    return member


def _step(text: str) -> str:
    found = _INDENT.search(text)
    return found[1] if found else "  "


def _colon(text: str) -> str:
    return ":" if '":' in text and '": ' not in text else ": "


def _line_start(text: str, at: int) -> str:
    """The line end and the indentation that lead to the line around `at`."""
    line = text[text.rfind("\n", 0, at) + 1 : at]
    return line_end(text) + line[: len(line) - len(line.lstrip(" \t"))]


def _spelled(text: str, gap: str, key: str | None, value: object) -> str:
    """A member that follows `gap`: over several lines if that starts one."""
    colon = _colon(text)
    if "\n" in gap:
        body = json.dumps(value, ensure_ascii=False, indent=_step(text), separators=(",", colon))
        body = body.replace("\n", line_end(text) + gap.rpartition("\n")[2])
    else:
        body = json.dumps(value, ensure_ascii=False, separators=("," + colon[1:], colon))
    return body if key is None else json.dumps(key) + colon + body
