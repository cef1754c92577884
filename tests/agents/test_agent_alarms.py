"""What `agent hook` says of an agent's own work: after an edit, and before it stops."""

import contextlib
import json
import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.agent_hooks import answer, ids, payload, start, told, told_at_stop, use
from tests.support.databases import read_only
from tests.support.repos import BACKOFF, PROJECT, PUSH, Repo, decision, ruled

STORE = "src/store.py"
PATCH = f"*** Begin Patch\n*** Add File: {STORE}\n+import redis\n*** End Patch\n"
BROKEN = f"    {STORE}:1: import redis"


@pytest.fixture
def guarded(project):
    project.add(decision("d-bound", PUSH), ruled("c-alone", "no import redis in src"))
    project.commit()
    return project


def edit(repo, path="src/queue.py", **more):
    return told(repo, use(repo, path, "Edit", **more))


def shell(repo):
    return told(repo, payload(repo, "PostToolUse", tool_name="Bash", tool_input={"command": "sed"}))


def test_an_entry_is_told_again_whenever_its_status_changes(guarded):
    assert ids(told(guarded, use(guarded))) == ["d-bound", "c-alone"]
    for _ in range(2):
        guarded.edit("pop(0)", "pop(1)")
        context = edit(guarded)
        assert ids(context) == ["d-bound"]
        assert "raised 1 alarm" in context and f"cites {PUSH}: drifted" in context
        assert edit(guarded) == told(guarded, use(guarded)) == ""
        guarded.edit("pop(1)", "pop(0)")
        assert "- d-bound [decision, now passing (unchanged)]" in edit(guarded)
    guarded.edit("def push", "def put")
    guarded.commit()
    assert "- d-bound [decision, now failing]" in told(guarded, use(guarded))


def test_a_function_that_is_edited_again_is_told_to_a_new_session(project):
    project.add(decision("d-bound", PUSH))
    project.commit()
    project.edit("pop(0)", "pop(1)")
    edit(project, session_id="earlier")  # It fills the cache.
    project.edit("pop(1)", "pop(2)")
    done = project.run("agent", "hook", stdin=json.dumps(use(project, tool="Edit")))
    assert "raised 1 alarm" in done.stdout


def test_each_new_place_of_a_broken_rule_is_told_once(guarded):
    guarded.commit({"src/old.py": "import redis\n" * 30})
    guarded.write({STORE: "import redis\n"})
    context = edit(guarded, STORE)
    assert ids(context) == ["c-alone"]
    assert BROKEN in context and "old.py" not in context
    guarded.write({STORE: "import os\nimport redis\n"})
    assert edit(guarded, STORE) == ""
    guarded.write({STORE: "import os\nimport redis\nimport redis\n"})
    context = edit(guarded, STORE)
    assert f"{STORE}:3" in context and f"{STORE}:2" not in context


def test_a_shell_command_and_an_entry_that_rests_on_another(guarded):
    guarded.add(decision("d-upper", "journal:decisive:d-bound"))
    guarded.commit()
    assert shell(guarded) == ""
    guarded.add(decision("d-next", BACKOFF, supersedes=["d-bound"]))
    assert ids(shell(guarded)) == ["d-upper"]
    guarded.write({"src/queue.py": None, "src/other.py": ""})
    assert ids(shell(guarded)) == ["d-next"]


def test_alarms_are_the_last_to_be_left_out(guarded):
    long = {"rationale": "Because. " * 50, "rejected": ["No. " * 99] * 3}
    guarded.add(*(decision(f"d-{n}", BACKOFF, **long) for n in range(30)))
    guarded.commit()
    guarded.edit("pop(0)", "pop()")
    context = edit(guarded)
    assert ids(context)[0] == "d-bound" and "left out" in context
    guarded.edit("60", "90")
    assert "entries left out: git journal decay --changed" in told_at_stop(guarded)


def test_a_stop_tells_once_what_is_still_open(guarded):
    assert told_at_stop(guarded) == ""
    guarded.edit("pop(0)", "pop()")
    guarded.write({STORE: "import redis\n"})
    assert ids(edit(guarded, agent_id="sub")) == ["c-alone", "d-bound"]
    guarded.api.reaffirm("d-bound", "Still bounded")
    assert told_at_stop(guarded, stop_hook_active=True) == ""
    assert told_at_stop(guarded, session_id=None) == ""
    reason = told_at_stop(guarded)
    assert ids(reason) == ["c-alone"] and BROKEN in reason
    assert told_at_stop(guarded) == ""
    guarded.edit("pop()", "pop(1)")
    assert ids(told_at_stop(guarded)) == ["d-bound"]


