"""`unreflected hook`: what an agent runs as a session starts. Nothing may make it fail or wait."""

from __future__ import annotations

import argparse
import contextlib
import json
import os
import select
import sys
import time

from unreflected_daemon.agents.greeting import backlog_line, session_folders
from unreflected_daemon.agents.registry import AGENTS
from unreflected_daemon.backlog.status import narrowed
from unreflected_daemon.daemon.nudging.snoozes import load_snoozes, snoozed_until
from unreflected_daemon.daemon.observed import current_status

_PATIENCE = 1.0  # seconds to wait for the agent's input


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("agent", choices=AGENTS)


def run(args: argparse.Namespace) -> int:
    line = ""
    with contextlib.suppress(Exception):  # `unreflected status` reports what is wrong
        line = _line(session_folders(_payload()) or [os.getcwd()])
    if reply := AGENTS[args.agent].greeting(line):
        with contextlib.suppress(OSError):
            os.write(1, f"{reply}\n".encode())
    return 0


def _payload() -> object:
    data, deadline = b"", time.monotonic() + _PATIENCE
    while not os.isatty(0) and (left := deadline - time.monotonic()) > 0:
        is_ready = sys.platform == "win32" or select.select([0], [], [], left)[0]
        if not is_ready or not (chunk := os.read(0, 1 << 16)):
            break
        data += chunk
        with contextlib.suppress(ValueError):
            return json.loads(data)
    return None


def _line(folders: list[str]) -> str:
    status = current_status()
    found = {p["path"]: p for folder in folders for p in narrowed(status, folder)["projects"]}
    snoozes = load_snoozes()
    awake = [project for path, project in found.items() if not snoozed_until(snoozes, path)]
    return backlog_line(awake, live=bool(status["daemon"]))
