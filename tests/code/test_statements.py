"""The fingerprint of a statement."""

from agent_journal.code.statements import Statements

# Accepted violations are stored by these, so they can never change.
STORED = ["ad204b8e21", "ad204b8e21"]


def test_a_long_chain_is_not_spelled_out_link_by_link(monkeypatch):
    text = b"a" + b".next(1)" * 400 + b";\n"
    spelled, without_bodies = [], Statements._without_bodies
    monkeypatch.setattr(
        Statements, "_without_bodies", lambda *given: spelled.append(1) or without_bodies(*given)
    )
    assert [Statements("a.js", text, []).fingerprint(at, at + 1) for at in (0, 1602)] == STORED
    assert len(spelled) < 300
