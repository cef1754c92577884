"""What it costs to look for code that is no longer where it was cited."""

import ast
import json
import re
import time
from collections import Counter
from itertools import count, islice

from tests.benchmarks.timing import (
    DECAY,
    HOOK,
    SETTLE_SECONDS,
    measure,
    memory,
    timed,
    without_state,
)
from tests.benchmarks.workload import call, commit

FILES, OWN_FILES = 12_000, 3_000
MISSING, PACKAGE, CHECKOUT = 300, 300, 100_000


def run(workload, runs):
    first_run(workload)
    renamed_package(workload, runs)
    one_missing_file(workload, runs)


def first_run(workload):
    """Since the code was cited, every file has changed, and the vendored ones too."""
    repo = _crowded_checkout(workload)
    cited = list(islice(_functions(workload), MISSING))
    _record(repo, [f"{path}:{name}" for path, name, _ in cited])
    commit(repo)
    expected = _scatter(repo, cited)
    files = {file.relative_to(repo).as_posix(): file for file in repo.glob("**/*.py")}
    _commit_many(repo, {path: "# changed\n" + file.read_text() for path, file in files.items()})
    call(repo, "git", "gc", "-q")
    time.sleep(SETTLE_SECONDS)

    figure = measure(repo, DECAY, 3, without_state(repo))
    findings = json.loads(figure.output)["findings"]
    assert Counter(finding["status"] for finding in findings) == {"failing": MISSING}
    right = sum(finding.get("movedTo") == expected[finding["ref"]] for finding in findings)
    assert right > 0.9 * MISSING, f"only {right} answers are right"
    timed(f"first `decay`, {MISSING} missing symbols, {FILES:,} files", figure, 20)
    memory("in that run", repo, DECAY, without_state(repo))


def renamed_package(workload, runs):
    repo = workload.checkout("renamed")
    cited = {ref.partition(":")[0]: ref for ref in workload.symbols}
    paths = list(islice(cited, PACKAGE))
    _record(repo, [cited[path] if n % 2 else path for n, path in enumerate(paths)])
    commit(repo)
    call(repo, "git", "gc", "-q")
    call(repo, "agent-journal", "hooks", "install")
    call(repo, "git", "mv", "django", "framework")
    sources = {file: file.read_text() for file in repo.glob("framework/**/*.py")}
    numbers = count()

    def stage():
        """New content each time, so that nothing about it is cached."""
        note = f"# edit {next(numbers)}\n"
        for file, text in sources.items():
            file.write_text(note + re.sub(r"\b(from|import) django\b", r"\1 framework", text))
        call(repo, "git", "add", "-A")

    work = f"pre-commit, a package with {PACKAGE} cited files is renamed and edited"
    timed(work, measure(repo, HOOK, min(runs, 5), stage), 8, "framework/")


def one_missing_file(workload, runs):
    repo = workload.checkout("wide")
    small = {
        f"p{n // 1000}/q{n // 20}/f{n}.py": f"def f{n}(a):\n    return g(a, {n})\n"
        for n in range(CHECKOUT - len(workload.files))
    }
    _commit_many(repo, small)
    path, name, _ = next(_functions(workload))
    _record(repo, [f"{path}:{name}"])
    commit(repo)
    (repo / path).unlink()
    time.sleep(SETTLE_SECONDS)
    call(repo, "git", "status")  # settles the index, as any use of git does
    figure = measure(repo, (*DECAY, "--worktree"), min(runs, 5), without_state(repo))
    timed(f"`decay --worktree`, one file missing of {CHECKOUT:,}", figure, 5, "file-missing")


def _crowded_checkout(workload):
    """Django, then copies of it: under other names as the project's own, and as is in `vendor/`."""
    repo = workload.checkout("crowded")
    size, copies = len(workload.files), {}
    for n in range(size, FILES):
        copy, path = n // size, workload.files[n % size]
        text = (workload.source / path).read_text()
        if n < OWN_FILES:
            renamed = re.sub(r"\b\w+_\w+|\b[A-Z][a-z]+[A-Z]\w+", rf"\g<0>{copy}", text)
            copies[f"app{copy}/{path.as_posix()}"] = renamed
        else:
            copies[f"vendor/lib{copy}/{path.as_posix()}"] = f"# copy {copy}\n{text}"
    _commit_many(repo, copies)
    return repo


def _functions(workload):
    """The path, name and source of functions of five lines or more; three at most from a file."""
    taken = Counter()
    for path, _, name in (ref.partition(":") for ref in workload.symbols):
        if "." not in name and taken[path] < 3:
            text = (workload.source / path).read_text()
            nodes = [n for n in ast.parse(text).body if getattr(n, "name", "") == name]
            node = nodes[0] if len(nodes) == 1 else None
            is_rebound = re.search(rf"^{name} =", text, re.MULTILINE)
            if isinstance(node, ast.FunctionDef) and not node.decorator_list and not is_rebound:
                code = node.body[1:] if ast.get_docstring(node) else node.body
                if code and node.end_lineno - code[0].lineno >= 3:
                    taken[path] += 1
                    yield path, name, ast.get_source_segment(text, node)


def _scatter(repo, cited):
    """Deletes a third, moves a third and renames a third, with an edit. Gives each one's ref."""
    expected = {}
    for n, (path, name, source) in enumerate(cited):
        edited = f"{source}\n    audit({n})\n"
        left, now = "", None
        if n % 3 == 1:
            new = repo / f"django/split/part{n // 12}.py"
            _write(new, f"{new.read_text() if new.exists() else ''}\n\n{edited}")
            now = f"{new.relative_to(repo).as_posix()}:{name}"
        elif n % 3 == 2:
            left, now = edited.replace(name, f"{name}_now", 1), f"{path}:{name}_now"
        _write(repo / path, (repo / path).read_text().replace(source, left))
        expected[f"{path}:{name}"] = now
    return expected


def _record(repo, refs):
    entries = (
        {"kind": "finding", "claim": f"Claim {n}", "influences": [f"codebase:decisive:{ref}"]}
        for n, ref in enumerate(refs)
    )
    call(repo, "agent-journal", "record", "--from", "-", stdin="\n".join(map(json.dumps, entries)))


def _commit_many(repo, texts):
    """As one pack, which is far quicker than a loose object for each file."""
    branch = call(repo, "git", "symbolic-ref", "HEAD").strip()
    head = f"commit {branch}\ncommitter bench <bench@example.com> now\ndata 0\nfrom {branch}^0\n"
    files = (f"M 644 inline {p}\ndata {len(text.encode())}\n{text}\n" for p, text in texts.items())
    call(repo, "git", "fast-import", "--quiet", "--date-format=now", stdin=head + "".join(files))
    call(repo, "git", "reset", "-q", "--hard")


def _write(file, text):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text)
