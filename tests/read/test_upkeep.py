import contextlib
import json
import sqlite3
from datetime import UTC, datetime, timedelta

import pytest

from agent_journal.store import cache
from tests.support.databases import read_only
from tests.support.repos import BACKOFF, PUSH, QUEUE, Repo, decision

ZEROS = [0, 0, 0]


def later(days):
    return (datetime.now(UTC) + timedelta(days=days)).isoformat()


def strength(repo, id, days=0):
    return repo.json("search", id, "--all", "--as-of", later(days))["hits"][0]["strength"]


def log(repo, statement=None):
    """Every row of the usage log, after `statement`."""
    with contextlib.closing(sqlite3.connect(repo.path / ".git/journal/usage.sqlite")) as db:
        if statement:
            db.executescript(statement)
        return list(db.iterdump())


def synced(repo):
    result = repo.json("sync")
    return [result[key] for key in ("added", "tombstoned", "recovered")]


def proposals(repo, *flags):
    return {p["id"]: p["reasons"] for p in repo.json("review", *flags)["proposals"]}


@pytest.mark.parametrize(
    ("record", "half_life"),
    [
        (decision("d"), 14),
        ({"id": "d", "kind": "progress", "note": "n"}, 3),
        ({"id": "d", "kind": "constraint", "statement": "s"}, 140),
        (decision("d", tier="ephemeral"), 3),
        (decision("d", tier="permanent"), None),
    ],
)
def test_strength_halves_by_tier_and_asking_changes_no_row(repo, record, half_life):
    repo.add(record)
    repo.run("show", "d")
    rows = log(repo)
    assert strength(repo, "d", -30) == 1
    assert strength(repo, "d", half_life or 9999) == pytest.approx(
        0.5 if half_life else 1, abs=1e-3
    )
    assert repo.json("stats", "--as-of", later(999))["vitality"]["cold"] == int(bool(half_life))
    assert log(repo) == rows
    assert "YYYY-MM-DD" in repo.run("stats", "--as-of", "soon", exit=2).stderr


def test_presence_is_not_usage(project):
    project.run("init")
    project.decide("d", PUSH, more=["--tier", "permanent"])
    project.commit()
    for command in (["search", "d"], ["why", PUSH], ["show", "d"]):
        project.run(*command)
    assert strength(project, "d") == 3
    for round in range(2):
        for command in (
            "sync",
            "handshake",
            "decay",
            "curate",
            "show",
            "stats",
            "review",
            "coverage",
        ):
            project.run(command)
        project.commit({"src/queue.py": QUEUE.replace("pop(0)", f"pop({round + 1})")})
    assert strength(project, "d") == 3
    assert project.json("stats")["audit"] == {"sync": 2, "handshake": 2, "curate": 2}


def test_a_fresh_clone_knows_what_the_team_leans_on(project):
    project.decide("d", more=["--tier", "permanent"])
    project.commit()
    project.add(decision("user", "journal:supporting:d"))
    project.run("confirm", "d", "--note", "held")
    project.run("reaffirm", "d", "--note", "stands")
    assert strength(project, "d") == 0
    project.commit()
    assert strength(project, "d") == strength(project.clone("fresh"), "d") == 6


def test_usage_outlives_everything_but_its_log(project, tmp_path, monkeypatch):
    project.git("switch", "-qc", "topic")
    project.decide("d", PUSH, more=["--tier", "permanent"])
    project.commit()
    assert (synced(project), synced(project)) == ([2, 0, 0], ZEROS)
    project.run("show", "d")

    project.git("switch", "-q", "main")
    (project.path / ".git/journal/cache.sqlite").unlink()
    assert (synced(project), synced(project)) == ([0, 2, 0], ZEROS)
    assert strength(project, "d") == 1
    project.git("switch", "-q", "topic")
    assert (synced(project), synced(project)) == ([0, 0, 2], ZEROS)

    monkeypatch.setattr(cache, "LAYOUT", cache.LAYOUT + 1)
    assert project.api.search("d", track=False)["hits"][0]["strength"] == 1
    project.git("worktree", "add", "-q", "--detach", tmp_path / "linked")
    Repo(tmp_path / "linked").run("show", "d")
    assert (strength(project, "d"), synced(project)) == (2, ZEROS)


