from tests.support.repos import PUSH, decision


def states(repo):
    return {e["id"]: (e["live"], e["outcome"]) for e in repo.json("show")["entries"]}


def test_superseding_retires_the_old_entry_and_nothing_else(repo):
    repo.add(decision("old"), decision("user", "journal:decisive:old"))
    repo.decide("new-1", more=["--supersedes", "old"])
    repo.decide("new-2", more=["--supersedes", "OLD"])
    assert states(repo) == {
        "old": (False, "reverted"),
        "user": (True, "unknown"),
        "new-1": (True, "unknown"),
        "new-2": (True, "unknown"),
    }
    assert repo.json("coverage")["rivalSuccessors"][0]["successors"] == ["new-1", "new-2"]
    for successor in ("new-1", "new-2"):
        repo.run("invalidate", successor, "--reason", "wrong")
    assert states(repo)["old"] == (False, "reverted")
    assert "cannot be undone" in repo.run("restore", "old", exit=2).stderr


def test_an_invalidation_spreads_through_what_bears_load_and_cycles_end(repo):
    repo.add(
        decision("a", "journal:supporting:c"),
        decision("b", "journal:decisive:a"),
        decision("c", "journal:supporting:b"),
        decision("aside", "journal:considered:a", "journal:contradicted:b"),
    )
    before = repo.records()
    assert "b, c" in repo.run("invalidate", "a", "--reason", "never true").stdout
    assert before.items() < repo.records().items()
    unsound = (False, "invalidated")
    assert states(repo) == {"a": unsound, "b": unsound, "c": unsound, "aside": (True, "unknown")}
    assert "restore that one" in repo.run("restore", "c", exit=2).stderr
    repo.run("restore", "a")
    assert states(repo) == dict.fromkeys(("a", "b", "c", "aside"), (True, "unknown"))


def test_a_restoration_overrules_only_what_it_has_seen(project):
    project.add(decision("d"))
    project.run("forget", "d", "--reason", "forgotten")
    project.commit()
    project.git("switch", "-qc", "other")
    project.run("invalidate", "d", "--reason", "wrong")
    project.commit()
    project.git("switch", "-q", "main")
    project.run("restore", "d")
    project.commit()
    assert states(project) == {"d": (True, "unknown")}
    project.git("merge", "-q", "--no-edit", "other")
    assert states(project) == {"d": (False, "invalidated")}


def test_a_confirmation_makes_the_outcome_held(repo):
    repo.add(decision("d"))
    assert repo.run("confirm", "d", "--note", "a year in use").stdout == "confirmed d\n"
    assert states(repo) == {"d": (True, "held")}
    assert "a year in use" in repo.text("show", "--id", "d")


def test_only_entries_can_be_acted_on_or_superseded(repo):
    repo.run("observe", "--kind", "tool_call", "--id", "obs", "--tool", "grep")
    assert "not an entry" in repo.run("invalidate", "obs", "--reason", "r", exit=2).stderr
    assert "not an entry" in repo.decide("d", more=["--supersedes", "obs"], exit=2).stderr
    assert "--reason" in repo.run("invalidate", "obs", "--reason", " ", exit=2).stderr


def test_an_unknown_id_is_refused_with_its_near_miss(repo):
    repo.add(decision("d-retry-bound"))
    assert "did you mean d-retry-bound?" in repo.run("show", "d-retry-buond", exit=2).stderr


def test_trace_goes_back_from_an_id_a_subject_or_a_ref(project):
    project.add(
        {"id": "obs", "kind": "tool_result", "tool": "bench"},
        decision("ground", "tool_result:decisive:obs", "journal:supporting:top"),
        decision("middle", "journal:supporting:ground", "journal:decisive:lost"),
        decision("old"),
        decision("top", "journal:decisive:middle", PUSH, subject="queue", supersedes=["old"]),
        decision("above", "journal:decisive:top"),
    )
    project.run("invalidate", "ground", "--reason", "bad benchmark")
    for key in ("top", "queue", f"./{PUSH}"):
        result = project.json("trace", key)
        found = [(e["id"], e["depth"]) for e in result["entries"]]
        assert found == [("top", 0), ("middle", 1), ("old", 1), ("ground", 2)]
        assert [o["id"] for o in result["observations"]] == ["obs"]
        assert [m["id"] for m in result["missing"]] == ["lost"]
    assert "supporting: ground  How is the queue bounded?  [invalidated: bad" in project.text(
        "trace", "top"
    )
    assert project.json("trace", "que")["entries"] == []


def test_coverage_tells_none_from_not_assessed(project):
    assert project.json("coverage")["uncited"] is None
    project.add(
        decision("bare"),
        decision("guess", "model_knowledge:decisive"),
        decision("both", "model_knowledge:decisive", "gone.py"),
    )
    result = project.json("coverage")
    assert [entry["id"] for entry in result["uncited"]] == ["bare"]
    assert [entry["id"] for entry in result["modelKnowledgeOnly"]] == ["guess"]
    assert (result["voids"], result["rivalSuccessors"], result["stale"]) == ([], [], None)
    assert [entry["id"] for entry in project.json("coverage", "--check")["stale"]] == ["both"]
    assert "not assessed" in project.text("coverage")
