"""How much a run checks. A use case picks one of these by name."""

from __future__ import annotations

from typing import Literal, NamedTuple

from agent_journal.model.errors import UsageError


class Profile(NamedTuple):
    code: bool = True
    all_anchors: bool = False  # the config can turn this on too
    machine: bool = True  # the tools on PATH
    history: bool = True  # which commits this clone has
    moves: bool = True  # the search for moved code is slow, and never changes a status
    summaries: bool = True  # of each drift's edit, which takes a look at the pinned file
    lines: bool = False  # find the line of passing code, even where that takes a parse
    remarks: bool = False  # warn of rules that check less than they say
    all_places: bool = False  # of a broken rule, and not only the first few
    # "kept" uses the answers of the last day, and opens no connection.
    network: Literal["off", "kept", "online", "refresh"] = "off"


# A report for a person: everything, with where missing code went.
REPORT = Profile(lines=True, remarks=True)
# Only the statuses are shown or counted.
STATUS = Profile(moves=False, summaries=False)
# The end of a change. No commit alters the tools on PATH.
# Its summaries are of the change's own edits, and are made once its effects are known.
CHANGE = Profile(machine=False, summaries=False)
# Statuses that depend on the repository alone, as at the start of a change.
BASELINE = Profile(machine=False, moves=False, summaries=False)
# The same in every clone, a shallow one too.
PORTABLE = Profile(machine=False, history=False, moves=False, summaries=False)


def report(
    *, code: bool = True, all_anchors: bool = False, online: bool = False, refresh: bool = False
) -> Profile:
    """REPORT, as the user's flags adjust it."""
    if refresh and not online:
        raise UsageError("--refresh asks URLs and trackers again, so it needs --online")
    profile = REPORT._replace(code=code, all_anchors=all_anchors)
    return profile._replace(network="refresh" if refresh else "online") if online else profile


def reaffirming(*, all_anchors: bool) -> Profile:
    """What the last reports said, an online one too, so that their alarms can be settled."""
    return REPORT._replace(all_anchors=all_anchors, network="kept")
