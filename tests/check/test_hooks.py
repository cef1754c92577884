"""Real git commands, with the hooks installed."""

import os
import shutil
import sys

import pytest

from tests.support.repos import BACKOFF, PROJECT, PUSH, QUEUE, Repo, decision

DRIFTED = QUEUE.replace("pop(0)", "pop()")
SAID = "drifted  d-push"


@pytest.fixture
def hooked(project):
    project.api.init()
    project.add(decision("d-push", PUSH))
    assert project.commit().stderr == ""
    return project


def hook_files(repo):
    paths = (repo.path / ".git/hooks").iterdir()
    return {p.name: (p.is_symlink(), p.stat().st_mode, p.read_bytes()) for p in paths}


def executable(repo, name, text):
    repo.write({name: text})
    (repo.path / name).chmod(0o751)


@pytest.mark.parametrize("how", [["-a"], ["src/queue.py"], ["--amend", "-a"]])
def test_a_commit_is_judged_by_what_it_commits(hooked, how):
    hooked.write({"src/queue.py": DRIFTED})
    assert hooked.git("commit", "-qm", "x", *how).stderr.count(SAID) == 1


def test_what_is_not_committed_is_not_judged(hooked):
    hooked.write({"src/queue.py": DRIFTED, "README.md": "x"})
    assert hooked.git("commit", "-qm", "x", "README.md").stderr == ""
    hooked.git("add", "src")
    hooked.write({"README.md": "y"})
    assert hooked.git("commit", "-qm", "x", "README.md").stderr == ""
    hooked.write({"src/queue.py": QUEUE})
    assert SAID in hooked.git("commit", "-qm", "x").stderr


def test_old_rot_is_never_repeated_and_worse_rot_is_new(hooked):
    assert hooked.commit({"src/queue.py": QUEUE.replace("item):", "item: int):")}).stderr == ""
    assert SAID in hooked.commit({"src/queue.py": DRIFTED}).stderr
    again = hooked.commit({"src/queue.py": DRIFTED.replace(">=", ">")}).stderr
    assert "touches 1 citation that had drifted already" in again and "breaks" not in again
    assert hooked.commit({"src/queue.py": hooked.read("src/queue.py") + "X = 1\n"}).stderr == ""
    assert hooked.git("commit", "-q", "--amend", "-m", "again").stderr == ""
    assert "failing  d-push" in hooked.commit({"src/queue.py": None}).stderr
    assert hooked.commit({"README.md": "x"}).stderr == ""


def test_the_first_commit_and_code_with_its_entry_are_silent(repo):
    repo.run("init")
    repo.write({"src/queue.py": QUEUE})
    repo.add(decision("d-push", PUSH))
    assert repo.commit().stderr == ""
    repo.edit("60", "90")
    repo.add(decision("d-wait", BACKOFF))
    assert repo.commit().stderr == ""


def test_the_first_commit_is_checked(repo):
    repo.run("init")
    repo.add(decision("d", "gone.py"))
    assert "failing  d " in repo.commit().stderr


def test_ten_findings_at_most(hooked):
    hooked.commit({"many.py": "".join(f"V{n} = 1\n" for n in range(15))})
    hooked.add(*(decision(f"d-{n}", f"many.py:V{n}") for n in range(15)))
    hooked.commit()
    said = hooked.commit({"many.py": hooked.read("many.py").replace("= 1", "= 2")}).stderr
    assert said.count("drifted  d-") == 10 and "5 more" in said


def test_records_that_are_left_out_get_one_line(hooked):
    hooked.add(decision("d-new"))
    hooked.write({"README.md": "x"})
    said = hooked.git("commit", "-qam", "x").stderr
    assert said == "agent-journal: left out of this commit: .journal/default/d-new.yaml\n"


def test_only_a_bad_record_or_the_users_gate_blocks(hooked):
    record, name = "schema: 1\nid: p\nkind: progress\nnote: ", ".journal/default/p.yaml"
    assert f"{name}:4: invalid YAML" in hooked.commit({name: record + "a: b"}, exit=1).stderr
    said = hooked.commit({name: record + "AKIA" + "Q7" * 8}, exit=1).stderr
    assert "a secret" in said and "Q7Q7" not in said
    assert "upgrade" in hooked.commit({name: record.replace("1", "99") + "n"}).stderr
    hooked.write({name: "{"})
    hooked.git("commit", "-qam", "forced", "--no-verify")
    (hooked.path / name).chmod(0o755)
    assert hooked.commit({"README.md": "x"}).stderr == ""

    hooked.git("config", "journal.failOn", "failing")
    assert SAID in hooked.commit({"src/queue.py": DRIFTED}).stderr
    assert "journal.failOn" in hooked.commit({"src/queue.py": None}, exit=1).stderr


