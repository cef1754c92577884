"""Tickets, against servers on loopback that answer as each tracker's API is documented to."""

import base64

import pytest

from tests.support.repos import decision
from tests.support.servers import reply

WRITTEN = "2024-03-01T12:00:00Z"
BEFORE, SOON, LATER = "2024-02-01T00:00:00Z", "2024-03-15T11:00:00Z", "2024-03-15T13:00:00Z"
TOKEN = "made-up-0123456789"
OPEN = {"state": "open"}


def closed(when, **more):
    return {"state": "closed", "closed_at": when, **more}


def cite(repo, *refs, **fields):
    cited = (f"ticket:decisive:{ref}" for ref in refs)
    repo.add(decision(fields.pop("id", "d-wait"), *cited, time=WRITTEN, **fields))


def reasons(repo, *flags, **options):
    return [reason for _, reason in repo.verdicts("--online", *flags, **options)]


def configure(repo, host, **settings):
    for key, value in settings.items():
        repo.git("config", f"journal.tracker.{host}.{key}", value)


@pytest.fixture
def github(repo, serve):
    """`github(1, data)` makes ticket 1 of the repository's origin answer so."""
    server = serve()
    repo.git("remote", "add", "origin", "git@github.com:o/r.git")
    configure(repo, "github.com", api=server.url)

    def answer(number, data, project="o/r"):
        route = data if callable(data) else reply(body=data)
        server.routes[f"/repos/{project}/issues/{number}"] = route
        return f"#{number}"

    answer.server = server
    return answer


def test_what_became_of_a_ticket_on_github(repo, github):
    cases = [
        (OPEN, "open"),
        (closed(BEFORE, state_reason="not_planned"), "closed-before"),
        (closed(SOON, state_reason="completed"), "completed"),
        (closed(LATER, state_reason=None), "closed"),
        (closed(SOON, state_reason="not_planned"), "not-planned"),
        (closed(SOON, state_reason="duplicate"), "closed"),
        (closed(SOON, pull_request={"merged_at": SOON}), "completed"),
        (closed(SOON, pull_request={"merged_at": None}), "closed"),
        (closed(None), "no-answer"),
        (reply(410, {"message": "This issue was deleted"}), "gone"),
        (reply(410, {"message": "Issues are disabled for this repo"}), "not-found"),
        (reply(404), "not-found"),
        (reply(401), "refused"),
        (reply(403, X_RateLimit_Remaining=0), "rate-limited"),
        (reply(body="<h1>Sign in</h1>"), "no-answer"),
        (reply(body="[" * 100_000), "no-answer"),
        (reply(body="[]"), "no-answer"),
        ({"state": "ok"}, "no-answer"),
        (closed(17), "no-answer"),
    ]
    cite(repo, *(github(number, data) for number, (data, _) in enumerate(cases)))
    assert reasons(repo) == [reason for _, reason in cases]


def test_each_spelling_leads_to_one_request(repo, github):
    github(1, closed(LATER), "up/stream")
    urls = ("issues/1#issuecomment-5", "pull/1/files?w=1")
    cite(repo, "up/stream#1", "https://www.github.com/up/stream/issues/1/")
    repo.add(
        decision(
            "d-url", *(f"url:decisive:https://github.com/up/stream/{u}" for u in urls), time=WRITTEN
        )
    )
    assert reasons(repo) == ["closed"] * 4
    assert len(github.server.requests) == 1


def test_a_ref_that_no_tracker_has_is_not_asked_for(repo, github):
    elsewhere = f"{github.server.url}/o/r/issues/1"
    cite(repo, "OPS-7", "the bug", "o/../../user#1", "../..#1", "a/b/c#1", elsewhere)
    assert reasons(repo) == ["no-tracker"] * 6
    repo.git("remote", "set-url", "origin", "/srv/git/r.git")
    cite(repo, "#1", id="d-x")
    assert reasons(repo)[-1] == "no-tracker"
    assert github.server.connections == 0


@pytest.mark.parametrize(
    "origin",
    ["https://me@github.com/o/r", "ssh://git@ssh.github.com:443/o/r.git/", "gh:o/r"],
)
def test_the_origin_in_any_spelling(repo, github, origin):
    repo.git("config", "url.git@github.com:.insteadOf", "gh:")
    repo.git("remote", "set-url", "origin", origin)
    cite(repo, github(1, OPEN))
    assert reasons(repo) == ["open"]


