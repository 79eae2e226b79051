"""What to say of the problems that are no failed command."""

from __future__ import annotations

import posixpath
import re

from unreflected_daemon.advice.proposal import Proposal
from unreflected_daemon.agents.drafts import Check, CodeChange, Draft, Guard, Note, Procedure
from unreflected_daemon.evidence.observation import Run
from unreflected_daemon.problems import lessons
from unreflected_daemon.problems.problem import HABIT, Problem, commonest
from unreflected_daemon.support.quoting import code, command, inert_prose, slug
from unreflected_daemon.support.text import listing, plural, shorten
from unreflected_daemon.support.words import content_words, stems

_READ_FIRST = "The agent reads this at the start of every session, "
# How a complaint opens and ends, which is no part of the instruction in it.
_EXASPERATION = re.compile(
    r"^(?:\W*(?:no+|nope|again|please|pls|hey|wait|i (?:already )?told you(?: before)?)\b)+\W*"
    r"|,? (?:please|pls|again)\W*$",
    re.I,
)
_PROSE = (".md", ".mdx", ".rst", ".txt", ".adoc")
# The steps whose arguments always vary, and that need none to be understood.
_SELF_EVIDENT = {
    "git add": "Stage the files that belong to this change with `git add`.",
    "git commit": "Commit with `git commit`, in the style of the messages in `git log`.",
    "git push": "Push the branch with `git push`.",
}


def correction(problem: Problem) -> Proposal:
    given = problem.cure.names if problem.cure else (problem.observations[-1].text,)
    # The wording with least in it that the others lack is the one with least of its occasion.
    terms = [stems(text) for text in given]
    usual = max(
        given, key=lambda text: sum(len(stems(text) & t) / len(stems(text) | t) for t in terms)
    )
    said = _EXASPERATION.sub("", usual).rstrip(".!。！ ")
    text = inert_prose(said[:1].upper() + said[1:]) + ("." if said.isascii() else "")
    why = _READ_FIRST + "so you need not say it again."
    return Proposal(
        title=f"You {'keep telling' if len(problem.sessions) > 1 else 'told'} the agent: "
        + code(usual, 100),
        cause="An instruction that is given in a conversation ends with it.",
        trigger="a new session meets the same choice",
        drafts=(Note(text, said, why),) * bool(problem.cure),
        said_by=(tuple(content_words(said)),),
    )


def _step(run: Run) -> str | None:
    if run.purpose in _SELF_EVIDENT or not run.words or run.job == "edit":
        return _SELF_EVIDENT.get(run.purpose)
    return f"Run {command(run.words)}{f' in {code(run.folder)}' * (run.folder != '.')}."


def _procedure(name: str, asked: str, runs: tuple[Run, ...], *, typed: bool) -> tuple[Draft, ...]:
    steps = tuple(filter(None, map(_step, runs)))
    if not name or len(steps) < max(len(runs), 2 if typed else 1):
        return ()
    description = f"Use when the user asks to {asked}."
    why = "These are the steps that the agent took each time, so it need not work them out."
    return (Procedure(name, description, steps, why, command=typed),)


def _exact(runs: tuple[Run, ...]) -> tuple[tuple[str, ...], ...]:
    return tuple(
        r.words for r in runs if r.words and r.job != "edit" and r.purpose not in _SELF_EVIDENT
    )


def _standing_order(problem: Problem, asked: str, own: list[Run]) -> tuple[Draft, ...]:
    """What is asked for after the work is done is part of the work."""
    files = [run.words[1] for run in own if run.job == "edit"]
    commands = [command(words) for words in _exact(tuple(own))]
    late = [each for each in problem.observations if each.follow_up]
    if 3 * len(late) < 2 * len(problem.observations) or len(files) + len(commands) != 1:
        return ()
    verb, *rest = asked.split()
    if files and stems(" ".join(rest)) & stems(posixpath.basename(files[0])):
        deed = f"{verb} {code(files[0])}"
    else:
        deed = f"{inert_prose(asked)} {f'in {code(files[0])}' if files else f'with {commands[0]}'}"
    commits = problem.cure and any(run.purpose == "git commit" for run in problem.cure.steps)
    text = f"Before you {'commit' if commits else 'finish'} a change"
    text += f", {deed} without being asked{', if the change bears on it' * len(files)}."
    if files and not files[0].lower().endswith(_PROSE):  # whether code changes is the user's to say
        text = f"When a whole piece of work is finished, offer to {deed}."
    return (Note(text, "workflow commit", _READ_FIRST + "so you need not ask each time."),)


