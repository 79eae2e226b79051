"""Finds what an id on the command line names: in the ledger, in the stored problems or the logs."""

from __future__ import annotations

import functools
from collections.abc import Iterator

from unreflected_daemon.app.findings import Assessment
from unreflected_daemon.app.history import review_history
from unreflected_daemon.app.offers import Offer
from unreflected_daemon.app.records import Records, Sources
from unreflected_daemon.app.rules import ID_LENGTH, rule_offers
from unreflected_daemon.app.scope import ScopeRequest
from unreflected_daemon.backlog.nearby import working_root
from unreflected_daemon.fixes.ledger import load_ledger
from unreflected_daemon.fixes.model import Entry
from unreflected_daemon.fixes.presence import newest
from unreflected_daemon.fixes.repairs import repaired
from unreflected_daemon.support.errors import UserError
from unreflected_daemon.support.paths import resolve_project, with_tilde


class Lookup:
    """Looks in `project` first. Unless it is `pinned`, an id may also be another project's."""

    def __init__(
        self, project: str | None, sources: Sources, records: Records, *, pinned: bool
    ) -> None:
        self._project, self._sources, self._pinned = project, sources, pinned
        self._records = records
        self._entries = load_ledger()
        self._history = functools.cache(self._read_history)

    def to_apply(self, name: str) -> Offer:
        entry = self._entry(name, elsewhere=False)
        if entry is None and (found := self._finding(name, self._project, self._sources)):
            return found
        self._entries = load_ledger()  # Another run may have applied it during the analysis.
        entry = self._entry(name, elsewhere=not self._pinned)
        if entry is None:
            return self._anywhere(name)
        attempt = newest(entry, self._project)
        if entry.state == "dismissed" and not entry.attempts:
            raise UserError(f"{name} was dismissed; `unreflected fix undo {name}` brings it back")
        if repair := repaired(entry, self._project):
            return Offer(entry, repair, None, self._records)
        if not (attempt and attempt.unfinished):
            sources = self._sources or entry.sources
            project = self._project if entry.is_of(self._project) else entry.project
            project = None if sources and not entry.whole_source else project
            found = self._finding(name, project, sources)
            if found:
                return found
        if attempt is None:
            return self._anywhere(name)
        return Offer(entry, attempt.fix, None, self._records)

    def to_dismiss(self, name: str) -> Entry:
        if entry := self._entry(name, elsewhere=False):
            return entry
        if found := self._finding(name, self._project, self._sources):
            return found.entry
        return self._entry(name, elsewhere=not self._pinned) or self._anywhere(name).entry

    def to_undo(self, name: str) -> Entry:
        entry = self._entry(name, elsewhere=not self._pinned)
        if entry is None:
            raise UserError(
                f"no fix {name} was applied or dismissed{self._place()}; "
                "`unreflected fix list --all` shows those that were"
            )
        return entry

    def _place(self) -> str:
        return f" in {with_tilde(self._project)}" if self._project else ""

    def _entry(self, name: str, *, elsewhere: bool) -> Entry | None:
        named = [entry for entry in self._entries if entry.id == name]
        near = [entry for entry in named if entry.applies_in(self._project)]
        if near:
            return min(near, key=lambda entry: (entry.state == "undone", entry.project is None))
        if elsewhere and len(named) > 1:
            projects = ", ".join(with_tilde(entry.project or "") for entry in named)
            raise UserError(f"{name} is known in {projects}; choose one with --project")
        return named[0] if elsewhere and named else None

    def _anywhere(self, name: str) -> Offer:
        """A finding that `history --all` printed."""
        found = self._finding(name, None, self._sources)
        if found and (not self._pinned or self._project in found.entry.seen_in):
            return found
        raise UserError(
            f"there is no open finding {name}{self._place()}. `unreflected history --scope all` "
            "and `unreflected reflect` list them; pass the same --project or --source here"
        )

    def _finding(self, name: str, project: str | None, sources: Sources) -> Offer | None:
        return next(
            (one for one in self._open(name, project, sources) if one.entry.id == name), None
        )

    def _open(self, name: str, project: str | None, sources: Sources) -> Iterator[Offer]:
        if len(name) == ID_LENGTH:
            yield from rule_offers(name, project or resolve_project(None), self._records, sources)
        yield from self._history(project, sources)
        if project and (logs := self._records.lessons(root := working_root(project))).observed:
            assessment = Assessment(self._records, self._entries)
            known = [one.definition for one in self._entries if one.id == name and one.definition]
            problems = [
                each
                for each in logs.problems
                if logs.id_of(each) == name
                or any(one.covers(note) for one in known for note in each.observations)
            ]
            assessment.add(logs, root, problems, logs.by_id)
            yield from assessment.offers

    def _read_history(self, project: str | None, sources: Sources) -> list[Offer]:
        request = ScopeRequest(name="all")
        return review_history(project, request, self._records, sources, every=True).offers


def has_stronger_fix(entry: Entry, records: Records, here: str | None) -> bool:
    offer = Lookup(here or entry.project, (), records, pinned=True).to_apply(entry.id)
    return offer.finding is not None and offer.fix is not None
