"""Rules in hooks, reviews and briefings, and how they are accepted and changed."""

import pytest

from agent_journal import UsageError
from tests.support.repos import ruled

RULE = "no import flask in core"
OLD = "import flask\n\n\ndef legacy():\n    return flask.request.args.get('page', 1)\n"


@pytest.fixture
def layered(repo):
    repo.write({"core/a.py": "import os\n", "core/notes.md": "", "web/v.py": "import flask\n"})
    repo.add(ruled("c", RULE))
    repo.commit()
    return repo


def only(repo):
    (finding,) = repo.api.decay()["findings"]
    return finding


def paths(finding):
    return [place["path"] for place in finding.get("places", ())]


def test_a_new_file_is_caught_by_the_hook_why_diff_and_the_handshake(layered):
    layered.run("hooks", "install")
    assert layered.commit({"core/b.py": "import os\n", "web/w.py": "import flask\n"}).stderr == ""
    said = layered.commit({"core/new.py": "\nimport flask\n"}).stderr
    assert "this commit breaks 1 rule" in said and "core/new.py:2  import flask" in said
    (entry,) = layered.api.why("core/new.py")["entries"]
    assert (entry["status"], entry["matched"]) == ("failing", [RULE])
    (broken,) = layered.json("diff", "HEAD~1", "--fail-on", "failing", exit=3)["broken"]
    assert paths(broken) == ["core/new.py"]
    annotation = layered.run("diff", "HEAD~1", "--format", "github").stdout
    assert annotation.startswith("::error file=core/new.py,line=2,")
    assert (
        "`core/new.py:2`: `import flask`"
        in layered.run("diff", "HEAD~1", "--format", "markdown").stdout
    )
    assert f"[rule broken] Core stands alone (rule: {RULE})" in layered.api.handshake()["text"]
    assert "(core/new.py#L2): `import flask`" in layered.run("digest").stdout


def test_a_new_place_is_new_breakage_of_a_rule_that_already_fails(layered):
    layered.commit({"core/old.py": OLD})
    layered.run("hooks", "install")
    layered.git("config", "journal.failOn", "failing")
    assert layered.commit({"core/old.py": "# moved down\n" + OLD}).stderr == ""
    layered.git("mv", "core/old.py", "core/older.py")
    assert layered.commit().stderr == ""
    assert layered.api.diff("HEAD~2")["broken"] == []
    said = layered.commit({"core/z.py": "from flask import g\n"}, exit=1).stderr
    assert "core/z.py:1" in said and "older.py" not in said
    layered.git("commit", "-qnm", "anyway")
    (broken,) = layered.api.diff("HEAD~1")["broken"]
    assert (paths(broken), broken["count"], broken["new"]) == (["core/z.py"], 2, 1)


def test_the_hook_sees_what_an_unchanged_file_comes_to_import(repo):
    repo.write(
        {
            "core/a.ts": "import x from '@ui/x';\n",
            "web/x.ts": "",
            "core/b.ts": "import '../web/y';\n",
        }
    )
    repo.add(ruled("c", "no import web/x.ts in core"))
    repo.commit()
    repo.run("hooks", "install")
    config = '{"compilerOptions": {"baseUrl": ".", "paths": {"@ui/*": ["web/*"]}}}'
    assert "core/a.ts:1" in repo.commit({"tsconfig.json": config}).stderr


def test_why_goes_by_the_files_that_a_rule_or_a_scope_covers(layered):
    layered.write({"c.py": "A = 1\nB = 2\n"})
    layered.add(ruled("v", "value c.py:A == 1"), ruled("s", scope="web/**/*.py"))
    places = [
        "core/a.py",
        "core/future.py",
        "core/notes.md",
        "core",
        "web/v.py",
        "web",
        "c.py:A",
        "c.py:B",
    ]
    found = [[entry["id"] for entry in layered.api.why(place)["entries"]] for place in places]
    assert found == [["c"], ["c"], [], ["c"], ["s"], ["s"], ["v"], []]


