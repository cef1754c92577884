"""`change REF… needs GLOB…`"""

import pytest

from tests.support.repos import PUSH, QUEUE, ruled

EDITED = QUEUE.replace("pop(0)", "pop()")


@pytest.fixture
def branch(repo):
    repo.commit({"src/queue.py": QUEUE, "CHANGES.md": "# Changes\n"})
    repo.add(ruled("glob", "change src needs CHANGES.md news/*.md ignoring tests"))
    repo.add(ruled("symbol", f"change {PUSH} needs CHANGES.md news/*.md"))
    repo.commit()
    repo.git("tag", "start")
    return repo


@pytest.mark.parametrize(
    ("files", "broken"),
    [
        ({"src/queue.py": EDITED}, ["glob", "symbol"]),
        ({"src/queue.py": EDITED, "CHANGES.md": "# Changes\nNewest go first.\n"}, []),
        ({"src/queue.py": EDITED, "news/1.md": "Newest go first.\n"}, []),
        ({"src/queue.py": QUEUE.replace("60", "90")}, ["glob"]),
        ({"src/queue.py": "# pop()\n" + QUEUE.replace("pop(0)", "pop( 0 )  # first")}, []),
        ({"src/queue.py": QUEUE.replace("pop(0)", "pop(0")}, ["glob", "symbol"]),
        ({"src/new.bin": b"\0\1"}, ["glob"]),
        ({"src/test_queue.py": "x = 1\n", "other.py": "x = 1\n"}, []),
    ],
)
def test_uncommitted_work_and_a_branch_are_judged_alike(branch, files, broken):
    branch.write(files)
    assert sorted(f["entryId"] for f in branch.findings("--changed")) == broken
    branch.commit()
    assert sorted(f["entryId"] for f in branch.json("diff", "start")["broken"]) == broken


def test_no_single_commit_is_gated_and_a_later_one_can_pair_it(branch):
    branch.run("hooks", "install")
    branch.git("config", "journal.failOn", "failing")
    branch.write({"src/queue.py": EDITED})
    (finding,) = branch.json("explain", "symbol")["uncommitted"]
    assert finding["places"][0]["line"] == 7
    assert not branch.commit().stderr
    assert branch.verdicts() == [("not-checkable", "needs-branch")] * 2
    branch.run("diff", "start", "--fail-on", "failing", exit=3)
    branch.commit({"CHANGES.md": "Newest go first.\n"})
    branch.run("diff", "start", "--fail-on", "failing")


def test_a_rename_within_the_glob_is_no_change_but_a_ref_that_is_gone_fails(branch):
    branch.git("mv", "src/queue.py", "src/retry.py")
    branch.commit()
    assert [f["entryId"] for f in branch.json("diff", "start")["broken"]] == ["symbol"]
    branch.commit({"src/queue.py": "x = 1\n"})
    assert ("failing", "symbol-missing") in branch.verdicts()


def test_a_rule_that_any_change_satisfies_is_warned_of(branch):
    warnings = branch.json("rule", "change src/queue.py needs src CHANGELOG.md")["warnings"]
    assert "CHANGELOG.md matches no file" in warnings[0] and "any change will do" in warnings[1]


def test_it_is_no_condition_and_its_advice_can_be_followed(branch):
    said = branch.run("record", "decision", "Q", "A", "--until", "change src needs a", exit=None)
    assert said.returncode and "cannot stand under until" in said.stderr
    branch.commit({"src/queue.py": QUEUE.replace("60", "90")})
    advice = branch.run("diff", "start", "--format", "markdown").stdout
    assert "--to" in advice and "--accept" not in advice
    old = "change src needs CHANGES.md news/*.md ignoring tests"
    branch.run(
        "reaffirm", "glob", "--ref", old, "--to", f"{old} except src/queue.py", "--note", "n"
    )
    branch.commit()
    assert not branch.json("diff", "start")["broken"]