def request(problem: Problem) -> Proposal:
    asked = commonest(sorted((each.text.lower() for each in problem.observations), key=len))
    cure = problem.cure
    steps = cure.steps if cure else ()
    own = [
        run
        for run in steps
        if cure and {run.purpose, f"edit {''.join(run.words[1:2])}"} & set(cure.names)
    ]
    done = [
        f"edits {code(r.words[1])}" if r.job == "edit" else f"runs {code(r.purpose)}" for r in own
    ]
    drafts = _standing_order(problem, asked, own) if asked.isascii() else ()
    return Proposal(
        title=f"You keep asking: {code(asked, 80)}",
        cause=f"Each time, the agent {listing(done)}. " * bool(done)
        + "The agent does not do this unasked, so you type the request again.",
        trigger="the same need comes up",
        drafts=drafts or _procedure(slug(asked), asked, steps if own else (), typed=True),
        without_fix="The steps differ from one time to the next, so no procedure is proven. A"
        " command that holds your own words would spare the typing.",
        recommends=_exact(tuple(own) if drafts else steps),
        said_by=tuple(
            (posixpath.basename(r.words[1]), asked.split()[0]) for r in own if r.job == "edit"
        ),
    )


def bypassed(problem: Problem) -> Proposal:
    name = problem.cure.names[0] if problem.cure else ""
    asked = commonest(each.text.lower() for each in problem.observations)
    text = f"When asked to {code(asked, 60)}, use the {code(name)} skill."
    return Proposal(
        title=f"The {code(name)} skill exists, but its job is done by hand",
        cause=f"Nothing leads the agent from your words to {code(name)}.",
        trigger="you ask in plain words",
        drafts=(Note(text, "skills workflow", _READ_FIRST + "so it finds the skill."),),
        said_by=((name, "skill"), (f"/{name}",)),
    )


def missing(problem: Problem) -> Proposal:
    calls = [each for each in problem.observations if each.sort == "missing"]
    name, steps = calls[0].text, problem.cure.steps if problem.cure else ()
    asked = len({each.session for each in problem.observations if each.sort == "request"})
    drafts = _procedure(name * (slug(name) == name), name.replace("-", " "), steps, typed=False)
    if not drafts and not asked and any(each.cost.steps for each in calls):
        text = f"There is no skill named {code(name)}; do not call it."
        drafts = (Note(text, "skills", _READ_FIRST + "so it skips a call that cannot work."),)
    called = plural(len({each.session for each in calls}), "session")
    return Proposal(
        title=f"{f'You keep asking for {code(name)}, and the' if asked else 'The'} {code(name)}"
        " skill does not exist",
        cause=f"A skill named {code(name)} was called in {called}, and none is installed."
        + f" You asked for it in plain words in {asked}." * bool(asked),
        trigger=f"a request sounds like a job for {code(name)}",
        drafts=drafts,
        recommends=_exact(steps) if drafts and isinstance(drafts[0], Procedure) else (),
    )


