"""The files and folders that live entries speak of, as a tree."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from agent_journal.model.site import Spot
from agent_journal.render.site import grades, names
from agent_journal.render.site.catalogue import Card, Cited

_MAX_DEPTH = 40  # A ref to a file that is gone can have any number of folders.


class Mention(NamedTuple):
    card: Card
    cited: Cited | None  # None for the entry's `scope`
    violations: int

    @property
    def grade(self) -> grades.Grade:
        return (self.cited and self.cited.grade) or grades.NOT_CHECKED


class Place:
    def __init__(self, path: str, parent: Place | None) -> None:
        self.path = path
        self.parent = parent
        self.kind = "folder"
        self.href = names.of_code(path)
        self.mentions: list[Mention] = []
        self._children: dict[str, Place] = {}

    def add(self, spot: Spot, mention: Mention) -> None:
        place = self
        for name in spot.path.split("/", _MAX_DEPTH) if spot.path else ():
            place = place.child(name)
        place.kind = spot.kind
        place.mentions.append(mention)

    def child(self, name: str) -> Place:
        if name not in self._children:
            self._children[name] = Place(f"{self.path}/{name}" if self.path else name, self)
        return self._children[name]

    @cached_property
    def children(self) -> list[Place]:
        """The largest first. A folder that holds just one thing is passed over for that."""
        found = [child.first_fork for child in self._children.values()]
        for child in found:
            child.parent = self
        return sorted(found, key=lambda child: (-len(child.cards), child.path))

    @property
    def first_fork(self) -> Place:
        if self.mentions or len(self._children) != 1:
            return self
        return next(iter(self._children.values())).first_fork

    @property
    def name(self) -> str:
        """As its parent's page calls it."""
        name = self.path.removeprefix(f"{self.parent.path}/") if self.parent else self.path
        return name + "/" * (self.kind == "folder" or bool(self._children))

    @property
    def ancestors(self) -> list[Place]:
        return [*self.parent.ancestors, self.parent] if self.parent else []

    @cached_property
    def own_cards(self) -> dict[Card, grades.Grade]:
        """Each entry that names this very place, with how it stands here."""
        return foremost_of_each((mention.card, mention.grade) for mention in self.mentions)

    @cached_property
    def cards(self) -> dict[Card, grades.Grade]:
        """With those of all that is under it."""
        below = (pair for child in self.children for pair in child.cards.items())
        return foremost_of_each([*self.own_cards.items(), *below])

    @property
    def shown_grades(self) -> list[grades.Grade]:
        """Those that its map can have."""
        found = {grades.foremost(p.own_cards.values()) for p in self.walk() if p.mentions}
        return sorted(found, key=grades.RANK.__getitem__)

    @property
    def tally(self) -> list[tuple[grades.Grade, int]]:
        return grades.tally(self.cards.values())

    @property
    def by_entry(self) -> list[tuple[Card, grades.Grade, list[Mention]]]:
        """Its own mentions, alarms first, and then in the order of the file."""
        grouped: dict[Card, list[Mention]] = {}
        for mention in sorted(self.mentions, key=lambda m: m.cited.item.lines[0] if m.cited else 0):
            grouped.setdefault(mention.card, []).append(mention)
        rows = [(card, self.own_cards[card], mentions) for card, mentions in grouped.items()]
        return sorted(rows, key=lambda row: grades.RANK[row[1]] if row[1].is_alarm else 2)

    def walk(self) -> Iterator[Place]:
        yield self
        for child in self.children:
            yield from child.walk()


def tree(cards: Iterable[Card]) -> Place:
    root = Place("", None)
    for card in cards:
        if card.state["live"]:
            for cited in card.citations:
                # The folder of imported records would be the largest box of every map.
                for spot in () if cited.is_whole_document else cited.item.spots:
                    root.add(spot, Mention(card, cited, spot.violations))
            for spot in card.entry.scope:
                root.add(spot, Mention(card, None, 0))
    return root


def foremost_of_each(pairs: Iterable[tuple[Card, grades.Grade]]) -> dict[Card, grades.Grade]:
    found: dict[Card, grades.Grade] = {}
    for card, grade in pairs:
        if card not in found or grades.RANK[grade] < grades.RANK[found[card]]:
            found[card] = grade
    return found
