"""Pins, graded drift and moves, through the real command."""

import re

import pytest

from tests.support.repos import (
    BACKOFF,
    BACKOFF_CODE,
    PUSH,
    QUEUE,
    RENAMED,
    WITHOUT_BACKOFF,
    decision,
    unsummarised,
)


def after(project, ref, files):
    """The finding for `ref` once `files` are committed over it."""
    project.add(decision("d", ref))
    project.commit()
    project.commit(files)
    return project.findings()[0]


def test_every_spelling_of_a_ref_pins_the_same_symbol(project):
    tails = [
        ":RetryQueue.push",
        "::RetryQueue::push",
        "#RetryQueue.push",
        ":push()",
        ":9",
        "#L8-L9",
    ]
    assert project.decide("d", *(f"src/queue.py{tail}" for tail in tails)).stderr == ""
    cited = project.entry("d")["influences"]
    assert all(citation["pin"] == cited[0]["pin"] for citation in cited)
    assert cited[0]["pin"]["symbol"] == "RetryQueue.push"
    assert cited[4]["ref"] == PUSH
    assert "whole file" in project.decide("d-2", "src/queue.py:2").stderr


def test_an_ambiguous_name_is_refused_with_the_candidates(project):
    project.add(decision("d-before", "src/queue.py:push"))
    project.commit({"src/queue.py": QUEUE + "class Stack:\n    def push(self): ...\n"})
    assert "RetryQueue.push, Stack.push" in project.decide("d", "src/queue.py:push", exit=2).stderr
    assert project.verdicts() == [("passing", "unchanged")]


@pytest.mark.parametrize(
    ("ref", "old", "new", "changes"),
    [
        (PUSH, "self, item", "self, item, at=0", ["signature"]),
        (PUSH, "    def push", "    @locked\n    def push", ["signature"]),
        (PUSH, "item):", "item: Item) -> None:", ["annotations"]),
        (PUSH, ">=", ">", ["body"]),
        (PUSH, "item):\n        if", "item, *, hard):\n        if hard and", ["signature", "body"]),
        ("src/queue.py:SLOTS", "256", "512", ["value"]),
        (PUSH, "if len(self.items) >= SLOTS:", "if (len( self.items ) >= SLOTS):  # full", None),
        (PUSH, "60", "90", None),
        (PUSH, "\n", "\r\n", None),
        (PUSH, "def backoff(attempt):", "def backoff(attempt:", None),
        (BACKOFF, "SLOTS = 256", "SLOTS = [256,", None),
    ],
)
def test_drift_is_graded(project, ref, old, new, changes):
    finding = after(project, ref, {"src/queue.py": QUEUE.replace(old, new)})
    assert finding["status"] == ("drifted" if changes else "passing")
    assert (finding.get("changes"), finding["method"]) == (changes, "syntax")


def test_a_class_says_which_members_changed(project):
    edited = QUEUE.replace("pop(0)", "pop()").replace("def drain", "def flush")
    finding = after(project, "src/queue.py:RetryQueue", {"src/queue.py": edited})
    assert finding["members"] == ["RetryQueue.push", "RetryQueue.flush", "RetryQueue.drain"]


def test_a_name_that_lives_on_in_a_comment_or_a_call_is_gone(project):
    finding = after(project, BACKOFF, {"src/queue.py": WITHOUT_BACKOFF + "# backoff\nbackoff(1)\n"})
    assert (finding["status"], finding["reason"]) == ("failing", "symbol-missing")


def test_a_method_whose_name_lives_on_as_an_attribute_is_gone(project):
    edited = QUEUE.replace("def drain(self, send):", "def reset(self):\n        self.drain = True")
    finding = after(project, "src/queue.py:RetryQueue.drain", {"src/queue.py": edited})
    assert (finding["status"], finding["reason"]) == ("failing", "symbol-missing")


def test_a_symbol_that_an_unclosed_definition_swallows_is_not_called_gone(project):
    source = "begin\nrequire 'x'\nclass A\n  def f\n    1\n  end\nend\nrescue LoadError\nend\n"
    project.write({"a.rb": source})
    finding = after(project, "a.rb:A.f", {"a.rb": source.replace("class", "def half\nclass")})
    assert finding["status"] in ("passing", "not-checkable")


def test_a_changed_symbol_is_drifted_even_if_it_no_longer_parses(project):
    finding = after(project, BACKOFF, {"src/queue.py": QUEUE.replace("60) +", "60 + +* ,, =")})
    assert (finding["status"], finding["unparsed"]) == ("drifted", True)
    assert project.clone("cut", "--depth=1").verdicts() == [("drifted", "changed")]


