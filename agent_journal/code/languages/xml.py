"""XML: elements and attributes by their path below the root, and list items by what they are."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from html import unescape
from itertools import accumulate, groupby

from agent_journal.code.languages import Language
from agent_journal.code.syntax import tree
from agent_journal.code.syntax.expressions import Dialect
from agent_journal.code.syntax.lexer import XML_COMMENT, Lexer, word_set
from agent_journal.code.syntax.rewrites import Item
from agent_journal.code.syntax.table import DefinitionNodes, LanguageTable
from agent_journal.code.syntax.tree import Node, find_child, text

_CDATA = rb"<!\[CDATA\[((?s:.*?))\]\]>"
_NAMING_ATTRIBUTES = (b"id", b"name", b"key", b"include", b"update")
_NAMING_ELEMENTS = (b"artifactId", b"id", b"name", b"key")
_IDENTITY = re.compile(r"[^\s\"'<>]{1,150}")
_TAG = re.compile(rb"<(/?)([^\s<>/!?]++)[^<>]*+(?<!/)>")
_MAX_OPEN_TAGS = 900  # in bytes of their names: the grammar's scanner has about this much room


def _value_of(raw: bytes) -> str:
    """Character data without its comments, escapes and outer white space."""
    parts = re.split(_CDATA + b"|" + XML_COMMENT, raw)
    texts = ((part or b"").decode(errors="replace") for part in parts)
    return "".join(each if at % 2 else unescape(each) for at, each in enumerate(texts)).strip()


def _parsable(source: bytes) -> bool:
    tags = _TAG.findall(re.sub(_CDATA + b"|" + XML_COMMENT, b"", source))
    sizes = accumulate((len(name) + 1) * (-1 if closes else 1) for closes, name in tags)
    return max(sizes, default=0) < _MAX_OPEN_TAGS


def _plain_section(section: re.Match[bytes]) -> bytes:
    inside = section[1].replace(b"]", b"x")
    return b"<![CDATA[%b]]>" % inside if inside else b"x" * len(section[0])


def _grammar_workaround(source: bytes, root: Node) -> bytes:
    """The grammar fails on most processing instructions, and on some `CDATA` sections."""
    source = re.sub(_CDATA, _plain_section, source)
    instruction = rb"<\?(?!xml\s)[^<>]{3,}\?>"
    return re.sub(instruction, lambda found: b"<!--%b-->" % (b"x" * (len(found[0]) - 7)), source)


def _name(element: Node) -> Node | None:
    tag = element.child(0)
    return tag and tag.named_child(0)


def _attributes(element: Node) -> list[Node]:
    tag = element.child(0)
    return tree.children_of_type(tag, "Attribute") if tag else []


def _elements(element: Node) -> list[Node]:
    content = find_child(element, "content")
    return tree.children_of_type(content, "element") if content else []


def _outer(element: Node) -> Node | None:
    content = element.parent
    return content.parent if content and content.type == "content" else None


def _is_list_item(element: Node) -> bool:
    """Whether the element around it is named by its plural, as `dependencies` is."""
    own, outer = text(_name(element)), _outer(element)
    return outer is not None and text(_name(outer)) in (own + b"s", own[:-1] + b"ies")


def _naming_element(element: Node) -> Node | None:
    """The child that says what a list item is, as a dependency's `artifactId` does."""
    if not _is_list_item(element):
        return None
    inner = {text(_name(each)): each for each in _elements(element)}
    return next((inner[name] for name in _NAMING_ELEMENTS if name in inner), None)


def _path(element: Node) -> tuple[str, ...]:
    """`guava` for a POM's dependency, `bean.cache` for `<bean id="cache">`, or else its tag."""
    tag = text(_name(element)).decode()
    given = {text(a.child(0)).lower().rpartition(b":")[2]: a for a in _attributes(element)}
    for attribute in (given[name] for name in _NAMING_ATTRIBUTES if name in given):
        if _IDENTITY.fullmatch(identity := _value_of(text(attribute.children[-1])[1:-1])):
            return (tag, identity)
    naming = _naming_element(element)
    identity = _value_of(text(find_child(naming, "content"))) if naming else ""
    return (identity,) if _IDENTITY.fullmatch(identity) else (tag,)


