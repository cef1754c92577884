"""`validate`: every file against the format, duplicate ids, and secrets."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator

from agent_journal.git.objects import Unavailable
from agent_journal.model.records import Json, Problem
from agent_journal.model.redaction import find_secrets
from agent_journal.services.session import Session, View
from agent_journal.store import yaml_reader

_MAX_PER_FILE = 20


def validate(session: Session) -> Json:
    view = session.current_journal
    files = view.store.files.records
    secrets: list[Problem] = []
    for done, path in enumerate(files):
        session.progress("looking for secrets", done, len(files))
        secrets += secrets_in(view, path)
    damage = view.within(sorted(view.damage + secrets))
    result = {
        "valid": not damage,
        "files": len(view.within([Problem(path, 1, "") for path in files])),
        "damage": [problem.to_json() for problem in damage],
    }
    return session.outcome(result, [str(p) for p in view.within(view.store.warnings)])


def secrets_in(view: View, path: str) -> Iterator[Problem]:
    """In the file's text, so comments count too. A message never holds the secret."""
    source, allowed = view.store.files, view.store.settings.allowed_secrets
    # A file that cannot be read is damage already.
    with contextlib.suppress(Unavailable, yaml_reader.Unreadable):
        text = yaml_reader.decode(source.read(path, source.records[path]))
        for _, secret in zip(range(_MAX_PER_FILE), find_secrets(text, allowed), strict=False):
            yield Problem(
                path,
                text.count("\n", 0, secret.start) + 1,
                f"a secret: it looks like {secret.kind} (if it is none, add {secret.digest} to "
                "allowed_secrets in .journal/config.yaml)",
            )
