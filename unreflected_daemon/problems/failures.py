"""Failures, grouped by their message and by their cure."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from unreflected_daemon.evidence.failures import ASTRAY, SANDBOXED, STRAY
from unreflected_daemon.evidence.masking import mark, shared_wording
from unreflected_daemon.evidence.observation import Episode, Observation, ran
from unreflected_daemon.problems.cures import proven_cure
from unreflected_daemon.problems.doubts import OFTEN, doubt_of, is_in_progress
from unreflected_daemon.problems.problem import (
    HABIT,
    PROOF,
    Cure,
    Form,
    Problem,
    commonest,
    episodes,
    problem_of,
    votes,
)
from unreflected_daemon.problems.signature import Record, Signature, sessions_of


def _causes(record: Record) -> list[Observation]:
    """For each failure, its broken rules, and its best line that passing runs do not print too."""
    failures = record.of_sort("failure")
    failing = Counter(m for _, m in {(each.session, mark(each.quote)) for each in failures})
    passing = Counter(m for session in record.observed for m in session.printed if m in failing)
    seen: set[tuple[str, int]] = set()
    causes = []
    for each in failures:
        call, line = (each.session, each.position), mark(each.quote)
        counts = each.label or each.about == "rule" or call not in seen
        if counts and 2 * passing[line] < failing[line]:
            causes.append(each)
            if not each.keys[0].startswith(STRAY):
                seen.add(call)
    return causes


def _problem(record: Record, form: Form, keys: Sequence[str]) -> Problem:
    hits = record.hits(Signature("failure", tuple(keys)))
    cure = proven_cure(record, hits) if form == "failure" else None
    runs = [episode.failed for episode in episodes(hits)]
    # Once the agent knows better it runs the cure, or, where there is none, something unknown.
    runs += [e.worked for e in episodes(hits) if e.worked and cure]
    avoidable = hits[0].about == "setup" and not hits[0].label and not (cure and cure.steps)
    unknown = (avoidable and (hits[0].personal or runs[0].job == "read")) or SANDBOXED in keys
    occasions = () if unknown else tuple(sorted({ran(run.purpose) for run in runs}))
    problem = problem_of(record, form, Signature("failure", tuple(keys), occasions=occasions))
    return replace(problem, cure=cure)


def _strays(record: Record, keys: list[str]) -> Iterator[Problem]:
    """One file may be the project's own. Different ones in one folder are its by-products."""
    changed = {name for session in record.observed for name in session.occasions}
    for key in keys:
        problem = _problem(record, "stray", [key])
        is_own = any(name.startswith(ran(f"edit {key.removeprefix(STRAY)}/")) for name in changed)
        varies = len({each.text for each in problem.observations}) > 1
        if len(problem.sessions) >= PROOF and varies and not is_own:
            yield problem


def _is_worth_knowing(rule: Problem) -> bool:
    """A hook's demand or a limit cannot be guessed. Any other rule must be broken often."""
    is_hook = episodes(rule.observations)[0].failed.job == "edit"
    often = rule.share >= OFTEN and len(rule.sessions) >= HABIT
    wording = shared_wording([each.text for each in rule.observations])
    is_limit = rule.observations[0].label and re.search(r"(?<![\w.])\d\d+\b", wording)
    return is_hook or often or bool(is_limit)


def _was_obeyed(episode: Episode) -> bool:
    reworded = episode.difference == "words" and episode.failed.job == "vcs"
    return episode.difference == "edit" or reworded


def _checkers(record: Record, keys: list[str]) -> Iterator[Problem]:
    """One problem for each checker, with those of its rules that are worth knowing."""
    rules: dict[tuple[str, bool], list[str]] = defaultdict(list)
    for key in keys:
        alone = _problem(record, "rules", [key])
        if len(alone.sessions) >= PROOF:
            checker = commonest(each.failed.purpose for each in episodes(alone.observations))
            rules[checker, _is_worth_knowing(alone)].append(key)
    for (checker, worth), own in rules.items():
        if worth or (checker, True) not in rules:
            problem = _problem(record, "rules", own)
            fixer = proven_cure(record, problem.observations)
            if fixer and fixer.sessions >= PROOF and fixer.steps:
                yield replace(problem, form="failure", cure=fixer)
                continue
            obeyed = sessions_of(
                o for o in problem.observations if o.episode and _was_obeyed(o.episode)
            )
            cure = Cure(difference="edit", sessions=len(obeyed)) if obeyed else None
            stands = worth and (cure or len(problem.sessions) >= HABIT)
            yield replace(
                problem, name=f"rules:{checker}", cure=cure, doubt=None if stands else "rare"
            )


