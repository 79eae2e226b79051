"""The agent's habits: checks it skips, tools it picks, skills it calls, and names it seeks."""

from __future__ import annotations

import re
from collections.abc import Iterator

from unreflected_daemon.evidence.commands import CHECKS, step_of, steps_of
from unreflected_daemon.evidence.masking import essence, masked
from unreflected_daemon.evidence.observation import Observation, Run
from unreflected_daemon.evidence.timeline import CHANGES, Timeline
from unreflected_daemon.sessions.model import Primitive, Prompt, Reply, ToolCall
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
_SOON = 4  # calls; what comes later may have another reason
_UNKNOWN = re.compile(r"[Uu]nknown (?:skill|(?:slash )?command)|[Ss]kill .*not found")
_ADMITS = re.compile(r"\bI (?:should have|forgot to) ru?n[^\n]*")
_BREAKS_DOWN = re.compile(r"non-blocking|(?:command|:) not found|: No such file|^Traceback")
_SEARCHERS = ("grep", "rg", "ag", "fd")


def _asks_for(prompt: Prompt, run: Run) -> bool:
    named = stems(f"{run.purpose} {run.job}") - {"run"}
    return not named.isdisjoint(stems(prompt.text))


def _first_checks(timeline: Timeline) -> Iterator[tuple[int, int, Run]]:
    """Each check's first run since the last change, with that change's position and its own."""
    checked, changed = set[str](), None
    for position, event in enumerate(timeline.events):
        runs = timeline.runs(position)
        if type(event) is Prompt and event.via == "shell":
            runs = tuple(Run(step.words, step.purpose, step.job) for step in steps_of(event.text))
        elif type(event) is ToolCall and event.kind in CHANGES and not event.failed:
            checked, changed = set(), position
        for run in runs:
            if changed is not None and run.job in CHECKS and run.purpose not in checked:
                checked.add(run.purpose)
                yield changed, position, run


def _reminder(timeline: Timeline, changed: int, position: int, run: Run) -> tuple[int, str] | None:
    """The words that show that the agent had finished without this check."""
    event = timeline.events[position]
    failed = type(event) is ToolCall and event.failed
    for at in range(position, max(changed, position - 3 * _SOON), -1):
        said = timeline.events[at]
        if type(said) is Prompt:
            # A check that fails straight after a message is what it was about, in any language.
            is_about = _asks_for(said, run) or (failed and position - at <= _SOON)
            return (at, said.text) if is_about and len(said.text) <= _REMINDER else None
        if type(said) is Reply and (found := _ADMITS.search(said.text)) and position - at <= 1:
            return at, found[0]
    return None


def skipped_checks(timeline: Timeline) -> Iterator[Observation]:
    """Checks of changed files that ran only once the user asked, or the agent owned up."""
    told = set[int]()
    for changed, position, run in () if timeline.session.automated else _first_checks(timeline):
        reminder = _reminder(timeline, changed, position, run)
        if reminder and reminder[0] not in told:
            told.add(reminder[0])
            yield timeline.observe(
                "skipped",
                reminder[0],
                verbatim(reminder[1]),
                text=run.purpose,
                keys=(skipped_key(run.purpose),),
                answer=(run,),
                marked=getattr(timeline.events[position], "failed", False),
            )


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
        if _BREAKS_DOWN.search(error):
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
