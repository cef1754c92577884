"""`digest`: the whole journal as one Markdown page with Mermaid graphs.

It has the statuses of `decay`, and is the same in every clone. So environments are not probed,
commit anchors are not looked up in history, and moved code is not searched for.
"""

from __future__ import annotations

import contextlib
import os
import posixpath
import re
from collections import Counter
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import quote

from agent_journal.citations import profiles
from agent_journal.citations.parsed_files import FileReader
from agent_journal.citations.targets import target_of
from agent_journal.code.source import SourceText
from agent_journal.git.objects import Unavailable
from agent_journal.git.repository import Repository
from agent_journal.git.snapshot import Snapshot
from agent_journal.model import kinds, refs
from agent_journal.model.errors import DamageError, UsageError
from agent_journal.model.findings import (
    PASSING,
    TITLE_LENGTH,
    TROUBLED,
    Finding,
    Reason,
    Verdict,
    by_entry,
    worst,
)
from agent_journal.model.ids import fold
from agent_journal.model.kinds import (
    DEFAULT_WORKSPACE,
    LOAD_BEARING,
    MAX_BYTES,
    RULE_TYPES,
)
from agent_journal.model.lifecycle import Lifecycle
from agent_journal.model.records import Citation, Record, RecordKey
from agent_journal.model.wording import count, one_line, with_progress
from agent_journal.output import markdown, phrases
from agent_journal.read.upkeep import gaps
from agent_journal.session import Session
from agent_journal.session.verdicts import dependencies
from agent_journal.session.view import describe_state
from agent_journal.store import files

if TYPE_CHECKING:
    from agent_journal import results

_MAX_DAMAGE = 20

_Link = tuple["results.DigestCitation", Citation]


def digest(session: Session) -> results.DigestResult:
    view = session.current_journal
    if damage := view.damage:
        is_damaged = any(problem.code != "not-fetched" for problem in damage)
        what = "damaged file" if is_damaged else "unfetched file"
        damaged = count(len({problem.path for problem in damage}), what)
        refusal = f"the journal has {damaged}, so a digest would mislead: see git journal validate"
        raise DamageError("\n".join([*map(str, damage[:_MAX_DAMAGE]), refusal]))
    entries = view.entries()
    findings = by_entry(session.check_at_head(profiles.PORTABLE, entries))
    links: list[_Link] = []
    shown = [
        _entry(session.repo, view.lifecycle, e, findings.get(e.path, []), links) for e in entries
    ]
    # In order of ref, each file is parsed once.
    links.sort(key=lambda link: link[1].ref)
    for link, cited in with_progress(links, "linking citations", session.progress):
        with contextlib.suppress(Unavailable):
            _add_link(link, cited, session.head, session.checker.reader)
    return {
        "entries": shown,
        "coverage": gaps(view),
        "against": session.head.describe(),
        **session.problems(view),
    }


def with_findings(
    lifecycle: Lifecycle, entry: Record, findings: list[Finding]
) -> Iterator[tuple[Citation, Finding | None]]:
    """Each citation of an entry as it now stands, with its finding if it was checked."""
    checked = {(f.citation.role, f.citation.key): f for f in findings}
    for *_, last in lifecycle.citations(entry):
        finding = checked.get((last.role, last.key))
        yield finding.citation if finding else last, finding


def _entry(
    repo: Repository,
    lifecycle: Lifecycle,
    entry: Record,
    findings: list[Finding],
    links: list[_Link],
) -> results.DigestEntry:
    """Its citations that may lead into the repository are added to `links`."""
    citations = []
    for cited, finding in with_findings(lifecycle, entry, findings):
        shown: results.DigestCitation = {
            "type": cited.type,
            "role": cited.role or None,
            "ref": cited.ref,
        }
        if cited.type == "journal" and (other := lifecycle.get(entry.workspace, cited.ref)):
            shown["entryId"] = other.id
        if dependencies(cited).paths and not cited.is_rule:
            links.append((shown, cited))
        if finding:
            shown["status"] = finding.verdict.status
            shown["reason"] = finding.verdict.reason.code
            shown["detail"] = _portable_detail(finding.verdict)
            if places := finding.verdict.facts.get("places"):
                shown["places"] = quotable(places, repo)
        citations.append(shown)
    return {**describe_state(lifecycle, entry), "status": worst(findings), "citations": citations}


