"""Swift: `import`, also with attributes or of one declaration."""

from __future__ import annotations

import re

from agent_journal.code.imports.model import FileImports
from agent_journal.code.imports.readers.blanking import Blanker
from agent_journal.code.imports.readers.scanning import WORD, Collector, nesting_comments

_BLANKER = Blanker(
    nesting_comments(),
    rb'(?<!#)(?P<hashes>#++)(?:"""(?s:.*?)"""|(?!""")".*?")(?P=hashes)'
    rb'|"""(?:[^"\\]++|\\(?s:.)|"(?!""))*+"""|(?!""")"(?:[^"\\\n]++|\\.)*+"?',
    rb'/\*|"""',
)
_IMPORT = re.compile(
    rb"(?:^|;)[ \t]*+"
    rb"(?:(?:@\w+(?:\([^)\n]*\))?|public|package|internal|fileprivate|private)[ \t]+)*"
    rb"(?P<keyword>import)\b(?!\s*[:(])[ \t]*+"
    rb"(?:(?:typealias|struct|class|enum|protocol|let|var|func)[ \t]+)?"
    rb"(?P<name>`?%b`?(?:\.%b)*+)?" % (WORD, WORD),
    re.MULTILINE,
)


def read(text: bytes, language: str) -> FileImports:
    code = _BLANKER.code(text)
    found = Collector(text, "swift", code.may_hide(text, rb"\bimport\b"))
    for match in _IMPORT.finditer(code.text):
        if name := (match["name"] or b"").decode().replace("`", ""):
            found.add(match.start("keyword"), f"import {name}", name)
        else:
            found.unreadable = True
    return found.result()
