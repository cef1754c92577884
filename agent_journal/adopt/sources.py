"""The records in some files and folders, and for all else there the reason that it is none."""

from __future__ import annotations

import posixpath
import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import groupby

from agent_journal.adopt import decision, documents, status, words
from agent_journal.adopt.documents import (
    Block,
    Document,
    Listing,
    Unreadable,
    label,
    opening_label,
    settings_in,
)
from agent_journal.adopt.register import Key, is_index, name_of, slug, words_of
from agent_journal.code.source import unicode_encoding
from agent_journal.git.history import FileVersion
from agent_journal.git.objects import FILE, SUBMODULE, SYMLINK, Objects, TooLarge, Unavailable
from agent_journal.model import path_kinds, times
from agent_journal.model.errors import UsageError
from agent_journal.model.kinds import MAX_BYTES
from agent_journal.model.records import Json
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


@dataclass
class SourceRecord:
    """A decision record as people keep it."""

    key: Key
    document: Document
    heading: str = ""  # above a section; it may be a date or a status
    folder: str = ""  # the subfolder of a file; likewise

    @cached_property
    def status(self) -> status.Status:
        return status.read(self.document, heading=self.heading, folder=self.folder)

    @cached_property
    def fields(self) -> Json:
        return decision.fields(self.document, self.key)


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
    """The `records` under some roots, and the reason that each other file is `skipped`."""

    def __init__(self, session: Session, roots: list[str]) -> None:
        self._session = session
        self._tree = session.current_tree
        self._owners: dict[str, str] = {}  # of files of metadata
        self.skipped: dict[Key, str] = {}
        self.records = list({each.key: each for root in roots for each in self._of(root)}.values())
        self.skipped |= {Key(path): f"metadata of {owner}" for path, owner in self._owners.items()}
        for source in self.records:
            self.skipped.pop(Key(source.key.path), None)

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
        self._skip_attachments(records, root)
        self._skip_odd_ones(records)
        return [source for source in records if source.key not in self.skipped]

    def _skip_attachments(self, records: list[SourceRecord], root: str) -> None:
        """A README with metadata is the only record of its folder, as a KEP's is."""
        homes = {posixpath.dirname(path): path for path in self._owners.values() if is_index(path)}
        for key in (source.key for source in records):
            if key.folder != root and homes.get(key.folder, key.path) != key.path:
                self.skipped[key] = f"an attachment of {homes[key.folder]}"

    def _skip_odd_ones(self, records: list[SourceRecord]) -> None:
        """Where most records have a number, one without any has to show that it is a decision."""
        plain = [
            s for s in records if not (s.key.section or s.key.number or s.key.name[:1].isdigit())
        ]
        for source in plain if len(plain) <= len(records) * (1 - _MOSTLY) else ():
            if not source.document.has(re.compile(f"status|motivation|{words.any_of('decision')}")):
                self.skipped.setdefault(source.key, _UNLIKE)

    def _of_file(self, path: str, root: str) -> list[SourceRecord]:
        try:
            return self._read(path, root)
        except TooLarge as error:
            self.skipped[Key(path)] = f"too large for a record: {error}"
        except (Unreadable, Unavailable) as error:
            self.skipped[Key(path)] = str(error)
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
        split = None if beside else _Split(path, document, path == root)
        if split and split.has_many:
            if not split.records:
                raise Unreadable("an index, or a list in which no decision was found")
            self.skipped |= split.left_out
            records = split.records
        else:
            below_root = names[1:] if root else names
            folder = below_root[0] if len(below_root) > 1 else ""
            records = [
                SourceRecord(Key(path), self._with_metadata(document, beside), folder=folder)
            ]
            if reason := _why_no_record(records[0], bool(beside)):
                raise Unreadable(reason)
        if beside:
            self._owners[beside] = path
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
    document, key, said = source.document, source.key, source.status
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
    kinds = ["a project's file", "a review"]
    if not said.said:
        kinds += ["a log", "a guide"]
    for kind in kinds:
        if any(words.is_a(kind, label(name)) for name in (key.name, document.title)):
            return f"{kind}, not a decision"
    spans = [span for block in document.blocks for span in block.links if "://" not in span.value]
    linked = sum(span.end - span.start for span in spans)
    is_links = len(spans) > 1 and linked > sum(len(block.text) for block in document.blocks) / 2
    return "an index" if is_links else ""


