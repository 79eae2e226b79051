"""Tells a problem as a finding, a lead, or something that was dropped."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from unreflected_daemon.advice.answer import Claim
from unreflected_daemon.agents.changes import Fix
from unreflected_daemon.evidence.observation import Cost, Episode, Observation, Observed
from unreflected_daemon.problems import ranking
from unreflected_daemon.problems.problem import KINDS, Doubt, Problem
from unreflected_daemon.problems.signature import sessions_of
from unreflected_daemon.report.model import Dropped, Evidence, Finding, Impact, Lead, Risk
from unreflected_daemon.support.quoting import code, plain, without_home
from unreflected_daemon.support.text import listing, plural, shorten
from unreflected_daemon.support.times import day, describe_duration
from unreflected_daemon.verify.gate import Checked
from unreflected_daemon.verify.verdict import Exposure

_STORIES, _MOST_EVIDENCE, _LEAD_EVIDENCE = 3, 12, 3
_DOUBTS: dict[Doubt, str] = {
    "probe": "the agent was only looking, and the failure was its answer",
    "in_progress": "it failed in the middle of a change, which is what tests and compilers are for",
    "outage": "all within one hour, which for a service is an outage and not a pattern",
    "rare": "that is too seldom to tell from chance",
    "unaided": "the agent does it unaided, so a rule or a skill would add nothing",
}
_THEN = {
    "words": "It then ran {worked}, without that error.",
    "first": "It passed after {prepared}.",
    "folder": "It worked in {folder}.",
    "return": "It worked once the shell was in the right folder.",
    "sandbox": "It worked outside the sandbox.",
    "range": "Reading a part of it worked.",
    "indentation": "The same lines were then found at another depth.",
    "edit": "It took {steps} to get past that.",
    "nothing": "A later try worked.",
}
_STORY = {
    "correction": "you said {text}",
    "request": "you typed {quote}.",
    "skipped": "{text} had not been run on the changes: {quote}",
    "choice": "the agent ran {quote}.",
    "missing": "a call of {text} got {quote}.",
    "hook": "a hook failed with {text}.",
    "pointer": "you wrote {quote} The agent had not read {text}.",
    "search": "the agent searched for {quote}, and then opened {text}.",
    "cited": "the session has {quote}",
    "note": "the log says {quote}",
}


class Setting(NamedTuple):
    """The history in which a problem was found."""

    sessions: Mapping[str, Observed]
    in_scope: Collection[str]
    unit: str = "session"


def _failure_story(observation: Observation, episode: Episode, is_told: bool) -> str:
    hidden = " (a pipe hid the exit code)" if episode.hidden else ""
    then = _THEN.get(episode.difference or "", "")
    then = then.format(
        worked=code(" ".join((episode.worked or episode.failed).words), 90),
        prepared=listing([code(" ".join(run.words), 60) for run in episode.prepared[-2:]]),
        folder=code((episode.worked or episode.failed).folder),
        steps=plural(observation.cost.steps, "step"),
    )
    if episode.difference == "edit" and episode.edited:
        then += f" It edited {code(episode.edited)}"
        then += f", saying {code(episode.said, 240)}" if episode.said else "."
    tried = code(" ".join(episode.failed.words), 90)
    result = "failed the same way" if is_told else f"gave {code(observation.text, 140)}"
    return f"{tried} {result}{hidden}. {then}".rstrip()


def _story(observation: Observation, setting: Setting, is_told: bool) -> str:
    """`is_told` if the story before it had the same words, which are then not repeated."""
    task = setting.sessions[observation.session].task
    at = observation.at
    opening = f"On {day(at)}" if at else f"In session {plain(observation.session, 20)}"
    opening += f", working on {code(task)}" if task else ""
    if observation.episode:
        return f"{opening}, {_failure_story(observation, observation.episode, is_told)}"
    told = _STORY[observation.sort]
    if is_told and observation.sort in ("correction", "note"):
        told = told.partition("{")[0] + "the same."
    return f"{opening}, {told.format(text=code(observation.text), quote=code(observation.quote))}"


def _spread(observations: Sequence[Observation], most: int) -> list[Observation]:
    """One from each of up to `most` sessions: the first, one of each sort, then the newest."""
    firsts = {each.session: each for each in reversed(observations)}
    sorts = {each.sort: each for each in observations}
    chosen: dict[str, Observation] = {}
    for each in (observations[0], *sorts.values(), *firsts.values()):
        if len(chosen) < most:
            chosen.setdefault(each.session, each)
    return sorted(chosen.values(), key=lambda each: each.at or 0)


def _evidence(seen: Sequence[Observation], most: int, setting: Setting) -> tuple[Evidence, ...]:
    return tuple(
        Evidence(
            session=each.session,
            at=each.at,
            source=each.source,
            line=each.line,
            quote=each.quote,
            task=setting.sessions[each.session].task,
            context=shorten(without_home(" ".join(each.episode.failed.words)), 160)
            if each.episode
            else "",
        )
        for each in _spread(seen, most)
    )


def _what_happened(seen: Sequence[Observation], earlier: int, setting: Setting) -> str:
    count = len(sessions_of(seen))
    days = sorted({day(each.at) for each in seen if each.at})
    span = f" on {plural(len(days), 'day')} from {days[0]} to {days[-1]}" if days[1:] else ""
    before = f", and in {earlier} outside this scope" if earlier else ""
    flagged = sessions_of(each for each in seen if not (each.episode and each.episode.hidden))
    hidden = f" In {count - len(flagged)} of them a pipe hid the error." * (len(flagged) < count)
    told = _spread(seen, _STORIES)
    lines = [f"It shows in {plural(count, setting.unit)}{span}{before}.{hidden}"]
    lines += [
        _story(each, setting, bool(number) and each.text == told[number - 1].text)
        for number, each in enumerate(told)
    ]
    if rest := count - len(told):
        lines.append(f"{plural(rest, f'more {setting.unit}')} went much the same way.")
    return "\n".join(lines)


def rule_tokens(fix: Fix | None) -> int | None:
    """About how many tokens the fix adds to every session; None if it is not loaded in each."""
    if fix is None or fix.artifact not in ("docs", "rule"):
        return None
    added = sum(len(change.draft) - len(change.old or "") for change in fix.changes)
    return max(round(added / ranking.CHARACTERS_A_TOKEN), 0)


def _impact(seen: Sequence[Observation], price: int | None, unit: str) -> Impact:
    cost: Cost = ranking.total_cost(seen)
    times = len({(each.session, each.position) for each in seen})
    text = f"It happened {plural(times, 'time')} in {plural(len(sessions_of(seen)), unit)}"
    spent = [plural(cost.steps, "agent step")]
    spent += [describe_duration(cost.seconds)] if cost.seconds else []
    spent += [f"{cost.output:,} output tokens"] if cost.output else []
    text += f", and cost {listing(spent)}." if cost.steps else ", and cost attention, not calls."
    if cost.context:
        cached = f", {cost.cached:,} of them from the cheaper cache" if cost.cached else ""
        text += f" Those steps re-read {cost.context:,} tokens of context{cached}."
    if price:
        text += f" The rule would add about {price} tokens to every session."
    return Impact(
        steps=cost.steps if unit == "session" else None,
        seconds=round(cost.seconds) if cost.seconds else None,
        tokens=cost.output,
        context_tokens=cost.context,
        cached_tokens=cost.cached,
        rule_tokens=price,
        text=text,
    )


def _risk(problem: Problem, trigger: str, unit: str) -> Risk:
    hit, exposed = len(problem.sessions), plural(len(problem.exposed), unit)
    if hit == 1:
        text = f"It could return whenever {trigger}. If it shows in another {unit}, treat it as"
        return Risk("LOW", f"{text} recurring and make the fix lasting.")
    text = f"It comes back whenever {trigger}: {hit} of the {exposed} that could have met it did."
    return Risk(ranking.level(problem), text)


def _adjustments(problem: Problem, trifle: bool) -> list[str]:
    notes = []
    if problem.form == "failure" and len(problem.signature.keys) > 1:
        notes.append(f"Merged: {len(problem.signature.keys)} messages have one cure.")
    if clean := ranking.clean_run(problem):
        notes.append(f"Downgraded: {clean} sessions since could have met it, and none did.")
    if trifle:
        notes.append("Ranked last: its rule may cost more tokens than it saves.")
    return notes


def _earlier(names: Collection[str], setting: Setting) -> int:
    """Those outside the scope, but for any after it, as with `--until`."""
    end = max((o.at or 0 for o in setting.sessions.values() if o.id in setting.in_scope), default=0)
    return sum(n not in setting.in_scope and (setting.sessions[n].at or 0) <= end for n in names)


def tell(name: str, problem: Problem, checked: Checked, setting: Setting) -> Finding:
    proposal, fix = checked.proposal, next(iter(checked.fixes), None)
    seen = [each for each in problem.observations if each.session in setting.in_scope]
    sessions = tuple(dict.fromkeys(each.session for each in seen))
    first_seen = {each.session: each.at for each in reversed(problem.observations)}
    price, calls = rule_tokens(fix), sum(each.calls for each in setting.sessions.values())
    cost = ranking.total_cost(problem.observations)
    trifle = ranking.is_trifle(cost, price or 0, len(setting.sessions), calls)
    refused = " ".join(f"The draft {fault.message}." for fault in checked.faults[:2])
    return Finding(
        id=name,
        kind="decision" if seen[-1].means == "decision" else KINDS[problem.form],
        recurring=len(first_seen) > 1,
        title=proposal.title,
        projects=tuple(sorted({p for s in first_seen if (p := setting.sessions[s].project)})),
        sessions=sessions,
        earlier_sessions=_earlier(first_seen, setting),
        seen_at=tuple(sorted(filter(None, first_seen.values()))),
        exposures=tuple(Exposure(at, s in first_seen) for s, at in problem.exposed if at),
        evidence=_evidence(seen, _MOST_EVIDENCE, setting),
        what_happened=_what_happened(seen, len(first_seen) - len(sessions), setting),
        impact=_impact(seen, price, setting.unit),
        root_cause=proposal.cause or "The sessions do not show the cause.",
        fix=fix,
        no_fix_reason=None if fix else refused or proposal.without_fix,
        risk=_risk(problem, proposal.trigger, setting.unit),
        adjustment=" ".join(_adjustments(problem, trifle)) or None,
        signature=problem.signature,
        trifle=trifle,
    )


def retell(
    finding: Finding, claim: Claim, cited: Sequence[Observation], setting: Setting
) -> Finding:
    """With a model's words and quotes in place of ours. The counts stay ours."""
    quoted = [each for each in cited if each.session in finding.sessions]
    evidence = _evidence(quoted, _MOST_EVIDENCE, setting) if quoted else ()
    shown = {each.session for each in evidence}
    evidence += tuple(each for each in finding.evidence if each.session not in shown)
    counted = finding.what_happened.partition("\n")[0]
    return replace(
        finding,
        author="model",
        kind=claim.kind,
        what_happened=f"{counted}\n{claim.what_happened}",
        evidence=tuple(sorted(evidence[:_MOST_EVIDENCE], key=lambda each: each.at or 0)),
    )


def lead(title: str, problem: Problem, setting: Setting) -> Lead:
    seen = [each for each in problem.observations if each.session in setting.in_scope]
    sessions = tuple(dict.fromkeys(each.session for each in seen))
    return Lead(title, sessions, _evidence(seen, _LEAD_EVIDENCE, setting))


def dropped(title: str, problem: Problem) -> Dropped:
    reason = _DOUBTS.get(problem.doubt or "rare") or problem.observations[-1].means
    return Dropped(title, f"Seen in {plural(len(problem.sessions), 'session')}, but {reason}.")
