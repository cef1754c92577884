"""Changes that can alter what unchanged files import or depend on. Every hook loads this."""

from __future__ import annotations

import re
from collections.abc import Collection

from agent_journal.git.snapshot import Changes, Snapshot
from agent_journal.model import path_kinds
from agent_journal.model.kinds import in_journal
from agent_journal.model.lazy_pattern import lazy_pattern

# Where such a file appears, it renames the modules around it.
_MODULE_ROOT = lazy_pattern(r"(?:^|/)(?:(?:lib|main|mod)\.rs|index\.\w+)$")
# The first line of a requirements file, or any line of a Gemfile.
_PACKAGE_LIST = (
    rb"(?:\xef\xbb\xbf)?(?:\s|#.*)*+(?:--?[a-z]|[\w.-]++ ?(?:[<>;@#\[\r\n]|[=~!]=|\+\w+:|$))"
    rb"|(?s:.*?)(?m:^)[ \t]*+(?:gem|eval_gemfile)[ (]"
)


def may_reach_unchanged_files(changes: Changes) -> bool:
    """Whether any import may lead elsewhere. It is a quick look, before any rule is read."""
    return bool(_added_or_deleted(changes)) or _configures(changes, changes)


def may_resolve_differently(
    changes: Changes, before: Snapshot, banned: Collection[str] | None
) -> bool:
    """As that, for one rule. With `banned`, all that counts is a new import of such a NAME."""
    if _configures(changes, changes):
        return True
    if banned is None:
        return bool(_added_or_deleted(changes))
    # A file that goes may have hidden another. One that comes can only draw imports to itself.
    # Then its path has the NAME's last part, which for a path is taken without its extension.
    stems = (re.sub(r"(/[^/.]+)\.[^/]*$", r"\1", name.strip("/").lower()) for name in banned)
    ends = [re.split(r"[/.:\\]", stem)[-1].partition("*")[0] for stem in stems]
    return any(
        changes[path][1] is None
        or _MODULE_ROOT.search(path)
        or any(end in path.lower() for end in ends)
        or before.node(path.partition("/")[0]) is None
        for path in _added_or_deleted(changes)
    )


def may_redirect_any_import(changed: Collection[str], come_or_gone: Collection[str]) -> bool:
    """Whether imports may lead elsewhere even though they name none of the changed files."""
    return _configures(changed, come_or_gone) or any(map(_MODULE_ROOT.search, come_or_gone))


def affects_manifests(changes: Collection[str]) -> bool:
    """Whether a manifest changed, or a file that one may lead to."""
    from agent_journal.code.manifests import may_affect_manifests

    return any(map(may_affect_manifests, changes))


def is_package_list(content: bytes) -> bool:
    """A list that a manifest includes may be named like source code, so the content must tell."""
    return re.match(_PACKAGE_LIST, content) is not None


def _configures(changes: Collection[str], listing: Collection[str]) -> bool:
    """Whether one of `changes` says where imports lead, or one of `listing` lists packages."""
    from agent_journal.code.formats import shapes_resolution
    from agent_journal.code.manifests import lists_packages

    return any(map(shapes_resolution, changes)) or any(map(lists_packages, listing))


def _added_or_deleted(changes: Changes) -> list[str]:
    """Without new notes, which hide no module."""
    return [
        path
        for path, (before, after) in changes.items()
        if not in_journal(path) and None in (before, after)
        if after is None or not (path_kinds.is_prose(path) or path.endswith(".txt"))
    ]
