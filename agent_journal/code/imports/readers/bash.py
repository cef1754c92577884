"""Bash: `source` and `.`."""

from __future__ import annotations

import re

from tree_sitter import Node

from agent_journal.code.imports.model import FileImports
from agent_journal.code.imports.readers.parsing import ParsedText
from agent_journal.code.imports.readers.scanning import Collector, line_before
from agent_journal.code.syntax.table import text as source_of

_KEYWORDS = re.compile(rb"(?<![^\s;&|(){`!])\\?(?:source|\.)(?=[ \t]|\\\n)")
_COMMAND_STARTS = re.compile(rb"(?:^|[;&|({]|\b(?:then|do|else))\s*\Z")


def read(text: bytes, language: str) -> FileImports:
    candidates = [*_KEYWORDS.finditer(text)]
    if not candidates:
        return FileImports([], False)
    parsed = ParsedText(text, language)
    keywords, hidden = parsed.in_code(candidates)
    found = Collector(text, "script", hidden)
    for match in keywords:
        token = parsed.token(match)
        if token and (argument := _sourced(token)) and not argument.has_error:
            spelled = " ".join(source_of(argument).decode().split())
            path = re.sub(r"\$\{(\w+)\}", r"$\1", re.sub("[\"']", "", spelled))
            found.add(match.start(), f"source {path}", path)
        elif _COMMAND_STARTS.search(line_before(text, match.start())):
            found.unreadable |= parsed.in_error(match)
    return found.result()


def _sourced(token: Node) -> Node | None:
    """The file that follows `source`, if that word is a command and not an argument."""
    word = token.parent if token.parent and token.parent.type == "command_name" else token
    if not word.parent or word.parent.type != "command":
        return None
    if word == token and source_of(word.prev_named_sibling) not in (b"builtin", b"command"):
        return None
    argument = word.next_named_sibling
    if argument and source_of(argument) == b"--":
        argument = argument.next_named_sibling
    return None if argument is None or argument.type == "process_substitution" else argument
