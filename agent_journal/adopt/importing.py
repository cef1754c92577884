"""`import`: work out the records that bring the journal in line with some files, and write them."""

from __future__ import annotations

import posixpath
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from agent_journal.adopt import citing, decision, documents, words
from agent_journal.adopt.register import ACCEPTED, Key, Register, find_successors, ids_for, name_of
from agent_journal.adopt.sources import SourceRecord, Sources, Texts, locate
from agent_journal.adopt.status import RETIRED
from agent_journal.git.history import FileVersion, file_versions, lacks_trees
from agent_journal.model import path_kinds, times
from agent_journal.model.errors import UsageError
from agent_journal.model.kinds import DEFAULT_WORKSPACE
from agent_journal.model.records import CitedItem, Json, Record
from agent_journal.model.wording import listing, one_line
from agent_journal.session import Session
from agent_journal.session.writer import Draft

if TYPE_CHECKING:
    from agent_journal import results

_PROPOSED = "Proposed: "  # starts the title of a proposal's entry
_LINKED = "-by"  # ends the id of a second archival, which names the successor


def import_records(
    session: Session, typed: list[str], dry_run: bool, stage: bool
) -> results.ImportResult:
    if not dry_run:
        session.repo.worktree("importing")
    if not typed:
        raise UsageError("name a file or a folder of decision records")
    roots = [locate(session, each) for each in typed]
    plan = _Plan(session, roots)
    if plan.drafts and not dry_run:
        session.writer.write(plan.drafts, workspace=plan.workspace, stage=stage)
    if not plan.imported and all(item["code"] == "not-a-record" for item in plan.skipped.values()):
        has_prose = any(path_kinds.markup(key.path) for key in plan.skipped)
        lacking = "decision record" if has_prose else f"{documents.FORMATS} files"
        session.warn(f"{listing([root or '.' for root in roots], 3)} holds no {lacking}")
    tree = session.current_tree
    folders = [posixpath.dirname(r) if tree.locate(r).kind == "file" else r for r in roots]
    return {
        "folder": posixpath.commonpath(folders) or ".",
        "workspace": plan.workspace,
        "dryRun": dry_run,
        "imported": plan.imported,
        "skipped": [plan.skipped[key] for key in sorted(plan.skipped)],
        "warnings": session.warnings(),
    }


@dataclass
class _Item:
    """A record, and the entry that it has or will get."""

    source: SourceRecord
    versions: list[FileVersion]
    id: str
    known: Record | None  # what an earlier import made of the file
    successors: list[str] = field(default_factory=list)  # ids
    supersedes: list[str] = field(default_factory=list)

    @property
    def is_new(self) -> bool:
        return self.known is None or self.known.id != self.id

    @property
    def standing(self) -> str | None:
        return "superseded" if self.successors else self.source.status.standing


