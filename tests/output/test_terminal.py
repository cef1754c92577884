import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent_journal.output.terminal import MARGIN, Page, columns
from tests.support.texts import texts


def lines(*spans, width=40):
    page = Page(width=width)
    page.line(*spans)
    return str(page).split("\n")


@pytest.mark.parametrize(
    "whole",
    [
        ('git journal reaffirm d --note "what I have seen"', "command"),
        ("my folder/with many spaces/in its name.py:12", "strong"),
        ("git journal record decision QUESTION and CHOSEN", ""),
        ("git commit --no-verify --message and so on", "faint"),
        ("资料/队列队列队列队列队列队列队列队列队列.py:12", ""),
    ],
)
def test_what_is_copied_is_never_broken(whole):
    assert lines(MARGIN, "some words come first, ", whole)[-1] == MARGIN + whole[0]


def test_text_without_spaces_breaks_by_its_width_on_the_screen():
    assert lines("队列" * 15 + "。") == ["队列" * 10, "  " + "队列" * 5 + "。"]


def test_a_diff_is_not_wrapped():
    page = Page(width=40)
    page.diff("--- a\n+++ b\n+" + "word " * 20 + "end")
    assert str(page) == MARGIN + "+" + "word " * 20 + "end"


@given(st.lists(texts, min_size=1, max_size=30), st.integers(40, 100))
def test_nothing_is_lost_and_no_line_can_pass_for_ours(words, width):
    text = " ".join(words)
    broken = lines(MARGIN, text, width=width)
    assert "".join("".join(broken).split()) == "".join(lines(text, width=None)[0].split())
    assert all(line.startswith(MARGIN) for line in broken if line)
    assert all(columns(line) <= width for line in broken if " " in line.strip())
