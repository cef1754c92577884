"""Versions and ranges of any ecosystem, in one order.

Each library for versions rejects the forms of the others, so this reads them all by their shape.
Where ecosystems disagree on one shape, the `Style` of the file decides.
"""

from __future__ import annotations

import re
from dataclasses import dataclass, field, replace
from enum import IntEnum
from typing import Literal, NamedTuple

_MAX_LENGTH = 500

# In the first three, whatever follows a hyphen is a prerelease. To npm and Cargo, `18` is all of
# 18.x, and a bare version of a Cargo dependency has a `^`. To Composer, `~1.2` reaches up to 2.
Style = Literal["npm", "cargo", "semver", "composer", "python", ""]
_STYLES: dict[Style, str] = {
    "npm": r"(package\.json|pnpm-workspace\.yaml):",
    "cargo": r"Cargo\.toml:.*dependencies\.",
    "semver": r"(Cargo\.toml|Chart\.yaml|pubspec\.yaml):|go\.mod:.*/",
    "composer": r"composer\.json:",
    "python": r"(pyproject\.toml|Pipfile|setup\.cfg|\.py|\.txt|\.in):",
}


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
    r"(?:(?P<any>\.[x*+])++(?:-\*|-dev)?|(?P<suffix>[a-z0-9._-]*+))"
    r"(?:\+[a-z0-9._-]*+|@[a-z]++|!!)?"  # build metadata; Composer's and Gradle's flags
)
_PEP_440 = re.compile(
    r"(?:[._-]?(alpha|a|beta|b|preview|pre|rc|c)[._-]?([0-9]*))?"
    r"(?:(-(?=[0-9])|[._-]?(?:post|rev|r)[._-]?)([0-9]*))?(?:[._-]?(dev)[._-]?([0-9]*))?"
)
_ANY = re.compile(r"[x*+](?:\.[x*])*+(?:@[a-z]++)?")
_COMMIT = re.compile(r"(?=[0-9]*+[a-f])[0-9a-f]{7,}")
_BOUND = re.compile(r"(===?|~[=>]?|[<>!]=|[<>=^]|) ?([^ ,<>=~^]++)(?: ?, ?| |(?=[<>])|$)")
_INTERVAL = re.compile(
    r"([\[(\]]) ?(?=[\w,])([\w.+-]*+) ?(?:, ?([\w.+-]*+) ?)?([\[)\]])(?: ?, ?|$)"
)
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
    nudge: int = 0  # -1 or 1 for what lies just below or above it, as an excluded bound does
    text: str = field(default="0", compare=False)

    def __str__(self) -> str:
        return self.text


class Range(NamedTuple):
    lowest: Version = Version()
    highest: Version = Version(epoch=2**32)


def style_of(path: str, name: str) -> Style:
    return next((style for style, at in _STYLES.items() if re.search(at, f"{path}:{name}")), "")


def lowest(text: str, style: Style = "") -> Version | None:
    found = range_of(text, style)
    return found and found.lowest


def range_of(text: str, style: Style = "") -> Range | None:
    """The ends of what a version or a range allows; None for text that is neither."""
    # Only SemVer tells cases apart, and only in a prerelease.
    text = " ".join((text if style in ("npm", "cargo", "semver") else text.lower()).split())
    if len(text) > _MAX_LENGTH or _LOCATION.search(text):
        return None
    if requirement := _REQUIREMENT.fullmatch(text):
        return _within(requirement["range"].strip(), style)
    if image := _IMAGE.fullmatch(text):
        version = _version(image["tag"], has_variant=True)
        return Range(version, version) if version else None
    parts = re.split(r"\|\|?|;(?! ?\w+ ?[<>=!~])", text.rstrip(";"))
    return spanning([_alternative(part.partition(";")[0].strip(), style) for part in parts])


def spanning(ranges: list[Range | None]) -> Range | None:
    known = [each for each in ranges if each]
    if not known or len(known) < len(ranges):
        return None
    return Range(min(each.lowest for each in known), max(each.highest for each in known))


def _alternative(text: str, style: Style) -> Range | None:
    if tag := _PYTHON_TAG.fullmatch(text):
        text = ".".join(filter(None, tag.groups()))
    elif framework := _NET_FRAMEWORK.fullmatch(text):
        text = ".".join(framework[1])
    elif prefix := _PREFIX.match(text):
        text = text[prefix.end() :]
    if not text.startswith(("[", "(", "]")):
        return _within(text, style)
    # Maven's and NuGet's `[1.2,2.0)`, or several of them.
    ranges = []
    for opener, low, high, closer in (each.groups() for each in _split(_INTERVAL, text)):
        above = low and f">{'=' * (opener == '[')}{low}"
        below = high and f"<{'=' * (closer == ']')}{high}"
        ranges.append(_within(low if high is None else f"{above} {below}".strip(), style))
    return spanning(ranges)


