"""The readers of configuration formats. None loads a grammar, so this is cheap to import.

- Plain values: `load_json`, with `section`, `string` and `strings` to look inside.
- Values with their lines: `parse_json`, `parse_xml`, `parse_ini` and `parse_go_mod`. `toml.py` and
  `yaml.py` have the same for their formats.
- Offsets, to edit JSON as text: `json_members` over the text that `strict_json` gives.

Each takes text, and raises `ParseError` if that does not parse: it is never an empty document.
"""

from __future__ import annotations

import json
import re
from bisect import bisect_left
from collections.abc import Iterator, Mapping
from typing import NamedTuple, NoReturn

MAX_DEPTH = 100


class ParseError(ValueError):
    """A document is malformed, or a value in it has the wrong shape. `str()` says why."""

    def __init__(self, reason: str, line: int = 1) -> None:
        super().__init__(reason)
        self.line = line


def section(value: object, *keys: str) -> Mapping[str, object]:
    """The mapping at a path of keys; empty if there is none."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, dict) else {}


def string(value: object) -> str:
    """A setting that should be a string; empty if it is not."""
    return value if isinstance(value, str) else ""


def strings(value: object) -> list[str]:
    """A setting that may be one string or a list of them."""
    items = value if isinstance(value, list) else [value]
    return [item for item in items if isinstance(item, str)]


def fold(name: str) -> str:
    """A package's name as PEP 503 normalises it."""
    return re.sub(r"[-_.]+", "-", name).lower()


class Setting(NamedTuple):
    """A value with its line. Asking for it as what it is not raises `ParseError`."""

    line: int  # of its key, if it has one
    data: dict[str, Setting] | list[Setting] | str | float | None
    last: int = 0  # its last line, in TOML and YAML

    def at(self, *keys: str) -> Setting:
        """The value below some keys; one that is empty if a key is missing."""
        value = self
        for key in keys:
            value = value.members().get(key, MISSING)
        return value

    def find(self, *keys: str) -> list[Setting]:
        """The values below some keys, of which `*` stands for each."""
        if "*" not in keys:
            return [self.at(*keys)]
        star = keys.index("*")
        members = self.at(*keys[:star]).members().values()
        return [found for member in members for found in member.find(*keys[star + 1 :])]

    def option(self, key: str) -> Setting:
        """A member of a value that may be a table, or a plain version instead."""
        return self.at(key) if isinstance(self.data, dict) else MISSING

    def members(self) -> dict[str, Setting]:
        if isinstance(self.data, dict):
            return self.data
        if self.data in (None, []):  # PHP writes an empty object as []
            return {}
        raise ParseError(f"line {self.line} should hold a table", self.line)

    def items(self) -> list[Setting]:
        if isinstance(self.data, list) or self.data is None:
            return self.data or []
        raise ParseError(f"line {self.line} should hold a list", self.line)

    def string(self) -> str:
        if isinstance(self.data, str) or self.data is None:
            return self.data or ""
        raise ParseError(f"line {self.line} should hold a string", self.line)

    def plain(self) -> object:
        """The value without its lines."""
        if isinstance(self.data, dict):
            return {key: member.plain() for key, member in self.data.items()}
        return [item.plain() for item in self.data] if isinstance(self.data, list) else self.data


MISSING = Setting(0, None)


# JSON. Patterns are compiled on first use, as most callers need few of them.

_JSON_STRING = r'"(?:[^"\\\n]++|\\.)*+"?'
_JSON_COMMENT = rf"{_JSON_STRING}|(//[^\r\n]*|/\*(?s:.*?)\*/)|/\*(?s:.*)"
_JSON_LAST_COMMA = rf"{_JSON_STRING}|[\[{{]\s*+,|(,)(?=\s*+[\]}}])"
_decode_json = json.JSONDecoder().raw_decode


class JsonMember(NamedTuple):
    key: str | int
    start: int  # the offset of its key, if it has one
    value: int  # the offset of its value
    end: int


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


def parse_json(text: str) -> Setting:
    """A JSON object without comments, as values with their lines."""
    breaks = [found.start() for found in re.finditer("\n", text)]

    def placed(value: object, start: int, opening: int, depth: int) -> Setting:
        line = bisect_left(breaks, start) + 1
        if depth > MAX_DEPTH:
            raise ParseError("it is nested too deeply", line)
        if not isinstance(value, dict | list):
            number = value if isinstance(value, int | float) else None
            return Setting(line, _printable(value) if isinstance(value, str) else number)
        inner = {
            _printable(str(member.key)): placed(decoded, member.start, member.value, depth + 1)
            for member, decoded in _decoded_members(text, opening)
        }
        return Setting(line, inner if isinstance(value, dict) else [*inner.values()])

    return placed(load_json(text, comments=False), 0, _skip_to_json_value(text, 0), 0)


def without_json_comments(text: str) -> str:
    """The text with spaces for its comments, so that all else keeps its offset."""
    return _blanked(_JSON_COMMENT, text)


def strict_json(text: str) -> str:
    """The text with spaces for its comments and its trailing commas."""
    return _blanked(_JSON_LAST_COMMA, without_json_comments(text))


def json_members(text: str, opening: int) -> list[JsonMember]:
    """The members of the object or array that opens at an offset of valid, strict JSON."""
    return [member for member, _ in _decoded_members(text, opening)]


