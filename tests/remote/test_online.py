"""`decay --online` on URLs. Every request goes to a server that the test started."""

import asyncio
import gzip
import signal
import ssl
import subprocess
import time

import pytest
import trustme

from agent_journal.remote import answers, client
from tests.support.mcp_client import connected
from tests.support.repos import PUSH, decision
from tests.support.servers import in_turn, reply, without_end
from tests.support.terminal import at_terminal

PROSE = "<p>" + "Words to read. " * 20
HTML = b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n\r\n"


@pytest.fixture
def repo(repo):
    repo.git("config", "journal.allowHost", "127.0.0.1")
    return repo


def cite(repo, *urls, id="d-web"):
    repo.add(decision(id, *(f"url:decisive:{url}" for url in urls)))


def reasons(repo, server, *flags, **options):
    findings = repo.findings("--online", *flags, **options)
    return {f["ref"].removeprefix(server.url): f["reason"] for f in findings}


def test_each_status_means_what_the_manual_says(repo, serve):
    expected = {200: "answers", 204: "answers", 404: "gone", 410: "gone", 429: "rate-limited"}
    expected |= dict.fromkeys((401, 403), "refused")
    expected |= dict.fromkeys((202, 302, 400, 451, 500, 503, 999), "no-answer")
    server = serve({f"/{status}": reply(status) for status in expected})
    cite(repo, *(server.url + path for path in server.routes))
    assert reasons(repo, server) == {f"/{status}": word for status, word in expected.items()}
    repo.run("decay", "--online", "--fail-on", "failing", exit=3)


def test_only_a_permanent_redirect_to_another_page_is_drift(repo, serve):
    server = serve(
        {
            "/old": reply(301, Location="/newer"),
            "/newer": reply(308, Location="/new"),
            "/new": reply(302, Location="/page"),
            "/latest": reply(307, Location="/old"),
            "/docs": reply(301, Location="/docs/"),
            "/docs/": reply(301, Location="/docs/index.html?utm_source=x"),
            "/docs/index.html": reply(),
            "/dead": reply(301, Location="/nothing"),
            "/wiki": reply(302, Location="/users/sign_in"),
            "/users/sign_in": reply(),
            "/page": reply(body='<h1 id="top-2">'),
        }
    )
    cite(repo, *(server.url + p for p in ("/old#top-2", "/latest", "/docs", "/dead", "/wiki")))
    assert list(reasons(repo, server).values()) == [
        *("relocated", "answers", "answers", "gone", "refused")
    ]
    assert repo.findings("--online")[0]["movedTo"] == f"{server.url}/new#top-2"
    repo.commit()
    server.requests.clear()
    repo.run("reaffirm", "d-web", "--follow", "--note", "The same text")
    assert not server.requests
    assert reasons(repo, server)["/new#top-2"] == "answers"


def test_a_fragment_is_gone_only_where_the_page_can_tell(repo, serve):
    page = f"""{PROSE}<h2 id=plain><a name="old"><i id="user-content-readme"><b id="é è">
        <!-- <h2 id="cut"> --><script>tabs = ["later"]</script>"""
    server = serve(
        {
            "/a": reply(body=gzip.compress(page.encode()), Content_Encoding="gzip"),
            "/app": reply(body='<div id="root"></div><script src="app.js"></script>'),
            "/a.pdf": reply(body=b"%PDF", Content_Type="application/pdf"),
        }
    )
    there = ("plain", "old", "readme", "%C3%A9%20%C3%A8", "top", "/route", ":~:text=x", "L3-L9")
    expected = {f"/a#{name}": "answers" for name in there} | {"/a.pdf#intro": "answers"}
    expected |= {"/a#cut": "fragment-missing", "/a#later": "no-answer", "/app#x": "no-answer"}
    cite(repo, *(server.url + path for path in expected))
    assert reasons(repo, server) == expected
    assert sorted(server.paths) == ["/a", "/a.pdf", "/app"]


