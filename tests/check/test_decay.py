import pytest

from tests.support.repos import BACKOFF, PUSH, QUEUE, decision


def test_the_main_job(project):
    node = ["--interpreter", "/opt/build/bin/node", "--version", "v18.20.4"]
    project.run("observe", "--kind", "environment", "--id", "obs-node", *node)
    project.decide("d-code", "src/queue.py", PUSH)
    project.decide("d-env", more=["--anchor", "environment:obs-node"])
    project.decide("d-lost", "journal:decisive:d-nowhere")
    report = project.json("decay")
    statuses = [finding["status"] for finding in report["findings"]]
    assert statuses == ["passing", "passing", "drifted", "failing"]
    counters = [report[key] for key in ("checked", "drifted", "notCheckable", "notImplemented")]
    assert counters == [3, 1, 0, 0]
    assert report["against"] == {"kind": "commit", "commit": project.head()}

    project.write({"src/queue.py": None})
    assert project.json("decay") == report
    project.git("add", "-A")
    assert project.json("decay") == report
    project.commit()
    assert project.verdicts()[:2] == [("failing", "file-missing")] * 2


def test_each_type_of_influence(project):
    cited = {
        "journal:decisive:other": "passing",
        "tool_result:decisive:obs": "passing",
        "codebase:decisive:src": "passing",
        "document:decisive:README.md": "passing",
        "document:decisive:The C Programming Language": "not-implemented",
        "document:decisive:https://example.com/a.md": "not-implemented",
        "url:decisive:https://example.com": "not-implemented",
        "ticket:decisive:OPS-1": "not-implemented",
        "person:decisive:the on-call engineer": "not-checkable",
        "conversation:decisive:standup": "not-checkable",
        "model_knowledge:decisive": "not-checkable",
    }
    observation = {"id": "obs", "kind": "tool_failure", "tool": "make"}
    project.add(observation, decision("other"), decision("d", *cited))
    report = project.json("decay")
    assert [finding["status"] for finding in report["findings"]] == list(cited.values())
    assert (report["checked"], report["notImplemented"], report["notCheckable"]) == (4, 4, 3)


def test_what_a_citation_of_a_record_may_name(repo):
    repo.add(
        *map(decision, ("live", "archived", "old", "wrong", "mine")),
        decision("new", supersedes=["old"]),
        decision("tainted", "journal:supporting:wrong"),
        {"id": "obs", "kind": "tool_result", "tool": "t"},
        {"id": "void", "kind": "void", "reason": "too large"},
        {"id": "act", "kind": "archival", "target": "archived"},
        {"id": "act-2", "kind": "invalidation", "target": "wrong"},
    )
    as_journal = {
        **dict.fromkeys(("live", "LIVE", "archived", "mine"), "present"),
        **dict.fromkeys(("wrong", "tainted"), "invalidated"),
        "old": "superseded",
        "none": "absent",
        "void": "void",
        "act": "act",
        "obs": "observation",
    }
    as_result = {"obs": "present", "none": "absent", "void": "void", "act": "act", "live": "entry"}
    refs = [f"journal:considered:{id}" for id in as_journal]
    refs += [f"tool_result:considered:{id}" for id in as_result]
    repo.decide("d", *refs, more=["--supersedes", "mine"])
    found = [(f["status"], f["reason"]) for f in repo.findings() if f["entryId"] == "d"]
    assert found == [
        ("passing" if reason == "present" else "failing", reason)
        for reason in [*as_journal.values(), *as_result.values()]
    ]


def test_a_retired_entry_is_skipped_and_one_that_rests_on_it_is_not(repo):
    names = ("superseded", "invalidated", "archived")
    repo.add(*(decision(name, "url:decisive:u") for name in names))
    repo.decide("resting", "journal:decisive:invalidated", more=["--supersedes", "superseded"])
    repo.api.invalidate("invalidated", "wrong")
    repo.api.forget("archived", "decayed")
    assert [(f["entryId"], f["status"]) for f in repo.findings()] == [("resting", "failing")]


