"""`record`: a new entry."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from agent_journal.model.kinds import DEFAULT_WORKSPACE
from agent_journal.model.records import Json, Record
from agent_journal.operations.write import fields
from agent_journal.operations.write.citing import with_living
from agent_journal.operations.write.request import Request, changed_refs, drafted, ref_reader
from agent_journal.operations.write.rule_suggestion import suggested_rule
from agent_journal.operations.write.similar import similar
from agent_journal.services.describing import receipt
from agent_journal.services.session import Session
from agent_journal.services.writer import Draft

if TYPE_CHECKING:
    from agent_journal import results


def record(
    session: Session, kind: str, texts: Sequence[str], request: Request, stage: bool
) -> results.NewEntryResult:
    given = fields.named(fields.known_kind("entry", kind), request.fields, texts)
    return _written(session, _drafted(session, {"kind": kind} | given, request), stage)


def record_in_editor(
    open_session: Callable[[], Session],
    kind: str,
    texts: Sequence[str],
    request: Request,
    stage: bool,
    start: str | None,
) -> results.NewEntryResult:
    """`start` takes the place of the template. Each attempt sees the files as they then are."""
    from agent_journal.operations.write.editing import edit_until_taken
    from agent_journal.operations.write.template import CITE, MOST_OFFERED, template

    known = fields.known_kind("entry", kind)
    with open_session() as first:
        draft = _drafted(first, fields.named(known, request.fields, texts), request)
        changed = [ref for ref in changed_refs(first) if ref not in draft.offered][:MOST_OFFERED]
        workspace = first.writer.view.workspace_for_writes

    def take(text: str, keys: Json) -> results.NewEntryResult:
        more = Request({}, cite=[ref for ref in fields.as_texts(keys.pop(CITE, None)) if ref])
        typed = fields.known_kind("entry", str(keys.pop("kind", kind)).strip().lower())
        filled = {key: value for key, value in keys.items() if any(fields.as_texts(value))}
        with open_session() as session:
            edited = _drafted(session, {"kind": typed.name} | fields.named(typed, filled), more)
            offered = draft.offered | set(changed)
            return _written(session, draft._replace(fields=edited.fields, offered=offered), stage)

    resume = ["git", "journal", "record", *["--accept"] * request.accept, *["--stage"] * stage]
    resume += ["--workspace", workspace] * (workspace != DEFAULT_WORKSPACE)
    text = start or template(known, draft.fields, changed)
    return edit_until_taken(first.repo, text, take, resume=[*resume, "--edit", "--from"])


def _drafted(session: Session, given: Json, request: Request) -> Draft:
    workspace = session.writer.view.workspace_for_writes
    draft = drafted(session, workspace, given, request, fields.as_texts(given.get("supersedes")))
    if living := fields.as_texts(request.living):
        influences = fields.as_list(draft.fields.get("influences"))
        draft.fields["influences"] = with_living(influences, living, ref_reader(session, workspace))
    return draft


def _written(session: Session, draft: Draft, stage: bool) -> results.NewEntryResult:
    (entry,) = session.writer.write([draft], stage=stage)
    view = session.current_journal
    if entry.supersedes:
        from agent_journal.operations.write.inheriting import left_behind

        for warning in left_behind(session, view, entry, entry.supersedes):
            session.warn(warning)
    return {
        **receipt(entry),
        "pinned": _pinned(session, entry),
        "similar": similar(view, entry),
        "suggestedRule": suggested_rule(entry),
        "warnings": session.warnings(),
    }


def _pinned(session: Session, entry: Record) -> list[results.PinSummary]:
    if not any(citation.pin for citation in entry.citations()):
        return []

    from agent_journal.services.pin_summary import summarise

    return list(summarise(session.checker.reader, session.worktree, entry))
