"""MSBuild projects, with the files that they import, and packages.config.

`PackageVersion` and `Update` only constrain.
"""

from __future__ import annotations

import re
from collections import ChainMap
from collections.abc import Iterator
from fnmatch import fnmatchcase
from glob import escape
from typing import NamedTuple

from agent_journal.code.data import Element, ParseError
from agent_journal.code.manifests.reading import (
    Declarations,
    File,
    declare,
    expand,
    is_known,
    join,
)

_REFERENCES = ("packagereference", "projectreference", "frameworkreference", "reference")
_TOOLS = ("globalpackagereference", "dotnetclitoolreference", "packagedownload")
_TEST_RUNNERS = ("microsoft.net.test.sdk", "xunit", "xunit.v3", "nunit", "mstest", "tunit")
_IMPORTED_FIRST = ("Directory.Build.props", "Directory.Packages.props")
_IMPORTED_LAST = ("Directory.Build.targets",)
_TOOLCHAIN = re.compile(
    r"\$\((?:MSBuild(?:Tools|Bin|Extensions|SDKs)Path|VSToolsPath|NuGetPackageRoot)", re.I
)
_FILE_ABOVE = re.compile(
    r"Get(?:Path|DirectoryName)OfFileAbove.*?([\w.-]+\.(?:props|targets))", re.I
)
_MAX_IMPORTS = 100


class _Item(NamedTuple):
    file: File
    element: Element
    line: int  # in the project
    condition: str  # under which it is imported; "" for the project's own


def read(file: File) -> Declarations:
    project = _Project(file)
    found = [(name, item) for item in project.items for name in project.names(item)]
    # .NET has no test scope: tests are a project of their own.
    is_test = project.is_test or any(
        name.lower() in _TEST_RUNNERS and not item.condition for name, item in found
    )
    removed = {item.element.attributes.get("remove") for item in project.items if item.file is file}
    for name, (source, element, line, condition) in found:
        runtime = not (is_test or _is_for_the_build(element) or "test" in condition.lower())
        if not is_known(name):
            source.gap("computed", element.line, f"{name} is not defined", runtime=runtime)
            continue
        if "$" in name:
            source.gap("missing", element.line, f"{name} is not defined", runtime=runtime)
        declared = declare(name, line, runtime=runtime)
        if source is not file:
            if name in removed:
                continue
            origin = source.path, element.line
            doubt = condition and f"{source.path} adds {name} to projects where {condition}"
            declared = declared._replace(origin=origin, inherited=True, doubt=doubt)
        yield declared
        yield from declared.perhaps(
            _stem(expand(_setting(element, "HintPath"), project.properties))
        )


