"""A journal and a usage log as format 1 stored them. Never edit the sample: migrate from it."""

import contextlib
import json
import shutil
import sqlite3
from pathlib import Path

import pytest
from ruamel.yaml import YAML

from agent_journal import Journal
from agent_journal.model.kinds import KINDS

SAMPLE = Path(__file__).parent / "1"


@pytest.fixture
def frozen(repo):
    """In a new repository, so no pinned blob is there and the fingerprints alone decide."""
    shutil.copytree(SAMPLE / "project", repo.path, dirs_exist_ok=True)
    repo.commit()
    (repo.path / ".git/journal").mkdir()
    with contextlib.closing(sqlite3.connect(repo.path / ".git/journal/usage.sqlite")) as db:
        db.executescript((SAMPLE / "usage.sql").read_text())
    return repo


def test_every_record_opens_whole(frozen):
    assert frozen.run("validate").stderr == ""
    files = list((frozen.path / ".journal").glob("*/*.yaml"))
    stored = [YAML(typ="safe").load(file) for file in files]
    assert {record["kind"] for record in stored} == set(KINDS)
    for file, record in zip(files, stored, strict=True):
        (shown,) = Journal(frozen.path, file.parent.name).show(record["id"], track=False)["entries"]
        reaffirmed = any(act["kind"] == "reaffirmation" for act in shown.get("acts", ()))
        for key in record.keys() - {"schema", *["influences", "anchors"] * reaffirmed}:
            value = shown[key]
            if key == "influences":
                value = [{k: v for k, v in item.items() if v is not None} for item in value]
            assert value == record[key], (file.name, key)


def test_states_and_verdicts(frozen):
    expected = json.loads((SAMPLE / "expected.json").read_text())
    entries = frozen.json("show")["entries"]
    assert {e["id"]: [e["state"], e["outcome"]] for e in entries} == expected["entries"]
    findings = [[f["entryId"], f["ref"], f["status"], f["reason"]] for f in frozen.findings()]
    assert findings == expected["findings"]


def test_a_secret_that_the_log_holds_is_wiped(frozen):
    log, token = frozen.path / ".git/journal/usage.sqlite", "ghp_" + "a1B2" * 9
    with contextlib.closing(sqlite3.connect(log)) as db, db:
        db.execute(
            'UPDATE seen SET data = replace(data, \'"chosen": "\', ?)', [f'"chosen": "{token} ']
        )
    assert token.encode() in log.read_bytes()
    said = frozen.run("search", "permanent", "--all").stdout
    assert "d-gone" in said and token not in said and token.encode() not in log.read_bytes()


def test_the_usage_log(frozen):
    done = frozen.run("search", "permanent", "--all", "--no-track")
    hits = {hit["id"]: (hit["state"], hit["strength"]) for hit in json.loads(done.stdout)["hits"]}
    assert (hits, done.stderr) == ({"d-used": ("live", 3), "d-gone": ("tombstoned", 1)}, "")
    assert frozen.json("stats")["audit"] == {"curate": 1, "sync": 1}
