"""The geometry of the site's pictures, and how it shortens paths."""

from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent_journal.site import catalogue, graph, markup
from agent_journal.site.catalogue import RESTS_ON, Link
from agent_journal.site.code_map import Box, squarified


def overlap(a, b):
    wide = min(a.x + a.width, b.x + b.width) - max(a.x, b.x)
    high = min(a.y + a.height, b.y + b.height) - max(a.y, b.y)
    return max(wide, 0) * max(high, 0)


@given(st.lists(st.integers(1, 1000), min_size=1, max_size=20))
def test_boxes_fill_the_map_in_proportion(sizes):
    whole = Box(5, 7, 600, 300)
    boxes = list(squarified(sizes, whole))
    shares = [overlap(box, whole) / (600 * 300) for box in boxes]
    assert shares == pytest.approx([size / sum(sizes) for size in sizes])
    assert all(overlap(*pair) < 0.001 for pair in combinations(boxes, 2))


class Entry:
    def __init__(self, number):
        self.number, self.links = number, []


@given(st.sets(st.tuples(st.integers(0, 24), st.integers(0, 24)), max_size=60))
def test_any_graph_shows_each_link_once_and_hides_no_entry(pairs):
    cards = [Entry(number) for number in range(25)]
    links = [Link(cards[a], RESTS_ON, cards[b]) for a, b in sorted(pairs) if a != b]
    for link in links:
        link.start.links.append(link)
        link.end.links.append(link)
    drawings = [graph.draw(group) for group, _ in graph.groups(cards)]
    drawn = [arrow.link for drawing in drawings for arrow in drawing.arrows]
    assert len(drawn) == len(links) and set(drawn) == set(links)
    for drawing in drawings:
        boxes = [Box(node.x, node.y, graph.WIDTH, graph.HEIGHT) for node in drawing.nodes]
        whole = Box(0, 0, drawing.width, drawing.height)
        assert all(overlap(box, whole) == box.width * box.height for box in boxes)
        assert not any(overlap(*pair) for pair in combinations(boxes, 2))


def test_a_long_path_keeps_its_end():
    long = "backend/src/main/java/org/example/queue/Ring.java:push"
    shown = markup.brief(f"src/a/b/c.py <moved> to {long}").replace(markup.Markup("<wbr>"), "")
    assert shown == "src/a/b/c.py &lt;moved&gt; to …/queue/Ring.java:push"


def test_paths_that_a_file_system_would_confuse_get_different_pages():
    paths = ("a/b.py", "a-b.py", "A/b.py", "é", "e\u0301", "x" * 300, "x" * 301)
    assert len({catalogue.code_page(path).lower() for path in paths}) == len(paths)
