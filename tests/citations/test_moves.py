"""Code that moved and changed: where it is followed, and where it must not be."""

import pytest

from agent_journal.output.phrases import is_unchanged_move
from tests.support.repos import Repo, decision

RETRY = """\
def retry(job, tries):
    for attempt in range(tries):
        if job.run(timeout=30):
            return attempt
        sleep(2**attempt)
    raise GaveUp(job, "no attempt succeeded")
"""
EDITED = RETRY.replace("30", "60")
AGENT = """\
class Agent:
    def close(self):
        return self.pool.close(force=True)

    def send(self, request, retries=3):
        return self.pool.put(request, retries, timeout=30)
"""
WAIT = "export function wait(n) {\n  return Math.min(2 ** n, 60)\n}\nexport const limit = 9\n"
SIZE = "size(b, at) {\n    return (b[at] << 8) | b[at + 1]\n  }\n"
OTHER = "LIMIT = 1\n"
LONG = "".join(f"def step{n}(job):\n    return job.advance({n})\n" for n in range(20))


def builder(name, statement):
    method = "    def set_{0}(self):\n        check(range{0})\n        " + statement + "\n"
    return f"class {name}:\n" + "".join(map(method.format, range(60)))


@pytest.fixture
def moved(tmp_path):
    def finding(ref, before, after, *flags):
        finding.repo = repo = Repo.create(tmp_path / "moves")
        repo.commit(before)
        repo.add(decision("d", ref))
        repo.commit()
        repo.commit(after)
        return repo.findings(*flags)[0]

    return finding


FOLLOWED = {
    "a split file": (
        "a.py:retry",
        {"a.py": RETRY + OTHER},
        {"a.py": OTHER, "b.py": EDITED},
        ("b.py:retry", ["body"]),
    ),
    "another name": (
        "a.py:retry",
        {"a.py": RETRY},
        {"a.py": EDITED.replace("retry", "persist")},
        ("a.py:persist", ["body"]),
    ),
    "a renamed class": (
        "a.py:Agent.send",
        {"a.py": AGENT},
        {"a.py": AGENT.replace("Agent", "_Agent").replace("30", "60")},
        ("a.py:_Agent.send", ["body"]),
    ),
    "a parameter of a renamed class": (
        "a.py:Agent.send.retries",
        {"a.py": AGENT},
        {"a.py": AGENT.replace("Agent", "Client").replace("=3)", "=5)")},
        ("a.py:Client.send.retries", ["value"]),
    ),
    "JavaScript to TypeScript": (
        "q.js:wait",
        {"q.js": WAIT},
        {"q.js": None, "q.ts": WAIT.replace("60", "90")},
        ("q.ts:wait", ["body"]),
    ),
    "the same text in TypeScript": (
        "q.js:wait",
        {"q.js": WAIT},
        {"q.js": None, "q.ts": WAIT},
        ("q.ts:wait", None),
    ),
    "a method to a function": (
        "b.js:Box.size",
        {"b.js": f"class Box {{\n  static {SIZE}}}\n"},
        {"b.js": f"class Box {{}}\nfunction {SIZE}"},
        ("b.js:size", ["signature"]),
    ),
    "a piece that stayed as it was": (
        "a.py:retry about sleep",
        {"a.py": RETRY + OTHER},
        {"a.py": OTHER, "b.py": RETRY.replace("succeeded", "worked")},
        ("b.py:retry about sleep", None),
    ),
    "a piece under another early exit": (
        "a.py:retry about sleep",
        {"a.py": RETRY + OTHER},
        {"a.py": OTHER, "b.py": EDITED},
        ("b.py:retry about sleep", ["body"]),
    ),
    "into a stub that was there": (
        "a.py:retry",
        {"a.py": RETRY + OTHER, "b.py": "def retry(*args):\n    return a.retry(*args)\n"},
        {"a.py": OTHER, "b.py": EDITED},
        ("b.py:retry", ["body"]),
    ),
    "beside a twin whose lines it shares": (
        "a.py:retry",
        {"a.py": RETRY + OTHER, "b.py": RETRY.replace("retry", "insist")},
        {"a.py": OTHER, "b.py": RETRY.replace("retry", "insist") + EDITED},
        ("b.py:retry", ["body"]),
    ),
    "into a file whose line ends changed too": (
        "a.py:retry",
        {"a.py": RETRY + OTHER, "b.py": AGENT.replace("\n", "\r\n")},
        {"a.py": OTHER, "b.py": AGENT + EDITED},
        ("b.py:retry", ["body"]),
    ),
    "intact in a long file that was edited": (
        "old/a.py:retry",
        {"old/a.py": LONG + RETRY},
        {"old/a.py": None, "new/a.py": OTHER + LONG + RETRY, "old/more/a.py": AGENT},
        ("new/a.py:retry", None),
    ),
    "with a class that kept little but its members' names": (
        "app.py:App.set_3",
        {"app.py": builder("App", "return Some(f{0}, value)")},
        {"app.py": None, "command.py": builder("Command", "store.put(key{0}, reset(it{0}))")},
        ("command.py:Command.set_3", ["body"]),
    ),
    "past a vendored copy": (
        "a.py:retry",
        {"a.py": RETRY + OTHER},
        {"a.py": OTHER, "vendor/a.py": RETRY, "b.py": EDITED},
        ("b.py:retry", ["body"]),
    ),
    "within vendored code": (
        "vendor/v1/a.py:retry",
        {"vendor/v1/a.py": RETRY},
        {"vendor/v1/a.py": None, "vendor/v2/a.py": EDITED},
        ("vendor/v2/a.py:retry", ["body"]),
    ),
    "into a folder that is called the project's own": (
        "a.py:retry",
        {"a.py": RETRY + OTHER, ".gitattributes": "vendor/** -linguist-vendored\n"},
        {"a.py": OTHER, "vendor/a.py": EDITED},
        ("vendor/a.py:retry", ["body"]),
    ),
}


