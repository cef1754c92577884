"""Edits that keep the behaviour, and the surroundings of cited code, through the real command."""

import re

import pytest

from tests.support.repos import decision

CODE = """\
import sys
NAME = "expired"
if sys.platform == "win32":
    def f(folder: Optional[str]):
        limit = 5
        if not folder:
            return None
        logger.info("looking in %s", folder)
        found = look(folder / NAME, timeout=limit)
        return found
"""


def cited(repo, ref="a.py:f", **fields):
    repo.commit({"a.py": CODE})
    repo.add(decision("d", ref, **fields))
    repo.commit()
    return repo


def shallow(repo, code):
    repo.commit({"a.py": code})
    return repo.clone("shallow", "--depth", "1")


def as_an_older_pin(repo):
    (path,) = repo.path.glob(".journal/**/d.yaml")
    path.write_text(re.sub(r"(, |\n *)(around|core): [^,}\n]+", "", path.read_text()))
    repo.commit()


@pytest.mark.parametrize("ref", ["a.py:f", "a.py:f about look("])
def test_the_detail_names_each_kind_without_the_pinned_blob(repo, ref):
    code = CODE.replace("limit", "most").replace("NAME", "_NAME").replace("looking", "peeking")
    (found,) = shallow(cited(repo, ref), code).findings()
    assert (found["status"], found["reason"]) == ("passing", "equivalent")
    kinds = "a local variable was renamed; NAME was renamed to _NAME, with its value"
    assert found["detail"] == kinds + "; log calls changed" * (ref == "a.py:f")


def test_hooks_are_silent_diff_lists_it_and_reaffirm_pins_it_anew(repo):
    cited(repo).run("hooks", "install")
    repo.write({"a.py": CODE.replace("Optional[str]", "str | None")})
    done = repo.call("git", "commit", "-qam", "Respell")
    assert (done.stdout, done.stderr) == ("", "")
    (near,) = repo.json("diff", "HEAD~1")["nearby"]
    assert (near["reason"], near["detail"]) == ("symbol", "an annotation was respelled")
    repo.run("reaffirm", "d", "--note", "The same")
    repo.commit()
    assert repo.verdicts() == [("passing", "unchanged")]


@pytest.mark.parametrize(
    ("chosen", "old", "new", "status"),
    [
        ("Give up soon", "looking in", "searching", "passing"),
        ("Each attempt is logged", "looking in", "searching", "drifted"),
        ("Tell where we are looking", "looking in", "searching", "drifted"),
        ("Never show the limit", '%s", folder', '%s", limit', "drifted"),
        ("Each attempt is logged", "limit", "most", "passing"),
    ],
)
def test_log_calls_count_where_the_entry_speaks_of_them(repo, chosen, old, new, status):
    clone = shallow(cited(repo, chosen=chosen), CODE.replace(old, new))
    assert clone.findings()[0]["status"] == status


def test_an_amended_entry_is_judged_by_its_new_words(repo):
    cited(repo, chosen="Give up soon").run("amend", "d", "--chosen", "Tell where we are looking")
    repo.commit()
    clone = shallow(repo, CODE.replace("looking in", "searching"))
    assert repo.verdicts() == clone.verdicts() == [("drifted", "changed")]


@pytest.mark.parametrize(
    ("ref", "code"),
    [
        ("a.py:f about limit", CODE.replace("limit", "limit_in_seconds")),
        ("a.py:f about looking", CODE.replace("looking in", "looking at")),
        ("a.py:f", CODE.replace("/ NAME", "/ OTHER") + 'OTHER = "expired"\n'),
    ],
)
def test_what_about_names_and_another_equal_constant_are_drift(repo, ref, code):
    cited(repo, ref).commit({"a.py": code})
    assert repo.verdicts() == [("drifted", "changed")]


def test_a_constant_that_is_renamed_and_changed_is_shown_so(repo):
    cited(repo).commit({"a.py": CODE.replace("NAME", "_NAME").replace("expired", "old")})
    (found,) = repo.json("explain", "d")["findings"]
    assert "NAME was renamed to _NAME and changed" in found["detail"]
    assert re.search(r"expired.* → .*old", found["summary"])
    assert '-NAME = "expired"\n+_NAME = "old"' in found["diff"]


@pytest.mark.parametrize(
    ("ref", "old", "new", "line"),
    [
        ("a.py:f", "==", "!=", 3),
        ("a.py:f about timeout", "= 5", "= 500", 5),
        ("a.py:f about timeout", "not folder", "not folder.name", 6),
    ],
)
def test_surroundings_are_covered_and_shown(repo, ref, old, new, line):
    assert [each["id"] for each in cited(repo, ref).json("why", f"a.py:{line}")["entries"]] == ["d"]
    clone = shallow(repo, CODE.replace(old, new))
    assert clone.verdicts() == [("drifted", "changed")]
    (found,) = repo.json("explain", "d")["findings"]
    assert new.split()[-1] in found["summary"]
    assert any(row[0] == "+" and new in row for row in found["diff"].split("\n"))


def test_an_older_pin_uses_its_blob_and_keeps_its_reach_until_it_is_reaffirmed(repo):
    as_an_older_pin(cited(repo))
    clone = shallow(repo, CODE.replace("limit", "most"))
    assert repo.verdicts() == [("passing", "equivalent")]
    assert clone.verdicts() == [("drifted", "changed")]
    repo.commit({"a.py": CODE.replace("==", "!=")})
    assert repo.verdicts() == [("passing", "unchanged")]
    repo.run("reaffirm", "d", "--note", "Widen")
    repo.commit()
    repo.commit({"a.py": CODE})
    assert repo.verdicts() == [("drifted", "changed")]


@pytest.mark.parametrize(("old", "new"), [("limit", "most"), ("==", "!=")])
def test_such_code_is_still_followed_when_it_moves(repo, old, new):
    cited(repo).commit({"a.py": "", "b.py": CODE.replace(old, new)})
    (found,) = repo.findings()
    assert (found["movedTo"], bool(found["changes"])) == ("b.py:f", True)


def test_what_a_console_prints_is_no_log(repo):
    code = 'def f(self):\n    self.console.print("total: 1")\n    return 1\n'
    repo.commit({"a.py": code})
    repo.add(decision("d", "a.py:f"))
    repo.commit()
    assert shallow(repo, code.replace("total", "sum")).verdicts() == [("drifted", "changed")]


@pytest.mark.parametrize("name", ["NAME", "OTHER"])
def test_a_constant_that_goes_under_a_condition_is_drift(repo, name):
    code = CODE.replace("NAME =", "if DEBUG:\n    NAME =").replace("NAME", name)
    assert shallow(cited(repo), code).verdicts() == [("drifted", "changed")]
    assert "+ if DEBUG:" in repo.findings()[0]["summary"]


def test_a_constant_that_goes_into_a_class_is_drift(repo):
    repo.commit({"a.py": "A = 1\nclass C:\n    def f(self): return A\n"})
    repo.add(decision("d", "a.py:f"))
    repo.commit({"a.py": "class C:\n    B = 1\n    def f(self): return B\n"})
    assert repo.verdicts() == [("drifted", "changed")]
