"""Lua: `require`, also through `pcall`, and `dofile` and `loadfile`, each with a literal."""

from __future__ import annotations

import re

from agent_journal.code.imports.model import FileImports
from agent_journal.code.imports.readers.blanking import BLANK, Blanker, string_at
from agent_journal.code.imports.readers.scanning import QUOTED_OR_OPEN, Collector

_LONG = rb"\[(?P<%b>=*+)\[(?s:.*?)\](?P=%b)\]"
_BLANKER = Blanker(
    rb"--(?:%b|(?!\[=*+\[).*)" % (_LONG % (b"a", b"a")),
    QUOTED_OR_OPEN + b"|" + _LONG % (b"b", b"b"),
    rb"\[=*+\[",
)
_CALL = re.compile(
    rb"(?<!\w)(?<![^.][.:])(?P<function>require|dofile|loadfile)\s*+"
    rb"(?P<listed>[(,]\s*+)?(?P<name>%b++)(?(listed)(?!\s*+\.\.))" % BLANK
)


def read(text: bytes, language: str) -> FileImports:
    code = _BLANKER.code(text)
    found = Collector(text, "lua", code.may_hide(text, rb"\b(?:require|dofile|loadfile)\b"))
    for call in _CALL.finditer(code.text):
        function, name = call["function"].decode(), string_at(text, call, "name")
        if text[call.end() - 1] in b"\"']":
            kind = "lua" if function == "require" else "script"
            found.add(call.start(), f'{function}("{name}")', name, kind=kind)
        else:
            found.unreadable = True
    return found.result()
