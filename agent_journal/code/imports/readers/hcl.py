"""HCL: the `source` of a `module` block, or of Terragrunt's `terraform` block."""

from __future__ import annotations

import re

from agent_journal.code.imports.model import FileImports
from agent_journal.code.imports.readers.blanking import BLANK, Blanker, string_at
from agent_journal.code.imports.readers.scanning import SLASH_COMMENTS, Collector

_HEREDOC = rb"<<-?(?P<fence>[\w-]++)\n"
_BLANKER = Blanker(
    rb"#.*|" + SLASH_COMMENTS,
    _HEREDOC + rb"(?s:.*?)(?<=\n)[ \t]*+(?P=fence)(?=[ \t]*+\n)"
    rb'|"(?:\$\{(?:[^{}"\n]|"[^"\n]*+")*+\}|[^"\\\n]|\\.)*+"?',
    rb"/\*|<<-?[\w-]++\n",
)
_TOKEN = re.compile(
    rb"(?P<module>^[ \t]*+(?:module[ \t]++[\w%b-]++|terraform)[ \t]*+\{)"
    rb"|(?<![\w.-])source[ \t]*+=[ \t]*+(?P<source>%b++)|[{}]" % (BLANK, BLANK),
    re.MULTILINE,
)


def read(text: bytes, language: str) -> FileImports:
    code = _BLANKER.code(text)
    found = Collector(text, "terraform", code.may_hide(text, rb"\bsource\b"))
    depth = 0  # of braces, counted from the start of a module
    for token in _TOKEN.finditer(code.text):
        if token["module"]:
            depth = 1
        elif token["source"] and depth == 1:
            source = string_at(text, token, "source")
            found.unreadable |= not text.endswith(b'"', 0, token.end())
            found.add(token.start(), f'source = "{source}"', source)
        elif depth:
            depth += (token[0] == b"{") - (token[0] == b"}")
    return found.result()
