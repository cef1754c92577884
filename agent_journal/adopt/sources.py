"""The records in some files and folders, and for all else there the reason that it is none."""

from __future__ import annotations

import posixpath
import re
from typing import NamedTuple

from agent_journal.adopt import documents, splitting, status
from agent_journal.adopt.decision import DECISION
from agent_journal.adopt.documents import settings
from agent_journal.adopt.documents.model import Document, Unreadable, label
from agent_journal.adopt.record import Key, SourceRecord, is_index, words_of
from agent_journal.git.objects import FILE, SUBMODULE, SYMLINK, TooLarge, Unavailable
from agent_journal.git.snapshot import Snapshot
from agent_journal.model.errors import UsageError
from agent_journal.model.kinds import MAX_BYTES
from agent_journal.model.wording import near, suggestion
from agent_journal.session import Session
from agent_journal.session.typed_paths import TypedPaths

# What lies among decision records without being one: templates, guides, logs, reviews, indexes.

_TEMPLATE = re.compile(
    r"(?:(?:\d+|x+|n+|y+mmdd|m?adrs?|architecture|decisions?|record|keps?|rfcs?|pep|proposal) )*"
    r"templates?"
    r"(?: (?:\d+|m?adr|bare|minimal|short|long|full|simple|decision|record|kep|rfc))*"
    r"(?: [a-z]{2})?"  # its language
    r"|(?:(?:adr|kep|rfc) )?(?:n{3,}|x{3,}|y{4})\b.*"
)
_PLACEHOLDER = re.compile(
    r"(?:(?:adr|kep|rfc)\W*)?(?:[\dxn]+\W+)?"
    r"(?:\{.*\}|<.*>|\[[^]]*title[^]]*\]|title|titre|titel|título|标题|(?:your )?short\W.*title.*)"
    r"|(?:adr|kep|rfc)\W*(?:n{3,}|x{3,})\b.*",
    re.IGNORECASE,
)
_NEVER = ("contributing", "changelog", "license", "process", "agents", "claude", "code of conduct")
_RECORDS = r"(?:m?adr|kep|rfc|proposal|(?:architect\w+ )?decision(?: record)?)s?"
_GUIDE = re.compile(
    rf"^(?:{_RECORDS} )?(?:guidelines|conventions|process|instructions|workflow|overview|intro\w*)$"
    rf"|^(?:about|writing|how to \w+|what is|what are|using)(?: an?| the| our)? {_RECORDS}$"
    r"|\b(?:guide|faq|glossary|tutorial|how ?to)$|^getting started"
)
_LOG = re.compile(
    rf"^(?:{_RECORDS} |change ?|work ?|dev ?|session |review )?(?:log|history|backlog|todo)$"
    r"|\b(?:minutes|meetings?(?: notes)?|release notes)(?: \d+)*$"
)
_REVIEW = re.compile(r"(?:adr \d+ )?(?:(?:design|architect\w*|code|security|pr) )?review\b")
_OF_A_REVIEW = re.compile("verdict|reviewer|review type")
_OWN_FOLDER = re.compile(r"(?:[a-z]{3}[-_]?)?\d[\d-]*(?:$|[-_ ][^\W\d])", re.IGNORECASE)
_TRANSLATED = re.compile(
    r"(.+)[._-](?:en|zh|cn|ja|jp|ko|de|fr|es|pt|it|nl|pl|ru|tr|uk|vi)(?:[_-][a-z]{2,4})?(\.\w+)",
    re.IGNORECASE,
)
_STATUS = re.compile("status")
_WHY = re.compile("motivation|rationale|consequences")
_MOSTLY = 0.8


def by_name(path: str, folder: str) -> str | None:
    """Why a file under `folder` is no record, if its name tells."""
    *inside, file = path.removeprefix(folder).strip("/").split("/")
    names = [_in_english(name) for name in (*inside, posixpath.splitext(file)[0])]
    if any(map(_TEMPLATE.fullmatch, names)):
        return "a template"
    if re.match(r"0+[\W_]", file) and is_index(file.lstrip("0")):
        return "an index"
    return "a guide, not a decision" if names[-1] in _NEVER else None


