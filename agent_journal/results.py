"""The shape of each result: what `Journal` returns, and what the commands print as JSON.

At run time they are plain dicts. Other modules import these names under `TYPE_CHECKING` only, so
that no command pays for them at start-up.
"""

# Postponed annotations would hide `NotRequired` from those who read these types at run time.
from typing import Literal, NotRequired, TypedDict

Status = Literal["failing", "drifted", "not-checkable", "not-implemented", "passing"]
State = Literal["live", "superseded", "invalidated", "archived"]
Outcome = Literal["unknown", "held", "reverted", "invalidated"]


# What every result has


class Damage(TypedDict):
    path: str
    line: int
    message: str


class Result(TypedDict):
    warnings: list[str]


class ReadResult(Result):
    damage: list[Damage]


class Against(TypedDict):
    """The version of the code that was checked."""

    kind: str
    commit: str | None


class Commit(TypedDict):
    id: str
    author: str
    date: str
    subject: str


# Findings


class Environment(TypedDict):
    interpreter: str
    version: str


class Place(TypedDict):
    """Where a rule is broken."""

    path: str
    line: int
    text: str
    chain: NotRequired[list[str]]  # the shortest chain of imports that starts here
    commit: NotRequired[Commit | None]  # in `explain`, the one that brought it


class Facts(TypedDict, total=False):
    """What a check found out, besides its status and its location."""

    method: Literal["syntax", "text"]
    changes: list[str]
    members: list[str]
    constants: list[str]  # those that the cited code reads, and whose value changed
    unparsed: bool  # the changed symbol has a syntax error
    quote: str  # some of the pinned lines
    summary: str  # the edit itself, in one line
    movedTo: str
    edited: bool  # the file or folder at `movedTo` differs, and `changes` cannot say how
    candidates: list[str]
    namesake: str
    supersededBy: list[str]
    recorded: Environment
    current: Environment | None
    fetchedAt: str  # when a page or a tracker gave this answer
    advisory: bool  # no commit brings it about, so it meets no gate
    examined: int
    count: int
    known: int
    new: int  # in a hook or `diff`, how many of `count` the change brought
    places: list[Place]
    chain: list[str]  # the shortest of the places' chains


class Whereabouts(TypedDict, total=False):
    """Where a finding's code is, and where its citation is written."""

    path: str
    symbol: str
    line: int
    at: str  # in `diff`, the file that has the code now
    citedAs: str
    record: str


class Finding(Facts, Whereabouts):
    entryId: str
    workspace: str
    title: str
    type: str
    role: str | None
    ref: str | None
    status: Status
    reason: str
    detail: str


# Records


class Pin(TypedDict, total=False):
    path: str
    symbol: str
    blob: str
    line: str
    fingerprint: str
    about: str
    lines: str
    pieces: str
    reads: list[str]
    around: str
    core: str
    quote: str
    dirty: bool
    unparsed: bool
    interpreter: str
    version: str


class Citation(TypedDict):
    type: str
    ref: str | None
    role: NotRequired[str]
    living: NotRequired[bool]
    pin: NotRequired[Pin]
    citedAs: NotRequired[str]


class AcceptedViolation(TypedDict):
    path: NotRequired[str]
    text: str
    blob: NotRequired[str]


class AcceptedViolations(TypedDict):
    rule: str
    violations: list[AcceptedViolation]


class Amendment(TypedDict):
    """What a reaffirmation did to one citation."""

    type: str
    ref: NotRequired[str]
    to: NotRequired[str]
    change: NotRequired[str]
    pin: NotRequired[Pin]
    violations: NotRequired[list[AcceptedViolation]]
    drop: NotRequired[bool]


class Summary(TypedDict):
    id: str
    workspace: str
    kind: str
    title: str


class Fields(TypedDict, total=False):
    """The fields of a record's file. Which of them it can have depends on its kind."""

    time: str
    author: str
    subject: str
    base: str
    extractOf: str
    tier: str
    supersedes: list[str]
    rules: list[str]
    until: list[str]
    accepted: list[AcceptedViolations]
    expired: bool
    question: str
    chosen: str
    rationale: str
    rejected: list[str]
    reversibility: str
    blastRadius: str
    claim: str
    evidence: list[str]
    premise: list[str]
    scope: str
    assumed: str
    ifWrong: str
    checked: str
    statement: str
    origin: str
    expiry: str
    blocked: str
    waitingOn: str
    owner: str
    note: str
    interpreter: str
    version: str
    platform: str
    packageManager: str
    flags: str
    tool: str
    input: str
    summary: str
    error: str
    reason: str
    target: str
    replaces: list[str]
    successors: list[str]


