"""The one-line fingerprint of a symbol: how it is written, and what two of them say.

    vREVISION:TAG.SIGNATURE.ANNOTATIONS.BODY.VALUE.WHOLE.WEIGHT

A *revision* is a version of the rules by which files are read, and a pin is judged by the one that
made it. Fingerprints live in users' repositories, so what a revision gives for a text never
changes. To read a file otherwise, raise `NEWEST` and keep the old behaviour in `old_pins.py`. Then
add the number to the format's row in `formats.py` or, for code that all formats share, to `SHARED`.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from hashlib import sha256
from typing import NamedTuple

FIRST = 1
# This one brought parameters, list items by identity, excerpts, casts as annotations, respellings,
# multi-byte encodings, and the comparison of unparsed text as it is written.
SECOND = 2
NEWEST = 2
SHARED: tuple[int, ...] = (SECOND,)

KINDS = ("signature", "annotations", "body", "value")

LINES_TAG = "000000"  # of text that was read line by line, which no grammar has a say in
_BYTE_LINES_TAG = "000001"  # the same, in a file that is not Unicode

_ABSENT = "0"
_DISTINCTIVE_WEIGHT = 5
_NEARBY_WEIGHT = 3
_PART = rf"\.([0-9a-f]{{10}}|{_ABSENT})"
_FORMAT = re.compile(rf"v([1-9][0-9]?):([0-9a-f]{{6}}){_PART * 4}\.([0-9a-f]{{16}})\.([0-9])")


class _Fields(NamedTuple):
    revision: str = str(NEWEST)
    tag: str = ""
    signature: str = _ABSENT
    annotations: str = _ABSENT
    body: str = _ABSENT
    value: str = _ABSENT
    whole: str = ""
    weight: str = "0"

    def __str__(self) -> str:
        return f"v{self.revision}:{'.'.join(self[1:])}"


_MALFORMED = _Fields()  # also stands for a fingerprint of a later release


def _parse(fingerprint: str) -> _Fields:
    match = _FORMAT.fullmatch(fingerprint)
    return _Fields(*match.groups()) if match and int(match[1]) <= NEWEST else _MALFORMED


# Making fingerprints.


def digest(text: bytes, length: int = 10) -> str:
    return sha256(text).hexdigest()[:length]


def short_hash(parts: Iterable[object], length: int = 10) -> str:
    return digest(ascii(list(parts)).encode(), length)


def make_tag(*facts: object) -> str:
    """A short name for the reader and its grammar, which shape a fingerprint as the source does."""
    return digest(" ".join(map(str, facts)).encode(), 6)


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
    parts = (digest(part) if part else _ABSENT for part in (signature, annotations, body, value))
    return f"v1:{tag}.{'.'.join(parts)}.{digest(whole, 16)}.{min(weight, 9)}"


def labelled(fingerprint: str, revision: int) -> str:
    """The fingerprint, with the revision that made it."""
    return f"v{revision}:{fingerprint.partition(':')[2]}"


def with_values(fingerprint: str, hashes: Sequence[str]) -> str:
    """The fingerprint as if the values of some constants were part of the symbol's own."""
    fields = _parse(fingerprint)
    if fields is _MALFORMED or not hashes:
        return fingerprint
    return str(fields._replace(value=digest(" ".join([fields.value, *hashes]).encode())))


def with_bytes(fingerprint: str, lines: bytes) -> str:
    """The fingerprint with the bytes of its lines in it, for a file that is not Unicode.

    It gets another tag, so that a pin without them is judged by reading its pinned file again.
    """
    fields = _parse(fingerprint)
    part = "value" if fields.body == _ABSENT else "body"
    fields = fields._replace(
        tag=_BYTE_LINES_TAG if fields.tag == LINES_TAG else make_tag(fields.tag, "bytes"),
        whole=digest(fields.whole.encode() + lines, 16),
        **{part: digest(getattr(fields, part).encode() + lines)},
    )
    return str(fields)


# What one fingerprint says.


def revision_of(fingerprint: str) -> int:
    """The revision by which to read a file for this fingerprint; the newest if it is unknown."""
    return int(_parse(fingerprint).revision)


def is_of_lines(fingerprint: str) -> bool:
    return _parse(fingerprint).tag in (LINES_TAG, _BYTE_LINES_TAG)


def has_body(fingerprint: str) -> bool:
    """Whether the symbol is a definition such as a function or a class, and no mere value."""
    return body_hash(fingerprint) != _ABSENT


def body_hash(fingerprint: str) -> str:
    """The hash of a body, which leaves out its annotations."""
    return _parse(fingerprint).body


def value_hash(fingerprint: str, definitions: int) -> str:
    """A hash of a constant's value. Where it is set several times, also of how that is done."""
    fields = _parse(fingerprint)
    if definitions > 1:
        return digest(f"{fields.signature} {fields.value}".encode())
    return fields.value


def likeness(fingerprint: str) -> str | None:
    """A hash of everything but the symbol's own name; None if the fingerprint is malformed."""
    return _parse(fingerprint).whole or None


def distinctive(fingerprint: str, nearby: bool = False) -> bool:
    """Whether a look-alike is no coincidence: anywhere or, `nearby`, in the symbol's own file."""
    return int(_parse(fingerprint).weight) >= (_NEARBY_WEIGHT if nearby else _DISTINCTIVE_WEIGHT)


# What two fingerprints say.


def changes(pinned: str, current: str) -> tuple[str, ...] | None:
    """The kinds of change between two fingerprints; None if they cannot be compared."""
    kinds = differences(pinned, current)
    return None if kinds and _parse(pinned).tag != _parse(current).tag else kinds


def differences(one: str, other: str) -> tuple[str, ...] | None:
    """As `changes`, though two grammars made them, as when JavaScript has become TypeScript."""
    old, new = _parse(one), _parse(other)
    if _MALFORMED in (old, new):
        return None
    if differing := tuple(kind for kind in KINDS if getattr(old, kind) != getattr(new, kind)):
        return differing
    # Where the four parts are equal and the whole is not, an annotation has moved.
    return () if old.whole == new.whole else ("annotations",)


def same_body(a: str, b: str) -> bool:
    """Whether two symbols have the same body and value, whatever their signatures."""
    kinds = differences(a, b)
    return kinds is not None and "body" not in kinds and "value" not in kinds
