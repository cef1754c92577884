"""Citations that are narrowed with `about`, from `record` to `reaffirm`."""

import shlex

import pytest

from tests.support.repos import decision, unsummarised

FILLER = "".join(f"        self.option_{n} = {n}\n" for n in range(25))
CLIENT = f"""\
MAX_HOPS = 20
TIMEOUT = 5


def same_origin(a, b):
    return a.host == b.host


class Client:
    def __init__(self, timeout=TIMEOUT, follow_redirects=False):
        self.timeout = timeout
        if same_origin(self.a, self.b):
            self.redirects = MAX_HOPS if follow_redirects else 0
{FILLER}"""
INIT = "c.py:Client.__init__"
ABOUT = f"{INIT} about redirect"
ENTRY = {"question": "Are redirects followed?", "chosen": "Not by default"}


def cite(repo, ref):
    repo.write({"c.py": CLIENT})
    repo.add(decision("d", ref, **ENTRY))
    repo.commit()
    return repo


def after(repo, old, new):
    repo.edit(old, new, "c.py")
    repo.commit(message="The edit")
    (finding,) = repo.findings()
    return finding


@pytest.mark.parametrize(
    ("old", "new", "reason", "changes"),
    [
        ("option_3 = 3", "option_3 = 4", "elsewhere", None),
        ("TIMEOUT = 5", "TIMEOUT = 6", "unchanged", None),
        ("self.timeout = timeout", "self.timeout = timeout  # no redirect", "unchanged", None),
        ("redirects=False", "redirects=True", "changed", ["signature"]),
        ("self.a, self.b", "self.a, self.a", "changed", ["body"]),
        ("option_3 = 3", "option_3 = redirect()", "changed", ["body"]),
        ("MAX_HOPS = 20", "MAX_HOPS = 2", "changed", ["value"]),
        ("redirects", "hops", "symbol-missing", None),
    ],
)
def test_only_the_pieces_count_in_any_clone(repo, old, new, reason, changes):
    finding = after(cite(repo, ABOUT), old, new)
    assert (finding["reason"], finding.get("changes")) == (reason, changes)
    assert unsummarised(repo.clone("cut", "--depth=1").findings()) == unsummarised([finding])


def test_a_helper_that_the_entry_cites_is_not_called_uncovered(repo):
    repo.write({"c.py": CLIENT})
    cited = [f"codebase:decisive:{ref}" for ref in (INIT, "c.py:same_origin")]
    caller, _ = repo.api.record("decision", influences=cited, **ENTRY)["pinned"]
    assert "helpers" not in caller


def test_record_says_what_it_pinned_and_what_it_did_not(repo):
    repo.write({"c.py": CLIENT})
    cited = [f"codebase:decisive:{ref}" for ref in (INIT, ABOUT, "c.py", "c.py:*")]
    result = repo.api.record("decision", influences=cited, **ENTRY)
    whole, narrow, bare, content = result["pinned"]
    assert whole == {
        "ref": INIT,
        "covers": "symbol",
        "path": "c.py",
        "symbol": "Client.__init__",
        "lines": [[10, 38]],
        "constants": ["TIMEOUT", "MAX_HOPS"],
        "helpers": ["same_origin"],
        "narrowTo": ABOUT,
    }
    assert (narrow["lines"], narrow["constants"]) == ([[10, 10], [12, 13]], ["MAX_HOPS"])
    assert narrow["quote"].endswith("self.redirects = MAX_HOPS if follow_redirects else 0")
    assert [each["covers"] for each in (narrow, bare, content)] == ["pieces", "presence", "content"]
    assert "schema: 3" in repo.read(result["path"])
    said = repo.decide("d", INIT, question=ENTRY["question"]).stdout
    assert "same_origin" in said and f"git journal reaffirm d --to '{ABOUT}' --note" in said


def test_an_about_that_matches_nothing_warns_with_the_nearest_names(repo):
    repo.write({"c.py": CLIENT})
    said = repo.decide("d", f"{INIT} about redirets").stderr
    assert "nothing in Client.__init__ holds redirets" in said and "did you mean redirects" in said
    assert repo.verdicts("--worktree") == [("failing", "symbol-missing")]


def test_quoted_lines_are_masked(repo):
    token = "ghp_" + "a1B2" * 9
    repo.write({"deploy.env": f"TOKEN={token}\n"})
    assert "masked" in repo.decide("d", "deploy.env:TOKEN").stderr
    repo.edit("TOKEN=", "export TOKEN=", "deploy.env")
    repo.run("reaffirm", "d")
    repo.commit()
    repo.edit("export ", "", "deploy.env")
    repo.run("reaffirm", "d", "--note", "n")
    assert all(b"TOKEN" in text and b"ghp_" not in text for text in repo.records().values())
    assert repo.verdicts("--worktree") == [("passing", "unchanged")]


def test_a_citation_can_be_narrowed_though_no_alarm_advises_it(repo):
    assert "narrowTo" not in after(cite(repo, INIT), "option_3 = 3", "option_3 = 4")
    repo.run("reaffirm", "d", "--to", ABOUT, "--note", "Only redirects matter")
    assert after(repo, "option_4 = 4", "option_4 = 5")["reason"] == "elsewhere"


