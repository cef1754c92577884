"""Edit a JSON document as text, so that all but the edited member stays byte for byte.

Every function but `load` takes text that `load` accepts with `comments`.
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
_STRING = r'"(?:[^"\\\n]|\\.)*"'
_COMMENT = re.compile(rf"{_STRING}|(//[^\r\n]*|/\*(?s:.*?)\*/)")
_LAST_COMMA = re.compile(rf"{_STRING}|[\[{{]\s*,|(,)(?=\s*[\]}}])")
_decode = json.JSONDecoder().raw_decode


class _Member(NamedTuple):
    key: str | int
    start: int  # of its key, if it has one
    value: int
    end: int


def load(text: str, *, comments: bool = True) -> Json:
    """With `comments`, it may have those, and commas before closing brackets."""

    def refuse(word: str) -> NoReturn:
        raise ValueError(f"{word} is not JSON")

    try:
        text.encode()
        document = json.loads(
            (_strict(text) if comments else text).removeprefix("\ufeff"), parse_constant=refuse
        )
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
    plain = _strict(text)
    parent = _locate(plain, where)
    members = _members(plain, parent.value)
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
    plain = _strict(text)
    member = _locate(plain, where)
    is_tall = "\n" in text[member.value : member.end]
    gap = _line_start(plain, member.start) if is_tall else ""
    return text[: member.value] + _spelled(plain, gap, None, value) + text[member.end :]


def remove(text: str, where: Where) -> str:
    """Undoes `add`. Comments around the member stay."""
    plain = _strict(text)
    parent, member = _locate(plain, where[:-1]), _locate(plain, where)
    members = _members(plain, parent.value)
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


def has_comments(text: str, where: Where) -> bool:
    """Whether any lie in that member; for the root, anywhere."""
    member = _locate(_strict(text), where)
    inside = text[member.start : member.end] if where else text
    return _blanked(_COMMENT, inside) != inside


def line_end(text: str) -> str:
    return "\r\n" if "\r\n" in text else "\n"


def _strict(text: str) -> str:
    """With spaces for what JSON does not allow, so that all else keeps its place."""
    return _blanked(_LAST_COMMA, _blanked(_COMMENT, text))


def _blanked(pattern: re.Pattern[str], text: str) -> str:
    return pattern.sub(lambda at: re.sub(r"[^\r\n]", " ", at[0]) if at[1] else at[0], text)


def _comma_after(text: str, member: _Member) -> int | None:
    rest = _blanked(_COMMENT, text)[member.end :].lstrip()
    return len(text) - len(rest) if rest.startswith(",") else None


def _ends_in_line_comment(text: str) -> bool:
    return _blanked(_COMMENT, text + "x").endswith(" ")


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
