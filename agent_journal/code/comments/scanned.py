"""The comments of a file with no parser, found by the patterns for its kind."""

from __future__ import annotations

import re
from collections.abc import Callable

from agent_journal.code import formats
from agent_journal.code.comments.ranges import Comments
from agent_journal.code.comments.syntaxes import BY_FAMILY, BY_NAME, TEMPLATES, Syntax
from agent_journal.code.manifests import is_manifest

# Endings that say nothing of the syntax, as in `.env.example` and `config.h.in`.
_COPIES = (".in", ".example", ".sample", ".dist", ".template", ".default", ".local")
_INTERPRETER = re.compile(rb"#![ \t]*(?:\S*/)?(?:env[ \t]+(?:-\S+[ \t]+)*)?([a-z]+)")


def find(path: str, text: bytes, find_embedded: Callable[[str, bytes], Comments]) -> Comments:
    """`find_embedded` is asked about a page's scripts and styles, as if they were files."""
    syntax = _syntax(path, text)
    if syntax is None:
        return Comments([])
    ranges: list[tuple[int, int]] = []
    unsure = False
    pattern = f"(?P<comment>{syntax.comments})|{syntax.literals}"
    for token in re.finditer(pattern.encode(), text, re.MULTILINE):
        if token.end() == len(text):  # only what is never closed takes in the last line break
            unsure = True
        elif token["comment"]:
            ranges.append(token.span())
        elif token.lastgroup == "embedded":
            inner = find_embedded(_embedded_name(token), token["embedded"] + b"\n")
            offset = token.start("embedded")
            ranges += ((offset + start, offset + end) for start, end in inner.ranges)
            unsure |= inner.unsure
    return Comments(ranges, unsure)


def _syntax(path: str, text: bytes) -> Syntax | None:
    name = path.rpartition("/")[2].lower()
    if name.endswith((".txt", ".in", ".pip")) and is_manifest(path):
        return BY_NAME["requirements.txt"]
    stem, dot, ending = name.rpartition(".")
    if template := TEMPLATES.get(dot + ending):
        inner = _by_name(stem) or Syntax("(?!)")
        return Syntax(f"{template}|{inner.comments}", inner.literals)
    if found := _by_name(name) or (_by_name(stem) if name.endswith(_COPIES) else None):
        return found
    interpreter = _INTERPRETER.match(text[:200])
    return BY_NAME.get(f"#!{interpreter[1].decode()}") if interpreter else None


def _by_name(name: str) -> Syntax | None:
    """By the whole name, by its ending, or by its start, as in `Dockerfile.dev`."""
    ending, start = name[name.rfind(".") :], name[: name.find(".", 1)] + ".*"
    return (
        BY_NAME.get(name)
        or BY_FAMILY.get(formats.family(name) or "")
        or BY_NAME.get(ending if "." in name else "")
        or BY_NAME.get(start if "." in name[1:] else f"{name}.*")
    )


def _embedded_name(element: re.Match[bytes]) -> str:
    """The name of a file that holds what a `<script>` or `<style>` element holds."""
    attributes = element["attributes"].decode().lower()
    if language := re.search(r"""\blang=["']?(tsx?|jsx?|s[ac]ss|less)\b""", attributes):
        return f".{language[1]}"
    if element["tag"].lower() == b"style":
        return ".css"
    is_script = not re.search(
        r"""\btype=(?!["']?(?:module|\w+/(?:javascript|babel)))""", attributes
    )
    return ".js" if is_script else ".txt"
