"""A file's text without its comments."""

import subprocess
import sys
import tomllib
from pathlib import Path
from random import Random

import pytest

from agent_journal.code import outline
from agent_journal.code.comments import decoded, without_comments
from tests.code.cases import SAMPLES

FILES = tomllib.loads(Path(__file__).with_name("comments.toml").read_text(encoding="utf-8"))


def only_blanks(content, text):
    pairs = zip(decoded(content), text, strict=True)
    return all(new == old or (new == " " and old != "\n") for old, new in pairs)


@pytest.mark.parametrize("path", FILES)
def test_comments_go_and_code_stays_where_it_was(path):
    content = FILES[path].encode()
    text, unsure, _ = without_comments(path, content)
    assert (text.count("gone"), text.count("kept")) == (0, FILES[path].count("kept")), text
    assert only_blanks(content, text)
    assert not unsure


@pytest.mark.parametrize("language", SAMPLES)
def test_each_language_keeps_its_symbols_without_its_comments(language):
    path, content = SAMPLES[language]["path"], SAMPLES[language]["source"].encode()
    text, unsure, _ = without_comments(path, content)
    assert not unsure
    assert set(outline(path, text.encode()).names()) == set(outline(path, content).names())


@pytest.mark.parametrize(
    ("path", "source"),
    [
        ("a.py", '# gone\ndef f(:\n    a = "open # kept\ndef g():\n    # gone\n'),
        ("a.py", 'def f():\n    kept = = 1\ndef g():\n    """gone"""\n'),
        ("a.py", 'def f():\n    """open\ndef g():\n    """Text."""\n    kept()\n    """More."""\n'),
        ("a.js", "// gone\nconst a = 'https://kept\n/* kept\n"),
        ("a.yaml", "# gone\na: [1\nb: 'c # kept'\n"),
        ("a.yaml", "- " * 300 + "kept\n"),
        ("a.kts", 'group "me"\n\napply(plugin = "a")\n// kept\nkept()\n'),
        ("a.c", "// gone\n/* kept\n"),
        ("a.toml", '# gone\na = """\n# kept\n'),
        ("a.sql", "-- gone\nselect 'kept\n-- kept\n"),
        ("a.html", "<!-- gone --><!-- kept"),
        ("a.md", "<!-- gone -->\n\n<!-- kept"),
    ],
    ids=lambda value: value[:20],
)
def test_what_is_in_doubt_stays_code(path, source):
    text, unsure, _ = without_comments(path, source.encode())
    assert (text.count("gone"), text.count("kept"), unsure) == (0, source.count("kept"), True)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "latin-1"])
@pytest.mark.parametrize("path", ["a.py", "Makefile"])
def test_encodings_and_line_ends(path, encoding):
    content = "a = 'é' # é\r\nb".encode(encoding)
    assert decoded(content) == "a = 'é' # é\nb\n"
    assert without_comments(path, content)[:2] == ("a = 'é'    \nb\n", False)


def test_binary_files_have_no_text_and_a_stray_nul_makes_none_binary():
    for binary in (b"a\0b", b"\x89PNG\r\n\x1a\n\0" + b"a" * 500, b"a" * 9000 + bytes(200)):
        assert decoded(binary) is None
    assert decoded(b"a = 1\n" * 50 + b"b = '\0'\n").endswith("'\0'\n")


@pytest.mark.parametrize("path", FILES)
def test_damage_never_moves_the_text(path):
    random, source = Random(path), FILES[path]
    for _ in range(20):
        start, stop = sorted(random.choices(range(len(source)), k=2))
        content = (source[:start] + random.choice(["", "é", "\\"]) + source[stop:]).encode()
        assert only_blanks(content, without_comments(path, content).text)


def test_decoding_loads_no_parser():
    code = (
        "import sys; from agent_journal.code.comments import decoded; decoded(b'a');"
        "print({'tree_sitter', 'markdown_it'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def test_a_wall_of_python_comments_is_read_like_a_few():
    wall, quoted = "    # gone\n" * 30_000, "# kept\n" * 1500
    source = f'def f(a):\n    a += 1\n{wall}    return a\n\nTEXT = """\n{quoted}"""\n'
    text, unsure, _ = without_comments("a.py", source.encode())
    assert (text.count("gone"), text.count("kept"), unsure) == (0, 1500, False)
