"""Dependency rules where a second file is needed, or where something was not understood."""

import posixpath

import pytest

from tests.support.repos import ruled

POM = "<project>{}<groupId>g</groupId><artifactId>{}</artifactId>{}</project>"
PARENT = "<parent><groupId>g</groupId><artifactId>top</artifactId></parent>"
REDIS = "<dependency><groupId>io</groupId><artifactId>redis</artifactId>{}</dependency>"
LISTED = f"<dependencies>{REDIS.format('')}</dependencies>"
DYNAMIC = '[project]\ndynamic = ["dependencies"]\n'

# Files under which core/ has no redis, and an edit outside core/ after which it has.
SECOND_FILES = {
    "-r": (
        {"core/requirements.txt": "-r ../deps/base.list\n", "deps/base.list": "six\n"},
        {"deps/base.list": "redis\n"},
    ),
    "dynamic": (
        {
            "core/pyproject.toml": DYNAMIC
            + '[tool.setuptools.dynamic]\ndependencies = {file = ["../base.txt"]}\n',
            "base.txt": "six\n",
        },
        {"base.txt": "Redis>=4\n"},
    ),
    "catalog": (
        {
            "core/build.gradle.kts": "dependencies { api(libs.store) }\n",
            "gradle/libs.versions.toml": '[libraries]\nstore = "io:disk:1"\n',
        },
        {"gradle/libs.versions.toml": '[libraries]\nstore = "io:redis:1"\n'},
    ),
    "convention plugin": (
        {
            "core/build.gradle.kts": 'plugins { id("shared") }\n',
            "buildSrc/src/main/kotlin/shared.gradle.kts": "",
        },
        {"buildSrc/src/main/kotlin/shared.gradle.kts": 'dependencies { api("io:redis:1") }\n'},
    ),
    "applied script": (
        {"core/build.gradle.kts": 'apply { from("../shared.gradle") }\n', "shared.gradle": ""},
        {"shared.gradle": "dependencies { api 'io:redis:1' }\n"},
    ),
    "subprojects": (
        {"core/build.gradle": "", "build.gradle": "apply from: 'a.gradle'\n", "a.gradle": ""},
        {"a.gradle": "project(':core') { dependencies { api 'io:redis:1' } }\n"},
    ),
    "cargo workspace": (
        {
            "core/Cargo.toml": "[dependencies]\nstore.workspace = true\n",
            "Cargo.toml": '[workspace.dependencies]\nstore = "1"\n',
        },
        {"Cargo.toml": '[workspace.dependencies]\nstore = { package = "redis" }\n'},
    ),
    "maven parent": (
        {"core/pom.xml": POM.format(PARENT, "core", ""), "pom.xml": POM.format("", "top", "")},
        {"pom.xml": POM.format("", "top", LISTED)},
    ),
    "maven parent elsewhere": (
        {"core/pom.xml": POM.format(PARENT, "core", ""), "up/pom.xml": POM.format("", "top", "")},
        {"up/pom.xml": POM.format("", "top", LISTED)},
    ),
    "maven 4 parent": (
        {"core/pom.xml": POM.format("<parent/>", "core", ""), "pom.xml": POM.format("", "top", "")},
        {"pom.xml": POM.format("", "top", LISTED)},
    ),
    "gemspec": (
        {"core/Gemfile": "gemspec path: '..'\n", "a.gemspec": ""},
        {"a.gemspec": "s.add_dependency 'redis'\n"},
    ),
    "go.work": (
        {"core/go.mod": "module m\nrequire x.org/store v1.0.0\n"},
        {"go.work": "use ./core\nreplace x.org/store => redis v1.0.0\n"},
    ),
    "npm override": (
        {"core/package.json": '{"dependencies": {"store": "1"}}', "package.json": "{}"},
        {"package.json": '{"overrides": {"store": "npm:redis@4"}}'},
    ),
    "pnpm catalog": (
        {
            "core/package.json": '{"dependencies": {"store": "catalog:"}}',
            "pnpm-workspace.yaml": "catalog:\n  store: ^1\n",
        },
        {"pnpm-workspace.yaml": "catalog:\n  store: npm:redis@4\n"},
    ),
    "msbuild": (
        {"core/a.csproj": "<Project/>"},
        {"Directory.Build.props": '<Project><PackageReference Include="Redis"/></Project>'},
    ),
    "named like YAML": (
        {"core/requirements.txt": "-r ../x.yaml\n", "x.yaml": "six\n"},
        {"x.yaml": "# pinned\nredis==4\n"},
    ),
    "named like source": (
        {"core/Gemfile": "eval_gemfile '../lib/a.rb'\n", "lib/a.rb": ""},
        {"lib/a.rb": "group :x do\n  gem 'redis'\nend\n"},
    ),
    "eval_gemfile": (
        {"core/Gemfile": "eval_gemfile '../shared.rb'\n", "shared.rb": ""},
        {"shared.rb": "gem 'redis'\n"},
    ),
}


