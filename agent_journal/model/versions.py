"""Versions and ranges of any ecosystem, in one order.

A value does not say which ecosystem it is from, and each library for versions rejects the forms
of the others, so this reads them all by their shape.
"""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from enum import IntEnum

_MAX_LENGTH = 500


class _Stage(IntEnum):
    NUMBERED = 0  # `1.0.0-0`, and Go's pseudo-versions
    DEV = 1
    ALPHA = 2
    BETA = 3
    OTHER = 4  # `-canary`, `-next`: in alphabetical order
    CANDIDATE = 5
    SNAPSHOT = 6
    RELEASE = 7
    PATCHED = 8


_STAGES = {
    word: stage
    for stage, words in {
        _Stage.DEV: "dev",
        _Stage.ALPHA: "a alpha",
        _Stage.BETA: "b beta",
        _Stage.OTHER: "m milestone ea canary next nightly experimental insiders",
        _Stage.CANDIDATE: "c rc cr pre preview",
        _Stage.SNAPSHOT: "snapshot build",
        _Stage.RELEASE: "release final ga stable lts jre android alpine slim",
        _Stage.PATCHED: "post p patch pl r rev sp sr u",
    }.items()
    for word in words.split()
}
# What follows the stage is compared piece by piece: `a1.dev1` < `a1` < `a1.2` < `a1.post1`.
_Piece = tuple[int, int, str]
_DEV, _END, _NUMBER, _WORD = range(4)

_VERSION = re.compile(
    r"v?(?:(?P<epoch>[0-9]++)!)?(?P<parts>[0-9]++(?:[._][0-9]++)*+)"
    r"(?:(?:\.[x*+])++(?:-\*|-dev)?|(?P<suffix>[a-z0-9._-]*+))"
    r"(?:\+[a-z0-9._-]*+|@[a-z]++|!!)?"  # build metadata; Composer's and Gradle's flags
)
_ANY = re.compile(r"[x*+](?:\.[x*])*+(?:@[a-z]++)?")
_COMMIT = re.compile(r"(?=[0-9]*+[a-f])[0-9a-f]{7,}")
_BOUND = re.compile(r"(===?|~[=>]?|[<>!]=|[<>=^]|) ?([^ ,<>=~^]++)(?: ?, ?| |(?=[<>])|$)")
_INTERVAL = re.compile(r"[\[(\]] ?(?=[\w,])([\w.+-]*+) ?(?:, ?([\w.+-]*+) ?)?[\[)\]](?: ?, ?|$)")
_REQUIREMENT = re.compile(
    r"(?!v?[0-9]++(?:[ .<>!]|$))[a-z0-9][\w.-]*+ ?(?:\[[^\]]*+\])? ?"
    r"\(?(?P<range>[<>=!~^][^;()]*+)\)? ?(?:;.*)?"
)
_IMAGE = re.compile(r"[\w./:-]*[\w.-]:(?P<tag>v?[0-9][\w.-]*+)(?:@sha256:[0-9a-f]++)?")
_PREFIX = re.compile(
    r"(?:npm:)?@?[a-z][\w./-]*+@"  # pnpm@9.1.0
    r"|workspace:(?=[~^]?[0-9])"
    r"|(?:go|c?python|pypy|node(?:js)?|ruby|php|java|jdk|net(?:coreapp|standard)?)[ -]?(?=v?[0-9])"
    r"|(?!dev-)[a-z][a-z0-9/_-]*[ -](?=v?[0-9]++\.[0-9])"  # ubuntu-22.04
)
_PYTHON_TAG = re.compile(r"(?:py|cp)([23])\.?([0-9]{0,2})")
_NET_FRAMEWORK = re.compile(r"net([2-4][0-9]{1,2})")
_LOCATION = re.compile(r"://|^(?:file|link|portal|path|git|github|catalog|sha256):|^git@|^\.*/")


@dataclass(frozen=True, order=True)
class Version:
    """Compares part by part, with a prerelease before its release. Prints as it was written."""

    epoch: int = 0
    parts: tuple[int, ...] = ()  # without zeros at the end, so that 3.12 equals 3.12.0
    stage: int = _Stage.RELEASE
    pieces: tuple[_Piece, ...] = ()
    text: str = field(default="0", compare=False)

    def __str__(self) -> str:
        return self.text


