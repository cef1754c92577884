"""Refs to code (`path`, `path:symbol` and their other spellings) and to tickets."""

from __future__ import annotations

import posixpath
import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from itertools import islice
from posixpath import dirname
from typing import NamedTuple

WHOLE_FILE = "*"  # in place of a symbol

_SEPARATOR = re.compile(r"::|[:#]")
_MAX_READINGS = 8
_LINE = re.compile(r"L?([0-9]{1,9})(?:-L?([0-9]{1,9})|[:,]L?[0-9]{1,9})?")
_ABOUT = re.compile(r"\s+about\s+(?=\S)")
_URL = re.compile(r"[a-z][a-z0-9+.-]*://")
_ROOTED = re.compile(rf"/|~(?:[\w.-]*/|$)|{_URL.pattern}|[A-Za-z]:/")
_EXTENSION = re.compile(r"\.\w+$")

JIRA_PREFIX = "[A-Z][A-Z0-9_]*-"
# A ticket without its URL: `#12`, `owner/repo#12`, `!12` or `OPS-7`.
SHORT_TICKET = rf"(?:(?P<project>[\w.-]+/[\w./-]+)?(?P<sign>[#!])|{JIRA_PREFIX})(?P<number>[0-9]+)"


class Target(NamedTuple):
    path: str  # normalised; "" is the root
    tail: str = ""  # the separator and the symbol, as typed
    about: str = ""  # the TEXT of `REF about TEXT`

    @property
    def symbol(self) -> str:
        return self.tail.removeprefix("::" if self.tail[:2] == "::" else self.tail[:1]).strip()

    @property
    def name(self) -> str:
        return self.symbol.removesuffix("()") or self.symbol

    @property
    def line(self) -> int | None:
        found = self.tail[-1:].isdigit() and _LINE.fullmatch(self.symbol)
        # `#2024` is a heading and `:L2` a name; lines are `:12` and `#L12`.
        if found and (self.tail[0] == "#") == (self.symbol[0] == "L"):
            return int(found[1])
        return None

    @property
    def last_line(self) -> int | None:
        found = _LINE.fullmatch(self.symbol) if self.line is not None else None
        return int(found[2] or found[1]) if found else None

    def splits(self) -> list[Target]:
        """Each way to tell the symbol from the `about`, longest first: a heading may say it too."""
        if not self.tail:
            return [self]
        whole = narrowed(self.tail, self.about)
        cuts = islice(_ABOUT.finditer(whole), _MAX_READINGS)
        found = [Target(self.path, whole[: cut.start()], whole[cut.end() :]) for cut in cuts]
        return [Target(self.path, whole), *reversed(found)]

    def __str__(self) -> str:
        return narrowed((self.path or ".") + (self.tail if self.symbol else ""), self.about)


def narrows(new: str, old: str) -> bool:
    """Whether `new` has an `about`, and is otherwise the same ref as `old`."""
    cut = _ABOUT.search(new)
    return cut is not None and new[: cut.start()] == _ABOUT.split(old)[0]


def narrowed(ref: str, about: str) -> str:
    return f"{ref} about {about}" if about else ref


@lru_cache(maxsize=4096)
def clean(path: str) -> str:
    """`path` with forward slashes and without `.`, `..` or doubled slashes inside."""
    path = path.replace("\\", "/")
    if _URL.match(path):
        return path
    path = posixpath.normpath(path)
    return "" if path == "." else path


def leaves(path: str) -> bool:
    """Whether a clean path points out of the repository."""
    return path == ".." or path.startswith("../") or _ROOTED.match(path) is not None


def readings(ref: str) -> list[Target]:
    """Each way to split `ref`, likeliest first. File names may hold `:`, `#` and "about" too."""
    whole = _plain_readings(ref)
    if "about" not in ref or (cut := _ABOUT.search(ref, 1)) is None:
        return whole
    about = [each._replace(about=ref[cut.end() :]) for each in _plain_readings(ref[: cut.start()])]
    is_plainly_code = about[0].tail or _EXTENSION.search(about[0].path[-20:])
    return about + whole if is_plainly_code else whole + about


def _plain_readings(ref: str) -> list[Target]:
    rooted = _ROOTED.match(ref.replace("\\", "/"))
    cuts = islice(_SEPARATOR.finditer(ref, rooted.end() if rooted else 1), _MAX_READINGS)
    found = [Target(clean(ref[: cut.start()].rstrip()), ref[cut.start() :]) for cut in cuts]
    found.append(Target(clean(ref)))
    for index, target in enumerate(found):
        if _EXTENSION.search(target.path[-20:]):
            # A separator inside a folder's name (`C#/x.cs`) is no separator.
            if index and "/" in found[0].tail[: len(found[0].tail) - len(target.tail)]:
                found.insert(0, found.pop(index))
            break
    return found


def tidy(ref: str) -> str:
    """`ref` with its path cleaned and its symbol as typed."""
    if "\\" not in ref and "./" not in ref and "//" not in ref and not ref.endswith("/"):
        return ref
    # What follows "about" is no path, even after a file name that has no extension.
    cut = _ABOUT.search(ref, 1)
    return tidy(ref[: cut.start()]) + ref[cut.start() :] if cut else str(readings(ref)[0])


def cited_paths(ref: str, pinned: str) -> frozenset[str]:
    """Every path that a ref may mean, whatever files there are. `pinned` is its pin's path."""
    paths = [clean(pinned)] if pinned else []
    if not (pinned and ref.startswith(pinned) and ref[len(pinned) :][:1] in ":#"):
        paths += [target.path for target in readings(ref)]
    return frozenset(map(composed, paths))


def is_inside(path: str, folder: str) -> bool:
    return not folder or path.startswith(folder + "/")


def join(path: str, symbol: str) -> str:
    return f"{path}:{symbol}" if symbol else path


def composed(path: str) -> str:
    """One spelling for names that macOS and Linux store differently."""
    return path if path.isascii() else unicodedata.normalize("NFC", path)


def folders_of(path: str) -> list[str]:
    """The folders that hold `path`, outermost first, without the root."""
    parts = path.split("/")
    return ["/".join(parts[:end]) for end in range(1, len(parts))]


def is_spelling_of(typed: str, symbol: str) -> bool:
    """Whether `typed` is a spelling of `symbol`. If not, the ref was edited after pinning."""
    if typed == symbol or symbol.endswith("." + typed):
        return True
    ours, theirs = (re.findall(r"[^\W_]+", text.casefold()) for text in (typed, symbol))
    return bool(ours) and ours == theirs[-len(ours) :]


def with_folders(files: Iterable[str]) -> set[str]:
    paths = set(files)
    folders = {dirname(path) for path in paths} - {""}
    return paths.union(folders, *map(folders_of, folders))
