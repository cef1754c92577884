"""The records in some files and folders, and for all else there the reason that it is none."""

from __future__ import annotations

import posixpath
import re
from typing import NamedTuple

from agent_journal.git.objects import FILE, SUBMODULE, SYMLINK, TooLarge, Unavailable
from agent_journal.git.snapshot import Snapshot
from agent_journal.model.errors import UsageError
from agent_journal.model.kinds import MAX_BYTES
from agent_journal.model.wording import near, suggestion
from agent_journal.operations.importing import documents, sorting, splitting
from agent_journal.operations.importing.documents import settings
from agent_journal.operations.importing.documents.model import Document, Unreadable
from agent_journal.operations.importing.record import Key, SourceRecord, is_index
from agent_journal.services.session import Session
from agent_journal.services.typed_paths import TypedPaths

_NO_FILES = {SYMLINK: "a symlink, which is not followed", SUBMODULE: "a submodule"}
_OF_THE_FOLDER = ("kep", "metadata", "meta", "adr", "rfc", "proposal")
_METADATA = (".yaml", ".yml", ".json", ".toml")


class Place(NamedTuple):
    path: str  # from the root
    is_file: bool

    @property
    def folder(self) -> str:
        return posixpath.dirname(self.path) if self.is_file else self.path


class _NoRecord(Exception):
    pass


def locate(snapshot: Snapshot, typed_paths: TypedPaths, typed: str) -> Place:
    target = typed_paths.resolve(typed or ".", snapshot)
    kind, path = snapshot.locate(target.path)
    node = snapshot.node(path) if kind == "folder" and path else None
    if kind == "submodule" or (node and node.kind == SUBMODULE):
        raise UsageError(f"{typed} lies in a submodule: run the import in that repository")
    if kind == "outside":
        raise UsageError(f"{typed} lies outside this repository")
    if kind in ("file", "folder") and not target.tail:
        return Place(path, kind == "file")
    pages = [file for file in snapshot.files() if documents.is_prose(file)]
    known = pages if documents.is_prose(path) else set(map(posixpath.dirname, pages))
    raise UsageError(f"there is no file or folder {typed}{suggestion(near(path, known))}")


class Sources:
    def __init__(self, session: Session, places: list[Place]) -> None:
        self._session = session
        self._tree = session.current_tree
        self._owners: dict[str, str] = {}  # of files of metadata
        self.skipped: dict[Key, str] = {}
        found = {each.key: each for place in places for each in self._of_place(place)}
        self.records = list(found.values())
        self.skipped |= {Key(path): f"metadata of {owner}" for path, owner in self._owners.items()}
        for source in self.records:
            self.skipped.pop(Key(source.path), None)

    def _of_place(self, place: Place) -> list[SourceRecord]:
        tree, records = self._tree, []
        if place.is_file:
            if tree.repo.root and tree.repo.ignores(place.path):
                self.skipped[Key(place.path)] = "git ignores it"
                return []
            return self._of_file(place.path, place)
        ignored = tree.repo.ignored_in(place.path) if tree.repo.root else []
        self.skipped |= {Key(path): "git ignores it" for path in ignored}
        files = tree.files(place.path)
        for done, (path, node) in enumerate(sorted(files.items())):
            self._session.progress("reading records", done, len(files))
            original = sorting.original_of(path) if documents.is_prose(path) else None
            if node.kind != FILE:
                self.skipped[Key(path)] = _NO_FILES.get(node.kind, "not a regular file")
            elif original in files:
                self.skipped[Key(path)] = f"a translation of {original}; name it to import it"
            else:
                records += self._of_file(path, place)
        homes = {posixpath.dirname(p): p for p in self._owners.values() if is_index(p)}
        homes.pop(place.path, None)
        for source in records:
            if homes.get(source.key.folder, source.path) != source.path:
                self.skipped[source.key] = f"an attachment of {homes[source.key.folder]}"
        for source in sorting.strangers(records):
            reason = "unlike the others, it has no number, decision or status; name it to import it"
            self.skipped.setdefault(source.key, reason)
        return [source for source in records if source.key not in self.skipped]

    def _of_file(self, path: str, place: Place) -> list[SourceRecord]:
        try:
            return self._read(path, place)
        except TooLarge as error:
            self.skipped[Key(path)] = f"too large for a record: {error}"
        except (_NoRecord, Unreadable, Unavailable) as error:
            self.skipped[Key(path)] = str(error)
        return []

    def _read(self, path: str, place: Place) -> list[SourceRecord]:
        is_plain_text = place.is_file and posixpath.splitext(path)[1].lower() in ("", ".txt")
        if not (documents.is_prose(path) or is_plain_text):
            raise _NoRecord(f"not {documents.FORMATS}")
        if re.search("[\0-\x1f\\\\\ud800-\udfff]", path):
            raise _NoRecord(
                "its name holds a backslash, a control character or bytes that are not UTF-8"
            )
        reason = sorting.by_name(path, posixpath.dirname(place.folder))
        if reason and not (place.is_file and reason != "a template"):
            raise _NoRecord(reason)
        document = documents.read(path, self._tree.read(path, MAX_BYTES))
        beside = self._metadata_of(path)
        if not beside and sorting.is_a_review(Key(path), document):
            raise _NoRecord("a review, not a decision")
        many = None if beside else splitting.split(path, document, place.is_file)
        if many and many.records:
            self.skipped |= many.left_out
            records = many.records
        else:
            group = posixpath.dirname(path).removeprefix(place.folder).strip("/").partition("/")[0]
            records = [SourceRecord(path, self._with_metadata(document, beside), "", group)]
            reason = reason or sorting.by_content(records[0], bool(beside))
            if reason or many:
                raise _NoRecord(reason or "an index, or a list in which no decision was found")
        self._owners |= {beside: path} if beside else {}
        for remark in document.remarks:
            self._session.warn(f"{path}: {remark}")
        return records

    def _metadata_of(self, path: str) -> str:
        folder, stems = posixpath.dirname(path), [posixpath.splitext(path)[0]]
        if is_index(path):
            stems += [posixpath.join(folder, name) for name in _OF_THE_FOLDER]
        for other in (stem + ending for stem in stems for ending in _METADATA):
            if self._tree.locate(other) == ("file", other):
                return other
        return ""

    def _with_metadata(self, document: Document, path: str) -> Document:
        if not path:
            return document
        try:
            given = settings.read(documents.text_of(self._tree.read(path, MAX_BYTES)))
        except Unavailable as error:
            self._session.warn(f"{path} was not read: {error}")
            return document
        if not {"status", "state"} & {*given, *document.settings}:
            self._session.warn(f"no status could be read from {path}")
        given |= {key: value for key, value in document.settings.items() if value}
        return document._replace(settings=given, title=document.title or given.get("title", ""))
