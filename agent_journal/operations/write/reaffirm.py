"""`reaffirm`: a person has looked, and the entry stands. Its citations are pinned anew."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, NamedTuple

from agent_journal.checks import profiles
from agent_journal.checks.context import Context
from agent_journal.checks.run import check_citation, check_entries
from agent_journal.checks.table import CITATION_TYPES, dependencies
from agent_journal.git import history
from agent_journal.git.snapshot import Snapshot
from agent_journal.git.worktree import WorktreeSnapshot
from agent_journal.model import kinds, refs
from agent_journal.model.callbacks import Warn
from agent_journal.model.errors import UsageError
from agent_journal.model.findings import FAILING, Finding, Reason
from agent_journal.model.format_version import schema_for
from agent_journal.model.lifecycle import Lifecycle
from agent_journal.model.records import Citation, CitationKey, Json, Pin, Record, with_text_masked
from agent_journal.model.redaction import Redactor
from agent_journal.model.rules.advice import invalid_reason
from agent_journal.model.wording import listing
from agent_journal.operations.write.acts import require_text
from agent_journal.services import symbol_diff
from agent_journal.services.accepting import violations_today
from agent_journal.services.describing import receipt
from agent_journal.services.pinning import Pinner
from agent_journal.services.session import Session
from agent_journal.services.typed_paths import TypedPaths
from agent_journal.services.writer import Draft, stage_files
from agent_journal.store import files, yaml_reader, yaml_writer
from agent_journal.store.record_store import RecordStore

if TYPE_CHECKING:
    from agent_journal import results


class Request(NamedTuple):
    ref: str | None = None
    to: str | None = None
    follow: bool = False
    drop: bool = False
    accept: bool = False


class _Change(NamedTuple):
    finding: Finding
    action: str
    now: Citation | None  # None if it is dropped


def reaffirm(
    session: Session, entry_id: str, note: str | None, request: Request, author: str, stage: bool
) -> results.ReaffirmResult:
    if (request.to is not None) + request.follow + request.drop > 1:
        raise UsageError("give just one of --to, --follow and --drop")
    if request.accept and request.drop:
        raise UsageError("give just one of --accept and --drop")
    view = session.current_journal
    entry = view.entry(entry_id)
    if view.lifecycle.retired(entry):
        raise UsageError(
            f"{entry.id} is {view.lifecycle.state(entry)}, so there is nothing to reaffirm"
        )
    in_place = not view.lifecycle.acts(entry, "reaffirmation") and not _ever_committed(
        session.head, entry
    )
    if not in_place:
        require_text("note", note)

    worktree = session.worktree
    profile = profiles.report(all_anchors=request.ref is not None)
    context = session.checker.context(view, worktree, profile)
    findings = check_entries(context, [entry])
    if request.accept and not any(finding.citation.type == "rule" for finding in findings):
        raise UsageError(f"--accept stores what breaks an entry's rules, and {entry.id} has none")
    chosen = _chosen(entry, findings, request, session.typed_paths, worktree)
    changes = _plan(context, session.pinner(), chosen, request, session.warn)
    if findings and not changes:
        session.warn("nothing is pinned anew: no citation has drifted in the working files")
    if in_place:
        _rewrite(view.store, worktree, entry, changes, session.warn)
        if stage:
            stage_files(session.repo, [entry.path])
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
            "citations": _amendments(view.lifecycle, session.head, entry, findings, changes),
        }
        (written,) = session.writer.write(
            [Draft(fields, pinned=True)], workspace=entry.workspace, stage=stage
        )
    return {
        **receipt(written),
        "target": entry.id,
        "inPlace": in_place,
        "citations": [_described(context, change) for change in changes.values()],
        "warnings": session.warnings(),
    }


def _ever_committed(head: Snapshot, entry: Record) -> bool:
    # In a merge, or after `git checkout BRANCH -- FILE`, another history holds it.
    in_head = entry.path in head.files(kinds.JOURNAL_FOLDER)
    return in_head or history.is_in_any_history(head.repo, entry.path)


def _chosen(
    entry: Record,
    findings: list[Finding],
    request: Request,
    typed_paths: TypedPaths,
    tree: Snapshot,
) -> list[Finding]:
    if request.ref is not None:
        typed = str(typed_paths.resolve(request.ref, tree))
        spellings = {request.ref, " ".join(request.ref.split()), refs.tidy(request.ref), typed}
        chosen = [f for f in findings if spellings & {f.citation.ref, f.citation.cited_as}]
        if not chosen:
            known = listing([f.citation.ref for f in findings if f.citation.ref]) or "nothing"
            raise UsageError(f"{entry.id} does not cite {request.ref}; it cites {known}")
        return chosen
    if request.to is None and not request.drop:
        return findings
    # `--to "REF about WORD"` narrows the citation of REF.
    if narrowed := [f for f in findings if refs.narrows(request.to or "", f.citation.ref)]:
        findings = narrowed
    troubled = [f for f in findings if f.verdict.troubled]
    chosen = [f for f in troubled if f.verdict.status == FAILING] or troubled or findings
    if len({finding.key for finding in chosen}) != 1 or (request.drop and not troubled):
        known = listing([finding.citation.ref for finding in chosen]) or "none"
        raise UsageError(f"say which citation with --ref: {known}")
    return chosen


def _plan(
    context: Context, pinner: Pinner, findings: list[Finding], request: Request, warn: Warn
) -> dict[CitationKey, _Change]:
    changes, stuck = {}, []
    for finding in findings:
        change = _change(context, pinner, finding, request)
        if change:
            changes[finding.citation.key] = change
        elif finding.verdict.troubled or finding.verdict.reason is Reason.UNPARSABLE:
            movable = _destination(finding) is not None
            advice = "--follow, --to REF or --drop" if movable else "--to REF or --drop"
            if finding.verdict.reason is Reason.VIOLATED:
                advice = "mending, --accept, --to SENTENCE or --drop"
            if "unparsed" in finding.verdict.facts or not finding.verdict.troubled:
                advice = "mending, or --ref if it is valid"
            stuck.append(f"{finding.citation.ref}: {finding.verdict.detail}; it needs {advice}")
    if stuck and not any(change.action != "pinned" for change in changes.values()):
        raise UsageError("\n".join(stuck))
    for message in stuck:
        warn(message)
    return changes


def _change(context: Context, pinner: Pinner, finding: Finding, request: Request) -> _Change | None:
    entry, citation, verdict = finding
    if request.drop:
        return _Change(finding, "dropped", None)
    to = request.to or (_destination(finding) if request.follow else None)
    if citation.is_rule:
        return _rule_change(context, finding, to, request.accept)
    if to:
        pin = None
        if dependencies(citation).paths:
            to, pin = (pinner.typed if request.to else pinner.stored)(citation.type, to)
        now = citation._replace(ref=to, pin=pin)
        there = check_citation(context, entry, (now,)).verdict
        if there.status == FAILING:
            raise UsageError(f"{to} would fail too: {there.detail}")
        return _Change(finding, "redirected", now)
    if current := verdict.facts.get("current"):
        return _Change(finding, "accepted", citation._replace(pin=Pin(**current)))
    return _pinned_anew(pinner, finding, is_named=request.ref is not None)


def _pinned_anew(pinner: Pinner, finding: Finding, *, is_named: bool) -> _Change | None:
    _, citation, verdict = finding
    is_in_place = verdict.location is not None and bool(verdict.location.symbol)
    # What does not parse may be half typed, so it is pinned only when it is asked for by name.
    if "unparsed" in verdict.facts or verdict.reason is Reason.UNPARSABLE:
        is_stale = is_named and is_in_place
    else:
        is_stale = verdict.reason in (Reason.CHANGED, Reason.FINGERPRINT_VERSION)
    old = citation.pin or Pin()
    is_unpinned = verdict.reason is Reason.PRESENT and "method" in verdict.facts
    # An older version may have pinned it, which knew nothing of constants or list items.
    may_cover_more = verdict.reason is Reason.UNCHANGED and not (old.pieces or old.reads)
    if not (is_stale or is_unpinned or may_cover_more):
        return None
    ref, pin = pinner.again(citation)
    now = citation._replace(ref=ref, pin=pin)
    if is_stale:
        return _Change(finding, "repinned", now)
    is_better = pin and pin.has_content and (is_unpinned or pin.reads or pin.symbol != old.symbol)
    return _Change(finding, "pinned", now) if is_better else None


def _rule_change(
    context: Context, finding: Finding, to: str | None, accept: bool
) -> _Change | None:
    entry, now, _ = finding
    if to:
        if why := invalid_reason(to.strip(), under_until=now.type == "until"):
            raise UsageError(why)
        now = now._replace(ref=to.strip())
    if (
        accept
        and now.type == "rule"
        and (today := violations_today(context, entry, now)) is not None
    ):
        now = now._replace(accepted=today)
    if to:
        there = check_citation(context, entry, (now,)).verdict
        if there.status == FAILING:
            advice = "; add --accept to let only new ones fail" * (there.reason is Reason.VIOLATED)
            raise UsageError(f"{to} would fail too: {there.detail}{advice}")
        return _Change(finding, "redirected", now)
    return None if now == finding.citation else _Change(finding, "accepted", now)


def _destination(finding: Finding) -> str | None:
    return CITATION_TYPES[finding.citation.type].followed(finding.citation, finding.verdict)


def _amendments(
    lifecycle: Lifecycle,
    head: Snapshot,
    entry: Record,
    findings: list[Finding],
    changes: dict[CitationKey, _Change],
) -> list[Json]:
    """This act replaces the earlier ones, so it repeats what they said that still applies."""
    standing = {v[0].key: v for v in lifecycle.citations(entry)}
    holding = {f.citation.key: f.citation for f in findings if f.verdict.status == "passing"}
    committed = head.files(kinds.JOURNAL_FOLDER)
    items = []
    for key in dict.fromkeys(citation.key for citation in entry.citations()):
        named: Json = {"type": key.type, "ref": key.cited_as}
        change = changes.get(key)
        if key not in standing or (change and change.now is None):
            items.append(named | {"drop": True})
            continue
        # Each machine may have its own accepted version, so none of those is left behind.
        per_machine = CITATION_TYPES[key.type].needs_machine
        versions = [holding[key]] if key in holding and not per_machine else standing[key]
        kept = [
            # `dirty` spoke of the moment before the earlier act was committed.
            c._replace(pin=c.pin._replace(dirty=False))
            if c.pin and c.source_record.path in committed
            else c
            for c in versions
            if c.source_record.family == "act" or (c.pin and per_machine and change)
        ]
        if change and change.now:
            kept = (
                [*kept, change.now] if per_machine and change.action == "accepted" else [change.now]
            )
        for citation in kept:
            to = {"to": citation.ref} if citation.ref != key.cited_as else {}
            pin = {"pin": citation.pin.to_json()} if citation.pin else {}
            items.append(named | to | pin | _violations(citation))
    return items


def _violations(rule: Citation) -> Json:
    return {"violations": [each.to_json() for each in rule.accepted]} if rule.accepted else {}


def _rewrite(
    store: RecordStore,
    worktree: WorktreeSnapshot,
    entry: Record,
    changes: dict[CitationKey, _Change],
    warn: Warn,
) -> None:
    """A record that was never committed is still its author's draft."""
    mask = Redactor(os.path.expanduser("~"), store.settings.allowed_secrets)
    values: Json = {"base": worktree.commit}
    for group in ("influences", "anchors"):
        items = []
        for item in entry.data.get(group, ()):
            change = changes.get(CitationKey(item["type"], item.get("ref", "")))
            if change is None:
                items.append(item)
            elif change.now:
                rest = {key: value for key, value in item.items() if key != "pin"}
                pin = {"pin": change.now.pin.to_json()} if change.now.pin else {}
                items.append(with_text_masked(rest | {"ref": change.now.ref} | pin, mask.text))
        values[group] = items or None
    rules = [changes[c.key].now if c.key in changes else c for c in entry.citations() if c.is_rule]
    if rules:
        for key, rule_type in kinds.RULE_TYPES.items():
            values[key] = [rule.ref for rule in rules if rule and rule.type == rule_type] or None
        accepted = [{"rule": r.ref} | _violations(r) for r in rules if r and r.accepted]
        values["accepted"] = accepted or None
    values["schema"] = schema_for(entry.data | {key: value or () for key, value in values.items()})
    if changes:
        text = yaml_reader.decode(store.files.read(entry.path, entry.blob))
        content = yaml_writer.replace(text, yaml_reader.load(text).tree, values)
        if len(content) > kinds.MAX_BYTES:
            raise UsageError(f"with its pins {entry.id} would be too large; it is left as it is")
        if content.count(b"#") < text.count("#"):
            warn(f"some comments in {entry.path} may be lost")
        files.make_folders(worktree.root, entry.path)
        files.replace(os.path.join(worktree.root, entry.path), content)


def _described(context: Context, change: _Change) -> results.Repinned:
    _, citation, verdict = change.finding
    cited = None if citation.is_rule else change.now
    new = symbol_diff.cited_in(context.reader, context.snapshot, cited) if cited else None
    old = symbol_diff.pinned(context.reader, citation) if change.now else None
    return {
        "type": citation.type,
        "ref": citation.ref,
        "action": change.action,
        "to": change.now.ref if change.now and change.action == "redirected" else None,
        "was": verdict.status,
        "detail": verdict.detail,
        "diff": symbol_diff.between(old, new) if new else None,
    }