def tried(repo, sentence):
    (finding,) = repo.api.rule(sentence)["findings"]
    return finding


@pytest.mark.parametrize(("clean", "edit"), SECOND_FILES.values(), ids=SECOND_FILES)
def test_an_edit_to_a_second_file_breaks_the_rule_in_decay_and_in_the_hook(repo, clean, edit):
    repo.write(clean)
    repo.add(ruled("c", "no dependency redis in core"))
    repo.commit()
    assert repo.verdicts() == [("passing", "holds")]
    repo.run("hooks", "install")
    assert "broken in 1 place" in repo.commit(edit, exit=None).stderr
    repo.git("commit", "-qn", "--allow-empty", "-m", "all the same")
    (finding,) = repo.findings()
    assert finding["places"][0]["path"].startswith("core/")


def test_what_is_inherited_from_a_manifest_in_scope_is_one_violation(repo):
    modules = {f"{name}/pom.xml": POM.format(PARENT, name, "") for name in "ab"}
    repo.commit({"pom.xml": POM.format("", "top", LISTED), **modules})
    assert [each["path"] for each in tried(repo, "no dependency redis")["places"]] == ["pom.xml"]
    assert tried(repo, "no dependency redis except pom.xml")["count"] == 2
    assert tried(repo, "dependency redis in every **/pom.xml")["reason"] == "holds"


@pytest.mark.parametrize(
    ("path", "script"),
    [
        (
            "a.py",
            '# /// script\r\n# dependencies = [\r\n#   "redis",\r\n# ]\r\n# ///\r\nimport six',
        ),
        ("bin/a", '#!/usr/bin/env uv\n# /// script\n# dependencies = ["redis"]\n# ///\n'),
        ("noxfile.py", 'session.install("redis")'),
        ("A.java", "//DEPS io:redis:1\nclass six {}"),
        ("a.rb", "require 'bundler/inline'\ngemfile do\n  gem 'redis'\nend\n"),
        ("flake.nix", "{ buildInputs = [ pkgs.redis ]; }"),
        ("a.exs", "Mix.install([\n  :redis\n])"),
    ],
)
def test_a_script_may_declare_packages_of_its_own(repo, path, script):
    repo.commit({"package.json": "{}", path: script})
    assert tried(repo, "no dependency redis")["reason"] == "unjudged"
    assert tried(repo, "no dependency six")["reason"] == "holds"
    assert tried(repo, "no runtime-dependency *")["reason"] == "holds"


def test_a_part_of_an_msbuild_project_is_a_manifest(repo):
    part = '<Project><Import Project="$(A)"/>\n<PackageReference Include="MinVer"/></Project>'
    repo.commit({"eng/Common.props": part})
    assert tried(repo, "dependency MinVer in eng/Common.props")["reason"] == "holds"
    assert tried(repo, "no dependency MinVer in eng")["reason"] == "violated"
    assert tried(repo, "no dependency Dapper")["reason"] == "holds"


def test_a_doubt_does_not_give_away_a_password(repo):
    repo.commit({"requirements.txt": "-r https://me:Xk29dLq0zzP1@a.test/b.txt\n"})
    detail = tried(repo, "no dependency redis")["detail"]
    assert "a.test" in detail
    assert "Xk29" not in detail


def test_a_manifest_may_be_a_link(repo):
    repo.write({"deps/all.list": "redis\n"})
    (repo.path / "requirements.txt").symlink_to("deps/all.list")
    repo.commit()
    assert tried(repo, "no dependency redis")["reason"] == "violated"


@pytest.mark.parametrize(
    "files",
    [
        {"setup.py": 'setup(install_requires=["Redis>=4"])  # not six'},
        {"setup.py": 'setup(install_requires=lines("deps", "a.txt"))', "deps/a.txt": "redis"},
        {"setup.py": "from a.deps import ALL\nsetup(**ALL)", "a/deps.py": "ALL = ['redis']"},
        {"setup.py": 'setup(install_requires=["redis"])', "pyproject.toml": DYNAMIC},
        {
            "setup.py": "from a import DEPS\nsetup(install_requires=DEPS)",
            "a.py": "DEPS = ['redis']",
        },
        {"build.gradle": "dependencies { implementation files('libs/redis-1.jar') }"},
        {"lib/redis-1.jar": ""},
        {"setup.cfg": "[metadata]\nrequires-dist =\n  redis\n"},
        {"pyproject.toml": '[[tool.new.apps]]\nrequires = ["redis"]\n'},
        {"deps.txt": "redis\n"},
        {"Chart.yaml": "dependencies: [{name: redis}]"},
        {"mix.exs": 'defp deps, do: [{:redis, "~> 1.0"}]'},
        {"build.sbt": "", "project/Dependencies.scala": 'val r = "io" %% "redis" % "1"'},
        {"pubspec.yaml": "dependencies:\n  redis: ^4.0.0\n"},
        {"environment.yml": "- pip:\n  - -r a.txt\n", "a.txt": "-r b.txt", "b.txt": "redis"},
        {"pyproject.toml": '[tool.new.dependencies]\nredis = "1"\n'},
        {"fixtures/package.json": '{"dependencies": {"redis": '},
    ],
    ids=lambda files: "+".join(files),
)
def test_what_is_not_understood_casts_doubt_only_on_what_it_mentions(repo, files):
    repo.commit({"package.json": "{}", **files})
    assert tried(repo, "no dependency redis")["reason"] == "unjudged"
    assert tried(repo, "no runtime-dependency * but redis")["reason"] == "unjudged"
    assert tried(repo, "dependency redis")["reason"] == "unjudged"
    assert tried(repo, "no dependency six")["reason"] == "holds"