def test_code_that_never_parsed_still_drifts(project):
    broken = QUEUE.replace("60) +", "60 + +* ,, =")
    after(project, BACKOFF, {"src/queue.py": broken})
    assert "--ref" in project.run("reaffirm", "d", "--note", "n", exit=2).stderr
    assert "does not parse" in project.run("reaffirm", "d", "--note", "n", "--ref", BACKOFF).stderr
    project.commit({"src/queue.py": broken.replace("2**", "3**")})
    assert project.clone("cut", "--depth=1").verdicts() == [("drifted", "changed")]


def test_a_living_citation_never_drifts_and_can_fail(project):
    project.decide("d", BACKOFF, more=["--living", BACKOFF])
    project.commit()
    project.commit({"src/queue.py": QUEUE.replace("60", "90")})
    assert project.findings()[0]["reason"] == "living"
    project.commit({"src/queue.py": WITHOUT_BACKOFF})
    assert project.findings()[0]["status"] == "failing"


def test_the_config_ignores_a_kind_of_change(project):
    typed = QUEUE.replace("attempt):", "attempt: int):")
    files = {"src/queue.py": typed, ".journal/config.yaml": "ignore_changes: annotations\n"}
    assert after(project, BACKOFF, files)["reason"] == "ignored-change"
    project.commit({"src/queue.py": typed.replace("60", "90")})
    assert project.findings()[0]["changes"] == ["body"]


@pytest.mark.parametrize(
    ("ref", "old", "cosmetic", "real"),
    [
        (
            "p.toml:project.python",
            '[project]\npython = "3.11"\n',
            "project = { python = '3.11' }\n",
            '[project]\npython = "3.12"\n',
        ),
        ("p.json:a.b", '{"a": {"b": [1]}}', '{"z": 0,\n "a": {"b": [ 1 ]}}', '{"a": {"b": [2]}}'),
        ("p.yaml:a.b", "a:\n  b: x\n", "a: {b: 'x'}  # c\n", "a:\n  b: y\n"),
        (
            "document:decisive:p.md#retry-policy",
            "# Retry policy\nUp to 3.\n# B\n",
            "# Retry policy\n\nUp to\n3.\n# C\n",
            "# Retry policy\nUp to 5.\n",
        ),
    ],
    ids=["toml", "json", "yaml", "markdown"],
)
def test_keys_and_headings(project, ref, old, cosmetic, real):
    name = re.search(r"p\.\w+", ref)[0]
    project.write({name: old})
    assert after(project, ref, {name: cosmetic})["status"] == "passing"
    project.commit({name: real})
    assert project.findings()[0]["status"] == "drifted"
    project.commit({name: None})
    assert project.findings()[0]["status"] == "failing"


def test_other_languages_are_searched_as_whole_words(project):
    project.write({"q.jl": "function push(x) return 1 end\n"})
    finding = after(project, "q.jl:push", {"q.jl": "function push( x ) return 1 end\npop = 2\n"})
    assert (finding["status"], finding["method"]) == ("passing", "text")
    project.commit({"q.jl": "function push_all() end # unpush\n"})
    assert [(f["status"], f["method"]) for f in project.findings()] == [("failing", "text")]


def test_without_a_fitting_pin_only_presence_is_checked(project):
    project.add(decision("d", PUSH, BACKOFF))
    project.edit("ref: " + PUSH, "ref: src/queue.py:drain", ".journal/default/d.yaml")
    project.edit("ref: " + BACKOFF, "ref: src/queue.py:nothing", ".journal/default/d.yaml")
    assert project.verdicts() == [("passing", "present"), ("failing", "symbol-missing")]


def test_code_and_its_record_may_both_be_uncommitted(project):
    project.edit("60", "90")
    project.write({"new.py": "X = 1\n"})
    project.decide("d", BACKOFF, "new.py", PUSH)
    pending = ("not-checkable", "uncommitted")
    assert project.verdicts() == [pending, pending, ("passing", "unchanged")]
    project.git("add", ".journal")
    assert [s for s, _ in project.verdicts("--staged")] == ["drifted", "failing", "passing"]
    project.git("commit", "-qm", "the record alone")
    assert [s for s, _ in project.verdicts()] == ["drifted", "failing", "passing"]
    project.commit()
    assert {s for s, _ in project.verdicts()} == {"passing"}


def test_a_pin_of_another_version_is_read_again_or_else_drifts(project):
    project.add(decision("d", PUSH, BACKOFF))
    name = ".journal/default/d.yaml"
    project.commit({name: re.sub(r"fingerprint: '.*?'", "fingerprint: v0:old", project.read(name))})
    project.commit({"src/queue.py": QUEUE.replace("60", "90")})
    assert project.verdicts() == [("passing", "unchanged"), ("drifted", "changed")]
    cut = project.clone("cut", "--depth=1")
    assert cut.verdicts() == [("drifted", "changed")] * 2
    assert "may be cosmetic" in cut.text("decay")


