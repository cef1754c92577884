"""What a check can say about a citation."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from enum import Enum
from typing import TYPE_CHECKING, Final, NamedTuple, cast

from agent_journal.model.records import Citation, Record, RecordKey, Violation
from agent_journal.model.wording import clip

if TYPE_CHECKING:
    from agent_journal import results

FAILING: Final = "failing"
DRIFTED: Final = "drifted"
NOT_CHECKABLE: Final = "not-checkable"
NOT_IMPLEMENTED: Final = "not-implemented"
PASSING: Final = "passing"

# The worst comes first.
STATUSES: Final = (FAILING, DRIFTED, NOT_CHECKABLE, NOT_IMPLEMENTED, PASSING)
TROUBLED: Final = (FAILING, DRIFTED)
GATES = TROUBLED
CHANGE_GATES = (*GATES, "touched")

TITLE_LENGTH = 300


class Reason(Enum):
    """The stable codes of findings. Each belongs to one status; its name gives the code."""

    UNCHANGED = PASSING, "The symbol is as it was pinned, or differs only cosmetically."
    ELSEWHERE = PASSING, "The symbol or file changed, but no piece that the citation covers."
    EQUIVALENT = PASSING, "Only names, log calls or the spelling of annotations changed."
    PRESENT = PASSING, "The file, name, entry or observation is there. No more is known."
    LIVING = PASSING, "The source changed, and the citation is `living`."
    IGNORED_CHANGE = PASSING, "The symbol changed only in ways that the config ignores."
    SAME_ENVIRONMENT = PASSING, "The interpreter and its version are as observed or reaffirmed."
    IN_HISTORY = PASSING, "The commit is an ancestor of the one checked."
    HOLDS = PASSING, "The rule is true of the repository."
    KNOWN_VIOLATIONS = PASSING, "Only violations that were accepted remain; `known` counts them."
    NOT_DUE = PASSING, "The `until` condition is not true yet."
    ANSWERS = PASSING, "The URL answers. What the page says is not compared."
    OPEN = PASSING, "The ticket is open."
    CLOSED_BEFORE = PASSING, "The ticket was closed before the entry was written or reaffirmed."
    COMPLETED = PASSING, "The ticket was completed within 14 days after the entry."

    DUE = DRIFTED, "The `until` condition has come true."
    CHANGED = DRIFTED, "The cited code, or a constant that it reads, differs; `changes` says how."
    ENVIRONMENT_CHANGED = DRIFTED, "The interpreter on PATH, or its version, differs."
    TOOL_ABSENT = DRIFTED, "The observed tool is not on PATH."
    REVERTED = DRIFTED, "A later commit reverts the commit."
    NOT_IN_HISTORY = DRIFTED, "The commit is no ancestor of the one checked. Squashes do that."
    RELOCATED = DRIFTED, "The page or the ticket has moved for good: see `movedTo`."
    FRAGMENT_MISSING = DRIFTED, "The page answers, and has nothing that its `#fragment` names."
    CLOSED = DRIFTED, "The ticket was closed since the entry was written or reaffirmed."

    VIOLATED = FAILING, "The rule is broken; `count` and `places` say where."
    EMPTY_SCOPE = FAILING, "A glob after `in` matches no file, as after a rename."
    FILE_MISSING = FAILING, "No such file or folder."
    SYMBOL_MISSING = FAILING, "The file has no such symbol, or no piece that holds the text."
    MOVED = FAILING, "The code is elsewhere or has another name: see `movedTo` or `candidates`."
    ABSENT = FAILING, "No record has that id."
    SUPERSEDED = FAILING, "The cited entry was superseded."
    INVALIDATED = FAILING, "The cited entry was invalidated, or rests on one that was."
    VOID = FAILING, "The id names the trace of a refused write."
    ACT = FAILING, "The id names an act."
    OBSERVATION = FAILING, "The id names an observation, or one of the wrong kind."
    ENTRY = FAILING, "The id names an entry where an observation is needed."
    GONE = FAILING, "The URL answers 404 or 410, or the ticket was deleted."
    NOT_PLANNED = FAILING, "The ticket was closed since as not planned."

    UNVERIFIABLE = NOT_CHECKABLE, "Nothing can check a person, a conversation or a model."
    UNCOMMITTED = NOT_CHECKABLE, "The cited code is not committed yet, nor is the record."
    CODEBASE_SKIPPED = NOT_CHECKABLE, "The run had `--no-codebase`."
    OUTSIDE_REPOSITORY = NOT_CHECKABLE, "The ref leaves the repository. It was not opened."
    SUBMODULE = NOT_CHECKABLE, "The ref enters a submodule."
    UNAVAILABLE = NOT_CHECKABLE, "The content is not in this clone, unreadable or in conflict."
    LFS_POINTER = NOT_CHECKABLE, "The file is a Git LFS pointer."
    TOO_LARGE = NOT_CHECKABLE, "The file changed and is too large to examine."
    UNPARSABLE = NOT_CHECKABLE, "A syntax error hides the symbol, or reaches into it from outside."
    AMBIGUOUS = NOT_CHECKABLE, "The name has no pin and fits several symbols."

    DAMAGED = NOT_CHECKABLE, "The cited record's file is damaged."
    UNKNOWN_TOOL = NOT_CHECKABLE, "The observed interpreter is not in the table of probes."
    PROBE_FAILED = NOT_CHECKABLE, "The tool is on PATH but gave no version."
    HISTORY_CUT = NOT_CHECKABLE, "The clone is shallow, and the commit may lie beyond the cut."
    UNJUDGED = NOT_CHECKABLE, "No violation was found, but a file in scope could not be judged."
    NOTHING_EXAMINED = NOT_CHECKABLE, "No file in scope is of a kind that the rule can look at."
    NOT_A_VALUE = NOT_CHECKABLE, "The ref is not made of literals, or cannot be compared so."
    NEEDS_BRANCH = NOT_CHECKABLE, "Only `diff` and `decay --changed` judge a `change` rule."
    EXPIRED = NOT_CHECKABLE, "The constraint is past its `expiry`, so its rules are not checked."
    OFFLINE = NOT_CHECKABLE, "Only a tracker can tell, and the run had no `--online`."
    NO_ANSWER = NOT_CHECKABLE, "The server failed, was too slow, or said nothing of use."
    REFUSED = NOT_CHECKABLE, "The server wants a login or a token, or the token cannot be sent."
    RATE_LIMITED = NOT_CHECKABLE, "The server asks for a longer rest than a run waits."
    NOT_FOUND = NOT_CHECKABLE, "The tracker hides the ticket or the project; it may be private."
    NOT_PUBLIC = NOT_CHECKABLE, "The URL leads to a private address, which was not contacted."
    NO_TRACKER = NOT_CHECKABLE, "No known tracker has this ticket."

    NO_CHECKER = NOT_IMPLEMENTED, "The source needs `--online`, or has no checker."

    def __init__(self, status: results.Status, meaning: str) -> None:
        self.status = status
        self.meaning = meaning
        self.code = self.name.lower().replace("_", "-")


# A ticket counts only if it was closed since the last reaffirmation, so a new one settles these.
CLOSED_SINCE: Final = (Reason.CLOSED, Reason.NOT_PLANNED)


class Location(NamedTuple):
    """Where the cited code is or, if it is gone, where it was looked for."""

    path: str
    line: int = 0
    symbol: str = ""


class Verdict(NamedTuple):
    reason: Reason
    detail: str
    location: Location | None = None
    facts: results.Facts = {}  # noqa: RUF012 - never changed in place
    violations: tuple[Violation, ...] = ()  # all that break a rule and were not accepted

    @property
    def status(self) -> results.Status:
        return self.reason.status

    @property
    def troubled(self) -> bool:
        return self.reason.status in TROUBLED


class FindingKey(NamedTuple):
    """Names one citation of one entry, and is the same at any commit."""

    entry: RecordKey
    type: str
    cited_as: str
    rival: str = ""  # as in `CitationKey`


class Finding(NamedTuple):
    entry: Record
    citation: Citation
    verdict: Verdict

    @property
    def key(self) -> FindingKey:
        return FindingKey(self.entry.key, *self.citation.key)

    def to_json(self) -> results.Finding:
        entry, citation, (reason, detail, location, facts, _) = self
        shown: results.Finding = {
            "entryId": entry.id,
            "workspace": entry.workspace,
            "title": clip(entry.title, TITLE_LENGTH),
            "type": citation.type,
            "role": citation.role or None,
            "ref": citation.ref or None,
            "status": reason.status,
            "reason": reason.code,
            "detail": detail,
        }
        if facts:
            shown.update(cast("results.Finding", facts))
        if reason.status == DRIFTED:
            shown.setdefault("summary", detail)
        if location:
            shown["path"], line, symbol = location
            if symbol:
                shown["symbol"] = symbol
            if line:
                shown["line"] = line
        if citation.cited_as != citation.ref:
            shown["citedAs"] = citation.cited_as
        if reason.status in TROUBLED and entry.path:
            shown["record"] = entry.path
        return shown


def worst(findings: Iterable[Finding]) -> results.Status | None:
    return min((f.verdict.status for f in findings), key=STATUSES.index, default=None)


def by_entry(findings: Iterable[Finding]) -> dict[str, list[Finding]]:
    """Findings by the path of their entry's file."""
    grouped: dict[str, list[Finding]] = {}
    for finding in findings:
        grouped.setdefault(finding.entry.path, []).append(finding)
    return grouped


