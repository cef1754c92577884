"""The value of a YAML scalar, whichever of the five styles it is written in."""

from __future__ import annotations

import re

from tree_sitter import Node

from agent_journal.code.data.values import number
from agent_journal.code.source import SourceText
from agent_journal.code.syntax.table import named_children, text

_ESCAPE = re.compile(r"\\(x\w\w|u\w{4}|U\w{8}|\n[ \t]*|.)|[ \t]*\n\s*")
_ESCAPES = dict(zip("0abtnvfreN_LP", "\0\a\b\t\n\v\f\r\x1b\x85\xa0\u2028\u2029", strict=True))


def scalar(node: Node, source: SourceText) -> str:
    """The scalar's type and canonical text, by YAML 1.2's core schema."""
    spelled = text(node).decode(errors="replace")
    if node.type == "block_scalar":
        return "text:" + _block(spelled, node, source)
    if node.type == "single_quote_scalar":
        return "text:" + _folded(spelled[1:-1]).replace("''", "'")
    if node.type == "double_quote_scalar":
        return "text:" + _ESCAPE.sub(_unescape, spelled[1:-1])
    kind = next((inner.type for inner in named_children(node)), "")
    if kind == "null_scalar":
        return "null"
    # Many readers still follow YAML 1.1, where these are booleans unless quoted.
    if kind == "boolean_scalar" or spelled.lower() in ("yes", "no", "on", "off"):
        return f"word:{spelled.lower()}"
    # A leading zero may mean octal.
    if kind in ("integer_scalar", "float_scalar") and not re.match(r"0\w", spelled):
        return number(spelled)
    return f"number:{spelled}" if kind == "integer_scalar" else "text:" + _folded(spelled)


def _fold(match: re.Match[str]) -> str:
    return "\n" * (match[0].count("\n") - 1) or " "


def _folded(spelled: str) -> str:
    return re.sub(r"(?<![ \t])[ \t]*\n\s*", _fold, spelled)


def _unescape(match: re.Match[str]) -> str:
    escape = match[1]
    if escape is None:
        return _fold(match)
    if escape[0] == "\n":
        return ""
    if len(escape) == 1:
        return _ESCAPES.get(escape, escape)
    try:
        return chr(int(escape[1:], 16))
    except (ValueError, OverflowError):
        return match[0]


def _block(spelled: str, node: Node, source: SourceText) -> str:
    header, *lines = spelled.split("\n")
    header = header.split()[0]
    margin = min((len(line) - len(line.lstrip(" ")) for line in lines if line.strip()), default=0)
    body = "\n".join(line[margin:] for line in lines).rstrip("\n")
    if header.startswith(">"):
        body = re.sub(r"(?m)^(\S.*)\n(\n*)(?=\S)", lambda m: m[1] + (m[2] or " "), body)
    if "+" in header:
        after = source.text[node.start_byte + len(text(node).rstrip(b"\n")) :][:1000]
        return body + "\n" * (len(after) - len(after.lstrip(b"\n")))
    return body if "-" in header or not body else body + "\n"
