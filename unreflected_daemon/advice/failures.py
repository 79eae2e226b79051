"""What to say of a failure: one template for each kind of cure."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from msgspec.structs import replace

from unreflected_daemon.advice.proposal import Proposal
from unreflected_daemon.agents.drafts import Check, CodeChange, Draft, Guard, Note
from unreflected_daemon.evidence.episodes import named_in
from unreflected_daemon.evidence.failures import STRAY
from unreflected_daemon.evidence.masking import GAP, path_family, shared_wording
from unreflected_daemon.evidence.observation import Difference, Observation, Run, Words
from unreflected_daemon.problems.cures import opening, shared_opening, without_files
from unreflected_daemon.problems.problem import Cure, Problem, commonest, episodes, votes
from unreflected_daemon.support.quoting import code, command, slug
from unreflected_daemon.support.text import listing, plural

_LONG_COMMAND = 50  # characters; a longer one is mostly of one occasion
_LONGEST = 80  # of one that a rule gives whole; in a longer one the change is hard to spot
_QUOTED = 100
_KNOWS = "The agent reads this before it starts, so it need not learn it by failing."
_FORGETS = "Each session starts without what the last one found out."


class _Facts(NamedTuple):
    problem: Problem
    last: Observation  # the newest with the usual message
    failed: Run  # the usual one
    tried: str  # each of these is a code span
    error: str

    @property
    def symptom(self) -> str:
        is_family = self.last.label and self.last.about != "rule"
        return self.last.label if is_family else f"fails with {self.error}"

    @property
    def title(self) -> str:
        # A fault of the machine is the same whichever command meets it.
        purposes = {each.failed.purpose for each in episodes(self.problem.observations)}
        is_general = self.last.personal and (self.last.advice or self.last.label)
        subject = "A command" if is_general and len(purposes) > 1 else self.tried
        return f"{subject} {self.symptom}"


def _facts(problem: Problem) -> _Facts:
    runs = [episode.failed for episode in episodes(problem.observations)]
    purpose = commonest(run.purpose for run in runs)
    usual = [run for run in runs if run.purpose == purpose]
    words = without_files(shared_opening([run.words for run in usual]))
    tried = " ".join(words)
    if problem.cure and 0 < len(" ".join(problem.cure.wrong)) <= _LONG_COMMAND:
        tried = " ".join(problem.cure.wrong)
    elif problem.cure and any(step.purpose == purpose for step in problem.cure.steps):
        tried = " ".join(commonest(without_files(run.words) for run in usual))  # `x --check`
    elif usual[0].words[0] == purpose and usual[0].job in ("read", "search"):
        tried = f"{purpose} {path_family(usual[-1].words[1] or '.')}"
    elif len(tried) > _LONG_COMMAND or len(tried) < len(purpose):
        tried = purpose
    key = commonest(each.keys[0] for each in problem.observations)
    same = [each for each in problem.observations if each.keys[0] == key]
    varies = problem.name not in {each.keys[0] for each in problem.observations}
    texts = [each.text for each in (problem.observations if varies else same)]
    error = code(shared_wording(texts).partition(". ")[0], _QUOTED)
    return _Facts(problem, same[-1], usual[-1], code(tried), error)


def _proposal(facts: _Facts, cause: str, *drafts: Draft) -> Proposal:
    return Proposal(
        title=facts.title,
        cause=" ".join(filter(None, (facts.last.means, cause))),
        trigger=f"the agent reaches for {facts.tried} in a new session",
        drafts=drafts,
    )


def _seen(cure: Cure) -> str:
    return f"in {plural(cure.sessions, 'session')}"


def _without_flags(words: Words) -> str:
    return " ".join(word for word in words if word[0] != "-")


def _rewording_rule(facts: _Facts, cure: Cure) -> str:
    removed, added, reason = command(cure.removed), command(cure.added), f"fails with {facts.error}"
    name = code(facts.failed.purpose)
    if facts.last.advice:
        return facts.last.advice
    if facts.failed.job in ("read", "search", "lookup") and not facts.last.means:
        return f"{removed} does not exist; the file is at {added}."
    program = facts.failed.words[0]
    if not cure.added and program in cure.removed and named_in(facts.last.text, program):
        return f"Do not put {code(program)} before a command: it {reason}."
    if not cure.added and not any(word[0] == "-" or word == program for word in cure.removed):
        return f"Do not pass {removed} to {name}, which then {reason}."
    if cure.right and max(len(" ".join(each)) for each in (cure.wrong, cure.right)) <= _LONGEST:
        return f"Use {command(cure.right)}, not {command(cure.wrong)}, which {reason}."
    if cure.removed and cure.added:
        return f"With {name}, use {added}, not {removed}, which {reason}."
    if cure.added:
        return f"Run {name} with {added}; without that it {reason}."
    return f"Run {name} without {removed}; with that it {reason}."


def _rewording(facts: _Facts, cure: Cure) -> Proposal:
    text = _rewording_rule(facts, cure)
    # A program that is reached through the project's own runner is a fact about the project.
    personal = facts.last.personal and len(cure.added) <= len(cure.removed)
    personal &= not any("/" in word for word in cure.added)
    drafts: list[Draft] = [Note(text, f"commands {facts.failed.job}", _KNOWS, personal)]
    banned = opening(cure.wrong, cure.removed) if cure.wrong else ()
    guardable = banned and cure.right[: len(banned)] != banned and "=" not in cure.right[0]
    if guardable and facts.failed.job not in ("read", "search"):
        drafts.append(Guard(name=f"refuse-{slug(' '.join(banned))}", starts=banned, message=text))
    change = [f"with {command(cure.added)}"] * bool(cure.added)
    change += [f"without {command(cure.removed)}"] * bool(cure.removed)
    how = listing(change) or "once reworded"
    proposal = _proposal(facts, f"It worked {how} {_seen(cure)}. {_FORGETS}", *drafts)
    bare = _without_flags(cure.right)
    names_it = (bare, *(word for word in cure.added if word not in bare.split()))
    # A line that merely has a program's name in it does not say to use it.
    names_it += ("use",) * (names_it == (bare,) and " " not in bare)
    forbids = [(*cure.removed, facts.failed.words[0], no) for no in ("not", "never", "don't")]
    return replace(
        proposal,
        recommends=(cure.right,) * bool(cure.right),
        said_by=(*[names_it] * bool(cure.added and cure.right), *forbids * bool(cure.removed)),
        warns_of=banned,
    )


def _preparation(facts: _Facts, cure: Cure) -> Proposal:
    (step,) = cure.steps
    first = command(step.words) + " on the files you changed" * bool(cure.names)
    folder = step.folder if step.folder[0].isalnum() else ""
    if step.job == "format":
        text = f"After editing, run {first} before {facts.tried} or a commit: the check"
        text += f" {facts.symptom} otherwise."
    else:
        text = f"Run {first} before {facts.tried}, which otherwise fails with {facts.error}."
    drafts: list[Draft] = [Note(text, f"commands {step.job}", _KNOWS, folder=folder)]
    if step.job == "format" and not cure.names:
        drafts.append(Check("format-before-finishing", " ".join(step.words), folder))
    proposal = _proposal(facts, f"Running {first} cured it {_seen(cure)}. {_FORGETS}", *drafts)
    named = _without_flags(step.words)
    return replace(
        proposal,
        recommends=(step.words,),
        said_by=tuple((named, word) for word in ("before", "after", "always", "first")),
    )


def _other_folder(facts: _Facts, cure: Cure) -> Proposal:
    folder = "the project's root" if cure.names == (".",) else code(f"{cure.names[0]}/")
    text = f"Run {facts.tried} from {folder}; elsewhere it fails with {facts.error}."
    cause = f"It depends on the working directory, and worked from {folder} {_seen(cure)}."
    proposal = _proposal(facts, cause, Note(text, f"commands {facts.failed.job}", _KNOWS))
    return replace(proposal, said_by=((facts.failed.purpose, cure.names[0]),))


def _way_back(facts: _Facts, cure: Cure) -> Proposal:
    where = " or ".join(code(f"cd {name}") for name in cure.names)
    text = (
        f"The shell stays where the last `cd` left it, so paths from the project's root fail after"
        f" {where or 'a `cd`'}. Start such commands with `cd` to an"
        " absolute path."
    )
    return Proposal(
        title="Commands fail because an earlier `cd` changed the working directory",
        cause="The shell keeps its working directory between calls, and the agent writes paths as"
        f" if it did not. Run from the right folder, the same command worked {_seen(cure)}.",
        trigger="a session works in a subfolder",
        drafts=(Note(text, "commands shell", _KNOWS),),
        said_by=(("cd", "absolute"),),
    )


def _outside(facts: _Facts, cure: Cure) -> Proposal:
    failed = votes(
        (o.session, o.episode.failed.purpose) for o in facts.problem.observations if o.episode
    )
    usual = listing([code(purpose) for purpose, _ in failed.most_common(3)])
    names = listing([code(name) for name in cure.names])
    text = f"The sandbox stops {names}: ask to run {'them' if cure.names[1:] else 'it'} outside"
    text += " the sandbox from the start."
    return Proposal(
        title=f"Commands fail in the sandbox and work outside it, most often {usual}",
        cause=f"The same command failed in the agent's sandbox and worked outside it {_seen(cure)}."
        " The sandbox's settings could allow what it needs.",
        trigger="a command needs a path or a service outside the sandbox",
        drafts=(Note(text, "commands sandbox", _KNOWS, personal=True),) * bool(cure.names),
        without_fix="No one command was seen to need that twice, so a rule can name none.",
        said_by=tuple((name, "sandbox") for name in cure.names[:1]),
    )


def _range(facts: _Facts, cure: Cure) -> Proposal:
    file = path_family(facts.failed.words[1])
    text = f"{code(file)} is too large to read whole: search it, or read a range of lines."
    cause = f"Reading a part of it worked {_seen(cure)}."
    proposal = _proposal(facts, cause, Note(text, "files", _KNOWS))
    return replace(proposal, said_by=((file, "large"),))


def _indentation(facts: _Facts, cure: Cure) -> Proposal:
    text = (
        f"Files here are indented with tabs, and {facts.tried} often misses by a tab. Start the"
        " text to find at a line's first visible character, and keep it short."
    )
    why = "A short text with no indentation at its start leaves few tabs to miscount."
    cause = f"It miscounts tabs: the same lines were found at another depth {_seen(cure)}."
    proposal = _proposal(facts, cause, Note(text, "editing style", why))
    return replace(proposal, title=f"{facts.tried} misses its target in tab-indented files")


def _flaky(facts: _Facts, cure: Cure) -> Proposal:
    text = f"Make {facts.tried} pass every time: it fails by chance with {facts.error}."
    why = "A check that fails by chance costs a rerun each time, and hides real faults."
    cause = f"It is flaky: with nothing changed, a rerun passed {_seen(cure)}."
    return _proposal(facts, cause, CodeChange(".", text, why))


_TEMPLATES: dict[Difference, Callable[[_Facts, Cure], Proposal]] = {
    "words": _rewording,
    "first": _preparation,
    "folder": _other_folder,
    "return": _way_back,
    "sandbox": _outside,
    "range": _range,
    "indentation": _indentation,
    "nothing": _flaky,
}


def failure(problem: Problem) -> Proposal:
    facts = _facts(problem)
    if problem.cure:
        return _TEMPLATES[problem.cure.difference](facts, problem.cure)
    ended = [each for each in episodes(problem.observations) if each.difference == "edit"]
    files = listing([code(name) for name in dict.fromkeys(e.edited for e in ended if e.edited)][:3])
    if facts.last.about == "code" and 2 * len(ended) > len(problem.observations) and files:
        return _proposal(facts, f"It went away after edits to {files}.")
    lasting = f"It says so in each session, and no change ends it: {code(facts.last.quote)}."
    if facts.last.means or facts.last.about != "code":
        said = f"It gives the same reason each time: {code(facts.last.quote, 300)}."
        return _proposal(facts, "" if facts.last.means else said)
    mend = "Mend or silence it once, and a failing check will mean something again."
    return replace(_proposal(facts, lasting), without_fix=f"No session cured it. {mend}")


def stray(problem: Problem) -> Proposal:
    facts, folder = _facts(problem), problem.name.removeprefix(STRAY)
    name = code(f"{folder}/")
    text = (
        f"Keep {facts.tried} out of {name}: exclude that folder in the checker's settings, or have"
        " whatever fills it write outside the project."
    )
    why = "The check then sees only the project's own files, whatever has been left lying there."
    return Proposal(
        title=f"{facts.tried} fails on stray files under {name}",
        cause=f"The check searches {name} along with the sources. The files that it complains of"
        " differ each time, and no session edits anything there.",
        trigger=f"something is left in {name}",
        drafts=(CodeChange(folder, text, why),),
    )


def _rule(observations: list[Observation]) -> str:
    """A rule's name, with the checker's words where they say more."""
    label, said = (
        observations[-1].label,
        shared_wording(list({each.session: each.text for each in observations}.values())),
    )
    words = code(said.strip(f"{GAP} "), _QUOTED)
    if not label:
        return words
    return code(label) if label in said or len(said.split()) < 4 else f"{code(label)} ({words})"


def rules(problem: Problem) -> Proposal:
    facts = _facts(problem)
    counted = votes((each.session, each.keys[0]) for each in problem.observations)
    usual = [[o for o in problem.observations if o.keys[0] == k] for k, _ in counted.most_common(3)]
    named = listing([_rule(each) for each in usual])
    is_hook = facts.failed.job == "edit"
    checker = f"A hook on {facts.tried}" if is_hook else code(facts.failed.purpose)
    paths = [episode.failed.words[-1] for episode in episodes(problem.observations)]
    folder = "/".join(shared_opening([tuple(path.split("/")[:-1]) for path in paths]))
    where = f" under {code(f'{folder}/')}" if is_hook and folder else ""
    text = f"{checker} enforces {named}; write to that from the start."
    if is_hook:
        text = f"{checker} refuses a file{where} that breaks this rule: {named}"
    short = listing([code(each[-1].label) if each[-1].label else _rule(each) for each in usual])
    why = "The agent has the rule in mind while it writes, rather than hearing of it afterwards."
    return Proposal(
        title=f"{checker} keeps rejecting the agent's work: {short}",
        cause=f"It enforces {named}, and the agent hears of that only after it has written.",
        trigger="the agent writes something that the check covers",
        drafts=(Note(text, f"{facts.failed.purpose} conventions", why),) * bool(problem.cure),
        without_fix="No session got past it, so the fault may be older than the agent's changes.",
        said_by=((usual[0][-1].label or usual[0][-1].text.rstrip("."),),),
    )
