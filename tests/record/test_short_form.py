"""`record` in one line: fields by position, `--cite`, `--inherit`, and what it says back."""

import json

import pytest

from tests.support.repos import BACKOFF, PUSH, QUEUE, decision, ruled

SHORT = ("record", "decision", "Which item goes?", "The oldest")


def cited(repo, id):
    return [(c["type"], c["role"], c["ref"]) for c in repo.entry(id)["influences"]]


def refs(repo, id):
    return [ref for _, _, ref in cited(repo, id)]


@pytest.mark.parametrize(
    "words",
    [
        ["decision", "Q", "A"],
        ["--kind", "decision", "Q", "A"],
        ["decision", "A", "--question", "Q"],
        ["decision", "--chosen", "A", "Q", "--kind", "decision"],
    ],
)
def test_the_kind_and_its_required_fields_go_by_position(repo, words):
    assert repo.run("record", "--id", "d", *words).stdout == "recorded d\n"
    assert (repo.entry("d")["question"], repo.entry("d")["chosen"]) == ("Q", "A")


@pytest.mark.parametrize(
    ("words", "lesson"),
    [
        (["decison", "Q", "A"], "did you mean decision?"),
        (["decision", "Q"], 'git journal record decision "QUESTION" "CHOSEN"'),
        (["constraint", "No", "broker"], "1 argument too many, from 'broker'"),
        (["constraint", "S", "--chosen", "A"], "statement (required), origin, scope, expiry"),
        (["assumption", "A", "--why", "W"], "assumed (required), if-wrong, checked, rationale"),
        (["progress", "N", "--influence", "src/queue.py:push"], "TYPE:ROLE:REF"),
        (["progress", "N", "--influence", "src/queue.py"], "--cite REF needs no type"),
        (["progress", "N", "--anchor", "HEAD"], "an anchor is TYPE:REF"),
        (["progress", "N", "--cite", " "], "--cite needs a ref"),
        (["progress", "N", "--inherit"], "add --supersedes ID"),
        (["progress", "N", "--inherit", "--supersedes", "d"], "no record has the id d"),
        (["progress", "N", "--from", "-"], "--from takes whole records"),
    ],
)
def test_an_error_teaches_the_right_form(repo, words, lesson):
    assert lesson in repo.run("record", *words, exit=2).stderr
    assert repo.records() == {}


def test_a_rationale_that_was_a_free_key_still_reads(repo):
    typed = "schema: 1\nid: p\nkind: progress\nnote: n\nrationale: [one, two]\n"
    repo.write({".journal/default/p.yaml": typed})
    assert "unknown key 'rationale'" in repo.run("validate").stderr
    repo.api.amend("p", note="m")
    assert repo.read(".journal/default/p.yaml") == typed.replace("note: n", "note: m")


def test_the_type_of_a_citation_follows_from_its_ref(project):
    project.write({"OPS-1": "", "docs/plan.md": "# 12\n\nText\n", "own/repo/a.txt": ""})
    project.add(decision("old"), {"kind": "tool_result", "id": "run", "tool": "pytest"})
    types = {
        PUSH: "codebase",
        f"{BACKOFF} about jitter": "codebase",
        "OPS-1": "codebase",
        "docs/plan.md#12": "codebase",
        "src/later.py": "codebase",
        "old": "journal",
        "d-on-another-branch": "journal",
        "run": "tool_result",
        "https://example.com/a:b#c": "url",
        "#12": "ticket",
        "own/repo#12": "ticket",
        "OPS-7": "ticket",
    }
    project.api.record("progress", "n", id="p", cite=list(types))
    assert cited(project, "p") == [(kind, "decisive", ref) for ref, kind in types.items()]
    assert project.entry("p")["influences"][1]["pin"]["about"] == "jitter"
    project.api.record("progress", "n", id="q", cite=["person:Ada", "url:considered:x"])
    assert cited(project, "q") == [("person", "decisive", "Ada"), ("url", "considered", "x")]


def test_a_ref_that_is_both_a_path_and_an_id_is_not_guessed_at(project):
    project.add(decision("src"))
    assert "./src or journal:decisive:src" in project.run(*SHORT, "--cite", "src", exit=2).stderr


