"""The one reader of each configuration format. It loads no grammar, so it is cheap to import.

- Plain values: `load_json`, with `section`, `string` and `strings` to look inside.
- Values with their lines: `parse_json`, `parse_toml`, `parse_xml`, `parse_ini` and `parse_go_mod`.
- Offsets, to edit JSON as text: `json_members` over the text that `strict_json` gives.

Each takes text, and raises `ParseError` if that does not parse: it is never an empty document.
"""

from __future__ import annotations

import json
import re
from bisect import bisect_left
from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple, NoReturn

_MAX_DEPTH = 100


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


class Setting(NamedTuple):
    """A JSON or TOML value with its line. Asking for it as what it is not raises `ParseError`."""

    line: int  # of its key, if it has one
    data: dict[str, Setting] | list[Setting] | str | float | None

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


def _line_finder(text: str) -> Callable[[int], int]:
    breaks = [found.start() for found in re.finditer("\n", text)]
    return lambda offset: bisect_left(breaks, offset) + 1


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
    line_of = _line_finder(text)

    def placed(value: object, start: int, opening: int, depth: int) -> Setting:
        if depth > _MAX_DEPTH:
            raise ParseError("it is nested too deeply", line_of(start))
        if not isinstance(value, dict | list):
            number = value if isinstance(value, int | float) else None
            return Setting(line_of(start), _printable(value) if isinstance(value, str) else number)
        inner = {
            _printable(str(member.key)): placed(decoded, member.start, member.value, depth + 1)
            for member, decoded in _decoded_members(text, opening)
        }
        return Setting(line_of(start), inner if isinstance(value, dict) else [*inner.values()])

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


# TOML

_TOML_BLANK = r"(?:[ \t\r\n]++|#[^\n]*+)*+"
_TOML_LINE_END = r"[ \t\r]*+(?:#[^\n]*+)?(?:\n|\Z)"
_TOML_STRING = r""""(?:[^"\\\n]|\\.)*+"|'[^'\n]*+'"""
_TOML_KEY = rf"[ \t]*+([A-Za-z0-9_-]++|{_TOML_STRING})[ \t]*+"
_TOML_SCALAR = (
    r'"""(?s:[^"\\]|\\.|"(?!""))*+"{3,5}'
    r"|'''(?:[^']|'(?!''))*+'{3,5}"
    rf"|{_TOML_STRING}|[\w.:+-]++(?: [0-9][\w.:+-]*+)?"
)


def parse_toml(text: str) -> Setting:
    """A TOML 1.1 document, as values with their lines."""
    return _TomlReader(text.removeprefix("\ufeff")).document()


class _TomlReader:
    """Reads the structure, as tomllib knows neither lines nor TOML 1.1. That decodes scalars."""

    def __init__(self, text: str) -> None:
        self._text, self._position, self._line_of = text, 0, _line_finder(text)
        self._closed: set[int] = set()  # the ids of inline tables, to which nothing can be added

    def document(self) -> Setting:
        root = table = Setting(1, {})
        headed: set[int] = set()
        depth = 0
        while self._skip_blank():
            line = self._line()
            if self._take("[["):
                *parents, last = self._key("]]")
                table, depth = Setting(line, {}), len(parents)
                tables = self._table(root, parents).members().setdefault(last, Setting(line, []))
                if not isinstance(tables.data, list):
                    self._fail()
                tables.data.append(table)
            elif self._take("["):
                keys = self._key("]")
                table, depth = self._table(root, keys), len(keys)
                if id(table) in headed:
                    self._fail()
                headed.add(id(table))
            else:
                self._pair(table, depth)
            self._expect(_TOML_LINE_END)
        return root

    def _line(self) -> int:
        return self._line_of(min(self._position, len(self._text) - 1))

    def _fail(self) -> NoReturn:
        raise ParseError(f"line {self._line()} is not valid TOML", self._line())

    def _take(self, token: str) -> bool:
        found = self._text.startswith(token, self._position)
        self._position += len(token) * found
        return found

    def _expect(self, pattern: str) -> re.Match[str]:
        found = re.compile(pattern).match(self._text, self._position) or self._fail()
        self._position = found.end()
        return found

    def _skip_blank(self) -> bool:
        """Whether any text is left."""
        return self._expect(_TOML_BLANK).end() < len(self._text)

    def _key(self, closer: str) -> list[str]:
        keys: list[str] = []
        while not keys or self._take("."):
            spelled = self._expect(_TOML_KEY)[1]
            keys.append(str(self._scalar(spelled)) if spelled[0] in "\"'" else spelled)
        if len(keys) > _MAX_DEPTH or not self._take(closer):
            self._fail()
        return keys

    def _table(self, table: Setting, keys: list[str]) -> Setting:
        """The table at a dotted key, made if need be. Through an array of tables, its last one."""
        for key in keys:
            table = table.members().setdefault(key, Setting(self._line(), {}))
            if isinstance(table.data, list) and table.data:
                table = table.data[-1]
            if not isinstance(table.data, dict) or id(table) in self._closed:
                self._fail()
        return table

    def _pair(self, table: Setting, depth: int) -> None:
        *parents, last = self._key("=")
        members = self._table(table, parents).members()
        if last in members:
            self._fail()
        self._expect(r"[ \t]*+")
        members[last] = self._value(depth + len(parents))

    def _value(self, depth: int) -> Setting:
        line = self._line()
        if depth > _MAX_DEPTH:
            self._fail()
        if self._take("["):
            return Setting(line, [self._value(depth + 1) for _ in self._each("]")])
        if self._take("{"):
            table = Setting(line, {})
            for _ in self._each("}"):
                self._pair(table, depth + 1)
            self._closed.add(id(table))
            return table
        return Setting(line, self._scalar(self._expect(_TOML_SCALAR)[0]))

    def _each(self, closer: str) -> Iterator[None]:
        """Stops before each item of a list with commas, and goes past the list's end."""
        has_comma = True
        while self._skip_blank():
            if self._take(closer):
                return
            if not has_comma:
                break
            yield
            has_comma = self._skip_blank() and self._take(",")
        self._fail()

    def _scalar(self, spelled: str) -> str | float:
        if spelled in ("true", "false"):
            return spelled == "true"
        if spelled[0] in "\"'" and not re.search(r"[\\\n]|^\"\"|^''", spelled):
            return spelled[1:-1]
        import tomllib

        if spelled.startswith('"'):
            newer = {"\\e": "\\u001b", "\\x": "\\u00"}
            older = re.sub(r"\\.", lambda escape: newer.get(escape[0], escape[0]), spelled)
        else:  # a time may lack its seconds
            older = re.sub(r"^((?:[\d-]{10}[Tt ])?\d\d:\d\d)(?!:)", r"\1:00", spelled)
        try:
            value = tomllib.loads(f"value = {older}")["value"]
        except ValueError:
            self._fail()
        return value if isinstance(value, str | int | float) else spelled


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


def parse_go_mod(text: str) -> list[GoDirective]:
    """The directives of go.mod or go.work. Each line of a block has the verb of the block."""
    directives = []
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
            directives.append(GoDirective(verb, words, number, comment))
    if block:
        raise ParseError(f"the block on line {opened} is not closed", opened)
    return directives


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
