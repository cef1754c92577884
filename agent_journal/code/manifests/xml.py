"""XML as elements that know their lines. Entities are never expanded."""

from __future__ import annotations

from typing import NamedTuple, NoReturn
from xml.parsers import expat

from agent_journal.code.manifests.dependencies import MalformedManifest
from agent_journal.code.source import SourceText


class Element(NamedTuple):
    tag: str  # in lower case, as are the names of attributes: MSBuild takes either case
    line: int
    attributes: dict[str, str]
    children: list[Element]
    pieces: list[str]

    def find(self, *tags: str) -> list[Element]:
        """The elements that lie below this one along a path of tags."""
        found = [self]
        for tag in map(str.lower, tags):
            found = [child for parent in found for child in parent.children if child.tag == tag]
        return found

    def text(self, *tags: str) -> str:
        """The text of the first such element."""
        return next(("".join(found.pieces).strip() for found in self.find(*tags)), "")


def read_elements(source: SourceText) -> list[Element]:
    """Every element of a document, with the root first."""
    elements: list[Element] = []
    parents = [Element("", 0, {}, [], [])]
    parser = expat.ParserCreate("utf-8")  # whatever the declaration says: the text is decoded

    def start(tag: str, attributes: dict[str, str]) -> None:
        attributes = {name.lower(): value for name, value in attributes.items()}
        line = source.line(parser.CurrentByteIndex)
        elements.append(Element(tag.rpartition(":")[2].lower(), line, attributes, [], []))
        parents[-1].children.append(elements[-1])
        parents.append(elements[-1])

    def refuse(*_: object) -> NoReturn:
        raise MalformedManifest

    parser.StartElementHandler = start
    parser.EndElementHandler = lambda _: parents.pop()
    parser.CharacterDataHandler = lambda text: parents[-1].pieces.append(text)
    parser.EntityDeclHandler = parser.AttlistDeclHandler = refuse
    parser.UseForeignDTD(True)  # Maven allows HTML's entities, and this makes expat skip them
    try:
        parser.Parse(source.text, True)
    except expat.ExpatError as error:
        raise MalformedManifest from error
    return elements
