"""`reaffirm`: a person has looked, and the entry stands. Its citations are pinned anew."""

from __future__ import annotations

import os
from typing import NamedTuple

from agent_journal.checks import targets
from agent_journal.checks.context import Context
from agent_journal.checks.run import check_citation, check_entries
from agent_journal.git import history
from agent_journal.model import kinds, refs
from agent_journal.model.errors import UsageError
from agent_journal.model.findings import FAILING, Finding, Reason
from agent_journal.model.records import Citation, Json, Pin, Record
from agent_journal.model.redaction import Redactor
from agent_journal.model.wording import listing
from agent_journal.operations.write.acts import require_text
from agent_journal.services import symbol_diff
from agent_journal.services.pinning import Pinner, rooted
from agent_journal.services.session import Session
from agent_journal.services.writer import Draft, receipt, stage_files, write
from agent_journal.store import files, yaml_reader, yaml_writer

_Key = tuple[str, str]  # a citation's type, and its ref in the entry


class Request(NamedTuple):
    ref: str | None = None
    to: str | None = None
    follow: bool = False
    drop: bool = False


class _Change(NamedTuple):
    finding: Finding
    action: str
    now: Citation | None  # None if it is dropped


def reaffirm(
    session: Session, entry_id: str, note: str | None, request: Request, author: str, stage: bool
) -> Json:
    if (request.to is not None) + request.follow + request.drop > 1:
        raise UsageError("give just one of --to, --follow and --drop")
    view = session.current_journal
    entry = view.entry(entry_id)
    if view.lifecycle.retired(entry):
        raise UsageError(
            f"{entry.id} is {view.lifecycle.state(entry)}, so there is nothing to reaffirm"
        )
    in_place = not view.lifecycle.acts(entry, "reaffirmation") and not _ever_committed(
        session, entry
    )
    if not in_place:
        require_text("note", note)

    context = session.context(view, session.worktree, anchors=request.ref is not None)
    findings = check_entries(context, [entry])
    changes = _plan(session, context, _chosen(session, entry, findings, request), request)
    if findings and not changes:
        session.warn("nothing is pinned anew: no citation has drifted in the working files")
    if in_place:
        _rewrite(session, entry, changes, stage)
        if note:
            session.warn(f"{entry.id} was never committed: it is pinned in place, without the note")
        written = entry
    else:
        fields = {
            "kind": "reaffirmation",
            "target": entry.id,
            "author": author,
            "note": note,
            "replaces": [act.id for act in view.lifecycle.acts(entry, "reaffirmation")],
            "citations": _amendments(session, entry, findings, changes),
        }
        (written,) = write(
            session, [Draft(fields, pinned=True)], workspace=entry.workspace, stage=stage
        )
    told = [_told(session, change) for change in changes.values()]
    return session.outcome(
        receipt(written) | {"target": entry.id, "inPlace": in_place, "citations": told}
    )


def _ever_committed(session: Session, entry: Record) -> bool:
    if entry.path in session.head.files(kinds.JOURNAL_FOLDER):
        return True
    # In a merge, or after `git checkout BRANCH -- FILE`, another history holds it.
    tips = [
        "HEAD",
        "MERGE_HEAD",
        "CHERRY_PICK_HEAD",
        "REBASE_HEAD",
        "--branches",
        "--tags",
        "--remotes",
    ]
    return bool(history.log(session.repo, "-1", "--ignore-missing", *tips, "--", entry.path))


def _chosen(
    session: Session, entry: Record, findings: list[Finding], request: Request
) -> list[Finding]:
    if request.ref is not None:
        typed = str(rooted(session, request.ref, session.worktree))
        spellings = {request.ref, refs.tidy(request.ref), typed}
        chosen = [f for f in findings if spellings & {f.citation.ref, f.citation.cited_as}]
        if not chosen:
            known = listing([f.citation.ref for f in findings if f.citation.ref]) or "nothing"
            raise UsageError(f"{entry.id} does not cite {request.ref}; it cites {known}")
        return chosen
    if request.to is None and not request.drop:
        return findings
    troubled = [f for f in findings if f.verdict.troubled]
    chosen = [f for f in troubled if f.verdict.status == FAILING] or troubled or findings
    if len({finding.key for finding in chosen}) != 1 or (request.drop and not troubled):
        known = listing([finding.citation.ref for finding in chosen]) or "none"
        raise UsageError(f"say which citation with --ref: {known}")
    return chosen


def _plan(
    session: Session, context: Context, findings: list[Finding], request: Request
) -> dict[_Key, _Change]:
    pinner = Pinner(session)
    changes, stuck = {}, []
    for finding in findings:
        change = _change(context, pinner, finding, request)
        if change:
            changes[finding.key[2:]] = change
        elif finding.verdict.troubled or finding.verdict.reason is Reason.UNPARSABLE:
            movable = _destination(finding) is not None
            advice = "--follow, --to REF or --drop" if movable else "--to REF or --drop"
            advice = advice if finding.verdict.troubled else "mending, or --ref if it is valid"
            stuck.append(f"{finding.citation.ref}: {finding.verdict.detail}; it needs {advice}")
    if stuck and not any(change.action != "pinned" for change in changes.values()):
        raise UsageError("\n".join(stuck))
    for message in stuck:
        session.warn(message)
    return changes


