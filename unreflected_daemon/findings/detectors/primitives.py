"""Skills, commands and hooks that are missing, broken, or there but not used."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator

from unreflected_daemon.agents.workspace import Installed
from unreflected_daemon.findings.candidate import (
    Candidate,
    Corpus,
    Occurrence,
    calls_after,
    shell_steps,
)
from unreflected_daemon.findings.drafts.plans import CodeChange, Note, Plan, Procedure
from unreflected_daemon.findings.errors.masking import mask
from unreflected_daemon.findings.matcher import Matcher, Pattern
from unreflected_daemon.findings.model import PrimitiveUsage
from unreflected_daemon.findings.requests import Request, request_pattern, usual_steps
from unreflected_daemon.findings.shell import steps_of
from unreflected_daemon.sessions.model import Primitive, Prompt, Session, ToolCall
from unreflected_daemon.support.quoting import (
    code,
    plain,
    slug,
    verbatim,
    verbatim_command,
    without_home,
)
from unreflected_daemon.support.text import listing
from unreflected_daemon.support.words import stems

_UNKNOWN = re.compile(r"[Uu]nknown (?:skill|(?:slash )?command)|[Ss]kill .*not found")
_BUILT_IN = (
    "clear",
    "compact",
    "config",
    "cost",
    "exit",
    "help",
    "login",
    "model",
    "plan",
    "resume",
)
_COMMON_JOBS = ("lookup", "test", "lint", "types", "format")
_REQUEST_LENGTH = 200


def _bare(name: str) -> str:
    return name.lstrip("/").rpartition(":")[2]


def _used(session: Session) -> set[str]:
    return {
        _bare(event.name)
        for event in session.events
        if type(event) is Primitive and not event.error
    }


def _invoked(name: str, failed: bool | None) -> Pattern:
    return Pattern(event="primitive", subject=f"(?:^|[:/]){re.escape(name)}$", failed=failed)


def _fallback(request: Request) -> Request:
    """After an unknown slash command, the user says it in words, and the work follows that."""
    following = request.session.events[request.position + 1 :][:1]
    retyped = following and type(following[0]) is Prompt
    return request._replace(position=request.position + 1) if retyped else request


def _missing(name: str, requests: list[Request]) -> Candidate:
    steps = usual_steps(list(map(_fallback, requests)))
    by_agent = any(type(each.session.events[each.position]) is ToolCall for each in requests)
    caller = "agent" if by_agent else "user"
    occurrences = tuple(
        Occurrence(
            session=request.session,
            index=request.position,
            quote=verbatim(request.phrase),
            in_result=True,
            story=f"the {caller} called {code(name)} and got {code(request.phrase, 80)}."
            + (f" The agent then {request.outcome}." if request.calls else ""),
            cost=(request.position,) if by_agent else (),
        )
        for request in requests
    )
    plan: Plan = Note(
        text=f"There is no skill named {code(name)}; do not call it.",
        topic="skills workflow",
        why="The agent skips a call that cannot work. The sessions show no steady way in which it"
        " then does the job, so no skill is drafted.",
    )
    if steps and slug(name) == name:
        plan = Procedure(
            name=name,
            description=f"The usual steps for {plain(name)}. Use when the user asks for it.",
            steps=steps,
            why="The call that is already being made finds a skill, which holds the steps that the"
            " agent has been falling back on.",
        )
    key = f"routine:{' '.join(sorted(stems(name))) or name}"
    return Candidate(
        key=key,
        kind="primitive",
        title=f"The {caller} calls a {code(name)} skill that does not exist",
        occurrences=occurrences,
        summary=f"The {caller} expects a skill named {code(name)}, and the call fails.",
        spent_on="any calls to the skill that is not there",
        root_cause=f"No skill named {code(name)} was installed when it was called.",
        trigger=f"a request sounds like a job for {code(name)}",
        matcher=Matcher(hit=(_invoked(name, True),), exposed=(_invoked(name, None),)),
        plans=(plan,) if by_agent or isinstance(plan, Procedure) else (),
        causes=frozenset({key}),
        portable=True,
    )


def _did_by_hand(session: Session, subject: frozenset[str]) -> Occurrence | None:
    for index, event in enumerate(session.events):
        if type(event) is not Prompt or event.via not in ("typed", "queued"):
            continue
        calls = list(calls_after(session, index, 25))
        if calls and len(event.text) <= _REQUEST_LENGTH and subject <= stems(event.text):
            # A common word such as "review" also turns up in requests for something else.
            ran = (step.text for _, call in calls for step in steps_of(call.target))
            if len(stems(event.text)) <= len(subject) + 3 or any(subject <= stems(t) for t in ran):
                request = Request(session, index, event.text, subject)
                story = f"the user typed {code(event.text, 100)}, and the agent {request.outcome}."
                quote, cost = verbatim(event.text), request.exploring
                return Occurrence(session=session, index=index, quote=quote, story=story, cost=cost)
    return None


def _ran_its_steps(session: Session, shapes: set[str]) -> Occurrence | None:
    """Whatever words asked for it, the session ran the telling commands that it lists."""
    ran = (
        {
            step.shape: (index, call)
            for index, call, step in shell_steps(session)
            if step.shape in shapes
        }
        if sum(1 if shape.startswith("git ") else 2 for shape in shapes) > 3
        else {}
    )
    if not ran or len(ran) < len(shapes):
        return None
    index, call = next(iter(ran.values()))
    story = f"the agent ran {listing([code(shape) for shape in ran])} one by one."
    return Occurrence(
        session=session, index=index, quote=verbatim_command(call.target), story=story
    )


def _underused(corpus: Corpus, item: Installed, idle: list[Session]) -> Candidate | None:
    subject = stems(item.name)
    listed = (step for text in re.findall(r"`([^`\n]+)`", item.body) for step in steps_of(text))
    shapes = {step.shape for step in listed if " " in step.shape and step.job not in _COMMON_JOBS}
    seen = (_did_by_hand(each, subject) or _ran_its_steps(each, shapes) for each in idle if subject)
    found = tuple(filter(None, seen))
    if not found:
        return None
    path = code(corpus.workspace.shown(item.path))
    job = item.name.replace("-", " ").replace("_", " ")
    note = Note(
        text=f"For {code(job)} requests, use the {code(item.name)} {item.kind} ({path}) rather"
        " than working out the steps.",
        topic="skills commands workflow",
        why=f"The agent connects the request with the {item.kind} that was written for it.",
        said_by=((item.name, item.kind),),
    )
    used = _invoked(item.name, False)
    return Candidate(
        key=f"unused:{item.name}",
        kind="primitive",
        title=f"The {code(item.name)} {item.kind} exists, but its job is done by hand",
        occurrences=found,
        summary=f"{path} covers this request, yet these sessions never used it.",
        spent_on=f"working out what the {item.kind} already says",
        root_cause=f"Nothing leads from the user's words to {path}"
        + (
            f", whose description is {code(item.detail)}."
            if item.detail
            else ", which has no description."
        ),
        trigger="the user asks in plain words",
        matcher=Matcher(
            hit=(
                Pattern(
                    event="prompt",
                    subject=request_pattern(
                        [Request(each.session, each.index, each.quote, subject) for each in found]
                    ),
                ),
            ),
            exposed=(used,),
            unless=(used,),
        ),
        plans=(note,),
        causes=frozenset(
            {f"routine:{' '.join(sorted(subject))}", *(f"listed:{s}" for s in shapes)}
        ),
    )


def _broken_hook(corpus: Corpus, pattern: str, occurrences: list[Occurrence]) -> Candidate:
    event = occurrences[-1].event
    name, error = getattr(event, "name", ""), code(occurrences[-1].quote, 100)
    hooks = [each for each in corpus.workspace.installed if each.kind == "hook"]
    named = (each.path for each in hooks if each.detail in name or each.detail in error)
    plan = CodeChange(
        path=next(named, hooks[0].path if hooks else corpus.workspace.agent_path("settings.json")),
        text=f"Repair or remove the hook {plain(name)}, which fails with: {plain(error[1:-1])}",
        why="A hook that fails checks nothing, while everyone believes that it does.",
    )
    return Candidate(
        key=f"hook:{pattern}",
        kind="primitive",
        title=f"The hook {code(name, 50)} fails with {error}",
        occurrences=tuple(occurrences),
        summary=f"The hook {code(name, 50)} ends in an error.",
        spent_on="the failing hook",
        root_cause=f"The hook's own command fails with {error}. The transcripts show no more.",
        trigger="the hook fires",
        matcher=Matcher(
            hit=(Pattern(event="primitive", kind="hook", output=pattern, failed=True),)
        ),
        plans=(plan,),
        weight=0.8,
        portable=True,
    )


def _missing_skills(corpus: Corpus) -> dict[str, list[Request]]:
    missing: dict[str, list[Request]] = defaultdict(list)
    for session in corpus.sessions:
        for index, event in enumerate(session.events):
            if type(event) is ToolCall and event.kind == "skill":
                name, error = event.target, event.output
            elif type(event) is Primitive and event.kind == "command":
                name, error = event.name, event.error or ""
            else:
                continue
            if _UNKNOWN.search(error):
                missing[name].append(Request(session, index, verbatim(error), stems(name)))
    return missing


def usage(corpus: Corpus) -> PrimitiveUsage:
    used: Counter[str] = Counter()
    for session in corpus.sessions:
        events = (event for event in session.events if type(event) is Primitive)
        names = (without_home(event.name) for event in events if not event.error)
        used.update([name for name in dict.fromkeys(names) if name not in _BUILT_IN])
    called = set(map(_bare, used))
    # Agents do not record every rule that they load or hook that they run, so silence means little.
    callable_ = (
        each.name for each in corpus.workspace.installed if each.kind in ("skill", "command")
    )
    return PrimitiveUsage(
        used=dict(used.most_common()),
        unused=tuple(sorted(set(callable_) - called)),
        missing={
            name: len({request.session.id for request in requests})
            for name, requests in _missing_skills(corpus).items()
        },
    )


def detect(corpus: Corpus) -> Iterator[Candidate]:
    for name, requests in _missing_skills(corpus).items():
        yield _missing(name, requests)
    used = [(session, _used(session)) for session in corpus.attended]
    callable_ = {each.name: each for each in reversed(corpus.workspace.installed)}
    for item in callable_.values():
        idle = [session for session, names in used if item.name not in names]
        if item.kind in ("skill", "command") and (found := _underused(corpus, item, idle)):
            yield found
    broken: dict[str, list[Occurrence]] = defaultdict(list)
    for session in corpus.sessions:
        blocks = " ".join(call.output[:400] for call in session.calls if call.failed)
        for index, event in enumerate(session.events):
            if type(event) is not Primitive or event.kind != "hook":
                continue
            error = verbatim(event.error or "")
            if error[-60:] not in blocks:  # A hook that refuses a call is doing its job.
                story = f"the hook {code(event.name, 50)} failed with {code(error)}."
                seen = Occurrence(session=session, index=index, quote=error, story=story)
                broken[mask(error)].append(seen)
    for pattern, occurrences in broken.items():
        yield _broken_hook(corpus, pattern, occurrences)
