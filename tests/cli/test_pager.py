"""Long text wraps at a terminal, and long output goes through git's pager."""

import pytest

from tests.support.repos import decision
from tests.support.terminal import at_terminal, on_terminal

SMALL = (10, 60)
PLAIN = {"NO_COLOR": "1"}


def pager(name):
    return f'echo "{name} $LESS $(wc -l)"'


@pytest.fixture
def long(project):
    project.add(*(decision(f"d-{n}", question="Why?") for n in range(12)))
    project.git("config", "core.pager", pager("core"))
    return project


def test_only_what_is_longer_than_the_screen_is_paged(long):
    assert at_terminal(long, "show", size=SMALL) == (0, "core FRX 12\r\n")
    assert "d-11" in at_terminal(long, "show", size=(13, 60))[1]
    assert "d-11" in long.text("show", env={"LINES": "5", "COLUMNS": "60"})


def test_the_pager_is_chosen_as_git_chooses_it(long):
    long.git("config", "pager.journal", pager("own"))
    assert at_terminal(long, "show", size=SMALL, env={"LESS": "S"})[1] == "own S 12\r\n"
    chosen = {"GIT_PAGER": pager("env")}
    assert at_terminal(long, "show", size=SMALL, env=chosen)[1] == "env FRX 12\r\n"
    long.git("config", "pager.journal", "false")
    assert "d-11" in at_terminal(long, "show", size=SMALL, env=chosen)[1]


@pytest.mark.parametrize(
    "command",
    [
        "agent-journal --no-pager show",
        "agent-journal show --no-pager",
        "git --no-pager journal show",
        "git -c core.pager=no-such-pager journal show",
    ],
)
def test_without_a_pager_all_is_printed(long, command):
    status, screen = on_terminal(long, command.split(), size=SMALL)
    assert status == 0 and screen.count("Why?") == 12


def test_a_pager_that_git_has_started_gets_text(long):
    command = ["git", "-c", "core.pager=head -n 1", "-p", "journal", "show"]
    assert on_terminal(long, command, size=SMALL, env=PLAIN)[1].startswith("live ")
    assert long.run("show", env={"GIT_PAGER_IN_USE": "true"}).stdout.startswith("{")


def test_a_reader_who_quits_early_changes_no_exit_code(project):
    project.add(*(decision(f"d-{n}", "gone.py", question="Why? " * 50) for n in range(300)))
    gated = ("decay", "--fail-on", "failing")
    assert at_terminal(project, *gated, size=SMALL, env={"GIT_PAGER": "true"}) == (3, "")


def test_text_wraps_under_its_label_and_a_command_stays_whole(project):
    name = "d-" + "long-" * 8 + "name"
    reasons = "Memory has to stay bounded, however long the other side is down for"
    project.add(decision(name, "gone.py", rationale=reasons))
    lines = at_terminal(project, "explain", name, size=(50, 60), env=PLAIN)[1].split("\r\n")
    at = lines.index("  rationale     Memory has to stay bounded, however long the")
    assert lines[at + 1] == "                other side is down for"
    command = f'git journal reaffirm {name} --ref gone.py --to REF --note "…"'
    assert f"if it still stands: {command}" in lines
    assert reasons in project.text("explain", name, env={"COLUMNS": "60"})
