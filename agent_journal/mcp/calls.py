"""One call of a tool, from what the agent sent to the reply."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Iterable, Iterator

from agent_journal import results
from agent_journal.git.repository import Repository, checkout_around
from agent_journal.journal import Journal
from agent_journal.mcp import arguments, replies
from agent_journal.mcp.kept_rules import keep_rules
from agent_journal.mcp.tools import Tool
from agent_journal.model import ids, kinds, validation
from agent_journal.model.errors import NO_REPOSITORY, JournalError, UsageError
from agent_journal.model.records import Json
from agent_journal.model.wording import clip, listing
from agent_journal.session import Session

_CODE = ("", "codebase", "document", "file")  # A ref with no type may be either.
_RECORDS = ("", "journal", "tool_result", "environment")


def call(home: str, workspace: str | None, tool: Tool, given: Json) -> Json:
    """`home` and `workspace` are the server's own. Errors say what to correct."""
    if tool.writes and "author" in given:
        given = dict(given)
        if given.pop("author") not in ("agent", None):
            raise UsageError("leave out author: what this server writes is always by 'agent'")
    values = arguments.read(tool.arguments, given)
    asked, is_brief = values.pop("repo", None), values.pop("brief", False)
    root = _worktree_of_paths(
        _served_worktree(home, asked), _named_paths(values), may_move=asked is None
    )
    workspace = values.pop("workspace", workspace)
    # An agent cannot see where the server stands, so its paths start from the worktree's root.
    journal = Journal(root, workspace, cwd=root)
    try:
        if tool.writes:
            _check_write(root, workspace, tool, values)
        result: Json = dict(tool.call(journal, values))
    except JournalError as error:
        raise type(error)(
            arguments.respelled(str(error), tool.arguments), code=error.code
        ) from error
    result["warnings"] = [arguments.respelled(text, tool.arguments) for text in result["warnings"]]
    if tool.writes:
        return replies.bounded(result | {"file": os.path.join(root, *result["path"].split("/"))})
    reply = replies.labelled(replies.brief(result) if is_brief else result)
    return replies.bounded(reply, lambda: _newest_alarms(journal, result))


def _check_write(root: str, workspace: str | None, tool: Tool, values: Json) -> None:
    names_target = any(argument.name == "id" and argument.required for argument in tool.own)
    with Session(root, workspace) as session:
        _refuse_mistyped_ids(session, _named_ids(values, with_id=names_target))
        keep_rules(session, tool.name, values)


def _refuse_mistyped_ids(session: Session, record_ids: Iterable[str]) -> None:
    """A person may name a record of another branch. But no tool can take an act back."""
    view, root = session.current_journal, session.repo.root or session.repo.git_dir
    for name in record_ids:
        # What was cited without a type may be a file.
        if view.narrow(view.store.with_id(name)) or os.path.lexists(os.path.join(root, name)):
            continue
        if hint := view.hint(name):
            raise UsageError(f"nothing was written: no record has the id {name}{hint}")


def _named_paths(values: Json) -> list[str]:
    """Each may go on with a symbol or a line."""
    cited = [ref for citation_type, ref in _citations(values) if citation_type in _CODE]
    return cited + [values[name] for name in ("path", "ref", "key") if name in values]


def _named_ids(values: Json, *, with_id: bool) -> list[str]:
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


def _served_worktree(home: str, asked: str | None) -> str:
    """The root of the server's worktree, or of the `asked` one of the same repository."""
    try:
        ours = Repository(home)
    except UsageError as error:
        cause = f"{home} is not in a git repository" if error.code == NO_REPOSITORY else error
        raise UsageError(
            f"the server was started in {home}, where there is no repository to serve "
            f"({cause}): a person has to start it in one"
        ) from None
    start = ours.root or ours.git_dir
    if asked is None:
        return start
    try:
        theirs = Repository(os.path.join(start, os.path.expanduser(asked)))
    except (UsageError, ValueError):
        theirs = None
    if theirs and theirs.root and os.path.samefile(theirs.common_dir, ours.common_dir):
        return theirs.root
    raise UsageError(
        f"repo {clip(asked, 200)!r} is not a worktree of this repository; "
        f"it has {listing(ours.worktrees(), 10)}"
    )


def _worktree_of_paths(root: str, paths: list[str], *, may_move: bool) -> str:
    """The worktree that `paths` lie in. With `may_move`, an absolute one may lead elsewhere."""
    here = os.path.realpath(root)
    named: dict[str, str] = {}
    for path in (os.path.expanduser(path) for path in paths if "\0" not in path):
        top = checkout_around(os.path.realpath(os.path.join(here, path)))
        if top is None or (top != here and top not in _real_worktrees(root)):
            continue
        if top != here and not (may_move and os.path.isabs(path)):
            raise UsageError(
                f"{clip(path, 200)} is in another worktree: pass {top} as repo, and give paths "
                "from its root"
            )
        if os.path.isabs(path):
            named[top] = clip(path, 200)
    if len(named) > 1:
        raise UsageError(f"{' and '.join(named.values())} are in different worktrees: pick one")
    return next((top for top in named if top != here), root)


def _real_worktrees(root: str) -> list[str]:
    return [os.path.realpath(path) for path in Repository(root).worktrees()]
