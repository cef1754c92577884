"""How a row of the benchmark is measured and printed."""

import contextlib
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from itertools import count
from pathlib import Path
from typing import NamedTuple

from tests.benchmarks.workload import ENV, call

FLOOR = (sys.executable, "-c", "import click, pygit2")
DECAY = ("agent-journal", "decay", "--format", "json")
HOOK = (".git/hooks/pre-commit",)
MOST_MEGABYTES = 400
SETTLE_SECONDS = 3  # until the cache trusts the timestamps of new records

# A child's peak memory starts at its parent's size, so a small process has to be the parent.
STOPWATCH = """
import os, sys, time
start = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[2], sys.argv[2:], os.environ), 0)
told = time.perf_counter() - start, usage.ru_maxrss, os.waitstatus_to_exitcode(status)
print(*told, file=open(sys.argv[1], "w"))
"""


class Figure(NamedTuple):
    seconds: float
    ratio: float  # to F
    megabytes: float
    output: str


def once(repo, command, stdin, exits):
    with tempfile.NamedTemporaryFile("r") as result, tempfile.TemporaryFile("w+") as output:
        stopwatch = (sys.executable, "-ISc", STOPWATCH, result.name, *command)
        subprocess.run(
            stopwatch, cwd=repo, env=ENV, input=stdin, text=True, stdout=output, stderr=output
        )
        seconds, peak, status = result.read().split()
        output.seek(0)
        said = output.read()
    if int(status) not in exits:
        sys.exit(f"{command} exited {status}: {said[-2000:]}")
    return float(seconds), int(peak) / (2**20 if sys.platform == "darwin" else 2**10), said


def memory(work, repo, command, before):
    """The peak of all of a command's processes together, with shared pages counted once."""
    if sys.platform != "linux":
        return
    before()
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, cwd=repo, env=ENV, start_new_session=True, **quiet) as process:
        peak = 0
        while process.poll() is None:
            pids = (int(name) for name in os.listdir("/proc") if name.isdigit())
            peak = max(peak, sum(_kilobytes(pid, process.pid) for pid in pids))
            time.sleep(0.01)
    assert process.returncode == 0, command
    row(f"memory of all processes, {work}", peak / 1024, "MB", MOST_MEGABYTES)


def _kilobytes(pid, session):
    with contextlib.suppress(OSError):
        if os.getsid(pid) == session:
            rollup = Path(f"/proc/{pid}/smaps_rollup").read_text()
            return sum(map(int, re.findall(r"^Pss: +(\d+)", rollup, re.MULTILINE)))
    return 0


def measure(repo, command, runs, before=lambda: None, exits=(0,)):
    """The median of `runs` after one more to warm up. F is taken between them."""
    taken, floors = [], []
    for _ in range(runs + 1):
        taken.append(once(repo, command, before() or "", exits))
        floors += [once(repo, FLOOR, "", (0,))[0] for _ in range(1 if runs > 5 else 3)]
    seconds = statistics.median(run[0] for run in taken[1:])
    peak = max(run[1] for run in taken[1:])
    return Figure(seconds, seconds / statistics.median(floors), peak, taken[-1][2])


def row(work, value, unit, target, figure=None, at_least=False):
    verdict = (
        ""
        if target is None
        else "met"
        if (value >= target if at_least else value <= target)
        else "MISSED"
    )
    goal = "" if target is None else f"{target:g} {unit}"
    time_taken = f"{figure.seconds * 1000:,.0f} ms" if figure else ""
    measured = f"{value:.{2 if value < 10 else 0}f} {unit}"
    print(f"| {work} | {measured} | {goal} | {verdict} | {time_taken} |", flush=True)


def timed(work, figure, target, expect=""):
    """A figure counts only if the run did the work."""
    assert expect in figure.output, f"{work}: {expect!r} is not in {figure.output[:500]!r}"
    row(work, figure.ratio, "F", target, figure)
    return figure


def without_cache(repo):
    return lambda: (repo / ".git/journal/cache.sqlite").unlink(missing_ok=True)


def without_state(repo):
    return lambda: shutil.rmtree(repo / ".git/journal", ignore_errors=True)


def stage(repo, path, edit):
    """Each run stages new content, as each commit does, so nothing about it is cached."""
    original, numbers = (repo / path).read_text() if (repo / path).exists() else "", count()

    def before():
        (repo / path).write_text(edit(original, next(numbers)))
        call(repo, "git", "add", path)

    return before
