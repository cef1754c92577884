"""A git command that stays running, and answers one question after another."""

from __future__ import annotations

import contextlib
import io
import os
import subprocess
import weakref
from collections.abc import Callable
from functools import cached_property
from typing import IO, cast


class Batch:
    """It starts with the first question, and again with the first one after `close`."""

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
