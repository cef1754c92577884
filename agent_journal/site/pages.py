"""Which files a site has, and what each template is given."""

from __future__ import annotations

import json
import posixpath
from collections.abc import Callable, Mapping, Sequence
from datetime import date
from functools import cache, partial
from importlib import resources
from typing import NamedTuple
from urllib.parse import unquote

import jinja2

from agent_journal.model import refs
from agent_journal.model.kinds import DEFAULT_WORKSPACE, KINDS, RULE_TYPES, kinds_of
from agent_journal.model.wording import count
from agent_journal.output import phrases
from agent_journal.search import words
from agent_journal.site import catalogue, code_map, graph, markup
from agent_journal.site.catalogue import Card, Site
from agent_journal.site.markup import ANCHOR, Document

_MAX_BARS = 60
_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")

_LONGEST_TEXT, _LONGEST_WORD = 20_000, 60

_ENTRIES_A_PAGE, _GRAPHS_A_PAGE = 100, 12
_LATEST_EVENTS = 8
# Shown beside an entry's prose.
_SHORT_FIELDS = ("reversibility", "checked", "expiry", "owner", "extract of")
_ASSETS = ("site.css", "site.js", "search.js", "icon.svg")

# Every file of a site has this near its start. One that lacks it is never replaced or deleted.
MARK = "Written by git journal site"
FRONT_PAGE = "index.html"

# Each file's name, with what makes its text. A large site is never in memory all at once.
SiteFiles = Mapping[str, Callable[[], str]]


class Pager(NamedTuple):
    stem: str
    page: int
    pages: int

    def href(self, page: int) -> str:
        return catalogue.numbered_page(self.stem, page)


def files_of(site: Site) -> SiteFiles:
    return _Builder(site).files