def test_a_404_inside_a_hidden_project_may_mean_private(repo, serve):
    server = serve({"/o/public": reply()})
    repo.git("config", f"journal.tracker.{server.host}.kind", "gitea")
    cite(repo, f"{server.url}/o/public/src/a.py", f"{server.url}/o/private/src/a.py")
    assert list(reasons(repo, server).values()) == ["gone", "not-found"]


def test_a_ref_that_is_not_just_a_url_is_not_called_gone(repo, serve):
    server = serve()
    cite(repo, f"{server.url}/a, section 3", f"{server.url}/?api_key=a8Fk20dLq93nZp71Xc")
    assert repo.verdicts("--online") == [("not-checkable", "unverifiable")] * 2
    assert server.connections == 0


def test_living_exempts_from_drift_and_not_from_failing(repo, serve):
    server = serve({"/old": reply(301, Location="/new"), "/new": reply()})
    urls = [f"{server.url}/old", f"{server.url}/gone"]
    flags = [word for url in urls for word in ("--cite", url, "--living", url)]
    repo.run("record", "finding", "It is so", *flags)
    assert repo.verdicts("--online") == [("passing", "living"), ("failing", "gone")]


def test_nothing_connects_without_the_flag(project, serve):
    server = serve(otherwise=reply())
    project.git("config", "journal.tracker.github.com.api", server.url)
    project.git("remote", "add", "origin", "git@github.com:o/r.git")
    project.run("init")
    cited = ("--cite", PUSH, "--cite", server.url, "--cite", "#1", "--until", "closed #2")
    project.run("record", "finding", "It is so", "--id", "f-so", *cited)
    project.commit()
    project.edit("pop(0)", "pop()")
    project.commit()
    for command in (
        *("decay --anchors", "explain f-so", "diff HEAD~2", "why src", "handshake", "digest"),
        *("reaffirm f-so --note Fine", "show f-so", "search so", "review", "site --out ../site"),
    ):
        project.run(*command.split())
    with connected(project.path) as agent:
        agent.ask("decay")
        assert "online" in agent.refusal("decay", online=True)
    offline = project.findings()[1:]
    assert [f["status"] for f in offline] == ["not-implemented", "not-implemented", "not-checkable"]
    assert all("--online" in finding["detail"] for finding in offline)
    assert "needs --online" in project.run("decay", "--refresh", exit=2).stderr
    project.run("decay", "--changed", "--online", exit=2)
    assert server.connections == 0
    project.run("explain", "f-so", "--online")
    assert len(server.requests) == 3
    assert project.findings()[1:] == offline


def test_url_anchors_are_checked_under_anchors(repo, serve):
    server = serve()
    repo.add(decision("d-web", anchors=[{"type": "url", "ref": server.url}]))
    assert repo.verdicts("--online") == [] and not server.connections
    assert repo.verdicts("--online", "--anchors") == [("failing", "gone")]


def test_answers_are_kept_for_a_day_and_silence_is_not(repo, serve, monkeypatch):
    server = serve({"/up": reply(), "/down": reply(500)})
    cite(repo, f"{server.url}/up", f"{server.url}/down")
    first = repo.findings("--online")[0]
    assert f"fetched {first['fetchedAt'][:10]}" in repo.text("decay", "--online", "--verbose")
    assert repo.findings("--online")[0] == first
    assert (server.paths.count("/up"), server.paths.count("/down")) == (1, 3)
    assert repo.findings("--online", "--refresh")[0]["fetchedAt"] > first["fetchedAt"]
    server.routes["/up"] = reply(404)
    tomorrow = time.time() + 24 * 3600
    monkeypatch.setattr(answers.time, "time", lambda: tomorrow)
    assert repo.api.decay(online=True)["findings"][0]["reason"] == "gone"


