"""Our hooks beside earlier ones, under hook managers, and as an earlier release left them."""

import os
import shlex
import sys

import pytest
from ruamel.yaml import YAML

from agent_journal.setup import lines_for
from tests.support.repos import PROJECT, PUSH, decision

PYTHON = f"#!{sys.executable}\nimport pathlib, sys\n"
OLD_LINE = "if command -v agent-journal >/dev/null; then agent-journal hooks run {}; fi"
# Each blocks a commit only if it finds its own name, or its neighbours.
BY_NAME = {
    "argv": PYTHON + "sys.exit(sys.argv[0].endswith('/pre-commit'))\n",
    "resolved": PYTHON + "sys.exit(pathlib.Path(__file__).resolve().name == 'pre-commit')\n",
    "case": '#!/bin/sh\ncase "$0" in */pre-commit) exit 1 ;; esac\n',
    "bash source": "#!/bin/bash\n[[ ${BASH_SOURCE[0]##*/} != pre-commit ]]\n",
    "no shebang": '[ "${0##*/}" != pre-commit ]\n',
    "parts": '#!/bin/sh\nfor part in "$0.d"/*; do [ ! -x "$part" ] || exec "$part"; done\n',
    "path to the root": '#!/bin/sh\n[ ! -f "$(dirname "$0")/../../src/queue.py" ]\n',
}


def executable(repo, name, text):
    repo.write({name: text})
    (repo.path / name).chmod(0o755)


def git_folder(repo):
    paths = [*(repo.path / ".git").glob("hooks*"), *(repo.path / ".git/hooks").rglob("*")]
    return {path: (path.is_symlink(), path.is_file() and path.read_bytes()) for path in paths}


@pytest.mark.parametrize("script", BY_NAME.values(), ids=BY_NAME)
def test_an_earlier_hook_that_goes_by_its_own_name_still_blocks(project, script):
    executable(project, ".git/hooks/pre-commit", script)
    executable(project, ".git/hooks/pre-commit.d/stop", "#!/bin/sh\nexit 1\n")
    before = git_folder(project)
    project.api.install_hooks()
    for _ in range(2):
        assert project.commit(exit=1).stderr == ""
    project.write({".git/hooks/pre-commit.before-agent-journal": "#!/bin/sh\n"})
    assert project.commit().stderr == ""
    project.write({".git/hooks/pre-commit.before-agent-journal": script})
    project.api.uninstall_hooks()
    assert git_folder(project) == before


def test_earlier_hooks_that_link_to_one_of_them_all_run(project):
    executable(project, ".git/hooks/pre-commit", '#!/bin/sh\necho "${0##*/}" >&2\n')
    (project.path / ".git/hooks/post-rewrite").symlink_to("pre-commit")
    before = git_folder(project)
    project.api.install_hooks()
    said = project.git("commit", "-q", "--amend", "-m", "again").stderr
    assert said.split() == ["pre-commit", "post-rewrite"]
    project.api.uninstall_hooks()
    assert git_folder(project) == before


def test_what_an_earlier_hook_writes_beside_itself_is_kept_and_not_committed(project):
    project.git("config", "core.hooksPath", "my hooks")
    executable(project, "my hooks/pre-commit", '#!/bin/sh\necho ran >>"${0%/*}/log"\n')
    project.api.install_hooks()
    for _ in range(2):
        project.commit()
    assert "my hooks.before" not in project.git("ls-files").stdout
    project.api.uninstall_hooks()
    assert project.read("my hooks/log") == "ran\nran\n"


@pytest.mark.parametrize("framework", [False, True])
def test_a_hook_of_the_first_release_works_and_is_upgraded(project, framework):
    old = (PROJECT / "tests/formats/1/hooks/pre-commit").read_text()
    old = old.replace("\npython=\n", f"\npython={sys.executable}\n")
    executable(project, ".git/hooks/pre-commit", old + "echo appended >&2\n")
    executable(project, ".git/hooks/pre-commit.before-agent-journal", BY_NAME["argv"])
    project.add(decision("d", PUSH))
    if framework:
        project.write({".pre-commit-config.yaml": "repos: []\n"})
        project.call("pre-commit", "install")
    said = project.commit({"src/queue.py": ""}).stderr
    assert "failing  d " in said and "appended" in said
    assert "hooks install" in project.api.hooks_status()["warnings"][0]
    project.api.install_hooks()
    assert project.api.hooks_status()["warnings"] == []
    project.commit(exit=1)
    (project.path / ".git/hooks/pre-commit.before-agent-journal").unlink()
    assert "appended" in project.commit().stderr


