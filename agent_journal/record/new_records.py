"""New records: entries from `record`, observations from `observe`, and acts on an entry."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

from agent_journal.model.errors import UsageError
from agent_journal.model.ids import fold
from agent_journal.model.kinds import DEFAULT_WORKSPACE
from agent_journal.model.lifecycle import reachable
from agent_journal.model.records import Json, Record
from agent_journal.model.validation import split_citation
from agent_journal.model.wording import clip, listing
from agent_journal.record.advice import pin_summaries, similar_entries, suggested_rule
from agent_journal.record.request import (
    Request,
    as_list,
    as_texts,
    build_draft,
    known_kind,
    named_fields,
    spellings,
)
from agent_journal.session import Session
from agent_journal.session.view import receipt
from agent_journal.session.writer import Draft
from agent_journal.store import yaml_text

if TYPE_CHECKING:
    from agent_journal import results

_SPACE = re.compile(r"\s*")


def record(
    session: Session, kind: str, texts: Sequence[str], request: Request, stage: bool
) -> results.NewEntryResult:
    given = named_fields(known_kind("entry", kind), request.fields, texts)
    return _write_entry(session, _draft_entry(session, {"kind": kind} | given, request), stage)


def record_in_editor(
    open_session: Callable[[], Session],
    kind: str,
    texts: Sequence[str],
    request: Request,
    stage: bool,
    start: str | None,
) -> results.NewEntryResult:
    """`start` takes the place of the template. Each attempt sees the files as they then are."""
    from agent_journal.record.editor import MOST_OFFERED, edit_until_valid, template
    from agent_journal.record.request import changed_refs

    known = known_kind("entry", kind)
    with open_session() as first:
        draft = _draft_entry(first, named_fields(known, request.fields, texts), request)
        changed = [ref for ref in changed_refs(first) if ref not in draft.offered][:MOST_OFFERED]
        workspace = first.writer.view.workspace_for_writes

    def take(text: str, keys: Json, more: Request) -> results.NewEntryResult:
        typed = known_kind("entry", str(keys.pop("kind", kind)).strip().lower())
        filled = {key: value for key, value in keys.items() if any(as_texts(value))}
        with open_session() as session:
            edited = _draft_entry(session, {"kind": typed.name} | named_fields(typed, filled), more)
            offered = draft.offered | set(changed)
            return _write_entry(
                session, draft._replace(fields=edited.fields, offered=offered), stage
            )

    flags = {"--accept": request.accept, "--stage": stage}
    resume = ["git", "journal", "record", *(flag for flag, is_set in flags.items() if is_set)]
    if workspace != DEFAULT_WORKSPACE:
        resume += ["--workspace", workspace]
    text = start or template(known, draft.fields, changed)
    return edit_until_valid(first.repo, text, take, resume=[*resume, "--edit", "--from"])


def _draft_entry(session: Session, given: Json, request: Request) -> Draft:
    workspace = session.writer.view.workspace_for_writes
    draft = build_draft(session, workspace, given, request, as_texts(given.get("supersedes")))
    if living := as_texts(request.living):
        influences = as_list(draft.fields.get("influences"))
        draft.fields["influences"] = _with_living(session, influences, living)
    return draft


def _with_living(session: Session, influences: list[object], living: list[str]) -> list[Json]:
    items: list[Json] = [
        dict(item if isinstance(item, Mapping) else split_citation(str(item), "influences"))
        for item in influences
    ]
    for ref in living:
        meant = spellings(session, ref)
        cited = [i for i in items if i.get("ref") and meant & spellings(session, str(i["ref"]))]
        if not cited:
            raise UsageError(f"--living {ref} is not the ref of any --cite or --influence")
        for item in cited:
            item["living"] = True
    return items


def _write_entry(session: Session, draft: Draft, stage: bool) -> results.NewEntryResult:
    (entry,) = session.writer.write([draft], stage=stage)
    view = session.current_journal
    if entry.supersedes:
        from agent_journal.record.request import warn_of_not_inherited

        warn_of_not_inherited(session, view, entry, entry.supersedes)
    return {
        **receipt(entry),
        "pinned": list(pin_summaries(session, entry)),
        "similar": similar_entries(view, entry),
        "suggestedRule": suggested_rule(entry),
        "warnings": session.warnings(),
    }


def record_many(
    session: Session,
    records: bytes | Iterable[Mapping[str, object]],
    stage: bool = False,
    accept: bool = False,
) -> results.RecordManyResult:
    """`records` are mappings in the shape of a record's file, or those as JSON Lines."""
    numbered: Iterable[tuple[str, object]]
    if isinstance(records, bytes):
        numbered = _json_lines(records)
    else:
        numbered = ((f"record {number}", item) for number, item in enumerate(records, 1))
    drafts = []
    for origin, item in numbered:
        if not isinstance(item, Mapping):
            raise UsageError(f"{origin}: a record is a JSON object")
        drafts.append(Draft(dict(item), origin, accept=accept and bool(item.get("rules"))))
    if not drafts:
        session.warn("the input holds no records")
    written = session.writer.write(drafts, stage=stage)
    return {"records": [receipt(record) for record in written], "warnings": session.warnings()}


