"""MSBuild projects, with the files that they import, and packages.config.

`PackageVersion` and `Update` only constrain.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from agent_journal.code.data.documents import Element, ParseError
from agent_journal.code.manifests.reading import (
    Declarations,
    Dependency,
    File,
    declare,
    expand,
    is_known,
    join,
    parse_xml,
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
    found = [
        (name, item) for item in project.items for name in _names(item.element, project.properties)
    ]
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
        if source is file:
            yield declare(name, line, runtime=runtime)
        elif name not in removed:
            origin = source.path, element.line
            doubt = condition and f"{source.path} adds {name} to projects where {condition}"
            yield Dependency(name, line, name, runtime, origin=origin, inherited=True, doubt=doubt)


class _Project:
    """The items and properties of a project and of all that it imports."""

    def __init__(self, file: File) -> None:
        self.items: list[_Item] = []
        self.properties: dict[str, str] = {}
        self.is_test = False
        self._file = file
        self._seen = {file.path}
        is_project = file.path.lower().endswith("proj")
        self._import_nearest(_IMPORTED_FIRST if is_project else ())
        self._add(file, 0, "")
        self._import_nearest(_IMPORTED_LAST if is_project else ())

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
        root = parse_xml(file.text)[0]
        if root.tag not in ("project", "packages"):
            raise ParseError("it is not an MSBuild project")
        self.items.append(_Item(file, root, line or root.line, outer_condition))  # for its SDK
        for parent, element, own_condition in _descendants(root):
            condition = outer_condition or ("" if file is self._file else own_condition)
            if parent.tag == "propertygroup":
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
        path = written.lstrip("/") if written.startswith("/") else join(file.folder, written)
        paths = [path]
        if len(pieces := re.split(r"\$\(\w+\)|\*+", path)) in (2, 3) and "$" not in written[:1]:
            # A glob, or a property that each project sets: any file that fits may be meant.
            fits = re.compile(".*".join(map(re.escape, pieces))).fullmatch
            paths = list(filter(fits, file.reading.paths(pieces[0].rpartition("/")[0])))
        found: list[File | None] = list(filter(None, map(file.reading.open, paths)))
        is_optional = "*" in path or "exists" in element.attributes.get("condition", "").lower()
        if not (found or _TOOLCHAIN.match(written) or (is_optional and "$" not in written)):
            file.gap("missing", element.line, f"{written} is not in the repository")
        return found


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


def _names(element: Element, properties: dict[str, str]) -> list[str]:
    if element.tag == "package":
        return [element.attributes.get("id", "")]
    if sdk := element.attributes.get("name" if element.tag == "sdk" else "sdk"):
        sdks = (each.partition("/")[0].strip() for each in sdk.split(";"))
        return [each for each in sdks if not each.lower().startswith("microsoft.net.sdk")]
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
        element.tag in (*_TOOLS, "sdk", "import", "project")
        or setting("PrivateAssets") == "all"
        or setting("ReferenceOutputAssembly") == "false"
        or setting("developmentDependency") == "true"
    )
