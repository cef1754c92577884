"""go.mod."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from agent_journal.code.manifests.dependencies import Declarations, MalformedManifest, declare
from agent_journal.code.source import SourceText

_TOKEN = re.compile(r'//.*|"[^"]*"|`[^`]*`|[()]|(?:(?!//)[^\s()])++')
_INDIRECT = re.compile(r"//\s*indirect\s*(?:;|$)")
_OTHER_VERBS = ("module", "go", "toolchain", "godebug", "exclude", "retract", "ignore")


class _Directive(NamedTuple):
    verb: str
    words: list[str]
    line: int
    comment: str


def read(path: str, source: SourceText) -> Declarations:
    is_direct: dict[str, bool] = {}
    directives = list(_directives(source.text.decode()))
    for verb, words, line, comment in sorted(directives, key=lambda each: each.verb != "require"):
        if verb == "require" and len(words) == 2:
            direct = is_direct[words[0]] = not _INDIRECT.match(comment)
            yield declare(words[0], line, runtime=direct, indirect=not direct)
        elif verb == "tool" and len(words) == 1:
            yield declare(words[0], line, runtime=False)
        elif verb == "replace" and "=>" in words[1:-1]:
            # A fork is what gets built. A replacement without a version is a folder.
            old, (new, *version) = words[0], words[words.index("=>", 1) + 1 :]
            if version and old in is_direct and new != old:
                direct = is_direct[old]
                yield declare(new, line, runtime=direct, alias=old, indirect=not direct)
        elif verb not in _OTHER_VERBS:
            yield None


def _directives(text: str) -> Iterator[_Directive]:
    """Each line of a block is given with the verb of the block."""
    block: list[str] = []
    for number, line in enumerate(text.split("\n"), 1):
        tokens = _TOKEN.findall(line)
        comment = tokens.pop() if tokens and tokens[-1].startswith("//") else ""
        if not block and tokens[1:] == ["("]:
            block = tokens[:1]
        elif block and tokens == [")"]:
            block = []
        elif tokens and tokens[1:] != ["(", ")"]:
            verb, *words = (token.strip('"`') for token in block + tokens)
            yield _Directive(verb, words, number, comment)
    if block:
        raise MalformedManifest
