"""The recall hook. Claude Code and Codex speak this protocol, and so does our OpenCode plugin."""

from __future__ import annotations

import contextlib
import json
import os
import sys
import time

from unreflected_daemon.recall import table
from unreflected_daemon.recall.lookup import look_up
from unreflected_daemon.support import files, paths

TYPE_CHECKING = False  # spares the import of `typing`
if TYPE_CHECKING:
    from typing import Any

# The least seconds between refreshes. A session that starts should know what the last one learned.
AT_START, AT_WORK = 60, 900


def _claim(folder: str, name: str) -> bool:
    """True for just one of the hooks that may be running at once."""
    files.make_private_dir(folder)
    try:
        os.close(os.open(os.path.join(folder, name), os.O_CREAT | os.O_EXCL, files.PRIVATE))
    except FileExistsError:
        return False
    return True


def _keep_fresh(project: str, interval: float) -> None:
    stamp = f"{table.path_of(project)}.refreshed"
    with contextlib.suppress(FileNotFoundError):
        if abs(time.time() - os.path.getmtime(stamp)) < interval:
            return
        os.unlink(stamp)
    if _claim(*os.path.split(stamp)):
        import subprocess

        command = [sys.executable, "-P", "-m", "unreflected_daemon.app.refresh_hints", project]
        away = subprocess.DEVNULL  # the agent waits for as long as its pipes are open
        subprocess.Popen(command, stdin=away, stdout=away, stderr=away, start_new_session=True)


def _output(event: dict[str, Any]) -> str:
    said = event.get("error") or event.get("tool_response") or ""
    return f"{said.get('stdout', '')}\n{said.get('stderr', '')}" if isinstance(said, dict) else said


def answer(event: dict[str, Any]) -> str:
    """What to print, if anything. Input of another shape may raise."""
    folder = os.path.realpath(event["cwd"])
    root, command = paths.project_around(folder), event.get("tool_input", {}).get("command")
    _keep_fresh(table.project_of(root), AT_WORK if command else AT_START)
    hints = look_up(command, _output(event), folder, root) if command else []
    listener = f"{event.get('session_id')} {event.get('agent_id')}"  # a subagent hears only its own
    new = [h for h in hints if _claim(paths.hinted_dir(), table.name_for(f"{listener} {h.id}"))]
    if not new:
        return ""
    context = "\n".join(hint.text for hint in new)
    said = {"hookEventName": event["hook_event_name"], "additionalContext": context}
    return json.dumps({"hookSpecificOutput": said})
