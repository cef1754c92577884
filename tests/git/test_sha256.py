"""The main job, in a repository whose ids have 64 digits."""

import json
import time

import jsonschema
import pytest
from ruamel.yaml import YAML

from tests.support.repos import BACKOFF, PUSH, QUEUE, Repo, decision, ruled


@pytest.fixture
def project(tmp_path):
    project = Repo.create(tmp_path / "repo", "--object-format=sha256").seed()
    project.add(decision("d", PUSH, BACKOFF), ruled("c", "no import redis in src"))
    project.commit()
    return project


def statuses(project, *flags):
    return sorted(status for status, _ in project.verdicts(*flags))


def test_a_record_holds_gits_ids_and_fits_the_schema(project):
    project.run("init")
    record = YAML(typ="safe").load(project.read(".journal/default/d.yaml"))
    blob, base = project.git("rev-parse", "HEAD:src/queue.py", "HEAD~").stdout.split()
    pin = record["influences"][0]["pin"]
    assert (pin["blob"], record["base"], "dirty" in pin) == (blob, base, False)
    jsonschema.validate(record, json.loads(project.read(".journal-schema/record.schema.json")))
    assert project.json("validate")["valid"]


def test_a_change_is_found_explained_and_settled(project):
    project.run("hooks", "install")
    assert statuses(project) == ["passing"] * 3
    project.edit("pop(0)", "pop()")
    project.write({"src/broker.py": "import redis\n"})
    assert statuses(project, "--changed") == ["drifted", "failing"]
    assert statuses(project, "--worktree") == ["drifted", "failing", "passing"]
    said = project.commit(message="Pop the newest").stderr
    assert "drifted  d " in said and "failing  c " in said
    assert len(project.json("diff", "HEAD~")["broken"]) == 2
    assert project.json("explain", "d")["findings"][0]["commit"]["id"] == project.head()
    project.run("reaffirm", "d", "--note", "Still bounded")
    project.commit({"src/broker.py": None})
    assert statuses(project) == ["passing"] * 3


def test_cached_records_are_found_again(project, monkeypatch):
    later = time.time_ns() + 10**10  # Only a file that has settled is known by its timestamps.
    monkeypatch.setattr(time, "time_ns", lambda: later)
    for _ in range(3):
        assert [f["status"] for f in project.api.decay(worktree=True)["findings"]] == [
            "passing"
        ] * 3
        assert project.api.validate()["valid"]


def test_a_renamed_file_is_followed_and_an_old_mention_is_found(project, tmp_path):
    project.add(decision("whole", "src/queue.py"))
    project.commit({"README.md": "Retries are in `src/queue.py`.\n"})
    project.git("mv", "src/queue.py", "src/retry.py")
    project.commit()
    moved = [f["movedTo"] for f in project.findings() if f["status"] == "failing"]
    assert len(moved) == 3 and all("src/retry.py" in str(place) for place in moved)
    assert "src/queue.py" in project.text("scan")
    project.run("reaffirm", "d", "whole", "--follow", "--note", "Renamed")
    project.commit()
    assert statuses(project) == ["passing"] * 4
    project.run("site", "--out", tmp_path / "site")
    assert any("self" in page.read_text() for page in (tmp_path / "site").rglob("d.html"))


@pytest.mark.parametrize("damage", ["cut short", "swapped"])
def test_a_damaged_object_is_not_taken_for_the_code_and_others_are_still_read(project, damage):
    project.commit({"src/queue.py": QUEUE.replace("pop(0)", "pop()"), "src/z.py": "import redis\n"})
    ids = project.git("rev-parse", "HEAD:src/queue.py", "HEAD~:src/queue.py").stdout.split()
    now, earlier = (project.path / ".git/objects" / oid[:2] / oid[2:] for oid in ids)
    damaged = earlier.read_bytes() if damage == "swapped" else now.read_bytes()[:-8]
    now.unlink()
    now.write_bytes(damaged)
    assert statuses(project) == ["failing", "not-checkable", "not-checkable"]


@pytest.mark.parametrize("option", ["--depth=1", "--filter=blob:none"])
def test_a_clone_without_the_pinned_blob(project, option):
    project.git("config", "uploadpack.allowFilter", "true")
    project.commit({"src/queue.py": QUEUE.replace("pop(0)", "pop()")})
    assert statuses(project.clone("clone", option)) == ["drifted", "passing", "passing"]
