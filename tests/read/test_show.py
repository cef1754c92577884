"""`show` with filters and on tombstones, and what a mistyped path is told."""

import shlex
from datetime import date

import pytest

from agent_journal import UsageError
from tests.support.repos import BACKOFF, PUSH, QUEUE, Repo, decision, ruled


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    repo = Repo.create(tmp_path_factory.mktemp("show") / "repo").seed()
    repo.add(
        decision("old", PUSH, time="2020-01-01"),
        decision("gone", BACKOFF, time="2020-06-01"),
        decision("drifted", PUSH, supersedes="old", time="2021-01-01"),
        decision("readme", "README.md", time="2022-01-01"),
        ruled("rule", "no import flask in src"),
    )
    repo.commit({"src/queue.py": QUEUE.replace("pop(0)", "pop()"), "docs/adr/1.md": "# One\n"})
    repo.api.sync()
    repo.commit({".journal/default/gone.yaml": None})
    return repo


@pytest.mark.parametrize(
    ("flags", "ids"),
    [
        ("", "old drifted readme rule"),
        ("--kind constraint", "rule"),
        ("--kind finding", ""),
        ("--state superseded", "old"),
        ("--state superseded --state tombstoned", "old gone"),
        ("--status drifted", "drifted"),
        ("--status drifted,passing --kind decision", "drifted readme"),
        ("--path src/queue.py", "old drifted rule"),
        (f"--path {BACKOFF}", "rule"),
        (f"--path {BACKOFF} --state tombstoned", "gone"),
        ("--path src --state live", "drifted rule"),
        ("--path README.md", "readme"),
        ("--since 2021-01-01", "drifted readme rule"),
        ("--since 2.weeks.ago", "rule"),
        ("--since yesterday", "rule"),
    ],
)
def test_filters(library, flags, ids):
    assert [entry["id"] for entry in library.json("show", *flags.split())["entries"]] == ids.split()


def test_filters_in_python_and_as_text(library):
    (entry,) = library.api.show(status="drifted", since=date(2021, 1, 1))["entries"]
    assert (entry["id"], entry["status"]) == ("drifted", "drifted")
    assert library.text("show", "--kind", "finding") == "No entry passes these filters\n"
    assert library.json("show", "--path", "queue.py", cwd="src")["entries"][0]["id"] == "old"


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ({"kind": "decisions"}, "did you mean decision?"),
        ({"state": "dead"}, "there are live, superseded"),
        ({"since": "soon"}, "is not a date"),
        ({"path": "../x"}, "outside this repository"),
        ({"id": "old", "kind": "decision"}, "without an id"),
    ],
)
def test_a_wrong_filter_is_refused(library, options, complaint):
    with pytest.raises(UsageError, match=complaint):
        library.api.show(**options)


def test_a_tombstone_opens(library):
    entry = library.entry("GONE")
    assert (entry["state"], entry["live"], entry["status"]) == ("tombstoned", False, None)
    assert (entry["chosen"], entry["influences"][0]["ref"]) == ("A ring buffer", BACKOFF)
    text = library.text("show", "gone")
    assert "tombstoned: its file has left the checkout" in text and BACKOFF in text


def test_a_tombstone_does_not_hide_damage(repo):
    repo.add(decision("d"))
    repo.api.sync()
    repo.write({".journal/default/d.yaml": "{"})
    assert "d.yaml" in repo.run("show", "d", exit=1).stderr


def test_tombstones_of_one_id_in_two_workspaces_need_a_choice(repo):
    for workspace in ("a", "b"):
        repo.decide("d", more=["--workspace", workspace])
    repo.api.sync()
    repo.write({".journal/a/d.yaml": None, ".journal/b/d.yaml": None})
    assert "pick one with --workspace" in repo.run("show", "d", exit=2).stderr
    assert repo.json("show", "d", "--workspace", "b")["entries"][0]["workspace"] == "b"


def test_why_on_a_folder_is_no_use(project):
    project.add(decision("d", PUSH))
    for place in ("src", "."):
        assert project.api.why(place)["entries"]
    assert project.entry("d")["strength"] == 0
    project.api.why("src/queue.py")
    project.git("rm", "-rq", "src")
    assert project.api.why("src")["entries"]
    assert round(project.entry("d")["strength"]) == 1


@pytest.mark.parametrize(
    ("command", "meant"),
    [
        ("why src/qeue.py", "src/queue.py"),
        ("why scr", "src"),
        ("why src/queue.py:backof", "backoff"),
        ("show --path src/qeue.py:push", "src/queue.py"),
        ("trace src/qeue.py:RetryQueue.push", PUSH),
        ("trace src/queue.py", PUSH),
        ("import doc/adr", "docs/adr"),
        ("reaffirm drifted --note n --ref src/qeue.py:RetryQueue.push", PUSH),
        ("reaffirm drifted --note n --to src/qeue.py:backoff", "src/queue.py"),
        ("reaffirm drifted --note n --to src/queue.py:backof", "backoff"),
        ("rule 'no text x in scr/**/*.py'", "src"),
        ("rule 'no text x in src except src/qeue.py'", "src/queue.py"),
        ("rule 'path READNE.md'", "README.md"),
    ],
)
def test_a_mistyped_path_gets_its_near_match(library, command, meant):
    assert f"did you mean {meant}?" in library.run(*shlex.split(command), exit=None).stderr


def test_record_offers_files_and_folders(project):
    said = project.decide("d", "src/qeue.py:backoff", "scr").stderr
    assert "did you mean src/queue.py?" in said and "did you mean src?" in said
