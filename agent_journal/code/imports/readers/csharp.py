"""C#: `using` directives, also global, static or aliased."""

from __future__ import annotations

import re

from agent_journal.code.imports.model import FileImports
from agent_journal.code.imports.readers.scanning import (
    GAP,
    QUOTED,
    QUOTED_OR_OPEN,
    SLASH_COMMENTS,
    Collector,
    Scanner,
    compact,
    keyword,
    line_before,
)

_VERBATIM = rb'(?:(?<=@)|(?<=@\$))"(?:[^"]++|"")*+"'
_RAW = rb'(?<!@)(?P<fence>"{3,}+)(?s:.*?)(?P=fence)'
_INTERPOLATED = rb'(?<=\$)"(?!"")(?:[^"\\{\n]++|\\.|\{\{|\{(?:[^{}"\']++|%b)*+\})*+"' % QUOTED
_SCANNER = Scanner(
    b"/\"'#",
    rb'%b|#[^\n]*+|%b|%b|%b|(?<!@)(?!""")(?:%b)'
    % (SLASH_COMMENTS, _VERBATIM, _RAW, _INTERPOLATED, QUOTED_OR_OPEN),
    unclosed=rb'/\*|"""|(?<=@)"',
)
# `using (…)` and `using var x = …` dispose of an object.
_KEYWORDS = re.compile(
    keyword(b"using", rb"(?=[\s/])(?!\s*+(?:\(|var\s))") + b"|" + keyword(b"namespace")
)
_PARTS = {b"gap": GAP, b"word": rb"@?[\w\x80-\xff]++"}
_QUALIFIED = rb"(?:%(word)b%(gap)b::%(gap)b)?%(word)b(?:%(gap)b\.%(gap)b%(word)b)*+" % _PARTS
_PARTS[b"name"] = _QUALIFIED
_NAMESPACE = re.compile(rb"%(gap)b(%(name)b)" % _PARTS)
_DIRECTIVE = re.compile(
    rb"%(gap)b(?P<static>static\s%(gap)b)?(?:unsafe\s%(gap)b)?"
    rb"(?:%(word)b%(gap)b=(?P<aliased>[^;={}\"]{1,2000}+)|(?P<name>%(name)b)(?:<[^;={}]{1,2000}+)?)"
    rb"%(gap)b;" % _PARTS
)
_DECLARATION = re.compile(
    rb"%(gap)b%(name)b(?:\s*+<[^;=\n]{0,300}>)?[?\s]++%(word)b%(gap)b=" % _PARTS,
)


def read(text: bytes, language: str) -> FileImports:
    keywords, hidden = _SCANNER.in_code(text, [*_KEYWORDS.finditer(text)], language)
    found = Collector(text, "csharp", hidden)
    declared = (_NAMESPACE.match(text, m.end()) for m in keywords if m[0] == b"namespace")
    namespace = next((_plain(match[1]) for match in declared if match), "")
    for match in keywords:
        before = line_before(text, match.start())
        if match[0] != b"using" or before.endswith(b"@"):
            continue
        if not (directive := _DIRECTIVE.match(text, match.end())):
            found.unreadable |= not _DECLARATION.match(text, match.end())
            continue
        words = "global using" if before.split()[-1:] == [b"global"] else "using"
        words += " static" if directive["static"] else ""
        if directive["name"]:
            names = [_plain(directive["name"])]
        else:
            # An alias may name several types: `using Rows = List<Acme.Db.Row>;`.
            aliased = re.sub(SLASH_COMMENTS, b" ", directive["aliased"])
            names = [*map(_plain, re.findall(_QUALIFIED, aliased))]
            names = [name for name in names if "." in name] or names[:1]
        for name in names:
            found.add(match.start(), f"{words} {name}", name, namespace)
    return found.result()


def _plain(name: bytes) -> str:
    """A name without `global::`, and without the `@` that lets a keyword be a part of it."""
    return compact(name).rpartition("::")[2].replace("@", "")
