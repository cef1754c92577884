"""The npm scripts, make targets and just recipes that a project once had, and lacks today."""

from __future__ import annotations

import json
import re
from contextlib import suppress
from functools import partial

from agent_journal.adopt import documents, words
from agent_journal.adopt.code_index import is_aside, is_foreign
from agent_journal.adopt.mentions import Mention
from agent_journal.adopt.scan.past import Loss, Past
from agent_journal.git.snapshot import Snapshot
from agent_journal.model.refs import Target

_FILES = {
    "make": re.compile(r"(?i)(?:^|/)(?:gnu)?makefile[^/]*$|\.(?:mk|make|mak)$"),
    "just": re.compile(r"(?i)(?:^|[/.])justfile$|\.just$"),
    "npm": re.compile(r"(?:^|/)package\.json$"),
}
_TARGETS = re.compile(r"^(?!\.PHONY)([^\s#=:][^#=:\n]*):(?!=)", re.MULTILINE)
_LIST = re.compile(r"^\w+ *[:+?]?=((?:.*\\\n)*.*)", re.MULTILINE)
_RECIPE = re.compile(r"^(?:alias |mod |@)?([\w-]+)(?:[^\n]*:(?!=)|(?= :=|$))", re.MULTILINE)


def loss(head: Snapshot, past: Past, mention: Mention) -> Loss | None:
    """A script of that name anywhere in the repository keeps the mention true."""
    tool, name = mention.project if mention.project in _FILES else "npm", mention.name
    # Without `run`, pnpm and its like prefer their own commands, and also run a dependency's.
    is_loose = tool != mention.project and " run " not in mention.text
    tables = ["scripts", *["dependencies", "devDependencies"] * is_loose]

    def runs(tables: list[str], path: str, blob: str) -> bool:
        content = past.index.content(path, blob)
        is_possible = name.encode() in content or tool == "make"
        return is_possible and _runs(tool, documents.text_of(content), name, tables)

    paths = [p for p in past.timeline.versions if _FILES[tool].search(p) and not is_foreign(p)]
    runs_today = any(runs(tables, path, head.oid(path)) for path in paths)
    if runs_today or (is_loose and words.is_a("npm command", name)):
        return None
    own = (Target(path, f":{name}") for path in paths if not is_aside(path))
    losses = (past.loss("script", each, partial(runs, ["scripts"], each.path)) for each in own)
    return Loss.last_of(losses)


def _runs(tool: str, text: str, name: str, tables: list[str]) -> bool:
    if tool == "just":
        return name in _RECIPE.findall(text)
    if tool == "npm":
        with suppress(ValueError, TypeError, AttributeError, RecursionError):
            return any(name in json.loads(text).get(table, ()) for table in tables)
        return False
    # `build-%:` and `$(TOOLS):` stand for many targets.
    targets = " ".join(_TARGETS.findall(text)).split()
    stems = (each.split("%", 1) for each in targets if "%" in each and each != "%")
    listed = " ".join(_LIST.findall(text)).split() if "$" in "".join(targets) else []
    fits_a_stem = any(name.startswith(start) and name.endswith(end) for start, end in stems)
    return fits_a_stem or name in targets + listed