def test_a_commit_does_not_hide_the_agents_alarm_nor_bring_another_persons(guarded):
    guarded.write({STORE: "import redis\n"})
    edit(guarded, STORE)
    guarded.commit()
    guarded.edit("pop(0)", "pop()")
    guarded.commit()
    assert ids(told_at_stop(guarded)) == ["c-alone"]


def test_a_command_that_edits_and_commits_is_told_of_its_own_alarms(guarded):
    call = {"command": "sed -i … && git add -A && git commit -m x"}
    committed = payload(guarded, "PostToolUse", tool_name="Bash", tool_input=call)
    guarded.edit("pop(0)", "pop()")
    guarded.commit()
    told(guarded, start(guarded))
    assert told(guarded, committed) == ""  # It had nothing to commit.
    guarded.commit({STORE: "import redis\n"})
    assert ids(told(guarded, committed)) == ["c-alone"]
    assert told(guarded, committed) == ""
    assert ids(told_at_stop(guarded)) == ["c-alone"]


def test_what_was_broken_before_the_session_is_not_its_work(guarded):
    guarded.write({STORE: "import redis\n"})
    told(guarded, start(guarded))
    assert shell(guarded) == told_at_stop(guarded) == ""
    guarded.write({"src/more.py": "import redis\n"})
    told(guarded, start(guarded, "compact"))
    reason = told_at_stop(guarded)
    assert "src/more.py:1" in reason and STORE not in reason


def test_a_log_that_cannot_be_written_makes_no_loop(guarded):
    guarded.api.stats()
    log = guarded.path / ".git/journal/usage.sqlite"
    log.write_bytes(read_only(log.read_bytes()))
    guarded.write({STORE: "import redis\n"})
    assert BROKEN in edit(guarded, STORE)
    assert BROKEN in told_at_stop(guarded)
    assert told_at_stop(guarded, stop_hook_active=True) == ""


@pytest.mark.parametrize("workers", [1, 2], ids=["in turn", "at once"])
def test_two_sets_of_hooks_speak_once(guarded, workers):
    def twice(sent):
        with ThreadPoolExecutor(workers) as pool:
            return [reply for reply in pool.map(lambda _: answer(guarded, sent), "ab") if reply]

    assert len(twice(start(guarded))) == 1
    guarded.write({STORE: "import redis\n"})
    assert len(twice(use(guarded, STORE, "Write"))) == 1
    assert len(twice(payload(guarded, "Stop"))) == 1


def test_the_reminder_comes_once_for_a_large_change_without_a_record(guarded):
    guarded.write({"theirs.py": "x = 1\n" * 500})
    for session in ("s1", "s2"):
        told(guarded, start(guarded, session_id=session), "--remind")
    guarded.commit({"mine.py": "x = 1\n" * 60})
    assert told_at_stop(guarded, "--remind") == ""
    guarded.write({"more.py": "x = 1\n" * 60, "picture.png": b"\0\n" * 900})
    assert told_at_stop(guarded) == ""
    assert "120 lines have changed" in told_at_stop(guarded, "--remind")
    assert told_at_stop(guarded, "--remind") == ""
    guarded.add(decision("d-mine", "mine.py"))
    assert told_at_stop(guarded, "--remind", session_id="s2") == ""


def test_before_the_first_commit(repo):
    repo.write({"src/a.py": ""})
    repo.add(ruled("c-alone", "no import redis in src"))
    repo.write({STORE: "import redis\n", "big.txt": "x\n" * 200})
    assert BROKEN in edit(repo, STORE)
    reason = told_at_stop(repo, "--remind")
    assert BROKEN in reason


@pytest.mark.parametrize("table", ["told", "notice"])
def test_a_log_of_version_1_keeps_what_it_told(guarded, table):
    log = guarded.path / ".git/journal/usage.sqlite"
    log.unlink()
    listener, now = json.dumps(["s1", None]), time.time()
    with contextlib.closing(sqlite3.connect(log)) as db, db:
        db.executescript((PROJECT / "tests/formats/1/usage.sql").read_text())
        if table == "told":
            db.execute("INSERT INTO told VALUES (?, 'default', 'd-bound', ?)", (listener, now))
        else:  # Format 2 added this table on first use, under the same version.
            db.execute(
                "CREATE TABLE notice (listener TEXT, topic TEXT, subject TEXT, state TEXT,"
                " time REAL, PRIMARY KEY (listener, topic, subject))"
            )
            row = listener, "entry", "default/d-bound", "passing", now
            db.execute("INSERT INTO notice VALUES (?, ?, ?, ?, ?)", row)
    assert ids(told(guarded, use(guarded))) == ["c-alone"]


