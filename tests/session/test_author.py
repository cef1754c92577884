"""Who a record says wrote it, where the command does not say."""

import json

import pytest

from tests.support.repos import PUSH, decision

AGENT = {"CLAUDECODE": "1"}


def author(project, *command, **options):
    """That of the one record which the command adds."""
    before = set(project.path.glob(".journal/**/*.yaml"))
    project.run(*command, **options)
    (added,) = set(project.path.glob(".journal/**/*.yaml")) - before
    return added.read_text().partition("\nauthor: ")[2].split()[0]


@pytest.mark.parametrize(
    ("env", "expected"),
    [
        ({}, "human"),
        ({"CLAUDECODE": "", "GEMINI_CLI": "0", "CODEX_HOME": "/a"}, "human"),
        *(({name: "1"}, "agent") for name in ("CLAUDECODE", "COPILOT_CLI", "CURSOR_AGENT")),
        *(({name: "1"}, "agent") for name in ("CODEX_THREAD_ID", "GEMINI_CLI", "OPENCODE")),
    ],
)
def test_a_clients_variable_makes_it_the_agent(project, env, expected):
    assert author(project, "record", "finding", "Seen", env=env) == expected


def test_every_record_and_act_unless_the_command_says(project):
    project.add(decision("d-bound", PUSH))
    project.commit()
    project.edit("pop(0)", "pop()")
    for command in (
        ("reaffirm", "d-bound", "--note", "Still bounded"),
        ("confirm", "d-bound", "--note", "It held"),
        ("keep", "d-bound"),
        ("forget", "d-bound", "--reason", "forgotten"),
        ("restore", "d-bound"),
        ("invalidate", "d-bound", "--reason", "Unsound"),
        ("observe", "--kind", "environment"),
    ):
        assert author(project, *command, env=AGENT) == "agent", command
    line = json.dumps({"kind": "finding", "claim": "Seen"})
    assert author(project, "record", "--from", "-", stdin=line, env=AGENT) == "agent"
    assert author(project, "record", "finding", "Mine", "--author", "human", env=AGENT) == "human"


def test_a_person_at_a_terminal_that_an_extension_opened(project, monkeypatch):
    monkeypatch.setenv("CLAUDECODE", "1")
    monkeypatch.setattr("os.isatty", lambda _: True)
    assert "author: human" in project.read(project.api.record("finding", "Mine")["path"])
    monkeypatch.setenv("CLAUDE_CODE_CHILD_SESSION", "1")
    assert "author: agent" in project.read(project.api.record("finding", "Its")["path"])