class Texts:
    """What a record's file said in each of its committed versions."""

    def __init__(self, objects: Objects) -> None:
        self._objects = objects
        self._of_blob = lru_cache(maxsize=512)(self._read)

    def of(self, version: FileVersion) -> str:
        """Empty where the clone lacks it."""
        return self._of_blob(version.blob)

    def first(
        self, versions: list[FileVersion], holds: Callable[[str], bool]
    ) -> FileVersion | None:
        """The version since which something holds. A log of decisions may have hundreds."""
        if versions and holds(self.of(versions[0])):
            return versions[0]
        index = bisect_left(versions, True, key=lambda version: holds(self.of(version)))
        return versions[index] if index < len(versions) else None

    def holding(self, source: SourceRecord, versions: list[FileVersion]) -> list[FileVersion]:
        """Of a file of many decisions, the versions since this one was added."""
        if not source.key.section:
            return versions
        # The number is left out, since lists get numbered afresh.
        opening = words_of(re.sub(r"^.*?(?=\b[^\W\d_]{4})", "", source.document.title))[:4]
        title = re.compile(r"[\W_]+".join(opening), re.IGNORECASE)
        first = self.first(versions, lambda text: title.search(text) is not None)
        return versions[versions.index(first) :] if first else []

    def _read(self, blob: str) -> str:
        try:
            return documents.text_of(self._objects.blob(blob, MAX_BYTES))
        except Unavailable:
            return ""


# A file of many decisions, cut into one record for each.

_DECIDING = re.compile(r"status|decision(?: outcome)?|decided|chosen?|choice")
_ID = re.compile(r"\W*(?:[A-Z]{1,4}|(?i:adr|decision|décision))[ _#-]{0,2}\d+(?![\d.]*\.\d)\b")
_NUMBERED = re.compile(rf"{_ID.pattern}|\W*\d")
_BLANK_HEADING = re.compile(
    r"(?i)\b(?:[XN]{3,}|YYYY)\b|[\[<{][\w ]*title\b|^template\b|template\W*$"
)
_FIRST_SENTENCE = re.compile(r"(?<=\w\w)[.:;](?:\s|$)|[。：]| [—–] ")
_DECISION_COLUMNS = ("decision", "choice", "chosen", "what", "title")
_TITLE_COLUMNS = ("title", "topic", "question", "subject")
_ID_COLUMNS = ("", "id", "no", "n", "adr")
_FEW_ROWS = 10  # one decision may well have a table of its points


@dataclass
class _Section:
    heading: Block
    parts: list[Block | Listing] = field(default_factory=list)  # up to the next heading
    children: list[_Section] = field(default_factory=list)

    @property
    def blocks(self) -> list[Block]:
        return [part for part in self.parts if isinstance(part, Block) and part.text]

    @property
    def labels(self) -> list[str]:
        """The labels of its paragraphs and of its subheadings."""
        return [*map(opening_label, self.blocks), *(label(c.heading.text) for c in self.children)]

    @property
    def decides(self) -> bool:
        """Whether it has a decision or a status of its own."""
        return any(map(_DECIDING.fullmatch, self.labels))

    @property
    def is_marked(self) -> bool:
        """Whether it is surely a decision: it has one, a status, or an id such as `ADR-7`."""
        return self.decides or _ID.match(self.heading.text) is not None

    def is_a(self, name: str) -> bool:
        return words.is_a(name, label(self.heading.text))

    def descendants(self) -> Iterator[_Section]:
        for child in self.children:
            yield child
            yield from child.descendants()