class _Builder:
    def __init__(self, site: Site) -> None:
        self._site = site
        self._cards = cards = site.cards
        self._root = code_map.tree(cards, site.files)
        self._places = {place.path: place for place in self._root.walk()}
        self._by_grade: dict[catalogue.Grade, list[Card]] = {}
        for card in sorted(cards, key=lambda card: catalogue.RANK[card.grade]):
            self._by_grade.setdefault(card.grade, []).append(card)
        self._readers: dict[str, list[Card]] = {}  # by the path of a document, its entries
        for card in cards:
            if card.document in site.documents:
                self._readers.setdefault(card.document, []).append(card)
        self._document = cache(self._render_document)
        self._templates = self._environment()

        # Without this file, GitHub Pages would run the site through Jekyll.
        self.files: dict[str, Callable[[], str]] = {".nojekyll": lambda: f"{MARK}\n"}
        for name in _ASSETS:
            self.files[f"assets/{name}"] = partial(_asset, name)
        self.files["assets/index.js"] = partial(_search_index, cards)
        for card in cards:
            self._add(card.href, "entry", card=card)
        for place in self._places.values():
            self._add(place.href, "place", place=place)
        for path, readers in self._readers.items():
            if len(readers) > 1:
                self._add(catalogue.document_page(path), "document", path=path)
        self._add_lists()
        self._add_paged("graph", "graph", list(graph.groups(cards)), _GRAPHS_A_PAGE)
        if site.damage:
            self._add("damage.html", "damage")
        self.files[FRONT_PAGE] = self._overview

    def _add(self, name: str, template: str, **given: object) -> None:
        self.files[name] = partial(self._render, name, template, **given)

    def _add_paged(
        self, stem: str, template: str, items: Sequence[object], size: int, **given: object
    ) -> None:
        chunks = [items[start : start + size] for start in range(0, len(items) or 1, size)]
        for page, chunk in enumerate(chunks, 1):
            pager = Pager(stem, page, len(chunks))
            self._add(
                pager.href(page), template, items=chunk, total=len(items), pager=pager, **given
            )

    def _add_lists(self) -> None:
        """With scripts off there are no filters, so what the overview links to is a page too."""
        cards = self._cards
        present = {card.state["kind"] for card in cards}
        add = partial(
            self._add_paged,
            template="entries",
            size=_ENTRIES_A_PAGE,
            kinds=[kind.name for kind in kinds_of("entry") if kind.name in present],
            workspaces=sorted({card.state["workspace"] for card in cards}),
        )
        add("entries", items=cards, chosen={})
        for grade, graded in self._by_grade.items():
            add(grade.key, items=graded, chosen={"status": grade.key})
        if constraints := [card for card in cards if card.state["kind"] == "constraint"]:
            add("constraints", items=constraints, chosen={"kind": "constraint"})

    def _overview(self) -> str:
        cards = [card for graded in self._by_grade.values() for card in graded]
        live = [card for card in cards if card.state["live"]]
        findings = [finding for card in cards for finding in card.findings]
        # Only an entry's last event, so that one busy entry does not fill the list.
        events = [event for card in self._cards if (event := card.history[-1]).time]
        return self._render(
            FRONT_PAGE,
            "overview",
            live=live,
            alarms=[card for card in cards if card.grade.is_alarm],
            counts=phrases.counts(findings),
            constraints=[
                card
                for card in live
                if card.state["kind"] == "constraint" and not card.state.get("expired")
            ],
            periods=_periods(self._cards),
            events=sorted(events, key=lambda event: event.time, reverse=True)[:_LATEST_EVENTS],
        )

    def _render(self, name: str, template: str, **given: object) -> str:
        page = self._templates.get_template(f"{template}.html")
        return markup.printable(page.render(root="../" * name.count("/"), **given))

    def _render_document(self, path: str) -> Document:
        return Document(path, self._site.documents[path]["text"], partial(self._address, path))

    def _own_text(self, card: Card) -> str | None:
        """Its document or, if that has many decisions, its section."""
        path = card.document
        if path not in self._readers:
            return None
        if card.extract_of and len(self._readers[path]) > 1:
            return self._document(path).section(card.extract_of)
        is_whole = len(self._readers[path]) == 1 or card.extract_of == ""
        return self._document(path).html if is_whole else None

    def _document_page(self, path: str) -> str:
        """The page that has all of it: that of its entry, unless it has several."""
        readers = self._readers[path]
        return readers[0].href if len(readers) == 1 else catalogue.document_page(path)

    def _address(self, document: str, link: str) -> str | None:
        """Where a link in a document leads: to another record, to the code, or to the web."""
        if link.startswith("//") or ":" in link.partition("/")[0]:
            return markup.web_address(link)
        target, _, fragment = link.partition("#")
        path = posixpath.join(posixpath.dirname(document), unquote(target.partition("?")[0]))
        path = refs.clean(path.lstrip("/")) if target else document
        if path in self._readers:
            page = f"../{self._document_page(path)}"
            return f"{page}#{ANCHOR}{fragment}" if fragment else page
        if not refs.leaves(path) and (url := self._code_url(path)):
            return f"{url}#{fragment}" if fragment else url
        return f"../{self._places[path].href}" if path in self._places else None

    def _code_url(self, path: str, first: int = 0, last: int = 0) -> str | None:
        forge, commit = self._site.forge, self._site.commit
        if not (forge and commit and path):
            return None
        return forge.file_url(commit, "" if path == "." else path, first, last)

    def _environment(self) -> jinja2.Environment:
        environment = jinja2.Environment(
            loader=jinja2.PackageLoader(__package__),
            autoescape=True,
            undefined=jinja2.StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
            auto_reload=False,
            keep_trailing_newline=True,
        )
        environment.filters |= {
            "inline": markup.inline,
            "prose": markup.prose,
            "breakable": markup.breakable,
            "brief": markup.brief,
            "in_folder": markup.in_folder,
            "diff": markup.diff,
            "web_address": markup.web_address,
            "readable_date": _readable_date,
            "counted": count,
            "number": "{:,}".format,
            "percent": lambda part, whole: f"{100 * part / whole:.2f}%",
        }
        environment.globals |= {
            "MARK": MARK,
            "KINDS": KINDS,
            "GRADES": catalogue.GRADES,
            "RULE_TYPES": tuple(RULE_TYPES.values()),
            "DEFAULT_WORKSPACE": DEFAULT_WORKSPACE,
            "SHORT_FIELDS": _SHORT_FIELDS,
            "zip": zip,
            "site": self._site,
            "by_grade": self._by_grade,
            "places": self._places,
            "phrases": phrases,
            "graph": graph,
            "document": self._document,
            "own_text": self._own_text,
            "document_page": self._document_page,
            "treemap": code_map.layout,
            "code_url": self._code_url,
            "list_page": lambda card: catalogue.numbered_page(
                "entries", card.number // _ENTRIES_A_PAGE + 1
            ),
        }
        # Each of these files of macros may use those before it.
        for name in ("parts", "drawings", "citation"):
            environment.globals[name] = environment.get_template(f"{name}.html").module
        return environment


