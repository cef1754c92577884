"""`import`: work out the records that bring the journal in line with some files, and write them."""

from __future__ import annotations

import hashlib
import posixpath
import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import unquote

from agent_journal.adopt import citing, decision, documents, sources, status
from agent_journal.adopt.documents import is_prose
from agent_journal.adopt.documents.model import Block
from agent_journal.adopt.record import Key, SourceRecord, Texts, name_of, slug
from agent_journal.adopt.sources import Place, Sources
from agent_journal.adopt.status import Status
from agent_journal.git.history import FileVersion, file_versions, lacks_trees
from agent_journal.git.snapshot import Snapshot
from agent_journal.masking import find_secrets
from agent_journal.model import ids, refs, spelled_dates, times
from agent_journal.model.errors import UsageError
from agent_journal.model.kinds import DEFAULT_WORKSPACE
from agent_journal.model.records import Json, Record
from agent_journal.model.wording import clip, listing, one_line
from agent_journal.session import Session
from agent_journal.session.view import View
from agent_journal.session.writer import Draft

if TYPE_CHECKING:
    from agent_journal import results


# Which entry a record is. Ids come from names, so every clone arrives at the same ones.

ACCEPTED = "-accepted"  # ends the id of the entry that follows an imported proposal

_LONGEST = 150  # bytes; leaves room for what the ids of acts add


def ids_for(key: Key) -> tuple[str, str]:
    """The usual id, and the one to use if another record has that."""
    name = _stem(key.path).lower()[:20] + f"-{key.section}" if key.section else _stem(key.path)
    name = name.encode()[:_LONGEST].decode(errors="ignore").strip(".-")
    mark = hashlib.sha256(unicodedata.normalize("NFC", str(key)).encode()).hexdigest()[:6]
    if ids.invalid_reason(name) or any(find_secrets(name)):
        name = f"adr-{mark}"
    return name, f"{name}-{mark}"


class Register:
    """The entries that imports have made in one workspace, and the ids handed out since."""

    def __init__(self, tree: Snapshot, view: View, workspace: str, keys: Iterable[Key]) -> None:
        """`keys` are those of the records that are being imported."""
        self._tree = tree
        self._view = view
        self._workspace = workspace
        self._present = set(keys)
        self._read = {key.path for key in self._present}
        # Where a heading makes no id, only its hash tells which entry is its.
        self._unnamed = [k for k in self._present if re.fullmatch(r"adr-\w{6}", ids_for(k)[0])]
        self._taken: set[str] = set()
        self._by_key: dict[Key, Record] = {}
        for entry in sorted(view.entries(), key=lambda entry: len(entry.id)):
            if key := self._key_of(entry):
                # A reaffirmation may have followed the file to a new place.
                for citation in [entry.citations()[0], *view.lifecycle.standing(entry)[:1]]:
                    if citation.type == "document":
                        self._by_key[key._replace(path=citation.ref)] = entry

    def ids(self) -> dict[Key, str]:
        return {key: entry.id for key, entry in self._by_key.items()}

    def entry(self, key: Key, former: list[str], chosen: str) -> Record | None:
        """What the record was imported as, also under a path or a heading that it has left."""
        if found := self._by_key.get(key):
            return found
        for old, entry in self._by_key.items():
            is_same_file = old.path in (key.path, *former) or name_of(old.path) == name_of(key.path)
            is_same_part = old.section == key.section or (
                bool(old.section and key.section) and entry.data["chosen"] == chosen
            )
            if is_same_file and (is_same_part or _is_retitled(old, key)) and self._is_gone(old):
                self._by_key[key] = self._by_key.pop(old)
                return entry
        return None

    def claim(self, *choices: str) -> str | None:
        """The first of the ids that is free."""
        for name in choices:
            if ids.fold(name) not in self._taken and not self.has(name):
                self._taken.add(ids.fold(name))
                return name
        return None

    def has(self, record_id: str) -> bool:
        return bool(self._view.lifecycle.get(self._workspace, record_id) or self.damaged(record_id))

    def damaged(self, record_id: str) -> str | None:
        return self._view.store.damaged_file(self._workspace, record_id)

    def _key_of(self, entry: Record) -> Key | None:
        """An imported entry cites its file first, and is named after that and its section."""
        first = next(iter(entry.citations()), None)
        if entry.kind != "decision" or first is None or first.type != "document":
            return None
        rest = entry.id[len(_stem(first.ref)[:20]) + 1 :]
        plain = rest.removesuffix(ACCEPTED)
        guesses = [Key(first.ref, section) for section in ("", plain[:-7], plain, rest)]
        guesses += [key for key in self._unnamed if key.path == first.ref]
        fitting = [key for key in guesses if _is_named_after(entry, key)]
        return min(fitting, key=lambda key: key not in self._present, default=None)

    def _is_gone(self, key: Key) -> bool:
        if key.section and key.path in self._read:
            return key not in self._present
        return self._tree.locate(key.path).kind == "absent"


