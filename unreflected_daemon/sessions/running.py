"""The sessions that are still running, known by the environment or a live process."""

from __future__ import annotations

import contextlib
import os
import sys
import time
from collections.abc import Iterable

from unreflected_daemon.sessions.digest import Head
from unreflected_daemon.sessions.readers import claude, jsonl
from unreflected_daemon.sessions.readers.base import as_dict, as_text, files_under, stem
from unreflected_daemon.support import files

_ID_VARIABLES = (
    "CLAUDE_CODE_SESSION_ID",
    "CLAUDE_SESSION_ID",
    "CODEX_THREAD_ID",
    "OPENCODE_SESSION_ID",
)


def _process_fields(pid: int) -> list[str]:
    """What Linux tells of a process, after its name: 0 is its state, and 19 its starting tick."""
    try:
        with open(f"/proc/{pid}/stat", "rb") as file:
            return file.read().rpartition(b")")[2].decode().split()
    except OSError:
        return []


def _age(pid: int) -> float | None:
    """For how many seconds a process has run, where the system tells."""
    if sys.platform == "linux" and (fields := _process_fields(pid)):
        started = int(fields[19]) / os.sysconf("SC_CLK_TCK")
        return time.clock_gettime(time.CLOCK_BOOTTIME) - started
    import subprocess

    try:
        command = ["ps", "-o", "etime=", "-p", str(pid)]  # [[days-]hours:]minutes:seconds
        shown = subprocess.run(command, capture_output=True, timeout=5, check=False).stdout
        parts = reversed(shown.replace(b"-", b":").split(b":"))
        return sum(int(n) * unit for n, unit in zip(parts, (1, 60, 3600, 86400), strict=False))
    except (OSError, ValueError, subprocess.SubprocessError):
        return None


def _is_alive(pid: object, started: object) -> bool:
    if type(pid) is not int or not 0 < pid < 2**31:
        return False
    if sys.platform == "win32":  # where signal 0 would interrupt the process
        return str(pid) == os.environ.get("CLAUDE_PID")
    try:
        os.kill(pid, 0)
    except ProcessLookupError:
        return False
    except PermissionError:
        pass
    if not (fields := _process_fields(pid)):
        return True
    # A crash leaves the file behind, and its number may since have gone to another process.
    return fields[0] != "Z" and (not str(started).isdigit() or fields[19] == str(started))


def folder() -> str:
    """Claude Code keeps a file here for each session, until it ends."""
    return os.path.join(claude.root(), "sessions")


def running_ids() -> set[str]:
    ids = {os.environ.get(name, "") for name in _ID_VARIABLES}
    ids.add(stem(os.environ.get("CURSOR_TRANSCRIPT_PATH", "")))
    for path in files_under(folder(), (".json",)):
        with contextlib.suppress(OSError):
            record = as_dict(jsonl.load(path, files.MB))
            if _is_alive(record.get("pid"), record.get("procStart")):
                ids.add(as_text(record.get("sessionId")))
    return ids - {""}


def busy_ids(heads: Iterable[Head]) -> set[str]:
    """OpenCode names only its process to the commands that it runs, and not the session.

    That session is in the middle of a call. So is one that crashed, but its call is older than
    the process.
    """
    named = os.environ.get("OPENCODE_PID", "")
    pid = int(named) if named.isdecimal() and len(named) < 10 else 0
    if not _is_alive(pid, None) or (age := _age(pid)) is None:
        return set()
    started = time.time() - age
    return {head.id for head in heads if (head.busy_since or 0) >= started}
