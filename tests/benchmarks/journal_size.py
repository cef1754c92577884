"""The commands at 1,000, 10,000 and 100,000 entries."""

import json
import time
from collections import Counter

from tests.benchmarks import agent_hook
from tests.benchmarks.timing import (
    DECAY,
    HOOK,
    SETTLE_SECONDS,
    measure,
    memory,
    row,
    stage,
    timed,
    without_cache,
    without_state,
)
from tests.benchmarks.workload import CITATIONS, call, commit

# It has a typo, a word that no entry has, and words that every entry has.
QUESTION = "why do callers rely on the order of queryset fitlers in production?"
# Its matches lie outside the titles, so they are scored.
SENTENCE = "why does the migration autodetector behave as it does?"


def usual_function(workload):
    """A cited function, in a file of the median size among cited ones."""
    functions = [ref for ref in workload.refs(3000) if ref.rpartition(":")[2].islower()]
    functions.sort(key=lambda ref: (workload.source / ref.partition(":")[0]).stat().st_size)
    return functions[len(functions) // 2]


def one_cited_file(workload, repo, runs):
    path, _, name = usual_function(workload).partition(":")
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
    peer = measure(theirs, (str(docpin), "check"), 1, exits=(0, 1))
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

    agent_hook.run(repo, usual_function(workload), runs)
    ref = workload.symbols[0]
    path = ref.partition(":")[0]
    record = (
        "record",
        "--kind",
        "progress",
        "--note",
        "n",
        "--influence",
        f"codebase:decisive:{ref}",
    )
    for work, command, expect in (
        ("`why` a file", ("why", path), "d-0"),
        ("`search`", ("search", "queryset", "filter"), "snippet"),
        ("`search` for a word that every entry has", ("search", "callers"), "snippet"),
        ("`search`, a sentence that matches in the text", ("search", SENTENCE), '"summary"'),
        ("`search`, a partial match", ("search", QUESTION), '"match": "partial"'),
        ("`record`", record, "recorded"),
    ):
        figure = measure(repo, ("agent-journal", *command), runs)
        timed(f"{work}, 10,000 entries", figure, 2.5, expect)
    call(repo, "git", "clean", "-qfd")

    checked = '"checked": 30000'
    few = min(runs, 3)
    timed("`decay`, 30,000 citations, warm", measure(repo, DECAY, runs), 5, checked)
    status = measure(repo, ("agent-journal", "status", "--format", "json"), runs)
    timed("`status`, 10,000 entries, warm", status, 2.5, '"passing": 30000')
    cold = measure(repo, DECAY, few, without_cache(repo))
    timed("`decay`, 30,000 citations, no cache, nothing changed", cold, 20, checked)
    fresh = measure(repo, DECAY, few, without_state(repo))
    timed("the same, a fresh clone's first run", fresh, None, checked)
    for file in workload.files:
        (repo / file).write_bytes(b"# changed\n" + (repo / file).read_bytes())
    commit(repo)
    changed = measure(repo, DECAY, few, without_cache(repo))
    timed("the same, no cache, every cited file changed", changed, 45, checked)
    assert Counter(f["status"] for f in json.loads(changed.output)["findings"]) == {
        "passing": 30_000
    }
    memory("in that run", repo, DECAY, without_cache(repo))


def meaning(workload, runs):
    """It needs the extra `semantic`, and downloads the model into the workload's folder."""
    repo = workload.repository(10_000 * CITATIONS)
    time.sleep(SETTLE_SECONDS)
    search = ("env", f"XDG_CACHE_HOME={workload.folder}", "agent-journal", "search")
    call(repo, *search, "--fetch-model")
    figure = measure(repo, (*search, QUESTION), runs)
    timed("`search` by meaning, 10,000 entries, vectors cached", figure, 6, '"model": "')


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
