"""Replays a history in time order, giving each session the hints that the earlier ones prove.

- A hint is *right* if, within the agent's next 14 calls, one that succeeded did what it advised: a
  command with the same purpose, with the words that it added and without those that it removed; in
  its folder; or outside the sandbox. A hint that the agent never tried counts as wrong. As in the
  hook, a problem gets one hint in a session.
- A failure *was cured earlier* if a failure with the same message in an earlier session was
  followed by success without an edit or a bare retry, whether or not that proves anything.
- The lookup is not told how a command ended. It sees the lines of output that a digest keeps.
"""

import posixpath
from collections import Counter

from unreflected_daemon.agents.workspace import Workspace
from unreflected_daemon.app.analysis import Analysis
from unreflected_daemon.app.hints import remedies_of
from unreflected_daemon.evidence.commands import steps_of
from unreflected_daemon.evidence.failures import ASTRAY, SANDBOXED
from unreflected_daemon.evidence.observe import observe
from unreflected_daemon.evidence.timeline import Timeline
from unreflected_daemon.problems.failures import failure_problems
from unreflected_daemon.problems.signature import Record
from unreflected_daemon.recall.fitting import hints_for
from unreflected_daemon.recall.signs import recognised

ROOT = "/project"
WINDOW = 14
CURES = ("words", "first", "folder", "return", "sandbox")


def _does(hint, run):
    remedy, advised = hint.remedy, steps_of(hint.command)[-1]
    if remedy["way"] == "folder":
        return run.folder == remedy["folder"] and advised.purpose in ("cd", run.purpose)
    words, removed = set(run.words), set(remedy["old"]) - set(remedy["new"])
    is_changed = words >= set(remedy["new"]) and words.isdisjoint(removed)
    is_placed = run.unsandboxed or remedy["way"] != "sandbox"
    return run.purpose == advised.purpose and is_changed and is_placed


def _judged(hint, timeline, position):
    later = timeline.calls_after(position, WINDOW, past_prompts=True)
    shells = ((timeline.runs(n), call) for n, call in later if call.kind == "shell")
    outcomes = {call.outcome for runs, call in shells if any(_does(hint, run) for run in runs)}
    yield "hints"
    yield "right" if "ok" in outcomes else "wrong"
    if outcomes:
        yield from ["tried"] if "ok" in outcomes else ["tried", "tried in vain"]


def _message(observation):
    return next(key for key in observation.keys if key not in (ASTRAY, SANDBOXED))


def _session(session, failures, remedies, cured):
    """Yields the name of each count that a command adds to, and what it was."""
    timeline, given = Timeline(session), set()
    repeats = {each.position for each in failures if _message(each) in cured}
    for position, call in timeline.calls:
        if call.kind != "shell" or not timeline.runs(position):
            continue
        command = timeline.local(call.target)
        folder = posixpath.normpath(posixpath.join(ROOT, timeline.runs(position)[0].folder))
        hints = hints_for(recognised(remedies, command, call.output), command, folder, ROOT)
        if call.outcome == "ok":
            yield "successes", call
            yield from [("successes with a hint", call)] * bool(hints)
        if position in repeats:
            yield "cured earlier", call
            yield "cured earlier, with a hint" if hints else "cured earlier, without", call
        for hint in hints:
            if (hint.id, call.subagent) not in given:
                given.add((hint.id, call.subagent))
                yield from ((name, hint) for name in _judged(hint, timeline, position))


def events(sessions):
    """`sessions` are oldest first."""
    observed, cured = [], set()
    for session in sessions:
        problems = failure_problems(Record(observed))
        analysis = Analysis(Workspace(root=ROOT, agent_home=""), observed, problems)
        remedies = list(remedies_of(analysis))
        observed.append(observe(session))
        failures = [each for each in observed[-1].observations if each.sort == "failure"]
        yield from _session(session, failures, remedies, cured)
        cured |= {_message(each) for each in failures if each.episode.difference in CURES}


def counts(sessions):
    return Counter(name for name, _ in events(sessions))
