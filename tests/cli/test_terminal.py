"""The program at a real terminal, in a pipe, and under a shell's completion."""

import os

import pytest

from agent_journal.output import terminal
from tests.support.repos import PUSH, decision
from tests.support.terminal import at_terminal


def test_text_and_colour_at_a_terminal_and_json_in_a_pipe(project):
    project.add(decision("d", "gone.py"))
    assert "\x1b[1;31mfailing" in at_terminal(project, "decay")[1]
    plain = at_terminal(project, "decay", env={"NO_COLOR": "1"})[1]
    assert plain.startswith("failing  d") and "\x1b" not in plain
    assert project.run("decay").stdout.startswith('{"findings"')
    piped = project.text("decay")
    assert piped.startswith("failing  d") and "\x1b" not in piped


def test_missing_fields_are_asked_for(project):
    answers = f"\nWhy a ring?\nIt is bounded\nMemory\nRedis\n\n{PUSH}\n\n"
    assert at_terminal(project, "record", "--id", "d", typed=answers)[0] == 0
    entry = project.entry("d")
    assert (entry["question"], entry["rationale"], entry["rejected"]) == (
        "Why a ring?",
        "Memory",
        ["Redis"],
    )
    assert entry["influences"][0]["pin"]["symbol"] == "RetryQueue.push"
    assert at_terminal(project, "record", "--kind", "progress", typed="\x04")[0] == 130
    assert len(project.records()) == 1


def test_review_interactive(project):
    project.add(*(decision(id, "gone.py") for id in "abcde"))
    assert "terminal" in project.run("review", "--interactive", exit=2).stderr
    status, screen = at_terminal(project, "review", "--interactive", typed="k\nv\nwhat\nf\n\nq\n")
    assert status == 0 and "A ring buffer" in screen
    acts = {e["id"]: [act["kind"] for act in e["acts"]] for e in project.json("show")["entries"]}
    assert acts == {"a": ["keep"], "b": ["archival"], "c": [], "d": [], "e": []}


def test_long_work_shows_progress_and_clears_it(capsys, monkeypatch, project):
    from agent_journal import Journal

    monkeypatch.setattr(terminal, "_DELAY_SECONDS", 0)
    project.add(decision("d", PUSH))
    line = terminal.ProgressLine()
    Journal(project.path, progress=line).decay()
    line.clear()
    shown = capsys.readouterr().err
    assert shown.startswith("\rreading records: 0 of 1\r") and shown.endswith(" \r")


def test_a_closed_pipe_is_quiet_and_a_full_disk_is_a_fault(project):
    project.add(*(decision(f"d-{n}", rationale="x" * 9000) for n in range(30)))
    done = project.call("sh", "-c", "agent-journal show | head -c 1")
    assert (done.stdout, done.stderr) == ("{", "")
    if os.path.exists("/dev/full"):
        assert (
            "No space" in project.call("sh", "-c", "agent-journal show >/dev/full", exit=4).stderr
        )


def test_a_terminal_that_cannot_show_a_character_gets_its_code(repo):
    repo.decide("d", question="队列")
    assert "\\u961f" in repo.text("show", env={"PYTHONIOENCODING": "ascii"})


def test_help(repo):
    assert "Usage: git journal decay" in repo.git("journal", "decay", "-h").stdout
    assert "decay" in repo.git("journal", "-h").stdout
    assert "decay" in repo.run("decy", exit=2).stderr
    assert "Usage" in repo.run(exit=2).stderr


@pytest.mark.parametrize(
    ("function", "words", "offered"),
    [
        ("_agent_journal_completion agent-journal", "agent-journal expl", "explain"),
        ("_git_journal", "git journal explain d-r", "d-retry"),
        ("_git_journal", "git -c a=b journal record --supersedes d-o", "d-other"),
    ],
)
def test_bash_completes_commands_and_ids(repo, function, words, offered):
    repo.add(decision("d-retry"), decision("d-other"))
    script = f"""
        eval "$(agent-journal completion bash)"
        COMP_WORDS=({words}); COMP_CWORD={len(words.split()) - 1}
        {function}; echo "${{COMPREPLY[@]}}"
    """
    assert repo.call("bash", "-c", script).stdout == f"{offered}\n"