@pytest.fixture
def diverged(hooked):
    """`topic` changes code that only `main` has an entry on."""
    hooked.git("switch", "-qc", "topic")
    assert hooked.commit({"src/queue.py": QUEUE.replace("60", "90")}).stderr == ""
    hooked.git("switch", "-q", "main")
    hooked.add(decision("d-wait", BACKOFF))
    hooked.commit()
    return hooked


def test_a_clean_merge_says_what_neither_side_had(diverged):
    diverged.git("switch", "-q", "topic")
    assert SAID in diverged.commit({"src/queue.py": DRIFTED.replace("60", "90")}).stderr
    diverged.git("switch", "-q", "main")
    said = diverged.git("merge", "-q", "--no-edit", "topic").stderr
    assert said.count("drifted  d-wait") == 1 and SAID not in said


def test_a_conflicted_merge_is_judged_against_every_parent(diverged):
    diverged.commit({"README.md": "ours"})
    diverged.git("switch", "-q", "topic")
    diverged.write({"README.md": "theirs", ".journal/default/bad.yaml": "{"})
    diverged.edit("pop(0)", "pop()")
    diverged.git("add", "-A")
    diverged.git("commit", "-qm", "x", "--no-verify")
    diverged.git("switch", "-q", "main")
    merge = diverged.git("merge", "topic", exit=1)
    assert "CONFLICT" in merge.stdout and "d-wait" not in merge.stderr
    said = diverged.commit({"README.md": "both"}).stderr
    assert "drifted  d-wait" in said and SAID not in said and "bad.yaml" not in said


def test_a_squash_merge_is_reported_once(diverged):
    said = diverged.git("merge", "-q", "--squash", "topic").stderr + diverged.commit().stderr
    assert said.count("drifted  d-wait") == 1


@pytest.mark.parametrize("local_commit", [False, True], ids=["fast-forward", "rebase"])
def test_a_pull_says_what_came_in(hooked, local_commit):
    clone = hooked.clone("clone")
    clone.run("hooks", "install")
    if local_commit:
        clone.commit({"mine.txt": "x"})
    hooked.commit({"src/queue.py": DRIFTED})
    assert clone.git("pull", "-q", "--rebase").stderr.count(SAID) == 1
    hooked.commit({"README.md": "x"})
    assert clone.git("pull", "-q", "--rebase").stderr == ""


def test_in_a_linked_worktree_and_after_a_move(hooked, tmp_path):
    hooked.git("worktree", "add", "-q", tmp_path / "linked")
    linked = Repo(tmp_path / "linked")
    linked.write({"src/queue.py": DRIFTED})
    assert SAID in linked.git("commit", "-qam", "x", cwd="src").stderr
    moved = Repo(shutil.move(hooked.path, tmp_path / "moved here"))
    assert SAID in moved.commit({"src/queue.py": DRIFTED}).stderr


def test_a_short_path_and_the_repositorys_own_modules_do_no_harm(hooked, tmp_path):
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/git").symlink_to(shutil.which("git"))
    short = {"PATH": str(tmp_path / "bin"), "PYTHONPATH": "."}
    shadows = dict.fromkeys(("click.py", "json.py", "agent_journal.py"), "raise SystemExit(3)\n")
    assert SAID in hooked.commit({"src/queue.py": DRIFTED, **shadows}, env=short).stderr

    hooked.edit(sys.executable, "/gone/python", ".git/hooks/pre-commit")
    assert "failing  d-push" in hooked.commit({"src/queue.py": ""}).stderr
    assert "not checked" in hooked.commit({"src/queue.py": QUEUE}, env=short).stderr
    hooked.edit("/gone/python", shutil.which("false"), ".git/hooks/pre-commit")
    assert "not checked" in hooked.commit({"src/queue.py": DRIFTED}, env=short).stderr