def test_cite_and_living_start_from_where_one_stands(project):
    flags = ("--cite", "queue.py:backoff", "--living", BACKOFF)
    project.run(*SHORT, "--id", "d", *flags, cwd="src")
    (influence,) = project.entry("d")["influences"]
    assert (influence["ref"], influence["living"]) == (BACKOFF, True)


def test_cite_changed_takes_what_really_changed_and_code_before_tests(project):
    project.commit({"old.py": "def moved():\n    return 1\n"})
    project.edit("pop(0)", "pop()")
    project.edit("2**attempt", "2 ** attempt")
    new_class = "class Store:\n    def put(self):\n        pass\n"
    project.write({"a/test_a.py": "def test_it():\n    pass\n", "src/store.py": new_class})
    project.write({"old.py": None, "new.py": "def moved():\n    return 1\n"})
    project.write({"package-lock.json": '{"a": 1}', "notes.txt": "x"})
    project.git("add", "src/store.py")
    project.run(*SHORT, "--id", "d", "--cite-changed", "--cite", "queue.py:push", cwd="src")
    assert refs(project, "d") == ["src/queue.py:push", "src/store.py:Store", "a/test_a.py:test_it"]


def test_cite_changed_stops_at_ten_and_says_when_there_is_nothing(project):
    assert "has changed no symbol" in project.run(*SHORT, "--cite-changed").stderr
    project.write({"many.py": "".join(f"N{n} = {n}\n" for n in range(12))})
    said = project.run(*SHORT, "--id", "d", "--cite-changed").stderr
    assert "not many.py:N10, many.py:N11" in said
    assert refs(project, "d") == [f"many.py:N{n}" for n in range(10)]


def test_inherit_starts_from_what_reaffirmations_left(project):
    old = decision("old", PUSH, BACKOFF, "README.md", "person:considered:Ada")
    old |= {"rules": ["no text pop in src"], "until": ["date 2001-01-01", "date 2999-01-01"]}
    project.api.record_many([old], accept=True)
    project.commit()
    project.api.reaffirm("old", "n", ref=BACKOFF, to="src/queue.py:SLOTS")
    project.api.reaffirm("old", "n", ref="README.md", drop=True)
    project.commit({"src/queue.py": QUEUE.replace("append", "insert"), "src/src/queue.py": ""})
    done = project.run(*SHORT, "--id", "new", "--supersedes", "old", "--inherit", cwd="src")
    assert done.stderr == "warning: not inherited, since it has come true: until date 2001-01-01\n"
    assert refs(project, "new") == [PUSH, "src/queue.py:SLOTS", "Ada"]
    assert project.entry("new")["until"] == ["date 2999-01-01"]
    reasons = ["unchanged", "unchanged", "unverifiable", "known-violations", "not-due"]
    assert [reason for _, reason in project.verdicts()] == reasons


def test_superseding_does_not_offer_a_broken_rule_or_code_that_is_gone(project):
    project.commit({"gone.py": "def f():\n    return 1\n"})
    project.add(decision("old", "gone.py:f", BACKOFF, rules=["no import redis"]))
    project.commit({"gone.py": "import redis\n"})
    said = project.run(*SHORT, "--id", "new", "--supersedes", "old").stderr
    assert said.startswith(f"warning: left behind with old: {BACKOFF}; ")


def test_superseding_says_what_is_left_behind_and_how_to_take_it_over(project):
    project.add(decision("old", PUSH, BACKOFF, rules=["no import redis"]))
    flags = ("--id", "new", "--supersedes", "old", "--cite", "src/queue.py:push")
    assert project.run(*SHORT, *flags).stderr == (
        f"warning: left behind with old: {BACKOFF}, rule 'no import redis'; "
        "to take that over: git journal amend new --inherit\n"
    )
    project.run("amend", "new", "--inherit")
    assert refs(project, "new") == ["src/queue.py:push", BACKOFF]
    assert project.entry("new")["rules"] == ["no import redis"]


def test_a_rule_is_quoted_as_it_was_written(project):
    rule = r'no match "\bsleep\(" in src'
    project.add(decision("old", rules=[rule]))
    assert f"rule '{rule}';" in project.run(*SHORT, "--supersedes", "old").stderr
    assert f"'{rule} in' is no rule" in project.run(*SHORT, "--rule", f"{rule} in", exit=2).stderr


