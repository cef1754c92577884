"""`diff`: what a branch does to the journal and to the code that it cites."""

from __future__ import annotations

from collections.abc import Collection
from typing import TYPE_CHECKING, NamedTuple

from agent_journal.checks import profiles
from agent_journal.checks.context import Context
from agent_journal.checks.parsed_files import FileReader
from agent_journal.checks.profiles import Profile
from agent_journal.checks.run import check_entries
from agent_journal.checks.table import dependencies
from agent_journal.code import fingerprint
from agent_journal.git import history, trees
from agent_journal.git.trees import CommitSnapshot
from agent_journal.model.errors import UsageError
from agent_journal.model.findings import DRIFTED, FAILING, PASSING, Finding, FindingKey
from agent_journal.model.kinds import JOURNAL_FOLDER
from agent_journal.model.records import Citation, Record, RecordKey
from agent_journal.services import symbol_diff
from agent_journal.services.checker import Checker
from agent_journal.services.describing import describe_entry, summary
from agent_journal.services.impact import in_new_places
from agent_journal.services.session import Session
from agent_journal.services.symbol_diff import SymbolVersion
from agent_journal.services.view import View

if TYPE_CHECKING:
    from agent_journal import results

_BADNESS: dict[str | None, int] = {FAILING: 2, DRIFTED: 1}
_MAX_DIFFS = 200


class _Side(NamedTuple):
    """One end of the change."""

    context: Context
    tree: CommitSnapshot
    view: View
    records: dict[RecordKey, Record]
    findings: dict[FindingKey, Finding]


def diff(session: Session, base: str, head: str | None = None) -> results.DiffResult:
    repo, checker = session.repo, session.checker
    if head is None and ".." in base and repo.resolve(base) is None:
        base, _, head = base.replace("...", "..").partition("..")
    tip, other = repo.commit(head or "HEAD"), repo.commit(base)
    fork = history.merge_base(repo, other, tip)
    if fork is None:
        hint = "; the clone is shallow: git fetch --unshallow" if repo.shallow else ""
        raise UsageError(f"{base} and {head or 'HEAD'} have no commit in common{hint}")
    changed = trees.changes(repo, fork, tip).keys()
    if repo.objects.is_partial:
        _require_records(checker, fork, tip, changed)
    before = _side(checker, fork, profiles.BASELINE, changed)
    after = _side(checker, tip, profiles.CHANGE, changed)
    if before.view.store.settings != after.view.store.settings:
        session.warn("this change edits the journal's config; each side is judged by its own")
    return {
        "base": fork,
        "head": tip,
        "entries": _entries(before, after),
        "reaffirmed": _reaffirmed(checker.reader, before, after),
        **_findings(checker.reader, before, after),
        **session.problems(after.view),
    }


def _require_records(checker: Checker, fork: str, tip: str, changed: Collection[str]) -> None:
    """A record that a partial clone lacks on one side would seem added or removed."""
    for commit in (tip, fork):
        for problem in checker.view_at(CommitSnapshot(checker.repo, commit)).damage:
            if problem.code == "not-fetched":
                fetch = f"git sparse-checkout add {JOURNAL_FOLDER}"
                fetch = trees.command_to_fetch(fork, tip) if problem.path in changed else fetch
                lacks = f"this partial clone lacks {problem.path} as of {commit[:7]}"
                raise UsageError(f"{lacks}: {fetch} fetches it")


def _side(checker: Checker, commit: str, profile: Profile, changed: Collection[str]) -> _Side:
    tree = CommitSnapshot(checker.repo, commit)
    view = checker.view_at(tree)
    context = checker.context(view, tree, profile, moved_into=changed)
    findings = check_entries(context, view.entries())
    return _Side(
        context, tree, view, {r.key: r for r in view.records()}, {f.key: f for f in findings}
    )


def _entries(before: _Side, after: _Side) -> results.ChangedEntries:
    """Edits and removals count for every record: deleting an invalidation matters too."""
    groups: results.ChangedEntries = {
        "added": [],
        "withdrawn": [],
        "restored": [],
        "edited": [],
        "removed": [],
    }
    lifecycle = after.view.lifecycle
    for key, record in after.records.items():
        old = before.records.get(key)
        if old and old.data != record.data:
            fields = [k for k in old.data | record.data if old.data.get(k) != record.data.get(k)]
            groups["edited"].append({**summary(record), "path": record.path, "fields": fields})
        if record.family != "entry":
            continue
        if old is None:
            groups["added"].append(describe_entry(lifecycle, record))
            continue
        live = lifecycle.state(record) == "live"
        if live != (before.view.lifecycle.state(old) == "live"):
            groups["restored" if live else "withdrawn"].append(describe_entry(lifecycle, record))
    # A file that became unreadable is damage, not a removal.
    damaged = {problem.path for problem in after.view.damage}
    groups["removed"] = [
        {**summary(record), "path": record.path}
        for key, record in before.records.items()
        if key not in after.records and record.path not in damaged
    ]
    return groups


