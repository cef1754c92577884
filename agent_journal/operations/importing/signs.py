"""What the text around a name says about whether a file defines it. A parse costs far more."""

from __future__ import annotations

import posixpath
import re
from typing import NamedTuple

from agent_journal.checks.moves.foreign import is_minified
from agent_journal.operations.importing.catalog import surroundings

_KEYWORD = re.compile(
    rb"\b(?:class|def|func|fun|fn|function|type|struct|interface|enum|trait|module|record|object"
    rb"|const|let|var|val|define|union)\s+(?:\([^()]*\)\s*|[\w:]+(?:\.|::)|\*\s*)?$"
)
_USE = re.compile(rb"^\s*(?://|/?\*|# |import\b|from\b)|(?:\bnew |\breturn |(?<!exports)\.|= |\()$")
_AS_TYPE = re.compile(rb" \w|[.<>]|::")
_IN_A_HEADER = re.compile(rb"(?:\b(?:extends|implements|throws|instanceof) |\w<(?:[\w.?]+, )*)$")
_IN_ARGUMENTS = re.compile(rb"\w\((?:[^(){]|\([^()]*\))*$")
_DECLARES_IN_BRACKETS = re.compile(rb"\b(?:record|constructor|class)\b")
# Elsewhere a macro or a call such as `attr_reader(:name)` may define what it is given.
_PLAIN_CALLS = (".java", ".kt", ".kts", ".cs", ".go", ".py", ".ts", ".js", ".rs")
# In C++ and Ruby, a definition may follow each of these.
_AS_GO_OR_RUST_TYPE = re.compile(rb"(?:::|[&*<\]]|-> |: )$|^\s*(?:pub )?use ")


class Sign(NamedTuple):
    is_likely: bool = False
    is_possible: bool = False
    is_worth_parsing: bool = False  # not for a local variable or a parameter, which no parse lists


def sign_of(path: str, content: bytes, parts: list[str]) -> Sign:
    """`parts` are those of a dotted name."""
    held = [part.encode() in content or part.lower() in path.lower() for part in parts[:-1]]
    if held and not held[-1]:
        return Sign()
    places = list(surroundings(content, parts[-1].rstrip("?!")))
    has_its_name = posixpath.splitext(posixpath.basename(path))[0] in parts
    declared = [place for place in places if _KEYWORD.search(place[0])]
    unknown = [place for place in places if not _is_use(path, *place)]
    may_be_listed = has_its_name or not all(_is_unlisted(path, b) for b, _ in declared + unknown)
    is_worth_parsing = all(held) and may_be_listed and not is_minified(path, content)
    return Sign(has_its_name or bool(declared), bool(unknown), is_worth_parsing)


def _is_use(path: str, before: bytes, after: bytes) -> bool:
    if path.endswith((".go", ".rs")) and (_AS_GO_OR_RUST_TYPE.search(before) or b" := " in after):
        return True
    # Only Go declares a name by writing another word after it.
    return bool(_USE.search(before) or (_AS_TYPE.match(after) and not path.endswith(".go")))


def _is_unlisted(path: str, before: bytes) -> bool:
    if not path.endswith(_PLAIN_CALLS):
        return False
    if _IN_A_HEADER.search(before) or (path.endswith(".java") and before.endswith(b" var ")):
        return True
    is_quoted = before.count(b'"') % 2 and not path.endswith((".js", ".ts"))  # there, keys are
    in_arguments = _IN_ARGUMENTS.search(before) and not _DECLARES_IN_BRACKETS.search(before)
    return bool(is_quoted or in_arguments)
