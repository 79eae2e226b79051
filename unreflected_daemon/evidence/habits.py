"""The agent's habits: checks it skips, tools it picks, skills it calls, and names it seeks."""

from __future__ import annotations

import re
from collections.abc import Iterator

from unreflected_daemon.evidence.commands import CHECKS, step_of, steps_of
from unreflected_daemon.evidence.masking import essence, masked
from unreflected_daemon.evidence.observation import Observation, Run
from unreflected_daemon.evidence.timeline import CHANGES, Timeline
from unreflected_daemon.sessions.model import Primitive, Prompt, ToolCall
from unreflected_daemon.support.quoting import verbatim, verbatim_command
from unreflected_daemon.support.words import stems

# Programs that do one job, each with the files by which a project shows that it chose it.
RIVALS: dict[str, dict[str, tuple[str, ...]]] = {
    "manage JavaScript packages": {
        "npm": ("package-lock.json",),
        "pnpm": ("pnpm-lock.yaml",),
        "yarn": ("yarn.lock",),
        "bun": ("bun.lock", "bun.lockb"),
    },
    "install Python packages": {
        "pip": (),
        "uv": ("uv.lock",),
        "poetry": ("poetry.lock",),
        "pipenv": ("Pipfile.lock",),
    },
    "run Maven": {"mvn": (), "./mvnw": ("mvnw",)},
    "run Gradle": {"gradle": (), "./gradlew": ("gradlew",)},
}
_ELSEWHERE = {"-g", "--global", "-C", "--cwd", "--dir", "--prefix", "--filter"}
_REMINDER = 200  # characters; a longer message is a new task
_SOON = 4  # calls
_UNKNOWN = re.compile(r"[Uu]nknown (?:skill|(?:slash )?command)|[Ss]kill .*not found")
_SEARCHERS = ("grep", "rg", "ag", "fd")


def _asks_for(prompt: Prompt, run: Run) -> bool:
    """Whether the message is about the check. In another language, that cannot be told."""
    named = stems(f"{run.purpose} {run.job}") - {"run"}
    return len(prompt.text) <= _REMINDER and not named.isdisjoint(stems(prompt.text))


def skipped_checks(timeline: Timeline) -> Iterator[Observation]:
    """Checks of changed files that ran only when the user asked, or failed after the commit."""
    checked: set[str] | None = None  # since the last change; None before the first
    prompt: tuple[int, Prompt] | None = None  # the last one, while nothing has changed since
    committed = False
    for position, event in enumerate(() if timeline.session.automated else timeline.events):
        runs = timeline.runs(position)
        if type(event) is Prompt:
            prompt = position, event
            steps = steps_of(event.text) if event.via == "shell" else ()
            runs = tuple(Run(step.words, step.purpose, step.job) for step in steps)
        elif type(event) is ToolCall and event.kind in CHANGES and not event.failed:
            checked, prompt, committed = set(), None, False
        failed = type(event) is ToolCall and event.failed
        for run in runs if checked is not None else ():
            assert checked is not None
            committed |= run.purpose == "git commit" and not failed
            if run.job not in CHECKS or run.purpose in checked:
                continue
            checked.add(run.purpose)
            facts = {"text": run.purpose, "keys": (skipped_key(run.purpose),), "answer": (run,)}
            if prompt and _asks_for(prompt[1], run):
                quote = verbatim(prompt[1].text)
                yield timeline.observe("skipped", prompt[0], quote, marked=failed, **facts)
                prompt = None
            elif committed and failed and type(event) is ToolCall and len(runs) == 1:
                quote = verbatim_command(event.target)
                yield timeline.observe("skipped", position, quote, marked=True, **facts)


def skipped_key(purpose: str) -> str:
    return f"skipped:{purpose}"


def choice_key(way: str, folder: str) -> str:
    return f"choice:{way}:{folder}"


def choices(timeline: Timeline) -> Iterator[Observation]:
    for position, call in timeline.calls:
        for run in timeline.runs(position) if call.kind == "shell" and not call.failed else ():
            step = step_of(run.words)
            way = step.core[0].rstrip("3")
            job = next((job for job, rivals in RIVALS.items() if way in rivals), None)
            decides = job and (run.job == "install" or job.startswith("run"))
            if job and decides and _ELSEWHERE.isdisjoint(run.words) and call.outcome != "rejected":
                quote, keys = verbatim_command(call.target), (choice_key(way, run.folder),)
                yield timeline.observe(
                    "choice", position, quote, text=way, label=job, keys=keys, answer=(run,)
                )


def missing_skills(timeline: Timeline) -> Iterator[Observation]:
    for position, event in enumerate(timeline.events):
        if type(event) is ToolCall and event.kind == "skill":
            name, error = event.target, event.output
        elif type(event) is Primitive and event.kind == "command":
            name, error = event.name, event.error or ""
        else:
            continue
        if _UNKNOWN.search(error):
            # After an unknown slash command, the user says it in words, and the work follows that.
            later = timeline.calls_after(position, 2 * _SOON, past_prompts=type(event) is Primitive)
            runs = (run for n, call in later if call.kind == "shell" for run in timeline.runs(n))
            yield timeline.observe(
                "missing",
                position,
                verbatim(error),
                text=name,
                keys=(f"missing:{name}",),
                cost=timeline.cost([position]),
                answer=tuple(dict.fromkeys(run for run in runs if run.job != "lookup")),
            )


def broken_hooks(timeline: Timeline) -> Iterator[Observation]:
    """A hook that refuses a call, or sends the agent back to work, is doing its job."""
    for position, event in enumerate(timeline.events):
        if type(event) is not Primitive or event.kind != "hook" or not event.error:
            continue
        error = verbatim(event.error)
        if re.search(r"non-blocking|not found|No such file|Traceback|Permission denied", error):
            text = essence(timeline.local(error.rpartition("status code: ")[2]))
            keys = (f"hook:{masked(text.rpartition(': ')[2])}",)
            yield timeline.observe("hook", position, error, text=text, label=event.name, keys=keys)


def _sought(run: Run, call: ToolCall) -> str:
    """The one name that a search asks for; a pattern of several is exploration."""
    pattern = call.target if call.kind == "search" else ""
    if run.purpose in _SEARCHERS:
        pattern = next(iter(step_of(run.words).operands), "").strip("\"'")
    return pattern if re.fullmatch(r"\w{6,}", pattern) else ""


def searches(timeline: Timeline) -> Iterator[Observation]:
    for position, call in timeline.calls:
        name = next((_sought(run, call) for run in timeline.runs(position)), "")
        following = timeline.calls_after(position, _SOON) if name else ()
        read = next((n for n, other in following if other.kind == "read"), None)
        if read is not None and (path := timeline.runs(read)[0].words[1])[:1] not in "/~":
            yield timeline.observe(
                "search",
                position,
                name,
                text=path,
                keys=(f"search:{name}:{path}",),
                cost=timeline.cost([position]),
            )
