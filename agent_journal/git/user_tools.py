"""The user's editor and pager, chosen and started as git does it."""

from __future__ import annotations

import contextlib
import os
import signal
import subprocess
import threading
from collections.abc import Iterator

from agent_journal.git.repository import Repository
from agent_journal.model.errors import UsageError

_PAGER_DEFAULTS = {"LESS": "FRX", "LV": "-c"}
_NOT_STARTED = (126, 127)  # what a shell exits with
_OFF = ("false", "no", "off", "0")
_ON = ("true", "yes", "on", "1", "")


def editor(repo: Repository) -> str:
    if command := repo.ask("var", "GIT_EDITOR"):
        return command
    raise UsageError("git has no editor: set one with git config --global core.editor NAME")


def edit(command: str, path: str) -> int:
    """Wait for the editor, and give its exit code."""
    with _ignoring_ctrl_c():
        return subprocess.run(["sh", "-c", f'{command} "$@"', command, path]).returncode


def pager(repo: Repository) -> str | None:
    own = repo.config("pager.journal") or ""
    if own.lower() in _OFF:
        return None
    if own.lower() in _ON or "GIT_PAGER" in os.environ:
        own = repo.ask("var", "GIT_PAGER") or "cat"
    return None if own == "cat" else own


def page(command: str, content: bytes) -> bool:
    """Show `content`, and wait until the reader is done. False if the pager did not start."""
    with _ignoring_ctrl_c():
        try:
            env = _PAGER_DEFAULTS | dict(os.environ)
            done = subprocess.run(["sh", "-c", command], input=content, env=env)
        except OSError:
            return False
    return done.returncode not in _NOT_STARTED


@contextlib.contextmanager
def _ignoring_ctrl_c() -> Iterator[None]:
    """Editors and pagers use Ctrl-C themselves, and the terminal sends it to us as well."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    # A handler, since a signal that is ignored would stay so in the child.
    before = signal.signal(signal.SIGINT, lambda *_: None)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, before)