def test_a_damaged_log_is_set_aside_and_a_newer_one_left_alone(repo):
    repo.add(decision("d"))
    repo.run("show", "d")
    rows = log(repo, "PRAGMA user_version = 3")
    assert "upgrade" in repo.run("search", "d").stderr
    assert log(repo) == rows

    repo.write({".git/journal/usage.sqlite": b"junk" * 999})
    assert "damaged" in repo.run("search", "d").stderr
    (aside,) = (repo.path / ".git/journal").glob("usage.sqlite.damaged-*")
    assert aside.read_bytes() == b"junk" * 999
    assert repo.run("search", "d").stderr == ""
    assert strength(repo, "d") == pytest.approx(2, abs=0.01)


def test_a_locked_log_is_neither_dropped_nor_fatal(repo):
    repo.decide("d", more=["--tier", "permanent"])
    repo.run("show", "d")
    with contextlib.closing(sqlite3.connect(repo.path / ".git/journal/usage.sqlite")) as db:
        db.execute("BEGIN IMMEDIATE")
        assert repo.json("search", "d")["hits"][0]["strength"] == 1
    assert strength(repo, "d") == 1


def test_a_read_only_log_still_counts(repo):
    repo.decide("d", more=["--tier", "permanent"])
    repo.run("show", "d")
    path = repo.path / ".git/journal/usage.sqlite"
    path.write_bytes(frozen := read_only(path.read_bytes()))
    repo.add(decision("new"))
    done = repo.run("search", "ring")
    assert ([hit["strength"] for hit in json.loads(done.stdout)["hits"]], done.stderr) == (
        [1, 0],
        "",
    )
    assert path.read_bytes() == frozen


def test_every_command_answers_where_no_state_can_be_written(project):
    project.write({".git/journal": "a file in the folder's place"})
    project.add(decision("d", PUSH))
    for command in ("decay", "search d", "show d", "why src", "handshake", "curate"):
        assert '"d"' in project.run(*command.split()).stdout
    assert proposals(project) == {}


def test_curate_fades_links_and_lifts_the_strongest_in_the_handshake(repo):
    old = [decision(id, chosen="Kafka", time="2020-01-01") for id in ("a", "b")]
    repo.add(*old, *(decision(f"new-{n}", time=later(-n)) for n in range(9)))
    repo.run("search", "kafka")
    assert repo.entry("a")["related"] == ["b"]
    assert repo.json("handshake")["entries"][0]["id"] == "new-0"
    before = repo.records()
    result = repo.json("curate")
    assert (result["links"], len(result["refreshed"])) == ({"kept": 1, "pruned": 0}, 5)
    assert "archived" not in result
    assert {entry["id"] for entry in repo.json("handshake")["entries"][:2]} == {"a", "b"}
    log(repo, "UPDATE link SET time = time - 120 * 86400")
    assert repo.json("curate")["links"] == {"kept": 0, "pruned": 1}
    assert (repo.entry("a")["related"], repo.records()) == ([], before)


def test_the_handshake_leads_with_constraints_and_files_in_play(project):
    project.add(
        decision("newest"),
        decision("in-play", PUSH, time="2020-01-01"),
        decision("withdrawn"),
        decision("ground", time="2021-01-01"),
        decision("leaf", "journal:decisive:ground", time="2021-01-02", supersedes="withdrawn"),
        {"id": "rule", "kind": "constraint", "statement": "No I/O", "time": "2019-01-01"},
        {"id": "expired", "kind": "constraint", "statement": "s", "expiry": "2020-01-01"},
    )
    project.commit({"src/queue.py": QUEUE.replace("pop(0)", "pop()")})
    result = project.json("handshake")
    assert [e["id"] for e in result["entries"]] == ["rule", "in-play", "newest", "ground", "leaf"]
    assert "- in-play [stale: drifted]" in result["text"]
    assert result["text"].endswith("Vitality: 0 hot, 0 warm, 6 cold.")


