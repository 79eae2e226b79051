"""Whether later sessions did as an instruction says, where their commands can show it."""

from __future__ import annotations

import bisect
import functools
import re
from collections import defaultdict
from collections.abc import Sequence

from unreflected_daemon.advice.instructions import Named
from unreflected_daemon.advice.rule import Judgement
from unreflected_daemon.agents.drafts import Check, Guard
from unreflected_daemon.evidence.commands import CHECKS, Step, step_of
from unreflected_daemon.evidence.observation import Observed, Words, ran
from unreflected_daemon.problems.problem import HABIT
from unreflected_daemon.support.quoting import code, slug
from unreflected_daemon.support.text import plural

QUIET = 20  # sessions; fewer may all be of one piece of work
# Between the two nothing is said, so that one session seldom turns a judgement into its opposite.
_IGNORED, _FOLLOWED = 1 / 3, 1 / 5  # the share of occasions missed: at least, and at most
_CHANGED = "changed code"
_OCCASIONS = {
    "committed code": r"before (?:\w+ ){0,2}commit",
    "pushed code": r"before (?:\w+ ){0,2}push",
    _CHANGED: r"after (?:making )?(?:(?:each|every|any|all) )?(?:code )?(?:change|edit|modif)\w*"
    r"(?! (?:to (?!catch|ensure|verify|check|make)|in|of|under|the|`))\b"
    r"|before (?:you )?(?:finish|complet)|end of (?:any|each|every)|^\W*always run\W*$",
}
_TRIGGERS = {"committed code": "git commit", "pushed code": "git push"}
_CONDITION = re.compile(r"\b(?:if|when|unless|except|only|or|optional\w*|automatically)\b", re.I)
_ORDER = re.compile(r"\b(?:run|use|execute)\b", re.I)
_BAN = re.compile(
    r"(?:(?:never|not|don't) (?:run|use)(?: \w+)?|instead of|, not|, never)\W*$", re.I
)
_OUTRIGHT = re.compile(r"[*_ ]*(?:directly|here)?[*_ ]*(?:$|[.,:—(]|- )")
_SAFEGUARD = re.compile(
    r"\b(?:never|not|no|must|always|only|avoid|instead|if|before|after|important|warning"
    r"|critical)\b|n't",
    re.I,
)
_NOT_CODE = re.compile(r"^[/~]|^[A-Z]:|^\.\./|\.(?:mdx?|txt|rst)$")


def _plain(purpose: str) -> str:
    """`npm run test` is `npm test`."""
    return purpose.replace(" run ", " ")


def _family(job: str) -> str:
    return "lint" if job == "format" else job


class Deeds:
    """What a history's sessions did, indexed so that a long file is judged quickly."""

    def __init__(self, observed: Sequence[Observed]) -> None:
        self._starts = {each.id: each.at for each in observed if each.at and each.calls}
        self._times = sorted(self._starts.values())
        self._did: dict[str, set[str]] = defaultdict(set)
        self._typed: dict[str, set[tuple[Words, str]]] = defaultdict(set)
        for each in (each for each in observed if each.id in self._starts):
            for name in _deeds_of(each):
                self._did[name].add(each.id)
            failed = (o.episode.failed for o in each.observations if o.episode)
            for run in (*each.successes, *failed):
                self._typed[run.words[0]].add((run.words, each.id))

    def count(self, since: float) -> int:
        return len(self._times) - bisect.bisect_right(self._times, since)

    def did(self, deed: str, since: float) -> set[str]:
        return {name for name in self._did.get(deed, ()) if self._starts[name] > since}

    def typed(self, starts: Words, having: Words, since: float) -> set[str]:
        return {
            name
            for words, name in self._typed.get(starts[0], ())
            if words[: len(starts)] == starts and set(having) <= set(words)
            if self._starts[name] > since
        }

    def in_order(self, sessions: set[str]) -> tuple[str, ...]:
        return tuple(sorted(sessions, key=self._starts.__getitem__))


def _deeds_of(session: Observed) -> set[str]:
    deeds: set[str] = set()
    for purpose in (o.removeprefix(ran("")) for o in session.occasions if o.startswith(ran(""))):
        if purpose.startswith("edit "):
            deeds.update(() if _NOT_CODE.search(purpose[5:]) else (_CHANGED,))
        elif words := tuple(purpose.split()):
            deeds.update((_plain(purpose), f"job {_family(step_of(words).job)}"))
    if _CHANGED in deeds:
        deeds.update([name for name, trigger in _TRIGGERS.items() if trigger in deeds])
    return deeds


