"""What a ref to code means in one snapshot."""

from __future__ import annotations

from agent_journal.git.snapshot import Snapshot
from agent_journal.model import refs
from agent_journal.model.records import Citation, Pin
from agent_journal.model.refs import WHOLE_FILE, Target


def target_of(citation: Citation, snapshot: Snapshot) -> Target:
    """Split the ref where its pin says, or else where that names something. Raises Unavailable."""
    ref, pin = citation.ref, citation.pin
    if pin and pin.path and ref.startswith(pin.path) and ref[len(pin.path) :][:1] in ":#":
        target = Target(refs.clean(pin.path), ref[len(pin.path) :])
    elif pin and pin.about and ref == refs.narrowed(pin.path, pin.about):
        return Target(refs.clean(pin.path), about=pin.about)
    else:
        target = split(ref, snapshot)
    if pin is None or "about" not in ref:
        return target
    splits = target.splits()
    return next((each for each in splits if _fits(pin, each)), splits[-1])


def split(ref: str, snapshot: Snapshot) -> Target:
    readings = refs.readings(ref)
    if len(readings) > 1:
        for target in sorted(readings, key=lambda reading: -len(reading.path)):
            if exists(target, snapshot):
                return target
    return readings[0]


def exists(target: Target, snapshot: Snapshot) -> bool:
    """Whether its path is there. "docs about design" is a title, whatever folders there are."""
    kind = snapshot.locate(target.path).kind
    return kind == "file" or (kind == "folder" and not target.about)


def pin_for(citation: Citation, target: Target) -> Pin | None:
    """The pin, unless someone has since edited the ref to name other code."""
    return citation.pin if citation.pin and _fits(citation.pin, target) else None


def _fits(pin: Pin, target: Target) -> bool:
    if pin.about != target.about:
        return False
    if pin.pieces and not pin.symbol:
        return target.line is not None if pin.lines else target.name in (WHOLE_FILE, "")
    return (
        target.tail[1:] == pin.symbol
        or bool(target.line)
        or refs.is_spelling_of(target.name, pin.symbol)
    )