def test_explain_shows_the_pieces_and_reaffirm_keeps_the_about(repo):
    after(cite(repo, ABOUT), "else 0", "else 1")
    culprit = repo.head()
    after(repo, "option_3 = 3", "option_3 = 4")
    (finding,) = repo.json("explain", "d")["findings"]
    assert (finding["commit"]["id"], finding["laterCommits"]) == (culprit, [])
    assert (
        "+            self.redirects = MAX_HOPS if follow_redirects else 1  ← cited"
        in finding["diff"]
    )
    assert "+        self.option_3 = 4\n" in finding["diff"]
    assert "follow_redirects else 0" in repo.clone("cut", "--depth=1").text("explain", "d")
    repo.run("reaffirm", "d", "--note", "n")
    assert after(repo, "option_4 = 4", "option_4 = 5")["reason"] == "elsewhere"


def test_why_knows_the_covered_lines_and_constants(repo):
    cite(repo, ABOUT)
    places = [1, 2, 10, 11, 12, 13, 20, "Client", "MAX_HOPS", "same_origin"]
    found = [place for place in places if repo.api.why(f"c.py:{place}")["entries"]]
    assert found == [1, 10, 12, 13, "Client", "MAX_HOPS"]


@pytest.mark.parametrize(
    ("old", "new", "changes"), [("= 3", "= 4", None), ("else 0", "else 1", ["body"])]
)
def test_it_is_followed_when_it_moves(repo, old, new, changes):
    cite(repo, ABOUT).commit({"c.py": None, "web/c.py": CLIENT.replace(old, new)})
    (finding,) = repo.findings()
    assert (finding["movedTo"], finding.get("changes")) == (f"web/{ABOUT}", changes)
    repo.run("reaffirm", "d", "--follow", "--note", "n")
    assert [(f["ref"], f["status"]) for f in repo.findings()] == [(f"web/{ABOUT}", "passing")]


def test_hooks_and_diff_see_the_pieces_and_the_constants(repo):
    cite(repo, ABOUT)
    for old, new, is_alarm in [("= 3", "= 4", False), ("MAX_HOPS = 20", "MAX_HOPS = 2", True)]:
        repo.edit(old, new, "c.py")
        repo.git("add", "-A")
        assert ("MAX_HOPS" in repo.run("hooks", "run", "pre-commit").stderr) == is_alarm
        repo.commit()
        assert len(repo.json("diff", "HEAD~1")["broken"]) == is_alarm


def test_the_word_may_be_part_of_a_heading_a_file_name_or_a_title(repo):
    text = "# All about retries\n\nWait a minute.\n\nGive up after three.\n"
    repo.write({"docs/a.md": text, "notes about x.md": text})
    heading = "docs/a.md#All about retries"
    refs = [heading, f"{heading} about minute", "notes about x.md", "docs about design"]
    repo.add(decision("d", *(f"document:decisive:{ref}" for ref in refs)))
    repo.commit()
    repo.commit({"docs/a.md": text.replace("three", "four")})
    assert [reason for _, reason in repo.verdicts()] == [
        "changed",
        "elsewhere",
        "present",
        "no-checker",
    ]


def test_an_about_that_was_added_by_hand_is_only_present_until_it_is_reaffirmed(repo):
    cite(repo, INIT).edit(f"ref: {INIT}", f"ref: {ABOUT}", ".journal/default/d.yaml")
    assert repo.verdicts() == [("passing", "present")]
    repo.run("reaffirm", "d", "--note", "n")
    assert after(repo, "else 0", "else 1")["status"] == "drifted"


def test_a_parameter_is_a_symbol(repo):
    cite(repo, "c.py:__init__.follow_redirects")
    assert after(repo, "timeout=TIMEOUT, ", "")["reason"] == "unchanged"
    assert after(repo, "=False", "=True")["changes"] == ["value"]
    assert after(repo, ", follow_redirects=True", "")["status"] == "failing"


def test_a_changed_constant_is_named_and_explained(repo):
    finding = after(cite(repo, INIT), "MAX_HOPS = 20", "MAX_HOPS = 2")
    assert (finding["constants"], finding["line"]) == (["MAX_HOPS"], 1)
    assert unsummarised(repo.clone("cut", "--depth=1").findings()) == unsummarised([finding])
    (explained,) = repo.json("explain", "d")["findings"]
    assert explained["diff"].endswith("@@ -1 +1 @@\n-MAX_HOPS = 20\n+MAX_HOPS = 2")
    assert explained["commit"]["subject"] == "The edit"
    assert "no longer defines MAX_HOPS" in after(repo, "MAX_HOPS = 2", "from x import *")["detail"]