def _is_retitled(old: Key, new: Key) -> bool:
    """`ADR-7` stays what it is under any title. A bare 7 may only be a place in a list."""
    if not (old.section and new.section and old.number and old.number == new.number):
        return False
    ours, theirs = (set(key.section.split("-")[1:]) for key in (old, new))
    return not new.section[0].isdigit() or len(ours & theirs) * 2 >= min(len(ours), len(theirs))


def _is_named_after(entry: Record, key: Key) -> bool:
    names = {ids.fold(name + end) for name in ids_for(key) for end in ("", ACCEPTED)}
    return ids.fold(entry.id) in names


def _stem(path: str) -> str:
    return re.sub(r"[^\w.-]+", "-", unicodedata.normalize("NFC", name_of(path))).lstrip(".-")


# The day that a record gives itself.

_LABEL = re.compile(r"(?:decision |creation )?date(?: of decision)?|created|decided on")
_LONGEST_LINE = 30  # of one that holds a date and no label


class Dated(NamedTuple):
    day: str = ""  # YYYY-MM-DD
    doubt: str = ""  # why what it says cannot be used


def read(source: SourceRecord, status: str) -> Dated:
    """`status` is what the record says of its standing, often with a date."""
    document = source.document
    given = [
        *(value for key, value in document.settings.items() if _LABEL.fullmatch(key)),
        *(block.text for block in document.labelled(_LABEL) if len(block.under) <= 1),
        *(block.text for block in document.section(_LABEL)),
    ]
    said = next((one_line(text, 80) for text in given if text.strip()), "")
    days = spelled_dates.days(said)
    if len(days) != 1 and len(named := spelled_dates.days(name_of(source.path)[:10])) == 1:
        days = named
    if not said and not days:
        lines = [*document.labelled(re.compile("decided")), *document.blocks[:1]]
        texts = [block.text for block in lines if len(block.text) <= _LONGEST_LINE]
        texts += [status.partition(",")[0], source.section and document.title, source.group]
        texts.append(document.settings.get("revdate", ""))
        days = next((found for found in map(spelled_dates.days, texts) if len(found) == 1), days)
    if len(days) == 1:
        return Dated(days.pop())
    return Dated(doubt=said and f"the date {said} is {'ambiguous' if days else 'not understood'}")


# Which record supersedes which, from what either of the two says.

_DATE = re.compile(r"\d{4}-\d\d-\d\d|\d\d?[/.]\d\d?[/.]\d{2,4}")
_NUMBERS = re.compile(
    r"(?:\b(?:m?adrs?|decisions?|records?|keps?|rfcs?|peps?|dec|ad|dr?)[\s_#-]*|[#§№] ?"
    r"|^\W*(?:(?:by|par|durch|por|da|door)\W+)?|\b(?=0\d))"
    r"(\d{1,6}(?:(?:,|,? and|,? &) \d{1,6})*)\b(?!\.\d)",
    re.IGNORECASE | re.ASCII,
)


