"""Dependency rules for `planting.py`, and each way that a manifest can come to break one.

The edits are plain text, and owe nothing to the readers that they test.
"""

from __future__ import annotations

import posixpath
import re
import tomllib
from collections.abc import Callable, Iterator
from typing import NamedTuple

from agent_journal.code.manifests import reading
from tests.accuracy.planting import Clone, Planting

MANIFESTS_PLANTED = 2  # of each kind in a repository
MANIFESTS_RULED = 4

# An edit takes the text of a file, or "" if there is none. None means that it does not fit there.
Edit = Callable[[str], str | None]


def added(text: str) -> Edit:
    return lambda old: f"{old}\n{text}\n"


def after(pattern: str, text: str) -> Edit:
    def edit(old: str) -> str | None:
        found = re.search(pattern, old, re.MULTILINE)
        return found and old[: found.end()] + text + old[found.end() :]

    return edit


def in_table(table: str, text: str) -> Edit:
    header = after(rf"^\[{re.escape(table)}\]\n", f"{text}\n")
    return lambda old: header(old) or f"{old}\n[{table}]\n{text}\n"


def in_object(key: str, text: str) -> Edit:
    member = after(rf'^  "{key}": \{{(?!\}})', f"{text},")
    return lambda old: member(old) or after(r"\{", f'"{key}": {{{text}}},')(old)


def in_project(text: str) -> Edit:
    return lambda old: re.sub(
        r"(?i)(?=</project>\s*\Z)", lambda _: text, old or "<Project></Project>"
    )


def in_element(tag: str, text: str) -> Edit:
    """In the project's own element, which is the one with the least indentation."""
    inside = after(rf"^(?:\t| {{2}})<{tag}>", text)
    return lambda old: inside(old) or in_project(f"<{tag}>{text}</{tag}>")(old)


def gradle(text: str) -> Edit:
    return added(f"dependencies {{\n  {text}\n}}")


class Kind(NamedTuple):
    """In `spellings`, "" is the manifest, and a path is from its folder or else starts with `/`."""

    paths: str
    name: str  # what is planted
    banned: str  # well-known packages that projects move away from
    spellings: dict[str, dict[str, Edit]]


GIT = "https://example.com/acme/planted-lib"
ARTIFACT = "<groupId>org.acme</groupId><artifactId>planted-lib</artifactId><version>1</version>"
MAVEN = f"<dependency>{ARTIFACT}</dependency>"
CATALOG = "/gradle/libs.versions.toml"
LIBRARY = in_table("libraries", 'zz-top = { module = "org.acme:planted-lib", version = "1" }')
GRADLE = '"org.acme:planted-lib:1"'
NUGET = '<ItemGroup><PackageReference Include="{}" /></ItemGroup>'
PYTHON = "requests six simplejson pytz nose"
JVM = "log4j:log4j commons-logging joda-time org.projectlombok com.alibaba:fastjson"