def quotable(places: list[results.Place], repo: Repository) -> list[results.Place]:
    """A page is published, so it has no line of a file that a filter may be there to encrypt."""
    return [{**p, "text": "…"} if repo.attributes.of(p["path"]).filter else p for p in places]


def _portable_detail(verdict: Verdict) -> str:
    """Which members changed is known only where the clone has the pinned file."""
    if verdict.reason is Reason.CHANGED:
        return f"its {' and '.join(verdict.facts['changes'])} changed"
    return verdict.detail


def _add_link(
    shown: results.DigestCitation, citation: Citation, head: Snapshot, reader: FileReader
) -> None:
    """Say where at HEAD a link should lead; nowhere if the file is gone."""
    target = target_of(citation, head)
    kind, path = head.locate(target.path)
    if kind in ("file", "folder"):
        shown["path"] = path
    if kind == "file" and target.tail.startswith("#") and citation.type == "document":
        shown["heading"] = target.symbol
    elif kind == "file" and target.symbol and target.name != refs.WHOLE_FILE:
        file = reader.file(head, path)
        names = file.resolve(citation.pin.symbol if citation.pin else target.name)
        if len(names) == 1 and (spans := file.spans(names[0])):
            shown["line"] = spans[0][0]


# The file that `--out` writes.

_OPENING = re.compile(
    r"# Project journal (?:The journal has no entries, so nothing was checked\. ## What supersedes"
    r"|[\d,]+ entr(?:y stands|ies stand), and [^#]{0,300}Made by `git journal digest`\.)"
)


def destination(repo_root: str | None, out: str) -> tuple[str, str]:
    """Where `--out` writes, and the way from that folder to the repository's root."""
    folder, name = os.path.split(os.path.abspath(os.path.expanduser(out)))
    path = os.path.join(os.path.realpath(folder), name)
    root = repo_root or os.path.dirname(path)
    if not out or out.endswith(("/", os.sep)):
        raise UsageError("--out takes the name of a file, such as DECISIONS.md")
    if os.path.lexists(path) and (os.path.islink(path) or not os.path.isfile(path)):
        raise UsageError(f"{out} is a symlink or no regular file; nothing was written")
    from_root = os.path.relpath(path, root).replace(os.sep, "/")
    if kinds.is_record(from_root) or kinds.is_config(from_root):
        raise UsageError(f"{out} would be read as part of the journal; nothing was written")
    if os.path.exists(path) and not _is_a_digest(path):
        raise UsageError(
            f"{out} is a page that git journal digest did not write; nothing was written. "
            "Give --out another name, or delete the page"
        )
    return path, os.path.relpath(root, os.path.dirname(path)).replace(os.sep, "/")


def _is_a_digest(path: str) -> bool:
    """By how those of every release open, however they were wrapped since. Or it is empty."""
    with files.failures(path), open(path, "rb") as file:
        text = " ".join(SourceText(file.read()).text.decode(errors="replace").split())
    return not text or _OPENING.match(text) is not None


def save(path: str, page: str) -> None:
    with files.failures(path):
        os.makedirs(os.path.dirname(path), exist_ok=True)
    files.replace(path, page.encode())


# The page.

_SECTIONS = {
    "constraint": "Constraints",
    "decision": "Decisions",
    "assumption": "Assumptions",
    "finding": "Findings",
    "blocker": "Blockers",
    "progress": "Progress",
}
_HARDEST_FIRST = ("one-way", "hard", "moderate", "trivial")
_GAPS: tuple[tuple[results.GapKey, str], ...] = (
    ("uncited", "Live entries that cite nothing"),
    ("modelKnowledgeOnly", "Live entries that rest on model knowledge alone"),
    ("rivalSuccessors", "Entries with rival successors"),
    ("voids", "Refused writes"),
)
# Mermaid refuses a graph of more than 500 edges or 50,000 characters.
_MAX_EDGES, _LABEL_LENGTH, _LABEL_CHARACTERS = 100, 60, 180
_SUPERSEDES, _RESTS_ON = "-->|supersedes|", "-.->|rests on|"
_WEB = re.compile(r"https?://[^\s/]", re.IGNORECASE)


