"""The dependencies that a manifest declares, and what could not be seen. Nothing is run.

`read(path, content, files)` gives a `Manifest`. `files` is the same version of the repository, in
which second files are followed; without it, each of those is a gap. The result has:

- `dependencies`. Each `line` is in the manifest itself. For one that comes from another file it is
  the line that leads there, and `origin` is the place in that file. One with a `doubt` is named
  in a way that may or may not declare it.
- `gaps`. A rule that finds no violation must look at them before it holds. If a gap `has_names`,
  what it hides is spelled in its `text`, which starts on `line` of `path`. Otherwise the name is
  computed, or lies in a file that is not there. A gap that is not `runtime` hides no runtime one.
  A manifest that has no reader, such as setup.py, is one gap.

`declares(path, pattern, dependency)` compares a rule's name with a dependency, and `matches` with a
bare name. `is_manifest`, `is_unread_manifest` and `may_affect_manifests` go by the path alone, and
load no reader.
"""

from agent_journal.code.manifests.formats import (
    declares,
    is_manifest,
    is_unread_manifest,
    matches,
    may_affect_manifests,
    read,
)
from agent_journal.code.manifests.reading import Dependency, Files, Gap, Manifest

__all__ = [
    "Dependency",
    "Files",
    "Gap",
    "Manifest",
    "declares",
    "is_manifest",
    "is_unread_manifest",
    "matches",
    "may_affect_manifests",
    "read",
]
