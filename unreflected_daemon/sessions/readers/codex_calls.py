"""Pairs Codex's calls with their results, whether they were made directly or from a script.

A script stands for the calls that it spells out. How each ended is told by an event of its own
where the build writes those, and else by what the script printed. A call that the script works out
as it runs is known only by its event.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, TypeVar
from urllib.parse import unquote

from unreflected_daemon.sessions import outcomes, tools
from unreflected_daemon.sessions.builder import Builder
from unreflected_daemon.sessions.model import ToolCall
from unreflected_daemon.sessions.readers import codex_results as results
from unreflected_daemon.sessions.readers.base import (
    as_dict,
    as_exit_code,
    as_list,
    as_text,
    text_of,
)
from unreflected_daemon.sessions.readers.codex_results import Result
from unreflected_daemon.sessions.readers.codex_script import calls_in
from unreflected_daemon.support.redact import redact

T = TypeVar("T")

_SCRIPT, _POLL = "exec", "write_stdin"
_STATUS = r"Script (?:running with cell ID (\w+)|(\w+))\nWall time .*\nOutput:\n?"
_ERROR = "Script error:\n"
_MOST_OUTPUT = 200_000  # characters kept of a command that is still running
_MOST_OPEN = 100  # calls, scripts or processes whose end is awaited


@dataclass
class Script:
    reply: str
    calls: list[ToolCall] = field(default_factory=list)
    untold: list[ToolCall] = field(default_factory=list)  # those that no event has told of
    polled: list[str] = field(default_factory=list)  # the process of each poll among the calls
    is_spelt_out: bool = True  # it has no command but those among `calls`
    has_events: bool = False
    printed: list[Result] = field(default_factory=list)


def _remember(table: dict[str, T], key: str, value: T) -> None:
    table[key] = value
    if len(table) > _MOST_OPEN:
        del table[next(iter(table))]


def _folder(place: str) -> str:
    if not place.startswith("file://"):
        return place
    return re.sub(r"^/(?=[A-Za-z]:/)", "", unquote(place.removeprefix("file://")))


def _only(calls: list[ToolCall]) -> ToolCall | None:
    return calls[0] if len(calls) == 1 else None


class Calls:
    def __init__(self, out: Builder) -> None:
        self.out = out
        self._direct: dict[str, ToolCall] = {}
        self._scripts: dict[str, Script] = {}
        self._cells: dict[str, Script] = {}  # scripts that go on, by the id that `wait` names
        self._running: dict[str, tuple[ToolCall, str]] = {}  # commands that do, with their output
        self._awaited: dict[str, str] = {}  # the cell or process that a call waits for

    def made(self, name: str, arguments: object, call_id: str, reply: str) -> None:
        if name == _SCRIPT and isinstance(arguments, str):
            _remember(self._scripts, call_id, self._script(arguments, call_id, reply))
            return
        _remember(self._direct, call_id, self.out.call(name, arguments, call_id, reply))
        if name in ("wait", _POLL):
            given = as_dict(arguments)
            _remember(self._awaited, call_id, str(given.get("cell_id", given.get("session_id"))))

    def _add(self, script: Script, name: str, arguments: object, call_id: str) -> ToolCall:
        call = self.out.call(name, arguments, call_id, script.reply)
        self.out.stop_waiting(call_id)
        script.calls.append(call)
        return call

    def _script(self, source: str, call_id: str, reply: str) -> Script:
        script = Script(reply)
        for number, (name, arguments) in enumerate(calls_in(source)[:_MOST_OPEN]):
            kind = tools.kind_of(name)
            if kind in ("shell", "edit") and not tools.describe(name, arguments).target:
                script.is_spelt_out = False
                continue
            self._add(script, name, arguments, f"{call_id} {number}")
            if name == _POLL:
                script.polled.append(str(as_dict(arguments).get("session_id")))
        if not script.calls:
            self._add(script, _SCRIPT, {}, call_id)
        script.untold = list(script.calls)
        return script

    def _timed(self, call: ToolCall) -> None:
        call.result_line = self.out.line
        if self.out.at and call.at and self.out.at >= call.at:
            call.seconds = round(self.out.at - call.at, 3)

    def _settle(self, call: ToolCall, result: Result, process: str | None = None) -> None:
        """What a poll of `process` brings belongs to the command that it waits for."""
        if process in self._running and result.is_of_command:
            call.outcome = "ok"
            call, earlier = self._running.pop(process)
            result = result._replace(text=(earlier + result.text)[-_MOST_OUTPUT:])
        if result.process:
            _remember(self._running, result.process, (call, redact(result.text)))
        else:
            self._timed(call)
            results.settle(self.out, call, result)

    def answered(self, call_id: str, output: object) -> None:
        texts = [text_of(block) for block in as_list(output) or [output]]
        if script := self._scripts.get(call_id):
            self._script_said(script, texts)
        elif call := self.out.answer(call_id):
            awaited = self._awaited.pop(call_id, "")
            if call.name == "wait" and (script := self._cells.pop(awaited, None)):
                call.outcome = "ok"
                self._script_said(script, texts)
            elif call.outcome != "rejected" and (any(texts) or call.kind != "shell"):
                self._settle(call, results.result_of("\n".join(texts)), awaited)

    def _script_said(self, script: Script, texts: list[str]) -> None:
        if not (status := re.match(_STATUS, texts[0])):
            self._stopped(script, "\n".join(texts))
            return
        texts = list(filter(None, [texts[0][status.end() :], *texts[1:]]))
        error = ""
        if status[2] == "failed" and texts:
            rest, _, error = texts.pop().rpartition(_ERROR)
            texts += filter(None, [rest])
        if not script.has_events or script.polled or any(c.kind == "shell" for c in script.untold):
            script.printed += (result for text in texts for result in results.printed(text))
        if cell := status[1]:
            script.printed = [r._replace(text=redact(r.text)) for r in script.printed[:_MOST_OPEN]]
            _remember(self._cells, cell, script)
        elif status[2] in ("completed", "failed"):
            self._ended(script, error)
        else:
            self._stopped(script, "aborted")
        if not cell:
            script.printed = []

    def _stopped(self, script: Script, text: str) -> None:
        """The script was interrupted, or did not start."""
        waiting = [call for call in script.calls if call.outcome == "unknown"]
        if results.is_abort(text):
            for call in waiting:
                self._settle(call, Result(text))
        elif waiting and results.is_refusal(text):
            self._settle(waiting[0], Result(text))

    def _ended(self, script: Script, error: str) -> None:
        commands = [call for call in script.calls if call.kind == "shell" or call.name == _POLL]
        found = [result for result in script.printed if result.is_of_command]
        if (thrown := results.result_of(error)).is_of_command:
            found.append(thrown)
        elif not found and not error:
            found = script.printed or [Result("")]  # such as `text(result.output)`
        if script.is_spelt_out and len(found) == len(commands):
            polled = iter(script.polled)
            for call, result in zip(commands, found, strict=True):
                if call.outcome == "unknown":
                    self._settle(call, result, next(polled) if call.name == _POLL else None)
        elif not script.has_events:
            for result in (result for result in found if result.code):
                self._blame(script, None, result)  # which command this was cannot be told
        if error and not thrown.is_of_command:
            self._blame(script, self._thrower(script, error), Result(error))
        for call in script.calls:
            if call.outcome == "unknown" and call.kind != "shell" and not error:
                self._timed(call)
                call.outcome = "ok"

    def _thrower(self, script: Script, error: str) -> ToolCall | None:
        waiting = [call for call in script.calls if call.outcome == "unknown"]
        if error.startswith("apply_patch"):
            edits = [call for call in waiting if call.kind == "edit"]
            return next((call for call in edits if call.target in error), _only(edits))
        commands = [call for call in waiting if call.kind == "shell"]
        if script.is_spelt_out and results.is_refusal(error):
            return _only(commands) or (commands[0] if commands and script.has_events else None)
        is_scripts = re.match(r"\w*Error\b|unsupported import", error) or not script.is_spelt_out
        return None if is_scripts else _only([call for call in waiting if call.kind != "plan"])

    def _blame(self, script: Script, call: ToolCall | None, result: Result) -> None:
        """A failure that is no one call's is the script's own."""
        own = (c for c in script.calls if c.name == _SCRIPT and c.outcome == "unknown")
        call = call or next(own, None)
        if call is None and results.is_refusal(result.text) and any(map(_refused, script.calls)):
            return  # its event has told of it
        call = call or self._add(script, _SCRIPT, {}, f"error {len(script.calls)}")
        self._timed(call)
        results.settle(self.out, call, result, failed=True)

    def _untold(self) -> Iterator[tuple[Script, int, ToolCall]]:
        for script in reversed(self._scripts.values()):
            for place, call in enumerate(script.untold):
                yield script, place, call

    def _scripted(self, name: str, arguments: dict[str, Any], event_id: str) -> ToolCall:
        """The call that an event tells of, added if no script has spelt it out."""
        told = tools.describe(name, arguments)
        for script, place, call in self._untold():
            is_patch = call.kind == "edit" and call.outcome == "unknown"
            if call.kind == told.kind and (is_patch or call.target == told.target):
                script.has_events = True
                return script.untold.pop(place)
        scripts = list(reversed(self._scripts.values()))
        script = next((each for each in scripts[:5] if not each.is_spelt_out), scripts[0])
        script.has_events = True
        if script.untold and script.untold[0].name == _SCRIPT and not script.untold[0].failed:
            call = script.untold.pop(0)  # it stood in for calls that were not known yet
            call.name, call.kind, call.target = told.name, told.kind, told.target
            call.inputs = told.inputs
            return call
        return self._add(script, name, arguments, event_id)

    def ran(self, event: dict[str, Any]) -> None:
        """An event that tells how a command ended."""
        event_id = as_text(event.get("call_id") or event.get("id"))
        command = {"command": event.get("command")}
        if event.get("source") == "user_shell":
            self.out.prompt(tools.describe("shell", command).target, "shell")
            return
        declined = event.get("status") == "declined"
        if call := self._direct.get(event_id):
            if not declined and (call.outcome != "unknown" or call.result_line is None):
                return  # its result tells the same, and has come or will
        elif self._scripts and event.get("source") != "unified_exec_interaction":
            call = self._scripted("exec_command", command, event_id)
        if call is None or call.outcome == "cancelled":
            return
        self.out.place(call, _folder(as_text(event.get("cwd"))) or call.inputs.get("cwd", ""))
        text, code = as_text(event.get("aggregated_output")), as_exit_code(event.get("exit_code"))
        if declined and not results.is_breakdown(text):
            results.refuse(call, text)
        elif code is not None and not declined:  # a breakdown is told by the result that follows
            self._settle(call, Result(text, code))

    def patched(self, event: dict[str, Any]) -> None:
        """An event that tells of a patch which was found sound."""
        event_id = as_text(event.get("call_id") or event.get("id"))
        if event_id in self._direct or not self._scripts:
            return
        path = next(iter(as_dict(event.get("changes"))), "")
        call = self._scripted("apply_patch", {"path": path}, event_id)
        self._timed(call)
        failed = event.get("status") == "failed" or event.get("success") is False
        if event.get("status") == "declined":
            results.refuse(call, as_text(event.get("stderr")))
        else:
            outcomes.settle(call, as_text(event.get("stderr")), failed)


def _refused(call: ToolCall) -> bool:
    return call.outcome == "rejected"