def page(result: results.DigestResult, to_root: str = ".") -> str:
    """`to_root` leads from the page's folder to the repository's root."""
    return "\n\n".join(_Page(result, to_root).parts()) + "\n"


class _Edge(NamedTuple):
    start: RecordKey
    arrow: str
    end: RecordKey


class _Page:
    def __init__(self, result: results.DigestResult, to_root: str) -> None:
        self._coverage = result["coverage"]
        self._entries: dict[RecordKey, results.DigestEntry] = {
            _key(entry): entry for entry in result["entries"]
        }
        self._to_root = to_root
        self._titles = Counter(entry["title"] for entry in result["entries"])

    def parts(self) -> Iterator[str]:
        entries = list(self._entries.values())
        live = [entry for entry in entries if entry["live"]]
        withdrawn = [entry for entry in entries if not entry["live"]]
        yield "# Project journal"
        yield _opening(entries)
        for kind, heading in _SECTIONS.items():
            if chosen := sorted((e for e in live if e["kind"] == kind), key=_ease_of_undoing):
                yield f"## {heading}"
                yield from (part for entry in chosen for part in self._entry(entry))
        if withdrawn:
            yield "## Withdrawn"
            yield from (part for entry in withdrawn for part in self._entry(entry))
        yield "## What supersedes and rests on what"
        yield from self._graphs() or ["No entry supersedes another or rests on one."]
        yield "## Coverage"
        yield "\n".join(self._gaps())

    def _entry(self, entry: results.DigestEntry) -> Iterator[str]:
        yield f'<a id="{_anchor(entry)}"></a>'
        yield f"### {_line(one_line(entry['title'], TITLE_LENGTH))}"
        facts = [
            self._link(markdown.code(phrases.name(entry)), entry["path"]),
            markdown.text(entry.get("subject", "")),
            entry.get("time", "")[:10],
            "by an agent" if entry.get("author") == "agent" else "",
            "" if entry["live"] else entry["kind"],
            _status(entry) if entry["live"] or entry["status"] in TROUBLED else "",
            "**expired**" if entry.get("expired") else "",
        ]
        yield " · ".join(filter(None, facts))
        lines = [] if entry["live"] else [f"- **Withdrawn:** {self._fate(entry)}"]
        lines += _fields(entry)
        if old := entry.get("supersedes"):
            lines.append(f"- **Supersedes:** {self._named(entry, old)}")
        for act in entry["acts"]:
            label = {"confirmation": "Confirmed", "reaffirmation": "Reaffirmed"}.get(act["kind"])
            if label and not act["replaced"] and "note" in act:
                lines.append(f"- **{label}:** {_prose(act['note'])}")
        groups: dict[str, list[str]] = {"Rules": [], "Until": [], "Cites": []}
        for cited in entry["citations"]:
            group = groups[{"rule": "Rules", "until": "Until"}.get(cited["type"], "Cites")]
            group.append(f"  - {self._citation(entry, cited)}")
            group += [f"    - {self._place(place)}" for place in cited.get("places", ())]
        for label, group in groups.items():
            lines += [f"- **{label}:**", *group] if group else []
        if lines:
            yield "\n".join(lines)

    def _place(self, place: results.Place) -> str:
        where = markdown.code(f"{place['path']}:{place['line']}")
        link = self._link(where, place["path"], f"L{place['line']}")
        return f"{link}: {markdown.code(place['text'])}"

    def _fate(self, entry: results.DigestEntry) -> str:
        if entry["state"] == "superseded":
            return f"superseded by {self._named(entry, entry['supersededBy'])}"
        cause = str(entry.get("invalidatedThrough", entry["id"]))
        if cause != entry["id"]:
            return f"it rests on {self._named(entry, [cause])}, which was invalidated"
        return _prose(phrases.why_withdrawn(entry))

    def _citation(self, entry: results.DigestEntry, cited: results.DigestCitation) -> str:
        ref = cited["ref"]
        shown = markdown.code(ref) if ref else ""
        if "path" in cited:
            fragment = f"L{cited['line']}" if "line" in cited else cited.get("heading", "")
            shown = self._link(shown, cited["path"], fragment)
        elif "entryId" in cited:
            shown = self._named(entry, [cited["entryId"]])
        elif _WEB.match(ref):
            shown = f"[{shown}]({_escaped(ref, ':/?#=%+@,;&').replace('&', '&amp;')})"
        kind = cited["type"].replace("_", " ")
        about = ", ".join(filter(None, [kind, cited["role"]]))
        line = f"{shown} ({about})" if shown else about
        if cited["type"] in RULE_TYPES.values():
            line = shown
            if cited.get("status") == PASSING:
                return f"{line}: {markdown.text(cited['detail'])}"
        if cited.get("status") in TROUBLED:
            return f"{line}: **{cited['status']}**, {markdown.text(cited['detail'])}"
        return f"{line}: {phrases.verdict(cited).replace('-', ' ')}" if "status" in cited else line

    def _link(self, shown: str, path: str, fragment: str = "") -> str:
        target = _escaped(posixpath.normpath(posixpath.join(self._to_root, path)), "/")
        if fragment:
            target += f"#{_escaped(fragment, '%')}"
        return f"[{shown}]({target})"

    def _named(self, entry: results.Summary, names: list[str]) -> str:
        """Links to entries of the entry's workspace; an id that is not here stays an id."""
        shown = []
        for name in names:
            other = self._entries.get((entry["workspace"], fold(name)))
            if other:
                title = markdown.text(self._title(other, 120)) or "untitled"
                shown.append(f"[{title}](#{_escaped(_anchor(other), ':')})")
            else:
                shown.append(markdown.code(name))
        return ", ".join(shown)

    def _title(self, entry: results.DigestEntry, limit: int) -> str:
        """A question that was decided more than once is told apart by its choice."""
        if self._titles[entry["title"]] == 1 or "chosen" not in entry:
            return one_line(entry["title"], limit)
        return " ".join(one_line(text, limit // 2) for text in (entry["title"], entry["chosen"]))

    def _graphs(self) -> list[str]:
        edges = _in_groups(list(dict.fromkeys(self._edges())))
        starts = range(0, len(edges), _MAX_EDGES)
        return [self._graph(edges[start : start + _MAX_EDGES]) for start in starts]

    def _edges(self) -> Iterator[_Edge]:
        for key, entry in self._entries.items():
            links = [(_SUPERSEDES, old) for old in entry.get("supersedes", ())]
            links += [
                (_RESTS_ON, cited["ref"])
                for cited in entry["citations"]
                if cited["type"] == "journal" and cited["role"] in LOAD_BEARING
            ]
            yield from (_Edge(key, arrow, (key[0], fold(name))) for arrow, name in links)
        # An archival may name a successor that does not say so itself.
        for key, entry in self._entries.items():
            yield from (
                _Edge((key[0], fold(new)), _SUPERSEDES, key) for new in entry["supersededBy"]
            )

    def _graph(self, edges: list[_Edge]) -> str:
        keys = dict.fromkeys(key for edge in edges for key in (edge.start, edge.end))
        nodes = {key: f"n{number}" for number, key in enumerate(keys)}
        lines = ["flowchart LR"]
        for key, node in nodes.items():
            entry = self._entries.get(key)
            title = self._title(entry, _LABEL_LENGTH) if entry else key[1]
            state: str = entry["state"] if entry else "no entry here"
            if state == "live":
                lines.append(f'  {node}["{_label(title)}"]')
            else:
                lines.append(f'  {node}["{_label(title)} ({state})"]:::gone')
        lines += [f"  {nodes[edge.start]} {edge.arrow} {nodes[edge.end]}" for edge in edges]
        lines.append("  classDef gone stroke-dasharray:4 3,opacity:0.6")
        return markdown.fenced("\n".join(lines), "mermaid")

    def _gaps(self) -> Iterator[str]:
        cited = [c for entry in self._entries.values() for c in entry["citations"] if "status" in c]
        yield f"- **Citations:** {phrases.counts(cited) or 'none was checked'}"
        for key, label in _GAPS:
            found = self._coverage[key]
            yield f"- **{label}:** {'not assessed' if found is None else len(found) or 'none'}"
            for item in found or ():
                reason = f": {markdown.text(item['title'])}" if key == "voids" else ""
                yield f"  - {self._named(item, [item['id']])}{reason}"
        yield "- **Environments and commit anchors:** not assessed here; see `git journal decay`"


def _opening(entries: list[results.DigestEntry]) -> str:
    if not entries:
        return "The journal has no entries, so nothing was checked."
    live = sum(entry["live"] for entry in entries)
    standing = count(live, "entry stands", "entries stand")
    stale = sum(entry["status"] in TROUBLED for entry in entries)
    attention = f" **{count(stale, 'entry needs', 'entries need')} attention.**" if stale else ""
    return (
        f"{standing}, and {count(len(entries) - live, 'was', 'were')} withdrawn.{attention}\n\n"
        "Made by `git journal digest`. A citation is *failing* if what it names is gone, and "
        "*drifted* if that has changed. A rule *holds*; cited code is "
        "*unchanged*, or *only present*. None of them means that the entry is right."
    )


def _key(entry: results.Summary) -> RecordKey:
    return entry["workspace"], fold(entry["id"])


def _ease_of_undoing(entry: results.DigestEntry) -> int:
    """A decision that does not say comes after all that do."""
    stated = entry.get("reversibility", "")
    return _HARDEST_FIRST.index(stated) if stated in _HARDEST_FIRST else len(_HARDEST_FIRST)


def _anchor(entry: results.DigestEntry) -> str:
    workspace, name = _key(entry)
    shown = name if workspace == DEFAULT_WORKSPACE else f"{workspace}:{name}"
    return re.sub(r"[^\w.:-]", "-", shown)


def _escaped(target: str, kept: str) -> str:
    return quote(target, safe=kept, errors="surrogateescape")


def _status(entry: results.DigestEntry) -> str:
    tally = Counter(cited.get("status") for cited in entry["citations"])
    troubles = [f"**{tally[status]:,} {status}**" for status in TROUBLED if tally[status]]
    passes = [cited for cited in entry["citations"] if cited.get("status") == PASSING]
    return ", ".join(troubles) or phrases.overall(passes) or "nothing verified"


def _fields(entry: results.DigestEntry) -> Iterator[str]:
    values: dict[str, list[str]] = {}
    for label, value in phrases.labelled_fields(entry):
        values.setdefault(label.capitalize(), []).append(value)
    for label, items in values.items():
        if len(items) == 1:
            yield f"- **{label}:** {_prose(items[0])}"
        else:
            yield f"- **{label}:**"
            yield from (f"  - {_prose(item, '    ')}" for item in items)


def _prose(value: str, indent: str = "  ") -> str:
    """In full, with its line breaks."""
    lines = (_line(re.sub(r"^\s*[-*] ", "• ", line)) for line in value.splitlines())
    return f"\\\n{indent}".join(filter(None, lines))


def _line(value: str) -> str:
    """What stands in backticks is shown as code, which is still text."""
    pieces = re.split(r"(?<![^\s(])`([^`]+)`(?![^\s.,;:)?])", value)
    shown = (
        markdown.code(piece, MAX_BYTES) if index % 2 else _spaced(piece)
        for index, piece in enumerate(pieces)
    )
    return "".join(shown).strip()


def _spaced(piece: str) -> str:
    """As text, which drops the spaces at its ends, so those are put back."""
    before, after = (" " if end.isspace() else "" for end in (piece[:1], piece[-1:]))
    return before + markdown.text(piece, MAX_BYTES) + after


def _label(title: str) -> str:
    """Every sign is an entity, so that none is Mermaid's syntax, HTML or Markdown."""
    shown = ""
    for sign in one_line(title, _LABEL_LENGTH):
        if len(shown) > _LABEL_CHARACTERS:
            return shown + "…"
        shown += sign if sign.isalnum() or sign in " ,?…" else f"#{ord(sign)};"
    return shown or "untitled"


def _in_groups(edges: list[_Edge]) -> list[_Edge]:
    """Edges that hang together come together, so that cutting the list splits few groups."""
    touching: dict[RecordKey, list[_Edge]] = {}
    for edge in edges:
        for key in (edge.start, edge.end):
            touching.setdefault(key, []).append(edge)
    ordered: dict[_Edge, None] = {}
    for first in edges:
        queue = [first.start]
        for key in queue:  # grows as it goes
            for edge in touching.pop(key, ()):
                ordered[edge] = None
                queue += [edge.start, edge.end]
    return list(ordered)
