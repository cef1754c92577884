"""PHP: `use`, fully qualified names, and `require` or `include` with a literal path."""

from __future__ import annotations

import re
from collections.abc import Iterator

from agent_journal.code.imports.model import FileImports
from agent_journal.code.imports.readers.parsing import ParsedText
from agent_journal.code.imports.readers.scanning import SLASH_COMMENTS, Collector, line_before
from agent_journal.code.syntax.rewrites import parent_type

_COMMENTS = SLASH_COMMENTS + rb"|#[^\n]*+"
_WORD = rb"[A-Za-z_\x80-\xff][\w\x80-\xff]*+"
_KEYWORDS = re.compile(
    rb"(?i)(?<![\w$\\\x80-\xff])(?:(?P<use>use)\s(?!\s*+\()|namespace\s++(?P<namespace>[\w\\]++)"
    rb"|(?P<include>require|include)(?:_once)?\b|\\(?P<qualified>%b(?:\\%b)++))" % (_WORD, _WORD)
)
_USE = re.compile(rb"((?:(?!use\s)[\w\x80-\xff\\]++|[\s,{}]++|%b)++)(?:;|\?>)" % _COMMENTS)
_CLAUSE = re.compile(r"(?i)(?:(function|const) )?\\?([\w\\]+)(?: as \w+)?")
_STRING = rb""""[^"$\n]*+"|'[^'\n]*+'"""
_PATH = re.compile(
    rb"[\s(]*+(?:(?P<folder>(?:dirname\(\s*+)*+(?P<magic>__DIR__|__FILE__)(?:\s*+(?:,\s*+\d)?\))*+)"
    rb"\s*+\.\s*+|(?P<constant>[A-Z_]++)\s*+\.\s*+)?(?P<path>%b)(?!\s*+\.)" % _STRING
)


def read(text: bytes, language: str) -> FileImports:
    candidates = [*_KEYWORDS.finditer(text)]
    if not candidates:
        return FileImports([], False)
    parsed = ParsedText(text, language)
    keywords, hidden = parsed.in_code(candidates)
    found, namespace, done = Collector(text, "php", hidden), "", 0
    for match in keywords:
        start, end = match.span()
        if start < done or line_before(text, start).endswith((b"->", b"::")):
            continue
        if match["namespace"]:
            namespace = match["namespace"].decode()
        elif match["qualified"]:
            name = match["qualified"].decode()
            found.add(start, f"\\{name}", name, namespace)
        elif match["include"]:
            if path := _PATH.match(text, end):
                module = _included(path)
                found.add(
                    start, f'{match["include"].decode().lower()} "{module}"', module, "", "script"
                )
            else:
                found.unreadable |= parsed.in_error(match)
        # In a class, `use` mixes in a trait, whose name is imported like any other.
        elif not ((token := parsed.token(match)) and parent_type(token) == "use_declaration"):
            statement = _USE.match(text, end)
            done = statement.end() if statement else done
            for clause in _clauses(statement[1]) if statement else [None]:
                if clause:
                    kind, name = clause
                    found.add(start, " ".join(filter(None, ["use", kind, name])), name, namespace)
                else:
                    found.unreadable = True
    return found.result()


def _clauses(source: bytes) -> Iterator[tuple[str, str] | None]:
    """`function` or `const` if it is given, and the name, for each clause; None at an error."""
    words = " ".join(re.sub(_COMMENTS, b" ", source).decode().split())
    head, brace, group = words.partition("{")
    kind = ""
    prefix = _CLAUSE.fullmatch(head.strip()) if brace else None
    if brace and not prefix:
        yield None
        return
    for item in (group.rstrip("}, ") if brace else head).split(","):
        if not (clause := _CLAUSE.fullmatch(item.strip())):
            yield None
            continue
        kind = (clause[1] or (prefix[1] if prefix else kind) or "").lower()
        yield kind, (prefix[2] if prefix else "") + clause[2]


def _included(match: re.Match[bytes]) -> str:
    """The path, as `ScriptLayout` expects it."""
    path = match["path"][1:-1].decode()
    if match["constant"]:
        return f"${match['constant'].decode()}/{path.lstrip('/')}"
    if not match["folder"]:
        return path
    levels = sum(int(count or 1) for count in re.findall(rb"(\d?)\)", match["folder"]))
    levels -= match["magic"] == b"__FILE__"
    return ("../" * levels or "./") + path.lstrip("/")
