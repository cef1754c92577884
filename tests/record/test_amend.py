"""`amend` changes what it is asked to, in the entry's own file, and nothing else."""

import subprocess
import sys

import pytest

from agent_journal import UsageError
from tests.support.repos import BACKOFF, PUSH, QUEUE, decision, ruled

FILE = ".journal/default/d.yaml"
TYPED = f"""\
# Agreed on Tuesday.
schema: 1
id: d
kind: decision
question: How is the queue bonded?   # a typo
chosen: >
  A ring
  buffer

rejected:
  - Redis  # too much to run
  # Somebody will ask again.
  - Kafka
influences:
  - codebase:decisive:{BACKOFF}
reviewers: [Ada, Bo]
"""


@pytest.fixture
def cited(project):
    project.add(decision("d", PUSH, BACKOFF, rejected=["Redis", "Kafka"], rationale="Memory"))
    project.commit()
    return project


def refs(repo):
    return [citation["ref"] for citation in repo.entry("d")["influences"]]


def test_a_typo_is_fixed_and_every_other_line_stays(project):
    project.write({FILE: TYPED})
    done = project.run("amend", "d", "--question", "How is it bounded?", "--rejected", "A list")
    assert done.stdout.splitlines() == [
        "amended d",
        "  - question: How is the queue bonded?",
        "  + question: How is it bounded?",
        "  + rejected: A list",
    ]
    assert project.read(FILE) == TYPED.replace("the queue bonded? ", "it bounded?").replace(
        "  - Kafka\n", "  - Kafka\n  - A list\n"
    )
    assert project.run("amend", "d", "--rejected", "Kafka").stdout == "d is unchanged\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le"])
def test_a_file_stays_as_windows_saved_it(project, encoding):
    def saved(text):
        return text.replace("\n", "\r\n").encode(encoding)

    project.write({FILE: saved(TYPED)})
    project.api.amend("d", rationale="é\nü", remove="Redis")
    changed = TYPED.replace("buffer\n", "buffer\nrationale: |-\n  é\n  ü\n")
    assert project.records()[FILE] == saved(changed.replace("- Redis  ", ""))


def test_lists_are_added_to_and_items_and_fields_removed(cited):
    cited.run("amend", "d", "--remove", "Redis", "--remove", "queue.py:push", cwd="src")
    assert (cited.entry("d")["rejected"], refs(cited)) == (["Kafka"], [BACKOFF])
    cited.run("amend", "d", "--unset", "rejected", "--rejected", "A list", "--rationale", "")
    assert cited.entry("d")["rejected"] == ["A list"] and "rationale" not in cited.entry("d")
    cited.api.amend("d", influences=f"codebase:supporting:{BACKOFF}", living=BACKOFF)
    (influence,) = cited.entry("d")["influences"]
    assert (influence["role"], influence["living"]) == ("supporting", True)
    cited.api.amend("d", unset="living")
    assert "living" not in cited.entry("d")["influences"][0]


@pytest.mark.parametrize(
    "change",
    [
        {"chosen": "A deque"},
        {"cite": "src/queue.py:push"},
        {"remove": PUSH, "cite": "src/queue.py:9"},
        {"unset": "cite", "cite": [PUSH, BACKOFF]},
    ],
)
def test_no_amendment_silences_an_alarm(cited, change):
    pins = {c["ref"]: c["pin"] for c in cited.entry("d")["influences"]}
    cited.commit({"src/queue.py": QUEUE.replace("pop(0)", "pop()")})
    cited.api.amend("d", **change)
    assert {c["ref"]: c["pin"] for c in cited.entry("d")["influences"]} == pins
    assert ("drifted", "changed") in cited.verdicts()


def test_a_new_citation_is_pinned_and_waits_for_its_commit(cited):
    cited.write({"wait.py": "def pause():\n    sleep(1)\n"})
    cited.run("amend", "d", "--cite-changed", "--stage")
    assert cited.git("diff", "--cached", "--name-only").stdout == f"{FILE}\n"
    assert cited.verdicts()[2] == ("not-checkable", "uncommitted")
    cited.commit()
    cited.commit({"wait.py": "def pause():\n    sleep(2)\n"})
    cited.api.amend("d", chosen="Another")
    assert cited.verdicts()[2] == ("drifted", "changed")


def test_a_redirected_citation_goes_by_the_ref_that_it_has_now(cited):
    drain = "src/queue.py:RetryQueue.drain"
    cited.api.reaffirm("d", "n", ref=BACKOFF, to=drain)
    cited.api.reaffirm("d", "n", ref=PUSH, drop=True)
    assert not cited.api.amend("d", cite=drain)["changed"]
    for old, fate in ((BACKOFF, f"redirected to {drain}"), (PUSH, "dropped")):
        with pytest.raises(UsageError, match=fate):
            cited.api.amend("d", cite=old)
    cited.api.amend("d", living=drain)
    assert cited.entry("d")["influences"][0]["living"]
    assert drain in cited.api.amend("d", remove=drain)["changes"][0]["was"]
    assert refs(cited) == []


