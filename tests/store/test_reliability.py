"""Crowds, kills, full disks, oversized input and hostile journals."""

import json
import os
import resource
import signal
import subprocess
import sys

import pytest

from tests.support import processes
from tests.support.record_files import CLEAN, DAMAGE
from tests.support.repos import PUSH, QUEUE, decision


def crowd(repo, ids):
    """Start one writer per id. Each waits for its input, so all write at the same moment."""
    command = ["agent-journal", "record", "--from", "-"]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    writers = [subprocess.Popen(command, cwd=repo.path, text=True, **pipes) for _ in ids]
    for number, (writer, id) in enumerate(zip(writers, ids, strict=True)):
        writer.stdin.write(json.dumps({"kind": "progress", "id": id, "note": str(number)}))
    for writer in writers:
        writer.stdin.close()
    return [writer.wait() for writer in writers]


def test_32_writers_lose_nothing(project):
    assert crowd(project, [None] * 32) == [0] * 32
    assert sorted(int(e["note"]) for e in project.json("show")["entries"]) == list(range(32))


def test_of_32_writers_with_one_id_exactly_one_wins(project):
    codes = crowd(project, ["same", "SAME"] * 16)
    assert sorted(codes) == [0] + [2] * 31
    assert [e["note"] for e in project.json("show")["entries"]] == [str(codes.index(0))]


KILLED_AT_STEP = """
import os, shutil, sys
from agent_journal import Journal
from agent_journal.store import files

steps = 0
if sys.argv[1] == "named":
    vars(os).pop("O_TMPFILE", None)

def trace(frame, event, arg):
    global steps
    if frame.f_code.co_filename != files.__file__:
        return None
    steps -= event == "line"
    if steps < 0:
        os.kill(os.getpid(), 9)
    return trace

# One write ahead loads every module, which each child would otherwise load anew.
Journal().record("progress", id="first", note="n")
shutil.rmtree(".journal")
shutil.rmtree(".git/journal")
while True:
    if os.fork() == 0:
        sys.settrace(trace)
        Journal().record("progress", id="p", note="whole " * 5000)
        os._exit(0)
    finished = os.wait()[1] == 0
    shown = Journal().show()
    print(len(shown["damage"]), *(len(entry["note"]) for entry in shown["entries"]), flush=True)
    if finished:
        break
    shutil.rmtree(".journal", ignore_errors=True)
    steps += 1
"""


@pytest.mark.parametrize("way", ["unnamed", "named"])
def test_a_kill_at_any_line_of_a_write_leaves_a_whole_record_or_none(project, way):
    outcomes = project.call(sys.executable, "-c", KILLED_AT_STEP, way).stdout.splitlines()
    assert set(outcomes[:-1]) == {"0", "0 30000"}


def limited(**limits):
    def apply():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        for name, value in limits.items():
            resource.setrlimit(getattr(resource, f"RLIMIT_{name}"), (value, value))

    return {"preexec_fn": apply}


def test_a_full_disk_leaves_nothing_and_is_a_fault(project, unmeasured):
    records = [decision("small"), decision("large", rationale="x" * 9000)]
    assert "cannot write" in project.record_all(records, exit=4, **limited(FSIZE=4096)).stderr
    assert project.records() == {}
    project.record_all(records)
    assert len(project.json("search", "ring", **limited(FSIZE=0))["hits"]) == 2


CAPPED = limited(AS=1500 * 2**20, CPU=60)


def test_hostile_files_are_named_under_a_cap_on_memory_and_time(project):
    laughs = "a0: &a0 [x, x]\n" + "".join(
        f"a{n}: &a{n} [*a{n - 1}, *a{n - 1}]\n" for n in range(1, 99)
    )
    bad = {name: content for name, (content, _, _) in DAMAGE.items()} | {
        "laughs": CLEAN + laughs,
        "indented": CLEAN + "a:\n" + "- " * 400_000,
        "slow parser": CLEAN + "a: [b:c, " + "{a: " * 200_000,
        "late error": CLEAN + "a:\n" + "- b\n" * 200_000 + "}",
    }
    project.write({f".journal/default/{name}.yaml": content for name, content in bad.items()})
    project.commit()
    with open(project.path / ".journal/default/huge.yaml", "wb") as file:
        file.truncate(8 * 2**30)
    os.mkfifo(project.path / ".journal/default/pipe.yaml")
    assert len(project.json("validate", exit=1, **CAPPED)["damage"]) == len(bad) + 2
    assert len(project.json("decay", "--rev", "HEAD", exit=1, **CAPPED)["damage"]) == len(bad)


