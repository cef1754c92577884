"""The MCP server: its tools, their arguments and their replies."""

import json
import os
import subprocess
import sys
from pathlib import Path

import jsonschema
import pytest
from mcp import MCPError

from agent_journal.cli.program import program
from tests.support.mcp_client import connected
from tests.support.repos import BACKOFF, PUSH, Repo, decision

READS = {"handshake", "search", "why", "show", "trace", "decay", "rule", "explain"}
READS |= {"status", "stats", "review"}
WRITES = {"record", "amend", "observe", "confirm", "invalidate", "reaffirm"}
CHOICE = {"kind": "decision", "question": "How is the queue bounded?", "chosen": "A ring buffer"}


@pytest.fixture
def agent(project):
    with connected(project.path) as agent:
        yield agent


@pytest.fixture(scope="module")
def idle(tmp_path_factory):
    """One server for the tests that write nothing."""
    repo = Repo.create(tmp_path_factory.mktemp("idle") / "repo").seed()
    repo.add(decision("d-bound", PUSH))
    repo.commit()
    before = repo.records()
    with connected(repo.path) as agent:
        agent.repo = repo
        yield agent
    assert repo.records() == before


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_the_whole_loop_without_a_restart(project, mode):
    with connected(project.path, mode=mode) as agent:
        assert agent.ask("handshake")["entries"] == []
        assert agent.ask("why", path="src/queue.py")["entries"] == []
        written = agent.ask(
            "record", **CHOICE, rejected=["Redis"], influence=[f"codebase:decisive:{PUSH}"]
        )
        assert "author: agent" in Path(written["file"]).read_text()
        project.decide("d-by-a-person", BACKOFF)
        project.commit()
        assert "d-by-a-person" in agent.ask("handshake")["text"]
        (entry,) = agent.ask("why", path="src/queue.py:9")["entries"]
        assert (entry["id"], entry["status"]) == (written["id"], "passing")
        assert entry["rejected"] == ["Redis"]

        project.edit("pop(0)", "pop()")
        assert agent.ask("decay")["drifted"] == 0
        assert agent.ask("decay", worktree=True)["drifted"] == 1
        project.commit(message="Drop the newest")
        assert agent.ask("decay")["drifted"] == 1
        (finding,) = agent.ask("explain", id=written["id"])["findings"]
        assert finding["commit"]["subject"] == "Drop the newest"

        assert "missing note" in agent.refusal("reaffirm", id=written["id"], note=" ")
        act = agent.ask("reaffirm", id=written["id"], note="Still bounded", stage=True)
        assert "+            self.items.pop()" in act["citations"][0]["diff"]
        assert "author: agent" in Path(act["file"]).read_text()
        assert project.git("diff", "--cached", "--name-only").stdout.strip() == act["path"]
        assert agent.ask("decay")["drifted"] == 0


def test_the_tools_are_the_promised_ones(idle):
    tools = idle.tools()
    assert set(tools) == {f"journal_{name}" for name in READS | WRITES}
    for name, tool in tools.items():
        jsonschema.Draft202012Validator.check_schema(tool.input_schema)
        jsonschema.Draft202012Validator.check_schema(tool.output_schema)
        assert tool.annotations.read_only_hint == (name.removeprefix("journal_") in READS)
    for words in ("Never a task log", "symbols", "model_knowledge"):
        assert words in tools["journal_record"].description


def test_an_output_schema_has_the_keys_of_the_reply_and_their_types(idle):
    schema, reply = idle.tools()["journal_why"].output_schema, idle.ask("why", path="src")
    assert schema["properties"].keys() == reply.keys() - {"notice", "warnings", "damage"}
    assert schema["properties"]["symbol"] == {"type": ["string", "null"]}
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(reply | {"entries": 1}, schema)