class Record(Summary, Fields):
    path: str


class Act(TypedDict):
    id: str
    kind: str
    time: NotRequired[str]
    author: NotRequired[str]
    reason: NotRequired[str]
    note: NotRequired[str]
    replaced: bool


class Unsoundness(TypedDict, total=False):
    invalidatedThrough: str


class EntryState(Record, Unsoundness):
    """An entry, and what became of it."""

    live: bool
    state: State
    outcome: Outcome
    supersededBy: list[str]
    acts: list[Act]


class Entry(EntryState):
    influences: list[Citation]
    anchors: list[Citation]


class CheckedEntry(Entry):
    status: Status | None
    findings: list[Finding]


class AnyRecord(Record, total=False):
    """A record of any kind. An entry has the keys of `Entry`, and a reaffirmation `citations`."""

    live: bool
    state: State | Literal["tombstoned"]
    outcome: Outcome
    supersededBy: list[str]
    acts: list[Act]
    invalidatedThrough: str
    influences: list[Citation]
    anchors: list[Citation]
    citations: list[Amendment]


# Writing


class Receipt(TypedDict):
    id: str
    kind: str
    workspace: str
    path: str


class RecordResult(Receipt, Result):
    pass


Covers = Literal["symbol", "pieces", "content", "presence"]


class PinSummary(TypedDict):
    """What one citation of a new entry covers."""

    ref: str
    covers: Covers
    path: str
    symbol: NotRequired[str]
    lines: NotRequired[list[list[int]]]  # the first and last of each covered range
    quote: NotRequired[str]
    constants: NotRequired[list[str]]
    helpers: NotRequired[list[str]]  # functions of its file that it calls, and does not cover
    narrowTo: NotRequired[str]


class SimilarEntry(Summary):
    sameTitle: bool  # nearly
    sameCode: list[str]  # those of its refs that overlap with the new entry's


class NewEntryResult(RecordResult):
    pinned: list[PinSummary]
    similar: list[SimilarEntry]
    suggestedRule: str | None  # its words in capitals are to be filled in


class FieldChange(TypedDict):
    """A text that was replaced, or one that came (no `was`) or went (no `now`)."""

    field: str
    was: str | None
    now: str | None


class AmendResult(RecordResult):
    changed: bool  # the file; an edit of a comment is not among the `changes`
    committed: bool
    changes: list[FieldChange]


class RecordManyResult(Result):
    records: list[Receipt]


class ActResult(RecordResult):
    target: str


class InvalidateResult(ActResult):
    dependents: list[str]


class Repinned(TypedDict):
    type: str
    ref: str
    action: str
    to: str | None
    was: Status
    detail: str
    summary: str | None
    diff: str | None


class ReaffirmResult(ActResult):
    inPlace: bool
    citations: list[Repinned]


class ReaffirmManyResult(Result):
    reaffirmed: list[ReaffirmResult]


# Checking


class Rivalry(Summary):
    """An entry that two branches each superseded, or whose rule each changed."""

    successors: list[str]
    rule: str | None
    versions: list[str]  # of the rule; an empty one drops it


class Tally(TypedDict):
    checked: int
    notCheckable: int
    notImplemented: int
    drifted: int
    changedFiles: NotRequired[int]  # with `changed`, which gives and counts only what is new


class DecayResult(Tally, ReadResult):
    findings: list[Finding]
    entries: int
    rivals: list[Rivalry]
    against: Against


class RuleResult(Result):
    findings: list[Finding]
    against: Against


class Cause(TypedDict):
    """What brought a finding about."""

    commit: Commit | None
    laterCommits: list[Commit]
    diff: str | None
    note: str | None


class ExplainedFinding(Finding, Cause):
    pass


class ExplainResult(Summary, ReadResult):
    entry: Entry
    findings: list[ExplainedFinding]
    uncommitted: list[ExplainedFinding]
    others: list[Finding]
    calls: list[Place]  # of the cited symbols, edited since they were pinned
    against: Against


class ChangedFinding(Finding):
    """A finding at the end of a change. `was` is its status at the start."""

    was: Status | None


class WorsenedFinding(ChangedFinding):
    calls: list[Place]  # of the symbol, which the change edited too
    diff: str | None


class RemovedRecord(Summary):
    path: str


