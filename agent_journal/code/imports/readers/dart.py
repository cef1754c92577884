"""Dart: `import`, `export` and `part`, with each alternative of a conditional one."""

from __future__ import annotations

import re

from agent_journal.code.imports.model import FileImports
from agent_journal.code.imports.readers.blanking import BLANK, Blanker, string_at
from agent_journal.code.imports.readers.scanning import QUOTED_OR_OPEN, Collector, nesting_comments

_BLANKER = Blanker(
    nesting_comments(),
    rb"""(?:(?<!\w)r)?(?:'''(?s:.*?)'''|\"""(?s:.*?)\"""|(?!'''|\""")(?:%b))""" % QUOTED_OR_OPEN,
    rb"""/\*|'''|\"{3}""",
)
_DIRECTIVE = re.compile(rb"(?<![\w$.])(?P<keyword>import|export|part)\s*+(?P<uri>%b++)" % BLANK)
_ALTERNATIVE = re.compile(rb"\s*+if\s*+\([^()]*+\)\s*+(?P<uri>%b++)" % BLANK)


def read(text: bytes, language: str) -> FileImports:
    code = _BLANKER.code(text)
    found = Collector(text, "dart", code.may_hide(text, rb"\b(?:import|export)\b"))
    for directive in _DIRECTIVE.finditer(code.text):
        match: re.Match[bytes] | None = directive
        while match:
            uri = string_at(text, match, "uri")
            if text[match.end() - 1] in b"\"'":
                found.add(directive.start(), f"{directive['keyword'].decode()} '{uri}'", uri)
            else:
                found.unreadable = True
            match = _ALTERNATIVE.match(code.text, match.end())
    return found.result()
