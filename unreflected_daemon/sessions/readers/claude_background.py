"""Commands that Claude Code runs in the background, whose end it tells in a later record."""

from __future__ import annotations

import re

from unreflected_daemon.sessions import outcomes
from unreflected_daemon.sessions.model import ToolCall
from unreflected_daemon.sessions.readers.claude_text import tagged

POLLS = ("TaskOutput", "BashOutput")
_STARTED = r"Command (?:running in background|was manually backgrounded by user) with ID: (\w+)"
_TIMED_OUT = r"Command did not complete within its \S+ timeout"
_MOST_RUNNING = 100


class Background:
    def __init__(self) -> None:
        self._running: dict[str, ToolCall] = {}

    def takes(self, call: ToolCall, text: str) -> bool:
        """Whether a command's result says only that it goes on in the background."""
        if timeout := re.match(_TIMED_OUT, text):
            outcomes.settle(call, timeout[0], True)
        elif started := re.match(_STARTED, text):
            self._running = dict([*self._running.items(), (started[1], call)][-_MOST_RUNNING:])
        else:
            return False
        return True

    def hear(self, text: str, line: int | None, polled: str = "") -> None:
        """Take a notice, or the answer to a poll of the task `polled`."""
        task = tagged(text, "task-id") or tagged(text, "task_id") or polled
        status = tagged(text, "status")
        if (call := self._running.get(task)) is None or status in ("", "running"):
            return
        output = "\n".join(filter(None, (tagged(text, t) for t in ("output", "stdout", "stderr"))))
        if call.outcome != "unknown" and not output:
            return  # the notice is repeated, or follows a poll that told more
        call.result_line, call.seconds = line, None
        if code := re.search(r"(?:<exit_code>|exit code )(-?\d{1,9})\)?</", text):
            call.exit_code = int(code[1]) or None
        if status in ("completed", "failed"):
            failed = status == "failed" or bool(call.exit_code)
            outcomes.settle(call, output or (tagged(text, "summary") if failed else ""), failed)
        else:
            outcomes.refuse(call, output or tagged(text, "summary"), cancelled=True)
