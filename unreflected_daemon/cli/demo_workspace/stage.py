"""Runs the real commands with the workspace as their home, so the user's own is never touched."""

from __future__ import annotations

import contextlib
import json
import os
import shlex
import subprocess
import sys
import textwrap
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import unreflected_daemon
from unreflected_daemon.backlog.status import Status
from unreflected_daemon.cli.output import use_colour
from unreflected_daemon.daemon.service.spec import AGENT_LOCATIONS
from unreflected_daemon.support.errors import UserError
from unreflected_daemon.support.paths import APP

_MODULES = {"unreflected": "unreflected_daemon.cli", "unreflected-logs": "unreflected_daemon"}
_INHERITED = ("PATH", "LANG", "LC_ALL", "LC_CTYPE", "TZ", "SYSTEMROOT", "PYTHONIOENCODING")
_PATIENCE = 60
_WIDTH = 80


class Stage:
    def __init__(self, home: Path) -> None:
        self.home = self._folder = home
        self._state = home / ".local" / "state"
        self._own = {
            "HOME": str(home),
            "USERPROFILE": str(home),
            "XDG_STATE_HOME": str(self._state),
            "XDG_CONFIG_HOME": str(home / ".config"),
            "XDG_DATA_HOME": str(home / ".local" / "share"),
            "XDG_CACHE_HOME": str(home / ".cache"),
            "APPDATA": str(home / ".config"),
            "WIN_PD_OVERRIDE_LOCAL_APPDATA": str(self._state),
            # Our own home folder may be what puts us, or our libraries, on the import path.
            "PYTHONPATH": os.pathsep.join(
                [str(Path(unreflected_daemon.__file__).parents[1]), *filter(None, sys.path)]
            ),
        }
        inherited = {name: os.environ[name] for name in _INHERITED if name in os.environ}
        self._environment = inherited | self._own

    def configure(self, text: str) -> None:
        folder = self._state / APP if sys.platform == "win32" else self.home / ".config" / APP
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "config.toml").write_text(text, encoding="utf-8")

    def write_launcher(self) -> Path:
        """A script that runs `unreflected` in the current folder of this stage, on its data."""
        command = [sys.executable, "-P", "-m", _MODULES["unreflected"]]
        if sys.platform == "win32":
            settings = dict.fromkeys(AGENT_LOCATIONS, "") | self._own
            lines = ["@setlocal", *(f'@set "{name}={value}"' for name, value in settings.items())]
            lines += [f'@cd /d "{self._folder}"', f"@{subprocess.list2cmdline(command)} %*"]
            path = self.home / "unreflected.cmd"
        else:
            lines = ["#!/bin/sh", f"unset {' '.join(AGENT_LOCATIONS)}"]
            lines += [f"export {name}={shlex.quote(value)}" for name, value in self._own.items()]
            lines += [f'cd {shlex.quote(str(self._folder))} && exec {shlex.join(command)} "$@"']
            path = self.home / "unreflected"
        path.write_bytes(os.fsencode("\n".join(lines) + "\n"))
        path.chmod(0o755)
        return path

    def say(self, text: str) -> None:
        text = textwrap.fill(text, _WIDTH, break_long_words=False, break_on_hyphens=False)
        print(f"\n\033[1m{text}\033[0m\n" if use_colour(sys.stdout) else f"\n{text}\n", flush=True)

    def enter(self, folder: Path) -> None:
        self._folder = folder
        self._prompt(f"cd ~/{folder.relative_to(self.home).as_posix()}")

    def _prompt(self, line: str) -> None:
        print(f"\033[36m$ {line}\033[0m" if use_colour(sys.stdout) else f"$ {line}", flush=True)

    def output(self, line: str, *, expect: int = 0) -> str:
        with self._start(line) as process:
            printed = process.communicate()[0]
        if process.returncode != expect:
            raise UserError(f"`{line}` ended with exit status {process.returncode}:\n{printed}")
        return printed

    def run(self, line: str, *, expect: int = 0) -> str:
        """Show a command line, and what it prints."""
        self._prompt(line)
        printed = self.output(line, expect=expect)
        print(printed.rstrip(), flush=True)
        return printed

    @contextlib.contextmanager
    def running(self, line: str) -> Iterator[None]:
        with self._start(line) as process:
            try:
                yield
            finally:
                process.terminate()
                process.communicate()

    def wait_for_status(self, condition: Callable[[Status], object]) -> None:
        deadline = time.monotonic() + _PATIENCE
        while time.monotonic() < deadline:
            with contextlib.suppress(FileNotFoundError):
                if condition(json.loads((self._state / APP / "status.json").read_bytes())):
                    return
            time.sleep(0.01)
        raise UserError(f"the demo's daemon did not catch up; see {self._state / APP}/daemon.log")

    def _start(self, line: str) -> subprocess.Popen[str]:
        program, *arguments = shlex.split(line)
        return subprocess.Popen(
            [sys.executable, "-P", "-m", _MODULES[program], *arguments],
            cwd=self._folder,
            env=self._environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            errors="replace",
        )
