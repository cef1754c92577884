"""Starts git, for one command or for many questions, and the user's editor and pager."""

from __future__ import annotations

import contextlib
import io
import os
import signal
import subprocess
import threading
import weakref
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import IO, cast

from agent_journal.model.errors import MachineError

_PAGER_DEFAULTS = {"LESS": "FRX", "LV": "-c"}
_NOT_STARTED = (126, 127)  # what a shell exits with

Done = subprocess.CompletedProcess[bytes]


def run_git(args: tuple[str, ...], cwd: str, env: dict[str, str]) -> Done:
    return start_git(args, cwd, env)()


def start_git(
    args: tuple[str, ...], cwd: str, env: dict[str, str], stdin: bytes = b""
) -> Callable[[], Done]:
    """Start a command, and give a function that waits for its end."""
    pipe = subprocess.PIPE
    try:
        process = subprocess.Popen(
            ("git", *args), cwd=cwd, env=env, stdin=pipe, stdout=pipe, stderr=pipe
        )
    except FileNotFoundError:
        cause = "git is not on PATH" if os.path.isdir(cwd) else f"{cwd} no longer exists"
        raise MachineError(cause) from None

    def wait() -> Done:
        try:
            output, errors = process.communicate(stdin)
        finally:
            _end(process)
        return subprocess.CompletedProcess(args, process.returncode, output, errors)

    return wait


def error_message(done: Done) -> str:
    return " ".join(done.stderr.decode(errors="replace").split()).removeprefix("fatal: ")


class Batch:
    """A git command that stays running, and answers one question after another.

    It starts with the first question, and again with the first one after `close`.
    """

    def __init__(self, args: tuple[str, ...], cwd: str, env: dict[str, str]) -> None:
        self._command = ("git", *args)
        self._cwd = cwd
        self._env = env | {"GIT_FLUSH": "1"}
        self._stop: Callable[[], object] = lambda: None
        self._owner = os.getpid()

    def __reduce__(self) -> tuple[object, ...]:
        return Batch, (self._command[1:], self._cwd, self._env)

    def close(self) -> None:
        self._stop()
        self.__dict__.pop("_pipes", None)

    def ask(self, question: bytes) -> io.BufferedReader:
        """Where to read the answer. That is empty if git has exited."""
        if self._owner != os.getpid():  # A forked worker starts a command of its own.
            self._owner = os.getpid()
            self.__dict__.pop("_pipes", None)
        questions, answers = self._pipes
        with contextlib.suppress(BrokenPipeError):
            questions.write(question)
        return answers

    @cached_property
    def _pipes(self) -> tuple[IO[bytes], io.BufferedReader]:
        pipe, nowhere = subprocess.PIPE, subprocess.DEVNULL
        process = subprocess.Popen(
            self._command, 0, cwd=self._cwd, env=self._env, stdin=pipe, stdout=pipe, stderr=nowhere
        )
        self._stop = weakref.finalize(self, _end, process)
        assert process.stdin is not None
        return process.stdin, io.BufferedReader(cast("io.RawIOBase", process.stdout))


def _end(process: subprocess.Popen[bytes]) -> None:
    with process:
        process.kill()


def edit(command: str, path: str) -> int:
    """Run the editor as git does, and give its exit code."""
    with _ignoring_ctrl_c():
        return subprocess.run(["sh", "-c", f'{command} "$@"', command, path]).returncode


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
