"""The types of results catch mistakes, in a client's code and in ours."""

import re
import sys
from typing import get_type_hints

from agent_journal import results
from agent_journal.model.kinds import KINDS, all_fields
from tests.support.repos import PROJECT, Repo

CLIENT = """\
from agent_journal import Journal, results
from agent_journal.citations import profiles
from agent_journal.search.hits import search
from agent_journal.session import Session


def use(journal: Journal, session: Session) -> None:
    journal.decay()["findings"][0]["status"]
    journal.decay()["findngs"]  # wrong
    journal.decay(worktre=True)  # wrong
    session.checker.check(session.current_journal, session.head, profiles.REPORT, [])
    session.checker.check(session.current_journal, session.head, profiles.REPORT, [], onli=None)  # wrong
    search(session, "queue", 5, False)  # wrong


def build() -> results.Tally:
    return {"checked": 0, "notCheckable": 0, "notImplemented": 0, "driftd": 0}  # wrong
"""  # noqa: E501


def test_mypy_rejects_a_wrong_key_a_wrong_option_and_a_short_call(tmp_path):
    (tmp_path / "client.py").write_text(CLIENT)
    done = Repo(PROJECT).call(sys.executable, "-m", "mypy", tmp_path / "client.py", exit=1)
    rejected = {int(line) for line in re.findall(r"client\.py:(\d+): error", done.stdout)}
    assert rejected == {n for n, line in enumerate(CLIENT.splitlines(), 1) if "# wrong" in line}


def test_every_field_of_the_format_has_a_type():
    fields = {field.name for kind in KINDS.values() for field in all_fields(kind)}
    assert fields <= get_type_hints(results.AnyRecord).keys()
