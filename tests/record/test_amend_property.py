"""However an entry's file is laid out, `amend` keeps every comment, unknown key and pin."""

import itertools
import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from ruamel.yaml import YAML

from tests.support.repos import BACKOFF, PUSH, QUEUE, Repo, decision
from tests.support.texts import texts

FILE = ".journal/default/d.yaml"
DRAIN = "src/queue.py:RetryQueue.drain"
WORDS = st.sampled_from(["Redis", "3.10", "no", "a # b", "it's: so", "two\nlines", "é 😀"])
UNKNOWN = st.dictionaries(
    st.sampled_from(["owner", "x-links", "reviewed by"]),
    st.recursive(
        WORDS,
        lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.just("key"), inner),
        max_leaves=3,
    ),
    max_size=2,
)
CHANGES = st.fixed_dictionaries(
    {},
    optional={
        "question": texts,
        "subject": WORDS,
        "rejected": st.lists(texts, min_size=1, max_size=2),
        "cite": st.lists(st.sampled_from([PUSH, DRAIN, "#12"]), min_size=1, max_size=2),
        "living": st.just(PUSH),
        "rules": st.just("no import redis"),
        "remove": st.lists(st.sampled_from(["Kafka", BACKOFF]), min_size=1, unique=True),
        "unset": st.just("rationale"),
    },
).filter(bool)


class Typist:
    """Writes YAML in any of the ways that people do, with numbered comments all over it."""

    def __init__(self, random):
        self._random = random
        self._numbers = itertools.count()

    def file(self, tree):
        text = self._comment_line(0) + self._pick("", "---\n") + self._mapping(tree, 0)
        text += self._comment_line(0)
        return self._pick(text, text.rstrip("\n")).replace("\n", self._pick("\n", "\r\n"))

    def _pick(self, *choices):
        return self._random.choice(choices)

    def _line_end(self):
        return self._pick("\n", "\n", f"  # comment {next(self._numbers)}.\n")

    def _comment_line(self, indent):
        return self._pick("", "", "\n", f"{' ' * indent}# comment {next(self._numbers)}.\n")

    def _mapping(self, tree, indent):
        return "".join(
            f"{self._comment_line(indent)}{' ' * indent}{key}:{self._value(value, indent)}"
            for key, value in self._random.sample(list(tree.items()), len(tree))
        )

    def _value(self, value, indent):
        is_text, inner = isinstance(value, str), indent + self._pick(2, 4)
        style = self._pick("flow", "block", "block", "plain") if value else "flow"
        if is_text and style == "block" and self._pick(True, False):
            lines = "".join(f"{' ' * inner}{line}\n" for line in value.split("\n"))
            return f" |-{self._line_end()}{lines}"
        if is_text and style != "flow" and re.fullmatch(r"\w[\w ./:?-]*\w", value):
            return f" {value}{self._line_end()}" if ": " not in value else f' "{value}"\n'
        if is_text or style == "flow":
            return f" {json.dumps(value, ensure_ascii=False)}{self._line_end()}"
        if isinstance(value, dict):
            return self._line_end() + self._mapping(value, inner)
        dash = self._pick(indent, inner) or 0
        return self._line_end() + "".join(self._item(item, dash) for item in value)

    def _item(self, item, indent):
        start = f"{self._comment_line(indent)}{' ' * indent}-"
        if isinstance(item, dict) and item and self._pick(True, True, False):
            return f"{start} {self._mapping(item, indent + 2).lstrip()}"
        return start + self._value(item, indent + 1)


def read(text):
    """By another reader than the tool's own. Every scalar is text."""
    return YAML(typ="base", pure=True).load(text)


def comments(text):
    return sorted(re.findall(r"# comment \d+\.", text))


@pytest.fixture(scope="module")
def drifted(tmp_path_factory):
    """A repository, and its entry, whose code has changed: a pin made anew would differ."""
    repo = Repo.create(tmp_path_factory.mktemp("amend") / "repo").seed()
    repo.add(decision("d", PUSH, BACKOFF, rejected=["Redis", "Kafka"], rationale="Memory"))
    repo.commit({"src/queue.py": QUEUE.replace("pop(0)", "pop()").replace("60", "90")})
    return repo, read(repo.read(FILE))


@settings(max_examples=40)
@given(st.randoms(use_true_random=True), UNKNOWN, UNKNOWN, CHANGES)
def test_amend_keeps_every_comment_unknown_key_and_pin(drifted, random, outer, inner, changes):
    repo, recorded = drifted
    push, backoff = recorded["influences"]
    old = recorded | outer | {"influences": [push | inner, backoff]}
    before = Typist(random).file(old)
    assert read(before) == old
    repo.write({FILE: before})

    repo.api.amend("d", **changes)

    after = repo.records()[FILE].decode()
    new, removed = read(after), changes.get("remove", ())
    assert comments(after) == comments(before)
    asked = {*changes, changes.get("unset"), "influences", "rejected", "schema"}
    assert {k: new[k] for k in new.keys() - asked} == {k: old[k] for k in old.keys() - asked}
    staying = [push | inner | ({"living": "true"} if "living" in changes else {})]
    staying += [backoff] * (BACKOFF not in removed)
    assert new["influences"][: len(staying)] == staying
    added = {citation["ref"] for citation in new["influences"][len(staying) :]}
    assert added == {*changes.get("cite", ())} - {PUSH}
    assert all(new[key] == changes[key] for key in ("question", "subject") if key in changes)
    rejected = {"Redis", "Kafka"} - {*removed} | {*changes.get("rejected", ())}
    assert set(new["rejected"]) == rejected
    assert ("rationale" in new, "rules" in new) == ("unset" not in changes, "rules" in changes)
