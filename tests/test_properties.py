import contextlib

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from ruamel.yaml import YAML

from agent_journal import UsageError
from agent_journal.model import refs, shape
from agent_journal.model.lifecycle import Lifecycle
from agent_journal.model.records import Record, lookup_keys
from agent_journal.model.redaction import Redactor, find_secrets
from agent_journal.store import codec, yaml_writer
from tests.repos import Repo
from tests.test_reading import CLEAN

AWKWARD = [
    *" \t\n\r\\\"'#:-|>&*!%@`[]{},?\x1b\x85\u2028\ufeff\0\xa0é😀",
    "---",
    "...",
    "<<<<<<< ",
    "no",
    "1e3",
]
texts = st.one_of(st.text(), st.lists(st.sampled_from(AWKWARD)).map("".join)).filter(str.strip)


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
    content = yaml_writer.dump(data)
    assert codec.parse_record(content)["data"] == data
    assert YAML(typ="safe", pure=True).load(content) == data


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    return Repo.create(tmp_path_factory.mktemp("properties") / "repo").seed()


@settings(max_examples=10)
@given(st.lists(texts, min_size=10, max_size=10))
def test_any_text_survives_the_real_command(shared, notes):
    done = shared.record_all([{"kind": "progress", "note": note} for note in notes])
    ids = [line.removeprefix("recorded ") for line in done.stdout.splitlines()]
    stored = {entry["id"]: entry["note"] for entry in shared.json("show")["entries"]}
    assert [stored[id] for id in ids] == notes


ENTRIES, ACTS = list("abcde"), [f"act{n}" for n in range(6)]
some_entries = st.lists(st.sampled_from(ENTRIES), max_size=2)


@st.composite
def journals(draw):
    records = [
        {
            "id": id,
            "kind": "progress",
            "note": "n",
            "supersedes": draw(st.lists(st.sampled_from(ENTRIES), max_size=1))
            * draw(st.integers(0, 1)),
            "influences": [
                f"journal:{draw(st.sampled_from(['decisive', 'supporting', 'considered']))}:{other}"
                for other in draw(some_entries)
            ],
        }
        for id in ENTRIES
    ]
    kinds = st.sampled_from(["invalidation", "archival", "restoration", "confirmation"])
    return records + [
        {
            "id": id,
            "kind": draw(kinds),
            "target": draw(st.sampled_from(ENTRIES[:3])),
            "replaces": draw(st.lists(st.sampled_from(ACTS), max_size=2)),
        }
        for id in ACTS[: draw(st.integers(0, len(ACTS)))]
    ]


def states(raw_records):
    """Each record's position gives both its file's name and its time."""
    index, records = {}, []
    for position, raw in enumerate(raw_records):
        data = shape.read({"schema": "1", "time": f"20{position:02}-01-01", **raw}).data
        records.append(Record("default", data["id"], data["kind"], f"{position:02}", "", data))
        for key in lookup_keys(data):
            index.setdefault(key, []).append(records[-1])
    life = Lifecycle(lambda key: index.get(key, []))
    return {
        r.id: (life.state(r), life.outcome(r), life.retired(r))
        for r in records
        if r.family == "entry"
    }


def unsound(records):
    """The rule of the manual, as a plain fixed point."""
    found = {
        act["target"]
        for act in records
        if act["kind"] == "invalidation"
        and not any(
            act["id"] in other.get("replaces", ()) and other.get("target") == act["target"]
            for other in records
            if other is not act
        )
    }
    for _ in records:
        for record in records:
            cited = [text.split(":") for text in record.get("influences", ())]
            if any(role != "considered" and ref in found for _, role, ref in cited):
                found.add(record["id"])
    return found


@settings(max_examples=300)
@given(journals(), st.data())
def test_state_depends_on_the_set_of_files_not_on_their_order_or_times(records, data):
    found = states(records)
    assert states(data.draw(st.permutations(records))) == found
    assert {id for id, (state, _, _) in found.items() if state == "invalidated"} == unsound(records)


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
        assert lookup_keys(parsed["data"])
        assert (
            codec.parse_record(yaml_writer.dump(shape.as_written(parsed["data"])))["data"]
            == parsed["data"]
        )
    else:
        assert parsed["error"][0] >= 1 and parsed["error"][1]


ref_texts = st.lists(
    st.sampled_from(
        [
            *"/\\.:#~ \0\n-",
            "..",
            "::",
            "()",
            "src",
            "queue.py",
            "push",
            "L1",
            "7",
            "é",
            "C:",
            "://",
            ".git",
        ]
    ),
    min_size=1,
    max_size=8,
).map("".join)


@settings(max_examples=1500)
@given(ref_texts)
def test_a_path_that_stays_inside_has_no_way_up(ref):
    for target in refs.readings(ref):
        if not refs.leaves(target.path):
            assert not target.path.startswith("/")
            assert ".." not in target.path.split("/")


@settings(max_examples=15)
@given(st.lists(ref_texts.filter(str.strip), min_size=20, max_size=20))
def test_any_ref_gets_one_finding_and_the_same_in_each_mode(shared, cited):
    api = shared.api._in("refs")
    for path in (shared.path / ".journal/refs").glob("*"):
        path.unlink()
    api.record(
        "progress", id="p", note="n", influences=[f"codebase:decisive:{ref}" for ref in cited]
    )
    statuses = [finding["status"] for finding in api.decay()["findings"]]
    assert len(statuses) == len(cited)
    assert statuses == [finding["status"] for finding in api.decay(worktree=True)["findings"]]
    assert len(api.explain("p")["findings"]) == statuses.count("failing")
    with contextlib.suppress(UsageError):
        api.why(cited[0])


@pytest.mark.parametrize(
    "text",
    [
        "the token: rotated every night",
        "password = get_password2(user)",
        "token=$TOKEN_2024 and secret=<your-key-1>",
        "we use sk-learn-compatible-estimators-everywhere",
        "commit 0d9a41be77c3f2a85e6b1c04d7f9e2a3b8c56d10",
        "src/home/index.ts and https://example.com/Users/list",
        "Bearer authentication is required",
        "postgres://user:password@localhost and ssh://git@example.com:22/x",
        "GET /home/feed and /Users/{id}?active",
        "password: argon2id-hashed, token: sha256-hashed, secret=base64url",
        "lexer.rs:Token::Utf8String",
    ],
)
def test_ordinary_text_is_not_masked(text):
    assert Redactor("/nowhere").text(text) == text


@pytest.mark.parametrize(
    "secret",
    [
        "-----BEGIN RSA PRIVATE KEY-----\nMIIEow\nabc\n-----END RSA PRIVATE KEY-----",
        "sk-ant-api03-" + "Ab3" * 12,
        "sk-" + "a" * 48,
        "xoxb-" + "1234567890-abcdefghij",
        "eyJhbGciOiJIUzI1NiJ9." + "eyJzdWIiOiIxMjM0In0.dBjftJeZ4CVPmB92K27u",
        "github_pat_" + "1A" * 20,
        "AIza" + "x9" * 17 + "_",
    ],
)
def test_a_secret_is_masked_whole_and_only_once(secret):
    masked = Redactor("/nowhere").text(f"key: {secret} end")
    assert masked == "key: [REDACTED] end"
    assert not list(find_secrets(masked))