def _is_scattered(problem: Problem) -> bool:
    """A sentence that keeps coming with other names in it, none of them twice."""
    narrow = votes((each.session, each.keys[0]) for each in problem.observations)
    is_sentence = problem.observations[0].about == "unknown" and len(problem.name.split()) > 5
    return is_sentence and len(problem.sessions) >= HABIT and max(narrow.values()) == 1


def _by_message(record: Record, causes: list[Observation]) -> Iterator[Problem]:
    """The widest groups first. Names may vary only where the cure, or another name, does not."""
    narrow: dict[str, set[str]] = defaultdict(set)
    for each in causes:
        for key in each.keys[1:] if each.keys[0] not in (ASTRAY, SANDBOXED) else ():
            narrow[key].add(each.keys[0])
    for key in sorted((key for key in narrow if len(narrow[key]) > 1), key=len):
        problem = _problem(record, "failure", [key])
        cured = problem.cure and problem.cure.sessions >= max(PROOF, len(problem.sessions) / 2)
        named = key.startswith("any:") and len(problem.sessions) >= HABIT
        doubt = doubt_of(record, problem)
        if (cured or (named and not is_in_progress(problem))) and not doubt:
            yield problem
        elif doubt in (None, "unexplained") and _is_scattered(problem):
            yield replace(problem, cure=None, doubt="unexplained")
    counts = Counter(key for _, key in {(each.session, each.keys[0]) for each in causes})
    lasts = {each.keys[0]: each for each in causes}
    for each in sorted(lasts.values(), key=lambda each: each.keys[0] not in (ASTRAY, SANDBOXED)):
        # What was seen once is an isolated issue only if the message and the cure are both plain.
        plain = each.about == "setup" and each.means and each.episode and each.episode.worked
        if counts[each.keys[0]] > 1 or plain:
            problem = _problem(record, "failure", each.keys[:1])
            yield replace(problem, doubt=doubt_of(record, problem))


def _same_cure(problem: Problem) -> object:
    cure, failed = problem.cure, episodes(problem.observations)[0].failed
    if cure is None or problem.doubt:
        return problem.name
    if cure.difference in ("return", "sandbox"):
        return cure.difference
    if cure.difference == "words" and (cure.removed or cure.added):
        return failed.words[0], cure.removed or cure.added
    if cure.difference not in ("first", "folder"):
        return problem.name
    return cure.names, tuple(step.words for step in cure.steps)


def _merged(record: Record, problems: list[Problem]) -> Iterator[Problem]:
    same: dict[object, list[Problem]] = defaultdict(list)
    for problem in problems:
        same[_same_cure(problem)].append(problem)
    for parts in same.values():
        parts.sort(key=lambda part: part.observations[0].at or 0)
        whole = _problem(record, "failure", [part.name for part in parts]) if parts[1:] else None
        yield from [whole] if whole and whole.cure else parts


def failure_problems(record: Record) -> list[Problem]:
    causes = _causes(record)
    keys = list(dict.fromkeys(each.keys[0] for each in causes))
    plain = [each for each in causes if not each.keys[0].startswith((STRAY, "rule:"))]
    told: set[tuple[str, int]] = set()
    kept = []
    strays = list(_strays(record, [key for key in keys if key.startswith(STRAY)]))
    swept = {(each.session, each.position) for stray in strays for each in stray.observations}
    for problem in (*strays, *_by_message(record, plain)):
        calls = {(each.session, each.position) for each in problem.observations}
        if 2 * len(calls & told) < len(calls) or problem.observations[0].label:
            kept.append(problem)
            if not problem.doubt:
                told |= calls
    rules = (each.keys[0] for each in causes if (each.session, each.position) not in swept)
    broken = [key for key in dict.fromkeys(rules) if key.startswith("rule:")]
    return [*_merged(record, kept), *_checkers(record, broken)]
