"""Secrets in the files of a journal."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator

from agent_journal.git.objects import Unavailable
from agent_journal.model.problems import Problem
from agent_journal.model.redaction import find_secrets
from agent_journal.store import yaml_reader
from agent_journal.store.record_store import RecordStore

_MAX_PER_FILE = 20


def secrets_in(store: RecordStore, path: str) -> Iterator[Problem]:
    """In the file's text, so comments count too. A message never holds the secret."""
    files, allowed = store.files, store.settings.allowed_secrets
    # A file that cannot be read is damage already.
    with contextlib.suppress(Unavailable, yaml_reader.Unreadable):
        text = yaml_reader.decode(files.read(path, files.records[path]))
        for _, secret in zip(range(_MAX_PER_FILE), find_secrets(text, allowed), strict=False):
            yield Problem(
                path,
                text.count("\n", 0, secret.start) + 1,
                f"a secret: it looks like {secret.kind} (if it is none, add {secret.digest} to "
                "allowed_secrets in .journal/config.yaml)",
                "secret",
            )
