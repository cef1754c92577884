"""What format 3 stored, over the code of sample 2. Never edit the sample: migrate from it."""

import contextlib
import json
import shutil
import sqlite3
from pathlib import Path

import pytest
from ruamel.yaml import YAML

from tests.support.repos import committed_verdicts

SAMPLE, CODE = (Path(__file__).parent / name for name in "32")
EXPECTED = json.loads((SAMPLE / "expected.json").read_text())


@pytest.fixture
def frozen(repo):
    old_records = shutil.ignore_patterns(".journal")
    shutil.copytree(CODE / "project", repo.path, ignore=old_records, dirs_exist_ok=True)
    shutil.copytree(SAMPLE / "project", repo.path, dirs_exist_ok=True)
    return repo


def test_every_record_opens_whole(frozen):
    assert frozen.run("validate").stderr == ""
    stored = [YAML(typ="safe").load(file) for file in frozen.path.glob(".journal/*/**/*.yaml")]
    assert {record["schema"] for record in stored} == {3}
    reaffirmed = {record["target"] for record in stored if record["kind"] == "reaffirmation"}
    for record in stored:
        (shown,) = frozen.api.show(record["id"], track=False)["entries"]
        for key in record.keys() - {
            "schema",
            "accepted",
            *["influences"] * (record["id"] in reaffirmed),
        }:
            # YAML takes the numbers in a pin for numbers, and the tool keeps them as text.
            assert as_text(shown[key]) == as_text(record[key]), (record["id"], key)


def as_text(value):
    return json.loads(json.dumps(value), parse_int=str)


def test_verdicts_on_the_code_as_it_was_pinned(frozen):
    assert committed_verdicts(frozen) == [row[:4] for row in EXPECTED["findings"]]


def test_verdicts_after_edits_without_the_pinned_blobs(frozen):
    for path, old, new in EXPECTED["edits"]:
        frozen.edit(old, new, path)
    assert committed_verdicts(frozen) == [row[:2] + row[4:] for row in EXPECTED["findings"]]


def test_the_usage_log(frozen):
    (frozen.path / ".git/journal").mkdir(exist_ok=True)
    with contextlib.closing(sqlite3.connect(frozen.path / ".git/journal/usage.sqlite")) as db:
        db.executescript((SAMPLE / "usage.sql").read_text())
    hits = frozen.json("search", "permanent", "--all", "--no-track")["hits"]
    assert {hit["id"]: (hit["state"], hit["strength"]) for hit in hits} == {
        "f-used": ("live", 2),
        "f-gone": ("tombstoned", 0),
    }


def test_the_agent_settings_are_known_as_ours(project):
    project.commit(json.loads((SAMPLE / "agent-settings.json").read_text()))
    project.run("agent", "uninstall")
    assert sorted(file.name for file in project.path.iterdir()) == [".git", "README.md", "src"]
