"""What a syntax error in a data file does to the values around it."""

from __future__ import annotations

from collections.abc import Sequence
from hashlib import sha256

from agent_journal.code.data.values import Value
from agent_journal.code.source import Source


def mark(document: Value, faults: Sequence[tuple[int, int]], source: Source) -> None:
    """Mark the values that overlap a fault as broken, and make its text part of them."""
    for start, end in faults:
        digest = sha256(b" ".join(source.text[start:end].split())).hexdigest()
        pending = list(document.members.values())
        while pending:
            value = pending.pop()
            if any(first < end and start < last for first, last in value.ranges):
                value.broken = True
                value.content += digest
                pending += value.members.values()