def test_the_diff_of_pieces_is_that_of_their_symbol(repo):
    def body(first, last, gap):
        return f"def f():\n    hop({first})\n" + "    other()\n" * gap + f"    hop({last})\n"

    repo.write({"c.py": body(1, 2, gap=1)})
    repo.add(decision("d", "c.py:f about hop"))
    repo.commit()
    for source, expected in [
        (body(1, 4, gap=0), "@@ -1,4 +1,3 @@|def f():|hop(1)*|-other()|-hop(2)*|+hop(4)*"),
        ("def f():\n    other()\n", "@@ -1,4 +1,2 @@|def f():|-hop(1)*|other()|-hop(2)*"),
    ]:
        repo.commit({"c.py": source})
        (finding,) = repo.api.explain("d")["findings"]
        lines = finding["diff"].replace("    ", "").replace("  ← cited", "*").split("\n")[2:]
        assert "|".join(map(str.strip, lines)) == expected


@pytest.mark.parametrize(
    ("path", "code"),
    [
        ("a.py", "def f():\n    wait = 5\n    def run():\n        step(1)\n    go(run, wait)\n"),
        ("a.ts", "function f() { const wait = 5; const run = () => { step(1) }; go(run, wait) }"),
    ],
)
def test_a_piece_covers_the_values_that_it_reads_and_no_local_function(repo, path, code):
    repo.commit({path: code})
    repo.add(decision("d", f"{path}:f about go"))
    for old, new, reason in (("step(1)", "step(2)", "elsewhere"), ("= 5", "= 6", "changed")):
        repo.commit({path: code.replace(old, new)})
        assert repo.findings()[0]["reason"] == reason


def test_code_that_is_gone_is_redirected_before_it_is_dropped(repo):
    after(cite(repo, ABOUT), "redirects", "hops")
    start = f"git journal reaffirm d --ref '{ABOUT}'"
    for said in (repo.text("explain", "d"), repo.text("diff", "HEAD~1")):
        assert said.index(f"{start} --to REF ") < said.index(f"{start} --drop ")


@pytest.mark.parametrize("rule", ["value c.py:MAX_HOPS == 20", 'no text "a b" in c.py'])
def test_a_rule_in_place_of_a_ref_gets_the_commands_that_make_the_swap(repo, rule):
    said = cite(repo, ABOUT).run("reaffirm", "d", "--to", rule, "--note", "n", exit=2).stderr
    assert "is a rule" in said
    for line in said.splitlines()[1:]:
        repo.run(*shlex.split(line.partition("git journal ")[2]))
    assert [(f["ref"], f["reason"]) for f in repo.findings()] == [(rule, "holds")]


def test_another_about_of_the_same_symbol_is_not_the_same_code(repo):
    cite(repo, ABOUT)
    for about, is_same in [(" about timeout", False), (" about Redirects", True), ("", True)]:
        cited = [f"codebase:decisive:{INIT}{about}"]
        result = repo.api.record("decision", question=f"Q{about}", chosen="A", influences=cited)
        assert ("d" in [entry["id"] for entry in result["similar"]]) == is_same


@pytest.mark.parametrize(
    ("inside", "around", "chosen", "is_advised"),
    [(1, 0, "No", True), (15, 0, "No", False), (1, 15, "No", False), (1, 15, "A request", True)],
)
def test_a_word_of_the_question_is_advised_only_if_rare(repo, inside, around, chosen, is_advised):
    uses = "        self.send(request)\n"
    repo.write(
        {"c.py": f"{CLIENT}{uses * inside}    def other(self):\n{uses * around}        pass\n"}
    )
    entry = {"question": "Do requests allocate?", "chosen": chosen}
    result = repo.api.record("decision", influences=[f"codebase:decisive:{INIT}"], **entry)
    assert result["pinned"][0].get("narrowTo") == (f"{INIT} about request" if is_advised else None)


GO = """\
package p

var (
	safe     = regexp.MustCompile("[a-z]")
	networks = []net.IP{net.IPv4(0, 0, 0, 0)}
	swapped  = regexp.MustCompile("x")
	seen     = make(map[string]int)
	counter  = newCounter()
	unset    *regexp.Regexp
)

func f() { use(safe, networks, swapped, seen, counter, unset) }

func g(c *Config) {
	_, swapped = 1, safe // safe = nil
	seen[safe.String()] += 1
	counter.n++
	c.safe, c.all[safe] = nil, nil
	networks := 1
}
"""


def test_a_go_variable_that_is_never_assigned_counts_as_a_constant(repo):
    repo.write({"p.go": GO})
    cited = ["codebase:decisive:p.go:f"]
    (pinned,) = repo.api.record("decision", influences=cited, **ENTRY)["pinned"]
    assert pinned["constants"] == ["safe", "networks"]
    repo.commit()
    repo.commit({"p.go": GO.replace("a-z", "a-y")})
    assert [(f["status"], f["constants"]) for f in repo.findings()] == [("drifted", ["safe"])]


def test_the_name_of_its_class_is_not_advised(repo):
    repo.write({"c.py": f"{CLIENT}        Client.count += 1\n"})
    entry = {"question": "What is pooled?", "chosen": "Each client"}
    result = repo.api.record("decision", influences=[f"codebase:decisive:{INIT}"], **entry)
    assert "narrowTo" not in result["pinned"][0]
