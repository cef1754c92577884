"""`observe`: a new observation."""

from __future__ import annotations

from typing import TYPE_CHECKING

from agent_journal.model.errors import UsageError
from agent_journal.model.records import Json
from agent_journal.operations.write import fields
from agent_journal.services.describing import receipt
from agent_journal.services.session import Session
from agent_journal.services.writer import Draft

if TYPE_CHECKING:
    from agent_journal import results


def observe(session: Session, kind: str, given: Json, stage: bool = False) -> results.RecordResult:
    given = dict(given)
    tool = given.pop("tool", None) if kind == "environment" else None
    draft = {"kind": kind} | fields.named(fields.known_kind("observation", kind), given)
    if kind == "environment":
        draft = _environment(session.repo.root, tool, draft)
    (written,) = session.writer.write([Draft(draft)], stage=stage)
    return {**receipt(written), "warnings": session.warnings()}


def _environment(root: str | None, tool: str | None, draft: Json) -> Json:
    """Fill in what was not given from the tool on PATH."""
    import platform

    from agent_journal.checks.toolchain import TOOLS, Environment, Toolchain, same, tool_of

    toolchain = Toolchain(root)
    if "interpreter" in draft:
        draft["interpreter"] = toolchain.portable(str(draft["interpreter"]))
        if "version" in draft:
            return draft
    name = tool or draft.get("interpreter") or "python"
    known = tool_of(name)
    if known is None:
        raise UsageError(
            f"there is no probe for {name} (only for {', '.join(TOOLS)}): "
            "give --interpreter and --version"
        )
    found = toolchain.probe(known)
    if found is None or not found.version:
        cause = "gave no version" if found else "is not on PATH"
        raise UsageError(f"{known} {cause}: give --interpreter and --version")
    if not same(Environment(draft.get("interpreter", known), found.version), found):
        raise UsageError(f"give --version too: only the {known} on PATH is ever run")
    machine = f"{platform.system()}-{platform.machine()}".lower()
    return found._asdict() | {"platform": machine} | draft
