"""How two values compare, and a version with a range, a list or an image."""

import pytest

FILES = {
    "package.json": '{"engines": {"node": ">18"}, "dependencies": {"a": "*", "b": "^1.2"}}',
    "pyproject.toml": """[project]
requires-python = ">=3.8,!=3.8.*"
dependencies = ["numpy>=1.20", "six", "Django>=4.2,<5",
  "x>=1; os_name=='nt'", "x>=3; os_name!='nt'"]
""",
    "Cargo.toml": '[package]\nrust-version = "1.70"\n[dependencies]\ntokio = {version = "1.35"}\n',
    "libs.versions.toml": '[versions]\nv = "4.1"\n[libraries]\na = { version.ref = "v" }\n',
    "requirements.txt": "django>=4.2\nsix\n",
    "ci.yml": 'python: ["3.10", 3.12]\nnode: [18, latest]\nwait: 90s\ndebug: ${DEBUG}\n',
    "Dockerfile": "FROM python:3.12-slim AS build\nFROM python:3.10\nENV DEBUG=True\n",
    "Gemfile": 'ruby "3.2.1"\ngem "rails", "~> 7.1", require: false\n',
    "pom.xml": "<project><parent><version>3.1</version></parent></project>",
    "a.props": "<Project><PropertyGroup><Sign>true</Sign></PropertyGroup></Project>",
    "a.properties": "wait=PT30S\n",
    "a.js": "const A = {n: 1, ...b}\nconst B = {...b, n: 1}\nconst C = {o: {n: 1}, ...b}\n",
    "b.go": 'package a\nvar N = 1\nvar M = 1\nfunc init() {\n f(&N, "n")\n M, x = 2, 2\n}\n',
    "c.py": "A = 1\nB = 1\nfor x, A in y:\n    print([B for B in x])\n",
    "c.sh": "A=1\nB=1\nC=1\nD=1\nread -r A\n((B++))\nfor C in a; do read -p $D x; done\n",
    "c.js": "let A = 1\nfor (A of b) {}\nconst B = {n: 1, [k]: 2}\nconst C = {[k]: 2, n: 1}\n",
    ".python-version": "3.10\n",
    "a.go": "package a\nconst Wait = 90 * time.Second\nconst Lease = 2 * time.Minute\n",
}
REASONS = {
    "holds": """
        version Gemfile:ruby >= 3.2
        version Gemfile:rails < 8
        version pom.xml:parent >= 3
        value c.py:B == 1
        value c.sh:D == 1
        value c.js:C.n == 1
        version package.json:dependencies.b != 2
        value a.props:Project.PropertyGroup.Sign == true
        value a.properties:wait == 30s
        value a.js:B.n == 1
        version package.json:engines.node >= 19
        version package.json:engines.node < 20
        version package.json:dependencies.b < 2
        version lowest package.json:dependencies.a < 2
        version highest pyproject.toml:django < 5
        version pyproject.toml:project.requires-python == 3.9
        version pyproject.toml:project.requires-python < 3.10
        version pyproject.toml:dependencies.x >= 1
        version Cargo.toml:tokio >= 1.35
        version Cargo.toml:rust-version <= 1.70
        version libs.versions.toml:libraries.a == 4.1
        version requirements.txt:Django >= 4.2
        version ci.yml:python >= .python-version:*
        version lowest ci.yml:python == 3.10
        version highest ci.yml:python == 3.12
        version Dockerfile:FROM >= 3.10
        value a.go:Wait < a.go:Lease
        value a.go:Wait == ci.yml:wait
        value a.go:Lease <= 1m60s
        value Dockerfile:DEBUG == true
    """,
    "violated": """
        version highest package.json:dependencies.a < 2
        version package.json:dependencies.b < 1
        version pyproject.toml:dependencies.x >= 2
        version pyproject.toml:dependencies.six >= 1
        version requirements.txt:six >= 1
        version ci.yml:python < 3.12
        version ci.yml:node >= 20
        version Dockerfile:FROM >= 3.11
        value a.go:Wait != 90000ms
    """,
    "not-a-value": """
        value a.js:A.n == 1
        value a.js:C.o.n == 1
        value b.go:N == 1
        value b.go:M == 1
        version package.json:dependencies.a < 2
        version package.json:dependencies.b <= 1.5
        version pyproject.toml:project.dependencies.numpy < 2
        version requirements.txt:django < 5
        version Cargo.toml:tokio < 1.40
        version ci.yml:node >= 18
        value ci.yml:python != 3.9
        value a.go:Wait != 90
        value ci.yml:debug != 1
        value c.py:A == 1
        value c.sh:A == 1
        value c.sh:B == 1
        value c.sh:C == 1
        value c.js:A == 1
        value c.js:B.n == 1
        version requirements.txt:django != 5.0
    """,
}


@pytest.mark.parametrize("reason", REASONS)
def test_comparisons(repo, reason):
    repo.commit(FILES)
    sentences = [line.strip() for line in REASONS[reason].strip().splitlines()]
    found = {each: repo.api.rule(each)["findings"][0] for each in sentences}
    assert {each: f["detail"] for each, f in found.items() if f["reason"] != reason} == {}


@pytest.mark.parametrize("name", ["PASSWORD", "COPY", "API_PASSWORD.default"])
def test_a_secret_value_is_neither_shown_nor_stored(repo, name):
    secret = "Xk29dLq0zzP1"
    code = f'PASSWORD = "{secret}"\nCOPY = PASSWORD\nAPI_PASSWORD = getenv("A", "{secret}2")\n'
    repo.commit({"a.py": code})
    rule = f"value a.py:{name} == x"
    tried = repo.api.rule(rule)
    repo.api.record("constraint", statement="s", rules=[rule], accept=True)
    cache = (repo.path / ".git/journal/cache.sqlite").read_bytes()
    assert tried["findings"][0]["reason"] == "violated"
    assert secret not in f"{tried} {repo.records()} {cache}"


def test_an_open_range_names_the_two_sentences_that_say_it(repo):
    repo.commit(FILES)
    (finding,) = repo.api.rule("version requirements.txt:django < 5")["findings"]
    for end in ("lowest", "highest"):
        assert f"version {end} requirements.txt:django < 5" in finding["detail"]
