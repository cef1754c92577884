"""Every language against its cases."""

import json
from pathlib import Path

import pytest

from agent_journal.code import REMNANTS, outline
from agent_journal.code.fingerprint import changes, has_body
from tests.unit.code.cases import CASES, SAMPLES

GOLDEN = Path(__file__).with_name("golden.json")


def read(language):
    return outline(SAMPLES[language]["path"], SAMPLES[language]["source"].encode())


def fingerprints(language):
    found = read(language)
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


@pytest.mark.parametrize("language", SAMPLES)
def test_fingerprints_are_as_released(language):
    """If this fails under an unchanged tag, users' pins would drift: raise the table's revision.

    Then rewrite the file with `python -m tests.unit.code.test_languages`.
    """
    assert fingerprints(language) == json.loads(GOLDEN.read_text())[language]


if __name__ == "__main__":
    golden = {language: fingerprints(language) for language in SAMPLES}
    GOLDEN.write_text(json.dumps(golden, indent=1) + "\n")