def test_findings_come_in_order_of_time_and_then_id(repo):
    times = {"c": "2020-01-01", "b": "2021-01-01T01:00+02:00", "a": "2021-01-01", "0": "2021-01-01"}
    repo.add(*(decision(id, "url:decisive:u", time=time) for id, time in times.items()))
    assert [finding["entryId"] for finding in repo.findings()] == ["c", "b", "0", "a"]


def test_each_mode_takes_the_journal_and_the_code_from_one_place(project):
    project.add(decision("d-committed", PUSH))
    project.commit()
    project.edit("pop(0)", "pop()")
    project.add(decision("d-staged", BACKOFF))
    project.git("add", "-A")
    project.write({"src/queue.py": None})
    project.add(decision("d-working", "README.md"))

    def statuses(*flags):
        return [finding["status"] for finding in project.findings(*flags)]

    assert statuses() == ["passing", "passing", "passing"]
    assert statuses("--rev", "HEAD") == ["passing"]
    assert statuses("--rev", "HEAD~1") == []
    assert statuses("--staged") == ["drifted", "passing"]
    assert statuses("--worktree") == ["failing", "failing", "passing"]
    assert project.verdicts("--no-codebase") == [("not-checkable", "codebase-skipped")] * 3
    assert "just one" in project.run("decay", "--staged", "--worktree", exit=2).stderr
    for revision in ("nope", "--all", "HEAD:src"):
        assert "names no commit" in project.run("decay", f"--rev={revision}", exit=2).stderr


def test_staged_sees_folders_come_and_go_and_ignores_intent_to_add(project):
    project.add(decision("d", "src", "new", "later.py"))
    project.commit()
    project.write({"src/queue.py": None, "new/a/b.py": "", "later.py": ""})
    project.git("add", "src", "new")
    project.git("add", "-N", "later.py")
    assert [status for status, _ in project.verdicts("--staged")] == [
        "failing",
        "passing",
        "failing",
    ]


def test_gates(project):
    project.run(
        "observe",
        "--kind",
        "environment",
        "--id",
        "e",
        "--interpreter",
        "python",
        "--version",
        "0.1",
    )
    project.decide("d", PUSH, more=["--anchor", "environment:e"])
    project.commit()

    def exits():
        flags = ([], ["--fail-on", "failing"], ["--fail-on", "drifted"])
        return [project.run("decay", *gate, exit=None).returncode for gate in flags]

    assert project.json("decay")["drifted"] == 1
    assert exits() == [0, 0, 0]
    project.commit({"src/queue.py": QUEUE.replace("pop(0)", "pop()")})
    assert exits() == [0, 0, 3]
    project.commit({"src/queue.py": ""})
    assert exits() == [0, 3, 3]
    project.write({".journal/default/bad.yaml": ""})
    assert exits() == [1, 1, 1]


def test_text_leads_with_what_needs_attention_and_folds_the_rest(project):
    project.add(decision("d-fine", "README.md", "person:considered:ops"))
    project.add(decision("d-drift", PUSH))
    project.decide("d-gone", BACKOFF, more=["--workspace", "web"])
    project.commit({"src/queue.py": QUEUE.replace("pop(0)", "pop()").partition("def backoff")[0]})
    assert project.text("decay").splitlines() == [
        "failing  d-gone (web)  How is the queue bounded?",
        "         src/queue.py:backoff  backoff is not defined in src/queue.py",
        "         see: git journal explain d-gone --workspace web",
        "",
        "drifted  d-drift  How is the queue bounded?",
        "         src/queue.py:RetryQueue.push  pop(0) → pop()",
        "         see: git journal explain d-drift",
        "",
        f"1 failing, 1 drifted, 1 passing (only present), 1 not checkable, at {project.head()[:7]}",
    ]
    assert "d-fine" in project.text("decay", "--verbose")