def _decoded_members(text: str, opening: int) -> Iterator[tuple[JsonMember, object]]:
    at, position = _skip_to_json_value(text, opening + 1), 0
    while text[at] not in "]}":
        key, after = _decode_json(text, at) if text[opening] == "{" else (position, at)
        start = _skip_to_json_value(text, after)
        value, end = _decode_json(text, start)
        yield JsonMember(key, at, start, end), value
        at, position = _skip_to_json_value(text, end), position + 1


def _skip_to_json_value(text: str, at: int) -> int:
    while text[at] in "\ufeff \t\r\n,:":
        at += 1
    return at


def _blanked(pattern: str, text: str) -> str:
    return re.sub(pattern, lambda at: re.sub(r"[^\r\n]", " ", at[0]) if at[1] else at[0], text)


def _printable(text: str) -> str:
    """JSON can spell half of a surrogate pair, which could be neither printed nor stored."""
    return text.encode(errors="replace").decode()


# INI


class IniLine(NamedTuple):
    section: str
    key: str  # empty for a line that is neither a section's header nor a part of a setting
    text: str  # what the line has of the value
    line: int


def parse_ini(text: str) -> Iterator[IniLine]:
    """Each line of each value, as configparser reads them, which gives no line numbers."""
    section = key = ""
    key_margin = 0
    for number, line in enumerate(text.split("\n"), 1):
        value = line.strip()
        if not value or value.startswith(("#", ";")):
            continue
        margin = len(line) - len(line.lstrip())
        if not key or margin <= key_margin:
            if header := re.match(r"\[(.+)\]", value):
                section, key = header[1].strip(), ""
                continue
            pair = re.match(r"([^=:]+)[=:]\s*(.*)", value)
            key, value = (pair[1].strip(), pair[2]) if pair else ("", value)
            key_margin = margin
        yield IniLine(section, key, value, number)


# go.mod


class GoDirective(NamedTuple):
    verb: str
    words: list[str]  # without quotes; `=>` is a word
    line: int
    comment: str

    @property
    def replacement(self) -> list[str]:
        """What stands after the arrow of a `replace`: a module and its version, or a folder."""
        is_replace = self.verb == "replace" and "=>" in self.words[1:-1]
        return self.words[self.words.index("=>", 1) + 1 :] if is_replace else []


def parse_go_mod(text: str) -> Iterator[GoDirective]:
    """The directives of go.mod or go.work. Each line of a block has the verb of the block."""
    block: list[str] = []
    opened = 0
    for number, line in enumerate(text.removeprefix("\ufeff").split("\n"), 1):
        tokens = re.findall(r'//.*|"[^"]*"|`[^`]*`|[()]|=>|(?:(?!//|=>)[^\s()])++', line)
        comment = tokens.pop().rstrip() if tokens and tokens[-1].startswith("//") else ""
        if not block and tokens[1:] == ["("]:
            block, opened = tokens[:1], number
        elif block and tokens == [")"]:
            block = []
        elif tokens and tokens[1:] != ["(", ")"]:
            verb, *words = (token.strip('"`') for token in block + tokens)
            yield GoDirective(verb, words, number, comment)
    if block:
        raise ParseError(f"the block on line {opened} is not closed", opened)


# XML


class Element(NamedTuple):
    tag: str  # in lower case, as are the names of attributes: MSBuild takes either case
    line: int
    attributes: dict[str, str]
    children: list[Element]
    pieces: list[str]

    def find(self, *tags: str) -> list[Element]:
        """The elements that lie below this one along a path of tags, of which `*` is any."""
        found = [self]
        for tag in map(str.lower, tags):
            found = [each for parent in found for each in parent.children if tag in ("*", each.tag)]
        return found

    def text(self, *tags: str) -> str:
        """The text of the first such element."""
        return next(("".join(found.pieces).strip() for found in self.find(*tags)), "")


def parse_xml(text: str) -> list[Element]:
    """Every element of a document, with the root first. Entities are never expanded."""
    from xml.parsers import expat

    elements: list[Element] = []
    parents = [Element("", 0, {}, [], [])]
    parser = expat.ParserCreate("utf-8")  # whatever the declaration says: the text is decoded

    def start(tag: str, attributes: dict[str, str]) -> None:
        attributes = {name.lower(): value for name, value in attributes.items()}
        line = parser.CurrentLineNumber
        elements.append(Element(tag.rpartition(":")[2].lower(), line, attributes, [], []))
        parents[-1].children.append(elements[-1])
        parents.append(elements[-1])

    def refuse(*_: object) -> NoReturn:
        raise ParseError("it declares entities or attributes", parser.CurrentLineNumber)

    parser.StartElementHandler = start
    parser.EndElementHandler = lambda _: parents.pop()
    parser.CharacterDataHandler = lambda piece: parents[-1].pieces.append(piece)
    parser.EntityDeclHandler = parser.AttlistDeclHandler = refuse
    parser.UseForeignDTD(True)  # Maven allows HTML's entities, and this makes expat skip them
    try:
        parser.Parse(text.encode(), True)
    except expat.ExpatError as error:
        raise ParseError(f"line {error.lineno} is not valid XML", error.lineno) from None
    return elements
