"""Every kind of repository, and every place to stand in one."""

import re
import shutil
import subprocess

import pytest

from agent_journal.git.repository import Repository
from tests.support.repos import BACKOFF, PUSH, QUEUE, Repo, decision, ruled

DRIFTED_AND_PASSING = [("drifted", "changed"), ("passing", "unchanged")]


@pytest.fixture
def rotten(project):
    project.add(decision("d", PUSH, BACKOFF))
    project.commit()
    project.commit({"src/queue.py": QUEUE.replace("pop(0)", "pop()")})
    return project


def test_outside_a_repository(tmp_path):
    assert "not in a git repository" in Repo(tmp_path).run("decay", exit=2).stderr
    assert "not a folder" in Repo(tmp_path).run("decay", "--repo", "nope", exit=2).stderr


def test_before_the_first_commit(repo):
    repo.write({"src/queue.py": QUEUE})
    repo.decide("d", PUSH)
    report = repo.json("decay")
    assert (report["against"]["commit"], report["findings"][0]["reason"]) == (None, "uncommitted")
    repo.git("add", "-A")
    assert repo.verdicts("--staged") == repo.verdicts("--worktree") == [("passing", "unchanged")]
    for command in ("explain d", "why src", "handshake", "search queue"):
        assert '"id": "d"' in repo.run(*command.split()).stdout
    assert repo.json("review")["proposals"] == []


def test_from_a_subfolder_or_from_elsewhere(rotten, tmp_path):
    assert rotten.verdicts(cwd="src") == DRIFTED_AND_PASSING
    assert rotten.verdicts("--staged", cwd="src") == DRIFTED_AND_PASSING
    outside = Repo(tmp_path)
    assert outside.verdicts("--repo", "repo/src") == DRIFTED_AND_PASSING
    assert outside.json("--repo", "repo", "decay")["drifted"] == 1
    assert rotten.git("journal", "decay", cwd="src").stdout == rotten.run("decay").stdout


def test_variables_of_another_repository_do_not_leak(rotten, tmp_path):
    other = Repo.create(tmp_path / "other").seed()
    leak = {"GIT_DIR": str(other.path / ".git"), "GIT_INDEX_FILE": str(other.path / ".git/index")}
    assert other.verdicts("--staged", "--repo", rotten.path, env=leak) == DRIFTED_AND_PASSING
    other.decide("d-new", more=["--repo", rotten.path, "--stage"], env=leak)
    assert other.git("status", "--short").stdout == ""
    assert rotten.git("status", "--short").stdout == "A  .journal/default/d-new.yaml\n"


def test_bare(rotten):
    bare = rotten.clone("bare.git", "--bare")
    assert bare.verdicts("--rev", "main") == bare.verdicts() == DRIFTED_AND_PASSING
    assert bare.json("explain", "d")["findings"][0]["commit"]["id"] == rotten.head()
    assert "bare" in bare.decide("d-2", exit=2).stderr
    assert "bare" in bare.run("decay", "--worktree", exit=2).stderr


def test_linked_worktree(rotten, tmp_path):
    rotten.git("worktree", "add", "-q", tmp_path / "linked", "HEAD~1")
    linked = Repo(tmp_path / "linked")
    linked.decide("d-2", PUSH)
    assert linked.verdicts() == [("passing", "unchanged")] * 3
    assert rotten.verdicts() == DRIFTED_AND_PASSING


@pytest.mark.parametrize("index", ["--no-sparse-index", "--sparse-index"])
def test_a_sparse_checkout_is_no_empty_journal(rotten, index):
    rotten.git("sparse-checkout", "set", index, "docs")
    assert not (rotten.path / ".journal").exists()
    for flags in ([], ["--staged"], ["--worktree"]):
        assert rotten.verdicts(*flags) == DRIFTED_AND_PASSING
    assert "already exists" in rotten.decide("d", exit=2).stderr
    assert rotten.decide("d-2", "src", question="Where?", more=["--stage"]).stderr == ""
    assert len(rotten.verdicts("--staged")) == len(rotten.verdicts()) == 3


def test_split_index(rotten):
    rotten.git("update-index", "--split-index")
    assert rotten.verdicts("--staged") == DRIFTED_AND_PASSING


