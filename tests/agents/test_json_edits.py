from hypothesis import given
from hypothesis import strategies as st

from agent_journal.agents import json_edits
from agent_journal.code.data.json import load_json
from tests.support.json_styles import STYLES

VALUES = st.recursive(
    st.none() | st.integers() | st.text('a"\\{}[],: \né'),
    lambda inner: st.lists(inner) | st.dictionaries(st.text('a"{},: '), inner),
    max_leaves=8,
)


@given(st.dictionaries(st.text('a"{}, '), VALUES), VALUES, st.sampled_from(list(STYLES)))
def test_adding_a_member_and_removing_it_changes_nothing(document, value, style):
    text = STYLES[style](document)
    added = json_edits.add(text, (), "new", value)
    assert load_json(added) == document | {"new": value}
    assert json_edits.remove(added, ("new",)) == text
    for key in document:
        rest = {other: item for other, item in document.items() if other != key}
        assert load_json(json_edits.remove(text, (key,))) == rest


GAPS = st.lists(st.sampled_from([" ", "\n  ", ' // a "b, }\n', "/* ], */"]), max_size=2).map(
    "".join
)


@given(st.lists(st.tuples(GAPS, GAPS, GAPS), max_size=3), GAPS, st.booleans())
def test_comments_outlast_any_edit(gaps, end, last_comma):
    members = [f'{a}"k{n}":{b}{n}{c}' for n, (a, b, c) in enumerate(gaps)]
    text = "{" + ",".join(members) + "," * bool(last_comma and members) + end + "}"
    document = {f"k{n}": n for n in range(len(gaps))}
    added = json_edits.add(text, (), "new", [1])
    assert load_json(added) == document | {"new": [1]}
    bare = json_edits.remove(added, ("new",))
    assert load_json(bare) == document
    assert "".join(bare.split()) == "".join(text.split())
    for key in document:
        rest = load_json(json_edits.remove(text, (key,)))
        assert rest == {other: n for other, n in document.items() if other != key}
