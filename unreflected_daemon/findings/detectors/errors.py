"""Recurring errors: failed calls, grouped by the line that names their cause."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator

from msgspec.structs import replace

from unreflected_daemon.findings.candidate import Candidate, Corpus, Occurrence, commonest, local
from unreflected_daemon.findings.errors.advice import advise
from unreflected_daemon.findings.errors.broadening import broadened
from unreflected_daemon.findings.errors.code_advice import explanations, names_something
from unreflected_daemon.findings.errors.diagnosis import culprit, diagnose
from unreflected_daemon.findings.errors.lesson import Advice, Case, attempt
from unreflected_daemon.findings.errors.recovery import Failure, Recovery, recovery_from
from unreflected_daemon.findings.errors.successes import Successes
from unreflected_daemon.findings.matcher import Matcher, Pattern, is_guarded
from unreflected_daemon.findings.shell import mentions
from unreflected_daemon.sessions.model import ToolCall
from unreflected_daemon.support.quoting import code, verbatim
from unreflected_daemon.support.text import plural

_PORTABLE = (
    "cured",
    "generic",
    "program",
    "usage",
    "glob",
    "edit",
    "hook",
    "access",
    "setting",
    "size",
    "service",
)
_BENIGN = {
    "harness": "the agent's own tool refused a slip in its use, which says nothing of the project",
    "transient": "a service was briefly overloaded, which no change to the project prevents",
    "conflict": "merge conflicts are an ordinary part of merging",
}
_PROBES = ("ls", "test", "which", "type", "stat", "find", "pgrep", "lsof", "diff", "cmp")


def _failures(corpus: Corpus, successes: Successes) -> Iterator[Failure]:
    for session in corpus.sessions:
        for position, call in enumerate(session.events):
            if (
                type(call) is ToolCall
                and call.failed
                and call.kind != "skill"
                and not is_guarded(call)
            ):
                for cause in diagnose(call, session, successes.also_print):
                    if (step := culprit(call, cause)) or call.kind != "shell":
                        yield Failure(session, position, call, cause, step)


def _story(failure: Failure, recovery: Recovery) -> str:
    session, _, call, cause, step = failure
    target = f" on {code(local(call.target, session), 80)}" if call.target else ""
    did = f"ran {code(attempt(failure), 90)}" if step else f"called {code(call.name)}{target}"
    hidden = " (a pipe hid the exit code)" if call.outcome == "masked" else ""
    worked, steps = code(recovery.text, 90), plural(len(recovery.cost), "step")
    then = {
        "instead": f"It then used {worked}, which worked.",
        "first": "It got past that by going back to the project's root."
        if recovery.text == "cd ."
        else f"It got past that with {worked}.",
        "edit": f"It took {steps}, ending in an edit of {worked}, to get past that.",
        "retry": f"A later try worked, after {steps}.",
        "none": "It did not get that same call to work afterwards.",
    }[recovery.how]
    return f"the agent {did} and got {code(local(cause.line, session), 140)}{hidden}. {then}"


def _matcher(cases: list[Case], advice: Advice, variant: str) -> Matcher:
    failure = cases[-1][0]
    cause = failure.cause
    shapes = {failure.step.shape for failure, _ in cases if failure.step}
    kinds = sorted({failure.call.kind for failure, _ in cases} - {"shell"})
    name = re.escape(cause.subject.rpartition("/")[2]).replace(r"\*", r"[^/]*")
    subject = f"{name}$" if cause.family in ("path", "size") else None
    hit = [
        Pattern(event="call", kind=kind, subject=subject, output=output, failed=True)
        for kind in kinds
        for output in [None if cause.family == "path" else cause.pattern]
    ]
    exposed = [Pattern(event="call", kind=kind, subject=subject) for kind in kinds]
    if shapes:
        only = mentions(variant) if variant else None
        hit += [
            Pattern(event="call", kind="shell", subject=only, output=output, failed=True)
            for output in dict.fromkeys(failure.cause.pattern for failure, _ in cases)
        ]
        shapes |= {advice.remedy.shape} - {"cd"} if advice.remedy else set()
        exposed += [
            Pattern(event="call", kind="shell", subject=mentions(each)) for each in sorted(shapes)
        ]
    # Once the agent knows better than to ask for a file, only its absence shows in a session.
    avoidable = cause.family in ("path", "size", "program", "script") and not advice.remedy
    return Matcher(hit=tuple(hit), exposed=() if avoidable else tuple(exposed))


def _is_probe(failure: Failure, recovery: Recovery) -> bool:
    step, family = failure.step, failure.cause.family
    if step is None:
        return family == "path" and recovery.how == "edit"  # looked before creating it
    if family in ("usage", "glob", "access", "service", "setting", "cured"):
        return False
    asks = step.job == "lookup" and (step.program in _PROBES or family not in ("path", "program"))
    return asks or "--version" in step.words or "2>/dev/null" in failure.call.target


def _doubt(cases: list[Case], advice: Advice) -> str | None:
    family = cases[-1][0].cause.family
    if family in _BENIGN:
        return _BENIGN[family]
    if all(_is_probe(*case) for case in cases):
        return "the agent was only checking, and the failure was its answer"
    explained = bool(explanations(cases))
    retried = sum(recovery.how == "retry" for _, recovery in cases) * 2 > len(cases)
    edited = sum(recovery.how == "edit" for _, recovery in cases) * 2 >= len(cases)
    sessions = len({failure.session.id for failure, _ in cases})
    specific = sessions > 2 and names_something(cases[-1][0].cause)
    in_progress = (
        family in ("test", "assertion")
        or (family == "compile" and not (explained and sessions > 2))
        or (family in ("exception", "generic") and edited and not explained and not specific)
    )
    step = cases[-1][0].step
    in_tests = family == "generic" and step is not None and step.job == "test"
    if (family == "unknown" and not advice.remedy) or (in_tests and not advice.plans):
        return "nothing shows that this line is the cause"
    if in_progress and not retried and not advice.remedy:
        return "it failed in the middle of a change, which is what tests and compilers are for"
    return None


def _hidden(cases: list[Case]) -> str:
    flagged = {failure.session.id for failure, _ in cases if failure.call.outcome == "failed"}
    hidden = {failure.session.id for failure, _ in cases} - flagged
    if not hidden:
        return ""
    return (
        f" On record, it was flagged as an error in {plural(len(flagged), 'session')}, and hidden"
        f" by a pipe in {len(hidden)} more."
    )


def _candidate(cases: list[Case], successes: Successes, variant: str = "") -> Candidate:
    cause = cases[-1][0].cause
    advice = advise(cases, successes)
    occurrences = tuple(
        Occurrence(
            session=failure.session,
            index=failure.position,
            quote=verbatim(failure.cause.line),
            in_result=True,
            story=_story(failure, recovery),
            cost=recovery.cost,
        )
        for failure, recovery in cases
    )
    tried = commonest(
        failure.step.shape if failure.step else failure.call.name for failure, _ in cases
    )
    known_cure = advice.remedy is not None and cause.family != "format"
    return Candidate(
        key=f"{cause.key} {variant}".strip(),
        kind="error",
        title=advice.title,
        occurrences=occurrences,
        summary=f"{advice.title}.{_hidden(cases)}",
        spent_on="the failed calls and on finding a way past them",
        root_cause=advice.root_cause,
        trigger=f"the agent reaches for {code(tried)} in a new session",
        matcher=_matcher(cases, advice, variant),
        plans=advice.plans,
        weight=1.2 if known_cure else 1.0 if advice.plans else 0.4,
        causes=advice.causes | {f"call:{each.session.id}:{each.index}" for each in occurrences},
        portable=cause.family in _PORTABLE
        and not advice.local
        and (cause.family not in ("cured", "generic") or cases[-1][1].how == "instead"),
        external=cause.family in ("service", "access", "timeout", "port", "generic"),
        benign=_doubt(cases, advice),
        least_sessions=3 if cause.family in ("lint", "timeout") and not known_cure else 2,
        notable_alone=known_cure and cause.family in ("program", "script", "usage", "setting"),
    )


def _variant(failure: Failure) -> str:
    """A message this general has as many causes as there are commands that print it."""
    general = failure.cause.family in ("generic", "timeout", "unknown") or (
        failure.cause.family == "exception" and failure.step and failure.step.job == "other"
    )
    if not general:
        return ""
    return failure.step.shape if failure.step else failure.call.name


def detect(corpus: Corpus) -> Iterator[Candidate]:
    successes = Successes(corpus.sessions)
    groups: dict[str, dict[str, list[Case]]] = defaultdict(lambda: defaultdict(list))
    cases = [(failure, recovery_from(failure)) for failure in _failures(corpus, successes)]
    for failure, recovery in broadened(cases):
        groups[failure.cause.key][_variant(failure)].append((failure, recovery))
    for variants in sorted(groups.values(), key=lambda each: -sum(map(len, each.values()))):
        parts = tuple(_candidate(some, successes, name) for name, some in variants.items())
        if len(parts) == 1:
            yield parts[0]
        else:
            occurrences = tuple(each for part in parts for each in part.occurrences)
            yield replace(parts[0], occurrences=occurrences, parts=parts)