@pytest.mark.parametrize(
    "files",
    [
        {"requirements.txt": "-r gone.txt\n"},
        {"pyproject.toml": DYNAMIC},
        {"Gemfile": "gem ENV['STORE']\n"},
        {"Gemfile": "all = %w[a]\nall.push(other)\nall.each { |each| gem each }\n"},
        {"build.gradle": "dependencies { api libs.store }\n"},
    ],
    ids=lambda files: "+".join(files),
)
def test_a_name_that_is_spelled_nowhere_may_be_any(repo, files):
    repo.commit({"package.json": "{}", **files})
    assert tried(repo, "no dependency redis")["reason"] == "unjudged"


@pytest.mark.parametrize(
    "files",
    [
        {"core/build.gradle": "def all = ['io:redis:1']\ndependencies { all.each { shade it } }"},
        {
            "core/build.gradle": "",
            "build.gradle": "configure(ours) { dependencies { api 'io:redis:1' } }",
        },
        {"core/package.json": '{"dependencies": {"store": "github:acme/redis#v1"}}'},
        {
            "core/a.csproj": "<Project/>",
            "Directory.Build.props": '<Project><Import Project="eng/$(Kind).props"/></Project>',
            "eng/Web.props": '<Project><PackageReference Condition="A" Include="Redis"/></Project>',
        },
    ],
)
def test_a_package_that_may_be_declared_casts_doubt_unless_it_is_allowed(repo, files):
    repo.commit(files)
    assert tried(repo, "no dependency redis in core")["reason"] == "unjudged"
    assert tried(repo, "no dependency * but store in core")["reason"] == "unjudged"
    assert tried(repo, "no dependency * but store redis in core")["reason"] == "holds"


SYSTEM = "<dependencies><dependency><artifactId>a</artifactId>{}</dependency></dependencies>"
SYSTEM_PATH = "<scope>system</scope><systemPath>${basedir}/jars/log4j-1.2.jar</systemPath>"
JAR_TAKERS = [
    ("build.gradle", "dependencies { api fileTree('jars') }"),
    ("build.gradle", "dependencies { api fileTree(dir: 'jars', include: ['*.jar']) }"),
    ("build.gradle", "def all = fileTree('.')\ndependencies { api all }"),
    ("build.gradle", "dependencies { fileTree('jars').each { api files(it) } }"),
    ("build.gradle", "sourceSets.main.compileClasspath += fileTree('jars')"),
    ("build.gradle", "artifacts.add('default', file('jars/log4j-1.2.jar'))"),
    ("build.gradle.kts", 'dependencies { api(fileTree(mapOf("dir" to "jars"))) }'),
    ("build.gradle.kts", 'dependencies { api(fileTree("$rootDir/core/jars") { include("*") }) }'),
    ("pom.xml", POM.format("", "core", SYSTEM.format(SYSTEM_PATH))),
]


@pytest.mark.parametrize(("name", "text"), JAR_TAKERS)
def test_a_jar_that_a_build_takes_in_casts_doubt_by_its_name(repo, name, text):
    repo.commit({f"core/{name}": text, "core/jars/log4j-1.2.jar": ""})
    for banned in ("log4j", "org.apache:log4j", "org.apache", "* but a"):
        assert tried(repo, f"no runtime-dependency {banned} in core/{name}")["reason"] == "unjudged"
    assert tried(repo, "no dependency junit io:redis")["reason"] == "holds"


def test_jars_that_a_build_does_not_take_in_cast_no_doubt(repo):
    jars = ("other/libs/a.jar", "core/tools/b.jar", "core/libs/gradle-wrapper.jar")
    script = "dependencies { api fileTree(dir: 'libs', include: ['*.jar']) }"
    repo.commit({"core/build.gradle": script, **dict.fromkeys(jars, "")})
    assert tried(repo, "no dependency * in core/build.gradle")["reason"] == "holds"


