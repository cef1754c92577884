"""`hooks install`, `uninstall` and `status`."""

from __future__ import annotations

import os
import re
import shlex
import shutil
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from agent_journal.git.repository import Repository
from agent_journal.model.errors import EXIT_GATE, UsageError
from agent_journal.model.wording import Warn
from agent_journal.session import Session
from agent_journal.store import files

if TYPE_CHECKING:
    from agent_journal import results


# The git hooks, and the line of shell with which a hook manager runs each.

HOOKS = ("pre-commit", "post-merge", "post-rewrite")

# Any other exit code is a broken install, which must not stop a commit.
_ONLY_THE_GATE_FAILS = f" || test $? -ne {EXIT_GATE}"
_START = "if command -v agent-journal >/dev/null; then agent-journal hooks run "
_FIRST_RELEASE = rf"""({re.escape(_START)}(?:{"|".join(HOOKS)})(?: "\$1"| \{{1\}})?); fi"""


def manager_line(hook: str, first_argument: str) -> str:
    """`first_argument` is how the manager spells the first of git's arguments."""
    argument = "" if hook == "pre-commit" else f" {first_argument}"
    return f"{_START}{hook}{argument}{_ONLY_THE_GATE_FAILS}; fi"


def upgraded(text: str) -> str:
    """`text` with today's line for each one that release 0.1.0 printed."""
    return re.sub(_FIRST_RELEASE, rf"\1{_ONLY_THE_GATE_FAILS}; fi", text)


# Our script in a hook's place, and the earlier hook that it keeps and runs.

_MARK = "# agent-journal hook:"
_END = "# End of the agent-journal hook. Lines below this one run, and are kept.\n"
_SAVED = ".before-agent-journal"


def _script_state(path: Path) -> str:
    if not os.path.lexists(path):
        return "absent"
    # A link to one of our hooks was made for the hook that ours replaced.
    is_link_to_earlier = path.is_symlink() and os.path.lexists(saved(path.resolve()))
    is_ours = _MARK in text(path) and not (is_link_to_earlier and _is_beside_target(path))
    return "installed" if is_ours else "foreign"


def ours(folder: Path, hook: str) -> Path | None:
    """The pre-commit framework moves the hook that it finds aside, and goes on running it."""
    places = folder / hook, folder / f"{hook}.legacy"
    return next((path for path in places if _script_state(path) == "installed"), None)


def saved(path: Path) -> Path:
    return path.with_name(path.name + _SAVED)


def text(path: Path) -> str:
    return os.fsdecode(path.read_bytes()) if path.is_file() else ""


def is_current(path: Path) -> bool:
    """Whether our hook is this version's, whichever Python it names."""
    return _script().partition("\npython=\n")[2] in text(path)


def _install_script(path: Path, python: str) -> str:
    """`python` is a word of shell."""
    is_foreign = _script_state(path) == "foreign"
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


def _uninstall_script(path: Path, earlier: Path, warn: Warn) -> str:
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
    package = Path(__file__).parents[1]
    shipped = package / "_data" / "hooks"
    folder = shipped if shipped.is_dir() else package.parent / "hooks"
    return (folder / "pre-commit").read_text(encoding="utf-8")


# Tools that own a repository's hooks: how to recognise one, and our lines in its files.

# A manager's own scripts hold these words. It would overwrite ours, or break when renamed.
_SIGNS = {
    "husky": re.compile(r"husky\.sh|^# husky|/h\"$", re.MULTILINE),
    "lefthook": re.compile(r"call_lefthook|LEFTHOOK"),
    "pre-commit": re.compile(r"File generated by pre-commit"),
    "overcommit": re.compile(r"OVERCOMMIT_DISABLE"),
}
_SETTINGS = (
    *(f".husky/{hook}" for hook in HOOKS),
    *("lefthook*.y*ml", ".lefthook*.y*ml", ".config/lefthook*.y*ml"),
    *(".pre-commit-config.yaml", ".overcommit.yml", ".git-hooks/*/*"),
)


