"""Elixir: `alias`, `import`, `require` and `use`, and each module that is named without them."""

from __future__ import annotations

import re

from agent_journal.code.imports.model import FileImports
from agent_journal.code.imports.readers.blanking import BLANK, Blanker
from agent_journal.code.imports.readers.scanning import Collector, compact

_HEREDOC = rb'''"""(?s:.*?)\n[ \t]*+"""|\'\'\'(?s:.*?)\n[ \t]*+\'\'\''''
_QUOTED = (
    rb"""(?!\"""|''')(?:"(?:#\{(?:[^{}"]++|"[^"\n]*+"|\{[^{}]*+\})*+\}|[^"\\]|\\(?s:.))*+"|"""
    rb"""'(?:[^'\\\n]|\\.)*+')"""
)
_DELIMITED = b"|".join(
    rb"\%c(?:[^\%c\\]|\\(?s:.))*+\%c" % (opener, closer, closer)
    for opener, closer in zip(b"/|([{<", b"/|)]}>", strict=True)
)
_BLANKER = Blanker(
    rb"#.*",
    rb"(?<!\w)\?\\?\S|~[a-zA-Z]+(?:%b|%b|%b)|%b|%b"
    % (_HEREDOC, _QUOTED, _DELIMITED, _HEREDOC, _QUOTED),
    rb"\"|'''",
)
_NAME = rb"(?:__MODULE__|[A-Z]\w*+)(?:\.[A-Z]\w*+)*+"
_MENTION = re.compile(
    rb"(?<![\w.:@\x80-\xff])"
    rb"(?:(?P<keyword>alias|import|require|use|defmodule|defprotocol)[ \t(]++)?"
    rb"(?:(?P<name>%b)(?!:\s)(?:\.\{(?P<several>[\w\s.,]*+)\})?(?:,\s*+as:\s*+(?P<as>\w+))?"
    rb"|(?P<erlang>:[a-z]\w*+)(?(keyword)|(?=\.[a-z])))" % _NAME
)
_CODE_IN_STRING = re.compile(rb"#\{[^{}\"\n]*+\}")


def read(text: bytes, language: str) -> FileImports:
    code = _BLANKER.code(text)
    found = Collector(text, "elixir", code.may_hide(text, rb"\b[A-Z]"))
    aliases: dict[str, str] = {}
    modules: list[tuple[int, str]] = []  # those that are open, each with its indentation
    seen: set[str] = set()
    for match in _MENTION.finditer(_with_interpolations(text, code.text)):
        keyword = (match["keyword"] or b"").decode()
        first, dot, rest = (match["name"] or match["erlang"]).decode().partition(".")
        line = code.text[code.text.rfind(b"\n", 0, match.start()) + 1 : match.start()]
        indentation = len(line) - len(line.lstrip())
        modules = [each for each in modules if each[0] < indentation] or modules[:1]
        if keyword.startswith("def"):
            modules = [each for each in modules if each[0] < indentation]
            outer = f"{modules[-1][1]}." if modules else ""
            aliases[first] = outer + first
            modules.append((indentation, outer + first + dot + rest))
            continue
        if first == "__MODULE__" and not (modules and (rest or match["several"] or keyword)):
            continue
        name = (modules[-1][1] if first == "__MODULE__" else aliases.get(first, first)) + dot + rest
        name = name.removeprefix("Elixir.")
        several = filter(None, compact(match["several"] or b"").split(","))
        for each in [f"{name}.{inner}" for inner in several] or [name]:
            if keyword == "alias" or (keyword and match["as"]):
                aliases[(match["as"] or b"").decode() or each.rpartition(".")[2]] = each
            # A module that is used throughout a file is one dependency, not hundreds.
            if keyword or each not in seen:
                found.add(match.start(), f"{keyword} {each}".strip(), each)
            seen.add(each)
    return found.result()


def _with_interpolations(source: bytes, code: bytes) -> bytes:
    """The code, with what stands in `#{…}` put back into strings that are not docs or sigils."""
    result = bytearray(code)
    for string in re.finditer(BLANK + b"+", code):
        if source.startswith(b'"', string.start()) and not source.endswith(
            b"doc ", 0, string.start()
        ):
            for inner in _CODE_IN_STRING.finditer(source, *string.span()):
                result[inner.start() : inner.end()] = inner[0]
    return bytes(result)
