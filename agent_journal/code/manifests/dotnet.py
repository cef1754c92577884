"""MSBuild projects and packages.config. `PackageVersion` and `Update` only constrain."""

from __future__ import annotations

import re

from agent_journal.code.manifests.dependencies import Declarations, MalformedManifest, declare
from agent_journal.code.manifests.variables import expand, is_known
from agent_journal.code.manifests.xml import Element, read_elements
from agent_journal.code.source import SourceText

_REFERENCES = ("packagereference", "projectreference", "frameworkreference", "reference")
_TOOLS = ("globalpackagereference", "dotnetclitoolreference", "packagedownload")
_TEST_RUNNERS = ("microsoft.net.test.sdk", "xunit", "xunit.v3", "nunit", "mstest", "tunit")


def read(path: str, source: SourceText) -> Declarations:
    root, *elements = read_elements(source)
    if root.tag not in ("project", "packages"):
        raise MalformedManifest
    properties = {
        element.tag: element.text()
        for group in root.find("PropertyGroup")
        for element in group.children
    }
    found = [
        (name, element) for element in elements for name in _names(element, root.tag, properties)
    ]
    # .NET has no test scope: tests are a project of their own.
    is_test = properties.get("istestproject", "").lower() == "true" or any(
        name.lower() in _TEST_RUNNERS for name, _ in found
    )
    for name, element in found:
        runtime = not (is_test or _is_for_the_build(element))
        yield declare(name, element.line, runtime=runtime) if is_known(name) else None


def _names(element: Element, root_tag: str, properties: dict[str, str]) -> list[str]:
    if root_tag == "packages":
        return [element.attributes.get("id", "")] if element.tag == "package" else []
    if element.tag not in (*_REFERENCES, *_TOOLS):
        return []
    included = expand(element.attributes.get("include", ""), properties).split(";")
    names = [name.partition(",")[0].strip() for name in included if name.strip()]
    if element.tag in ("projectreference", "reference"):
        return [re.sub(r"\.(\w+proj|dll)$", "", re.split(r"[\\/]", name)[-1]) for name in names]
    return names


def _is_for_the_build(element: Element) -> bool:
    def setting(name: str) -> str:
        return (element.attributes.get(name.lower()) or element.text(name)).lower()

    return (
        element.tag in _TOOLS
        or setting("PrivateAssets") == "all"
        or setting("ReferenceOutputAssembly") == "false"
        or setting("developmentDependency") == "true"
    )