def test_a_bad_server_costs_one_finding(repo, serve, monkeypatch):
    monkeypatch.setattr(client, "MAX_SECONDS", 4)
    server = serve(
        {
            "/endless": without_end(HTML, b"x" * 2**16),
            "/bomb": reply(body=gzip.compress(bytes(2**25), 1), Content_Encoding="gzip"),
            "/not-gzip": reply(body="plain", Content_Encoding="gzip"),
            "/loop": reply(302, Location="/loop"),
            "/file": reply(302, Location="file:///etc/hostname"),
            "/slow-body": without_end(HTML, b"x", pause=0.1),
            "/slow-head": without_end(b"HTTP/1.1 200 OK\r\nX: ", b"x", pause=0.1),
            "/garbage": lambda handler: handler.wfile.write(b"\x1b[2J\0\r\n\r\n"),
            "/download": reply(Content_Type="application/zip", Content_Length=10**10),
            "/fine": reply(Content_Type="text/html; charset=no-such"),
        }
    )
    cite(repo, *(server.url + path for path in server.routes), "see the wiki", "http://[", "ftp://")
    findings = repo.api.decay(online=True)["findings"]
    assert [f["reason"] for f in findings] == (
        ["no-answer"] * 8 + ["answers"] * 2 + ["unverifiable"] * 3
    )
    causes = ("MiB", "MiB", "broken", "redirects more", "no http", "seconds", "seconds", "broken")
    assert all(cause in f["detail"] for cause, f in zip(causes, findings, strict=False))


def test_a_host_that_never_answers_is_given_up(repo, serve, monkeypatch):
    monkeypatch.setattr(client, "MAX_SECONDS", 0.3)
    server = serve(otherwise=reply(delay=5))
    cite(repo, *(f"{server.url}/{number}" for number in range(40)))
    assert repo.api.decay(online=True)["notCheckable"] == 40
    assert len(server.requests) < 12


def test_retry_after_is_honoured(repo, serve):
    patient = serve({"/": in_turn(reply(429, Retry_After=1), reply())})
    strict = serve(otherwise=reply(429, Retry_After="Fri, 01 Jan 2999 00:00:00 GMT"))
    cite(repo, patient.url, *(f"{strict.url}/{number}" for number in range(30)))
    assert [reason for _, reason in repo.verdicts("--online")] == ["answers"] + [
        "rate-limited"
    ] * 30
    assert patient.requests[1].time - patient.requests[0].time >= 1
    assert len(strict.requests) < 8


def test_four_at_once_on_a_host_with_progress(repo, serve):
    server = serve(otherwise=reply(delay=0.4))
    cite(repo, *(f"{server.url}/{number}" for number in range(16)))
    screen = at_terminal(repo, "decay", "--online", progress=True)[1]
    assert "asking URLs and trackers" in screen and "16 passing" in screen
    assert server.most_at_once == 4


