"""From an alarm to its cause and back to a clean report: `why`, `explain` and `reaffirm`."""

import re

import pytest

from tests.support.repos import (
    BACKOFF,
    BACKOFF_CODE,
    PUSH,
    QUEUE,
    RENAMED,
    WITHOUT_BACKOFF,
    decision,
)

CLEAN = ("passing", "unchanged")


@pytest.fixture
def cited(project):
    project.add(decision("d", PUSH, BACKOFF, rejected=["Redis"]))
    project.commit()
    return project


def why(repo, place, **options):
    return [entry["id"] for entry in repo.json("why", place, **options)["entries"]]


def test_from_an_alarm_to_a_clean_report_in_two_commands(cited):
    cited.commit({"src/queue.py": "# harmless\n" + QUEUE}, "Add a comment")
    cited.edit("pop(0)", "pop()")
    cited.commit(message="Drop the newest")
    culprit = cited.head()
    cited.edit("while self.items:", "while any(self.items):")
    cited.commit(message="Elsewhere")
    cited.edit(">=", ">")
    cited.commit(message="Once more")
    (finding,) = cited.json("explain", "d")["findings"]
    assert (finding["commit"]["id"], finding["commit"]["author"]) == (culprit, "Test")
    assert [commit["subject"] for commit in finding["laterCommits"]] == ["Once more"]
    assert "+            self.items.pop()" in finding["diff"].split("\n")
    assert "drain" not in finding["diff"]
    assert "Drop the newest" in cited.text("explain", "d")

    before = cited.records()
    assert "--note" in cited.run("reaffirm", "d", exit=2).stderr
    assert "-            self.items.pop(0)" in cited.run("reaffirm", "d", "--note", "ok").stdout
    assert cited.verdicts() == [CLEAN, CLEAN]
    assert before.items() < cited.records().items() and len(cited.records()) == 2


def test_explain_blames_the_deletion_on_its_own_branch(cited):
    cited.git("switch", "-qc", "topic")
    cited.commit({"src/queue.py": QUEUE.replace("60", "90")}, "Wait longer")
    cited.commit({"src/queue.py": WITHOUT_BACKOFF}, "Stop waiting")
    cited.git("switch", "-q", "main")
    cited.commit({"src/queue.py": "# c\n" + QUEUE})
    cited.git("merge", "-q", "--no-edit", "topic")
    (finding,) = cited.json("explain", "d")["findings"]
    assert finding["commit"]["subject"] == "Stop waiting"
    assert "-def backoff(attempt):" in finding["diff"]
    (finding,) = cited.clone("cut", "--depth=1").json("explain", "d")["findings"]
    assert (finding["commit"], finding["diff"]) == (None, None)
    assert "shallow" in finding["note"]


def test_follow_to_and_drop_and_what_is_carried_forward(cited):
    cited.commit({"src/queue.py": WITHOUT_BACKOFF, "wait.py": RENAMED})
    assert "--follow" in cited.run("reaffirm", "d", "--note", "n", exit=2).stderr
    cited.run("reaffirm", "d", "--note", "n", "--follow")
    cited.commit()
    assert [(f["ref"], f.get("citedAs")) for f in cited.findings()][1] == ("wait.py:delay", BACKOFF)

    cited.edit("pop(0)", "pop()")
    cited.run("reaffirm", "d", "--note", "n")
    cited.commit()
    assert cited.verdicts() == [CLEAN, CLEAN]
    assert [act["replaced"] for act in cited.entry("d")["acts"]] == [True, False]

    cited.commit({"wait.py": "def pause():\n    sleep(1)\n"})
    assert (
        "would fail too" in cited.run("reaffirm", "d", "--note", "n", "--to", "x.py", exit=2).stderr
    )
    assert "does not cite" in cited.run("reaffirm", "d", "--note", "n", "--ref", "x", exit=2).stderr
    cited.run("reaffirm", "d", "--note", "n", "--ref", "wait.py:delay", "--to", "wait.py:pause")
    assert cited.verdicts() == [CLEAN, CLEAN]
    assert "--ref" in cited.run("reaffirm", "d", "--note", "n", "--drop", exit=2).stderr
    cited.run("reaffirm", "d", "--note", "n", "--ref", PUSH, "--drop")
    cited.run("reaffirm", "d", "--note", "nothing changed")
    assert [finding["ref"] for finding in cited.findings()] == ["wait.py:pause"]
    assert "No such option" in cited.run("reaffirm", "--all", exit=2).stderr


def test_ref_leaves_the_other_citations_drifted(cited):
    cited.commit({"src/queue.py": QUEUE.replace("60", "90").replace("pop(0)", "pop()")})
    cited.run("reaffirm", "d", "--note", "n", "--ref", "queue.py:backoff", cwd="src")
    assert cited.verdicts() == [("drifted", "changed"), CLEAN]


def test_a_citation_of_an_entry_can_follow_its_successor_or_be_dropped(repo):
    resting = decision("d", "journal:decisive:old", "journal:decisive:wrong")
    repo.add(decision("old"), decision("wrong"), resting, decision("new", supersedes="old"))
    repo.run("invalidate", "wrong", "--reason", "misread")
    repo.commit(message="Retire two")
    assert [f["commit"]["subject"] for f in repo.json("explain", "d")["findings"]] == [
        "Retire two"
    ] * 2
    assert "wrong was invalidated" in repo.run("reaffirm", "d", "--note", "n", "--follow").stderr
    assert not repo.entry("d")["live"]
    repo.run("reaffirm", "d", "--note", "n", "--drop")
    assert repo.entry("d")["live"]
    assert [(f["ref"], f["status"]) for f in repo.findings()] == [("new", "passing")]
    assert "superseded" in repo.run("reaffirm", "old", "--note", "n", exit=2).stderr


