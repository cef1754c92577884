"""The one reader of each configuration format, and the values that they give.

INI, go.mod and XML are read here. JSON, TOML and YAML have a module each, whose `parse` gives
values to read, and whose `read` gives key paths to cite. A text that does not parse raises
`ParseError`: it is never an empty document.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple, NoReturn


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
    last: int = 0  # its last line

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


def parse_xml(text: str) -> Element:
    """The root of a document. Entities are never expanded."""
    from xml.parsers import expat

    parents = [Element("", 0, {}, [], [])]
    parser = expat.ParserCreate("utf-8")  # whatever the declaration says: the text is decoded

    def start(tag: str, attributes: dict[str, str]) -> None:
        attributes = {name.lower(): value for name, value in attributes.items()}
        line = parser.CurrentLineNumber
        element = Element(tag.rpartition(":")[2].lower(), line, attributes, [], [])
        parents[-1].children.append(element)
        parents.append(element)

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
    return parents[0].children[0]
