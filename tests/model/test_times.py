import pytest

from agent_journal.model import times
from agent_journal.store.yaml_text import parse_record


@pytest.mark.parametrize(
    "typed",
    [
        *("2026-09-21", "2026/09/21", "2026.9.21", "2026-9-21", "20260921", "2026年9月21日"),
        *("21 Sep 2026", "21st of September, 2026", "Sept. 21, 2026", "21-SEP-2026", "21/Sep/2026"),
        *("Monday, September 21 2026", "21/09/2026", "9/21/2026", "21.09.2026"),
    ],
)
def test_a_day_with_one_meaning_is_read_in_any_spelling(typed):
    assert times.day(typed) == "2026-09-21"


@pytest.mark.parametrize(
    "typed",
    [
        "2026/09/01 14:30",
        "1 Sep 2026 at 2:30 pm",
        "Sep 1, 2026, 9:30 AM -05:00",
        "Tue, 01 Sep 2026 14:30:00 GMT",
        "Tue Sep 1 16:30:00 2026 +0200",
        "Tue Sep  1 14:30:00 UTC 2026",
        "2026-09-01 16:30:00 +0200",
    ],
)
def test_a_time_is_kept_with_its_zone(typed):
    assert times.tidy(typed) == "2026-09-01T14:30:00.000Z"


@pytest.mark.parametrize(
    "typed",
    [
        *("03/04/2027", "1 Sep 26", "Sep 2026", "31 Sep 2026", "before 1 Sep 2026", "soon"),
        *("1 Sep 2026 or 2 Sep 2026", "1 Sep 2026 14:30 CST", "1 Sep 2026 25:00"),
    ],
)
def test_what_has_no_single_meaning_is_refused(typed):
    with pytest.raises(ValueError):
        times.tidy(typed)


@pytest.mark.parametrize(
    ("typed", "author"),
    [
        ("Ada L <ada@example.com>", "Ada L <ada@example.com>"),
        ("[A, B]", "A, B"),
        ("Agent", "agent"),
    ],
)
def test_a_typed_author_and_date_are_no_damage(typed, author):
    text = f"schema: 1\nid: c\nkind: constraint\nstatement: s\nauthor: {typed}\nexpiry: 2027/03/04"
    data = parse_record(text.encode())["data"]
    assert (data["author"], data["expiry"]) == (author, "2027-03-04")


@pytest.mark.parametrize(
    "text", ["2 decades 2020", "3 markets 2021", "junk 4, 2020", "sunny 1 May 2020"]
)
def test_a_word_that_only_starts_like_a_month_or_a_day_is_no_date(text):
    with pytest.raises(ValueError):
        times.day(text)
