"""An entry's file, as it was read, and the one way to rewrite it."""

from __future__ import annotations

import os
from collections.abc import Mapping

from agent_journal.git import history
from agent_journal.git.objects import Unavailable
from agent_journal.git.snapshot import Snapshot
from agent_journal.model import kinds
from agent_journal.model.errors import STALE, UsageError
from agent_journal.model.records import Json, Record
from agent_journal.model.validation import schema_to_rewrite
from agent_journal.store import codec, files, yaml_edits, yaml_reader
from agent_journal.store.record_store import RecordStore


def was_committed(head: Snapshot, entry: Record) -> bool:
    # In a merge, or after `git checkout BRANCH -- FILE`, another history holds it.
    in_head = entry.path in head.files(kinds.JOURNAL_FOLDER)
    return in_head or history.is_in_any_history(head.repo, entry.path)


def _unmasked(value: object, masked: object, own: object) -> object:
    if isinstance(value, list) and isinstance(masked, list) and isinstance(own, list):
        return [own[masked.index(item)] if item in masked else item for item in value]
    return own if value == masked else value


class EntryFile:
    def __init__(self, root: str, store: RecordStore, entry: Record) -> None:
        self._root = root
        self._entry = entry
        if not os.path.lexists(os.path.join(root, entry.path)):
            raise UsageError(
                f"{entry.path} is outside the sparse checkout, so it cannot be changed"
            )
        try:
            self._content = store.files.read(entry.path, entry.blob)
        except Unavailable as error:
            raise UsageError(f"{entry.path}: {error}; nothing was written", code=STALE) from None
        self.text = yaml_reader.decode(self._content)

    def holding(
        self, data: Json, text: str | None = None, redirects: Mapping[str, str] | None = None
    ) -> str:
        """Its text, or an edited `text`, changed to hold `data`.

        New pins and rules are in the newest format. Other changes leave the `schema` line alone.
        """
        data, old = {key: value for key, value in data.items() if value != []}, self._entry.data
        cites_the_same = all(
            data.get(key) == old.get(key) for key in (*kinds.CHECKED_KEYS, "accepted")
        )
        schema = old["schema"] if cites_the_same else schema_to_rewrite(data)
        # What was masked on reading, and is not being changed, stays in the file as it is.
        own = codec.parse_record(self._content).get("data", old)
        for key in (key for key in data if not text and own.get(key) != old.get(key)):
            data[key] = _unmasked(data[key], old[key], own[key])
        return yaml_edits.with_data(text or self.text, data | {"schema": schema}, redirects)

    def write(self, text: str) -> None:
        """Refuses if someone else has changed the file since it was read."""
        mark, encoding = yaml_reader.encoding_of(self._content)
        content = mark + text.encode(encoding)
        if len(content) > kinds.MAX_BYTES:
            raise UsageError(f"{self._entry.id} would be too large; it is left as it is")
        if error := codec.parse_record(content).get("error"):
            raise UsageError(
                f"{self._entry.id} would be unreadable: {error[1]}; it is left as it is"
            )
        if content != self._content:
            files.replace_if_unchanged(self._root, self._entry.path, self._content, content)
