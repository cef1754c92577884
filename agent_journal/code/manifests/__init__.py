"""The dependencies that a manifest declares, and what could not be seen. Nothing is run.

`read(path, content, files)` gives the dependencies, and the gaps that a rule must look at before it
holds. Second files are followed in `files`; without it, each of those is a gap.
`is_manifest`, `lists_packages` and `may_affect_manifests` go by the path, and load no reader.
"""

from agent_journal.code.manifests.formats import (
    declares,
    is_manifest,
    lists_packages,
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
    "lists_packages",
    "may_affect_manifests",
    "read",
]
