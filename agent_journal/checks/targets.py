"""What a ref to code means in one snapshot."""

from __future__ import annotations

from agent_journal.git.snapshot import Snapshot
from agent_journal.model import refs
from agent_journal.model.records import Citation, Pin
from agent_journal.model.refs import Target


def target_of(citation: Citation, snapshot: Snapshot) -> Target:
    """Split the ref where its pin says, or else where that names something. Raises Unavailable."""
    ref, pin = citation.ref, citation.pin
    if pin and pin.path and ref.startswith(pin.path):
        tail = ref[len(pin.path) :]
        if tail[:1] in ":#":
            return Target(refs.clean(pin.path), tail)
    return split(ref, snapshot)


def split(ref: str, snapshot: Snapshot) -> Target:
    readings = refs.readings(ref)
    if len(readings) > 1:
        for target in sorted(readings, key=lambda reading: -len(reading.path)):
            if snapshot.locate(target.path).kind in ("file", "folder"):
                return target
    return readings[0]


def pin_for(citation: Citation, target: Target) -> Pin | None:
    """The pin, unless someone has since edited the ref to name another symbol."""
    pin = citation.pin
    if pin is None or target.tail[1:] == pin.symbol:
        return pin
    return pin if target.line or refs.names(target.name, pin.symbol) else None
