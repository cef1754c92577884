from hypothesis import given, settings
from hypothesis import strategies as st

from agent_journal.search import ranking


@settings(max_examples=300)
@given(st.lists(st.tuples(st.sampled_from(ranking.MATCHES), st.floats(min_value=0), st.text())))
def test_no_usage_crosses_a_tier(hits):
    ranked = [
        ranking.MATCHES.index(hit[0]) for hit in sorted(hits, key=lambda h: ranking.order(*h))
    ]
    assert ranked == sorted(ranked)
