"""One call of a tool, from what the agent sent to the reply."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Iterable, Iterator

from agent_journal import results
from agent_journal.agents.worktrees import holder, worktree
from agent_journal.journal import Journal
from agent_journal.mcp import arguments, replies
from agent_journal.mcp.kept_rules import keep_rules
from agent_journal.mcp.tools import Tool
from agent_journal.model import ids, kinds, validation
from agent_journal.model.errors import JournalError, UsageError
from agent_journal.model.records import Json
from agent_journal.session import Session

# Mistyped ids. A person may name a record of another branch; no tool can take an act back.


def refuse_near_misses(session: Session, record_ids: Iterable[str]) -> None:
    view, root = session.current_journal, session.repo.root or session.repo.git_dir
    for name in record_ids:
        # What was cited without a type may be a file.
        if view.narrow(view.store.with_id(name)) or os.path.lexists(os.path.join(root, name)):
            continue
        if hint := view.hint(name):
            raise UsageError(f"nothing was written: no record has the id {name}{hint}")


# The paths and the ids that a call names, whichever of its arguments holds them.

_CODE = ("", "codebase", "document", "file")  # A ref with no type may be either.
_RECORDS = ("", "journal", "tool_result", "environment")


def paths(values: Json) -> list[str]:
    """Each may go on with a symbol or a line."""
    cited = [ref for citation_type, ref in _citations(values) if citation_type in _CODE]
    return cited + [values[name] for name in ("path", "ref", "key") if name in values]


def record_ids(values: Json, *, with_id: bool) -> list[str]:
    """`with_id` where the argument `id` names a record that should be there."""
    cited = [ref for citation_type, ref in _citations(values) if citation_type in _RECORDS]
    named = [*cited, *values.get("supersedes", ()), *([values["id"]] if with_id else ())]
    return [name for name in map(str.strip, named) if not ids.invalid_reason(name)]


def _citations(values: Json) -> Iterator[tuple[str, str]]:
    """The type of each, where it is given, and the ref."""
    for name in ("influence", "anchor"):
        for item in values.get(name, ()):
            parts = validation.split_citation(item, f"{name}s") if isinstance(item, str) else item
            yield parts["type"].strip(), parts.get("ref", "").strip()
    for ref in [*values.get("cite", ()), *([values["to"]] if "to" in values else ())]:
        first, _, rest = ref.strip().partition(":")
        role, _, last = rest.partition(":")
        is_typed = first in kinds.INFLUENCE_TYPES and rest
        yield (first, last if role in kinds.ROLES else rest) if is_typed else ("", ref.strip())


def call(home: str, workspace: str | None, tool: Tool, given: Json) -> Json:
    """`home` and `workspace` are the server's own. Errors say what to correct."""
    if tool.writes and "author" in given:
        given = dict(given)
        if given.pop("author") not in ("agent", None):
            raise UsageError("leave out author: what this server writes is always by 'agent'")
    values = arguments.read(tool.arguments, given)
    asked, is_brief = values.pop("repo", None), values.pop("brief", False)
    root = holder(worktree(home, asked), paths(values), may_move=asked is None)
    workspace = values.pop("workspace", workspace)
    # An agent cannot see where the server stands, so its paths start from the worktree's root.
    journal = Journal(root, workspace, cwd=root)
    try:
        if tool.writes:
            _check_write(root, workspace, tool, values)
        result: Json = dict(tool.call(journal, arguments.Values(values)))
    except JournalError as error:
        raise type(error)(_respelled(str(error), tool), code=error.code) from error
    result["warnings"] = [_respelled(text, tool) for text in result["warnings"]]
    if tool.writes:
        return replies.bounded(result | {"file": os.path.join(root, *result["path"].split("/"))})
    reply = replies.labelled(replies.brief(result) if is_brief else result)
    return replies.bounded(reply, lambda: _newest_alarms(journal, result))


def _check_write(root: str, workspace: str | None, tool: Tool, values: Json) -> None:
    names_target = any(argument.name == "id" and argument.required for argument in tool.own)
    with Session(root, workspace) as session:
        refuse_near_misses(session, record_ids(values, with_id=names_target))
        keep_rules(session, tool.name, values)


def _newest_alarms(journal: Journal, result: Json) -> list[results.Finding]:
    """What the agent's own work is likely to have raised: uncommitted, or in the last commit."""
    against = result.get("against", {"kind": "worktree"})
    found: list[results.Finding] = []
    if against["kind"] != "commit":
        with contextlib.suppress(JournalError):
            found += journal.decay(changed=True, staged=against["kind"] == "staged")["findings"]
    with contextlib.suppress(JournalError):  # It may have no parent.
        last = against.get("commit") or "HEAD"
        found += journal.diff(f"{last}~", last)["broken"]
    return found


def _respelled(message: str, tool: Tool) -> str:
    return arguments.respelled(message, tool.arguments)
