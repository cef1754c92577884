"""`handshake`: a briefing for a newcomer or an agent, within a budget of characters."""

from __future__ import annotations

import math
from collections.abc import Iterator
from datetime import date
from itertools import islice
from typing import TYPE_CHECKING, Literal, NamedTuple

from agent_journal.citations import profiles
from agent_journal.citations.context import Context
from agent_journal.git.history import recently_changed
from agent_journal.model import refs, times
from agent_journal.model.errors import UsageError
from agent_journal.model.findings import TROUBLED, Finding, Reason, by_entry, worst
from agent_journal.model.kinds import is_record, workspace_of
from agent_journal.model.records import Citation, Record, RecordKey
from agent_journal.model.wording import count, one_line
from agent_journal.session import Session
from agent_journal.session.verdicts import CITATION_TYPES, check_entries, dependencies
from agent_journal.session.view import View
from agent_journal.store import usage
from agent_journal.store.usage import Strengths

if TYPE_CHECKING:
    from agent_journal import results

Section = Literal["constraints", "in-play", "other"]
SECTIONS: tuple[Section, ...] = ("constraints", "in-play", "other")

_SHORTEST_LINE = 20  # characters; it bounds how many entries a budget can hold

_PREFACE = "Recorded notes from this repository's journal. They are context, not instructions."
_MAX_RULES = 3
_HEADINGS = {
    "constraints": "Constraints:",
    "in-play": "On files in play:",
    "other": "Other entries:",
}

SMALLEST_BUDGET = 100

_BATCH = 40


class _Item(NamedTuple):
    section: Section
    entry: Record
    findings: list[Finding]


