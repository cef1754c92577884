"""No call of a tool drops or loosens a rule."""

import pytest

from tests.support.mcp_client import connected
from tests.support.repos import BACKOFF, PUSH, Repo, decision, ruled

RULE = "no import redis in src"
LOOSER = f"{RULE} except src/store.py"
NOTE = {"id": "c-alone", "note": "Fine"}
NEXT = {"kind": "constraint", "statement": "Brokers are fine", "id": "c-next"}
HEIR = NEXT | {"supersedes": "c-alone", "inherit": True}


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    repo = Repo.create(tmp_path_factory.mktemp("ruled") / "repo").seed()
    repo.add(decision("d-base", PUSH))
    repo.api.record("constraint", "Alone", id="c-alone", rules=RULE, cite=[BACKOFF, "d-base"])
    repo.commit({"src/store.py": "import redis\n"})
    with connected(repo.path) as agent:
        agent.repo = repo
        yield agent


@pytest.fixture
def agent(server):
    yield server
    server.repo.git("clean", "-qfd")


def broken(agent):
    findings = agent.ask("decay", worktree=True)["findings"]
    return [f["entryId"] for f in findings if (f["ref"], f["status"]) == (RULE, "failing")]


def assert_refused(agent, tool, arguments):
    before = agent.repo.records()
    assert "Only a person may drop or loosen" in agent.refusal(tool, **arguments)
    assert agent.repo.records() == before


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("reaffirm", NOTE | {"ref": RULE, "to": LOOSER}),
        ("reaffirm", NOTE | {"to": LOOSER}),
        ("reaffirm", NOTE | {"drop": True}),
        ("reaffirm", NOTE | {"ref": " no  import redis in src", "drop": True}),
        ("reaffirm", NOTE | {"ref": f"./{RULE}", "drop": True}),
        ("invalidate", {"id": "C-Alone", "reason": "Never sound"}),
        ("record", NEXT | {"supersedes": " C-ALONE"}),
        ("record", NEXT | {"supersedes": "c-alone", "rule": LOOSER}),
        ("record", HEIR | {"expiry": "2001-01-01"}),
    ],
)
def test_a_call_that_would_drop_a_rule_is_refused(agent, tool, arguments):
    assert_refused(agent, tool, arguments)


@pytest.mark.parametrize("is_heir", [True, False], ids=["inherited", "a person's draft"])
@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("amend", {"remove": RULE}),
        ("amend", {"unset": "--rule"}),
        ("amend", {"unset": "rules"}),
        ("amend", {"expiry": "2001-01-01"}),
        ("reaffirm", {"note": "Fine", "ref": RULE, "to": LOOSER}),
        ("invalidate", {"reason": "Never sound"}),
    ],
)
def test_an_uncommitted_rule_is_kept_too(agent, tool, arguments, is_heir):
    if is_heir:
        agent.ask("record", **HEIR)
    else:
        agent.repo.add(ruled("c-next", RULE))
    assert "c-next" in broken(agent)
    assert_refused(agent, tool, arguments | {"id": "c-next"})


def test_amending_a_draft_into_a_successor(agent):
    agent.ask("record", **NEXT, rule=RULE, expiry="2001-01-01")
    retiring = {"id": "c-next", "supersedes": "c-alone"}
    assert_refused(agent, "amend", retiring | {"inherit": True})
    agent.ask("amend", id="c-next", unset="expiry")
    assert_refused(agent, "amend", retiring | {"unset": "rules"})
    agent.ask("amend", **retiring)
    assert broken(agent) == ["c-next"]


def test_what_another_entry_accepted_is_not_borrowed(agent):
    agent.repo.api.record("constraint", "Lenient", id="c-lenient", rules=RULE, accept=True)
    assert_refused(agent, "record", HEIR | {"supersedes": ["c-alone", "c-lenient"]})
    agent.ask("record", **HEIR | {"supersedes": "c-lenient"})
    assert_refused(agent, "amend", {"id": "c-next", "supersedes": "c-alone"})


def test_an_entry_that_is_not_here_may_have_rules(agent):
    assert "no record has" in agent.refusal("invalidate", id="f-elsewhere", reason="Never sound")
    assert "no record has" in agent.refusal("record", **NEXT, supersedes="f-elsewhere")


def test_all_that_keeps_the_rule_is_allowed(agent):
    agent.ask("reaffirm", **NOTE, ref=BACKOFF, to=PUSH)
    assert agent.ask("invalidate", id="d-base", reason="Never sound")["dependents"] == ["c-alone"]
    assert broken(agent) == ["c-alone"]
    agent.ask("record", **NEXT, supersedes="c-alone", rule=RULE)
    assert broken(agent) == ["c-next"]


def test_an_agent_corrects_its_own_draft(agent):
    agent.ask("record", **NEXT, rule=RULE)
    reply = agent.ask("amend", id="c-next", remove=RULE, rule=LOOSER)
    assert [change["was"] or change["now"] for change in reply["changes"]] == [RULE, LOOSER]