@functools.lru_cache(maxsize=1 << 10)
def _occasion(sentence: str) -> str | None:
    if _CONDITION.search(sentence) or not _ORDER.search(sentence):
        return None
    return next((name for name, how in _OCCASIONS.items() if re.search(how, sentence, re.I)), None)


def _tally(broken: Judgement, kept: Judgement, occasions: int) -> Judgement:
    missed = len(broken.sessions)
    if missed >= HABIT and missed >= _IGNORED * occasions:
        return broken
    if len(kept.sessions) >= HABIT and occasions - len(kept.sessions) <= _FOLLOWED * occasions:
        return kept
    return Judgement("unknown", kept.reason if occasions else "No later session had the occasion.")


def _duty(step: Step, occasion: str, deeds: Deeds, since: float) -> Judgement:
    """Another command that does the same job is neither obedience nor neglect."""
    had = deeds.did(occasion, since)
    kept = had & deeds.did(_plain(step.purpose), since)
    missed = had - kept - deeds.did(f"job {_family(step.job)}" * (step.job != "other"), since)
    name, among = code(step.purpose), f"of the {plural(len(had), 'later session')} that {occasion}."
    is_check = step.job in (*CHECKS, "format") and occasion == _CHANGED
    hook = Check(f"run-{slug(step.purpose)}", step.text) if is_check else None
    return _tally(
        Judgement(
            "ignored", f"{name} was not run in {len(missed)} {among}", deeds.in_order(missed), hook
        ),
        Judgement("followed", f"{name} was run in {len(kept)} {among}", deeds.in_order(kept)),
        len(had),
    )


def _ban(step: Step, instead: list[Step], text: str, deeds: Deeds, since: float) -> Judgement:
    last = max((at for at, word in enumerate(step.words, 1) if word[:1] != "-"), default=1)
    starts, having = step.words[:last], step.words[last:]  # closing flags may come in any order
    obeyed = {name for each in instead for name in deeds.typed(each.words, (), since)}
    broken = deeds.typed(starts, having, since)
    if any(
        each.words[: len(starts)] == starts and set(having) <= set(each.words) for each in instead
    ):
        broken -= obeyed  # the right command opens as the wrong one does
        guard = None
    else:
        guard = Guard(name=f"refuse-{slug(step.text)}", starts=starts, having=having, message=text)
    name, kept, count = code(step.text), obeyed - broken, len(obeyed | broken)
    among = f"of the {plural(count, 'later session')} in which it came up."
    return _tally(
        Judgement(
            "ignored", f"{name} was run in {len(broken)} {among}", deeds.in_order(broken), guard
        ),
        Judgement("followed", f"{name} was avoided in {len(kept)} {among}", deeds.in_order(kept)),
        count,
    )


def conduct(text: str, names: list[Named], deeds: Deeds, since: float) -> list[Judgement]:
    """One judgement for each thing that the instruction always demands, or forbids outright."""
    if not any(_occasion(named.sentence) or _BAN.search(named.before) for named in names):
        return []
    asked = [(named, step) for named in names if not named.is_warned_of for step in named.steps]
    if any(step.purpose == "cd" for _, step in asked):
        return []  # it is about one folder's work
    found = [
        _duty(step, occasion, deeds, since)
        for named, step in asked
        if step.job not in ("lookup", "vcs") and (occasion := _occasion(named.sentence))
        if step.job != "other" or named.in_block or named.before.lower().endswith("run ")
    ]
    instead, message = [step for _, step in asked], " ".join(text.lstrip("-*+ ").split())
    for named in names:
        outright = _BAN.search(named.before) and _OUTRIGHT.match(named.after)
        if outright and not _CONDITION.search(named.sentence) and len(named.steps) == 1:
            found.append(_ban(named.steps[0], instead, message, deeds, since))
    return found


def unused(text: str, names: list[Named], deeds: Deeds, since: float) -> Judgement | None:
    """Only what merely offers commands. A safeguard is worth its price on the day it is needed."""
    later = deeds.count(since)
    is_example = any(": " in named.text for named in names)  # such as a commit's title
    if later < QUIET or not names or is_example or _SAFEGUARD.search(text):
        return None
    steps = [step for named in names for step in named.steps if step.purpose != "cd"]
    offered = all(step.job not in ("lookup", "other") and step.words[1:] for step in steps)
    if not (steps and offered) or any(deeds.did(_plain(step.purpose), since) for step in steps):
        return None
    return Judgement("unused", f"None of {later} later sessions ran a command that it names.")
