"""The one-line fingerprint of a symbol: how it is written, and what two of them say.

    vREVISION:TAG.SIGNATURE.ANNOTATIONS.BODY.VALUE.WHOLE.WEIGHT

Fingerprints live in users' repositories, so what a revision gives for a text never changes.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from hashlib import sha256
from typing import NamedTuple

from agent_journal.code.revisions import NEWEST

KINDS = ("signature", "annotations", "body", "value")

LINES_TAG = "000000"  # of text that was read line by line, which no grammar has a say in
_BYTE_LINES_TAG = "000001"  # the same, in a file that is not Unicode

_ABSENT = "0"
_DISTINCTIVE_WEIGHT = 5
_NEARBY_WEIGHT = 3
_PART = rf"\.([0-9a-f]{{10}}|{_ABSENT})"
_FORMAT = re.compile(rf"v([1-9][0-9]?):([0-9a-f]{{6}}){_PART * 4}\.([0-9a-f]{{16}})\.([0-9])")


class _Fields(NamedTuple):
    revision: str
    tag: str
    signature: str
    annotations: str
    body: str
    value: str
    whole: str
    weight: str

    def __str__(self) -> str:
        return f"v{self.revision}:{'.'.join(self[1:])}"


def make_tag(*facts: object) -> str:
    """A short name for the reader and its grammar, which shape a fingerprint as the source does."""
    return _digest(" ".join(map(str, facts)).encode(), 6)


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
    """The fingerprint of a symbol, from canonical texts that leave out its own name.

    It names the first revision, until it is `labelled` with another.
    """
    parts = (_digest(p, 10) if p else _ABSENT for p in (signature, annotations, body, value))
    return f"v1:{tag}.{'.'.join(parts)}.{_digest(whole, 16)}.{min(weight, 9)}"


def labelled(fingerprint: str, revision: int) -> str:
    """The fingerprint, with the revision that made it."""
    return f"v{revision}:{fingerprint.partition(':')[2]}"


def revision_of(fingerprint: str) -> int:
    """The revision by which to read a file for this fingerprint; the newest if it is unknown."""
    fields = _parse(fingerprint)
    return int(fields.revision) if fields else NEWEST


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
    # The four parts are equal and the whole is not, so an annotation has moved.
    return differing or ("annotations",)


def differences(one: str, other: str) -> tuple[str, ...] | None:
    """As `changes`, though two grammars made them, as when JavaScript has become TypeScript."""
    old, new = _parse(one), _parse(other)
    return changes(one, other.replace(new.tag, old.tag, 1)) if old and new else None


def mildest_changes(pinned: str, own: str, newest: str) -> tuple[str, ...] | None:
    """The changes by the pin's `own` revision, unless the `newest` shows that there are fewer.

    Equal hashes prove equal code. So if the newest rules show no change, none is reported.
    """
    known = [kinds for each in (own, newest) if (kinds := changes(pinned, each)) is not None]
    return min(known, key=lambda k: (len(set(k) - {"annotations"}), bool(k)), default=None)


def is_of_lines(fingerprint: str) -> bool:
    fields = _parse(fingerprint)
    return fields is not None and fields.tag in (LINES_TAG, _BYTE_LINES_TAG)


def value_hash(fingerprint: str, definitions: int) -> str:
    """A hash of a constant's value. Where it is set several times, also of how that is done."""
    fields = _parse(fingerprint)
    if fields is None:
        return _ABSENT
    return (
        _digest(f"{fields.signature} {fields.value}".encode(), 10)
        if definitions > 1
        else fields.value
    )


def with_values(fingerprint: str, hashes: Sequence[str]) -> str:
    """The fingerprint as if the values of some constants were part of the symbol's own."""
    fields = _parse(fingerprint)
    if fields is None or not hashes:
        return fingerprint
    value = _digest(" ".join([fields.value, *hashes]).encode(), 10)
    return str(fields._replace(value=value))


def with_bytes(fingerprint: str, lines: bytes) -> str:
    """The fingerprint with the bytes of its lines in it, for a file that is not Unicode.

    It gets another tag, so that a pin without them is judged by reading its pinned file again.
    """
    fields = _parse(fingerprint)
    if fields is None:
        return fingerprint
    part = "body" if has_body(fingerprint) else "value"
    fields = fields._replace(
        tag=_BYTE_LINES_TAG if fields.tag == LINES_TAG else make_tag(fields.tag, "bytes"),
        whole=_digest(fields.whole.encode() + lines, 16),
        **{part: _digest(getattr(fields, part).encode() + lines, 10)},
    )
    return str(fields)


def short_hash(parts: Iterable[object], length: int = 10) -> str:
    return _digest(ascii(list(parts)).encode(), length)


def of_code(fingerprint: str) -> str:
    """The hash of a body, which leaves out its annotations."""
    fields = _parse(fingerprint)
    return fields.body if fields else _ABSENT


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
    return _Fields(*match.groups()) if match and int(match[1]) <= NEWEST else None
