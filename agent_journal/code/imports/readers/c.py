"""C and C++: `#include` and its variants, and C++20's `import`."""

from __future__ import annotations

import re

from agent_journal.code.imports.model import FileImports
from agent_journal.code.imports.readers.scanning import (
    QUOTED_OR_OPEN,
    Collector,
    Scanner,
    keyword,
    line_before,
)

_BLOCK_COMMENT = rb"/\*(?:[^*]++|\*(?!/))*+\*/"
_AFTER_RAW_PREFIX = rb"(?:(?<=\bR)|(?<=\b[uUL]R)|(?<=\bu8R))"
_SCANNER = Scanner(
    b"/\"'<",
    b"|".join(
        [
            rb"//(?:\\\n|[^\n])*+",
            _BLOCK_COMMENT,
            _AFTER_RAW_PREFIX + rb'"(?P<fence>[^\s()"]{0,16})\((?s:.*?)\)(?P=fence)"',
            rb"(?<=[\da-fA-F])'(?=\w(?!'[^\w]))",  # a separator between digits
            rb"(?<=include )<[^>\n]{1,200}+>",
            rb'(?!%b")(?:%b)' % (_AFTER_RAW_PREFIX, QUOTED_OR_OPEN),
        ]
    ),
    unclosed=rb'/\*|%b"' % _AFTER_RAW_PREFIX,
)
_GAP = rb"(?:[ \t]++|\\\n|%b)*+" % _BLOCK_COMMENT
_KEYWORDS = re.compile(
    rb"#(?:[ \t]++|\\\n|/\*[^*\n]*+\*/)*+(?P<directive>include_next|include|import|if|el|endif)|"
    + keyword(b"import", rb'(?=[ \t]*+[<":]|[ \t]++[\w.]++[ \t]*+;)')
)
_HEADER = re.compile(_GAP + rb'(?:(?P<header><[^>\n]++>|"[^"\n]++")|(?P<name>[\w.]++|:))')
_DISABLED = re.compile(rb"[ \t]++0[ \t]*+(?:\n|//|/\*)")
_LEADING = re.compile(rb"(?:.*\*/)?\s*(?:export\s+)?")


def read(text: bytes, language: str) -> FileImports:
    keywords, hidden = _SCANNER.in_code(text, [*_KEYWORDS.finditer(text)], language)
    found = Collector(text, "include", hidden)
    disabled = 0  # the depth of conditionals within an `#if 0`, which is used as a comment
    for match in keywords:
        directive = match["directive"]
        if not _LEADING.fullmatch(line_before(text, match.start())):
            continue
        if directive == b"if":
            disabled += bool(disabled or _DISABLED.match(text, match.end()))
        elif directive == b"endif" or (directive == b"el" and disabled == 1):
            disabled = max(disabled - 1, 0)
        elif directive != b"el" and not disabled:
            operand = _HEADER.match(text, match.end())
            if operand is None:
                found.unreadable |= directive is not None
            elif operand["header"]:
                header = operand["header"].decode()
                words = "#include" if directive else "import"
                found.add(match.start(), f"{words} {header}", header.replace("\\", "/"))
            elif not directive and (name := operand["name"].decode()) != ":":
                found.add(match.start(), f"import {name}", name, kind="cpp-module")
    found.unreadable |= disabled > 0
    return found.result()