def _within(text: str, style: Style) -> Range | None:
    """What lies within all the bounds of a list such as `>=3.9, <4`."""
    bounds = _split(_BOUND, re.sub(r"^(\S+) - ", r">=\1 <=", text))
    if not bounds or sum(not bound[1] for bound in bounds) > 1:
        return None
    lows, high, holes = [], Range().highest, []
    for operator, spelled in (bound.groups() for bound in bounds):
        meant = _meant(operator, spelled, style)
        if meant is None:
            return None
        if operator == "!=":
            holes.append(meant)
        if operator not in ("<", "<=", "!="):
            lows.append(_nudged(meant.highest, 1) if operator == ">" else meant.lowest)
        if operator not in (">", ">=", "!="):
            high = min(high, _nudged(meant.lowest, -1) if operator == "<" else meant.highest)
    low = max(lows, default=Version())
    for hole in sorted(holes):
        low = _nudged(hole.highest, 1) if hole.lowest <= low <= hole.highest else low
    for hole in sorted(holes, reverse=True):
        high = _nudged(hole.lowest, -1) if hole.lowest <= high <= hole.highest else high
    return Range(low, high)


def _meant(operator: str, spelled: str, style: Style) -> Range | None:
    """The versions that one bound speaks of: `1.2.*` and `^1.2` are many, and `1.2.3` is one."""
    if _ANY.fullmatch(spelled.lower()):
        return None if operator in ("<", ">", "!=") else Range()
    version, found = _version(spelled, style), _VERSION.fullmatch(spelled.lower())
    if version is None or found is None:
        return None
    parts = [int(part) for part in re.split("[._]", found["parts"])]
    if operator == "^" or (style == "cargo" and not operator and not found["any"]):
        fixed = next((at for at, part in enumerate(parts, 1) if part), len(parts))
    elif operator in ("~=", "~>") or (operator, style) == ("~", "composer"):
        fixed = max(len(parts) - 1, 1)
    elif operator == "~":
        fixed = min(len(parts), 2)
    elif found["any"] or (style in ("npm", "cargo") and len(parts) < 3):
        fixed = len(parts)
    else:
        return Range(version, version)
    beyond = (*parts[: fixed - 1], parts[fixed - 1] + 1)
    text = spelled[: found.start("parts")] + ".".join(map(str, beyond))
    return Range(version, Version(version.epoch, beyond, nudge=-1, text=text))


def _nudged(version: Version, by: int) -> Version:
    return replace(version, nudge=version.nudge + by)


def _split(item: re.Pattern[str], text: str) -> list[re.Match[str]]:
    """The items that make up the whole text, or none."""
    items: list[re.Match[str]] = []
    while (position := items[-1].end() if items else 0) < len(text):
        found = item.match(text, position)
        if found is None:
            return []
        items.append(found)
    return items


def _version(text: str, style: Style = "", *, has_variant: bool = False) -> Version | None:
    """One version. In an image's tag, what follows a hyphen names a variant, as `-slim` does."""
    found = _VERSION.fullmatch(text.lower())
    if found is None or _COMMIT.fullmatch(text):
        return None
    parts = [int(part) for part in re.split("[._]", found["parts"])]
    suffix = found["suffix"] or ""
    if style in ("npm", "cargo", "semver") and suffix.startswith("-"):
        names = text[found.start("suffix") + 1 : found.end("suffix")].split(".")
        ordered = [(_NUMBER, int(x), "") if x.isdigit() else (_WORD, 0, x) for x in names]
        return Version(0, _trimmed(parts), _Stage.NUMBERED, tuple(ordered), text=text)
    if style == "python" and (spelled := _PEP_440.fullmatch(suffix)):
        marks = zip(
            (spelled[1], spelled[3] and "post", spelled[5]), spelled.group(2, 4, 6), strict=True
        )
        suffix = "".join(f"{word}{number or 0}" for word, number in marks if word)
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
    if stage == _Stage.RELEASE:
        return Version(int(found["epoch"] or 0), _trimmed(parts), text=text[: found.end("parts")])
    if words[0] in _STAGES and stage != _Stage.OTHER:
        del words[0]  # so that `a1` equals `alpha1`
    pieces = (*map(_piece, words), (_END, 0, ""))
    return Version(int(found["epoch"] or 0), _trimmed(parts), stage, pieces, text=text)


def _trimmed(parts: list[int]) -> tuple[int, ...]:
    return tuple(parts[: max((at for at, part in enumerate(parts, 1) if part), default=0)])


def _unnamed_stage(part_count: int, word: str, *, has_variant: bool) -> _Stage:
    """What a hyphen and an unknown word mean. Only SemVer, with three parts, says prerelease."""
    if part_count == 3 and not has_variant:
        return _Stage.NUMBERED if word.isdigit() else _Stage.OTHER
    return _Stage.PATCHED if word.isdigit() else _Stage.RELEASE


def _piece(word: str) -> _Piece:
    if word.isdigit():
        return _NUMBER, int(word), ""
    return _DEV if word == "dev" else _WORD, 0, word