class EditedField(TypedDict):
    """A field of an edited record, as lines of text."""

    field: str
    before: list[str]
    after: list[str]


class EditedRecord(RemovedRecord):
    fields: list[str]
    changes: list[EditedField]


class ChangedEntries(TypedDict):
    added: list[Entry]
    withdrawn: list[Entry]
    restored: list[Entry]
    edited: list[EditedRecord]
    removed: list[RemovedRecord]


class ReaffirmedCitation(TypedDict):
    type: str
    ref: str | None
    to: str | None
    drop: bool
    diff: str | None


class Reaffirmation(Summary):
    act: str
    author: str | None
    note: str | None
    citations: list[ReaffirmedCitation]


class ChangedFindings(TypedDict):
    broken: list[WorsenedFinding]
    repaired: list[ChangedFinding]
    touched: list[WorsenedFinding]
    unchecked: list[ChangedFinding]
    alreadyStale: int
    endangered: list[Entry]


Weakening = Literal["dropped", "edited", "accepted", "living", "expiry", "setting"]
Nearness = Literal["symbol", "caller", "callee", "file", "folder", "scope"]


class Weakened(TypedDict):
    """Something that makes the journal check less. A setting has no entry."""

    change: Weakening
    entryId: str | None
    workspace: str | None
    title: str | None
    ref: str  # a citation, a rule, or the name of a field or setting
    detail: str
    path: str  # the file that does it


class NearbyEntry(Summary):
    reason: Nearness
    ref: str
    detail: str
    at: str  # a changed file
    record: str


class DiffResult(ChangedFindings, ReadResult):
    base: str
    head: str
    entries: ChangedEntries
    reaffirmed: list[Reaffirmation]
    weakened: list[Weakened]
    rivals: list[Rivalry]  # once it is merged
    nearby: list[NearbyEntry]
    uncommitted: int  # alarms that only the working files raise


class HookReport(Result):
    """What a git hook has to say. `refused` and `gate` are the two reasons to block a commit."""

    findings: list[Finding]
    touched: list[Finding]
    unchecked: list[Finding]
    rivals: list[Rivalry]
    refused: list[Damage]
    leftOut: list[str]
    gate: str | None


# Reading


class SourceDocument(TypedDict):
    path: str
    text: str
    current: bool  # false where the file is gone, and this is the version that was pinned


class ShownRecord(AnyRecord, total=False):
    """An entry that was asked for by its id has these keys too."""

    status: Status | None
    findings: list[Finding]
    strength: float
    vitality: str
    related: list[str]
    document: SourceDocument  # of an imported entry


class ShowResult(ReadResult):
    entries: list[ShownRecord]


# `as` is a keyword, so the class syntax cannot name this key.
Link = TypedDict("Link", {"id": str, "as": str})


class TracedRecord(AnyRecord):
    depth: int
    via: Link | None


class MissingRecord(TypedDict):
    id: str
    workspace: str
    via: Link


class TraceResult(ReadResult):
    key: str
    entries: list[TracedRecord]
    observations: list[TracedRecord]
    missing: list[MissingRecord]


class WhyEntry(CheckedEntry):
    matched: list[str]


class WhyResult(ReadResult):
    path: str
    symbol: str | None
    entries: list[WhyEntry]
    against: Against


GapKey = Literal[
    "uncited", "presenceOnly", "modelKnowledgeOnly", "rivalSuccessors", "voids", "stale"
]


class Coverage(TypedDict):
    """A list is None where it was not assessed: an empty one would claim that all is well."""

    entries: int
    live: int
    uncited: list[Summary] | None
    presenceOnly: list[Summary] | None
    modelKnowledgeOnly: list[Summary] | None
    rivalSuccessors: list[Rivalry] | None
    voids: list[Summary]
    stale: list[Summary] | None


class CoverageResult(Coverage, ReadResult):
    pass


class ValidateResult(ReadResult):
    valid: bool
    files: int


class DigestCitation(TypedDict):
    type: str
    role: str | None
    ref: str
    entryId: NotRequired[str]
    path: NotRequired[str]
    heading: NotRequired[str]
    line: NotRequired[int]
    status: NotRequired[Status]
    reason: NotRequired[str]
    detail: NotRequired[str]
    places: NotRequired[list[Place]]


class DigestEntry(EntryState):
    status: Status | None
    citations: list[DigestCitation]


class DigestResult(ReadResult):
    entries: list[DigestEntry]
    coverage: Coverage
    against: Against


