"""A journal and agent settings as format 2 stored them. Never edit the sample: migrate from it."""

import json
import shutil
from pathlib import Path

import pytest
from ruamel.yaml import YAML

from tests.support.repos import committed_verdicts, decision, ruled

SAMPLE = Path(__file__).parent / "2"
EXPECTED = json.loads((SAMPLE / "expected.json").read_text())


@pytest.fixture
def frozen(repo):
    shutil.copytree(SAMPLE / "project", repo.path, dirs_exist_ok=True)
    return repo


def test_every_record_opens_whole(frozen):
    assert frozen.run("validate").stderr == ""
    stored = [YAML(typ="safe").load(file) for file in frozen.path.glob(".journal/*/*.yaml")]
    reaffirmed = {record.get("target") for record in stored}
    for record in stored:
        (shown,) = frozen.api.show(record["id"], track=False)["entries"]
        for key in record.keys() - {"schema", *["influences"] * (record["id"] in reaffirmed)}:
            assert shown[key] == record[key], (record["id"], key)


def test_verdicts_on_the_code_as_it_was_pinned(frozen):
    assert committed_verdicts(frozen) == [row[:4] for row in EXPECTED["findings"]]


def test_verdicts_after_edits_without_the_pinned_blobs(frozen):
    for path, old, new in EXPECTED["edits"]:
        frozen.edit(old, new, path)
    assert committed_verdicts(frozen) == [row[:2] + row[4:] for row in EXPECTED["findings"]]


def test_fingerprints_alone_know_unchanged_code(frozen):
    for file in (frozen.path / "languages").iterdir():
        file.write_bytes(file.read_bytes() + b"\n")
    assert committed_verdicts(frozen) == [row[:4] for row in EXPECTED["findings"]]


def test_the_agent_settings_are_known_as_ours(project):
    project.commit(json.loads((SAMPLE / "agent-settings.json").read_text()))
    project.run("agent", "uninstall")
    left = [file.name for file in project.path.iterdir()]
    assert sorted(left) == [".git", "README.md", "src"]


def test_every_new_record_has_the_newest_format(project):
    project.add(decision("d-plain", "src/queue.py:backoff"), ruled("c-rule", "no import redis"))
    assert {YAML(typ="safe").load(text)["schema"] for text in project.records().values()} == {3}
