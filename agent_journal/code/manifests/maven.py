"""pom.xml, with what it inherits from the parents that are in the repository.

`dependencyManagement` only constrains versions and scopes, apart from the BOMs that it imports.
"""

from __future__ import annotations

import re
from collections import ChainMap
from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

from agent_journal.code.data import Element, ParseError
from agent_journal.code.gaps import GapKind
from agent_journal.code.manifests.reading import (
    Declarations,
    Dependency,
    File,
    Files,
    Reading,
    expand,
    is_known,
)

_LISTED = ("dependencies", "dependency")
_PLUGIN = ("build", "plugins", "plugin")
_MANAGED_PLUGIN = ("build", "pluginManagement", "plugins", "plugin")
# Below a plugin's `configuration`: annotation processors, and what is fetched to be copied.
_FETCHED = (("annotationProcessorPaths", "*"), ("artifactItems", "*"))
_SETTINGS = (("configuration",), ("executions", "execution", "configuration"))
_PLUGIN_PARTS = (_LISTED, *((*settings, *each) for settings in _SETTINGS for each in _FETCHED))
_BUILD_TOOLS = (
    ("parent",),
    _PLUGIN,
    *((*plugin, *part) for plugin in (_PLUGIN, _MANAGED_PLUGIN) for part in _PLUGIN_PARTS),
    ("build", "extensions", "extension"),
    ("reporting", "plugins", "plugin"),
)
_JAR_ENDING = re.compile(r"(?:-[0-9].*)?\.jar$")
_COMMENT_OR_PARENT = rb"(?s)<!--.*?(?:-->|\Z)|<parent>.*?(?:</parent>|\Z)"
_MAX_PARENTS = 20
_MAX_PROFILES = 100


class _Pom(NamedTuple):
    file: File
    project: Element

    def parts(self) -> list[Element]:
        """The project and its profiles, any of which may be active."""
        return [self.project, *self.project.find("profiles", "profile")]


def read(file: File) -> Declarations:
    chain = [_pom(file)]
    while len(chain) < _MAX_PARENTS and (parent := _parent(chain[-1])):
        if any(parent.file is pom.file for pom in chain):
            break
        chain.append(parent)
    project = _Project(chain)
    yield from project.declared(chain[0])
    # A module's own declaration takes the place of an inherited one. A profile's may not apply.
    replaced = {
        each.name
        for element in chain[0].project.find(*_LISTED)
        for each in project.named(file, element)
    }
    for pom in chain[1:]:
        inherited = (each for each in project.declared(pom) if each.name not in replaced)
        yield from pom.file.follow(inherited, chain[0].project.find("parent")[0].line)


def _pom(file: File) -> _Pom:
    project = file.xml
    if project.tag != "project":
        raise ParseError("it is not a Maven project")
    return _Pom(file, project)


def _parent(pom: _Pom) -> _Pom | None:
    """The parent, if it is in the repository. One from outside is a dependency like any other."""
    file, project = pom
    if not project.find("parent"):
        return None
    path = project.text("parent", "relativePath") or ".."
    nearby = file.beside(path if path.endswith(".xml") else f"{path}/pom.xml")
    if found := _as_parent(nearby, project):
        return found
    # Maven also finds a parent among the modules that it builds.
    group = project.text("parent", "groupId")
    if (project.text("groupId") or group).split(".")[:2] == group.split(".")[:2]:
        for path in _poms(file.reading.files).get(project.text("parent", "artifactId"), ()):
            if path != file.path and (found := _as_parent(file.reading.open(path), project)):
                return found
    return None


@lru_cache(maxsize=1)  # each module may ask
def _poms(files: Files | None) -> dict[str, list[str]]:
    """The repository's POMs by each artifact that may be their own. None is parsed for this."""
    found: dict[str, list[str]] = {}
    reading = Reading(files)
    for path in reading.paths(""):
        if path.rpartition("/")[2] == "pom.xml" and (pom := reading.open(path)):
            text = re.sub(_COMMENT_OR_PARENT, b"", pom.source.text)
            for artifact in set(re.findall(rb"<artifactId>\s*([^<\s]+)", text)):
                found.setdefault(artifact.decode(), []).append(path)
    return found


