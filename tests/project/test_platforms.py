"""Machines unlike the one that the tests run on."""

import json
import ntpath
import os
import shutil
import sys
from types import SimpleNamespace

import pytest
from watchdog.events import DirDeletedEvent, FileModifiedEvent

from agent_journal.check import watch
from tests.support.repos import PROJECT, PUSH, decision


def test_the_main_job_without_libyaml(repo, tmp_path):
    (tmp_path / "_ruamel_yaml.py").write_text("raise ImportError\n")
    hidden = {"PYTHONPATH": str(tmp_path)}
    probe = "from agent_journal.store.yaml_text import libyaml; print(libyaml)"
    assert repo.call(sys.executable, "-c", probe, env=hidden).stdout == "None\n"
    done = repo.call(sys.executable, PROJECT / "tests/main_job.py", env=hidden)
    assert done.stdout == "the main job works\n"


def test_a_sparse_checkout_is_staged_without_a_flag_that_git_2_31_lacks(project, tmp_path):
    old_git = tmp_path / "bin/git"
    old_git.parent.mkdir()
    old_git.write_text(
        '#!/bin/sh\ncase " $* " in\n" version ") echo git version 2.31.0.windows.1 ;;\n'
        f'*" --sparse "*) exit 129 ;;\n*) exec {shutil.which("git")} "$@" ;;\nesac\n'
    )
    old_git.chmod(0o755)
    project.git("sparse-checkout", "set", "src", ".journal")
    path = {"PATH": f"{old_git.parent}{os.pathsep}{os.environ['PATH']}"}
    project.decide("d", PUSH, more=["--stage"], env=path)
    assert project.git("diff", "--cached", "--name-only").stdout == ".journal/default/d.yaml\n"


def test_a_record_leads_an_editor_to_its_schema_also_after_a_rewrite(project):
    project.api.init(hooks=False)
    project.decide("d", PUSH)
    record = project.path / ".journal/default/d.yaml"
    modeline = record.read_text().partition("\n")[0]
    schema = record.parent / modeline.removeprefix("# yaml-language-server: $schema=")
    assert json.loads(schema.read_text())["required"] == ["schema", "id", "kind"]
    project.edit("pop(0)", "pop()")
    before = record.read_text()
    assert project.run("reaffirm", "d").stderr == ""
    assert record.read_text() != before and record.read_text().startswith(f"{modeline}\nkind")


def test_redirected_output_is_utf_8_in_any_locale(project):
    project.add(decision("d", question="a → 大"))
    legacy = {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    assert "a → 大" in project.text("show", env=legacy)
    project.write({".journal/default/bad.yaml": "schema: 1\nkind: 大\n"})
    assert "'大'" in project.run("show", env=legacy, exit=1).stderr


def test_watch_knows_a_cited_file_by_the_path_that_windows_gives_it(monkeypatch):
    paths = SimpleNamespace(**vars(ntpath) | {"isdir": lambda _: True, "realpath": ntpath.normpath})
    windows = SimpleNamespace(**vars(os) | {"path": paths, "sep": "\\"})
    watched = []
    observer = SimpleNamespace(
        start=lambda: None,
        schedule=lambda _, folder, **options: watched.append(folder) or folder,
        unschedule=watched.remove,
    )
    monkeypatch.setattr(watch, "os", windows)
    monkeypatch.setattr(watch, "Observer", lambda: observer)
    state = SimpleNamespace(root=r"C:\r", git_dirs=["C:/r/.git"], cited={"src/app/a.py"})
    state.rule_folders, state.uncommitted = {"lib/core"}, list
    watcher = watch.Watcher(state)
    for changed in (r"C:\r\src\app\a.py", r"C:\r\lib\core\b.py", r"C:\r\.git\logs\HEAD"):
        watcher.arm(state)
        watcher.on_any_event(FileModifiedEvent(changed))
        assert watcher._woken.is_set()
    assert {r"C:\r\src\app", r"C:\r\.git"} <= set(watched)
    observer.schedule = lambda _, folder, **options: folder
    watcher.on_any_event(DirDeletedEvent(r"C:\r\src"))
    watcher.arm(state)
    assert r"C:\r\src\app" not in watched


@pytest.mark.parametrize("sign", ["the disk", "git's config"])
def test_where_case_is_ignored_a_path_is_stored_as_git_spells_it(project, sign):
    project.write({"src/New/Thing.py": "def f(): pass\n"})
    assert "does not exist" in project.decide("exact", "SRC/Queue.py").stderr
    if sign == "the disk":
        project.write({".git/info/exclude": ".GIT\n"})
        (project.path / ".GIT").symlink_to(".git")
    else:
        project.git("config", "core.ignoreCase", "true")
    project.decide("d", "SRC/Queue.py:backoff", "new/thing.PY:f", cwd="src")
    project.commit()
    assert {f["ref"]: f["status"] for f in project.findings() if f["entryId"] == "d"} == {
        "src/queue.py:backoff": "passing",
        "src/New/Thing.py:f": "passing",
    }


def test_the_roots_own_path_may_be_typed_in_another_case_only_if_it_is_the_same_folder(project):
    alias = project.path.with_name(project.path.name.upper())
    alias.mkdir()
    assert "outside" in project.decide("other", f"{alias}/{PUSH}", question="Where?").stderr
    alias.rmdir()
    alias.symlink_to(project.path)
    assert project.decide("d", f"{alias}/{PUSH}").stderr == ""
    assert project.entry("d")["influences"][0]["ref"] == PUSH
