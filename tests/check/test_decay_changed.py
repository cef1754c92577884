"""`decay --changed`: only what uncommitted work newly broke or drifted."""

import pytest

from tests.support.repos import BACKOFF, PUSH, decision, ruled


@pytest.fixture
def worn(project):
    """A journal with an old failure, and a rule that is broken already."""
    project.write({"src/old.py": "import redis\n"})
    project.add(
        decision("d-bound", PUSH),
        decision("d-wait", BACKOFF),
        decision("d-gone", "gone.py"),
        ruled("c-alone", "no import redis in src"),
    )
    project.commit()
    return project


def news(repo, *flags):
    report = repo.json("decay", "--changed", *flags)
    return {finding["entryId"]: finding["status"] for finding in report["findings"]}


def test_old_alarms_are_no_news(worn):
    worn.write({"README.md": "New\n"})
    done = worn.run("decay", "--changed", "--fail-on", "drifted", "--format", "text")
    assert done.stdout == "New since HEAD: no alarm, with 1 changed file\n"
    assert worn.api.decay(changed=True)["entries"] == 4


def test_drift_and_a_new_place_in_an_untracked_file(worn):
    worn.edit("pop(0)", "pop()")
    worn.write({"src/new.py": "import redis\n"})
    report = worn.json("decay", "--changed", "--fail-on", "failing", exit=3)
    found = {finding["entryId"]: finding for finding in report["findings"]}
    assert {id: f["status"] for id, f in found.items()} == {
        "d-bound": "drifted",
        "c-alone": "failing",
    }
    assert [place["path"] for place in found["c-alone"]["places"]] == ["src/new.py"]
    worn.api.reaffirm("d-bound", "Still bounded")
    assert news(worn, "--worktree") == {"c-alone": "failing"}
    worn.commit()
    assert news(worn) == {}


def test_staged_narrows_it_to_the_index(worn):
    worn.edit("def backoff", "def wait")
    worn.git("add", "-A")
    worn.edit("pop(0)", "pop()")
    assert news(worn, "--staged") == {"d-wait": "failing"}
    assert news(worn) == {"d-wait": "failing", "d-bound": "drifted"}
    assert news(worn, "--workspace", "other") == {}


def test_before_the_first_commit(repo):
    repo.write({"src/a.py": "import redis\n"})
    repo.add(ruled("c-alone", "no import redis in src"))
    assert news(repo) == news(repo, "--worktree") == {"c-alone": "failing"}
    assert news(repo, "--staged") == {}


@pytest.mark.parametrize("flags", [["--rev", "HEAD"], ["--anchors"], ["--staged", "--worktree"]])
def test_flags_that_it_cannot_honour_are_refused(project, flags):
    assert "--" in project.run("decay", "--changed", *flags, exit=2).stderr