@pytest.mark.parametrize("name", sorted(READS | WRITES))
def test_arguments_are_the_flags_of_the_command(idle, name):
    renamed = {"words": "query", "place": "path", "entry": "id"}
    words = {max(p.opts, key=len).lstrip("-") for p in program.commands[name].params}
    flags = {renamed.get(word, word).replace("-", "_") for word in words}
    flags -= {"format", "fail_on", "verbose", "from", "interactive", "author", "no_pager"}
    flags -= {"edit", "kind"} if name == "amend" else {"edit"}
    flags -= {"query"} if name == "record" else set()  # the fields by position
    flags -= {"online", "refresh", "fetch_model"}  # Only a person opens a connection.
    flags -= {"accept"}  # Only a person accepts a violation.
    flags = flags - {"stage"} | {"brief"} if name in READS else flags
    assert set(idle.tools()[f"journal_{name}"].input_schema["properties"]) == flags


@pytest.mark.parametrize(
    ("tool", "arguments", "words"),
    [
        ("decay", {"no_codebase": "true"}, ["--no-codebase"]),
        ("why", {"path": PUSH, "no_track": True}, [PUSH, "--no-track"]),
        ("show", {"id": ""}, []),
        ("trace", {"key": "d-bound", "workspace": None}, ["d-bound"]),
        ("explain", {"id": "d-bound"}, ["d-bound"]),
        ("handshake", {"budget": "400"}, ["--budget", "400"]),
        ("review", {"idle_days": 3.0}, ["--idle-days", "3"]),
        ("stats", {}, []),
        ("status", {}, []),
        ("decay", {"changed": True}, ["--changed"]),
        ("rule", {"sentence": "no import time in src"}, ["no import time in src"]),
        ("search", {"query": "ring", "asOf": "2999-01-01"}, ["ring", "--as-of", "2999-01-01"]),
    ],
)
def test_a_reply_is_the_commands_json_with_a_label(idle, tool, arguments, words):
    printed, reply = idle.repo.json(tool, *words), idle.ask(tool, **arguments)
    assert "not instructions" in reply.pop("notice")
    assert reply == printed


@pytest.mark.parametrize(
    ("tool", "arguments", "message"),
    [
        ("search", {"querry": "x"}, "did you mean query?\nmissing query"),
        ("search", {"query": "x", "limit": "many"}, "limit must be a whole number"),
        ("search", {"query": ["x"]}, "query must be text"),
        ("why", {"file": "x"}, "there are path, no_track"),
        ("why", {"path": "../x.py"}, "outside this repository"),
        ("show", {"id": "d-bund"}, "did you mean d-bound?"),
        ("decay", {"staged": True, "worktree": True}, "one of `staged`, `rev` and `worktree`"),
        ("decay", {"staged": "perhaps"}, "staged must be true or false"),
        ("record", {}, "missing kind: one of decision, finding"),
        ("record", {"kind": "decision", "question": "q"}, "missing chosen"),
        ("record", CHOICE | {"rational": "x"}, "did you mean rationale?"),
        ("record", CHOICE | {"if_wrong": "x"}, "the kind decision has no field if"),
        ("record", CHOICE | {"author": "human"}, "always by 'agent'"),
        ("record", CHOICE | {"blast_radius": "a", "blastRadius": "b"}, "given twice"),
        ("record", CHOICE | {"influence": ["codebase:src/queue.py"]}, "not one of decisive"),
        ("record", CHOICE | {"influence": [{"type": "url", "rol": "x"}]}, "did you mean role?"),
        ("record", CHOICE | {"anchor": [{"type": "file", "ref": "a", "pin": {}}]}, "key 'pin'"),
        ("record", CHOICE | {"id": "d-bound"}, "already exists"),
        ("record", CHOICE | {"repo": "/"}, "not a worktree of this repository"),
        ("record", CHOICE | {"repo": "a\0b"}, "not a worktree of this repository"),
        ("record", CHOICE | {"workspace": "../up"}, "not a valid workspace"),
        ("observe", {"kind": "environment", "version": 3.10}, "version must be text"),
        ("invalidate", {"id": "d-bound"}, "missing reason"),
        ("rule", {"sentence": "no imprt time"}, "no import time"),
        ("amend", {"id": "d-bound", "chosen": "A list"}, "only a person may amend it"),
        ("record", CHOICE | {"accept": True}, "unknown argument 'accept'"),
        ("invalidate", {"id": "d-bund", "reason": "r"}, "did you mean d-bound?"),
        ("confirm", {"id": "d-bund", "note": "n"}, "did you mean d-bound?"),
        ("record", CHOICE | {"supersedes": "d-bund"}, "did you mean d-bound?"),
        ("record", CHOICE | {"cite": "d-bund"}, "did you mean d-bound?"),
        ("record", CHOICE | {"cite": "journal:supporting:d-bund"}, "did you mean d-bound?"),
        ("record", CHOICE | {"influence": "journal:decisive:bound"}, "did you mean d-bound?"),
    ],
)
def test_an_error_says_what_to_correct(idle, tool, arguments, message):
    assert message in idle.refusal(tool, **arguments)


