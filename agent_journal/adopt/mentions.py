"""What in a record's text looks like the name of a file or a symbol."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple
from urllib.parse import unquote

from agent_journal import code
from agent_journal.adopt import decision
from agent_journal.adopt.documents.model import Block, Document, Span
from agent_journal.adopt.options import is_about_options
from agent_journal.remote import forge

# Whether a text says of the code that it mentions that this is gone, or is to go.

_ENDS = r"remov|delet|dropp?|renam|replac|deprecat|retir|eliminat|mov|merg|inlin"
_DOOMED_BEFORE = re.compile(
    rf"\b(?:(?:{_ENDS})(?:e|ing|al of)?|get rid of|phase out|refactor|fold"
    r"|instead of|in place of|no longer (?:use|need))"
    r"(?: (?:the|all|any|uses? of|both|old|existing|current"
    r"|file|folder|class|method|function|type))*"
    r"(?: `[^`]+`,?(?: and| or)?)* $",
    re.IGNORECASE,
)
_DOOMED_AFTER = re.compile(
    rf"(?:,?(?: and| or)? `[^`]+`)*(?: \w+)? (?:(?:will|would|should|can|must|is to|to) (?:\w+ )?be"
    rf"|is|are|was|were|has been|have been) (?:\w+ly |now |also )?"
    rf"(?:(?:{_ENDS})ed|split|extracted)\b",
    re.IGNORECASE,
)
_AN_END = re.compile(rf"\b(?:{_ENDS}|combin|fold|supersed|migrat)\w*|删除|移除|取代", re.IGNORECASE)
_TAKES_THE_PLACE = re.compile(r"\b(?:with|by|to|into|for)\s(?:(?:an?|the|one|new)\s)*$")
_GONE = r"removed|deleted|dropped|renamed|replaced|moved|retired|merged|superseded|extracted|split"
_OF_THE_PAST = re.compile(
    rf"\b(?:(?:was|were|been|is now|are now|got|we|since)(?: \w+)? (?:{_GONE})"
    rf"|(?:{_GONE}) (?:in|since|as of) (?:v|version |release |#)?\d"
    r"|git (?:history|log)|former(?:ly)?|previously|originally|initially|historically"
    r"|(?<!is )(?<!are )used to (?:be|live|have|carry|hold|contain|exist|run)"
    r"|no longer|no more|any ?more|deprecated|obsolete|(?:is|are) (?:now )?gone|renamed (?:to|from)"
    r"|(?:older|earlier|previous) (?:versions?|releases?)"
    r"|(?:prior to|before|until) (?:v|version )?\d|do(?:es)?(?: not|n['’]t) exist"
    r"|supprimée?s?|anciennement|entfernt|früher|eliminad[oa]s?|removid[oa]s?|удал[её]н[аоы]?)\b"
    rf"|(?:^|[(:;—–] ?|- )(?:now )?(?:{_GONE})\b"
    r"|已(?:被)?(?:删|刪|移除|废弃|廢棄)|(?:全部|一并)删除|退役|替换旧|削除(?:され|済)|廃止|삭제",
    re.IGNORECASE | re.MULTILINE,
)
_MIGHT = re.compile(r"\b(?:might|possibly|imagine|suppose|hypothetical\w*|let.s say)\b", re.I)
_EXAMPLE = re.compile(r"\b(?:for (?:example|instance)|e\.g\.|examples?:)", re.IGNORECASE)
_DISOWNED = re.compile(r"\b(?:old|legacy|no|was|replaces|not|never use|don't use) (?:\w+ )?$", re.I)


def is_doomed(block: Block, span: Span) -> bool:
    """Code that is gone because the record said so has not rotted."""
    before = block.text[max(span.start - 200, 0) : span.start].replace("\n", " ")
    after = block.text[span.end : span.end + 200].replace("\n", " ")
    return bool(_DOOMED_BEFORE.search(before) or _DOOMED_AFTER.match(after))


def is_near_an_end(block: Block, span: Span) -> bool:
    """Whether its sentence removes or replaces anything, unless this is what takes the place."""
    if _TAKES_THE_PLACE.search(block.text, max(span.start - 30, 0), span.start):
        return False
    return _AN_END.search(without_code(block.sentence_around(span).text)) is not None


def calls_removed(block: Block, span: Span) -> bool:
    sentence = " ".join(block.sentence_around(span).text.split())
    return bool(
        is_doomed(block, span)
        or _DISOWNED.search(block.text, max(span.start - 40, 0), span.start)
        or is_of_the_past(without_code(sentence))
    )


def is_illustration(block: Block, span: Span) -> bool:
    """Whether the sentence supposes or gives an example, or the block is an item to be done."""
    before = block.sentence_around(span).text.partition(span.value)[0]
    return bool(_EXAMPLE.search(before) or _MIGHT.search(before) or block.text.startswith("[ ]"))


def is_supposed(block: Block, span: Span) -> bool:
    return _MIGHT.search(block.sentence_around(span).text.partition(span.value)[0]) is not None


def is_of_the_past(text: str) -> bool:
    return _OF_THE_PAST.search(text) is not None


def without_code(text: str) -> str:
    """A name such as `deprecated` says nothing of the past. A backtick stays in its place."""
    return re.sub("`[^`]*`", "`", text)


Form = Literal["code", "prose", "link", "url", "command"]

_LONGEST = 300
_FEW = 5
_OPENING = 400  # characters
_LITERALS = ("true", "false", "none", "null", "self", "this", "string", "bool", "boolean", "error")
# Languages and their libraries have these, whatever else a project calls so.
_BUILT_IN = re.compile(
    r"True|False|None|Some|Self|Any|Ok|Err|Error|Exception|Result|Option|Optional|Object|String"
    r"|Boolean|Int|Integer|Long|Number|Date|Array|List|Map|HashMap|Set|Vec|Box|Future|Promise"
    r"|Clone|Copy|Debug|Default|Display|PartialEq|Serialize|Deserialize"
)
_PICTURE = re.compile(r"\.(?:png|jpe?g|gif|svg|webp|pdf|drawio|excalidraw)$", re.IGNORECASE)
_SCHEME = re.compile(r"[a-z][a-z0-9+.-]*://|mailto:|//", re.IGNORECASE)
_PATTERN = re.compile(r"[*?{}<>\[\]$…]|\.\.\.|\b(?:[xX]{3,}|N{3,}|YYYY\w*|path/to|foo)\b")
_NAME = r"[A-Za-z_]\w*"
SYMBOL = re.compile(rf"{_NAME}(?:(?:\.|::|#|->|\\){_NAME})*[?!]?")
_CALL = re.compile(rf"({SYMBOL.pattern})\([^()]*\)")
_PATH = re.compile(r"[\w.@+/\\-]+(?:(?:::?|#)[\w.:#-]+)?")
_PROSE = re.compile(
    r"https?://[^\s<>()`]+"
    r"|(?<![\w./@*{}<>$:-])(?:[\w./-]{1,200}\.[A-Za-z]\w{0,7}(?:::?[\w.]+)?|\w[\w.]{0,200}\(\))"
    r"(?![\w/*{<(-])"
)


class Mention(NamedTuple):
    text: str  # as written, to find it in earlier versions and to list it
    form: Form
    name: str  # a ref or a symbol; of a URL, the path and fragment
    called: bool = False
    project: str = ""  # of a URL
    revision: str = ""
    considered: bool = False  # it stands only among the options
    objection: str = ""  # why it is not cited, whatever it may resolve to
    is_disowned: bool = False  # some sentence calls it old or gone
    is_near_an_end: bool = False  # some sentence with it removes or replaces something
    illustrates: bool = False  # it stands only in examples
    is_dwelt_on: bool = False  # three paragraphs have it, or also a heading or a listing
    is_decided: bool = False  # it stands under a heading such as "Decision"
    is_a_reference: bool = False  # it stands only in a list of links or files
    is_central: bool = False  # the decision itself names it
    is_stated: bool = False  # it opens a decision that names little else
    companions: tuple[str, ...] = ()  # other words of code in the decision's sentences about it


def find(document: Document) -> list[Mention]:
    """Each once, in order. Code blocks are examples and sketches, and are not read."""
    central: dict[str, list[str]] = {}
    opening, read = set(), 0
    for block in decision.core(document):
        for span, mention in in_block(block):
            central.setdefault(mention.name, []).extend(_companions(block, span))
            opening |= {mention.name} if read + span.start < _OPENING else set()
        read += len(block.text)
    found: dict[tuple[str, str], Mention] = {}
    for block in document.blocks:
        for span, mention in in_block(block):
            if _PICTURE.search(mention.name):
                continue
            key = mention.name, "code" if mention.form == "prose" else mention.form
            first = found.get(
                key, mention._replace(considered=True, illustrates=True, is_a_reference=True)
            )
            doomed = "the record itself removes, renames or replaces it" * is_doomed(block, span)
            found[key] = first._replace(
                form=mention.form if first.form == "prose" else first.form,
                called=first.called or mention.called,
                considered=first.considered and is_about_options(block),
                objection=first.objection or doomed,
                is_disowned=first.is_disowned or calls_removed(block, span),
                is_near_an_end=first.is_near_an_end or is_near_an_end(block, span),
                illustrates=first.illustrates and is_illustration(block, span),
                is_a_reference=first.is_a_reference and decision.is_among_references(block),
                is_central=mention.name in central,
                is_stated=mention.name in opening and len(central) <= _FEW,
                companions=tuple(dict.fromkeys(central.get(mention.name, ()))),
            )
    is_decided = decision.has_a_decision(document)
    return [
        each._replace(
            is_dwelt_on=_is_dwelt_on(each, document), is_decided=is_decided and each.is_central
        )
        for each in found.values()
    ]


def _is_dwelt_on(mention: Mention, document: Document) -> bool:
    is_symbol = SYMBOL.fullmatch(mention.name) and not is_file_name(mention.name)
    word = re.findall(r"\w+", mention.name)[-1] if is_symbol else mention.name
    held = re.compile(rf"(?<!\w){re.escape(word)}(?!\w)")
    parts = (part for part in document.parts if word in part.text and held.search(part.text))
    return sum(1 if isinstance(part, Block) and not part.level else 2 for part in parts) > 2


def _companions(block: Block, span: Span) -> Iterator[str]:
    for other in block.sentence_around(span).codes:
        found = re.match(r"""[-@$:.'"]*((?:[\w-]+\.)*)([A-Za-z_][\w-]{3,})""", other.value)
        if not found or other.value == span.value or found[2].lower() in _LITERALS:
            continue
        if not is_file_name(found[1] + found[2]) and "/" not in other.value:
            yield found[2]


def is_in(mention: Mention, source: str) -> bool:
    """As `spelling` would say. Most often, plain search settles it."""
    if f"`{mention.text}`" in source:
        return True
    words = re.findall(r"[A-Za-z0-9]+", mention.text)
    return all(word in source for word in words) and bool(spelling(mention).search(source))


def spelling(mention: Mention) -> re.Pattern[str]:
    """Finds it in a file's source. A link changes its start when the file moves."""
    text = re.escape(re.sub(r"^(?:\.\.?/)+|\(\)$", "", mention.text))
    # Markdown may escape an underscore, and a link a space.
    text = text.replace("_", r"\\?_").replace(r"\ ", r"(?:\s+|%20)")
    # With the look behind after its first letter, a search skips ahead to that letter.
    start = rf"{text[0]}(?<!\w.){text[1:]}" if text[:1].isalnum() else rf"(?<!\w){text}"
    return re.compile(rf"{start}(?!\w)")


def in_command(command: str) -> Iterator[Mention]:
    """The paths in a line for a shell."""
    for word in re.split(r"""[\s='"]+""", re.sub(r"(?:^|\s)#.*", "", command)):
        is_path = re.search(r"\w/\w|^\./\w", word) and not word.startswith(("/", "-", "@"))
        if is_path and (mention := _code(word)) and mention.form == "code":
            yield mention._replace(form="command")


def is_file_name(name: str) -> bool:
    """Whether a name without a folder has an ending, or a form, that only files have."""
    other = r".*\.(?:txt|cfg|ini|conf|lock|xml|html|s?css|sql|proto|tf|gradle|erb|rst|mod|env)"
    return bool(("." in name and code.family(name)) or re.fullmatch(rf"{other}|[A-Z]\w+file", name))


def is_compound(name: str) -> bool:
    """Whether it is spelled as no ordinary word is."""
    return bool(re.search(r"[^\W_][_.:#>\\-]+[^\W_]|[a-z\d][A-Z]|[A-Z]{2}[a-z]{2}|^[_.]\w", name))


def in_block(block: Block) -> Iterator[tuple[Span, Mention]]:
    for span in block.links:
        if mention := _link(span.value):
            yield span, mention
    for span in block.codes:
        link = next((s for s in block.links if s.start <= span.start < s.end), None)
        mention = _code(span.value.strip())
        if mention is None:
            continue
        if link is None:
            yield span, mention
        elif (target := _link(link.value)) and SYMBOL.fullmatch(mention.name):
            # The link says which file is meant; one that leaves the project speaks of another's.
            path = target.name.partition("#")[0]
            if code.family(path) not in (None, "markdown") and not is_file_name(mention.name):
                yield span, target._replace(text=mention.text, name=f"{path}:{mention.name}")
    marked = {at for span in (*block.codes, *block.links) for at in range(span.start, span.end)}
    for found in _PROSE.finditer(block.text):
        if found.start() in marked:
            continue
        text = found[0].rstrip(".,;:")
        mention = _link(text) if _SCHEME.match(text) else _code(text)
        if mention and mention.form == "url":
            yield Span(*found.span(), text), mention
        elif mention and (mention.called or "/" in text or is_file_name(text.partition(":")[0])):
            yield Span(*found.span(), text), mention._replace(form="prose")


def _link(target: str) -> Mention | None:
    if (page := forge.parse_page(target, forge.FILES)) and "/" in page.rest:
        revision, _, path = page.rest.partition("/")
        name = unquote("".join([path, *target.partition("#")[1:]]))
        return Mention(target, "url", name, project=page.project, revision=revision)
    if _SCHEME.match(target) or target[:1] in ("", "#", "?") or len(target) > _LONGEST:
        return None
    path = unquote(re.sub(r"\?[^#]*", "", target))
    return Mention(unquote(target), "link", path)


def _code(text: str) -> Mention | None:
    if _SCHEME.match(text):
        return _link(text)
    if len(text) > _LONGEST or _BUILT_IN.fullmatch(text):
        return None
    if call := _CALL.fullmatch(text):
        return Mention(text, "code", call[1], called=True)
    name = text.removesuffix("()")
    if SYMBOL.fullmatch(name) or (_PATH.fullmatch(name) and not _PATTERN.search(name)):
        telling = is_compound(name) or "/" in name or re.fullmatch(r"[A-Z][a-z]+", name)
        return Mention(text, "code", name) if telling and re.search(r"[^\W\d_]", name) else None
    if " " not in text and re.search(r"\w/|/\w|\.[a-z]{1,4}$", text) and _PATTERN.search(text):
        return Mention(text, "code", text, objection="a glob or a placeholder")
    return None