NESTED, FLAT = "hookSpecificOutput.additionalContext", "additionalContext"
CURSOR = {"conversation_id": "c", "cursor_version": "2", "workspace_roots": ["ROOT"]}
PLAIN = {"session_id": "s", "cwd": "ROOT"}
STAMPED = PLAIN | {"timestamp": "2026-01-01T00:00:00Z"}
CAMEL = {"sessionId": "s", "cwd": "ROOT", "timestamp": 1}


def named(common, events, tool, given, key="hook_event_name"):
    begin, after, stop = ({key: event} | common for event in events.split())
    return begin, after | {"tool_name": tool, "tool_input": given}, stop


USUAL = "SessionStart PostToolUse Stop"
# The three payloads; where the client reads context; and where it reads why to go on.
CLIENTS = {
    "codex": (named(PLAIN, USUAL, "apply_patch", {"command": PATCH}), NESTED, "reason"),
    "gemini": (
        named(STAMPED, "SessionStart AfterTool AfterAgent", "write_file", {"file_path": STORE}),
        NESTED,
        "reason",
    ),
    "cursor": (
        named(CURSOR, "sessionStart postToolUse stop", "Write", {"file_path": f"ROOT/{STORE}"}),
        "additional_context",
        "followup_message",
    ),
    "cursor, with Claude Code's hooks": (
        named(CURSOR, USUAL, "Write", {"path": STORE}),
        "additional_context",
        "followup_message",
    ),
    "copilot": (named(STAMPED, USUAL, "Edit", PATCH), FLAT, "reason"),
    "copilot, in camelCase": (
        (
            CAMEL | {"source": "new"},
            CAMEL
            | {"toolName": "create", "toolArgs": json.dumps({"path": STORE}), "toolResult": {}},
            CAMEL | {"stopReason": "end_turn"},
        ),
        FLAT,
        "reason",
    ),
    "vscode": (
        named(CAMEL, USUAL, "edit", {"replacements": [{"filePath": STORE}]}, "hookEventName"),
        NESTED,
        "hookSpecificOutput.reason",
    ),
}


@pytest.mark.parametrize(("payloads", "context", "reason"), CLIENTS.values(), ids=CLIENTS)
def test_each_client_is_answered_in_its_own_form(guarded, payloads, context, reason):
    def said(sent, where):
        reply = answer(guarded, json.loads(json.dumps(sent).replace("ROOT", str(guarded.path))))
        assert where == reason or "decision" not in reply
        for key in where.split("."):
            reply = reply[key]
        return reply

    begin, after, stop = payloads
    assert ids(said(begin, context)) == ["c-alone", "d-bound"]
    guarded.write({STORE: "import redis\n"})
    assert BROKEN in said(after, context)
    assert BROKEN in said(stop, reason)


def test_a_patch_brings_the_entries_of_all_its_files(guarded):
    guarded.add(decision("d-readme", "README.md"))
    patch = PATCH.replace("*** End", "*** Update File: a.md\r\n*** Move to: README.md\r\n*** End")
    sent = payload(guarded, "PostToolUse", tool_name="apply_patch", tool_input={"command": patch})
    assert ids(told(guarded, sent)) == ["c-alone", "d-readme"]


@pytest.mark.parametrize("more", [{"status": "aborted"}, {"status": "error"}, {"loop_count": 1}])
def test_cursor_is_not_sent_back_after_an_abort_or_a_follow_up(guarded, more):
    guarded.write({STORE: "import redis\n"})
    sent = CURSOR | {"hook_event_name": "stop", "workspace_roots": [str(guarded.path)]}
    assert answer(guarded, sent | more) == {}


def test_after_a_compaction_all_is_told_again(guarded):
    guarded.write({STORE: "import redis\n"})
    for _ in range(2):
        assert "raised 1 alarm" in edit(guarded, STORE)
        assert answer(guarded, payload(guarded, "PreCompact")) == {}


def test_the_briefing_judges_a_dirty_file_by_its_working_copy(guarded):
    guarded.edit("pop(0)", "pop()")
    assert "- d-bound [stale: drifted]" in guarded.api.handshake()["text"]
    guarded.commit()
    guarded.edit("pop()", "pop(0)")
    assert "stale" not in guarded.api.handshake()["text"]