def test_text_says_when_nothing_was_verified(project):
    assert "Nothing was verified: the journal has no entries" in project.text("decay")
    project.add(decision("d", "model_knowledge:decisive"))
    assert "Nothing was verified: 1 not checkable" in project.text("decay")


@pytest.mark.parametrize(
    "ref", ["../outside.py", "~/x.py:f", "/etc/passwd:root", "C:\\x.py", "out/x.py:f", "abs"]
)
def test_a_ref_that_leaves_the_repository_is_not_checkable(project, tmp_path, ref):
    (tmp_path / "outside.py").write_text("")
    (tmp_path / "x.py").write_text("def f(): pass\n")
    (project.path / "out").symlink_to("..")
    (project.path / "abs").symlink_to(tmp_path / "x.py")
    assert "outside this repository" in project.decide("d", ref).stderr
    project.commit()
    assert "pin" not in project.entry("d")["influences"][0]
    for flags in ([], ["--worktree"]):
        assert project.verdicts(*flags) == [("not-checkable", "outside-repository")]


def test_odd_file_names_and_symlinks_inside(project):
    files = ["a:b.py", "C#/x.py", "with space.py", "cafe\u0301.py", "-dash.py", "st*r.py"]
    project.write(dict.fromkeys(files, "def f():\n    return 1\n"))
    (project.path / "lib").symlink_to("src")
    (project.path / "loop").symlink_to("loop")
    typed = [name.replace("e\u0301", "é") for name in files]
    done = project.decide("d", *(f"{name}:f" for name in typed), "a:b.py", "lib/queue.py:backoff")
    assert done.stderr == ""
    project.add(decision("d-never", "loop", "src/queue.py/x", ".git/config", "SRC/queue.py"))
    project.commit()
    for flags in ([], ["--worktree"]):
        assert [s for s, _ in project.verdicts(*flags)] == ["passing"] * 8 + ["failing"] * 4
    project.write(dict.fromkeys(files, "def f():\n    return 2\n"))
    project.commit({"src/queue.py": QUEUE.replace("60", "61")})
    assert [s for s, _ in project.verdicts()][:8] == ["drifted"] * 6 + ["passing", "drifted"]


def test_other_anchors_are_checked_only_when_asked(project):
    first = project.head()
    project.commit({"a.txt": "a"})
    reverted = project.head()
    project.git("revert", "--no-edit", reverted)
    project.commit({"b.txt": "b"})
    reapplied = project.head()
    project.git("revert", "--no-edit", "HEAD")
    project.git("revert", "--no-edit", "HEAD")
    project.run("observe", "--kind", "tool_call", "--id", "call", "--tool", "grep")
    anchors = {
        f"commit:{first[:10]}": ("passing", "in-history"),
        "commit:HEAD": ("passing", "in-history"),
        f"commit:{reverted}": ("drifted", "reverted"),
        f"commit:{reapplied}": ("passing", "in-history"),
        f"commit:{'1' * 40}": ("drifted", "not-in-history"),
        "commit:--output=x": ("drifted", "not-in-history"),
        "file:README.md": ("passing", "present"),
        "file:gone.txt": ("failing", "file-missing"),
        "tool_use:call": ("passing", "present"),
        "tool_use:none": ("failing", "absent"),
        "url:https://example.com": ("not-implemented", "no-checker"),
        "external:crm": ("not-implemented", "no-checker"),
        **{
            f"{kind}:x": ("not-checkable", "unverifiable")
            for kind in ("visual", "runtime", "message")
        },
    }
    project.decide("d", more=[word for anchor in anchors for word in ("--anchor", anchor)])
    assert project.entry("d")["anchors"][1]["ref"] == project.head()
    assert project.verdicts() == []
    assert project.verdicts("--anchors") == list(anchors.values())
    project.commit({".journal/config.yaml": "anchors: yes\n"})
    assert project.verdicts() == list(anchors.values())
    assert project.clone("cut", "--depth=1").verdicts()[0] == ("not-checkable", "history-cut")