class _Split:
    """`has_many` says whether the file holds many. Of one asked for `by_name`, a chapter may."""

    def __init__(self, path: str, document: Document, by_name: bool) -> None:
        self._path = path
        self._slugs = Counter[str]()
        self.records: list[SourceRecord] = []
        self.left_out: dict[Key, str] = {}  # sections, with the reason that each is no decision
        root = _outline(document)
        is_one = Key(path).number or name_of(path)[:1].isdigit() or "decision" in root.labels
        is_one = is_one or sum(each.is_a("part of a record") for each in root.children) > 1
        # An index has such a title too, above its conventions and its list of files.
        names = (
            [] if is_index(path) else [re.sub("(?i)^adr$", "adrs", name_of(path)), document.title]
        )
        is_log = any(words.is_a("many decisions", label(name)) for name in names)
        records = [each for each in root.descendants() if each.decides and _has_id(each.heading)]
        chapters = [s for s in root.descendants() if by_name and s.is_a("many decisions")]
        self.has_many = not is_one and bool(is_log or len(records) > 1 or chapters)
        if not self.has_many:
            return
        if is_log:
            self._walk(root, "")
        elif len(records) > 1:
            self._walk(root, "", only_marked=True)
        else:
            self._walk(chapters[0], "")

    def _walk(self, section: _Section, group: str, only_marked: bool = False) -> None:
        children = section.children
        rows = sum("decision" in dict(b.cells) for s in (section, *children) for b in s.blocks)
        is_a_table = rows > _FEW_ROWS and not any(s.is_marked for s in section.descendants())
        if is_a_table or all(each.is_a("about decisions") for each in children):
            self._items(section, group)
        numbers = [bool(_NUMBERED.match(each.heading.text)) for each in children]
        only_marked = only_marked or is_a_table or sum(numbers) > len(children) / 2
        for child, number in zip(children, numbers, strict=True):
            text, key = child.heading.text, Key(self._path, slug(child.heading.text) or "section")
            has_marked = any(each.is_marked for each in child.descendants())
            is_usual = number or child.decides or has_marked or status.is_a_status(text)
            if _BLANK_HEADING.search(text):
                self.left_out[key] = "a template"
            elif is_a_table and any("decision" in dict(block.cells) for block in child.blocks):
                self._items(child, group)
            elif not is_usual and (only_marked or child.is_a("about decisions")):
                self.left_out[key] = "a section with no number, decision or status"
            elif _is_group(child, has_marked):
                self._walk(child, text)
            elif not (is_usual or child.parts):
                self.left_out[key] = "it has no text"
            else:
                parts = [p for s in (child, *child.descendants()) for p in (s.heading, *s.parts)]
                self._add(child.heading, parts[1:], group)

    def _items(self, section: _Section, group: str) -> None:
        """Without headings, each row of a table or item of a list is a decision."""
        blocks = section.blocks
        rows = [block for block in blocks if block.cells]
        for _, table in groupby(rows, lambda row: list(dict(row.cells))):
            for row in list(table)[1:]:
                self._row(row, group)
        starts = [n for n, b in enumerate(blocks) if b.opens_item and b.depth == 1 and not rows]
        for start, end in zip(starts, [*starts[1:], len(blocks)], strict=False):
            first, *rest = (b._replace(depth=b.depth - 1) for b in blocks[start:end] if b.depth)
            if not _is_a_pointer(first):
                self._add(_title_from(first), [first._replace(opens_item=False), *rest], group)

    def _row(self, row: Block, group: str) -> None:
        cells = dict(row.cells)
        column = next((name for name in _DECISION_COLUMNS if name in cells), None)
        if column is None or not cells[column].text or any(map(_is_a_pointer, cells.values())):
            return
        title = _title_from(next((cells[n] for n in _TITLE_COLUMNS if n in cells), cells[column]))
        number = next((cells[name].text for name in _ID_COLUMNS if name in cells), "")
        fields: list[Block | Listing] = [
            documents.joined(
                [Block("Decision" if name == column else name.capitalize()), cell], ": "
            )
            for name, cell in row.cells
            if name and cell.text
        ]
        self._add(
            title._replace(text=f"{number}. {title.text}") if number else title, fields, group
        )

    def _add(self, heading: Block, parts: list[Block | Listing], group: str) -> None:
        name = slug(status.unmarked(heading.text)[0]) or "decision"
        self._slugs[name] += 1
        if self._slugs[name] > 1:
            name += f"-{self._slugs[name]}"
        document = documents.assemble([heading, *parts], {}, heading=heading)
        self.records.append(SourceRecord(Key(self._path, name), document, heading=group))


def _outline(document: Document) -> _Section:
    """The section under the title."""
    above = [_Section(Block(""))]
    for part in document.parts:
        if isinstance(part, Block) and part.level:
            above = [*(s for s in above if s.heading.level < part.level), _Section(part)]
            above[-2].children.append(above[-1])
        else:
            above[-1].parts.append(part)
    root = above[0]
    while len(root.children) == 1 and root.children[0].heading.text == document.title:
        root = root.children[0]
    return root


def _has_id(heading: Block) -> bool:
    return bool(_ID.match(heading.text) or times.days_meant(heading.text[:12]))


def _is_group(section: _Section, has_marked: bool) -> bool:
    """Whether it only heads several decisions, as a day or a topic does."""
    text, children = section.heading.text, section.children
    if section.decides or any(child.is_a("part of a record") for child in children):
        return False
    if _ID.match(text):
        return any(_ID.match(child.heading.text) for child in children)
    is_day = times.days_meant(text) and not re.search(r"\w{4}", re.sub(r"\(.*|\d", "", text))
    if is_day or section.is_a("many decisions"):
        return bool(children) or any(b.opens_item or b.cells for b in section.blocks)
    return has_marked or (bool(children) and not section.blocks)


def _title_from(block: Block) -> Block:
    end = _FIRST_SENTENCE.search(block.text, 12)
    return Block(block.text[: end.start() if end else None], level=1, line=block.line)


def _is_a_pointer(block: Block) -> bool:
    """Whether it is a line of an index: mostly a link to another page."""
    pages = [
        s for s in block.links if s.value[:1] == "#" or path_kinds.markup(s.value.split("#")[0])
    ]
    linked = sum(span.end - span.start for span in pages)
    return bool(pages) and (pages[0].start < 12 or linked > len(block.text) / 2)
