"""From a failure to the later success with the same purpose, and the difference between them."""

from __future__ import annotations

import os.path
import posixpath
import re

from msgspec.structs import replace

from unreflected_daemon.evidence.commands import CHECKS, HOOKED, step_of
from unreflected_daemon.evidence.masking import mark
from unreflected_daemon.evidence.messages import Message
from unreflected_daemon.evidence.observation import Difference, Episode, Run, Words
from unreflected_daemon.evidence.timeline import CHANGES, Timeline
from unreflected_daemon.sessions.model import Reply, ToolCall
from unreflected_daemon.support.text import shorten

_WINDOW = 14  # calls; what succeeds later than that belongs to other work
_LONG_WORD = 40  # characters; of two such words, only the part that differs is told
_SAID = 240
_LOOKS = (" list", " ls", " show", " status", " describe", " whoami", " info", " logs", " help")


def named_in(message: str, word: str) -> bool:
    """Whether the message blames this word: `-A` in `illegal option -- A`."""
    bare = word.partition("=")[0].strip("\"'-")
    if not bare or bare not in message:  # spares compiling a pattern
        return False
    return re.search(rf"(?<![\w.]){re.escape(bare)}(?![\w/])", message) is not None


def culprit(runs: tuple[Run, ...], message: Message) -> Run:
    """Which command of a line such as `cd web && make | tail` the message belongs to."""

    def blame(run: Run) -> tuple[int, ...]:
        program = posixpath.basename(run.words[0])
        # A shell names `cd` whenever that fails; the folder's name is in other messages too.
        blamable = message.about in ("setup", "unknown") and run.purpose != "cd"
        words = run.words[:6] if blamable else ()
        return (
            f"{program}:" in message.line or message.line.endswith(f": {program}"),
            sum(named_in(message.line, word) for word in words if len(word) > 1),
            any(word.startswith(f"{message.text.rpartition(' ')[2]}/") for word in run.words),
            run.job in ("lint", "format") and bool(message.label),
            run.job in CHECKS,
            run.purpose in HOOKED,
            run.job != "lookup" and program not in ("source", ".", "export"),
            run.purpose != "cd",
        )

    return max(runs, key=blame)


def _same_purpose(failed: Run, other: Run, message: str) -> bool:
    if other.job == "format" != failed.job:
        return False  # it mends what the other checks
    if other.words[1:][-len(failed.words) :] == failed.words:
        return True  # the very same, through another program
    if failed.purpose == other.purpose:
        files = {posixpath.basename(word) for word in failed.words[1:] if word[0] != "-"}
        flags = any(word[0] == "-" and named_in(message, word) for word in failed.words)
        same_files = not files.isdisjoint(map(posixpath.basename, other.words[1:]))
        return failed.job != "lookup" or flags or same_files or failed.words == other.words
    if failed.job != other.job or failed.job == "vcs":
        return False
    if failed.job == "lookup":  # another program in place of one that is missing
        absent = "not found" in message and named_in(message, failed.words[0])
        return absent and not set(step_of(failed.words).operands).isdisjoint(other.words)
    if failed.job != "other":
        return True
    # Another program for the same arguments, or a like name for an operation that was refused.
    one, two = (run.purpose.split() for run in (failed, other))
    if one[0] == two[0]:
        parts = [set(re.findall(r"[a-z]{3,}", names[-1])) for names in (one, two)]
        return named_in(message, one[-1]) and not parts[0].isdisjoint(parts[1])
    arguments = failed.words[1:]
    return two[0].startswith(one[0]) or other.words[-len(arguments) :] == arguments


def _differing(failed: Words, worked: Words) -> tuple[Words, Words]:
    removed = tuple(word for word in failed if word not in worked)
    added = tuple(word for word in worked if word not in failed)
    if len(removed) == len(added) == 1 and min(len(removed[0]), len(added[0])) > _LONG_WORD:
        pair = [removed[0], added[0]]
        pair = [word[len(os.path.commonprefix(pair)) :][::-1] for word in pair]
        old, new = (word[len(os.path.commonprefix(pair)) :][::-1].strip() for word in pair)
        return (old,) * bool(old), (new,) * bool(new)
    return removed, added


def _may_prepare(run: Run, failed: Run) -> bool:
    """Looking and checking change nothing, and git changes only what git and its hosts see."""
    if run.job == "vcs":
        return failed.job == "vcs"
    return run.job not in ("lookup", "test", "lint", "types") and not run.purpose.endswith(_LOOKS)


