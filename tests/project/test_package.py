"""What gets installed, and what a Python caller may rely on."""

import inspect
import shutil
import sys
import sysconfig

import pytest

import agent_journal
from agent_journal import Journal, UsageError
from tests.support.repos import PROJECT, PUSH, QUEUE, Repo

# A released signature may gain optional parameters. Nothing here may be removed or renamed.
PUBLIC = """
amend: id cite cite_changed inherit living remove unset edit only_uncommitted stage accept fields
confirm: id note author stage
coverage: check
curate:
decay: staged rev worktree changed codebase anchors online refresh all_places
diff: base head all_places
digest:
explain: id online refresh
forget: id reason note author stage
handshake: budget as_of
hooks_status:
import_records: folder dry_run stage
init: hooks stage
install_hooks:
invalidate: id reason author stage
keep: id note author stage
observe: kind stage fields
reaffirm: id note ref to follow drop author stage accept
record: kind texts cite cite_changed inherit living edit stage accept fields
record_many: records stage accept
rule: sentence more
restore: id note author stage
review: idle_days as_of
scan: paths
search: query limit all track as_of fetch_model
show: id kind state status path since track
site: out open
stats: as_of
status:
sync:
trace: key
uninstall_hooks:
validate:
why: path track
"""


def test_the_public_surface():
    errors = {"JournalError", "UsageError", "DamageError", "MachineError"}
    assert set(agent_journal.__all__) == {"Journal", "__version__", *errors}
    methods = [(name, method) for name, method in vars(Journal).items() if name[0] != "_"]
    found = [" ".join([f"{n}:", *list(inspect.signature(m).parameters)[1:]]) for n, m in methods]
    assert sorted(found) == sorted(PUBLIC.strip().splitlines())


def test_python_gets_what_the_command_prints_and_prints_nothing(project, capfd):
    journal = Journal(project.path / "src")
    cited = {"type": "codebase", "role": "decisive", "ref": PUSH}
    written = journal.record(
        "assumption", assumed="a", if_wrong="b", influences=[cited], living=[PUSH]
    )
    assert project.entry(written["id"])["ifWrong"] == "b"
    project.commit({"src/queue.py": QUEUE.replace("pop(0)", "pop()")})
    assert journal.decay() == project.json("decay")
    with pytest.raises(UsageError, match="did you mean assumed"):
        journal.record("assumption", asumed="a")
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize(
    ("command", "unloaded"),
    [
        ("hooks run pre-commit", {"click", "pygit2", "ruamel", "tree_sitter"}),
        (
            "decay",
            {"ruamel", "tree_sitter", "watchdog", "mcp", "markdown_it", "jinja2", "pygments"}
            | {"httpx", "asyncio", "pygit2", "pygls", "lsprotocol"},
        ),
    ],
)
def test_heavy_libraries_load_only_when_used(project, command, unloaded):
    project.decide("d", PUSH)
    project.commit()
    project.run("decay")
    project.write({"README.md": "x"})
    project.git("add", "-A")
    log = project.run(*command.split(), env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    loaded = {line.rpartition("|")[2].strip().partition(".")[0] for line in log.splitlines()}
    assert "sqlite3" in loaded and not loaded & unloaded


def test_a_wheel_built_from_the_sdist_works_outside_the_checkout(project, tmp_path):
    python, here = tmp_path / "venv/bin/python", Repo(tmp_path)
    here.call(sys.executable, "-m", "build", "--no-isolation", "--outdir", "dist", PROJECT)
    here.call(sys.executable, "-m", "venv", "--without-pip", "venv")
    (wheel,) = (tmp_path / "dist").glob("*.whl")
    here.call(
        sys.executable, "-m", "pip", "--python", python, "install", "--no-deps", "--no-index", wheel
    )
    # The dependencies are borrowed; a path in a .pth file does not bring that folder's own .pth.
    (packages,) = (tmp_path / "venv/lib").glob("*/site-packages")
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    assert str(packages) in here.call(python, "-c", "import agent_journal as a; print(a)").stdout
    assert (packages / "agent_journal/_data/.journal-schema/record.schema.json").is_file()
    assert (packages / "agent_journal/_data/hooks/github-action/action.yml").is_file()
    assert (tmp_path / "venv/share/man/man1/git-journal.1").stat().st_size

    path = {"PATH": f"{python.parent}:{shutil.which('git').rpartition('/')[0]}"}
    project.git("journal", "init", env=path)
    project.decide("d", PUSH)
    project.commit()
    assert "failing  d " in project.commit({"src/queue.py": ""}, env=path).stderr
    project.git("journal", "site", "--out", tmp_path / "site", env=path)
    assert (tmp_path / "site/assets/search.js").is_file()
