"""`status`, rivals, and a journal that reads well in a raw diff."""

import re
import shlex

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent_journal.model import ids
from tests.support.repos import decision, ruled

PUSH = "src/queue.py:RetryQueue.push"


@pytest.fixture
def team(project):
    project.run("init")
    project.add(decision("d-oldest", PUSH, question="Which item does a full queue drop?"))
    project.commit()
    return project


def supersede(repo, branch, start="main"):
    repo.git("switch", "-qc", branch, start)
    repo.run(
        "record", "decision", "Which?", branch, "--id", branch, "--supersedes", "d-old", "--inherit"
    )
    repo.commit()


def added(repo, *revisions):
    diff = repo.git("diff", "-U0", *revisions, "--", ".journal").stdout
    return [line[1:] for line in diff.splitlines() if re.match(r"\+(?!\+\+)", line)]


def test_status_has_each_thing_that_waits_and_its_command(team):
    team.add(ruled("c", "no import redis"), decision("d-bare"), ruled("c-old", expiry="2020-01-01"))
    team.edit("pop(0)", "pop()")
    team.commit()
    team.write({"src/store.py": "import redis\n"})
    team.run("hooks", "uninstall")
    said = team.text("status")
    for part in (
        "4 live entries", "1 drifted", "pop(0) → pop()", "reaffirm --interactive",
        "Uncommitted work raises 1 alarm", "no import redis", "decay --changed",
        "2 entries check nothing", "d-bare", "might be archived: c-old", "hooks install",
    ):  # fmt: skip
        assert part in said
    assert len(said.splitlines()) <= 24
    assert team.json() == team.json("status") == team.api.status()


def test_a_cached_status_follows_commits_and_records(team):
    def counted():
        counts = team.json("status")["counts"]
        return counts["passing"], counts["drifted"], counts["uncommitted"]

    assert counted() == counted() == (1, 0, 0)
    team.edit("pop(0)", "pop()")
    assert counted() == (1, 0, 1)
    team.commit()
    assert counted() == (0, 1, 0)
    team.run("forget", "d-oldest", "--reason", "forgotten")
    assert counted() == (0, 0, 0)


def test_a_cached_status_follows_the_working_files_that_decide_a_new_rule(team):
    def counted():
        counts = team.json("status")["counts"]
        return counts["failing"], counts["notChecked"]

    team.commit({"src/web.py": "import flask\n"})
    team.add(ruled("c-new", "no import flask in src"))
    assert counted() == (1, 0)
    team.write({"src/web.py": "import json\n"})
    assert counted() == (0, 1)
    team.git("checkout", "src/web.py")
    assert counted() == (1, 0)


def test_with_no_journal_the_bare_command_gives_help_and_guesses_are_pointed_on(project):
    assert "Everyday commands" in project.run(exit=2).stderr
    assert "no live entries" in project.text("status")
    for guess, command in (("list", "show"), ("log", "show"), ("check", "decay")):
        assert project.run(guess, exit=2).stderr.endswith(f"agent-journal {command}\n")


@pytest.mark.parametrize("way", [("merge", "-m", "m"), ("rebase",)])
def test_rival_successors_are_named_until_someone_chooses(team, way):
    supersede(team, "a")
    supersede(team, "b")
    assert "a and b both supersede it" in team.text("diff", "a")
    assert "both supersede" in team.run("diff", "a", "--format", "markdown").stdout
    assert "both supersede" in team.git(*way, "a").stderr
    assert all("both supersede" in team.text(command) for command in ("decay", "status"))
    fix = re.search(r"to keep the last: git journal (.*)", team.text("decay"))[1]
    team.run(*fix.split())
    assert team.json("decay")["rivals"] == []


@pytest.mark.parametrize("other", [("--to", "no path b"), ("--drop",)])
@pytest.mark.parametrize("choice", [0, 1])
def test_rival_versions_of_a_rule_are_named_with_commands_that_choose(team, other, choice):
    team.add(ruled("c", "no path x"))
    team.commit()
    for branch, change in (("a", ("--to", "no path a")), ("b", other)):
        team.git("switch", "-qc", branch, "main")
        team.run("reaffirm", "c", "--ref", "no path x", *change, "--note", "n")
        team.commit()
    said = [team.text("diff", "a"), team.git("merge", "-m", "m", "a").stderr]
    said += [team.text("status"), team.text("decay")]
    assert all("two branches changed a rule" in text for text in said)
    team.run(*shlex.split(re.findall(r": git journal (reaffirm .*)", said[-1])[choice]))
    assert team.json("decay")["rivals"] == []


def test_a_rival_stays_one_through_its_own_successor_and_confirming_both_ends_it(team):
    team.add(*(decision(id, supersedes=[old]) for id, old in ("ax", "bx", "ca")), decision("x"))
    assert [each["successors"] for each in team.json("decay")["rivals"]] == [["b", "c"]]
    for id in "bc":
        team.run("confirm", id, "--note", "They split the question")
    assert team.json("decay")["rivals"] == []


def test_a_week_of_pull_requests_reads_in_their_raw_diffs(team):
    for branch, old, new in (("ann", "pop(0)", "pop()"), ("bob", ">= SLOTS", "> SLOTS")):
        team.git("switch", "-qc", branch, "main")
        team.edit(old, new)
        team.run("reaffirm", "d-old", "--note", f"Fine by {branch}")
        team.commit()
    lines = added(team, "main", "ann")
    assert lines[:4] == [
        "kind: reaffirmation",
        "target: d-oldest",
        "title: Which item does a full queue drop?",
        "note: Fine by ann",
    ]
    assert "  change: pop(0) → pop()" in lines and len(lines) <= 14
    team.git("switch", "-q", "main")
    team.git("merge", "--squash", "ann")
    team.commit()
    team.git("rebase", "-X", "theirs", "main", "bob")
    assert "> SLOTS" in next(line for line in added(team, "main", "bob") if "change:" in line)
    supersede(team, "later", "bob")
    lines = added(team, "bob", "later")
    assert lines[1:6] == [
        "kind: decision",
        "question: Which?",
        "chosen: later",
        "supersedes:",
        "- d-oldest",
    ]
    assert sum("fingerprint" in line or "blob" in line for line in lines) == 1
    assert sorted(path.split("/")[2] for path in team.records() if "default" in path) == [
        "acts", "acts", "d-oldest.yaml", "later.yaml",
    ]  # fmt: skip


def test_the_start_of_an_id_must_be_unique(team):
    team.add(decision("d-older"))
    assert "d-older, d-oldest" in team.run("invalidate", "d-old", "--reason=No", exit=2).stderr
    assert team.json("show", "d-oldes")["entries"][0]["id"] == "d-oldest"
    team.add(decision("d-old"))
    assert team.json("explain", "d-old")["id"] == "d-old"


@given(st.lists(st.text("xyz", min_size=1, max_size=45), min_size=1, max_size=8))
def test_a_made_id_is_short_and_ends_at_a_word(words):
    made = ids.generate("invalidate", " ".join(words), bytes(6))
    slug = made.split("-")[1:-1]
    assert len(made) <= 40 and slug == words[: len(slug)]


def test_init_writes_few_lines_and_marks_the_schemas_as_generated(project):
    written = project.api.init()["written"]
    assert sum(project.read(path).count("\n") for path in written) < 500
    marks = project.git("check-attr", "-a", ".journal-schema/record.schema.json").stdout
    assert "linguist-generated: set" in marks
