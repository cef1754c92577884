"""Pins on what is no symbol: lines, names that a file only holds, whole files and list items."""

import pytest

from tests.support.repos import decision

DOCKER = "FROM python:3.11\nUSER root\nRUN apt-get install \\\n  curl\nUSER app\nCMD run\n"
SETUP = (
    "[flake8]\nignore = E1\n\n[tool:pytest]\nignore = old\nwarnings =\n  error\nmarkers = slow\n"
)
SQL = "CREATE UNIQUE INDEX by_mail\nON users(mail);\nCREATE TABLE t (\n  a INT,\n  b INT\n);\n"
DEPS = '[project]\ndependencies = [\n  "certifi",\n  "httpcore<0.17",\n]\n'
STEPS = "steps:\n  - uses: a/checkout@v4\n    with: {depth: 0}\n  - run: make\n    quiet: true\n"
USES = 'import { helper, other } from "./h";\nexport const f = () => helper(1);\nlet n = 2;\n'

# The ref, its file, and edits: the old text, the new text and the status.
CASES = [
    ("Dockerfile:1", DOCKER, "FROM", "# base\nARG V\nFROM", "passing"),
    ("Dockerfile:1", DOCKER, "3.11", "3.12", "drifted"),
    ("Dockerfile:5", DOCKER, "USER app", "USER root", "drifted"),
    ("Dockerfile:5", DOCKER, "USER app\n", "", "failing"),
    ("Dockerfile:5", DOCKER + "USER app\n", "USER app\nCMD", "CMD", "failing"),
    ("Dockerfile:5", DOCKER + "USER app\n", "USER app\nCMD", "USER x\nCMD", "drifted"),
    ("Dockerfile:2-3", DOCKER, "curl", "wget", "drifted"),
    ("Dockerfile:2-3", DOCKER, "RUN", "ENV A=1\nRUN", "drifted"),
    ("Dockerfile:2-3", DOCKER, "\\\n  curl\nUSER app", "curl\nUSER x", "passing"),
    ("Dockerfile about CURL", DOCKER, "install", "remove", "drifted"),
    ("Dockerfile about user", DOCKER, "CMD run", "CMD go", "passing"),
    ("Dockerfile about user", DOCKER, "CMD", "USER root\nCMD", "drifted"),
    ("Dockerfile:CMD", DOCKER, "CMD", "# CMD", "failing"),
    ("Dockerfile:*", DOCKER, "CMD run", "\n# Start.\nCMD   run", "passing"),
    ("Dockerfile:*", DOCKER, "CMD run", "CMD r un", "drifted"),
    ("Dockerfile", DOCKER, "CMD run", "CMD go", "passing"),
    ("setup.cfg:warnings", SETUP, "error", "error\n  ignore", "drifted"),
    (
        "setup.cfg:warnings",
        SETUP,
        "warnings =\n  error\nmarkers = slow",
        "warnings=error",
        "passing",
    ),
    ("setup.cfg:flake8", SETUP, "E1", "E2", "drifted"),
    ("setup.cfg:flake8.ignore", SETUP, "old", "new", "passing"),
    ("setup.cfg:flake8.ignore", SETUP, "E1", "E2", "drifted"),
    ("setup.cfg:pytest about ignore", SETUP, "E1", "E2", "passing"),
    ("a.sql:by_mail", SQL, "(mail)", "(name)", "drifted"),
    ("a.sql:by_mail", SQL, "CREATE TABLE t", "CREATE TABLE by_mail_2", "passing"),
    ("a.sql:t", SQL, ");\n", ") STRICT;\n", "drifted"),
    ("a.sql:b", SQL, "b INT", "b INT,\n  c INT", "passing"),
    ("a.png:*", "\0\1\2\0\0", "\2", "\3", "drifted"),
    ("a.ts:helper", USES, "other }", "other, more }", "passing"),
    ("a.ts:helper", USES, "./h", "./g", "drifted"),
    ("a.ts:helper", USES, "helper(1)", "helper(2)", "drifted"),
    ("a.ts:1", USES, "./h", "./g", "drifted"),
    ("a.ts:*", USES, '"./h";', "'./h' // why", "passing"),
    ("a.ts:*", USES, "n = 2", "n = 3", "drifted"),
    ("a.yaml:*", STEPS, "{depth: 0}", "{ 'depth': 0 }", "passing"),
    ("a.yaml:*", STEPS, "depth: 0", "depth: 1", "drifted"),
    ("a.md:*", "One two.\n", "One ", "One\n", "passing"),
    ("a.md:*", "One two.\n", "two", "three", "drifted"),
    ("p.toml:4", DEPS, '  "certifi",', '  "anyio",\n  "certifi",', "passing"),
    ("p.toml:4", DEPS, '"certifi",\n  "httpcore<0.17"', '"httpcore"', "drifted"),
    ("p.toml:project.dependencies[1]", DEPS, "httpcore<0.17", "h11", "failing"),
    ("p.toml:dependencies.httpcore", DEPS, "]\n", "]\n\n", "passing"),
    ("a.yaml:steps.0.with.depth", STEPS, "  - uses", "  - with: {depth: 9}\n  - uses", "passing"),
    ("a.yaml:steps.0.with.depth", STEPS, "  - run", "  - uses: a/checkout@v3\n  - run", "passing"),
    ("a.yaml:steps.0", STEPS, "@v4", "@v5", "drifted"),
    ("a.yaml:steps.1.run", STEPS, "  - run", "  - run: lint\n  - run", "passing"),
    ("a.yaml:steps.1.run", STEPS, "make", "cmake", "drifted"),
    (
        "a.yaml:steps.1.quiet",
        STEPS + "  - quiet: true\n",
        "    quiet: true",
        "    quiet: no",
        "drifted",
    ),
]


