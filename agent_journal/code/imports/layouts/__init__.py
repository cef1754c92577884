"""Where each language keeps the modules of a repository."""

from __future__ import annotations

from collections.abc import Sequence

from agent_journal.code.imports.files import Files
from agent_journal.code.imports.model import Import


class Layout:
    """Resolves one kind of import. In each method, `path` is the file that imports.

    A result that ends in `/` is a package: the files directly in that folder. A result need not
    exist, so that an import of a generated file still counts for the folder that it is in.
    """

    # True where `web.rs` is the module whose parts are in `web/`, so that the folder covers it.
    file_belongs_to_folder = False

    def __init__(self, files: Files) -> None:
        self.files = files

    def spell(self, name: str) -> str:
        """A module's name with `/` between its parts, in the form in which names are compared."""
        return name

    def names(self, path: str, imp: Import) -> Sequence[str]:
        """The names under which the imported module is known, as `spell` gives them."""
        return [self.spell(imp.module)]

    def nearby(self, path: str, imp: Import) -> Sequence[str]:
        """Where the import leads, if that can be found without listing the repository."""
        return []

    def elsewhere(self, path: str, imp: Import) -> Sequence[str]:
        """Where it leads if `nearby` found nothing. This may list the repository."""
        return []

    def may_lie_in(self, place: str, imp: Import) -> bool:
        """False if `elsewhere` surely finds nothing at or below a path, which saves a listing."""
        return True
