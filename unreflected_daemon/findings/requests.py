"""Requests that the user types again and again, and the steps that the agent then takes."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from unreflected_daemon.findings.candidate import Corpus, calls_after, commonest, local
from unreflected_daemon.findings.shell import CHECKS, Step, steps_of
from unreflected_daemon.sessions.model import Prompt, Session, ToolCall
from unreflected_daemon.support.quoting import code
from unreflected_daemon.support.text import listing, plural
from unreflected_daemon.support.words import cluster, jaccard, stems, words_pattern

EDIT_STEP = "Make the changes that this calls for."
_LONGEST = 500
_LEAST = 3  # sessions
_MOST_CALLS = 25
_MOST_WORDINGS = 20
_CLAUSE = re.compile(r"[,;:!?\n]|\.\s|\bthen\b|\b(?:and|also)\b(?=\s+\w+\s+(?!pls|please)\w)", re.I)
_ASSENT = stems(
    "continue proceed retry try resume ahead done works work fine sounds perfect agreed lgtm hi"
    " hello clear exit quit implement plan fix check option yep yup cool thx"
)
# A recurring clause without one of these is the subject of the work, not a step of it.
_CHORES = stems(
    "build bump commit deploy lint merge migrate perform publish push rebase regenerate release"
    " restart run sync tag update"
)
_OBJECT = stems("changes code everything stuff things current recent")


class Request(NamedTuple):
    session: Session
    position: int
    phrase: str  # the message, or the clause of it, as typed
    subject: frozenset[str]

    @property
    def calls(self) -> list[tuple[int, ToolCall]]:
        return list(calls_after(self.session, self.position, _MOST_CALLS))

    @property
    def steps(self) -> list[Step]:
        """The commands that worked, without the pipes' filters and the plainest lookups."""
        return [
            step
            for _, call in self.calls
            if call.kind == "shell" and call.outcome in ("ok", "unknown")
            for step in steps_of(call.target)
            if not step.piped and not step.drastic and (step.job != "lookup" or " " in step.shape)
        ]

    @property
    def exploring(self) -> tuple[int, ...]:
        """The calls before the first that changed or checked anything."""
        spent = []
        for index, call in self.calls:
            steps = steps_of(call.target) if call.kind == "shell" else ()
            if call.kind in ("edit", "write", "agent") or any(s.job != "lookup" for s in steps):
                break
            spent.append(index)
        return tuple(spent)

    @property
    def outcome(self) -> str:
        shapes = list(dict.fromkeys(step.shape for step in self.steps))
        if shapes:
            return f"ran {listing([code(shape) for shape in shapes[:6]])}"
        return f"made {plural(len(self.calls), 'call')}" if self.calls else "took it up"


def request_pattern(requests: list[Request]) -> str:
    """An expression for the request: the very messages where they are short, else their words."""
    said = [getattr(each.session.events[each.position], "text", "").strip() for each in requests]
    usual = Counter(text.lower() for text in said).most_common(_MOST_WORDINGS)
    if len(requests[0].subject) == 1:  # One word turns up in many a message about something else.
        return rf"(?i)^\W*(?:{'|'.join(re.escape(text) for text, _ in usual)})\W*$"
    return words_pattern(requests[0].subject) + f"(?!/)(?=.{{0,{2 * max(map(len, said))}}}$)"


def is_chore(subject: frozenset[str]) -> bool:
    return not subject.isdisjoint(_CHORES)


def _subject(text: str) -> frozenset[str]:
    subject = stems(re.sub(r"\.md\b", "", text))
    return frozenset() if subject <= _ASSENT | _OBJECT else subject - _OBJECT


def _is_routine(requests: list[Request], usual: Counter[str], total: int) -> bool:
    """Tells a request from assent, in any language: assent leads to nothing in particular."""
    subject, others = requests[0].subject, total - len(requests)
    numbered = len({tuple(re.findall(r"\d+", each.phrase)) for each in requests}) > 1
    # Tasks that differ in a word or a number are alike in form, not the same job.
    same_words = all(jaccard(subject, _subject(each.phrase)) >= 0.85 for each in requests)
    if len(subject) >= 3 and same_words and not numbered:
        return True
    steps = {step.shape: step for each in requests for step in each.steps if step.job != "lookup"}
    followed = Counter(shape for each in requests for shape in {step.shape for step in each.steps})
    for shape, step in steps.items():
        share = followed[shape] / len(requests)
        elsewhere = (usual[shape] - followed[shape]) / others if others else 1
        named = share >= 0.5 and not subject.isdisjoint(stems(shape))
        named &= step.job not in CHECKS or len(subject) <= 2  # Many a task mentions tests.
        if named or (step.job not in CHECKS and not numbered and share >= max(3 * elsewhere, 0.8)):
            return True
    return len(subject) == 2 and not numbered and is_chore(subject)


def _alike(one: frozenset[str], other: frozenset[str]) -> bool:
    return jaccard(one, other) >= (0.5 if len(one & other) >= 3 else 0.7)


