"""Which entry a file is. Ids come from file names, so every clone arrives at the same ones."""

from __future__ import annotations

import hashlib
import re
import unicodedata

from agent_journal.git.snapshot import Snapshot
from agent_journal.model import ids
from agent_journal.model.records import Record
from agent_journal.model.redaction import find_secrets
from agent_journal.operations.importing.sources import name_of
from agent_journal.services.view import View

ACCEPTED = "-accepted"  # ends the id of the entry that follows an imported proposal

_LONGEST = 150  # bytes; leaves room for what the ids of acts add


def ids_for(path: str) -> tuple[str, str]:
    """The usual id, and the one to use if another file or record has that."""
    name = re.sub(r"[^\w.-]+", "-", unicodedata.normalize("NFC", name_of(path)))
    name = name.encode()[:_LONGEST].decode(errors="ignore").strip(".-")
    mark = hashlib.sha256(unicodedata.normalize("NFC", path).encode()).hexdigest()[:6]
    if ids.invalid_reason(name) or any(find_secrets(name)):
        name = f"adr-{mark}"
    return name, f"{name}-{mark}"


class Register:
    """The entries that imports have made in one workspace, and the ids handed out since."""

    def __init__(self, tree: Snapshot, view: View, workspace: str) -> None:
        self._tree = tree
        self._view = view
        self._workspace = workspace
        self._taken: set[str] = set()
        self._by_path: dict[str, Record] = {}
        for entry in sorted(view.entries(), key=lambda entry: len(entry.id)):
            if _is_imported(entry):
                # A reaffirmation may have followed the file to a new place.
                for citation in [entry.citations()[0], *view.lifecycle.standing(entry)[:1]]:
                    if citation.type == "document":
                        self._by_path[citation.ref] = entry

    def ids(self) -> dict[str, str]:
        """By the path of each file."""
        return {path: entry.id for path, entry in self._by_path.items()}

    def entry(self, path: str, former: list[str]) -> Record | None:
        """What the file was imported as, under this path or one that it has left."""
        if found := self._by_path.get(path):
            return found
        name = name_of(path)
        for old in [*former, *(known for known in self._by_path if name_of(known) == name)]:
            if old in self._by_path and self._tree.locate(old).kind == "absent":
                self._by_path[path] = self._by_path.pop(old)
                return self._by_path[path]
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


def _is_imported(entry: Record) -> bool:
    """An imported entry cites its file first, and is named after it."""
    first = next(iter(entry.citations()), None)
    if entry.kind != "decision" or first is None or first.type != "document":
        return False
    names = {ids.fold(name + end) for name in ids_for(first.ref) for end in ("", ACCEPTED)}
    return ids.fold(entry.id) in names
