"""The format as tables. The reader, the flags, the schemas and the manual all come from here."""

from __future__ import annotations

from typing import Literal, NamedTuple

JOURNAL_FOLDER = ".journal"
SCHEMA_FOLDER = ".journal-schema"
CONFIG = ".journal/config.yaml"
DEFAULT_WORKSPACE = "default"
ACTS_FOLDER = "acts"  # in a workspace

MAX_BYTES = 1024 * 1024
MAX_DEPTH = 16
MAX_CITATIONS = 1000

INFLUENCE_TYPES = (
    "journal",
    "tool_result",
    "codebase",
    "url",
    "ticket",
    "document",
    "person",
    "model_knowledge",
    "conversation",
)
ROLES = ("decisive", "supporting", "considered", "contradicted")
LOAD_BEARING = ("decisive", "supporting")
ANCHOR_TYPES = (
    "environment",
    "commit",
    "file",
    "visual",
    "runtime",
    "tool_use",
    "message",
    "url",
    "external",
)
RULE_TYPES = {"rules": "rule", "until": "until"}  # by the key that lists their sentences
CITATION_KEYS = ("influences", "anchors")
CHECKED_KEYS = (*CITATION_KEYS, *RULE_TYPES)  # all that list something to check
UNKNOWN = "unknownKeys"  # under this, a record's data keeps the keys that the format lacks
TIERS = ("ephemeral", "standard", "durable", "permanent")
TIER_OF_KIND = {"progress": "ephemeral", "blocker": "ephemeral", "constraint": "durable"}
CHANGES = ("signature", "annotations", "body", "value")


# The lines with which an error shows how a citation is written.
CITATION_FORMS = {
    "influences": (
        "an influence is TYPE:ROLE:REF, as in codebase:decisive:src/queue.py:push; "
        "--cite REF needs no type and no role\n"
        f"types: {', '.join(INFLUENCE_TYPES)}; roles: {', '.join(ROLES)}"
    ),
    "anchors": f"an anchor is TYPE:REF, as in commit:HEAD; types: {', '.join(ANCHOR_TYPES)}",
}

Family = Literal["entry", "observation", "void", "act"]


class Field(NamedTuple):
    name: str
    help: str
    required: bool = False
    repeats: bool = False
    choices: tuple[str, ...] = ()
    form: Literal["text", "id", "date", "time", "flag", "rule", "condition"] = "text"
    parts: tuple[Field, ...] = ()  # the fields of a mapping


class Kind(NamedTuple):
    name: str
    family: Family
    prefix: str  # of generated ids
    fields: tuple[Field, ...]  # the first is the title


_PIN = Field(
    "pin",
    "What the citation resolved to. Written by the tool.",
    parts=(
        Field("path", "The file or folder, with symlinks resolved."),
        Field("symbol", "The symbol's full name, or a name that the file only holds."),
        Field("blob", "The git object id of the file or folder."),
        Field("line", "Where the cited code starts in that blob. No verdict rests on it."),
        Field("fingerprint", "Hashes of the symbol's syntax."),
        Field("about", "The text that the covered pieces hold."),
        Field("lines", "What finds cited lines again: two counts and three hashes."),
        Field("pieces", "Hashes of the covered pieces, or of the whole file's content."),
        Field("reads", "A constant that the code reads, and a hash of its value.", repeats=True),
        Field("around", "A hash of what decides whether the code runs, and with which values."),
        Field("core", "Hashes of the code without its log calls and the names that do not matter."),
        Field("quote", "A few of the covered lines, for people to read."),
        Field("dirty", "The file differed from HEAD.", form="flag"),
        Field("unparsed", "The symbol did not parse, and its raw tokens were hashed.", form="flag"),
        Field("interpreter", "In a reaffirmation: an interpreter that is accepted too."),
        Field("version", "In a reaffirmation: that interpreter's version."),
    ),
)
_INFLUENCES = Field(
    "influences",
    "What the entry rests on.",
    repeats=True,
    parts=(
        Field("type", "The kind of source.", True, choices=INFLUENCE_TYPES),
        Field("role", "How much the source mattered.", True, choices=ROLES),
        Field("ref", "Where the source is. Only model_knowledge has none."),
        Field("living", "The source is expected to change: it can fail, never drift.", form="flag"),
        _PIN,
    ),
)
_ANCHORS = Field(
    "anchors",
    "The circumstances in which the entry was made.",
    repeats=True,
    parts=(
        Field("type", "The kind of circumstance.", True, choices=ANCHOR_TYPES),
        Field("ref", "Which one.", True),
        _PIN,
    ),
)
_VIOLATIONS = Field(
    "violations",
    "The violations that were accepted. Written by the tool.",
    repeats=True,
    parts=(
        Field("path", "The file; none if the rule asks for something that no file has."),
        Field("text", "What breaks the rule there.", True),
        Field("blob", "The git object id that the file had, to know it after a rename."),
        Field("fingerprint", "A hash of each violating statement, and of the lines around."),
    ),
)
_PACKED = Field(
    "packed",
    "In the place of many `violations`: a path from the folder of the item before, a blob and "
    "fingerprints. Written by the tool.",
    repeats=True,
)
_AMENDMENTS = Field(
    "citations",
    "What became of the target's citations.",
    repeats=True,
    parts=(
        Field(
            "type",
            "The citation's type.",
            True,
            choices=tuple(dict.fromkeys((*INFLUENCE_TYPES, *ANCHOR_TYPES, *RULE_TYPES.values()))),
        ),
        Field("ref", "The citation's ref, as the entry has it."),
        Field("to", "The ref that stands in its place."),
        Field("change", "What was accepted, in one line."),
        _PIN,
        _VIOLATIONS,
        _PACKED,
        Field("drop", "The entry no longer rests on it.", form="flag"),
    ),
)

