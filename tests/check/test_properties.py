import contextlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agent_journal import Journal, UsageError
from tests.support.repos import Repo
from tests.support.texts import ref_texts, texts


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    return Repo.create(tmp_path_factory.mktemp("properties") / "repo").seed()


@settings(max_examples=10)
@given(st.lists(texts, min_size=10, max_size=10))
def test_any_text_survives_the_real_command(shared, notes):
    done = shared.record_all([{"kind": "progress", "note": note} for note in notes])
    ids = [line.removeprefix("recorded ") for line in done.stdout.splitlines()]
    stored = {entry["id"]: entry["note"] for entry in shared.json("show")["entries"]}
    assert [stored[id] for id in ids] == notes


@settings(max_examples=15)
@given(st.lists(ref_texts.filter(str.strip), min_size=20, max_size=20))
def test_any_ref_gets_one_finding_and_the_same_in_each_mode(shared, cited):
    api = Journal(shared.path, "refs")
    for path in (shared.path / ".journal/refs").glob("*"):
        path.unlink()
    api.record(
        "progress", id="p", note="n", influences=[f"codebase:decisive:{ref}" for ref in cited]
    )
    statuses = [finding["status"] for finding in api.decay()["findings"]]
    assert len(statuses) == len(cited)
    assert statuses == [finding["status"] for finding in api.decay(worktree=True)["findings"]]
    assert len(api.explain("p")["findings"]) == statuses.count("failing")
    with contextlib.suppress(UsageError):
        api.why(cited[0])
