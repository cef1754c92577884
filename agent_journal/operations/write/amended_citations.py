"""An amended entry's citations: those that stay keep their pins, and new ones are pinned."""

from __future__ import annotations

from collections.abc import Callable, Collection

from agent_journal.model import kinds, sources
from agent_journal.model.callbacks import Warn
from agent_journal.model.errors import UsageError
from agent_journal.model.lifecycle import Lifecycle
from agent_journal.model.records import Citation, CitationKey, Json, Record
from agent_journal.services.pinning import Pinner

GROUPS = ("influences", "anchors")


class AmendedCitations:
    """A reaffirmation names a citation by the ref in the entry's file, so that ref has to stay.

    People know the citation by the ref that it was redirected to.
    """

    def __init__(
        self, lifecycle: Lifecycle, entry: Record, pinner: Callable[[], Pinner], warn: Warn
    ) -> None:
        self._entry = entry
        self._pinner = pinner
        self._warn = warn
        self.standing = lifecycle.standing(entry)
        self._reaffirmed = {
            CitationKey(item["type"], item.get("ref", "")): (act, item)
            for act in lifecycle.acts(entry, "reaffirmation")
            for item in act.data.get("citations", ())
        }

    def settled(
        self, group: str, items: list[Json], may_stay: int, offered: Collection[str]
    ) -> list[Json]:
        """The first `may_stay` of `items` were in the file, unless an editor has changed them."""
        unused = list(self._entry.data.get(group, ()))
        result: list[Json] = []
        for index, item in enumerate(items):
            old = next((old for old in unused if _key(old) == _key(item)), None)
            if old and index < may_stay:
                unused.remove(old)
                result.append(_with_source(item, old))
            else:
                self._add(result, group, item, item.get("ref") in offered)
        return result

    def sentences(self, key: str, given: list[str], may_stay: int) -> list[str]:
        rule_type, result = kinds.RULE_TYPES[key], []
        for index, sentence in enumerate(given):
            if not (index < may_stay and sentence in self._entry.data.get(key, ())):
                known = self._known({"type": rule_type, "ref": sentence})
                if known is None:
                    self._check_new(CitationKey(rule_type, sentence))
                sentence = known.cited_as if known else sentence
            result.append(sentence)
        return list(dict.fromkeys(result))

    def reaffirmed_by(self, citation: Citation) -> Record | None:
        return self._reaffirmed[citation.key][0] if citation.key in self._reaffirmed else None

    def _add(self, result: list[Json], group: str, item: Json, is_offered: bool) -> None:
        new = {key: value for key, value in item.items() if key != "pin"}
        if "ref" in item and not self._known(new):
            pin_as = self._pinner().stored if is_offered else self._pinner().typed
            new["ref"], pin = pin_as(item["type"], item["ref"])
            new |= {"pin": pin.to_json()} if pin else {}
        if known := self._known(new):
            old = next((i for i in self._entry.data.get(group, ()) if _key(i) == known.key), None)
            new = _with_source(new, old) if old else new
        elif not (is_offered and _key(new) in self._reaffirmed):
            self._check_new(_key(new))
        else:
            return
        names = sources.names_of_item(new)
        twin = next((i for i in result if names & sources.names_of_item(i)), None)
        if twin is None:
            result.append(new)
        elif not is_offered:
            twin |= {key: new[key] for key in ("role", "living") if key in new}

    def _known(self, item: Json) -> Citation | None:
        names = sources.names_of_item(item)
        return next((c for c in self.standing if names & sources.names_of(c)), None)

    def _check_new(self, key: CitationKey) -> None:
        """A reaffirmation that names this ref would hold for the new citation as well."""
        if key not in self._reaffirmed:
            return
        act, item = self._reaffirmed[key]
        name = self._entry.id
        if "drop" in item or "to" in item:
            fate = f"redirected to {item['to']}" if "to" in item else "dropped"
            way = "reaffirm it with --to" if "to" in item else f"supersede {name} with --inherit"
            raise UsageError(
                f"{key.cited_as} was {fate} by {act.id}, which still holds: to have it back, {way}"
            )
        self._warn(f"{key.cited_as} is judged as {act.id} left it: see git journal explain {name}")


def _key(item: Json) -> CitationKey:
    return CitationKey(item["type"], item.get("ref", ""))


def _with_source(item: Json, old: Json) -> Json:
    """`item` with the ref and the pin of `old`."""
    own = {key: value for key, value in item.items() if key != "pin"}
    return own | {key: old[key] for key in ("ref", "pin") if key in old}