@pytest.mark.parametrize("tool", ["Bash", "PowerShell"])
def test_a_command_that_edits_and_then_fails(guarded, tool):
    guarded.write({STORE: "import redis\n"})
    sent = payload(guarded, "PostToolUseFailure", tool_name=tool, error="Exit code 1")
    assert BROKEN in told(guarded, sent)


def subagent_stops(repo, name):
    return told_at_stop(repo, hook_event_name="SubagentStop", agent_id=name)


def test_a_subagent_answers_for_its_own_work_and_its_parent_for_all(guarded):
    told(guarded, start(guarded))
    guarded.edit("pop(0)", "pop()")
    for name in ("reader", "writer"):
        assert "d-bound" in told(guarded, payload(guarded, "SubagentStart", agent_id=name))
    assert subagent_stops(guarded, "reader") == ""
    guarded.write({STORE: "import redis\n"})
    assert "raised 1 alarm" in edit(guarded, STORE, agent_id="writer")
    guarded.git("add", STORE)
    guarded.git("commit", "-qm", "Store")
    assert ids(subagent_stops(guarded, "writer")) == ["c-alone"]
    assert subagent_stops(guarded, "writer") == subagent_stops(guarded, "reader") == ""
    assert ids(told_at_stop(guarded)) == ["c-alone", "d-bound"]


def test_copilots_subagent_is_one_listener_under_both_its_sessions(guarded):
    """The payloads have the shapes that Copilot CLI 1.0.102 sent."""
    told(guarded, start(guarded))
    guarded.edit("pop(0)", "pop()")
    names = {"agent_id": "a1", "parent_agent_id": "s1"}
    begins = {"sessionId": "s1", "cwd": str(guarded.path), "agentName": "task", **names}
    assert "d-bound" in answer(guarded, begins)["additionalContext"]
    guarded.write({STORE: "import redis\n"})
    assert ids(edit(guarded, STORE, session_id="a1", **names)) == ["c-alone"]
    assert told_at_stop(guarded, session_id="a1", **names) == ""
    assert ids(told_at_stop(guarded, hook_event_name="SubagentStop", **names)) == ["c-alone"]


def test_cursors_subagent_is_sent_back_only_if_it_changed_files(guarded):
    guarded.write({STORE: "import redis\n"})
    stop = {"conversation_id": "c", "workspace_roots": [str(guarded.path)], "status": "completed"}
    sent = stop | {"hook_event_name": "subagentStop", "subagent_type": "generalPurpose"}
    assert answer(guarded, sent | {"modified_files": []}) == {}
    for event in (sent | {"modified_files": [STORE]}, stop | {"hook_event_name": "stop"}):
        assert BROKEN in answer(guarded, event)["followup_message"]


@pytest.mark.parametrize("has_journal", [False, True])
def test_an_agent_that_stops_inside_a_submodule(guarded, tmp_path, has_journal):
    library = Repo.create(tmp_path / "library").seed()
    if has_journal:
        library.add(ruled("c-inner", "no import pika in src"))
        library.commit()
    guarded.git("submodule", "add", "-q", str(library.path), "libs/core")
    guarded.write({STORE: "import redis\n", "libs/core/src/mail.py": "import pika\n"})
    edit(guarded, STORE)
    reason = told_at_stop(guarded, cwd=str(guarded.path / "libs/core/src"))
    assert ids(reason) == ["c-inner"] * has_journal + ["c-alone"]


def test_an_agent_that_stops_outside_its_project(guarded, tmp_path):
    guarded.write({STORE: "import redis\n"})
    sent, env = (
        payload(guarded, "Stop", cwd=str(tmp_path)),
        {"CLAUDE_PROJECT_DIR": str(guarded.path)},
    )
    assert BROKEN in guarded.run("agent", "hook", stdin=json.dumps(sent), env=env).stdout


def test_an_agent_in_its_own_worktree_hears_nothing_of_the_projects(guarded, tmp_path):
    guarded.git("worktree", "add", "-q", str(tmp_path / "own"))
    guarded.write({STORE: "import redis\n"})
    sent = payload(guarded, "Stop", cwd=str(tmp_path / "own"))
    env = {"CLAUDE_PROJECT_DIR": str(guarded.path)}
    assert guarded.run("agent", "hook", stdin=json.dumps(sent), env=env).stdout == ""