def test_a_failure_of_ours_does_not_block(repo):
    repo.write({"../damaged-index": "x"})
    script = f'#!/bin/sh\nGIT_INDEX_FILE=../damaged-index "{PROJECT}/hooks/pre-commit"\n'
    executable(repo, ".git/hooks/pre-commit", script)
    assert "did not check" in repo.commit({"a": "a"}).stderr


def test_an_earlier_hook_runs_once_can_block_and_comes_back_byte_for_byte(project):
    executable(
        project,
        ".git/hooks/pre-commit",
        '#!/bin/sh\necho ran >&2\nexec test ! -e "stop"\r\n'.replace("\r", ""),
    )
    executable(project, "dispatch.sh", '#!/bin/bash -e\necho "$(basename "$0") $1 $(wc -l)" >&2\n')
    (project.path / ".git/hooks/post-rewrite").symlink_to("../../dispatch.sh")
    before = hook_files(project)
    for _ in range(2):
        project.run("hooks", "install")
    states = [(h["state"], h["chained"]) for h in project.json("hooks", "status")["hooks"]]
    assert states == [("installed", True), ("installed", False), ("installed", True)]

    project.add(decision("d-push", PUSH))
    assert project.commit().stderr == "ran\n"
    said = project.commit({"src/queue.py": DRIFTED}).stderr
    assert said.count("ran\n") == 1 and SAID in said
    amended = project.git("commit", "-q", "--amend", "-m", "x").stderr
    assert amended.split() == ["ran", "post-rewrite", "amend", "1"]
    project.commit({"stop": ""}, exit=1)

    for _ in range(2):
        project.run("hooks", "uninstall")
    assert hook_files(project) == before


def test_lines_appended_to_our_hook_run_and_are_kept(hooked):
    name = ".git/hooks/pre-commit"
    hooked.write({name: hooked.read(name) + "echo mine >&2\n"})
    hooked.run("hooks", "install")
    assert hooked.commit({"a": "a"}).stderr == "mine\n"
    hooked.run("hooks", "uninstall")
    assert hooked.commit({"src/queue.py": DRIFTED}).stderr == "mine\n"


def test_a_hooks_folder_that_gets_committed_holds_no_path_of_this_machine(project):
    project.git("config", "core.hooksPath", ".githooks")
    project.run("hooks", "install", cwd="src")
    assert sys.executable not in project.read(".githooks/pre-commit")
    project.add(decision("d-push", PUSH))
    project.commit()
    git_only = {"PATH": os.path.dirname(shutil.which("git"))}
    assert SAID in project.commit({"src/queue.py": DRIFTED}, env=git_only).stderr


@pytest.mark.parametrize("manager", ["husky", "lefthook", "pre-commit", "shared"])
def test_where_another_tool_owns_the_hooks_we_print_the_lines_to_add(project, manager, tmp_path):
    env = {}
    if manager == "husky":
        project.git("config", "core.hooksPath", ".husky/_")
    elif manager == "lefthook":
        executable(project, ".git/hooks/pre-commit", '#!/bin/sh\ncall_lefthook run "pre-commit"\n')
    elif manager == "pre-commit":
        project.call("pre-commit", "install")
    else:
        (tmp_path / "global").write_text(f"[core]\nhooksPath = {tmp_path}/shared\n")
        env = {"GIT_CONFIG_GLOBAL": str(tmp_path / "global")}
    before = hook_files(project)
    assert "agent-journal hooks run pre-commit" in project.run("init", env=env).stdout
    assert hook_files(project) == before
    assert not (project.path / ".husky").exists() and not (tmp_path / "shared").exists()


def test_the_lines_for_the_pre_commit_framework_show_a_finding(project):
    project.call("pre-commit", "install")
    lines = project.run("hooks", "install").stdout.partition("under repos:\n")[2]
    project.add(decision("d-push", PUSH))
    project.commit({".pre-commit-config.yaml": f"repos:\n{lines}"})
    assert "failing  d-push" in project.commit({"src/queue.py": None}).stderr


def test_a_small_change_is_read_through_pygit2(hooked):
    hooked.write({"src/queue.py": DRIFTED})
    hooked.git("add", "src")
    said = hooked.run("hooks", "run", "pre-commit", env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    assert SAID in said and "tree_sitter" in said and "pygit2" in said
