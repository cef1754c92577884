"""Diagnostics, hover and lenses in code."""

import os
import re
import signal
import time

import pytest
from markdown_it import MarkdownIt

from agent_journal.lsp.server import DEBOUNCE_SECONDS
from tests.support.lsp_client import PATIENCE_SECONDS, editing
from tests.support.repos import BACKOFF, PUSH, QUEUE, Repo, decision, ruled

FILE = "src/queue.py"
ERROR, INFORMATION, HINT = 1, 3, 4
OLDEST = decision("d-oldest", PUSH, rationale="Newer items matter more", rejected=["A list"])
NO_BROKER = ruled("c-no-broker", "no import redis in src", rationale="One process is enough")


@pytest.fixture
def journal(project):
    project.add(OLDEST, NO_BROKER)
    project.commit()
    return project


def state_of(repo):
    return {file: file.read_bytes() for file in repo.path.rglob("*") if file.is_file()}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-32"])
def test_an_unsaved_edit_raises_alarms_and_undoing_it_ends_them(journal, encoding):
    with editing(journal.path, encoding=encoding) as editor:
        assert editor.capabilities["positionEncoding"] == encoding
        editor.open(FILE)
        assert editor.diagnostics(FILE) == []
        line = "import redis  # é 大 😋"
        editor.type(FILE, f"# a\x0cb\u2028c\r\n{line}\r\n" + QUEUE.replace("pop(0)", "pop()"))
        rule, drift = sorted(editor.diagnostics(FILE), key=lambda found: found["severity"])
        assert rule["range"] == {
            "start": {"line": 1, "character": 0},
            "end": {"line": 1, "character": editor.width(line)},
        }
        assert rule["message"].splitlines() == [
            "Core stands alone",
            "import redis breaks the rule: no import redis in src",
            "Why: One process is enough",
        ]
        assert rule["codeDescription"]["href"] == editor.uri(journal.entry("c-no-broker")["path"])
        assert (rule["severity"], drift["severity"]) == (ERROR, INFORMATION)
        assert drift["range"]["start"] == {"line": 8, "character": 4}
        assert "pop(0) → pop()\nWhy: Newer items matter more" in drift["message"]
        editor.type(FILE, QUEUE.replace("256", "256  # a comment"))
        assert editor.diagnostics(FILE) == []


def test_each_verdict_on_a_buffer_is_that_of_decay_once_it_is_saved(project):
    project.commit({"src/limits.py": "MOST = 256\n", "src/api.py": "import json\n"})
    rules = ["no text print( in src", "value src/queue.py:SLOTS == src/limits.py:MOST"]
    rules += ["import json in src", "no path src/new/*.py", "no import redis in src"]
    project.add(*(ruled(f"c-{n}", rule) for n, rule in enumerate(rules)))
    project.add(OLDEST, decision("d-wait", f"{BACKOFF} about jitter"))
    project.commit()
    edits = [
        (FILE, QUEUE.replace("256", "512")),
        ("src/limits.py", "MOST = 512\nprint(MOST)\n"),
        ("src/api.py", "import redis\n"),
        ("src/new/cache.py", "x = 1\n"),
        (FILE, QUEUE.replace(" + jitter()", "")),
        ("src/api.py", "import json\n"),
    ]
    twin = project.clone("twin")
    with editing(project.path) as editor:
        for path, text in edits:
            (editor.type if path in editor.texts else editor.open)(path, text)
            twin.write({path: text})
            found = twin.findings("--worktree")
            expected = {f["entryId"] for f in found if f["status"] != "passing"}
            editor.diagnostics(path)
            editor.lenses(path)  # Its answer comes after all the diagnostics.
            shown = editor._published.values()
            assert {d["code"] for each in shown for d in each["diagnostics"]} == expected != set()