@pytest.mark.parametrize("filter", ["blob:none", "tree:0"])
def test_a_partial_clone_is_not_taken_for_a_deletion_and_fetches_nothing(rotten, filter):
    rotten.git("config", "uploadpack.allowFilter", "true")
    rotten.commit({"src/queue.py": QUEUE.replace("pop(0)", "pop(1)")})
    clone = rotten.clone("partial", f"--filter={filter}")
    clone.git("config", "extensions.partialClone", "origin")
    packs = sorted((clone.path / ".git/objects/pack").iterdir())
    assert clone.verdicts() == DRIFTED_AND_PASSING
    assert clone.json("explain", "d")["findings"][0]["note"]
    earlier = clone.run("decay", "--rev", "HEAD~1", exit=None)
    assert "failing" not in earlier.stdout
    assert "not in this clone" in earlier.stdout
    assert sorted((clone.path / ".git/objects/pack").iterdir()) == packs


def test_objects_borrowed_from_another_repository(rotten):
    rotten.git("clone", "-q", "--shared", ".", "../borrower")
    assert Repo(rotten.path.parent / "borrower").verdicts() == DRIFTED_AND_PASSING


def test_reftable(tmp_path):
    trial = subprocess.run(
        ["git", "init", "--ref-format=reftable", tmp_path / "r"], capture_output=True
    )
    if trial.returncode:
        pytest.skip("this git has no reftable")
    repo = Repo(tmp_path / "r").seed()
    repo.decide("d", PUSH, BACKOFF)
    repo.commit({"src/queue.py": QUEUE.replace("pop(0)", "pop()")})
    assert repo.verdicts() == repo.verdicts("--staged") == DRIFTED_AND_PASSING


def test_a_submodule_is_not_entered(project, tmp_path):
    project.git("submodule", "-q", "add", Repo.create(tmp_path / "lib").seed().path, "lib")
    project.commit()
    project.decide("d", f"lib/{PUSH}", "lib")
    project.commit()
    expected = [("not-checkable", "submodule"), ("passing", "present")]
    assert project.verdicts() == project.verdicts("--worktree") == expected
    assert project.clone("plain").verdicts("--worktree") == expected


def test_autocrlf_makes_no_pin_dirty(project):
    clone = project.clone("windows", "--config", "core.autocrlf=true")
    assert b"\r\n" in (clone.path / "src/queue.py").read_bytes()
    clone.decide("d", PUSH)
    pin = clone.entry("d")["influences"][0]["pin"]
    assert pin["blob"] == clone.git("rev-parse", "HEAD:src/queue.py").stdout.strip()
    assert "dirty" not in pin
    assert clone.verdicts("--worktree") == [("passing", "unchanged")]


def test_an_lfs_pointer_is_not_checkable(rotten):
    rotten.commit(
        {"src/queue.py": "version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 9\n"}
    )
    assert rotten.verdicts() == [("not-checkable", "lfs-pointer")] * 2


@pytest.mark.parametrize("damage", ["cut short", "swapped"])
def test_a_damaged_object_is_not_taken_for_the_code(rotten, damage):
    ids = rotten.git("rev-parse", "HEAD:src/queue.py", "HEAD~:src/queue.py").stdout.split()
    now, earlier = (rotten.path / ".git/objects" / oid[:2] / oid[2:] for oid in ids)
    damaged = earlier.read_bytes() if damage == "swapped" else now.read_bytes()[:-8]
    now.unlink()
    now.write_bytes(damaged)
    assert rotten.verdicts() == [("not-checkable", "unavailable")] * 2


def test_a_machine_without_certificates(rotten):
    nowhere = {"SSL_CERT_FILE": "/nonexistent", "SSL_CERT_DIR": "/nonexistent"}
    assert rotten.verdicts(env=nowhere) == DRIFTED_AND_PASSING


def test_a_machine_without_git_is_a_fault(rotten, tmp_path):
    program = shutil.which("agent-journal")
    assert (
        "git is not on PATH"
        in rotten.call(program, "decay", env={"PATH": str(tmp_path)}, exit=4).stderr
    )


@pytest.fixture
def served(rotten):
    """Partial clones can be made of it. Its last commit changes nothing that is cited."""
    rotten.git("config", "uploadpack.allowFilter", "true")
    rotten.commit({"README.md": "x"})
    return rotten


def advised(repo, message):
    """Run the git command that a message advises."""
    repo.call(*re.search(r"git (diff --stat \w+ \w+|sparse-checkout add \S+)", message)[0].split())


