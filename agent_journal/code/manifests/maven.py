"""pom.xml. `dependencyManagement` only constrains versions, apart from the BOMs that it imports."""

from __future__ import annotations

from agent_journal.code.manifests.dependencies import (
    Declarations,
    Dependency,
    MalformedManifest,
    declare,
)
from agent_journal.code.manifests.variables import expand, is_known
from agent_journal.code.manifests.xml import Element, read_elements
from agent_journal.code.source import SourceText

_LISTED = ("dependencies", "dependency")
_PLUGIN = ("build", "plugins", "plugin")
_BUILD_TOOLS = (
    ("parent",),
    _PLUGIN,
    (*_PLUGIN, *_LISTED),
    (*_PLUGIN, "configuration", "annotationProcessorPaths", "path"),
    ("build", "extensions", "extension"),
    ("reporting", "plugins", "plugin"),
)


def read(path: str, source: SourceText) -> Declarations:
    project = read_elements(source)[0]
    if project.tag != "project":
        raise MalformedManifest
    properties = _properties(project)
    managed_scopes: dict[str, str] = {}
    for part in (project, *project.find("profiles", "profile")):
        for element in part.find("dependencyManagement", *_LISTED):
            found, scope = _dependency(element, properties), element.text("scope")
            if scope == "import":
                yield found
            elif found:
                managed_scopes.setdefault(found.name, scope)
        for element in part.find(*_LISTED):
            found = _dependency(element, properties)
            scope = element.text("scope") or managed_scopes.get(found.name if found else "", "")
            runtime = expand(scope, properties) not in ("test", "provided", "system")
            optional = expand(element.text("optional"), properties) == "true"
            yield found and found._replace(runtime=runtime and not optional)
        for tags in _BUILD_TOOLS:
            yield from (_dependency(element, properties) for element in part.find(*tags))


def _dependency(element: Element, properties: dict[str, str]) -> Dependency | None:
    group = expand(element.text("groupId"), properties)
    artifact = expand(element.text("artifactId"), properties)
    if not is_known(artifact):
        return None
    if not group and element.tag == "plugin":
        group = "org.apache.maven.plugins"
    return declare(f"{group}:{artifact}", element.find("artifactId")[0].line, runtime=False)


def _properties(project: Element) -> dict[str, str]:
    found = {
        element.tag: element.text()
        for tags in (("profiles", "profile", "properties"), ("properties",))
        for properties in project.find(*tags)
        for element in properties.children
    }
    for key in ("groupId", "artifactId"):
        found[f"project.parent.{key}"] = found[f"parent.{key}"] = project.text("parent", key)
        own = project.text(key) or project.text("parent", key)
        found[f"project.{key}"] = found[f"pom.{key}"] = own
    return found