@pytest.mark.parametrize(
    ("ref", "code", "tag"),
    [  # The tags of tree-sitter-php 0.25.3 and tree-sitter-c-sharp 0.25.2.
        ("a.php:wait", "<?php\nfunction wait() { return 60; }\n", "394e62"),
        ("a.cs:A.Wait", "class A { int Wait() { return 60; } }\n", "f26b5c"),
    ],
)
def test_a_pin_outlives_a_patch_release_of_its_grammar(repo, ref, code, tag):
    path, name = ref.partition(":")[0], ".journal/default/d.yaml"
    repo.commit({path: code})
    repo.add(decision("d", ref))
    repo.commit({name: re.sub(r"(v\d:)\w{6}\.", rf"\g<1>{tag}.", repo.read(name))})
    repo.commit({path: code.replace("{ ", "{\n")})
    assert repo.clone("same", "--depth=1").verdicts() == [("passing", "unchanged")]
    repo.commit({path: code.replace("60", "90")})
    repo.clone("changed", "--depth=1").run("decay", "--fail-on", "drifted", exit=3)


MOVES = {
    "to another file": (
        BACKOFF,
        {"src/queue.py": WITHOUT_BACKOFF, "w.py": BACKOFF_CODE},
        "w.py:backoff",
    ),
    "renamed": (BACKOFF, {"src/queue.py": WITHOUT_BACKOFF + RENAMED}, "src/queue.py:delay"),
    "both": (BACKOFF, {"src/queue.py": WITHOUT_BACKOFF, "w.py": RENAMED}, "w.py:delay"),
    "its class renamed": (
        PUSH,
        {"src/queue.py": QUEUE.replace("RetryQueue", "Ring")},
        "src/queue.py:Ring.push",
    ),
    "its file renamed": (
        PUSH,
        {"src/queue.py": None, "lib/q.py": QUEUE + "X = 1\n"},
        "lib/q.py:RetryQueue.push",
    ),
    "a constant": (
        "src/queue.py:SLOTS",
        {"src/queue.py": QUEUE[11:], "w.py": "SLOTS = 256\n"},
        "w.py:SLOTS",
    ),
    "a file": ("src/queue.py", {"src/queue.py": None, "lib/q.py": QUEUE}, "lib/q.py"),
    "a folder": ("src", {"src/queue.py": None, "lib/queue.py": QUEUE}, "lib"),
    "an equal value elsewhere": ("a.py:DAY", {"a.py": "", "z.py": "TTL = 60 * 60 * 24\n"}, None),
    "two look-alikes": (
        BACKOFF,
        {"src/queue.py": WITHOUT_BACKOFF, "a.py": BACKOFF_CODE, "b.py": BACKOFF_CODE},
        None,
    ),
    "a mere namesake": (
        BACKOFF,
        {"src/queue.py": WITHOUT_BACKOFF, "a.py": "def backoff(n):\n    return n\n"},
        None,
    ),
    "a trivial look-alike": (
        "src/queue.py:SLOTS",
        {"src/queue.py": QUEUE.replace("SLOTS", "PORT")},
        None,
    ),
}


@pytest.mark.parametrize("name", MOVES)
def test_a_move_is_found_without_the_old_blob_and_never_guessed(project, name):
    ref, files, destination = MOVES[name]
    if ref == "a.py:DAY":
        project.commit({"a.py": "DAY = 60 * 60 * 24\n"})
    finding = after(project, ref, files)
    assert (finding["status"], finding.get("movedTo")) == ("failing", destination)
    assert (finding["reason"] == "moved") == bool(destination or name == "two look-alikes")
    assert finding.get("namesake") == ("a.py:backoff" if name == "a mere namesake" else None)
    assert project.clone("cut", "--depth=1").findings() == [finding]


@pytest.mark.parametrize(
    ("body", "destination"), [("_local.stack.pop()", "a.py:g"), ("pass", None)]
)
def test_a_small_function_is_followed_within_its_file(project, body, destination):
    project.write({"a.py": f"def f():\n    {body}\n"})
    finding = after(project, "a.py:f", {"a.py": f"def g():\n    {body}\n"})
    assert finding.get("movedTo") == destination


