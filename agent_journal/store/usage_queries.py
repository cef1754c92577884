"""Uses, links and audit rows in the usage log."""

from __future__ import annotations

from itertools import permutations

from agent_journal.model import vitality
from agent_journal.model.records import RecordKey
from agent_journal.model.vitality import Use
from agent_journal.store.usage import Database, UsageLog


def started(log: UsageLog) -> float:
    """When this clone began to log: nothing is known about use before."""
    return float(log.read(lambda db: db.rows("SELECT min(started) FROM log"))[0][0])


def uses(log: UsageLog) -> dict[RecordKey, list[Use]]:
    found: dict[RecordKey, list[Use]] = {}
    rows = log.read(lambda db: db.rows("SELECT workspace, entry, time, weight FROM use"))
    for workspace, entry, time, weight in rows:
        found.setdefault((workspace, entry), []).append(Use(time, weight))
    return found


def add_uses(log: UsageLog, keys: list[RecordKey], source: str, now: float) -> None:
    """Log one use of each entry, and link the leading ones as used together."""

    def work(db: Database) -> None:
        rows = [(*key, now, vitality.READ_WEIGHT, source) for key in keys]
        db.change("INSERT INTO use VALUES (?, ?, ?, ?, ?)", rows)
        for one, other in permutations(keys[: vitality.LINKED_HITS], 2):
            if one[0] == other[0]:
                query = "SELECT weight, time FROM link WHERE (workspace, entry, other) = (?, ?, ?)"
                before = sum(_faded(w, t, now) for w, t in db.rows(query, *one, other[1]))
                link = (*one, other[1], before + 1, now)
                db.change("REPLACE INTO link VALUES (?, ?, ?, ?, ?)", [link])

    if keys:
        log.write(work)


def related(log: UsageLog, key: RecordKey, now: float) -> list[str]:
    """The folded ids that were used together with this entry, most often first."""
    query = "SELECT other, weight, time FROM link WHERE (workspace, entry) = (?, ?)"
    rows = log.read(lambda db: db.rows(query, *key))
    return [row[0] for row in sorted(rows, key=lambda r: (-_faded(r[1], r[2], now), r[0]))]


def decay_links(log: UsageLog, workspace: str | None, now: float) -> tuple[int, int]:
    """Bring each link's weight to `now` and drop the faint ones. Gives (kept, pruned) pairs."""

    def work(db: Database) -> tuple[int, int]:
        query = "SELECT rowid, weight, time FROM link WHERE workspace = coalesce(?, workspace)"
        links = [(_faded(w, t, now), max(t, now), row) for row, w, t in db.rows(query, workspace)]
        faint = [(row,) for weight, _, row in links if weight < vitality.LINK_FLOOR]
        db.change("UPDATE link SET weight = ?, time = ? WHERE rowid = ?", links)
        db.change("DELETE FROM link WHERE rowid = ?", faint)
        return (len(links) - len(faint)) // 2, len(faint) // 2

    return log.write(work)


def refresh(log: UsageLog, keys: list[RecordKey], now: float) -> None:
    rows = [(*key, now) for key in keys]
    log.write(lambda db: db.change("REPLACE INTO refreshed VALUES (?, ?, ?)", rows))


def refreshed(log: UsageLog) -> dict[RecordKey, float]:
    rows = log.read(lambda db: db.rows("SELECT workspace, entry, time FROM refreshed"))
    return {(workspace, entry): time for workspace, entry, time in rows}


def audit(log: UsageLog, action: str, now: float) -> None:
    log.write(lambda db: db.change("INSERT INTO audit VALUES (?, ?)", [(now, action)]))


def audits(log: UsageLog) -> dict[str, int]:
    return dict(log.read(lambda db: db.rows("SELECT action, count(*) FROM audit GROUP BY 1")))


def _faded(weight: float, since: float, now: float) -> float:
    return vitality.faded(weight, since, now, vitality.LINK_HALF_LIFE_DAYS)