class SiteResult(ReadResult):
    folder: str
    index: str  # the page to open first
    entries: int
    files: int
    removed: int  # files of an earlier run that the site no longer has
    against: Against


# Memory


class Hit(Summary):
    match: str
    strength: float
    vitality: str
    status: Status | None
    assurance: str | None  # what a pass is worth: "holds", "only present" and so on
    state: State | Literal["tombstoned"]
    live: bool
    snippet: str


class Searched(TypedDict):
    """What a search looked for, and where."""

    words: list[str]
    corrected: dict[str, str]  # for each typo, the word that it was taken for
    entries: int
    withdrawn: int  # matches that were passed over because they are not live
    model: NotRequired[str]  # the one that ranked the entries by meaning


class SearchResult(ReadResult):
    hits: list[Hit]
    weak: list[Hit]  # with no hit, the best of the rest
    more: bool
    searched: Searched


class BriefedEntry(TypedDict):
    id: str
    workspace: str
    section: str
    status: Status | None


class Briefing(TypedDict):
    text: str
    entries: list[BriefedEntry]
    omitted: int
    vitality: dict[str, int]


class HandshakeResult(Briefing, ReadResult):
    pass


class Proposal(Summary):
    reasons: list[str]
    details: list[str]


class ReviewResult(ReadResult):
    proposals: list[Proposal]
    idleDays: int
    coveredDays: int


class SyncCounts(TypedDict):
    added: int
    tombstoned: int
    recovered: int


class SyncResult(SyncCounts, ReadResult):
    entries: SyncCounts
    citations: SyncCounts


class StatsResult(ReadResult):
    entries: int
    live: int
    superseded: int
    invalidated: int
    archived: int
    tombstoned: int
    kinds: dict[str, int]
    citations: int
    observations: int
    acts: int
    voids: int
    workspaces: list[str]
    vitality: dict[str, int]
    uses: int
    audit: dict[str, int]


class LinkCounts(TypedDict):
    kept: int
    pruned: int


class CurateResult(ReadResult):
    links: LinkCounts
    refreshed: list[Summary]


# Importing

SkipCode = Literal["not-a-record", "id-taken", "already-imported", "now-superseded"]


class UnresolvedMention(TypedDict):
    mention: str
    reason: str
    gone: NotRequired[bool]


class ImportedRecord(TypedDict):
    id: str
    path: str
    section: NotRequired[str]  # in a file of many decisions
    status: str | None
    change: Literal["added", "archived"]
    title: str
    live: bool
    supersededBy: NotRequired[list[str]]
    date: NotRequired[str]
    supersedes: NotRequired[list[str]]
    citations: NotRequired[list[str]]
    unresolved: NotRequired[list[UnresolvedMention]]


class SkippedFile(TypedDict):
    path: str
    section: NotRequired[str]
    reason: str
    code: SkipCode


class ImportResult(Result):
    folder: str
    workspace: str
    dryRun: bool
    imported: list[ImportedRecord]
    skipped: list[SkippedFile]


class StaleMention(TypedDict):
    path: str  # of the page, or of the file with the comment
    line: int
    mention: str
    ref: str  # what it meant
    status: Status
    reason: str
    detail: str
    commit: Commit  # the one that took the code away, or wrote a link that leads nowhere
    movedTo: NotRequired[str]


class SkippedPage(TypedDict):
    path: str
    reason: str


class ScanResult(Result):
    against: Against
    pages: list[str]
    skipped: list[SkippedPage]
    mentions: int
    complete: bool  # false where the clone lacks the history to tell
    findings: list[StaleMention]


# Setting up


class Hook(TypedDict):
    name: str
    state: str
    chained: bool


class HooksResult(Result):
    folder: str
    manager: str | None
    hooks: list[Hook]


class InitResult(Result):
    folder: NotRequired[str]
    manager: NotRequired[str | None]
    hooks: list[Hook]
    written: list[str]


class StatusCounts(TypedDict):
    live: int
    failing: int
    drifted: int
    passing: int
    notChecked: int
    uncommitted: int
    rivals: int
    checkingNothing: int
    proposals: int


class StatusResult(ReadResult):
    """Each list has its first twenty, and `counts` has the totals."""

    counts: StatusCounts
    alarms: list[Finding]
    uncommitted: list[Finding]
    rivals: list[Rivalry]
    checkingNothing: list[Summary]
    proposals: list[Proposal]
    hooks: list[Hook]
    against: Against


class AgentFile(TypedDict):
    path: str
    state: str


class AgentFilesResult(Result):
    files: list[AgentFile]
