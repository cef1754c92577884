"""What supersedes and rests on what, drawn in columns. Arrows point left, at what came before."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from agent_journal.site.catalogue import Card, Link

WIDTH, HEIGHT = 224, 100  # of an entry's box

_COLUMN_GAP, _ROW_GAP, _LANE, _MARGIN = 56, 14, 6, 4
_MAX_ENTRIES, _MAX_LINKS, _MAX_NEIGHBOURS, _MAX_COLUMNS = 20, 32, 8, 4


class Node(NamedTuple):
    card: Card
    x: int
    y: int
    hidden: int  # its links that this drawing lacks


class Arrow(NamedTuple):
    link: Link
    path: str  # in SVG's notation


class Drawing(NamedTuple):
    width: int
    height: int
    nodes: Sequence[Node]
    arrows: Sequence[Arrow]


def neighbourhood(card: Card) -> Drawing:
    """An entry with some of those that it is linked with."""
    links = [link for link in card.links if link.start is card][:_MAX_NEIGHBOURS]
    links += [link for link in card.links if link.end is card][:_MAX_NEIGHBOURS]
    return draw(links)


def groups(cards: Sequence[Card]) -> Iterator[tuple[list[Link], Card | None]]:
    """Every link once. A group too large to draw comes in neighbourhoods, each with its centre."""
    left = {card: dict.fromkeys(card.links) for card in cards if card.links}
    for centre in sorted(left, key=lambda card: (-len(card.links), card.number)):
        while left[centre]:
            links = _gathered(centre, left)
            for link in links:
                del left[link.start][link], left[link.end][link]
            ends = {card for link in links for card in (link.start, link.end)}
            is_whole = sum(len(card.links) for card in ends) == 2 * len(links)
            yield links, None if is_whole else centre


def _gathered(centre: Card, left: dict[Card, dict[Link, None]]) -> list[Link]:
    """The links nearest to `centre`, as many as fit in one drawing."""
    links: dict[Link, None] = {}
    queue, columns = [centre], {centre: 0}
    for card in queue:  # grows as it goes
        for link in left[card]:
            other, step = (link.end, -1) if link.start is card else (link.start, 1)
            if other not in columns:
                used = {*columns.values(), columns[card] + step}
                if len(columns) == _MAX_ENTRIES:
                    break
                if len(used) > _MAX_COLUMNS:
                    continue
                columns[other] = columns[card] + step
                queue.append(other)
            links[link] = None
            if len(links) == _MAX_LINKS:
                return list(links)
    return list(links)


class _Slot:
    """The room in a column for an entry, or for an arrow that passes through."""

    def __init__(self, column: int, height: int) -> None:
        self.column = column
        self.height = height
        self.top = 0
        self.neighbours: list[_Slot] = []

    @property
    def x(self) -> int:
        return _MARGIN + self.column * (WIDTH + _COLUMN_GAP)

    @property
    def middle(self) -> int:
        return self.top + self.height // 2


def draw(links: Sequence[Link]) -> Drawing:
    slots = {card: _Slot(column, HEIGHT) for card, column in _columns(links).items()}
    routes = {}
    for link in links:
        start, end = slots[link.start], slots[link.end]
        step = 1 if start.column < end.column else -1
        lanes = [_Slot(n, _LANE) for n in range(start.column + step, end.column, step)]
        routes[link] = [start, *lanes, end]
        for one, other in pairwise(routes[link]):
            one.neighbours.append(other)
            other.neighbours.append(one)
    columns: dict[int, list[_Slot]] = {}
    for slot in dict.fromkeys(slot for route in routes.values() for slot in route):
        columns.setdefault(slot.column, []).append(slot)
    height = _arrange([columns[number] for number in sorted(columns)])
    nodes = []
    for card, slot in sorted(slots.items(), key=lambda pair: (pair[1].column, pair[1].top)):
        nodes.append(Node(card, slot.x, slot.top, len(card.links) - len(slot.neighbours)))
    width = max(node.x for node in nodes) + WIDTH + _MARGIN
    arrows = [Arrow(link, _path(route)) for link, route in routes.items()]
    return Drawing(width, height, nodes, arrows)


def _columns(links: Sequence[Link]) -> dict[Card, int]:
    """An entry stands to the right of all that it points at, unless that closes a cycle."""
    columns: dict[Card, int] = {}

    def place(card: Card, above: tuple[Card, ...]) -> int:
        if card not in columns:
            ends = [link.end for link in links if link.start is card and link.end not in above]
            columns[card] = max((place(end, (*above, card)) + 1 for end in ends), default=0)
        return columns[card]

    for link in links:
        place(link.start, ())
    # What points at nothing moves up to what points at it, so that arrows stay short.
    for card in columns.keys() - {link.start for link in links}:
        columns[card] = min(columns[link.start] for link in links if link.end is card) - 1
    return columns


def _arrange(columns: list[list[_Slot]]) -> int:
    """Sorts each column by where its neighbours are, so that few arrows cross. Gives the height."""

    def extent(column: list[_Slot]) -> int:
        return sum(slot.height + _ROW_GAP for slot in column) - _ROW_GAP

    def stack(column: list[_Slot]) -> None:
        top = _MARGIN + (tallest - extent(column)) // 2
        for slot in column:
            slot.top, top = top, top + slot.height + _ROW_GAP

    tallest = max(map(extent, columns))
    for column in columns:
        stack(column)
    for column in (*columns, *reversed(columns), *columns):
        column.sort(key=lambda slot: sum(n.middle for n in slot.neighbours) / len(slot.neighbours))
        stack(column)
    return tallest + 2 * _MARGIN


def _path(route: list[_Slot]) -> str:
    leftward = route[0].column > route[-1].column
    near, far = (WIDTH, 0) if leftward else (0, WIDTH)
    path = f"M{route[0].x + far} {route[0].middle}"
    for one, other in pairwise(route):
        bend = (one.x + far + other.x + near) // 2
        path += f"C{bend} {one.middle} {bend} {other.middle} {other.x + near} {other.middle}"
        path += f"H{other.x + far}" if other is not route[-1] else ""
    return path
