"""Which citations a change newly broke, at a cost that follows the change and not the journal."""

from __future__ import annotations

from collections.abc import Iterable

from agent_journal.git.objects import FILE
from agent_journal.git.snapshot import Snapshot
from agent_journal.git.trees import Changes
from agent_journal.model import refs
from agent_journal.model.findings import DRIFTED, FAILING, Finding
from agent_journal.model.ids import fold
from agent_journal.model.kinds import JOURNAL_FOLDER, MAX_BYTES
from agent_journal.model.records import Citation, Record
from agent_journal.services.session import Session, View
from agent_journal.store import journal_files
from agent_journal.store.record_store import RecordStore


def loudness(finding: Finding | None) -> int:
    """Drift in annotations alone is not worth interrupting a commit for."""
    if finding is None or finding.verdict.get("changes") == ["annotations"]:
        return 2 if finding and finding.verdict.status == FAILING else 0
    return {FAILING: 2, DRIFTED: 1}.get(finding.verdict.status, 0)


def newly_troubled(
    session: Session, view: View, after: Snapshot, parents: list[Snapshot], changes: Changes
) -> list[Finding]:
    """The findings that are worse in `after` than in every parent. `changes` is from the first."""
    paths = _touched_paths(changes)
    if _may_touch_anything(changes):
        whole = view.entries()
    else:
        whole = _around_records(session, view, changes)
        if view.store.settings.anchors and after.kind == "commit":
            whole += view.lifecycle.entries_of(view.store.find("anchor:commit"))
    citing = view.store.find_any(f"path:{path}" for path in paths)
    entries = view.lifecycle.entries_of(view.narrow(whole + citing))
    if not entries:
        return []

    from agent_journal.checks.run import check_entries

    rechecked = {entry.path for entry in whole}

    def affected(entry: Record, citation: Citation) -> bool:
        return entry.path in rechecked or not paths.isdisjoint(citation.paths)

    context = session.context(view, after, environments=False, moved_into=changes.keys())
    found = [f for f in check_entries(context, entries, affected) if loudness(f)]
    same_journal = not any(path.partition("/")[0] == JOURNAL_FOLDER for path in changes)
    for parent in parents:
        if found:
            before = view if same_journal and parent is parents[0] else session.view_at(parent)
            old = _findings_in(session, before, parent, found)
            found = [f for f in found if loudness(f) > old.get(f.key, 0)]
    return found


def _findings_in(
    session: Session, view: View, parent: Snapshot, wanted: list[Finding]
) -> dict[tuple[str, ...], int]:
    from agent_journal.checks.run import check_entries

    keys = {finding.key for finding in wanted}
    entries = view.lifecycle.entries_of(view.store.find_any(f"id:{key[1]}" for key in keys))
    context = session.context(view, parent, environments=False, moves=False)
    findings = check_entries(context, entries, lambda e, c: (*e.key, c.type, c.cited_as) in keys)
    return {finding.key: loudness(finding) for finding in findings}


def _touched_paths(changes: Changes) -> set[str]:
    paths = set()
    for path, (_, after) in changes.items():
        paths.add(refs.composed(path))
        if after is None:  # it may have been the last file of a cited folder
            paths.update(refs.folders_of(refs.composed(path)))
    return paths


def _may_touch_anything(changes: Changes) -> bool:
    """The config, a symlink or a submodule changes what other paths mean."""
    for path, (before, after) in changes.items():
        kinds = {node.kind for node in (before, after) if node}
        bumped = before and after and kinds == {"submodule"}
        if journal_files.is_config(path) or (kinds != {FILE} and not bumped):
            return True
    return False


def _around_records(session: Session, view: View, changes: Changes) -> list[Record]:
    """The entries that changed records are about, and all that cite those, however indirectly."""
    keys = {
        (record.workspace, fold(name))
        for record in _versions(session, changes)
        for name in (record.id, record.data.get("target"), *record.data.get("supersedes", ()))
        if name
    }
    queue = list(keys)
    for key in queue:  # grows as it goes
        for citer in view.lifecycle.entries_of(view.lifecycle.citers(*key)):
            if citer.key not in keys:
                keys.add(citer.key)
                queue.append(citer.key)
    found = view.store.find_any(f"id:{name}" for _, name in keys)
    return [record for record in found if record.key in keys and record.family == "entry"]


def _versions(session: Session, changes: Changes) -> Iterable[Record]:
    """The changed records as they were and as they are."""
    for side in (0, 1):
        nodes = {
            path: pair[side] for path, pair in changes.items() if journal_files.is_record(path)
        }
        files = {path: node.oid for path, node in nodes.items() if node and node.oid}
        source = journal_files.JournalFiles(
            files, None, [], lambda _, oid: session.repo.objects.blob(oid, MAX_BYTES)
        )
        yield from RecordStore(source, session.cache, session.progress).all()
