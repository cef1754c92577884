"""What `about` covers in each language, and what code reads and calls."""

import random
import re
import tomllib
from pathlib import Path

import pytest

from agent_journal.code import outline
from agent_journal.code.fingerprint import changes
from agent_journal.code.symbols import Wanted
from tests.code.cases import SAMPLES

MARKED = tomllib.loads(Path(__file__).with_name("pieces.toml").read_text(encoding="utf-8"))
CODE = [path for path, sample in MARKED.items() if "calls" in sample]
# Changing one of these makes other syntax, and not just another token.
KEYWORDS = re.compile(
    r"f|if|elif|elsif|elseif|else|unless|for|foreach|in|of|as|range|while|do|done|then|fi|end|"
    r"switch|match|when|case|esac|break|try|catch|except|with|raise|throw|return|new|def|fn|fun|"
    r"func|function|class|struct|enum|package|const|constexpr|static|final|private|let|var|val|"
    r"export|define|ifdef|endif|php|TEXT"
)


def excerpt(path, source, text="vary", symbol="f"):
    found = outline(path, source.encode())
    (name,) = found.resolve(symbol) if symbol else [""]
    return found.interior.excerpt(name, Wanted(text))


def changed(path, before, after, text="vary", symbol="f"):
    old, new = (excerpt(path, source, text, symbol) for source in (before, after))
    return changes(old.fingerprint, new.fingerprint) if new else "gone"


def unmarked(source):
    return re.sub("[«»]", "", source)


@pytest.mark.parametrize("path", MARKED)
def test_each_token_of_a_piece_or_a_guard_is_caught_and_no_other(path):
    source, wrong = MARKED[path]["source"], []
    for token in re.finditer(r"\w+", source):
        if not KEYWORDS.fullmatch(token[0]):
            head = source[: token.end()]
            edited = unmarked(f"{head}{1 if token[0].isdigit() else 'q'}{source[token.end() :]}")
            is_caught = changed(path, unmarked(source), edited) != ()
            if is_caught != (head.count("«") > head.count("»")):
                wrong.append((head.count("\n") + 1, token[0], is_caught))
    assert wrong == []


@pytest.mark.parametrize("language", SAMPLES)
def test_edits_outside_the_lines_of_an_excerpt_pass_and_its_hits_are_caught(language):
    path, source, rng = SAMPLES[language]["path"], SAMPLES[language]["source"], random.Random(4)
    tokens = [t for t in re.finditer(r"\b(?:[a-z]{4,}|\d+)\b", source) if t[0] != "class"]
    tried = 0
    for text in rng.sample(sorted({t[0] for t in tokens if t[0].isalpha()}), 8):
        if (found := excerpt(path, source, text, "")) is None:
            continue
        assert changed(path, source, re.sub(f"(?i)({text})", r"\1q", source), text, "") != ()
        for number in (token for token in tokens if token[0].isdigit()):
            line = source.count("\n", 0, number.start()) + 1
            if not any(first <= line <= last for first, last in found.spans):
                edited = f"{source[: number.end()]}1{source[number.end() :]}"
                assert changed(path, source, edited, text, "") == (), (text, line)
                tried += 1
    assert tried


@pytest.mark.parametrize("path", CODE)
def test_the_constants_that_a_symbol_reads_and_the_names_that_it_calls(path):
    found = outline(path, unmarked(MARKED[path]["source"]).encode())
    (name,) = found.resolve("f")
    assert sorted(found.interior.constants(name, None)) == sorted(MARKED[path]["reads"])
    assert sorted(found.interior.calls(name)) == sorted(MARKED[path]["calls"])


IF = "def f(a):\n    if a:\n        vary(1)\n    else:\n        rest(2)\n"
QUERY = "f { @media (min-width: 1px) and (hover) { color: vary; top: 0 } }"
ITEMS = "<r><f><size>1</size><header>Vary 2</header></f></r>"
SET = 'function f(a) { if (a) { set("Vary", 1) } rest(2) }'