def _asset(name: str) -> str:
    text = resources.files(__package__).joinpath("assets", name).read_text(encoding="utf-8")
    return f"<!-- {MARK} -->\n{text}" if name.endswith(".svg") else f"/* {MARK} */\n{text}"


class Period(NamedTuple):
    """The entries of one day, month or year."""

    start: str  # of the dates in it: 2026, 2026-03 or 2026-03-14
    cards: Sequence[Card]  # the newest first

    @property
    def alarms(self) -> int:
        return sum(card.grade.is_alarm for card in self.cards)


def _readable_date(start: str) -> str:
    """`2026-03-14` as `14 Mar 2026`, in every locale; a month or a year likewise."""
    year, month, day = [*start[:10].split("-"), "", ""][:3]
    return " ".join(filter(None, [day.lstrip("0"), month and _MONTHS[int(month) - 1], year]))


def _periods(cards: Sequence[Card]) -> list[Period]:
    """The shortest periods of which few enough reach from the first entry to the last."""
    dated = [card for card in cards if card.day]
    if not dated:
        return []
    first, last = (date.fromisoformat(card.day) for card in (dated[-1], dated[0]))
    days = range(first.toordinal(), last.toordinal() + 1)
    months = range(first.year * 12 + first.month - 1, last.year * 12 + last.month)
    if len(days) <= _MAX_BARS:
        starts = [date.fromordinal(day).isoformat() for day in days]
    elif len(months) <= _MAX_BARS:
        starts = [f"{month // 12:04}-{month % 12 + 1:02}" for month in months]
    else:
        starts = [f"{year:04}" for year in range(first.year, last.year + 1)]
    found: dict[str, list[Card]] = {start: [] for start in starts}
    for card in dated:
        found[card.day[: len(starts[0])]].append(card)
    # A mistyped year must not make a thousand empty bars.
    return [Period(*each) for each in found.items() if each[1] or len(found) <= _MAX_BARS]


def _search_index(cards: Sequence[Card]) -> str:
    """The index that `assets/search.js` reads. It is a script, since a page on disk cannot fetch.

    Each word lists its entries by their distance from the one before, doubled.
    One is added where the word is in the entry's title, id or subject.
    """
    postings: dict[str, list[int]] = {}
    last: dict[str, int] = {}
    for card in cards:
        prominent, other = _words(card)
        for word in prominent | other:
            step = card.number - last.get(word, 0)
            postings.setdefault(word, []).append(2 * step + (word in prominent))
            last[word] = card.number
    index = {
        "entries": [_row(card) for card in cards],
        "words": sorted(pair for pair in postings.items() if len(pair[0]) <= _LONGEST_WORD),
        "stopWords": sorted(words.STOP_WORDS),
        "vagueWords": sorted(words.VAGUE_WORDS),
        "everydayWords": sorted(words.EVERYDAY_WORDS),
        "irregular": sorted(words.IRREGULAR.items()),
        "unspaced": words.THAI + words.HIRAGANA + words.KATAKANA + words.HAN + words.HANGUL,
        "unspacedStopWords": sorted(words.UNSPACED_STOP_WORDS, key=lambda w: (-len(w), w)),
        "looks": {grade.key: grade.look for grade in catalogue.GRADES.values()},
    }
    # Browsers read a string of JSON faster than the same data as code.
    data = json.dumps(json.dumps(index, separators=(",", ":")))
    return f"/* {MARK} */\nwindow.journalIndex = JSON.parse({data});\n"


def _words(card: Card) -> tuple[set[str], set[str]]:
    """The words of its id, subject and title, and then those of all else."""
    state = card.state
    texts = [text for texts in card.fields.values() for text in texts]
    for each in card.citations:
        texts += [each.ref, each.code.path, " ".join(each.violations)]
    prominent = " ".join([state["id"], state.get("subject", ""), card.whole_title])
    return _indexed(prominent), set().union(*map(_indexed, texts))


def _indexed(text: str) -> set[str]:
    return set(words.indexed(text[:_LONGEST_TEXT]).split())


def _row(card: Card) -> list[str]:
    """In the order in which the script names them."""
    state = card.state
    shown = [card.href, card.title, card.summary, card.label, _readable_date(card.day)]
    return [*shown, state["id"], state["kind"], card.grade.key, state["workspace"], card.day]