def _change(context: Context, pinner: Pinner, finding: Finding, request: Request) -> _Change | None:
    entry, citation, verdict = finding
    if request.drop:
        return _Change(finding, "dropped", None)
    to = request.to or (_destination(finding) if request.follow else None)
    if to:
        pin = None
        if citation.paths:
            to, pin = (pinner.typed if request.to else pinner.stored)(citation.type, to)
        now = citation._replace(ref=to, pin=pin)
        there = check_citation(context, entry, (now,)).verdict
        if there.status == FAILING:
            raise UsageError(f"{to} would fail too: {there.detail}")
        return _Change(finding, "redirected", now)
    current = verdict.get("current")
    if isinstance(current, dict):
        return _Change(finding, "accepted", citation._replace(pin=Pin(**current)))
    unpinned = verdict.reason is Reason.PRESENT and verdict.get("method") == "syntax"
    # What does not parse may be half typed, so it is pinned only when it is asked for by name.
    insisted = verdict.reason is Reason.UNPARSABLE and request.ref and verdict.get("symbol")
    if unpinned or insisted or verdict.reason in (Reason.CHANGED, Reason.FINGERPRINT_VERSION):
        # The full name, because the short one that was typed may have become ambiguous.
        full = refs.join(str(verdict.get("path")), str(verdict.get("symbol")))
        ref, pin = pinner.stored(citation.type, citation.ref if unpinned else full)
        now = citation._replace(pin=pin)
        if targets.pin_for(now, targets.target_of(now, context.snapshot)) is None:
            now = now._replace(ref=ref)
        return _Change(finding, "pinned" if unpinned else "repinned", now)
    return None


def _destination(finding: Finding) -> str | None:
    places = finding.verdict.get("supersededBy") or [finding.verdict.get("movedTo")]
    return places[0] if isinstance(places, list) and len(places) == 1 else None


def _amendments(
    session: Session, entry: Record, findings: list[Finding], changes: dict[_Key, _Change]
) -> list[Json]:
    """This act replaces the earlier ones, so it repeats what they said that still applies."""
    standing = {
        (v[0].type, v[0].cited_as): v for v in session.current_journal.lifecycle.citations(entry)
    }
    holding = {f.key[2:]: f.citation for f in findings if f.verdict.status == "passing"}
    committed = session.head.files(kinds.JOURNAL_FOLDER)
    items = []
    for key in dict.fromkeys((citation.type, citation.ref) for citation in entry.citations()):
        head: Json = {"type": key[0], "ref": key[1]}
        change = changes.get(key)
        if key not in standing or (change and change.now is None):
            items.append(head | {"drop": True})
            continue
        versions = [holding[key]] if key in holding and key[0] != "environment" else standing[key]
        kept = [
            # `dirty` spoke of the moment before the earlier act was committed.
            c._replace(pin=c.pin._replace(dirty=False))
            if c.pin and c.source_record.path in committed
            else c
            for c in versions
            if c.source_record.family == "act" or (c.pin and c.type == "environment" and change)
        ]
        if change and change.now:
            kept = [*kept, change.now] if change.action == "accepted" else [change.now]
        for citation in kept:
            to = {"to": citation.ref} if citation.ref != key[1] else {}
            items.append(head | to | ({"pin": citation.pin.to_json()} if citation.pin else {}))
    return items


def _rewrite(session: Session, entry: Record, changes: dict[_Key, _Change], stage: bool) -> None:
    """A record that was never committed is still its author's draft."""
    store = session.current_journal.store
    mask = Redactor(os.path.expanduser("~"), store.settings.allowed_secrets)
    values: Json = {"schema": kinds.SCHEMA, "base": session.repo.head}
    for group in ("influences", "anchors"):
        items = []
        for item in entry.data.get(group, ()):
            change = changes.get((item["type"], item.get("ref", "")))
            if change is None:
                items.append(item)
            elif change.now:
                rest = {key: value for key, value in item.items() if key != "pin"}
                pin = {"pin": change.now.pin.to_json()} if change.now.pin else {}
                items.append(rest | {"ref": mask.text(change.now.ref)} | pin)
        values[group] = items or None
    if changes:
        text = yaml_reader.decode(store.files.read(entry.path, entry.blob))
        content = yaml_writer.replace(text, yaml_reader.load(text).tree, values)
        if len(content) > kinds.MAX_BYTES:
            raise UsageError(f"with its pins {entry.id} would be too large; it is left as it is")
        if content.count(b"#") < text.count("#"):
            session.warn(f"some comments in {entry.path} may be lost")
        files.make_folders(session.worktree.root, entry.path)
        files.replace(os.path.join(session.worktree.root, entry.path), content)
    if stage:
        stage_files(session, [entry.path])


def _told(session: Session, change: _Change) -> Json:
    _, citation, verdict = change.finding
    new = change.now and symbol_diff.cited_in(session, session.worktree, change.now)
    old = symbol_diff.pinned(session, citation) if change.now else None
    return {
        "type": citation.type,
        "ref": citation.ref,
        "action": change.action,
        "to": change.now.ref if change.now and change.action == "redirected" else None,
        "was": verdict.status,
        "detail": verdict.detail,
        "diff": symbol_diff.between(old, new) if new else None,
    }