def by_content(source: SourceRecord, has_metadata: bool) -> str | None:
    document = source.document
    is_described = has_metadata and ("title" in document.settings or status.read(source).standing)
    if is_index(source.path) and not (is_described or _has_own_folder(source)):
        return "an index"
    if _PLACEHOLDER.fullmatch(document.title):
        return "a template: its title is a placeholder"
    if all(block.level for block in document.blocks) and not document.listings:
        return "it has no text besides headings" if document.parts else "it is empty"
    if source.key.number.strip("0") or _has(document, _STATUS) or has_metadata:
        return None
    names = (label(source.key.name), label(document.title))
    if any(map(_LOG.search, names)) and not _has(document, DECISION):
        return "a log, not a decision"
    if any(map(_GUIDE.search, names)) and not _has(document, DECISION):
        return "a guide, not a decision"
    return "an index" if _is_all_links(document) else None


def is_a_review(key: Key, document: Document) -> bool:
    """Of one change on one day. A numbered decision with such a title says how to review."""
    if _is_numbered(key) and _has(document, DECISION):
        return False
    names = (label(key.name), label(document.title))
    return any(map(_REVIEW.match, names)) and _has(document, _OF_A_REVIEW)


def original_of(path: str) -> str | None:
    """`0001-a.md` for `0001-a.ja.md`, which may be its translation."""
    found = _TRANSLATED.fullmatch(path)
    return found[1] + found[2] if found else None


def strangers(sources: list[SourceRecord]) -> list[SourceRecord]:
    """Those with no number, status or decision, where nearly all the others have a number."""
    plain = [source for source in sources if not source.section and not _is_numbered(source.key)]
    if len(plain) > len(sources) * (1 - _MOSTLY):
        return []
    return [s for s in plain if not any(_has(s.document, n) for n in (_STATUS, DECISION, _WHY))]


def _in_english(name: str) -> str:
    return " ".join(map(label, words_of(name))) if len(words_of(name)) < 3 else label(f"_{name}")


def _has_own_folder(source: SourceRecord) -> bool:
    name = posixpath.basename(source.key.folder)
    is_year = re.fullmatch(r"(?:19|20)\d\d", name) and not _has(source.document, _STATUS)
    return _OWN_FOLDER.match(name) is not None and not is_year


def _is_numbered(key: Key) -> bool:
    return bool(key.number) or key.name[:1].isdigit()


def _has(document: Document, name: re.Pattern[str]) -> bool:
    labels = [*document.settings, *(label(block.text) for block in document.blocks if block.level)]
    return any(map(name.fullmatch, labels)) or any(document.labelled(name))


def _is_all_links(document: Document) -> bool:
    spans = [span for block in document.blocks for span in block.links if "://" not in span.value]
    linked = sum(span.end - span.start for span in spans)
    return len(spans) > 1 and linked > sum(len(block.text) for block in document.blocks) / 2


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
            original = original_of(path) if documents.is_prose(path) else None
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
        for source in strangers(records):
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
        reason = by_name(path, posixpath.dirname(place.folder))
        if reason and not (place.is_file and reason != "a template"):
            raise _NoRecord(reason)
        document = documents.read(path, self._tree.read(path, MAX_BYTES))
        beside = self._metadata_of(path)
        if not beside and is_a_review(Key(path), document):
            raise _NoRecord("a review, not a decision")
        many = None if beside else splitting.split(path, document, place.is_file)
        if many and many.records:
            self.skipped |= many.left_out
            records = many.records
        else:
            group = posixpath.dirname(path).removeprefix(place.folder).strip("/").partition("/")[0]
            records = [SourceRecord(path, self._with_metadata(document, beside), "", group)]
            reason = reason or by_content(records[0], bool(beside))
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