def test_similar_entries_are_live_and_on_the_same_code_or_titled_alike(project):
    title = "Which item does a full queue drop?"
    project.add(
        decision("both", PUSH, question=title),
        decision("title", question="What does the full queue drop"),
        decision("symbol", "src/queue.py:push"),
        decision("class", "src/queue.py:RetryQueue"),
        decision("neighbour", BACKOFF, "src", question="Which item does a cache keep?"),
        decision("retired", PUSH, question=title),
        decision("replaced", PUSH, question=title, supersedes=["retired"]),
        decision("premise", PUSH),
    )
    flags = ("--cite", PUSH, "--cite", "premise", "--supersedes", "replaced")
    result = project.json("record", "decision", title, "A", *flags, "--format", "json")
    assert [(e["id"], e["sameTitle"], e["sameCode"]) for e in result["similar"]] == [
        ("both", True, [PUSH]),
        ("title", True, []),
        ("symbol", False, ["src/queue.py:push"]),
        ("class", False, ["src/queue.py:RetryQueue"]),
    ]
    done = project.run("record", "progress", "\x1b[2J", "--id", "p", "--cite", BACKOFF)
    assert "similar  neighbour" in done.stderr and "similar" not in done.stdout
    assert "git journal amend p --supersedes neighbour" in done.stderr


def test_a_constraint_that_nothing_checks_gets_a_rule_suggested(project):
    def suggested(statement, **fields):
        return project.api.record("constraint", statement, **fields)["suggestedRule"]

    assert suggested("Never import `flask` here", cite="src") == "no import flask in src"
    assert suggested("Never call `eval()`", cite="src") == "no call eval in src"
    assert suggested("Do not read `os.environ`", cite="src") == "no use os.environ in src"
    assert suggested("We add no dependencies") == "no dependency NAME"
    assert suggested("No circular imports") == "no cycle in FOLDER"
    assert suggested("Imports go down the layers") == "layers UPPER > LOWER"
    assert suggested("A change of the API needs a note") == "change REF needs GLOB"
    assert suggested("The queue is bounded", cite=PUSH) is None
    assert suggested("No broker", rules=ruled("c", "no import redis")["rules"]) is None
    said = project.run("record", "constraint", "Be kind", "--id", "c", "--cite", "README.md").stderr
    assert "git journal amend c --rule 'no text TEXT in README.md'" in said


def test_from_can_answer_in_json(repo):
    done = repo.record_all([decision("d")], "--format", "json")
    assert json.loads(done.stdout)["records"][0]["id"] == "d"


@pytest.mark.parametrize(
    ("words", "offered"),
    [
        ("record dec", "decision"),
        ("record --cite ''", "README.md my\\ notes.md src/"),
        ("record --cite src/queue.py : Retry", "RetryQueue RetryQueue.push RetryQueue.drain"),
        ("amend d --cite = src/queue.py : pu", "push"),
        ("record --cite d-", "d-old"),
        ("record --cite nowhere/a.py : f", ""),
    ],
)
def test_bash_completes_kinds_paths_symbols_and_ids(project, words, offered):
    """The words are as bash cuts them."""
    project.add(decision("d-old"))
    project.write({"my notes.md": "", "ignored.py": "", ".gitignore": "ignored.py\n"})
    script = f"""
        eval "$(agent-journal completion bash)"
        COMP_WORDS=(git journal {words}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
        COMP_WORDBREAKS=' :='; _git_journal; echo "${{COMPREPLY[@]}}"
    """
    assert project.call("bash", "-c", script).stdout == f"{offered}\n"


@pytest.mark.parametrize(
    ("command", "meant"),
    [
        (("rule", "no import redis in srx"), "src"),
        (("why", "srx"), "src"),
        (("scan", "guides"), "guide"),
        (("scan", "READNE.md"), "README.md"),
    ],
)
def test_a_short_name_or_a_folder_gets_its_near_match(project, command, meant):
    project.commit({"guide/start.md": "# Start\n"})
    done = project.run(*command, exit=None)
    assert f"did you mean {meant}?" in done.stderr
