"""Work out the records that bring the journal in line with some files. Nothing is written here."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from agent_journal.git import file_versions
from agent_journal.git.file_versions import FileVersion
from agent_journal.git.history import lacks_trees
from agent_journal.model import times
from agent_journal.model.kinds import DEFAULT_WORKSPACE
from agent_journal.model.records import Json, Record
from agent_journal.model.wording import clip, listing
from agent_journal.operations.importing import citing, dates, decision, lineage, status
from agent_journal.operations.importing.documents import is_prose
from agent_journal.operations.importing.identity import ACCEPTED, Register, ids_for
from agent_journal.operations.importing.record import Key, SourceRecord
from agent_journal.operations.importing.sources import Place, Sources
from agent_journal.operations.importing.texts import Texts
from agent_journal.services.session import Session
from agent_journal.services.writer import Draft

if TYPE_CHECKING:
    from agent_journal import results

_RETIRED = ("rejected", "deprecated", "superseded")
_LINKED = "-by"


@dataclass
class Plan:
    workspace: str
    drafts: list[Draft] = field(default_factory=list)
    imported: list[results.ImportedRecord] = field(default_factory=list)
    skipped: dict[Key, results.SkippedFile] = field(default_factory=dict)

    def skip(self, key: Key, code: results.SkipCode, reason: str) -> None:
        self.skipped[key] = {"path": key.path, "reason": reason, "code": code}
        if key.section:
            self.skipped[key]["section"] = key.section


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


def make(session: Session, places: list[Place]) -> Plan:
    return _Planner(session, places).plan


class _Planner:
    def __init__(self, session: Session, places: list[Place]) -> None:
        self._session = session
        view = session.current_journal.of_workspace(session.workspace or DEFAULT_WORKSPACE)
        self._lifecycle = view.lifecycle
        self.plan = Plan(view.workspace or DEFAULT_WORKSPACE)
        sources = Sources(session, places)
        for key, reason in sources.skipped.items():
            self.plan.skip(key, "not-a-record", reason)
        keys = [source.key for source in sources.records]
        self._register = Register(session.current_tree, view, self.plan.workspace, keys)
        paths = list(dict.fromkeys(key.path for key in keys))
        roots = [place.path for place in places]
        history = file_versions.versions(session.repo, roots, paths, is_prose, session.progress)
        texts = Texts(session.repo.objects)
        items = [
            item
            for source in sources.records
            if (item := self._identify(source, texts.holding(source, history[source.path])))
        ]
        self._link(items)
        new = [item for item in items if item.is_new]
        self._say_what_is_not_understood([item.source for item in new])
        if new and session.repo.shallow:
            session.warn(
                "this clone is shallow, so citations are pinned at HEAD and what went stale "
                "before now will not show; to see that, run git fetch --unshallow before importing"
            )
        elif new and session.repo.head and lacks_trees(session.repo, session.repo.head):
            session.warn(
                "this partial clone lacks the trees of earlier commits, so citations are pinned at "
                "HEAD and what went stale before now will not show; import in a full clone for that"
            )
        records = [
            citing.Written(item.source, item.standing, item.versions * (not session.repo.shallow))
            for item in new
        ]
        cited = citing.cite(session, records, texts)
        for item in items:
            self._add(item, cited.get(item.source.key))

    def _say_what_is_not_understood(self, sources: list[SourceRecord]) -> None:
        whole_files = (source for source in sources if not source.section)
        if odd := [s.path for s in whole_files if not decision.has_known_headings(s.document)]:
            self._session.warn(
                f"no heading is known as that of the decision in {listing(odd, 3)}, "
                "so the first paragraphs are taken for it"
            )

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
            self.plan.skip(source.key, "id-taken", f"{damaged} may be its entry, and is damaged")
        elif name := register.claim(*choices):
            return _Item(source, said, versions, name, None)
        else:
            self.plan.skip(
                source.key, "id-taken", f"other records have the ids {' and '.join(choices)}"
            )
        return None

    def _link(self, items: list[_Item]) -> None:
        by_key = {item.source.key: item for item in items}
        names = self._register.ids() | {key: item.id for key, item in by_key.items()}
        statuses = {key: item.status for key, item in by_key.items()}
        for old, later in lineage.successors(statuses, list(names)).items():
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
            self.plan.skip(item.source.key, code, self._unchanged(item))
            return
        shown: results.ImportedRecord = {
            "id": item.id,
            "path": path,
            "status": item.standing,
            "change": "added" if cited else "archived",
            "title": item.known.title if item.known else "",
            "live": item.standing not in _RETIRED,
        }
        if item.source.section:
            shown["section"] = item.source.section
        if item.successors:
            shown["supersededBy"] = item.successors
        if cited:
            entry = self._entry(item, cited)
            self.plan.drafts.append(Draft(entry, origin, pinned=True))
            shown["title"] = entry["question"]
            shown["date"] = entry["time"][:10]
            shown["supersedes"] = item.supersedes
            shown["citations"] = [influence["ref"] for influence in cited.influences]
            shown["unresolved"] = cited.unresolved
        if archival:
            self.plan.drafts.append(Draft(archival, origin, pinned=True))
        self.plan.imported.append(shown)

    def _entry(self, item: _Item, cited: citing.Cited) -> Json:
        session, path, said = self._session, item.source.path, item.status
        dated = dates.read(item.source, said.said)
        if dated.doubt:
            instead = "that of its first commit in this clone" if item.versions else "today's"
            session.warn(f"{item.source.key}: {dated.doubt}, so {instead} is used")
        if said.said and not said.standing:
            session.warn(
                f"{item.source.key}: the status {clip(said.said, 60)!r} is not known, "
                "so the entry is live"
            )
        source: Json = {"type": "document", "role": "decisive", "ref": path}
        if pin := session.pinner(session.current_tree).stored("document", path)[1]:
            source["pin"] = pin.to_json()
        added = item.versions[0] if item.versions else None
        return {
            "id": item.id,
            "kind": "decision",
            "time": times.tidy(dated.day) if dated.day else self._time(added),
            **decision.fields(item.source, item.standing == "proposed"),
            "supersedes": item.supersedes,
            "influences": [source, *cited.influences],
            "base": added.commit if added and not session.repo.shallow else "",
        }

    def _archival(self, item: _Item) -> Json | None:
        """Retires an entry that no new one does. A committed successor is not rewritten."""
        if item.standing not in _RETIRED or item.id in self._superseded:
            return None
        name = _archival_id(item.id, item.standing)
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
        says = f" says: {item.status.said}" if item.status.standing in _RETIRED else ""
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
        ours = {_archival_id(item.id, standing) for standing in (*_RETIRED, "superseded" + _LINKED)}
        archivals = self._lifecycle.acts(item.known, "archival") if item.known else []
        if item.standing not in _RETIRED and any(act.id in ours for act in archivals):
            self._session.warn(
                f"{item.source.key} is in force again, but its entry is archived: "
                f"see git journal restore {item.id}"
            )
        return reason

    def _time(self, version: FileVersion | None) -> str:
        return times.stamp(version.time if version else self._session.now)


def _archival_id(entry_id: str, standing: str | None) -> str:
    return f"archive-{entry_id}-{standing}"
