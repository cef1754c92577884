"""Layers and cycles: Django beside import-linter, RxJS beside dependency-cruiser, and the hook."""

import json
import shutil
from itertools import cycle, islice

from tests.benchmarks import rules
from tests.benchmarks.timing import DECAY, HOOK, measure, row, stage, timed, without_cache
from tests.benchmarks.workload import call, commit

LAYERS = ("contrib", "views", "forms | template", "db", "core", "utils")
CONTRACTS = """\
[importlinter]
root_package = django
[importlinter:contract:layers]
name = layers
type = layers
containers = django
layers = {}
[importlinter:contract:cycles]
name = cycles
type = acyclic_siblings
ancestors = django
depth = 0
""".format("".join(f"\n  {layer}" for layer in LAYERS))

NPM_PACKAGES = ("rxjs@7.8.2", "dependency-cruiser@17.4.3", "typescript@5.9.3")
CRUISER = {
    "forbidden": [{"name": "cycle", "from": {}, "to": {"circular": True}}],
    "options": {"tsPreCompilationDeps": True},
}

FORMS = (
    *rules.FORMS,
    "no import old{n} in {folder} indirectly",
    "layers scripts/s{n}.py > {folder} ignoring types",
    "no cycle between scripts/s{n}.py {folder} ignoring tests",
    "change {folder} needs scripts/s{n}.py",
)
EDITED = "django/db/utils.py"


def against_import_linter(workload, runs):
    layers = " > ".join("django/" + layer.replace("| ", "| django/") for layer in LAYERS)
    repo = rules.with_rules(workload, "chains", [f"layers {layers}", "no cycle between django/*"])
    (repo / ".importlinter").write_text(CONTRACTS)
    peer = measure(repo, ("lint-imports", "--no-cache"), runs, exits=(1,))
    assert "0 kept, 2 broken" in peer.output, peer.output
    change = stage(repo, EDITED, lambda text, n: f"{text}X = {n}\n")

    def new_commit():
        change()
        call(repo, "git", "commit", "-qnm", "bench")

    for work, before, target in (
        ("no cache", without_cache(repo), 1),
        ("a commit", new_commit, 0.5),
    ):
        ours = measure(repo, DECAY, runs, before)
        assert ours.output.count('"violated"') == 2, ours.output
        timed(f"`layers` and `no cycle` on Django, {work}", ours, None)
        row(
            "that, against `lint-imports --no-cache`",
            ours.ratio / peer.ratio,
            "times",
            target,
            peer,
        )


def against_dependency_cruiser(workload, runs):
    if not shutil.which("npm"):
        print("| `no cycle` on RxJS | not run: it needs npm | | | |")
        return
    tools, repo = workload.folder / "npm", workload.folder / "rxjs"
    call(workload.folder, "npm", "install", "--ignore-scripts", "--prefix", tools, *NPM_PACKAGES)
    shutil.rmtree(repo, ignore_errors=True)
    shutil.copytree(tools / "node_modules/rxjs/src", repo / "src")
    (repo / ".dependency-cruiser.json").write_text(json.dumps(CRUISER))
    call(repo, "git", "init", "-q")
    call(repo, "agent-journal", "record", "constraint", "No cycles", "--rule", "no cycle in src")
    commit(repo)
    call(repo, "git", "gc", "-q")
    peer = measure(repo, (str(tools / "node_modules/.bin/depcruise"), "src"), min(runs, 3))
    assert "warn cycle" in peer.output, peer.output
    ours = measure(repo, DECAY, runs, without_cache(repo))
    timed("`no cycle` on RxJS, no cache", ours, None, '"violated"')
    row("that, against dependency-cruiser", ours.ratio / peer.ratio, "times", 0.2, peer)


def in_the_hook(workload, runs):
    folders = sorted({"/".join(path.parts[:2]) for path in workload.files if len(path.parts) > 2})
    pairs = islice(zip(cycle(FORMS), cycle(["django", *folders])), 200)
    sentences = [form.format(n=n, folder=folder) for n, (form, folder) in enumerate(pairs)]
    repo = rules.with_rules(workload, "chains-200", sentences)
    (repo / "scripts").mkdir()
    for number in range(200):
        (repo / f"scripts/s{number}.py").write_text("import django\n")
    commit(repo)
    for work, path, line, expect in (
        ("an edit", EDITED, "X", ""),
        ("a new import from outside", EDITED, "import json; X", ""),
        ("a new import of a module", EDITED, "import django.shortcuts; X", ""),
        ("a new file", "django/db/new.py", "import django.db; X", ""),
        ("an import that closes chains", EDITED, "import old5; X", "indirectly"),
    ):
        before = stage(repo, path, lambda text, n, line=line: f"{text}{line} = {n}\n")
        figure = measure(repo, HOOK, runs, before)
        timed(f"pre-commit, 200 rules of all forms, {work}", figure, 2, expect)
        assert bool(figure.output) == bool(expect), figure.output
        call(repo, "git", "reset", "-q", "--hard")


def run(workload, runs):
    against_import_linter(workload, runs)
    against_dependency_cruiser(workload, runs)
    in_the_hook(workload, runs)
