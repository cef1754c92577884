"""Scala: `import` and `export`, with selectors, renames and wildcards."""

from __future__ import annotations

import re
from collections.abc import Iterator

from agent_journal.code.imports.model import FileImports
from agent_journal.code.imports.readers.blanking import Blanker
from agent_journal.code.imports.readers.scanning import WORD, Collector, compact, nesting_comments

_BLANKER = Blanker(
    nesting_comments(),
    rb'"""(?s:.*?)"{3,}+|(?!""")"(?:[^"\\\n]++|\\.)*+"?' + rb"|'(?:[^'\\\n]|\\.)'",
    rb'/\*|"""',
)
_PART = rb"(?:(?!import\b)%b|`[^`\n]++`|[-+*/<>=!&|:^~%%?@#\\]++)" % WORD
_KEYWORD = re.compile(rb"(?<![\w$`.])(?:import|export(?=[ \t]+\w+\.)|package(?!\s+object\b))\b")
_CLAUSE = re.compile(
    rb"\s*+(?P<name>%(part)b(?:\s*+\.\s*+%(part)b)*+)"
    rb"(?:\s*+\.\s*+\{(?P<selectors>[^{}]*+)\}|(?!\s*+\.))(?:[ \t]+as[ \t]+\w+)?"
    rb"(?P<more>[ \t]*+,)?" % {b"part": _PART}
)


def read(text: bytes, language: str) -> FileImports:
    code = _BLANKER.code(text)
    found = Collector(text, "scala", code.may_hide(text, rb"\bimport\b"))
    opened: list[str] = []
    for keyword in _KEYWORD.finditer(code.text):
        word, clause = keyword[0].decode(), _CLAUSE.match(code.text, keyword.end())
        if word == "package":
            opened += [".".join([*opened[-1:], _plain(clause["name"])])] if clause else []
            continue
        while clause:
            for name in _names(clause):
                found.add(keyword.start(), f"{word} {name}", name, " ".join(opened[-8:]))
            if not clause["more"]:
                break
            clause = _CLAUSE.match(code.text, clause.end())
        else:
            found.unreadable = True
    return found.result()


def _plain(name: bytes) -> str:
    return re.sub(r"(?<![^.])(?:_|given)$", "*", compact(name).replace("`", ""))


def _names(clause: re.Match[bytes]) -> Iterator[str]:
    if clause["selectors"] is None:
        yield _plain(clause["name"])
        return
    for selector in re.sub(rb"\[[^\]]*\]", b"", clause["selectors"]).split(b","):
        words = selector.replace(b"=>", b" as ").split()
        if words and words[1:] != [b"as", b"_"]:  # That hides the name.
            yield _plain(clause["name"] + b"." + words[0])
