"""All that the site shows. It depends on the journal, the commit and the `origin` remote alone."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress

from agent_journal.checks import profiles
from agent_journal.checks.run import check_entries
from agent_journal.checks.table import CITATION_TYPES, dependencies
from agent_journal.git.objects import Unavailable
from agent_journal.git.repository import Repository
from agent_journal.git.snapshot import Snapshot
from agent_journal.model import forge, refs, times
from agent_journal.model.findings import Finding
from agent_journal.model.kinds import JOURNAL_FOLDER
from agent_journal.model.lifecycle import Lifecycle
from agent_journal.model.records import Citation, Record
from agent_journal.model.rules.globs import scope_in
from agent_journal.model.site import Site, SiteCitation, SiteEntry, Spot
from agent_journal.operations.read.site.excerpts import CodeViewer
from agent_journal.remote.settings import configured_kinds
from agent_journal.services.describing import describe_record, describe_state
from agent_journal.services.session import Session

_MAX_VIOLATING_FILES = 100  # of one rule, on the map


def gather(session: Session) -> Site:
    view, head = session.current_journal, session.head
    # Of two files with one id, which is damage, the lifecycle knows only one.
    entries = [e for e in view.entries() if view.lifecycle.get(e.workspace, e.id) == e]
    context = session.checker.context(view, head, profiles.PUBLISHED)
    lifecycle = Lifecycle(view.store, context.now)
    checked = check_entries(context, entries)
    findings = {(f.entry.path, f.citation.role, f.citation.key): f for f in checked}
    tasks = [
        (entry, finding.citation if finding else last, finding)
        for entry in entries
        for *_, last in lifecycle.citations(entry)
        for finding in [findings.get((entry.path, last.role, last.key))]
    ]
    viewer = CodeViewer(session.checker.reader, head, session.cache)
    shown: dict[int, SiteCitation] = {}
    # In order of ref, each file is parsed once.
    for done, index in enumerate(sorted(range(len(tasks)), key=lambda n: tasks[n][1].ref)):
        session.progress("reading cited code", done, len(tasks))
        shown[index] = _citation(viewer, head, lifecycle, *tasks[index])
    citations: dict[str, list[SiteCitation]] = {entry.path: [] for entry in entries}
    for index, (entry, _, _) in enumerate(tasks):
        citations[entry.path].append(shown[index])
    committed = _committed(head)
    return Site(
        entries=[
            SiteEntry(
                describe_state(lifecycle, entry),
                citations[entry.path],
                _scope(head, entry),
                entry.path in committed,
            )
            for entry in entries
        ],
        damage=[problem.to_json() for problem in view.damage],
        commit=head.commit,
        day=times.stamp(context.now)[:10] if head.commit else "",
        forge=_forge(session.repo),
        workspace=view.workspace,
    )


def _citation(
    viewer: CodeViewer,
    head: Snapshot,
    lifecycle: Lifecycle,
    entry: Record,
    citation: Citation,
    finding: Finding | None,
) -> SiteCitation:
    shown = SiteCitation(citation.to_json(), finding.to_json() if finding else None)
    needs = dependencies(citation)
    if needs.record:
        other = lifecycle.get(entry.workspace, citation.ref)
        if other and other.family == "observation":
            return shown._replace(observation=describe_record(lifecycle, other))
    with suppress(Unavailable):
        shown = shown._replace(spots=list(_spots(head, citation, finding)))
        if needs.paths and not citation.is_rule:
            shown = viewer.with_code(shown, citation, finding)
    return shown


def _spots(head: Snapshot, citation: Citation, finding: Finding | None) -> Iterator[Spot]:
    """What the citation names, the folders that it covers, and the files that break it."""
    citation_type = CITATION_TYPES[citation.type]
    violations = Counter(v.path for v in finding.verdict.violations if v.path) if finding else {}
    named = [target.path for target in citation_type.targets(citation, head)]
    # The roots also hold what an import may not reach, which the rule does not cover.
    roots = sorted(dependencies(citation).roots)
    named += [
        root
        for root in roots
        if citation_type.covers(citation, root, is_folder=head.locate(root).kind != "file")
    ]
    is_troubled = finding is not None and finding.verdict.troubled
    for path in dict.fromkeys([*named, *sorted(violations)[:_MAX_VIOLATING_FILES]]):
        kind, found = head.locate(path)
        if kind in ("file", "folder") or (kind == "absent" and is_troubled):
            yield Spot(refs.clean(found), kind, violations.get(path, 0))


def _scope(head: Snapshot, entry: Record) -> list[Spot]:
    scope = scope_in(entry.data.get("scope", ""))
    spots = []
    for root in sorted(scope.roots) if scope else ():
        with suppress(Unavailable):
            kind, path = head.locate(root)
            if kind in ("file", "folder"):
                spots.append(Spot(path, kind))
    return spots


def _committed(head: Snapshot) -> set[str]:
    with suppress(Unavailable):
        return set(head.files(JOURNAL_FOLDER))
    return set()


def _forge(repo: Repository) -> forge.Forge | None:
    kinds = configured_kinds(repo)
    # The second has `insteadOf` applied, which may spell out a short name or lead to a mirror.
    return next(filter(None, (forge.of_remote(url, kinds) for url in repo.origin_urls())), None)