def _findings(reader: FileReader, before: _Side, after: _Side) -> results.ChangedFindings:
    groups: results.ChangedFindings = {
        "broken": [],
        "repaired": [],
        "touched": [],
        "alreadyStale": 0,
        "endangered": [],
    }
    endangered = {}
    for key, finding in after.findings.items():
        old = before.findings.get(key)
        status_before = old.verdict.status if old else None
        was = _BADNESS.get(status_before, 0)
        if not finding.verdict.troubled:
            if was and finding.verdict.status == PASSING:
                groups["repaired"].append({**finding.to_json(), "was": status_before})
            continue
        then, now = _versions(reader, before, after, finding)
        if _BADNESS[finding.verdict.status] > was:
            group = groups["broken"]
        elif old and (new := in_new_places(after.context, old, finding)):
            group, finding = groups["broken"], new
        elif _differ(then, now) and finding.verdict.status == DRIFTED:
            group = groups["touched"]
        else:
            groups["alreadyStale"] += 1
            continue
        few = len(groups["broken"]) + len(groups["touched"]) < _MAX_DIFFS
        change = symbol_diff.between(then, now) if few else None
        shown: results.WorsenedFinding = {**finding.to_json(), "was": status_before, "diff": change}
        # An annotation belongs on the code, or where the code was.
        if now:
            shown["line"], shown["at"] = now.line, now.file.path
        elif then and "method" in shown:
            shown["line"] = then.line
        group.append(shown)
        endangered[finding.entry.path] = finding.entry
    groups["endangered"] = [describe_entry(after.view.lifecycle, e) for e in endangered.values()]
    return groups


def _versions(
    reader: FileReader, before: _Side, after: _Side, finding: Finding
) -> tuple[SymbolVersion | None, SymbolVersion | None]:
    """The cited symbol on both sides of the change."""
    citation = finding.citation
    if citation.is_rule or not dependencies(citation).paths:
        return None, None
    old = before.findings.get(finding.key)
    # An entry that is new here was pinned somewhere along the branch.
    then = None if old else symbol_diff.pinned(reader, citation)
    then = then or symbol_diff.cited_in(reader, before.tree, old.citation if old else citation)
    return then, symbol_diff.as_found(reader, after.tree, finding)


def _differ(then: SymbolVersion | None, now: SymbolVersion | None) -> bool:
    if then and now:
        return bool(fingerprint.changes(then.symbol.fingerprint, now.symbol.fingerprint))
    return then is not now


def _reaffirmed(reader: FileReader, before: _Side, after: _Side) -> list[results.Reaffirmation]:
    shown: list[results.Reaffirmation] = []
    for key, act in after.records.items():
        is_new = act.kind == "reaffirmation" and key not in before.records
        entry = after.view.lifecycle.entry_of(act) if is_new else None
        if entry is None:
            continue
        citations: list[results.ReaffirmedCitation] = []
        for item in act.data.get("citations", ()):
            cited = FindingKey(entry.key, item["type"], item.get("ref", ""))
            old, new = before.findings.get(cited), after.findings.get(cited)
            if not (old or new) or (old and new and _is_carried_over(old.citation, new.citation)):
                continue
            then = symbol_diff.cited_in(reader, before.tree, old.citation) if old else None
            now = symbol_diff.cited_in(reader, after.tree, new.citation) if new else None
            citations.append(
                {
                    "type": item["type"],
                    "ref": item.get("ref"),
                    "to": item.get("to"),
                    "drop": "drop" in item,
                    "diff": symbol_diff.between(then, now) if now else None,
                }
            )
        shown.append(
            {
                **summary(entry),
                "act": act.id,
                "author": act.data.get("author"),
                "note": act.data.get("note"),
                "citations": citations,
            }
        )
    return shown


def _is_carried_over(old: Citation, new: Citation) -> bool:
    """A reaffirmation repeats what the one that it replaces said."""
    return (old.ref, old.pin, old.accepted) == (new.ref, new.pin, new.accepted)