@pytest.mark.parametrize("name", FOLLOWED)
def test_a_clear_winner_is_followed(moved, name):
    *case, (place, changes) = FOLLOWED[name]
    finding = moved(*case)
    assert (finding["status"], finding["reason"]) == ("failing", "moved")
    assert (finding["movedTo"], finding.get("changes")) == (place, changes)
    assert finding["detail"].startswith("moved and changed" if changes else "moved to")
    assert is_unchanged_move(finding | {"detail": "reworded"}) == (not changes)


@pytest.mark.parametrize(
    ("ref", "place"), [("old/jobs.py", "new/jobs.py"), ("old", "new"), ("old/jobs.py:*", None)]
)
def test_an_edited_file_or_folder_is_followed(moved, ref, place):
    before = {"old/jobs.py": RETRY, "old/agent.py": AGENT}
    after = {"new/jobs.py": EDITED, "new/agent.py": AGENT + OTHER}
    finding = moved(ref, before, dict.fromkeys(before) | after)
    assert finding["movedTo"] == (place or "new/jobs.py:*")
    assert finding["detail"].startswith("moved and changed")
    assert finding.keys() & {"edited", "changes"} and not is_unchanged_move(finding)


def test_close_rivals_are_only_candidates(moved):
    after = {"a.py": OTHER, "b.py": EDITED, "c.py": RETRY.replace("30", "90")}
    finding = moved("a.py:retry", {"a.py": RETRY + OTHER}, after)
    assert finding["candidates"] == ["b.py:retry", "c.py:retry"] and "movedTo" not in finding


def test_a_symbol_that_another_became_is_no_destination(moved):
    twin = RETRY.replace("retry", "retry_slowly").replace("30", "300")
    after = {"a.py": OTHER, "b.py": twin}
    finding = moved("a.py:retry", {"a.py": RETRY + twin + OTHER}, after)
    assert finding["reason"] == "symbol-missing"


FOREIGN = {
    "vendor/lib/jobs.py": "",
    "web/node_modules/lib/jobs.py": "",
    "third_party/jobs.py": "",
    "api/jobs_pb2.py": "",
    "api/stubs.py": "# Code generated by protoc. DO NOT EDIT.\n",
    "api/marked.py": '"""@generated"""\n',
    "copied/jobs.py": "",
    "api/out/jobs.py": "",
}


@pytest.mark.parametrize("ref", ["jobs.py:retry", "jobs.py"])
def test_nothing_moves_into_vendored_or_generated_files(moved, ref):
    attributes = {
        ".gitattributes": "copied/** linguist-vendored\n",
        "api/.gitattributes": "out/*.py linguist-generated=true\n",
    }
    copies = {path: head + RETRY for path, head in FOREIGN.items()}
    finding = moved(ref, {"jobs.py": RETRY} | attributes, {"jobs.py": None} | copies)
    assert finding["reason"] == "file-missing"
    assert not {"movedTo", "candidates", "namesake"} & finding.keys()


def test_a_shallow_clone_takes_no_namesake_for_the_code(moved):
    before = {
        "a.py": RETRY + OTHER,
        "b.py": "def retry(job, tries):\n    return job.again(tries)\n",
    }
    assert moved("a.py:retry", before, {"a.py": OTHER})["reason"] == "symbol-missing"
    assert "movedTo" not in moved.repo.clone("cut", "--depth=1").findings()[0]


def test_a_remembered_answer_yields_to_the_working_files(moved):
    assert "movedTo" not in moved("a.py:retry", {"a.py": RETRY}, {"a.py": OTHER}, "--worktree")
    repo = moved.repo
    repo.write({"b.py": EDITED})
    assert repo.findings("--worktree")[0]["movedTo"] == "b.py:retry"
    assert "movedTo" not in repo.findings("--staged")[0]
    repo.git("add", "b.py")
    repo.write({"b.py": EDITED.replace("retry", "retry_job")})
    assert repo.findings("--worktree")[0]["movedTo"] == "b.py:retry_job"
    assert repo.findings("--staged")[0]["movedTo"] == "b.py:retry"


def test_why_finds_an_entry_at_the_place_where_its_code_went(moved):
    moved("a.py:retry", {"a.py": RETRY + OTHER}, {"a.py": OTHER, "b.py": EDITED})
    assert [entry["id"] for entry in moved.repo.json("why", "b.py")["entries"]] == ["d"]


def test_many_missing_symbols_take_one_walk_and_one_diff(tmp_path):
    repo, trace = Repo.create(tmp_path / "many"), tmp_path / "trace"
    repo.commit({"b.py": OTHER})
    source = "".join(RETRY.replace("retry", f"retry{n}").replace("30", f"{n}") for n in range(12))
    repo.write({"a.py": source})
    repo.add(*(decision(f"d{n}", f"a.py:retry{n}") for n in range(12)))
    repo.commit()
    repo.commit({"a.py": None, "c.py": source + OTHER})
    findings = repo.findings(env={"GIT_TRACE": str(trace)})
    assert sorted(f["movedTo"] for f in findings) == sorted(f"c.py:retry{n}" for n in range(12))
    assert [trace.read_text().count(f"built-in: git {c}") for c in ("log", "diff-tree")] == [1, 1]
