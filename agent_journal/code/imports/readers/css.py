"""CSS: `@import`."""

from __future__ import annotations

import re

from agent_journal.code.imports.model import FileImports
from agent_journal.code.imports.readers.blanking import BLANK, Blanker, string_at
from agent_journal.code.imports.readers.scanning import QUOTED, Collector

_BLANKER = Blanker(
    rb"/\*(?s:.*?)\*/", QUOTED + rb"""|(?<=(?i:url)\()\s*+[^\s()"']++\s*+(?=\))""", rb"/\*"
)
_IMPORT = re.compile(rb"(?i)@import\b\s*+(?:url\(\s*+)?(?P<sheet>%b++)?" % BLANK)


def read(text: bytes, language: str) -> FileImports:
    code = _BLANKER.code(text)
    found = Collector(text, "css", code.may_hide(text, rb"(?i)@import\b"))
    for match in _IMPORT.finditer(code.text):
        if match["sheet"]:
            sheet = string_at(text, match, "sheet").strip()
            found.add(match.start(), f'@import "{sheet}"', sheet)
        else:
            found.unreadable = True
    return found.result()
