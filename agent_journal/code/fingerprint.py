"""The one-line fingerprint of a symbol: how it is written, and what two of them say.

    v1:TAG.SIGNATURE.ANNOTATIONS.BODY.VALUE.WHOLE.WEIGHT

Fingerprints live in users' repositories, so this layout never changes under the same version.
"""

from __future__ import annotations

import re
from hashlib import sha256
from typing import NamedTuple

KINDS = ("signature", "annotations", "body", "value")

_ABSENT = "0"
_DISTINCTIVE_WEIGHT = 5
_NEARBY_WEIGHT = 3
_PART = rf"\.([0-9a-f]{{10}}|{_ABSENT})"
_FORMAT = re.compile(rf"v1:([0-9a-f]{{6}}){_PART * 4}\.([0-9a-f]{{16}})\.([0-9])")


class _Fields(NamedTuple):
    tag: str
    signature: str
    annotations: str
    body: str
    value: str
    whole: str
    weight: str


def make_tag(*revisions: object) -> str:
    """A short name for everything besides the source that shapes a fingerprint."""
    return _digest(" ".join(map(str, revisions)).encode(), 6)


def compose(
    tag: str,
    *,
    whole: bytes,
    weight: int,
    signature: bytes = b"",
    annotations: bytes = b"",
    body: bytes = b"",
    value: bytes = b"",
) -> str:
    """The fingerprint of a symbol, from canonical texts that leave out its own name."""
    parts = (_digest(p, 10) if p else _ABSENT for p in (signature, annotations, body, value))
    return f"v1:{tag}.{'.'.join(parts)}.{_digest(whole, 16)}.{min(weight, 9)}"


def changes(pinned: str, current: str) -> tuple[str, ...] | None:
    """The kinds of change between two fingerprints; None if they cannot be compared."""
    old, new = _parse(pinned), _parse(current)
    if old is None or new is None:
        return None
    differing = tuple(kind for kind in KINDS if getattr(old, kind) != getattr(new, kind))
    if not differing and old.whole == new.whole:
        return ()
    if old.tag != new.tag:
        return None
    # Beyond the four parts, the whole only knows where each annotation stands.
    return differing or ("annotations",)


def likeness(fingerprint: str) -> str | None:
    """A hash of everything but the symbol's own name; None if the fingerprint is malformed."""
    fields = _parse(fingerprint)
    return fields.whole if fields else None


def distinctive(fingerprint: str, nearby: bool = False) -> bool:
    """Whether a look-alike is no coincidence: anywhere or, `nearby`, in the symbol's own file."""
    fields = _parse(fingerprint)
    least = _NEARBY_WEIGHT if nearby else _DISTINCTIVE_WEIGHT
    return fields is not None and int(fields.weight) >= least


def has_body(fingerprint: str) -> bool:
    """Whether the symbol is a definition such as a function or a class, and no mere value."""
    fields = _parse(fingerprint)
    return fields is not None and fields.body != _ABSENT


def same_body(a: str, b: str) -> bool:
    """Whether two symbols have the same body and value, whatever their signatures."""
    one, other = _parse(a), _parse(b)
    if one is None or other is None:
        return False
    return (one.body, one.value) == (other.body, other.value)


def _digest(text: bytes, length: int) -> str:
    return sha256(text).hexdigest()[:length]


def _parse(fingerprint: str) -> _Fields | None:
    match = _FORMAT.fullmatch(fingerprint)
    return _Fields(*match.groups()) if match else None
