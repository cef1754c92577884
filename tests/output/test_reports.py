"""SARIF and GitLab's Code Quality."""

import json

import pytest

from agent_journal import Journal
from agent_journal.output import ci
from tests.support.repos import BACKOFF, PUSH, QUEUE, decision, ruled

WEB = "src/we b.py"


@pytest.fixture
def troubled(project):
    project.add(
        decision("drifts", PUSH), decision("gone", BACKOFF), ruled("c", "no text flask in src")
    )
    project.commit()
    changed = QUEUE.replace("pop(0)", "pop()").replace("backoff", "wait").replace("**", "*")
    project.commit(
        {
            "src/queue.py": changed.partition("def wait")[0],
            WEB: "import flask\nimport flask\n",
            ".journal/default/bad.yaml": "id: bad\nkind: [\n",
        }
    )
    return project


def report(repo, form, *command):
    return json.loads(repo.run(*command, "--format", form, exit=1).stdout)


@pytest.mark.parametrize("command", [["decay"], ["diff", "HEAD~1"]])
def test_sarif_points_at_the_code_or_else_at_the_entry(troubled, command):
    log = report(troubled, "sarif", *command)
    (run,) = log["runs"]
    assert log["version"] == "2.1.0"
    found = []
    for result in run["results"]:
        assert run["tool"]["driver"]["rules"][result["ruleIndex"]]["id"] == result["ruleId"]
        where = result["locations"][0]["physicalLocation"]
        uri, line = where["artifactLocation"]["uri"], where["region"]["startLine"]
        found.append((result["ruleId"], result["level"], uri, line))
    assert found[0][:3] == ("damage", "error", ".journal/default/bad.yaml")
    assert sorted(found[1:]) == [
        ("changed", "warning", "src/queue.py", 7),
        ("symbol-missing", "error", ".journal/default/gone.yaml", 1),
        ("violated", "error", "src/we%20b.py", 1),
        ("violated", "error", "src/we%20b.py", 2),
    ]


def test_fingerprints_differ_and_outlast_a_shift_of_lines(troubled):
    before = report(troubled, "gitlab", "decay")
    shifted = ("src/queue.py", WEB, ".journal/default/bad.yaml")
    troubled.commit({path: "\n\n" + troubled.read(path) for path in shifted})
    after = report(troubled, "gitlab", "decay")
    prints = [issue["fingerprint"] for issue in before]
    assert prints == [issue["fingerprint"] for issue in after] and len(set(prints)) == 5
    assert [i["location"] for i in before] != [i["location"] for i in after]
    for issue in after:
        assert issue["description"] and "\n" not in issue["description"] and issue["check_name"]
        assert issue["severity"] in ("info", "minor", "major", "critical", "blocker")
        assert issue["location"]["lines"]["begin"] >= 1
        assert (troubled.path / issue["location"]["path"]).is_file()


def test_a_title_is_no_link_and_no_placeholder_in_sarif(project):
    project.add(decision("d", PUSH, question="See [here](1) {0}"))
    project.commit()
    assert json.loads(project.run("decay", "--format", "gitlab").stdout) == []
    project.commit({"src/queue.py": QUEUE.replace("pop(0)", "pop()")})
    (result,) = json.loads(project.run("decay", "--format", "sarif").stdout)["runs"][0]["results"]
    assert r"See \[here\](1) {{0}}" in result["message"]["text"]


def test_sarif_has_what_code_scanning_reads(troubled):
    def hashes():
        (run,) = report(troubled, "sarif", "decay")["runs"]
        for rule in run["tool"]["driver"]["rules"]:
            assert all(rule[key]["text"] for key in ("shortDescription", "fullDescription", "help"))
        return [each["partialFingerprints"]["primaryLocationLineHash"] for each in run["results"]]

    before = hashes()
    troubled.commit({WEB: "import os\n" + troubled.read(WEB)})
    assert hashes() == before and len(set(before)) == 5


def test_every_place_is_given_as_a_service_takes_the_rest_for_mended(repo):
    repo.add(ruled("c", "no text flask in *.py"))
    repo.commit({"old.py": "import flask\n" * 25})
    repo.commit({"new.py": "import flask\n" * 30})
    repo.write({"newer.py": "import flask\n" * 35})
    for command, number in {"decay": 55, "diff HEAD~": 30, "decay --changed": 35}.items():
        assert len(json.loads(repo.run(*command.split(), "--format=gitlab").stdout)) == number
        (run,) = json.loads(repo.run(*command.split(), "--format=sarif").stdout)["runs"]
        assert len(run["results"]) == number
    assert len(repo.findings()[0]["places"]) == 20


def test_sarif_keeps_to_githubs_limit_and_says_so(troubled, monkeypatch):
    monkeypatch.setattr(ci, "_MAX_RESULTS", 4)
    (run,) = json.loads(ci.sarif(ci.of_decay(Journal(troubled.path).decay())))["runs"]
    assert [each["level"] for each in run["results"]] == ["error"] * 4
    (told,) = run["invocations"][0]["toolExecutionNotifications"]
    assert told["message"]["text"] == "1 more did not fit."
