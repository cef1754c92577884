"""The lowest version of a range, and the order of versions."""

import json
import os
import subprocess
from dataclasses import replace
from itertools import combinations, product
from random import Random

import pytest
from packaging.specifiers import SpecifierSet
from packaging.version import Version as Pep440

from agent_journal.model.versions import lowest, range_of

LOWEST = {
    "3.12": [
        *("3.12.0", "v3.12", " 3.12\n", "3.12.x", "==3.12.*", "3.12+", "3.12.0+local.1"),
        *("py312", "cp312", "python3.12", "Python 3.12", "3.12-slim", "3.12.0.Final"),
        *("python:3.12-slim", "python:3.12.0-bookworm", "localhost:5000/team/python:3.12"),
        "python:3.12@sha256:" + "0a" * 32,
    ],
    "3.9": [">=3.9,<4", "<4, >= 3.9", ">=3.9 <4", ">=3.9<4", "!=3.10.*,>=3.9", "py39"],
    "18.2": ["^18.2", "~18.2.0", "^20 || ^18.2", "^18.2|^20", "18.2 - 20", "npm:react@^18.2"],
    "18": ["18 || 20", "node:18-alpine3.19", "18.x.x", "18.+", "actions/setup@v18", "node18"],
    "1.4": ["~=1.4", "~> 1.4", "~> 1.0, >= 1.4", "=1.4", "1.4, <2", "^1.4@beta", "1.4.x-dev"],
    "1.2": ["[1.2,2.0)", "[1.2]", "[1.2, )", "[1.2,2[", "[3,4),[1.2,2)", "workspace:^1.2", "1.2!!"],
    "1.22.3": ["v1.22.3", "go1.22.3", "go 1.22.3", "v1.22.3+incompatible", "org.x:y:1.22.3"],
    "5.3.2": ["5.3.2.RELEASE", "5.3.2-jre", "5.3.2.GA", "pnpm@5.3.2+sha512.0a", "ruby-5.3.2"],
    "1": [
        'httpcore>=1.0,<2; python_version<"3.9"',
        *("httpcore[http2] == 1.*", "httpcore (>=1.0,<2)", "h2>=1", "3to2>=1", "1.x", "1.*"),
    ],
    "8": ["net8.0", "net8.0-windows", "net9.0;net8.0;"],
    "4.7.2": ["net472"],
    "22.4": ["ubuntu-22.04"],
    "0": ["<2", "*", "x", "+", "<=1.5", "!=1.5", "(,1.0]", "httpcore<2", "^1 || *", "0.0.0"],
}


@pytest.mark.parametrize(
    ("text", "version"), [(text, version) for version, texts in LOWEST.items() for text in texts]
)
def test_a_range_counts_as_its_lowest_version(text, version):
    assert lowest(text) == lowest(version)
    assert ".".join(map(str, lowest(text).parts or [0])) == version


@pytest.mark.parametrize(
    "text",
    [
        *("", "latest", "workspace:*", "workspace:^", "catalog:", "python:latest", "lts/*"),
        *("https://example.com/a-1.2.zip", "a @ https://example.com/1.2", "file:1.2", "../1.2"),
        *("github:a/b#1.2", "dev-main", "dev-1.2", "boto3", "log4j", "1a2b3c4", "30s", "5m"),
        *("${spring.version}", "3 apples", "3.9, 3.10", ">=", ">=1,<two", "[a,b]", "[1,2", "[]"),
        *("1 || latest", "actions/checkout@main", "a/b@" + "1f" * 20, "py4000", "٣.١٢", "true"),
        pytest.param("9" * 5000, id="too long"),
    ],
)
def test_text_that_is_no_version(text):
    assert lowest(text) is None


@pytest.mark.parametrize(
    "rising",
    [
        "0.9 1 1.0.1 1.2 1.9 1.10 2 10 2024.1 1!0.1",
        "1.0.dev1 1.0a1.dev1 1.0a1 1.0a1.post1 1.0a2 1.0b1 1.0rc1 1.0 1.0.post1 1.0.1a1",
        "1.0.0-0 1.0.0-alpha 1.0.0-alpha.1 1.0.0-alpha.beta 1.0.0-beta.2 1.0.0-beta.11 "
        "1.0.0-canary.3 1.0.0-foo 1.0.0-next.1 1.0.0-rc.1 1.0.0",
        "1.0-alpha-1 1.0-M1 1.0-M2 1.0-RC1 1.0-SNAPSHOT 1.0.RELEASE 1.0-SP1 1.0.1",
        "v1.2.3 v1.2.4-0.20200101000000-abcdef123456 v1.2.4-0.20210101000000-123456abcdef v1.2.4",
        "v0.0.0-20200101000000-abcdef123456 v0.0.0-20210101000000-123456abcdef v0.0.1",
        "go1.21.9 go1.22rc1 go1.22.0",
        "python:3.12-slim python:3.13-rc-slim python:3.13",
        "1.1.1 1.1.1k 1.1.1w 1.8.0_92 1.8.0_292 7.0.0.beta1 7.0.0",
    ],
)
def test_order(rising):
    for low, high in combinations(rising.split(), 2):
        assert lowest(low) < lowest(high), (low, high)


