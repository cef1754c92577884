"""The files of a folder: the text of each that may be a record, or why it is none."""

from __future__ import annotations

import posixpath
import re
from typing import NamedTuple

from agent_journal.git.objects import FILE, SUBMODULE, SYMLINK, TooLarge, Unavailable
from agent_journal.git.snapshot import Snapshot
from agent_journal.model.callbacks import Progress
from agent_journal.model.errors import UsageError
from agent_journal.model.kinds import MAX_BYTES
from agent_journal.model.wording import near, suggestion
from agent_journal.operations.importing import documents
from agent_journal.operations.importing.documents.model import Document, Unreadable, label
from agent_journal.services.typed_paths import TypedPaths

_INDEXES = ("readme", "index", "toc", "summary", "sidebar", "contents")
_GUIDES = ("contributing", "changelog", "license", "process", "agents", "claude")
_TEMPLATE = re.compile(
    r"(?:(?:\d+|x+|n+|y+mmdd|m?adrs?|architecture|decisions?|record) )*templates?"
    r"(?: (?:\d+|m?adr|bare|minimal|short|long|full|simple))*"
)
_PLACEHOLDER = re.compile(r"(?:adr\W*)?(?:[\dxn]+\W+)?(?:\{.*\}|\[[^]]*title[^]]*\]|title)", re.I)
_OWN_FOLDER = re.compile(r"(?:adr[-_]?)?\d[\d-]*[-_ ][^\W\d]|adr[-_]?\d+$", re.IGNORECASE)
_NO_FILES = {SYMLINK: "a symlink, which is not followed", SUBMODULE: "a submodule"}


class SourceRecord(NamedTuple):
    path: str
    document: Document


class _NoRecord(Exception):
    pass


def locate(snapshot: Snapshot, typed_paths: TypedPaths, typed: str) -> str:
    """The folder's path from the root."""
    target = typed_paths.resolve(typed or ".", snapshot)
    kind, path = snapshot.locate(target.path)
    if kind == "folder" and not target.tail:
        node = snapshot.node(path)
        if not (path and node and node.kind == SUBMODULE):
            return path
        kind = "submodule"
    if kind == "file":
        raise UsageError(f"{typed} is a file: give its folder, {posixpath.dirname(path) or '.'}")
    if kind == "submodule":
        raise UsageError(f"{typed} lies in a submodule: run the import in that repository")
    if kind == "outside":
        raise UsageError(f"{typed} lies outside this repository")
    folders = {posixpath.dirname(file) for file in snapshot.files() if documents.is_prose(file)}
    raise UsageError(f"there is no folder {typed}{suggestion(near(path, folders))}")


def read_folder(
    tree: Snapshot, folder: str, progress: Progress
) -> tuple[list[SourceRecord], dict[str, str]]:
    """The records, and for every other file the reason that it is none."""
    ignored = tree.repo.ignored_in(folder) if tree.repo.root else []
    sources, skipped = [], dict.fromkeys(ignored, "git ignores it")
    nodes = sorted(tree.files(folder).items())
    for done, (path, node) in enumerate(nodes):
        progress("reading records", done, len(nodes))
        try:
            if node.kind != FILE:
                raise _NoRecord(_NO_FILES.get(node.kind, "not a regular file"))
            sources.append(SourceRecord(path, _read(tree, path, folder)))
        except TooLarge as error:
            skipped[path] = f"too large for a record: {error}"
        except (_NoRecord, Unreadable, Unavailable) as error:
            skipped[path] = str(error)
    return sources, skipped


def name_of(path: str) -> str:
    """The file's name without its ending; for `0007-cache/README.md`, the folder's."""
    folder, name = posixpath.split(posixpath.splitext(path)[0])
    return posixpath.basename(folder) if label(name) in _INDEXES and folder else name


def _read(tree: Snapshot, path: str, folder: str) -> Document:
    if not documents.is_prose(path):
        raise _NoRecord(f"not {documents.FORMATS}")
    if re.search("[\0-\x1f\\\\\ud800-\udfff]", path):
        raise _NoRecord(
            "its name holds a backslash, a control character or bytes that are not UTF-8"
        )
    *inside, file = path.removeprefix(folder).strip("/").split("/")
    name = " ".join(re.findall(r"[^\W_]+", posixpath.splitext(file)[0].lower()))
    if any(_TEMPLATE.fullmatch(part) for part in (name, *map(label, inside))):
        raise _NoRecord("a template")
    if name in _GUIDES:
        raise _NoRecord("a guide, not a decision")
    content = tree.read(path, MAX_BYTES)
    document = documents.read(path, content)
    if name in _INDEXES and not (inside and _OWN_FOLDER.match(inside[-1])):
        raise _NoRecord("an index")
    if _PLACEHOLDER.fullmatch(document.title):
        raise _NoRecord("a template: its title is a placeholder")
    if all(block.level for block in document.blocks) and not document.listings:
        raise _NoRecord("it has no text besides headings" if content.strip() else "it is empty")
    return document
