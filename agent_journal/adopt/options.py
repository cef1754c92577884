"""The options that a record lists and does not take."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import takewhile

from agent_journal.adopt.documents.model import Block, Document, below, label
from agent_journal.model.wording import one_line

_MOST, _LONGEST = 30, 400
# Under the first kind of heading, every option was turned down; under the second, all but one.
_OTHERS = re.compile(
    r"(?:(?:considered|rejected|other|discarded|possible) )?alternatives?"
    r"(?: (?:approach(?:es)?|solutions?|options?|designs?))?"
    r"(?: (?:considered|rejected|evaluated|and|or|not chosen|why|their|trade ?offs))*"
    r"|(?:rejected|other|discarded) (?:options|approaches|ideas|solutions)(?: considered)?"
    r"|options rejected|rejected|instead of"
)
_OUTCOME = re.compile(r"decision(?: outcome)?")
_ALL = re.compile(r"(?:considered |possible )?(?:options|solutions)(?: considered)?")
_NUMBERED = re.compile(
    r"(?:(?:(?:option|alternativ[ae]|solution|approach|variante|opción|opção|opzione|вариант) )+"
    r"|(?:选项|選項|方案|选择?|選択肢|案|옵션) ?)#?(\d+|[a-z])(?![a-z\d])\W*",
    re.IGNORECASE,
)
_MARKED = re.compile(
    r"[(\[（](?:chosen|selected|accepted|preferred|recommended|(?:\w+ )?retenue?|gewählt|elegida"
    r"|选定|采用|採用)\b",
    re.IGNORECASE,
)
_NO_OPTION = re.compile(
    r"pros?|cons?|pros and cons|(?:dis)?advantages|benefits|drawbacks|trade ?offs?|consequences"
    r"|(?:why )?(?:not|rejected)(?: because)?|rationale|reasons?|verdict|decision|conclusion"
    r"|description|notes?|summary|none|n a|tbd|no .*\b(?:alternatives|options)\b.*|"
)
_WEIGHING = re.compile(
    r"\b(?:faults?|drawbacks?|downsides?|(?:dis)?advantages?|problems?|issues?|flaws?|cons|pros"
    r"|benefits?|shortcomings?|limitations?|concerns?|risks?|criteria|because|but|however"
    r"|inconvénients?|nachteile|desventajas|desvantagens)\b[^.]*:\s*$|缺点|欠点",
    re.IGNORECASE,
)
_NO_ALTERNATIVE = re.compile(
    r"(?:none|no|not|n/a|tbd|todo|see|there (?:is|are|were) no|[^.]*\balternatives)\b", re.I
)
_NAMES_AN_OPTION = re.compile(r"(?:alternative|option|approach|solution|proposal|name|choice)s?")
_AGAINST = re.compile(
    r"(?:bad|con|(?:why )?rejected|why not(?=:))\b[\s:,.–—-]*(?:because\b[\s:]*)?", re.I
)
_NAMED = re.compile(r"[^.:\n]{3,60}: ")
_BELOW_ALL = 9  # the level of a paragraph that serves as a heading
# A sentence with one of these may name an option in order to turn it down.
_DOUBT = re.compile(
    r"\b(?:not?|never|too|but|avoid\w*|reject\w*|against|instead|rather|drop\w*|replac\w*"
    r"|away|stop\w*|without|cannot|unlike|over)\b|n't\b",
    re.IGNORECASE,
)
_SMALL_WORDS = {"a", "an", "and", "as", "for", "in", "of", "the", "to", "use", "using", "with"}


def is_about_options(block: Block) -> bool:
    return any(re.search(r"\b(?:option|alternative|rejected)s?\b", name) for name in block.under)


def rejected(document: Document, chosen: str) -> list[str]:
    """Where the chosen option cannot be told from the others, none is called rejected."""
    offered, section = _listing(document, _ALL), _listing(document, _OTHERS)
    listed = _options(offered)
    taken = _taken(listed, chosen)
    names = [name for name in listed if taken and name not in taken]
    others = _options(section) or _in_prose(section)
    # Alternatives that are weighed before the decision often have the chosen one among them.
    is_weighed = len(others) > 1 and _precedes(section, document.section(_OUTCOME))
    taken = _taken(others, chosen) or _taken(others, document.title) if is_weighed else []
    names += [
        name
        for name in others
        if not _MARKED.search(name)
        and label(name) != label(chosen)
        and not _same_number(name, chosen)
        and [name] != taken
    ]
    blocks = [*document.blocks, *offered, *section]
    return [one_line(_with_reason(blocks, name), _LONGEST) for name in names[:_MOST]]


def referred_to(document: Document, chosen: str) -> str:
    """The option that a decision such as "We take option 2" means without naming it."""
    opening = _opening(chosen)
    if len(_NUMBERED.findall(opening)) != 1 or _DOUBT.search(opening):
        return ""
    offered, others = _listing(document, _ALL), _listing(document, _OTHERS)
    names = _options(offered) + _options(others)
    meant = [name for name in names if _same_number(name, opening)]
    if len(meant) != 1:
        return ""
    name = _described([*offered, *others], meant[0])
    words = _words(_NUMBERED.sub("", name))
    return one_line(name, _LONGEST) if len(words & _words(opening)) * 2 < len(words) else ""


def _listing(document: Document, name: re.Pattern[str]) -> list[Block]:
    """A section of options, in which a paragraph that is all bold counts as a heading."""
    section = document.section(name) or document.field(name)
    first = next((block for block in section if block.depth or _is_all_bold(block)), None)
    if first is None or first.depth or _NO_OPTION.fullmatch(label(first.text)):
        return section
    return [
        block._replace(level=_BELOW_ALL, text=block.text.rstrip(": "))
        if _is_all_bold(block) and not _NO_OPTION.fullmatch(label(block.text))
        else block
        for block in section
    ]


def _is_all_bold(block: Block) -> bool:
    return not (block.level or block.depth) and 0 < len(block.text.rstrip(":. ")) <= block.bold


def _precedes(one: list[Block], other: list[Block]) -> bool:
    is_turned_down = any("rejected" in name for block in one[:1] for name in block.under)
    return bool(one and other) and one[0].line < other[0].line and not is_turned_down


def _options(section: list[Block]) -> list[str]:
    if not any(block.level for block in section) and (rows := [b for b in section if b.cells]):
        is_a_list = _NAMES_AN_OPTION.fullmatch(rows[0].cells[0][0])
        return [row.text for row in rows[1:]] if is_a_list else []  # else options are its columns
    levels = [block.level for block in section if block.level]
    opening = section[: next((n for n, block in enumerate(section) if block.level), len(section))]
    items = [block for block in opening if block.opens_item and block.depth == 1]
    headings = [block for block in section if block.level and block.level == min(levels)]
    # After some prose, a list is as likely to hold criteria or drawbacks as options.
    lead = opening[: opening.index(items[0])] if items else opening
    weighs = any(block.text and _NO_OPTION.fullmatch(label(block.text)) for block in lead)
    weighs = weighs or bool(lead and _WEIGHING.search(lead[-1].text))
    leads = bool(items) and len(lead) <= (0 if headings else 1) and not weighs
    headings = [block for block in headings if _NUMBERED.match(block.text)] or headings
    named = [block for block in section if _opens_with_a_name(block)]
    if not headings and len(named) > 1 and named[0] in lead[:2]:
        leads, items = True, named
    names = map(_name, items if leads else headings)
    return [name for name in dict.fromkeys(names) if not _NO_OPTION.fullmatch(label(name))]


def _opens_with_a_name(block: Block) -> bool:
    """As a paragraph does that describes one option among several."""
    found = _NAMED.match(block.text)
    name = block.text[: block.bold] or (found[0] if found else "")
    return not (block.depth or block.quoted or block.cells or _NO_OPTION.fullmatch(label(name)))


def _name(block: Block) -> str:
    """A line in bold, and the line below it, are a name and what is said of it."""
    name, rest = block.text[: block.bold], block.text[block.bold :]
    joint = ":" if name[-1:].isalnum() and rest.startswith("\n") else ""
    return " ".join(f"{name}{joint}{rest}".split())


def _in_prose(section: list[Block]) -> list[str]:
    """One alternative that a paragraph describes, with the faults that a list adds to it."""
    if not section or section[0].level or section[0].depth or section[0].quoted or section[0].cells:
        return []
    text = " ".join(section[0].text.split())
    if _NO_OPTION.fullmatch(label(text)) or _NO_ALTERNATIVE.match(text):
        return []
    if not text.endswith(":"):
        return [text]
    items = takewhile(lambda block: block.depth, section[1:])
    faults = "; ".join(block.text.rstrip(".;") for block in items)
    return [f"{text} {faults}"] if faults and _WEIGHING.search(text) else []


def _taken(options: list[str], chosen: str) -> list[str]:
    exact = [name for name in options if label(name) == label(chosen) or _MARKED.search(name)]
    if exact := exact or [name for name in options if _same_number(name, chosen)]:
        return exact
    opening = _opening(chosen)
    number = _NUMBERED.search(opening)
    if number and number[1].isdecimal() and not any(map(_NUMBERED.match, options)):
        return options[int(number[1]) - 1 : int(number[1])]
    if _DOUBT.search(re.split(r"\b(?:because|since|as it)\b", opening)[0]):
        return []
    said = _words(opening)
    shares = {}
    for name in options:
        words = _words(re.split(r" [-–—(]|: ", _NUMBERED.sub("", name))[0])
        shares[name] = len(words & said) / max(min(len(words), len(said)), 1)
    best = max(shares.values(), default=0)
    # "Postgres rather than Redis" names two, and neither is then known to be rejected.
    return [name for name in options if shares[name] == best >= 0.6]


def _opening(text: str) -> str:
    return re.split(r"(?<=\w\w)\.\s|[\n。]", text)[0]


def _same_number(option: str, chosen: str) -> bool:
    ours, theirs = _NUMBERED.match(option), _NUMBERED.search(chosen)
    return bool(ours and theirs and ours[1].lower() == theirs[1].lower())


def _words(text: str) -> set[str]:
    return set(label(text).split()) - _SMALL_WORDS


def _described(blocks: list[Block], option: str) -> str:
    """An option that has only a number, with the first thing that is said of it."""
    said = next(_sections(blocks, option), [])[:1] if _NUMBERED.fullmatch(option) else []
    return ": ".join([option, *(block.text for block in said)])


def _with_reason(blocks: list[Block], option: str) -> str:
    """Adds what the option's own section holds against it."""
    name = _described(blocks, option)
    for section in _sections(blocks, option):
        if reasons := [text.rstrip(".") for text in _objections(section) if text]:
            return f"{name}: {'; '.join(reasons)}"
    return name


def _sections(blocks: list[Block], heading: str) -> Iterator[list[Block]]:
    for index, block in enumerate(blocks):
        if block.level and label(block.text) == label(heading):
            yield [each for each in below(blocks, index) if not each.level]


def _objections(blocks: list[Block]) -> Iterator[str]:
    for index, block in enumerate(blocks):
        if found := _AGAINST.match(block.text):
            listed = takewhile(lambda item: item.depth > block.depth, blocks[index + 1 :])  # noqa: B023
            rest = block.text[found.end() :]
            yield from [rest] if rest else (item.text for item in listed)