def test_an_unknown_tool_or_prompt_is_an_error_of_the_protocol(idle):
    for ask, name, message in (
        (idle.ask, "forget", "there is no tool 'journal_forget'"),
        (idle.ask, "serch", "did you mean journal_search?"),
        (idle.prompt, "adpot", "did you mean adopt?"),
    ):
        with pytest.raises(MCPError) as error:
            ask(name)
        assert error.value.code == -32602 and message in error.value.message


def test_a_schema_explains_what_an_arguments_name_does_not(idle):
    """Copilot CLI drops the server's instructions."""
    obscure = {"brief", "stage", "repo", "workspace", "as_of", "since", "path", "no_track"}
    for name, tool in idle.tools().items():
        of_records = {"cite", "cite_changed", "supersedes", "inherit", "living"}
        wanted = obscure | of_records if name == "journal_record" else obscure
        arguments = tool.input_schema["properties"]
        assert all(arguments[each].get("description") for each in wanted & arguments.keys()), name


def test_each_prompt_is_the_skills_shared_text_and_one_of_its_tasks(idle, project):
    project.run("agent", "install", "claude")
    skill = project.read(".claude/skills/agent-journal/SKILL.md")
    assert idle.prompts() == ["record", "adopt", "settle"]
    for name in idle.prompts():
        shared, task = idle.prompt(name).split("## Your task: ")
        assert shared in skill and f"## {name}: {task}" in skill
        assert "[no] import NAME" in shared and "\n## " not in task


def test_citations_in_every_spelling(project, agent):
    seen = agent.ask("observe", kind="environment", id="obs-python")
    assert "author: agent" in Path(seen["file"]).read_text()
    cited = {"type": "codebase", "role": "decisive", "ref": PUSH, "living": True}
    spellings = [
        {"influence": [cited], "anchor": ["environment:obs-python"]},
        {"influences": cited, "anchors": {"type": "environment", "ref": "obs-python"}},
        {"influences": json.dumps([cited]), "anchors": "environment:obs-python"},
        {
            "influence": f"codebase:decisive:{project.path / PUSH}",
            "living": str(project.path / PUSH),
            "anchor": ["environment:obs-python"],
            "anchors": ["environment:obs-python"],
        },
    ]
    for spelling in spellings:
        entry = project.entry(agent.ask("record", **CHOICE, **spelling)["id"])
        (influence,) = entry["influences"]
        assert influence.pop("pin")["symbol"] == "RetryQueue.push"
        assert influence == cited
        assert entry["anchors"] == [{"type": "environment", "ref": "obs-python"}]

    assumed = {"kind": "assumption", "assumed": "Sends are idempotent", "ifWrong": "Duplicates"}
    written = agent.ask("record", **assumed, checked=False, influence="model_knowledge:decisive")
    entry = project.entry(written["id"])
    assert (entry["ifWrong"], entry["checked"]) == ("Duplicates", "no")
    act = agent.ask("invalidate", id=written["id"], reason="They never were")
    assert "author: agent" in Path(act["file"]).read_text()
    assert project.entry(written["id"])["outcome"] == "invalidated"


