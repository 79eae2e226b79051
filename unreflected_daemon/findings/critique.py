"""Self-criticism: each candidate is doubted, and is then kept, changed, split or dropped."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from msgspec.structs import replace

from unreflected_daemon.findings.candidate import Candidate, Corpus, count_sessions
from unreflected_daemon.findings.drafts.plans import Check, Guard
from unreflected_daemon.findings.matcher import is_exposed
from unreflected_daemon.findings.model import Level
from unreflected_daemon.sessions.model import Session
from unreflected_daemon.support.text import listing, plural
from unreflected_daemon.support.times import DAY, HOUR, day

# Any session can meet the other kinds; these only one that runs the command or changes code.
NEED_AN_OCCASION = ("error", "decision", "invariant")
_HOOK_SESSIONS = 3
_HOOK_SHARE = 0.2
_STOPPED_AFTER = 8  # clean sessions that could have met it
_COSTLY_STEPS = 6


class Judged(NamedTuple):
    candidate: Candidate
    recurring: bool
    level: Level
    exposed: int  # sessions that could have met it
    stopped: bool = False


class Rejected(NamedTuple):
    candidate: Candidate
    reason: str | None  # None for a one-off too slight to mention


def _noted(candidate: Candidate, note: str) -> Candidate:
    return replace(candidate, adjustments=(*candidate.adjustments, note))


def split(candidates: Iterable[Candidate]) -> Iterator[Candidate]:
    """Validity: the same words from different commands are not one problem."""
    for whole in candidates:
        if not whole.parts:
            yield whole
            continue
        total = plural(count_sessions(whole.occurrences), "session")
        note = f"Split: {len(whole.parts)} different commands print this message, in {total}."
        yield from (_noted(part, note) for part in whole.parts)
        if all(count_sessions(part.occurrences) < 2 for part in whole.parts):
            reason = "the message recurs, but from a different command each time"
            yield replace(whole, parts=(), benign=reason)


def _is_burst(candidate: Candidate) -> bool:
    times = [occurrence.at for occurrence in candidate.occurrences if occurrence.at is not None]
    timed = len(times) == len(candidate.occurrences)
    return candidate.kind == "error" and timed and max(times) - min(times) < HOUR


def _isolated(candidate: Candidate) -> Judged | Rejected:
    steps = len({(each.session.id, index) for each in candidate.occurrences for index in each.cost})
    repeated = len(candidate.occurrences) >= 3 and steps >= _COSTLY_STEPS and bool(candidate.plans)
    if candidate.notable_alone or (candidate.kind == "error" and repeated):
        return Judged(candidate, False, "LOW", 1)
    return Rejected(candidate, None)


def _proportionate(candidate: Candidate, hit: int, exposed: int) -> Candidate:
    heavy = candidate.plans and isinstance(candidate.plans[0], Check | Guard)
    if not heavy or not candidate.lighter or hit >= max(_HOOK_SESSIONS, _HOOK_SHARE * exposed):
        return candidate
    lighter = replace(candidate, plans=(candidate.lighter, *candidate.plans))
    return _noted(
        lighter, f"A note, not a hook: {hit} of {exposed} sessions do not warrant one yet."
    )


def judge(candidate: Candidate, sessions: list[Session]) -> Judged | Rejected:
    """`sessions` is the whole history in which the candidate was found, oldest first."""
    affected = {occurrence.session.id for occurrence in candidate.occurrences}
    hit = len(affected)
    if candidate.benign:
        reason = f"Seen in {hit} sessions, but {candidate.benign}."
        return Rejected(candidate, reason if hit > 1 else None)
    if hit == 1:
        return _isolated(candidate)
    if hit < candidate.least_sessions:
        return Rejected(candidate, f"Seen in only {hit} sessions, which could be chance.")
    if _is_burst(candidate):
        burst = f"All {hit} sessions met it within one hour"
        if candidate.external:
            return Rejected(candidate, f"{burst}: an outage, not a pattern.")
        return Judged(_noted(candidate, f"{burst}, so it counts as isolated."), False, "LOW", hit)
    could = [
        session.id in affected
        for session in sessions
        if session.id in affected
        or candidate.kind not in NEED_AN_OCCASION
        or is_exposed(candidate.matcher, session)
    ]
    candidate = _proportionate(candidate, hit, len(could))
    clean = could[::-1].index(True)
    # Only a run of clean sessions that the earlier rate makes unlikely means that it stopped.
    unlikely = (1 - hit / (len(could) - clean)) ** clean < 0.005
    last = max((each.at for each in candidate.occurrences if each.at), default=None)
    if (
        clean >= _STOPPED_AFTER
        and unlikely
        and (sessions[-1].started_at or 0) - (last or 0) > 7 * DAY
    ):
        since = f" since {day(last)}" if last else ""
        note = f"Downgraded: {clean} sessions{since} could have met it and none did."
        return Judged(_noted(candidate, note), True, "LOW", len(could), stopped=True)
    share = hit / len(could)
    level: Level = "HIGH" if hit >= 3 and share >= 0.25 else "MEDIUM" if share >= 0.1 else "LOW"
    return Judged(candidate, True, level, len(could))


def blind_spots(corpora: list[Corpus], sessions: list[Session]) -> tuple[str, ...]:
    """What this report cannot know, and what no detector looks at but deserves a word."""

    def having(count: int, what: str) -> str | None:
        return f"{count} of {plural(len(sessions), 'session')} {what}" if count else None

    calls = [session.calls for session in sessions]
    resultless = sum(bool(each) and all(c.outcome == "unknown" for c in each) for each in calls)
    shell = [" ".join(call.target for call in each if call.kind == "shell") for each in calls]
    absent = [corpus.workspace.root for corpus in corpora if not corpus.workspace.exists]
    spots = (
        having(resultless, "record no tool results, so errors in them cannot be seen."),
        having(
            sum(not each for each in calls), "record no tool calls; only their words were read."
        ),
        having(
            sum(session.started_at is None for session in sessions),
            "record no times, so neither their order nor their cost in time is known.",
        ),
        having(
            sum(session.automated for session in sessions),
            "were automated, and were searched for errors but not for the user's habits.",
        ),
        having(
            sum("--no-verify" in text for text in shell),
            "skipped git's hooks with `--no-verify`; what those would have caught is unknown.",
        ),
        absent
        and f"{listing([f'`{path}`' for path in absent[:3]])}{' and others' if absent[3:] else ''}"
        " cannot be found on this machine, so drafts could not be checked against the instruction"
        " files, skills and hooks there.",
        "Transcripts show what failed loudly or was corrected. Wrong code that passed every check,"
        " slow code and security flaws do not show, and only the start of a long output is kept"
        " along with its error lines.",
    )
    return tuple(spot for spot in spots if isinstance(spot, str) and spot)
