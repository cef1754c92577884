"""`record` and `observe`: new entries and observations."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any

from agent_journal.model import kinds, refs, validation
from agent_journal.model.errors import UsageError
from agent_journal.model.records import Json, Record
from agent_journal.model.wording import clip, near, suggestion
from agent_journal.services.describing import receipt
from agent_journal.services.session import Session
from agent_journal.services.writer import Draft
from agent_journal.store import yaml_reader

if TYPE_CHECKING:
    from agent_journal import results

_SPACE = re.compile(r"\s*")


def record(
    session: Session,
    kind: str,
    fields: Json,
    living: Iterable[str] = (),
    stage: bool = False,
    accept: bool = False,
) -> results.NewEntryResult:
    draft = _known_fields("entry", kind, fields)
    if living:
        exempt = [living] if isinstance(living, str) else list(living)
        draft["influences"] = _with_living(draft.get("influences", ()), exempt)
    (written,) = session.writer.write([Draft(draft, accept=accept)], stage=stage)
    return {**receipt(written), "pinned": _pinned(session, written), "warnings": session.warnings()}


def _pinned(session: Session, entry: Record) -> list[results.PinSummary]:
    if not any(citation.pin for citation in entry.citations()):
        return []

    from agent_journal.services.pin_summary import summarise

    return list(summarise(session.checker.reader, session.worktree, entry))


def observe(session: Session, kind: str, fields: Json, stage: bool = False) -> results.RecordResult:
    tool = None
    if kind == "environment":
        fields = dict(fields)
        tool = fields.pop("tool", None)
    draft = _known_fields("observation", kind, fields)
    if kind == "environment":
        draft = _environment(session.repo.root, tool, draft)
    (written,) = session.writer.write([Draft(draft)], stage=stage)
    return {**receipt(written), "warnings": session.warnings()}


def record_many(
    session: Session,
    records: bytes | Iterable[Mapping[str, object]],
    stage: bool = False,
    accept: bool = False,
) -> results.RecordManyResult:
    """`records` are mappings in the shape of a record's file, or those as JSON Lines."""
    numbered: Iterable[tuple[str, object]]
    if isinstance(records, bytes):
        numbered = _json_lines(records)
    else:
        numbered = ((f"record {number}", item) for number, item in enumerate(records, 1))
    drafts = []
    for origin, item in numbered:
        if not isinstance(item, Mapping):
            raise UsageError(f"{origin}: a record is a JSON object")
        drafts.append(Draft(dict(item), origin, accept=accept and bool(item.get("rules"))))
    if not drafts:
        session.warn("the input holds no records")
    written = session.writer.write(drafts, stage=stage)
    return {"records": [receipt(record) for record in written], "warnings": session.warnings()}


def _known_fields(family: kinds.Family, kind: str, fields: Json) -> Json:
    """Fields by their names in the format. One that the kind lacks is refused, not dropped."""
    choices = [known.name for known in kinds.kinds_of(family)]
    if kind not in choices:
        raise UsageError(f"the kind {clip(kind, 60)!r} is not one of {', '.join(choices)}")
    names = [field.name for field in kinds.all_fields(kinds.KINDS[kind])]
    by_spelling = {kinds.spelled(name, "_"): name for name in names}
    draft: Json = {"kind": kind}
    for key, value in fields.items():
        if value is None or value == () or value == []:
            continue
        name = by_spelling.get(kinds.spelled(key, "_"))
        if name is None:
            hint = suggestion(near(key, names, 1))
            flag = kinds.spelled(key, "-").replace("_", "-")
            raise UsageError(f"the kind {kind} has no field {flag}{hint}")
        draft[name] = value
    return draft


def _with_living(influences: Any, living: list[str]) -> list[Json]:
    items = [
        validation.split_citation(item, "influences") if isinstance(item, str) else dict(item)
        for item in ([influences] if isinstance(influences, str | Mapping) else influences)
    ]
    for ref in living:
        cited = [item for item in items if refs.tidy(item.get("ref") or "") == refs.tidy(ref)]
        if not cited:
            raise UsageError(f"--living {ref} is not the ref of any --influence")
        for item in cited:
            item["living"] = True
    return items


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


def _json_lines(content: bytes) -> Iterator[tuple[str, object]]:
    """Objects that span lines, and one array of them, are read too."""
    try:
        text = yaml_reader.decode(content)
    except yaml_reader.Unreadable as error:
        raise UsageError(f"line {error.line}: {error.message}") from None
    decoder = json.JSONDecoder(parse_int=str, parse_float=str, object_pairs_hook=_unique)
    at, line = 0, 1
    while (start := _SPACE.match(text, at).end()) < len(text):  # type: ignore[union-attr]
        line += text.count("\n", at, start)
        try:
            value, at = decoder.raw_decode(text, start)
        except json.JSONDecodeError as error:
            raise UsageError(f"line {line}: not valid JSON: {error.msg}") from None
        except UsageError as error:
            raise UsageError(f"line {line}: {error}") from None
        except RecursionError:
            # Too deep even to parse. Any tree past the limit gets the same refusal and void.
            value, at = json.loads('{"":' * 99 + "0" + "}" * 99), len(text)
        for item in value if isinstance(value, list) else [value]:
            yield f"line {line}", item
        line += text.count("\n", start, at)


def _unique(pairs: list[tuple[str, object]]) -> Json:
    found: Json = {}
    for key, value in pairs:
        if key in found:
            raise UsageError(f"the key {clip(key, 60)!r} appears twice")
        found[key] = value
    return found