@pytest.mark.parametrize(
    "files",
    [
        {"package.json": '{"dependencies": {"my-redis": "file:redis-1.0.0.tgz"}}'},
        {
            "package.json": '{"dependencies": {"store": "file:../store"}}',
            "../store/package.json": '{"name": "redis"}',
        },
        {"requirements.txt": "-e ../store[a]", "../store/setup.py": "setup(name='redis')"},
        {"requirements.txt": "./store", "../store/pyproject.toml": '[project]\nname = "redis"'},
        {"requirements.txt": "wheels/redis-1.0-py3-none-any.whl"},
        {"Pipfile": '[packages]\ne1839a8 = {file = "wheels/redis-1.0-py3-none-any.whl"}'},
        {
            "Pipfile": '[packages]\ne1839a8 = {path = "store"}',
            "store/pyproject.toml": '[[tool.uv.index]]\nname = "a"\n[project]\nname = "redis"',
        },
        {"requirement.txt": "redis", "package.json": "{}"},
        {"setup.cfg": "[extras]\nstore =\n  redis\n"},
        {"pyproject.toml": '[tool.tox]\nlegacy_tox_ini = """\n[testenv]\ndeps = redis\n"""'},
        {"a.csproj": '<Project><Reference Include="A" HintPath="lib\\Redis.dll"/></Project>'},
        {"a.csproj": '<Project><Reference Include="lib\\*.dll"/></Project>', "lib/Redis.dll": ""},
        {
            "a.csproj": '<Project><PropertyGroup><S>Redis</S><S Condition="A">B</S></PropertyGroup>'
            '<PackageReference Include="$(S)"/></Project>'
        },
        {
            "pom.xml": "<project><build><plugins><plugin><configuration><artifactItems>"
            f"{REDIS.format('')}</artifactItems></configuration></plugin></plugins></build></project>"
        },
        {"build.gradle": "dependencies { api name: 'redis-1', ext: 'aar' }"},
        {"build.gradle": "def s = 'io:redis:1'\nif (a) s = 'a:b:1'\ndependencies { api s }"},
        {"build.gradle": "def s = ['a:b:1']\ns += 'io:redis:1'\ndependencies { api s }"},
        {"Gemfile": "store = 'redis'\nstore = 'a' if ENV['A']\ngem store\n"},
        {"Gemfile": "all = %w[a]\nall << 'redis'\nall.each { |each| gem each }\n"},
    ],
    ids=lambda files: next(iter(files.values()))[:50],
)
def test_a_package_under_another_name_or_in_one_branch_does_not_pass(repo, files):
    repo.commit({posixpath.normpath(f"core/{path}"): text for path, text in files.items()})
    assert tried(repo, "no dependency redis in core")["reason"] in ("violated", "unjudged")
    assert tried(repo, "no dependency six in core")["reason"] == "holds"


def test_a_configuration_that_a_runtime_one_extends_is_runtime(repo):
    script = "configurations { api.extendsFrom shade }\ndependencies { shade 'io:redis:1' }\n"
    repo.commit({"build.gradle": script})
    assert tried(repo, "no runtime-dependency redis")["reason"] == "violated"


def test_a_gemfile_that_need_not_exist_hides_nothing(repo):
    gemfile = "own = File.expand_path('own.rb', __dir__)\neval_gemfile own if File.exist?(own)\n"
    repo.commit({"Gemfile": gemfile})
    assert tried(repo, "no dependency redis")["reason"] == "holds"
    repo.commit({"own.rb": "gem 'redis'\n"})
    assert tried(repo, "no dependency redis")["reason"] == "violated"


@pytest.mark.parametrize(
    "name", ["gin", "yaml", "reqeusts", "requests@2", "requests>2", "io:redis:1"]
)
def test_a_name_that_just_misses_a_declared_package_is_warned_of(repo, name):
    repo.write({"go.mod": "require github.com/gin-gonic/gin v1.0.0\n"})
    repo.write({"requirements.txt": "PyYAML\nrequests\n"})
    repo.commit({"pom.xml": POM.format("", "top", LISTED)})
    assert name in " ".join(repo.api.rule(f"no dependency {name}")["warnings"])


def test_what_only_tools_need_casts_no_doubt_on_runtime_dependencies(repo):
    files = {"tox.ini": "[testenv]\ndeps = redis\n", "setup.py": "setup(python_requires='>=3')"}
    repo.commit({"requirements.txt": "six\n", **files})
    assert tried(repo, "no runtime-dependency * but six")["reason"] == "holds"
    assert tried(repo, "dependency six in every .")["reason"] == "holds"
    assert tried(repo, "no dependency redis")["reason"] == "unjudged"
