"""The language server while someone types. Needs Linux."""

import re
import statistics
import time
from pathlib import Path

from agent_journal.lsp.server import DEBOUNCE_SECONDS
from tests.benchmarks import rules
from tests.benchmarks.journal_size import usual_function
from tests.benchmarks.timing import FLOOR, SETTLE_SECONDS, Figure, once, row
from tests.benchmarks.workload import CITATIONS, ENV
from tests.support.lsp_client import editing

EDITS = 5000
LARGE = "django/db/models/query.py:QuerySet.filter"


def run(workload, runs):
    repo = workload.repository(10_000 * CITATIONS)
    rules.add_rules(repo, rules.mixed_sentences(workload))
    time.sleep(SETTLE_SECONDS)
    latency(repo, usual_function(workload), runs)
    memory(workload.repository(1000 * CITATIONS), usual_function(workload))


def latency(repo, usual, runs):
    def measure(work, target, step, prepare=lambda number: None, less=0.0):
        taken, floors = [], []
        for number in range(runs + 1):
            prepare(number)
            start = time.perf_counter()
            step(number)
            taken.append(time.perf_counter() - start - less)
            floors.append(once(repo, FLOOR, "", (0,))[0])
        seconds = statistics.median(taken[1:])
        row(work, seconds / statistics.median(floors), "F", target, Figure(seconds, 0, 0, ""))

    def one_file(editor, ref, size):
        path, name = ref.partition(":")[0], re.split("[:.]", ref)[-1]
        editor.open(path)
        original, signature = editor.texts[path], f"def {name}("
        assert editor.diagnostics(path) == []

        def edit(number, more="", alarms={3}):  # noqa: B006
            editor.type(path, original.replace(signature, f"{signature}new{number}, ") + more)
            assert {severity for *_, severity in editor.alarms(path)} == alarms

        def break_rule(number):
            edit(number, "import lib0\n", {1, 3})

        def hover(number):
            assert "chosen" in editor.hover(path, signature)

        wait = {"less": DEBOUNCE_SECONDS}
        measure(
            f"editor, 10,000 entries and 200 rules, {size}: drift, after the debounce",
            1,
            edit,
            **wait,
        )
        measure("the same, and a broken rule", 1, break_rule, **wait)
        measure("a hover, after an edit", 0.3, hover, edit)

        def save(number):
            editor.save(path)
            hover(number)

        measure("a hover, right after a save", None, save, edit)
        editor.type(path, original)
        editor.save(path)
        editor.close(path)

    with editing(repo, env=ENV) as editor:
        one_file(editor, usual, "a usual file")
        one_file(editor, LARGE, "a file of 2,700 lines")


def memory(repo, ref):
    """A request after each edit has it checked without waiting for the debounce."""
    path, _, name = ref.partition(":")
    with editing(repo, env=ENV) as editor:
        editor.open(path)
        original, signature = editor.texts[path], f"def {name}("
        for number in range(1, EDITS + 1):
            editor.type(path, original.replace(signature, f"{signature}new{number}, "))
            assert "drifted" in editor.hover(path, signature)
            if number in (EDITS // 10, EDITS // 2, EDITS):
                status = Path(f"/proc/{editor.process.pid}/status").read_text()
                megabytes = int(re.search(r"VmHWM:\s*(\d+)", status)[1]) / 1024
                row(f"editor, most memory after {number:,} edits", megabytes, "MB", None)