@pytest.mark.parametrize(
    ("path", "before", "old", "new", "expected"),
    [
        ("a.py", IF, "vary(1)", "vary( 0x1 )  # same", ()),
        ("a.py", IF, "    else:\n        rest(2)\n", "", ()),
        ("a.py", IF, "    if a:", "    first()\n    if a:", ()),
        ("a.py", IF, "if a:", "if not a:", ("body",)),
        ("a.py", IF, "if a:", "while a:", ("body",)),
        (
            "a.py",
            IF,
            "vary(1)\n    else:\n        rest(2)",
            "pass\n    else:\n        vary(1)",
            ("body",),
        ),
        ("a.py", IF, "rest(2)", "vary(2)", ("body",)),
        ("a.py", IF, "f(a)", "f(a, vary=0)", ("signature",)),
        ("a.py", IF, "vary(1)", "pass  # vary", "gone"),
        ("a.py", IF, "vary(1)", "vary(1,, 2)", ("body",)),
        ("a.py", IF, "rest(2)", "rest(2,, 3)", ()),
        (
            "a.py",
            "def f():\n    if vary:\n        a()\n",
            "a()\n",
            "a()\n        b(,,)\n",
            ("body",),
        ),
        ("a.py", "def f(vary: int): ...", "int", "str", ("annotations",)),
        ("a.py", "@cache(vary=1, n=2)\ndef f(): ...", "n=2", "n=3", ()),
        ("a.py", "@cache(vary=1, n=2)\ndef f(): ...", "vary=1", "vary=3", ("body",)),
        ("a.py", "f = dict(vary=1, n=2)", "vary=1", "vary=3", ("value",)),
        ("a.py", "def f(): [g(vary=1) for x in xs if ok]", "if ok", "if no", ("body",)),
        ("a.js", SET, 'set("Vary", 1)', "set(\n'Vary', 1,\n);", ()),
        ("a.js", SET, "if (a) { set", "if (a) { rest() } else { set", ("body",)),
        ("a.js", SET, "if (a) {", "{", ("body",)),
        ("a.js", "const f = a ? g({vary}) : 0", "g({vary}) : 0", "0 : g({vary})", ("value",)),
        ("a.c", "#define f(x) do { \\\n vary(x); /* a */ \\\n} while (0)\n", "/* a */", "", ()),
        (
            "a.c",
            "#define f(x) do { \\\n vary(x); \\\n} while (0)\n",
            "vary(x)",
            "vary(1)",
            ("body",),
        ),
        (
            "a.yaml",
            "f: {vary: 1, b: {vary: 2}}",
            "vary: 1, b: {vary: 2}",
            "b: {vary: 2}, vary: 1",
            (),
        ),
        ("a.yaml", "d: &d {vary: 1}\nf: {<<: *d, b: 2}", "vary: 1", "vary: 2", ("value",)),
        ("a.css", QUERY, "top: 0", "top: url(../a) /* vary */ 0", ()),
        ("a.css", QUERY, ": 1px) and", ":1px)\n  and", ()),
        ("a.css", QUERY, "1px", "2px", ("body",)),
        ("a.xml", ITEMS, "<size>1", "<size>2", ()),
        ("a.xml", ITEMS, "Vary 2", "Vary 3", ("body",)),
        ("a.xml", ITEMS, "<header>Vary 2</header>", "<!-- Vary -->", "gone"),
        ("a.vue", f"<script>{SET}</script>", "rest(2)", "rest(3)", ()),
        ("a.vue", f"<script>{SET}</script>", "if (a)", "if (b)", ("body",)),
        ("a.md", "# f\nSet the Vary\nheader.\n", "the Vary\nheader", "the\nVary header", ()),
    ],
)
def test_pieces_that_change_come_or_go(path, before, old, new, expected):
    assert before.count(old) == 1
    assert changed(path, before, before.replace(old, new)) == expected


@pytest.mark.parametrize(
    ("source", "text", "is_held"),
    [
        ("def f():\n    import a", "port", False),
        ("def f():\n    raise A", "raise", True),
        ("def f(): g(size = 1)", "SIZE=1", True),
        ("def f(): g('two  words')", '"two words"', True),
        ("def f(): g('ÉTÉ')", "été", True),
        ("def f(): g(1)  # g(2)", "g(2)", False),
        ("def f(): 1", "f", False),
    ],
)
def test_what_holds_a_text(source, text, is_held):
    assert (excerpt("a.py", source, text) is not None) == is_held


def test_an_imported_name_is_covered_without_the_others_of_its_line():
    for path, line in [("a.py", "from m import vary, b"), ("a.ts", "import { vary, b } from 'm'")]:
        assert changed(path, line, line.replace(" b", " b, c"), symbol="") == ()
        assert changed(path, line, re.sub(r"\bm\b", "n", line), symbol="") == ("body",)


@pytest.mark.parametrize("path", CODE)
def test_every_parameter_is_a_symbol_but_is_not_listed(path):
    source = unmarked(MARKED[path]["source"])
    found = outline(path, source.encode())
    if path not in ("a.sh", "a.tsx"):
        (name,) = found.resolve("f.vary")
        assert found.symbol(name).kind == "parameter"
        assert found.symbol(name).fingerprint.startswith("v2:")
        other = outline(path, source.replace("url", "address").encode())
        assert other.symbol(name).fingerprint == found.symbol(name).fingerprint
    assert found.resolve("vary") == found.resolve("f.absent") == []


@pytest.mark.parametrize(
    ("path", "source"),
    [
        ("a.js", "function f() { if (a) vary(); " + "else if (a) vary(); " * 2000 + "}"),
        ("a.py", "def f():\n    if a: pass\n" + "    elif b: vary()\n" * 300),
        ("a.py", "f = " + "vary + " * 3000 + "1"),
        ("a.py", "f = g(" + "vary, " * 3000 + ")"),
        (
            "a.yaml",
            "a0: &a0 [vary]\n"
            + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(60))
            + "f: [*a60]",
        ),
    ],
    ids=["else if", "elif", "sum", "arguments", "aliases"],
)
def test_long_and_deep_code_is_covered_to_its_end(path, source):
    head, _, tail = source.rpartition("vary")
    assert changed(path, source, f"{head}varying{tail}") != ()