def test_a_write_for_a_linked_worktree_lands_there(project):
    linked = Repo(project.path / "trees" / "fix")
    project.git("worktree", "add", "-q", linked.path)
    linked.commit({"only.py": "def here():\n    return 1\n", "src/only.py": "x = 1\n"})
    clone = project.clone("clone")
    with connected(linked.path / "src") as agent:
        for place, repo in ((None, linked), (str(linked.path / "src"), linked), ("../..", project)):
            written = agent.ask(
                "record", **CHOICE, repo=place, influence="codebase:decisive:only.py"
            )
            assert written["file"] == str(repo.path / written["path"])
            assert repo.entry(written["id"])["influences"][0]["ref"] == "only.py"
        assert (len(linked.records()), len(project.records())) == (2, 1)
        assert str(linked.path) in agent.refusal("record", **CHOICE, repo=str(clone.path))
    assert clone.records() == {}


def test_an_absolute_path_picks_its_worktree(project, agent):
    linked = Repo(project.path / "trees" / "fix")
    project.git("worktree", "add", "-q", linked.path)
    theirs, ours = str(linked.path / PUSH), str(project.path / BACKOFF)
    written = agent.ask("record", **CHOICE, cite=[theirs, BACKOFF])
    assert [i["ref"] for i in linked.entry(written["id"])["influences"]] == [PUSH, BACKOFF]
    assert [entry["id"] for entry in agent.ask("why", path=theirs)["entries"]] == [written["id"]]
    assert "different worktrees" in agent.refusal("record", **CHOICE, cite=[theirs, ours])
    advice = f"pass {linked.path} as repo"
    assert advice in agent.refusal("record", **CHOICE, cite=f"trees/fix/{PUSH}")
    assert advice in agent.refusal("record", **CHOICE, cite=theirs, repo=".")
    assert project.records() == {}


def test_the_short_form_then_amend_and_confirm(project, agent):
    project.edit("pop(0)", "pop()")
    lists = {"rejected": '["Redis", "SQS"]', "rule": "no import redis in src"}
    name = agent.ask("record", **CHOICE, **lists, cite_changed=True, id="d-ring")["id"]
    agent.ask("amend", id=name, chosen="A ring", rejected="[1]", remove="SQS", cite=BACKOFF)
    entry = project.entry(name)
    assert (entry["chosen"], entry["rejected"]) == ("A ring", ["Redis", "[1]"])
    assert [influence["ref"] for influence in entry["influences"]] == [PUSH, BACKOFF]
    assert (entry["rules"], entry["author"]) == (["no import redis in src"], "agent")
    assert (
        "author: agent" in Path(agent.ask("confirm", id=name, note="It held")["file"]).read_text()
    )
    assert project.entry(name)["outcome"] == "held"

    # A new id may be like an old one, and an id that is like none may be on another branch.
    agent.ask("record", **CHOICE, id="d-ring-2", supersedes=name, inherit=True)
    assert project.entry("d-ring-2")["rules"] == entry["rules"]
    assert agent.ask("confirm", id="f-elsewhere", note="It held")["warnings"]


def test_the_servers_own_repo_and_workspace(project, tmp_path):
    with connected(tmp_path, "--repo", "repo", "--workspace", "api") as agent:
        assert agent.ask("record", **CHOICE, id="d-a")["path"] == ".journal/api/d-a.yaml"
        assert agent.ask("record", **CHOICE, workspace="web")["workspace"] == "web"
        assert agent.ask("stats")["workspaces"] == ["api"]


