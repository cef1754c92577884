"""Java and Kotlin: `import`, also static, aliased or with a wildcard."""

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
    compact,
    keyword,
    line_before,
    nesting_comments,
)

_TEXT_BLOCK = rb'"""(?:[^"\\]++|\\(?s:.)|"(?!""))*+"""'
# The code in a Kotlin template may hold another raw string.
_RAW_STRING = (
    rb'"""(?:[^"$]++|(?<!\$)\$\{(?:[^{}"]++|"""(?:[^"]++|"(?!""))*+"""|"[^"\n]*+"|\{[^{}]*+\})*+\}'
    rb'|\$|"(?!""))*+"{3,}+'
)
_SKIPPED = {
    "java": rb'%b|%b|(?!""")(?:%b)' % (SLASH_COMMENTS, _TEXT_BLOCK, QUOTED_OR_OPEN),
    "kotlin": rb'%b|%b|(?!""")(?:%b)|`[^`\n]*+`'
    % (nesting_comments(), _RAW_STRING, QUOTED_OR_OPEN),
}
_SCANNERS = {
    language: Scanner(b"/\"'`", skipped, unclosed=rb'/\*|"""')
    for language, skipped in _SKIPPED.items()
}
_KEYWORDS = re.compile(keyword(b"import") + b"|" + keyword(b"package"))
_PART = rb"(?!import\b)%b|`[^`\n]++`" % WORD
_NAME = re.compile(
    rb"%(gap)b(?:(?P<modifier>static|module)\s%(gap)b(?=\w))?"
    rb"(?P<name>(?:%(part)b)(?:%(gap)b\.%(gap)b(?:%(part)b|\*))*+)(?!\s*+\.)"
    % {b"gap": GAP, b"part": _PART}
)


def read(text: bytes, language: str) -> FileImports:
    candidates = [*_KEYWORDS.finditer(text)]
    last = max((match.start() for match in candidates if match[0] == b"import"), default=-1)
    candidates = [match for match in candidates if match.start() <= last]
    keywords, hidden = _SCANNERS[language].in_code(text, candidates, language)
    found, package = Collector(text, "java", hidden), ""
    for match in keywords:
        statement = _NAME.match(text, match.end())
        # In Kotlin, a function or a variable may be called `import`.
        before = line_before(text, match.start()).strip()
        if language == "kotlin" and before and not before.endswith((b";", b"*/")):
            continue
        if statement is None:
            is_expression = re.match(rb" *[(.=:,){?]", text[match.end() : match.end() + 10])
            found.unreadable |= match[0] == b"import" and not is_expression
            continue
        name = compact(statement["name"]).replace("`", "")
        if match[0] == b"package":
            package = name
        else:
            modifier = f"{statement['modifier'].decode()} " if statement["modifier"] else ""
            found.add(match.start(), f"import {modifier}{name}", name, package)
    return found.result()