_HEAD = (
    Field("id", "Unique in the workspace, ignoring case.", True, form="id"),
    Field("time", "When it was recorded.", form="time"),
    Field("author", "Who recorded it.", choices=("human", "agent")),
    Field("subject", "A topic, to trace and search by."),
)
_ENTRY_TAIL = (
    Field("extractOf", "The document that holds the full text. Written by `import`."),
    Field("tier", "How slowly its relevance fades.", choices=TIERS),
    Field("supersedes", "An entry that this one retires.", repeats=True, form="id"),
    Field("rules", "A sentence that must stay true of the repository.", repeats=True, form="rule"),
    Field(
        "until", "A condition that makes it due for another look.", repeats=True, form="condition"
    ),
    _INFLUENCES,
    _ANCHORS,
    Field(
        "accepted",
        "What broke a rule already when it was recorded. Written by the tool.",
        repeats=True,
        parts=(Field("rule", "The rule's sentence.", True), _VIOLATIONS, _PACKED),
    ),
)
_BASE = Field("base", "HEAD when it was recorded. A hint, never needed.")
_RATIONALE = Field("rationale", "The reasons for it.")
_SCOPE = Field("scope", "Where it applies.")
_TOOL = (
    Field("tool", "The tool's name.", True),
    Field("input", "What the tool was given."),
    Field("summary", "What the tool answered."),
    Field("error", "How the tool failed."),
)
_ACT = (
    Field("target", "The entry acted on.", True, form="id"),
    Field("title", "That entry's title, for whoever reads this file."),
    Field("reason", "Why."),
    Field("note", "What was looked at."),
    Field("replaces", "An earlier act that this one overrules.", repeats=True, form="id"),
)
_SUCCESSORS = Field(
    "successors",
    "An entry that supersedes the target without saying so itself.",
    repeats=True,
    form="id",
)

