"""Go: `import`, alone or as a block."""

from __future__ import annotations

import re

from agent_journal.code.imports.model import FileImports
from agent_journal.code.imports.readers.scanning import (
    GAP,
    QUOTED_OR_OPEN,
    SLASH_COMMENTS,
    WORD,
    Collector,
    Scanner,
    keyword,
)

_SCANNER = Scanner(
    b"/\"'`", rb"%b|%b|`[^`]*+`" % (SLASH_COMMENTS, QUOTED_OR_OPEN), unclosed=rb"/\*|`"
)
_KEYWORDS = re.compile(keyword(b"import"))
_OPEN, _CLOSE = re.compile(GAP + rb"\("), re.compile(GAP + rb"\)")
_SPEC = re.compile(
    rb'%b(?:(?:%b|\.)%b)?(?P<path>"[^"\n]*+"|`[^`\n]*+`)(?:%b;)?' % (GAP, WORD, GAP, GAP)
)


def read(text: bytes, language: str) -> FileImports:
    keywords, hidden = _SCANNER.in_code(text, [*_KEYWORDS.finditer(text)], language)
    found = Collector(text, "go", hidden)
    for match in keywords:
        block = _OPEN.match(text, match.end())
        position = (block or match).end()
        while spec := _SPEC.match(text, position):
            module, position = spec["path"][1:-1].decode(), spec.end()
            found.add(spec.start("path"), f'import "{module}"', module)
            if not block:
                break
        if not (_CLOSE.match(text, position) if block else spec):
            found.unreadable = True
    return found.result()
