"""What a ref to code means in one snapshot: as a record stores it, and as a person types it."""

from __future__ import annotations

import os
import posixpath
from collections.abc import Collection, Iterable

from agent_journal.git.objects import Unavailable
from agent_journal.git.snapshot import Snapshot
from agent_journal.model import refs
from agent_journal.model.records import Citation, Pin
from agent_journal.model.refs import WHOLE_FILE, Target, with_folders
from agent_journal.model.wording import near, suggestion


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


class TypedPaths:
    """A person gives a path from the root, from the folder that they stand in, or in full."""

    def __init__(self, root: str | None, cwd: str) -> None:
        self._root = root or ""
        self._cwd = cwd

    def resolve(self, ref: str, snapshot: Snapshot) -> Target:
        """`ref` from the root. A meaning that exists wins over one that does not."""
        root = self._root
        here = _inside(root, os.path.realpath(self._cwd)) if root else None
        choices = []
        for target in sorted(refs.readings(ref), key=lambda reading: -len(reading.path)):
            choices += [target._replace(path=path) for path in _meanings(root, here, target.path)]
        for target in choices:
            target = target._replace(path=snapshot.spelling(target.path))
            kind = snapshot.locate(target.path).kind
            if kind in ("file", "submodule") or (kind == "folder" and not target.about):
                return target
        likeliest = refs.readings(ref)[0]
        meanings = _meanings(root, here, likeliest.path)
        return likeliest._replace(path=meanings[0 if ref.startswith(("./", "../")) else -1])


def near_path(path: str, snapshot: Snapshot) -> str:
    """The tail of a message that offers the file or folder that `path` may be a typo for."""
    try:
        return path_hint(path, with_folders(snapshot.files()))
    except Unavailable:
        return ""


def _meanings(root: str, here: str | None, path: str) -> list[str]:
    if root and "\0" not in path and (os.path.isabs(path) or path.startswith("~/")):
        full = os.path.expanduser(path)
        inside = _inside(root, full)
        if inside is None:  # the repository may be reached through a symlink
            folder, name = os.path.split(full)
            inside = _inside(root, os.path.join(os.path.realpath(folder), name))
        return [path if inside is None else inside]
    if here and (not refs.leaves(path) or path.startswith("..")):
        return [refs.clean(posixpath.join(here, path)), path]
    return [path]


def _inside(root: str, full: str) -> str | None:
    full, root = refs.clean(full), refs.clean(root)
    start, rest = full[: len(root)], full[len(root) :]
    if rest[:1] not in ("", "/") or start.lower() != root.lower():
        return None
    is_root = start == root or (os.path.isdir(start) and os.path.samefile(start, root))
    return rest[1:] if is_root else None


# "Did you mean", for a path or a symbol that is not there.

_MAX_SUGGESTED = 3
_MAX_NAMES = 10  # similar names whose paths are compared
_MAX_COMPARED = 200  # comparing whole paths is slow, and thousands may have one name
_LONGEST_PATH = 1000
_TIE = 0.05  # a path that is this much less alike than the best is offered too


def path_hint(typed: str, known: Iterable[str]) -> str:
    """The tail of a message that offers the likeliest of the `known` paths or refs, if any."""
    typed = typed.casefold()
    return (
        suggestion(_closest(typed, _named_alike(typed, known)))
        if len(typed) < _LONGEST_PATH
        else ""
    )


def name_hint(typed: str, names: Collection[str]) -> str:
    """The same for a symbol, which may have been typed without the names around it."""
    short = near(typed.rpartition(".")[2], {name.rpartition(".")[2] for name in names})
    by_last_part = [name for name in names if name.rpartition(".")[2] in short]
    return suggestion(near(typed, names) or by_last_part[:_MAX_SUGGESTED])


def _named_alike(typed: str, known: Iterable[str]) -> set[str]:
    """Only names are compared: a shared folder or extension makes any two paths look alike."""
    by_name: dict[str, list[str]] = {}
    for path in known:
        by_name.setdefault(_stem(path), []).append(path)
    name = _stem(typed)
    alike = [*near(name, by_name, _MAX_NAMES), *(n for n in by_name if _is_typo(name, n))]
    return {path for other in alike for path in by_name[other]}


def _is_typo(typed: str, name: str) -> bool:
    """Swapped letters, or a wrong one, leave a short name too little in common with the right."""
    if len(typed) != len(name):
        return False
    wrong = sum(a != b for a, b in zip(typed, name, strict=True))
    return sorted(typed) == sorted(name) or (wrong == 1 and len(name) > 2)


def _stem(path: str) -> str:
    """Without its folders, and without its extension or symbol."""
    last = path.rpartition("/")[2].casefold()
    return last[:1] + last[1:].partition(":")[0].partition(".")[0]


def _closest(typed: str, paths: set[str]) -> list[str]:
    from difflib import SequenceMatcher

    parts = set(typed.split("/"))

    def roughly(path: str) -> tuple[int, int, str]:
        return -len(parts.intersection(path.casefold().split("/"))), len(path), path

    def distance(path: str) -> float:
        folded = path.casefold()
        lacks_only_folders = f"/{folded}".endswith(f"/{typed}")
        return 0 if lacks_only_folders else 1 - SequenceMatcher(a=folded, b=typed).ratio()

    ranked = sorted((distance(p), len(p), p) for p in sorted(paths, key=roughly)[:_MAX_COMPARED])
    return [path for far, _, path in ranked[:_MAX_SUGGESTED] if far <= ranked[0][0] + _TIE]
