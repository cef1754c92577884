"""`hooks install`, `uninstall` and `status`."""

from __future__ import annotations

import os
import shlex
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from agent_journal.git.repository import Repository
from agent_journal.model.errors import UsageError
from agent_journal.model.hook_lines import HOOKS
from agent_journal.operations.setup import hook_files, hook_managers
from agent_journal.services.session import Session
from agent_journal.store import files

if TYPE_CHECKING:
    from agent_journal import results

_PYTHON_KEY = "journal.python"


def install(session: Session) -> results.HooksResult:
    repo = session.repo
    folder = _folder(repo)
    if owner := hook_managers.owner(repo, folder):
        hook_managers.upgrade_lines(Path(repo.worktree("a hook")), folder, session.warn)
        for hook in HOOKS if owner == "pre-commit" else ():
            if path := hook_files.ours(folder, hook):
                hook_files.install(path, _python(repo, folder))
        return _result(session.warnings(), folder, dict.fromkeys(HOOKS, "managed"), owner)
    for path in (folder / hook for hook in HOOKS):
        if hook_files.state(path) == "foreign" and os.path.lexists(hook_files.saved(path)):
            raise UsageError(
                f"{path} is not ours, and {hook_files.saved(path).name} holds an earlier "
                "hook: merge the two by hand and remove that file"
            )
    python = _python(repo, folder)
    with files.failures(str(folder)):
        folder.mkdir(parents=True, exist_ok=True)
        states = {hook: hook_files.install(folder / hook, python) for hook in HOOKS}
    return _result(session.warnings(), folder, states)


def uninstall(session: Session) -> results.HooksResult:
    folder, states = _folder(session.repo), {}
    with files.failures(str(folder)):
        for hook in HOOKS:
            if path := hook_files.ours(folder, hook):
                earlier = hook_files.saved(folder / hook)
                states[hook] = hook_files.uninstall(path, earlier, session.warn)
            else:
                states[hook] = hook_files.state(folder / hook)
        hook_files.remove_stand_in(folder)
    session.repo.unset_config(_PYTHON_KEY)
    return _result(session.warnings(), folder, states)


def status(session: Session) -> results.HooksResult:
    folder, states = _folder(session.repo), {}
    for hook in HOOKS:
        path = hook_files.ours(folder, hook)
        if path is None:
            states[hook] = hook_files.state(folder / hook)
            continue
        states[hook] = "installed" if os.access(path, os.X_OK) else "disabled"
        if not hook_files.is_current(path):
            session.warn("the hooks are another version's: run git journal hooks install")
    owner = None if "installed" in states.values() else hook_managers.owner(session.repo, folder)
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
        {"name": hook, "state": state, "chained": os.path.lexists(hook_files.saved(folder / hook))}
        for hook, state in states.items()
    ]
    return {"folder": str(folder), "manager": owner, "hooks": hooks, "warnings": warnings}