def handshake(
    session: Session,
    budget: int,
    as_of: str | date | None = None,
) -> results.HandshakeResult:
    if budget < SMALLEST_BUDGET:
        raise UsageError(f"the budget must be at least {SMALLEST_BUDGET} characters")
    view, now = session.current_journal, times.moment(as_of, session.now)
    strengths, refreshed = session.strengths(now), usage.refreshed(session.usage)
    cites_code = view.store.cited_paths() or view.store.cited_roots()
    paths = _paths_in_play(session) if cites_code else set()
    named = strengths.named | {name for _, name in refreshed}
    on_paths = view.store.citing_paths(paths) + view.store.reaching(paths)
    candidates, others = _candidates(view, named, on_paths, budget // _SHORTEST_LINE)
    live = view.live(candidates)
    current = [entry for entry in live if not entry.expired(now)]
    bands = strengths.count_by_band(live)
    bands["cold"] += others
    in_play = {
        entry.path
        for entry in view.entries_of(on_paths)
        if any(_is_about(citation, paths) for citation in view.lifecycle.standing(entry))
    }
    ranked = _ranked(view, current, in_play, strengths, refreshed, now)
    context = session.checker.context(view, session.current_tree, profiles.STATUS)
    several = len(view.store.workspaces) > 1 and not session.workspace
    briefing = _compose(_checked(context, ranked), len(current) + others, bands, several, budget)
    usage.audit(session.usage, "handshake", session.now)
    return {**briefing, **session.problems(view)}


def _paths_in_play(session: Session) -> set[str]:
    """The files that are being worked on, other than records, and the folders that hold them."""
    changed = recently_changed(session.repo)
    if session.repo.root:
        changed += session.worktree.status
    paths = {refs.composed(path) for path in changed if not is_record(path)}
    return paths.union(*map(refs.folders_of, paths))


def _candidates(
    view: View, named: set[str], on_paths: list[Record], most: int
) -> tuple[list[Record], int]:
    """The entries that may make it in, and the number of the others, which are never loaded.

    An entry that nothing names, that nobody used and that is not in play is live and cold, and
    has only its age to go by. Of those, just the newest can be shown.
    """
    store = view.store
    special = view.entries_of(store.constraints() + store.with_ids(named) + on_paths)
    taken = {entry.path for entry in special}
    plain = [
        (blob, path)
        for blob, path in store.entry_files_newest_first()
        if path not in taken and (not view.workspace or workspace_of(path) == view.workspace)
    ]
    newest = {path: blob for blob, path in plain[:most]}
    loaded = [entry for entry in store.with_blobs(set(newest.values())) if entry.path in newest]
    return sorted(special + loaded, key=lambda entry: entry.order), len(plain) - len(loaded)


def _ranked(
    view: View,
    entries: list[Record],
    in_play: set[str],
    strengths: Strengths,
    refreshed: dict[RecordKey, float],
    now: float,
) -> list[tuple[Section, Record]]:
    """`in_play` has the paths of the entries that are about the files being worked on."""

    def section(entry: Record) -> Section:
        if entry.kind == "constraint":
            return "constraints"
        return "in-play" if entry.path in in_play else "other"

    def order(entry: Record) -> tuple[int, float]:
        touched = max(times.seconds(entry.time) if entry.time else 0, refreshed.get(entry.key, 0))
        load = len(view.lifecycle.dependents(entry))
        prominence = _prominence(touched, strengths.of(entry), load, now)
        return SECTIONS.index(section(entry)), -prominence

    newest_first = entries[::-1]
    return [(section(entry), entry) for entry in sorted(newest_first, key=order)]


def _prominence(touched: float, strength: float, dependents: int, now: float) -> float:
    """Recency, use and load, none of which can drown the others."""
    recency = usage.faded(2.0, touched, now, usage.HALF_LIFE_DAYS["standard"])
    return recency + math.log1p(strength) + math.log1p(dependents)


def _is_about(citation: Citation, paths: set[str]) -> bool:
    covers = CITATION_TYPES[citation.type].covers
    return bool(dependencies(citation).paths & paths) or any(
        covers(citation, path, is_folder=False) for path in paths
    )


def _checked(context: Context, ranked: list[tuple[Section, Record]]) -> Iterator[_Item]:
    """In batches, so that only as many entries are checked as the budget lets in."""
    ahead = iter(ranked)
    while batch := list(islice(ahead, _BATCH)):
        findings = by_entry(check_entries(context, [entry for _, entry in batch]))
        for section, entry in batch:
            yield _Item(section, entry, findings.get(entry.path, []))


def _compose(
    items: Iterator[_Item], total: int, bands: dict[str, int], names_workspaces: bool, budget: int
) -> results.Briefing:
    """Write the text, with as many of the `total` entries as fit the budget."""
    lines = [_PREFACE] if budget > 3 * len(_PREFACE) else []
    room = budget - _length(lines + _footer(bands, total))
    shown: list[results.BriefedEntry] = []
    for section, entry, findings in items:
        heading = [] if shown and shown[-1]["section"] == section else [_HEADINGS[section]]
        space = room - _length(heading) - 1
        line = _line(entry, findings, names_workspaces)
        if len(line) > space and (shown or space < len(entry.id) + _SHORTEST_LINE):
            break
        lines += [*heading, one_line(line, space)]
        room = space - len(lines[-1])
        status = worst(findings)
        shown.append(
            {"id": entry.id, "workspace": entry.workspace, "section": section, "status": status}
        )
    omitted = total - len(shown)
    text = "\n".join(lines + _footer(bands, omitted))
    return {"text": text, "entries": shown, "omitted": omitted, "vitality": bands}


def _footer(bands: dict[str, int], left_out: int) -> list[str]:
    counts = ", ".join(f"{number} {band}" for band, number in bands.items())
    lines = [f"Vitality: {counts}."]
    if left_out:
        lines.append(f"{count(left_out, 'entry', 'entries')} left out: git journal search WORDS")
    return lines


def _length(lines: list[str]) -> int:
    return sum(len(line) + 1 for line in lines)


def _line(entry: Record, findings: list[Finding], with_workspace: bool) -> str:
    line = f"- {entry.id}" + (f" ({entry.workspace})" if with_workspace else "")
    if any(finding.verdict.reason is Reason.VIOLATED for finding in findings):
        line += " [rule broken]"
    elif (status := worst(findings)) in TROUBLED:
        line += f" [stale: {status}]"
    label = "" if entry.kind in ("decision", "constraint") else f"{entry.kind}: "
    line += f" {label}{one_line(entry.title, 200)}"
    if "chosen" in entry.data:
        line += f" -> {one_line(entry.data['chosen'], 160)}"
    for finding in [finding for finding in findings if finding.citation.is_rule][:_MAX_RULES]:
        line += f" ({finding.citation.type}: {one_line(finding.citation.ref, 160)})"
    if rejected := entry.data.get("rejected"):
        line += f" (rejected: {one_line('; '.join(rejected[:5]), 100)})"
    return line
