"""The reader of TOML with lines agrees with tomllib."""

import tomllib

import pytest

from agent_journal.code.manifests.dependencies import MalformedManifest
from agent_journal.code.manifests.documents import read_toml
from agent_journal.code.source import SourceText


def plain(value):
    if isinstance(value.data, dict):
        return {key: plain(member) for key, member in value.data.items()}
    return list(map(plain, value.data)) if isinstance(value.data, list) else value.data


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
    assert plain(read_toml(SourceText(text.encode()))) == tomllib.loads(text)


@pytest.mark.parametrize(
    "text",
    [
        *("a", "a =", "a =\n1", "a = b", "a = 1 b = 2", "a = 1\na = 2", "a = [1 2]", "a = [,]"),
        *("[a]\n[a]", "a = 1\n[a.b]", "a = 1\n[[a]]", "[a", "a = {b = 1", 'a = "\\q"', 'a = """'),
    ],
)
def test_invalid(text):
    with pytest.raises(tomllib.TOMLDecodeError):
        tomllib.loads(text)
    with pytest.raises(MalformedManifest):
        read_toml(SourceText(text.encode()))
