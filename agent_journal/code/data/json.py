"""JSON, with the comments and trailing commas that configuration files have.

The standard library says what is valid. Values and key paths come from one forgiving parser.
"""

from __future__ import annotations

import json
import re
from typing import NamedTuple, NoReturn

from agent_journal.code.data import ParseError, Setting, outline
from agent_journal.code.data.outline import Value
from agent_journal.code.fingerprint import make_tag
from agent_journal.code.source import SourceText
from agent_journal.code.symbols import Outline
from agent_journal.code.syntax.lexer import SLASH_COMMENTS

_TAG = make_tag("json", 1)
_TOKEN = re.compile(SLASH_COMMENTS + rb'|(?P<token>"(?:[^"\\\n]|\\.)*+"|[\w.+\x80-\xff-]+|\S)')
_NUMBER = re.compile(r"-?[0-9]+(?:\.[0-9]+)?(?:[eE][-+]?[0-9]+)?")
_DECODER = json.JSONDecoder(strict=False)
_CLOSER_OF = {b"{": b"}", b"[": b"]"}
_STRING = r'"(?:[^"\\\n]++|\\.)*+"?'
_COMMENT = rf"{_STRING}|(//[^\r\n]*|/\*(?s:.*?)\*/)|/\*(?s:.*)"
_LAST_COMMA = rf"{_STRING}|[\[{{]\s*+,|(,)(?=\s*+[\]}}])"


def load_json(text: str, *, comments: bool = True) -> dict[str, object]:
    """A JSON object. With `comments`, it may have those, and commas before closing brackets."""

    def refuse(word: str) -> NoReturn:
        raise ValueError(f"{word} is not JSON")

    try:
        document = json.loads(text.removeprefix("\ufeff"), parse_constant=refuse)
    except json.JSONDecodeError as error:
        if comments:
            return load_json(strict_json(text), comments=False)
        reason = f"line {error.lineno} is not valid JSON: {error.msg}"
        raise ParseError(reason, error.lineno) from None
    except (ValueError, RecursionError) as error:
        raise ParseError(f"it is not valid JSON: {error}") from None
    if not isinstance(document, dict):
        raise ParseError("it is not a JSON object")
    return document


def without_json_comments(text: str) -> str:
    """The text with spaces for its comments, so that all else keeps its offset."""
    return _blanked(_COMMENT, text)


def strict_json(text: str) -> str:
    """The text with spaces for its comments and its trailing commas."""
    return _blanked(_LAST_COMMA, without_json_comments(text))


def _blanked(pattern: str, text: str) -> str:
    return re.sub(pattern, lambda at: re.sub(r"[^\r\n]", " ", at[0]) if at[1] else at[0], text)


def parse(text: str) -> Setting:
    """A JSON object without comments, as values with their lines. Raises ParseError."""
    load_json(text, comments=False)
    source = SourceText(text.encode())
    return outline.as_setting(_Builder(source, by_indentation=False).root.members["0"], source)


def read(source: SourceText) -> Outline:
    """The key paths of a JSON text."""
    builder = _Builder(source, by_indentation=False)
    if builder.errors:
        builder = _Builder(source, by_indentation=True)
    documents = list(builder.root.members.values())
    # Once brackets are wrong, a key may have ended up under another parent.
    doubtful = [(0, len(source.text))] if builder.errors else []
    return outline.of_documents(documents, _TAG, source, builder.errors, doubtful)


class _Builder:
    """A forgiving parser. After an error, indentation says where unclosed brackets end."""

    def __init__(self, source: SourceText, *, by_indentation: bool) -> None:
        self.root = Value([], "list")
        self.errors: list[tuple[int, int]] = []
        self._open: list[tuple[Value, bytes, int]] = [(self.root, b"", -1)]
        self._key: tuple[str, int] | None = None
        self._end = margin = 0
        tokens = [match for match in _TOKEN.finditer(source.text) if match.lastgroup]
        for index, match in enumerate(tokens):
            token, start = match[0], match.start()
            if by_indentation and (newline := source.text.rfind(b"\n", self._end, start)) >= 0:
                margin = start - newline - 1
                while self._open[-1][2] >= margin + (token in b"}]") and len(self._open) > 2:
                    self._abandon()
            is_key = index + 1 < len(tokens) and tokens[index + 1][0] == b":"
            self._take(token, match.span(), margin, is_key=is_key)
            self._end = match.end()
        while len(self._open) > 1:
            self._abandon()

    def _take(self, token: bytes, span: tuple[int, int], margin: int, *, is_key: bool) -> None:
        container, closer, _ = self._open[-1]
        if token in (b",", b":"):
            return
        if token == closer:
            self._close(span[1])
        elif is_key and closer == b"}":
            self._key = (_scalar(token)[0].partition(":")[2], span[0])
        elif token in (b"}", b"]") or is_key or (closer == b"}" and self._key is None):
            self.errors.append(span)
        else:
            key, start = self._key or (str(len(container.members)), span[0])
            self._key = None
            value = container.members[key] = Value([(start, span[1])])
            if token in _CLOSER_OF:
                value.content = "map" if token == b"{" else "list"
                self._open.append((value, _CLOSER_OF[token], margin))
            else:
                value.content, value.scalar = _scalar(token)

    def _close(self, end: int) -> None:
        value, self._key = self._open.pop()[0], None
        value.ranges = [(value.ranges[0][0], end)]

    def _abandon(self) -> None:
        start = self._open[-1][0].ranges[0][0]
        self.errors.append((start, start + 1))
        self._close(self._end)


def _scalar(token: bytes) -> tuple[str, str | float | None]:
    """A scalar's content, and what a program would load."""
    spelled = token.decode(errors="replace")
    if spelled.startswith('"'):
        try:
            text = _DECODER.decode(spelled)
        except ValueError:
            return f"malformed:{spelled}", None
        return f"text:{text}", text
    if spelled[0] not in "-0123456789":
        return f"word:{spelled}", {"true": True, "false": False}.get(spelled)
    return outline.number(spelled), float(spelled) if _NUMBER.fullmatch(spelled) else None


# Offsets, for those who edit JSON as text.


class JsonMember(NamedTuple):
    key: str | int
    start: int  # the offset of its key, if it has one
    value: int  # the offset of its value
    end: int


def json_members(text: str, opening: int) -> list[JsonMember]:
    """The members of the object or array that opens at an offset of valid, strict JSON."""

    def skip(at: int) -> int:
        while text[at] in " \t\r\n,:":
            at += 1
        return at

    members, at = list[JsonMember](), skip(opening + 1)
    while text[at] not in "]}":
        key, after = _DECODER.raw_decode(text, at) if text[opening] == "{" else (len(members), at)
        _, end = _DECODER.raw_decode(text, skip(after))
        members.append(JsonMember(key, at, skip(after), end))
        at = skip(end)
    return members
