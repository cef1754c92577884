"""The document of which an imported entry is an extract."""

from __future__ import annotations

from contextlib import suppress
from typing import TYPE_CHECKING

from agent_journal import masking
from agent_journal.code.source import SourceText
from agent_journal.git.objects import Unavailable
from agent_journal.model.kinds import MAX_BYTES
from agent_journal.model.records import Record
from agent_journal.session import Session
from agent_journal.session.view import View

if TYPE_CHECKING:
    from agent_journal import results


def source_document(session: Session, view: View, entry: Record) -> results.SourceDocument | None:
    return first_document(session, view, entry) if "extractOf" in entry.data else None


def first_document(session: Session, view: View, entry: Record) -> results.SourceDocument | None:
    """The one that an entry cites first, masked: as HEAD has it, or else as it was pinned."""
    cited = view.lifecycle.standing(entry)[:1]
    if not cited or cited[0].type != "document" or cited[0].pin is None:
        return None
    path, pinned = cited[0].pin.path, cited[0].pin.blob
    if session.repo.attributes.of(path).filter:
        session.warn(f"git stores {path} through a filter, so it is not quoted")
        return None
    content = None
    with suppress(Unavailable):
        # A journal is untrusted, so a working file counts only if it is the one that was pinned.
        for tree in (session.head, session.current_tree):
            kind, found = tree.locate(path)
            if kind == "file" and (tree is session.head or tree.oid(found) == pinned):
                content = tree.read(found, MAX_BYTES)
                break
    is_current = content is not None
    try:
        content = session.repo.objects.blob(pinned, MAX_BYTES) if content is None else content
    except Unavailable:
        session.warn(f"{path} cannot be read, so only the extract in {entry.id} is shown")
        return None
    text = masking.source(SourceText(content).text.decode(), view.store.settings.allowed_secrets)
    return {"path": path, "text": text, "current": is_current}