def find_successors(statuses: dict[Key, Status], others: list[Key]) -> dict[Key, list[Key]]:
    """For each superseded record, those that supersede it. `others` were imported before."""
    keys = list(dict.fromkeys([*statuses, *others]))
    found: dict[Key, dict[Key, None]] = {}
    for key, said in statuses.items():
        if said.standing not in ("amended", "rejected"):
            for later in _named(said.successors, key, keys):
                found.setdefault(key, {})[later] = None
        if said.standing in ("proposed", "rejected"):
            continue  # what was never accepted has replaced nothing
        for earlier in _named(said.predecessors, key, keys):
            if earlier not in statuses or statuses[earlier].standing != "amended":
                found.setdefault(earlier, {})[key] = None
    return {key: list(later) for key, later in found.items()}


def _named(phrases: list[Block], origin: Key, keys: list[Key]) -> Iterator[Key]:
    for phrase in phrases:
        for meanings in _meanings(phrase, origin, keys):
            inside = [key for key in meanings if origin.section and key.path == origin.path]
            beside = [key for key in meanings if key.folder == origin.folder]
            if len(meanings := inside or beside or meanings) == 1 and meanings[0] != origin:
                yield meanings[0]


def _meanings(phrase: Block, origin: Key, keys: list[Key]) -> Iterator[list[Key]]:
    """For each record that the phrase names, those that it may be."""
    text = phrase.text
    for link in phrase.links:
        target, _, anchor = unquote(link.value).partition("#")
        exact = refs.clean(posixpath.join(origin.folder, target)) if target else origin.path
        linked = [key for key in keys if key.path == exact] or [
            key for key in keys if name_of(key.path) == name_of(target.rstrip("/"))
        ]
        linked = [key for key in linked if key.section in ("", slug(anchor))]
        yield linked
        if linked or "://" in target:  # else the link is broken, and its words may still tell
            text = text[: link.start] + "_" * (link.end - link.start) + text[link.end :]
    for word in re.findall(r"\w+[.-][\w.-]*\w", text):
        if named := [key for key in keys if word in (key.name, posixpath.basename(key.path))]:
            yield named
            text = text.replace(word, "_")
    for numbers in _NUMBERS.findall(_DATE.sub("", text)):
        for number in re.findall(r"\d+", numbers):
            numbered = [key for key in keys if key.number and int(key.number) == int(number)]
            yield [key for key in numbered if key.number == number] or numbered


# Work out the records that bring the journal in line with some files. Nothing is written here.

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
        history = file_versions(session.repo, roots, paths, is_prose, session.progress)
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
        dated = read(item.source, said.said)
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
            "extractOf": str(item.source.key),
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


# Plan an import, and apply the plan.


def import_records(
    session: Session, typed: list[str], dry_run: bool, stage: bool
) -> results.ImportResult:
    if not dry_run:
        session.repo.worktree("importing")
    if not typed:
        raise UsageError("name a file or a folder of decision records")
    places = [sources.locate(session.current_tree, session.typed_paths, each) for each in typed]
    planned = make(session, places)
    folder = posixpath.commonpath([place.folder for place in places])
    if planned.drafts and not dry_run:
        session.writer.write(planned.drafts, workspace=planned.workspace, stage=stage)
    is_all_known = any(item["code"] != "not-a-record" for item in planned.skipped.values())
    if not (planned.imported or is_all_known):
        where = listing([place.path or "." for place in places], 3)
        has_prose = any(documents.is_prose(key.path) for key in planned.skipped)
        lacking = "decision record" if has_prose else f"{documents.FORMATS} files"
        session.warn(f"{where} holds no {lacking}")
    return {
        "folder": folder or ".",
        "workspace": planned.workspace,
        "dryRun": dry_run,
        "imported": planned.imported,
        "skipped": [planned.skipped[key] for key in sorted(planned.skipped)],
        "warnings": session.warnings(),
    }
