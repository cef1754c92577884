"""The scripts of the GitHub Action and the GitLab job, with the variables that their hosts set."""

import json
import sys

import pytest
from ruamel.yaml import YAML

from tests.support.repos import BACKOFF, PROJECT, PUSH, QUEUE, decision
from tests.support.servers import reply

STEPS = YAML(typ="safe").load(PROJECT / "hooks/github-action/action.yml")["runs"]["steps"]
JOB = YAML(typ="safe").load(PROJECT / "hooks/gitlab-ci.yml")["decision-journal"]
BASH = ("bash", "-eo", "pipefail", "-c")
NEWER = {".journal/default/newer.yaml": "schema: 99\n"}


@pytest.fixture
def topic(project):
    """On a branch that makes `d-push` drift."""
    project.add(decision("d-push", PUSH, rationale="Oldest goes first."), decision("d-2", BACKOFF))
    project.commit()
    project.git("switch", "-qc", "topic")
    project.commit({"src/queue.py": QUEUE.replace("pop(0)", "pop()")})
    return project


def action(repo, gate, exit, scripts="bin", base="main"):
    """All steps but the first, which installs what the tests already run on."""
    temp = repo.path.parent / "runner-temp"
    if not temp.exists():
        (temp / "agent-journal").mkdir(parents=True)
        (temp / "agent-journal" / scripts).symlink_to(f"{sys.prefix}/bin")
    summary = repo.path.parent / "summary"
    env = {"RUNNER_TEMP": str(temp), "GITHUB_STEP_SUMMARY": str(summary), "BASE": "main"}
    repo.call(*BASH, STEPS[1]["run"], env=env)
    return repo.call(*BASH, STEPS[2]["run"], env=env | {"FAIL_ON": gate, "BASE": base}, exit=exit)


def gitlab(repo, gate, exit, **variables):
    env = JOB["variables"] | {"JOURNAL_FAIL_ON": gate, "CI_DEFAULT_BRANCH": "main"} | variables
    return repo.call("sh", "-ec", "\n".join(JOB["script"][1:]), env=env, exit=exit)


@pytest.mark.parametrize("scripts", ["bin", "Scripts"])
def test_the_action_in_a_shallow_clone(topic, scripts):
    clone = topic.clone("runner", "--depth=1", "--branch=topic")
    for gate, code in (("", 0), ("drifted", 3)):
        said = action(clone, gate, code, scripts).stdout
        assert "::warning file=src/queue.py,line=7,title=d-push is drifted" in said
    assert "Oldest goes first." in clone.read("../summary")


def test_the_action_installs_where_windows_puts_scripts(repo, tmp_path):
    pip = '#!/bin/sh\necho "pip $1"\n'
    python = f'#!/bin/sh\nmkdir -p "$4/Scripts"; cp {tmp_path}/pip "$4/Scripts"\n'
    for name, script in {"pip": pip, "python": python}.items():
        (tmp_path / name).write_text(script)
        (tmp_path / name).chmod(0o755)
    env = {"PYTHON": f"{tmp_path}/python", "RUNNER_TEMP": str(tmp_path), "GITHUB_ACTION_PATH": "."}
    assert repo.call(*BASH, STEPS[0]["run"], env=env).stdout == "pip install\n"


def test_damage_fails_only_a_gate_and_a_failure_to_run_always_fails(topic):
    topic.commit(NEWER)
    clone = topic.clone("runner", "--branch=topic")
    assert "newer.yaml" in action(clone, "", 0).stderr
    assert "newer.yaml" in gitlab(clone, "", 0).stderr
    action(clone, "failing", 1)
    gitlab(clone, "failing", 1)
    action(clone, "", 2, base="gone")
    gitlab(clone, "", 2, CI_MERGE_REQUEST_DIFF_BASE_SHA="gone")


def test_the_gitlab_job_joins_every_pipeline_and_makes_none_of_its_own():
    assert JOB["rules"] == [{"when": "always"}]
    assert (JOB["stage"], JOB["needs"]) == (".post", [])


def test_the_gitlab_job_in_a_branch_pipeline_and_for_a_tag(topic):
    clone = topic.clone("runner", "--single-branch", "--branch=topic")
    assert "drifted  d-push" in gitlab(clone, "drifted", 3).stdout
    assert "Oldest goes first." in clone.read(JOB["artifacts"]["paths"][0])
    (issue,) = json.loads(clone.read(JOB["artifacts"]["reports"]["codequality"]))
    assert issue["location"] == {"path": "src/queue.py", "lines": {"begin": 7}}
    assert "d-push" not in gitlab(clone, "drifted", 0, CI_COMMIT_TAG="v1").stdout