@pytest.mark.parametrize("budget", [100, 150, 400, 6000])
def test_the_handshake_keeps_its_budget_and_counts_the_rest(repo, budget):
    huge = {"id": "huge", "kind": "constraint", "statement": "\x1bword\n" * 50_000}
    repo.api.record_many([huge, *(decision(f"d-{n}") for n in range(200))])
    result = repo.api.handshake(budget=budget)
    shown = repo.text("handshake", "--budget", budget)
    assert len(shown) <= budget
    assert len(result["entries"]) + result["omitted"] == 201
    assert f"{result['omitted']} entries left out" in shown


def test_review_fires_for_rot_and_changes_nothing(project):
    project.add(
        decision("gone", BACKOFF, "person:decisive:ops", "codebase:supporting:README.md"),
        decision("half", BACKOFF, "README.md"),
        decision("moved", PUSH),
        decision("aside", f"codebase:supporting:{BACKOFF}"),
        {"id": "expired", "kind": "constraint", "statement": "s", "expiry": "2020-01-01"},
    )
    assert proposals(project) == {"expired": ["expired"]}
    project.commit(
        {"src/queue.py": QUEUE.replace("RetryQueue", "Ring").partition("def backoff")[0]}
    )
    before = project.records()
    assert list(proposals(project).items()) == [
        ("gone", ["citations-gone"]),
        ("expired", ["expired"]),
    ]
    assert project.records() == before
    project.run("keep", "gone")
    assert "gone" not in proposals(project, "--as-of", later(179))
    assert "gone" in proposals(project, "--as-of", later(181))


def test_review_fires_for_idleness_only_over_time_that_the_log_covers(repo):
    names = ("idle", "twice", "thrice", "confirmed", "ground")
    repo.add(
        *(decision(id, time="2015-01-01") for id in names),
        decision("permanent", "journal:supporting:ground", tier="permanent"),
        {"id": "rule", "kind": "constraint", "statement": "s"},
    )
    repo.api.confirm("confirmed", "held")
    for id in ("twice",) * 2 + ("thrice",) * 3:
        repo.api.show(id)
    assert proposals(repo) == proposals(repo, "--as-of", later(179)) == {}
    assert "covers 0 days" in repo.text("review")
    assert repo.json("review", "--as-of", later(181))["coveredDays"] == 181
    assert proposals(repo, "--as-of", later(181)) == {"idle": ["idle"], "twice": ["idle"]}
    repo.write({".journal/config.yaml": "review:\n  idle_days: 10\n  max_uses: 0\n"})
    assert proposals(repo, "--as-of", later(11)) == {"idle": ["idle"]}
    assert proposals(repo, "--as-of", later(11), "--idle-days", "12") == {}


def test_forget_restore_forget_merges_to_one_state_in_either_order(project):
    project.add(decision("d"))
    project.run("forget", "d", "--reason", "decayed")
    project.commit()
    project.git("switch", "-qc", "restored")
    project.run("restore", "d")
    project.commit()
    project.git("switch", "-qc", "forgotten", "main")
    project.run("restore", "d")
    project.run("forget", "d", "--reason", "forgotten")
    assert "already" in project.run("forget", "d", "--reason", "forgotten", exit=2).stderr
    project.commit()
    merged = []
    for ours, theirs in (("restored", "forgotten"), ("forgotten", "restored")):
        project.git("switch", "-q", "--detach", ours)
        project.git("merge", "-q", "--no-edit", theirs)
        merged.append(project.json("show", fresh=True))
    assert merged[0] == merged[1]
    assert merged[0]["entries"][0]["state"] == "archived"
