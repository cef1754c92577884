"""The `<script>` elements of a Vue or Svelte file."""

from __future__ import annotations

import re
from typing import NamedTuple

_ATTRIBUTES = rb"""(?:[^>"']|"[^"]*+"|'[^']*+')*+"""
# Only what starts a line is looked for, since a template may hold any text in its expressions.
_ELEMENT = re.compile(
    rb"<!--(?s:.*?)(?:-->|\Z)|<(?P<head>svelte:head)>(?s:.*?)(?:</(?P=head)|\Z)"
    rb"|(?:^[ \t]*+|(?<=>))<script(?=[\s>])(?P<attributes>%b)(?<!/)>"
    rb"(?P<code>(?s:.*?))(?:</script(?=\s*+>)|\Z)" % _ATTRIBUTES,
    re.MULTILINE,
)
_OTHER_LANGUAGE = re.compile(
    rb"""\blang=(?!["']?(?:[jt]sx?|typescript|javascript)\b)"""
    rb"""|\btype=(?!["']?(?:module|ts|\w+/(?:java|type)script))"""
)


class Scripts(NamedTuple):
    text: bytes  # the file with spaces for all else, so that offsets and lines are as they were
    has_jsx: bool


def scripts_of(text: bytes) -> Scripts:
    result, has_jsx = bytearray(re.sub(rb"[^\n]", b" ", text)), False
    for element in _ELEMENT.finditer(text):
        if element["code"] is None or _OTHER_LANGUAGE.search(element["attributes"]):
            continue
        start, end = element.span("code")
        result[start:end] = element["code"]
        has_jsx |= re.search(rb"""\blang=["']?[jt]sx""", element["attributes"]) is not None
    return Scripts(bytes(result), has_jsx)