def commands_before_a_commit():
    husky = lines_for("husky")[1]
    lefthook = YAML(typ="safe").load("\n".join(lines_for("lefthook")))
    (framework,) = YAML(typ="safe").load("\n".join(lines_for("pre-commit")))
    (shipped,) = YAML(typ="safe").load(PROJECT / ".pre-commit-hooks.yaml")
    return {
        "husky": ["sh", "-ec", husky],
        "lefthook": ["sh", "-c", lefthook["pre-commit"]["commands"]["journal"]["run"]],
        "pre-commit": shlex.split(framework["hooks"][0]["entry"]),
        "pre-commit's own install": shlex.split(shipped["entry"]),
    }


@pytest.mark.parametrize("manager", commands_before_a_commit())
def test_under_a_manager_only_exit_3_blocks(repo, tmp_path, manager):
    repo.call(sys.executable, "-m", "venv", "--without-pip", tmp_path / "venv")
    (packages,) = (tmp_path / "venv/lib").glob("*/site-packages")
    executable(repo, "../venv/bin/agent-journal", '#!/bin/sh\nexec python -m agent_journal "$@"\n')
    path = {"PATH": f"{tmp_path}/venv/bin{os.pathsep}{os.environ['PATH']}"}
    for ending in ("exit(0)", "exit(1)", "exit(2)", "exit(3)", "kill(os.getpid(), 9)"):
        program = f"import os\nos.{ending.replace('exit', '_exit')}\n"
        (packages / "agent_journal.py").write_text(program)
        for stale in packages.glob("__pycache__/*"):
            stale.unlink()
        repo.call(*commands_before_a_commit()[manager], env=path, exit=int(ending == "exit(3)"))


@pytest.mark.parametrize(
    ("name", "old", "manager"),
    [
        (".husky/pre-commit", "pre-commit", "husky"),
        (".husky/post-merge", 'post-merge "$1"', "husky"),
        ("lefthook.yml", "post-rewrite {1}", "lefthook"),
        (".pre-commit-config.yaml", "pre-commit", "pre-commit"),
    ],
)
def test_the_first_releases_lines_are_upgraded_in_place(project, name, old, manager):
    project.git("config", "core.hooksPath", ".husky/_")
    project.write({name: f"theirs\r\n{OLD_LINE.format(old)}\r\n"})
    (warning,) = project.api.install_hooks()["warnings"]
    theirs, ours, end = (project.path / name).read_bytes().decode().split("\r\n")
    assert name in warning and (theirs, end) == ("theirs", "")
    assert ours in "\n".join(lines_for(manager))
    assert project.api.install_hooks()["warnings"] == []


def test_a_managers_file_outside_the_repository_is_named_and_left_alone(project):
    project.git("config", "core.hooksPath", ".husky/_")
    project.write({"../elsewhere.yml": OLD_LINE.format("pre-commit")})
    (project.path / "lefthook.yml").symlink_to("../elsewhere.yml")
    assert "replace them" in project.api.install_hooks()["warnings"][0]
    assert project.read("lefthook.yml") == OLD_LINE.format("pre-commit")


RECORD = "schema: 1\nid: d\nkind: progress\nnote: n\n"


@pytest.mark.parametrize(
    ("name", "content", "said"),
    [
        ("default/d copy.yaml", RECORD, "duplicate id d"),
        ("default/a/first.yml", RECORD.replace("id: d", "id: D"), "duplicate id"),
        ("config.yaml", "keep_days: [", "invalid YAML"),
        ("config.yml", "- a list", "not a config"),
        ("loose.yaml", RECORD, "workspace"),
        ("default/link", None, "symlink"),
    ],
)
def test_a_commit_is_stopped_by_all_that_validate_rejects(project, name, content, said):
    project.commit({".journal/default/d.yaml": RECORD})
    project.api.install_hooks()
    if content is None:
        (project.path / ".journal" / name).symlink_to("d.yaml")
    else:
        project.write({f".journal/{name}": content})
    assert not project.api.validate()["valid"]
    assert said in project.commit(exit=1).stderr
    project.git("commit", "-qm", "forced", "--no-verify")
    assert project.commit({"README.md": "x"}).stderr == ""


