"""What `record` and `amend` are asked for, and the fields that it comes to."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from agent_journal.checks import profiles
from agent_journal.model import kinds
from agent_journal.model.records import Citation, Json
from agent_journal.model.wording import listing
from agent_journal.operations.write import citing, fields
from agent_journal.services.session import Session
from agent_journal.services.writer import Draft


class Request(NamedTuple):
    fields: Mapping[str, object]  # by any spelling of their names
    cite: object = ()  # Like `living`, it is one ref or several.
    cite_changed: bool = False
    inherit: bool = False
    living: object = ()
    accept: bool = False


def ref_reader(session: Session, workspace: str) -> citing.RefReader:
    view = session.current_journal.of_workspace(workspace)
    return citing.RefReader(view, session.worktree, session.typed_paths)


def changed_refs(session: Session) -> list[str]:
    from agent_journal.operations.write.changed_symbols import changed_symbols

    return changed_symbols(session.checker.reader, session.head, session.worktree, session.progress)


def drafted(
    session: Session, workspace: str, given: Json, request: Request, superseded: Sequence[str]
) -> Draft:
    """`given`, with the citations and rules that the request adds. `--living` is yet to be done."""
    reader = ref_reader(session, workspace)
    added: list[tuple[str, Json | str]] = [
        ("influences", reader.influence(ref))
        for ref in dict.fromkeys(fields.as_texts(request.cite))
    ]
    offered: list[tuple[str, Json | str]] = []
    if request.cite_changed:
        offered += [("influences", citing.influence("codebase", r)) for r in _most_changed(session)]
    taken_over: list[Citation] = []
    if request.inherit:
        from agent_journal.operations.write import inheriting

        view = session.current_journal.of_workspace(workspace)
        context = session.checker.context(view, session.worktree, profiles.STATUS)
        taken_over = inheriting.inherited(view, context, list(superseded), session.warn)
        offered += map(inheriting.as_item, taken_over)
    merged = dict(given)
    for key, item in added + offered:
        items = fields.as_list(merged.get(key))
        merged[key] = items if item in items else [*items, item]
    return Draft(
        merged,
        accept=request.accept,
        offered=frozenset(i["ref"] for _, i in offered if isinstance(i, dict) and "ref" in i),
        known={c.ref: c.accepted for c in taken_over if c.type == kinds.RULE_TYPES["rules"]},
    )


def _most_changed(session: Session) -> list[str]:
    from agent_journal.operations.write.changed_symbols import MOST_CITED

    found = changed_refs(session)
    if not found:
        session.warn("--cite-changed cites nothing: uncommitted work has changed no symbol")
    if left := found[MOST_CITED:]:
        session.warn(f"only {MOST_CITED} of the changed symbols are cited; not {listing(left)}")
    return found[:MOST_CITED]
