import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent_journal.search import words


@pytest.mark.parametrize(
    ("typed", "meant", "forgiven"),
    [
        ("qeueu", "queue", False),
        ("uqeue", "queue", True),
        ("quue", "queue", True),
        ("queeue", "queue", True),
        ("cashe", "cache", True),
        ("fatabase", "database", True),
        ("looking", "locking", True),
        ("cooking", "looking", False),
        ("bill", "bell", False),
        ("lgo", "log", False),
        ("sha512", "sha513", False),
        ("queue", "queue", False),
    ],
)
def test_one_slip_is_forgiven_and_fewer_kinds_in_a_short_word(typed, meant, forgiven):
    assert words.is_typo(typed, meant) == forgiven


@given(st.text("abc", min_size=5, max_size=10), st.data())
def test_a_slip_leaves_one_of_the_ends_that_candidates_are_found_by(meant, data):
    at = data.draw(st.integers(0, len(meant) - 2))
    before, here, after = meant[:at], meant[at], meant[at + 1 :]
    for rest in (after, "x" + after, "x" + here + after, after[0] + here + after[1:]):
        start, end = words.ends(before + rest)
        assert meant.startswith(start) or meant.endswith(end)
