"""Everything that one session shows. It depends on that session alone, so it is done once."""

from __future__ import annotations

from collections.abc import Iterator

from msgspec.structs import replace

from unreflected_daemon.evidence import habits, speech
from unreflected_daemon.evidence.failures import failures
from unreflected_daemon.evidence.masking import mark
from unreflected_daemon.evidence.observation import ATTENDED, EDITED, Observed, Run, ran
from unreflected_daemon.evidence.timeline import Timeline
from unreflected_daemon.sessions.model import Primitive, Session
from unreflected_daemon.support.quoting import without_home
from unreflected_daemon.support.text import shorten

OBSERVERS = (
    failures,
    speech.corrections,
    speech.requests,
    speech.pointers,
    habits.skipped_checks,
    habits.choices,
    habits.missing_skills,
    habits.broken_hooks,
    habits.searches,
)
_TASK = 70
_LONGEST_WORD = 200  # a longer one is a message or a script, which no rule recommends


def _occasions(timeline: Timeline) -> Iterator[str]:
    if not timeline.session.automated:
        yield ATTENDED
    if timeline.first_change < len(timeline.events):
        yield EDITED
    for position, _ in timeline.calls:
        for run in timeline.runs(position):
            yield ran(run.purpose)
            if run.job == "edit":
                yield ran(f"edit {run.words[1]}")


def _successes(timeline: Timeline) -> Iterator[Run]:
    for position, call in timeline.calls:
        if call.outcome == "ok" and call.kind in ("shell", "read"):
            for run in timeline.runs(position):
                yield replace(run, words=tuple(word[:_LONGEST_WORD] for word in run.words))


def _printed(timeline: Timeline) -> Iterator[int]:
    for position, call in timeline.calls:
        passed = call.kind == "shell" and call.outcome == "ok" and call.output
        if passed and any(run.job != "lookup" for run in timeline.runs(position)):
            yield from map(mark, call.output.split("\n"))


def _blind_spots(timeline: Timeline) -> Iterator[str]:
    calls = [call for _, call in timeline.calls]
    shows = {
        "results": bool(calls) and all(call.outcome == "unknown" for call in calls),
        "calls": not calls,
        "times": timeline.session.started_at is None,
        "automated": timeline.session.automated,
        "unverified": any(call.kind == "shell" and "--no-verify" in call.target for call in calls),
    }
    return (name for name, holds in shows.items() if holds)


def observe(session: Session) -> Observed:
    timeline = Timeline(session)
    used = (e.name for e in session.events if type(e) is Primitive and not e.error)
    return Observed(
        id=session.id,
        at=session.started_at,
        task=shorten(without_home(timeline.local(session.title or session.task)), _TASK),
        project=session.project,
        calls=len(timeline.calls),
        observations=tuple(each for observer in OBSERVERS for each in observer(timeline)),
        occasions=frozenset(_occasions(timeline)),
        successes=tuple(dict.fromkeys(_successes(timeline))),
        printed=frozenset(_printed(timeline)),
        used=tuple(dict.fromkeys(map(without_home, used))),
        blind=tuple(_blind_spots(timeline)),
    )
