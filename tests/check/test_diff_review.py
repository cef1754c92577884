"""What a reviewer sees besides alarms, and words that claim no more than was checked."""

import pytest

from tests.support.repos import BACKOFF, PUSH, QUEUE, decision, ruled

RULE = "no import flask in src"
FORMATS = ("text", "markdown", "github", "sarif", "gitlab")
D = ".journal/default/d.yaml"


@pytest.fixture
def journal(project):
    project.add(decision("d", PUSH, BACKOFF), ruled("c", RULE))
    project.commit()
    return project


def weakened(repo):
    repo.commit()
    result = repo.api.diff("HEAD~1")
    for form in FORMATS if result["weakened"] else ():
        shown = repo.run("diff", "HEAD~1", "--format", form).stdout
        assert all(item["ref"] in shown for item in result["weakened"]), form
        assert "does not affect" not in shown
    return [(item["change"], item["entryId"], item["ref"]) for item in result["weakened"]]


def test_a_reaffirmation_that_drops_edits_or_accepts(journal):
    journal.api.reaffirm("d", "n", ref=BACKOFF, drop=True)
    assert weakened(journal) == [("dropped", "d", BACKOFF)]
    journal.api.reaffirm("d", "n", ref=PUSH, to=f"{PUSH} about append")
    assert weakened(journal) == [("edited", "d", PUSH)]
    journal.write({"src/web.py": "import flask\n"})
    journal.api.reaffirm("c", "n", accept=True)
    assert weakened(journal) == [("accepted", "c", RULE)]
    journal.api.reaffirm("c", "n", ref=RULE, to=f"{RULE} except src/web.py")
    assert weakened(journal) == [("edited", "c", RULE)]


def test_an_edit_of_the_file_that_checks_less(journal):
    journal.edit(f"ref: {BACKOFF}\n", f"ref: {BACKOFF}\n  living: true\n", D)
    assert weakened(journal) == [("living", "d", BACKOFF)]
    journal.edit("fingerprint: 'v", "fingerprint: 'v9", D)
    assert weakened(journal) == [("edited", "d", PUSH), ("edited", "d", BACKOFF)]
    journal.edit("rules:", "expiry: 2001-01-01\nrules:", ".journal/default/c.yaml")
    assert weakened(journal) == [("expiry", "c", "expiry")]
    journal.edit("flask", "flusk", ".journal/default/c.yaml")
    assert weakened(journal) == [("edited", "c", RULE)]
    journal.write({D: None})
    assert weakened(journal) == [("dropped", "d", PUSH), ("dropped", "d", BACKOFF)]


def test_a_successor_may_rest_on_other_code_but_a_lapsed_rule_is_shown(journal):
    journal.add(decision("d2", supersedes="d"), ruled("c2", RULE, supersedes="c"))
    assert weakened(journal) == []
    journal.add(ruled("c3", supersedes="c2"))
    assert weakened(journal) == [("dropped", "c2", RULE)]


def test_following_a_move_or_reaffirming_a_change_weakens_nothing(journal):
    journal.git("mv", "src/queue.py", "src/q.py")
    journal.api.reaffirm("d", "n", follow=True)
    assert weakened(journal) == []
    journal.edit("60", "61", "src/q.py")
    journal.api.reaffirm("d", "n")
    assert weakened(journal) == []
    assert "overruled" not in journal.text("show", "d")


def test_a_branch_is_judged_with_the_settings_of_its_base(journal):
    journal.write({".journal/config.yaml": "ignore_changes: [body]\n"})
    journal.edit("60", "600")
    assert weakened(journal) == [("setting", None, "ignore_changes")]
    journal.run("diff", "HEAD~1", "--fail-on", "drifted", exit=3)
    assert journal.text("diff", "HEAD~1").startswith("weakened ")
    journal.edit("pop(0)", "pop()")
    journal.commit()
    journal.run("diff", "HEAD~1", "--fail-on", "touched")


def test_an_edited_entry_is_shown_before_and_after(journal):
    journal.edit("A ring buffer", "A list", D)
    journal.commit()
    (edited,) = journal.api.diff("HEAD~1")["entries"]["edited"]
    assert edited["changes"] == [
        {"field": "chosen", "before": ["A ring buffer"], "after": ["A list"]}
    ]
    for form in ("text", "markdown"):
        shown = journal.run("diff", "HEAD~1", "--format", form).stdout
        assert "- chosen: A ring buffer" in shown and "+ chosen: A list" in shown


def test_harmless_drift_disarms_nothing_and_a_further_change_is_touched(journal):
    journal.run("hooks", "install")

    def after(old, new, **options):
        journal.edit(old, new)
        return journal.commit(**options).stderr

    assert after("(attempt)", "(attempt: int)") == ""
    assert "affects 1 citation" in after("60", "61")
    assert [f["was"] for f in journal.api.diff("HEAD~1")["broken"]] == ["drifted"]
    assert after(": int", ": float") == ""
    journal.git("config", "journal.failOn", "drifted")
    assert "1 citation that had drifted already" in after("61", "62")
    journal.run("diff", "HEAD~1", "--fail-on", "drifted")
    journal.run("diff", "HEAD~1", "--fail-on", "touched", exit=3)
    journal.git("config", "journal.failOn", "touched")
    assert "blocked" in after("62", "63", exit=1)


