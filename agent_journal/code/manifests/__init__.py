"""The dependencies that a manifest declares. Nothing in it is run, and no other file is read."""

from agent_journal.code.manifests.dependencies import Dependency, Manifest
from agent_journal.code.manifests.formats import is_manifest, matches, read

__all__ = ["Dependency", "Manifest", "is_manifest", "matches", "read"]
