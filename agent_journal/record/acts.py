"""`invalidate`, `confirm`, `forget`, `restore` and `keep`: each adds one act about an entry."""

from __future__ import annotations

from typing import TYPE_CHECKING

from agent_journal.model.errors import UsageError
from agent_journal.model.ids import fold
from agent_journal.model.lifecycle import reachable
from agent_journal.model.records import Record
from agent_journal.model.wording import listing
from agent_journal.session import Session
from agent_journal.session.describing import receipt
from agent_journal.session.writer import Draft

if TYPE_CHECKING:
    from agent_journal import results

FORGET_REASONS = ("decayed", "forgotten")


def invalidate(
    session: Session, target: str, reason: str, author: str | None, stage: bool
) -> results.InvalidateResult:
    require_text("reason", reason)
    entry = session.current_journal.find(target)
    result = _act(session, entry or target, "invalidation", author, stage, reason=reason)
    dependents = reachable(entry, session.current_journal.lifecycle.dependents) if entry else []
    return {**result, "dependents": [other.id for other in dependents]}


def confirm(
    session: Session, target: str, note: str, author: str | None, stage: bool
) -> results.ActResult:
    require_text("note", note)
    entry = session.current_journal.find(target)
    is_entry = entry is not None and entry.family == "entry"
    if entry and is_entry and (state := session.current_journal.lifecycle.state(entry)) != "live":
        session.warn(f"{entry.id} is {state}, and a confirmation does not change that")
    return _act(session, entry or target, "confirmation", author, stage, note=note)


def forget(
    session: Session, target: str, reason: str, note: str | None, author: str | None, stage: bool
) -> results.ActResult:
    if reason not in FORGET_REASONS:
        raise UsageError(f"the reason must be {' or '.join(FORGET_REASONS)}")
    view = session.current_journal
    entry = view.entry(target)
    if view.lifecycle.acts(entry, "archival"):
        raise UsageError(f"{entry.id} is archived already")
    if resting := [other.id for other in view.live(view.lifecycle.dependents(entry))]:
        session.warn(f"live entries rest on {entry.id}, and stay live: {listing(resting)}")
    return _act(session, entry, "archival", author, stage, reason=reason, note=note)


def restore(
    session: Session, target: str, note: str | None, author: str | None, stage: bool
) -> results.ActResult:
    lifecycle = session.current_journal.lifecycle
    entry = session.current_journal.entry(target)
    seen = [act.id for act in lifecycle.acts(entry, "archival", "invalidation")]
    successors = [other.id for other in lifecycle.successors(entry)]
    if not seen:
        if cause := lifecycle.invalidated_through(entry):
            raise UsageError(
                f"{entry.id} is invalid only because it rests on {cause.id}: restore that one"
            )
        if successors:
            raise UsageError(
                f"{entry.id} was superseded by {listing(successors)}, which cannot be undone: "
                "record a new entry"
            )
        raise UsageError(f"{entry.id} is neither archived nor invalidated")
    # A successor that only an archival names goes with that archival.
    lasting = [
        o.id for o in lifecycle.successors(entry) if fold(entry.id) in map(fold, o.supersedes)
    ]
    if lasting:
        session.warn(f"{entry.id} stays superseded by {listing(lasting)}")
    return _act(session, entry, "restoration", author, stage, note=note, replaces=seen)


def keep(
    session: Session, target: str, note: str | None, author: str | None, stage: bool
) -> results.ActResult:
    return _act(session, session.current_journal.entry(target), "keep", author, stage, note=note)


def require_text(name: str, text: str | None) -> None:
    if not (text and text.strip()):
        raise UsageError(f"give a --{name}: it tells the next reader why")


def _act(
    session: Session,
    target: Record | str,
    kind: str,
    author: str | None,
    stage: bool,
    **fields: object,
) -> results.ActResult:
    """An act goes into its target's workspace; on an id that is not here, into the usual one."""
    name, workspace = (target, None) if isinstance(target, str) else (target.id, target.workspace)
    draft = Draft({"kind": kind, "target": name, "author": author, **fields})
    (act,) = session.writer.write([draft], workspace=workspace, stage=stage)
    return {**receipt(act), "target": name, "warnings": session.warnings()}
