"""A journal is shared by machines with libyaml and without, and must mean the same on both."""

from unittest import mock

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agent_journal.store import yaml_text
from tests.support.record_files import CLEAN
from tests.support.texts import AWKWARD, texts


def without_libyaml():
    return mock.patch.object(yaml_text, "libyaml", None)


def tree_of(text):
    try:
        return yaml_text.load(text).tree
    except yaml_text.Unreadable:
        return "unreadable"


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("a: b\tc\n", "b\tc"),
        ("a:\tb\n", "b"),
        ("a\t: b\t# comment\n", "b"),
        ("a: 'b'\t\n", "b"),
        ("a: b\n  \tc\n", "b c"),
        ("a: |-\t# comment\n  b\tc\n", "b\tc"),
        ("a: |-\n \n  b\n", "\nb"),
    ],
)
def test_python_reads_the_white_space_that_libyaml_reads(text, value):
    with without_libyaml():
        assert tree_of(text) == {"a": value}
    assert tree_of(text) == {"a": value}


def test_a_tab_is_still_no_indentation():
    with without_libyaml(), pytest.raises(yaml_text.Unreadable, match="indent with spaces"):
        yaml_text.load("a:\n\tb: c\n")


@settings(max_examples=200)
@given(st.lists(st.tuples(st.integers(0, len(CLEAN)), st.sampled_from(AWKWARD)), max_size=3))
def test_both_read_the_same_from_a_typed_record(edits):
    text = CLEAN
    for at, piece in edits:
        text = text[:at] + piece + text[at:]
    with without_libyaml():
        in_python = tree_of(text)
    assert in_python == tree_of(text)


@settings(max_examples=200)
@given(texts, st.lists(texts, min_size=1, max_size=2))
def test_each_reads_what_the_other_wrote(text, items):
    tree = {"a": text, "b": items}
    by_libyaml = yaml_text.dump(tree).decode()
    with without_libyaml():
        assert tree_of(by_libyaml) == tree
        by_python = yaml_text.dump(tree).decode()
    assert tree_of(by_python) == tree