# As prek does, it runs the hook that it found, and refuses to be called from there.
PREK = """#!/bin/sh
# File generated by prek
[ -z "$IN_LEGACY" ] || exit 1
[ ! -x "$0.legacy" ] || IN_LEGACY=1 "$0.legacy"
"""
GITBUTLER = """#!/bin/sh
# GITBUTLER_MANAGED_HOOK_V1
[ ! -x "${0%/*}/pre-commit-user" ] || "${0%/*}/pre-commit-user"
"""
HOOK = ".git/hooks/pre-commit"


def wrap(project, script, new_name):
    (project.path / HOOK).rename(project.path / ".git/hooks" / new_name)
    executable(project, HOOK, script)


def times_reported(project):
    project.add(decision("d", PUSH))
    project.commit()
    return project.commit({"src/queue.py": None}).stderr.count("failing  d ")


def states(result):
    return [hook["state"] for hook in result["hooks"]]


def test_prek_keeps_its_hook(project):
    executable(project, HOOK, PREK)
    before = git_folder(project)
    assert ".pre-commit-config.yaml" in project.run("init").stdout
    assert project.api.hooks_status()["manager"] == "prek" and git_folder(project) == before


@pytest.mark.parametrize(("script", "suffix"), [(PREK, ".legacy"), (GITBUTLER, "-user")])
def test_a_tool_that_we_once_wrapped_may_install_itself_again(project, script, suffix):
    project.api.install_hooks()
    executable(project, f"{HOOK}.before-agent-journal", script)
    wrap(project, script, f"pre-commit{suffix}")
    assert times_reported(project) == 1
    project.api.uninstall_hooks()
    assert not (project.path / f"{HOOK}{suffix}").exists()
    assert project.commit().stderr == ""


@pytest.mark.parametrize("name", ["pre-commit-user", "old-pre-commit", "10-journal"])
def test_our_hook_runs_under_another_name_and_so_does_the_earlier_one(project, name):
    executable(project, HOOK, "#!/bin/sh\necho earlier >&2\n")
    project.api.install_hooks()
    wrap(project, f'#!/bin/sh\nexec "${{0%/*}}/{name}"\n', name)
    assert times_reported(project) == 1
    assert project.commit().stderr == "earlier\n"


def test_uninstall_leaves_an_unknown_wrapper_something_to_call(project):
    project.api.install_hooks()
    wrap(project, '#!/bin/sh\nexec "$0-user"\n', "pre-commit-user")
    assert "empty script" in project.api.uninstall_hooks()["warnings"][0]
    assert project.commit().stderr == ""


def test_a_renamed_hook_of_the_first_release_works_and_is_upgraded_where_it_is(project):
    old = (PROJECT / "tests/formats/1/hooks/pre-commit").read_text()
    executable(project, HOOK, old.replace("\npython=\n", f"\npython={sys.executable}\n"))
    wrap(project, GITBUTLER, "pre-commit-user")
    assert times_reported(project) == 1
    assert "hooks install" in project.api.hooks_status()["warnings"][0]
    project.api.install_hooks()
    status = project.api.hooks_status()
    assert (states(status), status["warnings"]) == (["installed"] * 3, [])
    assert project.read(HOOK) == GITBUTLER


def test_gitbutler_keeps_its_hook_and_ours_goes_behind_it(project):
    executable(project, HOOK, "#!/bin/sh\necho earlier >&2\n")
    wrap(project, GITBUTLER, "pre-commit-user")
    before = git_folder(project)
    project.api.install_hooks()
    assert project.read(HOOK) == GITBUTLER and times_reported(project) == 1
    assert project.commit().stderr == "earlier\n"
    project.api.uninstall_hooks()
    assert git_folder(project) == before


def test_a_copy_that_nothing_calls_is_not_installed(project):
    project.api.install_hooks()
    wrap(project, "#!/bin/sh\n", "pre-commit.bak")
    assert states(project.api.hooks_status())[0] == "foreign"


def test_a_hook_in_gits_config_counts_if_this_git_runs_it(project):
    project.git("config", "hook.journal.command", "git journal hooks run pre-commit")
    project.git("config", "hook.journal.event", "pre-commit")
    is_run = project.git("hook", "list", "pre-commit", exit=None).returncode == 0
    state = "installed" if is_run else "disabled"
    assert states(project.api.hooks_status()) == [state, "absent", "absent"]
    project.api.install_hooks()
    assert times_reported(project) == 1
    assert "config" in project.api.uninstall_hooks()["warnings"][0]
    project.git("config", "hook.journal.enabled", "false")
    assert states(project.api.hooks_status())[0] == "disabled"