def _json_lines(content: bytes) -> Iterator[tuple[str, object]]:
    """Objects that span lines, and one array of them, are read too."""
    try:
        text = yaml_text.decode(content)
    except yaml_text.Unreadable as error:
        raise UsageError(str(error)) from None
    decoder = json.JSONDecoder(
        parse_int=str, parse_float=str, object_pairs_hook=_without_duplicate_keys
    )
    at, line = 0, 1
    while (start := _SPACE.match(text, at).end()) < len(text):  # type: ignore[union-attr]
        line += text.count("\n", at, start)
        try:
            value, at = decoder.raw_decode(text, start)
        except json.JSONDecodeError as error:
            raise UsageError(f"line {line}: not valid JSON: {error.msg}") from None
        except UsageError as error:
            raise UsageError(f"line {line}: {error}") from None
        except RecursionError:
            # Too deep even to parse. Any tree past the limit gets the same refusal and void.
            value, at = json.loads('{"":' * 99 + "0" + "}" * 99), len(text)
        for item in value if isinstance(value, list) else [value]:
            yield f"line {line}", item
        line += text.count("\n", start, at)


def _without_duplicate_keys(pairs: list[tuple[str, object]]) -> Json:
    found: Json = {}
    for key, value in pairs:
        if key in found:
            raise UsageError(f"the key {clip(key, 60)!r} appears twice")
        found[key] = value
    return found


def observe(session: Session, kind: str, given: Json, stage: bool = False) -> results.RecordResult:
    given = dict(given)
    tool = given.pop("tool", None) if kind == "environment" else None
    draft = {"kind": kind} | named_fields(known_kind("observation", kind), given)
    if kind == "environment":
        draft = _environment(session.repo.root, tool, draft)
    (written,) = session.writer.write([Draft(draft)], stage=stage)
    return {**receipt(written), "warnings": session.warnings()}


def _environment(root: str | None, tool: str | None, draft: Json) -> Json:
    """Fill in what was not given from the tool on PATH."""
    import platform

    from agent_journal.citations.toolchain import TOOLS, Environment, Toolchain, same, tool_of

    toolchain = Toolchain(root)
    if "interpreter" in draft:
        draft["interpreter"] = toolchain.portable(str(draft["interpreter"]))
        if "version" in draft:
            return draft
    name = tool or draft.get("interpreter") or "python"
    known = tool_of(name)
    if known is None:
        raise UsageError(
            f"there is no probe for {name} (only for {', '.join(TOOLS)}): "
            "give --interpreter and --version"
        )
    found = toolchain.probe(known)
    if found is None or not found.version:
        cause = "gave no version" if found else "is not on PATH"
        raise UsageError(f"{known} {cause}: give --interpreter and --version")
    if not same(Environment(draft.get("interpreter", known), found.version), found):
        raise UsageError(f"give --version too: only the {known} on PATH is ever run")
    machine = f"{platform.system()}-{platform.machine()}".lower()
    return found._asdict() | {"platform": machine} | draft


# `invalidate`, `confirm`, `forget`, `restore` and `keep`: each adds one act about an entry.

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
