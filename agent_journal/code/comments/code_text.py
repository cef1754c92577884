"""Decoding a file, choosing how to find its comments, and blanking them."""

from __future__ import annotations

import re
from importlib import import_module
from typing import NamedTuple

from agent_journal.code import formats
from agent_journal.code.comments.ranges import Comments
from agent_journal.code.revisions import FIRST, NEWEST
from agent_journal.code.source import SourceText

_HEAD_SIZE = 8000  # as much as git looks at
_CHARACTERS_PER_STRAY_NUL = 100
_CONTROL = re.compile(rb"[\x01-\x08\x0e-\x1a\x1c-\x1f]")
# The grammars of C and C++ reject most real headers, and see no comment inside a macro. In the
# others, patterns are exact and quicker, or the parser sees only a part of the file.
_SCANNED = ("c", "cpp", "css", "xml", "component")


class CodeText(NamedTuple):
    text: str  # as `decoded` gives it, with a space for each character of a comment
    unsure: bool  # the file is malformed, so some of what is left may be a comment


def decoded(content: bytes) -> str | None:
    """A file's text with LF line ends, and one after its last line; None for a binary file."""
    head = SourceText(content[:_HEAD_SIZE]).text
    nuls = head.count(b"\0")
    # A stray NUL in a string must not hide a source file from the rules.
    if nuls and (nuls * _CHARACTERS_PER_STRAY_NUL > len(head) or _CONTROL.search(head)):
        return None
    source = SourceText(content)
    return None if source.binary else source.text.decode()


def without_comments(path: str, content: bytes, *, for_pins: bool = False) -> CodeText:
    """A file's text with comments and docstrings blanked. An unknown kind of file has none.

    Pins of lines must not change when a language gains a parser, so `for_pins` does without that.
    """
    source = formats.source_text(path, content)
    comments = Comments([], unsure=True) if source.binary else _find(path, source.text, for_pins)
    pieces, position = [], 0
    for start, end in comments.ranges:
        lines = source.text[start:end].decode().split("\n")
        pieces += [source.text[position:start].decode(), "\n".join(" " * len(x) for x in lines)]
        position = end
    return CodeText("".join([*pieces, source.text[position:].decode()]), comments.unsure)


def _find(path: str, text: bytes, for_pins: bool = False) -> Comments:
    language, family = formats.language(path, text), formats.family(path)
    if formats.in_force(path, text, FIRST if for_pins else NEWEST) is None:
        language = None
    if family == "yaml" or (language and language not in _SCANNED):
        from agent_journal.code.comments import parsed

        module = f"languages.{language}" if language else "data.yaml"
        return parsed.find(import_module(f"{formats.__package__}.{module}").TABLE, text)
    if family == "markdown":
        from agent_journal.code.comments import markdown

        return markdown.find(text)
    from agent_journal.code.comments import scanned

    return scanned.find(path, text, _find)