def test_a_blocker_is_due_however_soon_its_ticket_is_done(repo, github):
    ref = github(1, closed(SOON))
    influences = [{"type": "ticket", "role": "decisive", "ref": ref}]
    repo.add({"kind": "blocker", "blocked": "Wait", "time": WRITTEN, "influences": influences})
    assert reasons(repo) == ["closed"]


@pytest.mark.parametrize("is_committed", [True, False])
def test_reaffirming_settles_a_closed_ticket(repo, github, is_committed):
    cite(repo, github(1, closed(LATER)), github(2, closed(LATER, state_reason="not_planned")))
    if is_committed:
        repo.commit()
    advice = repo.text("explain", "d-wait", "--online")
    assert 'if it still stands: git journal reaffirm d-wait --note "…"' in advice
    assert repo.run("reaffirm", "d-wait", "--note", "It stands").stderr == ""
    assert reasons(repo) == ["closed-before"] * 2
    assert len(github.server.requests) == 2


def test_a_typed_entry_without_a_time_is_as_old_as_its_commit(repo, github):
    github(1, closed(LATER))
    text = "schema: 1\nid: f-a\nkind: finding\nclaim: So\ninfluences: ['ticket:decisive:#1']\n"
    repo.commit({".journal/default/f-a.yaml": text}, env={"GIT_AUTHOR_DATE": WRITTEN})
    assert reasons(repo) == ["closed"]


def test_until_closed(repo, github):
    refs = [github(1, OPEN), github(2, closed(BEFORE)), github(3, reply(410)), "#4"]
    cite(repo, until=[f"closed {ref}" for ref in refs])
    assert repo.verdicts("--online") == [
        *(("passing", "not-due"), ("drifted", "due")),
        *(("failing", "gone"), ("not-checkable", "not-found")),
    ]


def test_a_moved_ticket_is_followed_within_the_api(repo, github):
    new = "https://github.com/o/new/issues/9"
    github(9, OPEN | {"html_url": new}, "o/new")
    github(3, OPEN | {"html_url": "https://github.com/o/renamed/issues/3"}, "o/renamed")
    places = ("o/new/issues/9", "o/private/issues/5", "o/renamed/issues/3", "o/hid/issues/4")
    moves = [reply(301, Location=f"/repos/{place}") for place in places]
    cite(repo, *(github(number, move) for number, move in enumerate(moves, 1)))
    findings = repo.findings("--online", env={"GH_TOKEN": TOKEN})
    assert [(f["reason"], f.get("movedTo")) for f in findings] == [
        *(("relocated", new), ("relocated", None), ("open", None), ("not-found", None))
    ]
    assert {r.headers["Authorization"] for r in github.server.requests} == {f"Bearer {TOKEN}"}


def test_a_token_leaves_its_api_on_no_redirect_and_does_not_come_back(repo, serve):
    server = serve(otherwise=reply(body=OPEN))
    other = serve(otherwise=reply(302, Location=f"{server.url}/api/v3/back"))
    repo.git("config", "journal.allowHost", "127.0.0.1 localhost")
    repo.git("remote", "add", "origin", "git@hub.test:o/r.git")
    configure(repo, "hub.test", kind="github", api=f"{server.url}/api/v3", tokenEnv="HUB")
    outside = ("/pages/x", "/api/v3x", "/api/v3/../../x", "/api/v3/%2e%2e/x", other.url)
    places = (*outside, f"http://localhost:{server.server_port}/api/v3/y", "/api/v3/inside")
    for number, place in enumerate(places):
        server.routes[f"/api/v3/repos/o/r/issues/{number}"] = reply(302, Location=place)
    cite(repo, *(f"#{number}" for number in range(len(places))))
    assert reasons(repo, env={"HUB": TOKEN}) == ["open"] * len(places)
    sent = {r.path for r in server.requests + other.requests if "Authorization" in r.headers}
    assert sent == {*server.routes, "/api/v3/inside"}


OWN = {"git.corp.test.kind": "gitlab"}