@pytest.mark.parametrize("winner", ["ours", "theirs"])
def test_two_branches_that_reaffirm_merge_cleanly_and_either_pin_holds(cited, winner):
    cited.git("branch", "other")
    for branch, seconds in (("other", "70"), ("main", "80")):
        cited.git("switch", "-q", branch)
        cited.edit("60", seconds)
        cited.run("reaffirm", "d", "--note", seconds)
        cited.commit()
    cited.git("merge", "-q", "other", exit=1)
    assert cited.git("diff", "--name-only", "--diff-filter=U").stdout == "src/queue.py\n"
    assert cited.verdicts("--staged") == [("not-checkable", "unavailable")] * 2
    cited.git("checkout", f"--{winner}", "src/queue.py")
    cited.commit()
    assert cited.verdicts() == [CLEAN, CLEAN]
    cited.commit({"src/queue.py": QUEUE})
    assert cited.verdicts()[1] == ("drifted", "changed")


def test_an_entry_that_was_never_committed_is_pinned_in_place(project):
    typed = "# my draft\nschema: 1\nid: d\nkind: progress\nnote: 'n'  # short\ninfluences:\n"
    project.write({".journal/default/d.yaml": f"{typed}  - codebase:decisive:{BACKOFF}\n"})
    project.run("reaffirm", "d")
    project.edit("60", "90")
    project.run("reaffirm", "d")
    text = re.sub("base: .*\n", "", project.read(".journal/default/d.yaml"))
    assert text.startswith(typed.replace("schema: 1", "schema: 3"))
    project.commit()
    assert (project.verdicts(), len(project.records())) == ([CLEAN], 1)


def test_pinning_in_place_keeps_every_comment(project):
    typed = f"""\
schema: 3
id: d
kind: progress
influences:
- type: codebase
  role: decisive  # really
  ref: {BACKOFF}
# about the note
note: short
"""
    project.write({".journal/default/d.yaml": typed})
    assert project.run("reaffirm", "d").stderr == ""
    assert set(typed.splitlines()) < set(project.read(".journal/default/d.yaml").splitlines())
    assert project.verdicts() == [CLEAN]


def test_a_record_that_another_history_holds_is_not_rewritten(project):
    project.add(decision("d", BACKOFF))
    project.commit()
    project.git("tag", "v1")
    project.git("reset", "-q", "HEAD~1")
    assert "--note" in project.run("reaffirm", "d", exit=2).stderr


def test_explain_shows_what_a_hook_or_watch_has_seen_before_it_is_committed(cited):
    cited.edit("60", "90")
    result = cited.json("explain", "d")
    assert (result["findings"], result["uncommitted"][0]["status"]) == ([], "drifted")
    assert "+    return min(2**attempt, 90)" in cited.text("explain", "d")


@pytest.mark.parametrize("committed", [False, True])
def test_a_moved_folder_can_be_found_and_followed(project, committed):
    project.add(decision("d", "src"))
    project.commit()
    project.write({"src/queue.py": None, "lib/queue.py": QUEUE, "lib/new.py": "X = 1\n"})
    if committed:
        project.commit()
    assert why(project, "lib") == why(project, "lib/new.py") == ["d"]
    project.run("reaffirm", "d", "--follow", "--note", "n")
    project.commit()
    assert [(f["ref"], f["status"]) for f in project.findings()] == [("lib", "passing")]


def test_why_by_file_line_symbol_and_folder(project):
    refs = {"push": PUSH, "class": "src/queue.py:RetryQueue", "backoff": BACKOFF}
    refs |= {"file": "src/queue.py", "folder": "src", "readme": "README.md", "old": PUSH}
    project.add(*(decision(id, ref, rejected=["Redis"]) for id, ref in refs.items()))
    project.run("forget", "old", "--reason", "forgotten")
    assert why(project, "src/queue.py:9") == ["push", "class", "file", "folder"]
    assert why(project, "queue.py:RetryQueue", cwd="src") == ["push", "class", "file", "folder"]
    assert why(project, "src/queue.py:drain") == ["class", "file", "folder"]
    assert why(project, "src/queue.py:2") == ["file", "folder"]
    everything = {"push", "class", "backoff", "file", "folder"}
    assert set(why(project, "src/queue.py")) == set(why(project, "src/")) == everything
    assert why(project, "srcs.py") == []
    project.edit("60", "90")
    entry = project.json("why", BACKOFF)["entries"][0]
    assert (entry["id"], entry["rejected"], entry["status"]) == ("backoff", ["Redis"], "drifted")
    assert "outside" in project.run("why", "../x.py", exit=2).stderr


def test_why_finds_entries_after_a_move(cited):
    cited.add(decision("d-file", "README.md"))
    moved = {"src/queue.py": WITHOUT_BACKOFF, "wait.py": "X = 1\n" + RENAMED}
    cited.commit(moved | {"README.md": None, "docs/intro.md": "# Queue\n"})
    assert why(cited, "wait.py") == why(cited, "wait.py:3") == ["d"]
    assert why(cited, "wait.py:X") == []
    assert why(cited, "docs/intro.md") == ["d-file"]
    cited.commit({"src/queue.py": QUEUE, "wait.py": BACKOFF_CODE})
    assert why(cited, "wait.py") == []