def test_explain_names_the_commit_that_brought_each_violation(layered):
    layered.commit({"core/old.py": OLD}, "first")
    layered.commit({"core/old.py": "# shifted\n" + OLD.replace("import ", "import  ")}, "style")
    layered.commit({"core/b.py": "from flask import g\n"}, "second")
    layered.git("mv", "core/old.py", "core/renamed.py")
    layered.commit(message="rename")
    layered.write({"core/c.py": "import flask\n"})
    result = layered.api.explain("c")
    blamed = {p["path"]: p["commit"]["subject"] for p in result["findings"][0]["places"]}
    assert blamed == {"core/b.py": "second", "core/renamed.py": "first"}
    assert paths(result["uncommitted"][0]) == ["core/c.py"]
    shallow = layered.clone("shallow", "--depth", "1").api.explain("c")["findings"][0]
    assert shallow["commit"] is None and "shallow" in shallow["note"]


def test_explain_names_the_commit_that_emptied_a_scope_or_changed_a_value(layered):
    layered.write({"c.py": "A = 1\n"})
    layered.add(ruled("v", "value c.py:A == 1"))
    layered.commit()
    layered.commit({"c.py": "A = 2\n"}, "raise it")
    layered.git("mv", "core", "kernel")
    layered.commit(message="rename")
    subjects = [layered.api.explain(id)["findings"][0]["commit"]["subject"] for id in "vc"]
    assert subjects == ["raise it", "rename"]


def test_accepted_violations_go_by_path_and_text_and_follow_a_rename(repo):
    repo.commit({"core/old.py": OLD})
    flags = ("--kind", "constraint", "--id", "c", "--statement", "s", "--rule", RULE)
    assert repo.run("record", *flags, "--accept").stderr == ""
    repo.commit({"core/old.py": "import os\n" + OLD})
    assert (only(repo)["reason"], only(repo)["known"]) == ("known-violations", 1)
    repo.commit({"core/old.py": None, "core/sub/moved.py": "import sys\n" + OLD})
    assert only(repo)["reason"] == "known-violations"
    repo.commit({"core/sub/moved.py": OLD + "\ndef f():\n    import flask\n"})
    assert (only(repo)["count"], only(repo)["known"]) == (1, 1)
    unrelated = "import flask\n\nclass Other:\n    something = 'else altogether, and longer'\n"
    repo.commit({"core/sub/moved.py": None, "core/other.py": unrelated})
    assert paths(only(repo)) == ["core/other.py"]


@pytest.mark.parametrize("committed", [False, True])
def test_reaffirm_accepts_changes_and_drops_a_rule(repo, committed):
    repo.commit({"core/old.py": OLD, "core/a.py": ""})
    written = repo.api.record("constraint", id="c", statement="s", rules=[RULE, "no path x"])
    assert "first at core/old.py:1" in written["warnings"][0]

    def after(*flags):
        if committed:
            repo.commit()
        repo.run("reaffirm", "c", "--note", "n", *flags)
        return [(f["ref"], f["reason"]) for f in repo.findings()]

    assert "--accept" in repo.run("reaffirm", "c", "--note", "n", exit=2).stderr
    assert after("--accept") == [(RULE, "known-violations"), ("no path x", "holds")]
    assert after("--ref", "no path x", "--drop") == [(RULE, "known-violations")]
    assert after() == [(RULE, "known-violations")]
    wider = "no import flask django in core"
    assert after("--ref", RULE, "--to", wider) == [(wider, "known-violations")]
    assert repo.entry("c")["rules"] == [wider]
    for to, complaint in (("no imports x", "did you mean"), ("no path core", "would fail too")):
        with pytest.raises(UsageError, match=complaint):
            repo.api.reaffirm("c", "n", ref=wider, to=to)
    repo.commit({"core/old.py": ""})
    assert after("--accept") == [(wider, "holds")]
    repo.commit({"core/old.py": OLD})
    assert only(repo)["reason"] == "violated"


def test_nothing_else_accepts_a_violation(repo):
    accepted = [{"rule": RULE, "violations": [{"path": "core/a.py", "text": "import flask"}]}]
    assert (
        "leave out accepted"
        in repo.record_all([ruled("c", RULE, accepted=accepted)], exit=2).stderr
    )
    with pytest.raises(UsageError, match="no --rule"):
        repo.api.record("constraint", statement="s", accept=True)


def test_rule_tries_a_sentence_and_writes_nothing(repo):
    repo.write({"core/a.py": "x = eval( y)\n"})
    done = repo.run(
        "rule", "no", "text", "eval (y", "--format", "text", "--fail-on", "failing", exit=3
    )
    assert done.stdout.splitlines() == [
        'failing  no text "eval (y"  broken in 1 place',
        "           core/a.py:1  x = eval( y)",
    ]
    assert not repo.records()
