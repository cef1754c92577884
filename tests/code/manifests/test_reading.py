"""What each kind of manifest declares."""

import subprocess
import sys
import tomllib
from pathlib import Path
from random import Random

import pytest

from agent_journal.code.manifests import is_manifest
from agent_journal.code.manifests.reading import Manifest, read

SAMPLES = tomllib.loads(Path(__file__).with_name("samples.toml").read_text(encoding="utf-8"))
SAVED_AS = {
    "plain": str.encode,
    "no last line break": lambda text: text.rstrip().encode(),
    "BOM and CRLF": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "UTF-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
}


def is_unreadable(manifest):
    return any(gap.kind in ("malformed", "computed") for gap in manifest.gaps)


@pytest.mark.parametrize("saved_as", SAVED_AS)
@pytest.mark.parametrize("path", SAMPLES)
def test_names_lines_and_purposes(path, saved_as):
    manifest = read(path, SAVED_AS[saved_as](SAMPLES[path]["text"]))
    found = [f"{d.line} {d.name}" + " runtime" * d.runtime for d in manifest.dependencies]
    assert found == SAMPLES[path]["declares"].splitlines()
    assert is_manifest(path) and not is_unreadable(manifest)


def test_the_text_has_the_alias_and_no_version():
    manifest = read("package.json", b'{"dependencies": {"a": "^1", "b": "npm:c@2"}}')
    assert [each.text for each in manifest.dependencies] == ["a", "c as b"]


@pytest.mark.parametrize(
    ("path", "runtime"),
    [
        *((path, True) for path in ("requirements.in", "requirements/base.txt")),
        *((path, True) for path in ("requirements-prod.txt", "dev-portal/requirements.txt")),
        *((path, False) for path in ("requirements_dev.txt", "test-requirements.txt")),
        *((path, False) for path in ("docs/requirements.txt", "requirements/extras/redis.txt")),
        *((path, False) for path in ("requirements/local.in", "devrequirements.txt")),
    ],
)
def test_the_name_of_a_requirements_file_says_what_it_is_for(path, runtime):
    assert [each.runtime for each in read(path, b"six\n").dependencies] == [runtime]


@pytest.mark.parametrize(
    "path",
    [
        *("constraints.txt", "requirements/constraints.txt", "requirements/README.txt"),
        *("requirements.md", "notes.txt", "MANIFEST.in", "package-lock.json", "Gemfile.lock"),
        *("go.sum", "my-package.json", "pom.xml/a.py", "gradle.properties", "a.kts", ""),
    ],
)
def test_other_files_are_not_manifests(path):
    assert not is_manifest(path)
    assert read(path, b"six\n") == Manifest([], [])


POM = "<project><properties>{}</properties><dependencies><dependency>{}</dependency></dependencies>"


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("pyproject.toml", '[project]\ndependencies = ["a"\n'),
        ("pyproject.toml", '[project]\ndependencies = "a"\n'),
        ("pyproject.toml", '[project]\ndependencies = ["not a requirement"]\n'),
        ("Cargo.toml", "<<<<<<< HEAD\n[dependencies]\n"),
        ("Cargo.toml", "a = " + "[" * 5000),
        ("package.json", ""),
        ("package.json", "[]"),
        ("package.json", '{"dependencies": ["a"]}'),
        ("composer.json", '{"require": {"a/b": "1",}}'),
        ("composer.json", "[" * 100_000),
        ("setup.cfg", "install_requires = a\n"),
        ("go.mod", "require (\n"),
        ("go.mod", "requires a v1\n"),
        ("pom.xml", "<project>"),
        ("pom.xml", "<html/>"),
        ("pom.xml", '<!DOCTYPE project [<!ENTITY a "aaaa">]><project>&a;</project>'),
        ("pom.xml", POM.format("<a>${a}${a}</a>", "<artifactId>${a}</artifactId>") + "</project>"),
        ("a.csproj", '<Project><PackageReference Include="$(Elsewhere)"/></Project>'),
        ("build.gradle", "dependencies {\n"),
        ("build.gradle", "}\n"),
        ("build.gradle", "/* dependencies {}\n"),
        ("build.gradle", "d\0\0\0\1e"),
        ("build.gradle.kts", "(" * 5000),
        ("libs.versions.toml", '[libraries]\na = { group = "g" }\n'),
        ("Gemfile", "group :test do\n"),
    ],
    ids=lambda value: value[:40],
)
def test_a_malformed_manifest_is_unreadable_and_not_empty(path, text):
    manifest = read(path, text.encode())
    assert (manifest.dependencies, is_unreadable(manifest)) == ([], True)


@pytest.mark.parametrize(
    ("path", "text", "name"),
    [
        ("requirements.txt", "<<<<<<< HEAD\nsix\n", "six"),
        ("Gemfile", "gem ENV['NAME']\ngem 'rack'\n", "rack"),
        ("build.gradle", "dependencies { api Libs.other; api 'g:a:1' }", "g:a"),
    ],
)
def test_what_can_be_read_is_given_beside_what_cannot(path, text, name):
    manifest = read(path, text.encode())
    assert [each.name for each in manifest.dependencies] == [name] and is_unreadable(manifest)


def damaged(text, random):
    start, other = random.randrange(len(text)), random.randrange(len(text))
    return text[:start] + text[other:][: random.randrange(6)] + text[start + random.randrange(6) :]


@pytest.mark.parametrize("path", SAMPLES)
def test_damage_raises_nothing(path):
    random = Random(path)
    for _ in range(60):
        text = damaged(SAMPLES[path]["text"], random)
        for dependency in read(path, text.encode()).dependencies:
            assert 1 <= dependency.line <= text.count("\n") + 1


def test_telling_a_manifest_loads_no_parser():
    code = (
        "import sys; from agent_journal.code.manifests import is_manifest; is_manifest('Gemfile');"
        "print({'tree_sitter', 'tomllib', 'pyexpat'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
