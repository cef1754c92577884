"""`site` at 1,000 and 10,000 entries, and its search in Chromium."""

import shutil
import statistics
import time

from tests.benchmarks.journal_size import QUESTION
from tests.benchmarks.timing import SETTLE_SECONDS, measure, memory, row, timed, without_state
from tests.benchmarks.workload import CITATIONS
from tests.support import browser

MAX_RUNS = 3
FRESH = "a fresh clone"
TARGETS = {FRESH: 25}
# Between two keys of someone who types 120 words a minute.
KEY_MILLISECONDS = 100


def run(workload, runs):
    out = workload.folder / "site"
    few, many = builds(workload, 1000, out, min(runs, MAX_RUNS)), builds(workload, 10_000, out, 1)
    for state in few:
        timed(f"`site`, 1,000 entries, {state}", few[state], TARGETS.get(state), '"entries": 1000,')
        assert '"entries": 10000,' in many[state].output
        ratio = many[state].ratio / few[state].ratio
        row("10,000 entries against that", ratio, "times", 12, many[state])
    if not browser.executable():
        print(f"| the site's search | not measured: {browser.MISSING} | | | |")
        return
    loading, keys = typing(out)
    row("the site's list of 10,000 entries loads", loading, "ms", None)
    row("a key typed into its search, the median", statistics.median(keys), "ms", None)
    row("the slowest key", max(keys), "ms", KEY_MILLISECONDS)


def builds(workload, entries, out, runs):
    """Every run writes all files into a new folder."""
    repo = workload.repository(entries * CITATIONS)
    command = ("agent-journal", "site", "--out", str(out))
    time.sleep(SETTLE_SECONDS)

    def warm():
        shutil.rmtree(out, ignore_errors=True)

    def fresh():
        warm()
        without_state(repo)()

    memory(f"`site`, {entries:,} entries, {FRESH}", repo, command, fresh)
    return {
        FRESH: measure(repo, command, runs, fresh),
        "warm": measure(repo, command, runs, warm),
    }


def typing(folder):
    """Processor time of the page's thread, with layout and painting: to load, and for each key."""
    with browser.chromium() as chromium:
        tab = chromium.new_page()
        tab.goto((folder / "index.html").as_uri())
        tools = tab.context.new_cdp_session(tab)
        tools.send("Performance.enable", {"timeDomain": "threadTicks"})

        def spent():
            tab.evaluate("new Promise((done) => requestAnimationFrame(() => setTimeout(done)))")
            metrics = tools.send("Performance.getMetrics")["metrics"]
            return 1000 * next(each["value"] for each in metrics if each["name"] == "TaskDuration")

        tab.goto((folder / "entries.html").as_uri())
        loading, keys = spent(), []
        tab.focus("#query")
        for key in QUESTION:
            before = spent()
            tab.keyboard.type(key)
            keys.append(spent() - before)
        assert "10,000 entries with some" in tab.inner_text("#count")
        return loading, keys
