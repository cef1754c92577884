"""What a syntax error in a data file does to the values around it."""

from __future__ import annotations

from collections.abc import Sequence
from hashlib import sha256

from agent_journal.code.data.paths import MAX_NAMED_DEPTH
from agent_journal.code.data.values import Value
from agent_journal.code.revisions import SECOND
from agent_journal.code.source import SourceText

_MAX_ERRORS = 100


def mark(document: Value, errors: Sequence[tuple[int, int]], source: SourceText) -> None:
    """Mark the values that overlap an error as broken, and make its text part of them."""
    for start, end in errors if len(errors) < _MAX_ERRORS else [(0, len(source.text))]:
        written = source.text[start:end]
        written = written.rstrip() if source.revision >= SECOND else b" ".join(written.split())
        digest = sha256(written).hexdigest()
        pending = [(value, 0) for value in document.members.values()]
        while pending:
            value, depth = pending.pop()
            if any(first < end and start < last for first, last in value.ranges):
                value.broken = True
                value.content += digest
                if depth < MAX_NAMED_DEPTH:
                    pending += ((member, depth + 1) for member in value.members.values())
