import pytest
from markdown_it import MarkdownIt

from agent_journal.output import markdown


@pytest.mark.parametrize(
    "text",
    [
        "1. a",
        "- a",
        "---",
        "# a #",
        "> a",
        "a | b",
        "_a_ b_c",
        "~~a~~",
        "&amp;",
        "a\\",
        "=",
        "+ a",
        "![a]",
    ],
)
def test_no_markup_survives_at_the_start_of_a_line(text):
    (paragraph,) = [
        t
        for t in MarkdownIt("gfm-like", {"linkify": False}).parse(markdown.text(text))
        if t.children
    ]
    assert paragraph.level == 1 and [(t.type, t.content) for t in paragraph.children] == [
        ("text", text)
    ]
