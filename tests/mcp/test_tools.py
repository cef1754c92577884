"""The table of tools agrees with the class that serves them."""

import inspect

import pytest

from agent_journal import Journal
from agent_journal.mcp.tools import TOOLS, as_keywords

_TAKE_ANY_FIELD = ("journal_record", "journal_amend", "journal_observe")


@pytest.mark.parametrize("name", sorted(TOOLS.keys() - {*_TAKE_ANY_FIELD}))
def test_each_argument_is_a_keyword_of_the_method(name):
    tool = TOOLS[name]
    shared = ("brief", "workspace", "repo")  # The server takes these out.
    given = {argument.name: True for argument in tool.arguments if argument.name not in shared}
    given |= {"author": "agent"} if tool.writes else {}
    parameters = inspect.signature(getattr(Journal, name.removeprefix("journal_"))).parameters
    assert as_keywords(given).keys() <= parameters.keys()