def _as_parent(file: File | None, child: Element) -> _Pom | None:
    artifact, group = child.text("parent", "artifactId"), child.text("parent", "groupId")
    if file and artifact.encode() in file.source.text:
        with file.parsing():
            pom = _pom(file)
            its_group = pom.project.text("groupId") or pom.project.text("parent", "groupId")
            same_group = its_group == group or "$" in its_group + group
            is_named = same_group and pom.project.text("artifactId") == artifact
            return pom if is_named or not artifact else None  # Maven 4 goes by the path alone
    return None


class _Project:
    """A POM and its parents, the nearest first."""

    def __init__(self, chain: list[_Pom]) -> None:
        self._own = _properties(chain[:1])
        self._properties = _properties(chain)
        self._profiles = [_defined(part) for pom in chain for part in pom.parts()[1:_MAX_PROFILES]]
        self._scopes: dict[str, str] = {}
        for part in (part for pom in chain for part in pom.parts()):
            for element in part.find("dependencyManagement", *_LISTED):
                self._scopes.setdefault(_name(element, self._properties), element.text("scope"))

    def declared(self, pom: _Pom) -> Declarations:
        for part in pom.parts():
            for element in part.find("dependencyManagement", *_LISTED):
                if element.text("scope") == "import":
                    yield from self.named(pom.file, element, runtime=False)
            for element in part.find(*_LISTED):
                yield from self.named(pom.file, element)
            for tags in _BUILD_TOOLS:
                for element in part.find(*tags):
                    if element.find("artifactId"):
                        yield from self.named(pom.file, element, runtime=False)

    def named(self, file: File, element: Element, *, runtime: bool = True) -> Declarations:
        """The dependency, under each name and scope that a profile's properties can give it."""
        line = (element.find("artifactId") or [element])[0].line
        last = max((child.line for child in element.children), default=line)
        scope = element.text("scope") or self._scopes.get(_name(element, self._properties), "")
        varies = "$" in _name(element, {}) + scope + element.text("optional")
        for profile in ({}, *self._profiles) if varies else ({},):
            properties = ChainMap(profile, self._properties)
            name = _name(element, properties)
            needed = (
                runtime
                and expand(scope, properties) not in ("test", "provided")
                and expand(element.text("optional"), properties) != "true"
            )
            known = is_known(name.partition(":")[2])
            if known:
                text = _name(element, self._own)
                text = text if is_known(text.partition(":")[2]) and not profile else name
                yield Dependency(name, line, text, needed)
            # Maven takes this file, whatever the coordinates say.
            archive = expand(element.text("systemPath"), properties)
            if archive and name.partition(":")[2] != _JAR_ENDING.sub("", archive.split("/")[-1]):
                file.archive_gap(line, archive, runtime=needed)
            if "$" in name or not known:
                kind: GapKind = "missing" if known else "computed"
                reason = f"{name} has a property that is not defined"
                file.gap(kind, element.line, reason, last=last, runtime=needed)


def _name(element: Element, properties: Mapping[str, str]) -> str:
    group = element.text("groupId")
    if not group and element.tag == "plugin":
        group = "org.apache.maven.plugins"
    return f"{expand(group, properties)}:{expand(element.text('artifactId'), properties)}"


def _defined(part: Element) -> dict[str, str]:
    return {each.tag: each.text() for group in part.find("properties") for each in group.children}


def _properties(chain: list[_Pom]) -> dict[str, str]:
    """What a profile defines counts only where nothing else defines it."""
    profiles = [part for pom in chain for part in pom.parts()[1:]]
    found: dict[str, str] = {}
    for part in (*profiles, *(pom.project for pom in reversed(chain))):
        found |= _defined(part)
    project = chain[0].project
    for key in ("groupId", "artifactId"):
        found[f"project.parent.{key}"] = found[f"parent.{key}"] = project.text("parent", key)
        own = project.text(key) or project.text("parent", key)
        found[f"project.{key}"] = found[f"pom.{key}"] = own
    return found