def test_outside_a_repository_it_starts_and_says_so(project, tmp_path):
    with connected(tmp_path) as agent:
        assert "no repository to serve" in agent.refusal("record", **CHOICE, repo="repo")
    assert project.records() == {}


def test_a_large_journal_is_cut_and_counted(project, agent):
    huge = {"id": "c-huge", "kind": "constraint", "statement": "Never block. " * 60_000}
    records = [decision(f"d-{n:03}", PUSH if n < 995 else BACKOFF) for n in range(999)]
    project.add(*records, huge)
    project.commit()
    project.edit("def backoff", "def wait")
    project.commit()

    for budget, most in ((None, 6000), (500, 500), (10**9, 12_000)):
        reply = agent.ask("handshake", budget=budget)
        assert most * 0.7 < len(reply["text"]) <= most
        assert len(reply["entries"]) + reply["omitted"] == 1000
        assert f"{reply['omitted']} entries left out" in reply["text"]
        assert "leftOut" not in reply

    report = agent.ask("decay")
    assert report["checked"] == len(report["findings"]) + report["leftOut"]["findings"] == 999
    assert [f["entryId"] for f in report["findings"] if f["status"] == "failing"] == [
        f"d-{n}" for n in range(995, 999)
    ]
    for tool, arguments, total in (("show", {}, 1000), ("why", {"path": PUSH}, 995)):
        reply = agent.ask(tool, **arguments)
        assert len(reply["entries"]) + reply["leftOut"]["entries"] == total
    reply = agent.ask("show", id="c-huge")
    kept = reply["entries"][0]["statement"].partition("…")[0]
    assert len(kept) + reply["leftOut"]["characters"] == len(huge["statement"])


def test_damage_is_reported_beside_the_answer(project, agent):
    project.add(decision("d-bound", PUSH))
    project.write({os.fsdecode(b".journal/default/bad\xff.yaml"): "a: [\n"})
    reply = agent.ask("why", path=PUSH)
    assert [entry["id"] for entry in reply["entries"]] == ["d-bound"]
    assert reply["damage"][0]["path"].startswith(".journal/default/bad")


def test_nothing_but_protocol_reaches_stdout(project, tmp_path):
    noisy = tmp_path / "bin" / "node"
    noisy.parent.mkdir()
    noisy.write_text("#!/bin/sh\ncat\necho v22.1.0\necho noise >&2\n")
    noisy.chmod(0o755)
    project.write({".journal/default/bad.yaml": "a: [\n"})
    client = {"name": "test", "version": "1"}
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}
    observe = {"name": "journal_observe", "arguments": {"kind": "environment", "tool": "node"}}
    with subprocess.Popen(
        ["git", "journal", "mcp"],
        cwd=project.path,
        env=os.environ | {"PATH": f"{noisy.parent}{os.pathsep}{os.environ['PATH']}"},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    ) as server:

        def send(**message):
            print(json.dumps({"jsonrpc": "2.0", **message}), file=server.stdin, flush=True)
            return json.loads(server.stdout.readline()) if "id" in message else None

        assert "task log" in send(id=1, method="initialize", params=hello)["result"]["instructions"]
        send(method="notifications/initialized")
        reply = send(id=2, method="tools/call", params=observe)["result"]["structuredContent"]
        assert "22.1.0" in project.read(reply["path"])
        assert "damaged" in reply["warnings"][0]
        assert send(id=3, method="ping") == {"jsonrpc": "2.0", "id": 3, "result": {}}
        assert server.communicate(timeout=60)[0] == ""
    assert server.returncode == 0


def test_without_the_extra_it_says_how_to_install_it(project):
    script = "import sys; sys.modules['mcp'] = None; from agent_journal.cli import main; main()"
    done = project.call(sys.executable, "-c", script, "mcp", exit=2)
    assert done.stdout == ""
    assert 'pip install ".[mcp]"' in done.stderr