def test_explain_names_what_a_treeless_clone_lacks_and_uses_what_it_has(served):
    served.add(decision("old"), decision("on-old", "journal:decisive:old"))
    served.api.invalidate("old", "wrong")
    served.add({"kind": "constraint", "id": "c", "statement": "s", "rules": ["no text SLOTS"]})
    served.commit()
    clone = served.clone("treeless", "--filter=tree:0")
    for entry in ("d", "on-old", "c"):
        (finding,) = clone.api.explain(entry)["findings"]
        assert "partial clone lacks the trees" in finding["note"] and finding["commit"] is None
    clone.edit("60", "90")
    clone.commit(message="made here")
    causes = {finding["ref"]: finding["commit"] for finding in clone.api.explain("d")["findings"]}
    assert causes[PUSH] is None and causes[BACKOFF]["subject"] == "made here"


def test_a_treeless_clone_says_how_to_fetch_what_diff_needs(served):
    clone = served.clone("treeless", "--filter=tree:0")
    earlier = clone.run("decay", "--rev", "HEAD~2", "--format", "text", exit=1)
    assert "lacks records" in earlier.stderr and "damaged" not in earlier.stderr
    advised(clone, clone.run("diff", "HEAD~2", exit=2).stderr)
    assert [finding["ref"] for finding in clone.json("diff", "HEAD~2")["broken"]] == [PUSH]


def test_a_treeless_clone_takes_no_history_for_an_empty_one(served):
    served.commit({"docs/0001-a.md": f"# A\n\n## Decision\n\nKeep `{PUSH}`.\n"})
    clone = served.clone("treeless", "--filter=tree:0")
    assert "partial clone" in clone.run("import", "docs", "--dry-run").stderr
    record = clone.read(".journal/default/d.yaml")
    clone.git("rm", "-q", "--cached", ".journal/default/d.yaml")
    clone.git("commit", "-qm", "Untrack it")
    clone.run("reaffirm", "d", "--note", "n")
    assert clone.read(".journal/default/d.yaml") == record


def test_an_edited_record_whose_old_text_a_blobless_clone_lacks_is_not_taken_for_new(served):
    served.edit("A ring buffer", "A deque", ".journal/default/d.yaml")
    served.commit()
    clone = served.clone("blobless", "--filter=blob:none")
    advised(clone, clone.run("diff", "HEAD~1", exit=2).stderr)
    assert [entry["id"] for entry in clone.json("diff", "HEAD~1")["entries"]["edited"]] == ["d"]


def test_a_blobless_sparse_clone_is_neither_empty_nor_damaged(served):
    clone = served.clone("sparse", "--filter=blob:none", "--sparse")
    for command in (["decay"], ["decay", "--staged"], ["show"]):
        done = clone.run(*command, "--format", "text", exit=1)
        assert "no entries" not in done.stdout and "damaged" not in done.stderr
        assert "git sparse-checkout add .journal" in done.stderr
    advised(clone, clone.run("diff", "HEAD~1", exit=2).stderr)
    assert clone.json("decay")["entries"] == 1


def test_a_journal_in_a_subfolder_is_named(project):
    def named(*command, **options):
        return "and not pkg/.journal:" in project.run(*command, **options).stderr

    project.write({"pkg/.journal/default/a.yaml": "schema: 1\n", "pkg/src/a.py": ""})
    assert named("decay")
    project.add(decision("d", PUSH))
    assert named("validate") and named("decay", cwd="pkg/src") and named("show", "--repo", "pkg")
    assert named("record", "--kind", "progress", "--note", "n", cwd="pkg")
    assert project.run("decay", cwd="src").stderr == ""
    project.write({".gitignore": "pkg\n"})
    assert project.run("validate").stderr == ""


def test_a_jujutsu_workspace_is_not_taken_for_the_checkout_around_it(project):
    project.add(ruled("c", "no import redis"))
    project.commit()
    project.write({".jj/.gitignore": "/*\n", ".jj/repo/store/type": "git"})
    project.write({"two/.jj/repo": "../../.jj/repo", "two/src/a.py": "import redis\n"})
    before = project.records()
    for command in (["decay", "--worktree"], ["record", "finding", "Seen"]):
        assert "jujutsu workspace" in project.run(*command, cwd="two/src", exit=2).stderr
    assert project.records() == before
    assert project.verdicts("--worktree") == [("passing", "holds")]
    assert project.verdicts("--changed") == []


@pytest.mark.parametrize("odd", ["../outside.py", "/etc/hosts", "a\0b", "", "\ud800"])
def test_a_path_that_git_refuses_does_not_hide_the_filter_of_the_next(repo, odd):
    repo.commit({".gitattributes": "pay.py filter=crypt\n", "pay.py": "", "open.py": ""})
    attributes = Repository(str(repo.path)).attributes
    found = [attributes.of(path).filter for path in (odd, "pay.py", "open.py")]
    attributes.close()
    assert found == ["", "crypt", ""]
