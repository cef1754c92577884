"""`reaffirm` of several entries, and `reaffirm --interactive` at a terminal."""

import pytest

from tests.support.repos import BACKOFF, PUSH, QUEUE, decision, ruled
from tests.support.terminal import at_terminal

DRIFTED, UNCHANGED = ("drifted", "changed"), ("passing", "unchanged")


@pytest.fixture
def drifted(project):
    project.add(decision("a", PUSH, BACKOFF), decision("b", PUSH))
    project.commit()
    project.commit({"src/queue.py": QUEUE.replace("pop(0)", "pop()").replace("60", "90")})
    return project


def walk(repo, answers, *flags):
    typed = "".join(f"{answer}\n" for answer in answers)
    return at_terminal(repo, "reaffirm", "-i", *flags, typed=typed, env={"NO_COLOR": "1"})


def notes(repo, id):
    return [act["note"] for act in repo.entry(id)["acts"]]


def test_several_entries_are_reaffirmed_at_once(drifted):
    result = drifted.api.reaffirm(["a", "b", "a"], "Read")
    assert [(r["target"], len(r["citations"])) for r in result["reaffirmed"]] == [
        ("a", 2),
        ("b", 1),
    ]
    assert drifted.verdicts() == [UNCHANGED] * 3


def test_if_one_cannot_be_reaffirmed_none_is(drifted):
    drifted.add(decision("c", "gone.py"))
    before = drifted.records()
    said = drifted.run("reaffirm", "a", "c", "--note", "n", exit=2).stderr
    assert "c: gone.py" in said and "nothing was reaffirmed" in said
    drifted.run("reaffirm", "a", "nobody", "--note", "n", exit=2)
    assert drifted.records() == before


def test_each_alarm_is_shown_with_its_diff_and_only_a_yes_settles_it(drifted):
    status, screen = walk(drifted, ["?", "e", "n", "y", "", "Read it", "Y", ""])
    assert status == 0 and "2 of 3 alarms settled" in screen
    assert "+            self.items.pop()" in screen and "(3/3) Does the entry still" in screen
    assert "q - quit" in screen and "by " + drifted.head()[:7] in screen
    assert drifted.verdicts() == [DRIFTED, UNCHANGED, UNCHANGED]
    assert notes(drifted, "a") == notes(drifted, "b") == ["Read it"]


@pytest.mark.parametrize(
    ("answers", "ids", "verdicts"),
    [
        (["y", "q"], [], [UNCHANGED, DRIFTED, DRIFTED]),
        (["s", "y"], [], [DRIFTED, DRIFTED, UNCHANGED]),
        (["y"], ["b"], [DRIFTED, DRIFTED, UNCHANGED]),
        (["y", "y", "\x04"], [], [UNCHANGED, UNCHANGED, DRIFTED]),
    ],
)
def test_what_was_answered_before_leaving_is_written(drifted, answers, ids, verdicts):
    walk(drifted, answers, *ids, "--note", "n")
    assert drifted.verdicts() == verdicts


def test_a_move_is_followed_a_violation_accepted_and_a_ref_replaced_or_dropped(project):
    project.add(decision("a", BACKOFF, "README.md", "gone.py"), ruled("b", "no text pop in src"))
    project.commit()
    project.commit({"src/queue.py": QUEUE.replace("backoff", "delay"), "README.md": None})
    answers = ["y", "y", "t", "src/queue.py:nope", "t", PUSH, "d", "y"]
    status, screen = walk(project, answers, "--note", "n")
    assert status == 0 and "4 of 4 alarms settled" in screen
    assert "nope would fail too" in screen and "warning" not in screen
    assert [c["ref"] for c in project.entry("a")["influences"]] == ["src/queue.py:delay", PUSH]
    assert project.verdicts() == [UNCHANGED, UNCHANGED, ("passing", "known-violations")]
    assert "Nothing is failing or drifted" in walk(project, [])[1]


def test_it_needs_a_terminal_and_asks_for_itself_what_to_do(drifted):
    assert "needs a terminal" in drifted.run("reaffirm", "-i", exit=2).stderr
    assert "only ids and --note" in drifted.run("reaffirm", "-i", "--drop", exit=2).stderr
    assert "or --interactive" in drifted.run("reaffirm", exit=2).stderr
