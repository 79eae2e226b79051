"""The one definition of a problem. It groups the problem's events, counts them and judges its fix.

The fix ledger stores signatures, so their fields, and the form of the keys, are a stored format.
"""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import chain

from msgspec import Struct

from unreflected_daemon.evidence import wording
from unreflected_daemon.evidence.observation import Observation, Observed, Run, Sort

Terms = frozenset[str]
Exposed = tuple[tuple[str, float | None], ...]  # sessions, each with its time
_ALIKE = 0.65  # the cosine of two sets of terms: two of three words, or four of six
_COMMON = 60  # a term in more texts than this leads to none of them; a rarer one must


def alike(one: Terms, other: Terms) -> bool:
    shared = len(one & other)
    return one == other or (shared > 1 and shared >= _ALIKE * math.sqrt(len(one) * len(other)))


class Signature(Struct, frozen=True, omit_defaults=True):
    sort: Sort
    keys: tuple[str, ...] = ()  # an observation with any of these is the problem
    wordings: tuple[tuple[str, ...], ...] = ()  # and so is one of its sort, with terms like these
    occasions: tuple[str, ...] = ()  # a session with any of these could have met it; none: all

    def covers(self, observation: Observation) -> bool:
        if self.keys and not set(self.keys).isdisjoint(observation.keys):
            return True
        worded = observation.sort == self.sort and bool(observation.terms)
        same = wording.agree if self.sort == "note" else alike
        return worded and any(same(frozenset(each), observation.terms) for each in self.wordings)


def sessions_of(observations: Iterable[Observation]) -> set[str]:
    return {observation.session for observation in observations}


class Record:
    """A history's observations, oldest first, indexed for signatures to be counted."""

    def __init__(self, observed: Sequence[Observed]) -> None:
        self.observed = observed
        self._all = [each for session in observed for each in session.observations]
        self._holders: dict[str | Terms, list[int]] = defaultdict(list)
        for number, each in enumerate(self._all):
            for name in (*each.keys, *each.terms):
                self._holders[name].append(number)
            self._holders[each.terms].append(number)
        self._usual: dict[tuple[str, ...], tuple[set[str], Exposed]] = {}  # by occasions
        self._successes: dict[str, list[Run]] = defaultdict(list)
        for session in observed:
            for run in session.successes:
                self._successes[run.purpose].append(run)

    def of_sort(self, sort: Sort) -> list[Observation]:
        return [each for each in self._all if each.sort == sort]

    def _near(self, terms: Terms, sort: Sort) -> Iterable[int]:
        """Those that may be like these terms, at a cost that does not grow with the history."""
        rare = [holders for term in terms if len(holders := self._holders[term]) <= _COMMON]
        shared = Counter(chain.from_iterable(rare))
        # Notes are long, and one rare term in common is chance.
        least = min(len(rare) // 2, wording.FEWEST_SHARED) if sort == "note" else 1
        return (*self._holders[terms], *(n for n, count in shared.items() if count >= least))

    def hits(self, signature: Signature) -> list[Observation]:
        numbers = {number for key in signature.keys for number in self._holders[key]}
        for each in signature.wordings:
            numbers.update(self._near(frozenset(each), signature.sort))
        return [self._all[n] for n in sorted(numbers) if signature.covers(self._all[n])]

    def exposed(self, signature: Signature, hit: set[str]) -> list[Observed]:
        """The sessions that met the problem, or could have."""
        if signature.sort == "note":  # a log that holds half of a lesson's words is on its subject
            subjects = [wording.subject(frozenset(each)) for each in signature.wordings]
            return [
                log
                for log in self.observed
                if log.id in hit or any(2 * len(s & log.occasions) >= len(s) for s in subjects)
            ]
        wanted = set(signature.occasions)
        return [
            each
            for each in self.observed
            if each.id in hit or not wanted or not wanted.isdisjoint(each.occasions)
        ]

    def exposed_at(self, signature: Signature, hit: set[str]) -> Exposed:
        """Thousands of signatures have the same occasions, and so share one answer."""
        if signature.sort != "note":
            if signature.occasions not in self._usual:
                usual = tuple((each.id, each.at) for each in self.exposed(signature, set()))
                self._usual[signature.occasions] = {name for name, _ in usual}, usual
            names, usual = self._usual[signature.occasions]
            if hit <= names:
                return usual
        return tuple((each.id, each.at) for each in self.exposed(signature, hit))

    def successes(self, purpose: str) -> list[Run]:
        """Each distinct command with this purpose, once for each session in which it succeeded."""
        return self._successes[purpose]

    def worded_groups(self, sort: Sort, occasions: tuple[str, ...] = ()) -> list[Signature]:
        """A signature for each wording and those like it, led by the earliest."""
        taken: set[Terms] = set()
        signatures = []
        for leader in self.of_sort(sort):
            if leader.terms not in taken:
                alone = Signature(sort, wordings=(tuple(sorted(leader.terms)),))
                members = [each.terms for each in self.hits(alone) if each.terms not in taken]
                taken.update(members)
                wordings = tuple(tuple(sorted(terms)) for terms in dict.fromkeys(members))
                signatures.append(Signature(sort, wordings=wordings, occasions=occasions))
        return signatures