class _Plan:
    """The records that an import would write. Nothing is written here."""

    def __init__(self, session: Session, roots: list[str]) -> None:
        self._session = session
        repo = session.repo
        view = session.current_journal.of_workspace(session.workspace or DEFAULT_WORKSPACE)
        self._lifecycle = view.lifecycle
        self.workspace = view.workspace or DEFAULT_WORKSPACE
        self.drafts: list[Draft] = []
        self.imported: list[results.ImportedRecord] = []
        self.skipped: dict[Key, results.SkippedFile] = {}
        sources = Sources(session, roots)
        for key, reason in sources.skipped.items():
            self._skip(key, "not-a-record", reason)
        keys = [source.key for source in sources.records]
        self._register = Register(session.current_tree, view, self.workspace, keys)
        paths = list(dict.fromkeys(key.path for key in keys))
        history = file_versions(repo, roots, paths, path_kinds.is_prose, session.progress)
        texts = Texts(repo.objects)
        found = (self._identify(s, texts.holding(s, history[s.key.path])) for s in sources.records)
        items = [item for item in found if item]
        self._link(items)
        self._superseded = {name for item in items for name in item.supersedes}
        self._warn_of_gaps(items)
        new = [
            citing.NewRecord(item.source, item.standing, [] if repo.shallow else item.versions)
            for item in items
            if item.is_new
        ]
        cited = citing.cite(session, new, texts)
        for item in items:
            self._add(item, cited.get(item.source.key))

    def _skip(self, key: Key, code: results.SkipCode, reason: str) -> None:
        self.skipped[key] = {"path": key.path, "reason": reason, "code": code}
        if key.section:
            self.skipped[key]["section"] = key.section

    def _warn_of_gaps(self, items: list[_Item]) -> None:
        repo, warn = self._session.repo, self._session.warn
        for source in (item.source for item in items if not item.successors):
            if source.status.unclear:
                said = one_line(source.status.unclear, 60)
                warn(f"{source.key}: its status says {said!r}, which is not known, so it is live")
        new = [item.source for item in items if item.is_new]
        whole = (source for source in new if not source.key.section)
        if odd := [s.key.path for s in whole if not decision.has_known_headings(s.document)]:
            warn(
                f"no heading is known as that of the decision in {listing(odd, 3)}, "
                "so the first paragraphs are taken for it"
            )
        effect = "so citations are pinned at HEAD and what went stale before now will not show"
        if new and repo.shallow:
            warn(f"this clone is shallow, {effect}: run git fetch --unshallow before importing")
        elif new and repo.head and lacks_trees(repo, repo.head):
            warn(f"this partial clone lacks earlier trees, {effect}: import in a full clone")

    def _identify(self, source: SourceRecord, versions: list[FileVersion]) -> _Item | None:
        register, choices = self._register, ids_for(source.key)
        chosen = source.fields["chosen"] if source.key.section else ""
        if known := register.entry(source.key, [version.path for version in versions], chosen):
            item = _Item(source, versions, known.id, known)
            is_accepted = known.title.startswith(_PROPOSED) and source.status.standing == "accepted"
            if is_accepted and not self._lifecycle.retired(known):
                item.id = register.claim(*(name + ACCEPTED for name in choices)) or known.id
                item.supersedes = [known.id] if item.is_new else []
            return item
        if damaged := register.damaged(choices[0]):
            self._skip(source.key, "id-taken", f"{damaged} may be its entry, and is damaged")
        elif name := register.claim(*choices):
            return _Item(source, versions, name, None)
        else:
            self._skip(source.key, "id-taken", f"other records have the ids {listing([*choices])}")
        return None

    def _link(self, items: list[_Item]) -> None:
        by_key = {item.source.key: item for item in items}
        names = self._register.ids() | {key: item.id for key, item in by_key.items()}
        statuses = {key: item.source.status for key, item in by_key.items()}
        for old, later in find_successors(statuses, list(names)).items():
            for key in later:
                if old in by_key:
                    by_key[old].successors.append(names[key])
                if key in by_key and by_key[key].is_new:
                    by_key[key].supersedes.append(names[old])

    def _add(self, item: _Item, cited: citing.Cited | None) -> None:
        path, origin = item.source.key.path, str(item.source.key)
        archival = self._archival(item)
        if not (cited or (archival and item.known)):
            superseded = item.id in self._superseded
            code: results.SkipCode = "now-superseded" if superseded else "already-imported"
            self._skip(item.source.key, code, self._unchanged(item))
            return
        shown: results.ImportedRecord = {
            "id": item.id,
            "path": path,
            "status": item.standing,
            "change": "added" if cited else "archived",
            "title": item.known.title if item.known else "",
            "live": item.standing not in RETIRED,
        }
        if item.source.key.section:
            shown["section"] = item.source.key.section
        if item.successors:
            shown["supersededBy"] = item.successors
        if cited:
            entry = self._entry(item, cited)
            self.drafts.append(Draft(entry, origin, pinned=True))
            shown["title"] = entry["question"]
            shown["date"] = entry["time"][:10]
            shown["supersedes"] = item.supersedes
            shown["citations"] = [influence["ref"] for influence in cited.influences]
            shown["unresolved"] = cited.unresolved
        if archival:
            self.drafts.append(Draft(archival, origin, pinned=True))
        self.imported.append(shown)

    def _entry(self, item: _Item, cited: citing.Cited) -> Json:
        session, path, day = self._session, item.source.key.path, self._day(item)
        source: CitedItem = {"type": "document", "role": "decisive", "ref": path}
        if pin := session.pinner(session.current_tree).stored("document", path)[1]:
            source["pin"] = pin.to_json()
        added = item.versions[0] if item.versions else None
        fields = dict(item.source.fields)
        if item.standing == "proposed":
            fields["question"] = _PROPOSED + fields["question"]
        return {
            "id": item.id,
            "kind": "decision",
            "time": times.tidy(day) if day else self._time(added),
            **fields,
            "extractOf": str(item.source.key),
            "supersedes": item.supersedes,
            "influences": [source, *cited.influences],
            "base": added.commit if added and not session.repo.shallow else "",
        }

    def _day(self, item: _Item) -> str:
        """The day that a record gives itself, as YYYY-MM-DD. Empty if it is ambiguous."""
        source, name = item.source, words.pattern("date")
        document = source.document
        given = [
            *(value for key, value in document.settings.items() if name.fullmatch(key)),
            *(block.text for block in document.labelled(name) if len(block.under) <= 1),
            *(block.text for block in document.section(name)),
        ]
        said = next((one_line(text, 80) for text in given if text.strip()), "")
        texts = [said, name_of(source.key.path)[:10]]
        if not said:  # It may stand alone at the top, in the status, or in a heading.
            texts += [block.text for block in document.blocks[:1] if len(block.text) <= 30]
            texts.append(source.status.said.partition(",")[0])
            texts += [document.title, source.heading] if source.key.section else [source.folder]
        days = next((found for found in map(times.days_meant, texts) if len(found) == 1), None)
        if said and not days:
            fault = "ambiguous" if times.days_meant(said) else "not understood"
            instead = "that of its first commit in this clone" if item.versions else "today's"
            self._session.warn(f"{source.key}: the date {said} is {fault}, so {instead} is used")
        return days.pop() if days else ""

    def _archival(self, item: _Item) -> Json | None:
        """Retires an entry that no new one does. A committed successor is not rewritten."""
        if item.standing not in RETIRED or item.id in self._superseded:
            return None
        name = f"archive-{item.id}-{item.standing}"
        standing = self._lifecycle.acts(item.known, "archival") if item.known else []
        if item.successors and any(a.id == name and "successors" not in a.data for a in standing):
            name += _LINKED  # it was archived before its successor was known
        # It is there even after a restoration has overruled it, so that is never undone.
        if self._register.has(name) or (item.known and self._lifecycle.successors(item.known)):
            return None
        if item.standing == "superseded" and not item.successors:
            self._session.warn(
                f"{item.source.key} is superseded, but names no one record that is here, "
                "so it is archived"
            )
        last = item.versions[-1] if item.versions else None
        if last and last.blob != self._session.current_tree.oid(item.source.key.path):
            last = None
        by = f" by {listing(item.successors)}" if item.successors else ""
        own = item.source.status
        return {
            "id": name,
            "kind": "archival",
            "time": self._time(last),
            "target": item.id,
            "reason": f"{item.standing}{by}",
            "note": f"{item.source.key.path} says: {own.said}" if own.standing in RETIRED else "",
            "successors": item.successors,
            "base": last.commit if last else "",
        }

    def _unchanged(self, item: _Item) -> str:
        """The reason for skipping a record that has its entry."""
        reason = f"already imported as {item.id}"
        if item.id in self._superseded:
            return f"{reason}, which {listing(item.successors)} now supersedes"
        ours = {f"archive-{item.id}-{standing}" for standing in (*RETIRED, "superseded" + _LINKED)}
        archivals = self._lifecycle.acts(item.known, "archival") if item.known else []
        if item.standing not in RETIRED and any(act.id in ours for act in archivals):
            self._session.warn(
                f"{item.source.key} is in force again, but its entry is archived: "
                f"see git journal restore {item.id}"
            )
        return reason

    def _time(self, version: FileVersion | None) -> str:
        return times.stamp(version.time if version else self._session.now)
