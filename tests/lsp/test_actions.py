"""Record, reaffirm and follow, with a draft and with an editor's own prompts."""

import pytest

from tests.support.lsp_client import editing
from tests.support.repos import BACKOFF, BACKOFF_CODE, PUSH, QUEUE, WITHOUT_BACKOFF, decision

FILE = "src/queue.py"
FINISH = "Write the draft to the journal"
AUTOMATIC = 2


@pytest.fixture
def journal(project):
    project.add(decision("d-oldest", PUSH), decision("d-wait", BACKOFF))
    project.commit()
    return project


def test_record_a_decision_on_the_selection_through_a_draft(journal):
    before = journal.records()
    with editing(journal.path) as editor:
        editor.open(FILE, "import os\nimport re\n" + QUEUE)
        editor.save(FILE)
        assert editor.actions(FILE, "while", triggerKind=AUTOMATIC) == {}
        assert f"Record a decision on {FILE}:1-2" in editor.actions(FILE, "imp", "import re\n")
        both = editor.actions(FILE, "while", "jitter", triggerKind=AUTOMATIC)
        editor.run(both[f"Record a decision on {FILE}:RetryQueue.drain, {BACKOFF}"])
        editor.open(draft := str(editor.shown))
        editor.replace(draft, "question: ", "question: In which order?")
        editor.save(draft)
        assert journal.records() == before
        editor.run(editor.actions(draft, "kind")[FINISH])
        assert "chosen" in editor.messages[-1]
        editor.replace(draft, "chosen: ", "chosen: Newest first")
        editor.save(draft)
        editor.run(editor.actions(FILE, "while")[FINISH])
        entry = journal.entry(editor.shown.stem)
        assert (entry["question"], entry["chosen"]) == ("In which order?", "Newest first")
        assert [each["pin"]["symbol"] for each in entry["influences"]] == [
            "RetryQueue.drain",
            "backoff",
        ]
        assert FINISH not in editor.actions(FILE, "while")
        assert not list(journal.path.glob(".git/journal/draft-*"))


def test_reaffirm_needs_the_saved_file_and_keeps_the_note(journal):
    with editing(journal.path) as editor:
        editor.open(FILE, QUEUE.replace("pop(0)", "pop()").replace("60", "90"))
        assert len(editor.alarms(FILE)) == 2
        (command,) = editor.actions(FILE, "append", triggerKind=AUTOMATIC).values()
        assert command["title"] == f"Reaffirm d-oldest for {PUSH}"
        editor.run(command, note="Order: it does not matter")
        assert f"save {FILE} first" in editor.messages[-1]
        assert journal.entry("d-oldest")["acts"] == []
        editor.save(FILE)
        editor.run(editor.actions(FILE, "append")[FINISH])
        assert [act["note"] for act in journal.entry("d-oldest")["acts"]] == [
            "Order: it does not matter"
        ]
        editor.alarms(FILE, lambda found: [name for name, *_ in found] == ["d-wait"])
        editor.open(record := journal.entry("d-wait")["path"])
        (command,) = editor.actions(record, "ref: ").values()
        editor.run(command, note="Still bounded")
        editor.alarms(FILE, lambda found: not found)
    assert {status for status, _ in journal.verdicts("--worktree")} == {"passing"}


@pytest.mark.parametrize("is_committed", [False, True])
def test_follow_a_move_from_where_the_code_now_is(journal, is_committed):
    moved = {FILE: WITHOUT_BACKOFF, "src/timing.py": "import random\n\n\n" + BACKOFF_CODE}
    if is_committed:
        journal.commit(moved)
    with editing(journal.path) as editor:
        for path, text in moved.items():
            editor.open(path, text + "x = 1\n")
        assert editor.alarms("src/timing.py") == [("d-wait", 4, 1)]
        assert editor.alarms(FILE) == [("d-wait", 1, 1)]
        for path in moved:
            editor.save(path)
        actions = editor.actions("src/timing.py", "return")
        editor.run(actions["Follow the move of d-wait to src/timing.py:backoff"])
        editor.alarms("src/timing.py", lambda found: not found)
    assert journal.entry("d-wait")["influences"][0]["ref"] == "src/timing.py:backoff"
