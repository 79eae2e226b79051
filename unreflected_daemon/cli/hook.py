"""`unreflected hook`: what `setup` has an agent run. Nothing may make it fail or wait."""

from __future__ import annotations

import argparse
import contextlib
import json
import os
import select
import sys
import time

from unreflected_daemon.agents.greeting import GREETINGS, backlog_line, session_folders

_PATIENCE = 1.0  # seconds to wait for the agent's input
_LONGEST = 4_000_000  # bytes of it; agents cut a command's output far shorter


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("agent", choices=GREETINGS)
    parser.add_argument("--recall", action="store_true", help="answer a command with its cure")


def run(args: argparse.Namespace) -> int:
    said = ""
    with contextlib.suppress(Exception):  # `unreflected doctor` reports what is wrong
        said = (_hints if args.recall else _line)(_payload())
    if reply := said if args.recall else GREETINGS[args.agent](said):
        with contextlib.suppress(OSError):
            os.write(1, f"{reply}\n".encode())
    return 0


def _payload() -> object:
    data, deadline = b"", time.monotonic() + _PATIENCE
    while len(data) < _LONGEST and not os.isatty(0) and (left := deadline - time.monotonic()) > 0:
        is_ready = sys.platform == "win32" or select.select([0], [], [], left)[0]
        if not is_ready or not (chunk := os.read(0, 1 << 16)):
            break
        data += chunk
        if chunk.rstrip().endswith(b"}"):  # the agent may keep the pipe open
            with contextlib.suppress(ValueError):
                return json.loads(data)
    return None


def _hints(payload: object) -> str:
    from unreflected_daemon.recall.hooked import answer

    return answer(payload) if isinstance(payload, dict) else ""


def _line(payload: object) -> str:
    from unreflected_daemon.backlog.status import narrowed
    from unreflected_daemon.daemon.nudging.snoozes import load_snoozes, snoozed_until
    from unreflected_daemon.daemon.observed import current_status

    folders, status = session_folders(payload) or [os.getcwd()], current_status()
    found = {p["path"]: p for folder in folders for p in narrowed(status, folder)["projects"]}
    snoozes = load_snoozes()
    awake = [project for path, project in found.items() if not snoozed_until(snoozes, path)]
    return backlog_line(awake, live=bool(status["daemon"]))