class _Project:
    """The items and properties of a project and of all that it imports."""

    def __init__(self, file: File) -> None:
        self.items: list[_Item] = []
        self.properties: dict[str, str] = {}
        self._overridden: list[tuple[str, str]] = []  # under some condition, these still hold
        self.is_test = False
        self._file = file
        self._seen = {file.path}
        is_project = file.path.lower().endswith("proj")
        self._import_nearest(_IMPORTED_FIRST if is_project else ())
        self._add(file, 0, "")
        self._import_nearest(_IMPORTED_LAST if is_project else ())

    def names(self, item: _Item) -> list[str]:
        """The packages, projects, assemblies and SDKs that an item refers to."""
        tag, attributes = item.element.tag, item.element.attributes
        if tag == "package":
            return [attributes.get("id", "")]
        if sdk := attributes.get("name" if tag == "sdk" else "sdk"):
            sdks = (each.partition("/")[0].strip() for each in sdk.split(";"))
            return [each for each in sdks if not each.lower().startswith("microsoft.net.sdk")]
        if tag not in (*_REFERENCES, *_TOOLS):
            return []
        written = self._expand(attributes.get("include", ""), item.file)
        earlier = [
            {key: value} for key, value in self._overridden if f"$({key})" in written.lower()
        ]
        spellings = (expand(written, ChainMap(each, self.properties)) for each in ({}, *earlier))
        included = (each for spelled in spellings for each in spelled.split(";") if each.strip())
        names = [each.partition(",")[0].strip() for each in included]
        if tag in ("projectreference", "reference"):
            globs = [name for name in names if "*" in name]
            paths = [path for glob in globs for path in self._fitting(self._file.folder, glob)]
            return [_stem(each) for each in (*names, *paths) if each not in globs]
        return names

    def _import_nearest(self, names: tuple[str, ...]) -> None:
        for name in names:
            self._import(next(self._file.above(name), None), 1, "")

    def _import(self, file: File | None, line: int, condition: str) -> None:
        if file and len(self._seen) > _MAX_IMPORTS:
            file.whole_gap("unknown", "the project imports too many files")
        elif file and file.path not in self._seen:
            self._seen.add(file.path)
            with file.parsing():
                self._add(file, line, condition)

    def _add(self, file: File, line: int, outer_condition: str) -> None:
        root = file.xml
        if root.tag not in ("project", "packages"):
            raise ParseError("it is not an MSBuild project")
        self.items.append(_Item(file, root, line or root.line, outer_condition))  # for its SDK
        for parent, element, own_condition in _descendants(root):
            condition = outer_condition or ("" if file is self._file else own_condition)
            if parent.tag == "propertygroup":
                if own_condition and element.tag in self.properties:
                    self._overridden.append((element.tag, self.properties[element.tag]))
                self.properties[element.tag] = self._expand(element.text(), file)
                if element.tag == "istestproject" and not condition:
                    self.is_test = element.text().lower() == "true"
            elif element.tag == "import" and "sdk" not in element.attributes:
                # Most conditions on an import only ask whether the file exists.
                condition = outer_condition if "exists" in condition.lower() else condition
                for imported in self._imported(file, element):
                    self._import(imported, line or element.line, condition)
            elif element.tag != "package" or root.tag == "packages":
                self.items.append(_Item(file, element, line or element.line, condition))

    def _expand(self, text: str, file: File) -> str:
        """The text with the folders that MSBuild knows, of which the repository's root is `/`."""
        for name, folder in (("ThisFile", file.folder), ("Project", self._file.folder)):
            pieces = re.split(rf"(?i)\$\(MSBuild{name}Directory\)", text)
            text = f"/{folder}/".join(pieces)
        return text

    def _imported(self, file: File, element: Element) -> list[File | None]:
        written = expand(self._expand(element.attributes.get("project", ""), file), self.properties)
        if above := _FILE_ABOVE.search(written):
            return [next(file.above(above[1]), None)]
        paths = [] if written.startswith("$") else self._fitting(file.folder, written)
        found: list[File | None] = list(filter(None, map(file.reading.open, paths)))
        is_optional = "*" in written or "exists" in element.attributes.get("condition", "").lower()
        if not (found or _TOOLCHAIN.match(written) or (is_optional and "$" not in written)):
            file.gap("missing", element.line, f"{written} is not in the repository")
        return found

    def _fitting(self, folder: str, written: str) -> list[str]:
        """The files that a path may mean. A property that is not set here stands for any text."""
        path = join(folder, written)
        if written.startswith("$"):
            path = written.replace("\\", "/")
        pieces = re.split(r"(?:\$\(\w+\)|\*\*/|\*)+", path.lstrip("/"))
        if len(pieces) == 1:
            return pieces
        glob = "*".join(map(escape, pieces))
        below = self._file.reading.paths(pieces[0].rpartition("/")[0])
        return [each for each in below if fnmatchcase(each, glob)]


def _descendants(root: Element) -> Iterator[tuple[Element, Element, str]]:
    """Each element in order, after its parent and before the nearest condition that it is under."""
    pending = [(root, child, "") for child in reversed(root.children)]
    while pending:
        parent, element, condition = pending.pop()
        condition = element.attributes.get("condition", "").strip() or condition
        if element.tag == "otherwise":
            condition = "no other case applies"
        yield parent, element, condition
        pending += ((element, child, condition) for child in reversed(element.children))


def _stem(path: str) -> str:
    """The name of the project or assembly at a path."""
    return re.sub(r"(?i)\.(\w+proj|dll)$", "", re.split(r"[\\/]", path)[-1])


def _setting(element: Element, name: str) -> str:
    """MSBuild takes an item's metadata as an attribute or as a child."""
    return element.attributes.get(name.lower()) or element.text(name)


def _is_for_the_build(element: Element) -> bool:
    return (
        element.tag in (*_TOOLS, "sdk", "import", "project")
        or _setting(element, "PrivateAssets").lower() == "all"
        or _setting(element, "ReferenceOutputAssembly").lower() == "false"
        or _setting(element, "developmentDependency").lower() == "true"
    )