def hook_manager(repo: Repository, folder: Path) -> str | None:
    """The manager of the hooks in `folder`; "shared" if they are not this repository's own."""
    if ".husky" in folder.parts:
        return "husky"
    for path in (folder / hook for hook in HOOKS):
        for manager, sign in _SIGNS.items() if _script_state(path) == "foreign" else ():
            if sign.search(text(path)):
                return manager
    chosen_here = repo.config("core.hooksPath", local=True) is not None
    ours = any(
        folder.is_relative_to(os.path.realpath(p)) for p in (repo.common_dir, repo.root) if p
    )
    shared = repo.config("core.hooksPath") is not None and not (ours or chosen_here)
    return "shared" if shared or not (folder.is_dir() or not folder.exists()) else None


def upgrade_lines(root: Path, folder: Path, warn: Warn) -> None:
    """Replace the lines of an earlier release in the working files, and name any outside them."""
    settings = [path for pattern in _SETTINGS for path in root.glob(pattern)]
    for path in settings + [folder / hook for hook in HOOKS]:
        path = path.resolve()
        old = text(path)
        new = upgraded(old)
        if new == old:
            continue
        if path.is_relative_to(root):
            files.replace(str(path), os.fsencode(new))
            name = path.relative_to(root).as_posix()
            warn(f"updated our lines in {name}, so that a broken install blocks no commit")
        else:
            warn(f"our lines in {path} let a broken install block commits: replace them")


_PYTHON_KEY = "journal.python"


def install(session: Session) -> results.HooksResult:
    repo = session.repo
    folder = _folder(repo)
    if owner := hook_manager(repo, folder):
        upgrade_lines(Path(repo.worktree("a hook")), folder, session.warn)
        for hook in HOOKS if owner == "pre-commit" else ():
            if path := ours(folder, hook):
                _install_script(path, _python(repo, folder))
        return _result(session.warnings(), folder, dict.fromkeys(HOOKS, "managed"), owner)
    for path in (folder / hook for hook in HOOKS):
        if _script_state(path) == "foreign" and os.path.lexists(saved(path)):
            raise UsageError(
                f"{path} is not ours, and {saved(path).name} holds an earlier "
                "hook: merge the two by hand and remove that file"
            )
    python = _python(repo, folder)
    with files.failures(str(folder)):
        folder.mkdir(parents=True, exist_ok=True)
        states = {hook: _install_script(folder / hook, python) for hook in HOOKS}
    return _result(session.warnings(), folder, states)


def uninstall(session: Session) -> results.HooksResult:
    folder, states = _folder(session.repo), {}
    with files.failures(str(folder)):
        for hook in HOOKS:
            if path := ours(folder, hook):
                earlier = saved(folder / hook)
                states[hook] = _uninstall_script(path, earlier, session.warn)
            else:
                states[hook] = _script_state(folder / hook)
        remove_stand_in(folder)
    session.repo.unset_config(_PYTHON_KEY)
    return _result(session.warnings(), folder, states)


def status(session: Session) -> results.HooksResult:
    folder, states = _folder(session.repo), {}
    for hook in HOOKS:
        path = ours(folder, hook)
        if path is None:
            states[hook] = _script_state(folder / hook)
            continue
        states[hook] = "installed" if os.access(path, os.X_OK) else "disabled"
        if not is_current(path):
            session.warn("the hooks are another version's: run git journal hooks install")
    owner = None if "installed" in states.values() else hook_manager(session.repo, folder)
    return _result(
        session.warnings(), folder, dict.fromkeys(HOOKS, "managed") if owner else states, owner
    )


def _folder(repo: Repository) -> Path:
    repo.worktree("a hook")
    return Path(repo.hooks_folder())


def _python(repo: Repository, folder: Path) -> str:
    """This interpreter, as a word of shell."""
    if folder.is_relative_to(os.path.realpath(repo.common_dir)):
        return shlex.quote(sys.executable)
    # This folder may get committed, and the path is true on this machine alone.
    repo.set_config(_PYTHON_KEY, sys.executable)
    return f"$(git config {_PYTHON_KEY})"


def _result(
    warnings: list[str], folder: Path, states: dict[str, str], owner: str | None = None
) -> results.HooksResult:
    hooks: list[results.Hook] = [
        {"name": hook, "state": state, "chained": os.path.lexists(saved(folder / hook))}
        for hook, state in states.items()
    ]
    return {"folder": str(folder), "manager": owner, "hooks": hooks, "warnings": warnings}