def repeated_requests(corpus: Corpus) -> Iterator[list[Request]]:
    """Whole messages that recur, and then recurring clauses of the other messages."""
    whole = [
        Request(session, position, event.text.strip(), _subject(event.text))
        for session in corpus.attended
        for position, event in enumerate(session.events)
        if type(event) is Prompt
        and event.via in ("typed", "queued")
        and len(event.text) <= _LONGEST
        and not event.text.startswith("/")
    ]
    usual = Counter(shape for each in whole for shape in {step.shape for step in each.steps})
    worded = [each for each in whole if each.subject]
    clauses: list[Request] = []
    for indices in cluster([each.subject for each in worded], _alike):
        group = [worded[index]._replace(subject=worded[indices[0]].subject) for index in indices]
        if _sessions(group) > 1 and _is_routine(group, usual, len(whole)):
            yield group
        if _sessions(group) < _LEAST:
            clauses += [
                request._replace(phrase=clause.strip(" ."), subject=_subject(clause))
                for request in group
                for clause in _CLAUSE.split(request.phrase)
            ]
    yield from _by_clause([each for each in clauses if is_chore(each.subject)])


def _sessions(requests: list[Request]) -> int:
    return len({request.session.id for request in requests})


def _by_clause(clauses: list[Request]) -> Iterator[list[Request]]:
    """A clause that was once said bare, `bump the version`, with those that only add to it."""
    holding: dict[str, set[int]] = defaultdict(set)
    for index, clause in enumerate(clauses):
        for word in clause.subject:
            holding[word].add(index)
    groups = {
        subject: sorted(
            index
            for index in set.intersection(*(holding[word] for word in subject))
            if len(clauses[index].subject) <= len(subject) + 3
        )
        for subject in dict.fromkeys(each.subject for each in clauses if len(each.subject) > 1)
    }
    taken: set[int] = set()
    for subject in sorted(groups, key=lambda each: -len(groups[each])):
        free = [index for index in groups[subject] if index not in taken]
        once = {(clauses[at].session.id, clauses[at].position): clauses[at] for at in free}
        if _sessions(group := list(once.values())) >= _LEAST:
            taken.update(free)
            yield [request._replace(subject=subject) for request in group]


def describe_step(uses: list[tuple[Session, Step]]) -> str:
    """The command itself where it is mostly the same, and otherwise the part that never varies."""
    texts = [local(step.text, session) for session, step in uses]
    bare = [text for text, (_, step) in zip(texts, uses, strict=True) if not step.operands]
    usual = commonest(sorted(bare if len(bare) * 2 >= len(texts) else texts, key=len))
    literal = len(usual) <= 120 and not re.search(r"[$\n`]|REDACTED", usual)
    if literal and (len(bare) * 2 >= len(texts) or texts.count(usual) * 2 > len(texts) > 1):
        return f"Run {code(usual)}."
    shape = uses[0][1].shape
    if shape == "git add":
        return "Stage the files that belong to this change, by name, with `git add`."
    if shape == "git commit":
        return "Run `git commit` with a message in the style of the recent ones."
    example = f", as in {code(usual)}" if literal and usual != shape else ""
    return f"Run {code(shape)} with this occasion's arguments{example}."


def usual_edits(requests: list[Request]) -> list[str]:
    edited = Counter(
        path
        for request in requests
        for path in dict.fromkeys(
            local(call.target, request.session)
            for _, call in request.calls
            if call.kind in ("edit", "write")
        )
    )
    return [path for path, count in edited.items() if count * 2 > len(requests)]


def usual_steps(requests: list[Request]) -> tuple[str, ...]:
    """What the agent did in at least half the cases, in its usual order."""
    uses: dict[str, list[tuple[Session, Step]]] = defaultdict(list)
    places: dict[str, list[float]] = defaultdict(list)
    for request in requests:
        first: dict[str, Step] = {}
        for step in request.steps:
            first.setdefault(step.shape, step)
        for place, (shape, step) in enumerate(first.items()):
            uses[shape].append((request.session, step))
            places[shape].append(place / len(first))
    shapes = [shape for shape in uses if len(uses[shape]) * 2 >= len(requests)]
    shapes.sort(key=lambda shape: sum(places[shape]) / len(places[shape]))
    edits = [f"Update {code(path)}." for path in usual_edits(requests)]
    subject = requests[0].subject
    if edits and not any(subject & stems(shape) for shape in shapes):
        # The request is about the files; a commit that tends to follow is another request.
        shapes = [shape for shape in shapes if uses[shape][0][1].job in (*CHECKS, "other")]
    lookups = [describe_step(uses[shape]) for shape in shapes if uses[shape][0][1].job == "lookup"]
    actions = [describe_step(uses[shape]) for shape in shapes if uses[shape][0][1].job != "lookup"]
    editing = sum(any(call.kind in ("edit", "write") for _, call in r.calls) for r in requests)
    if not edits and editing * 3 > len(requests) * 2:
        finishing = (
            at for at, step in enumerate(actions) if re.search("test|lint|git (?:add|commit)", step)
        )
        actions.insert(next(finishing, len(actions)), EDIT_STEP)
    return (*lookups, *edits, *actions)