def tally(findings: Iterable[Finding]) -> results.Tally:
    counts = Counter(finding.verdict.reason.status for finding in findings)
    return {
        "checked": counts[PASSING] + counts[FAILING],
        "notCheckable": counts[NOT_CHECKABLE],
        "notImplemented": counts[NOT_IMPLEMENTED],
        "drifted": counts[DRIFTED],
    }


def meets_gate(
    gate: str | None, findings: Iterable[results.Finding], touched: Sequence[results.Finding] = ()
) -> bool:
    """Whether `--fail-on` is met. What no commit does, such as a date coming, never counts."""
    if gate == "touched":
        return bool(touched) or meets_gate(DRIFTED, findings)
    return gate is not None and any(
        finding["status"] == FAILING
        or (gate == finding["status"] == DRIFTED and not finding.get("advisory"))
        for finding in findings
    )


ONLY_PRESENT: Final = "only present"
# What a pass is worth, the most first. Any other reason for passing shows presence alone.
_ASSURANCES = {
    Reason.HOLDS.code: "holds",
    Reason.KNOWN_VIOLATIONS.code: "no new violation",
    Reason.UNCHANGED.code: "unchanged",
    Reason.ELSEWHERE.code: "unchanged",
    Reason.EQUIVALENT.code: "unchanged",
    Reason.IGNORED_CHANGE.code: "unchanged",
    Reason.SAME_ENVIRONMENT.code: "unchanged",
    Reason.NOT_DUE.code: "not due",
}
ASSURANCES = (*dict.fromkeys(_ASSURANCES.values()), ONLY_PRESENT)


def assurance(reasons: Iterable[str]) -> str:
    """The word for the most that some passing findings show, given the codes of their reasons."""
    words = (_ASSURANCES.get(reason, ONLY_PRESENT) for reason in reasons)
    return min(words, key=ASSURANCES.index, default=ONLY_PRESENT)
