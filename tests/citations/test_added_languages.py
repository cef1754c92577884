"""Languages that the first release searched as text, and a grammar that is not installed."""

import pytest

from agent_journal.code import formats
from agent_journal.git.objects import blob_id
from tests.support.repos import decision

POM = """<project>
  <properties><guava.version>33</guava.version></properties>
  <dependencies>
    <dependency><artifactId>guava</artifactId><version>${guava.version}</version></dependency>
  </dependencies>
</project>
"""
PAGE = '<template>\n  <p v-if="ready">a</p>\n</template>\n<script>\nconst size = 1\n</script>\n'


@pytest.mark.parametrize("is_pinned", [True, False])
def test_what_passed_as_text_still_passes(repo, is_pinned):
    files = {
        "a.swift": ("retry", "// retry later\n"),
        "a.lua": ("push", "function A.push() end\nfunction B.push() end\n"),
        "a.tf": ("aws_lb.timeout", 'resource "aws_lb" "web" {\n  timeout = 1\n}\n'),
        "a.dart": ("size", "void f() { var size = 1; }\n"),
        "a.ex": ("broken", "def broken(a,\n"),
        "a.scala": ("f", "def f = 1\n"),
        "a.vue": ("ready", PAGE),
        "pom.xml": ("artifactId", POM),
    }
    record = "schema: 1\nid: d\nkind: decision\nquestion: q\nchosen: c\ninfluences:\n"
    for path, (name, source) in files.items():
        pin = f"  pin: {{path: {path}, symbol: {name}, blob: {blob_id(source.encode())}}}\n"
        record += f"- type: codebase\n  role: decisive\n  ref: {path}:{name}\n" + pin * is_pinned
    sources = {path: source for path, (_, source) in files.items()}
    repo.commit(sources | {".journal/default/d.yaml": record})
    assert repo.verdicts() == [("passing", "present")] * len(files)
    repo.commit({path: source.replace("1", "2") + "\n" for path, source in sources.items()})
    assert repo.verdicts() == [("passing", "present")] * len(files)
    repo.commit(dict.fromkeys(files, "\n"))
    assert repo.verdicts() == [("failing", "symbol-missing")] * len(files)


@pytest.mark.parametrize(
    ("ref", "source", "old", "new"),
    [
        ("pom.xml:guava", POM, "33", "34"),
        ("a.tf:a.b", 'variable "n" { default = 1 }\nresource "a" "b" { n = var.n }\n', "1", "2"),
        ("a.css:.a", ":root { --gap: 1px }\n.a { top: var(--gap) }\n", "1", "2"),
        ("a.ex:f", "defmodule A do\n  @limit 1\n  def f, do: @limit\nend\n", "1", "2"),
    ],
)
def test_a_pin_covers_the_property_or_variable_that_it_reads(repo, ref, source, old, new):
    path = ref.partition(":")[0]
    repo.write({path: source})
    repo.add(decision("d", ref))
    repo.commit({path: source.replace(old, new)})
    (finding,) = repo.findings()
    assert (finding["status"], len(finding["constants"])) == ("drifted", 1)


@pytest.mark.parametrize("ref", ["a.vue about v-if", "a.vue:ready", "a.vue:2", "a.vue:*"])
def test_a_template_is_pinned_by_its_lines(repo, ref):
    repo.write({"a.vue": PAGE})
    repo.add(decision("d", ref))
    repo.commit({"a.vue": PAGE.replace('"ready"', '"!ready"')})
    assert repo.findings()[0]["status"] == "drifted"


def test_a_pin_whose_grammar_is_missing_says_so(repo, monkeypatch):
    repo.write({"a.dart": "int f() => 1;\n"})
    repo.add(decision("d", "a.dart:f"))
    repo.commit({"a.dart": "int f() => 2;\n"})
    monkeypatch.setattr(formats, "is_installed", lambda package: package != "tree_sitter_dart")
    (finding,) = repo.clone("elsewhere").api.decay()["findings"]
    assert finding["status"] == "not-checkable"
    assert "tree-sitter-dart, is not installed" in finding["detail"]
