"""reStructuredText as a document. docutils reads no other file, and no settings of its own."""

from __future__ import annotations

import re
import warnings
from collections.abc import Iterator
from email.parser import HeaderParser

from docutils import frontend, nodes, utils
from docutils.parsers.rst import Parser

from agent_journal.adopt import documents
from agent_journal.adopt.documents import Block, Document, Listing

SETTINGS = {
    "file_insertion_enabled": False,
    "raw_enabled": False,
    "warning_stream": False,
    "halt_level": 5,
    "syntax_highlight": "none",
    "line_length_limit": 2**20,
}
_HEADER = re.compile(r"\A(?:[A-Z][\w-]*:(?: .*)?\n(?:[ \t]+\S.*\n)*){3,}(?=\n)")  # as PEPs have
# Sphinx's roles and directives are errors to docutils, which keeps their text.
_ROLE = re.compile(r":(?:[\w.-]+:)*([\w.-]+):`([^`]*?)\s*(?:<([^<>`]+)>)?`")
_CODE_ROLES = ("class", "func", "meth", "attr", "mod", "data", "const", "exc", "obj", "file")
_DIRECTIVE = re.compile(r"\.\. +([\w:-]+):: *(.*)")
_INCLUSIONS = ("include", "literalinclude", "mdinclude")
_LISTINGS = ("code", "code-block", "sourcecode")
_ADORNMENT = re.compile(r"([^\w\s])\1+")
_UNSEEN = (nodes.comment, nodes.substitution_definition, nodes.footnote_reference, nodes.label)


def read(text: str) -> Document:
    given = {}
    if header := _HEADER.match(text):
        fields = HeaderParser().parsestr(header[0]).items()
        given = {documents.label(key): " ".join(value.split()) for key, value in fields}
        text = "\n" * header[0].count("\n") + text[header.end() :]
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        settings = frontend.get_default_settings(Parser)
        vars(settings).update(SETTINGS)
        tree = utils.new_document("", settings)
        try:
            Parser().parse(text, tree)
            walk = _Walk(tree)
            parts = list(walk.parts(tree, Block("")))
        except Exception as error:  # odd input makes docutils raise all kinds
            raise documents.Unreadable(f"docutils cannot read it: {error!r:.100}") from error
    return documents.assemble(parts, given, walk.remarks)


class _Walk:
    def __init__(self, tree: nodes.document) -> None:
        self.remarks: list[str] = []
        self._line = 1  # not every node knows its own
        self._targets = {
            name: target["refuri"]
            for target in tree.findall(nodes.target)
            for name in target["names"]
            if "refuri" in target
        }

    def parts(self, parent: nodes.Element, place: Block) -> Iterator[Block | Listing]:
        """`place` has the level of the section around, and the depth in lists and quotations."""
        for node in parent.children:
            if isinstance(node, nodes.Element) and not isinstance(node, _UNSEEN):
                if node.line and not isinstance(node, nodes.section):
                    self._line = node.line
                yield from self._parts_of(node, place)

    def _parts_of(self, node: nodes.Element, place: Block) -> Iterator[Block | Listing]:
        has_paragraphs = any(isinstance(child, nodes.paragraph) for child in node.children)
        if isinstance(node, nodes.section):
            yield from self.parts(node, place._replace(level=place.level + 1))
        elif isinstance(node, nodes.title) and isinstance(node.parent, nodes.section):
            yield self._inline(node)._replace(level=place.level, line=self._line - 1)
        elif isinstance(node, nodes.FixedTextElement):
            language = "".join(node["classes"][1:2])
            yield Listing(language, node.astext(), self._line)
        elif isinstance(node, nodes.TextElement | nodes.image) and not has_paragraphs:
            yield self._placed(self._inline(node), place)
        elif isinstance(node, nodes.list_item):
            inside = self.parts(node, place._replace(depth=place.depth + 1))
            for index, part in enumerate(inside):
                yield (
                    part._replace(opens_item=True)
                    if not index and isinstance(part, Block)
                    else part
                )
        elif isinstance(node, nodes.field):
            name, *body = self._blocks(node, place)
            yield self._placed(documents.joined([name, documents.joined(body, "\n")], ": "), place)
        elif isinstance(node, nodes.table):
            rows = [row.children for row in node.findall(nodes.row)]
            yield from documents.table([[self._cell(cell) for cell in row] for row in rows])
        elif isinstance(node, nodes.system_message):
            yield from self._unparsed(node, place)
        else:
            # An indented list is a quotation to docutils, but not to the one who wrote it.
            quoted = isinstance(node, nodes.Admonition) or place.quoted
            yield from self.parts(node, place._replace(quoted=quoted))

    def _blocks(self, node: nodes.Element, place: Block) -> list[Block]:
        return [part for part in self.parts(node, place) if isinstance(part, Block)]

    def _cell(self, node: nodes.Node) -> Block:
        blocks = self._blocks(node, Block("")) if isinstance(node, nodes.Element) else []
        return documents.joined(blocks, " ")._replace(line=self._line)

    def _placed(self, block: Block, place: Block) -> Block:
        return block._replace(depth=place.depth, quoted=place.quoted, line=self._line)

    def _unparsed(self, message: nodes.Element, place: Block) -> Iterator[Block | Listing]:
        source = "".join(node.astext() for node in message.findall(nodes.literal_block))
        line, lines = int(message.get("line") or self._line), source.split("\n")
        if directive := _DIRECTIVE.match(source):
            name, argument = directive.groups()
            if name in _INCLUSIONS:
                self.remarks.append(f"line {line} includes {argument}, which is not read")
                yield Block("", line=line).linked(argument)
            elif name in _LISTINGS:
                yield Listing(argument, "\n".join(lines[1:]), line + 1)
        elif message["level"] > 2 and len(lines) in (2, 3) and _ADORNMENT.fullmatch(lines[-1]):
            # Its adornment is out of order, but it is a heading.
            yield Block(lines[-2].strip(), level=max(place.level, 2), line=line)
        elif message["level"] > 2 and source:
            self.remarks.append(f"line {line} is not valid reStructuredText, and is passed over")

    def _inline(self, node: nodes.Node) -> Block:
        if isinstance(node, _UNSEEN):
            return Block("")
        if isinstance(node, nodes.literal | nodes.title_reference):
            return documents.code_span(" ".join(node.astext().split()))
        if isinstance(node, nodes.image):
            return Block("").linked(node["uri"])
        if isinstance(node, nodes.problematic) and (role := _ROLE.fullmatch(node.astext())):
            return _role(*role.groups())
        if not isinstance(node, nodes.Element):
            return Block(node.astext())
        inner = documents.joined(map(self._inline, node.children))
        if isinstance(node, nodes.reference):
            target = node.get("refuri") or self._targets.get(node.get("refname", ""))
            return inner.linked(target) if target else inner
        return inner._replace(bold=len(inner.text)) if isinstance(node, nodes.strong) else inner


def _role(name: str, text: str, target: str | None) -> Block:
    if name in _CODE_ROLES:
        called = "()" if name in ("func", "meth") else ""
        return documents.code_span((target or text).lstrip("~!.").removesuffix("()") + called)
    if name in ("doc", "download"):
        return Block(text).linked((target or text) + (".rst" if name == "doc" else ""))
    return Block(text)
