"""Checks a model's answer, counts what it cites, and stores what passes."""

from __future__ import annotations

import contextlib
import functools
import os
from typing import Any, NamedTuple

import msgspec
from msgspec.structs import replace

from unreflected_daemon.advice.answer import Cite, Claim, Sighting, Submission
from unreflected_daemon.app.findings import Assessment
from unreflected_daemon.app.proposals import (
    Accepted,
    Quote,
    Shelf,
    load_shelves,
    open_shelves,
    shelf_of,
)
from unreflected_daemon.app.reading import Coverage, Subject, digest
from unreflected_daemon.evidence.observation import Observation
from unreflected_daemon.fixes.ledger import load_ledger
from unreflected_daemon.problems.signature import sessions_of
from unreflected_daemon.sessions.naming import named
from unreflected_daemon.support.errors import UserError
from unreflected_daemon.support.quoting import code
from unreflected_daemon.support.redact import redact
from unreflected_daemon.verify import citing
from unreflected_daemon.verify.claims import check_claim
from unreflected_daemon.verify.gate import Fault

_PROSE = ("title", "what_happened", "root_cause")


class Taken(NamedTuple):
    id: str
    title: str
    sessions: list[str]  # or logs; oldest first
    unit: str
    untried: tuple[str, ...] = ()


class Rejected(NamedTuple):
    title: str
    reasons: list[Fault]  # each message is a whole sentence
    item: Any  # as it was given


class Ruling(NamedTuple):
    accepted: list[Taken]
    rejected: list[Rejected]


class _Rejection(Exception):
    def __init__(self, *reasons: Fault) -> None:
        self.reasons = list(reasons)


def _is_same(one: Accepted, claim: Claim, cites: list[Observation]) -> bool:
    """A proposal that is made again may be worded anew, but rests on the same passages."""
    shared = sum(
        any(
            (old.session, old.position) == (new.session, new.position)
            and (old.quote in new.quote or new.quote in old.quote)
            for old in one.cites
        )
        for new in cites
    )
    same_fix = claim.fix and one.claim.fix and claim.fix == one.claim.fix
    return bool(same_fix) or (one.claim.kind == claim.kind and 2 * shared > len(cites) > 1)


