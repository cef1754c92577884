"""Files of the journal in the editor."""

import pytest

from agent_journal.model import sentences
from tests.support.lsp_client import editing
from tests.support.repos import BACKOFF, PUSH, QUEUE, decision, ruled

RECORD = ".journal/default/d-new.yaml"
START = "schema: 3\nkind: decision\nid: d-new\nquestion: Why?\nchosen: So\n"
ERROR, WARNING = 1, 2


def citing(ref, type="codebase"):
    return f"{START}influences:\n  - type: {type}\n    role: decisive\n    ref: {ref}\n"


@pytest.fixture
def journal(project):
    project.add(decision("d-oldest", PUSH), ruled("c-core", "no import redis in src"))
    project.commit()
    return project


def test_damage_and_failing_refs_show_before_the_record_is_saved(journal):
    with editing(journal.path) as editor:
        editor.open(RECORD, citing(BACKOFF))
        assert editor.diagnostics(RECORD) == []
        for text, alarm, words in (
            (citing("src/queue.py:gone"), ("d-new", 9, ERROR), "gone is not defined"),
            (citing("d-absent", "journal"), ("d-new", 9, ERROR), "no record in this workspace"),
            (START + "rules:\n  - no text SLOTS in src\n", ("d-new", 7, ERROR), "in 2 places"),
            (START + "rules:\n  - no improt x\n", (None, 7, ERROR), "is no rule"),
            (START + "rejected: [a\n", (None, 6, ERROR), ""),
            (START + "rationael: x\n", (None, 6, WARNING), "rationael"),
            (START + f"# ghp_{'a1B2c3D4e5' * 3}f6G7h8\n", (None, 6, ERROR), "a secret"),
        ):
            editor.type(RECORD, text)
            assert editor.alarms(RECORD) == [alarm]
            assert words in editor.diagnostics(RECORD)[0]["message"]
        editor.type(RECORD, START.replace("d-new", "d-oldest"))
        editor.save(RECORD)
        editor.open(twin := ".journal/default/d-oldest.yaml")
        assert "duplicate id" in editor.diagnostics(twin, bool)[0]["message"]
        editor.open(".journal/config.yaml", "anchors: [\n")
        assert [severity for *_, severity in editor.alarms(".journal/config.yaml")] == [ERROR]
        assert editor.messages == []


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-32"])
def test_completion_of_refs_ids_and_rule_forms(journal, encoding):
    journal.commit({"😋é/menu.py": "def soup(): pass\n"})
    with editing(journal.path, encoding=encoding) as editor:

        def completed(text, rest=""):
            """The last line, as each offer would leave it."""
            editor.type(RECORD, text + rest)
            line, lines = text.rpartition("\n")[2], []
            for item in editor.at("completion", RECORD, text)["items"]:
                start, end = (
                    item["textEdit"]["range"][key]["character"] for key in ("start", "end")
                )
                assert end == editor.width(line)
                kept = next(
                    line[:n] for n in range(len(line) + 1) if editor.width(line[:n]) == start
                )
                lines.append((kept + item["textEdit"]["newText"]).lstrip())
            return lines

        editor.open(RECORD, START)
        assert completed(citing("😋é/menu.py:s")[:-1], " # 😋") == ["ref: 😋é/menu.py:soup"]
        assert f"ref: {PUSH}" in completed(citing("src/queue.py:")[:-1])
        assert completed(citing("d-", "journal")[:-1]) == ["ref: d-oldest"]
        assert completed(START + "supersedes: [é😋, 'c") == ["supersedes: [é😋, 'c-core"]
        assert completed(START + "supersedes:\n- ") == ["- c-core", "- d-oldest"]
        forms = completed(START + "rules:\n  - ")
        assert {"- import ", "- no import ", "- value ", "- version ", "- no cycle "} <= set(forms)
        assert all(any(word in form for form in forms) for word in sentences.FORMS)
        assert completed(START + "rules:\n  - no imp") == ["- no import "]
        assert "- no text 😋 in src/queue.py" in completed(START + "until:\n  - no text 😋 in sr")
        assert completed(START + "rationale: src/") == []


def test_go_to_the_cited_code_or_entry(journal):
    path = journal.entry("d-oldest")["path"]
    with editing(journal.path) as editor:

        def places(record, text):
            found = editor.at("definition", record, text)
            return [(each["uri"], each["range"]["start"]["line"] + 1) for each in found]

        editor.open(path)
        assert places(path, "ref: src") == [(editor.uri("src/queue.py"), 7)]
        editor.open("src/queue.py", "\n" + QUEUE)
        assert places(path, "ref: src") == [(editor.uri("src/queue.py"), 8)]
        rules = "rules:\n  - value src/queue.py:SLOTS == 256\nsupersedes: [c-core, d-oldest]\n"
        editor.open(RECORD, citing(BACKOFF) + rules)
        assert places(RECORD, "ref: src") == [(editor.uri("src/queue.py"), 18)]
        assert places(RECORD, "value") == [(editor.uri("src/queue.py"), 2)]
        assert places(RECORD, "d-old") == [(editor.uri(path), 1)]
        assert places(RECORD, "Why") == []
