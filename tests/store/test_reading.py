"""Records typed by hand, and damaged ones."""

import pytest

from tests.support.record_files import CLEAN, DAMAGE, HEAD
from tests.support.repos import PUSH, decision

FLOW = "influences: [{type: codebase, role: decisive, ref: src/queue.py:backoff}]\n"
BY_HAND = {
    "crlf": CLEAN.replace("\n", "\r\n").encode(),
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.encode("utf-16"),
    "utf-16 without a mark": CLEAN.encode("utf-16-be"),
    "comments": "# why\n---\n" + CLEAN.replace("decision", "decision  # a choice") + "---\n",
    "unquoted": CLEAN.replace("'", "").encode(),
    "plain date": CLEAN.replace("'2026-09-01T00:00:00.000Z'", "2026-09-01"),
    "other zone": CLEAN.replace("'2026-09-01T00:00:00.000Z'", "2026-09-01 02:00+02:00"),
    "flow lists": HEAD + FLOW,
    "as on the command line": HEAD + "influences: [codebase:decisive:src/queue.py:backoff]\n",
    "empty optionals": CLEAN + "rationale:\nanchors:\nsupersedes: []\ntier: ~\nsubject: ''\n",
    "one item": CLEAN.replace("rejected:\n  -", "rejected:").replace("  - type", "    type"),
    "dot slash": CLEAN.replace("ref: src", "ref: ./src"),
    "backslash": CLEAN.replace("src/", "src\\"),
    "capitals": CLEAN.replace("decision", "Decision").replace("decisive", "DECISIVE"),
}


@pytest.mark.parametrize("form", BY_HAND)
def test_a_record_typed_by_hand_reads_like_a_clean_one(project, form):
    project.write({".journal/default/d-hand.yaml": CLEAN})
    clean = project.api.show()
    assert (clean["entries"][0]["question"], clean["entries"][0]["chosen"]) == ("3.10", "no")
    project.write({".journal/default/d-hand.yaml": BY_HAND[form]})
    assert project.json("show") == clean
    assert [f["status"] for f in project.api.decay()["findings"]] == ["passing"]


def test_every_scalar_is_text(repo):
    repo.write({".journal/default/x.yml": "schema: 1\nid: 1234567e8\nkind: progress\nnote: null\n"})
    assert (repo.entry("1234567e8")["note"], repo.entry("1234567e8")["id"]) == ("null", "1234567e8")


@pytest.mark.parametrize("name", DAMAGE)
def test_damage_is_named_by_line_and_cause_and_the_rest_is_reported(project, name):
    content, line, cause = DAMAGE[name]
    project.api.record("progress", id="p-good", note="n", influences=[f"codebase:decisive:{PUSH}"])
    project.write({".journal/default/bad.yaml": content})
    done = project.run("decay", "--fail-on", "drifted", exit=1)
    assert "the counts may be too low" in done.stderr
    report = project.api.decay()
    (damage,) = report["damage"]
    assert (damage["path"], damage["line"]) == (".journal/default/bad.yaml", line)
    assert cause in damage["message"]
    assert [(f["entryId"], f["status"]) for f in report["findings"]] == [("p-good", "passing")]


@pytest.mark.parametrize(
    "command",
    ["show", "trace d", "coverage", "validate", "why src", "search queue", "stats", "explain d"],
)
def test_every_reading_command_exits_1_on_damage(project, command):
    project.add(decision("d", PUSH))
    project.write({".journal/default/bad.yaml": "{"})
    assert project.json(*command.split(), exit=1)["damage"][0]["path"].endswith("bad.yaml")


def test_two_files_with_one_id_are_damage(repo):
    other = CLEAN.replace("d-hand", "D-Hand")
    repo.write({".journal/default/a.yaml": CLEAN, ".journal/default/sub/b.yml": other})
    repo.write({".journal/default/copy.yaml": CLEAN, ".journal/web/a.yaml": CLEAN})
    damage = repo.json("validate", exit=1)["damage"]
    assert [(d["path"], d["line"]) for d in damage] == [
        (".journal/default/copy.yaml", 2),
        (".journal/default/sub/b.yml", 2),
    ]
    assert ".journal/default/a.yaml" in damage[0]["message"]
    repo.run("validate", "--workspace", "web")


def test_a_record_in_no_workspace_is_not_passed_over_in_silence(repo):
    repo.write(
        {".journal/d.yaml": CLEAN, ".journal/README.md": "x", ".journal/default/.#d.yaml": ""}
    )
    (damage,) = repo.json("show", exit=1)["damage"]
    assert "move it to .journal/default/" in damage["message"]


def test_a_citation_of_a_damaged_record_is_not_called_broken(repo):
    repo.add(decision("d-top", "journal:decisive:d-bad"))
    repo.write({".journal/default/d-bad.yaml": "{"})
    assert repo.verdicts(exit=1) == [("not-checkable", "damaged")]
    assert "d-bad.yaml:" in repo.run("show", "d-bad", exit=1).stderr


def test_an_unknown_key_warns_with_the_near_miss(repo):
    repo.write({".journal/default/d.yaml": CLEAN + "rationalle: typo\n"})
    for command in ("show", "validate"):
        assert "d.yaml:13: unknown key 'rationalle'" in repo.run(command).stderr
        assert "did you mean rationale?" in repo.run(command).stderr


def test_validate_finds_a_secret_by_line_without_showing_it(repo):
    key = "AKIA" + "Q7" * 8
    repo.write({".journal/default/d.yaml": f"{CLEAN}# {key}\n"})
    done = repo.run("validate", "--format", "text", exit=1)
    assert ".journal/default/d.yaml:13: a secret" in done.stdout
    assert key not in done.stdout + done.stderr
    digest = next(word for word in done.stdout.split() if word.startswith("sha256:"))
    repo.write({".journal/config.yaml": f"allowed_secrets:\n  - {digest}\n"})
    assert repo.json("validate")["valid"]


@pytest.mark.parametrize(
    ("config", "warning"),
    [
        ("prune_threshold: 0.1\n", "config.yaml:1: prune_threshold is retired"),
        (
            "schema: 1\nancors: true\n",
            "config.yaml:2: unknown setting 'ancors' is ignored; did you mean anchors?",
        ),
        ("idle_days: 3\n", "did you mean review.idle_days?"),
        ("review:\n  idle_days: soon\n", "config.yaml:2: review.idle_days is ignored"),
        ("ignore_changes: [comments]\n", "signature, annotations, body, value"),
    ],
)
def test_a_setting_that_cannot_be_used_warns_and_is_not_fatal(repo, config, warning):
    repo.write({".journal/config.yaml": config})
    assert warning in repo.run("review").stderr


def test_an_unreadable_config_is_damage(repo):
    repo.write({".journal/config.yaml": "anchors: [\n"})
    assert repo.json("decay", exit=1)["damage"][0]["path"] == ".journal/config.yaml"
