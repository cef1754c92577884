from hypothesis import given, settings
from hypothesis import strategies as st

from agent_journal.search import hits


@settings(max_examples=300)
@given(st.lists(st.tuples(st.sampled_from(hits.MATCHES), st.floats(min_value=0), st.text())))
def test_no_usage_crosses_a_tier(found):
    ranked = [hits.MATCHES.index(hit[0]) for hit in sorted(found, key=lambda h: hits.order(*h))]
    assert ranked == sorted(ranked)