def test_an_edit_that_breaks_a_rule_in_a_closed_file_is_shown_there(project):
    project.commit({"core/a.py": "\nimport util.b\n", "util/b.py": "", "web/c.py": ""})
    project.add(ruled("c-apart", "no import web in core indirectly"))
    project.commit()
    with editing(project.path) as editor:
        editor.open("util/b.py", "import web.c\n")
        assert editor.alarms("core/a.py") == [("c-apart", 2, ERROR)]
        editor.type("util/b.py", "")
        editor.alarms("core/a.py", lambda found: not found)


def test_what_is_new_comes_before_old_alarms(journal):
    journal.commit({FILE: "import redis\n" + QUEUE.replace("pop(0)", "pop()")})
    with editing(journal.path) as editor:
        editor.open(FILE)
        editor.type(FILE, editor.texts[FILE] + "from redis import Redis\n")
        found = editor.diagnostics(FILE)
        assert found[0]["range"]["start"]["line"] == 19
        assert [d["message"].startswith("Already at HEAD") for d in found] == [False, True, True]
        editor.replace(FILE, "pop()", "pop(1)")
        assert sum("Already" in d["message"] for d in editor.diagnostics(FILE)) == 1
        editor.close(FILE)
        editor.diagnostics(FILE, lambda found: not found)


def test_the_last_verdict_stays_while_the_buffer_does_not_parse(journal):
    with editing(journal.path) as editor:
        editor.open(FILE)
        editor.replace(FILE, "self.items.pop(0)", "self.items.pop(0, (")
        assert editor.alarms(FILE) == []
        editor.type(FILE, QUEUE + "import redis\n")
        assert editor.alarms(FILE) == [("c-no-broker", 19, ERROR)]
        editor.replace(FILE, "class RetryQueue:", "def half(\n\nclass RetryQueue:")
        assert editor.alarms(FILE) == [("c-no-broker", 21, ERROR)]
        assert [line for line, _ in editor.lenses(FILE)] == [9]
        assert "d-oldest" in editor.hover(FILE, "append")
        editor.type(FILE, QUEUE.replace("self.items.pop(0)", "self.items.pop(0, ("))
        editor.save(FILE)  # A saved file is judged as it is.
        editor.alarms(FILE, lambda found: ("d-oldest", 7, INFORMATION) in found)


def test_hover_and_lens_give_the_entry_where_it_applies(journal):
    with editing(journal.path) as editor:
        editor.open(FILE)
        hover = editor.hover(FILE, "append")
        assert "- chosen: A ring buffer" in hover and "- rejected: A list" in hover
        assert "unchanged" in hover and "c-no-broker" not in hover
        assert editor.hover(FILE, "def drain") is None
        assert "`no import redis in src`" in editor.hover(FILE, "SLO")
        ((line, command),) = editor.lenses(FILE)
        assert (line, command["title"]) == (7, "How is the queue bounded? A ring buffer")
        editor.run(command)
        assert editor.shown == journal.path / journal.entry("d-oldest")["path"]
        editor.type(FILE, "\n\n" + QUEUE.replace("pop(0)", "pop()"))
        ((line, command),) = editor.lenses(FILE)
        assert (line, command["title"][:8]) == (9, "drifted:")
        editor.open("src/main.py", "from src.queue import RetryQueue\n\nRetryQueue().push(1)\n")
        assert "d-oldest" in editor.hover("src/main.py", ".pu")


def test_commits_checkouts_and_journal_changes_are_noticed(project):
    project.write({FILE: "import redis\n" + QUEUE})
    with editing(project.path) as editor:
        editor.open(FILE)
        assert editor.diagnostics(FILE) == []
        assert not (project.path / ".git/journal").exists()
        project.git("branch", "before")
        project.add(NO_BROKER)
        (found,) = editor.diagnostics(FILE, bool)
        assert "Already" not in found["message"]
        project.commit()
        editor.diagnostics(FILE, lambda found: "Already at HEAD" in found[0]["message"])
        project.git("checkout", "-q", "before")
        editor.diagnostics(FILE, lambda found: not found)
        project.git("checkout", "-q", "main")
        editor.diagnostics(FILE, bool)
        project.api.invalidate("c-no-broker", "A broker is fine")
        editor.diagnostics(FILE, lambda found: not found)


