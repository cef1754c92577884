"""Cargo.toml, and what it inherits from its workspace."""

from __future__ import annotations

from agent_journal.code.data.documents import Setting
from agent_journal.code.manifests.reading import Declarations, Dependency, File, declare, parse_toml

_OTHER_TABLES = ("dev-dependencies", "dev_dependencies", "build-dependencies", "build_dependencies")


def read(file: File) -> Declarations:
    document = parse_toml(file.text)
    parents = (document, *document.find("target", "*"))
    tables = [(parent.at("dependencies"), True) for parent in parents]
    tables += [(parent.at(name), False) for parent in parents for name in _OTHER_TABLES]
    # The member that inherits one of these says what it is for.
    tables.append((document.at("workspace", "dependencies"), False))
    for table, runtime in tables:
        for key, value in table.members().items():
            needed = runtime and not value.option("optional").data
            name = value.option("package").string() or key
            found = declare(name, value.line, runtime=needed, alias=key)
            yield _inherited(file, document, found) if value.option("workspace").data else found


def _inherited(file: File, document: Setting, crate: Dependency) -> Dependency:
    """The crate under its own name, which the workspace may have changed."""
    if root := _workspace_root(file, document):
        with root.parsing():
            shared = parse_toml(root.text).at("workspace", "dependencies", crate.name)
            name = shared.option("package").string() or crate.name
            if shared.line and root is file:
                return declare(name, crate.line, runtime=crate.runtime, alias=crate.name)
            if shared.line:
                return crate._replace(name=name, origin=(root.path, shared.line))
    file.gap("missing", crate.line, f"no workspace defines {crate.name}", runtime=crate.runtime)
    return crate


def _workspace_root(file: File, document: Setting) -> File | None:
    if document.at("workspace").line:
        return file
    if folder := document.at("package", "workspace").string():
        return file.reading.open(file.folder, folder, "Cargo.toml")
    for outer in file.above("Cargo.toml"):
        with outer.parsing():
            if parse_toml(outer.text).at("workspace").line:
                return outer
    return None