class _Examiner:
    def __init__(self, subject: Subject, shelves: list[Shelf], reading: Coverage | None) -> None:
        self._subject, self._shelves, self._reading = subject, shelves, reading
        self._haystack = functools.cache(self._load)
        self._fresh: set[str] = set()  # accepted from this answer

    def _load(self, name: str) -> citing.Haystack:
        summaries = named(self._subject.part.summaries, name)
        if not (sessions := self._subject.history.load(summaries[:1])):
            raise UserError(f"session {name} cannot be read")
        return citing.Haystack(sessions[0])

    def _in_log(self, name: str, quote: str) -> Observation | None:
        path = os.path.normpath(os.path.join(self._subject.folder, name))
        for log in self._subject.logs:
            if name == log.name or path == os.path.normpath(log.path):
                return citing.find_in_log(quote, log)
        raise UserError(f"the project has no log {name!r}; name it as the brief does")

    def _locate(self, cite: Cite) -> Observation | Fault:
        quote, session = citing.tidy(cite.quote).strip("… "), (cite.session or "").split("#")[0]
        try:
            haystack = None if cite.log else self._haystack(session)
            found = haystack.find(quote) if haystack else self._in_log(cite.log or "", quote)
        except UserError as error:
            return Fault("unknown_source", f"For the quote {code(quote, 60)}, {error}.")
        if found:
            return found
        if len(quote.encode()) < citing.SHORTEST:
            return Fault("short_quote", f"The quote {code(quote)} is too short to show anything.")
        near = haystack and haystack.nearest(quote)
        advice = f"It has: {near}" if near else "Copy it exactly, from the place that you name."
        where = cite.log or f"session {session}"
        return Fault("quote_not_found", f"The quote {code(quote)} is not in {where}. {advice}")

    def _cites(self, located: list[Observation | Fault], faults: list[Fault]) -> list[Observation]:
        if faults := [*(each for each in located if isinstance(each, Fault)), *faults]:
            raise _Rejection(*faults)
        return [each for each in located if isinstance(each, Observation)]

    def _shelf(self, unit: str) -> Shelf:
        return shelf_of(self._shelves, self._subject.project, unit)

    def _replaced(self, claim: Claim, unit: str, cites: list[Observation]) -> list[str]:
        """The names of our own problems among those that it replaces."""
        analysis = self._subject.analysis(unit)
        ours = {analysis.id_of(each): each for each in analysis.problems}
        theirs = {each.id for each in self._shelf(unit).accepted} | {e.id for e in load_ledger()}
        for name in claim.replaces or ():
            if name not in ours and name not in theirs:
                raise _Rejection(Fault("unknown_id", f"There is no finding {code(name)}."))
            if name in ours and ours[name].sessions.isdisjoint(sessions_of(cites)):
                raise _Rejection(Fault("unrelated", f"It replaces {name}, so quote from that."))
        return [ours[name].name for name in claim.replaces or () if name in ours]

    def _counted(
        self, claim: Claim, unit: str, cites: list[Observation], known: Accepted | None
    ) -> Accepted:
        analysis, replaced = self._subject.analysis(unit), self._replaced(claim, unit, cites)
        name = known.id if known else digest((analysis.identity, unit, claim.title))[:6]
        earlier = [c for c in known.cites if c.session in analysis.by_id] if known else []
        cites = list({(c.session, c.position): c for c in (*earlier, *cites)}.values())
        tied = citing.tie(cites, analysis.by_id, analysis.problems, replaced)
        signature = citing.signature_of(name, cites, analysis.by_id, tied)
        if unit == "log":
            signature = replace(signature, sort="note", occasions=())
        # Its rate until now is counted among all that there is, unless we know what was read.
        told = self._reading.covered if self._reading and self._reading.unit == unit else None
        read = known.read if known else frozenset(told or analysis.by_id)
        quotes = msgspec.convert(cites, tuple[Quote, ...], from_attributes=True)
        return Accepted(id=name, claim=claim, quotes=quotes, signature=signature, read=read)

    def _keep(self, one: Accepted, unit: str, untried: tuple[str, ...] = ()) -> Taken:
        shelf, analysis = self._shelf(unit), self._subject.analysis(unit)
        shelf.accepted = list({each.id: each for each in (*shelf.accepted, one)}.values())
        if self._subject.sources and unit == "session":
            shelf.named |= {p for c in one.cites if (p := analysis.by_id[c.session].project)}
        self._fresh.add(one.id)
        sessions = dict.fromkeys(each.session for each in one.problem(analysis).observations)
        return Taken(one.id, citing.tidy(one.claim.title), list(sessions), unit, untried)

    def _earlier(self, claim: Claim, unit: str, cites: list[Observation]) -> Accepted | None:
        shelved = self._shelf(unit).accepted
        titled = (
            o for o in shelved if o.id in (claim.replaces or ()) or o.claim.title == claim.title
        )
        alike = (o for o in shelved if o.id not in self._fresh and _is_same(o, claim, cites))
        return next(titled, None) or next(alike, None)

    def propose(self, item: Any) -> Taken:
        claim = msgspec.convert(item, Claim)
        prose = {name: redact(getattr(claim, name)) for name in _PROSE}
        claim = replace(
            claim, **prose, fix=claim.fix and replace(claim.fix, why=redact(claim.fix.why))
        )
        unit = "log" if all(cite.log for cite in claim.evidence) else "session"
        if unit == "session" and any(cite.log for cite in claim.evidence):
            raise _Rejection(Fault("mixed_evidence", "Quote either sessions or logs, not both."))
        analysis = self._subject.analysis(unit)
        located = list(map(self._locate, claim.evidence))
        places = analysis.workspaces_of({o.session for o in located if isinstance(o, Observation)})
        checked = check_claim(claim, places, self._subject.part.analysis.has_worked)
        faults = [Fault(each.code, f"The draft {each.message}.") for each in checked.faults]
        cites = self._cites(located, faults)
        one = self._counted(claim, unit, cites, self._earlier(claim, unit, cites))
        assessment = Assessment(self._subject.records, load_ledger())
        past = assessment.past(one.id, self._subject.project, one.problem(analysis), analysis)
        # More evidence against an applied fix of its own is welcome: it may change the verdict.
        if past.closed and (
            past.name != one.id or (past.entry and past.entry.state == "dismissed")
        ):
            raise _Rejection(Fault("settled", f"This is finding {past.name}. {past.remark}"))
        return self._keep(one, unit, checked.fixes[0].untried if checked.fixes else ())

    def recur(self, item: Any) -> Taken:
        again = msgspec.convert(item, Sighting)
        unit = "log" if again.evidence[0].log else "session"
        known = next((one for one in self._shelf(unit).accepted if one.id == again.id), None)
        if known is None or any(bool(cite.log) != (unit == "log") for cite in again.evidence):
            raise _Rejection(Fault("unknown_id", f"{code(again.id)} is not watched in {unit}s."))
        cites = self._cites(list(map(self._locate, again.evidence)), [])
        one = self._counted(replace(known.claim, replaces=None), unit, cites, known)
        return self._keep(replace(one, claim=known.claim), unit)

    def examine(self, answer: Submission) -> Ruling:
        outcome = Ruling([], [])
        for take, items in ((self.propose, answer.proposals), (self.recur, answer.again)):
            for number, item in enumerate(items, 1):
                given = item if isinstance(item, dict) else {}
                title = redact(str(given.get("title") or given.get("id") or f"Item {number}"))
                try:
                    outcome.accepted.append(take(item))
                except msgspec.ValidationError as error:
                    outcome.rejected.append(Rejected(title, [Fault("bad_form", f"{error}.")], item))
                except _Rejection as rejection:
                    outcome.rejected.append(Rejected(title, rejection.reasons, item))
        return outcome


def _note_watched(shelf: Shelf, reading: Coverage) -> None:
    shelf.accepted = [
        replace(each, read=each.read.union(reading.covered)) if each.id in reading.watched else each
        for each in shelf.accepted
    ]


def take_answer(
    answer: Submission, subject: Subject, reading: Coverage | None, *, dry_run: bool = False
) -> Ruling:
    """`reading` is the brief that was answered. It counts toward verdicts once nothing is
    rejected, since what was rejected may have been a recurrence."""
    subject.analysis("session")  # which may take long, so not under the lock
    with contextlib.nullcontext(load_shelves()) if dry_run else open_shelves() as shelves:
        outcome = _Examiner(subject, shelves, reading).examine(answer)
        if reading:
            shelf = shelf_of(shelves, subject.project, reading.unit)
            shelf.read |= reading.covered
            if not outcome.rejected:
                _note_watched(shelf, reading)
    subject.records.reload_shelves()
    return outcome
