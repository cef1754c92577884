"""The records in some files and folders, and for all else there the reason that it is none."""

from __future__ import annotations

import posixpath
import re

from agent_journal.adopt import decision, documents, status, words
from agent_journal.adopt.documents.model import Document, Unreadable, label, settings_in
from agent_journal.adopt.record import Key, SourceRecord, is_index, words_of
from agent_journal.adopt.splitting import Split
from agent_journal.code.source import unicode_encoding
from agent_journal.git.objects import FILE, SUBMODULE, SYMLINK, TooLarge, Unavailable
from agent_journal.model import path_kinds
from agent_journal.model.errors import UsageError
from agent_journal.model.kinds import MAX_BYTES
from agent_journal.model.wording import near, suggestion, with_progress
from agent_journal.session import Session

_RECORD = words.any_of("record")
_BLANK_NUMBER = rf"(?:{_RECORD}\W*)?(?:n{{3,}}|x{{3,}}|y{{4}})\b.*"
# Of the words of a name or a title. `0005-use-a-template` is a decision.
_TEMPLATE = re.compile(
    rf"(?:(?:\d+|x+|n+|y+mmdd|markdown|{_RECORD}\d*) )*templates?(?: \w+){{0,2}}"
    rf"|.*\b(?:0+|x+|n+) template|{_BLANK_NUMBER}"
)
_BLANK_TITLE = re.compile(
    rf"(?:{_RECORD}\W*)?(?:(?:[\dxn]+|number|\W\w+\W)\W+)?{words.any_of('placeholder')}|{_BLANK_NUMBER}",
    re.IGNORECASE,
)
_OWN_FOLDER = re.compile(r"(?:[a-z]{3}[-_]?)?(?!(?:19|20)\d\d$)\d[\d-]*(?:$|[-_ ][^\W\d])", re.I)
_TRANSLATED = re.compile(r"(.+)[._-][a-z]{2}(?:[_-][a-zA-Z]{2,4})?(\.\w+)")
_NO_FILES = {SYMLINK: "a symlink, which is not followed", SUBMODULE: "a submodule"}
_OF_THE_FOLDER = ("kep", "metadata", "meta", "adr", "rfc", "proposal")
_METADATA = (".yaml", ".yml", ".json", ".toml")
_MOSTLY = 0.8
_UNLIKE = "unlike the others, it has no number, decision or status; name it to import it"


def locate(session: Session, typed: str) -> str:
    """The path from the root of a file or a folder that the user has named."""
    tree = session.current_tree
    target = session.typed_paths.resolve(typed or ".", tree)
    kind, path = tree.locate(target.path)
    node = tree.node(path) if kind == "folder" and path else None
    if kind == "submodule" or (node and node.kind == SUBMODULE):
        raise UsageError(f"{typed} lies in a submodule: run the command in that repository")
    if kind == "outside":
        raise UsageError(f"{typed} lies outside this repository")
    if kind in ("file", "folder") and not target.tail:
        return path
    pages = list(filter(path_kinds.markup, tree.files()))
    known = pages if path_kinds.markup(path) else set(map(posixpath.dirname, pages))
    raise UsageError(f"there is no file or folder {typed}{suggestion(near(path, known))}")