def lowest(text: str) -> Version | None:
    """A version, or the lower bound of a range; None for text that is neither.

    A bound counts even where it is excluded: `>1.2` gives 1.2. A range without one gives 0.
    """
    text = " ".join(text.lower().split())
    if len(text) > _MAX_LENGTH or _LOCATION.search(text):
        return None
    if requirement := _REQUIREMENT.fullmatch(text):
        return _lower_bound(requirement["range"].strip())
    if image := _IMAGE.fullmatch(text):
        return _version(image["tag"], has_variant=True)
    alternatives = [_alternative(part.strip()) for part in re.split(r"\|\|?|;", text.rstrip(";"))]
    known = [version for version in alternatives if version]
    return min(known) if len(known) == len(alternatives) else None


def _alternative(text: str) -> Version | None:
    if tag := _PYTHON_TAG.fullmatch(text):
        return _version(".".join(filter(None, tag.groups())))
    if framework := _NET_FRAMEWORK.fullmatch(text):
        return _version(".".join(framework[1]))
    if prefix := _PREFIX.match(text):
        text = text[prefix.end() :]
    return _lowest_interval(text) if text.startswith(("[", "(", "]")) else _lower_bound(text)


def _lowest_interval(text: str) -> Version | None:
    """Maven's and NuGet's `[1.2,2.0)`, or several of them."""
    intervals = _split(_INTERVAL, text)
    if not all(_version(end) for interval in intervals for end in interval.groups() if end):
        return None
    return min((_version(interval[1]) or Version() for interval in intervals), default=None)


def _lower_bound(text: str) -> Version | None:
    """The lowest version that is within all the bounds of a list such as `>=3.9, <4`."""
    bounds = _split(_BOUND, text.replace(" - ", " <="))
    if not bounds or sum(not bound[1] for bound in bounds) > 1:
        return None
    lower = []
    for operator, spelled in (bound.groups() for bound in bounds):
        version = Version() if _ANY.fullmatch(spelled) else _version(spelled)
        if version is None:
            return None
        if operator not in ("<", "<=", "!="):
            lower.append(version)
    return max(lower, default=Version())


def _split(item: re.Pattern[str], text: str) -> list[re.Match[str]]:
    """The items that make up the whole text, or none."""
    items: list[re.Match[str]] = []
    while (position := items[-1].end() if items else 0) < len(text):
        found = item.match(text, position)
        if found is None:
            return []
        items.append(found)
    return items


def _version(text: str, *, has_variant: bool = False) -> Version | None:
    """One version. In an image's tag, what follows a hyphen names a variant, as `-slim` does."""
    found = _VERSION.fullmatch(text)
    if found is None or _COMMIT.fullmatch(text):
        return None
    parts = [int(part) for part in re.split("[._]", found["parts"])]
    suffix = found["suffix"] or ""
    words = re.findall("[a-z]+|[0-9]+", suffix)
    if not words:
        stage = _Stage.RELEASE
    elif words[0] in _STAGES:
        stage = _STAGES[words[0]]
    elif suffix.startswith("-"):
        stage = _unnamed_stage(len(parts), words[0], has_variant=has_variant)
    else:
        stage = _Stage.PATCHED  # 1.1.1w, 9.4.51.v20230217
    if len(parts) == 1 and suffix[:1].isalpha() and not words[-1].isdigit():
        return None  # a quantity, such as 30s or 5m
    while parts and not parts[-1]:
        parts.pop()
    if stage == _Stage.RELEASE:
        return Version(int(found["epoch"] or 0), tuple(parts), text=text[: found.end("parts")])
    if words[0] in _STAGES and stage != _Stage.OTHER:
        del words[0]  # so that `a1` equals `alpha1`
    pieces = (*map(_piece, words), (_END, 0, ""))
    return Version(int(found["epoch"] or 0), tuple(parts), stage, pieces, text)


def _unnamed_stage(part_count: int, word: str, *, has_variant: bool) -> _Stage:
    """What a hyphen and an unknown word mean. Only SemVer, with three parts, says prerelease."""
    if part_count == 3 and not has_variant:
        return _Stage.NUMBERED if word.isdigit() else _Stage.OTHER
    return _Stage.PATCHED if word.isdigit() else _Stage.RELEASE


def _piece(word: str) -> _Piece:
    if word.isdigit():
        return _NUMBER, int(word), ""
    return _DEV if word == "dev" else _WORD, 0, word
