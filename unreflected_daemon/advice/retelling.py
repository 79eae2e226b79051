"""Sessions and failures as a brief tells them: all that takes meaning, and little else."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence

from unreflected_daemon.evidence.commands import CHECKS
from unreflected_daemon.evidence.observation import Observation, Observed, Run
from unreflected_daemon.evidence.timeline import CHANGES, Timeline
from unreflected_daemon.problems.problem import Problem
from unreflected_daemon.sessions.model import Interrupt, Primitive, Prompt, Reply, Session, ToolCall
from unreflected_daemon.support.text import cut, plural, shorten, size
from unreflected_daemon.support.times import day

LEGEND = """\
# The {count}, newest first
`#N USER` is the user, word for word; "…" marks a cut. The indented lines above it are what the \
agent had done since the last message, and its last words. `#N failed` is a failure that is in no \
group above. To see what surrounds an item: `unreflected sessions --show ID --around N{sources}`."""
# Bytes, since a dense script says as much in fewer characters.
# A longer message is mostly a paste, with the person's words at either end.
_OPENING, _ENDING = 700, 300
_TASK, _LAST_WORDS, _COMMAND, _ERROR = 300, 260, 130, 200
_REPEATED, _REMINDER = 240, 80  # a longer message that comes again is a template, and is cut
_NAMED = 4  # files, and commands, of one turn
_LONE_FAILURES = 4  # in one session
_EXAMPLES, _PLACES = 2, 10
_LOOKING = ("lookup", "search", "read")
_SPEAKERS = {
    "queued": "USER (in mid-turn)",
    "rejection": "USER (refusing)",
    "command": "USER (command)",
    "shell": "USER (ran)",
}
_HOUSEKEEPING = re.compile(r"/(?:clear|compact|exit|model|resume|login|context|usage|cost)\b")
_FAR_FOLDER = re.compile(r"(?<![\w./\\:-])(?:[A-Za-z]:)?(?:[/\\][^\s/\\'\"]+){4,}(?=[/\\])")
_DOUBTS = {
    "unexplained": "a lead: code found no cause or cure",
    "in_progress": "probably work in progress",
    "outage": "all within one hour",
    "rare": "rare",
}


def is_plain(run: Run) -> bool:
    """Its purpose reads as a program and an operation, and not as a piece of a script."""
    return re.fullmatch(r"[a-z.][\w.-]*(?:/[\w.-]+)?(?: [\w:./-]{1,40})*", run.purpose) is not None


def _brief(text: str) -> str:
    return shorten(_FAR_FOLDER.sub("…", text), _COMMAND)


def _command(run: Run) -> str:
    return f"`{_brief(' '.join(run.words))}`"


def _some(names: Iterable[str]) -> str:
    distinct = list(dict.fromkeys(names))
    more = f" +{len(distinct) - _NAMED}" * (len(distinct) > _NAMED)
    return ", ".join(shorten(name, 40) for name in distinct[-_NAMED:]) + more


def _ending(text: str, most: int) -> str:
    return cut(text[::-1], most)[::-1]


def _turn(timeline: Timeline, start: int, end: int) -> Iterator[str]:
    """What provoked the message at `end`."""
    calls = [(n, e) for n in range(start, end) if type(e := timeline.events[n]) is ToolCall]
    edited = _some(re.split(r"[/\\]", c.target)[-1] for _, c in calls if c.kind in CHANGES)
    runs = (run for n, call in calls if call.kind == "shell" for run in timeline.runs(n))
    ran = _some(run.purpose for run in runs if run.job != "lookup" and is_plain(run))
    if did := [f"{verb} {what}" for verb, what in (("edited", edited), ("ran", ran)) if what]:
        yield f"  {'; '.join(did)}"
    own = [event for event in timeline.events[start:end] if not event.subagent]
    if replies := [event for event in own if type(event) is Reply]:
        words = " ".join(timeline.local(replies[-1].text).split())
        yield f"  agent: {'…' * (size(words) > _LAST_WORDS)}{_ending(words, _LAST_WORDS)}"
    refused = [call for _, call in calls if call.refused_by_user]
    if refused or any(type(event) is Interrupt for event in own):
        last = (refused or [call for _, call in calls])[-1:]
        at = "".join(f" at {c.name} {_brief(timeline.local(c.target))}" for c in last)
        yield f"  STOPPED by the user{at}"


def _message(text: str) -> str:
    words = " ".join(text.split())
    if size(words) <= _OPENING + _ENDING:
        return words
    return f"{cut(words, _OPENING)} … {_ending(words, _ENDING)}"


def _failure(observation: Observation) -> str:
    episode, error = observation.episode, shorten(observation.quote, _ERROR)
    if episode is None:
        return error
    told = f"{_command(episode.failed)} -> {error}"
    if not episode.worked:
        return f"{told} | no later success"
    steps = [f"ran {_command(run)}" for run in episode.prepared[-2:]]
    steps += [f"edited {_brief(episode.edited)}"] * bool(episode.edited)
    steps += [f"said: {shorten(episode.said, _LAST_WORDS)}"] * bool(episode.said)
    worked = episode.worked
    same = worked.words == episode.failed.words
    how = "it" if same else _command(worked)
    how += f" in {worked.folder}" * (worked.folder != episode.failed.folder)
    how += " outside the sandbox" * (episode.difference == "sandbox")
    return f"{told} | then {'; '.join([*steps, f'{how} worked'])}"


def failure_groups(problems: Sequence[Problem], tags: Mapping[str, str]) -> Iterator[str]:
    """Those met in the sessions that have `tags`, the widest first. Probes are left out."""
    for problem in sorted(problems, key=lambda p: (p.doubt == "in_progress", -len(p.sessions))):
        newest = reversed(problem.observations)
        seen = list({o.session: o for o in newest if o.episode and o.session in tags}.values())
        if not seen or len(problem.sessions) < 2 or problem.doubt not in (None, *_DOUBTS):
            continue
        days = sorted(day(each.at) for each in problem.observations if each.at)
        span = f", {days[0]} to {days[-1]}" if days else ""
        note = _DOUBTS.get(problem.doubt or "", "explained by code")
        lines = [f"- {len(problem.sessions)} of {len(problem.exposed)} sessions{span} ({note})"]
        seen.sort(key=lambda each: not (each.episode and each.episode.worked))
        places = [f"{tags[each.session]} #{each.position}" for each in seen]
        for place, each in zip(places, seen[:_EXAMPLES], strict=False):
            lines.append(f"  {place} {_failure(each)}")
        if rest := places[_EXAMPLES:_PLACES]:
            lines.append(f"  also {', '.join(rest)}")
        yield "\n".join(lines)


class Reteller:
    """Tells sessions one after another, and a long message only once."""

    def __init__(self, problems: Sequence[Problem], tags: Mapping[str, str]) -> None:
        self._tags = tags
        recurring = (each for each in problems if len(each.sessions) > 1)
        self._grouped = {(o.session, o.position) for p in recurring for o in p.observations}
        self._said: Counter[str] = Counter()

    def _lone_failures(self, observed: Observed) -> dict[int, str]:
        """Slips in code and tests are the work itself, and a lookup's failure is its answer."""
        lone: dict[str, Observation] = {}
        firsts = {each.position: each for each in reversed(observed.observations) if each.episode}
        for each in firsts.values():
            job = each.episode.failed.job if each.episode else ""
            is_unknown = each.about == "unknown" and job not in CHECKS
            telling = (is_unknown or each.about in ("setup", "service")) and job not in _LOOKING
            if telling and (each.session, each.position) not in self._grouped:
                lone[each.keys[0]] = each
        costliest = sorted(lone.values(), key=lambda each: -each.cost.steps)[:_LONE_FAILURES]
        return {each.position: f"#{each.position} failed {_failure(each)}" for each in costliest}

    def _words(self, text: str) -> str:
        words = _message(text)
        self._said[words] += 1
        is_repeat = self._said[words] > 1 and len(words) > _REPEATED
        return f"{words[:_REMINDER]}… (as before)" if is_repeat else words

    def lines(self, session: Session, observed: Observed) -> list[str]:
        """A heading, then the items in order."""
        timeline, items, start = Timeline(session), self._lone_failures(observed), 0
        for position, event in enumerate(session.events):
            if type(event) is not Prompt or event.subagent or _HOUSEKEEPING.match(event.text):
                continue
            speaker = "SCRIPT" if session.automated else _SPEAKERS.get(event.via, "USER")
            said = f"#{position} {speaker}: {self._words(timeline.local(event.text))}"
            items[position] = "\n".join([*_turn(timeline, start, position), said])
            start = position + 1
        facts = [self._tags[session.id], day(observed.at) if observed.at else "undated"]
        facts.append(plural(observed.calls, "call"))
        used = [e.name for e in session.events if type(e) is Primitive and e.kind == "skill"]
        facts += [f"skills: {_some(used)}"] * bool(used)
        if session.task and not session.prompts:
            task = self._words(shorten(timeline.local(session.task), _TASK))
            items[-1] = f"#0 {'SCRIPT' if session.automated else 'TASK'}: {task}"
        return [f"## {', '.join(facts)}", *(items[position] for position in sorted(items))]
