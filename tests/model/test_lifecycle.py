from hypothesis import given, settings
from hypothesis import strategies as st

from agent_journal.model import validation
from agent_journal.model.lifecycle import Lifecycle
from agent_journal.model.records import Record, cited_items

ENTRIES, ACTS = list("abcde"), [f"act{n}" for n in range(6)]
some_entries = st.lists(st.sampled_from(ENTRIES), max_size=2)


@st.composite
def journals(draw):
    records = [
        {
            "id": id,
            "kind": "progress",
            "note": "n",
            "supersedes": draw(st.lists(st.sampled_from(ENTRIES), max_size=1))
            * draw(st.integers(0, 1)),
            "influences": [
                f"journal:{draw(st.sampled_from(['decisive', 'supporting', 'considered']))}:{other}"
                for other in draw(some_entries)
            ],
        }
        for id in ENTRIES
    ]
    kinds = st.sampled_from(["invalidation", "archival", "restoration", "confirmation"])
    return records + [
        {
            "id": id,
            "kind": draw(kinds),
            "target": draw(st.sampled_from(ENTRIES[:3])),
            "replaces": draw(st.lists(st.sampled_from(ACTS), max_size=2)),
        }
        for id in ACTS[: draw(st.integers(0, len(ACTS)))]
    ]


class Index:
    """Finds records by looking at all of them."""

    def __init__(self, records):
        self.records = records

    def with_id(self, id):
        return [r for r in self.records if r.id == id]

    def acting_on(self, id):
        return [r for r in self.records if id in (r.target, *r.supersedes)]

    def citing(self, id):
        return [r for r in self.records if any(ref == id for _, ref in cited_items(r.data))]

    def invalidations(self):
        return [r for r in self.records if r.kind == "invalidation"]


def states(raw_records):
    """Each record's position gives both its file's name and its time."""
    records = []
    for position, raw in enumerate(raw_records):
        data = validation.read({"schema": "1", "time": f"20{position:02}-01-01", **raw}).data
        records.append(Record("default", data["id"], data["kind"], f"{position:02}", "", data))
    life = Lifecycle(Index(records))
    return {
        r.id: (life.state(r), life.outcome(r), life.retired(r))
        for r in records
        if r.family == "entry"
    }


def unsound(records):
    """The rule of the manual, as a plain fixed point."""
    found = {
        act["target"]
        for act in records
        if act["kind"] == "invalidation"
        and not any(
            act["id"] in other.get("replaces", ()) and other.get("target") == act["target"]
            for other in records
            if other is not act
        )
    }
    for _ in records:
        for record in records:
            cited = [text.split(":") for text in record.get("influences", ())]
            if any(role != "considered" and ref in found for _, role, ref in cited):
                found.add(record["id"])
    return found


@settings(max_examples=300)
@given(journals(), st.data())
def test_state_depends_on_the_set_of_files_not_on_their_order_or_times(records, data):
    found = states(records)
    assert states(data.draw(st.permutations(records))) == found
    assert {id for id, (state, _, _) in found.items() if state == "invalidated"} == unsound(records)
