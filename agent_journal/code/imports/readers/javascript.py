"""JavaScript and TypeScript: `import`, `export … from`, `import()` and `require()`."""

from __future__ import annotations

import re

from agent_journal.code.imports.model import FileImports
from agent_journal.code.imports.readers.scanning import (
    GAP,
    QUOTED,
    SLASH_COMMENTS,
    WORD,
    Collector,
    Keyword,
    Scanner,
    keyword,
    line_before,
)

# A slash may start a regular expression, `<` a JSX element, and a backtick a nested template.
_SCANNER = Scanner(
    b"/\"'`<#",
    rb"%b|%b|\A#![^\n]*+" % (SLASH_COMMENTS, QUOTED),
    unclosed=rb"/\*",
    unsure=rb"[/\"'`<]",
)
_KEYWORDS = re.compile(
    b"|".join(
        [
            keyword(b"import"),
            keyword(b"require", rb"(?=\s*+[(?/])"),
            keyword(b"export", rb"(?=\s*+(?:type\s*+)?[{*/])"),
        ]
    )
)
_PARTS = {
    b"gap": GAP,
    b"word": WORD,
    b"string": rb"""(?P<module>%b|`[^`$\\]*+`)""" % QUOTED,
    b"braces": rb"\{(?:[\w$\x80-\xff\s,]++|%b|%b)*+\}" % (SLASH_COMMENTS, QUOTED),
}
_CLAUSE = rb"(?:(?:%(word)b|[*,]|%(braces)b)%(gap)b){1,8}?from%(gap)b" % _PARTS
_STATEMENT = re.compile(
    rb"%(gap)b(?:(?=(?P<type>type(?:\s*[{*]|\s+(?!from\s*[\"'])\w))?)%(clause)b)?%(string)b"
    % {**_PARTS, b"clause": _CLAUSE}
)
_CALL = re.compile(
    rb"%(gap)b(?:\?\.|\.(?:defer|source))?\(%(gap)b%(string)b%(gap)b(?:[,)]|as\s)" % _PARTS
)
# After `import`, what is no statement: `import.meta`, `import(name)`, `import a = b`, a key.
_OTHER_USE = re.compile(
    rb"%(gap)b(?:[.(:?,;=})<]|as\b|(?:type\s++)?%(word)b%(gap)b=)" % _PARTS,
)
_UNCLOSED_CALL = re.compile(rb"""\s*+\(\s*+(?!%b)["']""" % QUOTED)
_UNFINISHED_EXPORT = re.compile(
    rb"\s*+(?:type\s*+)?(?:\*|%(braces)b%(gap)bfrom\b|(?!%(braces)b)\{)" % _PARTS
)


def read(text: bytes, language: str) -> FileImports:
    # `export { a }` ends many files. Leaving it out lets the scan stop at the imports on top.
    candidates = [
        match
        for match in _KEYWORDS.finditer(text)
        if match[0] != b"export" or _UNFINISHED_EXPORT.match(text, match.end())
    ]
    keywords, hidden = _SCANNER.in_code(text, candidates, language)
    found = Collector(text, "javascript", hidden)
    for match in keywords:
        word, end = match[0].decode(), match.end()
        if _is_property(match):
            continue
        if word != "export" and (call := _CALL.match(text, end)):
            module = _unquoted(call["module"])
            found.add(match.start(), f'{word}("{module}")', module)
        elif word != "require" and (statement := _STATEMENT.match(text, end)):
            module = _unquoted(statement["module"])
            words = [word, "type" * bool(statement["type"]), "from" * (word == "export")]
            found.add(match.start(), f'{" ".join(filter(None, words))} "{module}"', module)
        elif _UNCLOSED_CALL.match(text, end) or (
            word != "require" and not _OTHER_USE.match(text, end)
        ):
            found.unreadable = True
    return found.result()


def _is_property(match: Keyword) -> bool:
    """`loader.require("x")` is some other function, but `module.require("x")` is the real one."""
    before = line_before(match.string, match.start()).rstrip()
    return before.endswith((b".", b"#")) and not before.endswith((b"...", b"module."))


def _unquoted(literal: bytes) -> str:
    def character(escape: re.Match[str]) -> str:
        digits = escape[1][1:].strip("{}")
        code = int(digits, 16) if digits else ord(escape[1])
        return "" if escape[1] == "\n" else chr(code) if code < 0xD800 else escape[0]

    escapes = r"(?is)\\(x[\da-f]{2}|u[\da-f]{4}|u\{[\da-f]{1,6}\}|.)"
    return re.sub(escapes, character, literal[1:-1].decode())
