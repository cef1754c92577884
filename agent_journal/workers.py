"""Worker processes, which spread long work over the CPUs and take the risk of a crashing grammar.

A worker is a fork where that is safe. Beside other threads, or without `fork`, it is a new
interpreter that gets its work pickled. That one loads this package and never the user's script, as
`multiprocessing` would. No result depends on a worker: what it fails to do is done in the caller.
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
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import pairwise
from typing import IO, Any, Generic, NoReturn, Protocol, TypeVar

from agent_journal.model.wording import Progress

Item = TypeVar("Item")
Result = TypeVar("Result")
Learned = TypeVar("Learned")

_ALL_MEGABYTES, _WORKER_MEGABYTES = 400, 70
_MIN_ITEMS = 16
# Work is handed over once it has taken this much CPU time, and the rest promises to take as much.
_SECONDS_BEFORE_FORK, _SECONDS_BEFORE_SPAWN = 0.04, 0.4
_PIPE_BYTES = 2**20  # lets a worker run ahead while the caller waits for another one
_MAX_OPEN_FILES = 1024
_SERVE = f"import sys; sys.path[:] = sys.argv[1:]; import {__name__} as w; w.serve_spawned()"

is_worker = False


class Failed(Exception):
    """The worker died, or its function raised."""


class Learner(Protocol[Learned]):
    """A cache that is filled along the way. What a worker's copy learns goes to the caller's."""

    def start_in_worker(self) -> None: ...

    def take_learned(self) -> Learned: ...

    def add_learned(self, learned: Learned) -> None: ...


def each(
    function: Callable[[Item], Result], items: Sequence[Item], cache: Learner[Any] | None = None
) -> Iterator[Result]:
    """Like `map`. Short work is done here, and the rest of long work by a pool of workers.

    So `function` must have no effect but on `cache`, and its results must be picklable. Loop
    over the call itself: the pool then ends with the loop, also where an exception ends that.
    """
    # The system libraries of macOS, SQLite among them, are not safe to use in a fork.
    can_fork = sys.platform == "linux" and threading.active_count() == 1
    enough, spent = _SECONDS_BEFORE_FORK if can_fork else _SECONDS_BEFORE_SPAWN, 0.0
    for done, item in enumerate(items):
        left = len(items) - done
        if left >= _MIN_ITEMS and spent * min(1, left / (done or 1)) >= enough and not is_worker:
            yield from _in_pool(function, items[done:], cache, can_fork)
            return
        start = _cpu_seconds()
        result = function(item)
        spent += _cpu_seconds() - start
        yield result


def _cpu_seconds() -> float:
    """Of this thread, and of the git commands that have ended."""
    return time.thread_time() + sum(os.times()[2:4])


def _in_pool(
    function: Callable[[Item], Result],
    items: Sequence[Item],
    cache: Learner[Any] | None,
    can_fork: bool,
) -> Iterator[Result]:
    """Of `size` workers, each takes every `size`th item, so that results come in order."""
    if (size := _pool_size(can_fork)) < 1:
        yield from map(function, items)
        return
    pool: dict[int, Worker[Item, Result]] = {}

    def start(first: int) -> None:
        # If none can be started, as at a limit on processes, its share is done here.
        with contextlib.suppress(OSError):
            pool[first % size] = Worker(function, items[first::size], cache, can_fork=can_fork)

    try:
        for first in range(size):
            start(first)
        for number, item in enumerate(items):
            if worker := pool.get(number % size):
                try:
                    yield worker.receive()
                    continue
                except Failed:
                    pool.pop(number % size).stop()
                    start(number + size)
            yield function(item)
        while pool:
            pool.popitem()[1].stop(at_once=False)
    finally:
        for worker in pool.values():
            worker.stop()


class Guard:
    """Tries a single risky call in a worker, which is started on first need and then stays."""

    def __init__(self, function: Callable[[Any], object]) -> None:
        self._function = function
        self._worker: Worker[Any, object] | None
        self._forget()
        atexit.register(self._stop)
        if hasattr(os, "register_at_fork"):
            os.register_at_fork(after_in_child=self._forget)

    def survives(self, item: object) -> bool:
        """True also where no process can be started: the call is then as risky as it ever was."""
        with self._lock:
            # A worker that has waited for work may have been ended from outside.
            for _ in range(1 + (self._worker is not None)):
                try:
                    can_fork = hasattr(os, "fork") and threading.active_count() == 1
                    self._worker = self._worker or Worker(self._function, can_fork=can_fork)
                    self._worker.send(item)
                    self._worker.receive()
                except OSError:
                    return True
                except Failed:
                    self._stop()
                except BaseException:
                    self._stop()  # or the next call would get this one's answer
                    raise
                else:
                    return True
            return False

    def _stop(self) -> None:
        worker, self._worker = self._worker, None
        if worker:
            worker.stop()

    def _forget(self) -> None:
        self._lock = threading.Lock()
        self._worker = None


def only_here(progress: Progress) -> Progress:
    """A fork has a copy of the user's callback, and must not call it."""
    return lambda label, done, total: None if is_worker else progress(label, done, total)


