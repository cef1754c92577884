"""Workers change how long work takes, and never its result."""

import json
import os
import signal
import subprocess
import sys
import threading
import time
from contextlib import contextmanager

import pytest

from agent_journal import workers
from tests.support.repos import decision
from tests.support.texts import CRASHES_RUBY

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="a pool is forked only on Linux")
STARTS = ["fork", "spawn"]
FILES = 24
# A script with no `__main__` guard, whose work is handed over at once.
SCRIPT = """
import json, sys, threading
from agent_journal import Journal, workers

start, cpus, folder = sys.argv[1:]
print("started", file=sys.stderr)
if start == "spawn":
    threading.Thread(target=threading.Event().wait, daemon=True).start()
if start != "none":
    workers._SECONDS_BEFORE_FORK = workers._SECONDS_BEFORE_SPAWN = 0
    workers._MIN_ITEMS, workers.usable_cpus = 2, lambda: int(cpus)
else:
    workers._MIN_ITEMS = 10**9
answered, receive = [], workers.Worker.receive
workers.Worker.receive = lambda self: (receive(self), answered.append(self._cache))[0]
journal = Journal(".", progress=lambda *step: open("../steps", "a").write(f"{workers.is_worker} "))
result = journal.decay()
pooled = sorted({type(cache).__name__ for cache in answered if cache})
journal.site(out=folder)
print(json.dumps([result["findings"], pooled]))
"""


@contextmanager
def pool(monkeypatch, start):
    monkeypatch.setattr(workers, f"_SECONDS_BEFORE_{start.upper()}", 0)
    monkeypatch.setattr(workers, "_pool_size", lambda can_fork: 2)
    monkeypatch.setattr(threading, "active_count", lambda: 1 + (start == "spawn"))
    yield


def where(number):
    if workers.is_worker and number == 5:
        os.kill(os.getpid(), signal.SIGSEGV)
    with workers.time_limit(0.01):
        while workers.is_worker and number == 8:
            pass
    if number == 30:
        raise ValueError("thirty")
    return number, os.getpid()


@pytest.mark.parametrize("start", STARTS)
def test_a_crash_or_a_hang_costs_one_item(monkeypatch, start):
    with pool(monkeypatch, start):
        results = list(workers.each(where, range(20)))
    assert [number for number, _ in results] == list(range(20))
    assert [number for number, pid in results if pid == os.getpid()] == [5, 8]
    assert not any(os.path.exists(f"/proc/{pid}") for _, pid in results if pid != os.getpid())


def test_an_error_is_raised_in_the_caller(monkeypatch):
    with pool(monkeypatch, "fork"), pytest.raises(ValueError, match="thirty"):
        list(workers.each(where, range(20, 40)))


def test_work_is_done_here_if_no_worker_starts(monkeypatch):
    monkeypatch.setattr(sys, "executable", "false")
    with pool(monkeypatch, "spawn"):
        assert set(workers.each(where, [1] * 20)) == {(1, os.getpid())}


def test_few_items_start_no_pool(monkeypatch):
    with pool(monkeypatch, "fork"):
        assert set(workers.each(where, [1] * 15)) == {(1, os.getpid())}


@pytest.mark.parametrize("start", STARTS)
def test_the_guard_outlives_a_crash(monkeypatch, start):
    guard = workers.Guard(where)
    with pool(monkeypatch, start):
        assert [guard.survives(number) for number in (1, 5, 2, 8, 3)] == [1, 0, 1, 0, 1]
    guard._stop()


def test_the_number_of_workers_follows_the_usable_cpus():
    script = "import os; from agent_journal import workers as w; "
    script += "os.sched_setaffinity(0, [min(os.sched_getaffinity(0))]); print(w.usable_cpus())"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "1\n"


def test_a_large_process_is_not_forked(monkeypatch):
    monkeypatch.setattr(workers, "_ALL_MEGABYTES", 1)
    monkeypatch.setattr(workers, "_SECONDS_BEFORE_FORK", 0)
    assert set(workers.each(where, [1] * 20)) == {(1, os.getpid())}


def module(number, step):
    return (
        f"import {'web' if number % 5 == 0 else 'os'}\n# {'padding ' * 20}\n\n\n"
        f"def f{number}(a):\n    first = scale(a, {number})\n    second = shift(first, {step})\n"
        f"    return combine_{number}(first, second, limit=a)\n"
    )


def test_results_are_the_same_with_any_workers(repo, tmp_path):
    repo.commit({f"m{n}.py": module(n, 1) for n in range(FILES)} | {"a.rb": "def f\n  1\nend\n"})
    repo.add(*(decision(f"d{n}", f"m{n}.py:f{n}") for n in range(FILES)), decision("r", "a.rb:f"))
    repo.run("record", "constraint", "No web", "--id", "c", "--rule", "no import web")
    repo.commit()
    repo.git("mv", "m7.py", "moved.py")
    edits = {f"m{n}.py": module(n, 1 + n % 2) + "\n" for n in range(FILES) if n != 7}
    repo.commit(edits | {"a.rb": CRASHES_RUBY})
    script = tmp_path / "script.py"
    script.write_text(SCRIPT)
    seen = []
    for start, cpus in (("none", 1), ("fork", 1), ("fork", 3), ("spawn", 2)):
        (repo.path / ".git/journal/cache.sqlite").unlink(missing_ok=True)
        out = tmp_path / f"site-{start}-{cpus}"
        command = [sys.executable, script, start, str(cpus), out]
        done = subprocess.run(command, cwd=repo.path, capture_output=True, text=True)
        assert done.stderr == "started\n"
        findings, pooled = json.loads(done.stdout)
        assert pooled == ([] if start == "none" else ["Cache", "FileReader"])
        pages = {p.relative_to(out): p.read_bytes() for p in out.rglob("*") if p.is_file()}
        seen.append((findings, pages))
    assert all(each == seen[0] for each in seen)
    assert {"changed", "moved", "unchanged", "violated"} <= {f["reason"] for f in seen[0][0]}
    assert set((repo.path.parent / "steps").read_text().split()) == {"False"}


def running(group):
    listed = subprocess.check_output(["ps", "-eo", "pgid=,stat="], text=True).splitlines()
    return sum(int(pgid) == group and stat[0] != "Z" for pgid, stat in map(str.split, listed))


@pytest.mark.parametrize("start", STARTS)
@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL], ids=["ctrl-c", "killed"])
def test_no_process_is_left_behind(start, ending):
    script = (
        "import threading, time\nfrom agent_journal import workers\n"
        f"threading.active_count = lambda: {1 + (start == 'spawn')}\n"
        "workers._SECONDS_BEFORE_FORK = workers._SECONDS_BEFORE_SPAWN = 0\n"
        "for _ in workers.each(time.sleep, [0.02] * 10_000): print(flush=True)"
    )
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(
        [sys.executable, "-c", script], start_new_session=True, **pipes
    ) as caller:
        caller.stdout.readline()
        assert running(caller.pid) > 1
        (os.killpg if ending == signal.SIGINT else os.kill)(caller.pid, ending)
        caller.wait()
    # Nobody is left to end the workers of a killed caller, but they notice at their next answer.
    deadline = time.monotonic() + 10 * (ending == signal.SIGKILL)
    while running(caller.pid) and time.monotonic() < deadline:
        time.sleep(0.02)
    assert not running(caller.pid)