def test_ctrl_c_ends_the_wait_quietly(repo, serve):
    server = serve(otherwise=lambda handler: (process.send_signal(signal.SIGINT), time.sleep(5)))
    cite(repo, server.url)
    process = subprocess.Popen(
        ["agent-journal", "decay", "--online"],
        cwd=repo.path,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    assert b"Traceback" not in process.communicate()[1] and process.returncode == 130


def test_a_private_address_is_never_contacted(repo, serve):
    inner = serve(otherwise=reply())
    outer = serve(otherwise=reply(302, Location=inner.url))
    repo.git("config", "--unset", "journal.allowHost")
    spellings = ("127.0.0.1", "localhost", "2130706433", "127.1", "[::ffff:127.0.0.1]")
    cite(repo, outer.url, *(f"http://{host}:{inner.server_port}/" for host in spellings))
    repo.write({".journal/config.yaml": "allowHost: 127.0.0.1\n"})
    assert set(repo.verdicts("--online", exit=None)) == {("not-checkable", "not-public")}
    assert outer.connections == 0
    repo.git("config", "journal.allowHost", outer.host)
    assert set(repo.verdicts("--online", exit=None)) == {("not-checkable", "not-public")}
    assert (outer.connections, inner.connections) == (1, 0)


def test_the_certificate_must_be_for_the_name_and_the_name_is_looked_up_once(
    repo, serve, tmp_path, monkeypatch
):
    authority, tls = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("docs.test").configure_cert(tls)
    server = serve(otherwise=reply(), tls=tls)
    asked = []
    monkeypatch.setattr(client, "look_up", lambda host: asked.append(host) or ["127.0.0.1"])
    repo.git("config", "journal.allowHost", "docs.test other.test")
    hosts = [f"{name}.test:{server.server_port}" for name in ("docs", "docs", "other")]
    cite(repo, *(f"https://{host}/{number}" for number, host in enumerate(hosts)))
    assert all("certificate" in f["detail"] for f in repo.api.decay(online=True)["findings"])
    assert sorted(asked) == ["docs.test", "other.test"]
    authority.cert_pem.write_to_path(tmp_path / "authority.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "authority.pem"))
    findings = repo.api.decay(online=True)["findings"]
    assert [f["reason"] for f in findings] == ["answers", "answers", "no-answer"]
    assert [request.headers["Host"] for request in server.requests] == hosts[:2]


def test_a_proxy_is_used_unless_no_proxy_says_otherwise(repo, serve):
    proxy, server = serve(otherwise=reply()), serve()
    cite(repo, f"{server.url}/a", f"http://localhost:{server.server_port}/")
    env = {"http_proxy": proxy.url}
    assert list(reasons(repo, server, env=env).values()) == ["answers", "not-public"]
    assert (proxy.paths, server.connections) == ([f"{server.url}/a"], 0)
    assert reasons(repo, server, "--refresh", env=env | {"no_proxy": "127.0.0.1"})["/a"] == "gone"


def test_a_name_that_dns_does_not_know(repo, serve, monkeypatch):
    monkeypatch.setattr(client, "look_up", lambda host: [])
    cite(repo, "http://docs.test/", "http://wiki/", "http://db.internal/")
    assert all("DNS" in f["detail"] for f in repo.api.decay(online=True)["findings"])
    proxy = serve(otherwise=reply())
    monkeypatch.setenv("http_proxy", proxy.url)
    findings = repo.api.decay(online=True)["findings"]
    assert [f["reason"] for f in findings] == ["answers", "not-public", "not-public"]
    assert proxy.paths == ["http://docs.test/"]


def test_an_asynchronous_program_can_call_it(repo, serve):
    cite(repo, serve(otherwise=reply()).url)

    async def main():
        return repo.api.decay(online=True)["checked"]

    assert asyncio.run(main()) == 1


def test_gitlab_leads_to_the_root_for_a_path_that_is_gone(repo, serve):
    leads = {
        "blob/main/gone.md": ("g/p/-/tree/main?ref_type=heads", "gone"),
        "tree/fix/a/gone": ("g/p/-/tree/fix/a", "gone"),
        "blame/main/cmd/main": ("g/renamed/-/tree/main", "gone"),
        "blob/main/folder": ("g/p/-/tree/main/folder", "answers"),
        "blob/master/a.md": ("g/p/-/blob/main/a.md", "answers"),
        "tree/master/": ("g/p/-/tree/main", "answers"),
    }
    routes = {f"/g/p/-/{path}": reply(302, Location=f"/{to}") for path, (to, _) in leads.items()}
    server = serve(routes, reply(body=PROSE))
    cite(repo, *(server.url + path for path in routes))
    assert list(reasons(repo, server).values()) == [reason for _, reason in leads.values()]


def test_a_page_that_only_forwards_is_a_redirect(repo, serve):
    def meta(content):
        return f'<META content="{content}" HTTP-EQUIV="Refresh">'

    pages = {
        "/dead": (meta("0; url=/nothing"), "gone"),
        "/moved#a": (meta("0;URL='new'"), "relocated"),
        "/later#a": (meta("3, /new") + PROSE, "answers"),
        "/docs/#b": (meta("0; url=en/"), "fragment-missing"),
        "/stub": (f"<noscript>{meta('1; url=/nothing')}</noscript>", "gone"),
        "/full": (f"<noscript>{meta('0; url=/nothing')}</noscript>{PROSE}", "answers"),
        "/session": (meta("900; url=/nothing"), "answers"),
        "/reloads": (meta("5"), "answers"),
        "/itself": (meta("5; url=/itself"), "answers"),
        "/comment": (f"<!-- {meta('0; url=/nothing')} -->", "answers"),
        "/loop": (meta("0; url=/loop?again") + meta("0; url=/nothing"), "relocated"),
        "/script": (meta("0; url=javascript:go()"), "no-answer"),
        "/based": ("<base href=/docs/>" + meta("1; url=en/"), "answers"),
        "/bracket": (meta("0; url=http://["), "no-answer"),
    }
    server = serve({path.partition("#")[0]: reply(body=page) for path, (page, _) in pages.items()})
    server.routes |= dict.fromkeys(("/new", "/docs/en/"), reply(body=f"{PROSE}<p id=a>"))
    server.routes["/header"] = reply(Refresh="0; url=/nothing")
    cite(repo, *(server.url + path for path in (*pages, "/header")))
    expected = {path: reason for path, (_, reason) in pages.items()}
    assert reasons(repo, server) == expected | {"/header": "gone"}
    assert repo.findings("--online")[1]["movedTo"] == f"{server.url}/new#a"


def test_a_page_is_read_in_the_encoding_that_it_names(repo, serve):
    page = f"{PROSE}<h2 id=設定>"
    old = '<!-- <meta charset=utf-8> --><meta http-equiv=Content-Type content="a; charset=EUC-JP">'
    named = f"<meta charset='shift_jis'>{page}"
    server = serve(
        {
            "/meta": reply(body=named.encode("shift_jis")),
            "/old": reply(body=(old + page).encode("euc-jp")),
            "/header": reply(body=named, Content_Type="text/html; charset=utf-8"),
            "/mark": reply(body=named.encode("utf-8-sig"), Content_Type="text/html; charset=gbk"),
            "/wide": reply(body=page.encode("utf-16")),
            "/not-wide": reply(body=f"<meta charset=UTF-16>{page}"),
            "/unnamed": reply(body=page.encode("shift_jis")),
        }
    )
    cite(repo, *(f"{server.url}{path}#設定" for path in server.routes), f"{server.url}/meta#他")
    assert list(reasons(repo, server).values()) == [
        *["answers"] * 6,
        *("no-answer", "fragment-missing"),
    ]


def test_a_fragment_that_a_hosts_script_finds_is_not_gone(repo, serve):
    start = f"{PROSE}<script src=a.js></script>"
    server = serve(
        {
            "/g/p/-/blob/main/a.md": reply(body=start),
            "/g/p": reply(body=f'<meta content="GitLab" property="og:site_name">{start}'),
            "/lib.rs.html": reply(body=f"{start}<a id=10></a><a id=20></a>"),
        }
    )
    hub = serve({"/o/r": reply(body=f"{start}<a id=user-content-install>")}, reply(body=start))
    repo.git("config", f"journal.tracker.{hub.host}.kind", "github")
    unsure = ("/g/p/-/blob/main/a.md#a", "/g/p#a", f"{hub.url}/o/r/commit/c0#diff-1f")
    expected = dict.fromkeys((*unsure, f"{hub.url}/o/r#readme"), "no-answer")
    expected |= dict.fromkeys(("/lib.rs.html#10-20", f"{hub.url}/o/r#Install"), "answers")
    expected |= dict.fromkeys(("/lib.rs.html#10-30", f"{hub.url}/o/r#usage"), "fragment-missing")
    cite(repo, *(server.url + ref if ref[0] == "/" else ref for ref in expected))
    assert reasons(repo, server) == expected
