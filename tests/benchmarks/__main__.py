"""`make bench`: whole-process times, as ratios to F. docs/performance.md gives the method."""

import argparse
import compileall
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from itertools import count
from pathlib import Path
from typing import NamedTuple

import agent_journal
from tests.benchmarks.workload import CITATIONS, ENV, Workload, call, commit

FLOOR = (sys.executable, "-c", "import click, pygit2")
DECAY = ("agent-journal", "decay", "--format", "json")
HOOK = (".git/hooks/pre-commit",)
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


def one_cited_file(workload, repo, runs):
    """A real edit to a cited function, in a file of the median size among cited ones."""
    functions = [ref for ref in workload.refs(3000) if ref.rpartition(":")[2].islower()]
    functions.sort(key=lambda ref: (workload.source / ref.partition(":")[0]).stat().st_size)
    path, _, name = functions[len(functions) // 2].partition(":")
    before = stage(repo, path, lambda text, n: text.replace(f"def {name}(", f"def {name}(new{n}, "))
    figure = measure(repo, HOOK, runs, before)
    call(repo, "git", "reset", "-q", "--hard")
    return figure


def small(workload, runs):
    repo = workload.repository(1000)
    time.sleep(SETTLE_SECONDS)
    timed("`decay`, 1,000 citations, warm", measure(repo, DECAY, runs), 2, '"checked": 1000')
    cold = measure(repo, DECAY, runs, without_cache(repo))
    timed("the same, no cache", cold, None, '"checked": 1000')
    theirs, docpin = workload.docpin(1000)
    peer = measure(theirs, (str(docpin), "check"), 3, exits=(0, 1))
    row(
        "`docpin check` on the same symbols, against that",
        peer.seconds / cold.seconds,
        "times",
        15,
        peer,
        True,
    )


def large(workload, runs):
    base = one_cited_file(workload, workload.repository(1000 * CITATIONS), runs)
    repo = workload.repository(10_000 * CITATIONS)
    time.sleep(SETTLE_SECONDS)
    idle = measure(repo, HOOK, runs, stage(repo, "NOTES.txt", lambda _, n: str(n)))
    timed("pre-commit, 10,000 entries, nothing cited is staged", idle, 1)
    call(repo, "git", "reset", "-q", "--hard")
    busy = timed(
        "the same, one cited file staged", one_cited_file(workload, repo, runs), 2, "drifted"
    )
    row("that, against its cost at 1,000 entries", busy.ratio / base.ratio, "times", 1.3)

    ref, sessions = workload.symbols[0], count()
    path = ref.partition(":")[0]

    def payload(event, **more):
        return lambda: json.dumps(
            {"hook_event_name": event, "session_id": str(next(sessions)), "cwd": str(repo), **more}
        )

    read = payload("PostToolUse", tool_name="Read", tool_input={"file_path": str(repo / path)})
    record = (
        "record",
        "--kind",
        "progress",
        "--note",
        "n",
        "--influence",
        f"codebase:decisive:{ref}",
    )
    for work, command, before, expect in (
        ("`why` a file", ("why", path), None, "d-0"),
        ("`search`", ("search", "queryset", "filter"), None, "snippet"),
        ("`search` for a word that every entry has", ("search", "callers"), None, "snippet"),
        ("`agent hook`, a cited file is read", ("agent", "hook"), read, "additionalContext"),
        ("`agent hook`, a session starts", ("agent", "hook"), payload("SessionStart"), "left out"),
        ("`record`", record, None, "recorded"),
    ):
        figure = measure(repo, ("agent-journal", *command), runs, before or (lambda: None))
        timed(f"{work}, 10,000 entries", figure, 2.5, expect)
    call(repo, "git", "clean", "-qfd")

    checked = '"checked": 30000'
    figures = [timed("`decay`, 30,000 citations, warm", measure(repo, DECAY, 5), 8, checked)]
    figures.append(
        timed("the same, no cache", measure(repo, DECAY, 3, without_cache(repo)), 40, checked)
    )
    figures.append(
        timed(
            "the same, a fresh clone's first run",
            measure(repo, DECAY, 3, without_state(repo)),
            40,
            checked,
        )
    )
    for file in workload.files:
        (repo / file).write_bytes(b"# changed\n" + (repo / file).read_bytes())
    commit(repo)
    changed = measure(repo, DECAY, 3, without_cache(repo))
    figures.append(timed("no cache, and every cited file has changed", changed, 80, checked))
    assert Counter(f["status"] for f in json.loads(changed.output)["findings"]) == {
        "passing": 30_000
    }
    row("the peak memory of those", max(figure.megabytes for figure in figures), "MB", 300)


def huge(workload, runs):
    figures = []
    for entries in (10_000, 100_000):
        repo = workload.repository(entries * CITATIONS)
        time.sleep(SETTLE_SECONDS)
        figures.append([measure(repo, DECAY, 3), measure(repo, DECAY, 3, without_cache(repo))])
        assert f'"checked": {entries * CITATIONS}' in figures[-1][1].output
    for state, few, many in zip(("warm", "no cache"), *figures, strict=True):
        work = f"`decay`, {state}, 100,000 entries against 10,000"
        row(f"{work}: time", many.ratio / few.ratio, "times", 12, many)
        row(f"{work}: memory", many.megabytes / few.megabytes, "times", 12)


def main():
    parts = {"small": small, "large": large, "huge": huge}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(parts)}; default: all")
    parser.add_argument("--runs", type=int, default=11)
    parser.add_argument("--folder", type=Path, help="keep the workload here")
    args = parser.parse_args()
    compileall.compile_dir(os.path.dirname(agent_journal.__file__), quiet=1)
    with tempfile.TemporaryDirectory() as scratch:
        folder = (args.folder or Path(scratch)).resolve()
        folder.mkdir(exist_ok=True)
        workload = Workload(folder)
        print(f"F is {measure(folder, FLOOR, args.runs).seconds * 1000:.0f} ms\n")
        print("| Work | Measured | Target | | Time |\n| --- | --- | --- | --- | --- |")
        for name in args.parts or parts:
            parts[name](workload, args.runs)


main()
