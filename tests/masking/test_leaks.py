"""A secret in cited, violating or recorded text reaches no output and no file of the tool's."""

import random

import pytest

from tests.support import made_up_secrets

TYPED = ".journal/default/typed.yaml"
READS = [
    "show", "show typed", "show whole", "search deploy --all", "why app.py", "trace piece",
    "handshake", "coverage", "review", "validate", "decay --verbose", "decay --changed",
    "explain whole", "explain piece", "explain rule", "diff main", "scan",
]  # fmt: skip
REPORTS = ["markdown", "sarif", "github", "gitlab"]


def code(secret, padding, timeout):
    return (
        "def send(url):\n"
        f"    return get(url,{padding} verify=False, timeout={timeout}, password=\n"
        f'        "{secret}")\n'
        f'def login():\n    get(verify=False,{padding} password="{secret}", timeout={timeout})\n'
    )


def said_by(repo, *commands):
    for command in commands:
        done = repo.run(*command, exit=None)
        assert "No such" not in done.stderr
        yield command, done.stdout + done.stderr


@pytest.mark.parametrize("seed", range(4))
def test_a_planted_secret_shows_nowhere(repo, tmp_path, seed):
    chance = random.Random(seed)
    shape = chance.choice(["ghp_<b36>", "<b14>7", "sk-proj-<b90>", "<h32>"])
    old, new, typed = (made_up_secrets.make(shape, chance) for _ in range(3))
    # Texts are cut at many widths, and the secret is to lie across each of them in some run.
    padding = " a=1," * chance.randrange(0, 80, 1 + 10 * seed)
    repo.commit({"app.py": code(old, padding, 5), "README.md": f"`login()` has password={old}\n"})
    said = list(
        said_by(
            repo,
            ("record", "finding", f"It is password={old}", "--id=whole", "--cite=app.py:login"),
            ("record", "finding", "Waits", "--id=piece", "--cite=app.py:send about timeout"),
            ("record", "finding", "Slip", "--cite", f"app.py:send about {old[:-9]}".lower()[:20]),
            ("record", "constraint", "TLS", "--id=rule", "--rule=no text verify=False", "--accept"),
        )
    )
    repo.commit()
    repo.git("switch", "-qc", "work")
    claim = f"deploy{padding} password={typed}"
    repo.write({TYPED: f"schema: 3\nid: typed\nkind: finding\nclaim: {claim}\nnote: {claim}\n"})
    repo.write({TYPED + ".yaml": f"schema: 3\nid: bad\nkind: finding\ntier: {claim}\n"})
    repo.commit({"app.py": code(new, padding, 9)}, f"Use{padding} password={new}")
    reads = [(*read.split(), "--format", form) for read in READS for form in ("text", "json")]
    reads += [("diff", "main", "--format", form) for form in REPORTS]
    reads += [("digest",), ("site", "--out", tmp_path / "site"), ("rule", "no text timeout")]
    said += said_by(repo, *reads, ("reaffirm", "whole", "piece", "--note=Fine"))
    (repo.path / TYPED).unlink()
    (repo.path / (TYPED + ".yaml")).unlink()
    said += said_by(repo, ("search", "deploy", "--all"))

    folders = (repo.path / ".journal", repo.path / ".git/journal", tmp_path / "site")
    files = [path for folder in folders for path in folder.rglob("*") if path.is_file()]
    said += [(path, path.read_text("latin-1")) for path in files]
    pieces = [each[at : at + 8] for each in (old, new, typed) for at in range(4, len(each) - 7)]
    assert [where for where, text in said if any(piece in text for piece in pieces)] == []
    assert sum("[REDACTED]" in text for _, text in said) > 10


def test_a_filtered_file_is_never_quoted(repo):
    repo.git("config", "filter.crypt.clean", "cat")
    text = "def pay():\n    return board_only + 1\n"
    repo.commit({".gitattributes": "pay.py filter=crypt\n", "pay.py": text})
    repo.decide("d", "pay.py:pay", "pay.py:pay about return")
    repo.commit()
    repo.commit({"pay.py": text.replace("1", "2")})
    assert [status for status, _ in repo.verdicts()] == ["drifted"] * 2
    commands = ("explain", "d"), ("diff", "HEAD~"), ("reaffirm", "d", "--note=Fine")
    assert not any("board_only" in text for _, text in said_by(repo, *commands))
    assert not any(b"board_only" in content for content in repo.records().values())


def test_an_amendment_leaves_typed_text_that_only_looks_like_a_secret(repo):
    claim = "claim: The example is password=" + "hunter2x\n"
    repo.commit({TYPED: f"schema: 3\nid: typed\nkind: finding\n{claim}"})
    assert "[REDACTED]" in repo.entry("typed")["claim"]
    repo.run("amend", "typed", "--subject", "docs")
    assert claim in repo.read(TYPED)


def test_a_typed_rule_with_a_secret_is_damage_until_the_config_allows_it(repo):
    token = made_up_secrets.make("ghp_<b36>", random.Random(0))
    repo.seed()
    repo.commit({TYPED: f"schema: 3\nid: typed\nkind: progress\nnote: N\nrules: no text {token}\n"})
    (damage,) = repo.json("decay", exit=1)["damage"]
    assert token not in damage["message"]
    digest = next(word for word in damage["message"].split() if word.startswith("sha256:"))
    repo.commit({".journal/config.yaml": f"allowed_secrets: ['{digest}']\n"})
    assert repo.verdicts() == [("passing", "holds")]


@pytest.mark.parametrize(
    ("line", "is_cut"),
    [
        ("claim: As in PR #412, never main", True),
        ("claim: C\nevidence:\n- solid #fff", True),
        ("claim: C\nrationale: #412 says so", True),
        ("claim: In C#, as in PR #412", True),
        ("claim: As in PR\n  #412, never main", True),
        ("claim: |\n  As in PR\n  #412, in C# and #413", False),
        ("claim: 'As in PR #412'", False),
        ("claim: |\n  As in PR #412", False),
        ("claim: C # a comment on #412\n# see #413", False),
    ],
)
def test_text_that_yaml_cuts_at_a_hash_gets_a_warning(repo, line, is_cut):
    repo.commit({TYPED: f"schema: 3\nid: typed\nkind: finding\n{line}\n"})
    for command in ("validate", "decay"):
        assert ("follows ' #'" in repo.run(command, "--format", "text").stderr) == is_cut


def test_damage_that_a_hash_causes_names_it(repo):
    repo.commit({TYPED: "schema: 3\nid: typed\nkind: finding\nclaim: #412 says so\n"})
    said = repo.run("validate", "--format", "text", exit=1).stdout
    assert "missing claim; YAML takes what follows ' #'" in said


def test_the_hash_of_a_pinned_constant_is_no_secret(repo):
    repo.commit({"a.py": "FTP_PASSWORD = None\n\n\ndef f():\n    return FTP_PASSWORD\n"})
    repo.run("record", "finding", "Anonymous", "--id", "d", "--cite", "a.py:f")
    assert "FTP_PASSWORD " in (repo.path / ".journal/default/d.yaml").read_text()
    assert repo.api.validate()["valid"]
