"""Any text survives in a record, and means the same on machines with libyaml and without."""

from unittest import mock

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from ruamel.yaml import YAML

from agent_journal.model import validation
from agent_journal.session.verdicts import CITATION_TYPES
from agent_journal.store import record_store, yaml_text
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


@settings(max_examples=1000)
@given(texts, st.lists(texts, min_size=1, max_size=3))
@example("a  b\\ " * 50, ["x\n<<<<<<< HEAD\n", " lead\n\n"])
def test_any_text_survives_the_codec_and_another_parser(text, rejected):
    data = {
        "schema": 1,
        "id": "d",
        "kind": "decision",
        "question": text,
        "chosen": "c",
        "rejected": rejected,
    }
    content = yaml_text.dump(data)
    assert yaml_text.parse_record(content)["data"] == data
    assert YAML(typ="safe", pure=True).load(content) == data


PIECES = [
    *AWKWARD,
    "\n  ",
    "- ",
    ": ",
    "&a ",
    "*a",
    "!!binary ",
    "? ",
    "%YAML 9.9\n",
    "pin: ",
    '"\\U99999999"',
]


@settings(max_examples=1500)
@given(
    st.lists(
        st.tuples(st.integers(0, len(CLEAN)), st.integers(0, 12), st.sampled_from(PIECES)),
        max_size=4,
    )
)
def test_the_reader_answers_whatever_was_done_to_a_record(edits):
    text = CLEAN
    for at, cut, piece in edits:
        text = text[:at] + piece + text[at + cut :]
    parsed = yaml_text.parse_record(text.encode())
    if "data" in parsed:
        assert record_store.index_keys(
            parsed["data"], lambda type, *cited: CITATION_TYPES[type].dependencies(*cited)
        )
        assert (
            yaml_text.parse_record(yaml_text.dump(validation.as_written(parsed["data"])))["data"]
            == parsed["data"]
        )
    else:
        assert parsed["error"][0] >= 1 and parsed["error"][1]
