from hypothesis import given, settings

from agent_journal.model import refs
from tests.support.texts import ref_texts


@settings(max_examples=1500)
@given(ref_texts)
def test_a_path_that_stays_inside_has_no_way_up(ref):
    for target in refs.readings(ref):
        if not refs.leaves(target.path):
            assert not target.path.startswith("/")
            assert ".." not in target.path.split("/")


def test_a_plain_path_stays_inside():
    """The property above would also hold if every path were said to leave."""
    assert [refs.leaves(target.path) for target in refs.readings("src/queue.py")] == [False]