@pytest.mark.parametrize(
    ("origin", "config", "env", "trusted"),
    [
        (None, {}, {}, "hub lab"),
        ("git@bitbucket.org:o/r", {}, {}, "hub lab"),
        ("git@github.com:o/r", OWN | {"git.corp.test.tokenEnv": "GITLAB_TOKEN"}, {}, "hub"),
        (None, OWN | {"git.corp.test.tokenEnv": "CORP"}, {"CORP": "token-of-hub"}, "lab"),
        (None, {}, {"GITHUB_SERVER_URL": "https://github.com.corp.test"}, "lab"),
        (None, {}, {"GH_HOST": "corp.ghe.com", "CI_SERVER_HOST": "gitlab.com"}, "lab"),
        (None, {}, {"GITLAB_HOST": "https://git.corp.test/"}, "hub"),
        (None, {}, {"CI_SERVER_HOST": "git.corp.test"}, "hub"),
        ("git@github.corp.test:o/r", {}, {}, "lab"),
        ("git@git.corp.test:o/r", OWN, {}, "hub"),
        ("git@git.corp.test:o/r", {}, {}, ""),
        ("git@git.corp.test:o/r", {}, {"GITHUB_API_URL": "https://api.github.com"}, "hub"),
        ("git@git.corp.test:o/r", {"gitlab.com.tokenEnv": "GITLAB_TOKEN"}, {}, "lab"),
    ],
)
@pytest.mark.parametrize("remote", ["origin", "work"])
def test_a_public_host_gets_no_token_that_may_be_a_companys(
    repo, serve, remote, origin, config, env, trusted
):
    servers = {"hub": serve(), "lab": serve()}
    for name, server in servers.items():
        configure(repo, f"git{name}.com", api=server.url)
    for key, value in config.items():
        repo.git("config", f"journal.tracker.{key}", value)
    if origin:
        repo.git("remote", "add", remote, origin)
    cite(repo, "https://github.com/a/b/issues/1", "https://gitlab.com/a/b/-/issues/1")
    tokens = {"GH_TOKEN": "token-of-hub", "GITLAB_TOKEN": "token-of-lab"}
    findings = repo.findings("--online", env=tokens | env)
    for (name, server), finding in zip(servers.items(), findings, strict=True):
        (request,) = server.requests
        assert (f"token-of-{name}" in str(request)) == (name in trusted)
        assert (f"git{name}.com.tokenEnv" in finding["detail"]) == (name not in trusted)


def test_a_token_is_repeated_nowhere(repo, github, serve):
    other, proxy = serve(otherwise=reply()), serve(otherwise=reply())
    repo.git("config", "journal.allowHost", other.host)
    github(9, OPEN | {"html_url": f"https://github.com/{TOKEN}"})
    cite(
        repo,
        github(1, reply(302, Location=f"{other.url}/?t={TOKEN}")),
        github(2, reply(302, Location=f"{other.url}/plain")),
        github(3, reply(301, Location="/repos/o/r/issues/9")),
        github(4, lambda handler: handler.wfile.write(f"{TOKEN}\r\n\r\n".encode())),
    )
    repo.add(decision("d-page", f"url:decisive:{other.url}/page"))
    said = repo.run("decay", "--online", env={"GITHUB_TOKEN": TOKEN})
    assert sorted(other.paths) == ["/page", "/plain"]
    said_again = repo.run("decay", "--online", "--refresh", env={"GITHUB_TOKEN": f"{TOKEN}\nx"})
    assert "not one word" in said_again.stdout
    repo.run("decay", "--online", env={"GITHUB_TOKEN": TOKEN, "http_proxy": proxy.url})
    stored = b"".join(file.read_bytes() for file in (repo.path / ".git/journal").glob("*.*"))
    assert b"issues/3" in stored
    assert TOKEN not in str([said, said_again, other.requests, proxy.requests, stored])


def test_gitlab(repo, serve):
    api = "/lab/api/v4/projects/group%2Fsub%2Fr"
    duplicate = {"closed_as_duplicate_of": "https://lab.test/api/v4/projects/1/issues/2"}
    answers = {
        "issues/1": {"state": "opened"},
        "issues/2": closed(SOON, moved_to_id=77),
        "issues/3": closed(SOON, moved_to_id=None, _links=duplicate),
        "issues/4": closed(SOON),
        "merge_requests/1": {"state": "merged", "merged_at": LATER, "closed_at": None},
        "merge_requests/2": {"state": "locked"},
    }
    server = serve({f"{api}/{path}": reply(body=data) for path, data in answers.items()})
    configure(repo, "lab.test", kind="gitlab", api=f"{server.url}/lab", tokenEnv="LAB")
    repo.git("remote", "add", "origin", "ssh://git@lab.test:2222/group/sub/r.git")
    page = "https://lab.test/lab/group/sub/r/-"
    cite(repo, "#1", "#2", "group/sub/r#3", f"{page}/issues/4", "!1", f"{page}/merge_requests/2")
    found = reasons(repo, env={"LAB": TOKEN, "GITLAB_TOKEN": "another"})
    assert found == ["open", "relocated", "closed", "completed", "closed", "open"]
    assert {request.headers["PRIVATE-TOKEN"] for request in server.requests} == {TOKEN}


