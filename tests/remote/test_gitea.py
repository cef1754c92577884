"""Tickets on a real Gitea, started on loopback."""

import shutil
import socket
import subprocess
import time

import httpx
import pytest

from tests.support.repos import decision

pytestmark = pytest.mark.skipif(not shutil.which("gitea"), reason="gitea is not on PATH")

SETTINGS = """\
I_AM_BEING_UNSAFE_RUNNING_AS_ROOT = true
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {port}
ROOT_URL = http://127.0.0.1:{port}/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
[security]
INSTALL_LOCK = true
[cron.update_checker]
ENABLED = false
[log]
LEVEL = Warn
"""


@pytest.fixture
def gitea(tmp_path, serve):
    """A client of its API, with the token of the user `team`."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    folder = tmp_path / "gitea"
    folder.mkdir()
    (folder / "app.ini").write_text(SETTINGS.format(port=port))
    command = ["gitea", "--work-path", folder, "--config", folder / "app.ini"]
    user = "--username team --email team@example.com --random-password --must-change-password=false"
    for words in ("migrate", f"admin user create {user}", None):
        words = words or "admin user generate-access-token --username team --scopes all --raw"
        done = subprocess.run([*command, *words.split()], capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
    headers = {"Authorization": f"token {done.stdout.split()[-1]}"}
    api = httpx.Client(base_url=f"http://127.0.0.1:{port}/api/v1", headers=headers, timeout=120)
    with subprocess.Popen([*command, "web"]) as server, api:
        try:
            while not is_up(api):
                assert server.poll() is None
                time.sleep(0.1)
            yield api
        finally:
            server.kill()


def is_up(api):
    try:
        return api.get("/version").is_success
    except httpx.ConnectError:
        return False


def test_opened_closed_private_and_deleted(repo, gitea):
    for name, tickets in (("app", 3), ("secret", 1), ("old", 1)):
        gitea.post("/user/repos", json={"name": name, "private": name == "secret"})
        for _ in range(tickets):
            gitea.post(f"/repos/team/{name}/issues", json={"title": "A bug"}).raise_for_status()
    host = gitea.base_url.netloc.decode()
    repo.git("remote", "add", "origin", f"http://{host}/team/app.git")
    for key, value in {"kind": "gitea", "api": f"http://{host}", "tokenEnv": "TEA"}.items():
        repo.git("config", f"journal.tracker.{host}.{key}", value)
    refs = ("#1", f"http://{host}/team/app/issues/2", "#3", "team/secret#1", "team/old#1")
    cited = (f"ticket:decisive:{ref}" for ref in refs)
    repo.add(decision("d-wait", *cited, time="2024-03-01", until=["closed #2"]))

    def reasons(**env):
        return [reason for _, reason in repo.verdicts("--online", "--refresh", env=env)]

    assert reasons() == ["open", "open", "open", "not-found", "open", "not-due"]
    gitea.patch("/repos/team/app/issues/2", json={"state": "closed"}).raise_for_status()
    gitea.delete("/repos/team/app/issues/3").raise_for_status()
    gitea.patch("/repos/team/old", json={"name": "new"}).raise_for_status()
    token = gitea.headers["Authorization"].split()[1]
    # Gitea answers for a deleted ticket as for a private one.
    assert reasons(TEA=token) == ["open", "closed", "not-found", "open", "relocated", "due"]
    assert reasons(TEA="wrong")[0] == "refused"