def test_a_merge_request_is_not_blamed_for_what_its_target_did(topic):
    fork = {"CI_MERGE_REQUEST_DIFF_BASE_SHA": topic.git("rev-parse", "main").stdout.strip()}
    detached = gitlab(topic, "drifted", 3, CI_MERGE_REQUEST_TARGET_BRANCH_SHA="", **fork)
    assert "drifted  d-push" in detached.stdout
    topic.git("switch", "-q", "main")
    topic.commit({"src/queue.py": QUEUE.replace("60", "90")})
    target = topic.head()
    topic.git("merge", "-q", "--no-edit", "topic")
    merged = gitlab(topic, "drifted", 3, CI_MERGE_REQUEST_TARGET_BRANCH_SHA=target, **fork)
    assert "drifted  d-push" in merged.stdout and "drifted  d-2" not in merged.stdout


@pytest.fixture
def github(serve):
    """As much of GitHub's API as the Action's comment needs, for a workflow's token."""
    imitation = {"user": {"type": "User"}, "body": "<!-- agent-journal -->\nAll is well"}
    comments = [{"id": number, **imitation} for number in range(100)]

    def sent(request):
        return json.loads(request.rfile.read(int(request.headers["Content-Length"])))

    def list_or_add(request):
        if request.command == "GET":
            start = (int(request.path.rpartition("=")[2]) - 1) * 100
            return reply(body=comments[start : start + 100])(request)
        assert request.command == "POST"
        comment = {"id": len(comments), "user": {"type": "Bot"}, **sent(request)}
        if request.headers["Authorization"] != "Bearer writes":
            return reply(403, {})(request)
        comments.append(comment)
        return reply(201, {})(request)

    def edit(request):
        assert request.command == "PATCH"
        comments[int(request.path.removeprefix("/repos/o/r/issues/comments/"))] |= sent(request)
        reply(body={})(request)

    server = serve({"/user": reply(403, {}), "/repos/o/r/issues/7/comments": list_or_add}, edit)
    server.comments = comments
    return server


def test_the_action_keeps_one_comment_and_does_without_permission(topic, github):
    clone = topic.clone("runner", "--branch=topic")

    def comment(token, base="main"):
        action(clone, "", 0, base=base)
        env = {
            "PYTHON": sys.executable,
            "RUNNER_TEMP": str(clone.path.parent / "runner-temp"),
            "GITHUB_ACTION_PATH": str(PROJECT / "hooks/github-action"),
            "GITHUB_API_URL": github.url,
            "GITHUB_REPOSITORY": "o/r",
            "PULL_REQUEST": "7",
            "TOKEN": token,
            "no_proxy": "*",
        }
        said = clone.call(*BASH, STEPS[3]["run"], env=env).stdout
        return said, [each["body"] for each in github.comments[100:]]

    assert comment("writes", base="topic") == ("", [])
    said, ours = comment("reads")
    assert "may not write" in said and not ours and "Oldest goes first." in clone.read("../summary")
    (body,) = comment("writes")[1]
    assert "Oldest goes first." in body
    (body,) = comment("writes", base="topic")[1]
    assert "does not affect the journal" in body
    assert all(each["body"].endswith("All is well") for each in github.comments[:100])


def test_the_weekly_checks_fail_on_a_closed_ticket_and_not_on_a_rate_limit(repo, serve, tmp_path):
    load = YAML(typ="safe").load
    check = load(PROJECT / "hooks/github-weekly.yml")["jobs"]["journal"]["steps"][-1]["run"]
    script = load(PROJECT / "hooks/gitlab-weekly.yml")["decision-journal-weekly"]["script"][1:]
    server = serve(otherwise=reply(429))
    repo.git("remote", "add", "origin", "https://lab.test/o/r.git")
    public = serve()
    for host in ("github.com", "gitlab.com"):
        repo.git("config", f"journal.tracker.{host}.api", public.url)
    elsewhere = ("https://github.com/a/b/issues/1", "https://gitlab.com/a/b/-/issues/1")
    repo.add(decision("d-wait", until=[f"closed {ref}" for ref in ("#1", *elsewhere)]))
    env = {
        "CI_SERVER_HOST": "lab.test",
        "CI_API_V4_URL": f"{server.url}/api/v4",
        "GITHUB_SERVER_URL": "https://lab.test",
        "GITHUB_API_URL": f"{server.url}/api/v3",
        "GITHUB_STEP_SUMMARY": str(tmp_path / "summary"),
        "GITLAB_TOKEN": "token-of-lab",
        "GITHUB_TOKEN": "token-of-hub",
    }
    repo.call("sh", "-ec", "\n".join(script), env=env)
    server.otherwise = reply(body={"state": "closed"})
    repo.call(*BASH, check, env=env, exit=3)
    assert "d-wait" in (tmp_path / "summary").read_text().replace("\\", "")
    assert server.paths == ["/api/v4/projects/o%2Fr/issues/1", "/api/v3/repos/o/r/issues/1"]
    assert all("token-of" in str(request) for request in server.requests)
    assert public.requests and "token-of" not in str(public.requests)
