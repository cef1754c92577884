"""In a file that is not Unicode, each byte of the cited lines counts, and no other does."""

import pytest

from agent_journal.code import outline
from agent_journal.code.comments import decoded
from agent_journal.git.objects import blob_id
from tests.support.repos import decision

JAVA = 'class A {\n  int n = 1;\n  void f() {\n    g("可能", "//a", 30); // 表示\n  }\n}\n// 末\n'
PYTHON = '# coding: shift_jis\nN = "一"\ndef f():\n    return (N, "能", "#a", 30)  # 表示\n# 末\n'
LATIN = "def f():\n    return 'café', 30  # déjà\n\n# fin\n"


def cite(repo, ref, content):
    repo.commit({ref.partition(":")[0]: content})
    repo.add(decision("d", ref))
    repo.commit()


def statuses(repo, ref, content):
    """In the repository, and in a clone that lacks the pinned file."""
    repo.commit({ref.partition(":")[0]: content})
    clones = repo, repo.clone(blob_id(content), "--depth=1")
    return [each.api.decay()["findings"][0]["status"] for each in clones]


@pytest.mark.parametrize(
    ("ref", "source", "encoding", "elsewhere", "edits"),
    [
        ("A.java:f", JAVA, "shift_jis", "末", ["30", "示", "可"]),
        ("A.java:f about 30", JAVA, "gbk", "末", ["//a", "示"]),
        ("a.py:f", PYTHON, "shift_jis", "末", ["30", "示", "一"]),
        ("a.py:f", PYTHON.replace("shift_jis", "iso2022_jp"), "iso2022_jp", "末", ["示"]),
        ("a.py:f", LATIN, "latin-1", "fin", ["é'", "à"]),
        ("a.cfg:size", "size = 1 # 表示\n# 末\n", "cp932", "末", ["示"]),
    ],
    ids=lambda value: value[:12] if isinstance(value, str) else "",
)
def test_a_changed_byte_never_passes(repo, ref, source, encoding, elsewhere, edits):
    cite(repo, ref, source.encode(encoding))
    assert statuses(repo, ref, source.replace(elsewhere, "x").encode(encoding)) == ["passing"] * 2
    for old in edits:
        edited = source.replace(old, old[:-1] + ("'x" if old.endswith("'") else "7"))
        assert statuses(repo, ref, edited.encode(encoding)) == ["drifted"] * 2, old


def test_a_stray_byte_elsewhere_raises_no_alarm(repo):
    source = b"def f():\n    return 1  # one\n"
    cite(repo, "a.py:f", source)
    assert statuses(repo, "a.py:f", source + b"# \xe9\n")[0] == "passing"
    assert statuses(repo, "a.py:f", source.replace(b"one", b"\xe9")) == ["drifted"] * 2


def test_utf_16_is_as_good_as_utf_8(repo):
    cite(repo, "a.py:f", LATIN.encode("utf-16"))
    assert statuses(repo, "a.py:f", LATIN.replace("à", "a").encode()) == ["passing"] * 2
    assert statuses(repo, "a.py:f", LATIN.replace("30", "9").encode("utf-16")) == ["drifted"] * 2


def test_an_old_pin_without_the_bytes_is_judged_by_its_pinned_file(repo):
    source = LATIN.encode("latin-1")
    record = (
        "schema: 2\nid: d\nkind: decision\nquestion: q\nchosen: c\ninfluences:\n- type: codebase\n"
        "  role: decisive\n  ref: a.py:f\n  pin:\n    path: a.py\n    symbol: f\n"
        f"    blob: {blob_id(source)}\n"
        f"    fingerprint: {outline('a.py', source, 2).symbol('f').fingerprint}\n"
    )
    repo.commit({"a.py": source, ".journal/default/d.yaml": record})
    assert statuses(repo, "a.py:f", source + b"g = 1\n")[0] == "passing"
    assert statuses(repo, "a.py:f", source.replace(b"\xe0", b"a")) == ["drifted"] * 2


def test_an_icon_is_not_taken_for_utf_32():
    assert decoded(b"\0\0\1\0\1\0\x10\x10" + bytes(range(256))) is None


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize(
    ("rule", "path", "content"),
    [
        ("no dependency redis", "a.py", '# /// script\n# dependencies = ["redis"]\n# ///\n'),
        ("no import Redis in **/*.cs", "a.csproj", '<Project><Using Include="Redis"/></Project>\n'),
    ],
)
def test_a_file_that_a_rule_consults_may_be_utf_16(repo, rule, path, content, encoding):
    files = {"requirements.txt": "flask\n", "A.cs": "class A : RedisClient {}\n"}
    repo.commit(files | {path: content.encode(encoding)})
    assert "holds" not in repo.run("rule", rule, "--format", "text", exit=None).stdout
