"""`import`: work out the records that bring the journal in line with some files, and write them."""

from __future__ import annotations

import posixpath
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from agent_journal.adopt import citing, decision, documents, status, words
from agent_journal.adopt.record import Key, SourceRecord, Texts, name_of
from agent_journal.adopt.register import ACCEPTED, Register, find_successors, ids_for
from agent_journal.adopt.sources import Sources, locate
from agent_journal.adopt.status import RETIRED
from agent_journal.git.history import FileVersion, file_versions, lacks_trees
from agent_journal.model import path_kinds, times
from agent_journal.model.errors import UsageError
from agent_journal.model.kinds import DEFAULT_WORKSPACE
from agent_journal.model.records import Json, Record
from agent_journal.model.wording import listing, one_line
from agent_journal.session import Session
from agent_journal.session.writer import Draft

if TYPE_CHECKING:
    from agent_journal import results

_LINKED = "-by"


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
    source: SourceRecord
    status: status.Status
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
        return "superseded" if self.successors else self.status.standing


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
        found = (self._identify(s, texts.holding(s, history[s.path])) for s in sources.records)
        items = [item for item in found if item]
        self._link(items)
        self._warn_of_gaps(items)
        new = [
            citing.NewRecord(item.source, item.standing, item.versions * (not repo.shallow))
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
        for item in (item for item in items if item.status.unclear and not item.successors):
            said = one_line(item.status.unclear, 60)
            warn(f"{item.source.key}: its status says {said!r}, which is not known, so it is live")
        new = [item.source for item in items if item.is_new]
        if odd := [
            s.path for s in new if not (s.section or decision.has_known_headings(s.document))
        ]:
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
        register, said = self._register, status.read(source)
        choices = ids_for(source.key)
        chosen = decision.fields(source, False)["chosen"] if source.section else ""
        known = register.entry(source.key, [version.path for version in versions], chosen)
        if known:
            item = _Item(source, said, versions, known.id, known)
            was_proposed = known.title.startswith(decision.PROPOSED)
            if was_proposed and said.standing == "accepted" and not self._lifecycle.retired(known):
                item.id = register.claim(*(name + ACCEPTED for name in choices)) or known.id
                item.supersedes = [known.id] * item.is_new
            return item
        if damaged := register.damaged(choices[0]):
            self._skip(source.key, "id-taken", f"{damaged} may be its entry, and is damaged")
        elif name := register.claim(*choices):
            return _Item(source, said, versions, name, None)
        else:
            self._skip(source.key, "id-taken", f"other records have the ids {listing([*choices])}")
        return None

    def _link(self, items: list[_Item]) -> None:
        by_key = {item.source.key: item for item in items}
        names = self._register.ids() | {key: item.id for key, item in by_key.items()}
        statuses = {key: item.status for key, item in by_key.items()}
        for old, later in find_successors(statuses, list(names)).items():
            for key in later:
                if old in by_key:
                    by_key[old].successors.append(names[key])
                if key in by_key and by_key[key].is_new:
                    by_key[key].supersedes.append(names[old])
        self._superseded = {name for item in items for name in item.supersedes}

    def _add(self, item: _Item, cited: citing.Cited | None) -> None:
        path, origin = item.source.path, str(item.source.key)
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
        if item.source.section:
            shown["section"] = item.source.section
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
        session, path, day = self._session, item.source.path, self._day(item)
        source: Json = {"type": "document", "role": "decisive", "ref": path}
        if pin := session.pinner(session.current_tree).stored("document", path)[1]:
            source["pin"] = pin.to_json()
        added = item.versions[0] if item.versions else None
        return {
            "id": item.id,
            "kind": "decision",
            "time": times.tidy(day) if day else self._time(added),
            **decision.fields(item.source, item.standing == "proposed"),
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
        others = [block.text for block in document.blocks[:1] if len(block.text) <= 30]
        others += [
            item.status.said.partition(",")[0],
            source.section and document.title,
            source.group,
        ]
        texts = [said, name_of(source.path)[:10], *others * (not said)]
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
        if last and last.blob != self._session.current_tree.oid(item.source.path):
            last = None
        by = f" by {listing(item.successors)}" if item.successors else ""
        says = f" says: {item.status.said}" if item.status.standing in RETIRED else ""
        return {
            "id": name,
            "kind": "archival",
            "time": self._time(last),
            "target": item.id,
            "reason": f"{item.standing}{by}",
            "note": item.source.path + says if says else "",
            "successors": item.successors,
            "base": last.commit if last else "",
        }

    def _unchanged(self, item: _Item) -> str:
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
