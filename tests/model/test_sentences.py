import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agent_journal.model import sentences
from agent_journal.model.globs import Scope
from agent_journal.model.sentences import Closed, Comparison, Day, FileRule, Written, invalid_reason

PARSED = {
    "no import src/web flask in src/core except src/core/compat.py": FileRule(
        "import", "no", ("src/web", "flask"), Scope(("src/core",), ("src/core/compat.py",))
    ),
    "no import * but os sys": FileRule("import", "no", ("*",), Scope(), ("os", "sys")),
    'text "Copyright  us" in every **/*.py with comments': FileRule(
        "text", "every", ("Copyright  us",), Scope(("**/*.py",)), (), True
    ),
    'no text log("x")': FileRule("text", "no", ('log("x")',), Scope()),
    "no text don't": FileRule("text", "no", ("don't",), Scope()),
    "no text “a b”": FileRule("text", "no", ("a b",), Scope()),
    "text 'in' in 'my folder'": FileRule("text", "some", ("in",), Scope(("my folder",))),
    r"no match \bprint\(": FileRule("match", "no", (r"\bprint\(",), Scope()),
    "no import expect": FileRule("import", "no", ("expect",), Scope()),
    'no import jest "expect"': FileRule("import", "no", ("jest", "expect"), Scope()),
    "no path *.pem except a.pem": FileRule("path", "no", ("*.pem",), Scope(("*.pem",), ("a.pem",))),
    "no import ignore between indirectly in a ignoring types ignoring tests": FileRule(
        "import",
        "no",
        ("ignore", "between"),
        Scope(("a",), (), ("tests", "types")),
        indirectly=True,
    ),
    "layers a > b | c except d": FileRule(
        "layers",
        "no",
        ("a", "b", "c"),
        Scope(("a", "a.*", "b", "b.*", "c", "c.*"), ("d",)),
        ranks=(0, 1, 1),
    ),
    "no cycle in a ignoring types": FileRule("cycle", "no", (), Scope(("a",), (), ("types",))),
    "change a.py:f needs b c": FileRule(
        "change", "no", ("a.py:f",), Scope(("a.py",)), needs=("b", "c")
    ),
    "value a.py:T < b.py:L": Comparison("value", "a.py:T", "<", "b.py:L"),
    "value a.py:T == False": Comparison("value", "a.py:T", "==", Written(False, "False")),
    "value a.py:T >= 1_000": Comparison("value", "a.py:T", ">=", Written(1000, "1_000")),
    'value a.py:T != "5"': Comparison("value", "a.py:T", "!=", Written("5", "5")),
    "value a.py:T == db.local:5432": Comparison(
        "value", "a.py:T", "==", Written("db.local:5432", "db.local:5432")
    ),
    "version a.toml:v >= 3.10": Comparison("version", "a.toml:v", ">=", Written(3.1, "3.10")),
    "date 2027-02-28": Day("2027-02-28"),
    "closed owner/repo#12": Closed("owner/repo#12"),
}


@pytest.mark.parametrize("sentence", PARSED)
def test_a_sentence_means(sentence):
    assert sentences.validated(sentence, under_until=None) == PARSED[sentence]


