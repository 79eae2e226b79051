"""Repeated manual workflows: a request that the user keeps typing, and runs of commands."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator

from unreflected_daemon.findings.candidate import (
    Candidate,
    Corpus,
    Occurrence,
    commonest,
    local,
    shell_steps,
)
from unreflected_daemon.findings.drafts.plans import Note, Plan, Procedure
from unreflected_daemon.findings.matcher import Matcher, Pattern
from unreflected_daemon.findings.requests import (
    EDIT_STEP,
    Request,
    describe_step,
    is_chore,
    repeated_requests,
    request_pattern,
    usual_edits,
    usual_steps,
)
from unreflected_daemon.findings.shell import CHECKS, Step, mentions
from unreflected_daemon.sessions.model import Session
from unreflected_daemon.support.quoting import code, plain, slug, verbatim, verbatim_command
from unreflected_daemon.support.text import listing
from unreflected_daemon.support.words import content_words, stem

_EVERYDAY = re.compile(
    r"git (?:add|commit|push|pull|fetch|checkout|switch|stash|merge|reset|restore|rm|mv)$"
    r"|gh pr create$|(?:mkdir|rm|cp|mv|kill|pkill|touch|chmod|source|export|curl|sed|python3?"
    r"|node)$"
)
_AIM = re.compile(r"deploy|release|publish|upgrade|apply|migrat")
_LONGEST_RUN = 8
_GAP = 12  # events; commands further apart than this are not one procedure
_Run = list[tuple[int, Step]]


def _called(name: str, failed: bool | None = None) -> Pattern:
    return Pattern(event="primitive", subject=f"(?:^|:){re.escape(name)}$", failed=failed)


def _request_candidate(requests: list[Request]) -> Candidate:
    subject = requests[0].subject
    phrase = commonest(sorted((request.phrase for request in requests), key=len))
    steps = usual_steps(requests)
    name = (
        slug(" ".join([word for word in content_words(phrase) if stem(word) in subject][:4]))
        or slug(steps[-1] if steps else "")
        or "routine"
    )
    occurrences = tuple(
        Occurrence(
            session=request.session,
            index=request.position,
            quote=verbatim(request.phrase),
            story=f"the user typed {code(request.phrase, 120)}, and the agent {request.outcome}.",
            cost=request.exploring,
        )
        for request in requests
    )
    short = len(subject) <= 4
    ran = {step.shape for request in requests for step in request.steps}
    led_to = [shape for shape in ran if any(shape in step for step in steps)]
    asked = () if short and steps and EDIT_STEP not in steps else (f"Do this: {code(phrase, 400)}",)
    plan: Plan = Procedure(
        name=name,
        description=f"This project's steps for the request '{plain(phrase, 200)}'. Use when the"
        " user asks for that.",
        steps=(*asked, *steps),
        why="The steps that the agent has really been taking are written down once, so it no longer"
        f" works them out each time, and they stay the same. It runs as `/{name}`.",
        command=not short,
    )
    follows_work = sum(request.position > 0 for request in requests) * 2 > len(requests)
    edits = usual_edits(requests)
    is_reminder = short and len(set(steps) - {EDIT_STEP}) == len(
        edits
    )  # It takes no commands to write down.
    if is_reminder:
        files = f" (in {listing([code(path) for path in edits])})" if edits else ""
        plan = Note(
            text=f"The user usually asks for this{files}: {code(phrase)}. Offer it before you say"
            " that a task is finished.",
            topic=f"{phrase} workflow",
            why="The agent counts it as part of the task, so the user need not remember to ask.",
        )
    prompt = Pattern(event="prompt", subject=request_pattern(requests))
    return Candidate(
        key=f"routine:{' '.join(sorted(subject))}",
        kind="workflow",
        title=f"The user keeps typing {code(phrase, 70)}",
        occurrences=occurrences,
        summary=f"The user asks for {code(phrase, 120)} by hand, session after session.",
        spent_on="looking around to work out what the request involves",
        root_cause="No skill or command holds this routine, so the user types it and the agent"
        " works out the steps afresh.",
        trigger="the user wants this done again",
        matcher=Matcher(
            hit=(prompt,),
            exposed=(_called(name),),
            unless=(_called(name, failed=False),),
        ),
        plans=(plan,),
        benign=None
        if not is_reminder or (follows_work and is_chore(subject))
        else "it leads to no steady set of steps",
        causes=frozenset(
            {
                f"routine:{' '.join(sorted(subject))}",
                *(f"step:{each}" for each in (*led_to, *edits)),
            }
        ),
        echo=is_reminder,
        portable=short,
        least_sessions=3,
    )


def _runs(session: Session) -> Iterator[_Run]:
    run: _Run = []
    for index, call, step in shell_steps(session):
        if (
            step.job == "lookup"
            or step.piped
            or step.drastic
            or call.outcome not in ("ok", "unknown")
        ):
            continue
        if run and index - run[-1][0] > _GAP:
            yield run
            run = []
        if not run or run[-1][1].shape != step.shape:
            run.append((index, step))
    yield run


def _is_own(step: Step) -> bool:
    """Whether a command belongs to this project's ways, and not to any day's editing."""
    return (
        (step.job not in (*CHECKS, "format") or "docker" in step.shape)
        and not _EVERYDAY.match(step.shape)
        and (" " in step.shape or "/" in step.core[0])
    )


def _sequence_candidate(
    shapes: tuple[str, ...], seen: dict[str, tuple[Session, _Run]]
) -> Candidate:
    occurrences = []
    for session, run in seen.values():
        ran = listing([code(local(step.text, session), 60) for _, step in run])
        occurrences.append(
            Occurrence(
                session=session,
                index=run[0][0],
                quote=verbatim_command(getattr(session.events[run[0][0]], "target", "")),
                story=f"the agent ran {ran}.",
                cost=tuple(dict.fromkeys(index for index, _ in run)),
            )
        )
    columns = zip(*([(each, step) for _, step in run] for each, run in seen.values()), strict=True)
    steps = tuple(describe_step(list(column)) for column in columns)
    own = [step.shape for _, step in next(iter(seen.values()))[1] if _is_own(step)]
    aim = max(own, key=lambda shape: (_AIM.search(shape) is not None, len(shape)))
    name = slug(aim.rpartition(" run ")[2]) or "routine"
    chain = " → ".join(shapes)
    plan = Procedure(
        name=name,
        description=f"Runs {plain(chain, 200)}. Use when these steps are needed together.",
        steps=steps,
        why=f"One `/{name}` runs the same steps in the same order, so none is forgotten or"
        " misspelt.",
        command=len(steps) <= 3,
    )
    used = _called(name)
    last = Pattern(event="call", kind="shell", subject=mentions(own[-1]))
    return Candidate(
        key=f"sequence:{chain}",
        kind="workflow",
        title=f"The same commands are run by hand: {code(chain, 90)}",
        occurrences=tuple(occurrences),
        summary=f"The agent puts together the same {len(shapes)} commands, in the same order.",
        spent_on="issuing these commands one by one",
        root_cause="No script, skill or command holds the sequence, so it is put together from"
        " memory each time.",
        trigger="this procedure is needed again",
        matcher=Matcher(hit=(last,), exposed=(used,), unless=(used,)),
        plans=(plan,),
        weight=0.6,
        causes=frozenset(
            f"{role}:{shape}" for shape in own for role in ("step", "prepares", "refused", "listed")
        ),
        echo=True,
        least_sessions=3 if len(own) < 3 else 2,
    )


def _sequences(corpus: Corpus) -> Iterator[Candidate]:
    seen: dict[tuple[str, ...], dict[str, tuple[Session, _Run]]] = defaultdict(dict)
    for session in corpus.sessions:
        for run in _runs(session):
            shapes = tuple(step.shape for _, step in run)
            own = [_is_own(step) for _, step in run]
            for start in range(len(run)):
                for end in range(start + 2, min(start + _LONGEST_RUN, len(run)) + 1):
                    if shapes[end - 1] in shapes[start : end - 1]:
                        break
                    if sum(own[start:end]) >= (1 if end - start > 2 else 2):
                        seen[shapes[start:end]].setdefault(session.id, (session, run[start:end]))
    taken: set[str] = set()
    for shapes in sorted(seen, key=lambda each: (-len(each) * (len(seen[each]) - 1), each)):
        run = next(iter(seen[shapes].values()))[1]
        special = {step.shape for _, step in run if _is_own(step)}
        if len(seen[shapes]) > 1 and taken.isdisjoint(special):
            taken |= special
            yield _sequence_candidate(shapes, seen[shapes])


def detect(corpus: Corpus) -> Iterator[Candidate]:
    for requests in repeated_requests(corpus):
        yield _request_candidate(requests)
    yield from _sequences(corpus)
