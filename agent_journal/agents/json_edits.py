"""Edit a JSON document as text, so that all but the edited member stays byte for byte.

Every function takes text that `load_json` accepts.
"""

from __future__ import annotations

import json
import re
from typing import Any

from agent_journal.code.data.json import (
    JsonMember,
    json_members,
    load_json,
    strict_json,
    without_json_comments,
)
from agent_journal.model.errors import UsageError

Where = tuple[str | int, ...]  # keys and indexes, from the root

_INDENT = re.compile(r"\n([ \t]+)\S")


def value_at(text: str, where: Where, kind: type = object) -> Any:
    """It has to be of that `kind`, and a missing one is taken for an empty one."""
    value: Any = load_json(text)
    try:
        for key in where:
            value = value[key]
    except KeyError:
        return kind()
    if not isinstance(value, kind):
        wanted = "an object" if kind is dict else "an array"
        raise UsageError(f"{'.'.join(map(str, where))} is not {wanted}")
    return value


def add(text: str, where: Where, key: str | None, value: object) -> str:
    """Append to an object, or without a `key` to an array, in the style of its neighbours.

    What is missing on the way to it is added first.
    """
    if where and where[-1] not in value_at(text, where[:-1], dict):
        text = add(text, where[:-1], str(where[-1]), [] if key is None else {})
    plain = strict_json(text)
    parent = _locate(plain, where)
    members = json_members(plain, parent.value)
    # After any comments, which stay beside what they speak of.
    at = len(text[: parent.end - 1].rstrip())
    closing = _line_start(plain, parent.value) if not where or "\n" in text.strip() else ""
    gap = closing and closing + _step(plain)
    if not members:
        end = text[at : parent.end - 1] if at > parent.value + 1 else closing
        return text[:at] + gap + _spelled(plain, gap, key, value) + end + text[parent.end - 1 :]
    last = members[-1]
    before_last = text[len(text[: last.start].rstrip()) : last.start]
    if "\n" in before_last or not _ends_in_line_comment(text[:at]):
        gap = before_last or _colon(plain)[1:] * (len(members) == 1)
    member = gap + _spelled(plain, gap, key, value)
    if _comma_after(text, last) is not None:
        return f"{text[:at]}{member},{text[at:]}"
    return f"{text[: last.end]},{text[last.end : at]}{member}{text[at:]}"


def replace(text: str, where: Where, value: object) -> str:
    """Over several lines, if the old value was."""
    plain = strict_json(text)
    member = _locate(plain, where)
    is_tall = "\n" in text[member.value : member.end]
    gap = _line_start(plain, member.start) if is_tall else ""
    return text[: member.value] + _spelled(plain, gap, None, value) + text[member.end :]


def remove(text: str, where: Where) -> str:
    """Undoes `add`. Comments around the member stay."""
    plain = strict_json(text)
    parent, member = _locate(plain, where[:-1]), _locate(plain, where)
    members = json_members(plain, parent.value)
    before, after = text[: member.start], text[member.end :]
    if (comma := _comma_after(text, member)) is not None:
        after = text[member.end : comma] + text[comma + 1 :]
    elif len(members) > 1 and (comma := _comma_after(text, members[-2])) is not None:
        before = before[:comma] + before[comma + 1 :]
    gap_after = after[: len(after) - len(after.lstrip())]
    if member != members[-1] or ("\n" not in gap_after and _ends_in_line_comment(before.rstrip())):
        return before + after.lstrip()
    is_empty = len(before.rstrip()) == parent.value + 1 and after.lstrip()[0] in "]}"
    return before.rstrip() + (after.lstrip() if is_empty else after)


def prune(text: str, where: Where) -> str:
    """Without that member, nor the parents that had nothing else, not even a comment."""
    text, parent = remove(text, where), where[:-1]
    is_empty = parent and not value_at(text, parent) and not has_comments(text, parent)
    return prune(text, parent) if is_empty else text


def has_comments(text: str, where: Where) -> bool:
    """Whether any lie in that member; for the root, anywhere."""
    member = _locate(strict_json(text), where)
    inside = text[member.start : member.end] if where else text
    return without_json_comments(inside) != inside


def line_end(text: str) -> str:
    return "\r\n" if "\r\n" in text else "\n"


def _comma_after(text: str, member: JsonMember) -> int | None:
    rest = without_json_comments(text)[member.end :].lstrip()
    return len(text) - len(rest) if rest.startswith(",") else None


def _ends_in_line_comment(text: str) -> bool:
    return without_json_comments(text + "x").endswith(" ")


def _locate(text: str, where: Where) -> JsonMember:
    start = text.index("{")
    member = JsonMember("", start, start, len(text.rstrip()))
    for key in where:  # of two equal keys, readers take the last
        member = [inner for inner in json_members(text, member.value) if inner.key == key][-1]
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