@pytest.mark.parametrize(
    ("sentence", "advice"),
    [
        ("no imports flask in src", "did you mean: no import flask in src"),
        ("no imprt flask", "did you mean: no import flask"),
        ("No import flask", "did you mean: no import flask"),
        ("never import flask", "did you mean: no import flask"),
        ("no import flask from src", "did you mean: no import flask in src"),
        ("no import flask IN src", "did you mean: no import flask in src"),
        ("no import flask, django", "did you mean: no import flask django"),
        ("no import flask or django", "did you mean: no import flask django"),
        ("no import flask in src exept x", "did you mean: no import flask in src except x"),
        ("no path *.{pem,key}", "did you mean: no path *.pem *.key"),
        (r"no path src\old", "did you mean: no path src/old"),
        ("no text import os in src", 'did you mean: no text "import os" in src'),
        ("no text `eval(`", 'did you mean: no text "eval("'),
        ('no text "a b in src', 'did you mean: no text "a b" in src'),
        ("no import a in b transitively", "did you mean: no import a in b indirectly"),
        ("no import a ignore types", "did you mean: no import a ignoring types"),
        ("no import a ignoring types and tests", "did you mean: no import a ignoring types tests"),
        ("no import a ignoring typos", "ignoring must be followed by tests or types"),
        ("no text a ignoring types", "ignoring must be followed by tests;"),
        ("import a indirectly", "'indirectly' does not belong there"),
        ("layers a>b|c", "did you mean: layers a > b | c"),
        ("layer a -> b", "did you mean: layers a > b"),
        ("layers a b > c", "the nearest form is: layers GLOB > GLOB"),
        ("layers a < b", "one glob must stand between"),
        ("layers a > b > a", "'a' stands there twice"),
        ("layers a >", "> needs a path or a glob"),
        ("no cycle between src", "'src' is one part"),
        ("no circular imports in src", "did you mean: no cycle in src"),
        ("cycle in src", "did you mean: no cycle in src"),
        ("no cycle src", "the nearest form is: no cycle in|between"),
        ("change a requires b", "did you mean: change a needs b"),
        ("change a needs", "needs needs a path"),
        ("value a.py:T = 5", "did you mean: value a.py:T == 5"),
        ("value a.py:T<=5", "did you mean: value a.py:T <= 5"),
        ("value a.py:T < soon", "the nearest form is: value PATH:NAME OP OTHER"),
        ("value a.py < 5", "write it as PATH:NAME"),
        ("no value a.py:T == 5", "value does not take no"),
        ("version a.toml:v >= latest", "'latest' is no version"),
        ("no import in src", "import needs a name"),
        ("no import flask in", "in needs a path or a glob"),
        ("no text in src", "what text looks for is missing"),
        ("no import flask in ../other", "not a path from the repository's root"),
        ("nothing in core may import web", "the nearest form is: [no] import NAME"),
        ("be nice", "a rule reads like: no import flask in src/core"),
        ("no match (a", "the pattern is refused: missing )"),
        (r"no match (a)\1", "the pattern is refused"),
        ("no match x*", "matches the empty text"),
        ("no match (((a{99}){99}){99})", "the pattern is refused"),
        ("date 2027-02-30", "is not a day"),
        ("date 2027-01-01", "only under until"),
        ("no text " + "a" * 2000, "longer than 2,000"),
    ],
)
def test_a_slip_is_refused_with_the_nearest_form(sentence, advice):
    assert advice in invalid_reason(sentence, under_until=False)


pieces = st.one_of(
    st.sampled_from(
        [*sentences.FORMS, *sentences.KEYWORDS, *sentences.OPERATORS, "no", "comments"]
    ),
    st.sampled_from(["a.py:X", "src/**", "1.2", "0x", "1e999", '"', "'a", "b'", "[", "\\", "#1"]),
    st.sampled_from(["|", "a>b", "src/*", "between", "needs", "tests", "types", "ignore"]),
    st.text(max_size=6),
)
starts = st.sampled_from(["", *sentences.FORMS, *(f"no {form}" for form in sentences.FORMS)])


@settings(max_examples=1500)
@given(starts, st.lists(pieces, max_size=7))
def test_any_words_are_a_rule_or_are_refused_with_advice_that_is_one(start, words):
    sentence = " ".join([start, *words])
    why = invalid_reason(sentence, under_until=None)
    if why is None:
        rule = sentences.parse(sentence)
        if isinstance(rule, FileRule):
            assert all(name.strip() for name in rule.wanted)
            assert rule.wanted or rule.subject == "cycle"
            assert rule.scope.covers("src/a.py") in (True, False)
    elif "; did you mean: " in why and not why.endswith("…"):
        assert invalid_reason(why.rpartition("; did you mean: ")[2], under_until=None) is None
    else:
        assert "the nearest form is: " in why or "a rule reads like: " in why
