"""The readers of configuration formats agree with the libraries, and say when text is malformed."""

import tomllib

import pytest

from agent_journal.code.data import ParseError, json, parse_go_mod, toml
from agent_journal.code.data.json import load_json


def load_toml(text):
    return toml.parse(text).plain()


@pytest.mark.parametrize(
    "text",
    [
        "",
        'a = """\n"x" \\\n  y""""\nb = \'\'\'\\\'\'\'\nc = ""\n',
        'a . "b.c" = "\\u00e9#" # comment\n\'\' = -1_000\n1.2 = [1e3, true, [], {}]',
        "[[a]]\nb = 1\n[a.c]\nd = 2\n[[a]]\n[[a.e]]\n",
        "[ a.b ]\n[a]\nc = [ # comment\n 1, # comment\n]",
    ],
)
def test_valid(text):
    assert load_toml(text) == tomllib.loads(text)


@pytest.mark.parametrize(
    "text",
    [
        *("a", "a =", "a =\n1", "a = b", "a = 1 b = 2", "a = 1\na = 2", "a = [1 2]", "a = [,]"),
        *("a = {b=1}\n[a.c]", "a = {b=1}\na.c = 2", "a = [{b=1}]\n[a.c]"),
        *("[a]\n[a]", "a = 1\n[a.b]", "a = 1\n[[a]]", "[a", "a = {b = 1", 'a = "\\q"', 'a = """'),
    ],
)
def test_invalid(text):
    with pytest.raises(tomllib.TOMLDecodeError):
        tomllib.loads(text)
    with pytest.raises(ParseError):
        load_toml(text)


def test_toml_1_1_as_windows_saves_it():
    text = '\ufeffa = {\r\n  b = "\\e\\x41", # why\r\n  c = 07:30,\r\n}\r\nd = [true]'
    assert load_toml(text) == {"a": {"b": "\x1bA", "c": "07:30"}, "d": [True]}


def test_json_may_have_comments_and_trailing_commas():
    text = '\ufeff{"a": "//", /* b */ "c": [1,], // d\n}'
    assert load_json(text) == {"a": "//", "c": [1]}
    with pytest.raises(ParseError, match="line 1 is not valid JSON"):
        load_json(text, comments=False)


@pytest.mark.parametrize("text", ["", "[]", "{,}", '{"a": NaN}', "{} /*", "[" * 100_000], ids=len)
def test_malformed_json_is_no_empty_object(text):
    with pytest.raises(ParseError):
        load_json(text)


def test_json_with_places():
    text = '{"a":\n [1,\n {"b": null}]}'
    document = json.parse(text)
    assert document.plain() == load_json(text)
    assert [item.line for item in document.at("a").items()] == [2, 3]
    assert json.json_members(text, 0) == [("a", 1, 7, len(text) - 1)]


def test_go_mod():
    assert list(parse_go_mod('go 1.24\r\nreplace (\r\n"a"=>../b // why\r\n)')) == [
        ("go", ["1.24"], 1, ""),
        ("replace", ["a", "=>", "../b"], 3, "// why"),
    ]
    with pytest.raises(ParseError, match="line 2"):
        list(parse_go_mod("go 1\nuse (\n"))
