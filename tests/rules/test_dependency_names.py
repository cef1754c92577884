"""Names compare as their ecosystem compares them."""

from fnmatch import fnmatchcase
from itertools import product

import pytest

from agent_journal.rules.dependency_search import matches


@pytest.mark.parametrize(
    ("path", "name", "matching", "others"),
    [
        ("pyproject.toml", "Ruamel.YAML", "ruamel-yaml ruamel__yaml RUAMEL_* *", "ruamel yaml"),
        ("Cargo.toml", "serde_json", "serde-json serde-*", "serde"),
        ("package.json", "@babel/core", "@babel/core @babel/* @babel", "core @bab @Babel/core"),
        ("package.json", "lodash.get", "lodash*", "lodash lodash-get"),
        ("go.mod", "x.org/a/b/v2", "x.org/a/b x.org/a/b/v2 x.org/a/ */b", "x.org/a/b/v3 b x.o"),
        ("go.mod", "x.org/a/bc", "x.org/a", "x.org/a/b x.org/A/bc x.org/a/bc/v2"),
        ("go.mod", "gopkg.in/yaml.v3", "gopkg.in/yaml gopkg.in/yaml.v3", "gopkg.in/yaml.v2"),
        ("pom.xml", "org.x:core", "org.x:core core org.x org.x:* *:core org.*", "org org.y:core"),
        ("build.gradle", ":app:core", ":app:core core :app:*", ":core"),
        ("build.gradle", "libs.androidx.core.ktx", "androidx.core:core-ktx libs.*", "ktx g:*"),
        ("build.gradle", "libs.okhttp", "okhttp com.squareup.okhttp3:okhttp ok*", "http g:http"),
        ("build.gradle", "libs.retrofit.gson", "retrofit-gson", "gson com.google.code.gson:gson"),
        ("Gemfile", "net-http", "net-http net-*", "net_http Net-HTTP"),
        ("composer.json", "symfony/yaml", "Symfony/YAML symfony symfony/*", "yaml"),
        ("a.csproj", "Newtonsoft.Json", "newtonsoft.json Newtonsoft.*", "Newtonsoft"),
        ("README.md", "six", "", "six *"),
    ],
)
def test_names(path, name, matching, others):
    patterns = [*matching.split(), *others.split()]
    assert [pattern for pattern in patterns if matches(path, pattern, name)] == matching.split()


def test_stars_match_as_they_do_in_a_shell():
    def words(letters):
        return ["".join(word) for size in range(5) for word in product(letters, repeat=size)]

    for pattern, name in product(words("ab*"), words("ab")):
        assert matches("Gemfile", pattern, name) == fnmatchcase(name, pattern), (pattern, name)


def test_many_stars_do_not_backtrack():
    assert not matches("Gemfile", "*a" * 5000 + "b", "a" * 100_000)
