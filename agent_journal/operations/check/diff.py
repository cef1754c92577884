"""`diff`: what a branch does to the journal and to the code that it cites."""

from __future__ import annotations

from typing import NamedTuple

from agent_journal.checks.run import check_entries
from agent_journal.code import fingerprint
from agent_journal.git import history, trees
from agent_journal.git.trees import CommitSnapshot
from agent_journal.model.errors import UsageError
from agent_journal.model.findings import DRIFTED, FAILING, PASSING, Finding
from agent_journal.model.records import Json, Record
from agent_journal.services import symbol_diff
from agent_journal.services.describing import brief, describe
from agent_journal.services.session import Session, View
from agent_journal.services.symbol_diff import Version

_BADNESS = {FAILING: 2, DRIFTED: 1}
_MAX_DIFFS = 200


class _Side(NamedTuple):
    tree: CommitSnapshot
    view: View
    records: dict[tuple[str, str], Record]
    findings: dict[tuple[str, ...], Finding]


def diff(session: Session, base: str, head: str | None = None) -> Json:
    repo = session.repo
    if head is None and ".." in base and repo.resolve(base) is None:
        base, _, head = base.replace("...", "..").partition("..")
    tip, other = repo.commit(head or "HEAD"), repo.commit(base)
    fork = history.merge_base(repo, other, tip)
    if fork is None:
        hint = "; the clone is shallow: git fetch --unshallow" if repo.shallow else ""
        raise UsageError(f"{base} and {head or 'HEAD'} have no commit in common{hint}")
    before = _side(session, fork, moves=False)
    after = _side(session, tip, moved_into=trees.changes(repo, fork, tip).keys())
    if before.view.store.settings != after.view.store.settings:
        session.warn("this change edits the journal's config; each side is judged by its own")
    result = {
        "base": fork,
        "head": tip,
        "entries": _entries(before, after),
        "reaffirmed": _reaffirmed(session, before, after),
        **_findings(session, before, after),
    }
    return session.report(after.view, result)


def _side(session: Session, commit: str, **options: object) -> _Side:
    tree = CommitSnapshot(session.repo, commit)
    view = session.view_at(tree)
    context = session.context(view, tree, environments=False, **options)
    findings = check_entries(context, view.entries())
    return _Side(tree, view, {r.key: r for r in view.records()}, {f.key: f for f in findings})


def _entries(before: _Side, after: _Side) -> Json:
    """Edits and removals count for every record: deleting an invalidation matters too."""
    groups: Json = {"added": [], "withdrawn": [], "restored": [], "edited": [], "removed": []}
    lifecycle = after.view.lifecycle
    for key, record in after.records.items():
        old = before.records.get(key)
        if old and old.data != record.data:
            fields = [k for k in old.data | record.data if old.data.get(k) != record.data.get(k)]
            groups["edited"].append(brief(record) | {"path": record.path, "fields": fields})
        if record.family != "entry":
            continue
        if old is None:
            groups["added"].append(describe(lifecycle, record))
        elif (live := lifecycle.state(record) == "live") != (
            before.view.lifecycle.state(old) == "live"
        ):
            groups["restored" if live else "withdrawn"].append(describe(lifecycle, record))
    # A file that became unreadable is damage, not a removal.
    damaged = {problem.path for problem in after.view.damage}
    groups["removed"] = [
        brief(record) | {"path": record.path}
        for key, record in before.records.items()
        if key not in after.records and record.path not in damaged
    ]
    return groups


def _findings(session: Session, before: _Side, after: _Side) -> Json:
    groups: Json = {"broken": [], "repaired": [], "touched": [], "alreadyStale": 0}
    endangered = {}
    for key, finding in after.findings.items():
        old = before.findings.get(key)
        was = _BADNESS.get(old.verdict.status, 0) if old else 0
        shown = {"was": old.verdict.status if old else None}
        if not finding.verdict.troubled:
            if was and finding.verdict.status == PASSING:
                groups["repaired"].append(finding.to_json() | shown)
            continue
        then, now = _versions(session, before, after, finding)
        if _BADNESS[finding.verdict.status] > was:
            group = "broken"
        elif _differ(then, now) and finding.verdict.status == DRIFTED:
            group = "touched"
        else:
            groups["alreadyStale"] += 1
            continue
        few = len(groups["broken"]) + len(groups["touched"]) < _MAX_DIFFS
        shown_diff = symbol_diff.between(then, now) if few else None
        groups[group].append(
            finding.to_json() | shown | _spot(finding, then, now) | {"diff": shown_diff}
        )
        endangered[finding.entry.path] = finding.entry
    return groups | {"endangered": [describe(after.view.lifecycle, e) for e in endangered.values()]}


def _versions(
    session: Session, before: _Side, after: _Side, finding: Finding
) -> tuple[Version | None, Version | None]:
    """The cited symbol on both sides of the change."""
    citation = finding.citation
    if not citation.paths:
        return None, None
    old = before.findings.get(finding.key)
    # An entry that is new here was pinned somewhere along the branch.
    then = None if old else symbol_diff.pinned(session, citation)
    then = then or symbol_diff.cited_in(session, before.tree, old.citation if old else citation)
    return then, symbol_diff.as_found(session, after.tree, finding)


def _differ(then: Version | None, now: Version | None) -> bool:
    if then and now:
        return bool(fingerprint.changes(then.symbol.fingerprint, now.symbol.fingerprint))
    return then is not now


def _spot(finding: Finding, then: Version | None, now: Version | None) -> Json:
    """Where an annotation belongs: on the code, or where the code was."""
    if now:
        return {"line": now.line, "at": now.file.path}
    return {"line": then.line} if then and finding.verdict.get("method") else {}


def _reaffirmed(session: Session, before: _Side, after: _Side) -> list[Json]:
    shown = []
    for key, act in after.records.items():
        is_new = act.kind == "reaffirmation" and key not in before.records
        entry = after.view.lifecycle.entry_of(act) if is_new else None
        if entry is None:
            continue
        citations = []
        for item in act.data.get("citations", ()):
            cited = (*entry.key, item["type"], item.get("ref", ""))
            old, new = before.findings.get(cited), after.findings.get(cited)
            if old and new and old.citation[:4] == new.citation[:4]:
                continue  # carried forward from an earlier reaffirmation
            then = old and symbol_diff.cited_in(session, before.tree, old.citation)
            now = new and symbol_diff.cited_in(session, after.tree, new.citation)
            if old or new:
                told = {name: item.get(name) for name in ("type", "ref", "to")}
                change = symbol_diff.between(then, now) if now else None
                citations.append(told | {"drop": "drop" in item, "diff": change})
        told = {"act": act.id, "author": act.data.get("author"), "note": act.data.get("note")}
        shown.append(brief(entry) | told | {"citations": citations})
    return shown
