"""Changes that can alter what unchanged files import or depend on."""

from __future__ import annotations

from agent_journal.git.snapshot import Changes

_PACKAGE_MARKERS = ("__init__.py", "__init__.pyi")


def configures_imports(changes: Changes) -> bool:
    """Whether a file such as tsconfig.json or go.mod changed."""
    from agent_journal.code.imports import shapes_resolution

    return any(map(shapes_resolution, changes))


def affects_manifests(changes: Changes) -> bool:
    """Whether a manifest changed, or a file that one may lead to."""
    from agent_journal.code.manifests import may_affect_manifests

    return any(map(may_affect_manifests, changes))


def changed_packages(changes: Changes) -> list[str]:
    """The folders that became a package or ceased to be one, which renames their modules."""
    paths = (path.rpartition("/") for path in added_or_deleted(changes))
    return [folder for folder, _, name in paths if name in _PACKAGE_MARKERS]


def added_or_deleted(changes: Changes) -> list[str]:
    return [path for path, sides in changes.items() if None in sides]