def test_each_kind_of_pin_gives_its_verdict_in_a_full_and_a_shallow_clone(repo):
    paths = [f"{n}/{ref.split(':')[0].split()[0]}" for n, (ref, *_) in enumerate(CASES)]
    repo.write({path: case[1] for path, case in zip(paths, CASES, strict=True)})
    result = repo.add(decision("d", *(f"{n}/{case[0]}" for n, case in enumerate(CASES))))
    assert result["warnings"] == []
    repo.commit()
    assert {status for status, _ in repo.verdicts()} == {"passing"}
    for path, (_, _, old, new, _) in zip(paths, CASES, strict=True):
        repo.edit(old, new, path)
    repo.commit()
    for clone in (repo, repo.clone("cut", "--depth=1")):
        found = zip(CASES, clone.verdicts(), strict=True)
        assert [(case, status) for case, (status, _) in found if status != case[-1]] == []
    for finding in repo.findings():
        if finding["status"] == "drifted":
            repo.api.reaffirm("d", note="n", ref=finding["ref"])
    assert "drifted" not in {status for status, _ in repo.verdicts()}


def test_an_item_is_stored_by_what_it_is_and_why_finds_it_by_line(repo):
    repo.write({"p.toml": DEPS, "Dockerfile": DOCKER})
    repo.add(decision("d", "p.toml:4", "Dockerfile:5"))
    assert repo.entry("d")["influences"][0]["ref"] == "p.toml:project.dependencies.httpcore"
    repo.commit({"Dockerfile": "# First.\n" + DOCKER})
    places = ["p.toml:3", "p.toml:4", "Dockerfile:5", "Dockerfile:6"]
    assert [place for place in places if repo.api.why(place)["entries"]] == places[1::2]


def test_lines_are_explained_and_pinned_again_where_they_are_now(repo):
    repo.write({"Dockerfile": DOCKER})
    repo.add(decision("d", "Dockerfile:5"))
    repo.commit()
    repo.commit({"Dockerfile": "# First.\n" + DOCKER.replace("USER app", "USER web")})
    (finding,) = repo.json("explain", "d")["findings"]
    assert "\n-USER app  ← cited\n+USER web  ← cited\n" in finding["diff"]
    repo.run("reaffirm", "d", "--note", "n")
    assert [(f["ref"], f["reason"]) for f in repo.findings()] == [("Dockerfile:6", "unchanged")]


@pytest.mark.parametrize("tail", [":5", ":CMD", " about curl", ":*"])
def test_a_renamed_file_is_followed(repo, tail):
    repo.write({"Dockerfile": DOCKER})
    repo.add(decision("d", f"Dockerfile{tail}"))
    repo.commit()
    repo.commit({"Dockerfile": None, "ci/Dockerfile": DOCKER})
    assert repo.findings()[0]["detail"] == f"moved to ci/Dockerfile{tail}, unchanged"
    repo.run("reaffirm", "d", "--follow", "--note", "n")
    assert repo.verdicts() == [("passing", "unchanged")]