def _element(node: Node) -> Iterator[DefinitionNodes]:
    """The root is a symbol too, but its name is no part of the others'."""
    content, is_root = find_child(node, "content"), _outer(node) is None
    path = (text(_name(node)).decode(),) if is_root else _path(node)
    body, value = (content, None) if _elements(node) else (None, content)
    yield DefinitionNodes("element", node, None, body, value, path, encloses=not is_root)


def _attribute(node: Node) -> Iterator[DefinitionNodes]:
    if not text(node).startswith(b"xmlns"):
        yield DefinitionNodes("key", node, node.child(0), value=find_child(node, "AttValue"))


def _respell(typed: str) -> str:
    """`/project/parent/@id`, `project.version` and `dependencies.com.acme:core` as names."""
    typed = re.sub(r"^[Pp]roject\.", "", re.sub(r"/@?|\.@", ".", typed).strip("."))
    typed = re.sub(r"\b(dependenc(?:y|ies)|plugins?|exclusions?)\.(?:[\w.-]+:)?", _list_of, typed)
    typed = re.sub(r"\b(dependencies|plugins|exclusions)\.\1\.", r"\1.", typed)
    return re.sub(r"^[\w-]+(?:\.[\w-]+)*:", "", typed)


def _list_of(match: re.Match[str]) -> str:
    """`dependencies.` for `dependency` or `dependencies`."""
    return re.sub(r"s?$", "s.", re.sub(r"y$", "ies", match[1]), count=1)


def _is_statement(node: Node) -> bool:
    """An item's name stands for the whole item."""
    if node.type != "element":
        return False
    outer = _outer(node) if text(_name(node)) in _NAMING_ELEMENTS else None
    return outer is None or _naming_element(outer) != node


def _tags(node: Node) -> Sequence[Item]:
    """`<a></a>` is `<a/>`, and attributes may come in any order."""
    attributes = sorted(_attributes(node), key=lambda each: text(each.child(0)))
    content = find_child(node, "content")
    inner = [content] if content and (_elements(node) or _value_of(text(content))) else []
    return [b"<" + text(_name(node)), *attributes, b">", *inner]


def _content(node: Node) -> Sequence[Item]:
    items: list[Item] = []
    for is_element, run in groupby(node.children, lambda each: each.type == "element"):
        if is_element:
            items += run
        elif words := _value_of(b"".join(map(text, run))).split():
            items.append(b'"' + " ".join(words).encode(errors="replace"))
    return items


def _attribute_value(node: Node) -> Sequence[Item]:
    spaced = re.sub(rb"\s*\n\s*", b" ", text(node)[1:-1])
    return [b'"' + unescape(spaced.decode()).encode(errors="replace")]


TABLE = LanguageTable(
    grammar="tree_sitter_xml.language_xml",
    lexer=Lexer(XML_COMMENT, rb'<!\[CDATA\[(?s:.*?)\]\]>|"[^"<]*+"', continues=rb"</|[^<]"),
    parsable=_parsable,
    grammar_workaround=_grammar_workaround,
    definitions={"element": _element, "Attribute": _attribute},
    searched=word_set("content STag EmptyElemTag"),
    respell=_respell,
    any_word_is_a_name=True,
    reference=rb"\$\{([\w.-]+)\}|\$\(([\w.-]+)\)",
    is_statement=_is_statement,
    is_docstring=lambda node: node.type == "Comment",
    ignored=word_set("Comment XMLDecl"),
    rewrites={"element": _tags, "content": _content, "AttValue": _attribute_value},
)


def _value_text(source: bytes, start: int, end: int) -> str:
    is_attribute = source[:start].rstrip().endswith(b"=")
    return _value_of(source[start + 1 : end - 1] if is_attribute else source[start:end])


LANGUAGE = Language(
    TABLE,
    Dialect(markup_text=_value_text),
    None,
    # Patterns are exact here, and quicker.
    parser_finds_comments=False,
)
