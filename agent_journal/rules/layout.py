"""Changes that can alter what the imports of unchanged files lead to."""

from __future__ import annotations

from agent_journal.git.snapshot import Changes

_PACKAGE_MARKERS = ("__init__.py", "__init__.pyi")


def configures_imports(changes: Changes) -> bool:
    """Whether a file such as tsconfig.json or go.mod changed."""
    from agent_journal.code.imports import shapes_resolution

    return any(map(shapes_resolution, changes))


def changed_packages(changes: Changes) -> list[str]:
    """The folders that became a package or ceased to be one, which renames their modules."""
    paths = (path.rpartition("/") for path in added_or_deleted(changes))
    return [folder for folder, _, name in paths if name in _PACKAGE_MARKERS]


def added_or_deleted(changes: Changes) -> list[str]:
    return [path for path, sides in changes.items() if None in sides]