KINDS = [
    Kind(
        r"pyproject\.toml",
        "planted-lib",
        PYTHON,
        {
            "list": {"": after(r"^dependencies = \[", "\"Planted_Lib[a]>=1; os_name=='nt'\",")},
            "URL": {"": after(r"^dependencies = \[", f'"planted.lib @ git+{GIT}",')},
            "extra": {"": in_table("project.optional-dependencies", 'zz = ["planted-lib"]')},
            "group": {"": in_table("dependency-groups", 'zz = ["planted-lib"]')},
            "build": {"": after(r"^requires = \[", '"planted-lib",')},
            "uv": {"": in_table("tool.uv", 'dev-dependencies = ["planted-lib"]')},
            "Poetry": {"": in_table("tool.poetry.group.zz.dependencies", 'planted-lib = "1"')},
            "Hatch": {"": in_table("tool.hatch.envs.zz", 'dependencies = ["planted-lib"]')},
            "Hatch matrix": {
                "": in_table(
                    "tool.hatch.envs.zz.overrides", 'matrix.a.dependencies = ["planted-lib"]'
                )
            },
            "pixi": {"": in_table("tool.pixi.pypi-dependencies", 'planted-lib = "*"')},
            "tox": {"tox.ini": added("[testenv:zz]\ndeps = planted-lib")},
            "conda": {"environment.yml": added("dependencies:\n  - planted-lib=1")},
            "setup.py": {"setup.py": added('setup(install_requires=["planted_lib"])')},
            "setup.cfg": {"setup.cfg": added("[options.extras_require]\nzz =\n  planted-lib")},
            "Pipfile": {"Pipfile": in_table("packages", 'planted-lib = "*"')},
        },
    ),
    Kind(
        r"[\w-]*requirements[\w-]*\.txt|requirements/(?!constraints)\w+\.txt",
        "planted-lib",
        PYTHON,
        {
            "line": {"": added("PLANTED_lib ~= 1.0  # why")},
            "hashes": {"": added("planted-lib==1 \\\n    --hash=sha256:00")},
            "egg": {"": added("-e git+https://example.com/a.git#egg=planted-lib")},
            "repository": {"": added(f"git+{GIT}.git@main")},
            "wheel": {"": added("./wheels/planted_lib-1.0-py3-none-any.whl")},
            "-r": {"": added("-r zz/more.list"), "zz/more.list": added("planted-lib")},
            "-r in -c": {
                "": added("--constraint=zz.txt"),
                "zz.txt": added("-r zz.lst"),
                "zz.lst": added("planted-lib"),
            },
        },
    ),
    Kind(
        r"package\.json",
        "planted-lib",
        "moment request left-pad jquery @angular",
        {
            **{
                key: {"": in_object(key, '"planted-lib": "^1"')}
                for key in ("dependencies", "devDependencies", "peerDependencies")
            },
            "optional": {"": in_object("optionalDependencies", '"planted-lib": "1"')},
            "alias": {"": in_object("dependencies", '"zz": "npm:planted-lib@^1"')},
            "repository": {"": in_object("dependencies", '"zz": "github:acme/planted-lib#v1"')},
            "tarball": {"": in_object("dependencies", f'"zz": "{GIT}-1.0.0.tgz"')},
            "catalog": {
                "": in_object("dependencies", '"zz": "catalog:zz"'),
                "/pnpm-workspace.yaml": added("catalogs:\n  zz:\n    zz: npm:planted-lib@1"),
            },
            "override": {
                "": lambda old: in_object("overrides", '"zz": "npm:planted-lib@1"')(
                    in_object("dependencies", '"zz": "1"')(old) or ""
                )
            },
            "Deno": {"deno.json": added('{"imports": {"zz": "npm:planted-lib@1"}}')},
        },
    ),
    Kind(
        r"Cargo\.toml",
        "planted-lib",
        "openssl failure async-std chrono lazy_static",
        {
            "line": {"": in_table("dependencies", 'planted_lib = "1"')},
            "dotted": {"": in_table("dependencies", 'planted-lib.version = "1"')},
            "table": {"": added(f'[dependencies.planted-lib]\ngit = "{GIT}"')},
            "renamed": {"": in_table("dev-dependencies", 'zz = { package = "planted-lib" }')},
            "build": {"": in_table("build-dependencies", 'planted-lib = "1"')},
            "target": {"": added("[target.'cfg(zz)'.dependencies]\nplanted-lib = \"1\"")},
            "workspace": {
                "": in_table("dependencies", "zz.workspace = true"),
                "/Cargo.toml": in_table("workspace.dependencies", 'zz.package = "planted-lib"'),
            },
        },
    ),
    Kind(
        r"go\.mod",
        "example.com/planted",
        "github.com/pkg/errors github.com/sirupsen/logrus gorm.io github.com/gorilla/mux",
        {
            "line": {"": added("require example.com/planted v1.0.0")},
            "block": {"": added('require (\n\t"example.com/planted/v2" v2.0.0\n)')},
            "indirect": {"": added("require example.com/planted/a v1.0.0 // indirect")},
            "tool": {"": added("tool example.com/planted/cmd/a")},
            "replace": {
                "": added("require z.org/z v1.0.0\nreplace z.org/z => example.com/planted v1.0.0")
            },
            "go.work": {
                "": added("require z.org/z v1.0.0"),
                "go.work": added("use .\nreplace (\n\tz.org/z => example.com/planted v1.0.0\n)"),
            },
        },
    ),
    Kind(
        r"pom\.xml",
        "org.acme:planted-lib",
        JVM,
        {
            "dependency": {"": in_element("dependencies", MAVEN)},
            "parent": {"": after("<parent>", ""), "/pom.xml": in_element("dependencies", MAVEN)},
            "profile": {
                "": in_element(
                    "profiles", f"<profile><dependencies>{MAVEN}</dependencies></profile>"
                )
            },
            "property": {
                "": in_element("dependencies", MAVEN.replace("org.acme", "${zz}")),
                "/pom.xml": in_element("properties", "<zz>org.acme</zz>"),
            },
            "plugin": {"": after(r"<build>\s*<plugins>", f"<plugin>{ARTIFACT}</plugin>")},
            "managed plugin's": {
                "": after(
                    r"<pluginManagement>\s*<plugins>",
                    "<plugin><artifactId>maven-jar-plugin</artifactId>"
                    f"<dependencies>{MAVEN}</dependencies></plugin>",
                )
            },
            "extension": {
                ".mvn/extensions.xml": added(
                    f"<extensions><extension>{ARTIFACT}</extension></extensions>"
                )
            },
        },
    ),
    Kind(
        r"build\.gradle\.kts",
        "org.acme:planted-lib",
        JVM,
        {
            "string": {"": gradle(f"implementation({GRADLE})")},
            "named": {"": gradle('api(group = "org.acme", name = "planted-lib")')},
            "quoted": {"": gradle(f'"debugImplementation"(platform({GRADLE}))')},
            "add": {"": added(f'dependencies.add("api", {GRADLE})')},
            "variable": {"": added(f"val zz = {GRADLE}\ndependencies {{ api(zz) }}")},
            "loop": {"": gradle(f"listOf({GRADLE}).forEach {{ api(it) }}")},
            "own configuration": {"": gradle(f"for (it in listOf({GRADLE})) zz(it)")},
            "configuration's": {
                "": added(f'configurations["api"].dependencies.add(dependencies.create({GRADLE}))')
            },
            "source set": {
                "": added(f"kotlin.sourceSets.jvmMain {{ dependencies {{ api({GRADLE}) }} }}")
            },
            "substitution": {
                "": added(
                    "configurations.all { resolutionStrategy.dependencySubstitution {\n"
                    f'  substitute(module("a:b")).using(module({GRADLE}))\n}} }}'
                )
            },
            "catalog": {"": gradle("implementation(libs.zz.top)"), CATALOG: LIBRARY},
            "bundle": {
                "": gradle("implementation(libs.bundles.zz)"),
                CATALOG: lambda old: in_table("bundles", 'zz = ["zz-top"]')(LIBRARY(old) or ""),
            },
            "applied": {
                "": added('apply(from = "$rootDir/zz.gradle")'),
                "/zz.gradle": gradle(f"api {GRADLE}"),
            },
            "allprojects": {
                "/build.gradle.kts": added(f"allprojects {{ dependencies {{ api({GRADLE}) }} }}")
            },
            "configure": {
                "/build.gradle.kts": added(
                    f'configure(allprojects) {{ dependencies {{ "api"({GRADLE}) }} }}'
                )
            },
            "settings": {
                "/settings.gradle.kts": added(
                    f'gradle.beforeProject {{ dependencies.add("api", {GRADLE}) }}'
                )
            },
            "own plugin": {
                "": after(r"^plugins \{", '\n  id("zz")'),
                "/buildSrc/src/main/kotlin/zz.gradle.kts": gradle(f'"api"({GRADLE})'),
            },
        },
    ),
    Kind(
        r"build\.gradle",
        "org.acme:planted-lib",
        JVM,
        {
            "string": {"": gradle(f"runtimeOnly 'a:b:1',\n    {GRADLE}")},
            "map": {"": gradle("api group: 'org.acme', name: 'planted-lib', version: '1'")},
            "closure": {"": gradle(f"implementation({GRADLE}) {{ transitive = false }}")},
            "ext": {"": added(f"ext.zz = [top: {GRADLE}]\ndependencies {{ api zz.top }}")},
            "property": {
                "": gradle('api "$zz:planted-lib:1"'),
                "gradle.properties": added("zz=org.acme"),
            },
            "each": {"": gradle(f"[{GRADLE}].each {{ implementation it }}")},
            "buildscript": {"": added(f"buildscript {{ dependencies {{ classpath {GRADLE} }} }}")},
            "applied": {"": added("apply from: 'zz.groovy'"), "zz.groovy": gradle(f"api {GRADLE}")},
        },
    ),
    Kind(
        r"Gemfile",
        "planted-lib",
        "rails paperclip therubyracer rest-client",
        {
            "line": {"": added("gem('planted-lib', require: false) if ENV['ZZ']")},
            "group": {"": added('group :zz do\n  platforms(:mri) { gem "planted-lib" }\nend')},
            "loop": {"": added('%w[lib].each { |each| gem "planted-#{each}" }')},
            "send": {"": added("send(:gem, 'planted-lib')")},
            "plugin": {"": added("plugin 'planted-lib'")},
            "evaluated": {"": added("eval_gemfile 'zz.rb'"), "zz.rb": added("gem 'planted-lib'")},
            "gemspec": {
                "": added("gemspec path: 'zz'"),
                "zz/zz.gemspec": added(
                    "Gem::Specification.new { |s| s.add_dependency 'planted-lib' }"
                ),
            },
        },
    ),
    Kind(
        r"[\w.]+\.csproj",
        "Planted.Lib",
        "AutoMapper MediatR log4net Moq",
        {
            "reference": {"": in_project(NUGET.format("planted.lib"))},
            "list": {"": in_project(NUGET.format("Zz;Planted.Lib"))},
            "property": {
                "": in_project(
                    "<PropertyGroup><Zz>Planted.Lib</Zz></PropertyGroup>" + NUGET.format("$(Zz)")
                )
            },
            "imported": {
                "": in_project('<Import Project="zz.xml" />'),
                "zz.xml": in_project(NUGET.format("Planted.Lib")),
            },
            "Directory.Build": {
                "/Directory.Build.targets": in_project(NUGET.format("Planted.Lib"))
            },
            "global": {
                "/Directory.Packages.props": in_project(
                    NUGET.format("Planted.Lib").replace("<Package", "<GlobalPackage")
                )
            },
            "SDK": {"": in_project('<Sdk Name="Planted.Lib" Version="1" />')},
        },
    ),
]