def skipped(problem: Problem) -> Proposal:
    name, drafts = problem.observations[-1].text, list[Draft]()
    for step in problem.cure.steps if problem.cure else ():
        folder = step.folder if step.folder[0].isalnum() else ""
        where = f" in {code(folder)}" if folder else ""
        text = f"Run {command(step.words)}{where} before you say that a change is done."
        why = _READ_FIRST + "so the check runs before you have to ask."
        drafts += [Note(text, f"{step.job} checks", why, folder=folder)]
        drafts += [Check(f"check-{slug(name)}", " ".join(step.words), folder)]
    failed = len({each.session for each in problem.observations if each.marked})
    usual = len(problem.sessions) > HABIT and problem.share >= 0.5  # more often than not
    return Proposal(
        title=f"The agent finishes without running {code(name)}",
        cause=f"Nothing makes it run {code(name)} on its own changes."
        + f" When that was run, it failed in {plural(failed, 'session')}." * bool(failed),
        trigger="the agent changes files",
        drafts=tuple(reversed(drafts) if usual else drafts),
        recommends=tuple(step.words for step in problem.cure.steps) if problem.cure else (),
        said_by=tuple((name, word) for word in ("before", "after", "always")),
    )


def choice(problem: Problem) -> Proposal:
    winner, *proof = problem.cure.names if problem.cure else ("",)
    losers = list(dict.fromkeys(each.text for each in problem.observations))
    job, others = problem.observations[0].label, " or ".join(map(code, losers))
    drafts: tuple[Draft, ...] = ()
    if proof:
        text = f"To {job}, use {code(winner)}, not {others}: the project has {code(proof[0])}."
        words = problem.observations[0].answer[0].words[:2]
        drafts = (
            Note(text, "commands", _READ_FIRST + "so it no longer has to choose."),
            Guard(name=f"refuse-{slug(losers[0])}", starts=words, message=text),
        )
    return Proposal(
        title=f"No settled way to {job}: {code(winner)} or {others}",
        cause="Nothing that the agent follows settles the choice, so each session makes it anew,"
        " and the tools differ in what they install or run.",
        trigger=f"a session has to {job}",
        drafts=drafts,
        without_fix="No lock file shows which the project means, so the choice is yours.",
        said_by=((winner, losers[0]), (f"use {winner}",)),
    )


def hook(problem: Problem) -> Proposal:
    last = problem.observations[-1]
    name, error = code(last.label, 50), code(last.text, 120)
    text = f"Repair or remove the hook {name}, which fails with {error}."
    why = "A hook that fails does nothing, while everyone believes that it does."
    return Proposal(
        title=f"A hook keeps failing with {error}",
        cause=f"The hook {name} breaks down, and the agent carries on without it.",
        trigger="the hook fires",
        drafts=(CodeChange(".", text, why),),
    )


def pointer(problem: Problem) -> Proposal:
    path = problem.observations[-1].text
    text = f"Read {code(path)} before you change anything."
    return Proposal(
        title=f"The agent reads {code(path)} only when you point to it",
        cause=f"Nothing that the agent loads leads to {code(path)}, so it starts without it.",
        trigger="the agent changes files",
        drafts=(Note(text, "documentation", _READ_FIRST + "so it knows where the rules are."),),
        said_by=((posixpath.basename(path),),),
    )


def search(problem: Problem) -> Proposal:
    name, path = problem.observations[-1].quote, problem.observations[-1].text
    text = f"For {code(name)}, start in {code(path)}."
    return Proposal(
        title=f"The agent keeps searching for {code(name)}, and then opens {code(path)}",
        cause="What one session finds is gone in the next.",
        trigger=f"a task touches {code(name)}",
        drafts=(Note(text, "structure layout", _READ_FIRST + "so it goes straight to the file."),),
        said_by=((path,),),
    )


def note(problem: Problem) -> Proposal:
    last = lessons.statement(problem.observations)
    why = "An agent loads its instruction file in every session, and does not load old logs."
    draft = Note(inert_prose(last.text), f"{last.means}s", why, last.personal)
    doubt = " (the logs disagree; this is the newest)" * problem.contested
    return Proposal(
        title=f"{last.means.capitalize()}{doubt}: {shorten(last.text, 160)}",
        cause="It is written in the logs, and not in the agents' instruction files.",
        trigger="a session starts without it",
        drafts=() if lessons.is_open(problem) else (draft,),
        without_fix="It is still open, so there is no rule to write down.",
        said_by=(tuple(content_words(last.text)),),
    )
