"""`import` of real records, and `scan` of pages whose mentions 200 commits make stale."""

import json
import random
import re
import shutil

from tests.benchmarks.timing import measure, memory, timed, without_state
from tests.benchmarks.workload import call, commit

FILES, PAGES, MENTIONS, COMMITS = 3_000, 100, 20, 200
_PROSE = "It is called once for each request, and the settings say what it does on an error. " * 3


def run(workload, runs):
    stale_pages(workload, runs)
    import_of_keps(workload, runs)


def import_of_keps(workload, runs):
    work, repo = "`import` of kubernetes-sigs/kueue's KEPs", workload.folder / "kueue"
    if not workload.kueue:
        print(f"| {work} | not measured: give --kueue a full clone | | | |")
        return
    shutil.rmtree(repo, ignore_errors=True)
    call(workload.folder, "git", "clone", "-q", "--shared", workload.kueue.resolve(), repo)
    command = ("agent-journal", "import", "keps", "--format", "json")

    def afresh():
        call(repo, "git", "clean", "-qfd")
        without_state(repo)()

    timed(work, measure(repo, command, min(runs, 3), afresh), 60, '"change": "added"')
    memory("in that run", repo, command, afresh)


def stale_pages(workload, runs):
    repo, draw = workload.checkout("prose"), random.Random(0)
    size = len(workload.files)
    for n in range(size, FILES):
        copy, path = n // size, workload.files[n % size]
        file = repo / f"app{copy}" / path
        file.parent.mkdir(parents=True, exist_ok=True)
        text = (workload.source / path).read_text()
        file.write_text(re.sub(r"\b\w+_\w+|\b[A-Z][a-z]+[A-Z]\w+", rf"\g<0>{copy}", text))
    cited = [ref.split(":") for ref in workload.refs(PAGES * MENTIONS)]
    (repo / "docs").mkdir(exist_ok=True)
    for page in range(PAGES):
        own = enumerate(cited[page * MENTIONS : (page + 1) * MENTIONS])
        text = "".join(f"## Part {n}\n\nSee `{ref[n % 2]}`. {_PROSE}\n\n" for n, ref in own)
        (repo / f"docs/page{page}.md").write_text(f"# Page {page}\n\n{text}")
    commit(repo)
    gone = draw.sample(sorted({path for path, _ in cited[::2]}), COMMITS // 10)
    edited = [path for path in workload.files if path.as_posix() not in gone]
    for n in range(COMMITS):
        for file in [*draw.sample(edited, 3), f"docs/page{draw.randrange(PAGES)}.md"]:
            (repo / file).write_text((repo / file).read_text() + f"\n# edit {n}\n")
        if n % 10 == 0:
            (repo / gone[n // 10]).unlink()
        commit(repo)
    call(repo, "git", "gc", "-q")

    figure = measure(repo, ("agent-journal", "scan", "--format", "json"), min(runs, 3))
    findings = json.loads(figure.output)["findings"]
    assert set(gone) <= {finding["mention"] for finding in findings}
    timed(f"`scan`, {FILES:,} files and {PAGES} pages, {len(findings)} findings", figure, 30)