@pytest.mark.parametrize(
    "unit",
    [
        "a",
        "://a:",
        "eyJaaaaaaaaa.",
        "token=",
        "sk-",
        "/home/",
        "-----BEGIN PRIVATE KEY-----",
        "Bearer ",
        " ",
    ],
)
def test_masking_is_not_slowed_by_text_made_to_slow_it(repo, unit):
    repo.record_all([decision("d", rationale="x" + unit * (400_000 // len(unit)))], **CAPPED)
    assert repo.json("validate", **CAPPED)["files"] == 1


def test_huge_and_minified_cited_files_get_an_answer(project):
    minified = "".join(f"function f{n}(a){{return a+{n}}}" for n in range(20_000))
    deep = "X = " + "+".join(["1"] * 50_000) + "\n"
    sources = {"min.js": minified, "deep.py": deep, "big.py": QUEUE, "data.txt": "word " * 2**21}
    project.write(sources)
    refs = ("min.js:f19999", "deep.py:X", "big.py:backoff", "data.txt:word")
    project.decide("d", *refs, **CAPPED)
    project.commit({name: text.replace("19999}", "0}") + "\n" for name, text in sources.items()})
    project.commit({"big.py": QUEUE + "#" * 2**23})
    assert project.verdicts(**CAPPED) == [
        ("drifted", "changed"),
        ("passing", "unchanged"),
        ("not-checkable", "too-large"),
        ("passing", "elsewhere"),
    ]
    explained = project.run("explain", "d", **CAPPED).stdout
    assert "min.js:f19999" in explained and len(explained) < 10_000


def test_a_chain_of_10000_entries_gets_an_answer(repo):
    link = "schema: 1\nid: e{}\nkind: progress\nnote: n\ninfluences: journal:decisive:e{}\n"
    repo.write(
        {f".journal/default/e{n}.yaml": link.format(n, max(n - 1, 0)) for n in range(10_000)}
    )
    assert "9,989 more" in repo.run("invalidate", "e0", "--reason", "r", **CAPPED).stdout
    assert set(repo.verdicts(**CAPPED)) == {("failing", "invalidated")}
    assert repo.text("trace", "e9999", **CAPPED).count("decisive") == 10_000


@pytest.mark.parametrize(
    "link", [".journal", ".journal/default", ".journal/default/d.yaml", ".journal/config.yaml"]
)
def test_a_symlink_in_the_journal_is_neither_read_nor_written_through(project, tmp_path, link):
    outside = tmp_path / "outside"
    (outside / "default").mkdir(parents=True)
    for name in ("d.yaml", "default/d.yaml"):
        (outside / name).write_text(CLEAN.replace("3.10", "PRIVATE"))
    before = {path: path.read_bytes() for path in outside.rglob("*.yaml")}
    (project.path / link).parent.mkdir(parents=True, exist_ok=True)
    (project.path / link).symlink_to(outside / "d.yaml" if link.endswith("yaml") else outside)
    project.commit()
    for command in (["show"], ["decay", "--rev", "HEAD"], ["decay", "--staged"]):
        done = project.run(*command, exit=1)
        assert "symlink" in done.stderr and "PRIVATE" not in done.stdout
    project.decide("d", exit=None)
    project.run("init", "--no-hooks", exit=None)
    assert {path: path.read_bytes() for path in outside.rglob("*.*")} == before


def test_a_folder_that_is_no_workspace_is_damage_and_harms_no_usage(repo):
    repo.decide("d", more=["--tier", "permanent"])
    repo.run("show", "d")
    repo.write({".journal/caf\udce9/d.yaml": CLEAN, ".journal/default/\udce9.yaml": CLEAN})
    result = repo.json("search", "ring", exit=1)
    assert [problem["path"] for problem in result["damage"]] == [".journal/caf\udce9"]
    assert result["hits"][0]["strength"] == 1


def test_a_forged_pin_reads_nothing_outside(project, tmp_path):
    (tmp_path / "private.py").write_text("def f():\n    return 'PRIVATE'\n")
    project.decide("d", PUSH)
    name = ".journal/default/d.yaml"
    forged = (
        project.read(name).replace("src/queue.py", "../private.py").replace("RetryQueue.push", "f")
    )
    project.commit({name: forged.replace(project.head(), "--output=../written")})
    assert project.verdicts("--worktree") == [("not-checkable", "outside-repository")]
    for command in ("explain d", "reaffirm d --note n", "why src", "diff HEAD~1"):
        done = project.run(*command.split())
        assert done.stdout and "PRIVATE" not in done.stdout + done.stderr, command
    assert not (tmp_path / "written").exists()


def test_no_record_sends_an_escape_to_the_terminal(project):
    project.run("init")
    evil = "\x1b[2J\x9b2J\x1b]0;x\x07\rforged\u202e"
    project.edit("self.items.append(item)", f"x = '{evil}'".replace("\r", ""))
    fields = dict.fromkeys(("question", "chosen", "rationale", "subject", evil), evil)
    environment = {"id": "e", "kind": "environment", "interpreter": f"{evil}/node", "version": evil}
    entry = decision("d", PUSH, evil, f"journal:decisive:{evil}", anchors="environment:e", **fields)
    said = [project.record_all([entry, environment]).stderr, project.commit().stderr]
    project.edit("x = ", "self.y = ")
    said.append(project.commit(message=evil).stderr)
    assert "unknown key" in said[0] and "failing  d" in said[1] and "drifted  d" in said[2]
    project.write({f".journal/default/{evil}.yaml": json.dumps({"schema": 1, "kind": evil})})
    commands = ["decay -v", "show", "show d", "trace d", "explain d", "why src", "search forged"]
    commands += ["diff HEAD~2", "handshake", "review", "coverage --check", "validate"]
    runs = [f"{command} --format {form}" for command in commands for form in ("text", "json")]
    runs += ["diff HEAD~2 --format markdown", "diff HEAD~2 --format github", "reaffirm d --note n"]
    for run in runs:
        # As bytes, since decoding would turn a carriage return into a newline.
        done = processes.run(["agent-journal", *run.split()], project.path, dict(os.environ))
        assert done.stdout, run
        said.append((done.stdout + done.stderr).decode())
    assert not set("".join(said)) & set("\x1b\x9b\x07\r\u202e")
