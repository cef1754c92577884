from hypothesis import given
from hypothesis import strategies as st

from agent_journal.operations import agent_json
from tests.support.json_styles import STYLES

VALUES = st.recursive(
    st.none() | st.integers() | st.text('a"\\{}[],: \né'),
    lambda inner: st.lists(inner) | st.dictionaries(st.text('a"{},: '), inner),
    max_leaves=8,
)


@given(st.dictionaries(st.text('a"{}, '), VALUES), VALUES, st.sampled_from(list(STYLES)))
def test_adding_a_member_and_removing_it_changes_nothing(document, value, style):
    text = STYLES[style](document)
    added = agent_json.add(text, (), "new", value)
    assert agent_json.load(added) == document | {"new": value}
    assert agent_json.remove(added, ("new",)) == text
    for key in document:
        rest = {other: item for other, item in document.items() if other != key}
        assert agent_json.load(agent_json.remove(text, (key,))) == rest
