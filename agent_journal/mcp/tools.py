"""The tools: what each says of itself, what it takes, and the method of `Journal` behind it.

None archives, restores or keeps an entry, accepts a violation or drops a rule: a person does.
"""

from __future__ import annotations

from collections.abc import Callable
from datetime import date
from typing import Literal, NamedTuple, get_args, get_type_hints

from agent_journal import results
from agent_journal.agents.guidance import RULE_FORMS
from agent_journal.journal import Journal
from agent_journal.mcp import arguments
from agent_journal.mcp.arguments import Argument
from agent_journal.model.records import Json

LARGEST_BUDGET = 12_000  # with its list of entries, such a briefing fills a reply


class Tool(NamedTuple):
    """`journal_X` calls the method `X` of `Journal`, whose keywords are its arguments."""

    method: Callable[..., results.Result]
    description: str
    special: tuple[Argument, ...] = ()  # those that the method's signature lacks, or has otherwise
    effect: Literal["reads", "adds", "overrules"] = "reads"

    @property
    def name(self) -> str:
        return f"journal_{self.method.__name__}"

    @property
    def writes(self) -> bool:
        return self.effect != "reads"

    @property
    def arguments(self) -> tuple[Argument, ...]:
        special = {argument.name for argument in self.special}
        others = (each for each in arguments.of_method(self.method) if each.name not in special)
        return (*self.special, *others, *(_FOR_WRITES if self.writes else _FOR_READS))

    @property
    def result(self) -> type:
        """The method's `TypedDict`; of `reaffirm`, the one for a single id."""
        hint = get_type_hints(self.method, localns={"results": results, "date": date})["return"]
        single: type = (get_args(hint) or [hint])[0]
        return single

    def call(self, journal: Journal, values: Json) -> results.Result:
        keywords = arguments.keywords(values)
        if self.method is Journal.rule:
            return journal.rule(*values["sentence"] or [""])
        if self.method is Journal.handshake and keywords.get("budget", 0) > LARGEST_BUDGET:
            result = self.call(journal, values | {"budget": LARGEST_BUDGET})
            lowered = f"the budget was lowered to {LARGEST_BUDGET:,}, the most there is"
            return {**result, "warnings": [*result["warnings"], lowered]}
        if self.method is Journal.amend:
            keywords["only_uncommitted"] = True
        elif self.writes:
            keywords["author"] = "agent"
        return self.method(journal, **keywords)


_REPO = Argument("repo", "Another worktree's path.")
_FOR_READS = (
    Argument("brief", "Omit what passes.", "boolean"),
    Argument("workspace", "Default: all."),
    _REPO,
)
_FOR_WRITES = (
    Argument("stage", "git add it.", "boolean"),
    Argument("workspace", "Default: 'default'."),
    _REPO,
)
_ID = Argument("id", required=True)
_AS_IN_RECORD = [
    argument._replace(help="", terse=True)
    for argument in (*arguments.of_records("entry"), *arguments.of_method(Journal.record))
    if argument.name != "kind"
]

_TOOLS = (
    Tool(
        Journal.handshake,
        "The constraints and the most relevant entries. Call it at the start, unless a hook has "
        "briefed you.",
    ),
    Tool(
        Journal.search,
        "Ask before you decide what may be decided already. With no hit, see weak and try other "
        "words.",
        (Argument("query", required=True),),
    ),
    Tool(
        Journal.why,
        "Call before you change code, with brief: the entries and rules that apply to it.",
    ),
    Tool(Journal.show, "One record in full, or the entries that pass the filters."),
    Tool(Journal.trace, "All that an id, a subject or a cited ref rests on."),
    Tool(
        Journal.decay,
        "Check citations and rules, by default at HEAD. After your edits pass changed, for only "
        "what uncommitted work broke.",
    ),
    Tool(
        Journal.rule,
        f"Try rules on the working files before you record them: {'; '.join(RULE_FORMS)}",
        (Argument("sentence", required=True, repeats=True, alias="rule"),),
    ),
    Tool(Journal.explain, "The commit and the diff behind an entry's alarms."),
    Tool(Journal.status, "Alarms, and all else that waits for a person."),
    Tool(Journal.stats, "Counts of the records."),
    Tool(Journal.review, "Entries that a person might archive."),
    Tool(
        Journal.record,
        "Record what the code cannot tell: a choice, a rejected option, an assumption. Never a "
        "task log. Write the code first, and cite the symbols that it rests on, or "
        "model_knowledge.",
        (*arguments.of_records("entry"), Argument("id")),
        "adds",
    ),
    Tool(
        Journal.amend,
        "Correct an uncommitted entry. Fields are journal_record's; lists are added to.",
        (_ID, *_AS_IN_RECORD),
        "overrules",
    ),
    Tool(
        Journal.observe,
        "Note a tool's result or the toolchain, for an entry to cite.",
        (*arguments.of_records("observation"), Argument("id")),
        "adds",
    ),
    Tool(Journal.confirm, "Say that an entry proved right, and what showed it.", effect="adds"),
    Tool(
        Journal.invalidate,
        "Say that an entry was never sound. If it was right in its day, supersede it instead.",
        effect="overrules",
    ),
    Tool(
        Journal.reaffirm,
        "Say that an entry stands though its code changed, and note what you checked. Never to "
        "silence an alarm. For one citation, ref: replace it by to, follow its move, or drop it.",
        (_ID, Argument("note", required=True)),
        "overrules",
    ),
)
TOOLS = {tool.name: tool for tool in _TOOLS}