KINDS = {
    kind.name: kind
    for kind in (
        Kind(
            "decision",
            "entry",
            "d",
            (
                Field("question", "What had to be decided.", True),
                Field("chosen", "The option that was taken.", True),
                _RATIONALE,
                Field("rejected", "An option that was not taken, and why.", repeats=True),
                Field(
                    "reversibility",
                    "How hard it is to undo.",
                    choices=("trivial", "moderate", "hard", "one-way"),
                ),
                Field("blastRadius", "What breaks if it is wrong."),
            ),
        ),
        Kind(
            "finding",
            "entry",
            "f",
            (
                Field("claim", "What was found to be so.", True),
                Field("evidence", "What shows it.", repeats=True),
                Field("premise", "What it takes for granted. Never checked.", repeats=True),
                _SCOPE,
                _RATIONALE,
            ),
        ),
        Kind(
            "assumption",
            "entry",
            "a",
            (
                Field("assumed", "What is taken to be so.", True),
                Field("ifWrong", "What follows if it is not."),
                Field("checked", "Whether anyone verified it.", choices=("yes", "no")),
                _RATIONALE,
            ),
        ),
        Kind(
            "constraint",
            "entry",
            "c",
            (
                Field("statement", "What must hold.", True),
                Field("origin", "Who or what imposes it."),
                _SCOPE,
                Field("expiry", "The last day on which it applies (YYYY-MM-DD).", form="date"),
                _RATIONALE,
            ),
        ),
        Kind(
            "blocker",
            "entry",
            "b",
            (
                Field("blocked", "What cannot go on.", True),
                Field("waitingOn", "What it waits for."),
                Field("owner", "Who can unblock it."),
                _RATIONALE,
            ),
        ),
        Kind("progress", "entry", "p", (Field("note", "Where the work stands.", True), _RATIONALE)),
        Kind(
            "environment",
            "observation",
            "obs",
            (
                Field("interpreter", "The interpreter's path or name.", True),
                Field("version", "The interpreter's version.", True),
                Field("platform", "The operating system and processor."),
                Field("packageManager", "The package manager."),
                Field("flags", "Options that the interpreter ran with."),
            ),
        ),
        Kind("tool_call", "observation", "obs", _TOOL),
        Kind("tool_result", "observation", "obs", _TOOL),
        Kind("tool_failure", "observation", "obs", _TOOL),
        Kind("void", "void", "void", (Field("reason", "Why a write was refused.", True),)),
        Kind("invalidation", "act", "invalidate", _ACT),
        Kind("reaffirmation", "act", "reaffirm", (*_ACT, _AMENDMENTS)),
        Kind("confirmation", "act", "confirm", _ACT),
        Kind("archival", "act", "archive", (*_ACT, _SUCCESSORS)),
        Kind("restoration", "act", "restore", _ACT),
        Kind("keep", "act", "keep", _ACT),
    )
}


def kinds_of(family: Family) -> list[Kind]:
    return [kind for kind in KINDS.values() if kind.family == family]


def all_fields(kind: Kind) -> tuple[Field, ...]:
    """Every key of a record besides `schema` and `kind`."""
    return (*_HEAD, *kind.fields, *(_ENTRY_TAIL if kind.family == "entry" else ()), _BASE)


def spelled(name: str, joint: str) -> str:
    """`ifWrong` as `if-wrong` or `if_wrong`."""
    return "".join(joint + c.lower() if c.isupper() else c for c in name)


def describe_fields(kind: Kind) -> str:
    names = (spelled(f.name, "-") + (" (required)" if f.required else "") for f in kind.fields)
    return f"the fields of {kind.name}: {', '.join(names)}"


def short_form(kind: Kind) -> str:
    texts = (f'"{spelled(field.name, " ").upper()}"' for field in kind.fields if field.required)
    return f"git journal record {kind.name} {' '.join(texts)}"


# Where the files lie. Paths are from the repository's root.

_SUFFIXES = (".yaml", ".yml")


def in_journal(path: str) -> bool:
    """Whether a path from the root is the journal's folder or lies in it."""
    return path.partition("/")[0] == JOURNAL_FOLDER


def is_record(path: str) -> bool:
    """Whether readers take this path for a record. Dot-files are editors' backups."""
    return path.startswith(JOURNAL_FOLDER + "/") and is_yaml(path) and not is_config(path)


def is_config(path: str) -> bool:
    return path in (CONFIG, f"{JOURNAL_FOLDER}/config.yml")


def workspace_of(path: str) -> str:
    return path.split("/", 2)[1]


def is_yaml(path: str) -> bool:
    return (path.endswith(_SUFFIXES) or path.lower().endswith(_SUFFIXES)) and "/." not in path


# The team's settings, in `.journal/config.yaml`.


class Settings(NamedTuple):
    ignore_changes: tuple[str, ...] = ()
    anchors: bool = False
    allowed_secrets: tuple[str, ...] = ()
    idle_days: int = 180
    max_uses: int = 2
    keep_days: int = 180


SETTINGS = {
    "ignore_changes": f"Kinds of change that do not count as drift: any of {', '.join(CHANGES)}.",
    "anchors": "Check every anchor, as `decay --anchors` does.",
    "allowed_secrets": "Text that only looks like a secret, or the digest that `validate` prints.",
    "review.idle_days": "Days without use before `review` proposes an entry.",
    "review.max_uses": "An entry that was used more often is never proposed as idle.",
    "review.keep_days": "Days for which `keep` declines a proposal.",
}


def default_setting(key: str) -> object:
    return getattr(Settings(), key.rpartition(".")[2])


# The defaults of two flags, which the command, the class and the MCP tools share.
HANDSHAKE_BUDGET = 6000
SEARCH_LIMIT = 10
