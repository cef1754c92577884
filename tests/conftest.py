import contextlib
import os
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from agent_journal.session.writer import AGENT_VARIABLES
from tests.support import processes
from tests.support.repos import Repo
from tests.support.servers import serving

USERS_SETTINGS = ("GIT_", "XDG_", "HF_", "GITHUB_", "GH_", "GITLAB_", "GL_", "CI_")
TERMINAL_SETTINGS = (
    *("NO_COLOR", "FORCE_COLOR", "COLUMNS", "LINES", "PAGER", "LESS", "EDITOR", "VISUAL"),
)
AGENT_SETTINGS = (*AGENT_VARIABLES, "CLAUDE_PROJECT_DIR")

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--fresh", action="store_true", help="start a new Python for every command")


@pytest.fixture(scope="session", autouse=True)
def isolated(tmp_path_factory):
    """No test sees the user's home or git config, nor the variables of a hook that ran us."""
    home = tmp_path_factory.mktemp("home")
    (home / ".gitconfig").write_text(
        "[user]\nname = Test\nemail = test@example.com\n"
        "[init]\ndefaultBranch = main\n[advice]\ndetachedHead = false\n"
        '[protocol "file"]\nallow = always\n[gc]\nauto = 0\n[maintenance]\nauto = false\n'
    )
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name.startswith(USERS_SETTINGS) or name in TERMINAL_SETTINGS + AGENT_SETTINGS:
                patch.delenv(name)
        patch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)  # or every run compiles anew
        patch.delenv("PYTHONUNBUFFERED", raising=False)  # It would hide a missing flush.
        patch.setenv("HOME", str(home))
        patch.setenv("GIT_CONFIG_NOSYSTEM", "1")
        patch.setenv("GIT_CEILING_DIRECTORIES", str(tmp_path_factory.getbasetemp()))
        patch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
        patch.setenv("TERM", "xterm")
        patch.chdir(home)
        yield


@pytest.fixture(scope="session", autouse=True)
def forked_commands(isolated, pytestconfig):
    with contextlib.nullcontext() if pytestconfig.getoption("fresh") else processes.forking():
        yield


@pytest.fixture
def repo(tmp_path):
    """A repository without commits."""
    return Repo.create(tmp_path / "repo")


@pytest.fixture
def project(repo):
    """A repository with one commit, which holds `tests.support.repos.QUEUE` as src/queue.py."""
    return repo.seed()


@pytest.fixture
def unmeasured(monkeypatch):
    """Keeps `make coverage` out of new processes, where its imports or its file would interfere."""
    monkeypatch.delenv("COVERAGE_PROCESS_CONFIG", raising=False)


@pytest.fixture
def serve(monkeypatch):
    """Starts servers on loopback. No request of the test meets the user's proxy or tokens."""
    for name in list(os.environ):
        if name.upper().endswith(("_PROXY", "_TOKEN")):
            monkeypatch.delenv(name)
    with contextlib.ExitStack() as stack:
        yield lambda *args, **options: stack.enter_context(serving(*args, **options))
