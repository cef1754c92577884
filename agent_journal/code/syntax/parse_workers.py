"""Trying a text on its grammar in another process, before this one parses it.

Grammars have scanners written in C, and some texts crash them or send them into an endless loop.
That cannot be caught, so one worker, started on first need, takes the risk for all.
"""

from __future__ import annotations

import atexit
import contextlib
import gc
import os
import signal
import subprocess
import sys
import threading
from collections.abc import Callable
from functools import lru_cache
from importlib import import_module
from typing import IO, NamedTuple

from tree_sitter import Language, Parser

_SECONDS = 5.0  # of CPU time. Sound code takes a hundredth of these, and junk a tenth.
_SECONDS_PER_BYTE = 1e-4
_MAX_OPEN_FILES = 1024
_READY = b"."
_SERVE = "import sys; sys.path[:] = sys.argv[1:]; import {0} as worker; worker.serve(0, 1)"


class _Worker(NamedTuple):
    requests: IO[bytes]
    answers: IO[bytes]
    wait: Callable[[], object]


class _WorkerKeeper:
    """Starts the worker on first need, and again after it has died."""

    def __init__(self) -> None:
        self._worker: _Worker | None
        self.forget()

    def forget(self) -> None:
        """A forked process must not share its parent's worker."""
        self._lock = threading.Lock()
        self._worker = None

    def survives(self, grammar: Callable[[], object], text: bytes) -> bool:
        """True also where no process can be started: the parse is then as risky as it ever was."""
        request = f"{grammar.__module__} {grammar.__name__} {len(text)}\n".encode() + text
        with self._lock:
            # A worker that has waited for work may have been ended from outside.
            for _ in range(1 + (self._worker is not None)):
                try:
                    if (answer := self._ask(request)) is not None:
                        return answer
                except BaseException:
                    self.stop()  # or the next request would get this one's answer
                    raise
                self.stop()
            return False

    def stop(self) -> None:
        worker, self._worker = self._worker, None
        if worker:
            for close in (worker.answers.close, worker.requests.close, worker.wait):
                with contextlib.suppress(OSError):
                    close()

    def _ask(self, request: bytes) -> bool | None:
        """None if the worker dies."""
        try:
            worker = self._worker = self._worker or _start()
        except OSError:
            return True
        with contextlib.suppress(OSError):
            worker.requests.write(request)
            worker.requests.flush()
            return worker.answers.read(1) == _READY or None
        return None


def _start() -> _Worker:
    # A fork costs far less than a new interpreter, but is not safe beside other threads.
    worker = _fork() if hasattr(os, "fork") and threading.active_count() == 1 else _spawn()
    if worker.answers.read(1) != _READY:
        worker.wait()
        raise OSError("the worker did not start")
    return worker


def _fork() -> _Worker:
    (their_input, requests), (answers, their_output) = os.pipe(), os.pipe()
    if (pid := os.fork()) == 0:
        try:
            gc.disable()  # No finaliser of the parent's objects may run here.
            low, high = sorted([their_input, their_output])
            # A pipe or a lock that stayed open here would keep others waiting.
            for first, stop in ((0, low), (low + 1, high), (high + 1, high + _MAX_OPEN_FILES)):
                os.closerange(first, stop)
            serve(their_input, their_output)
        finally:
            os._exit(0)
    os.close(their_input)
    os.close(their_output)
    return _Worker(os.fdopen(requests, "wb"), os.fdopen(answers, "rb"), lambda: os.waitpid(pid, 0))


def _spawn() -> _Worker:
    folders = filter(os.path.isabs, sys.path)
    command = [sys.executable or "", "-I", "-c", _SERVE.format(__name__), *folders]
    pipe = subprocess.PIPE
    process = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL)
    assert process.stdin is not None and process.stdout is not None
    return _Worker(process.stdin, process.stdout, process.wait)


def serve(requests: int, answers: int) -> None:
    """The worker: parse each text that comes, and say so."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if sys.platform != "win32":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        signal.signal(signal.SIGPROF, signal.SIG_DFL)
    languages: dict[tuple[str, str], Language] = {}
    with open(requests, "rb") as stream:
        while os.write(answers, _READY) and (header := stream.readline()):
            module, name, size = header.decode().split()
            if (module, name) not in languages:
                languages[module, name] = Language(getattr(import_module(module), name)())
            text = stream.read(int(size))
            if sys.platform != "win32":
                signal.setitimer(signal.ITIMER_PROF, _SECONDS + _SECONDS_PER_BYTE * len(text))
            Parser(languages[module, name]).parse(text)


_keeper = _WorkerKeeper()
atexit.register(_keeper.stop)
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_keeper.forget)


@lru_cache(maxsize=4)
def survives(grammar: Callable[[], object], text: bytes) -> bool:
    """Whether parsing a text comes to an end, and leaves the process alive."""
    return _keeper.survives(grammar, text)
