"""Secrets in the files of a journal."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Iterator

from agent_journal.git.objects import Unavailable
from agent_journal.masking import find_secrets
from agent_journal.model.errors import Problem
from agent_journal.model.records import cited_items
from agent_journal.store import yaml_text
from agent_journal.store.record_store import RecordStore

_MAX_PER_FILE = 20
_READ = r"\S+ [0-9a-f]{10}"


def secrets_in(store: RecordStore, path: str) -> Iterator[Problem]:
    """In the file's text, so comments count too. A message never holds the secret."""
    files, allowed = store.files, store.settings.allowed_secrets
    # A file that cannot be read is damage already.
    with contextlib.suppress(Unavailable, yaml_text.Unreadable):
        text = yaml_text.decode(files.read(path, files.records[path]))
        if not any(find_secrets(text, allowed)):
            return
        for cited in _pinned_like_secrets(store, path):
            text = text.replace(cited, "path")
        for _, secret in zip(range(_MAX_PER_FILE), find_secrets(text, allowed), strict=False):
            yield Problem(
                path,
                text.count("\n", 0, secret.start) + 1,
                f"a secret: it looks like {secret.kind} (if it is none, add {secret.digest} to "
                "allowed_secrets in .journal/config.yaml)",
                "secret",
            )


def _pinned_like_secrets(store: RecordStore, path: str) -> list[str]:
    """The record's pinned paths, and names of constants with their hashes, that look like one."""
    records = store.with_blobs([store.files.records[path]])
    pins = [item.get("pin", {}) for record in records for item, _ in cited_items(record.data)]
    reads = (each for pin in pins for each in pin.get("reads", ()) if re.fullmatch(_READ, each))
    made = [*(pin.get("path", "") for pin in pins), *reads]
    return [text for text in made if any(find_secrets(text))]
