"""What a path or a ref that leads nowhere may have been meant to be."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from posixpath import dirname

from agent_journal.model import refs
from agent_journal.model.wording import near, suggestion

_MOST = 3
_MAX_NAMES = 10  # similar names whose paths are compared
_MAX_COMPARED = 200  # comparing whole paths is slow, and thousands may have one name
_LONGEST = 1000
_TIE = 0.05  # a path that is this much less alike than the best is offered too


def path_hint(typed: str, known: Iterable[str]) -> str:
    """The tail of a message that offers the likeliest of the `known` paths or refs, if any."""
    typed = typed.casefold()
    return suggestion(_closest(typed, _named_alike(typed, known))) if len(typed) < _LONGEST else ""


def name_hint(typed: str, names: Collection[str]) -> str:
    """The same for a symbol, which may have been typed without the names around it."""
    short = near(typed.rpartition(".")[2], {name.rpartition(".")[2] for name in names})
    by_last_part = [name for name in names if name.rpartition(".")[2] in short]
    return suggestion(near(typed, names) or by_last_part[:_MOST])


def with_folders(files: Iterable[str]) -> set[str]:
    paths = set(files)
    folders = {dirname(path) for path in paths} - {""}
    return paths.union(folders, *map(refs.folders_of, folders))


def _named_alike(typed: str, known: Iterable[str]) -> set[str]:
    """Only names are compared: a shared folder or extension makes any two paths look alike."""
    by_name: dict[str, list[str]] = {}
    for path in known:
        by_name.setdefault(_name(path), []).append(path)
    name = _name(typed)
    alike = [*near(name, by_name, _MAX_NAMES), *(n for n in by_name if _is_slip(name, n))]
    return {path for other in alike for path in by_name[other]}


def _is_slip(typed: str, name: str) -> bool:
    """Swapped letters, or a wrong one, leave a short name too little in common with the right."""
    if len(typed) != len(name):
        return False
    wrong = sum(a != b for a, b in zip(typed, name, strict=True))
    return sorted(typed) == sorted(name) or (wrong == 1 and len(name) > 2)


def _name(path: str) -> str:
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
    return [path for far, _, path in ranked[:_MOST] if far <= ranked[0][0] + _TIE]
