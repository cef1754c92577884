"""What was not understood casts doubt on a rule only if it may hide one of the rule's names."""

import pytest

from agent_journal.code.gaps import Gap, first_doubt


@pytest.mark.parametrize(
    ("name", "text", "line"),
    [
        ("redis", "import os\nimport Redis\n", 11),
        ("redis", "import hiredis\nrediscover()\n", None),
        ("py-yaml", '"x\\nPy_YAML>=6"', 10),
        ("okhttp", "libs.squareOkhttp", 10),
        ("com.squareup:okhttp", "group: 'com.squareup',\nname: 'okhttp'", 11),
        ("com.squareup:okhttp", "org.other:okhttp", None),
        ("app.web", "from ..web import views", 10),
        ("boto*", "botocore", 10),
        ("boto*", "roboto", None),
        ("*", "anything", 10),
    ],
)
def test_a_name_is_found_as_each_ecosystem_spells_it(name, text, line):
    doubt = first_doubt("app/core/a.pyx", [Gap("unread", text, 10)], [name])
    assert (doubt and doubt.line) == line


def test_a_gap_without_text_may_hide_any_name():
    assert first_doubt("a", [Gap("computed", None, 3, "b")], ["x"]).placed("a") == "b:3: computed"
