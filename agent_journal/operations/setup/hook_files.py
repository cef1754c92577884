"""Our script in a hook's place, and the earlier hook that it keeps and runs."""

from __future__ import annotations

import os
import shutil
from pathlib import Path

from agent_journal.model.callbacks import Warn
from agent_journal.model.hook_lines import HOOKS
from agent_journal.store import files

_MARK = "# agent-journal hook:"
_END = "# End of the agent-journal hook. Lines below this one run, and are kept.\n"
_SAVED = ".before-agent-journal"


def state(path: Path) -> str:
    if not os.path.lexists(path):
        return "absent"
    # A link to one of our hooks was made for the hook that ours replaced.
    is_link_to_earlier = path.is_symlink() and os.path.lexists(saved(path.resolve()))
    is_ours = _MARK in text(path) and not (is_link_to_earlier and _is_beside_target(path))
    return "installed" if is_ours else "foreign"


def ours(folder: Path, hook: str) -> Path | None:
    """The pre-commit framework moves the hook that it finds aside, and goes on running it."""
    places = folder / hook, folder / f"{hook}.legacy"
    return next((path for path in places if state(path) == "installed"), None)


def saved(path: Path) -> Path:
    return path.with_name(path.name + _SAVED)


def text(path: Path) -> str:
    return os.fsdecode(path.read_bytes()) if path.is_file() else ""


def is_current(path: Path) -> bool:
    """Whether our hook is this version's, whichever Python it names."""
    return _script().partition("\npython=\n")[2] in text(path)


def install(path: Path, python: str) -> str:
    """`python` is a word of shell."""
    is_foreign = state(path) == "foreign"
    if is_foreign:
        path.rename(saved(path))
    script = _script().replace("\npython=\n", f"\npython={python}\n") + _appended(path)
    if text(path) == script and os.access(path, os.X_OK):
        return "unchanged"
    try:
        files.replace(str(path), os.fsencode(script), mode=0o755)
    except BaseException:
        if is_foreign:
            saved(path).rename(path)
        raise
    return "installed"


def uninstall(path: Path, earlier: Path, warn: Warn) -> str:
    chained, theirs = os.path.lexists(earlier), _appended(path)
    if theirs.strip():
        keeper = path.with_name(f"{path.name}.appended") if chained else path
        files.replace(str(keeper), os.fsencode(f"#!/bin/sh\n{theirs}"), mode=0o755)
        warn(f"the lines that were appended to {path.name} are now in {keeper}")
    elif not chained:
        path.unlink()
    if chained:
        earlier.replace(path)
    return "restored" if chained else "removed"


def remove_stand_in(folder: Path) -> None:
    """Remove the folder that the script ran earlier hooks from, and keep what they wrote there."""
    stand_in = saved(folder)
    if stand_in.is_symlink() or not stand_in.is_dir():
        return
    for path in stand_in.iterdir():
        is_ours = path.is_symlink() or path.name in (*HOOKS, ".gitignore")
        if not is_ours and not os.path.lexists(folder / path.name):
            path.rename(folder / path.name)
    shutil.rmtree(stand_in)


def _is_beside_target(link: Path) -> bool:
    return link.resolve().parent == link.parent


def _appended(path: Path) -> str:
    """People and installers add to a hook with `>>`."""
    return text(path).partition(_END)[2]


def _script() -> str:
    package = Path(__file__).parents[2]
    shipped = package / "_data" / "hooks"
    folder = shipped if shipped.is_dir() else package.parent / "hooks"
    return (folder / "pre-commit").read_text(encoding="utf-8")