class Sources:
    def __init__(self, session: Session, roots: list[str]) -> None:
        self._session = session
        self._tree = session.current_tree
        self._owners: dict[str, str] = {}  # of files of metadata
        self.skipped: dict[Key, str] = {}
        self.records = list({each.key: each for root in roots for each in self._of(root)}.values())
        self.skipped |= {Key(path): f"metadata of {owner}" for path, owner in self._owners.items()}
        for source in self.records:
            self.skipped.pop(Key(source.path), None)

    def _of(self, root: str) -> list[SourceRecord]:
        tree, records = self._tree, []
        if tree.locate(root).kind == "file":
            if not (tree.repo.root and tree.repo.ignores(root)):
                return self._of_file(root, root)
            self.skipped[Key(root)] = "git ignores it"
            return []
        ignored = tree.repo.ignored_in(root) if tree.repo.root else []
        self.skipped |= {Key(path): "git ignores it" for path in ignored}
        files = tree.files(root)
        in_order = sorted(files.items())
        for path, node in with_progress(in_order, "reading records", self._session.progress):
            original = _TRANSLATED.sub(r"\1\2", path)
            if node.kind != FILE:
                self.skipped[Key(path)] = _NO_FILES.get(node.kind, "not a regular file")
            elif original != path and original in files and path_kinds.markup(path):
                self.skipped[Key(path)] = f"a translation of {original}; name it to import it"
            else:
                records += self._of_file(path, root)
        homes = {posixpath.dirname(p): p for p in self._owners.values() if is_index(p)}
        plain = [s for s in records if not (s.section or s.key.number or s.key.name[:1].isdigit())]
        for source in records:
            if (
                source.key.folder != root
                and homes.get(source.key.folder, source.path) != source.path
            ):
                self.skipped[source.key] = f"an attachment of {homes[source.key.folder]}"
        for source in plain if len(plain) <= len(records) * (1 - _MOSTLY) else ():
            if not source.document.has(re.compile(f"status|motivation|{words.any_of('decision')}")):
                self.skipped.setdefault(source.key, _UNLIKE)
        return [source for source in records if source.key not in self.skipped]

    def _of_file(self, path: str, root: str) -> list[SourceRecord]:
        try:
            return self._read(path, root)
        except (Unreadable, Unavailable) as error:
            is_large = isinstance(error, TooLarge)
            self.skipped[Key(path)] = "too large for a record: " * is_large + str(error)
            return []

    def _read(self, path: str, root: str) -> list[SourceRecord]:
        """Raises Unreadable for a file that is no record."""
        stem, ending = posixpath.splitext(path)
        if not (path_kinds.markup(path) or (path == root and ending.lower() in ("", ".txt"))):
            raise Unreadable(f"not {documents.FORMATS}")
        if re.search("[\0-\x1f\\\\\ud800-\udfff]", path):
            raise Unreadable("its name holds a backslash, a control character or invalid UTF-8")
        names = stem.split("/")[root.count("/") :]
        is_about_templates = re.match(r"0*[1-9]\d*\W+templates?\W\w", names[-1])
        spoken = (" ".join(map(label, words_of(name))) for name in names[-2:])
        if any(map(_TEMPLATE.fullmatch, spoken)) and not is_about_templates:
            raise Unreadable("a template")
        document = documents.read(path, self._text(path))
        beside = self._metadata_of(path)
        split = None if beside else Split(path, document, path == root)
        if split and split.has_many:
            if not split.records:
                raise Unreadable("an index, or a list in which no decision was found")
            self.skipped |= split.left_out
            records = split.records
        else:
            group = names[bool(root)] if len(names) > bool(root) + 1 else ""
            records = [SourceRecord(path, self._with_metadata(document, beside), "", group)]
            if reason := _why_no_record(records[0], bool(beside)):
                raise Unreadable(reason)
        self._owners |= {beside: path} if beside else {}
        for remark in document.remarks:
            self._session.warn(f"{path}: {remark}")
        return records

    def _text(self, path: str) -> str:
        content = self._tree.read(path, MAX_BYTES)
        try:
            content.decode(unicode_encoding(content))
        except UnicodeDecodeError as error:
            line = content.count(b"\n", 0, error.start) + 1
            raise Unreadable(f"line {line} is in an unknown encoding: save it as UTF-8") from None
        return documents.text_of(content)

    def _metadata_of(self, path: str) -> str:
        stems = [posixpath.join(Key(path).folder, n) for n in _OF_THE_FOLDER if is_index(path)]
        others = (stem + end for stem in (posixpath.splitext(path)[0], *stems) for end in _METADATA)
        return next((other for other in others if self._tree.locate(other) == ("file", other)), "")

    def _with_metadata(self, document: Document, path: str) -> Document:
        if not path:
            return document
        given = settings_in(documents.text_of(self._tree.read(path, MAX_BYTES)))
        if not {"status", "state"} & {*given, *document.settings}:
            self._session.warn(f"no status could be read from {path}")
        given |= {key: value for key, value in document.settings.items() if value}
        return document._replace(settings=given, title=document.title or given.get("title", ""))


def _why_no_record(source: SourceRecord, has_metadata: bool) -> str:
    document, key, said = source.document, source.key, status.read(source)
    is_described = has_metadata and ("title" in document.settings or said.standing)
    has_own_folder = _OWN_FOLDER.match(posixpath.basename(key.folder))
    if is_index(re.sub(r"/0+[\W_]", "/", key.path)) and not (is_described or has_own_folder):
        return "an index"
    is_blank = status.offers_choices(said.said) or _TEMPLATE.fullmatch(label(document.title))
    if _BLANK_TITLE.fullmatch(document.title) or (is_blank and decision.is_unfilled(document)):
        return "a template: it has placeholders"
    if all(block.level for block in document.blocks) and not document.listings:
        return "it has no text besides headings" if document.parts else "it is empty"
    if key.number.strip("0") or has_metadata or document.has(words.pattern("decision")):
        return ""
    for kind in ("a project's file", "a review", "a log", "a guide")[: 2 if said.said else 4]:
        if any(words.is_a(kind, label(name)) for name in (key.name, document.title)):
            return f"{kind}, not a decision"
    spans = [span for block in document.blocks for span in block.links if "://" not in span.value]
    linked = sum(span.end - span.start for span in spans)
    is_links = len(spans) > 1 and linked > sum(len(block.text) for block in document.blocks) / 2
    return "an index" * is_links
