"""Rewrites valid JSX and TypeScript that the grammars reject into a text that they accept."""

from __future__ import annotations

import re
from collections.abc import Callable

from tree_sitter import Node

from agent_journal.code.syntax.parsing import parse
from agent_journal.code.syntax.rewrites import parent_type

_AMPERSAND = re.compile(rb"&(?!#?\w+;)")
_TAG_END = re.compile(rb">\s*`")


def hide_jsx_ampersands(source: bytes, grammar: Callable[[], object]) -> bytes:
    """Hide each `&` in JSX text and attributes that starts no character reference."""
    places = [match.start() for match in _AMPERSAND.finditer(source)]
    if not places:
        return source
    # A bar is valid both there and as an operator, so this tree shows which is which.
    root = parse(grammar, _AMPERSAND.sub(b"|", source))
    result = bytearray(source)
    for at in places:
        node = root.descendant_for_byte_range(at, at + 1)
        in_attribute = node and node.parent and parent_type(node.parent) == "jsx_attribute"
        if node and (node.type == "jsx_text" or (node.type == "string_fragment" and in_attribute)):
            result[at] = ord("|")
    return bytes(result)


def hide_tag_type_arguments(source: bytes, root: Node) -> bytes:
    """Show the type arguments of a template's tag as the name of a property."""
    result = bytearray(source)
    for match in _TAG_END.finditer(source):
        closer = root.descendant_for_byte_range(match.start(), match.start() + 1)
        if closer and closer.parent and parent_type(closer) == "type_arguments":
            start, end = closer.parent.byte_range
            result[start:end] = b".".ljust(end - start, b"x")
    return bytes(result)