def test_python_versions_sort_as_pip_sorts_them():
    releases = ["0", "1", "1.0", "1.0.2", "1.2", "1.10", "1!0"]
    stages = ["", "a0", "a1", "b1", "rc1", "rc10"]
    texts = list(map("".join, product(releases, stages, ["", ".post0", ".post1"], ["", ".dev1"])))
    assert sorted(texts, key=lowest) == sorted(texts, key=Pep440)


def test_every_spelling_of_a_python_version_sorts_as_packaging_sorts_it():
    stages = ["", "a", "A0", "-alpha.1", "b2", "_beta10", "c1", ".pre2", "preview3", "-rc"]
    posts, devs = ["", "-1", ".post", "r2", "-rev.3"], ["", "dev", "-dev.2"]
    texts = list(map("".join, product(["1.0", "v1.0.0", "1.1"], stages, posts, devs)))
    assert sorted(texts, key=lambda text: lowest(text, "python")) == sorted(texts, key=Pep440)


GRID = [".".join(parts) for parts in product("0123", repeat=3)] + ["9.0.0"]


def check_ends(text, style, allowed):
    """Of the grid, nothing allowed lies beyond an end, and the nearest within each is allowed."""
    low, high = range_of(text, style)
    within = [each for each in GRID if low <= lowest(each) <= high]
    assert (within[:1], within[-1:]) == (allowed[:1], allowed[-1:]), text


def test_the_ends_of_a_python_range_are_those_that_packaging_allows():
    bounds = list(map("".join, product(["<", "<=", ">", ">=", "==", "!=", "~="], ["1.1", "2.0.1"])))
    bounds += ["==1.*", "!=1.1.*", "!=1.*", "!=3.*", ">1", "<=2"]
    for text in map(",".join, combinations(bounds, 2)):
        check_ends(text, "python", list(SpecifierSet(text).filter(GRID)))


SEMVER_ORDER = """1.0.0-0 1.0.0-9 1.0.0-10 1.0.0-RC.1 1.0.0-a 1.0.0-a-b 1.0.0-alpha 1.0.0-alpha.9
1.0.0-alpha.10 1.0.0-alpha.a 1.0.0-alpha10 1.0.0-alpha9 1.0.0-beta 1.0.0-canary 1.0.0-dev.1
1.0.0-final 1.0.0-next 1.0.0-post 1.0.0-pre 1.0.0-rc 1.0.0-slim 1.0.0 1.0.1-0"""


def test_semver_orders_prereleases_by_their_letters():
    for low, high in combinations(SEMVER_ORDER.split(), 2):
        assert lowest(low, "npm") < lowest(high, "npm"), (low, high)


@pytest.mark.skipif("NPM_SEMVER" not in os.environ, reason="needs the path of npm's semver")
def test_order_and_ends_are_those_of_npm():
    signs = ["", "=", "<", "<=", ">", ">=", "^", "~"]
    bounds = list(
        map("".join, product(signs, ["0", "0.0", "0.2", "0.0.2", "1", "1.x", "1.2", "2.1.1"]))
    )
    texts = [*bounds, *map(" ".join, combinations(bounds, 2)), "1 - 2", "1.1 - 2.1.1", "<1 || ^2"]
    texts = [
        text for text in texts if sum(word[0].isdigit() for word in text.split()) < 2 or "-" in text
    ]
    script = """const semver = require(process.env.NPM_SEMVER);
        const [order, grid, texts] = JSON.parse(require("fs").readFileSync(0));
        const allowed = texts.map(text => grid.filter(each => semver.satisfies(each, text)));
        console.log(JSON.stringify([semver.sort(order.reverse()), allowed]));"""
    given = json.dumps([SEMVER_ORDER.split(), GRID, texts]).encode()
    order, allowed = json.loads(subprocess.check_output(["node", "-e", script], input=given))
    assert order == SEMVER_ORDER.split()
    for text, versions in zip(texts, allowed, strict=True):
        check_ends(text, "npm", versions)


def test_any_text_is_no_version_or_one_that_has_its_place():
    choose = Random(0).choices
    texts = ("".join(choose("0119..xv*+-!<>=~^ ,|;:@[]()abrc", k=n % 9)) for n in range(20_000))
    versions = sorted(filter(None, map(lowest, texts)))
    assert len(versions) > 500
    assert all(lowest(str(version)) == replace(version, nudge=0) for version in versions)


def test_a_version_prints_without_its_range():
    assert [str(lowest(text)) for text in (">=3.10,<4", "^2.0.0-rc.1", "<2")] == [
        "3.10",
        "2.0.0-rc.1",
        "0",
    ]