def test_what_a_change_makes_uncheckable_is_named_everywhere(repo):
    repo.write({"package.json": "{}"})
    repo.add(ruled("c", "no dependency moment"))
    repo.commit()
    repo.run("hooks", "install")
    assert "1 citation cannot be checked" in repo.commit({"package.json": "{"}).stderr
    (finding,) = repo.json("diff", "HEAD~1", "--fail-on", "touched")["unchecked"]
    assert (finding["reason"], finding["was"]) == ("unjudged", "passing")
    for form in FORMATS:
        assert "could not be judged" in repo.run("diff", "HEAD~1", "--format", form).stdout
    assert repo.commit({"package.json": "{{"}).stderr == ""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_changed_callee_is_seen_whatever_the_encoding_of_its_caller(repo, encoding):
    caller = "from util import jitter\n\ndef send():\n    return jitter()\n"
    repo.write({"util.py": "def jitter():\n    return 1\n", "send.py": caller.encode(encoding)})
    repo.add(decision("d", "send.py:send"))
    repo.commit()
    repo.commit({"util.py": "def jitter():\n    return 2\n"})
    assert [e["reason"] for e in repo.api.diff("HEAD~1")["nearby"]] == ["callee"]


@pytest.mark.parametrize(("suffix", "wrapped"), [("ts", "{}"), ("vue", "<script>\n{}</script>\n")])
def test_a_namesake_in_the_same_folder_is_no_callee_without_an_import(repo, suffix, wrapped):
    caller = "import { jitter } from 'other';\nfunction send() { return jitter(); }\n"
    callee = "export function jitter() { return 1; }\n"
    repo.write({"src/util.ts": callee, f"src/send.{suffix}": wrapped.format(caller)})
    repo.add(decision("d", f"src/send.{suffix}:send"))
    repo.commit()
    repo.commit({"src/util.ts": callee.replace("1", "2")})
    assert repo.api.diff("HEAD~1")["nearby"] == []


def test_nearby_entries_come_closest_first_and_gate_nothing(project):
    project.write(
        {
            "src/util.py": "def jitter():\n    return 1\n",
            "lib/send.py": "from src.util import jitter\n\ndef send():\n    return jitter()\n",
            "lib/other.py": "from elsewhere import jitter\n\ndef other():\n    return jitter()\n",
        }
    )
    project.add(
        ruled("scoped", scope="src/**/*.py"),
        decision("folder", "src"),
        decision("file", "src/queue.py"),
        decision("neighbour", "src/queue.py:RetryQueue.drain"),
        decision("callee", "lib/send.py:send"),
        decision("symbol", f"{PUSH} about append"),
        decision("namesake", "lib/other.py:other"),
        decision("alarmed", PUSH),
        ruled("rule", RULE),
    )
    project.commit()
    project.edit("pop(0)", "pop()")
    project.commit({"src/util.py": "def jitter():\n    return 2\n"})
    found = [(e["id"], e["reason"]) for e in project.api.diff("HEAD~1")["nearby"]]
    assert found == [
        *((id, id) for id in ("symbol", "callee", "file", "folder")),
        ("scoped", "scope"),
    ]

    project.commit({"src/util.py": "def jitter():\n    return 3\n"})
    for form in FORMATS:
        shown = project.run("diff", "HEAD~1", "--fail-on", "touched", "--format", form).stdout
        assert "send calls jitter, which changed" in shown and "does not affect" not in shown
    project.commit({"README.md": "x"})
    assert project.text("diff", "HEAD~1").startswith("This change does not affect the journal.")


def test_being_there_never_looks_like_holding(project):
    project.add(ruled("holds", RULE), decision("same", PUSH), decision("there", "src/queue.py"))
    project.api.record(
        "progress", id="living", note="n", influences=[f"codebase:decisive:{PUSH}"], living=[PUSH]
    )
    project.commit({"src/queue.py": QUEUE + "X = 1\n"})
    assert project.text("decay").startswith("4 passing (1 holds, 2 unchanged, 1 only present)")
    headings = [
        line for line in project.text("why", "src/queue.py").splitlines() if line[:1].strip()
    ]
    assert {line.split("  ")[0].strip() for line in headings} >= {
        "only present there",
        "unchanged same",
    }
    assert "only present" in project.text("show", "there")
    assert "only present" in project.text("search", "there", "--limit=1")
    assert "only present" in project.run("digest").stdout.partition('id="there"')[2]
    assert {entry["id"] for entry in project.api.coverage()["presenceOnly"]} == {"there", "living"}


def test_many_entries_on_one_piece_of_code_are_one_alarm(project):
    project.add(*(decision(f"d{n}", (PUSH, BACKOFF)[n % 2]) for n in range(12)))
    project.commit()
    project.run("hooks", "install")
    said = project.commit({"src/queue.py": None}).stderr
    for shown in (said, project.text("decay"), project.run("decay", "--format", "markdown").stdout):
        assert shown.count("does not exist") == 1 and "12 entries rest on it" in shown
        assert all(f"d{n}" in shown for n in range(12))
