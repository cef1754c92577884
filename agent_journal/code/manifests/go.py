"""go.mod, and the replacements that go.work makes in it."""

from __future__ import annotations

import re

from agent_journal.code.data.documents import GoDirective, parse_go_mod
from agent_journal.code.manifests.reading import Declarations, File, declare, join

_INDIRECT = re.compile(r"//\s*indirect\s*(?:;|$)")
_OTHER_VERBS = ("module", "go", "toolchain", "godebug", "exclude", "retract", "ignore")


def read(file: File) -> Declarations:
    directives = list(parse_go_mod(file.text))
    is_direct: dict[str, bool] = {}
    for directive in directives:
        verb, words, line, comment = directive
        if verb == "require" and len(words) == 2:
            direct = is_direct[words[0]] = not _INDIRECT.match(comment)
            yield declare(words[0], line, runtime=direct, indirect=not direct)
        elif verb == "tool" and len(words) == 1:
            yield declare(words[0], line, runtime=False)
        elif verb not in _OTHER_VERBS and not directive.replacement:
            file.gap("malformed", line, f"line {line} is not a directive of go.mod")
    yield from _forks(directives, is_direct)
    if workspace := next(file.above("go.work"), None):
        yield from file.reading.follow(workspace, _workspace_forks(workspace, file, is_direct), 1)


def _workspace_forks(workspace: File, module: File, is_direct: dict[str, bool]) -> Declarations:
    directives = list(parse_go_mod(workspace.text))
    used = (join(workspace.folder, *each.words) for each in directives if each.verb == "use")
    if module.folder in used:
        yield from _forks(directives, is_direct)


def _forks(directives: list[GoDirective], is_direct: dict[str, bool]) -> Declarations:
    """A fork is what gets built. A replacement without a version is a folder."""
    for each in directives:
        if len(each.replacement) > 1:
            old, new = each.words[0], each.replacement[0]
            if old in is_direct and new != old:
                direct = is_direct[old]
                yield declare(new, each.line, runtime=direct, alias=old, indirect=not direct)
