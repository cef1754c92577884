"""Rules on Django's source, beside import-linter on the same contracts."""

import json
import re
import time
from itertools import cycle, islice

from tests.benchmarks.timing import (
    DECAY,
    HOOK,
    SETTLE_SECONDS,
    measure,
    row,
    stage,
    timed,
    without_cache,
)
from tests.benchmarks.workload import call, commit

# What must not import what. Together they cover nearly every file, and some are broken.
CONTRACTS = [
    ("django.db", "django.contrib"),
    ("django.utils", "django.db"),
    ("django.core", "django.contrib"),
    ("django.forms", "django.views"),
    ("django.template", "django.contrib"),
    ("django.http", "django.db"),
    ("django.contrib", "django.test"),
    ("django.views", "django.contrib"),
    ("django.conf", "django.db"),
    ("django.urls", "django.template"),
]
FORMS = (
    "no import lib{n} django/contrib/flatpages/views.py in {folder} except **/flatpages",
    "no import django.legacy{n} in {folder}",
    "no text legacy_call_{n}( in {folder}",
    r"no match \bunsafe_{n}\w*\( in {folder}/**/*.py",
    "no use django.conf.legacy_{n} in {folder}",
    "no call subprocess.unsafe_{n} with shell=True in {folder}",
    "no path {folder}/**/old_{n}.py",
)


def mixed_sentences(workload):
    """200 rules that hold, of five forms, over each folder and over the whole."""
    folders = sorted({"/".join(path.parts[:2]) for path in workload.files if len(path.parts) > 2})
    pairs = islice(zip(cycle(FORMS), cycle(["django", *folders])), 200)
    return [form.format(n=n, folder=folder) for n, (form, folder) in enumerate(pairs)]


def add_rules(repo, sentences):
    entries = (
        {"id": f"c-{n}", "kind": "constraint", "statement": f"Rule {n}", "rules": [sentence]}
        for n, sentence in enumerate(sentences)
    )
    call(repo, "agent-journal", "record", "--from", "-", stdin="\n".join(map(json.dumps, entries)))
    commit(repo)


def with_rules(workload, name, sentences):
    repo = workload.checkout(name)
    add_rules(repo, sentences)
    call(repo, "git", "gc", "-q")
    call(repo, "agent-journal", "hooks", "install")
    time.sleep(SETTLE_SECONDS)
    return repo


def over_all_of_django(workload, runs):
    repo = with_rules(workload, "rules-1", ["no import asgiref in django"])
    (repo / ".importlinter").write_text(
        "[importlinter]\nroot_package = django\ninclude_external_packages = true\n"
        "[importlinter:contract:0]\nname = c-0\ntype = forbidden\nsource_modules = django\n"
        "forbidden_modules = asgiref\nallow_indirect_imports = true\n"
    )
    for state, before, flags, target in (
        ("no cache", without_cache(repo), ("--no-cache",), 1),
        ("warm", lambda: None, (), 0.5),
    ):
        peer = measure(repo, ("lint-imports", *flags), runs, exits=(1,))
        ours = measure(repo, DECAY, runs, before)
        assert "c-0 BROKEN" in peer.output and '"violated"' in ours.output, peer.output
        work = f"a rule over all of Django, against import-linter, {state}"
        row(work, ours.seconds / peer.seconds, "times", target, ours)


def against_import_linter(workload, runs):
    sentences = [f"no import {bad} in {source.replace('.', '/')}" for source, bad in CONTRACTS]
    repo = with_rules(workload, "rules-10", sentences)
    config = "[importlinter]\nroot_package = django\n" + "".join(
        f"[importlinter:contract:{n}]\nname = c-{n}\ntype = forbidden\nsource_modules = {source}\n"
        f"forbidden_modules = {bad}\nallow_indirect_imports = true\n"
        for n, (source, bad) in enumerate(CONTRACTS)
    )
    (repo / ".importlinter").write_text(config)
    peer = measure(repo, ("lint-imports", "--no-cache"), runs, exits=(0, 1))
    cold = measure(repo, DECAY, runs, without_cache(repo))
    failing = {
        f["entryId"] for f in json.loads(cold.output)["findings"] if f["status"] == "failing"
    }
    assert failing == set(re.findall(r"(c-\d+) BROKEN", peer.output)) != set(), peer.output
    timed("ten import rules on Django, no cache", cold, None, '"checked": 10')
    row("that, against `lint-imports --no-cache`", cold.ratio / peer.ratio, "times", 1, peer)
    timed("the same, warm", measure(repo, DECAY, runs), 2, '"checked": 10')

    def new_commit():
        change()
        call(repo, "git", "commit", "-qnm", "bench")

    change = stage(repo, "django/db/utils.py", lambda text, n: f"{text}X = {n}\n")
    timed(
        "the same, after each new commit",
        measure(repo, DECAY, runs, new_commit),
        2,
        '"checked": 10',
    )


def in_the_hook(workload, runs):
    repo = with_rules(workload, "rules-200", mixed_sentences(workload))
    for work, path, line, target, expect in (
        ("no staged file is in scope", "NOTES.txt", "X", 1, ""),
        ("one staged file is in scope", "django/db/utils.py", "X", 2, ""),
        ("that file breaks a rule", "django/db/utils.py", "import lib0; X", 2, "breaks 1 rule"),
    ):
        before = stage(repo, path, lambda text, n, line=line: f"{text}{line} = {n}\n")
        figure = timed(
            f"pre-commit, 200 rules, {work}", measure(repo, HOOK, runs, before), target, expect
        )
        assert bool(figure.output) == bool(expect), figure.output
        call(repo, "git", "reset", "-q", "--hard")


def run(workload, runs):
    over_all_of_django(workload, runs)
    against_import_linter(workload, runs)
    in_the_hook(workload, runs)
