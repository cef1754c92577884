"""Every language against its cases."""

import json
from pathlib import Path

import pytest

from agent_journal.code import REMNANTS, outline
from agent_journal.code.fingerprint import NEWEST, changes, has_body
from tests.code.cases import CASES, SAMPLES

GOLDEN = Path(__file__).with_name("golden.json")


def read(language, revision=NEWEST):
    return outline(SAMPLES[language]["path"], SAMPLES[language]["source"].encode(), revision)


def fingerprints(language, revision):
    found = read(language, revision)
    return {name: found.symbol(name).fingerprint for name in found.names()}


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.id)
def test_edit(case):
    pinned = outline(case.path, case.before.encode()).symbol(case.symbol)
    after = outline(case.path, case.after.encode())
    current = after.symbol(case.symbol)
    assert not pinned.broken
    if case.status == "failing":
        assert current is None or (current.kind in REMNANTS and has_body(pinned.fingerprint))
        assert not after.in_doubt(case.symbol)
    else:
        assert current.kind not in REMNANTS or not has_body(pinned.fingerprint)
        assert not current.broken
        assert changes(pinned.fingerprint, current.fingerprint) == case.changes


@pytest.mark.parametrize("language", SAMPLES)
def test_present_and_absent(language):
    found = read(language)
    assert found.names() == SAMPLES[language]["names"]
    for name in SAMPLES[language]["absent"]:
        assert (found.resolve(name), found.symbol(name), found.in_doubt(name)) == ([], None, False)


@pytest.mark.parametrize("language", SAMPLES)
def test_spellings(language):
    found, expected = read(language), SAMPLES[language]["spellings"]
    assert {typed: found.resolve(typed) for typed in expected} == expected


@pytest.mark.parametrize("language", json.loads(GOLDEN.read_text()))
def test_fingerprints_are_as_released(language):
    """The file is frozen. If this fails, users' pins would drift: see `code/revisions.py`."""
    assert fingerprints(language, 1) == json.loads(GOLDEN.read_text())[language]
