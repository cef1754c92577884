"""A forked command, which most tests run, does what a newly started one does."""

import os
import subprocess

import pytest

from tests.support import processes
from tests.support.repos import PUSH, decision

VERSION = ["agent-journal", "--version"]


@pytest.fixture(scope="module")
def server():
    server = processes.ForkServer()
    yield server
    server.stop()


@pytest.mark.parametrize(
    ("words", "stdin", "env", "code"),
    [
        ("show", b"", {}, 0),
        ("why queue.py --no-track --format text", b"", {"FORCE_COLOR": "1"}, 0),
        ("decay --fail-on failing", b"unread" * 100_000, {}, 3),
        ("record --from -", b"\n" * 100_000 + b"{", {}, 2),
        ("show caf\udce9", b"", {}, 2),
        ("decay", b"", {"PATH": str(processes.PROGRAM.parent)}, 4),
    ],
    ids=["long output", "folder and variables", "unread input", "long input", "bytes", "fault"],
)
def test_output_and_exit_code_are_the_same(project, server, words, stdin, env, code):
    project.add(decision("d", PUSH, "gone.py", rationale="é" * 100_000))
    command, place = ["agent-journal", *words.split()], (project.path / "src", os.environ | env)
    forked = server.run(command, *place, stdin)
    started = processes.run(command, *place, stdin, fresh=True)
    assert forked.returncode == started.returncode == code
    assert (forked.stdout, forked.stderr) == (started.stdout, started.stderr) != (b"", b"")


def test_what_is_read_at_start_and_other_programs_are_not_forked(server, tmp_path):
    (tmp_path / "agent-journal").touch(0o755)
    assert server.can_run(VERSION, os.environ | {"NO_COLOR": "1"})
    assert not server.can_run(["git", "journal"], os.environ)
    for env in ({"PYTHONIOENCODING": "ascii"}, {"TZ": "Asia/Tokyo"}, {"PATH": str(tmp_path)}):
        assert not server.can_run(VERSION, os.environ | env), env


def test_a_command_that_hangs_is_ended_and_the_next_one_runs(repo, server, monkeypatch):
    os.mkfifo(repo.path / "never")
    place = repo.path, dict(os.environ), b""
    assert server.run(VERSION, *place).returncode == 0
    with monkeypatch.context() as patch, pytest.raises(subprocess.TimeoutExpired):
        patch.setattr(processes, "TIMEOUT_SECONDS", 0)
        server.run(["agent-journal", "record", "--from", "never"], *place)
    assert server.run(VERSION, *place).stdout.startswith(b"agent-journal ")