class _Search:
    """Walks the calls after a failed command."""

    def __init__(self, timeline: Timeline, position: int, failed: Run, message: Message) -> None:
        self._timeline, self._position, self._message = timeline, position, message
        runs = timeline.runs(position)
        self._tried = {run.words for run in runs}
        self._lost = failed.purpose == "cd"
        # Where `cd` itself failed, the purpose is that of the command that it led to.
        self._aim = next(iter(runs[runs.index(failed) + 1 :]), failed) if self._lost else failed
        self._episode = Episode(failed)
        self._between: list[int] = []
        self._scripted = False
        self.spent = [position]

    def run(self) -> Episode:
        for position, call in self._timeline.calls_after(
            self._position, _WINDOW, past_prompts=True
        ):
            if call.kind in CHANGES and not call.failed:
                self._note_edit(position)
            elif call.kind == "shell" and (ended := self._follow(position, call)):
                if ended.difference == "edit" and not self._message.personal:
                    self.spent += self._between
                return ended
            self._between.append(position)
        return replace(self._episode, prepared=())

    def _note_edit(self, position: int) -> None:
        before = self._timeline.events[position - 1]
        said = shorten(before.text, _SAID) if type(before) is Reply else self._episode.said
        edited = self._timeline.runs(position)[0].words[1]
        self._episode = replace(self._episode, edited=edited, said=said)

    def _follow(self, position: int, call: ToolCall) -> Episode | None:
        failure = mark(self._message.line)
        is_gone = failure not in map(mark, call.output.split("\n"))
        passed = call.outcome == "ok" and is_gone
        for run in self._timeline.runs(position):
            if _same_purpose(self._aim, run, self._message.text):
                # Tests that only start outside the sandbox may then fail for reasons of their own.
                freed = run.unsandboxed and not self._aim.unsandboxed and call.failed and is_gone
                if passed or (freed and self._message.about in ("setup", "service")):
                    return self._ended(run)
                self.spent.append(position)
            elif step_of(run.words).is_script:
                self._scripted = True
            elif passed and run.words not in self._tried and _may_prepare(run, self._aim):
                self._episode = replace(self._episode, prepared=(*self._episode.prepared, run))
                # A formatter makes its check pass, whether or not the agent then runs that again.
                if run.job == "format" and self._aim.job != "format" and self._message.label:
                    self.spent.append(position)
                    return self._ended(self._aim)
        return None

    def _moves(self) -> list[str]:
        """Where earlier commands of the session took the shell."""
        earlier = (n for n, _ in self._timeline.calls if n < self._position)
        return [r.words[-1] for n in earlier for r in self._timeline.runs(n) if r.purpose == "cd"]

    def _place_difference(self, episode: Episode, worked: Run) -> Difference | None:
        failed, moves = self._aim, self._moves()
        if self._lost:
            return "return" if moves else "folder"
        # The path starts with the folder that the shell is already in.
        twice = moves and any(word.startswith(f"{moves[-1]}/") for word in failed.words)
        if twice and moves[-1] in self._message.line and self._message.about == "setup":
            return "return"
        if worked.folder == failed.folder or episode.removed:
            return None
        chosen = any(run.purpose == "cd" for run in self._timeline.runs(self._position))
        astray = moves and not chosen and (failed.folder != "." or worked.folder == ".")
        return "return" if astray else "folder"

    def _ended(self, worked: Run) -> Episode:
        removed, added = _differing(self._aim.words, worked.words)
        episode = replace(self._episode, worked=worked, removed=removed, added=added)
        return replace(episode, difference=self._difference(episode, worked))

    def _difference(self, episode: Episode, worked: Run) -> Difference:
        failed, reworded = self._aim, bool(episode.removed or episode.added)
        changed = episode.edited or self._scripted
        if changed and not (reworded and self._message.about == "setup"):
            return "edit"
        if worked.unsandboxed and not failed.unsandboxed:
            return "sandbox"
        if difference := self._place_difference(episode, worked):
            return difference
        if episode.removed or (reworded and not episode.prepared):
            return "words"
        return "first" if episode.prepared else "nothing"


def _indentation_differs(failed: ToolCall, worked: ToolCall) -> bool:
    old, new = failed.inputs.get("old", ""), worked.inputs.get("old", "")
    lines = {line.strip(): line for line in old.split("\n")[:-1] or [old] if "\t" in line}
    return any(lines.get(line.strip(), line) != line for line in new.split("\n") if line.strip())


def _after_tool(timeline: Timeline, position: int, call: ToolCall) -> tuple[Episode, list[int]]:
    failed, spent = timeline.runs(position)[0], [position]
    name = posixpath.basename(failed.words[1])
    for later, other in timeline.calls_after(position, _WINDOW):
        if not name or name not in other.inputs.get("path", other.target):
            continue
        if other.name != call.name or other.outcome != "ok":
            spent.append(later)
            continue
        worked = timeline.runs(later)[0]
        removed, added = _differing(failed.words, worked.words)
        differences: dict[Difference, bool] = {
            "words": bool(added),
            "range": "range" in other.inputs and other.inputs["range"] != call.inputs.get("range"),
            "indentation": _indentation_differs(call, other),
            "edit": other.inputs != call.inputs,
            "nothing": True,
        }
        difference = next(each for each, shows in differences.items() if shows)
        return Episode(failed, False, worked, difference, removed, added), spent
    return Episode(failed), [position]


def episode_of(timeline: Timeline, position: int, message: Message) -> tuple[Episode, list[int]]:
    """The episode of a failed call, and the calls that were wasted on it."""
    call = timeline.events[position]
    assert type(call) is ToolCall
    if call.kind != "shell":
        return _after_tool(timeline, position, call)
    search = _Search(timeline, position, culprit(timeline.runs(position), message), message)
    return replace(search.run(), hidden=call.outcome == "masked"), search.spent