@pytest.mark.parametrize("twin", [{"old.py": BACKOFF_CODE}, {"src/queue.py": QUEUE + RENAMED}])
def test_a_twin_that_was_always_there_is_no_destination(project, twin):
    project.commit(twin)
    remaining = project.read("src/queue.py").replace(BACKOFF_CODE, "")
    finding = after(project, BACKOFF, {"src/queue.py": remaining})
    assert (finding["reason"], finding.get("movedTo")) == ("symbol-missing", None)


def test_a_twin_that_was_written_with_the_original_is_no_destination(project):
    project.write({"a.py": BACKOFF_CODE, "b.py": RENAMED})
    finding = after(project, "a.py:backoff", {"a.py": None})
    assert finding["reason"] == "file-missing" and "movedTo" not in finding


def test_a_member_follows_its_renamed_class(project):
    source = (
        "class Foo { static Foo of() { return new Foo(); } int f(int a) { return a * 2 + 1; } }"
    )
    project.write({"Foo.java": source})
    renamed = {"Foo.java": None, "Bar.java": source.replace("Foo", "Bar")}
    assert after(project, "Foo.java:Foo.of", renamed)["movedTo"] == "Bar.java:Bar.of"


ONE_NOTE = "# T\n## A\n### Notes\nMine.\n## B\n"
TWO_NOTES = ONE_NOTE + "### Notes\nTheirs.\n"


@pytest.mark.parametrize(
    ("ref", "old", "new", "status"),
    [
        ("d.md#notes", ONE_NOTE, TWO_NOTES, "passing"),
        ("d.md#notes", ONE_NOTE, TWO_NOTES.replace("Mine", "Ours"), "drifted"),
        ("d.md:A.Notes", TWO_NOTES, ONE_NOTE, "passing"),
        ("d.md:A.Notes", TWO_NOTES, ONE_NOTE.replace("Mine", "Ours"), "drifted"),
        ("d.md:B.Notes", TWO_NOTES, ONE_NOTE, "failing"),
    ],
)
def test_another_heading_with_the_same_text_changes_nothing(project, ref, old, new, status):
    project.write({"d.md": old})
    assert after(project, ref, {"d.md": new})["status"] == status
    if status == "drifted":
        assert "+Ours." in project.run("reaffirm", "d", "--note", "n").stdout
        assert project.verdicts() == [("passing", "unchanged")]


def test_a_file_that_was_renamed_and_edited_is_followed_with_history(project):
    project.add(decision("d", BACKOFF, "src/queue.py"))
    project.commit({"src/queue.py": None, "lib/ring.py": QUEUE.replace("60", "90")})
    symbol, file = project.findings()
    assert (symbol["movedTo"], symbol["changes"]) == ("lib/ring.py:backoff", ["body"])
    assert file["movedTo"] == "lib/ring.py"


def test_verdicts_survive_squash_rebase_and_a_shallow_clone(project):
    project.git("switch", "-qc", "topic")
    project.edit("60", "90")
    project.add(decision("d", PUSH, BACKOFF, "src/queue.py:RetryQueue.drain", "src/queue.py:SLOTS"))
    project.commit()
    project.edit("pop(0)", "pop()")
    project.edit("def drain", "def flush")
    project.edit("SLOTS = 256\n", "")
    project.commit()
    expected = project.findings()
    assert [f["reason"] for f in expected] == ["changed", "unchanged", "moved", "symbol-missing"]

    project.git("switch", "-q", "main")
    project.commit({"other.txt": "x"})
    project.git("rebase", "-q", "main", "topic")
    assert project.findings() == expected
    project.git("switch", "-q", "main")
    project.git("merge", "-q", "--squash", "topic")
    project.commit()
    for clone in (project.clone("squashed", "--single-branch"), project.clone("cut", "--depth=1")):
        assert unsummarised(clone.findings(fresh=True)) == unsummarised(expected)


def test_a_finding_that_passes_says_where_its_code_is(project):
    def places():
        return [(f["status"], f["path"], f.get("line")) for f in project.findings()]

    def expected(*lines):
        paths = ["src/queue.py"] * 4 + ["src"]
        return [("passing", *place) for place in zip(paths, [*lines, 1, None], strict=True)]

    project.decide("d", PUSH, f"{PUSH} about append", "src/queue.py:backoff", "src/queue.py", "src")
    project.commit()
    assert places() == expected(7, 10, 17)
    # Older pins have no line, and a typed ref has no pin.
    path = project.entry("d")["path"]
    older, count = re.subn(r",\s*line: '\d+'", "", project.read(path))
    project.commit({path: re.sub(r"(backoff)\n +pin: .*", r"\1", older)})
    assert (count, places()) == (3, expected(7, 10, 17))
    project.commit({"src/queue.py": "import os\n" + QUEUE})
    assert places() == expected(8, 11, 18)
