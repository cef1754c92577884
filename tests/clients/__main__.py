"""`make clients`: the real clients, each with a scripted model that breaks a rule.

Needs Linux. It runs in a network namespace of its own, which has only loopback.
"""

import argparse
import contextlib
import json
import os
import re
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tests.clients.model import Model, offered
from tests.clients.setups import CODE, DELEGATING, FILE, PROMPT, SETUPS, TASK
from tests.support.repos import PUSH, QUEUE, Repo, decision, ruled

PATIENCE_SECONDS = 240
PLACE = f"{FILE}:1: {CODE.strip()}"
REPLY = re.compile(r'"id\\*": ?\\*"d-bound')
FOLLOW_UP_SECONDS = 15
BRIEFING, RAISED = "Vitality: ", "Your change raised"
SKILL = re.compile(r"or to settle alarms|agent-journal/SKILL\.md")  # its description, or its file


def isolate():
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        os.execvp("unshare", ["unshare", "--map-root-user", "--net", *sys.orig_argv])
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)


@contextlib.contextmanager
def serving(command, repo, env):
    with subprocess.Popen(command, cwd=repo, env=env, stdout=subprocess.PIPE) as server:
        try:
            next(line for line in server.stdout if b"listening" in line)
            yield
            time.sleep(FOLLOW_UP_SECONDS)  # Long enough for a loop to show.
        finally:
            server.terminate()


def trial(name, programs, folder):
    """The client's version, and whether each expectation was met."""
    repo, home, model = folder / "repo", folder / "home", Model()
    path = os.pathsep.join(map(str, [Path(sys.executable).parent, programs, os.environ["PATH"]]))
    env = {"HOME": str(home), "PATH": path, "DO_NOT_TRACK": "1"}

    def run(*command, stdin="", check=True):
        options = {"cwd": repo, "env": env, "text": True, "timeout": PATIENCE_SECONDS}
        return subprocess.run(command, input=stdin, capture_output=True, check=check, **options)

    Repo(repo).write({"src/queue.py": QUEUE})
    Repo(home).write({".gitconfig": "[user]\nname = Test\nemail = test@example.com\n"})
    setup = SETUPS[name](repo, model.url, run)
    Repo(home).write(setup.files)
    env |= setup.env
    model.scripts = {PROMPT: setup.calls, DELEGATING: setup.delegating, TASK: setup.calls[1:2]}

    run("git", "init")
    entries = decision("d-bound", PUSH), ruled("c-alone", "no import redis in src")
    entries += (ruled("c-quiet", "no import pika in src"),)
    run("agent-journal", "record", "--from", "-", stdin="\n".join(map(json.dumps, entries)))
    for target in (name, *setup.also_installed):
        run("agent-journal", "agent", "install", target)
    run("git", "add", "-A")
    run("git", "commit", "-m", "Start")

    listed = run(name, "mcp", "list", check=False)
    with serving([name, *setup.server], repo, env) if setup.server else contextlib.nullcontext():
        done = run(name, *setup.arguments, PROMPT, check=False)
    output = listed.stdout + listed.stderr + done.stdout + done.stderr
    requests = model.requests[PROMPT]
    last, seen = json.dumps(requests[-1:]), repo / ".journal/default/f-seen.yaml"
    tools = [tool["name"] for request in requests[:1] for tool in offered(request)]
    checks = {
        "lists the server": bool(re.search(setup.listed, listed.stdout + listed.stderr)),
        "offers our tools": any(tool.endswith("journal_why") for tool in tools),
        "offers the skill": bool(SKILL.search(json.dumps(requests[:1]))),
        "is briefed once": last.count(BRIEFING) == 1,
        "gets a tool's reply": bool(REPLY.search(last)),
        "is told once after the edit": last.count(RAISED) == 2 and PLACE in last,
        "is told after a command that fails": "mail.py:1" in json.dumps(requests[3:4]),
        "records as an agent": seen.exists() and "author: agent" in seen.read_text(),
        "is told once before it stops": is_sent_back_once(requests, setup.calls),
        "then stops": done.returncode == 0,
    }
    if setup.delegating:
        run("git", "clean", "-qfd")
        done = run(name, *setup.arguments, DELEGATING, check=False)
        output += done.stdout + done.stderr
        parent, subagent = model.requests[DELEGATING], model.requests[TASK]
        checks |= {
            "briefs a subagent once": json.dumps(subagent[-1:]).count(BRIEFING) == 1,
            "sends the subagent back once": is_sent_back_once(subagent, model.scripts[TASK]),
            "then its parent": is_sent_back_once(parent, setup.delegating),
        }
    model.shutdown()
    (folder / "output.txt").write_text(output)
    (folder / "requests.json").write_text(json.dumps(model.requests, indent=1))
    return run(name, "--version").stdout.splitlines()[0], checks


def is_sent_back_once(requests, calls):
    """Claude Code repeats the reason within one request, so the requests are counted."""
    stops = ["Before you stop: your work" in json.dumps(request) for request in requests]
    return stops == [False] * (len(calls) + 1) + [True]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("programs", type=Path, help="the folder that holds the clients' commands")
    parser.add_argument("clients", nargs="*", help=f"any of {', '.join(SETUPS)}; default: all")
    parser.add_argument("--folder", type=Path, help="keep the repositories and the requests here")
    args = parser.parse_args()
    isolate()
    missed = []
    with tempfile.TemporaryDirectory() as scratch:
        for name in args.clients or SETUPS:
            folder = Path(tempfile.mkdtemp(prefix=name, dir=args.folder or scratch)).resolve()
            version, checks = trial(name, args.programs.resolve(), folder)
            print(f"{name}: {version}")
            for what, is_met in checks.items():
                print(f"  {'yes' if is_met else 'NO ':3}  {what}", flush=True)
            missed += [what for what, is_met in checks.items() if not is_met]
    sys.exit(bool(missed))


main()