def test_rules_come_and_go_and_the_schema_follows(project):
    project.add(decision("d"))
    before = project.read(FILE)
    assert "broken in" in project.run("amend", "d", "--rule", "no text pop in src").stderr
    assert "schema: 3" in project.read(FILE)
    project.run("amend", "d", "--rule", "no text append in src", "--accept")
    assert project.verdicts() == [("failing", "violated"), ("passing", "known-violations")]
    project.run("amend", "d", "--accept")
    assert project.verdicts() == [("passing", "known-violations")] * 2
    project.run("amend", "d", "--remove", "no text pop in src")
    assert [each["rule"] for each in project.entry("d")["accepted"]] == ["no text append in src"]
    project.run("amend", "d", "--unset", "rule")
    assert project.read(FILE) == before


def test_what_a_reaffirmation_accepted_is_not_overridden_in_vain(project):
    project.add(ruled("d", "no text pop in src"))
    project.commit()
    project.api.reaffirm("d", "n", accept=True)
    assert "reaffirm d --accept" in project.run("amend", "d", "--accept", exit=2).stderr


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ([], "say what to change"),
        (["--claim", "c"], "the fields of decision: question (required)"),
        (["--unset", "chosen"], "missing chosen"),
        (["--unset", "rational"], "did you mean rationale?"),
        (["--unset", "id"], "does not change an entry's id"),
        (["--id", "other"], "does not change an entry's id"),
        (["--kind", "finding"], "stays decision"),
        (["--remove", "Redsi"], "did you mean 'Redis'?"),
        (["--remove", "nothing like it"], "it has 'Redis', 'Kafka'"),
        (["--rule", "no imports flask"], "no import"),
        (["--accept"], "has none"),
        (["--living", "README.md"], "not the ref of any influence"),
        (["--supersedes", "d"], "itself"),
        (["--supersedes", "later"], "cannot be retired by it"),
    ],
)
def test_a_mistake_is_named_and_the_file_stays(project, flags, cause):
    project.add(decision("d", rejected=["Redis", "Kafka"]), decision("later", supersedes=["d"]))
    before = project.records()
    assert cause in project.run("amend", "d", *flags, exit=2).stderr
    assert project.records() == before


def test_only_what_is_new_is_masked(project):
    project.write({FILE: TYPED.replace("Kafka", "See /home/ada/notes/kafka.txt")})
    done = project.run("amend", "d", "--rejected", "ghp_" + "a1B2" * 9)
    assert "masked" in done.stderr and "a1B2" not in done.stdout + project.read(FILE)
    assert project.entry("d")["rejected"][1:] == ["See /home/ada/notes/kafka.txt", "[REDACTED]"]


def test_a_caller_can_be_kept_from_committed_entries(project):
    project.add(decision("d"))
    assert not project.api.amend("d", chosen="A", only_uncommitted=True)["committed"]
    project.commit()
    with pytest.raises(UsageError) as refusal:
        project.api.amend("d", chosen="B", only_uncommitted=True)
    assert (refusal.value.code, project.entry("d")["chosen"]) == ("committed", "A")


def test_amendments_at_once_all_arrive(project):
    project.add(decision("d"))
    options = [f"Option {n}" for n in range(6)]
    command = ["agent-journal", "amend", "d", "--rejected"]
    running = [subprocess.Popen([*command, each], cwd=project.path) for each in options]
    assert [process.wait() for process in running] == [0] * 6
    assert sorted(project.entry("d")["rejected"]) == options


KILLED_AT_STEP = """
import os, pathlib, sys
from agent_journal import Journal
from agent_journal.store import files

def trace(frame, event, arg):
    global steps
    if frame.f_code.co_filename != files.__file__:
        return None
    steps -= event == "line"
    if steps < 0:
        os.kill(os.getpid(), 9)
    return trace

file, steps = pathlib.Path(sys.argv[1]), 0
old = file.read_bytes()
Journal().amend("d", chosen="new")
names = {old: "old", file.read_bytes(): "new"}
while True:
    file.write_bytes(old)
    if os.fork() == 0:
        sys.settrace(trace)
        Journal().amend("d", chosen="new")
        os._exit(0)
    finished = os.wait()[1] == 0
    print(names[file.read_bytes()], flush=True)
    if finished:
        break
    steps += 1
"""


def test_a_kill_at_any_line_of_the_write_leaves_the_old_file_or_the_new(project):
    project.add(decision("d"))
    outcomes = project.call(sys.executable, "-c", KILLED_AT_STEP, FILE).stdout.split()
    assert set(outcomes[:-1]) == {"old", "new"}
    project.run("validate")