def _pool_size(can_fork: bool) -> int:
    """As many as there are CPUs and memory for. A fork soon has a copy of most of its caller."""
    own = 0
    with contextlib.suppress(OSError), open("/proc/self/status") as file:
        own = sum(int(line.split()[1]) for line in file if line.startswith("RssAnon:")) // 1024
    per_worker = max(_WORKER_MEGABYTES, own * 3 // 4 if can_fork else 0)
    return min(usable_cpus(), (_ALL_MEGABYTES - own) // per_worker)


def usable_cpus() -> int:
    """Those that the process may run on, or fewer under the quota of a container."""
    count = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    with contextlib.suppress(OSError, ValueError), open("/sys/fs/cgroup/cpu.max") as file:
        quota, period = map(int, file.read().split())
        count = min(count, -(-quota // period))
    return count


class Worker(Generic[Item, Result]):
    """Applies `function` to `items` or, without any, to what it is sent. Raises OSError."""

    def __init__(
        self,
        function: Callable[[Item], Result],
        items: Sequence[Item] | None = None,
        cache: Learner[Any] | None = None,
        *,
        can_fork: bool,
    ) -> None:
        self._cache = cache
        self._requests: IO[bytes]
        self._answers: IO[bytes]
        self._wait: Callable[[], object]
        self._kill: Callable[[], object]
        job = partial(_serve, function, items, cache)
        try:
            if can_fork:
                self._fork(job, is_lasting=items is None)
            else:
                self._spawn(_pickled(job))
            if not self._answers.read(1):
                raise OSError("the worker did not start")
        except BaseException:
            if hasattr(self, "_wait"):
                self.stop()
            raise

    def send(self, item: Item) -> None:
        with contextlib.suppress(OSError):  # `receive` will tell that it has died.
            self._requests.write(_pickled(item))
            self._requests.flush()

    def receive(self) -> Result:
        """The next result. Raises Failed."""
        result: Result
        for result, learned in _unpickled(self._answers):
            if self._cache:
                self._cache.add_learned(learned)
            return result
        raise Failed

    def stop(self, *, at_once: bool = True) -> None:
        kill = [self._kill] if at_once else []
        for step in (*kill, self._answers.close, self._requests.close, self._wait):
            with contextlib.suppress(OSError):
                step()

    def _fork(self, job: Callable[[int, int], NoReturn], is_lasting: bool) -> None:
        (their_input, requests), (answers, their_output) = os.pipe(), os.pipe()
        self._requests, self._answers = open(requests, "wb"), open(answers, "rb")  # noqa: SIM115
        if sys.platform == "linux":
            import fcntl

            with contextlib.suppress(OSError):
                fcntl.fcntl(answers, fcntl.F_SETPIPE_SZ, _PIPE_BYTES)
        try:
            if (pid := os.fork()) == 0:
                try:
                    gc.freeze()  # No finaliser of the caller's objects may run here.
                    os.close(requests)
                    os.close(answers)
                    if is_lasting:  # A pipe or a lock that it held open would keep others waiting.
                        _close_files_but(their_input, their_output)
                    job(their_input, their_output)
                finally:
                    os._exit(1)
            self._kill, self._wait = partial(os.kill, pid, 9), partial(os.waitpid, pid, 0)
        finally:
            os.close(their_input)
            os.close(their_output)

    def _spawn(self, job: bytes) -> None:
        command = [sys.executable or "", "-I", "-c", _SERVE, *filter(os.path.isabs, sys.path)]
        pipe = subprocess.PIPE
        process = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL)
        assert process.stdin is not None and process.stdout is not None
        self._requests, self._answers = process.stdin, process.stdout
        self._kill, self._wait = process.kill, process.wait
        self._requests.write(job)
        self._requests.flush()


def serve_spawned() -> None:
    gc.set_threshold(100_000)
    with open(0, "rb", closefd=False) as stream:
        next(_unpickled(stream))(os.dup(0), os.dup(1))


def _serve(
    function: Callable[[Item], object],
    items: Iterable[Item] | None,
    cache: Learner[Any] | None,
    requests: int,
    answers: int,
) -> NoReturn:
    """A worker's whole life. It ends at the first error, as when its caller has gone."""
    global is_worker
    is_worker = True
    try:
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # The caller gets it too, and ends us.
        for standard in {0, 1, 2} - {requests, answers}:
            os.dup2(os.open(os.devnull, os.O_RDWR), standard)
        if sys.platform != "win32":
            import resource

            resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
            for number in (signal.SIGPROF, signal.SIGTERM, signal.SIGSEGV):
                signal.signal(number, signal.SIG_DFL)
        if cache:
            cache.start_in_worker()
        with open(requests, "rb") as asked, open(answers, "wb") as stream:
            os.write(answers, b".")
            for item in _unpickled(asked) if items is None else items:
                stream.write(_pickled((function(item), cache and cache.take_learned())))
                stream.flush()
        _close_files_but()  # That ends the git commands which were started here.
        while sys.platform != "win32":
            os.wait()  # raises when none is left
    finally:
        os._exit(0)


@contextlib.contextmanager
def time_limit(seconds: float) -> Iterator[None]:
    """In a worker, it dies after so much CPU time, even inside C. Windows has no such timer."""
    if not is_worker or sys.platform == "win32":
        yield
        return
    signal.setitimer(signal.ITIMER_PROF, seconds)
    yield
    signal.setitimer(signal.ITIMER_PROF, 0)


def _close_files_but(*kept: int) -> None:
    bounds = [-1, *sorted(kept), max(kept, default=0) + _MAX_OPEN_FILES]
    for before, after in pairwise(bounds):
        os.closerange(before + 1, after)


def _pickled(value: object) -> bytes:
    import pickle

    try:
        return pickle.dumps(value, pickle.HIGHEST_PROTOCOL)
    except (pickle.PicklingError, AttributeError, TypeError) as error:
        raise OSError(f"it cannot be sent to another process: {error}") from error


def _unpickled(stream: IO[bytes]) -> Iterator[Any]:
    """Until the stream ends, perhaps in the middle of a value. Only our own processes write it."""
    import pickle

    with contextlib.suppress(EOFError, OSError, pickle.UnpicklingError):
        while True:
            yield pickle.load(stream)
