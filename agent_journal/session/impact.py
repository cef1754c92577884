"""Which citations a change newly broke, at a cost that follows the change and not the journal."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple

from agent_journal.citations import profiles
from agent_journal.git.objects import FILE
from agent_journal.git.snapshot import Changes, Snapshot
from agent_journal.model import refs
from agent_journal.model.findings import PASSING, Finding, FindingKey
from agent_journal.model.ids import fold
from agent_journal.model.kinds import MAX_BYTES, in_journal
from agent_journal.model.records import Citation, Record
from agent_journal.rules import layout
from agent_journal.session.checker import Checker
from agent_journal.session.view import View
from agent_journal.store import journal_files

if TYPE_CHECKING:
    from agent_journal.citations.context import Context


class Impact(NamedTuple):
    broken: list[Finding]
    touched: list[Finding]  # they had drifted, and their code changed again
    unchecked: list[Finding]

    @property
    def alarms(self) -> list[Finding]:
        return self.broken + self.touched


def impact_of(
    checker: Checker,
    view: View,
    after: Snapshot,
    parents: list[Snapshot],
    changes: Changes,
    profile: profiles.Profile = profiles.CHANGE,
    *,
    as_branch: bool = False,
) -> Impact:
    """The findings that are worse in `after` than in every parent. `changes` is from the first.

    `as_branch`: the change is a whole piece of work, so that `change` rules apply to it.
    """
    paths = _touched_paths(changes)
    if _may_touch_anything(changes):
        whole = view.entries()
    else:
        whole = _entries_affected_by(view, _changed_records(checker, view, changes))
        if view.store.settings.anchors and after.kind == "commit":
            whole += view.lifecycle.entries_of(view.store.citing_history())
    citing = view.store.citing_paths(paths) + view.store.reaching(changes)
    if view.store.cites_layout and layout.may_reach_unchanged_files(changes):
        citing += view.store.citing_layout()
    entries = view.entries_of(whole + citing)
    if not entries:
        return Impact([], [], [])

    from agent_journal.session.verdicts import CITATION_TYPES, check_entries, dependencies

    rechecked = {entry.path for entry in whole}
    context = checker.context(view, after, profile, moved_into=changes.keys())
    context.branch_start = parents[0] if as_branch else None
    earlier = checker.context(view, parents[0], profiles.BASELINE)

    def affected(entry: Record, citation: Citation) -> bool:
        if entry.path in rechecked or not paths.isdisjoint(dependencies(citation).paths):
            return True
        return CITATION_TYPES[citation.type].is_affected(citation, changes, earlier, context)

    found = [f for f in check_entries(context, entries, affected) if f.verdict.status != PASSING]
    if not found:
        return Impact([], [], [])

    from agent_journal.session import effects

    same_journal = not any(map(in_journal, changes))
    news = [effects.Effect("broken", finding) for finding in found]
    for parent in parents:
        if not news:
            break
        if not (same_journal and parent is parents[0]):
            earlier = checker.context(checker.view_at(parent), parent, profiles.BASELINE)
        old = _findings_in(earlier, {finding.key for _, finding in news})
        # What one side of a merge had drifted already is only touched, whatever the others had.
        news = [
            effect._replace(kind="touched") if kind == "touched" else effect
            for kind, finding in news
            if (effect := effects.of_change(context, parent, old.get(finding.key), finding))
            if effects.is_worth_interrupting(context, parent, old.get(finding.key), effect)
        ]
    return Impact(*([f for kind, f in news if kind == wanted] for wanted in Impact._fields))


def _findings_in(context: Context, keys: set[FindingKey]) -> dict[FindingKey, Finding]:
    from agent_journal.session.verdicts import check_entries

    def wanted(entry: Record, citation: Citation) -> bool:
        return FindingKey(entry.key, *citation.key) in keys

    entries = context.lifecycle.entries_of(context.store.with_ids(key.entry[1] for key in keys))
    return {finding.key: finding for finding in check_entries(context, entries, wanted)}


def _touched_paths(changes: Changes) -> set[str]:
    paths = set()
    for path, (_, after) in changes.items():
        paths.add(refs.composed(path))
        if after is None:  # it may have been the last file of a cited folder
            paths.update(refs.folders_of(refs.composed(path)))
    return paths


def _may_touch_anything(changes: Changes) -> bool:
    """The config, a symlink, a submodule, a filter or a site changes what other paths mean."""
    for path, (before, after) in changes.items():
        kinds = {node.kind for node in (before, after) if node}
        bumped = before and after and kinds == {"submodule"}
        if journal_files.is_config(path) or (kinds != {FILE} and not bumped):
            return True
        if path.endswith(".gitattributes") or (path.endswith(".journal-site") and not after):
            return True
    return False


def _entries_affected_by(view: View, changed: Iterable[Record]) -> list[Record]:
    """The entries that changed records are about, and all that cite those, however indirectly."""
    keys = {
        (record.workspace, fold(name))
        for record in changed
        for name in (record.id, record.target, *record.supersedes)
        if name
    }
    queue = list(keys)
    for key in queue:  # grows as it goes
        for citer in view.lifecycle.entries_of(view.lifecycle.citers(*key)):
            if citer.key not in keys:
                keys.add(citer.key)
                queue.append(citer.key)
    found = view.store.with_ids(name for _, name in keys)
    return [record for record in found if record.key in keys and record.family == "entry"]


def _changed_records(checker: Checker, view: View, changes: Changes) -> list[Record]:
    """The changed records as they were, and as `view` has them: git may not have those yet."""
    paths = list(filter(journal_files.is_record, changes))
    old = {path: node.oid for path in paths if (node := changes[path][0]) and node.oid}
    files = journal_files.JournalFiles(
        old, None, [], lambda _, oid: checker.repo.objects.blob(oid, MAX_BYTES)
    )
    now = view.store.files.records
    new = view.store.with_blobs({now[path] for path in paths if path in now})
    return checker.view(files).store.all() + [record for record in new if record.path in changes]
