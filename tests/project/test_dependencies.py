import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tests.lowest_versions import at_lowest, dependencies
from tests.support.repos import PROJECT


@pytest.mark.parametrize(
    ("declared", "lowest"),
    [
        ("click>=8.2,<9", "click==8.2"),
        ("tree-sitter-c~=0.24.2", "tree-sitter-c==0.24.2"),
        ("a[b]<3,>=2; os_name == 'nt'", 'a[b]==2; os_name == "nt"'),
    ],
)
def test_the_lowest_version_is_read_from_the_declaration(declared, lowest):
    assert at_lowest(declared) == lowest


def test_every_dependency_names_its_lowest_version():
    with pytest.raises(ValueError, match="lowest version"):
        at_lowest("click<9")
    assert any(line.startswith("mcp==") for line in list(map(at_lowest, dependencies())))


@pytest.mark.parametrize(
    ("python", "system", "machine", "has_wheel"),
    [
        ("3.11", "linux", "x86_64", True),
        ("3.14", "darwin", "arm64", True),
        ("3.14", "win32", "AMD64", True),
        ("3.13", "win32", "ARM64", False),
        ("3.15", "linux", "x86_64", False),
    ],
)
def test_libyaml_and_dart_are_left_out_without_a_wheel(python, system, machine, has_wheel):
    declared = {each.name: each for each in map(Requirement, dependencies())}
    platform = {"python_version": python, "sys_platform": system, "platform_machine": machine}
    assert declared["ruamel.yaml.clib"].marker.evaluate(platform) == has_wheel
    assert not declared["ruamel.yaml"].extras
    is_windows_on_arm = (system, machine) == ("win32", "ARM64")
    assert declared["tree-sitter-dart"].marker.evaluate(platform) != is_windows_on_arm


def test_grammars_are_held_to_one_version():
    grammars = [each for each in map(Requirement, dependencies()) if "tree-sitter-" in each.name]
    assert len(grammars) > 20
    assert {part.operator for each in grammars for part in each.specifier} == {"=="}


def test_the_committed_versions_cover_every_dependency():
    lines = (PROJECT / "tests/versions.txt").read_text().splitlines()
    rows = [line.split("==") for line in lines if not line.startswith("#")]
    exact = {canonicalize_name(name): version for name, version in rows}
    for each in map(Requirement, dependencies()):
        assert exact[canonicalize_name(each.name)] in each.specifier, each
