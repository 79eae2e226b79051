"""Ad-hoc decisions: one job done in conflicting ways, in the same folder."""

from __future__ import annotations

import posixpath
from collections import defaultdict
from collections.abc import Iterator

from unreflected_daemon.agents.workspace import Workspace, find_mention
from unreflected_daemon.findings.candidate import (
    Candidate,
    Corpus,
    Occurrence,
    count_sessions,
    local,
    shell_steps,
)
from unreflected_daemon.findings.drafts.plans import Guard, Note
from unreflected_daemon.findings.matcher import Matcher, Pattern
from unreflected_daemon.findings.shell import Step, mentions, starts_with
from unreflected_daemon.sessions.model import Session
from unreflected_daemon.support.quoting import code, slug, verbatim_command
from unreflected_daemon.support.text import listing, plural

# Programs that do one job, each with the files by which a project shows that it chose it.
_RIVALS: dict[str, dict[str, tuple[str, ...]]] = {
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
    "run Compose": {"docker-compose": (), "docker compose": ()},
    "format Python": {"black": (), "ruff format": ()},
}
_TESTS = "run the tests"
_SUITES = ("test", "pytest", "jest", "vitest", "unittest", "run", "tox", "phpunit", "rspec")
_WHOLE_SUITE = ((), ("./...",), (".",))
_LANGUAGES = {
    **dict.fromkeys(("npm", "pnpm", "yarn", "bun", "npx", "bunx", "jest", "vitest"), "js"),
    **dict.fromkeys(("pytest", "python", "python3", "uv", "poetry", "tox", "pipenv"), "py"),
    **dict.fromkeys(("mvn", "mvnw", "gradle", "gradlew"), "jvm"),
    "go": "go",
    "cargo": "rust",
}


def _ways(step: Step) -> Iterator[tuple[str, str]]:
    """The jobs that this command does, and the way in which it does each."""
    program = step.core[0] if step.core[0].startswith("./") else step.program.rstrip("3")
    if step.shape.endswith("-m pip install"):
        program = "pip"
    is_global = not {"-g", "--global", "tool"}.isdisjoint(step.core)
    for job, rivals in _RIVALS.items():
        named = (way for way in rivals if way == program or step.shape.startswith(f"{way} "))
        way = step.shape if step.shape in rivals else next(named, None)
        manages = step.job == "install" or ("JavaScript" in job and " run " in step.shape)
        if way and not is_global and (manages or "packages" not in job):
            yield job, way
    # `test:unit` and `test:e2e` are different jobs, not different ways.
    suite = step.shape.rpartition(" ")[2] in _SUITES
    if step.job == "test" and suite and step.operands in _WHOLE_SUITE:
        yield _TESTS, step.named.replace("npm run ", "npm ").replace("python3", "python")


def _uses(session: Session) -> Iterator[tuple[tuple[str, str], str, Occurrence]]:
    folder = "."
    for index, call, step in shell_steps(session):
        if step.program == "cd" and len(step.words) > 1:
            target = local(step.words[1].strip("\"'"), session)
            rooted = step.words[1].lstrip("\"'").startswith("/") or folder.endswith(target)
            folder = posixpath.normpath(target if rooted else posixpath.join(folder, target))
        elif call.outcome in ("ok", "unknown") and step.job != "lookup":
            here = local(call.inputs["workdir"], session) if "workdir" in call.inputs else folder
            elsewhere = not {"-C", "--cwd", "--dir", "--prefix", "--filter"}.isdisjoint(step.core)
            for job, way in () if elsewhere else _ways(step):
                story = f"the agent ran {code(local(step.text, session), 90)}."
                quote = verbatim_command(call.target)
                yield (
                    (job, here),
                    way,
                    Occurrence(session=session, index=index, quote=quote, story=story),
                )


def _winner(workspace: Workspace, job: str, ways: dict[str, list[Occurrence]]) -> tuple[str, str]:
    marked = [
        (way, f"the project has {code(name)}")
        for way in ways
        for name in _RIVALS.get(job, {}).get(way, ())
        if name in workspace.names
    ]
    documents = (*workspace.instructions, *workspace.docs)
    written = [
        (way, f"{code(workspace.shown(mention.document.path))} names it")
        for way in ways
        if (mention := find_mention(documents, (way,)))
    ]
    if len(marked) == 1 or len(written) == 1:
        return (marked if len(marked) == 1 else written)[0]
    usual = max(ways, key=lambda way: (count_sessions(ways[way]), ways[way][-1].at or 0))
    return usual, "it is the one most used; swap the names if you prefer another"


def _candidate(
    workspace: Workspace, job: str, folder: str, ways: dict[str, list[Occurrence]]
) -> Candidate:
    winner, reason = _winner(workspace, job, ways)
    losers = [way for way in ways if way != winner]
    where = "" if folder == "." else f" in {code(folder)}"
    text = f"To {job}{where}, use {code(winner)}, not {' or '.join(map(code, losers))}."
    note = Note(
        text=text,
        topic=f"commands {job}",
        why=f"The agent no longer has to choose. The draft picks {code(winner)} because {reason}.",
        said_by=((winner, losers[0]), (f"use {winner}",)),
    )
    refused = "|".join(starts_with(way.split()) for way in losers)
    guard = Guard(name=f"refuse-{slug(losers[0])}", pattern=refused, message=text)
    tally = [f"{code(way)} in {plural(count_sessions(ways[way]), 'session')}" for way in ways]
    sessions = [{each.session.id for each in occurrences} for occurrences in ways.values()]
    rare = sum(sorted(map(len, sessions))[:-1]) * 10 < len(set().union(*sessions))
    return Candidate(
        key=f"decision:{job}:{folder}",
        kind="decision",
        title=f"No settled way to {job}{where}: {' or '.join(map(code, ways))}",
        occurrences=tuple(each for occurrences in ways.values() for each in occurrences),
        summary=f"The agent uses {listing(tally)} to {job}{where}.",
        spent_on="choosing",
        root_cause="Nothing that the agent follows settles the choice, so each session makes it"
        " anew, and the ways can differ in what they install or run.",
        trigger=f"a session has to {job}",
        matcher=Matcher(
            hit=(Pattern(event="call", kind="shell", subject=refused),),
            exposed=(Pattern(event="call", kind="shell", subject=mentions(winner)),),
        ),
        plans=(note, guard) if folder == "." and job != _TESTS else (note,),
        weight=0.7 if "packages" in job else 0.4,
        causes=frozenset(f"avoid:{way}" for way in losers),
        benign="one way is all but the rule already" if rare else None,
    )


def detect(corpus: Corpus) -> Iterator[Candidate]:
    jobs: dict[tuple[str, str], dict[str, list[Occurrence]]] = defaultdict(
        lambda: defaultdict(list)
    )
    for session in corpus.sessions:
        for place, way, occurrence in _uses(session):
            jobs[place][way].append(occurrence)
    for (job, folder), ways in jobs.items():
        programs = {way.split()[0] for way in ways}
        languages = {_LANGUAGES[program] for program in programs if program in _LANGUAGES}
        told = any(
            len(programs & set(jobs.get((other, folder), ()))) > 1
            for other in _RIVALS
            if other != job
        )
        # A project in two languages rightly has two test commands.
        if len(ways) > 1 and not (job == _TESTS and (len(languages) > 1 or told)):
            yield _candidate(corpus.workspace, job, folder, ways)
