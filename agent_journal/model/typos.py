"""Which word a mistyped one may stand for."""

from __future__ import annotations

# One letter often makes a short word into another real word, as with `bread` and `break`. So the
# shorter the typed word is, the fewer kinds of slip are forgiven.
_SHORTEST = 4  # two letters swapped, or one left out
_ANY_SLIP = 5  # a wrong or an extra letter too
_FIRST_LETTER = 8  # even at the start


def is_typo(typed: str, meant: str) -> bool:
    """Whether one slip of the hand turns `meant` into `typed`."""
    if len(typed) < _SHORTEST or typed == meant:
        return False
    shared = min(len(typed), len(meant))
    at = next((at for at in range(shared) if typed[at] != meant[at]), shared)
    rest, wanted = typed[at:], meant[at:]
    if rest[:1].isdigit() or wanted[:1].isdigit():
        return False  # another number is another thing
    if len(rest) > 1 and rest[1] + rest[0] + rest[2:] == wanted:
        return True
    if at == 0 and len(typed) < _FIRST_LETTER:
        return False
    return rest == wanted[1:] or (len(typed) >= _ANY_SLIP and rest[1:] in (wanted, wanted[1:]))


def is_typo_of_stem(typed: str, meant: str) -> bool:
    """As `is_typo`, for `cahcing` against `cache`. Stems lie closer together than words do."""
    return is_typo(typed, meant) and (len(typed) >= _ANY_SLIP or sorted(typed) == sorted(meant))


def ends(typed: str) -> tuple[str, str]:
    """A start and an end, of which one slip leaves at least one as it was."""
    length = (len(typed) - 1) // 2
    return typed[:length], typed[-length:]