def test_several_folders_a_worktree_and_a_symlink(journal, tmp_path):
    other, stranger = journal.clone("other"), journal.clone("stranger")
    journal.git("worktree", "add", "-q", tmp_path / "linked")
    (tmp_path / "alias").symlink_to(other.path)
    with editing(journal.path, tmp_path / "alias", tmp_path / "linked") as editor:
        files = [str(tmp_path / name / FILE) for name in ("alias", "linked", "stranger")]
        for path in (FILE, *files):
            editor.open(path, "import redis\n" + QUEUE)
        for path in (FILE, *files[:2]):
            assert editor.alarms(path) == [("c-no-broker", 1, ERROR)]
        assert editor.lenses(files[2]) == [] and not (stranger.path / ".git/journal").exists()
        event = {"added": [{"uri": stranger.path.as_uri(), "name": "s"}], "removed": []}
        editor.notify("workspace/didChangeWorkspaceFolders", event=event)
        assert editor.alarms(files[2]) == [("c-no-broker", 1, ERROR)]


@pytest.mark.parametrize("saved", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_file_that_is_only_saved_otherwise_is_not_an_edit(project, saved):
    source = 'def price():\n    return "5 €"\n'
    project.commit({"shop.py": source.replace("\n", "\r\n").encode(saved)})
    project.add(decision("d-euro", "shop.py:price"))
    with editing(project.path) as editor:
        editor.open("shop.py", source)
        editor.type("shop.py", source + "x = 1\n")
        assert editor.alarms("shop.py") == []
        assert [line for line, _ in editor.lenses("shop.py")] == [1]


def test_a_records_text_is_no_markup_and_a_secret_is_masked(project):
    trap = "[run](command:evil) <img src=x> $(bug) ![a](https://x.test) \x1b[2J"
    secret = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"
    project.add(OLDEST | dict.fromkeys(("question", "chosen", "rationale"), trap))
    project.add(ruled("c-token", "no text TOKEN in src"))
    project.commit()
    with editing(project.path) as editor:
        editor.open(FILE, QUEUE.replace("pop(0)", f'pop(TOKEN, "{secret}")'))
        said = [found["message"] for found in editor.diagnostics(FILE)]
        assert len(said) == 2
        said += [editor.lenses(FILE)[0][1]["title"], *editor.actions(FILE, "append")]
        for text in said:
            assert not re.search(r"\]\(|\$\(|\x1b|a1B2c3", text)
        hover = MarkdownIt().render(editor.hover(FILE, "append").replace("file://", ""))
        assert re.findall(r"<(?:a|img)[^>]*>", hover) == [
            f'<a href="{project.path / project.entry("d-oldest")["path"]}">'
        ]


def test_typing_writes_nothing(journal):
    def session(edits):
        with editing(journal.path) as editor:
            editor.open(FILE)
            editor.open(record := journal.entry("c-no-broker")["path"])
            for number in range(edits):
                editor.type(FILE, f"import redis\n{QUEUE}".replace("pop(0)", f"pop(typed{number})"))
                editor.replace(record, "in src", f"typed{number} in src")
                assert "d-oldest" in editor.hover(FILE, "append")
                assert editor.actions(record, "redis") == {}
            editor.diagnostics(FILE)
        return state_of(journal)

    few, many = session(1), session(40)
    assert few.keys() == many.keys()
    cache = journal.path / ".git/journal/cache.sqlite"
    assert len(many[cache]) == len(few[cache]) and b"typed" not in many[cache]
    assert journal.git("status", "--porcelain").stdout == ""


def test_odd_buffers_raise_no_error_and_no_message(journal, tmp_path):
    journal.commit({".gitignore": "src/built.py\n", ".journal/default/bad.yaml": "a: [\n"})
    (tmp_path / "loose").mkdir()
    with editing(journal.path, tmp_path / "loose") as editor:
        for path in ("../loose/a.py", "../outside.py", ".git/COMMIT_EDITMSG", "src/built.py"):
            editor.open(path, "\nimport redis\n")
            assert editor.hover(path, "redis") is None and editor.lenses(path) == []
        assert editor.alarms("src/built.py") == []
        document = {"uri": "untitled:1", "languageId": "", "version": 1, "text": "import redis"}
        editor.notify("textDocument/didOpen", textDocument=document)
        editor.open(FILE, "\ud800\x01\0\0\0" * 500)
        assert {severity for _, _, severity in editor.alarms(FILE)} == {HINT}
        editor.type(FILE, QUEUE + "x = 1\n" * 800_000)
        assert ERROR not in {severity for _, _, severity in editor.alarms(FILE)}
        editor.type(FILE, "import redis\n" * 1000 + QUEUE)
        assert len(editor.alarms(FILE)) == 200
        assert editor.messages == []


def test_a_repository_that_git_cannot_read_is_named_once(journal):
    head = journal.read(".git/HEAD")
    journal.write({".git/HEAD": "nonsense"})
    with editing(journal.path) as editor:
        editor.open(FILE)
        for number in range(3):
            editor.type(FILE, f"import redis\n{QUEUE}x = {number}\n")
            assert editor.lenses(FILE) == []
        assert len(editor.messages) == 1 and "could not be checked" in editor.messages[0]
        journal.write({".git/HEAD": head})
        editor.replace(FILE, "x = 2", "x = 3")
        assert editor.alarms(FILE) == [("c-no-broker", 1, ERROR)]


def test_the_languages_own_keys_are_left_alone(journal):
    dynamic = {"dynamicRegistration": True}
    with editing(journal.path, definition=dynamic) as editor:
        assert "definitionProvider" not in editor.capabilities
        editor.open(FILE)
        assert editor.at("completion", FILE, "self.") is None
        ((registration,),) = [
            r["registrations"] for r in editor.received["client/registerCapability"]
        ]
        assert registration["method"] == "textDocument/definition"
        assert registration["registerOptions"]["documentSelector"] == [
            {"pattern": "**/.journal/**/*"}
        ]


def test_without_the_extra_the_command_says_how_to_get_it(project, tmp_path):
    Repo(tmp_path).write({"without/lsprotocol.py": "raise ImportError('no lsprotocol')"})
    said = project.run("lsp", env={"PYTHONPATH": os.fspath(tmp_path / "without")}, exit=2).stderr
    assert 'pip install ".[lsp]"' in said


def test_nothing_is_checked_after_shutdown(journal):
    """A check that was still due would write to a closed pipe, or start a watch that never ends."""
    with editing(journal.path) as editor:
        editor.open(FILE)
        editor.ask("shutdown")
        time.sleep(4 * DEBOUNCE_SECONDS)
        editor.stop()
        assert editor._published == {} and editor._inbox.empty()


@pytest.mark.parametrize("is_watching", [False, True])
@pytest.mark.parametrize("how", ["exit", "closed stdin", "interrupt"])
def test_the_server_ends_without_a_shutdown_request(journal, how, is_watching):
    with editing(journal.path) as editor:
        editor.open(FILE)
        if is_watching:
            assert editor.diagnostics(FILE) == []
        editor.replace(FILE, "pop(0)", "pop()")  # A check is due.
        if how == "exit":
            editor._send(method="exit")
        elif how == "closed stdin":
            editor.process.stdin.close()
        else:
            editor.process.send_signal(signal.SIGINT)
        status = editor.process.wait(PATIENCE_SECONDS)
        assert status == (-signal.SIGINT if how == "interrupt" else 0)
        assert editor.process.stderr.read() == b""
