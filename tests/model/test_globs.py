import pytest

from agent_journal.model.globs import Scope, matches, scope_in

FILES = [
    *("a.py", "b.md", ".env", "src/a.py", "src/b.ts", "src/core/a.py", "src/core/deep/c.py"),
    *("src/corex/a.py", "app/[id]/page.ts", "app/i/page.ts", "pkg/x/tests/t.py", "src/A1.py"),
]


@pytest.mark.parametrize(
    "glob",
    [
        *("src", "src/", "src/core", "./src/core", "*.py", "**/*.py", "src/*", "src/**", "*"),
        *("src/**/*.py", "src/*/a.py", "**/a.py", "**/deep/**", "src/?.py", "src/[ab].*", "**"),
        *("src/[!a].*", "src/[^a].*", "src/[[:upper:]]*", "app/[id]/page.ts", "src/**/**/c.py"),
        *("**/core/*", "SRC", "src/[[:xdigit:]].py", "src/[![:lower:][:punct:]]*", "src/[]a].py"),
        *(
            "src/[[:nope:]a].py",
            "src/[b-a].*",
            "src/[a",
            r"app/\[id\]/*",
            "src[/x]a.py",
            "***/a.py",
        ),
        *(r"src/\a.py", "src/[a-].py", "src/[[:alnum:]][[:digit:]].py", "src[!x]a.py", "*c**/a.py"),
    ],
)
def test_a_glob_matches_what_git_says(repo, glob):
    repo.write(dict.fromkeys(FILES, ""))
    listed = repo.git("ls-files", "-o", "--", f":(glob){glob}").stdout.split()
    assert sorted(path for path in FILES if matches(glob, path)) == sorted(listed)


def test_a_folder_that_a_wildcard_finds_means_all_under_it():
    assert [path for path in FILES if matches("**/tests", path)] == ["pkg/x/tests/t.py"]
    assert [path for path in FILES if matches("src/c*/deep", path)] == ["src/core/deep/c.py"]


def test_only_a_glob_that_names_the_journal_reaches_it():
    record = ".journal/default/d.yaml"
    assert [matches(glob, record) for glob in (".", "**/*.yaml", ".journal")] == [
        False,
        False,
        True,
    ]


def test_many_stars_do_not_backtrack():
    assert not matches("*a" * 200 + "b", "a" * 250)
    assert not matches("**/a/" * 200 + "b", "a/" * 1000 + "c")


def test_which_folders_a_scope_reaches_into():
    scope = Scope(("pkg/*/src",), ("pkg/old",))
    reached = [
        f
        for f in ("", "pkg", "pkg/a", "pkg/a/src/x", "pkg/a/docs", "pkg/old", "lib")
        if scope.reaches_into(f)
    ]
    assert reached == ["", "pkg", "pkg/a", "pkg/a/src/x"]


@pytest.mark.parametrize(
    ("text", "globs"),
    [
        ("src/core/", ("src/core",)),
        ("api, web", ("api", "web")),
        ("everything under `src/core` and in lib/*.py.", ("src/core", "lib/*.py")),
        ("the whole back end", None),
    ],
)
def test_the_paths_in_an_entrys_scope(text, globs):
    assert scope_in(text) == (globs and Scope(globs))
