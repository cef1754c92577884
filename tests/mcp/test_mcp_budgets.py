"""What the server costs an agent in tokens, and what stays when a reply is cut."""

import json

import pytest

from agent_journal.agents.guidance import INSTRUCTIONS
from tests.support.mcp_client import connected
from tests.support.repos import BACKOFF, PUSH, Repo, decision, ruled

REASONS = {
    "rationale": "Memory stays flat under load, and the newest items matter most.",
    "rejected": ["An unbounded list, which ran out of memory in March"],
}


def tokens(value):
    """Of JSON as it goes over the wire, at four characters a token."""
    return len(json.dumps(value, ensure_ascii=False, separators=(",", ":"))) / 4


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """Seven entries on `push`, 150 that fail on `backoff`, and a rule that is broken 30 times."""
    repo = Repo.create(tmp_path_factory.mktemp("worn") / "repo").seed()
    repo.write({"old/a.py": "import redis\n" * 30})
    repo.add(
        *(decision(f"d-old-{n}", f"gone/m{n}.py", BACKOFF) for n in range(150)),
        *(decision(f"d-bound-the-retry-queue-{n}", PUSH, **REASONS) for n in range(7)),
        ruled("c-alone", "no import redis in old"),
    )
    repo.commit()
    repo.commit({"README.md": "Later\n"})
    with connected(repo.path) as agent:
        agent.repo, agent.start = repo, repo.git("rev-parse", "HEAD").stdout.strip()
        yield agent


@pytest.fixture
def agent(server):
    yield server
    server.repo.git("reset", "-q", "--hard", server.start)
    server.repo.git("clean", "-qfd")


def test_the_whole_list_of_tools_is_under_4500_tokens(agent):
    tools = agent.tools().values()
    assert tokens([tool.model_dump(by_alias=True, exclude_none=True) for tool in tools]) < 4500
    assert len(INSTRUCTIONS.encode()) < 2048  # Claude Code cuts them there.


def test_a_clean_check_is_under_100_tokens(agent):
    agent.repo.write({"src/queue.py": agent.repo.read("src/queue.py") + "\nNEW = 1\n"})
    reply = agent.ask("decay", changed=True)
    assert (reply["findings"], reply["changedFiles"]) == ([], 1)
    assert tokens(reply) < 100


def test_a_brief_why_with_seven_entries_is_under_800_tokens(agent):
    reply = agent.ask("why", path=PUSH, brief=True)
    assert len(reply["entries"]) == 7
    assert reply["entries"][0] == {
        "id": "d-bound-the-retry-queue-6",
        "kind": "decision",
        "title": "How is the queue bounded?",
        "chosen": "A ring buffer",
        **REASONS,
        "status": "passing",
        "assurance": "unchanged",
        "findings": [],
        "matched": [PUSH],
    }
    assert tokens(reply) < 800


def test_brief_says_when_a_pass_shows_only_presence(agent):
    agent.repo.add(decision("d-readme", "README.md"))
    (entry,) = agent.ask("why", path="README.md", brief=True)["entries"]
    assert (entry["status"], entry["assurance"]) == ("passing", "only present")


def test_brief_keeps_alarms_and_counts_and_drops_what_passes(agent):
    full, brief = (agent.ask("decay", brief=brief) for brief in (False, True))
    assert brief["checked"] == full["checked"] == 308
    assert len(brief["findings"]) + brief["leftOut"]["findings"] == 151
    (entry,) = agent.ask("show", id="d-old-1", brief=True)["entries"]
    assert [(f["ref"], f["status"]) for f in entry["findings"]] == [("gone/m1.py", "failing")]
    assert entry["influences"][1] == {"type": "codebase", "role": "decisive", "ref": BACKOFF}


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("handshake", {}),
        ("search", {"query": "queue"}),
        ("show", {}),
        ("trace", {"key": "d-old-1"}),
        ("explain", {"id": "d-old-1"}),
        ("rule", {"sentence": "no import redis in src"}),
        ("stats", {}),
        ("review", {}),
    ],
)
def test_any_read_can_be_brief(agent, tool, arguments):
    full, brief = (agent.ask(tool, **arguments, brief=brief) for brief in (False, True))
    assert brief.keys() | {"leftOut"} == full.keys() | {"leftOut"}
    assert '"pin"' not in json.dumps(brief) and '"reason": "unchanged"' not in json.dumps(brief)


def test_what_the_agent_broke_is_the_last_to_be_cut(agent):
    def first_rows(**arguments):
        reply = agent.ask("decay", **arguments)
        assert reply["leftOut"]["findings"] > 150
        rule, *drifted = reply["findings"][:8]
        assert rule["places"][0]["path"] == "old/z.py"
        return [(finding["ref"], finding["status"]) for finding in drifted]

    agent.repo.edit("pop(0)", "pop()")
    agent.repo.write({"old/z.py": "import redis\n"})
    assert first_rows(worktree=True) == [(PUSH, "drifted")] * 7
    listed = agent.ask("show")
    assert listed["leftOut"]["entries"]
    assert sum("retry" in entry["id"] for entry in listed["entries"][:8]) == 7
    agent.repo.git("add", "-A")
    assert first_rows(staged=True) == [(PUSH, "drifted")] * 7
    agent.repo.commit()
    assert first_rows() == [(PUSH, "drifted")] * 7