def test_cite_knows_a_merge_request(repo):
    repo.run("record", "finding", "It is so", "--id", "f-so", "--cite", "!12")
    assert repo.entry("f-so")["influences"][0]["type"] == "ticket"


def test_jira(repo, serve):
    def issue(key, category="done", resolution=None):
        fields = {"status": {"name": "Any", "statusCategory": {"key": category}}}
        if resolution:
            when = "2024-06-01T10:00:00.000+0200"
            fields |= {"resolution": {"name": resolution}, "resolutiondate": when}
        return reply(body={"key": key, "fields": {"resolution": None} | fields})

    answers = [
        issue("OPS-1", "indeterminate"),
        issue("OPS-2", resolution="Done"),
        issue("OPS-3", resolution="Won't Do"),
        issue("WEB-9", "new"),
    ]
    server = serve({f"/rest/api/2/issue/OPS-{n}": each for n, each in enumerate(answers, 1)})
    configure(repo, "jira.test", kind="jira", api=server.url, keys="WEB, OPS", tokenEnv="JIRA")
    cite(repo, "OPS-1", "https://jira.test/browse/OPS-2?x=1", "OPS-3", "OPS-4", "OPS-5", "HR-1")
    login = f"me@example.com:{TOKEN}"
    assert reasons(repo, env={"JIRA": login}) == [
        *("open", "closed", "not-planned", "relocated", "not-found", "no-tracker")
    ]
    basic = f"Basic {base64.b64encode(login.encode()).decode()}"
    assert server.requests[0].headers["Authorization"] == basic
    assert repo.findings("--online", env={"JIRA": TOKEN})[3]["movedTo"] == "WEB-9"
    assert server.requests[-1].headers["Authorization"] == f"Bearer {TOKEN}"


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"kind": "trac"}, "kind is trac: give one of github"),
        ({"keys": "OPS"}, "kind is not set"),
        ({"kind": "jira", "api": "https://me:word@host"}, "must be an http or https URL"),
        ({"token": TOKEN}, "journal.tracker.x.test.token is unknown"),
    ],
)
def test_a_bad_setting_is_named(repo, settings, words):
    cite(repo, "OPS-1")
    configure(repo, "x.test", **settings)
    assert words in repo.run("decay", "--online", exit=2).stderr
    repo.run("decay")


def test_a_secondary_limit_without_a_header_stops_the_asking(repo, github):
    cite(repo, *(f"#{number}" for number in range(30)))
    github.server.otherwise = reply(403, {"message": "You have exceeded a secondary rate limit."})
    assert set(reasons(repo)) == {"rate-limited"} and len(github.server.requests) < 10
    github.server.otherwise = reply(403, {"message": "Resource not accessible by integration"})
    assert set(reasons(repo)) == {"refused"}


def test_jira_is_asked_for_english_and_an_unknown_resolution_is_not_completed_work(repo, serve):
    cases = [
        ("Fixed", "Closed", "completed"),
        (None, "Done", "completed"),
        ("Done", "Cancelled", "not-planned"),
        ("Wird nicht erledigt", "Done", "closed"),
        ("Not Done", "Done", "closed"),
        (None, "Parked", "closed"),
    ]
    server = serve()
    for number, (resolution, status, _) in enumerate(cases):
        fields = {
            "status": {"name": status, "statusCategory": {"key": "done"}},
            "resolution": resolution and {"name": resolution},
            "resolutiondate": SOON,
        }
        key = f"OPS-{number}"
        server.routes[f"/rest/api/2/issue/{key}"] = reply(body={"key": key, "fields": fields})
    configure(repo, "jira.test", kind="jira", api=server.url, keys="OPS")
    cite(repo, *(f"OPS-{number}" for number in range(len(cases))))
    assert reasons(repo) == [reason for *_, reason in cases]
    headers = server.requests[0].headers
    assert (headers["Accept-Language"], headers["X-Force-Accept-Language"]) == ("en", "true")
