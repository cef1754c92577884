"""Which files a site has, and what each template is given."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from importlib import resources
from typing import NamedTuple, TypeVar

import jinja2

from agent_journal.model.kinds import DEFAULT_WORKSPACE, KINDS, RULE_TYPES, kinds_of
from agent_journal.model.site import FRONT_PAGE, MARK, Site, SiteFiles
from agent_journal.model.wording import count
from agent_journal.render import phrases
from agent_journal.render.site import (
    code_map,
    grades,
    graph,
    markup,
    names,
    search_index,
    timeline,
    treemap,
)
from agent_journal.render.site.catalogue import Card, Catalogue

T = TypeVar("T")

_ENTRIES_A_PAGE, _GRAPHS_A_PAGE = 100, 12
_LATEST_EVENTS = 8
_SHORT_FIELDS = ("reversibility", "checked", "expiry", "owner")  # shown beside an entry's prose
_ASSETS = ("site.css", "site.js", "search.js", "icon.svg")


class Pager(NamedTuple):
    stem: str
    page: int
    pages: int

    def href(self, page: int) -> str:
        return names.numbered(self.stem, page)


def pages(site: Site) -> SiteFiles:
    return _Builder(site).files


class _Builder:
    def __init__(self, site: Site) -> None:
        self._site = site
        self._catalogue = Catalogue(site)
        self._cards = cards = self._catalogue.cards
        self._root = code_map.tree(cards)
        self._places = {place.path: place for place in self._root.walk()}
        self._by_grade: dict[grades.Grade, list[Card]] = {}
        for card in sorted(cards, key=lambda card: grades.RANK[card.grade]):
            self._by_grade.setdefault(card.grade, []).append(card)
        self._templates = self._environment()

        # Without this file, GitHub Pages would run the site through Jekyll.
        self.files: dict[str, Callable[[], str]] = {".nojekyll": lambda: f"{MARK}\n"}
        for name in _ASSETS:
            self.files[f"assets/{name}"] = partial(_asset, name)
        self.files["assets/index.js"] = partial(search_index.script, cards)
        for card in cards:
            self._add(card.href, "entry", card=card)
        for place in self._places.values():
            self._add(place.href, "place", place=place)
        self._add_lists()
        self._add_paged("graph", "graph", list(graph.groups(cards)), _GRAPHS_A_PAGE)
        if site.damage:
            self._add("damage.html", "damage")
        self.files[FRONT_PAGE] = self._overview

    def _add(self, name: str, template: str, **given: object) -> None:
        self.files[name] = partial(self._render, name, template, **given)

    def _add_paged(
        self, stem: str, template: str, items: Sequence[T], size: int, **given: object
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
        add = partial(
            self._add_paged,
            template="entries",
            size=_ENTRIES_A_PAGE,
            kinds=[
                k.name for k in kinds_of("entry") if any(c.state["kind"] == k.name for c in cards)
            ],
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
        # Only an entry's last event, so that one busy entry does not fill the list.
        events = [event for card in self._cards if (event := card.history[-1]).time]
        return self._render(
            FRONT_PAGE,
            "overview",
            live=live,
            alarms=[card for card in live if card.grade.is_alarm],
            constraints=[
                card
                for card in live
                if card.state["kind"] == "constraint" and not card.state.get("expired")
            ],
            periods=timeline.periods(self._cards),
            events=sorted(events, key=lambda event: event.time, reverse=True)[:_LATEST_EVENTS],
        )

    def _render(self, name: str, template: str, **given: object) -> str:
        page = self._templates.get_template(f"{template}.html")
        return markup.printable(page.render(root="../" * name.count("/"), **given))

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
            "code": markup.code,
            "diff": markup.diff,
            "web_address": markup.web_address,
            "spoken": timeline.spoken,
            "counted": count,
            "number": "{:,}".format,
            "percent": lambda part, whole: f"{100 * part / whole:.2f}%",
        }
        environment.globals |= {
            "MARK": MARK,
            "KINDS": KINDS,
            "RULE_TYPES": tuple(RULE_TYPES.values()),
            "DEFAULT_WORKSPACE": DEFAULT_WORKSPACE,
            "SHORT_FIELDS": _SHORT_FIELDS,
            "zip": zip,
            "site": self._site,
            "catalogue": self._catalogue,
            "by_grade": self._by_grade,
            "places": self._places,
            "phrases": phrases,
            "graph": graph,
            "treemap": treemap.layout,
            "code_url": self._code_url,
            "list_page": lambda card: names.numbered("entries", card.number // _ENTRIES_A_PAGE + 1),
        }
        return environment


def _asset(name: str) -> str:
    text = resources.files(__package__).joinpath("assets", name).read_text(encoding="utf-8")
    return f"<!-- {MARK} -->\n{text}" if name.endswith(".svg") else f"/* {MARK} */\n{text}"
