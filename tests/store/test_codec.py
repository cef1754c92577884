from hypothesis import example, given, settings
from hypothesis import strategies as st
from ruamel.yaml import YAML

from agent_journal.model import validation
from agent_journal.session.verdicts import CITATION_TYPES
from agent_journal.store import codec, record_store, yaml_text
from tests.support.record_files import CLEAN
from tests.support.texts import AWKWARD, texts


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
    assert codec.parse_record(content)["data"] == data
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
    parsed = codec.parse_record(text.encode())
    if "data" in parsed:
        assert record_store.index_keys(
            parsed["data"], lambda type, *cited: CITATION_TYPES[type].dependencies(*cited)
        )
        assert (
            codec.parse_record(yaml_text.dump(validation.as_written(parsed["data"])))["data"]
            == parsed["data"]
        )
    else:
        assert parsed["error"][0] >= 1 and parsed["error"][1]
