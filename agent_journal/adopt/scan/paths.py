"""Paths that a page names and that are gone, and links that lead nowhere."""

from __future__ import annotations

import posixpath
from functools import cache

from agent_journal.adopt import code_index
from agent_journal.adopt.code_index import is_aside, is_source
from agent_journal.adopt.mentions import PLACEHOLDER, is_compound
from agent_journal.adopt.resolving import may_be_partial, places_of
from agent_journal.adopt.scan.claims import Claim
from agent_journal.adopt.scan.past import Loss, Past
from agent_journal.model import path_kinds
from agent_journal.model.refs import Target
from agent_journal.session import Session


class Paths:
    def __init__(self, session: Session, past: Past) -> None:
        self._session = session
        self._past = past
        self._index = past.index
        self._is_ignored = cache(session.repo.ignores)

    def loss(self, claim: Claim) -> Loss | None:
        mention, path = claim.mention, claim.mention.target.path
        places = places_of(mention, [posixpath.dirname(claim.path)]) if path else []
        old = [place for place in places if place in self._index.ending_in(place)]
        if places and may_be_partial(mention) and ("/" not in path or not old):
            places, old = places + self._index.ending_in(path), old or self._index.ending_in(path)
        if there := list(dict.fromkeys(filter(self._exists, places))):
            return None if there[1:] else self._of_symbol(mention.target._replace(path=there[0]))
        meant = (place for place in old if self._may_mean(claim, place))
        losses = [loss for place in meant if (loss := self._past.deletion(place))]
        is_made = losses and self._is_made(claim, [loss.target.path for loss in losses])
        return None if is_made else Loss.last_of(losses)

    def dead_link(self, claim: Claim) -> Target | None:
        """Where a link would lead. On a site it may be a route, or a generated page."""
        mention, path = claim.mention, claim.mention.target.path
        if mention.form != "link" or PLACEHOLDER.search(mention.name) or mention.name[0] in "/~":
            return None
        places = places_of(mention, [posixpath.dirname(claim.path)])
        if claim.is_front and "docs/" not in claim.path:
            is_a_file = ("." in path or "/" in path) and not path.endswith(".html")
        else:
            is_a_page = path_kinds.markup(path) and not self._has_namesake(posixpath.basename(path))
            is_a_file = bool(is_a_page) and self._exists(posixpath.dirname(places[0]))
        is_dead = is_a_file and not any(map(self._exists, places))
        return Target(places[0]) if is_dead and not self._is_made(claim, places[:1]) else None

    def _may_mean(self, claim: Claim, old: str) -> bool:
        """A short name may be that of the reader's own file, and ours only a namesake."""
        mention, path = claim.mention, claim.mention.target.path
        is_anchored = old in code_index.anchored(path, [posixpath.dirname(claim.path)])
        if mention.form in ("link", "url", "tree") or (is_anchored and "/" in path):
            return True
        if is_anchored:  # `build/` is a folder, and `setup.py` a file
            return claim.is_front and ("/" in mention.name or old in self._past.timeline.versions)
        is_telling = claim.is_front and is_compound(posixpath.splitext(path)[0]) and "." in path
        is_reachable = is_aside(path) or not is_aside(old)
        return is_reachable and ("/" in path or is_source(old) or is_telling)

    def _is_made(self, claim: Claim, places: list[str]) -> bool:
        """A file that is not committed may well be made by a build, or by the reader."""
        session, form, path = self._session, claim.mention.form, claim.mention.target.path
        if any(session.current_tree.locate(place).kind != "absent" for place in places):
            return True
        # On a site, `/guide/install` leads to a page of that name, wherever it lies.
        is_route = form == "link" and (claim.mention.name[0] == "/" or "." not in path)
        pages = (path + ending for ending in ("", ".md", ".mdx", ".rst", ".adoc"))
        if is_route and not claim.is_front and any(map(self._has_namesake, pages)):
            return True
        is_typed = form in ("code", "prose", "command") and not path.isalpha()
        if is_typed and not all(map(is_aside, self._index.files_using(path, session.head))):
            return True
        spellings = (place + end for place in places for end in ("", "/"))
        return bool(session.repo.root) and any(map(self._is_ignored, spellings))

    def _of_symbol(self, target: Target) -> Loss | None:
        """The file is still there, and the mention may give a symbol in it."""
        if not (target.name and is_source(target.path)) or target.line is not None:
            return None
        blob = self._session.head.oid(target.path)
        # A bare name that the file now imports is still there.
        is_used = any(code_index.text_before(self._past.code(target.path, blob), target.name))
        is_there = is_used or self._past.definitions(target, blob)
        return None if is_there else self._past.symbol_loss(target)

    def _exists(self, path: str) -> bool:
        return self._session.head.locate(path).kind != "absent"

    def _has_namesake(self, tail: str) -> bool:
        return any(map(self._exists, self._index.ending_in(tail)))
