"""Notes from logs as problems, best first. One log is enough: its author has already judged it."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence

from msgspec.structs import replace

from unreflected_daemon.evidence import cues, wording
from unreflected_daemon.evidence.notes import FILED, OPEN_PROBLEM
from unreflected_daemon.evidence.observation import Observation
from unreflected_daemon.evidence.passages import ORIGIN
from unreflected_daemon.problems.problem import Problem
from unreflected_daemon.problems.signature import Record, Signature

_SAME_SUBJECT = 0.8  # of two notes' terms; with less, "do" and "don't" may be about two things
_ONE_OCCASION = re.compile(
    r"(?i)#\d|\b(?:phase|sprint|PR|plan|task) \d|\d{4}-\d\d-\d|\b(?:today|for now|this session)\b"
)
_PAST = re.compile(
    r"\b(?:was|were|had|did|didn't|would have|originally|(?:I|we|it) \w+ed|failed|caused)\b", re.I
)
_FIRM = re.compile(rf"{cues.FIRM}|, not\b", re.IGNORECASE)
_WORDY = 400  # characters; a longer note is more story than rule
_AKIN, _CONTENDERS = 0.4, 40  # of their terms; among so many of the best, an echo is left out
_TERSE = 5  # terms; fewer seldom make sense away from their log
_CROWDED = 0.4  # of a point for each better lesson from its log, so that no log fills the list


def statement(notes: Sequence[Observation]) -> Observation:
    """The best wording in the newest log that states the rule: it may correct older ones."""
    rules = [note for note in notes if not cues.only_tells_a_slip(note.text)] or notes
    newest = [note for note in reversed(rules) if note.session == rules[-1].session]
    return max(newest, key=worth) if newest[1:] else newest[0]


def is_open(problem: Problem) -> bool:
    return problem.observations[-1].means == OPEN_PROBLEM


def worth(note: Observation) -> int:
    """Points for what makes a rule, less points for what makes a diary."""
    text = note.text.partition(ORIGIN)[0]
    signs = (
        (2, cues.directs(text)),
        (1, _FIRM.search(text) is not None),
        (1, note.marked),
        (2, note.label.startswith(("high", "critical"))),
        (-2, note.label.startswith("low")),
        (1, "`" in text),
        (-3, note.means == "decision"),
        (-1, len(note.terms) < _TERSE or len(text) > _WORDY),
        (-1, _PAST.search(text) is not None),
        (-2, _ONE_OCCASION.search(text) is not None),
        (-2, "would have helped" in text.lower()),
    )
    return sum(points for points, shown in signs if shown)


def lesson_problems(record: Record) -> list[Problem]:
    """They are many and few are shown, so `exposed` is left for `problem_of` to count."""
    hits = ((each, tuple(record.hits(each))) for each in record.worded_groups("note"))
    problems = [
        Problem(name=" ".join(s.wordings[0]), form="note", signature=s, observations=o, exposed=())
        for s, o in hits
    ]
    slips = {p.name for p in problems if cues.only_tells_a_slip(statement(p.observations).text)}
    return _ranked(_newest_word([p for p in problems if is_open(p) or p.name not in slips], record))


def _newest_word(problems: list[Problem], record: Record) -> list[Problem]:
    """Of two lessons that contradict each other, only the newer, which is marked as contested."""
    holder = {note.terms: each for each in problems for note in each.observations}
    order = {note: number for number, note in enumerate(record.of_sort("note"))}
    overruled, contested = set(), set()
    for problem in problems:
        own = statement(problem.observations)
        if is_open(problem) or not any(term[0] == "!" for term in own.terms):
            continue
        for note in record.hits(Signature("note", wordings=(tuple(wording.opposite(own.terms)),))):
            other = holder.get(note.terms, problem)
            if other is not problem and wording.overlap(own.terms, note.terms) >= _SAME_SUBJECT:
                older, newer = sorted((problem, other), key=lambda p: order[p.observations[-1]])
                overruled.add(older.name)
                contested.add(newer.name)
    standing = (each for each in problems if each.name not in overruled)
    return [replace(each, contested=each.name in contested) for each in standing]


def _ranked(problems: list[Problem]) -> list[Problem]:
    """Those in the most logs, then the worthiest, then the newest. Open problems only by age."""
    notes = {each.name: statement(each.observations) for each in problems}
    points = {p.name: 0.0 if is_open(p) else float(worth(notes[p.name])) for p in problems}

    def rank(problem: Problem) -> tuple[float, ...]:
        return -len(problem.sessions), -points[problem.name], -(notes[problem.name].at or 0)

    better, best = Counter[str](), list[wording.Terms]()
    for problem in sorted((each for each in problems if not is_open(each)), key=rank):
        note, is_contender = notes[problem.name], len(best) < _CONTENDERS
        echoes = is_contender and any(wording.overlap(note.terms, b) >= _AKIN for b in best)
        points[problem.name] -= _CROWDED * better[note.session] + 2 * echoes
        better[note.session] += 1
        best.append(note.terms)
        if echoes and note.label != FILED and len(note.terms) > 2 * _TERSE:
            del points[problem.name]
    return sorted((each for each in problems if each.name in points), key=rank)
