"""One session's events, with what every observer needs to know of them."""

from __future__ import annotations

import functools
import posixpath
import re
from collections.abc import Iterable, Iterator
from typing import Any

from unreflected_daemon.evidence.commands import steps_of
from unreflected_daemon.evidence.observation import Cost, Observation, Run, Sort
from unreflected_daemon.sessions.model import Prompt, Session, ToolCall
from unreflected_daemon.support.times import MINUTE

CHANGES = ("edit", "write")
_MOVES = ("cd", "pushd", "Set-Location")
_LONGEST_STEP = 5 * MINUTE  # a longer wait is the user being away, not the cost of a call
_WORKTREE = r"(?:[/\\](?:\.claude[/\\]|\.)worktrees[/\\][^/\\\s\"']+)?"


def _spellings(root: str) -> str:
    """Windows writes `C:\\app`, its shells `C:/app` or `/c/app`, and WSL `/mnt/c/app`."""
    first, *names = re.split(r"[/\\]+", root.rstrip("/\\"))
    drive = re.fullmatch(r"([A-Za-z]):", first)
    start = f"(?i:{first}|(?:/mnt)?/{drive[1]})" if drive else re.escape(first)
    return r"[/\\]+".join((start, *map(re.escape, names)))


@functools.lru_cache(maxsize=256)
def _roots(project: str | None, cwd: str | None) -> re.Pattern[str] | None:
    roots = [_spellings(project)] if project and len(project) > 1 else []
    if cwd and len(cwd) > 1 and not (roots and re.match(roots[0] + r"(?:[/\\]|$)", cwd)):
        roots.insert(0, _spellings(cwd))  # a worktree or a clone elsewhere
    ending = r"(?:[/\\]+([^\s'\"]+)|[/\\]?(?![\w.-]))"
    return re.compile(f"(?:{'|'.join(roots)}){_WORKTREE}{ending}") if roots else None


class Timeline:
    def __init__(self, session: Session) -> None:
        self.session, self.events = session, session.events
        self.calls = [(n, event) for n, event in enumerate(self.events) if type(event) is ToolCall]
        self._roots = _roots(session.project, session.cwd)
        self._runs: dict[int, tuple[Run, ...]] = {}
        changes = (n for n, call in self.calls if call.kind in CHANGES and not call.failed)
        self.first_change = next(changes, len(self.events))

    def local(self, text: str) -> str:
        """The text with the project's paths made relative."""
        if self._roots is None or ("/" not in text and "\\" not in text):
            return text
        return self._roots.sub(lambda found: (found[1] or ".").replace("\\", "/"), text)

    def _folder(self, current: str, target: str) -> str:
        target = target.strip("\"'")
        inside = self.local(target)
        return posixpath.normpath(inside if inside != target else posixpath.join(current, target))

    def runs(self, position: int) -> tuple[Run, ...]:
        """The simple commands of a call, each with its folder; or the one use of another tool."""
        if position not in self._runs:
            self._runs[position] = tuple(self._read(position))
        return self._runs[position]

    def _read(self, position: int) -> Iterator[Run]:
        call = self.events[position]
        if type(call) is not ToolCall:
            return
        if call.kind != "shell":
            job = "edit" if call.kind in CHANGES else call.kind
            target = call.inputs.get("path") or call.target
            yield Run((call.name, self.local(target)), call.name, job, is_tool=True)
            return
        folder = self._folder(".", call.inputs.get("cwd") or self.session.cwd or ".")
        for step in steps_of(call.target):
            moves = step.program in _MOVES and len(step.words) > 1
            words = tuple(map(self.local, step.words))
            purpose = "cd" if moves else self.local(step.purpose)
            yield Run(words, purpose, step.job, folder, "unsandboxed" in call.inputs)
            if moves:
                folder = self._folder(folder, step.words[-1])

    def calls_after(
        self, position: int, limit: int, *, past_prompts: bool = False
    ) -> Iterator[tuple[int, ToolCall]]:
        """The next calls by the same agent, up to the user's next message."""
        subagent = self.events[position].subagent
        for later in range(position + 1, len(self.events)):
            event = self.events[later]
            if type(event) is Prompt and not past_prompts:
                return
            if type(event) is ToolCall and event.subagent == subagent and event.kind != "plan":
                yield later, event
                if (limit := limit - 1) == 0:
                    return

    def prompts(self) -> Iterator[tuple[int, Prompt]]:
        """What a person said in words."""
        for position, event in enumerate(() if self.session.automated else self.events):
            spoken = type(event) is Prompt and event.via not in ("command", "shell")
            if type(event) is Prompt and spoken and not event.subagent:
                yield position, event

    def _seconds(self, position: int, call: ToolCall) -> float | None:
        """From the end of the step before, so that the agent's writing of the call is included."""
        if call.at is None:
            return None
        before = self.events[max(position - 1, 0)]
        start = (before.at or call.at) + (getattr(before, "seconds", None) or 0)
        return min(max(call.at - start, 0) + (call.seconds or 0), _LONGEST_STEP)

    def cost(self, positions: Iterable[int]) -> Cost:
        calls = [(n, call) for n in set(positions) if type(call := self.events[n]) is ToolCall]
        return Cost(
            len(calls),
            sum(self._seconds(n, call) or 0 for n, call in calls) or None,
            sum(call.tokens or 0 for _, call in calls) or None,
            sum(call.context or 0 for _, call in calls) or None,
            sum(call.cached or 0 for _, call in calls) or None,
        )

    def observe(self, sort: Sort, position: int, quote: str, **facts: Any) -> Observation:
        event, sources = self.events[position], self.session.sources
        in_result = sort in ("failure", "missing") and getattr(event, "result_line", None)
        return Observation(
            sort=sort,
            session=self.session.id,
            position=position,
            at=event.at or self.session.started_at,
            source=sources[event.source] if sources else "",
            line=in_result or event.line,
            quote=quote,
            follow_up=position > self.first_change,
            **facts,
        )
