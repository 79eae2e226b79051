"""Finds a model's quotes where it says they are, and ties them to what code can count."""

from __future__ import annotations

import difflib
import itertools
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import TYPE_CHECKING

from msgspec.structs import replace

from unreflected_daemon.evidence.observation import ATTENDED, Observation, Observed, ran
from unreflected_daemon.evidence.timeline import Timeline
from unreflected_daemon.problems.problem import Problem
from unreflected_daemon.problems.signature import Record, Signature, sessions_of
from unreflected_daemon.sessions.model import Event, Primitive, Prompt, Reply, Session, ToolCall
from unreflected_daemon.support.text import inert

if TYPE_CHECKING:  # spares every report the import of a Markdown parser
    from unreflected_daemon.evidence.notes import Log

CITED = "cited:"  # opens the key of what only a model can recognise
SHORTEST = 8  # bytes; less is found anywhere, and so shows nothing unless it is a whole message


def tidy(text: str) -> str:
    """As a brief prints it."""
    return inert(unicodedata.normalize("NFC", " ".join(text.split())))


def _texts(event: Event) -> tuple[str, ...]:
    if type(event) is ToolCall:
        # A session that handled a brief or its answer holds quotes from all the others.
        is_ours = "unreflected brief" in event.target or "unreflected propose" in event.target
        return () if is_ours else (event.output, event.target, *event.inputs.values())
    if type(event) is Primitive:
        return event.name, event.error or ""
    return (event.text,) if isinstance(event, Prompt | Reply) else ()


class Haystack:
    """A session's texts, as recorded and with relative paths: messages, failures, then the rest."""

    def __init__(self, session: Session) -> None:
        self._timeline = timeline = Timeline(session)
        ranked = sorted(
            enumerate(session.events),
            key=lambda pair: (type(pair[1]) is not Prompt, not getattr(pair[1], "failed", False)),
        )
        self._texts = [
            (position, tidy(form))
            for position, event in ranked
            for text in _texts(event)
            for form in dict.fromkeys((text, timeline.local(text)))
        ]
        if session.events:  # a script's request is no event of its own
            self._texts += [(0, tidy(session.task)), (0, tidy(timeline.local(session.task)))]

    def find(self, quote: str) -> Observation | None:
        is_enough = len(quote.encode()) >= SHORTEST
        for position, text in self._texts:
            event = self._timeline.events[position]
            is_said = type(event) is Prompt
            if quote in text and (is_enough or (is_said and quote == text)):
                failed = type(event) is ToolCall and event.failed
                in_result = failed and quote not in tidy(getattr(event, "target", ""))
                cost = self._timeline.cost([position] * failed)
                found = self._timeline.observe(
                    "failure" if in_result else "cited", position, quote, text=quote, cost=cost
                )
                return replace(found, sort="cited", marked=is_said)
        return None

    def nearest(self, quote: str) -> str | None:
        """The passage that was probably meant: one that holds either half of the quote."""
        halves = quote[: len(quote) // 2], quote[len(quote) // 2 :]
        for _, text in self._texts:
            if any(len(half) >= SHORTEST and half in text for half in halves):
                match = difflib.SequenceMatcher(None, quote, text, False).find_longest_match()
                return text[max(match.b - match.a, 0) :][: len(quote) + 20]
        return None


def find_in_log(quote: str, log: Log) -> Observation | None:
    """A quote may run over several lines, and is placed at the first."""
    lines = [tidy(line) for line in log.text.split("\n")]
    start = " ".join(filter(None, lines)).find(quote)
    if start < 0 or len(quote.encode()) < SHORTEST:
        return None
    ends = itertools.accumulate(len(line) + bool(line) for line in lines)
    number = next(n for n, end in enumerate(ends) if end > start)
    return Observation(
        sort="cited",
        session=log.name,
        position=number,
        at=log.at,
        source=log.path,
        line=number + 1,
        quote=quote,
        text=quote,
    )


def _meant(cite: Observation, observed: Observed) -> Iterator[Observation]:
    """What code observed in the words quoted. A message may hold other matters too."""
    for each in observed.observations:
        if each.position == cite.position or each.sort == "note":
            text = tidy(each.text)
            if each.episode or text in cite.quote or cite.quote in text:
                yield each


def tie(
    cites: Sequence[Observation],
    sessions: dict[str, Observed],
    problems: Sequence[Problem],
    replaced: Collection[str],
) -> list[Signature]:
    """The signatures that two cited sessions share, or half of the quotes; or of a problem named
    in `replaced` that is quoted at all. One quote among many is an aside, and ties nothing."""
    meant = [(cite, each) for cite in cites for each in _meant(cite, sessions[cite.session])]
    tied = []
    for problem in problems:
        own = {cite for cite, each in meant if problem.signature.covers(each)}
        shared = len(sessions_of(own)) > 1 or 2 * len(own) > len(cites)
        if shared or (own and problem.name in replaced):
            tied.append(problem.signature)
    covered = {cite for cite, each in meant if any(one.covers(each) for one in tied)}
    keyed: dict[str, list[Observation]] = defaultdict(list)
    for cite, each in meant:
        # A request's key is only its first two words, and other lines of a failure may be noise.
        if cite not in covered and each.episode and cite.quote in tidy(each.quote):
            keyed[each.keys[0]].append(each)
    for key, seen in keyed.items():
        if len(sessions_of(seen)) > 1:
            purposes = {ran(each.episode.failed.purpose) for each in seen if each.episode}
            tied.append(Signature("failure", (key,), occasions=tuple(sorted(purposes))))
    return tied


def signature_of(
    name: str, cites: Sequence[Observation], sessions: dict[str, Observed], tied: list[Signature]
) -> Signature:
    """All of `tied` as one, with a key of its own if a quote is left that none of them covers."""
    loose = [
        cite
        for cite in cites
        if not any(one.covers(e) for e in _meant(cite, sessions[cite.session]) for one in tied)
    ]
    occasions = (ATTENDED,) if all(cite.marked for cite in loose) else ()
    parts = tied + [Signature("cited", (CITED + name,), occasions=occasions)] * bool(loose)
    worded = [each for each in parts if each.wordings]
    anywhere = not all(each.occasions for each in parts)
    return Signature(
        (worded or parts)[0].sort,
        tuple(dict.fromkeys(key for each in parts for key in each.keys)),
        tuple(dict.fromkeys(terms for each in worded for terms in each.wordings)),
        () if anywhere else tuple(sorted({o for each in parts for o in each.occasions})),
    )


def needs_reading(signature: Signature) -> bool:
    """Whether only a model can tell that a session is free of the problem."""
    return any(key.startswith(CITED) for key in signature.keys)


def problem_from(
    signature: Signature, cites: Sequence[Observation], read: Collection[str], record: Record
) -> Problem:
    """What was cited and what the signature covers, among the sessions that could show it."""
    known = {each.id for each in record.observed}
    seen = {
        (each.session, each.position): replace(each, keys=signature.keys[-1:])
        for each in cites
        if each.session in known
    }
    seen |= {(each.session, each.position): each for each in reversed(record.hits(signature))}
    hit = sessions_of(seen.values())
    exposed = record.exposed(signature, hit)
    if needs_reading(signature):
        exposed = [each for each in exposed if each.id in hit or each.id in read]
    return Problem(
        name=" ".join(signature.keys),
        form="note" if signature.sort == "note" else "correction",
        signature=signature,
        observations=tuple(sorted(seen.values(), key=lambda each: each.at or 0)),
        exposed=tuple((each.id, each.at) for each in exposed),
    )