def _manifests(clone: Clone, kind: Kind) -> list[str]:
    return [path for path in clone.paths if re.search(rf"(?:^|/)(?:{kind.paths})$", path)]


def _scope(path: str) -> str:
    return f" in {folder}" if (folder := posixpath.dirname(path)) else ""


def rules(clone: Clone) -> Iterator[str]:
    """Bans for the repository and for some modules, and each of those modules' allow-list."""
    for kind in KINDS:
        paths = clone.sample(_manifests(clone, kind), MANIFESTS_RULED)
        for name in kind.banned.split() if paths else ():
            yield f"no dependency {name}"
        for path, name in zip(paths, kind.banned.split(), strict=False):
            yield f"no dependency {name}{_scope(path)}"
            yield f"no runtime-dependency {name}{_scope(path)}"
            read = reading.read(path, clone.read(path).encode(), _Files(clone))
            allowed = {each.name: None for each in read.dependencies if each.runtime}
            rule = f"no runtime-dependency * but {' '.join(allowed) or name} in {path}"
            yield from [rule] * (len(rule) < 2000)


class _Files(NamedTuple):
    clone: Clone

    def read(self, path: str) -> bytes | None:
        return self.clone.read(path).encode() if (self.clone.root / path).is_file() else None

    def paths(self, folder: str) -> list[str]:
        return [path for path in self.clone.paths if path.startswith(f"{folder}/".lstrip("/"))]


def plantings(clone: Clone) -> Iterator[Planting]:
    """The rule's scope is the manifest alone wherever the edit is to it, or to a file above it."""
    for kind in KINDS:
        for path in clone.sample(_manifests(clone, kind), MANIFESTS_PLANTED):
            for spelling, edits in kind.spellings.items():
                is_beside = not any(name == "" or name.startswith("/") for name in edits)
                rule = f"no dependency {kind.name}{_scope(path) if is_beside else f' in {path}'}"
                if texts := _edited(clone, path, edits):
                    yield Planting(spelling, rule, texts)


def _edited(clone: Clone, manifest: str, edits: dict[str, Edit]) -> dict[str, str]:
    texts: dict[str, str] = {}
    for name, edit in edits.items():
        path = posixpath.join("/", posixpath.dirname(manifest), name)[1:] if name else manifest
        text = edit(texts.get(path) or clone.read(path))
        if not text:
            return {}
        try:
            tomllib.loads(text if path.endswith(".toml") else "")
        except tomllib.TOMLDecodeError:
            return {}  # the key is there already
        texts[path] = text
    return texts
